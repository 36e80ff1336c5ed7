#include "api/json/elements.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Compilers make vector code of a block whose size and count are both small constants. */
static int64_t count_commas(const char *at, const char *end)
{
    enum { BLOCK = 128 };
    int64_t count = 0;
    for (; end - at >= BLOCK; at += BLOCK) {
        uint8_t in_block = 0;
        for (int i = 0; i < BLOCK; i++)
            in_block = (uint8_t)(in_block + (at[i] == ','));
        count += in_block;
    }
    for (; at < end; at++)
        count += *at == ',';
    return count;
}

/* Steps over the rest of a list, from the end of an item, and counts the items that follow. */
static bool count_remaining_lists(tl_context *cx, cursor *text, int64_t *count)
{
    for (; cursor_take(text, ','); ++*count)
        if (!cursor_skip_literals(cx, text))
            return false;
    return cursor_take(text, ']') || cursor_fail(cx, text, "',' or ']'");
}

static bool count_innermost(tl_context *cx, cursor *text, int64_t *count)
{
    cursor inside = {text->at + 1, text->end};
    if (!cursor_skip_literals(cx, text))
        return false;
    *count = cursor_peek(&inside) == ']' ? 0 : count_commas(inside.at, text->at) + 1;
    return true;
}

/* The cursor is at a list that is the first item of all the lists around it. */
static bool survey_list(tl_context *cx, cursor *text, elements *self, int axis)
{
    if (axis > TL_MAX_RANK)
        return tl_fail(cx, TL_BAD_VALUE, "lists nest past the highest rank, %d", TL_MAX_RANK);
    self->rank = axis + 1;
    self->shape[axis] = tl_int(1);
    cursor inside = {text->at + 1, text->end};
    if (cursor_peek(&inside) != '[')
        return count_innermost(cx, text, &self->shape[axis].constant);
    *text = inside;
    return survey_list(cx, text, self, axis + 1) &&
           count_remaining_lists(cx, text, &self->shape[axis].constant);
}

bool elements_survey(tl_context *cx, cursor text, elements *self)
{
    self->rank = 0;
    self->count = 1;
    self->has_pairs = false;
    bool is_list = cursor_peek(&text) == '[';
    self->text.at = text.at;
    if (!(is_list ? survey_list(cx, &text, self, 0) : cursor_skip_literals(cx, &text)))
        return false;
    self->text.end = text.at;
    /* This keeps a long first row from claiming memory for rows that the text does not have. */
    for (int axis = 0; axis < self->rank; axis++) {
        self->count *= self->shape[axis].constant;
        if (self->count > self->text.end - self->text.at)
            return tl_fail(cx, TL_SHAPE_MISMATCH, "ragged lists: the first is longer than others");
    }
    return true;
}

bool elements_pair_up(elements *self)
{
    if (self->rank == 0 || self->shape[self->rank - 1].constant != 2)
        return false;
    self->rank--;
    self->count /= 2;
    self->has_pairs = true;
    return true;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *find(cursor text, char wanted)
{
    return memchr(text.at, wanted, (size_t)(text.end - text.at));
}

tl_dtype elements_infer_dtype(const elements *self)
{
    cursor text = self->text;
    if (self->count == 0 || find(text, '.') || find(text, 'N') || find(text, 'I') ||
        find(text, 'E'))
        return TL_FLOAT64;
    while (text.at < text.end && !is_digit(*text.at))
        text.at++;
    if (text.at == text.end)
        return TL_BOOL;
    for (const char *letter; (letter = find(text, 'e')); text.at = letter + 1)
        if (is_digit(letter[-1])) /* and so not the end of true or false */
            return TL_FLOAT64;
    return TL_INT64;
}

typedef struct reader {
    tl_context *cx;
    cursor text;
    tl_dtype dtype; /* of one literal */
    size_t step;    /* bytes from one literal's place to the next */
    char *out;
    int rank;
    int64_t shape[TL_MAX_RANK + 2], index[TL_MAX_RANK + 2];
    int failed_depth; /* how much of the index says where an error lies */
} reader;

static bool may_be_quoted(const char *from, const char *to)
{
    from += *from == '-';
    return *from == 'N' || *from == 'I' || strspn(from, "0123456789") == (size_t)(to - from);
}

static bool read_quoted(reader *self)
{
    const char *from = self->text.at + 1;
    const char *to = tl_literal_parse(self->cx, from, self->text.end, self->dtype, self->out);
    if (to && *to == '"' && may_be_quoted(from, to)) {
        self->text.at = to + 1;
        return true;
    }
    if (self->cx->status == TL_BAD_REQUEST)
        tl_recover(self->cx);
    return cursor_fail(self->cx, &self->text,
                       "a number; a string may hold only an integer, NaN or Infinity,");
}

static bool read_literal(reader *self)
{
    char first = cursor_peek(&self->text);
    if (first == '[')
        return tl_fail(self->cx, TL_SHAPE_MISMATCH, "ragged lists: a list stands among numbers");
    if (first == ']')
        return cursor_fail(self->cx, &self->text, "a number after the comma");
    if (first == '"')
        return read_quoted(self);
    const char *to =
        tl_literal_parse(self->cx, self->text.at, self->text.end, self->dtype, self->out);
    if (to)
        self->text.at = to;
    return to != NULL;
}

static bool fail_on_separator(reader *self, int axis, const char *expected)
{
    char found = cursor_peek(&self->text);
    cursor next = {self->text.at + 1, self->text.end};
    if (found == ']' || (found == ',' && cursor_peek(&next) != ']') || self->shape[axis] == 0)
        return tl_fail(self->cx, TL_SHAPE_MISMATCH,
                       "ragged lists: this one does not have %" PRId64 " items, as the first does",
                       self->shape[axis]);
    return cursor_fail(self->cx, &self->text, expected);
}

static bool read_item(reader *self, int axis);

static bool read_list(reader *self, int axis)
{
    if (!cursor_take(&self->text, '['))
        return tl_fail(self->cx, TL_SHAPE_MISMATCH, "ragged lists: expected a list at '%.24s'",
                       self->text.at);
    for (int64_t i = 0; i < self->shape[axis]; i++) {
        if (i > 0 ? !cursor_take(&self->text, ',') : cursor_peek(&self->text) == ']')
            return fail_on_separator(self, axis, "','");
        self->index[axis] = i;
        if (!read_item(self, axis + 1))
            return false;
    }
    return cursor_take(&self->text, ']') || fail_on_separator(self, axis, "',' or ']'");
}

static bool read_item(reader *self, int axis)
{
    bool is_literal = axis == self->rank;
    if (is_literal ? read_literal(self) : read_list(self, axis)) {
        self->out += is_literal ? self->step : 0;
        return true;
    }
    if (self->failed_depth < axis)
        self->failed_depth = axis;
    return false;
}

static bool fail_at_index(const reader *self)
{
    tl_size index[TL_MAX_RANK + 2];
    for (int axis = 0; axis < self->failed_depth; axis++)
        index[axis] = tl_int(self->index[axis]);
    char place[TL_MESSAGE_SIZE / 4];
    tl_sizes_print((tl_sizes){index, (size_t)self->failed_depth}, place, sizeof place);
    return self->failed_depth > 0 && tl_fail_in(self->cx, "at %s", place);
}

bool elements_read(tl_context *cx, const elements *self, tl_dtype dtype, char *out)
{
    reader job = {.cx = cx, .text = self->text, .dtype = dtype, .out = out, .rank = self->rank};
    job.step = tl_dtype_size(dtype);
    for (int axis = 0; axis < self->rank; axis++)
        job.shape[axis] = self->shape[axis].constant;
    if (tl_dtype_kind(dtype) == TL_KIND_COMPLEX) {
        job.dtype = dtype == TL_COMPLEX64 ? TL_FLOAT32 : TL_FLOAT64;
        memset(out, 0, (size_t)self->count * job.step); /* a real literal has no second half */
    }
    if (self->has_pairs) {
        job.shape[job.rank++] = 2;
        job.step /= 2;
    }
    if (!read_item(&job, 0))
        return fail_at_index(&job);
    return job.text.at == job.text.end || cursor_fail(cx, &job.text, "the end of the number");
}
