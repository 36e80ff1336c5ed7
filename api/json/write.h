/* Writes JSON straight to text, with no tree. Commas put themselves in. */
#ifndef API_JSON_WRITE_H
#define API_JSON_WRITE_H

#include "api/text.h"

/*
 * Each takes the member's key, which must need no escapes, or NULL for an item of a list. The
 * common ones are inline, so that a constant key is a few stores.
 */
static inline __attribute__((always_inline)) void write_key(text *out, const char *key)
{
    size_t length = key ? strlen(key) : 0;
    char *room = text_room(out, length + strlen(",\"\":")), *at = room;
    if (!room)
        return;
    if (out->length && room[-1] != '[' && room[-1] != '{' && room[-1] != ':')
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, length);
        *at++ = '"';
        *at++ = ':';
    }
    text_advance(out, (size_t)(at - room));
}

static inline void write_raw(text *out, const char *key, const char *json)
{
    write_key(out, key);
    text_put(out, json);
}

static inline void write_open(text *out, const char *key, char bracket)
{
    write_key(out, key);
    text_append(out, &bracket, 1);
}

static inline void write_close(text *out, char bracket)
{
    text_append(out, &bracket, 1);
}

static inline void write_truth(text *out, const char *key, tl_truth value)
{
    write_raw(out, key, value == TL_TRUE ? "true" : value == TL_FALSE ? "false" : "null");
}

static inline void write_bool(text *out, const char *key, bool value)
{
    write_truth(out, key, value ? TL_TRUE : TL_FALSE);
}

/* For our own words, which need no escapes. */
static inline void write_word(text *out, const char *key, const char *word)
{
    write_open(out, key, '"');
    text_put(out, word);
    write_close(out, '"');
}

void write_integer(text *out, const char *key, int64_t value);
void write_real(text *out, const char *key, double value);

/* For any other text. Bytes that are not UTF-8 become '?'. */
void write_string(text *out, const char *key, const char *string);

void write_size(text *out, const char *key, tl_size size);
void write_sizes(text *out, const char *key, tl_sizes sizes);

/* The members shape, strides and offset. */
void write_layout_members(text *out, const tl_layout *layout);

#endif
