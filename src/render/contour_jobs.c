// Handing the chunks that wait for contours to the GPU, with the room that their lattices need.
#include "base/error.h"
#include "render/renderer.h"

#include <contour_build_comp.h>
#include <contour_stock_comp.h>
#include <contour_survey_comp.h>

#include <stdlib.h>

enum {
    SLOTS_UNITS = CHUNK_BRICKS * sizeof(uint32_t) / BRICK_ALIGNMENT,
    SLAB_LATTICES = 2 * SURVEY_GROUP,
    SLAB_UNITS = SLAB_LATTICES * (LATTICE_BYTES / BRICK_ALIGNMENT),
    SPARE_LATTICES = 4096, // Beyond those that are expected.
    BATCH_JOBS = 64,       // Their bricks fit in the least size of dispatch that Vulkan allows.
    TASKS_HEAD_BYTES = 3 * sizeof(uint32_t),
    // A frame's share of stale bricks, of which about a quarter hold a surface.
    EDITED_BRICKS = 64 * CHUNK_BRICKS,
    LOADED_BRICKS = 16 * CHUNK_BRICKS,
    LOADED_BRICKS_IN_SOFTWARE = CHUNK_BRICKS,
};

#define RANK_LOADED 0x80000000U

uint64_t karst_contours_bytes(const karst_mirror *mirror) {
    const karst_contours *contours = &mirror->contours;
    uint64_t units =
        contours->slabs.count * SLAB_UNITS + (contours->windows ? mirror->window_entries : 0);
    for (size_t i = 0; i < contours->chunks.count; i++) {
        units +=
            ((const contour_chunk *)map_value_at(&contours->chunks, i))->slots ? SLOTS_UNITS : 0;
    }
    return units * BRICK_ALIGNMENT;
}

// A surface also reaches into some uniform bricks: a twentieth as many again in caves, and
// as many again on a rough floor that lies between two layers of them.
static uint32_t expected_lattices(const karst_chunk *chunk) {
    uint32_t mixed = 0;
    for (uint32_t i = 0; i < CHUNK_BRICKS && !chunk_is_uniform(chunk); i++) {
        mixed += (chunk->slots[i] & SLOT_MIXED) != 0;
    }
    return MIN(mixed + mixed / 8 + 8, CHUNK_BRICKS);
}

static uint32_t pack_place(karst_int3 brick) {
    return (uint32_t)(brick.x | brick.y << 4 | brick.z << 8);
}

static karst_result add_job(karst_renderer *renderer, karst_chunk_key key,
                            const contour_chunk *chunk, uint32_t flags) {
    karst_mirror *mirror = &renderer->mirror;
    karst_box stale = flags ? ALL_BRICKS : chunk->stale;
    karst_int3 origin = int3_shift_down(renderer->views[0].frame.origin, CHUNK_SHIFT + key.level);
    // A chunk that retires may lie far outside frame space.
    karst_int3 place = flags & JOB_RETIRES ? origin : chunk_key_place(key);
    return ARRAY_APPEND(
        mirror->heap, &mirror->contours.jobs,
        (contour_job){
            .corner = int3_scale(int3_subtract(place, origin), KARST_CHUNK_SIZE << key.level),
            .level = (uint32_t)key.level,
            .entry = window_entry(&mirror->windows[key.level], chunk_key_place(key)),
            .slots = pool_range_of(&mirror->pool, chunk->slots)->offset,
            .low = pack_place(stale.min) | flags,
            .high = pack_place(stale.max),
        });
}

static contour_arguments arguments_of(const karst_contours *contours) {
    return (contour_arguments){.jobs = contours->job_room.address,
                               .tasks = contours->tasks.address,
                               .spares = contours->spares.address};
}

// Lattices take at most a quarter of the pool. A brick that finds no room stays cubes.
static karst_result stock_up(karst_renderer *renderer) {
    karst_mirror *mirror = &renderer->mirror;
    karst_contours *contours = &mirror->contours;
    size_t most = mirror->capacity / 4 / SLAB_UNITS;
    if (contours->slabs.count == 0) {
        TRY(karst_gpu_provide(mirror->gpu, &contours->spares,
                              (1 + most * SLAB_LATTICES) * sizeof(uint32_t), "the contours"));
        karst_gpu_clear(mirror->gpu, contours->spares.buffer, 0, sizeof(uint32_t));
        karst_gpu_barrier(mirror->gpu);
    }
    uint32_t lattices = contours->lattices + MIN(contours->lattices, SPARE_LATTICES);
    while (contours->slabs.count < MIN(groups(lattices, SLAB_LATTICES), most)) {
        pool_block slab = 0;
        TRY(ARRAY_RESERVE(mirror->heap, &contours->slabs, contours->slabs.count + 1));
        TRY(karst_pool_take(&mirror->pool, SLAB_UNITS, &slab));
        if (!slab) {
            break;
        }
        contours->slabs.items[contours->slabs.count++] = slab;
        contour_arguments arguments = arguments_of(contours);
        arguments.slab = pool_range_of(&mirror->pool, slab)->offset;
        TRY(karst_gpu_run(mirror->gpu, &(gpu_dispatch){SHADER(contour_stock), ARGUMENTS(arguments),
                                                       .groups = {SLAB_LATTICES / SURVEY_GROUP},
                                                       .overlaps = true}));
    }
    return KARST_OK;
}

static karst_result run_batch(karst_renderer *renderer, const contour_job *jobs, uint32_t count) {
    karst_gpu *gpu = renderer->gpu;
    karst_contours *contours = &renderer->mirror.contours;
    static const uint32_t no_tasks[] = {0, 1, 1};
    TRY(karst_gpu_write(gpu, contours->job_room.buffer, 0, jobs, count * sizeof *jobs));
    TRY(karst_gpu_write(gpu, contours->tasks.buffer, 0, no_tasks, sizeof no_tasks));
    karst_gpu_barrier(gpu);
    contour_arguments arguments = arguments_of(contours);
    TRY(karst_gpu_run(gpu,
                      &(gpu_dispatch){SHADER(contour_survey), ARGUMENTS(arguments),
                                      .constants = {WALK_CONSTANTS(renderer)}, .groups = {count}}));
    return karst_gpu_run(gpu, &(gpu_dispatch){SHADER(contour_build), ARGUMENTS(arguments),
                                              .constants = {WALK_CONSTANTS(renderer),
                                                            renderer->mirror.store->is_smooth},
                                              .indirect = contours->tasks.buffer});
}

static karst_result run_jobs(karst_renderer *renderer) {
    karst_contours *contours = &renderer->mirror.contours;
    if (contours->jobs.count == 0) {
        return KARST_OK;
    }
    TRY(karst_gpu_provide(renderer->gpu, &contours->job_room, BATCH_JOBS * sizeof(contour_job),
                          "the contours"));
    TRY(karst_gpu_provide(renderer->gpu, &contours->tasks,
                          TASKS_HEAD_BYTES + sizeof(uint32_t) * BATCH_JOBS * CHUNK_BRICKS,
                          "the contours"));
    TRY(stock_up(renderer));
    for (size_t first = 0; first < contours->jobs.count; first += BATCH_JOBS) {
        TRY(run_batch(renderer, contours->jobs.items + first,
                      (uint32_t)MIN(contours->jobs.count - first, BATCH_JOBS)));
    }
    contours->jobs.count = 0;
    return KARST_OK;
}

static int by_rank(const void *a, const void *b) {
    uint32_t first = ((const contour_turn *)a)->rank, second = ((const contour_turn *)b)->rank;
    return COMPARE(first, second);
}

// Retires the waiting chunks that are no longer wanted, and gives the others their turns.
static karst_result take_turns(karst_renderer *renderer) {
    karst_mirror *mirror = &renderer->mirror;
    karst_contours *contours = &mirror->contours;
    TRY(ARRAY_RESERVE(mirror->heap, &contours->turns, contours->waiting));
    contours->turns.count = 0;
    for (size_t i = contours->chunks.count; i-- > 0;) {
        karst_chunk_key key = *(const karst_chunk_key *)map_key_at(&contours->chunks, i);
        const contour_chunk *chunk = map_value_at(&contours->chunks, i);
        if (chunk->waiting && karst_contours_want(mirror, key)) {
            contours->turns.items[contours->turns.count++] = (contour_turn){
                key, karst_contours_distance(contours, key) | (chunk->edited ? 0 : RANK_LOADED)};
        } else if (chunk->waiting) {
            TRY(chunk->slots ? add_job(renderer, key, chunk, JOB_RETIRES) : KARST_OK);
            karst_pool_give_back(&mirror->pool, chunk->slots);
            contours->lattices -= chunk->lattices;
            contours->waiting--;
            karst_map_remove(&contours->chunks, &key);
        }
    }
    qsort(contours->turns.items, contours->turns.count, sizeof(contour_turn), by_rank);
    return KARST_OK;
}

// Adds its stale bricks to `spent`. In a pool with no room for its slots, it stays cubes.
static karst_result refresh(karst_renderer *renderer, karst_chunk_key key, uint64_t *spent) {
    karst_mirror *mirror = &renderer->mirror;
    karst_contours *contours = &mirror->contours;
    contour_chunk *chunk = karst_map_find(&contours->chunks, &key);
    bool is_new = !chunk->slots;
    if (is_new && karst_contours_may_have_surface(mirror, key)) {
        TRY(karst_pool_take(&mirror->pool, SLOTS_UNITS, &chunk->slots));
    }
    uint32_t lattices = 0;
    if (chunk->slots) {
        TRY(add_job(renderer, key, chunk, is_new ? JOB_IS_NEW : 0));
        *spent += box_volume(is_new ? ALL_BRICKS : chunk->stale);
        lattices = expected_lattices(mirror_find(mirror, key)->chunk);
    }
    contours->lattices += lattices - chunk->lattices;
    contours->waiting--;
    *chunk = (contour_chunk){.slots = chunk->slots, .lattices = lattices};
    return KARST_OK;
}

karst_result karst_contours_build(karst_renderer *renderer, bool unhurried) {
    karst_contours *contours = &renderer->mirror.contours;
    if (contours->waiting == 0) {
        return KARST_OK;
    }
    // Those that retire go first and by themselves, since newcomers take their slots and entries.
    TRY(take_turns(renderer));
    TRY(run_jobs(renderer));
    uint64_t for_loads =
        karst_gpu_describe(renderer->gpu)->software ? LOADED_BRICKS_IN_SOFTWARE : LOADED_BRICKS;
    uint64_t spent = 0;
    for (size_t i = 0; i < contours->turns.count; i++) {
        contour_turn turn = contours->turns.items[i];
        if (!unhurried && spent >= (turn.rank & RANK_LOADED ? for_loads : EDITED_BRICKS)) {
            break;
        }
        TRY(refresh(renderer, turn.key, &spent));
    }
    return run_jobs(renderer);
}
