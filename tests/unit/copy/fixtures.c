#include "tests/unit/copy/fixtures.h"

#include "lib/array/formats.h"
#include "lib/copy/engine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static tl_engine *engines[16];

static void add_engine(const char *isa, int threads, bool all_is_large)
{
    static int count;
    tl_context cx;
    tl_context_init(&cx);
    tl_engine *engine = tl_engine_new(&cx, threads, isa);
    if (engine && all_is_large) {
        engine->prefetch_above = engine->stream_above = 0;
        engine->share_above = 1;
    }
    if (engine)
        engines[count++] = engine;
    else
        CHECK_INT(cx.status, TL_UNSUPPORTED);
    tl_context_destroy(&cx);
}

tl_engine *const *test_engines(void)
{
    static const char *const names[] = {"portable", "avx2", "avx512", "neon"};
    for (size_t i = engines[0] ? COUNT_OF(names) : 0; i < COUNT_OF(names); i++) {
        add_engine(names[i], 1, false);
        add_engine(names[i], 1, true);
        add_engine(names[i], 2, true);
    }
    REQUIRE(engines[0]);
    return engines;
}

__attribute__((destructor)) static void free_engines(void)
{
    for (tl_engine **engine = engines; *engine; engine++)
        tl_engine_free(*engine);
}

/* One time in three it keeps clear of the guards, so that its elements are not aligned. */
static void map_between_guards(struct array *array)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inside = roundup(array->size + 64, page);
    array->mapping_size = inside + 2 * page;
    array->mapping = mmap(NULL, array->mapping_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(array->mapping != MAP_FAILED);
    char *start = (char *)array->mapping + page;
    REQUIRE(mprotect(start, inside, PROT_READ | PROT_WRITE) == 0);
    size_t places[] = {0, inside - array->size, (size_t)test_random_between(1, 63)};
    array->begin = start + places[test_random_between(0, 2)];
}

static void fill_at_random(char *bytes, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = test_random();
        memcpy(bytes + done, &word, MIN(sizeof word, size - done));
    }
}

struct array array_new(tl_dtype dtype, int rank, const int64_t *shape, const int64_t *strides)
{
    struct array array = {.view = {.dtype = dtype, .layout.rank = rank}};
    int64_t lowest = 0, highest = 0, count = 1, size = (int64_t)tl_dtype_size(dtype);
    for (int i = rank - 1; i >= 0; i--) {
        int64_t stride = strides ? strides[i] : count;
        array.view.layout.shape[i] = tl_int(shape[i]);
        array.view.layout.strides[i] = tl_int(stride);
        *(stride < 0 ? &lowest : &highest) += (shape[i] - 1) * stride;
        count *= shape[i];
    }
    array.size = count ? (size_t)((highest - lowest + 1) * size) : 0;
    map_between_guards(&array);
    fill_at_random(array.begin, array.size);

    int64_t skipped = test_random_between(0, 3);
    array.view.layout.offset = tl_int(skipped - lowest);
    array.view.data = array.begin - skipped * size;
    return array;
}

void array_free(struct array *array)
{
    munmap(array->mapping, array->mapping_size);
}

static bool one_in(int64_t chances)
{
    return test_random_between(1, chances) == 1;
}

void random_strides(int64_t *strides, int rank, const int64_t *shape, bool may_broadcast)
{
    int order[TL_MAX_RANK] = {0};
    bool is_permuted = !one_in(3), is_plain = one_in(2);
    for (int i = 0; i < rank; i++) {
        int other = is_permuted ? (int)test_random_between(0, i) : i;
        order[i] = order[other];
        order[other] = i;
    }
    int64_t stride = 1, rarity = is_plain ? INT64_MAX : 2 + rank;
    for (int i = rank - 1; i >= 0; i--) {
        if (may_broadcast && one_in(rarity)) {
            strides[order[i]] = 0;
            continue;
        }
        stride *= one_in(rarity) ? test_random_between(2, 3) : 1;
        strides[order[i]] = one_in(rarity) ? -stride : stride;
        stride =
            stride * MAX(1, shape[order[i]]) + (one_in(rarity) ? test_random_between(1, 5) : 0);
    }
}

int random_shape(int64_t *shape, int most_rank, int64_t most)
{
    int rank = (int)test_random_between(0, most_rank);
    for (int i = 0; i < rank; i++) {
        int64_t near_power = (8 << test_random_between(0, 4)) + test_random_between(-1, 1);
        int64_t sizes[] = {test_random_between(1, 4), test_random_between(2, 20), near_power,
                           test_random_between(1, most)};
        int64_t size = sizes[test_random_between(0, rank > 8 ? 0 : 3)];
        int other = (int)test_random_between(0, i);
        shape[i] = size = MIN(size, most);
        shape[i] = shape[other];
        shape[other] = size;
        most /= size;
    }
    return rank;
}

tl_dtype random_target(tl_dtype from)
{
    int first = tl_dtype_kind(from) == TL_KIND_COMPLEX ? TL_COMPLEX64 : 0;
    return one_in(4) ? (tl_dtype)test_random_between(first, TL_DTYPE_COUNT - 1) : from;
}

int64_t count_of(const tl_view *view)
{
    int64_t count = 1;
    for (int i = 0; i < view->layout.rank; i++)
        count *= view->layout.shape[i].constant;
    return count;
}

char *element_at(const tl_view *view, int64_t position)
{
    int64_t address = view->layout.offset.constant;
    for (int i = view->layout.rank - 1; i >= 0; i--) {
        address += position % view->layout.shape[i].constant * view->layout.strides[i].constant;
        position /= view->layout.shape[i].constant;
    }
    return (char *)view->data + address * (int64_t)tl_dtype_size(view->dtype);
}

void convert_element(char *to, tl_dtype to_type, const char *from, tl_dtype from_type)
{
    struct element_format target = element_format_of(to_type);
    struct element_format source = element_format_of(from_type);
    size_t to_size = (size_t)target.bits / 8, from_size = (size_t)source.bits / 8;
    for (int part = 0; part < element_parts(to_type); part++) {
        uint64_t bits = 0;
        if (part < element_parts(from_type))
            memcpy(&bits, from + (size_t)part * from_size, from_size);
        bits = element_convert(bits, source, target);
        memcpy(to + (size_t)part * to_size, &bits, to_size);
    }
}

static bool check_result(tl_engine *engine, const struct array *to, const struct array *from,
                         const char *expected)
{
    tl_context cx;
    tl_context_init(&cx);
    bool is_right = CHECK(tl_copy(&cx, engine, &to->view, &from->view)) &&
                    memcmp(to->begin, expected, to->size) == 0;
    tl_context_destroy(&cx);
    char to_text[400], from_text[400];
    if (is_right)
        return true;
    tl_layout_print(&to->view.layout, to_text, sizeof to_text);
    tl_layout_print(&from->view.layout, from_text, sizeof from_text);
    return CHECK_THAT(false, "%s, %d threads, streaming above %lld: %s %s from %s %s",
                      tl_engine_isa(engine), engine->threads, (long long)engine->stream_above,
                      tl_dtype_name(to->view.dtype), to_text, tl_dtype_name(from->view.dtype),
                      from_text);
}

bool check_copy(const struct array *to, const struct array *from)
{
    char *before = malloc(2 * to->size + 1);
    REQUIRE(before);
    char *expected = before + to->size;
    memcpy(before, to->begin, to->size);
    for (int64_t i = 0, count = count_of(&to->view); i < count; i++)
        convert_element(element_at(&to->view, i), to->view.dtype, element_at(&from->view, i),
                        from->view.dtype);
    memcpy(expected, to->begin, to->size);

    bool is_right = true;
    for (tl_engine *const *engine = test_engines(); is_right && *engine; engine++) {
        memcpy(to->begin, before, to->size);
        is_right = check_result(*engine, to, from, expected);
    }
    free(before);
    return is_right;
}
