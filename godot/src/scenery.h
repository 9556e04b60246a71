// The mesh cache's meshes, as instances in Godot's rendering server.
#ifndef KG_SCENERY_H
#define KG_SCENERY_H

#include "looks.h"
#include "space.h"

typedef struct kg_panel kg_panel;

// Where a terrain is. Outside the tree it has no scenario and no physics space.
typedef struct kg_stage {
    gd_transform place; // The node's.
    kg_space space;
    gd_rid scenario, physics;
    bool is_visible;
} kg_stage;

typedef struct kg_scenery {
    karst_surface *surface;
    kg_looks *looks;
    const kg_stage *stage;
    gd_rid scenario; // That the shown meshes are in.
    uint32_t layers;
    bool is_drawn;
    LIST(kg_panel *) panels;
} kg_scenery;

// Needs the scenery's `looks`, `stage` and `layers`, and the rest zeroed.
karst_result kg_scenery_open(kg_scenery *scenery, karst_world *world, const kg_settings *settings);
void kg_scenery_close(kg_scenery *scenery);

karst_result kg_scenery_update(kg_scenery *scenery, uint32_t microseconds);

// Follows a change of the stage.
void kg_scenery_restage(kg_scenery *scenery);

#endif
