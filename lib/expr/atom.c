/* Atoms, kept so that equal ones are one object, and the names of symbols. */
#include "lib/expr/scope.h"
#include "lib/expr/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A long name weighs more, so that weight bounds the length of the text. */
enum { BYTES_PER_PART = 8 };

typedef struct binding {
    const char *name;
    int64_t value;
    struct binding *next;
} binding;

static unsigned name_bucket(const char *name, size_t length)
{
    unsigned hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 37 + (unsigned char)name[i];
    return hash % SCOPE_BUCKETS;
}

static bool is_named(const char *stored, const char *name, size_t length)
{
    return stored && stored[0] == name[0] && strncmp(stored, name, length) == 0 && !stored[length];
}

static const char *copy_name(tl_context *cx, const char *name, size_t length)
{
    if (length > TL_MAX_SYMBOL_LENGTH)
        tl_set_error(cx, TL_TOO_COMPLEX, "symbol %.32s... is longer than the limit of %d bytes",
                     name, TL_MAX_SYMBOL_LENGTH);
    char *copy = scope_allocate(cx, length + 1);
    if (copy) {
        memcpy(copy, name, length);
        copy[length] = '\0';
    }
    return copy;
}

static tl_size atom_add(tl_context *cx, const atom *model)
{
    struct {
        atom x;
        atom *factor;
    } *made = scope_allocate(cx, sizeof *made);
    if (!made)
        return tl_int(0);
    atom *x = made->factor = &made->x;
    *x = *model;
    x->alone = poly_of_term(cx, (term){1, 1, &made->factor});
    if (!tl_ok(cx))
        return tl_int(0);
    tl_scope *scope = cx->scope;
    x->next_in_bucket = scope->buckets[x->bucket];
    x->older = scope->newest;
    scope->buckets[x->bucket] = scope->newest = x;
    return x->alone;
}

atom *symbol_find(tl_context *cx, const char *name, size_t length)
{
    atom *x = cx->scope ? cx->scope->buckets[name_bucket(name, length)] : NULL;
    while (x && !is_named(x->name, name, length))
        x = x->next_in_bucket;
    return x;
}

static tl_size symbol_add(tl_context *cx, tl_scope *scope, const char *name, size_t length)
{
    int id = scope->symbol_count;
    if (id == TL_MAX_SYMBOLS) {
        tl_set_error(cx, TL_TOO_COMPLEX, "there are more unbound symbols than the limit of %d", id);
        return tl_int(0);
    }
    summary holds = {.symbols = (symbol_set)1 << id, .weight = 1 + (int)(length / BYTES_PER_PART)};
    tl_size symbol = atom_add(cx, &(atom){.holds = holds,
                                          .known = {0, RANGE_OPEN},
                                          .kind = ATOM_SYMBOL,
                                          .id = id,
                                          .name = copy_name(cx, name, length),
                                          .bucket = name_bucket(name, length)});
    if (tl_ok(cx))
        scope->symbols[scope->symbol_count++] = scope->newest;
    scope->samples_sought = 0;
    return symbol;
}

tl_size symbol_read(tl_context *cx, const char *name, size_t length)
{
    tl_scope *scope = scope_get(cx);
    if (!scope)
        return tl_int(0);
    for (binding *b = scope->bindings[name_bucket(name, length)]; b && work_require(cx, 1);
         b = b->next)
        if (is_named(b->name, name, length))
            return tl_int(b->value);
    atom *x = symbol_find(cx, name, length);
    return x ? x->alone : symbol_add(cx, scope, name, length);
}

size_t symbol_length(const char *text)
{
    if (!is_name_start(text[0]))
        return 0;
    const char *end = text;
    while (is_name_start(*end) || is_digit(*end) || (*end == '.' && is_name_start(end[1])))
        end++;
    return (size_t)(end - text);
}

bool symbol_check_name(tl_context *cx, const char *name)
{
    return (*name && !name[symbol_length(name)] && strcasecmp(name, "inf") != 0) ||
           tl_fail(cx, TL_BAD_REQUEST,
                   "\"%.200s\" is not a symbol such as N, _tile0 or threadIdx.x", name);
}

bool tl_bind(tl_context *cx, const char *symbol, int64_t value)
{
    if (!symbol_check_name(cx, symbol))
        return false;
    if (value < 0)
        return tl_fail(cx, TL_BAD_VALUE,
                       "%.200s is bound to %" PRId64 ", but symbols are at least 0", symbol, value);
    size_t length = strlen(symbol);
    const char *name = copy_name(cx, symbol, length);
    binding *made = scope_allocate(cx, sizeof *made);
    if (!made)
        return false;
    binding **bucket = &cx->scope->bindings[name_bucket(symbol, length)];
    *made = (binding){name, value, *bucket};
    *bucket = made;
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

tl_texts symbol_names(tl_context *cx, symbol_set symbols)
{
    const char **names =
        symbols ? scope_allocate(cx, (size_t)cx->scope->symbol_count * sizeof *names) : NULL;
    if (!names)
        return (tl_texts){NULL, 0};
    size_t count = 0;
    for (int id = 0; id < cx->scope->symbol_count; id++)
        if (symbols >> id & 1)
            names[count++] = cx->scope->symbols[id]->name;
    qsort(names, count, sizeof *names, by_text);
    return (tl_texts){names, count};
}

tl_size tl_size_unbounded(tl_context *cx)
{
    static const char name[] = "inf";
    atom *x = symbol_find(cx, name, strlen(name));
    if (x)
        return x->alone;
    return atom_add(cx, &(atom){.holds = {.weight = 1, .unbounded = true},
                                .known = {1, RANGE_OPEN},
                                .kind = ATOM_UNBOUNDED,
                                .name = name,
                                .bucket = name_bucket(name, strlen(name))});
}

bool tl_size_is_unbounded(tl_size size)
{
    return summary_of(size).unbounded;
}

static unsigned operation_bucket(atom_kind kind, tl_size left, tl_size right)
{
    uint64_t hash = kind + 7 * (uint64_t)left.constant + 13 * (uint64_t)right.constant;
    return (unsigned)((hash + (uint64_t)summary_of(left).symbols % 31) % SCOPE_BUCKETS);
}

static tl_size operation_add(tl_context *cx, atom_kind kind, tl_size left, tl_size right)
{
    summary a = summary_of(left), b = summary_of(right);
    summary holds = {a.symbols | b.symbols, 1 + (a.nesting > b.nesting ? a.nesting : b.nesting),
                     1 + a.weight + b.weight, false};
    if (a.unbounded || b.unbounded)
        tl_set_error(cx, TL_BAD_AXIS, "the result would depend on the length of the \"inf\" axis");
    if (holds.nesting > TL_MAX_NESTING)
        tl_set_error(cx, TL_TOO_COMPLEX, "divisions, min and max nest deeper than the limit of %d",
                     TL_MAX_NESTING);
    return atom_add(cx, &(atom){.holds = holds,
                                .known = {-RANGE_OPEN, RANGE_OPEN},
                                .kind = kind,
                                .left = left,
                                .right = right,
                                .bucket = operation_bucket(kind, left, right)});
}

tl_size poly_of_operation(tl_context *cx, atom_kind kind, tl_size left, tl_size right)
{
    atom *x = cx->scope ? cx->scope->buckets[operation_bucket(kind, left, right)] : NULL;
    for (; x && work_require(cx, 2); x = x->next_in_bucket)
        if (x->kind == kind && poly_compare(x->left, left) == 0 &&
            poly_compare(x->right, right) == 0)
            return x->alone;
    return operation_add(cx, kind, left, right);
}
