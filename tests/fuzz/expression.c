/*
 * Expressions and comparisons. The input is "comparison; ...; expression".
 *
 * With every symbol bound, reading the input is plain integer arithmetic. That is the oracle for
 * the canonical form, which is simplified with the help of the comparisons.
 */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_PARTS = 8, BINDINGS = 3 };

typedef struct source {
    const char *parts[MOST_PARTS];
    int count;
} source;

static bool give_comparisons(tl_context *cx, const source *s)
{
    for (int i = 0; i < s->count - 1; i++)
        if (!fuzz_outcome(cx, tl_given(cx, s->parts[i])))
            return false;
    return true;
}

static bool read_source(tl_context *cx, const source *s, tl_size *value)
{
    return give_comparisons(cx, s) &&
           fuzz_outcome(cx, tl_size_parse(cx, s->parts[s->count - 1], value));
}

/* A symbol's value depends only on its name and the round. Binding one twice is refused. */
static void bind_symbols(tl_context *cx, const char *text, int round)
{
    static const unsigned choices[BINDINGS] = {2, 9, 100};
    while (*text) {
        char name[TL_MAX_SYMBOL_LENGTH + 1] = "";
        unsigned hash = 0;
        for (size_t i = 0;
             i < TL_MAX_SYMBOL_LENGTH && (isalnum(*text) || *text == '_' || *text == '.'); i++)
            hash = hash * 31 + (unsigned)(name[i] = *text++);
        if (!name[0])
            text++;
        else if (!isdigit(name[0]) && !tl_bind(cx, name, hash % choices[round]))
            tl_recover(cx);
    }
}

/* Whether the source has a value in this round. The context keeps the bindings. */
static bool evaluate(tl_context *cx, const source *s, int round, tl_size *value)
{
    for (int i = 0; i < s->count; i++)
        bind_symbols(cx, s->parts[i], round);
    return read_source(cx, s, value) && tl_size_is_constant(*value);
}

static void check_value(const source *s, const char *canonical, int round)
{
    CONTEXT_FOR_SCOPE(cx);
    tl_size expected, actual;
    if (!evaluate(&cx, s, round, &expected))
        return;
    if (!tl_size_parse(&cx, canonical, &actual)) {
        /* Multiplied out, its terms can be larger than their sum. */
        PROPERTY(cx.status == TL_OVERFLOW, "%s has no value: %s", canonical, cx.message);
        return;
    }
    PROPERTY(tl_size_is_constant(actual) && actual.constant == expected.constant,
             "in round %d, %s is %" PRId64 ", not %" PRId64, round, canonical, actual.constant,
             expected.constant);
}

static void check_has_no_value(const source *s, const char *refusal, int round)
{
    CONTEXT_FOR_SCOPE(cx);
    tl_size value;
    PROPERTY(!evaluate(&cx, s, round, &value), "round %d has a value, despite: %s", round, refusal);
}

static void check_parses_back(tl_context *cx, const char *canonical)
{
    tl_size again;
    cx->work_left = TL_DEFAULT_WORK;
    PROPERTY(tl_size_parse(cx, canonical, &again), "%s does not parse: %s", canonical, cx->message);
    const char *text = tl_size_text(cx, again);
    PROPERTY(text && strcmp(text, canonical) == 0, "%s reads back as %s", canonical, text);
}

void fuzz_expression(char *input, size_t length)
{
    (void)length;
    source s = {.count = 0};
    while (input && s.count < MOST_PARTS)
        s.parts[s.count++] = strsep(&input, ";");
    CONTEXT_FOR_SCOPE(cx);
    tl_size value;
    char canonical[4096];
    if (!read_source(&cx, &s, &value)) {
        for (int round = 0; round < BINDINGS && cx.status == TL_BAD_VALUE; round++)
            check_has_no_value(&s, cx.message, round);
        return;
    }
    if (tl_size_print(value, canonical, sizeof canonical) >= sizeof canonical)
        return;
    for (int round = 0; round < BINDINGS; round++)
        check_value(&s, canonical, round);
    if (!cx.out_of_work)
        check_parses_back(&cx, canonical);
}
