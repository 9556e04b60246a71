// The liquid at a point, and in a box.
#include "physics/sounding.h"

#include "base/point.h"

#include <stdlib.h>

// A surface that drops a voxel in this many gives water its top speed, of a voxel a tick.
enum { STEEP_SLOPE = 8, WALL = -1 };

// The level of one liquid in a voxel: 0 for air, and WALL for anything else.
static int32_t level_at(karst_solids *solids, karst_int3 voxel, karst_material liquid) {
    const karst_chunk *chunk = solids_chunk(solids, int3_shift_down(voxel, CHUNK_SHIFT));
    if (!chunk || !box_holds(solids->store->bounds, voxel)) {
        return WALL;
    }
    karst_brick brick = chunk_brick(chunk, place_index(int3_shift_down(voxel, BRICK_SHIFT)));
    karst_material material = brick_get(brick, place_index(voxel));
    if (material != liquid) {
        return material == KARST_AIR ? 0 : WALL;
    }
    return (int32_t)brick_level(brick, place_index(voxel));
}

static karst_int3 raised(karst_int3 voxel, int32_t by) {
    return (karst_int3){voxel.x, voxel.y + by, voxel.z};
}

// How far the liquid reaches up from the floor of a voxel, in fill units. Drops that follow one
// another count as one stream.
static int32_t height_over(karst_solids *solids, karst_int3 voxel, karst_material liquid) {
    int32_t level = level_at(solids, voxel, liquid), y = 0;
    for (int32_t next; level > 0 && y + 1 < KARST_MAX_LIQUID_DEPTH &&
                       (next = level_at(solids, raised(voxel, y + 1), liquid)) > 0;
         y++) {
        level = next;
    }
    return y * KARST_LIQUID_FULL + level;
}

// Whether liquid of some height over a voxel's floor ends under a roof, which hides its pressure.
static bool is_capped(karst_solids *solids, karst_int3 voxel, karst_material liquid,
                      int32_t height) {
    return height % KARST_LIQUID_FULL == 0 &&
           level_at(solids, raised(voxel, height / KARST_LIQUID_FULL), liquid) == WALL;
}

static int32_t height_beside(karst_solids *solids, karst_int3 voxel, karst_material liquid,
                             int32_t own) {
    int32_t height = height_over(solids, voxel, liquid);
    return height == WALL || is_capped(solids, voxel, liquid, height) ? own : height;
}

static int32_t flow_along(karst_solids *solids, karst_int3 voxel, karst_int3 axis,
                          karst_material liquid, int32_t own) {
    int32_t behind = height_beside(solids, int3_subtract(voxel, axis), liquid, own);
    int32_t ahead = height_beside(solids, int3_add(voxel, axis), liquid, own);
    // Liquid at rest may have a step of one unit, and a film ends in one of up to four.
    int32_t viscosity = (int32_t)material_entry(&solids->store->materials, liquid)->desc.viscosity;
    int32_t drop = abs(behind - ahead) < 5 * viscosity ? 0 : behind - ahead;
    int32_t speed = drop * STEEP_SLOPE / 2 / viscosity;
    return MIN(MAX(speed, -KARST_FIXED_ONE), KARST_FIXED_ONE);
}

static karst_material liquid_in(karst_solids *solids, karst_int3 voxel) {
    const karst_chunk *chunk = solids_chunk(solids, int3_shift_down(voxel, CHUNK_SHIFT));
    karst_material material =
        chunk && box_holds(solids->store->bounds, voxel) ? chunk_get(chunk, voxel) : KARST_AIR;
    return material_is_liquid(&solids->store->materials, material) ? material : KARST_AIR;
}

karst_liquid_sample karst_sound(const karst_store *store, karst_point point) {
    karst_liquid_sample found = {.size = sizeof found};
    karst_solids solids = {0};
    solids_init(&solids, store);
    karst_int3 voxel = karst_voxel_of(point);
    karst_material liquid = liquid_in(&solids, voxel);
    int32_t height = liquid != KARST_AIR ? height_over(&solids, voxel, liquid) : 0;
    karst_fixed depth =
        voxel_start(voxel.y) + (karst_fixed)height * KARST_FIXED_ONE / KARST_LIQUID_FULL - point.y;
    if (depth <= 0) {
        return found;
    }
    int32_t below = 1, level;
    bool falls = false;
    for (; (level = level_at(&solids, raised(voxel, -below), liquid)) > 0 &&
           below < KARST_MAX_LIQUID_DEPTH;
         below++) {
        falls |= level < KARST_LIQUID_FULL;
    }
    found.liquid = liquid;
    found.depth = depth;
    found.to_bed = point.y - voxel_start(voxel.y - below + 1);
    if (falls || level == 0) {
        found.flow.y = -KARST_FIXED_ONE;
    } else if (!is_capped(&solids, voxel, liquid, height)) {
        found.flow.x = flow_along(&solids, voxel, (karst_int3){1, 0, 0}, liquid, height);
        found.flow.z = flow_along(&solids, voxel, (karst_int3){0, 0, 1}, liquid, height);
    }
    return found;
}

// The part of a span that lies in the lowest `filled` of a voxel, as its length and its middle from
// the span's start, both in voxels.
typedef struct part {
    double length, middle;
} part;

static part part_in(int32_t voxel, double filled, karst_fixed low, karst_fixed high) {
    double start = (double)(voxel_start(voxel) - low) / KARST_FIXED_ONE;
    double from = MAX(start, 0), to = MIN(start + filled, (double)(high - low) / KARST_FIXED_ONE);
    return (part){MAX(to - from, 0), (from + to) / 2};
}

karst_buoyancy karst_find_buoyancy(const karst_store *store, karst_point low, karst_point high,
                                   float voxel_size) {
    karst_solids solids = {0};
    solids_init(&solids, store);
    karst_box box = {karst_voxel_of(low),
                     {voxel_past(high.x), voxel_past(high.y), voxel_past(high.z)}};
    double volume = 0, mass = 0, moment[3] = {0};
    FOR_EACH_IN_BOX (at, box) {
        karst_material liquid = liquid_in(&solids, at);
        if (liquid == KARST_AIR) {
            continue;
        }
        double filled = (double)level_at(&solids, at, liquid) / KARST_LIQUID_FULL;
        const part parts[3] = {part_in(at.x, 1, low.x, high.x),
                               part_in(at.y, filled, low.y, high.y),
                               part_in(at.z, 1, low.z, high.z)};
        double inside = parts[0].length * parts[1].length * parts[2].length;
        double weight = inside * material_entry(&store->materials, liquid)->desc.density;
        volume += inside;
        mass += weight;
        for (size_t axis = 0; axis < 3; axis++) {
            moment[axis] += weight * parts[axis].middle * KARST_FIXED_ONE;
        }
    }
    karst_point size = point_between(low, high);
    karst_point centre = {size.x / 2, size.y / 2, size.z / 2};
    if (mass > 0) {
        centre = (karst_point){(karst_fixed)(moment[0] / mass + 0.5),
                               (karst_fixed)(moment[1] / mass + 0.5),
                               (karst_fixed)(moment[2] / mass + 0.5)};
    }
    centre = point_add(low, centre);
    double whole = (double)(size.x * size.y * size.z) / (1 << 3 * KARST_FIXED_BITS),
           edge = voxel_size;
    return (karst_buoyancy){.size = sizeof(karst_buoyancy),
                            .share = MIN(volume / whole, 1),
                            .mass = mass * edge * edge * edge,
                            .centre = centre,
                            .flow = karst_sound(store, centre).flow};
}
