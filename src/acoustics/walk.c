// Amanatides and Woo's walk, three deep: through chunks, a mixed chunk's bricks, and a mixed
// brick's voxels. Times are integers with the axis in their two low bits, so a step has no branch,
// and a cell is left at exactly the time that its last part is.
#include "acoustics/walk.h"

#define TICKS_PER_VOXEL 0x1p24
#define SLOWEST 0x1p-26 // An axis without speed gets this much, which crosses nothing in reach.

// When the line next leaves its cell on each axis, and that cell's index among 8³.
typedef struct stepper {
    int64_t x, y, z;
    int32_t index;
} stepper;

typedef struct line {
    int64_t periods[3]; // Between the crossings of voxels.
    double speeds[3];   // Their inverses.
    int32_t signs[3];
    int32_t strides[4]; // What a crossing adds to an index.
    int64_t end;
    karst_border last;
    karst_border_visitor visitor;
    void *context;
} line;

static ALWAYS_INLINE int64_t next_crossing(const stepper *at) {
    int64_t sooner = MIN(at->x, at->y);
    return MIN(sooner, at->z);
}

// `shift` is that of the cells' size.
static ALWAYS_INLINE void cross(const line *ray, stepper *at, int64_t now, int shift) {
    at->x += ray->periods[0] << shift & -(int64_t)(at->x == now);
    at->y += ray->periods[1] << shift & -(int64_t)(at->y == now);
    at->z += ray->periods[2] << shift & -(int64_t)(at->z == now);
    at->index += ray->strides[now & 3];
}

static ALWAYS_INLINE int64_t descend_on(const line *ray, int axis, int64_t leaves, int64_t now,
                                        int shift, int32_t *index) {
    int64_t ahead = (int64_t)((double)(leaves - now) * ray->speeds[axis]) >> shift;
    ahead = MIN(MAX(ahead, 0), 7);
    *index |= (int32_t)(ray->signs[axis] > 0 ? 7 - ahead : ahead) << 3 * axis;
    return leaves - (ahead * ray->periods[axis] << shift);
}

// Finds the part of a cell that the line is in.
static ALWAYS_INLINE stepper descend(const line *ray, const stepper *outer, int64_t now,
                                     int shift) {
    stepper inner = {0};
    inner.x = descend_on(ray, 0, outer->x, now, shift, &inner.index);
    inner.y = descend_on(ray, 1, outer->y, now, shift, &inner.index);
    inner.z = descend_on(ray, 2, outer->z, now, shift, &inner.index);
    return inner;
}

static void mark(line *ray, int64_t now) {
    ray->last.distance = (float)MAX(now, 0) * (float)(1 / TICKS_PER_VOXEL);
    ray->last.axis = (int)(now & 3);
}

// This and the two below say whether to go on.
static ALWAYS_INLINE bool enter(line *ray, karst_material material, int64_t now) {
    if (material == ray->last.material) {
        return true;
    }
    ray->last.material = material;
    mark(ray, now);
    return ray->visitor && ray->visitor(ray->context, material, ray->last.distance);
}

static ALWAYS_INLINE bool walk_brick(line *ray, karst_brick brick, const stepper *outer,
                                     int64_t now) {
    const int64_t end = MIN(next_crossing(outer), ray->end);
    const karst_material only = brick.data->palette_size == 1 ? brick.data->palette[0] : KARST_AIR;
    for (stepper at = descend(ray, outer, now, 0);; cross(ray, &at, now, 0)) {
        karst_material material =
            only != KARST_AIR ? (karst_material)(only * mask_get(&brick.data->solid, at.index))
                              : brick_get(brick, at.index);
        if (!enter(ray, material, now)) {
            return false;
        }
        now = next_crossing(&at);
        if (now >= end) {
            return true;
        }
    }
}

static bool walk_chunk(line *ray, const karst_chunk *chunk, const stepper *outer, int64_t now) {
    if (chunk_is_uniform(chunk)) {
        return enter(ray, chunk_get(chunk, int3_splat(0)), now);
    }
    const int64_t end = MIN(next_crossing(outer), ray->end);
    for (stepper at = descend(ray, outer, now, BRICK_SHIFT);; cross(ray, &at, now, BRICK_SHIFT)) {
        karst_brick brick = chunk_brick(chunk, at.index);
        if (!(brick.data ? walk_brick(ray, brick, &at, now) : enter(ray, brick.uniform, now))) {
            return false;
        }
        now = next_crossing(&at);
        if (now >= end) {
            return true;
        }
    }
}

// Gives the time at which the line leaves its first chunk on an axis. It starts half a step past
// its origin, and so never on a face.
static int64_t start_axis(line *ray, int axis, karst_fixed origin, float direction) {
    double speed = MAX(fabs((double)direction), SLOWEST);
    ray->periods[axis] = (int64_t)(TICKS_PER_VOXEL / speed) & ~(int64_t)3;
    ray->speeds[axis] = speed / TICKS_PER_VOXEL;
    ray->signs[axis] = direction < 0 ? -1 : 1;
    ray->strides[axis] = ray->signs[axis] * (1 << 3 * axis);
    double within =
        ((double)(origin & (KARST_CHUNK_SIZE * KARST_FIXED_ONE - 1)) + 0.5) / KARST_FIXED_ONE;
    double ahead = direction < 0 ? within : KARST_CHUNK_SIZE - within;
    return ((int64_t)(ahead * (double)ray->periods[axis]) & ~(int64_t)3) | axis;
}

karst_border karst_walk_line(const karst_store *store, karst_point from, karst_vector direction,
                             float length, karst_border_visitor visitor, void *context) {
    line ray = {
        .end = (int64_t)(MIN(length, KARST_MAX_REACH) * TICKS_PER_VOXEL),
        .last = {KARST_RAY_HIT, .chunk = int3_shift_down(karst_voxel_of(from), CHUNK_SHIFT)},
        .visitor = visitor,
        .context = context};
    stepper at = {0};
    at.x = start_axis(&ray, 0, from.x, direction.x);
    at.y = start_axis(&ray, 1, from.y, direction.y);
    at.z = start_axis(&ray, 2, from.z, direction.z);
    karst_int3 *place = &ray.last.chunk;
    for (int64_t now = 0; now <= ray.end;) {
        const karst_chunk *chunk = store_find(store, chunk_key(*place, 0));
        if (!chunk && box_holds(store->bounds, int3_scale(*place, KARST_CHUNK_SIZE))) {
            mark(&ray, now);
            ray.last.outcome = KARST_RAY_UNLOADED;
            return ray.last;
        }
        if (!(chunk ? walk_chunk(&ray, chunk, &at, now) : enter(&ray, KARST_AIR, now))) {
            return ray.last;
        }
        now = next_crossing(&at);
        place->x += at.x == now ? ray.signs[0] : 0;
        place->y += at.y == now ? ray.signs[1] : 0;
        place->z += at.z == now ? ray.signs[2] : 0;
        cross(&ray, &at, now, CHUNK_SHIFT);
    }
    return (karst_border){KARST_RAY_MISSED, .distance = length};
}

bool karst_is_in_sight(const karst_store *store, karst_point from, karst_point to) {
    karst_vector span = vector_between(from, to);
    karst_border first =
        karst_walk_line(store, from, vector_unit(span), vector_length(span), NULL, NULL);
    return first.outcome == KARST_RAY_MISSED;
}
