/* ETags, If-Match and If-None-Match. */
#include "tests/http/harness.h"

/* Each works on an array "a" of two integers. */
static const struct request reads[] = {
    {"GET", .path = "/v1/arrays/a"},
    {"HEAD", .path = "/v1/arrays/a"},
    {"GET", .path = "/v1/arrays/a/data"},
    {"HEAD", .path = "/v1/arrays/a/data?format=npy"},
    {"GET", .path = "/v1/arrays/a/data?format=raw&slice=::-1"},
    {"GET", .path = "/v1/arrays/a/dim/0"},
    {"POST", .path = "/v1/arrays/a/extract", "{'index': [0]}"},
    {"POST", .path = "/v1/arrays/a/extract", "{'indices': [[0]]}"},
    {"POST", .path = "/v1/arrays/a/extract", "{'ops': []}"},
};

static const struct request writes[] = {
    {"PUT", .path = "/v1/arrays/a", "[1, 2]"},
    {"PUT", .path = "/v1/arrays/a?shape=2&dtype=uint8", "ab", .size = 2},
    {"PUT", .path = "/v1/arrays/a/data", "[3, 4]"},
    {"PUT", .path = "/v1/arrays/a/data?slice=1:&from_dtype=uint8", "c", .size = 1},
    {"POST", .path = "/v1/arrays/a/insert", "{'index': [0], 'value': 5}"},
    {"POST", .path = "/v1/arrays/a/insert", "{'indices': [[1]], 'values': [6]}"},
    {"POST", .path = "/v1/arrays/a/insert", "{'ops': [], 'value': 7}"},
    {"POST", .path = "/v1/arrays/a/reshape", "{'shape': [2, 1]}"},
};

static const struct reply *send_if(struct request request, const char *header, const char *tags)
{
    request.headers[0] = test_format("%s: %s", header, tags);
    return client_send(&request);
}

TEST(the_etag_is_the_version_in_quotes)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    int64_t version = reply_integer(GET("/v1/arrays/a"), "version");
    CHECK_TEXT(etag, test_format("\"%" PRId64 "\"", version));
    CHECK(version < INT64_C(1) << 53); /* so that a JavaScript client can hold it */
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        CHECK_TEXT(reply_header(client_send(&reads[i]), "ETag"), etag);
}

TEST(reads_obey_if_match)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        CHECK_STATUS(send_if(reads[i], "If-Match", etag), 200);
        CHECK_STATUS(send_if(reads[i], "If-Match", "*"), 200);
        CHECK_STATUS(send_if(reads[i], "If-Match", test_format("\"x\", %s,\"y\"", etag)), 200);
        CHECK_STATUS(send_if(reads[i], "If-Match", "\"x\", \"y\""), 412);
        CHECK_STATUS(send_if(reads[i], "If-Match", test_format("W/%s", etag)), 412);
    }
}

TEST(reads_obey_if_none_match)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    const char *matching[] = {etag, "*", test_format("\"x\" , %s", etag),
                              test_format("W/%s", etag)};
    for (size_t i = 0; i < COUNT_OF(reads); i++) {
        long unchanged = reads[i].body ? 412 : 304; /* 304 is for GET and HEAD alone */
        for (size_t j = 0; j < COUNT_OF(matching); j++)
            CHECK_STATUS(send_if(reads[i], "If-None-Match", matching[j]), unchanged);
        CHECK_STATUS(send_if(reads[i], "If-None-Match", "\"x\""), 200);
    }
}

TEST(a_tag_matches_only_as_a_whole)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    int digits = (int)strlen(etag) - 2;
    const char *near[] = {test_format("\"%.*s0\"", digits, etag + 1),
                          test_format("\"0%s", etag + 1),
                          test_format("\"%.*s\"", digits - 1, etag + 1), "\"*\""};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        CHECK_STATUS(send_if(reads[0], "If-Match", near[i]), 412);
}

TEST(not_modified_has_the_etag_and_no_body)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    struct wire *wire = wire_open();
    wire_begin(wire, "GET /v1/arrays/a/data", test_format("If-None-Match: %s\r\n", etag));
    const struct reply *reply = wire_head(wire);
    CHECK_STATUS(reply, 304);
    CHECK_TEXT(reply_header(reply, "ETag"), etag);
    wire_begin(wire, "GET /healthz", "");
    CHECK_STATUS(wire_reply(wire), 200);
}

static void check_refused_writes(struct request write, const char *stale, const char *etag)
{
    CHECK_PROBLEM(send_if(write, "If-Match", stale), 412, "precondition_failed", "If-Match");
    CHECK_PROBLEM(send_if(write, "If-None-Match", etag), 412, "precondition_failed",
                  "If-None-Match");
    CHECK_PROBLEM(send_if(write, "If-None-Match", "*"), 412, "precondition_failed",
                  "If-None-Match");
    CHECK_TEXT(etag_of("a"), etag);
}

TEST(writes_obey_conditions_and_change_the_etag)
{
    daemon_start("");
    const char *stale = "\"x\"", *etag = create("a", "[1, 2]");
    for (size_t i = 0; i < COUNT_OF(writes); i++) {
        check_refused_writes(writes[i], stale, etag);
        const struct reply *reply = send_if(writes[i], "If-Match", etag);
        CHECK_STATUS(reply, 200);
        stale = etag;
        etag = reply_header(reply, "ETag");
        CHECK(strcmp(etag, stale) != 0);
        CHECK_TEXT(etag_of("a"), etag);
    }
    const struct request delete = {"DELETE", .path = "/v1/arrays/a"};
    check_refused_writes(delete, stale, etag);
    CHECK_STATUS(send_if(delete, "If-Match", etag), 204);
}

TEST(a_star_tells_creating_from_replacing)
{
    daemon_start("");
    CHECK_PROBLEM(send_if(writes[0], "If-Match", "*"), 412, "precondition_failed", "");
    CHECK_STATUS(send_if(writes[0], "If-None-Match", "*"), 201);
    CHECK_STATUS(send_if(writes[0], "If-Match", "*"), 200);
}

TEST(with_into_conditions_speak_of_the_array_in_the_path)
{
    daemon_start("");
    const char *etag = create("a", "[1, 2]");
    const struct request requests[] = {
        {"POST", .path = "/v1/arrays/a/extract", "{'ops': [], 'into': 'b'}"},
        {"POST", .path = "/v1/arrays/a/insert", "{'index': [0], 'value': 5, 'into': 'b'}"},
        {"POST", .path = "/v1/arrays/a/reshape", "{'shape': [2, 1], 'into': 'b'}"},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        CHECK_STATUS(send_if(requests[i], "If-Match", "\"x\""), 412);
        CHECK_STATUS(GET("/v1/arrays/b"), 404);
        CHECK_INT(send_if(requests[i], "If-Match", etag)->status / 100, 2);
        CHECK_STATUS(DELETE("/v1/arrays/b"), 204);
    }
    CHECK_TEXT(etag_of("a"), etag);
}

TEST(a_copys_conditions_speak_of_its_destination)
{
    daemon_start("");
    const char *source = create("a", "[1, 2]"), *destination = create("b", "[3, 4]");
    const struct request copy = {"POST", .path = "/v1/copy", "{'from': 'a', 'to': 'b'}"};
    CHECK_PROBLEM(send_if(copy, "If-Match", source), 412, "precondition_failed", "If-Match");
    CHECK_PROBLEM(send_if(copy, "If-None-Match", "*"), 412, "precondition_failed", "");
    CHECK_DATA("b", "[3, 4]");
    CHECK_STATUS(send_if(copy, "If-Match", destination), 200);
    CHECK_DATA("b", "[1, 2]");
}

TEST(a_condition_is_checked_again_when_the_upload_ends)
{
    daemon_start("");
    const char *lines[] = {"PUT /v1/arrays/a", "PUT /v1/arrays/a/data"};
    create("a", "[1, 2]");
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *headers = test_format("If-Match: %s\r\nExpect: 100-continue\r\n", etag_of("a"));
        struct wire *slow = wire_upload(lines[i], strlen("[8, 9]"), headers);
        CHECK_STATUS(wire_head(slow), 100);
        wire_send_text(slow, "[8, ");
        CHECK_STATUS(PUT("/v1/arrays/a", "[3, 4]"), 200);
        wire_send_text(slow, "9]");
        CHECK_PROBLEM(wire_reply(slow), 412, "precondition_failed", "");
        CHECK_DATA("a", "[3, 4]");
    }
}

TEST(an_etag_is_not_reused_after_a_delete_or_a_restart)
{
    enum { LIVES = 3, CREATIONS = 20 };
    const char *seen = "";
    for (int life = 0; life < LIVES; life++) {
        daemon_start("");
        for (int i = 0; i < CREATIONS; i++) {
            const char *etag = create("a", "[1, 2]");
            CHECK_THAT(!strstr(seen, etag), "%s came twice", etag);
            seen = test_format("%s %s", seen, etag);
            CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
        }
        daemon_stop();
    }
}
