// Staging whole ops on an editor that has been begun.
#ifndef KARST_EDIT_STAGE_H
#define KARST_EDIT_STAGE_H

#include "edit/editor.h"
#include "edit/stamp.h"

// Whether an op takes the place of the liquid that it meets, which then has to go somewhere.
static inline bool stage_displaces(const karst_editor *editor, const karst_op *op) {
    return (op->mode == KARST_FILL || op->mode > KARST_REPLACE ||
            op->shape == KARST_SHAPE_PREFAB) &&
           !material_is_liquid(&editor->store->materials, op->material);
}

// Stages a checked op that is no tool.
karst_result karst_stage_shape(karst_editor *editor, const karst_op *op);

// Stages an op that displaces again, with the liquid that it removed put where there is room. What
// it then does in one chunk depends on others. If liquid is left over and the search came to a
// chunk that is not loaded, it fails, and `missing` is a voxel there.
karst_result karst_stage_displacement(karst_editor *editor, bool *has_displaced,
                                      karst_int3 *missing);

// Fails unless a stamp meets the world, and all that it may change is loaded.
karst_result karst_stamp_check_site(const karst_store *store, const karst_stamp *stamp);

karst_result karst_stage_stamp(karst_editor *editor, const karst_stamp *stamp);

karst_result karst_stage_blast(karst_editor *editor, const karst_op *op);

// Fills `wanted` with the layers that an array over a box has in a brick, air first, and counts
// them.
size_t karst_want_voxels(karst_editor *editor, karst_box box, const karst_material *voxels,
                         karst_int3 at);

// Stages the writing of an array, x fastest, over a checked box.
karst_result karst_stage_voxels(karst_editor *editor, karst_box box, const karst_material *voxels);

// Stages the first `count` of the editor's cuts in the open chunk.
void karst_stage_cuts(karst_editor *editor, const karst_op *op, size_t count);

// The tuned version of that. It returns how many cuts it leaves there for the reference.
size_t karst_stage_plain_cuts_avx2(karst_editor *editor, const karst_op *op, size_t count);

// The tuned version for one brick of a smooth world, given the distances from the shape's skin. It
// is false for a brick that it leaves to the reference.
bool karst_stage_smooth_cut_avx2(karst_editor *editor, const karst_op *op, const karst_cut *cut,
                                 const int8_t *skin);

// The bricks of a chunk that a box of voxels touches.
static inline karst_box bricks_in(karst_int3 chunk, karst_box box) {
    return box_coarsen(box_intersection(box, chunk_key_cells(chunk_key(chunk, 0))), BRICK_SHIFT);
}

#endif
