/* Modules. A kernel must be in the image that nvcc made, and runs from the same source. */
#include "lib/copy/gpu/kernels.h"
#include "tests/gpu/double/double.h"

#include <stdio.h>
#include <string.h>

struct CUfunc_st {
    const char *name;
    enum { ROWS, TILES, WINDOWS, PATCHES, LISTED } kind;
    bool converts;
};

static struct CUfunc_st kernels[] = {
    {"copy_rows", ROWS, false},       {"convert_rows", ROWS, true},
    {"copy_tiles", TILES, false},     {"convert_tiles", TILES, true},
    {"copy_windows", WINDOWS, false}, {"copy_patches", PATCHES, false},
    {"copy_listed", LISTED, false},
};

struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct CUmod_st {
    const struct fatbin_header *image;
    struct CUfunc_st functions[sizeof kernels / sizeof *kernels];
};

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER();
    INSIST((uintptr_t)image % 8 == 0 && ((const struct fatbin_header *)image)->magic == 0xBA55ED50);
    *module = (CUmodule)object_new(MODULE, sizeof **module)->bytes;
    (*module)->image = image;
    memcpy((*module)->functions, kernels, sizeof kernels);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    LOCK_FOR_SCOPE(&driver_lock);
    object_free(MODULE, hmod);
    return next_outcome();
}

/* A launch copies as many bytes of each argument as the PTX declares. */
static void check_parameters(const struct fatbin_header *image, const char *name)
{
    char entry[64], job[96];
    snprintf(entry, sizeof entry, ".entry %s(", name);
    snprintf(job, sizeof job, ".param .align 8 .b8 %s_param_2[%zu]\n)", name,
             sizeof(struct gpu_job));
    const char *start = memmem(image, image->size, entry, strlen(entry));
    const char *last = memmem(image, image->size, job, strlen(job));
    INSIST(start && last > start);
    int pointers = 0;
    for (const char *at = start; (at = strstr(at + 1, ".param ")) < last; pointers++)
        INSIST(strncmp(at, ".param .u64 ", strlen(".param .u64 ")) == 0);
    INSIST(pointers == 2);
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER();
    object_holding(MODULE, hmod, sizeof *hmod);
    check_parameters(hmod->image, name);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        *hfunc = &hmod->functions[i];
        if (strcmp(kernels[i].name, name) == 0)
            return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

static void run_block(CUfunction kernel, uint32_t block, uint8_t *to, const uint8_t *from,
                      const struct gpu_job *job)
{
    struct gpu_tile tile;
    uint32_t first = cuda_double_control()->miscopies != 0;
    if (kernel->kind == PATCHES) {
        memset(&tile, 0xA5, sizeof tile);
        for (uint32_t thread = 0; thread < GPU_THREADS; thread++)
            patch_prepare(job, &tile, block, thread);
        for (uint32_t thread = 0; thread < GPU_THREADS; thread++)
            patch_load(job, &tile, from, thread);
    } else if (kernel->kind == TILES) {
        memset(&tile, 0xA5, sizeof tile);
        for (uint32_t thread = 0; thread < GPU_THREADS; thread++)
            tile_prepare(job, &tile, block, thread);
        for (uint32_t thread = 0; thread < GPU_THREADS; thread++)
            tile_load(job, &tile, from, block, thread);
    }
    for (uint32_t thread = GPU_THREADS; thread-- > first;) {
        if (kernel->kind == TILES)
            tile_store(job, to, &tile, block, thread, kernel->converts);
        else if (kernel->kind == PATCHES)
            patch_store(job, to, &tile, thread);
        else if (kernel->kind == WINDOWS)
            move_windows(job, to, from, block, thread);
        else if (kernel->kind == ROWS)
            move_rows(job, to, from, block, thread, kernel->converts);
        else
            move_listed(job, to, from, block, thread);
    }
}

/* Blocks and threads run last to first, since nothing may depend on their order. */
void run_kernel(CUfunction kernel, unsigned blocks, char *to, const char *from,
                const struct gpu_job *job)
{
    while (blocks--)
        run_block(kernel, blocks, (uint8_t *)to, (const uint8_t *)from, job);
}
