#include "tests/fuzz/fuzz.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_run(fuzz_target *target, const void *bytes, size_t length)
{
    char *input = malloc(length + 1);
    PROPERTY(input, "no memory for the input");
    memcpy(input, bytes, length);
    input[length] = '\0';
    target(input, length);
    free(input);
}

void fuzz_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    abort();
}

bool fuzz_outcome(const tl_context *cx, bool succeeded)
{
    PROPERTY(succeeded == tl_ok(cx) && succeeded == !cx->message[0], "a call %s with \"%s\"",
             succeeded ? "succeeded" : "failed", cx->message);
    return succeeded;
}
