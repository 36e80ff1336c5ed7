#include "api/drawing.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/param.h>

/* In pixels. */
enum { MARGIN = 16, LINE = 22, CELL_HEIGHT = 36, LEAST_CELL_WIDTH = 40, GLYPH = 7, GUTTER = 3 };
enum { USUAL_COLUMNS = 16, MOST_COLUMNS = 64, LABEL_SIZE = 128, LONGEST_PRINT = 2048 };

#define COLLISION_STYLE "class='collision' fill='#d92d20' color='#fff'"
#define GAP_STYLE "class='gap' fill='url(#hatch)' color='#667085'"

typedef struct drawing {
    text *out;
    const address_map *map;
    int64_t cell_width;
    int64_t rows, columns;         /* the last two axes: a matrix */
    int64_t wrap, matrices_across; /* a long row is wrapped; small matrices stand side by side */
    int64_t block_width, block_height; /* of a matrix with its label */
    int64_t memory_columns;
} drawing;

__attribute__((format(printf, 2, 3))) static void print(text *out, const char *format, ...)
{
    char *room = text_room(out, LONGEST_PRINT);
    va_list arguments;
    va_start(arguments, format);
    int length = room ? vsnprintf(room, LONGEST_PRINT, format, arguments) : 0;
    va_end(arguments);
    if (room)
        text_advance(out, (size_t)MIN(length, LONGEST_PRINT - 1));
}

static int64_t unravel(const tl_layout *layout, int64_t element, int64_t index[TL_MAX_RANK])
{
    int64_t address = layout->offset.constant;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        index[axis] = element % layout->shape[axis].constant;
        element /= layout->shape[axis].constant;
        address += index[axis] * layout->strides[axis].constant;
    }
    return address;
}

static int64_t address_of(const address_map *map, int64_t element)
{
    int64_t index[TL_MAX_RANK];
    return unravel(map->layout, element, index);
}

/* Gives "1,0,2", with a colon for each of the last `whole_axes`. Returns the length. */
static int64_t spell_index(const tl_layout *layout, int64_t element, int whole_axes, char *label)
{
    int64_t index[TL_MAX_RANK];
    unravel(layout, element, index);
    char *end = stpcpy(label, layout->rank ? "" : "()");
    for (int axis = 0; axis < layout->rank; axis++) {
        end = stpcpy(end, axis ? "," : "");
        end += axis < layout->rank - whole_axes ? sprintf(end, "%" PRId64, index[axis])
                                                : sprintf(end, ":");
    }
    return end - label;
}

static int64_t size_from_end(const tl_layout *layout, int place)
{
    return place <= layout->rank ? layout->shape[layout->rank - place].constant : 1;
}

/* With a stride as the length of a row, padding and columns line up. */
static int64_t choose_memory_columns(const address_map *map)
{
    int64_t pitch = 1;
    for (int axis = 0; axis < map->layout->rank; axis++) {
        int64_t stride = map->layout->shape[axis].constant > 1
                             ? imaxabs(map->layout->strides[axis].constant)
                             : 0;
        if (stride > pitch && (stride <= USUAL_COLUMNS || stride * stride <= 4 * map->extent))
            pitch = stride <= MOST_COLUMNS ? stride : pitch;
    }
    while (pitch * 2 <= USUAL_COLUMNS || (pitch * 2 <= MOST_COLUMNS && pitch * pitch < map->extent))
        pitch *= 2;
    return pitch;
}

static int64_t longest_label(const address_map *map)
{
    char label[LABEL_SIZE];
    int lowest = sprintf(label, "%" PRId64, map->lowest);
    int highest = sprintf(label, "%" PRId64, map->lowest + (map->extent - 1));
    int64_t index = spell_index(map->layout, map->count - 1, 0, label);
    return MAX(index, MAX(lowest, highest));
}

static void arrange(drawing *self)
{
    const address_map *map = self->map;
    self->cell_width = MAX(LEAST_CELL_WIDTH, (longest_label(map) + 2) * GLYPH);
    self->memory_columns = choose_memory_columns(map);
    self->rows = size_from_end(map->layout, 2);
    self->columns = size_from_end(map->layout, 1);
    int64_t room = self->memory_columns;
    self->wrap =
        self->rows > 1 && self->columns <= MOST_COLUMNS ? self->columns : MIN(self->columns, room);
    self->block_width = self->wrap * self->cell_width + MARGIN;
    self->block_height = self->rows * howmany(self->columns, self->wrap) * CELL_HEIGHT +
                         (map->layout->rank > 2 ? LINE : 0);
    self->matrices_across = MIN(MAX(room * self->cell_width / self->block_width, 1),
                                map->count / (self->rows * self->columns));
}

/* An element has one colour in both panels: a hue for its row, darker along it, and never red. */
static void open_cell(const drawing *self, int64_t x, int64_t y, tenants here, int64_t element)
{
    print(self->out, "<g transform='translate(%" PRId64 " %" PRId64 ")' ", x, y);
    if (here.count == 1)
        print(self->out, "class='element' fill='hsl(%" PRId64 ",70%%,%" PRId64 "%%)'",
              40 + (170 + element / self->columns * 97) % 260,
              90 - element % self->columns * 20 / self->columns);
    else
        text_put(self->out, here.count ? COLLISION_STYLE : GAP_STYLE);
    text_put(self->out, "><use href='#cell'/>");
}

static void write_label(const drawing *self, int64_t x, int64_t y, const char *label)
{
    print(self->out, "<text x='%" PRId64 "' y='%" PRId64 "'>%s</text>\n", x, y, label);
}

static void write_element(const drawing *self, int64_t top, int64_t element)
{
    const address_map *map = self->map;
    int64_t matrix = element / (self->rows * self->columns), column = element % self->columns;
    int64_t row = element / self->columns % self->rows, address = address_of(map, element);
    int64_t x = MARGIN + matrix % self->matrices_across * self->block_width;
    int64_t y = top + matrix / self->matrices_across * self->block_height;
    y += map->layout->rank > 2 ? LINE : 0;
    if (map->layout->rank > 2 && row == 0 && column == 0) {
        char label[LABEL_SIZE];
        spell_index(map->layout, element, 2, label);
        write_label(self, x, y - 5, label);
    }
    y += (row * howmany(self->columns, self->wrap) + column / self->wrap) * CELL_HEIGHT;
    open_cell(self, x + column % self->wrap * self->cell_width, y,
              map->tenants[address - map->lowest], element);
    print(self->out, "<text class='middle' y='21'>%" PRId64 "</text></g>\n", address);
}

static void write_address(const drawing *self, int64_t top, int64_t place)
{
    tenants here = self->map->tenants[place];
    char label[LABEL_SIZE] = "";
    if (here.count == 1)
        spell_index(self->map->layout, here.first, 0, label);
    else if (here.count)
        sprintf(label, "×%" PRId64, here.count);
    open_cell(self, MARGIN + place % self->memory_columns * self->cell_width,
              top + place / self->memory_columns * CELL_HEIGHT, here, here.first);
    print(self->out,
          "<text class='corner' x='3' y='10'>%" PRId64 "</text>"
          "<text class='middle' y='26'>%s</text></g>\n",
          self->map->lowest + place, label);
}

static void open_svg(const drawing *self, int64_t width, int64_t height)
{
    print(self->out,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%" PRId64 "' height='%" PRId64
          "' viewBox='0 0 %" PRId64 " %" PRId64 "' color='#101828' font-family='monospace' "
          "font-size='11.5'>\n<style>text{fill:currentColor}.corner{font-size:8.5px;opacity:.75}"
          ".middle{text-anchor:middle;transform:translateX(%" PRId64 "px)}</style>\n"
          "<defs><rect id='cell' width='%" PRId64 "' height='%d' rx='4'/>"
          "<pattern id='hatch' width='6' height='6' patternUnits='userSpaceOnUse' "
          "patternTransform='rotate(45)'><path d='M0 0h6v6H0z' fill='#f9fafb'/>"
          "<path d='M0 0h2v6H0z' fill='#e4e7ec'/></pattern></defs>\n"
          "<rect width='100%%' height='100%%' fill='#fff'/>\n",
          width, height, width, height, (self->cell_width - GUTTER) / 2, self->cell_width - GUTTER,
          CELL_HEIGHT - GUTTER);
}

/* Fills in the tenants, and says what that shows. Returns the length. */
static int64_t take_census(const address_map *map, char *caption)
{
    int64_t used = 0, shared = 0;
    for (int64_t element = map->count - 1; element >= 0; element--) {
        tenants *here = &map->tenants[address_of(map, element) - map->lowest];
        *here = (tenants){here->count + 1, element};
        used += here->count == 1;
        shared += here->count == 2;
    }
    return sprintf(caption,
                   "The index at each address: %" PRId64 " used, %" PRId64 " shared, %" PRId64
                   " in gaps",
                   used, shared, map->extent - used);
}

static void write_panels(drawing *self)
{
    const address_map *map = self->map;
    char caption[LABEL_SIZE];
    int64_t caption_width = take_census(map, caption) * GLYPH;
    arrange(self);
    int64_t matrices = map->count / (self->rows * self->columns), top = MARGIN + LINE;
    int64_t middle =
        top + howmany(matrices, self->matrices_across) * self->block_height + LINE + LINE;
    int64_t index_width = self->matrices_across * self->block_width - MARGIN;
    int64_t memory_width = MIN(self->memory_columns, map->extent) * self->cell_width;
    open_svg(self, MAX(caption_width, MAX(index_width, memory_width)) + MARGIN + MARGIN,
             middle + howmany(map->extent, self->memory_columns) * CELL_HEIGHT + MARGIN);
    write_label(self, MARGIN, top - 10, "The address of each index");
    text_put(self->out, "<g id='indices'>\n");
    for (int64_t element = 0; element < map->count; element++)
        write_element(self, top, element);
    text_put(self->out, "</g>\n");
    write_label(self, MARGIN, middle - 10, caption);
    text_put(self->out, "<g id='addresses'>\n");
    for (int64_t place = 0; place < map->extent; place++)
        write_address(self, middle, place);
    text_put(self->out, "</g>\n");
}

void drawing_write(text *out, const address_map *map)
{
    drawing self = {.out = out, .map = map, .cell_width = LEAST_CELL_WIDTH};
    if (map->count > 0) {
        write_panels(&self);
    } else {
        static const char caption[] = "The layout has no elements";
        open_svg(&self, (int64_t)strlen(caption) * GLYPH + MARGIN + MARGIN, LINE + MARGIN);
        write_label(&self, MARGIN, LINE, caption);
    }
    text_put(out, "</svg>\n");
}
