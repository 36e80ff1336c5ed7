/* Each key is written whole with its punctuation, which the compiler turns into a few stores. */
#include "lib/format/layout_json.h"

#include <tensorlayout/description.h>

#define INLINE __attribute__((always_inline)) static inline
#define KEY(name) ",\"" name "\":"

INLINE void write_truth(text_writer *out, const char *key, tl_truth value)
{
    text_write(out, key);
    if (value == TL_TRUE)
        text_write(out, "true");
    else if (value == TL_FALSE)
        text_write(out, "false");
    else
        text_write(out, "null");
}

INLINE void write_measure(text_writer *out, const char *key, bool present, tl_size size)
{
    text_write(out, key);
    if (present && !size_is_unbounded(size))
        write_json_size(out, size);
    else
        text_write(out, "null");
}

/* Names, expressions and comparisons need no escapes. */
INLINE void write_word(text_writer *out, const char *key, const char *word)
{
    text_write(out, key);
    text_write(out, "\"");
    text_write(out, word);
    text_write(out, "\"");
}

INLINE void write_words(text_writer *out, const char *key, tl_texts words)
{
    text_write(out, key);
    text_write(out, "[");
    for (size_t i = 0; i < words.count; i++) {
        text_write_if(out, i > 0, ",");
        write_word(out, "", words.items[i]);
    }
    text_write(out, "]");
}

static void write_identity(text_writer *out, const tl_description *described)
{
    text_write(out, "\"layout\":");
    write_json_layout(out, described->layout);
    text_write(out, KEY("text") "\"");
    text_write_layout(out, described->layout);
    text_write(out, "\"" KEY("rank"));
    text_write_unsigned(out, (uint64_t)described->layout->rank);
    write_words(out, KEY("symbols"), described->symbols);
    write_words(out, KEY("assumes"), described->assumes);
}

static void write_measures(text_writer *out, const tl_description *described)
{
    const tl_facts *facts = &described->facts;
    write_measure(out, KEY("count"), true, facts->count);
    write_measure(out, KEY("min_offset"), facts->has_offsets, facts->min_offset);
    write_measure(out, KEY("max_offset"), facts->has_offsets, facts->max_offset);
    write_measure(out, KEY("extent"), true, facts->extent);
    write_measure(out, KEY("span"), facts->has_span, facts->span);
    if (described->has_bytes) {
        write_measure(out, KEY("max_byte_offset"), facts->has_offsets, described->max_byte_offset);
        write_measure(out, KEY("span_bytes"), facts->has_span, described->span_bytes);
    }
    text_write(out, KEY("linear_strides") "[");
    for (int axis = 0; axis < described->layout->rank; axis++) {
        text_write_if(out, axis > 0, ",");
        write_measure(out, "", true, facts->linear_strides[axis]);
    }
    text_write(out, "]");
}

static void write_predicates(text_writer *out, const tl_facts *facts, int rank)
{
    static const char *const orders[] = {
        [TL_MATRIX_OTHER] = "other",
        [TL_MATRIX_ROW_MAJOR] = "row_major",
        [TL_MATRIX_COLUMN_MAJOR] = "column_major",
        [TL_MATRIX_EITHER] = "either",
    };
    write_truth(out, KEY("is_scalar"), rank == 0 ? TL_TRUE : TL_FALSE);
    write_truth(out, KEY("is_dense"), facts->is_dense);
    write_truth(out, KEY("is_column_major"), facts->is_column_major);
    write_truth(out, KEY("is_linear"), facts->is_linear);
    write_truth(out, KEY("is_linear_no_padding"), facts->is_linear_no_padding);
    write_truth(out, KEY("is_transposed_no_padding"), facts->is_transposed_no_padding);
    write_word(out, KEY("last_dims_order"), orders[facts->last_dims_order]);
    write_word(out, KEY("matrix_order"), orders[facts->matrix_order]);
    write_truth(out, KEY("last_dims_row_major"), facts->last_dims_row_major);
    write_word(out, KEY("index_type"), facts->index_fits_int32 ? "int32" : "int64");
    write_truth(out, KEY("fits_uint32"), facts->fits_uint32);
}

static void write_index(text_writer *out, const int64_t *index, int rank)
{
    tl_size entries[TL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        entries[axis] = tl_int(index[axis]);
    write_json_sizes(out, (tl_sizes){entries, (size_t)rank});
}

static void write_collision(text_writer *out, const tl_witness *collision, int rank)
{
    text_write(out, "{\"indices\":[");
    write_index(out, collision->first, rank);
    text_write(out, ",");
    write_index(out, collision->second, rank);
    text_write(out, "]");
    tl_named_sizes bindings = collision->bindings;
    for (size_t i = 0; i < bindings.count; i++) {
        write_word(out, i ? "," : KEY("bindings") "{", bindings.items[i].name);
        write_measure(out, ":", true, bindings.items[i].value);
    }
    text_write(out, bindings.count ? "}}" : "}");
}

static void write_findings(text_writer *out, const tl_description *described)
{
    int rank = described->layout->rank;
    write_truth(out, KEY("is_injective"), described->is_injective);
    text_write(out, KEY("collision"));
    if (described->is_injective == TL_FALSE)
        write_collision(out, &described->collision, rank);
    else
        text_write(out, "null");
    text_write(out, KEY("offset_partition"));
    if (described->has_partition)
        write_json_sizes(out, (tl_sizes){described->offset_partition, (size_t)rank});
    else
        text_write(out, "null");
}

size_t tl_description_print_json(const tl_description *description, char *text, size_t capacity)
{
    text_writer out = {text, capacity, 0};
    text_write(&out, "{");
    write_identity(&out, description);
    write_measures(&out, description);
    write_predicates(&out, &description->facts, description->layout->rank);
    write_findings(&out, description);
    text_write(&out, "}");
    return text_finish(&out);
}
