/* Everything that can be said of one layout, and its JSON form: the daemon's reply to validate. */
#ifndef TENSORLAYOUT_DESCRIPTION_H
#define TENSORLAYOUT_DESCRIPTION_H

#include <tensorlayout/dtype.h>
#include <tensorlayout/search.h>

TL_BEGIN_DECLS

/* It lasts as long as the layout and the scope. */
typedef struct tl_description {
    const tl_layout *layout;
    tl_texts symbols, assumes;
    tl_facts facts;
    bool has_bytes; /* whether the next two are there, wherever max_offset and span are */
    tl_size max_byte_offset, span_bytes;
    bool has_partition;
    tl_size offset_partition[TL_MAX_RANK];
    tl_truth is_injective;
    tl_witness collision; /* if is_injective is TL_FALSE */
} tl_description;

/* With `dtype` NULL, nothing is measured in bytes. */
bool tl_layout_describe(tl_context *cx, const tl_layout *layout, const tl_dtype *dtype,
                        tl_description *description);

/* Like snprintf, it cuts the text to fit and returns its whole length. */
size_t tl_description_print_json(const tl_description *description, char *text, size_t capacity);

TL_END_DECLS

#endif
