/* Python's literal syntax, as far as .npy headers use it. Nothing here allocates. */
#ifndef LIB_FORMAT_PYTHON_H
#define LIB_FORMAT_PYTHON_H

#include <tensorlayout/context.h>

enum python_kind {
    PYTHON_NONE,
    PYTHON_BOOL,
    PYTHON_INTEGER,
    PYTHON_STRING,
    PYTHON_BYTES,
    PYTHON_TUPLE,
    PYTHON_LIST,
    PYTHON_DICT,
};

struct python_text {
    const char *at, *end;
};

enum { PYTHON_STRING_SIZE = 48 };

struct python_value {
    enum python_kind kind;
    struct python_text source;
    int64_t integer;                 /* of an integer or a bool */
    bool overflows;                  /* the integer is past int64 */
    char string[PYTHON_STRING_SIZE]; /* cut to fit, and unprintable characters become DEL */
    struct python_text items;        /* of a container: those that python_next has not given */
};

/* Reads text that is one literal. If it is not, text->at is left at the fault. */
bool python_parse(struct python_text *text, struct python_value *value);

/* Takes a container's next item, if it has one. A dict gives keys and values in turn. */
bool python_next(struct python_value *container, struct python_value *item);

#endif
