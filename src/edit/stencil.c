// Exact shape tests, and the reference kernels. Offsets stay under 2^21, as an op's size is
// limited.
#include "edit/stencil.h"

#include "base/point.h"
#include "base/wide.h"
#include "edit/op.h"
#include "voxel/layout.h"

// Whether a point, measured from the start, is within `radius` of the segment.
static bool is_within(const karst_stencil *stencil, karst_point p, karst_fixed radius) {
    karst_point axis = stencil->axis;
    int64_t along = point_dot(p, axis);
    int64_t length_squared = point_dot(axis, axis);
    if (along <= 0) {
        return point_dot(p, p) <= radius * radius;
    }
    if (along >= length_squared) {
        karst_point from_end = point_between(axis, p);
        return point_dot(from_end, from_end) <= radius * radius;
    }
    // |p|² - along² / length² <= radius², without the division.
    int64_t excess = point_dot(p, p) - radius * radius;
    return excess <= 0 ||
           wide_at_most(wide_multiply(excess, length_squared), wide_multiply(along, along));
}

bool karst_stencil_is_within(const karst_stencil *stencil, karst_point point, karst_fixed radius) {
    return radius >= 0 && is_within(stencil, point, radius);
}

bool karst_stencil_holds(const karst_stencil *stencil, karst_int3 voxel) {
    return is_within(stencil, stencil_offset(stencil, voxel), stencil->radius);
}

static void cut_round(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask) {
    *mask = mask_all(false);
    karst_box voxels = box_intersection(stencil->bounds, box_cube(corner, KARST_BRICK_SIZE));
    FOR_EACH_IN_BOX (at, voxels) {
        if (karst_stencil_holds(stencil, at)) {
            mask_set(mask, place_index(at));
        }
    }
}

static void cut_box(const karst_stencil *stencil, karst_int3 corner, karst_mask *mask) {
    *mask = mask_of_box(box_from(stencil->bounds, corner));
}

void karst_stencil_init(karst_stencil *stencil, const karst_op *op, karst_simd simd) {
    *stencil = (karst_stencil){.shape = op->shape,
                               .bounds = karst_op_bounds(op),
                               .start = op->a,
                               .radius = op->radius,
                               .cut = cut_round};
    if (op->shape != KARST_SHAPE_SPHERE) {
        stencil->axis = point_between(op->a, op->b);
    }
    if (!shape_is_round(op->shape)) {
        stencil->shape = KARST_SHAPE_BOX;
        stencil->cut = cut_box;
        return;
    }
    if (point_dot(stencil->axis, stencil->axis) == 0) {
        stencil->shape = KARST_SHAPE_SPHERE;
    }
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        bool is_sphere = stencil->shape == KARST_SHAPE_SPHERE;
        stencil->cut = is_sphere ? karst_cut_sphere_avx2 : karst_cut_capsule_avx2;
        stencil->has_spans = is_sphere && op->radius <= KARST_VOXELS(SPANS_MAX_RADIUS);
    }
#else
    (void)simd;
#endif
}

// The squared distances along one axis from a sphere's centre to the nearest and the farthest of a
// run of voxel centres.
typedef struct reach {
    int64_t nearest, farthest;
} reach;

static ALWAYS_INLINE reach reach_of(karst_fixed first, int32_t count) {
    karst_fixed last = first + (karst_fixed)(count - 1) * KARST_FIXED_ONE;
    karst_fixed nearest = MAX(MAX(first, -last), 0);
    karst_fixed farthest = MAX(-first, last);
    return (reach){nearest * nearest, farthest * farthest};
}

static ALWAYS_INLINE karst_cover cover_by_sphere(reach x, reach y, reach z, karst_fixed radius) {
    bool is_touched = x.nearest + y.nearest + z.nearest <= radius * radius;
    bool is_inside = x.farthest + y.farthest + z.farthest <= radius * radius;
    return (karst_cover)(is_touched + is_inside);
}

// `middle` is the middle of a cube's voxel centres, and `half` is half their span.
static karst_cover cover_by_capsule(const karst_stencil *stencil, karst_point middle,
                                    karst_fixed half) {
    karst_fixed diagonal = half * 111 / 64; // A little over √3; `half` is a multiple of 64.
    if (!is_within(stencil, middle, stencil->radius + diagonal)) {
        return COVER_NONE;
    }
    bool is_inside =
        stencil->radius >= diagonal && is_within(stencil, middle, stencil->radius - diagonal);
    return is_inside ? COVER_ALL : COVER_PART;
}

karst_cover karst_stencil_cover(const karst_stencil *stencil, karst_int3 corner, int32_t edge) {
    if (stencil->shape == KARST_SHAPE_BOX) {
        return box_covers(stencil->bounds, box_cube(corner, edge)) ? COVER_ALL : COVER_PART;
    }
    karst_point first = stencil_offset(stencil, corner);
    if (stencil->shape == KARST_SHAPE_SPHERE) {
        return cover_by_sphere(reach_of(first.x, edge), reach_of(first.y, edge),
                               reach_of(first.z, edge), stencil->radius);
    }
    karst_fixed half = (karst_fixed)(edge - 1) * KARST_FIXED_ONE / 2;
    return cover_by_capsule(stencil, (karst_point){first.x + half, first.y + half, first.z + half},
                            half);
}

// Bricks by their cover. They are sorted without a branch, as no predictor can learn an outline.
typedef struct sorting {
    uint16_t part[CHUNK_BRICKS], all[CHUNK_BRICKS];
    size_t part_count, all_count;
} sorting;

static ALWAYS_INLINE void sort_brick(sorting *sorted, karst_int3 at, karst_cover cover) {
    sorted->part[sorted->part_count] = sorted->all[sorted->all_count] = (uint16_t)place_index(at);
    sorted->part_count += cover == COVER_PART;
    sorted->all_count += cover == COVER_ALL;
}

size_t karst_stencil_cut_bricks(const karst_stencil *stencil, karst_box bricks, karst_cut *cuts) {
#ifdef KARST_X86_64
    if (stencil->has_spans) {
        return karst_cut_spans_avx2(stencil, bricks, cuts);
    }
#endif
    sorting sorted;
    sorted.part_count = sorted.all_count = 0;
    FOR_EACH_IN_BOX (at, bricks) {
        sort_brick(
            &sorted, at,
            karst_stencil_cover(stencil, int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE));
    }
    karst_int3 first =
        int3_scale(int3_shift_down(bricks.min, CHUNK_SHIFT - BRICK_SHIFT), KARST_CHUNK_SIZE);
    for (size_t i = 0; i < sorted.part_count; i++, cuts++) {
        cuts->brick = sorted.part[i];
        stencil->cut(stencil,
                     int3_add(first, int3_scale(place_at(sorted.part[i]), KARST_BRICK_SIZE)),
                     &cuts->voxels);
    }
    for (size_t i = 0; i < sorted.all_count; i++) {
        *cuts++ = (karst_cut){mask_all(true), sorted.all[i]};
    }
    return sorted.part_count + sorted.all_count;
}
