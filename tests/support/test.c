#include "tests/support/test.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TESTS = 512 };

static struct test {
    const char *file, *name;
    void (*run)(void);
} tests[MOST_TESTS];
static int test_count;
static unsigned short random_state[3];

static struct deferred {
    void (*run)(void *);
    void *argument;
    struct deferred *next;
} * deferred;

/* Guards `deferred`, and CUnit, which is not thread-safe. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void test_register(const char *file, const char *name, void (*run)(void))
{
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count++] = (struct test){file, name, run};
}

bool test_check(const char *file, int line, bool holds, const char *format, ...)
{
    char message[2048] = "";
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_lock(&lock);
    CU_assertImplementation(holds, (unsigned)line, message, file, "", CU_FALSE);
    pthread_mutex_unlock(&lock);
    return holds;
}

bool test_check_int(const char *file, int line, const char *what, int64_t actual, int64_t expected)
{
    return test_check(file, line, actual == expected, "%s is %" PRId64 ", not %" PRId64, what,
                      actual, expected);
}

bool test_check_text(const char *file, int line, const char *what, const char *actual,
                     const char *expected)
{
    return test_check(file, line, actual && strcmp(actual, expected) == 0, "%s is '%s', not '%s'",
                      what, actual ? actual : "(null)", expected);
}

void test_abandon(const char *file, int line, const char *condition)
{
    CU_assertImplementation(CU_FALSE, (unsigned)line, condition, file, "", CU_TRUE);
    abort(); /* CUnit has jumped out of the test by now */
}

void test_defer(void (*run)(void *), void *argument)
{
    struct deferred *entry = malloc(sizeof *entry);
    if (!entry)
        abort();
    pthread_mutex_lock(&lock);
    *entry = (struct deferred){run, argument, deferred};
    deferred = entry;
    pthread_mutex_unlock(&lock);
}

static void run_deferred(void)
{
    while (deferred) {
        struct deferred entry = *deferred;
        free(deferred);
        deferred = entry.next;
        entry.run(entry.argument);
    }
}

void *test_allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block)
        abort();
    test_defer(free, block);
    return block;
}

char *test_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    test_defer(free, text);
    return text;
}

static void seed_random(void)
{
    const char *text = getenv("TEST_SEED");
    uint64_t seed = (text ? strtoull(text, NULL, 10) : 1) * UINT64_C(0x9e3779b97f4a7c15);
    memcpy(random_state, &seed, sizeof random_state);
}

uint64_t test_random(void)
{
    uint64_t high = (uint32_t)jrand48(random_state);
    return high << 32 | (uint32_t)jrand48(random_state);
}

int64_t test_random_between(int64_t lowest, int64_t highest)
{
    /* The high bits of this generator are the good ones. */
    unsigned __int128 choices = (unsigned __int128)((uint64_t)highest - (uint64_t)lowest) + 1;
    return (int64_t)((uint64_t)lowest + (uint64_t)(choices * test_random() >> 64));
}

int test_rounds(int quick, int full)
{
    return getenv("TEST_FULL") ? full : quick;
}

static bool is_chosen(const struct test *test, char **words)
{
    for (char **word = words; *word; word++)
        if (strstr(test->name, *word))
            return true;
    return !*words;
}

static void add_test(const struct test *test)
{
    CU_pSuite suite = CU_get_suite(test->file);
    if (!suite)
        suite =
            CU_add_suite_with_setup_and_teardown(test->file, NULL, NULL, seed_random, run_deferred);
    if (!CU_add_test(suite, test->name, test->run))
        abort();
}

int main(int argc, char **argv)
{
    (void)argc;
    setlinebuf(stdout); /* so that the log of a crash shows how far the tests got */
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    for (int i = 0; i < test_count; i++)
        if (is_chosen(&tests[i], argv + 1))
            add_test(&tests[i]);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    /* CU_basic_run_tests reports success even when assertions failed. */
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failure_records() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
