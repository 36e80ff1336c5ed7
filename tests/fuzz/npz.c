/*
 * .npz files. An input that does not start with PK has a member on each line, as "name|dict of the
 * header|elements" or as "name|contents". It is zipped here, so that mutations get past checksums.
 * Each member must come out as it does when it is sent by itself.
 */
#include "tests/fuzz/checkpoints.h"

#include <stdlib.h>
#include <string.h>
#include <zip.h>

enum { LONGEST_FILE = 256 << 10 };

/* One that is skipped leaves its key to any other member that has the same. */
static void check_member(api *service, const char *key, api_bytes contents, bool has_others)
{
    driver_reply stored = checkpoints_read(service, key);
    script_request request = script_upload("/v1/convert?format=raw", contents);
    request.method = "POST";
    driver_reply alone = driver_receive(driver_send(service, &request));
    bool is_npy = tl_npy_has_magic(contents.data, contents.length);
    PROPERTY(is_npy && alone.status == 200
                 ? stored.status == 200 && stored.body_digest == alone.body_digest
                 : checkpoints_was_skipped(&stored) || has_others || alone.status == 507,
             "%s gets %d, but %d by itself", key, stored.status, alone.status);
}

static void check(api *service, api_bytes file)
{
    static char contents[LONGEST_FILE];
    zip_source_t *source = zip_source_buffer_create(file.data, file.length, false, NULL);
    zip_t *archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    PROPERTY(archive || memchr(file.data, '{', file.length), "took what is in neither format");
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)i, 0), *suffix = strrchr(name, '.');
        char key[STORE_LONGEST_NAME / 2];
        if (!suffix || strcmp(suffix, ".npy") != 0 || strstr(name, "__MACOSX/") ||
            snprintf(key, sizeof key, "%.*s", (int)(suffix - name), name) >= (int)sizeof key)
            continue;
        zip_file_t *member = zip_fopen_index(archive, (zip_uint64_t)i, 0);
        PROPERTY(member, "%s cannot be opened", name);
        zip_int64_t length = zip_fread(member, contents, sizeof contents);
        zip_fclose(member);
        if (length >= 0 && length < LONGEST_FILE)
            check_member(service, key, (api_bytes){contents, (size_t)length},
                         zip_get_num_entries(archive, 0) > 1);
    }
    archive ? zip_discard(archive) : zip_source_free(source);
}

static void add_member(zip_t *archive, char *line, size_t length)
{
    char *contents = line, *name = strsep(&contents, "|"), *bytes;
    size_t size;
    if (!contents)
        return;
    FILE *out = open_memstream(&bytes, &size);
    PROPERTY(out, "no memory for a member");
    char *elements = strchr(contents, '|');
    if (elements) {
        uint16_t header_length = (uint16_t)(elements - contents);
        fwrite("\x93NUMPY\1", 1, sizeof "\x93NUMPY\1", out);
        fwrite(&header_length, sizeof header_length, 1, out);
        fwrite(contents, 1, header_length, out);
        contents = elements + 1;
    }
    fwrite(contents, 1, (size_t)(line + length - contents), out);
    fclose(out);
    zip_source_t *source = zip_source_buffer(archive, size ? bytes : NULL, size, true);
    if (size == 0) /* libzip takes over only a block that has contents */
        free(bytes);
    zip_int64_t index = zip_file_add(archive, name, source, 0);
    if (index < 0)
        zip_source_free(source);
    else
        zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0);
}

static api_bytes zip_lines(char *input, size_t length)
{
    static char file[LONGEST_FILE];
    zip_source_t *source = zip_source_buffer_create(NULL, 0, false, NULL);
    zip_t *archive = zip_open_from_source(source, ZIP_TRUNCATE, NULL);
    PROPERTY(archive, "no memory for the file");
    zip_source_keep(source);
    for (char *line = input, *end; line < input + length; line = end + 1) {
        end = memchr(line, '\n', (size_t)(input + length - line)) ?: input + length;
        *end = '\0';
        add_member(archive, line, (size_t)(end - line));
    }
    if (zip_close(archive) != 0)
        zip_discard(archive);
    zip_int64_t size =
        zip_source_open(source) == 0 ? zip_source_read(source, file, sizeof file) : 0;
    zip_source_free(source);
    return (api_bytes){file, size < 0 ? 0 : (size_t)size};
}

void fuzz_npz(char *input, size_t length)
{
    bool is_zipped = strncmp(input, "PK", strlen("PK")) == 0;
    checkpoints_try(is_zipped ? (api_bytes){input, length} : zip_lines(input, length), check);
}
