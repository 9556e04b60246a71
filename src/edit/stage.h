// Staging whole ops on an editor that has been begun.
#ifndef KARST_EDIT_STAGE_H
#define KARST_EDIT_STAGE_H

#include "edit/editor.h"

// Stages a checked sphere, box or capsule.
karst_result karst_stage_shape(karst_editor *editor, const karst_op *op);

// Stages the writing of an array, x fastest, over a checked box.
karst_result karst_stage_voxels(karst_editor *editor, karst_box box, const karst_material *voxels);

#endif
