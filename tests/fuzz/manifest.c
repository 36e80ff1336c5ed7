/*
 * State directories. The input is a manifest. Its checksums are filled in, so that mutations get
 * past them: the last line is added if there is none, and a buffer's "?" is replaced.
 *
 * A start must either be refused and leave the files alone, or give arrays that can be read,
 * written, saved and restored.
 */
#include "tests/api/driver.h"
#include "tests/api/scratch.h"
#include "tests/fuzz/fuzz.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The contents of data-1 and data-2. */
static const char data[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ\0\1";

static void write_line(FILE *out, const char *line, size_t length)
{
    char *mark = memchr(line, '?', length), *at;
    if (mark && strncmp(line, "buffer\t", strlen("buffer\t")) == 0) {
        strtoull(line + strlen("buffer\t"), &at, 10);
        size_t position = strtoull(at, &at, 10) % sizeof data, bytes = strtoull(at, &at, 10);
        fwrite(line, 1, (size_t)(mark - line), out);
        fprintf(out, "%016" PRIx64,
                XXH3_64bits(data + position, bytes % (sizeof data - position + 1)));
        length -= (size_t)(mark + 1 - line);
        line = mark + 1;
    }
    fwrite(line, 1, length, out);
}

static void write_files(const scratch *folder, const char *input, size_t length)
{
    char *manifest;
    size_t size;
    FILE *out = open_memstream(&manifest, &size);
    PROPERTY(out, "no memory for the manifest");
    for (const char *line = input, *end = input + length, *next; line < end; line = next) {
        next = ((const char *)memchr(line, '\n', (size_t)(end - line)) ?: end - 1) + 1;
        write_line(out, line, (size_t)(next - line));
    }
    fflush(out);
    if (!strstr(input, "\nend\t"))
        fprintf(out, "end\t%016" PRIx64 "\n", XXH3_64bits(manifest, size));
    fclose(out);
    scratch_write(folder, "manifest", manifest, size);
    scratch_write(folder, "data-1", data, sizeof data);
    scratch_write(folder, "data-2", data, sizeof data);
    free(manifest);
}

/* Returns the reply's status. */
static int call(api *service, const char *collection, const char *name, script_request request)
{
    driver_reply reply = driver_call_on(service, collection, name, request);
    const char *flaw = driver_find_flaw(&reply);
    PROPERTY(!flaw, "%s%s: %s: %.*s", name, request.target, flaw, (int)reply.body.length,
             reply.body.data);
    return reply.status;
}

static void use_array(api *service, const char *name)
{
    PROPERTY(call(service, "arrays", name, script_new("GET", "", "")) == 200, "%s is lost", name);
    call(service, "arrays", name, script_new("GET", "/data", ""));
    call(service, "arrays", name, script_new("POST", "/append", "[1, 0, 1, 0, 1, 0]"));
    call(service, "arrays", name, script_new("PUT", "/data?slice=...", "1"));
    call(service, "arrays", name, script_new("PUT", "/data", "[1, 0]"));
    call(service, "arrays", name, script_new("PUT", "/data", "[[1, 0]]"));
    call(service, "arrays", name, script_new("POST", "/truncate", "{\"length\": 1}"));
}

/* Returns the state that was saved. */
static uint64_t use_and_save(api *service)
{
    CONTEXT_FOR_SCOPE(cx);
    for (driver_name name = {""}; driver_next_group(service, &name);)
        PROPERTY(call(service, "groups", name.text, script_new("GET", "", "")) == 200,
                 "the group %s is lost", name.text);
    for (driver_name name = {""}; driver_next_array(service, &name);)
        use_array(service, name.text);
    PROPERTY(api_save(&cx, service), "%s", cx.message);
    return driver_state(service);
}

void fuzz_manifest(char *input, size_t length)
{
    CONTEXT_FOR_SCOPE(cx);
    SCRATCH_FOR_SCOPE(folder);
    api_options options = driver_small_service;
    options.state_dir = folder.path;
    write_files(&folder, input, length);
    uint64_t files = scratch_digest(&folder);
    api *service = driver_start(&cx, &options);
    if (!fuzz_outcome(&cx, service)) {
        PROPERTY(scratch_digest(&folder) == files, "the files changed, despite: %s", cx.message);
        return;
    }
    uint64_t state = use_and_save(service);
    api_free(service);
    service = driver_start(&cx, &options);
    PROPERTY(service, "what was saved is refused: %s", cx.message);
    PROPERTY(driver_state(service) == state, "other arrays came back");
    PROPERTY(driver_delete_all(service), "the store cannot be emptied");
    api_free(service);
}
