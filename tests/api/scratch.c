#include "tests/api/scratch.h"

#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

scratch scratch_new(void)
{
    scratch self = {"/dev/shm/tensord-XXXXXX"};
    if (!mkdtemp(self.path))
        err(EXIT_FAILURE, "%s", self.path);
    return self;
}

static void list_files(const scratch *self, glob_t *files)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", self->path);
    glob(pattern, 0, NULL, files);
}

void scratch_remove(scratch *self)
{
    __attribute__((cleanup(globfree))) glob_t files;
    list_files(self, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        remove(files.gl_pathv[i]);
    remove(self->path);
}

void scratch_write(const scratch *self, const char *name, const void *bytes, size_t length)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", self->path, name);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, length, file) != length || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static uint64_t mix_file(uint64_t digest, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    char block[BUFSIZ];
    for (size_t got; (got = fread(block, 1, sizeof block, file));)
        digest = XXH3_64bits_withSeed(block, got, digest);
    fclose(file);
    return XXH3_64bits_withSeed(path, strlen(path), digest);
}

uint64_t scratch_digest(const scratch *self)
{
    __attribute__((cleanup(globfree))) glob_t files;
    list_files(self, &files);
    uint64_t digest = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        digest = mix_file(digest, files.gl_pathv[i]);
    return digest;
}
