#include "api/picture.h"

#include "api/reply.h"

#include <math.h>
#include <png.h>
#include <sys/param.h>

enum {
    MOST_PIXELS = 1 << 26,
    BRIEF_PIXELS = 1 << 12,    /* an event thread compresses no more */
    PIECE_LENGTH = 1 << 15,    /* values that are converted at a time */
    DEFLATE_BYTES = 288 << 10, /* zlib's state and libpng's, which also has a few rows */
    WORKING_ROWS = 4,
    RGB = 3,
};

/* The palette: a ramp for finite values, and then three colours that are not on it. */
enum { RAMP_END = 252, NEGATIVE_INFINITY, POSITIVE_INFINITY, NOT_A_NUMBER, PALETTE_SIZE };

typedef struct picture {
    api_request *request;
    const store_array *source;
    png_image image;
    int64_t count;
    store_buffer *pixels, *piece;
    double lowest, highest;
} picture;

static void fill_palette(png_byte palette[PALETTE_SIZE][RGB])
{
    /* Points along viridis, whose lightness rises evenly, also to colour-blind eyes. */
    static const int stops[][RGB] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                     {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                     {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    static const png_byte black_white_red[][RGB] = {{0, 0, 0}, {255, 255, 255}, {255, 0, 0}};
    const int spans = sizeof stops / sizeof stops[0] - 1;
    for (int level = 0; level <= RAMP_END; level++) {
        int span = MIN(level * spans / RAMP_END, spans - 1), past = level * spans - span * RAMP_END;
        const int *from = stops[span], *to = stops[span + 1];
        for (int i = 0; i < RGB; i++)
            palette[level][i] = (png_byte)(from[i] + (to[i] - from[i]) * past / RAMP_END);
    }
    memcpy(palette + NEGATIVE_INFINITY, black_white_red, sizeof black_white_red);
}

static bool pack(const picture *self, tl_piece piece)
{
    return store_array_pack(self->request->cx, self->request->service->engine, &piece,
                            self->source);
}

typedef void visitor(picture *self, const double *values, int64_t first, int64_t count);

static bool visit_values(picture *self, visitor *visit)
{
    double *values = (void *)self->piece->data;
    for (int64_t first = 0; first < self->count; first += PIECE_LENGTH) {
        int64_t count = MIN(PIECE_LENGTH, self->count - first);
        if (!pack(self, (tl_piece){values, TL_FLOAT64, first, count}))
            return false;
        visit(self, values, first, count);
    }
    return true;
}

static void widen_range(picture *self, const double *values, int64_t first, int64_t count)
{
    (void)first;
    double lowest = self->lowest, highest = self->highest;
    for (int64_t i = 0; i < count; i++) {
        lowest = isfinite(values[i]) ? MIN(lowest, values[i]) : lowest;
        highest = isfinite(values[i]) ? MAX(highest, values[i]) : highest;
    }
    self->lowest = lowest;
    self->highest = highest;
}

static void shade(picture *self, const double *values, int64_t first, int64_t count)
{
    /* The width of the range may be too large for a double. */
    double scale = isinf(self->highest - self->lowest) ? 0.5 : 1;
    double start = self->lowest * scale, width = self->highest * scale - start;
    png_byte *pixels = (png_byte *)self->pixels->data + first;
    for (int64_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            pixels[i] = NOT_A_NUMBER;
        else if (isinf(values[i]))
            pixels[i] = values[i] < 0 ? NEGATIVE_INFINITY : POSITIVE_INFINITY;
        else
            pixels[i] = width > 0 ? (png_byte)((values[i] * scale - start) / width * RAMP_END) : 0;
    }
}

static void add_range_header(const picture *self)
{
    char *range = self->request->header_text;
    char *end = stpcpy(tl_literal_print(range, TL_FLOAT64, &self->lowest), ",");
    *tl_literal_print(end, TL_FLOAT64, &self->highest) = '\0';
    reply_header(self->request, "Tensor-Range", range);
}

static store_buffer *allocate(const picture *self, size_t bytes)
{
    return store_buffer_new(self->request->cx, self->request->service->memory, bytes, STORE_UNSET);
}

static bool paint(picture *self)
{
    self->pixels = allocate(self, (size_t)self->count);
    if (!self->pixels)
        return false;
    if (self->image.format == PNG_FORMAT_RGB)
        return pack(self, (tl_piece){self->pixels->data, TL_UINT8, 0, self->count});
    self->piece = allocate(self, (size_t)MIN(PIECE_LENGTH, self->count) * sizeof(double));
    if (!self->piece || !visit_values(self, widen_range))
        return false;
    if (self->lowest <= self->highest)
        add_range_header(self);
    return visit_values(self, shade);
}

static bool compress(picture *self)
{
    api_request *request = self->request;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(self->image);
    char *room = text_room(&request->out, size);
    if (!room)
        return text_require_whole(request->cx, &request->out);
    size_t working = DEFLATE_BYTES + (size_t)WORKING_ROWS * RGB * self->image.width;
    if (!store_memory_reserve(request->cx, request->service->memory, working))
        return false;
    png_byte palette[PALETTE_SIZE][RGB];
    fill_palette(palette);
    bool written =
        png_image_write_to_memory(&self->image, room, &size, false, self->pixels->data, 0, palette);
    store_memory_release(request->service->memory, working);
    if (!written)
        return tl_fail(request->cx, TL_OUT_OF_MEMORY, "libpng: %s", self->image.message);
    text_advance(&request->out, size);
    return true;
}

static bool describe_image(tl_context *cx, tl_dtype dtype, tl_sizes shape, png_image *image)
{
    char quoted[SHAPE_TEXT_SIZE];
    tl_sizes_print(shape, quoted, sizeof quoted);
    bool is_rgb = shape.count == 3 && shape.items[2].constant == RGB && dtype == TL_UINT8;
    if ((shape.count != 2 && !is_rgb) || tl_dtype_kind(dtype) == TL_KIND_COMPLEX)
        return tl_fail(cx, TL_UNSUPPORTED,
                       "format: png takes a real matrix, or uint8 of shape [H, W, 3], not %s of "
                       "shape %s; slice or reshape can make a matrix",
                       tl_dtype_name(dtype), quoted);
    int64_t height = shape.items[0].constant, width = shape.items[1].constant;
    if (height == 0 || width == 0)
        return tl_fail(cx, TL_UNSUPPORTED, "format: a png cannot be empty, as %s is", quoted);
    if (MAX(height, width) > PNG_USER_WIDTH_MAX || height * width > MOST_PIXELS)
        return tl_fail(cx, TL_TOO_LARGE,
                       "format: a png has at most %d pixels, and %d on a side, not %s; ask for a "
                       "slice with a step",
                       MOST_PIXELS, PNG_USER_WIDTH_MAX, quoted);
    *image = (png_image){.version = PNG_IMAGE_VERSION,
                         .width = (png_uint_32)width,
                         .height = (png_uint_32)height,
                         .format = is_rgb ? PNG_FORMAT_RGB : PNG_FORMAT_RGB_COLORMAP,
                         .flags = PNG_IMAGE_FLAG_FAST,
                         .colormap_entries = PALETTE_SIZE};
    return true;
}

/* The values are read twice, so those that need converting or fetching are copied first. */
static bool settle(store_txn *txn, store_array *array, tl_dtype dtype)
{
    return (store_layout_count(&array->layout) <= BRIEF_PIXELS ||
            store_txn_require_patience(txn)) &&
           ((!array->device && array->dtype == dtype) ||
            store_txn_duplicate_on(txn, array, dtype, TL_ROW_MAJOR, NULL)) &&
           store_txn_commit(txn);
}

bool picture_write(api_request *request, store_array *array, tl_dtype dtype, tl_sizes shape)
{
    picture self = {.request = request,
                    .source = array,
                    .count = store_layout_count(&array->layout),
                    .lowest = INFINITY,
                    .highest = -INFINITY};
    if (!describe_image(request->cx, dtype, shape, &self.image) ||
        !settle(&request->txn, array, dtype))
        return false;
    bool painted = paint(&self);
    store_txn_end(&request->txn); /* writers need not wait for the slow part */
    bool written = painted && compress(&self);
    store_buffer_unref(self.pixels);
    store_buffer_unref(self.piece);
    return written;
}
