/*
 * .safetensors files. An input that starts with { is a header, a line end and the elements, so that
 * mutations need not keep the header's length right. The oracle is jansson's tree of the header.
 */
#include "tests/fuzz/checkpoints.h"

#include <stdlib.h>
#include <string.h>

static size_t integer_at(const json_t *entry, const char *key, size_t place)
{
    return (size_t)json_integer_value(json_array_get(json_object_get(entry, key), place));
}

static void check_tensor(api *service, const char *key, const json_t *entry, api_bytes elements)
{
    size_t start = integer_at(entry, "data_offsets", 0), end = integer_at(entry, "data_offsets", 1);
    const char *dtype = json_string_value(json_object_get(entry, "dtype"));
    PROPERTY(dtype && start <= end && end <= elements.length, "took the member %s", key);
    driver_reply reply = checkpoints_read(service, key);
    if (checkpoints_was_skipped(&reply))
        return;
    PROPERTY(reply.body.length == end - start, "%s has %zu bytes", key, reply.body.length);
    for (size_t at = start; at < end; at++)
        PROPERTY(reply.body.data[at - start] ==
                     (strcmp(dtype, "BOOL") == 0 ? elements.data[at] != 0 : elements.data[at]),
                 "byte %zu is wrong in %s", at, key);
}

static void check(api *service, api_bytes file)
{
    JANSSON_FOR_SCOPE;
    uint64_t length;
    memcpy(&length, file.data, sizeof length);
    if (length > file.length - sizeof length) {
        PROPERTY(file.data[0] == 'P', "took a header that is cut short, and no .npz");
        return;
    }
    json_error_t error;
    const char *text = file.data + sizeof length, *key;
    json_t *header = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error),
           *entry;
    /* A member that is skipped may repeat a key. */
    if (!header && json_error_code(&error) == json_error_duplicate_key)
        return;
    PROPERTY(json_is_object(header), "took a header that is not JSON: %s", error.text);
    api_bytes elements = {text + length, file.length - sizeof length - length};
    json_object_foreach (header, key, entry)
        if (strcmp(key, "__metadata__") != 0 && strlen(key) < STORE_LONGEST_NAME / 2)
            check_tensor(service, key, entry, elements);
}

void fuzz_safetensors(char *input, size_t length)
{
    if (input[0] != '{') {
        checkpoints_try((api_bytes){input, length}, check);
        return;
    }
    uint64_t header_length = strcspn(input, "\n");
    const char *elements = input + header_length + (header_length < length);
    char *file = malloc(sizeof header_length + length);
    PROPERTY(file, "no memory for the file");
    char *end = mempcpy(file, &header_length, sizeof header_length);
    end = mempcpy(end, input, header_length);
    end = mempcpy(end, elements, (size_t)(input + length - elements));
    checkpoints_try((api_bytes){file, (size_t)(end - file)}, check);
    free(file);
}
