// Whether two ops commute. A plain shape's effect on a voxel depends on that voxel alone, so two of
// them commute if they share no voxel centre, which is tested exactly. They also do if they write
// the same material, air included: either order then changes the voxels that either op alone would.
//
// In a smooth world, carves raise the distances around their shapes and the other modes lower them.
// That too is the same in either order, except inside a shape of the other kind. In any world, a
// mould must be left all that it reads.
#include "edit/op.h"
#include "edit/stencil.h"
#include "voxel/layout.h"

#include <karst/history.h>

// The voxels that a tool's ray can pass on one axis, widened by all that it can dig from there.
static void tool_span(const karst_op *op, karst_fixed origin, int64_t direction, int64_t longest,
                      int32_t *min, int32_t *max) {
    karst_fixed end = origin + op->ray.reach * direction / longest;
    karst_fixed margin = op->depth + op->radius + 3 * KARST_FIXED_ONE;
    *min = (int32_t)((MIN(origin, end) - margin) >> KARST_FIXED_BITS);
    *max = (int32_t)((MAX(origin, end) + margin) >> KARST_FIXED_BITS) + 1;
}

static int64_t longest_component(karst_int3 v) {
    int64_t highest = MAX(v.x, MAX(v.y, v.z));
    int64_t lowest = MIN(v.x, MIN(v.y, v.z));
    return MAX(highest, -lowest);
}

// A tool as the same op on a box that holds its ray and wherever it may dig.
static karst_op without_ray(const karst_op *op) {
    if (op->shape != KARST_SHAPE_TOOL) {
        return *op;
    }
    const karst_ray *ray = &op->ray;
    int64_t longest = longest_component(ray->direction);
    karst_box box;
    tool_span(op, ray->origin.x, ray->direction.x, longest, &box.min.x, &box.max.x);
    tool_span(op, ray->origin.y, ray->direction.y, longest, &box.min.y, &box.max.y);
    tool_span(op, ray->origin.z, ray->direction.z, longest, &box.min.z, &box.max.z);
    karst_op boxed = *op;
    boxed.shape = KARST_SHAPE_BOX;
    boxed.a = karst_voxel_corner(box.min.x, box.min.y, box.min.z);
    boxed.b = karst_voxel_corner(box.max.x, box.max.y, box.max.z);
    return boxed;
}

// Whether two shapes share a voxel in a cube of whole bricks. `both` is where their bounds meet.
static bool meet_in(const karst_stencil *shapes, karst_box both, karst_int3 corner, int32_t edge) {
    if (box_is_empty(box_intersection(both, box_cube(corner, edge))) ||
        karst_stencil_cover(&shapes[0], corner, edge) == COVER_NONE ||
        karst_stencil_cover(&shapes[1], corner, edge) == COVER_NONE) {
        return false;
    }
    if (edge == KARST_BRICK_SIZE) {
        karst_mask masks[2];
        shapes[0].cut(&shapes[0], corner, &masks[0]);
        shapes[1].cut(&shapes[1], corner, &masks[1]);
        karst_mask shared = mask_and(&masks[0], &masks[1]);
        return !mask_is_empty(&shared);
    }
    FOR_EACH_IN_BOX (octant, box_cube(int3_splat(0), 2)) {
        if (meet_in(shapes, both, int3_add(corner, int3_scale(octant, edge / 2)), edge / 2)) {
            return true;
        }
    }
    return false;
}

static bool shapes_meet(const karst_op *a, const karst_op *b) {
    karst_box both = box_intersection(karst_op_bounds(a), karst_op_bounds(b));
    if (box_is_empty(both)) {
        return false;
    }
    karst_simd simd = karst_simd_detect();
    karst_stencil shapes[2];
    karst_stencil_init(&shapes[0], a, simd);
    karst_stencil_init(&shapes[1], b, simd);
    karst_box bricks = box_coarsen(both, BRICK_SHIFT);
    int64_t span = longest_component(int3_subtract(bricks.max, bricks.min));
    return meet_in(shapes, both, int3_scale(bricks.min, KARST_BRICK_SIZE),
                   KARST_BRICK_SIZE << bits_for((uint64_t)span));
}

static bool is_plain(const karst_op *op) {
    return op->shape != KARST_SHAPE_TOOL && op->shape != KARST_SHAPE_PREFAB && !op_is_patch(op);
}

static bool write_the_same(const karst_op *a, const karst_op *b, bool is_smooth) {
    // Where a voxel resists only one of two carves, their order decides its distance.
    return is_plain(a) && is_plain(b) && a->material == b->material &&
           (!is_smooth || a->mode != KARST_CARVE || a->power == b->power);
}

bool karst_ops_commute(const karst_op *a, const karst_op *b, bool is_smooth) {
    karst_op first;
    karst_op second;
    if (karst_op_read(a, &first) != KARST_OK || karst_op_read(b, &second) != KARST_OK) {
        return false;
    }
    if (write_the_same(&first, &second, is_smooth)) {
        return true;
    }
    first = without_ray(&first);
    second = without_ray(&second);
    karst_op around_first = karst_op_footprint(&first, is_smooth);
    karst_op around_second = karst_op_footprint(&second, is_smooth);
    if (!is_plain(&first) || !is_plain(&second)) {
        return !shapes_meet(&around_first, &around_second);
    }
    if (!is_smooth || (first.mode == KARST_CARVE) == (second.mode == KARST_CARVE)) {
        return !shapes_meet(&first, &second);
    }
    return !shapes_meet(&around_first, &second) && !shapes_meet(&first, &around_second);
}
