/* Writes JSON straight to text, with no tree. Commas put themselves in. */
#ifndef API_JSON_WRITE_H
#define API_JSON_WRITE_H

#include "api/text.h"

/* Each takes the member's key, which must need no escapes, or NULL for an item of a list. */
void write_raw(text *out, const char *key, const char *json);
void write_open(text *out, const char *key, char bracket);
void write_close(text *out, char bracket);

void write_integer(text *out, const char *key, int64_t value);
void write_real(text *out, const char *key, double value);
void write_bool(text *out, const char *key, bool value);
void write_truth(text *out, const char *key, tl_truth value);

/* For our own words, which need no escapes. */
void write_word(text *out, const char *key, const char *word);

/* For any other text. Bytes that are not UTF-8 become '?'. */
void write_string(text *out, const char *key, const char *string);

void write_size(text *out, const char *key, tl_size size);
void write_sizes(text *out, const char *key, tl_sizes sizes);

/* The layout in one line. */
void write_layout_text(text *out, const char *key, const tl_layout *layout);

/* The members shape, strides and offset. */
void write_layout_members(text *out, const tl_layout *layout);

#endif
