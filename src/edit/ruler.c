// Measuring the distances from a shape's skin, and the reference for spheres, boxes and capsules.
#include "edit/ruler.h"

#include "base/wide.h"
#include "edit/op.h"

#include <math.h>

// The nearest step to a length that has been rounded up.
static int64_t to_steps(karst_fixed length) {
    return (length + FIXED_PER_STEP / 2 - 1) >> 3;
}

_Static_assert(FIXED_PER_STEP == 1 << 3, "to_steps() shifts");

// How far a point is outside the span between 0 and `end`.
static karst_fixed past_span(karst_fixed at, karst_fixed end) {
    return MAX(MIN(end, 0) - at, at - MAX(end, 0));
}

static int64_t box_distance(const karst_stencil *box, karst_point at) {
    karst_point past = {past_span(at.x, box->axis.x), past_span(at.y, box->axis.y),
                        past_span(at.z, box->axis.z)};
    karst_point outside = {MAX(past.x, 0), MAX(past.y, 0), MAX(past.z, 0)};
    if ((outside.x != 0) + (outside.y != 0) + (outside.z != 0) <= 1) {
        return to_steps(MAX(past.x, MAX(past.y, past.z)));
    }
    uint64_t squared = (uint64_t)point_dot(outside, outside);
    return to_steps((karst_fixed)karst_wide_root((karst_wide){squared - 1, 0}) + 1);
}

// Doubles come within far less than a step, and the exact test then says which of two it is.
static int64_t round_distance(const karst_stencil *shape, karst_point at, int32_t limit) {
    double length = (double)point_dot(shape->axis, shape->axis);
    double share = length == 0 ? 0 : MIN(MAX((double)point_dot(at, shape->axis) / length, 0), 1);
    double x = (double)at.x - share * (double)shape->axis.x;
    double y = (double)at.y - share * (double)shape->axis.y;
    double z = (double)at.z - share * (double)shape->axis.z;
    int64_t steps = ((int64_t)sqrt(x * x + y * y + z * z) - shape->radius) >> 3;
    if (steps >= limit || steps < -limit) {
        return steps;
    }
    karst_fixed halfway = shape->radius + steps * FIXED_PER_STEP + FIXED_PER_STEP / 2;
    return steps + !karst_stencil_is_within(shape, at, halfway);
}

int32_t karst_skin_distance(const karst_stencil *shape, karst_int3 voxel, int32_t limit) {
    karst_point at = stencil_offset(shape, voxel);
    int64_t steps = shape->shape == KARST_SHAPE_BOX ? box_distance(shape, at)
                                                    : round_distance(shape, at, limit);
    return (int32_t)MIN(MAX(steps, -limit), limit);
}

void karst_ruler_init(karst_ruler *ruler, const karst_op *op, int32_t halo, karst_simd simd) {
    // Smoothening and flattening fade out inside their shapes, as deep as their blend.
    int32_t depth = whole_voxels(op->blend);
    ruler->reach = MAX(halo, depth);
    ruler->simd = simd;
    ruler->field = NULL;
    karst_op outer = karst_op_grown(op, halo);
    karst_op inner = karst_op_grown(op, -ruler->reach);
    karst_stencil_init(&ruler->shape, op, simd);
    karst_stencil_init(&ruler->outer, &outer, simd);
    karst_stencil_init(&ruler->inner, &inner, simd);
}

karst_result karst_ruler_open(karst_ruler *ruler, karst_heap *heap, const karst_op *op,
                              int32_t halo, karst_simd simd) {
    karst_ruler_init(ruler, op, halo, simd);
    return op->field ? karst_field_ruler_create(heap, op, ruler->reach, &ruler->field) : KARST_OK;
}

void karst_ruler_close(karst_ruler *ruler) {
    karst_field_ruler_destroy(ruler->field);
}

bool karst_ruler_enter(karst_ruler *ruler, karst_int3 chunk) {
    karst_box voxels = box_cube(int3_scale(chunk, KARST_CHUNK_SIZE), KARST_CHUNK_SIZE);
    karst_box bricks = box_coarsen(box_intersection(voxels, ruler->outer.bounds), BRICK_SHIFT);
    return !ruler->field ||
           karst_field_ruler_enter(ruler->field, box_scale(bricks, KARST_BRICK_SIZE));
}

// COVER_ALL is for a brick that is out of reach inside the sphere, box or capsule.
static karst_cover cover_of(const karst_ruler *ruler, karst_int3 corner) {
    if (karst_stencil_cover(&ruler->outer, corner, KARST_BRICK_SIZE) == COVER_NONE) {
        return COVER_NONE;
    }
    bool is_deep = box_covers(ruler->inner.bounds, box_cube(corner, KARST_BRICK_SIZE)) &&
                   karst_stencil_cover(&ruler->inner, corner, KARST_BRICK_SIZE) == COVER_ALL;
    return is_deep ? COVER_ALL : COVER_PART;
}

static void measure_band(const karst_ruler *ruler, karst_int3 corner, int8_t *distances) {
#ifdef KARST_X86_64
    if (ruler->simd >= SIMD_AVX2) {
        karst_skin_distances_avx2(&ruler->shape, corner, distances);
        return;
    }
#endif
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        distances[voxel] = (int8_t)karst_skin_distance(
            &ruler->shape, int3_add(corner, place_at(voxel)), KARST_DISTANCE_LIMIT);
    }
}

bool karst_ruler_measure(karst_ruler *ruler, karst_int3 corner, karst_mask *inside,
                         int8_t *distances) {
    struct karst_field_ruler *field = ruler->field;
    karst_cover cover = cover_of(ruler, corner);
    karst_mask in_field;
    int16_t of_field[BRICK_VOXELS];
    if (cover == COVER_NONE ||
        (field && !karst_field_ruler_measure(field, corner, &in_field, of_field))) {
        return false;
    }
    if (cover == COVER_ALL) {
        *inside = mask_all(true);
        memset(distances, -KARST_DISTANCE_LIMIT, BRICK_VOXELS);
    } else {
        ruler->shape.cut(&ruler->shape, corner, inside);
        if (ruler->reach != 0) {
            measure_band(ruler, corner, distances);
        }
    }
    if (field) {
        *inside = mask_and(inside, &in_field);
        for (size_t voxel = 0; ruler->reach != 0 && voxel < BRICK_VOXELS; voxel++) {
            distances[voxel] = (int8_t)MAX(distances[voxel], clamp_distance(of_field[voxel]));
        }
    }
    return true;
}

static void measure_reach(const karst_ruler *ruler, karst_int3 corner, karst_cover cover,
                          int16_t *distances) {
    int32_t limit = ruler->reach * KARST_DISTANCE_ONE;
#ifdef KARST_X86_64
    if (ruler->simd >= SIMD_AVX2 && cover != COVER_ALL) {
        karst_far_skin_distances_avx2(&ruler->shape, corner, limit, distances);
        return;
    }
#endif
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        karst_int3 at = int3_add(corner, place_at(voxel));
        distances[voxel] =
            (int16_t)(cover == COVER_ALL ? -limit : karst_skin_distance(&ruler->shape, at, limit));
    }
}

bool karst_ruler_measure_far(karst_ruler *ruler, karst_int3 corner, int16_t *distances) {
    struct karst_field_ruler *field = ruler->field;
    karst_cover cover = cover_of(ruler, corner);
    karst_mask in_field = mask_all(true);
    int16_t of_field[BRICK_VOXELS];
    if (cover == COVER_NONE ||
        (field && !karst_field_ruler_measure(field, corner, &in_field, of_field))) {
        return false;
    }
    karst_mask inside;
    ruler->shape.cut(&ruler->shape, corner, &inside);
    inside = mask_and(&inside, &in_field);
    measure_reach(ruler, corner, cover, distances);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        int32_t distance = field ? MAX(distances[voxel], of_field[voxel]) : distances[voxel];
        distances[voxel] = (int16_t)(mask_get(&inside, voxel) ? distance : MAX(distance, 1));
    }
    return true;
}
