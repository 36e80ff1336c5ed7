#include "tests/support/test.h"

#include <tensorlayout/npy.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    tl_context cx;
    tl_npy_header header;
};

static struct reading read_bytes(const void *bytes, size_t length, const tl_dtype *stated)
{
    struct reading reading = {0};
    tl_context_init(&reading.cx);
    void *exact = malloc(length ? length : 1);
    REQUIRE(exact);
    memcpy(exact, bytes, length);
    CHECK(tl_npy_read(&reading.cx, exact, length, stated, &reading.header) == tl_ok(&reading.cx));
    free(exact);
    return reading;
}

static struct reading read_dict(int version, const char *dict, const tl_dtype *stated)
{
    static char file[TL_NPY_HEADER_LIMIT + 64] = "\x93NUMPY";
    size_t length = strlen(dict), start = version == 1 ? 10 : 12;
    file[6] = (char)version;
    memcpy(file + 8, &length, 4);
    stpcpy(file + start, dict);
    return read_bytes(file, start + length, stated);
}

static struct reading read_fields(const char *descr, const char *shape, const tl_dtype *stated)
{
    char dict[512];
    snprintf(dict, sizeof dict, "{'descr': %s, 'fortran_order': False, 'shape': %s}", descr, shape);
    return read_dict(1, dict, stated);
}

static void check_refusal(struct reading reading, tl_status status, const char *cause)
{
    CHECK_THAT(reading.cx.status == status && strstr(reading.cx.message, cause),
               "wanted %s about %s, got %s: %s", tl_status_name(status), cause,
               tl_status_name(reading.cx.status), reading.cx.message);
}

TEST(a_header_may_use_any_python_spelling)
{
    static const char *const dicts[] = {
        "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 10), }      \n",
        "{\"shape\":(2,10),\"fortran_order\":True,\"descr\":\">h\"}",
        " {\n\t'shape' : ( 2L , 10L , ) , # rows\r\n u'descr' : u'>i2', 'fortran_order': True }",
        "{'descr': '>' \"i\" r'2', '''fortran_order''': (True), 'shape': ((0b10), +0xA)}",
        "{'d\\x65scr': '\\76\\u0069\\\n2', 'fortran_order': \\\n True, 'shape': ((0o2, 1_0))}",
        "({'shape': [None, {1: b'\\''}], 'descr': '>i2', 'fortran_order': True, 'shape': (2, 10)})",
    };
    for (size_t i = 0; i < COUNT_OF(dicts); i++) {
        for (int version = 1; version <= 3; version++) {
            struct reading reading = read_dict(version, dicts[i], NULL);
            char text[80];
            CHECK_TEXT(reading.cx.message, "");
            CHECK(reading.header.dtype == TL_INT16 && reading.header.big_endian);
            CHECK(reading.header.order == TL_COLUMN_MAJOR);
            tl_layout_print(&reading.header.layout, text, sizeof text);
            CHECK_TEXT(text, "shape=[2, 10] strides=[1, 2] offset=0");
        }
    }
}

TEST(a_type_may_use_any_numpy_spelling)
{
    static const struct {
        const char *descr;
        tl_dtype dtype;
    } cases[] = {
        {"'?'", TL_BOOL},        {"'|b1'", TL_BOOL},        {"'b'", TL_INT8},
        {"'<i1'", TL_INT8},      {"'=u2'", TL_UINT16},      {"'i8'", TL_INT64},
        {"'int'", TL_INT64},     {"'<Q'", TL_UINT64},       {"'half'", TL_FLOAT16},
        {"'|f4'", TL_FLOAT32},   {"'float32'", TL_FLOAT32}, {"'float'", TL_FLOAT64},
        {"'<c8'", TL_COMPLEX64}, {"'D'", TL_COMPLEX128},    {"'bfloat16'", TL_BFLOAT16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading reading = read_fields(cases[i].descr, "()", NULL);
        CHECK_TEXT(reading.cx.message, "");
        CHECK(reading.header.dtype == cases[i].dtype && !reading.header.big_endian);
    }
}

TEST(a_foreign_type_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"'<U12'", "strings"},
        {"'|S3'", "strings"},
        {"'|O'", "objects"},
        {"'<M8[ns]'", "dates"},
        {"'timedelta64[s]'", "dates"},
        {"'<f16'", "long doubles"},
        {"'<c32'", "long doubles"},
        {"'|V8'", "records"},
        {"'f4,i2'", "records"},
        {"('<f4', (2,))", "records"},
        {"[('\xc3\xa9', '<f4'), ('b', [('c', 'i1')])]", "records"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_refusal(read_fields(cases[i][0], "(1,)", NULL), TL_UNSUPPORTED, cases[i][1]);
}

TEST(an_anonymous_type_needs_a_stated_one_of_its_size)
{
    const tl_dtype bfloat16 = TL_BFLOAT16, e5m2 = TL_FLOAT8_E5M2, float32 = TL_FLOAT32;
    CHECK_INT(read_fields("'<V2'", "()", &bfloat16).header.dtype, bfloat16);
    CHECK_INT(read_fields("'|V1'", "()", &e5m2).header.dtype, e5m2);
    CHECK_INT(read_fields("'<f1'", "()", &e5m2).header.dtype, e5m2);
    CHECK_INT(read_fields("'<f4'", "()", &float32).cx.status, TL_OK);
    check_refusal(read_fields("'<V2'", "()", NULL), TL_UNSUPPORTED, "from_dtype");
    check_refusal(read_fields("'<V2'", "()", &e5m2), TL_BAD_VALUE, "2-byte");
    check_refusal(read_fields("'<f2'", "()", &bfloat16), TL_BAD_VALUE, "is float16");
}

TEST(a_damaged_field_is_named)
{
    static const char *const descrs[] = {"''", "'<'", "'<f3'", "'f32'", "'<f4\\0'", "4", "b'<f4'"};
    for (size_t i = 0; i < COUNT_OF(descrs); i++)
        check_refusal(read_fields(descrs[i], "()", NULL), TL_BAD_REQUEST, "descr");
    static const char *const shapes[] = {"(3)", "[3]", "(-1,)", "('3',)", "(True,)", "((3,),)"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        check_refusal(read_fields("'f4'", shapes[i], NULL), TL_BAD_REQUEST, "shape");
    static const char *const texts[] = {"(3.0,)", "(03,)", "(1_,)", "(,)", "(1 2)", "(1,", "()} x"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_refusal(read_fields("'f4'", texts[i], NULL), TL_BAD_REQUEST, "Python literal");
    check_refusal(read_fields("'f4'", "(), 'more': 1", NULL), TL_BAD_REQUEST, "'more'");
    check_refusal(read_fields("'f4'", "(), 'fortran_order': 0", NULL), TL_BAD_REQUEST, "or False");
    check_refusal(read_dict(1, "{'descr': 'f4', 'shape': ()}", NULL), TL_BAD_REQUEST, "missing");
    check_refusal(read_dict(1, "(1, 2)", NULL), TL_BAD_REQUEST, "not a dict");
    check_refusal(read_dict(4, "{}\n", NULL), TL_BAD_REQUEST, "version is 4.0");
}

TEST(a_header_past_a_limit_is_refused)
{
    check_refusal(read_fields("'f4'", "(9223372036854775808,)", NULL), TL_OVERFLOW, "int64");
    check_refusal(read_fields("'f4'", "(4611686018427387904,)", NULL), TL_OVERFLOW, "bytes");
    CHECK_INT(read_fields("'b'", "(4294967296, 0, 4294967296)", NULL).cx.status, TL_OVERFLOW);
    const char *rank_33 = "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)";
    check_refusal(read_fields("'f4'", rank_33, NULL), TL_BAD_VALUE, "32");

    static char dict[TL_NPY_HEADER_LIMIT + 2];
    sprintf(dict, "%-*s", TL_NPY_HEADER_LIMIT, "{'descr':'b','fortran_order':False,'shape':()}");
    CHECK_INT(read_dict(2, dict, NULL).cx.status, TL_OK);
    memset(dict, '(', TL_NPY_HEADER_LIMIT);
    check_refusal(read_dict(2, dict, NULL), TL_BAD_REQUEST, "Python literal");
    dict[TL_NPY_HEADER_LIMIT] = ' ';
    check_refusal(read_dict(2, dict, NULL), TL_BAD_REQUEST, "at most 1048576");
}

static size_t write_header(tl_dtype dtype, const tl_size *sizes, size_t rank, char *header)
{
    tl_context cx;
    tl_context_init(&cx);
    size_t size;
    REQUIRE(tl_npy_write(&cx, dtype, (tl_sizes){sizes, rank}, header, &size));
    CHECK(size % 64 == 0 && header[size - 1] == '\n');
    return size;
}

TEST(a_written_header_is_the_one_that_numpy_writes)
{
    char header[TL_NPY_WRITTEN_SIZE];
    const char expected[] =
        "\x93NUMPY\1\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }  ";
    CHECK_INT((int64_t)write_header(TL_FLOAT32, &(tl_size){.constant = 3}, 1, header), 128);
    CHECK(memcmp(header, expected, sizeof expected - 1) == 0);
}

TEST(a_written_header_reads_back)
{
    for (tl_dtype dtype = TL_BOOL; dtype <= TL_COMPLEX128; dtype++) {
        char header[TL_NPY_WRITTEN_SIZE];
        tl_size sizes[TL_MAX_RANK];
        if (dtype == TL_BFLOAT16 || dtype == TL_FLOAT8_E4M3FN || dtype == TL_FLOAT8_E5M2) {
            struct reading refusal;
            tl_context_init(&refusal.cx);
            CHECK(!tl_npy_write(&refusal.cx, dtype, (tl_sizes){0}, header, &(size_t){0}));
            check_refusal(refusal, TL_UNSUPPORTED, "float32");
            continue;
        }
        for (int rank = 0; rank <= TL_MAX_RANK; rank++) {
            for (int axis = 0; axis < rank; axis++)
                sizes[axis] = tl_int(test_random_between(0, INT64_C(1) << 58 / rank));
            size_t size = write_header(dtype, sizes, (size_t)rank, header);
            struct reading reading = read_bytes(header, size, NULL);
            REQUIRE(reading.header.dtype == dtype && reading.header.layout.rank == rank);
            for (int axis = 0; axis < rank; axis++)
                CHECK_INT(reading.header.layout.shape[axis].constant, sizes[axis].constant);
        }
    }
}

TEST(a_cut_or_scrambled_header_is_read_within_its_bytes)
{
    char header[TL_NPY_WRITTEN_SIZE], scrambled[TL_NPY_WRITTEN_SIZE];
    size_t size = write_header(TL_INT32, (tl_size[]){tl_int(20), tl_int(3)}, 2, header);
    for (size_t length = 0; length < size; length++)
        CHECK_INT(read_bytes(header, length, NULL).cx.status, TL_BAD_REQUEST);
    for (int round = 0; round < test_rounds(20000, 2000000); round++) {
        static const char marks[] = "'\"\\()[]{},:#\n-_0x9Lrbu \xff";
        memcpy(scrambled, header, size);
        scrambled[8] = (char)test_random_between(0, (int64_t)size - 10);
        for (int64_t count = test_random_between(0, 3); count > 0; count--)
            scrambled[test_random_between(10, 75)] =
                marks[test_random_between(0, sizeof marks - 1)];
        struct reading reading = read_bytes(scrambled, 10 + (size_t)scrambled[8], NULL);
        CHECK(tl_ok(&reading.cx) ? reading.header.layout.rank <= 3 : reading.cx.message[0]);
    }
}
