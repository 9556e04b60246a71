// Checking ops, and resolving a tool into the shape that it digs.
#include "edit/op.h"

#include "base/error.h"
#include "base/options.h"
#include "base/point.h"
#include "base/wide.h"
#include "edit/blast.h"
#include "edit/mould.h"
#include "voxel/cast.h"

#define MAX_SPAN ((karst_fixed)KARST_MAX_OP_SIZE * KARST_FIXED_ONE)

_Static_assert((MAX_SPAN & (MAX_SPAN - 1)) == 0, "scale_component() searches down from this bit");

typedef struct extent {
    karst_point low, high;
} extent;

void karst_op_init(karst_op *op, size_t size) {
    const karst_op defaults = {.power = KARST_FULL_POWER,
                               .strength = KARST_FIXED_ONE,
                               .plane_normal = {0, 1, 0},
                               .field_scale = KARST_FIXED_ONE};
    karst_options_write(op, size, &defaults, sizeof defaults);
}

static bool has_second_point(const karst_op *op) {
    return op->shape != KARST_SHAPE_SPHERE && op->shape != KARST_SHAPE_BLAST;
}

static extent extent_of(const karst_op *op) {
    karst_point a = op->a;
    karst_point b = has_second_point(op) ? op->b : op->a;
    karst_fixed r = shape_is_round(op->shape) ? op->radius
                    : op->shape == KARST_SHAPE_BLAST
                        ? KARST_VOXELS(karst_blast_reach(op->energy) + 1)
                        : 0;
    return (extent){{MIN(a.x, b.x) - r, MIN(a.y, b.y) - r, MIN(a.z, b.z) - r},
                    {MAX(a.x, b.x) + r, MAX(a.y, b.y) + r, MAX(a.z, b.z) + r}};
}

// The first voxel whose centre is at or past a point moved by `nudge`.
static karst_int3 first_centre(karst_point point, karst_fixed nudge) {
    return voxel_of_nudged(point, nudge + KARST_FIXED_ONE / 2 - 1);
}

karst_box karst_op_bounds(const karst_op *op) {
    extent reach = extent_of(op);
    // A box leaves out the centres on its upper faces; round shapes include those on their skin.
    return (karst_box){first_centre(reach.low, 0),
                       first_centre(reach.high, shape_is_round(op->shape))};
}

karst_op karst_op_grown(const karst_op *op, int32_t voxels) {
    karst_fixed by = KARST_VOXELS(voxels);
    karst_op grown = *op;
    extent reach = extent_of(op);
    karst_fixed narrowest = MIN(reach.high.x - reach.low.x,
                                MIN(reach.high.y - reach.low.y, reach.high.z - reach.low.z));
    if (shape_is_round(op->shape) ? op->radius + by < 0 : narrowest + 2 * by < 0) {
        grown.shape = KARST_SHAPE_BOX;
        grown.b = grown.a;
    } else if (shape_is_round(op->shape)) {
        grown.radius += by;
    } else {
        grown.shape = KARST_SHAPE_BOX;
        grown.a = (karst_point){reach.low.x - by, reach.low.y - by, reach.low.z - by};
        grown.b = (karst_point){reach.high.x + by, reach.high.y + by, reach.high.z + by};
    }
    return grown;
}

int32_t karst_op_halo(const karst_op *op, bool is_smooth) {
    if (op->mode > KARST_REPLACE) {
        return BAND_VOXELS;
    }
    if (op->blend != 0) {
        return MAX(whole_voxels(op->blend), BAND_VOXELS);
    }
    return is_smooth && op->mode != KARST_PAINT && op->shape != KARST_SHAPE_PREFAB ? BAND_VOXELS
                                                                                   : 0;
}

// One more than it measures, as a crossing lies between two voxels.
int32_t karst_op_margin(const karst_op *op) {
    return op_is_mould(op) ? karst_mould_range(op) + 1 + (op->mode == KARST_SMOOTHEN) * BLUR_RADIUS
                           : 0;
}

karst_op karst_op_footprint(const karst_op *op, bool is_smooth) {
    karst_op footprint = karst_op_grown(op, karst_op_halo(op, is_smooth));
    if (op_is_mould(op)) {
        karst_box read = box_grow(karst_op_bounds(&footprint), karst_op_margin(op));
        footprint.shape = KARST_SHAPE_BOX;
        footprint.a = karst_voxel_corner(read.min.x, read.min.y, read.min.z);
        footprint.b = karst_voxel_corner(read.max.x, read.max.y, read.max.z);
    }
    return footprint;
}

static karst_result check_span(karst_fixed span, bool is_mould) {
    int32_t limit = is_mould ? KARST_MAX_MOULD_SIZE : KARST_MAX_OP_SIZE;
    if (span > KARST_VOXELS(limit)) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the op spans %lld voxels, past the limit of %d along an axis%s",
                    (long long)((span + KARST_FIXED_ONE - 1) / KARST_FIXED_ONE), limit,
                    is_mould ? " for blending, smoothening and flattening" : "");
    }
    return KARST_OK;
}

static karst_result check_within_limits(karst_box box) {
    if (!box_covers(box_everywhere(), box)) {
        return FAIL(KARST_ERROR_LIMIT, "the op reaches past the coordinate limit of ±%d voxels",
                    KARST_COORDINATE_LIMIT);
    }
    return KARST_OK;
}

karst_result karst_op_check_box(karst_box box) {
    TRY(check_within_limits(box));
    int64_t span = MAX((int64_t)box.max.x - box.min.x,
                       MAX((int64_t)box.max.y - box.min.y, (int64_t)box.max.z - box.min.z));
    return check_span(span * KARST_FIXED_ONE, false);
}

karst_result karst_op_check_meets(const karst_store *store, karst_box box) {
    if (!box_is_empty(box) && box_is_empty(box_intersection(box, store->bounds))) {
        return FAIL(KARST_ERROR_ARGUMENT, "the op lies outside the world, which is " BOX_FORMAT,
                    BOX_ARGUMENTS(store->bounds));
    }
    return KARST_OK;
}

static karst_result check_length(karst_fixed length, karst_fixed limit, const char *what) {
    if (length < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the %s is negative", what);
    }
    if (length > limit) {
        return FAIL(KARST_ERROR_LIMIT, "the %s is past the limit of %d voxels", what,
                    (int)(limit / KARST_FIXED_ONE));
    }
    return KARST_OK;
}

static karst_result check_shape(const karst_op *op) {
    if (shape_is_round(op->shape)) {
        TRY(check_length(op->radius, MAX_SPAN / 2, "radius"));
    }
    if (op->shape == KARST_SHAPE_TOOL) {
        TRY(check_length(op->depth, MAX_SPAN, "tool's depth"));
        TRY(check_length(op->ray.reach, MAX_SPAN, "tool's reach"));
        TRY(check_span(op->depth + 2 * op->radius, op_is_mould(op)));
        return karst_ray_check(&op->ray);
    }
    TRY(karst_point_check(op->a, "the op's position"));
    if (has_second_point(op)) {
        TRY(karst_point_check(op->b, "the op's position"));
    }
    extent reach = extent_of(op);
    TRY(check_span(MAX(reach.high.x - reach.low.x,
                       MAX(reach.high.y - reach.low.y, reach.high.z - reach.low.z)),
                   op_is_mould(op)));
    return check_within_limits(karst_op_bounds(op));
}

static karst_result check_field_placement(karst_point origin, karst_fixed scale) {
    if (scale == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the field's scale is 0");
    }
    TRY(check_length(scale, KARST_VOXELS(1 << 20), "field's scale"));
    return karst_point_check(origin, "the field's origin");
}

static karst_result check_moulding(const karst_op *op) {
    TRY(check_length(op->blend, KARST_VOXELS(KARST_MAX_BLEND), "blend"));
    if (op->mode == KARST_PAINT) {
        return FAIL(KARST_ERROR_ARGUMENT, "paint moves no surface, so it has nothing to blend");
    }
    if (op->mode > KARST_REPLACE && (op->strength <= 0 || op->strength > KARST_FIXED_ONE)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the strength must be above 0, and at most 1");
    }
    if (op->mode != KARST_FLATTEN) {
        return KARST_OK;
    }
    if (int3_equal(op->plane_normal, int3_splat(0))) {
        return FAIL(KARST_ERROR_ARGUMENT, "the plane's normal is zero");
    }
    return karst_point_check(op->plane_point, "the plane's point");
}

karst_result karst_op_check_values(const karst_op *op) {
    if ((uint32_t)op->shape > KARST_SHAPE_BLAST || (uint32_t)op->mode > KARST_FLATTEN) {
        return FAIL(KARST_ERROR_ARGUMENT, "the op has an unknown shape or mode");
    }
    TRY(op->shape == KARST_SHAPE_BLAST ? karst_blast_check(op) : KARST_OK);
    if (op_has_material(op) && op->material == KARST_AIR) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the op needs a material other than air: carve to make air");
    }
    if (op->shape == KARST_SHAPE_PREFAB && (op->mode != KARST_REPLACE || op->blend != 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a stamp only replaces, and does not blend");
    }
    if (op_is_mould(op)) {
        TRY(check_moulding(op));
    }
    if (op->shape == KARST_SHAPE_FIELD) {
        TRY(check_field_placement(op->field_origin, op->field_scale));
    }
    return check_shape(op);
}

static karst_result fit_stamp(karst_op *op) {
    karst_box box;
    TRY(karst_placement_bounds(op->prefab, op->placement, &box));
    op->a = karst_voxel_corner(box.min.x, box.min.y, box.min.z);
    op->b = karst_voxel_corner(box.max.x, box.max.y, box.max.z);
    return KARST_OK;
}

karst_result karst_op_read(const karst_op *theirs, karst_op *op) {
    *op = karst_op_defaults();
    TRY(karst_options_read(op, sizeof *op, theirs, "karst_op"));
    op->material = op_has_material(op) ? op->material : KARST_AIR;
    if (op->shape != KARST_SHAPE_FIELD) {
        op->field = NULL;
    } else if (!op->field) {
        return FAIL(KARST_ERROR_ARGUMENT, "the op's shape is a field, but its `field` is NULL");
    }
    TRY(op->shape == KARST_SHAPE_PREFAB ? fit_stamp(op) : KARST_OK);
    return karst_op_check_values(op);
}

karst_result karst_op_check(const karst_op *op) {
    karst_op whole;
    return karst_op_read(op, &whole);
}

// One component of a direction scaled to `depth`, rounded towards zero. It is exact, so the
// direction's own length makes no difference.
static karst_fixed scale_component(int64_t component, uint64_t length_squared, karst_fixed depth) {
    int64_t product = component * depth;
    uint64_t size = (uint64_t)MAX(product, -product);
    karst_wide most = wide_multiply(size, size);
    uint64_t scaled = 0;
    for (uint64_t bit = MAX_SPAN; bit != 0; bit /= 2) {
        uint64_t next = scaled | bit;
        scaled = wide_at_most(wide_multiply(next * next, length_squared), most) ? next : scaled;
    }
    return product < 0 ? -(karst_fixed)scaled : (karst_fixed)scaled;
}

karst_result karst_op_resolve(karst_op *op, const karst_hit *hit) {
    int32_t start[3] = {hit->voxel.x, hit->voxel.y, hit->voxel.z};
    karst_fixed depth = op->mode == KARST_FILL ? -op->depth : op->depth;
    if (op->mode == KARST_FILL && hit->face != KARST_FACE_NONE) {
        start[hit->face / 2] += hit->face % 2 ? 1 : -1;
    }
    const int64_t d[3] = {op->ray.direction.x, op->ray.direction.y, op->ray.direction.z};
    uint64_t length_squared =
        (uint64_t)(d[0] * d[0]) + (uint64_t)(d[1] * d[1]) + (uint64_t)(d[2] * d[2]);
    op->shape = KARST_SHAPE_CAPSULE;
    op->a = karst_voxel_centre(start[0], start[1], start[2]);
    op->b = (karst_point){op->a.x + scale_component(d[0], length_squared, depth),
                          op->a.y + scale_component(d[1], length_squared, depth),
                          op->a.z + scale_component(d[2], length_squared, depth)};
    op->ray = (karst_ray){0};
    op->depth = 0;
    return check_shape(op);
}
