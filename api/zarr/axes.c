/* xarray needs a name for every axis, and refuses a name that has two sizes. */
#include "api/json/write.h"
#include "api/zarr/zarr.h"

#include <fnmatch.h>
#include <inttypes.h>

/* Where a name is in use: in a subgroup itself, or somewhere inside it. No name has these. */
#define HERE "\n"
#define BELOW "\t"

enum { DEFAULT_NAME_SIZE = 32, KEY_SIZE = 3 * STORE_LONGEST_NAME, MANY_SIZES = -1 };

/* One axis of one array, and a name that it might have. */
typedef struct candidate {
    api_request *request;
    json_t *sizes;
    const char *array; /* its full name, or "" if it is in no group */
    const char *label;
    int64_t size;
} candidate;

/* The subgroups around an array end at these marks in its name, from the outermost in. */
static const char *first_level(const char *array)
{
    return strchrnul(array, ':');
}

static const char *next_level(const char *level)
{
    return *level ? strchr(level + 1, '/') : NULL;
}

/* With no `scope`, this is the name of a member. Others are keys for `sizes`. */
static const char *key_at(char key[KEY_SIZE], const candidate *self, const char *level,
                          const char *scope)
{
    snprintf(key, KEY_SIZE, "%.*s%s%s", (int)(level + 1 - self->array), self->array, scope,
             self->label);
    return key;
}

static bool agrees_with(const candidate *self, const char *level, const char *scope)
{
    char key[KEY_SIZE];
    const json_t *known = json_object_get(self->sizes, key_at(key, self, level, scope));
    return !known || json_integer_value(known) == self->size;
}

/* A vector with an axis's name is its coordinate, and a scalar with it is an error. */
static bool belongs_to_another(const candidate *self, const char *level)
{
    char key[KEY_SIZE];
    store_array found;
    return *level && zarr_peek(self->request, key_at(key, self, level, ""), &found) &&
           (found.layout.rank == 0 ||
            (found.layout.rank == 1 && found.layout.shape[0].constant != self->size));
}

/* A name has one size in a subgroup and in all those around it. Siblings may differ. */
static bool suits(const candidate *self, const zarr_axes *axes, int axis)
{
    for (int earlier = 0; earlier < axis; earlier++)
        if (axes->names[earlier] && strcmp(axes->names[earlier], self->label) == 0)
            return false;
    for (const char *level = first_level(self->array); level; level = next_level(level))
        if (!agrees_with(self, level, HERE) || belongs_to_another(self, level) ||
            (!next_level(level) && !agrees_with(self, level, BELOW)))
            return false;
    return !strchr(self->label, '/') && fnmatch("dim_[0-9]*_[0-9]*", self->label, 0) != 0;
}

static void adopt(const candidate *self)
{
    char key[KEY_SIZE];
    for (const char *level = first_level(self->array); level; level = next_level(level)) {
        const char *scope = next_level(level) ? BELOW : HERE;
        json_t *size = json_integer(agrees_with(self, level, scope) ? self->size : MANY_SIZES);
        json_object_set_new(self->sizes, key_at(key, self, level, scope), size);
    }
}

/* An axis gets its own name, or else that with its size, or else the default. */
bool zarr_choose_axes(api_request *request, json_t *sizes, const char *name,
                      const store_array *array, zarr_axes *axes)
{
    const char *dims = array->traits.dims;
    const json_t *given = dims ? arena_parse(dims, strlen(dims), 0, NULL) : NULL;
    for (int axis = 0; axis < array->layout.rank; axis++) {
        candidate each = {request, sizes, name,
                          json_string_value(json_array_get(given, (size_t)axis)),
                          array->layout.shape[axis].constant};
        if (each.label && !suits(&each, axes, axis))
            each.label = arena_print(&request->arena, "%s_%" PRId64, each.label, each.size);
        axes->names[axis] = each.label && suits(&each, axes, axis) ? each.label : NULL;
        if (axes->names[axis])
            adopt(&each);
    }
    return tl_ok(request->cx);
}

void zarr_write_axes(text *out, const zarr_axes *axes, const tl_layout *layout)
{
    write_open(out, "dimension_names", '[');
    for (int axis = 0; axis < layout->rank; axis++) {
        char usual[DEFAULT_NAME_SIZE + sizeof "dim__"];
        snprintf(usual, sizeof usual, "dim_%d_%" PRId64, axis, layout->shape[axis].constant);
        write_string(out, NULL, axes->names[axis] ? axes->names[axis] : usual);
    }
    write_close(out, ']');
}
