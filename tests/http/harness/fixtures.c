#include "tests/http/harness/fixtures.h"

#include <ftw.h>
#include <pthread.h>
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

const char *zeros(size_t bytes)
{
    return test_format("{'dtype': 'uint8', 'shape': [%zu]}", bytes);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void *path)
{
    CHECK(nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0);
}

const char *temporary_folder(void)
{
    char *path = test_format("/tmp/tensord-XXXXXX");
    REQUIRE(mkdtemp(path));
    test_defer(remove_folder, path);
    return path;
}

struct client {
    pthread_t thread;
    int number, rounds;
    void (*step)(int number, int round);
};

static void *run_client(void *argument)
{
    struct client *client = argument;
    for (int round = 0; round < client->rounds; round++)
        client->step(client->number, round);
    return NULL;
}

void run_clients(int count, void (*step)(int number, int round), int rounds)
{
    struct client *clients = test_allocate((size_t)count * sizeof *clients);
    for (int i = 0; i < count; i++) {
        clients[i] = (struct client){.number = i, .rounds = rounds, .step = step};
        if (pthread_create(&clients[i].thread, NULL, run_client, &clients[i]) != 0)
            abort();
    }
    for (int i = 0; i < count; i++)
        pthread_join(clients[i].thread, NULL);
}

int64_t memory_used(void)
{
    return reply_integer(GET("/v1/status"), "memory_used");
}

int64_t metric(const char *sample)
{
    const struct reply *reply = GET("/metrics");
    const char *label = test_format("\ntensord_%s ", with_double_quotes(sample));
    const char *line = CHECK_STATUS(reply, 200) ? strstr(reply->body, label) : NULL;
    return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

bool metric_reaches(const char *sample, int64_t lowest, int64_t highest)
{
    enum { TRIES = 2000, PAUSE_MICROSECONDS = 10000 };
    for (int i = 0; i < TRIES; i++) {
        int64_t value = metric(sample);
        if (lowest <= value && value <= highest)
            return true;
        usleep(PAUSE_MICROSECONDS);
    }
    return false;
}

bool memory_used_reaches(int64_t lowest, int64_t highest)
{
    return metric_reaches("memory_used_bytes{device='cpu'}", lowest, highest);
}
