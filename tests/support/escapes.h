/* How the files of test inputs spell bytes that are not text. */
#ifndef TESTS_SUPPORT_ESCAPES_H
#define TESTS_SUPPORT_ESCAPES_H

#include <stdbool.h>
#include <stdlib.h>

/* Replaces each \xNN by its byte, in place, and returns the new length. */
static inline size_t unescape(char *text, size_t length)
{
    const size_t escape_length = sizeof "\\xNN" - 1;
    size_t kept = 0;
    for (const char *at = text, *end = text + length; at < end; kept++) {
        bool escaped = (size_t)(end - at) >= escape_length && at[0] == '\\' && at[1] == 'x';
        text[kept] = (char)(escaped ? strtol((char[]){at[2], at[3], '\0'}, NULL, 16) : *at);
        at += escaped ? escape_length : 1;
    }
    return kept;
}

#endif
