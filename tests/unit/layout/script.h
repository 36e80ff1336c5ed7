/*
 * Layouts and operations as short text, so that tables stay readable and a random failure can be
 * pasted into one. A script is "shape | strides | offset; operation arguments; ...", where only
 * the shape is needed, and "given N <= 4;" may come first.
 */
#ifndef TESTS_UNIT_LAYOUT_SCRIPT_H
#define TESTS_UNIT_LAYOUT_SCRIPT_H

#include "tests/support/test.h"

#include <tensorlayout.h>

typedef struct script {
    char text[4096];
} script;

void script_append(script *s, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool script_run(tl_context *cx, const char *text, tl_layout *layout);

/* Runs operations only. */
bool script_apply(tl_context *cx, const char *operations, tl_layout *layout);

typedef struct example {
    const char *script;
    const char *
        outcome; /* the layout's text with any assumptions, or the status and part of the message */
} example;

void check_examples(const example *examples, size_t count);

/* Appends up to `length` random view operations that succeed and leave some elements. */
void chain_extend(script *chain, int length);

int64_t address_of(const tl_layout *layout, const int64_t *index);
bool index_is_inside(const tl_layout *layout, const int64_t *index);

enum { MOST_ADDRESSES = 1 << 16 };

/* Lists the addresses in row-major order. Returns -1 if there are more than MOST_ADDRESSES. */
int list_addresses(const tl_layout *layout, int64_t *addresses);

void random_layout(tl_layout *layout, int most_rank, int64_t most_size, int64_t most_stride);

/* The layout's text, valid until four more calls. */
const char *text_of(const tl_layout *layout);

#endif
