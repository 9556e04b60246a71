// Moulds: the ops that blend, smoothen or flatten. They read the voxels around those that they
// write, so only the authority works them out, and they travel as patches.
#ifndef KARST_EDIT_MOULD_H
#define KARST_EDIT_MOULD_H

#include "edit/editor.h"
#include "edit/reach.h"
#include "edit/ruler.h"

// How far from the surface a mould needs true distances, in voxels.
int32_t karst_mould_range(const karst_op *op);

karst_result karst_stage_mould(karst_editor *editor, const karst_op *op, karst_ruler *ruler);

#endif
