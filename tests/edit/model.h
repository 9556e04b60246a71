// The rules of edits, written plainly over a dense array.
#ifndef KARST_TESTS_EDIT_MODEL_H
#define KARST_TESTS_EDIT_MODEL_H

#include "support/worlds.h"

enum { MODEL_MATERIALS = KARST_WATER + 1 };

typedef struct model {
    karst_box box;
    karst_material *voxels;
    karst_material_desc materials[MODEL_MATERIALS];

    // What the last op did.
    uint64_t removed[MODEL_MATERIALS], added[MODEL_MATERIALS], too_hard[MODEL_MATERIALS];
    karst_box bounds;
    uint64_t chunks; // One bit for each chunk of the box, x fastest.
} model;

// Copies a box of at most 64 chunks from a built-in world.
void model_init(model *m, karst_world *world, karst_box box);

bool model_shape_holds(const karst_op *op, karst_int3 voxel);

// The capsule that a tool digs once its ray has hit.
karst_op model_tool_capsule(const karst_op *tool, karst_hit hit);

void model_apply(model *m, const karst_op *op);
void model_write(model *m, karst_box box, const karst_material *voxels);

bool model_matches_report(const model *m, const karst_report *report);
bool model_matches_world(const model *m, karst_world *world);

#endif
