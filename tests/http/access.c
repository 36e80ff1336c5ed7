/* Origin and Host: a web page in the operator's browser must not reach the daemon. */
#include "tests/http/harness.h"

#define FRIEND "https://notebook.example"
#define ALLOW_ORIGIN "Access-Control-Allow-Origin"

static const struct reply *put_with(const char *name, const char *value)
{
    return PUT("/v1/arrays/a", "[1]", .headers = {test_format("%s: %s", name, value)});
}

static const struct reply *preflight(const char *origin)
{
    return SEND("OPTIONS", "/v1/arrays/a",
                .headers = {test_format("Origin: %s", origin), "Access-Control-Request-Method: PUT",
                            "Access-Control-Request-Headers: content-type,if-match"});
}

static void check_foreign(const char *origin)
{
    const struct reply *replies[] = {
        put_with("Origin", origin), preflight(origin),
        GET("/v1/arrays", .headers = {test_format("Origin: %s", origin)})};
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        CHECK_PROBLEM(replies[i], 403, "forbidden", "--allow-origin");
        CHECK_TEXT(reply_header(replies[i], ALLOW_ORIGIN), "");
    }
    CHECK_STATUS(GET("/v1/arrays/a"), 404);
}

TEST(only_the_daemons_own_origin_is_served)
{
    daemon_start("");
    int port = daemon_port();
    check_foreign(FRIEND);
    check_foreign("null");
    check_foreign("http://127.0.0.1");
    check_foreign(test_format("http://127.0.0.1:%d", port ^ 1));
    check_foreign(test_format("http://127.0.0.1:%d.example", port));
    CHECK_STATUS(put_with("Origin", test_format("http://127.0.0.1:%d", port)), 201);
}

TEST(an_allowed_origin_is_matched_exactly)
{
    daemon_start("--allow-origin " FRIEND);
    check_foreign(FRIEND ".other.example");
    check_foreign(FRIEND ":8443");
    check_foreign("https://notebook.exampl");
    check_foreign("http://notebook.example");
}

static void check_lists(const struct reply *reply, const char *header, const char *word)
{
    const char *value = reply_header(reply, header);
    CHECK_THAT(strcasestr(value, word), "%s is '%s', without %s", header, value, word);
}

TEST(an_allowed_origin_passes_its_preflight)
{
    daemon_start("--allow-origin " FRIEND);
    const struct reply *reply = preflight(FRIEND);
    CHECK_INT(reply->status / 100, 2);
    CHECK_TEXT(reply_header(reply, ALLOW_ORIGIN), FRIEND);
    check_lists(reply, "Access-Control-Allow-Methods", "PUT");
    check_lists(reply, "Access-Control-Allow-Headers", "Content-Type");
    check_lists(reply, "Access-Control-Allow-Headers", "If-Match");
    CHECK_STATUS(GET("/v1/arrays/a"), 404);
}

TEST(an_allowed_origin_may_read_replies_and_problems)
{
    daemon_start("--allow-origin https://first.example --allow-origin " FRIEND);
    CHECK_STATUS(put_with("Origin", "https://first.example"), 201);
    const struct reply *data = GET("/v1/arrays/a/data?format=raw", .headers = {"Origin: " FRIEND});
    const struct reply *problem = GET("/nowhere", .headers = {"Origin: " FRIEND});
    CHECK_STATUS(data, 200);
    CHECK_TEXT(reply_header(data, ALLOW_ORIGIN), FRIEND);
    CHECK_TEXT(reply_header(problem, ALLOW_ORIGIN), FRIEND);
    check_lists(data, "Access-Control-Expose-Headers", "ETag");
    check_lists(data, "Access-Control-Expose-Headers", "Tensor-Shape");
    check_lists(data, "Access-Control-Expose-Headers", "Tensor-Dtype");
}

static const struct reply *fetch(const char *site, const char *mode)
{
    return GET("/v1/arrays", .headers = {test_format("Sec-Fetch-Site: %s", site),
                                         test_format("Sec-Fetch-Mode: %s", mode)});
}

TEST(another_site_may_link_to_the_daemon_but_not_embed_it)
{
    daemon_start("");
    CHECK_PROBLEM(fetch("cross-site", "no-cors"), 403, "forbidden", "another site");
    CHECK_PROBLEM(fetch("same-site", "no-cors"), 403, "forbidden", "another site");
    CHECK_STATUS(fetch("cross-site", "navigate"), 200);
    CHECK_STATUS(fetch("none", "navigate"), 200);
    CHECK_STATUS(fetch("same-origin", "no-cors"), 200);
    CHECK_TEXT(reply_header(GET("/v1/arrays"), "Cross-Origin-Resource-Policy"), "same-origin");
    CHECK_STATUS(POST("/v1/copy", "{'copies': [], 'create': {'a': [1]}}",
                      .headers = {"Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate",
                                  "Origin: " FRIEND}),
                 403); /* a form */
}

TEST(a_preflight_needs_no_token_but_the_request_does)
{
    daemon_start_with("TENSORD_TOKEN=secret", "--listen 127.0.0.1:0 --allow-origin " FRIEND "/");
    check_lists(preflight(FRIEND), "Access-Control-Allow-Headers", "Authorization");
    const struct reply *refusal = put_with("Origin", FRIEND);
    CHECK_PROBLEM(refusal, 401, "unauthorized", "Bearer");
    CHECK_TEXT(reply_header(refusal, ALLOW_ORIGIN), FRIEND);
    CHECK_STATUS(
        PUT("/v1/arrays/a", "[1]", .headers = {"Origin: " FRIEND, "Authorization: Bearer secret"}),
        201);
}

TEST(loopback_hosts_are_served)
{
    daemon_start("");
    create("a", "[0]");
    const char *hosts[] = {"localhost",       "LOCALHOST:80", "127.0.0.1",
                           "127.8.9.10:7470", "[::1]",        "[::1]:7470"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        CHECK_STATUS(put_with("Host", hosts[i]), 200);
}

/* A page can make its own name resolve to 127.0.0.1. Its Origin then agrees with its Host. */
TEST(other_hosts_are_forbidden)
{
    daemon_start("");
    const char *hosts[] = {"page.example", "localhost.example", "127.0.0.1.example:7470",
                           "notlocalhost", "127.example",       "[::1].example",
                           "192.0.2.1"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        CHECK_PROBLEM(put_with("Host", hosts[i]), 403, "forbidden", "--allow-host");
    CHECK_STATUS(
        GET("/v1/arrays", .headers = {"Host: page.example", "Origin: http://page.example"}), 403);
    CHECK_STATUS(GET("/v1/arrays/a"), 404);
}

TEST(allow_host_adds_a_host)
{
    daemon_start("--allow-host tensors.example");
    CHECK_STATUS(put_with("Host", "tensors.example"), 201);
    CHECK_STATUS(put_with("Host", "Tensors.Example:8080"), 200);
    CHECK_STATUS(put_with("Host", "localhost"), 200);
    CHECK_STATUS(put_with("Host", "tensors.example.other.example"), 403);
    CHECK_STATUS(put_with("Host", "tensors"), 403);
}

TEST(both_lists_can_come_from_variables)
{
    daemon_start_with("TENSORD_ALLOW_HOST=tensors.example TENSORD_ALLOW_ORIGIN=" FRIEND,
                      "--listen 127.0.0.1:0");
    CHECK_STATUS(put_with("Host", "tensors.example"), 201);
    CHECK_STATUS(put_with("Origin", FRIEND), 200);
}
