// Exact ray casts through the store.
//
// Each axis is mirrored so that the ray runs forwards on it, and counted in steps from the first
// voxel. A moment is then a fraction of two integers, and the ray can leap over an empty cube and
// land in just the voxel that stepping one at a time would have reached.
#include "voxel/cast.h"

#include "base/error.h"
#include "base/wide.h"
#include "voxel/liquid.h"

typedef struct walk {
    int32_t first[3];  // The voxel that the ray starts in.
    int32_t sign[3];   // 1 or -1.
    int64_t speed[3];  // The direction's size on each axis.
    int64_t behind[3]; // How far into the first voxel the origin lies: 0 to 255.
    int64_t steps[3];  // Voxels crossed so far.
    int axis;          // Of the last crossing, or -1.
    uint64_t length_squared;
    uint64_t reach;
} walk;

karst_result karst_point_check(karst_point point, const char *what) {
    const karst_fixed limit = (karst_fixed)KARST_COORDINATE_LIMIT * KARST_FIXED_ONE;
    if (MIN(point.x, MIN(point.y, point.z)) < -limit ||
        MAX(point.x, MAX(point.y, point.z)) > limit) {
        return FAIL(KARST_ERROR_LIMIT, "%s is past the coordinate limit of ±%d voxels", what,
                    KARST_COORDINATE_LIMIT);
    }
    return KARST_OK;
}

karst_result karst_ray_check(const karst_ray *ray) {
    TRY(karst_point_check(ray->origin, "the ray's origin"));
    if (int3_equal(ray->direction, int3_splat(0))) {
        return FAIL(KARST_ERROR_ARGUMENT, "the ray's direction is zero");
    }
    if (ray->reach < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the ray's reach is negative");
    }
    if (ray->reach > (karst_fixed)KARST_MAX_REACH * KARST_FIXED_ONE) {
        return FAIL(KARST_ERROR_LIMIT, "the ray's reach is past the limit of %d voxels",
                    KARST_MAX_REACH);
    }
    return KARST_OK;
}

static walk start_walk(const karst_ray *ray) {
    const int64_t origin[3] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const int64_t direction[3] = {ray->direction.x, ray->direction.y, ray->direction.z};
    walk w = {.axis = -1, .reach = (uint64_t)ray->reach};
    for (int a = 0; a < 3; a++) {
        w.sign[a] = direction[a] < 0 ? -1 : 1;
        w.first[a] = (int32_t)((origin[a] - (direction[a] < 0)) >> KARST_FIXED_BITS);
        w.behind[a] = origin[a] * w.sign[a] & (KARST_FIXED_ONE - 1);
        w.speed[a] = direction[a] * w.sign[a];
        w.length_squared += (uint64_t)(direction[a] * direction[a]);
    }
    return w;
}

static int32_t coordinate(const walk *w, int axis) {
    return (int32_t)(w->first[axis] + w->sign[axis] * w->steps[axis]);
}

// How far along an axis the ray has come when it has made `steps` crossings on it.
static int64_t travel(const walk *w, int axis, int64_t steps) {
    return steps * KARST_FIXED_ONE - w->behind[axis];
}

// Moves the ray out of the aligned cube of 2^shift voxels that it is in.
static void leave_cube(walk *w, int shift) {
    int32_t last = (1 << shift) - 1;
    int64_t exits[3];
    int axis = 0;
    for (int a = 0; a < 3; a++) {
        int32_t at = coordinate(w, a);
        exits[a] = w->steps[a] + 1 + ((w->sign[a] > 0 ? ~at : at) & last);
        // Travels are positive, so an axis without speed never comes first.
        if (travel(w, a, exits[a]) * w->speed[axis] < travel(w, axis, exits[axis]) * w->speed[a]) {
            axis = a;
        }
    }
    for (int a = 0; shift != 0 && a < 3; a++) {
        if (a != axis && w->speed[a] != 0) {
            // A crossing at the very same moment has happened only on an earlier axis.
            int64_t scaled =
                travel(w, axis, exits[axis]) * w->speed[a] + w->behind[a] * w->speed[axis];
            w->steps[a] = (scaled - (a > axis)) / (KARST_FIXED_ONE * w->speed[axis]);
        }
    }
    w->steps[axis] = exits[axis];
    w->axis = axis;
}

// The square of the distance to the last crossing, times that of the speed on its axis.
static karst_wide scaled_distance_squared(const walk *w) {
    uint64_t along = (uint64_t)travel(w, w->axis, w->steps[w->axis]);
    return wide_multiply(along * along, w->length_squared);
}

static bool is_within_reach(const walk *w) {
    if (w->axis < 0) {
        return true;
    }
    uint64_t scaled_reach = w->reach * (uint64_t)w->speed[w->axis];
    return wide_at_most(scaled_distance_squared(w), wide_multiply(scaled_reach, scaled_reach));
}

static karst_hit stop(const walk *w, karst_ray_outcome outcome, karst_int3 voxel,
                      karst_material material) {
    karst_hit hit = {outcome, voxel, KARST_FACE_NONE, material, 0};
    if (w->axis >= 0) {
        hit.face = (karst_face)(2 * w->axis + (w->sign[w->axis] < 0));
        hit.distance = (karst_fixed)(karst_wide_root(scaled_distance_squared(w)) /
                                     (uint64_t)w->speed[w->axis]);
    }
    return hit;
}

// The shift of the largest known empty cube around a voxel, or -1 if the voxel is solid.
static int empty_shift(const karst_chunk *chunk, karst_int3 voxel) {
    karst_brick brick = chunk_brick(chunk, place_index(int3_shift_down(voxel, BRICK_SHIFT)));
    if (brick_is_air(brick)) {
        return chunk_is_uniform(chunk) ? CHUNK_SHIFT : BRICK_SHIFT;
    }
    return !brick.data || mask_get(&brick.data->solid, place_index(voxel)) ? -1 : 0;
}

// Whether a ray outside the world can no longer enter it.
static bool has_left(const walk *w, karst_box bounds) {
    const int32_t min[3] = {bounds.min.x, bounds.min.y, bounds.min.z};
    const int32_t max[3] = {bounds.max.x, bounds.max.y, bounds.max.z};
    for (int a = 0; a < 3; a++) {
        int64_t velocity = w->speed[a] * w->sign[a];
        if ((coordinate(w, a) < min[a] && velocity <= 0) ||
            (coordinate(w, a) >= max[a] && velocity >= 0)) {
            return true;
        }
    }
    return false;
}

karst_hit karst_store_cast(const karst_store *store, const karst_ray *ray, bool passes_liquids) {
    walk w = start_walk(ray);
    const karst_chunk *chunk = NULL;
    karst_int3 chunk_at = {0, 0, 0};
    while (is_within_reach(&w)) {
        karst_int3 voxel = {coordinate(&w, 0), coordinate(&w, 1), coordinate(&w, 2)};
        if (!box_holds(store->bounds, voxel)) {
            if (has_left(&w, store->bounds)) {
                break;
            }
            leave_cube(&w, CHUNK_SHIFT);
            continue;
        }
        if (!chunk || !int3_equal(chunk_at, int3_shift_down(voxel, CHUNK_SHIFT))) {
            chunk_at = int3_shift_down(voxel, CHUNK_SHIFT);
            chunk = store_find(store, chunk_key(chunk_at, 0));
        }
        if (!chunk) {
            return stop(&w, KARST_RAY_UNLOADED, voxel, KARST_AIR);
        }
        int shift = empty_shift(chunk, voxel);
        if (shift < 0 &&
            !(passes_liquids && material_is_liquid(&store->materials, chunk_get(chunk, voxel)))) {
            return stop(&w, KARST_RAY_HIT, voxel, chunk_get(chunk, voxel));
        }
        leave_cube(&w, MAX(shift, 0));
    }
    return (karst_hit){.outcome = KARST_RAY_MISSED, .face = KARST_FACE_NONE};
}
