/* Prints elements as nested JSON lists, any number at a time. */
#ifndef API_JSON_NESTED_H
#define API_JSON_NESTED_H

#include <tensorlayout.h>

/* An empty array prints one "[]" for each index of the axes before its first empty one. */
typedef struct nested {
    tl_dtype dtype;
    bool is_empty;
    int rank;
    int64_t leaves; /* elements, or empty lists */
    int64_t printed;
    int64_t shape[TL_MAX_RANK], index[TL_MAX_RANK];
} nested;

void nested_start(nested *self, tl_dtype dtype, tl_sizes shape);

/* Bounds on the bytes that one leaf adds, with its brackets and comma. */
size_t nested_least_leaf_bytes(const nested *self);
size_t nested_most_leaf_bytes(const nested *self);

/* Prints the next `count` leaves, from packed elements, and returns the end. */
char *nested_print(nested *self, const char *packed, int64_t count, char *out);

#endif
