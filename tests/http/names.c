/* Array names in paths, in bodies and in listings. */
#include "tests/http/harness.h"

static void check_name(const char *encoded, const char *name)
{
    const char *path = test_format("/v1/arrays/%s", encoded);
    CHECK_STATUS(PUT(path, "[7]"), 201);
    CHECK_TEXT(json_string_value(reply_field(GET(path), "name")), name);
    CHECK_DATA(encoded, "[7]");
    json_t *listed = reply_field(GET("/v1/arrays"), "arrays");
    CHECK_TEXT(json_string_value(json_object_get(json_array_get(listed, 0), "name")), name);
    CHECK_STATUS(DELETE(path), 204);
}

TEST(names_are_percent_decoded_once)
{
    daemon_start("");
    check_name("a%20b", "a b");
    check_name("a+b", "a+b");
    check_name("a%2Fdata", "a/data");
    check_name("%2e%2e%2f%2e%2e", "../..");
    check_name("%252F", "%2F");
    check_name("%3F%23%26%3D", "?#&=");
    check_name("model:layer.0", "model:layer.0");
    check_name("%C3%A9%E2%82%AC%F0%9F%99%82", "é€🙂");
    check_name("data", "data");
}

TEST(quotes_and_markup_stay_text)
{
    daemon_start("");
    check_name("%22%2C%22x%22%3A%5C", "\",\"x\":\\");
    check_name("%3Cb%3E%26amp%3B%27", "<b>&amp;'");
    check_name("%25s%25n", "%s%n");
    CHECK_PROBLEM(GET("/v1/arrays/%3Cb%3E%22%25n"), 404, "not_found", "<b>\"%n");
}

TEST(a_name_in_a_body_is_not_percent_decoded)
{
    daemon_start("");
    create("a%2Fb", "[1]");
    CHECK_STATUS(POST("/v1/copy", "{'from': 'a/b', 'to': '\\u00e9%2F'}"), 200);
    CHECK_DATA("%C3%A9%252F", "[1]");
}

TEST(names_differ_by_letter_case)
{
    daemon_start("");
    create("a", "[1]");
    create("A", "[2]");
    CHECK_DATA("%61", "[1]");
}

TEST(a_name_has_at_most_512_bytes)
{
    daemon_start("");
    check_name(repeated("x", "", 512), repeated("x", "", 512));
    check_name(repeated("%C3%A9", "", 256), repeated("é", "", 256));
    CHECK_PROBLEM(PUT(test_format("/v1/arrays/%s", repeated("x", "", 513)), "[1]"), 400,
                  "bad_request", "512");
    CHECK_PROBLEM(PUT(test_format("/v1/arrays/%s", repeated("%E2%82%AC", "", 171)), "[1]"), 400,
                  "bad_request", "512");
}

TEST(bad_names_in_paths_are_refused)
{
    daemon_start("");
    create("a", "[1]");
    const char *names[] = {"a%00", "a%00b",  "a%0A",      "a%1f", "a%7F", "a%C2%85",      "a%FF",
                           "a%C3", "%C0%AF", "%ED%A0%80", "a%",   "a%4",  "%F4%90%80%80", "a%zz"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = test_format("/v1/arrays/%s", names[i]);
        CHECK_PROBLEM(PUT(path, "[2]"), 400, "bad_request", "");
        CHECK_PROBLEM(DELETE(path), 400, "bad_request", "");
    }
    CHECK_JSON(GET("/v1/arrays"), 200, "{'arrays': [{'name': 'a'}]}");
    CHECK_DATA("a", "[1]");
}

TEST(bad_names_in_bodies_are_refused)
{
    daemon_start("");
    create("a", "[1]");
    const char *names[] = {"", "b\\u0000c", "b\\n", "\\ud800", repeated("x", "", 513)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *into = test_format("{'ops': [], 'into': '%s'}", names[i]);
        const char *copy = test_format("{'from': 'a', 'to': '%s'}", names[i]);
        const char *batch = test_format(
            "{'copies': [{'from': 'a', 'to': 'b'}], 'create': {'%s': {'shape': []}}}", names[i]);
        CHECK_PROBLEM(POST("/v1/arrays/a/extract", into), 400, "bad_request", "");
        CHECK_PROBLEM(POST("/v1/copy", copy), 400, "bad_request", "");
        CHECK_PROBLEM(POST("/v1/copy", batch), 400, "bad_request", "");
    }
    CHECK_JSON(GET("/v1/status"), 200, "{'arrays': 1}");
}

/* `names` has a space after each name, and `next` is JSON. */
static void check_page(const char *query, const char *names, const char *next)
{
    const struct reply *reply = GET(test_format("/v1/arrays?%s", query));
    const char *listed = "";
    size_t i;
    json_t *array;
    json_array_foreach (reply_field(reply, "arrays"), i, array)
        listed = test_format("%s%s ", listed, json_string_value(json_object_get(array, "name")));
    CHECK_THAT(strcmp(listed, names) == 0, "?%s lists '%s', not '%s'", query, listed, names);
    CHECK_JSON(reply, 200, test_format("{'next': %s}", next));
}

TEST(listings_are_sorted_filtered_and_paged)
{
    daemon_start("");
    check_page("", "", "null");
    const char *names[] = {"g:b", "%C3%A9", "g", "h", "g:a", "Z", "g:c"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        create(names[i], "[1]");
    check_page("", "Z g g:a g:b g:c h é ", "null");
    check_page("prefix=&limit=7", "Z g g:a g:b g:c h é ", "null");
    check_page("limit=2", "Z g ", "'g'");
    check_page("prefix=g:&limit=2", "g:a g:b ", "'g:b'");
    check_page("prefix=g:&limit=1&after=g:b", "g:c ", "null");
    check_page("prefix=g:&after=A", "g:a g:b g:c ", "null");
    check_page("prefix=g:&after=h", "", "null");
    check_page("after=g:bb", "g:c h é ", "null");
    check_page("prefix=%C3%A9", "é ", "null");
    check_page("prefix=none", "", "null");
}

TEST(a_listing_holds_whole_descriptions)
{
    daemon_start("");
    create("a", "{'shape': [2, 3], 'dtype': 'int16', 'order': 'F'}");
    CHECK_JSON(GET("/v1/arrays"), 200, test_format("{'arrays': [%s]}", GET("/v1/arrays/a")->body));
}

TEST(paging_survives_the_deletion_of_its_marker)
{
    enum { ARRAYS = 101, PAGE = 7 };
    daemon_start("");
    for (int i = 0; i < ARRAYS; i++)
        create(test_format("n%03d", i * 37 % ARRAYS), "[1]");
    int seen = 0;
    for (const char *query = ""; query && seen < ARRAYS;) {
        const struct reply *page = GET(test_format("/v1/arrays?limit=%d%s", PAGE, query));
        size_t i;
        json_t *array;
        json_array_foreach (reply_field(page, "arrays"), i, array)
            CHECK_TEXT(json_string_value(json_object_get(array, "name")),
                       test_format("n%03d", seen++));
        const char *next = json_string_value(reply_field(page, "next"));
        query = next ? test_format("&after=%s", next) : NULL;
        if (next)
            CHECK_STATUS(DELETE(test_format("/v1/arrays/%s", next)), 204);
    }
    CHECK_INT(seen, ARRAYS);
}

TEST(a_bad_page_size_is_refused)
{
    daemon_start("");
    CHECK_PROBLEM(GET("/v1/arrays?limit=ten"), 400, "bad_request", "limit");
    CHECK_PROBLEM(GET("/v1/arrays?limit=1x"), 400, "bad_request", "limit");
    CHECK_PROBLEM(GET("/v1/arrays?limit=-1"), 422, "bad_value", "limit");
}
