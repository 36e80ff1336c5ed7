/*
 * What every C test program shares: registration with CUnit, checks that print their values,
 * and seeded random numbers. Arguments to the program choose the tests whose names contain them.
 */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

/* A failed check is reported and the test goes on. Each returns whether it held. */
#define CHECK(condition) test_check(__FILE__, __LINE__, condition, "%s", #condition)
#define CHECK_THAT(condition, ...) test_check(__FILE__, __LINE__, condition, __VA_ARGS__)
#define CHECK_INT(actual, expected) test_check_int(__FILE__, __LINE__, #actual, actual, expected)
#define CHECK_TEXT(actual, expected) test_check_text(__FILE__, __LINE__, #actual, actual, expected)

/* A failed requirement ends the test. Unlike checks, it is for the main thread only. */
#define REQUIRE(condition) ((condition) ? (void)0 : test_abandon(__FILE__, __LINE__, #condition))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void test_register(const char *file, const char *name, void (*run)(void));
bool test_check(const char *file, int line, bool holds, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool test_check_int(const char *file, int line, const char *what, int64_t actual, int64_t expected);
bool test_check_text(const char *file, int line, const char *what, const char *actual,
                     const char *expected);
_Noreturn void test_abandon(const char *file, int line, const char *condition);

/* Calls `run` when the test ends, however it ends. The last one deferred runs first. */
void test_defer(void (*run)(void *), void *argument);

/* Zeroed memory and formatted text that last until the test ends. */
void *test_allocate(size_t size) __attribute__((returns_nonnull));
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Each test starts from the seed in TEST_SEED, or 1. */
uint64_t test_random(void);
int64_t test_random_between(int64_t lowest, int64_t highest);

/* The number of rounds for a property test: `full` under make check-full, else `quick`. */
int test_rounds(int quick, int full);

#endif
