/* How requests are read, and what a refusal looks like. */
#include "tests/http/harness.h"

#define VALIDATE "/v1/layouts/validate"

TEST(unknown_paths_are_not_found)
{
    daemon_start("");
    create("a", "[1]");
    const char *paths[] = {"/nowhere",
                           "/v1",
                           "/v2/arrays",
                           "/v1/layouts/none",
                           "/healthz/up",
                           "/v1/arrays/a/none",
                           "/v1/arrays/a/data/more",
                           "/v1/%ff"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        CHECK_PROBLEM(GET(paths[i]), 404, "not_found", "");
}

TEST(a_missing_array_is_named)
{
    daemon_start("");
    const struct request requests[] = {
        {"GET", .path = "/v1/arrays/ghost"},
        {"DELETE", .path = "/v1/arrays/ghost"},
        {"GET", .path = "/v1/arrays/ghost/data"},
        {"GET", .path = "/v1/arrays/ghost/dim/0"},
        {"PUT", .path = "/v1/arrays/ghost/data", "[1]"},
        {"POST", .path = "/v1/arrays/ghost/extract", "{'index': [0]}"},
        {"POST", .path = "/v1/arrays/ghost/insert", "{'index': [0], 'value': 1}"},
        {"POST", .path = "/v1/arrays/ghost/reshape", "{'shape': [1]}"},
        {"POST", .path = "/v1/copy", "{'from': 'ghost', 'to': 'b'}"},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        CHECK_PROBLEM(client_send(&requests[i]), 404, "not_found", "ghost");
    CHECK_JSON(GET("/v1/status"), 200, "{'arrays': 0}");
}

static void check_allows(const char *path, const char *allowed)
{
    const char *methods[] = {"GET", "PUT", "POST", "DELETE", "PATCH"};
    const char *allow = reply_header(SEND("PATCH", path), "Allow");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        bool is_allowed = strstr(allowed, methods[i]);
        CHECK_THAT(is_allowed == !!strstr(allow, methods[i]), "%s allows '%s'", path, allow);
        if (!is_allowed)
            CHECK_PROBLEM(SEND(methods[i], path, "{}"), 405, "method_not_allowed", methods[i]);
    }
    CHECK_THAT(!strstr(allow, "GET") == !strstr(allow, "HEAD"), "%s allows '%s'", path, allow);
}

TEST(a_wrong_method_is_told_the_right_ones)
{
    daemon_start("");
    check_allows("/healthz", "GET");
    check_allows("/v1/arrays", "GET");
    check_allows("/v1/arrays/a", "GET PUT DELETE");
    check_allows("/v1/arrays/a/data", "GET PUT");
    check_allows("/v1/arrays/a/insert", "POST");
    check_allows("/v1/copy", "POST");
    check_allows(VALIDATE, "POST");
}

TEST(broken_json_is_a_bad_request)
{
    daemon_start("");
    const char *bodies[] = {"",
                            "{",
                            "{'shape': [2]",
                            "{'shape': [2]} x",
                            "{shape: 2}",
                            "{'data': [1,]}",
                            "{'data': [01]}",
                            "{'data': [1 2]}",
                            "[1] [2]",
                            "null",
                            "{'dtype': '\xff'}",
                            "{'shape': [2],}"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        CHECK_PROBLEM(PUT("/v1/arrays/a", bodies[i]), 400, "bad_request", "");
        CHECK_PROBLEM(POST(VALIDATE, bodies[i]), 400, "bad_request", "");
    }
    CHECK_STATUS(GET("/v1/arrays/a"), 404);
}

TEST(deep_nesting_is_refused)
{
    daemon_start("");
    const char *nest = test_format("%s%s", repeated("[", "", 200000), repeated("]", "", 200000));
    const char *forms[] = {"", "data", "shape", "unknown"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *body = *forms[i] ? test_format("{'%s': %s}", forms[i], nest) : nest;
        CHECK_INT(PUT("/v1/arrays/a", body)->status / 100, 4);
    }
}

TEST(a_field_of_the_wrong_type_is_named)
{
    daemon_start("");
    CHECK_PROBLEM(POST(VALIDATE, "{}"), 400, "bad_request", "layout");
    CHECK_PROBLEM(POST(VALIDATE, "{'layout': {'shape': 3}}"), 400, "bad_request", "shape");
    CHECK_PROBLEM(POST(VALIDATE, "{'layout': {'shape': [2.5]}}"), 400, "bad_request", "shape");
    CHECK_PROBLEM(POST(VALIDATE, "{'layout': {'shape': [true]}}"), 400, "bad_request", "shape");
    CHECK_PROBLEM(POST(VALIDATE, "{'layout': {'shape': []}, 'ops': {}}"), 400, "bad_request",
                  "ops");
    CHECK_PROBLEM(PUT("/v1/arrays/a", "{'shape': [1], 'dtype': 4}"), 400, "bad_request", "dtype");
    CHECK_PROBLEM(PUT("/v1/arrays/a", "{'shape': [1], 'dtype': 'f33'}"), 400, "bad_request", "f33");
}

TEST(unknown_and_repeated_fields_are_named)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    /* Each body is valid, until a second field is put beside the one that is set apart. */
    const struct {
        const char *method, *path, *before, *field, *value, *after;
    } cases[] = {
        {"POST", VALIDATE, "{", "layout", "{'shape': [2]}", "}"},
        {"POST", VALIDATE, "{'layout': {", "shape", "[2]", "}}"},
        {"POST", VALIDATE, "{'layout': {'shape': [2]}, 'ops': [{'op': 'flip', ", "axis", "0",
         "}]}"},
        {"POST", "/v1/layouts/resolve", "{'layout': {'shape': [2]}, ", "index", "[0]", "}"},
        {"POST", "/v1/layouts/resolve", "{'layout': {'shape': [2]}, ", "indices", "[[0]]", "}"},
        {"PUT", "/v1/arrays/a", "{", "data", "[3]", "}"},
        {"PUT", "/v1/arrays/a/data", "{", "data", "[3, 4]", "}"},
        {"POST", "/v1/arrays/a/extract", "{", "index", "[0]", "}"},
        {"POST", "/v1/arrays/a/insert", "{'index': [0], ", "value", "5", "}"},
        {"POST", "/v1/arrays/a/reshape", "{", "shape", "[2, 1]", "}"},
        {"POST", "/v1/copy", "{'to': 'a', ", "from", "'a'", "}"},
        {"POST", "/v1/copy", "{'copies': [{'to': 'a', ", "from", "'a'", "}]}"},
        {"POST", "/v1/convert", "{", "data", "[3]", "}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
        typeof(cases[0]) c = cases[i / 2];
        const char *extra = i % 2 ? c.field : "colour";
        const char *body = test_format("%s'%s': %s, '%s': %s%s", c.before, c.field, c.value, extra,
                                       c.value, c.after);
        CHECK_PROBLEM(SEND(c.method, c.path, body), 400, "bad_request", extra);
    }
    CHECK_TEXT(etag_of("a"), etag);
}

TEST(unknown_and_repeated_query_keys_are_named)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    const struct request unknown[] = {
        {"GET", .path = "/v1/status?colour=red"},
        {"GET", .path = "/v1/arrays?colour"},
        {"GET", .path = "/v1/arrays/a?colour="},
        {"GET", .path = "/v1/arrays/a/data?format=raw&colour=red"},
        {"DELETE", .path = "/v1/arrays/a?colour=red"},
        {"PUT", .path = "/v1/arrays/a?colour=red", "[3]"},
        {"PUT", .path = "/v1/arrays/a/data?colour=red", "[3, 4]"},
        {"POST", .path = "/v1/arrays/a/insert?colour=red", "{'index': [0], 'value': 5}"},
        {"POST", .path = "/v1/convert?colour=red", "[3]"},
        {"POST", .path = "/v1/layouts/validate?colour=red", "{'layout': {'shape': []}}"},
    };
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        CHECK_PROBLEM(client_send(&unknown[i]), 400, "bad_request", "colour");
    CHECK_PROBLEM(GET("/v1/arrays?limit=1&limit=1"), 400, "bad_request", "limit");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?slice=0&sl%69ce=1"), 400, "bad_request", "slice");
    CHECK_TEXT(etag_of("a"), etag);
}

TEST(a_detail_that_quotes_bad_bytes_is_still_json)
{
    daemon_start("");
    create("a", "[1]");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?dtype=%ff%22%5c%0a"), 400, "bad_request", "dtype");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?dtype=int8%00x"), 400, "bad_request", "");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?%c3=1"), 400, "bad_request", "");
    /* One of these lengths makes the end of the message fall inside a character. */
    for (size_t shift = 0; shift < 3; shift++) {
        const char *body =
            test_format("{'%s%s': 1}", repeated("x", "", shift), repeated("€", "", 900));
        CHECK_PROBLEM(PUT("/v1/arrays/a", body), 400, "bad_request", "€");
    }
}

TEST(json_is_read_under_any_content_type)
{
    daemon_start("");
    const char *types[] = {"Content-Type:", "Content-Type: text/plain", BINARY,
                           "Content-Type: application/json; charset=utf-8",
                           "Content-Type: application/x-www-form-urlencoded"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        CHECK_JSON(POST(VALIDATE, "{'layout': {'shape': [3]}}", .headers = {types[i]}), 200,
                   "{'count': 3}");
        CHECK_JSON(POST("/v1/convert", "[1, 2]", .headers = {types[i]}), 200, "{'data': [1, 2]}");
    }
}

TEST(a_byte_order_mark_is_skipped)
{
    daemon_start("");
    CHECK_JSON(POST(VALIDATE, "\uFEFF{'layout': {'shape': [3]}}"), 200, "{'count': 3}");
    create("a", "\uFEFF [1, 2]");
    CHECK_STATUS(PUT("/v1/arrays/a/data", "\uFEFF[3, 4]"), 200);
    CHECK_DATA("a", "[3, 4]");
}

TEST(whole_floats_are_integers)
{
    daemon_start("");
    CHECK_JSON(POST("/v1/layouts/resolve",
                    "{'layout': {'shape': [3.0, 1e1], 'offset': 5.0}, 'index': [2.0, 0.7e1]}"),
               200, "{'offset': 32}");
    create("a", "{'dtype': 'int8', 'shape': [2.0], 'data': [3.0, -1e2]}");
    CHECK_JSON(POST("/v1/arrays/a/extract", "{'indices': [[1.0], [0.0]]}"), 200,
               "{'values': [-100, 3]}");
}

TEST(words_ignore_letter_case_and_fields_do_not)
{
    daemon_start("");
    CHECK_JSON(POST(VALIDATE, "{'layout': {'shape': [2, 3], 'order': 'Column_Major'},"
                              " 'ops': [{'op': 'TRANSPOSE'}], 'require': ['UInt32']}"),
               200, "{'layout': {'strides': [2, 1]}}");
    CHECK_JSON(PUT("/v1/arrays/a", "{'data': [[1, 2]], 'dtype': 'INT16', 'order': 'f'}"), 201,
               "{'dtype': 'int16', 'strides': [1, 1]}");
    CHECK_BYTES(GET("/v1/arrays/a/data?format=RAW&dtype=UInt8"), "\1\2", 2);
    CHECK_STATUS(POST("/v1/arrays/a/reshape", "{'shape': [2], 'copy': 'Always'}"), 200);
    CHECK_PROBLEM(PUT("/v1/arrays/b", "{'data': [1], 'Dtype': 'int8'}"), 400, "bad_request",
                  "Dtype");
}

TEST(a_list_of_bodies_gets_a_reply_or_problem_for_each)
{
    daemon_start("");
    CHECK_JSON(POST(VALIDATE, "[{'layout': {'shape': [-1]}}, {'layout': {'shape': [4]}}, 7]"), 200,
               "[{'status': 422, 'code': 'bad_value'}, {'count': 4}, {'status': 400}]");
    CHECK_JSON(POST(VALIDATE, "[]"), 200, "[]");
}

TEST(messages_speak_of_what_was_sent)
{
    daemon_start("");
    CHECK_PROBLEM(POST("/v1/convert", "{'shape': ['N'], 'role': 'output'}"), 422, "unbound_symbol",
                  "shape: has symbols");
    CHECK_PROBLEM(POST("/v1/convert", "{'shape': [1], 'dims': ['a\\u0000']}"), 400, "bad_request",
                  "a string cannot hold");
    CHECK_PROBLEM(POST("/v1/convert?slice=99999999999999999999", "[1]"), 422, "out_of_bounds",
                  "past any size");
}
