// Checking ops, and resolving a tool into the shape that it digs.
#ifndef KARST_EDIT_OP_H
#define KARST_EDIT_OP_H

#include "voxel/store.h"

#include <karst/edit.h>

// Reads a caller's op into a whole one, and checks all that can be checked without a world. A
// stamp gets its box as `a` and `b`.
karst_result karst_op_read(const karst_op *theirs, karst_op *op);

// The same checks for a whole op, but for its field or prefab, which the log names only by a hash.
karst_result karst_op_check_values(const karst_op *op);

// A checked length, rounded up.
static inline int32_t whole_voxels(karst_fixed length) {
    return (int32_t)((length + KARST_FIXED_ONE - 1) >> KARST_FIXED_BITS);
}

static inline bool op_has_material(const karst_op *op) {
    return op->mode != KARST_CARVE && op->mode != KARST_SMOOTHEN && op->shape != KARST_SHAPE_PREFAB;
}

static inline bool op_is_mould(const karst_op *op) {
    return op->blend != 0 || op->mode > KARST_REPLACE;
}

// Whether what an op does to a voxel depends on the voxels around it. It then travels as a patch.
static inline bool op_is_patch(const karst_op *op) {
    return op_is_mould(op) || op->shape == KARST_SHAPE_BLAST;
}

static inline bool shape_is_round(karst_shape shape) {
    return shape != KARST_SHAPE_BOX && shape < KARST_SHAPE_FIELD;
}

// Fails for a box of voxels that is past the coordinate limits, or too large for one op.
karst_result karst_op_check_box(karst_box box);

// Fails for a box that lies wholly outside a bounded world.
karst_result karst_op_check_meets(const karst_store *store, karst_box box);

// The voxels that the shape of an op other than a tool may hold.
karst_box karst_op_bounds(const karst_op *op);

// An op's shape, larger or smaller by some voxels on every side. A field becomes its box. What
// shrinks to nothing becomes an empty box.
karst_op karst_op_grown(const karst_op *op, int32_t voxels);

// How far outside its shape an op may change a distance, and how far around that it reads.
int32_t karst_op_halo(const karst_op *op, bool is_smooth);
int32_t karst_op_margin(const karst_op *op);

// A sphere, box or capsule that holds all that an op other than a tool reads and writes.
karst_op karst_op_footprint(const karst_op *op, bool is_smooth);

// Sets the box of an op from the extent of its field, and from that field's origin and scale.
karst_result karst_op_fit_field(karst_op *op, const karst_field_region *extent);

// Turns a tool whose ray ended in `hit` into a capsule.
karst_result karst_op_resolve(karst_op *op, const karst_hit *hit);

#endif
