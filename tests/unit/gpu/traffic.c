#include "tests/unit/gpu/traffic.h"

#include "lib/copy/gpu/kernels.h"
#include "tests/support/test.h"

#include <sys/param.h>

enum { WARP = GPU_WARP, SECTOR = 32, BANKS = 32, SAMPLED_BLOCKS = 40, IDLE = -1 };

struct tally {
    double wanted_bytes, sectors, least_passes, passes;
};

/* Whether no earlier lane has an address in the same unit of memory. */
static bool is_first_in_unit(const int64_t *addresses, int lane, int unit)
{
    for (int other = 0; other < lane; other++)
        if (addresses[other] != IDLE && addresses[other] / unit == addresses[lane] / unit)
            return false;
    return addresses[lane] != IDLE;
}

static void count_sectors(struct tally *tally, const int64_t addresses[WARP], uint32_t size)
{
    for (int lane = 0; lane < WARP; lane++) {
        tally->wanted_bytes += addresses[lane] == IDLE ? 0 : size;
        tally->sectors += is_first_in_unit(addresses, lane, SECTOR);
    }
}

/* Wide words are served to half or a quarter of a warp at a time. */
static void count_passes(struct tally *tally, const int64_t places[WARP], uint32_t size)
{
    int together = MIN(WARP, BANKS * GPU_BANK / (int)size);
    for (const int64_t *group = places; group < places + WARP; group += together) {
        int words[BANKS] = {0}, most = 0;
        for (int lane = 0; lane < together; lane++) {
            if (!is_first_in_unit(group, lane, GPU_BANK))
                continue;
            int in_bank = ++words[group[lane] / GPU_BANK % BANKS];
            most = MAX(most, in_bank);
        }
        tally->least_passes += most > 0;
        tally->passes += most;
    }
}

static int64_t address_of(const struct gpu_batch *batch, const struct gpu_job *job, int side)
{
    return batch->is_inside[0] ? batch_address(batch, job, side, 0) : IDLE;
}

/* One access of a warp, whose first thread has the word that begins at `first`. */
static void count_tile_access(struct tally *tally, const struct gpu_job *job,
                              const struct gpu_tile *tile, int side, uint32_t block, uint32_t first)
{
    const struct gpu_side *own = &job->sides[side];
    uint32_t element = job->sides[GPU_FROM].element, size = side == GPU_TO ? element : own->word;
    int64_t addresses[WARP], places[WARP];
    for (uint32_t lane = 0; lane < WARP; lane++) {
        struct gpu_batch batch;
        tile_locate(&batch, job, tile, side, block, first + lane * own->per_word);
        addresses[lane] = address_of(&batch, job, side);
    }
    count_sectors(tally, addresses, own->word);
    for (uint32_t part = 0; part < (side == GPU_TO ? own->per_word : 1); part++) {
        for (uint32_t lane = 0; lane < WARP; lane++) {
            uint32_t position = first + lane * own->per_word + part;
            uint32_t place = side == GPU_TO ? tile_place(job, position) : position * element;
            place = tile_swizzle(job, place) / size * size;
            places[lane] = addresses[lane] == IDLE ? IDLE : (int64_t)place;
        }
        count_passes(tally, places, size);
    }
}

static void count_tile(struct tally *tally, const struct gpu_job *job, int side, uint32_t block)
{
    struct gpu_tile tile;
    for (uint32_t thread = 0; thread < GPU_THREADS; thread++)
        tile_prepare(job, &tile, block, thread);
    for (uint32_t first = 0; first < tile_elements(job); first += WARP * job->sides[side].per_word)
        count_tile_access(tally, job, &tile, side, block, first);
}

static void count_rows(struct tally *tally, const struct gpu_job *job, int side, uint32_t block)
{
    for (uint32_t first = 0; first < GPU_THREADS * GPU_BATCH; first += WARP) {
        int64_t addresses[WARP];
        for (uint32_t lane = 0; lane < WARP; lane++) {
            struct gpu_batch batch;
            rows_locate(&batch, job, block, first + lane);
            addresses[lane] = address_of(&batch, job, side);
        }
        count_sectors(tally, addresses, job->sides[side].word);
    }
}

double patch_banks(uint32_t element)
{
    struct tally tally = {0};
    uint32_t per_word = GPU_WIDEST / element, leads[GPU_TILE_BYTES / GPU_LINE * 2];
    for (size_t column = 0; column < COUNT_OF(leads); column++)
        leads[column] = (uint32_t)test_random_between(0, per_word - 1);
    for (uint32_t access = 0; access < GPU_THREADS * GPU_BATCH / WARP * per_word; access++) {
        int64_t places[WARP];
        for (uint32_t lane = 0; lane < WARP; lane++) {
            struct gpu_slot slot = patch_slot(access / per_word * WARP + lane, element);
            places[lane] = patch_place(slot, leads[slot.column], access % per_word, element);
        }
        count_passes(&tally, places, element);
    }
    return tally.least_passes / tally.passes;
}

struct traffic traffic_of(const struct gpu_launch *launch)
{
    bool has_tiles = launch->kernel == GPU_COPY_TILES || launch->kernel == GPU_CONVERT_TILES;
    struct traffic traffic;
    for (int side = 0; side < 2; side++) {
        struct tally tally = {0};
        for (int i = 0; i < SAMPLED_BLOCKS; i++)
            (has_tiles ? count_tile : count_rows)(
                &tally, &launch->job, side, (uint32_t)test_random_between(0, launch->blocks - 1));
        traffic.sectors[side] = tally.wanted_bytes / (tally.sectors * SECTOR);
        traffic.banks[side] = has_tiles ? tally.least_passes / tally.passes : 1;
    }
    const struct gpu_side *sides = launch->job.sides;
    double elements = (double)sides[GPU_TO].volume * (has_tiles ? sides[GPU_FROM].volume : 1);
    traffic.filled = elements * sides[GPU_FROM].element / launch->blocks / GPU_TILE_BYTES;
    return traffic;
}
