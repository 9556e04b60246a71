// Blocks of a world's samples, for the meshers.
#include "world/world.h"

#include "base/options.h"
#include "mesh/block.h"
#include "stream/coarse.h"
#include "surface/cells.h"

#include <karst/surface.h>

// The chunks under a block, with a reference to each.
typedef struct snapshot {
    int32_t level;
    karst_box extent;
    ARRAY(const karst_chunk *) chunks;
    karst_looks *looks;
} snapshot;

void karst_sampling_init(karst_sampling *sampling, size_t size) {
    const karst_sampling defaults = {.region = box_everywhere()};
    karst_options_write(sampling, size, &defaults, sizeof defaults);
}

static karst_result check_block(const karst_sampling *sampling, const karst_samples *samples) {
    karst_block block;
    TRY(karst_block_describe(&block, samples));
    if ((block.origin[0] | block.origin[1] | block.origin[2]) & ((1 << block.level) - 1)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the block's origin is %d,%d,%d, and at level %d must be a multiple of %d",
                    block.origin[0], block.origin[1], block.origin[2], block.level,
                    1 << block.level);
    }
    REQUIRE(sampling->materials);
    uint64_t count = box_volume(samples_cells(samples));
    if (count > sampling->capacity) {
        return FAIL(KARST_ERROR_LIMIT, "the block has %llu samples, and the buffers hold %zu",
                    (unsigned long long)count, sampling->capacity);
    }
    return KARST_OK;
}

static void retain_resident(karst_store *store, snapshot *taken) {
    karst_read_lock(&store->view);
    FOR_EACH_IN_BOX (at, taken->extent) {
        const karst_chunk *chunk = store_find(store, chunk_key(at, taken->level));
        taken->chunks.items[taken->chunks.count++] = chunk ? karst_chunk_retain(chunk) : NULL;
    }
    taken->looks = karst_looks_copy(store, false);
    karst_read_unlock(&store->view);
}

static karst_result make_coarse(karst_world *world, karst_chunk_key key,
                                const karst_chunk **chunk) {
    karst_writer *writer;
    karst_chunk *made = NULL;
    TRY(karst_writer_create(&world->heap, &writer));
    karst_result result = karst_coarse_make(&world->residency, key, writer, &made);
    karst_writer_destroy(writer);
    *chunk = made;
    return result;
}

static karst_result take(karst_world *world, bool load_first, snapshot *taken,
                         karst_claims *claims) {
    TRY(ARRAY_RESERVE(&world->heap, &taken->chunks, (size_t)box_volume(taken->extent)));
    if (load_first && taken->level == 0) {
        TRY(karst_world_claim_box(world, claims, box_scale(taken->extent, KARST_CHUNK_SIZE)));
    }
    retain_resident(&world->store, taken);
    if (!taken->looks) {
        return FAIL_MEMORY();
    }
    FOR_EACH_IN_BOX (at, taken->extent) {
        karst_chunk_key key = chunk_key(at, taken->level);
        const karst_chunk **chunk = &taken->chunks.items[box_index(taken->extent, at)];
        if (!*chunk) {
            TRY(load_first ? make_coarse(world, key, chunk) : karst_fail_not_loaded(key));
        }
    }
    return KARST_OK;
}

static void read_block(const karst_chunk_grid *grid, karst_box part, karst_sampling *sampling,
                       karst_samples *samples) {
    karst_cell_arrays arrays = {samples_cells(samples), sampling->materials, sampling->distances,
                                sampling->fills};
    karst_contents found = karst_cells_survey(grid, part);
    bool has_air = found.has_air || !box_covers(part, arrays.cells);
    sampling->has_distances = found.has_distances;
    sampling->is_uniform = !(has_air && found.has_solid) && !found.has_materials &&
                           !found.has_distances && !found.has_fills;
    sampling->material = sampling->is_uniform ? found.material : KARST_AIR;
    if (sampling->is_uniform && sampling->skip_uniform) {
        samples->materials.data = samples->distances.data = samples->fills.data = NULL;
        return;
    }
    karst_cells_read(grid, part, &arrays);
    karst_cells_close(part, &arrays);
    karst_cells_lend(&arrays, samples);
}

karst_result karst_world_sample(karst_world *world, karst_sampling *sampling,
                                karst_samples *samples) {
    REQUIRE(world);
    karst_sampling asked = karst_sampling_defaults();
    karst_samples block = karst_samples_defaults();
    TRY(karst_options_read(&asked, sizeof asked, sampling, "karst_sampling"));
    TRY(karst_options_read(&block, sizeof block, samples, "karst_samples"));
    TRY(check_block(&asked, &block));
    karst_box region = box_intersection(asked.region, world->store.bounds);
    karst_box part = box_intersection(samples_cells(&block), box_coarsen(region, block.level));
    snapshot taken = {.level = block.level, .extent = box_coarsen(part, CHUNK_SHIFT)};
    karst_claims claims = {0};
    karst_result result = take(world, asked.load_first, &taken, &claims);
    karst_world_unclaim(world, &claims);
    if (result == KARST_OK) {
        read_block(&(karst_chunk_grid){taken.extent, taken.chunks.items, taken.looks, false}, part,
                   &asked, &block);
        karst_options_write(sampling, sampling->size, &asked, sizeof asked);
        karst_options_write(samples, samples->size, &block, sizeof block);
    }
    for (size_t i = 0; i < taken.chunks.count; i++) {
        karst_chunk_release(taken.chunks.items[i]);
    }
    ARRAY_RELEASE(&world->heap, &taken.chunks);
    karst_looks_release(world->store.heap, taken.looks);
    return result;
}
