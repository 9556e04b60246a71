// Exact shape tests, and the reference kernels. Offsets stay under 2^21, as an op's size is
// limited.
#include "edit/stencil.h"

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
        karst_point from_end = {p.x - axis.x, p.y - axis.y, p.z - axis.z};
        return point_dot(from_end, from_end) <= radius * radius;
    }
    // |p|² - along² / length² <= radius², without the division.
    int64_t excess = point_dot(p, p) - radius * radius;
    return excess <= 0 ||
           wide_at_most(wide_multiply(excess, length_squared), wide_multiply(along, along));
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
    *stencil =
        (karst_stencil){op->shape, karst_op_bounds(op), op->a, {0, 0, 0}, op->radius, cut_round};
    if (op->shape == KARST_SHAPE_BOX) {
        stencil->cut = cut_box;
        return;
    }
    if (op->shape == KARST_SHAPE_CAPSULE) {
        stencil->axis = (karst_point){op->b.x - op->a.x, op->b.y - op->a.y, op->b.z - op->a.z};
    }
    if (point_dot(stencil->axis, stencil->axis) == 0) {
        stencil->shape = KARST_SHAPE_SPHERE;
    }
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        stencil->cut =
            stencil->shape == KARST_SHAPE_SPHERE ? karst_cut_sphere_avx2 : karst_cut_capsule_avx2;
    }
#else
    (void)simd;
#endif
}

static int64_t magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

// `middle` is the middle of the cube's voxel centres, and `half` is half their span.
static ALWAYS_INLINE karst_cover cover_by_sphere(karst_point middle, karst_fixed half,
                                                 karst_fixed radius) {
    karst_point away = {magnitude(middle.x), magnitude(middle.y), magnitude(middle.z)};
    karst_point nearest = {MAX(away.x - half, 0), MAX(away.y - half, 0), MAX(away.z - half, 0)};
    karst_point farthest = {away.x + half, away.y + half, away.z + half};
    bool is_touched = point_dot(nearest, nearest) <= radius * radius;
    bool is_inside = point_dot(farthest, farthest) <= radius * radius;
    return (karst_cover)(is_touched + is_inside);
}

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

static ALWAYS_INLINE karst_cover cover_of(const karst_stencil *stencil, karst_int3 corner,
                                          int32_t edge) {
    if (stencil->shape == KARST_SHAPE_BOX) {
        return box_covers(stencil->bounds, box_cube(corner, edge)) ? COVER_ALL : COVER_PART;
    }
    karst_fixed half = (karst_fixed)(edge - 1) * KARST_FIXED_ONE / 2;
    karst_point first = stencil_offset(stencil, corner);
    karst_point middle = {first.x + half, first.y + half, first.z + half};
    return stencil->shape == KARST_SHAPE_SPHERE ? cover_by_sphere(middle, half, stencil->radius)
                                                : cover_by_capsule(stencil, middle, half);
}

karst_cover karst_stencil_cover(const karst_stencil *stencil, karst_int3 corner, int32_t edge) {
    return cover_of(stencil, corner, edge);
}

size_t karst_stencil_cut_bricks(const karst_stencil *stencil, karst_box bricks, karst_cut *cuts) {
    // The bricks are sorted first, without a branch, as no predictor can learn a shape's outline.
    uint16_t part[CHUNK_BRICKS];
    uint16_t all[CHUNK_BRICKS];
    size_t part_count = 0;
    size_t all_count = 0;
    FOR_EACH_IN_BOX (at, bricks) {
        karst_cover cover = cover_of(stencil, int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE);
        part[part_count] = all[all_count] = (uint16_t)place_index(at);
        part_count += cover == COVER_PART;
        all_count += cover == COVER_ALL;
    }
    karst_int3 first =
        int3_scale(int3_shift_down(bricks.min, CHUNK_SHIFT - BRICK_SHIFT), KARST_CHUNK_SIZE);
    for (size_t i = 0; i < part_count; i++, cuts++) {
        cuts->brick = part[i];
        stencil->cut(stencil, int3_add(first, int3_scale(place_at(part[i]), KARST_BRICK_SIZE)),
                     &cuts->voxels);
    }
    for (size_t i = 0; i < all_count; i++) {
        *cuts++ = (karst_cut){mask_all(true), all[i]};
    }
    return part_count + all_count;
}
