/* Flags and variables, where the daemon listens, and how it stops. */
#include <errno.h>
#include <unistd.h>

#include "tests/http/harness.h"

#define LISTEN "--listen 127.0.0.1:0 "

static const char *check_refuses(const char *variables, const char *flags, const char *mention)
{
    struct outcome outcome = daemon_run(variables, flags);
    CHECK_THAT(outcome.exit_status > 0 && strstr(outcome.output, mention),
               "%s tensord %s: expected a complaint about %s, got status %d and: %s", variables,
               flags, mention, outcome.exit_status, outcome.output);
    return outcome.output;
}

TEST(help_names_the_flags_and_their_variables)
{
    struct outcome help = daemon_run("", LISTEN "--help");
    const char *words[] = {"--listen",   "--threads",    "--max-memory",
                           "--max-json", "--allow-host", "--allow-origin",
                           "--version",  "TENSORD_",     "127.0.0.1:7470"};
    CHECK_INT(help.exit_status, 0);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        CHECK_THAT(strstr(help.output, words[i]), "--help does not mention %s", words[i]);
}

TEST(the_flag_and_the_status_give_the_version)
{
    struct outcome version = daemon_run("", LISTEN "--version");
    CHECK_INT(version.exit_status, 0);
    CHECK_TEXT(version.output, PACKAGE_STRING "\n");
    daemon_start("");
    CHECK_JSON(GET("/v1/status"), 200, "{'version': '" PACKAGE_VERSION "', 'arrays': 0}");
    CHECK_JSON(GET("/v1/status"), 200, "{'backends': [{'name': 'cpu'}]}");
}

static void check_memory_limit(const char *variables, const char *flags, int64_t limit)
{
    daemon_start_with(variables, flags);
    CHECK_INT(reply_integer(GET("/v1/status"), "memory_limit"), limit);
    daemon_stop();
}

TEST(sizes_take_suffixes_and_flags_beat_variables)
{
    check_memory_limit("", LISTEN "--max-memory 50000000", 50000000);
    check_memory_limit("", LISTEN "--max-memory=40960K", 40 << 20);
    check_memory_limit("", LISTEN "--max-memory 5G", INT64_C(5) << 30);
    check_memory_limit("TENSORD_MAX_MEMORY=48M TENSORD_LISTEN=127.0.0.1:0", "", 48 << 20);
    check_memory_limit("TENSORD_MAX_MEMORY=48M", LISTEN "--max-memory 64M", 64 << 20);
}

TEST(the_default_memory_limit_leaves_room)
{
    daemon_start("");
    int64_t limit = reply_integer(GET("/v1/status"), "memory_limit");
    CHECK(limit > 0 && limit <= sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3);
}

TEST(max_json_and_threads_are_variables_too)
{
    daemon_start_with("TENSORD_MAX_JSON=1K TENSORD_THREADS=3", LISTEN);
    CHECK_PROBLEM(PUT("/v1/arrays/a", test_format("[%s]", repeated("1", ",", 600))), 413,
                  "too_large", "1024");
}

TEST(bad_settings_are_named)
{
    const char *settings[][2] = {
        {"--max-memory", "lots"}, {"--max-memory", "-1"},
        {"--max-memory", "1X"},   {"--max-memory", "99999999999G"},
        {"--max-json", "''"},     {"--max-json", "1MM"},
        {"--threads", "0"},       {"--threads", "-2"},
        {"--threads", "2x"},      {"--threads", ""},
        {"--colour", "red"},      {"stray", ""},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        check_refuses("", test_format(LISTEN "%s %s", settings[i][0], settings[i][1]),
                      settings[i][0]);
    check_refuses("TENSORD_THREADS=none", LISTEN, "none");
    check_refuses("", "--listen 127.0.0.1:65536", "65536");
    check_refuses("", "--listen 127.0.0.1:", "127.0.0.1");
    check_refuses("", test_format("--listen unix:/tmp/%s", repeated("x", "", 200)), "xxx");
}

TEST(a_port_that_is_taken_is_reported)
{
    daemon_start("");
    check_refuses("", test_format("--listen 127.0.0.1:%d", daemon_port()), strerror(EADDRINUSE));
}

static const char *temporary_socket_path(void)
{
    return test_format("%s/socket", temporary_folder());
}

TEST(a_unix_socket_serves_and_can_be_used_again)
{
    const char *path = temporary_socket_path(), *flags = test_format("--listen unix:%s", path);
    for (int life = 0; life < 2; life++) {
        daemon_start_with("", flags);
        CHECK_TEXT(daemon_socket_path(), path);
        check_refuses("", flags, path); /* a second daemon must not take it over */
        CHECK_STATUS(put_counting("a", 500, 700), 201);
        CHECK(is_transposed_counting(GET("/v1/arrays/a/data?format=raw&transpose=1,0"), 500, 700));
        daemon_stop();
    }
}

TEST(a_file_in_place_of_the_socket_is_left_alone)
{
    const char *path = temporary_socket_path();
    FILE *file = fopen(path, "we");
    REQUIRE(file);
    fclose(file);
    check_refuses("", test_format("--listen unix:%s", path), path);
    CHECK(access(path, F_OK) == 0);
}

TEST(the_port_can_be_used_again_at_once)
{
    daemon_start("");
    int port = daemon_port();
    struct wire *idle = wire_open();
    wire_begin(idle, "GET /healthz", "");
    CHECK_STATUS(wire_reply(idle), 200);
    daemon_stop();
    daemon_start_with("", test_format("--listen 127.0.0.1:%d", port));
    CHECK_STATUS(GET("/healthz"), 200);
}

TEST(a_download_in_flight_outlives_sigterm)
{
    daemon_start("");
    CHECK_STATUS(put_counting("a", 3000, 2800), 201);
    CHECK(is_transposed_counting(
        GET("/v1/arrays/a/data?format=raw&transpose=1,0", .midway = daemon_terminate), 3000, 2800));
}

TEST(stalled_clients_and_running_work_do_not_prevent_a_stop)
{
    daemon_start("");
    CHECK_STATUS(put_counting("a", 3000, 2800), 201);
    struct wire *download = wire_open();
    wire_begin(download, "GET /v1/arrays/a/data?format=raw&transpose=1,0", "");
    CHECK_STATUS(wire_head(download), 200);
    wire_send(wire_upload("PUT /v1/arrays/b?shape=1048576&dtype=uint32", 4 * MIB, ""),
              counting(MIB), MIB);
    wire_send_text(wire_open(), "GET /heal");
    for (int i = 0; i < 4; i++)
        wire_request("POST /v1/copy", "{'from': 'a', 'to': 'c', 'order': 'F'}");
    daemon_stop();
}

/* Whatever stopping does to the event threads must be safe while they are awake. */
TEST(a_daemon_stops_cleanly_in_the_middle_of_small_requests)
{
    const char *requests = repeated("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", "", 1000);
    for (int round = test_rounds(20, 1500); round > 0; round--) {
        daemon_start("");
        struct wire *wire = wire_open();
        wire_send_text(wire, requests);
        for (int i = 0; i < 200; i++) /* by then the threads have spread over the processors */
            CHECK_STATUS(wire_reply(wire), 200);
        daemon_stop();
        wire_close(wire);
    }
}
