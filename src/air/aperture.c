// The widest way between two places: the largest clearance at which a way is still found.
//
// It is first sought among voxel centres, which finds the route and nearly its width. The middle of
// a channel may lie between centres, so the route is then tried again on a lattice four times as
// fine.
#include "air/clearance.h"
#include "air/tracker.h"
#include "air/way.h"
#include "base/options.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_REACH = 8, MOST_STAGES = 1 << 19, MOST_FINE = 4096 };

typedef struct gauge {
    karst_clearance clearance;
    karst_way way;
    karst_box bricks; // That the way must keep to.
    int32_t least;
    karst_map corridor; // The bricks around the route, with their fine clearances once measured.
    size_t fine_count;
} gauge;

typedef int16_t fine_values[BLOCK_VALUES];

static void gauge_init(gauge *work, const karst_air *air, int32_t reach) {
    karst_heap *heap = air->store->heap;
    *work = (gauge){.bricks = box_coarsen(air->region, BRICK_SHIFT)};
    karst_clearance_init(&work->clearance, heap, tracked_air, air, reach);
    karst_way_init(&work->way, heap);
    karst_map_init(&work->corridor, heap, sizeof(int16_t *));
}

static void gauge_release(gauge *work) {
    for (size_t i = 0; i < work->corridor.count; i++) {
        karst_release(work->way.heap, *(int16_t **)map_value_at(&work->corridor, i),
                      sizeof(fine_values));
    }
    karst_map_release(&work->corridor);
    karst_way_release(&work->way);
    karst_clearance_release(&work->clearance);
}

static karst_result open_centres(void *context, karst_int3 brick, karst_mask *open) {
    gauge *work = context;
    return box_holds(work->bricks, brick)
               ? karst_clearance_open(&work->clearance, brick, work->least, open)
               : KARST_OK;
}

// Raises `*passes` to the largest clearance up to `most` that has a way.
static karst_result widen(gauge *work, karst_opening opening, const karst_box ends[2], int32_t most,
                          int32_t *passes) {
    for (work->least = most; most > *passes; work->least = (*passes + most + 1) / 2) {
        TRY(karst_way_find(&work->way, opening, work, ends, MOST_STAGES));
        *(work->way.outcome == WAY_FOUND ? passes : &most) =
            work->least - (work->way.outcome != WAY_FOUND);
    }
    return KARST_OK;
}

static karst_result widen_between(gauge *work, karst_int3 a, karst_int3 b, int32_t most,
                                  int32_t *passes) {
    int32_t at_a, at_b;
    TRY(karst_clearance_at(&work->clearance, a, &at_a));
    TRY(karst_clearance_at(&work->clearance, b, &at_b));
    const karst_box ends[2] = {box_cube(a, 1), box_cube(b, 1)};
    return widen(work, open_centres, ends, MIN(most, MIN(at_a, at_b)), passes);
}

// Rounded down. A square root is exact or far from a whole number here, in any rounding mode.
static karst_fixed radius_of(int32_t clearance) {
    return (karst_fixed)sqrt(clearance * (KARST_FIXED_ONE * KARST_FIXED_ONE / 16.0));
}

// The fine lattice --------------------------------------------------------------------------------

// The fine lattice starts at the corner of the first of `work->bricks`, so that it cannot overflow.
static karst_result open_finely(void *context, karst_int3 part, karst_mask *open) {
    gauge *work = context;
    karst_chunk_key key = chunk_key(int3_add(int3_shift_down(part, 2), work->bricks.min), 0);
    int16_t **fine = karst_map_find(&work->corridor, &key);
    if (!fine) {
        return KARST_OK;
    }
    if (!*fine && work->fine_count++ >= MOST_FINE) {
        return KARST_OK;
    }
    if (!*fine) {
        *fine = karst_allocate(work->way.heap, sizeof(fine_values));
        TRY(*fine ? karst_clearance_finely(&work->clearance, chunk_key_place(key), *fine)
                  : FAIL_MEMORY());
    }
    *open = karst_values_at_least(*fine, part, work->least);
    return KARST_OK;
}

static karst_result refine(gauge *work, karst_int3 a, karst_int3 b, int32_t *passes) {
    karst_box ends[2] = {box_cube(a, 1), box_cube(b, 1)};
    work->least = *passes;
    TRY(karst_way_find(&work->way, open_centres, work, ends, MOST_STAGES));
    for (size_t i = 0; i < work->way.route.count; i++) {
        karst_box around =
            box_grow(box_cube(work->way.stages.items[work->way.route.items[i]].brick, 1), 1);
        FOR_EACH_IN_BOX (at, around) {
            karst_chunk_key key = chunk_key(at, 0);
            TRY(karst_map_put(&work->corridor, &key) ? KARST_OK : FAIL_MEMORY());
        }
    }
    if (work->way.outcome != WAY_FOUND) {
        return KARST_OK;
    }
    work->bricks.min = int3_shift_down(a, BRICK_SHIFT);
    for (size_t end = 0; end < 2; end++) {
        karst_int3 voxel =
            int3_subtract(ends[end].min, int3_scale(work->bricks.min, KARST_BRICK_SIZE));
        ends[end] = box_cube(int3_scale(voxel, QUARTERS), QUARTERS + 1);
    }
    // Every point is within 3.5 quarters of a centre.
    int32_t most = (int32_t)sqrt(*passes) + 5;
    return widen(work, open_finely, ends, MIN(most * most, clearance_limit(&work->clearance)),
                 passes);
}

static karst_result gauge_within_reach(gauge *work, karst_int3 a, karst_int3 b, int32_t *passes) {
    int32_t limit = clearance_limit(&work->clearance);
    TRY(widen_between(work, a, b, limit, passes));
    return *passes < limit ? refine(work, a, b, passes) : KARST_OK;
}

karst_result karst_air_aperture(karst_air *air, karst_int3 a, karst_int3 b, karst_fixed *radius) {
    REQUIRE(radius);
    bool goes_on;
    *radius = 0;
    TRY(karst_air_are_connected(air, a, b, &goes_on));
    // Air that connects has a way for half a voxel. Measuring costs more the farther it reaches.
    int32_t passes = goes_on ? QUARTERS * QUARTERS / 4 : 0;
    for (int32_t reach = FIRST_REACH; goes_on && reach <= KARST_MAX_APERTURE; reach *= 2) {
        gauge work;
        gauge_init(&work, air, reach);
        karst_result result = gauge_within_reach(&work, a, b, &passes);
        goes_on = passes == clearance_limit(&work.clearance);
        gauge_release(&work);
        TRY(result);
    }
    *radius = radius_of(passes);
    return KARST_OK;
}

// A chunk's passages ------------------------------------------------------------------------------

// The widest place on a face, and of those the nearest to its middle. The chunk beyond compares the
// same pairs of voxels in the same order.
static karst_result find_gate(gauge *work, karst_box cells, karst_face face, karst_int3 *gate,
                              int32_t *width) {
    karst_int3 normal = karst_face_normal(face);
    karst_box layer =
        box_intersection(cells, box_move(cells, int3_scale(normal, KARST_CHUNK_SIZE - 1)));
    int32_t best = INT32_MIN;
    FOR_EACH_IN_BOX (at, layer) {
        int32_t here, beyond;
        TRY(karst_clearance_at(&work->clearance, at, &here));
        TRY(karst_clearance_at(&work->clearance, int3_add(at, normal), &beyond));
        karst_int3 off = int3_subtract(int3_scale(int3_subtract(at, cells.min), 2), int3_splat(63));
        int32_t score = 256 * MIN(here, beyond) - abs(off.x) - abs(off.y) - abs(off.z);
        if (score > best) {
            best = score;
            *gate = at;
            *width = MIN(here, beyond);
        }
    }
    return KARST_OK;
}

static karst_result find_passages(gauge *work, karst_box cells, karst_passages *passages) {
    int32_t widths[FACE_COUNT] = {0};
    work->bricks = box_coarsen(cells, BRICK_SHIFT);
    for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
        TRY(find_gate(work, cells, face, &passages->gates[face], &widths[face]));
        for (karst_face other = 0; other <= face; other++) {
            int32_t passes = 0;
            TRY(widen_between(work, passages->gates[face], passages->gates[other],
                              MIN(widths[face], widths[other]), &passes));
            passages->radii[face][other] = passages->radii[other][face] = radius_of(passes);
        }
    }
    return KARST_OK;
}

karst_result karst_air_passages(karst_air *air, karst_int3 chunk, karst_passages *passages) {
    karst_passages whole;
    TRY(karst_options_read(&whole, sizeof whole, passages, "karst_passages"));
    TRY(karst_air_update(air));
    if (!box_holds(box_coarsen(air->region, CHUNK_SHIFT), chunk)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the chunk %d,%d,%d lies outside the region", chunk.x,
                    chunk.y, chunk.z);
    }
    if (!air_chunk(air, chunk)) {
        return karst_fail_not_loaded(chunk_key(chunk, 0));
    }
    gauge work;
    gauge_init(&work, air, KARST_MAX_PASSAGE);
    karst_result result = find_passages(&work, chunk_key_cells(chunk_key(chunk, 0)), &whole);
    gauge_release(&work);
    TRY(result);
    karst_options_write(passages, passages->size, &whole, sizeof whole);
    return KARST_OK;
}
