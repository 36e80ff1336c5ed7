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
