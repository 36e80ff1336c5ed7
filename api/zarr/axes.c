/* xarray needs a name for every axis, and refuses a name that has two sizes. */
#include "api/json/write.h"
#include "api/zarr/zarr.h"

#include <fnmatch.h>
#include <inttypes.h>

enum { DEFAULT_NAME_SIZE = 32 };

/* A vector beside or above an array, with an axis's name, is its coordinate. A scalar is an error.
 */
static bool belongs_to_another(api_request *request, const char *name, const char *label,
                               int64_t size)
{
    for (const char *end = strchr(name, ':'); end; end = strchr(end + 1, '/')) {
        char other[3 * STORE_LONGEST_NAME];
        store_array found;
        snprintf(other, sizeof other, "%.*s%s", (int)(end + 1 - name), name, label);
        if (zarr_peek(request, other, &found) &&
            (found.layout.rank == 0 ||
             (found.layout.rank == 1 && found.layout.shape[0].constant != size)))
            return true;
    }
    return false;
}

static bool suits(const char *label, const json_t *sizes, const zarr_axes *axes, int axis,
                  int64_t size)
{
    for (int earlier = 0; earlier < axis; earlier++)
        if (axes->names[earlier] && strcmp(axes->names[earlier], label) == 0)
            return false;
    const json_t *known = json_object_get(sizes, label);
    return (!known || json_integer_value(known) == size) && !strchr(label, '/') &&
           fnmatch("dim_[0-9]*_[0-9]*", label, 0) != 0;
}

/* An axis gets its own name, or else that with its size, or else the default. */
bool zarr_choose_axes(api_request *request, json_t *sizes, const char *name,
                      const store_array *array, zarr_axes *axes)
{
    const char *dims = array->traits.dims;
    const json_t *given = dims ? arena_parse(dims, strlen(dims), 0, NULL) : NULL;
    for (int axis = 0; axis < array->layout.rank; axis++) {
        int64_t size = array->layout.shape[axis].constant;
        const char *label = json_string_value(json_array_get(given, (size_t)axis));
        if (label && (!suits(label, sizes, axes, axis, size) ||
                      (name && belongs_to_another(request, name, label, size))))
            label = arena_print(&request->arena, "%s_%" PRId64, label, size);
        axes->names[axis] = label && suits(label, sizes, axes, axis, size) ? label : NULL;
        if (axes->names[axis])
            json_object_set_new(sizes, label, json_integer(size));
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
