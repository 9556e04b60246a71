// Checking ops, and resolving a tool into the shape that it digs.
#ifndef KARST_EDIT_OP_H
#define KARST_EDIT_OP_H

#include "voxel/store.h"

#include <karst/edit.h>

// Reads a caller's op into a whole one, and checks all that can be checked without a world.
karst_result karst_op_read(const karst_op *theirs, karst_op *op);

// Fails for a box of voxels that is past the coordinate limits, or too large for one op.
karst_result karst_op_check_box(karst_box box);

// The voxels that a sphere, box or capsule may reach.
karst_box karst_op_bounds(const karst_op *op);

// Turns a tool whose ray ended in `hit` into a capsule.
karst_result karst_op_resolve(karst_op *op, const karst_hit *hit);

#endif
