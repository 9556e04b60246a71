// An explosion's limits, and the push that it gives.
#include "edit/blast.h"

#include "base/error.h"
#include "base/wide.h"

// In Pa s, for each voxel of air that the front still had the time to cross.
enum { IMPULSE_PER_VOXEL = 64 };

_Static_assert(MAX_BLAST_REACH *MAX_BLAST_REACH *MAX_BLAST_REACH >= 191 * KARST_MAX_ENERGY,
               "planes have room for the largest blast");

// Twice the radius of the ball of air that the energy pays for: (4/3)π(reach/2)³ = 100 energy.
int32_t karst_blast_reach(karst_fixed energy) {
    int64_t cube = energy * 191 / KARST_FIXED_ONE;
    int64_t reach = 4;
    while (reach * reach * reach < cube) {
        reach++;
    }
    return (int32_t)reach;
}

karst_result karst_blast_check(const karst_op *op) {
    if (op->mode != KARST_CARVE || op->blend != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "an explosion only carves, and does not blend");
    }
    if (op->energy < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the energy is negative");
    }
    if (op->energy > KARST_ENERGY(KARST_MAX_ENERGY)) {
        return FAIL(KARST_ERROR_LIMIT, "the energy is past the limit of %d", KARST_MAX_ENERGY);
    }
    return KARST_OK;
}

void karst_blast_release(karst_blast *blast, karst_heap *heap) {
    ARRAY_RELEASE(heap, &blast->slots);
    ARRAY_RELEASE(heap, &blast->near);
    ARRAY_RELEASE(heap, &blast->slowness);
}

static int32_t arrival_at(const karst_blast *blast, karst_int3 voxel) {
    const karst_blast_brick *brick = blast_brick(blast, int3_shift_down(voxel, BRICK_SHIFT));
    return brick ? brick->arrival[place_index(voxel)] : NEVER;
}

// The front's slope along an axis, from the sides that it came by.
static int64_t slope_along(const karst_blast *blast, karst_int3 voxel, karst_int3 axis) {
    int32_t own = arrival_at(blast, voxel);
    return MAX(own - arrival_at(blast, int3_subtract(voxel, axis)), 0) -
           MAX(own - arrival_at(blast, int3_add(voxel, axis)), 0);
}

karst_int3 karst_blast_impulse(const karst_blast *blast, karst_point point) {
    const karst_fixed limit = KARST_VOXELS(KARST_COORDINATE_LIMIT);
    if (blast->end == 0 || MIN(point.x, MIN(point.y, point.z)) < -limit ||
        MAX(point.x, MAX(point.y, point.z)) >= limit) {
        return int3_splat(0);
    }
    karst_int3 voxel = karst_voxel_of(point);
    int64_t time_left = MAX((int64_t)blast->end - arrival_at(blast, voxel), 0);
    int64_t size = time_left * blast->reach * IMPULSE_PER_VOXEL / LATEST_END;
    int64_t x = slope_along(blast, voxel, (karst_int3){1, 0, 0});
    int64_t y = slope_along(blast, voxel, (karst_int3){0, 1, 0});
    int64_t z = slope_along(blast, voxel, (karst_int3){0, 0, 1});
    int64_t length = (int64_t)rounded_root((uint64_t)(x * x + y * y + z * z));
    if (length == 0) {
        return (karst_int3){0, (int32_t)size, 0}; // What sits on the charge goes up.
    }
    return (karst_int3){(int32_t)(size * x / length), (int32_t)(size * y / length),
                        (int32_t)(size * z / length)};
}
