/*
 * A JSON body. jansson reads its envelope, but never its lists of elements or indices: a tree
 * would be slow and many times their size, and would round their numbers. Those stay as text.
 */
#ifndef API_JSON_DOCUMENT_H
#define API_JSON_DOCUMENT_H

#include "api/json/arena.h"
#include "api/json/cursor.h"
#include "api/text.h"

enum { DOCUMENT_MOST_ENVELOPE = 4 << 20 };

typedef struct document {
    json_t *root;
    cursor source;
} document;

/*
 * The fields data, value, values and indices are left as text, at the top and in the members of
 * "create". A member that is a bare list is taken as the field "data", and with `bare_data` so
 * is a body that is not an object.
 * In the tree, every number that is exactly an int64 is an integer, however it was spelled.
 */
bool document_parse(tl_context *cx, document *self, const text *body, bool bare_data);

/* Finds the text of such a field. False, with no error, if it is absent. */
bool document_literals(const document *self, const json_t *object, const char *key, cursor *found);

/* Skips a UTF-8 byte order mark. */
cursor document_source(const text *body);

#endif
