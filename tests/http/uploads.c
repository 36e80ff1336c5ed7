/* Request bodies: in pieces, of the wrong length, broken off, and badly framed. */
#include "tests/http/harness.h"

#define CHUNKED "Transfer-Encoding: chunked\r\n"
#define EXPECT "Expect: 100-continue\r\n"
#define NPY_HEADER(descr, shape) \
    "{'descr': " descr ", 'fortran_order': False, 'shape': " shape ", }"

/* Sends a first chunk of `first` bytes, and the rest in chunks of `later`. */
static const struct reply *send_chunked(const char *line, struct bytes body, size_t first,
                                        size_t later)
{
    struct wire *wire = wire_open();
    wire_begin(wire, line, CHUNKED);
    for (size_t sent = 0, size = first; sent < body.size; sent += size, size = later)
        wire_send_chunk(wire, body.data + sent, size < body.size - sent ? size : body.size - sent);
    wire_send_chunk(wire, "", 0);
    const struct reply *reply = wire_reply(wire);
    wire_close(wire);
    return reply;
}

static struct bytes json_body(const char *json)
{
    return (struct bytes){with_double_quotes(json), strlen(json)};
}

/* Each body holds [[0, 1, 2], [3, 4, 5]]. */
static void check_every_cut(const char *line, struct bytes body)
{
    for (size_t first = 1; first <= body.size; first++) {
        CHECK_STATUS(POST("/v1/arrays/a/insert", "{'ops': [], 'value': 9}"), 200);
        CHECK_STATUS(send_chunked(line, body, first, first == 1 ? 1 : body.size), 200);
        CHECK_JSON(GET("/v1/arrays/a/data?dtype=int8"), 200, "{'data': [[0, 1, 2], [3, 4, 5]]}");
    }
}

TEST(a_chunked_body_may_be_cut_anywhere)
{
    daemon_start("");
    create("a", "{'shape': [2, 3], 'dtype': 'uint32'}");
    struct bytes raw = {(char *)counting(6), 24};
    struct bytes npy = npy_file(NPY_HEADER("'<u4'", "(2, 3)"), raw.data, raw.size);
    check_every_cut("PUT /v1/arrays/a/data", npy);
    check_every_cut("PUT /v1/arrays/a/data?from_dtype=uint32", raw);
    check_every_cut("PUT /v1/arrays/a/data", json_body("[0, 1, 2, 3, 4, 5]"));
    check_every_cut("PUT /v1/arrays/a?order=F&dtype=float64", npy);
    check_every_cut("PUT /v1/arrays/a?shape=2,3&from_dtype=uint32&dtype=float16", raw);
    check_every_cut("PUT /v1/arrays/a?shape=2,3&strides=3,1&dtype=uint32", raw);
    check_every_cut("PUT /v1/arrays/a", json_body("\uFEFF{'data': [[0, 1, 2], [30e-1, 4.0, 5]]}"));
}

TEST(long_chunked_bodies_arrive_whole)
{
    enum { ROWS = 1201, COLUMNS = 1103 };
    daemon_start("");
    struct bytes raw = {(char *)counting((size_t)ROWS * COLUMNS), (size_t)ROWS * COLUMNS * 4};
    struct bytes npy = npy_file(NPY_HEADER("'<u4'", "(1201, 1103)"), raw.data, raw.size);
    const struct {
        const char *line;
        struct bytes body;
    } uploads[] = {
        {"PUT /v1/arrays/a?shape=1201,1103&dtype=uint32", raw},
        {"PUT /v1/arrays/a?shape=1201,1103&strides=1103,1&dtype=uint32", raw},
        {"PUT /v1/arrays/a?shape=1201,1103&from_dtype=uint32&dtype=float64", raw},
        {"PUT /v1/arrays/a?order=F&dtype=int64", npy},
    };
    for (size_t i = 0; i < COUNT_OF(uploads); i++) {
        size_t chunk = (size_t)test_random_between(1000, 100000) | 1;
        CHECK_STATUS(send_chunked(uploads[i].line, uploads[i].body, 3, chunk), 201);
        CHECK_BYTES(GET("/v1/arrays/a/data?format=raw&dtype=uint32"), raw.data, raw.size);
        CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    }
}

TEST(a_client_may_close_its_half_after_the_last_byte)
{
    daemon_start("");
    for (size_t count = 1; count <= MIB; count *= 32) {
        const char *line = test_format("PUT /v1/arrays/a?shape=%zu&dtype=uint32", count);
        struct wire *wire = wire_upload(line, 4 * count, "");
        wire_send(wire, counting(count), 4 * count);
        wire_finish(wire);
        CHECK_JSON(wire_reply(wire), count == 1 ? 201 : 200,
                   test_format("{'shape': [%zu]}", count));
    }
}

TEST(a_client_that_asks_is_told_to_continue)
{
    daemon_start("");
    struct wire *wire = wire_upload("PUT /v1/arrays/a", 3, EXPECT);
    CHECK_STATUS(wire_head(wire), 100);
    wire_send_text(wire, "[5]");
    CHECK_STATUS(wire_reply(wire), 201);
    CHECK_DATA("a", "[5]");
}

TEST(a_client_that_asks_is_spared_a_hopeless_upload)
{
    daemon_start("--max-memory 16M");
    CHECK_STATUS(wire_head(wire_upload("PUT /nowhere", 8 * MIB, EXPECT)), 404);
    CHECK_STATUS(wire_head(wire_upload("PUT /v1/arrays/a%00", 8 * MIB, EXPECT)), 400);
    CHECK_STATUS(wire_head(wire_upload("PUT /v1/arrays/a?colour=red", 8 * MIB, EXPECT)), 400);
    CHECK_STATUS(wire_head(wire_upload("POST /v1/layouts/validate", 1024 * MIB, EXPECT)), 413);
}

/* What a failed upload must leave as it was. */
struct state {
    const char *etag;
    int64_t memory_used;
};

static struct state start_with_one_array(void)
{
    daemon_start("--max-memory 256M");
    const char *etag = create("a", "{'dtype': 'uint32', 'data': [7, 7, 7, 7]}");
    return (struct state){etag, memory_used()};
}

static void check_unchanged(struct state before)
{
    CHECK(memory_used_reaches(0, before.memory_used));
    CHECK_TEXT(etag_of("a"), before.etag);
    CHECK_DATA("a", "[7, 7, 7, 7]");
    CHECK_JSON(GET("/v1/status"), 200, "{'arrays': 1}");
}

static void check_refused(const char *path, struct bytes body, long status, const char *code)
{
    CHECK_PROBLEM(PUT(path, body.data, body.size), status, code, "");
    CHECK_PROBLEM(send_chunked(test_format("PUT %s", path), body, 5, 11), status, code, "");
}

TEST(a_body_of_the_wrong_length_changes_nothing)
{
    struct state before = start_with_one_array();
    const size_t sizes[] = {1, 12, 15, 17, 20, 400};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct bytes raw = {(char *)counting(100), sizes[i]};
        struct bytes npy = npy_file(NPY_HEADER("'<u4'", "(4,)"), raw.data, raw.size);
        check_refused("/v1/arrays/a?shape=4&dtype=uint32", raw, 422, "shape_mismatch");
        check_refused("/v1/arrays/new?shape=4&dtype=uint32", raw, 422, "shape_mismatch");
        check_refused("/v1/arrays/a/data?from_dtype=uint32", raw, 422, "shape_mismatch");
        check_refused("/v1/arrays/a", npy, 400, "bad_request");
        check_refused("/v1/arrays/a/data", npy, 400, "bad_request");
    }
    check_unchanged(before);
}

TEST(a_bad_last_value_changes_nothing)
{
    struct state before = start_with_one_array();
    check_refused("/v1/arrays/a/data", json_body("[1, 2, 3, -4]"), 422, "bad_value");
    check_refused("/v1/arrays/a/data", json_body("[1, 2, 3, 4, 5]"), 422, "shape_mismatch");
    check_refused("/v1/arrays/a/data", json_body("[1, 2, 3, 4"), 400, "bad_request");
    check_refused("/v1/arrays/a", json_body("[[1, 2], [3]]"), 422, "shape_mismatch");
    CHECK_PROBLEM(POST("/v1/arrays/a/insert", "{'indices': [[0], [4]], 'values': [1, 2]}"), 422,
                  "out_of_bounds", "4");
    check_unchanged(before);
}

TEST(a_lying_npy_header_changes_nothing)
{
    struct state before = start_with_one_array();
    const struct {
        const char *header;
        long status;
        const char *code;
    } lies[] = {
        {NPY_HEADER("'<u4'", "(1000000,)"), 400, "bad_request"},
        {NPY_HEADER("'<u4'", "(0,)"), 400, "bad_request"},
        {NPY_HEADER("'<u8'", "(4,)"), 400, "bad_request"},
        {NPY_HEADER("'<u4'", "(4294967296, 4294967296, 4)"), 422, "overflow"},
        {NPY_HEADER("'|O'", "(2,)"), 422, "unsupported"},
        {"{'descr': '<u4', 'shape': (4,)}", 400, "bad_request"},
        {"{'descr': '<u4', 'fortran_order': False, 'shape': (4,", 400, "bad_request"},
        {"", 400, "bad_request"},
    };
    for (size_t i = 0; i < COUNT_OF(lies); i++)
        check_refused("/v1/arrays/a", npy_file(lies[i].header, counting(4), 16), lies[i].status,
                      lies[i].code);
    check_unchanged(before);
}

TEST(a_npy_file_cut_anywhere_changes_nothing)
{
    struct state before = start_with_one_array();
    struct bytes npy = npy_file(NPY_HEADER("'<u4'", "(4,)"), counting(4), 16);
    while (--npy.size)
        check_refused("/v1/arrays/a", npy, 400, "bad_request");
    check_unchanged(before);
}

static void break_off(struct wire *wire, struct state before)
{
    CHECK_THAT(memory_used_reaches(before.memory_used + (int64_t)MIB / 2, INT64_MAX),
               "an upload in flight does not count as memory used");
    wire_break_off(wire, '1');
    check_unchanged(before);
}

TEST(an_upload_that_breaks_off_changes_nothing)
{
    struct state before = start_with_one_array();
    const char *raw_line = "PUT /v1/arrays/a?shape=1048576&dtype=uint32";
    const struct {
        const char *line;
        struct bytes start;
    } uploads[] = {
        {raw_line, {(char *)counting(MIB), 3 * MIB}},
        {"PUT /v1/arrays/a", json_body(test_format("[%s", repeated("1", ",", MIB)))},
    };
    for (size_t i = 0; i < COUNT_OF(uploads); i++) {
        struct wire *wire = wire_upload(uploads[i].line, 4 * MIB, "");
        wire_send(wire, uploads[i].start.data, uploads[i].start.size);
        break_off(wire, before);
    }
    /* All of the data, but a break in the size line of the last chunk. */
    struct wire *wire = wire_open();
    wire_begin(wire, raw_line, CHUNKED);
    wire_send_chunk(wire, counting(MIB), 4 * MIB);
    break_off(wire, before);
}

TEST(a_write_is_unseen_until_its_last_byte)
{
    struct state before = start_with_one_array();
    struct wire *wire = wire_upload("PUT /v1/arrays/a/data?from_dtype=uint32", 16, EXPECT);
    CHECK_STATUS(wire_head(wire), 100);
    wire_send(wire, counting(4), 15);
    CHECK_DATA("a", "[7, 7, 7, 7]");
    wire_close(wire);
    check_unchanged(before);
}

TEST(a_write_lands_on_the_array_as_it_is_when_the_upload_ends)
{
    start_with_one_array();
    struct wire *wire = wire_upload("PUT /v1/arrays/a/data?slice=2:&from_dtype=uint32", 8, EXPECT);
    CHECK_STATUS(wire_head(wire), 100);
    wire_send(wire, "\1\0\0\0\2\0\0", 7);
    CHECK_STATUS(POST("/v1/arrays/a/insert", "{'index': [0], 'value': 5}"), 200);
    wire_send(wire, "\0", 1);
    CHECK_STATUS(wire_reply(wire), 200);
    CHECK_DATA("a", "[5, 7, 1, 2]");
}

TEST(an_array_may_shrink_under_an_upload)
{
    start_with_one_array();
    struct wire *wire = wire_upload("PUT /v1/arrays/a/data?from_dtype=uint32", 16, EXPECT);
    CHECK_STATUS(wire_head(wire), 100);
    wire_send(wire, counting(4), 15);
    CHECK_STATUS(PUT("/v1/arrays/a", "{'dtype': 'uint32', 'data': [8, 9]}"), 200);
    wire_send(wire, "\0", 1);
    CHECK_INT(wire_reply(wire)->status / 100, 4);
    CHECK_DATA("a", "[8, 9]");
}

/* A proxy in front might choose the other length, and see other requests than the daemon does. */
TEST(ambiguous_lengths_are_refused_and_end_the_connection)
{
    struct state before = start_with_one_array();
    const char *framings[][2] = {
        {"Content-Length: 3\r\nContent-Length: 4\r\n", "[1] "},
        {"Content-Length: 3\r\ncontent-length: 0\r\n", "[1]"},
        {"Content-Length: 3\r\n" CHUNKED, "3\r\n[1]\r\n0\r\n\r\n"},
        {"Content-Length: -3\r\n", "[1]"},
        {CHUNKED, "3\r\n[1]\r\nxyz\r\n\r\n"},
    };
    for (size_t i = 0; i < COUNT_OF(framings); i++) {
        struct wire *wire = wire_open();
        wire_begin(wire, "PUT /v1/arrays/a", framings[i][0]);
        wire_send_text(wire, framings[i][1]);
        CHECK_STATUS(wire_head(wire), 400);
        wire_begin(wire, "DELETE /v1/arrays/a", "");
        CHECK(wire_head(wire)->status != 204);
    }
    check_unchanged(before);
}

TEST(a_raw_body_that_is_also_json_needs_its_content_type)
{
    daemon_start("");
    CHECK_PROBLEM(PUT("/v1/arrays/a?shape=5&dtype=uint8", "[1,2]"), 400, "bad_request",
                  "octet-stream");
    CHECK_STATUS(PUT("/v1/arrays/a?shape=5&dtype=uint8", "[1,2]", .headers = {BINARY}), 201);
    CHECK_STATUS(PUT("/v1/arrays/b?shape=5&dtype=uint8", "[1,2x"), 201);
    CHECK_BYTES(GET("/v1/arrays/a/data?format=raw"), "[1,2]", 5);
}

TEST(a_json_object_sent_as_raw_bytes_is_ambiguous)
{
    daemon_start("");
    const char *path = "/v1/arrays/a?shape=16&dtype=uint8", *body = "{'data': [1, 2]}";
    CHECK_PROBLEM(PUT(path, body), 400, "bad_request", "ambiguous");
    CHECK_STATUS(PUT(path, body, .headers = {BINARY}), 201);
}

/* No byte of the body is sent, so a daemon that waited for it would never answer. */
static const struct reply *offer(const char *target, const char *headers)
{
    return wire_reply(wire_upload(test_format("PUT /v1/arrays/%s", target), 8 * MIB, headers));
}

TEST(a_long_upload_that_cannot_be_stored_is_refused_at_its_headers)
{
    daemon_start("");
    create("fixed", "{'role': 'const', 'data': [1]}");
    create("a", zeros(8 * MIB));
    CHECK_PROBLEM(offer("fixed", ""), 409, "immutable", "fixed");
    CHECK_PROBLEM(offer("fixed/data", ""), 409, "immutable", "fixed");
    CHECK_PROBLEM(offer("missing/data", ""), 404, "not_found", "missing");
    CHECK_PROBLEM(offer("a", "If-Match: \"1\"\r\n"), 412, "precondition_failed", "");
    CHECK_PROBLEM(offer("a/data", "If-Match: \"1\"\r\n"), 412, "precondition_failed", "");
    CHECK_PROBLEM(offer("a", "If-None-Match: *\r\n"), 412, "precondition_failed", "");
    CHECK_PROBLEM(offer("missing", "If-Match: *\r\n"), 412, "precondition_failed", "");
}

TEST(compressed_and_multipart_bodies_are_named)
{
    daemon_start("");
    const char gzip[] = "\x1f\x8b\x08\0\0\0\0\0\0\3\x8b\x36\x8c\5\0";
    CHECK_PROBLEM(PUT("/v1/arrays/a", gzip, sizeof gzip, {"Content-Encoding: gzip"}), 400,
                  "bad_request", "Content-Encoding");
    CHECK_PROBLEM(PUT("/v1/arrays/a", gzip, sizeof gzip), 400, "bad_request", "gzip");
    CHECK_PROBLEM(POST("/v1/copy", gzip, sizeof gzip), 400, "bad_request", "gzip");
    CHECK_PROBLEM(PUT("/v1/arrays/a", "--x\r\nContent-Disposition: form-data\r\n\r\n[1]\r\n--x--",
                      .headers = {"Content-Type: multipart/form-data; boundary=x"}),
                  400, "bad_request", "--data-binary");
    CHECK_STATUS(PUT("/v1/arrays/a", "[1]", .headers = {"Content-Encoding: identity"}), 201);
}
