/* The daemon's resident memory, as the kernel counts it. */
#include "tests/http/harness.h"

/* A sanitizer's shadow memory would be counted too, so those builds only move the data. */
static void check_resident(const char *figure, size_t most)
{
    int64_t bytes = daemon_memory(figure);
    printf("%s %.1f MiB ", figure, (double)bytes / MIB);
    if (!*SANITIZERS)
        CHECK_THAT(bytes < (int64_t)most, "%s is %" PRId64 ", not below %zu", figure, bytes, most);
}

TEST(an_idle_daemon_is_small)
{
    daemon_start("");
    CHECK_STATUS(GET("/healthz"), 200);
    check_resident("VmRSS", 16 * MIB);
}

TEST(an_upload_and_a_transposed_download_make_no_second_copy)
{
    size_t rows = (size_t)test_rounds(8192, 32768), columns = (size_t)test_rounds(8192, 16384);
    size_t size = rows * columns * sizeof(uint32_t);
    daemon_start("--max-memory 3G");
    CHECK_STATUS(put_counting("a", rows, columns), 201);
    CHECK(is_transposed_counting(GET("/v1/arrays/a/data?format=raw&transpose=1,0"), rows, columns));
    check_resident("VmHWM", size + size / 20 + 64 * MIB);
}

/* The rest try to take the daemon past --max-memory. The long form has more room to do so. */

static size_t limit;

static void start_limited(void)
{
    limit = (size_t)test_rounds(64, 512) * MIB;
    /* Over TCP, the kernel would take megabytes of each download that nobody reads. */
    daemon_start(
        test_format("--max-memory %zu --listen unix:%s/socket", limit, temporary_folder()));
}

static void check_peak(void)
{
    check_resident("VmHWM", limit + 64 * MIB);
}

/* Stores arrays until the memory is full, and returns their number. Their pages are all written. */
static size_t fill_with(const char *prefix, size_t size)
{
    const char *bytes = test_allocate(size);
    struct wire *wire = wire_open();
    for (size_t count = 0;; count++) {
        wire_begin(wire,
                   test_format("PUT /v1/arrays/%s%zu?dtype=uint8&shape=%zu", prefix, count, size),
                   test_format("Content-Length: %zu\r\n", size));
        wire_send(wire, bytes, size);
        const struct reply *reply = wire_reply(wire);
        if (reply->status != 201) {
            CHECK_PROBLEM(reply, 507, "out_of_memory", "");
            return count;
        }
    }
}

/* Each size leaves holes that the next cannot use. */
TEST(holes_between_small_arrays_count)
{
    start_limited();
    struct wire *wire = wire_open();
    for (size_t size = 6000; size < 2 * MIB; size *= 8) {
        const char *prefix = test_format("%zu-", size);
        for (size_t i = fill_with(prefix, size); i-- > 0;) {
            if (i % 4 == 0)
                continue;
            wire_begin(wire, test_format("DELETE /v1/arrays/%s%zu", prefix, i), "");
            CHECK_STATUS(wire_reply(wire), 204);
        }
    }
    fill_with("large", 2 * MIB);
    check_peak();
}

static const char *bombs[5];

static void send_bomb(int number, int round)
{
    const char *bomb = bombs[(size_t)(number + round) % COUNT_OF(bombs)];
    struct wire *wire = wire_upload("POST /v1/layouts/validate", strlen(bomb), "");
    wire_send_text(wire, bomb);
    const struct reply *reply = wire_reply(wire);
    CHECK_THAT(reply->status >= 200, "no reply to %.40s", bomb);
    reply_drop_body(reply);
    wire_close(wire);
}

TEST(json_that_swells_counts)
{
    start_limited();
    const char *ops = repeated("{'op':'flip','axis':0}", ",", 256);
    const char *swelling = "{'layout':{'shape':['(a+b+c+d+e)**4','(f+g+h)**2']}}";
    bombs[0] = test_format("[%s]", repeated("{}", ",", MIB));
    bombs[1] = test_format("{\"ops\":[%s]}", repeated("[[[[]]]]", ",", 400000));
    bombs[2] = repeated("[", "", 3 * MIB);
    bombs[3] = with_double_quotes(test_format("[%s]", repeated(swelling, ",", 16000)));
    bombs[4] = with_double_quotes(test_format(
        "[%s]", repeated(test_format("{'layout':{'shape':[2]},'ops':[%s]}", ops), ",", 600)));
    run_clients(10, send_bomb, test_rounds(1, 5));
    CHECK(memory_used_reaches(0, 0));
    fill_with("large", 2 * MIB);
    check_peak();
}

/* The memory is filled first, and then given up bit by bit to clients that never finish. */
static void crowd(void (*open_one)(size_t number))
{
    size_t clients = limit / MIB * 4 + 300, fillers = fill_with("filler", 2 * MIB);
    for (size_t i = 0; i < fillers / 2; i++)
        CHECK_STATUS(DELETE(test_format("/v1/arrays/filler%zu", i)), 204);
    struct wire *watcher = wire_open();
    for (size_t i = 0; i < clients; i++)
        open_one(i);
    wire_begin(watcher, "GET /healthz", "");
    wire_reply(watcher);
    check_peak();
}

static void open_download(size_t number)
{
    struct wire *wire = wire_request(number % 2 ? "GET /v1/arrays/a/data?dtype=float64"
                                                : "GET /v1/arrays/a/data?format=raw&slice=::-1",
                                     "");
    wire_head(wire);
}

TEST(slow_downloads_count)
{
    start_limited();
    CHECK_STATUS(put_counting("a", 1024, 2048), 201);
    crowd(open_download);
}

static void open_upload(size_t number)
{
    static const char spaces[300000] = {[0 ... 299999] = ' '};
    struct wire *wire = wire_open();
    wire_begin(wire, number % 2 ? "PUT /v1/arrays/b" : "PUT /v1/arrays/b?dtype=uint8&shape=400000",
               "Transfer-Encoding: chunked\r\n" BINARY "\r\n");
    wire_send_chunk(wire, spaces, sizeof spaces);
}

TEST(slow_uploads_count)
{
    start_limited();
    crowd(open_upload);
}

static void open_long_head(size_t number)
{
    (void)number;
    wire_upload(test_format("PUT /%s", repeated("x", "", 60000)), 3, "");
}

TEST(connections_with_long_heads_count)
{
    start_limited();
    crowd(open_long_head);
}
