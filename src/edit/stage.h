// Staging whole ops on an editor that has been begun.
#ifndef KARST_EDIT_STAGE_H
#define KARST_EDIT_STAGE_H

#include "edit/editor.h"

// Stages a checked sphere, box or capsule.
karst_result karst_stage_shape(karst_editor *editor, const karst_op *op);

// Stages the writing of an array, x fastest, over a checked box.
karst_result karst_stage_voxels(karst_editor *editor, karst_box box, const karst_material *voxels);

// The reference for a shape's part in one brick of the open chunk, and a tuned version for many.
void karst_stage_cut(karst_editor *editor, const karst_op *op, const karst_cut *cut);
void karst_stage_cuts_avx2(karst_editor *editor, const karst_op *op, const karst_cut *cuts,
                           size_t count);

#endif
