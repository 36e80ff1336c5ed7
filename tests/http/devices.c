/* The daemon with GPUs that are full, failing, lost or stalled: the double of the CUDA driver. */
#include "tests/gpu/double/control.h"
#include "tests/http/harness.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct cuda_control *driver;
static const char *variables;

/* This runs after the daemon has stopped. */
static void check_nothing_is_left(void *path)
{
    CHECK_INT(driver->objects, 0);
    munmap(driver, sizeof *driver);
    unlink(path);
}

static void install_double(void)
{
    char *path = test_format("%s/cuda-control-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    int file = mkstemp(path);
    REQUIRE(file >= 0 && ftruncate(file, sizeof *driver) == 0);
    driver = mmap(NULL, sizeof *driver, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    REQUIRE(driver != MAP_FAILED);
    test_defer(check_nothing_is_left, path);
    variables = test_format("LD_LIBRARY_PATH=\"$CUDA_DOUBLE\" CUDA_DOUBLE_CONTROL='%s'", path);
}

static void start(const char *flags)
{
    install_double();
    daemon_start_with(variables, test_format("--listen 127.0.0.1:0 %s", flags));
}

static int64_t device_memory_used(void)
{
    json_t *backends = reply_field(GET("/v1/status"), "backends");
    return json_integer_value(json_object_get(json_array_get(backends, 1), "memory_used"));
}

static void put_counting_on_device(const char *name, size_t rows, size_t columns)
{
    const char *path =
        test_format("/v1/arrays/%s?dtype=uint32&shape=%zu,%zu&device=cuda", name, rows, columns);
    CHECK_JSON(PUT(path, counting(rows * columns), rows * columns * sizeof(uint32_t), {BINARY}),
               201, "{'device': 'cuda:0'}");
}

TEST(gpus_are_found_by_default_and_shown)
{
    start("--max-gpu-memory 1M");
    create("a", "{'shape': [1024], 'device': 'CUDA:1'}");
    CHECK_JSON(GET("/v1/status"), 200,
               "{'backends': [{'name': 'cpu'},"
               " {'name': 'cuda', 'device': 'cuda:0', 'model': 'Test double 0', 'lost': false,"
               "  'memory_used': 0, 'memory_limit': 1048576},"
               " {'name': 'cuda', 'device': 'cuda:1', 'memory_used': 4096}]}");
    CHECK_JSON(GET("/v1/arrays"), 200, "{'arrays': [{'device': 'cuda:1'}]}");
    CHECK(memory_used() < 4096);
}

TEST(gpu_off_leaves_the_driver_alone)
{
    start("--gpu off");
    CHECK_PROBLEM(PUT("/v1/arrays/a?device=cuda:0", "[1]"), 422, "unsupported", "cuda:0");
    CHECK_INT(driver->calls, 0);
}

TEST(a_device_that_fails_its_self_test_is_turned_off)
{
    install_double();
    driver->miscopies = true;
    struct outcome outcome = daemon_run(variables, "--listen 127.0.0.1:0 --gpu cuda");
    CHECK_THAT(strstr(outcome.output, "turned off: self-test") && strstr(outcome.output, "cuda:1"),
               "%s", outcome.output);
    daemon_start_with(variables, "--listen 127.0.0.1:0 --gpu cuda");
    CHECK_JSON(GET("/v1/status"), 200, "{'backends': [{'name': 'cpu'}]}");
}

static void check_copy(const char *fields, const char *backend, const char *device)
{
    CHECK_JSON(POST("/v1/copy", test_format("{'to': 'b', %s}", fields)), 200,
               test_format("{'copies': [{'backend': '%s'}]}", backend));
    CHECK_JSON(GET("/v1/arrays/b"), 200, test_format("{'device': '%s'}", device));
    CHECK_DATA("b", "[1, 2]");
}

TEST(a_copy_says_who_made_it_and_lands_where_it_is_told)
{
    start("");
    create("host", "[1, 2]");
    create("gpu", "{'data': [1, 2], 'device': 'cuda:1'}");
    check_copy("'from': 'host'", "cpu", "cpu");
    check_copy("'from': 'host', 'backend': 'cuda'", "cuda", "cpu");
    check_copy("'from': 'host', 'device': 'cuda:0'", "cuda", "cuda:0");
    check_copy("'from': 'gpu', 'backend': 'cpu'", "cuda", "cuda:1");
    check_copy("'from': 'gpu', 'device': 'cpu'", "cuda", "cpu");
    check_copy("'from': 'gpu', 'to_ops': []", "cuda", "cpu");

    long copied = driver->copied;
    CHECK_JSON(POST("/v1/copy", "{'from': 'host', 'to': 'c', 'backend': 'cuda', 'dry_run': true}"),
               200, "{'copies': [{'backend': 'cuda', 'kernel': 'dense'}]}");
    CHECK_INT(driver->copied, copied);
    CHECK_PROBLEM(POST("/v1/copy", "{'from': 'gpu', 'to': 'b', 'to_ops': [], 'device': 'cuda:1'}"),
                  422, "bad_value", "is on cpu");
    CHECK_PROBLEM(POST("/v1/copy", "{'from': 'gpu', 'to': 'b', 'backend': 'opencl'}"), 422,
                  "unsupported", "backend");
}

TEST(a_wrong_device_is_refused_before_the_upload_takes_memory)
{
    start("--max-memory 1M");
    static const char *const malformed[] = {"gpu", "cuda:", "cuda:-1", "cuda:0x", "cpu:0", ""};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        CHECK_PROBLEM(PUT(test_format("/v1/arrays/a?device=%s", malformed[i]), "[1]"), 400,
                      "bad_request", "device");
    CHECK_PROBLEM(PUT("/v1/arrays/a?shape=2000000&dtype=uint8&device=cuda:2",
                      test_allocate(2000000), 2000000, {BINARY}),
                  422, "unsupported", "cuda:2");
}

TEST(a_full_device_can_be_read_and_emptied)
{
    start("--max-gpu-memory 8M");
    put_counting_on_device("a", 2048, 1024);
    CHECK_PROBLEM(PUT("/v1/arrays/b?device=cuda:0", "[1]"), 507, "out_of_memory",
                  "--max-gpu-memory");
    CHECK_PROBLEM(POST("/v1/arrays/a/insert", "{'index': [0, 0], 'value': 7}"), 507,
                  "out_of_memory", "cuda:0");
    CHECK(is_transposed_counting(GET("/v1/arrays/a/data?format=raw&transpose=1,0"), 2048, 1024));
    create("host", "[1, 2]");
    check_copy("'from': 'host', 'backend': 'cuda'", "cpu", "cpu");
    CHECK_STATUS(DELETE("/v1/arrays/a"), 204);
    CHECK_INT(device_memory_used(), 0);

    driver->is_full = true;
    CHECK_PROBLEM(PUT("/v1/arrays/b?device=cuda:0", "[1]"), 507, "out_of_memory", "cuMemAlloc");
}

static void create_four(void)
{
    static const char *const names[] = {"gpu", "far", "host", "other"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        DELETE(test_format("/v1/arrays/%s", names[i]));
    create("gpu", "{'shape': ['inf', 2], 'data': [[1, 2], [3, 4]], 'device': 'cuda:0'}");
    create("far", "{'data': [[5, 6], [7, 8]], 'device': 'cuda:1'}");
    create("host", "[[9, 10], [11, 12]]");
    create("other", "[[13, 14], [15, 16]]");
}

static const char *state_of_four(void)
{
    return test_format("%s %s %s %s", GET("/v1/arrays/gpu/data")->body,
                       GET("/v1/arrays/far/data")->body, GET("/v1/arrays/host/data")->body,
                       GET("/v1/arrays/other/data")->body);
}

/* Whichever of the driver's calls fails, the request does all that it should, or nothing. */
static void check_each_failure(const char *method, const char *path, const char *body)
{
    struct request request = {.method = method, .path = path, .body = body};
    create_four();
    const char *before = state_of_four();
    CHECK_STATUS(client_send(&request), 200);
    const char *after = state_of_four();
    long failures = 0;
    create_four();
    for (long call = 1, reached = true; reached; call++) {
        int64_t used = device_memory_used();
        driver->failing_call = driver->calls + call;
        const struct reply *reply = client_send(&request);
        reached = driver->calls >= driver->failing_call;
        driver->failing_call = 0;
        failures += reached;
        CHECK_TEXT(state_of_four(), reply->status == 200 ? after : before);
        if (reply->status == 200)
            create_four();
        else
            REQUIRE(CHECK_PROBLEM(reply, 500, "device_failed", "cuda:") &&
                    CHECK_INT(device_memory_used(), used));
    }
    CHECK(failures >= 6);
}

TEST(a_failure_changes_nothing)
{
    start("");
    check_each_failure("PUT", "/v1/arrays/gpu", "{'shape': [3], 'device': 'cuda'}");
    check_each_failure("PUT", "/v1/arrays/gpu?device=cuda&order=F", "[[0, 1], [2, 3]]");
    check_each_failure("PUT", "/v1/arrays/gpu/data?slice=:,1", "[20, 21]");
    check_each_failure("GET", "/v1/arrays/gpu/data?transpose=1,0", NULL);
    check_each_failure("POST", "/v1/arrays/gpu/extract", "{'index': [1, 1]}");
    check_each_failure("POST", "/v1/arrays/gpu/insert", "{'index': [1, 1], 'value': 0}");
    check_each_failure("POST", "/v1/arrays/gpu/append", "[20, 21]");
    check_each_failure("POST", "/v1/copy",
                       "{'backend': 'cuda', 'copies': ["
                       " {'from': 'other', 'to': 'host', 'to_ops': [{'op': 'transpose'}]},"
                       " {'from': 'gpu', 'to': 'other', 'to_ops': [{'op': 'slice', 'index': '1'}],"
                       "  'from_ops': [{'op': 'slice', 'index': '0'}]},"
                       " {'from': 'host', 'to': 'far', 'to_ops': [{'op': 'flip', 'axis': 0}]},"
                       " {'from': 'far', 'to': 'gpu', 'to_ops': []}]}");
}

static void lose_device(void)
{
    driver->stays_failed = true;
    driver->failing_call = driver->calls + 1;
}

TEST(a_lost_device_cuts_its_reply_short_and_then_says_so)
{
    start("");
    put_counting_on_device("a", 4096, 1024);
    CHECK_INT(GET("/v1/arrays/a/data", .midway = lose_device)->status, 0);
    driver->failing_call = 0;
    CHECK_JSON(GET("/v1/status"), 200, "{'backends': [{}, {'lost': true}, {'lost': false}]}");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?format=raw"), 500, "device_failed", "cuda:0 is lost");
    CHECK_PROBLEM(GET("/v1/arrays/a/data?slice=0"), 500, "device_failed", "cuda:0 is lost");
    CHECK_JSON(PUT("/v1/arrays/a?device=cuda", "[1, 2]"), 200, "{'device': 'cuda:1'}");
    CHECK_INT(device_memory_used(), 0);
}

/* The reads of the host's array outnumber the event threads, so they reach each of them. */
TEST(a_stalled_device_holds_up_no_event_thread)
{
    start("");
    create("host", "[1, 2]");
    create("gpu", "{'data': [1, 2], 'device': 'cuda'}");
    driver->is_stalled = true;
    struct wire *reader = wire_open();
    wire_begin(reader, "GET /v1/arrays/gpu/data", "");
    while (!driver->waiting)
        usleep(1000);
    for (long i = 0; i < 2 * sysconf(_SC_NPROCESSORS_ONLN); i++)
        CHECK_DATA("host", "[1, 2]");
    CHECK_INT(device_memory_used(), 512);
    driver->is_stalled = false;
    CHECK_JSON(wire_reply(reader), 200, "{'data': [1, 2]}");
}
