#include "tests/http/harness/fixtures.h"

#include <string.h>
#include <unistd.h>

#include "tests/support/test.h"

uint32_t *counting(size_t count)
{
    uint32_t *numbers = test_allocate(count * sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = (uint32_t)i;
    return numbers;
}

struct bytes npy_file(const char *header, const void *data, size_t size)
{
    static const char magic[8] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0};
    const char *line = test_format("%s\n", header);
    uint16_t length = (uint16_t)strlen(line);
    struct bytes file = {.size = sizeof magic + sizeof length + length + size};
    file.data = test_allocate(file.size);
    char *end = mempcpy(file.data, magic, sizeof magic);
    end = mempcpy(end, &length, sizeof length);
    end = mempcpy(end, line, length);
    memcpy(end, data, size);
    return file;
}

const char *repeated(const char *item, const char *separator, size_t count)
{
    char *text = test_allocate((strlen(item) + strlen(separator)) * count + 1), *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), item);
    return text;
}

const char *create(const char *name, const char *json)
{
    const struct reply *reply = PUT(test_format("/v1/arrays/%s", name), json);
    CHECK_STATUS(reply, 201);
    return reply_header(reply, "ETag");
}

const struct reply *put_counting(const char *name, size_t rows, size_t columns)
{
    return PUT(test_format("/v1/arrays/%s?dtype=uint32&shape=%zu,%zu", name, rows, columns),
               counting(rows * columns), rows * columns * sizeof(uint32_t), {BINARY});
}

bool is_transposed_counting(const struct reply *reply, size_t rows, size_t columns)
{
    const uint32_t *element = (const uint32_t *)reply->body;
    if (reply->status != 200 || reply->size != rows * columns * sizeof *element)
        return false;
    for (size_t column = 0; column < columns; column++)
        for (size_t row = 0; row < rows; row++)
            if (*element++ != row * columns + column)
                return false;
    return true;
}

const char *etag_of(const char *name)
{
    return reply_header(GET(test_format("/v1/arrays/%s", name)), "ETag");
}

int64_t memory_used(void)
{
    return reply_integer(GET("/v1/status"), "memory_used");
}

bool memory_used_reaches(int64_t lowest, int64_t highest)
{
    enum { TRIES = 1000, PAUSE_MICROSECONDS = 10000 };
    for (int i = 0; i < TRIES; i++) {
        int64_t used = memory_used();
        if (lowest <= used && used <= highest)
            return true;
        usleep(PAUSE_MICROSECONDS);
    }
    return false;
}
