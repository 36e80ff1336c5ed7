/*
 * The little of CUnit that tests/support/test.c uses. Debian's cross compiler comes without
 * libraries, and the real one would need a second architecture added to the system.
 */
#ifndef TESTS_UNIT_COPY_CROSS_CUNIT_BASIC_H
#define TESTS_UNIT_COPY_CROSS_CUNIT_BASIC_H

#include <stdio.h>
#include <stdlib.h>

enum { CUE_SUCCESS = 0, CU_FALSE = 0, CU_TRUE = 1, CU_BRM_VERBOSE = 2 };

typedef struct suite {
    void (*set_up)(void), (*tear_down)(void);
    unsigned tests_run, failures;
} * CU_pSuite;

static struct suite only_suite;

#define CU_initialize_registry() CUE_SUCCESS
#define CU_cleanup_registry() (void)0
#define CU_basic_set_mode(mode) (void)(mode)
#define CU_basic_run_tests() (void)0
#define CU_get_suite(name) NULL
#define CU_add_suite_with_setup_and_teardown(name, begin, end, before, after) \
    (only_suite.set_up = (before), only_suite.tear_down = (after), &only_suite)
#define CU_get_number_of_tests_run() only_suite.tests_run
#define CU_get_number_of_failure_records() only_suite.failures

/* A test runs as it is added. */
static int CU_add_test(CU_pSuite suite, const char *name, void (*run)(void))
{
    puts(name);
    suite->set_up();
    run();
    suite->tear_down();
    return ++suite->tests_run > 0;
}

static int CU_assertImplementation(int holds, unsigned line, const char *message, const char *file,
                                   const char *function, int is_fatal)
{
    if (!holds)
        printf("FAILED %s:%u: %s%s\n", file, line, function, message);
    if (!holds && is_fatal)
        exit(EXIT_FAILURE);
    only_suite.failures += !holds;
    return holds;
}

#endif
