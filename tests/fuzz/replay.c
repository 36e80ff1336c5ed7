/* Runs each target on its corpus: a file with one input to a line, and \xNN for any byte. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/escapes.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

static void replay(fuzz_target *target, const char *name)
{
    FILE *corpus = fopen(test_format("%s/%s.txt", CORPUS_DIRECTORY, name), "r");
    REQUIRE(corpus);
    char *line = NULL;
    int count = 0;
    for (size_t capacity = 0; getline(&line, &capacity, corpus) > 0;) {
        printf("%d ", ++count); /* a target that fails aborts, and the log ends at its line */
        fflush(stdout);
        fuzz_run(target, line, unescape(line, strcspn(line, "\n")));
    }
    CHECK(count > 0);
    free(line);
    fclose(corpus);
}

#define REPLAY(name)                \
    TEST(corpus_of_##name)          \
    {                               \
        replay(fuzz_##name, #name); \
    }
FUZZ_TARGETS(REPLAY)
