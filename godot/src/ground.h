// Keeps colliders under everything that can fall.
//
// Between physics steps, a worker makes those that will soon be needed. If a body gets ahead of it,
// as one that spawns or teleports does, the main thread makes what that body could touch in this
// very step, loading it if need be. So no body is ever held still, and none falls through.
#ifndef KG_GROUND_H
#define KG_GROUND_H

#include "holds.h"
#include "tiles.h"

typedef LIST(karst_box) kg_boxes;

typedef struct kg_ground {
    kg_holds *holds;
    karst_colliders *colliders; // The worker's, with `tiles` and `ahead`, while there is a task.
    kg_tiles tiles;
    kg_boxes ahead;
    kg_boxes safe;   // What was last secured, out to whole colliders.
    kg_boxes edited; // Since then.
    bool is_stale;   // The world has changed since then.
    bool has_heard;  // The colliders know which of them that has outdated.
    bool has_task;
    int64_t task;
} kg_ground;

// Needs the `stage`, `owner` and `layer` of the tiles, and the rest zeroed.
karst_result kg_ground_open(kg_ground *ground, kg_holds *holds);
void kg_ground_close(kg_ground *ground);

// Tells of a change. Colliders in the box, which may be empty, are then remade with no budget.
void kg_ground_touch(kg_ground *ground, karst_box box);

// Makes the colliders in some boxes current, whatever that takes.
karst_result kg_ground_secure(kg_ground *ground, const kg_boxes *boxes);

// Lays what the worker has made until a deadline, and has it go on with those boxes.
void kg_ground_prepare(kg_ground *ground, const kg_boxes *boxes, int64_t deadline);

bool kg_ground_is_ready(kg_ground *ground, karst_box box);

// Gives a box around the colliders that have gone since it was last asked.
karst_box kg_ground_take_replaced(kg_ground *ground);

karst_result kg_ground_restage(kg_ground *ground);

#endif
