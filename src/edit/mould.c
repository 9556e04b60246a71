// Moulds. Each chunk's part is worked out from the store as it was before the op, on a block of
// distances with a margin around it. A blocky world has distances too: they follow from its masks.
#include "edit/mould.h"

#include "base/error.h"
#include "base/point.h"
#include "base/wide.h"
#include "edit/op.h"
#include "edit/stage.h"
#include "voxel/region.h"

#include <stdlib.h>

enum { SMOOTHEN_RANGE = 6, FLATTEN_RANGE = 8, NORMAL_BITS = 20 };

typedef struct mould {
    karst_editor *editor;
    const karst_op *op;
    karst_ruler *ruler;
    int32_t blend;      // In steps of distance.
    karst_point normal; // Of the plane, with a length of 2^NORMAL_BITS.
    karst_region region;
    karst_reach reach;
} mould;

// What is known of one voxel, in steps of distance.
typedef struct sample {
    int32_t stored, extended; // From the surface.
    int32_t skin;             // From the op's shape.
} sample;

int32_t karst_mould_range(const karst_op *op) {
    if (op->mode > KARST_REPLACE) {
        return op->mode == KARST_SMOOTHEN ? SMOOTHEN_RANGE : FLATTEN_RANGE;
    }
    return karst_op_halo(op, true);
}

// Blending ----------------------------------------------------------------------------------------

// The union of two shapes, with a quarter circle in the corner where both are within `radius`.
static int32_t round_union(int32_t a, int32_t b, int32_t radius) {
    uint64_t squared =
        (uint64_t)((radius - a) * (radius - a)) + (uint64_t)((radius - b) * (radius - b));
    return radius - (int32_t)rounded_root(squared);
}

static int32_t blend_in(sample at, int32_t radius) {
    bool is_in_corner = at.extended < radius && at.skin < radius;
    return is_in_corner ? round_union(at.extended, at.skin, radius) : MIN(at.stored, at.skin);
}

// The same for the air. Zero is solid, so it does not simply change its sign.
static int32_t blend_out(sample at, int32_t radius) {
    int32_t to_air = at.extended == 0 ? 1 : -at.extended;
    bool is_in_corner = to_air < radius && at.skin < radius;
    int32_t joined = is_in_corner ? round_union(to_air, at.skin, radius) : at.skin;
    return MAX(is_in_corner ? at.extended : at.stored, joined == 0 ? 1 : -joined);
}

// Smoothening and flattening ----------------------------------------------------------------------

static karst_point unit_normal(karst_int3 normal) {
    karst_point scaled = {normal.x, normal.y, normal.z};
    while (longest_part(scaled) < 1 << 29) {
        scaled = (karst_point){2 * scaled.x, 2 * scaled.y, 2 * scaled.z};
    }
    uint64_t squared = (uint64_t)(scaled.x * scaled.x) + (uint64_t)(scaled.y * scaled.y) +
                       (uint64_t)(scaled.z * scaled.z);
    int64_t length = (int64_t)karst_wide_root((karst_wide){squared, 0});
    return (karst_point){scaled.x * (1 << NORMAL_BITS) / length,
                         scaled.y * (1 << NORMAL_BITS) / length,
                         scaled.z * (1 << NORMAL_BITS) / length};
}

// It is above 0 just where the voxel's centre is above the plane.
static int32_t plane_distance(const mould *work, karst_int3 voxel) {
    karst_point centre = centre_of_voxel(voxel);
    karst_point point = work->op->plane_point;
    int64_t height = point_dot(point_between(point, centre), work->normal);
    const int64_t step = (int64_t)FIXED_PER_STEP << NORMAL_BITS;
    const int64_t limit = (int64_t)FLATTEN_RANGE * KARST_DISTANCE_ONE;
    int64_t steps = MIN((llabs(height) + step / 2) / step, limit);
    return (int32_t)(height > 0 ? MAX(steps, 1) : -steps);
}

// Moves a distance towards a target, though no further than carving or filling the shape would.
static int32_t move_towards(const mould *work, sample at, int32_t target) {
    int32_t fade = MAX(work->blend, 1);
    int32_t depth = work->blend == 0 ? 1 : MIN(MAX(-at.skin, 0), fade);
    int32_t whole = KARST_FIXED_ONE * fade;
    int32_t share = (target - at.extended) * (int32_t)work->op->strength * depth;
    int32_t moved = at.extended + (share + (share < 0 ? -whole : whole) / 2) / whole;
    // A skin that is out of reach holds nothing back.
    int32_t skin = at.skin <= -KARST_DISTANCE_LIMIT ? INT16_MIN : at.skin;
    moved = MAX(MIN(moved, MAX(at.extended, skin == 0 ? 1 : -skin)), MIN(at.extended, skin));
    return skin > 0 && moved == at.extended ? at.stored : moved;
}

// The material of the nearest neighbour that the op could also have moved, or air.
static karst_material material_beside(const mould *work, karst_int3 voxel) {
    karst_material best = KARST_AIR;
    int32_t nearest = INT32_MAX;
    FOR_EACH_IN_BOX (way, box_cube(int3_splat(-1), 3)) {
        karst_int3 at = int3_add(voxel, way);
        int32_t squared = way.x * way.x + way.y * way.y + way.z * way.z;
        karst_material material = brick_get(
            region_brick(&work->region, int3_shift_down(at, BRICK_SHIFT)), place_index(at));
        if (squared < nearest && material != KARST_AIR &&
            !material_is_liquid(&work->editor->store->materials, material) &&
            !material_resists(work->editor, material, work->editor->power)) {
            best = material;
            nearest = squared;
        }
    }
    return best;
}

// Bricks ------------------------------------------------------------------------------------------

static int32_t new_distance(const mould *work, karst_int3 voxel, size_t index, int32_t skin) {
    sample at = {work->reach.stored[index], work->reach.extended[index], skin};
    switch (work->op->mode) {
    case KARST_CARVE:
        return blend_out(at, work->blend);
    case KARST_SMOOTHEN:
        return move_towards(work, at, work->reach.spare[0][index]);
    case KARST_FLATTEN:
        return move_towards(work, at, plane_distance(work, voxel));
    default:
        return blend_in(at, work->blend);
    }
}

// `part` is the voxels of the brick that the op may change.
static void mould_brick(const mould *work, karst_box part, const int16_t *skin) {
    karst_editor *editor = work->editor;
    uint32_t brick = place_index(int3_shift_down(part.min, BRICK_SHIFT));
    int8_t distances[BRICK_VOXELS];
    editor_read_ground(editor, brick, distances);
    editor->wanted[0] = (karst_layer){.material = KARST_AIR};
    size_t count = 1;
    FOR_EACH_IN_BOX (at, part) {
        uint32_t voxel = place_index(at);
        bool was_air = distances[voxel] > 0;
        int32_t distance = new_distance(work, at, box_index(work->reach.box, at), skin[voxel]);
        karst_material material = distance > 0 ? KARST_AIR : work->op->material;
        if (was_air && distance <= 0 && work->op->mode == KARST_SMOOTHEN) {
            material = material_beside(work, at);
            distance = material == KARST_AIR ? distances[voxel] : distance;
        }
        bool takes_all =
            work->op->mode == KARST_REPLACE || (work->op->mode == KARST_CARVE && distance > 0);
        if (was_air != (distance > 0) || (takes_all && skin[voxel] <= 0)) {
            mask_set(&karst_layer_for(editor->wanted, &count, material)->voxels, voxel);
        }
        distances[voxel] = clamp_distance(distance);
    }
    if (editor->store->is_smooth) {
        karst_editor_reshape(editor, brick, editor->wanted, count, distances);
    } else {
        karst_editor_write(editor, brick, editor->wanted, count);
    }
}

static karst_result mould_chunk(mould *work, karst_int3 chunk) {
    karst_box part =
        box_intersection(work->ruler->outer.bounds, chunk_key_cells(chunk_key(chunk, 0)));
    work->reach.box = box_grow(part, karst_op_margin(work->op));
    karst_region_read_ground(&work->region, work->reach.box, work->reach.stored);
    karst_reach_fill(&work->reach, karst_mould_range(work->op), work->op->mode == KARST_SMOOTHEN,
                     work->editor->simd);
    TRY(karst_editor_open(work->editor, chunk));
    karst_box bricks = box_coarsen(part, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_int3 corner = int3_scale(at, KARST_BRICK_SIZE);
        int16_t skin[BRICK_VOXELS];
        if (karst_ruler_measure_far(work->ruler, corner, skin)) {
            mould_brick(work, box_intersection(part, box_cube(corner, KARST_BRICK_SIZE)), skin);
        }
    }
    return karst_editor_close(work->editor);
}

static karst_result mould_chunks(mould *work) {
    const karst_store *store = work->editor->store;
    const karst_stencil *outer = &work->ruler->outer;
    karst_int3 largest =
        int3_min(int3_subtract(outer->bounds.max, outer->bounds.min), int3_splat(KARST_CHUNK_SIZE));
    size_t count =
        (size_t)box_volume(box_grow((karst_box){.max = largest}, karst_op_margin(work->op)));
    size_t size = count * (3 * sizeof(int16_t) + 1);
    int16_t *arrays = karst_allocate(store->heap, size);
    if (!arrays) {
        return FAIL_MEMORY();
    }
    work->reach = (karst_reach){.stored = (int8_t *)(arrays + 3 * count),
                                .extended = arrays,
                                .spare = {arrays + count, arrays + 2 * count}};
    karst_result result = KARST_OK;
    karst_box chunks = store_chunks_in(store, outer->bounds);
    FOR_EACH_IN_BOX (chunk, chunks) {
        if (result == KARST_OK && stencil_touches_chunk(outer, chunk) &&
            karst_ruler_enter(work->ruler, chunk)) {
            result = mould_chunk(work, chunk);
        }
    }
    karst_release(store->heap, arrays, size);
    return result;
}

karst_result karst_stage_mould(karst_editor *editor, const karst_op *op, karst_ruler *ruler) {
    mould work = {
        .editor = editor, .op = op, .ruler = ruler, .blend = (int32_t)(op->blend / FIXED_PER_STEP)};
    if (op->mode == KARST_FLATTEN) {
        work.normal = unit_normal(op->plane_normal);
    }
    // The turn is held, so taking the region changes nothing but the lock's count of readers.
    TRY(karst_region_take(&work.region, (karst_store *)editor->store,
                          box_grow(ruler->outer.bounds, karst_op_margin(op))));
    karst_result result = mould_chunks(&work);
    karst_region_release(&work.region);
    return result;
}
