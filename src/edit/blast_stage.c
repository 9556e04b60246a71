// Staging an explosion: the ground that its front got to becomes air.
#include "base/error.h"
#include "base/floats.h"
#include "edit/op.h"
#include "edit/stage.h"
#include "voxel/liquid.h"
#include "voxel/pieces.h"

typedef struct staging {
    karst_editor *editor;
    const karst_op *op;
    karst_result result;
} staging;

static karst_mask find_reached(const karst_editor *editor, const karst_blast_brick *brick) {
    const uint16_t end = (uint16_t)editor->report->blast.end;
#ifdef KARST_X86_64
    if (editor->simd >= SIMD_AVX2) {
        return karst_blast_reached_avx2(brick, end);
    }
#endif
    uint8_t flags[BRICK_VOXELS];
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        flags[voxel] = brick->arrival[voxel] < end;
    }
    karst_mask reached;
    for (size_t z = 0; z < 8; z++) {
        reached.words[z] = slice_of_flags(flags + 64 * z);
    }
    return reached;
}

// Distances ---------------------------------------------------------------------------------------

// How far inside the crater a voxel of ground is: the time that was left, at its own speed.
static ALWAYS_INLINE int32_t depth_in_crater(const karst_blast *blast, int32_t arrival,
                                             int32_t slowness) {
    float depth = (float)((int32_t)blast->end - arrival) * KARST_DISTANCE_ONE /
                  ((float)slowness * blast->pace);
    int32_t rounded = (int32_t)(depth + (KARST_DISTANCE_LIMIT + 0.5F)) - KARST_DISTANCE_LIMIT;
    return arrival == NEVER ? -KARST_DISTANCE_LIMIT : clamp_distance(rounded);
}

// The distance to the ground before the blast, which a liquid stores with the other sign.
static int32_t distance_before(const karst_blast *blast, karst_int3 voxel) {
    const karst_blast_brick *brick = blast_brick(blast, int3_shift_down(voxel, BRICK_SHIFT));
    if (!brick) {
        return KARST_DISTANCE_LIMIT;
    }
    const int8_t distance = brick_distance(brick->stored, place_index(voxel));
    return mask_get(&brick->ground, place_index(voxel)) ? distance
                                                        : MAX(MAX(distance, -distance), 1);
}

// How far the ground that is nearest to a voxel of air has given way.
static int32_t retreat_from(const karst_blast *blast, karst_int3 voxel, int32_t distance) {
    static const karst_int3 sides[] = {{-1, 0, 0}, {1, 0, 0},  {0, -1, 0},
                                       {0, 1, 0},  {0, 0, -1}, {0, 0, 1}};
    while (distance > 0) {
        karst_int3 from = voxel;
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            int32_t beside = distance_before(blast, int3_add(from, sides[i]));
            voxel = beside < distance ? int3_add(from, sides[i]) : voxel;
            distance = MIN(distance, beside);
        }
        if (int3_equal(voxel, from)) {
            return 0;
        }
    }
    const karst_blast_brick *brick = blast_brick(blast, int3_shift_down(voxel, BRICK_SHIFT));
    uint32_t index = place_index(voxel);
    return MAX(depth_in_crater(blast, brick->arrival[index], blast_slowness(blast, brick)[index]) -
                   distance,
               0);
}

static void find_distances(const karst_editor *editor, const karst_blast *blast, karst_int3 at,
                           const karst_mask *reached, int8_t *restrict distances) {
    const karst_blast_brick *brick = blast_brick(blast, at);
    const uint16_t *slowness = blast_slowness(blast, brick);
    int8_t in_ground[BRICK_VOXELS];
    karst_brick_read_ground(&editor->store->materials, brick->stored, distances);
    karst_band_unpack(NULL, &brick->ground, in_ground);
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        int32_t depth = depth_in_crater(blast, brick->arrival[voxel], slowness[voxel]);
        distances[voxel] = (int8_t)MAX(distances[voxel], in_ground[voxel] < 0 ? depth : INT8_MIN);
    }
    karst_mask open = mask_without(reached, &brick->ground);
    FOR_EACH_BIT (voxel, &open) {
        if (distances[voxel] < KARST_DISTANCE_LIMIT) {
            karst_int3 place = place_within(at, voxel);
            distances[voxel] =
                clamp_distance(distances[voxel] + retreat_from(blast, place, distances[voxel]));
        }
    }
}

// Bricks ------------------------------------------------------------------------------------------

// The voxels of a brick that share a face with one that the front got to.
static karst_mask find_struck(const karst_editor *editor, karst_int3 at,
                              const karst_mask *reached) {
    const karst_blast *blast = &editor->report->blast;
    karst_mask struck = karst_mask_spread(reached);
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        const karst_blast_brick *beside = blast_brick(blast, int3_add(at, karst_face_normal(face)));
        karst_mask beyond = beside ? find_reached(editor, beside) : mask_all(false);
        beyond = karst_mask_across(&beyond, face_opposite(face));
        struck = mask_or(&struck, &beyond);
    }
    return struck;
}

static void count_too_hard(karst_editor *editor, karst_int3 at, const karst_mask *reached) {
    const karst_blast *blast = &editor->report->blast;
    const karst_brick stored = blast_brick(blast, at)->stored;
    for (uint32_t layer = 0; layer < brick_layer_count(stored); layer++) {
        const karst_material material = brick_layer_material(stored, layer);
        if (material_resists(editor, material, editor->power) &&
            !material_is_liquid(&editor->store->materials, material)) {
            const karst_mask struck = find_struck(editor, at, reached);
            karst_mask voxels = brick_layer_voxels(stored, layer);
            voxels = mask_and(&voxels, &struck);
            if (!mask_is_empty(&voxels)) {
                report_tally(editor->report, material)->too_hard += mask_count(&voxels);
            }
        }
    }
}

// In a blocky world it only makes the cut, and says whether that holds anything.
static bool stage_brick(karst_editor *editor, const karst_blast *blast, karst_int3 at,
                        karst_cut *cut) {
    const karst_blast_brick *brick = blast_brick(blast, at);
    if (!brick || (mask_is_empty(&brick->ground) && !brick_band(brick->stored))) {
        return false;
    }
    karst_mask reached = find_reached(editor, brick);
    count_too_hard(editor, at, &reached);
    *cut = (karst_cut){mask_and(&reached, &brick->ground), place_index(at)};
    if (!editor->store->is_smooth) {
        return !mask_is_empty(&cut->voxels);
    }
    int8_t distances[BRICK_VOXELS];
    find_distances(editor, blast, at, &reached, distances);
    karst_editor_reshape(editor, cut->brick, &(karst_layer){cut->voxels, KARST_AIR}, 1, distances);
    return false;
}

static karst_result stage_chunks(karst_editor *editor, const karst_blast *blast) {
    karst_box voxels = box_scale(blast->touched, KARST_BRICK_SIZE);
    karst_box chunks = store_chunks_in(editor->store, voxels);
    FOR_EACH_IN_BOX (chunk, chunks) {
        // The front came near no chunk that is not loaded.
        if (store_find(editor->store, chunk_key(chunk, 0))) {
            TRY(karst_editor_open(editor, chunk));
            karst_box bricks = bricks_in(chunk, voxels);
            size_t count = 0;
            FOR_EACH_IN_BOX (at, bricks) {
                count += stage_brick(editor, blast, at, &editor->cuts[count]);
            }
            karst_stage_cuts(editor, &(karst_op){.mode = KARST_CARVE}, count);
            TRY(karst_editor_close(editor));
        }
    }
    return KARST_OK;
}

static void spread_and_stage(void *context) {
    staging *work = context;
    const karst_blast *blast = &work->editor->report->blast;
    work->result = karst_blast_spread(work->editor, work->op);
    if (work->result == KARST_OK && blast->end != 0) {
        work->result = stage_chunks(work->editor, blast);
    }
}

karst_result karst_stage_blast(karst_editor *editor, const karst_op *op) {
    TRY(karst_op_check_meets(editor->store, karst_op_bounds(op)));
    staging work = {editor, op, KARST_OK};
    karst_with_standard_floats(spread_and_stage, &work);
    return work.result;
}
