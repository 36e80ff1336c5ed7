/* Sizes and layouts as JSON. An integer is a number, and an expression a string. */
#ifndef LIB_FORMAT_LAYOUT_JSON_H
#define LIB_FORMAT_LAYOUT_JSON_H

#include "lib/layout/view.h"

void write_json_size(text_writer *out, tl_size size);
void write_json_sizes(text_writer *out, tl_sizes sizes);
void write_json_layout(text_writer *out, const tl_layout *layout);

#endif
