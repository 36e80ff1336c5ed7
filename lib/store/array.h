/* An array: typed elements, laid out in a buffer. */
#ifndef STORE_ARRAY_H
#define STORE_ARRAY_H

#include "lib/store/buffer.h"

typedef enum store_role {
    STORE_INPUT_OUTPUT,
    STORE_INPUT,
    STORE_CONST,
    STORE_OUTPUT,
    STORE_TEMP,
} store_role;

const char *store_role_name(store_role role);

/* What a named array has besides its elements. All zeros is a plain array. */
typedef struct store_traits {
    int64_t ttl; /* nanoseconds from the last write, or 0 for ever */
    /* JSON that the store keeps for its caller, or NULL. It must outlive the transaction. */
    const char *dims, *declaration;
    uint8_t role;
    bool is_unbound; /* an output that has a declaration, and no elements yet */
    bool is_unbounded;
    uint8_t unbounded_axis;
} store_traits;

/* A description that holds no reference, so it can be copied and viewed freely. */
typedef struct store_array {
    store_buffer *buffer;
    tl_device *device;     /* where the buffer is, or is to be allocated; NULL is the host */
    int64_t first_address; /* the address of the buffer's first element, which may be negative */
    int64_t version;       /* of the named array that this came from */
    int64_t expires_at;    /* likewise, by store_now; or 0 */
    store_traits traits;   /* these count only where an array is put or found by name */
    tl_dtype dtype;
    tl_layout layout; /* concrete */
} store_array;

/*
 * Gives an array that has its type, layout and device a buffer, which the caller must unref. Gaps
 * between elements are saved along with them, so a buffer that has any is always zeroed.
 */
bool store_array_allocate(tl_context *cx, store_memory *memory, store_array *array,
                          store_contents contents);

/* Describes an array of the given shape and type, dense, on the host and with no buffer yet. */
bool store_array_dense(tl_context *cx, store_array *array, tl_dtype dtype, tl_sizes shape,
                       tl_order order);

int64_t store_layout_count(const tl_layout *layout);
bool store_layouts_have_one_shape(const tl_layout *a, const tl_layout *b);

/* The bytes that its elements would take if packed, or SIZE_MAX if that overflows. */
size_t store_array_bytes(const store_array *array);

/* Whether keeping this view alive would mostly keep other elements alive. */
bool store_array_is_minor_part(const store_array *array);

/* The bytes from its lowest to its highest element. False if that starts before the buffer. */
bool store_array_reach(const store_array *array, store_range *reach);
bool store_array_fits_buffer(const store_array *array);

/* For a buffer's sole holder: forgets what earlier versions reached. */
void store_array_claim_buffer(const store_array *array);

/* The whole buffer as a vector. */
void store_array_storage(const store_array *array, store_array *storage);

void store_array_place(const store_array *array, tl_placed_view *placed);

/*
 * Copies a stretch of any array's elements to the host, as tl_pack does. It may wait for a device,
 * and only a device can make it fail.
 */
bool store_array_pack(tl_context *cx, tl_engine *engine, const tl_piece *to,
                      const store_array *from);

/* Pairs addresses in an array with packed `values` of its type, which are on the host. */
tl_element_list store_array_list(const store_array *array, const int64_t *addresses,
                                 const store_array *values);

/* For an array on a device, the view's `data` is NULL. */
void store_array_view(const store_array *array, tl_view *view);

/* Whether it lies on the host as `dtype`, row-major and with no gaps; and if so, where. */
bool store_array_is_packed(tl_context *cx, const store_array *array, tl_dtype dtype);
const char *store_array_packed(const store_array *array);

#endif
