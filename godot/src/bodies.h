// The characters and rigid bodies in a scene tree, and the voxels that each may soon touch.
#ifndef KG_BODIES_H
#define KG_BODIES_H

#include "ground.h"

typedef struct kg_body {
    uint64_t id;
    bool is_rigid;
    gd_rid rid;
    int64_t shape_count;
    float radius; // Around its origin, before its scale.
    karst_box near;
} kg_body;

// Start zeroed. It must stay where it is while it follows a tree.
typedef struct kg_bodies {
    LIST(kg_body) all;
    uint64_t surveys;
} kg_bodies;

// Follows the tree that a node is in, until it leaves.
void kg_bodies_enter(kg_bodies *bodies, gd_object *node);
void kg_bodies_leave(kg_bodies *bodies, gd_object *node);

// Adds a box to each list for each body on a stage: what it can touch in the next steps, and what
// it is heading for.
void kg_bodies_survey(kg_bodies *bodies, const kg_stage *stage, kg_boxes *near, kg_boxes *ahead);

// Wakes the rigid bodies that the last survey found near a box.
void kg_bodies_wake(const kg_bodies *bodies, karst_box box);

#endif
