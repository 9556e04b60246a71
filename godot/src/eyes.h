// The places that a terrain streams around: KarstViewer nodes, a position from a script, or else
// the camera.
#ifndef KG_EYES_H
#define KG_EYES_H

#include "ground.h"

typedef struct kg_eye {
    karst_viewer *viewer;
    karst_viewer_desc desc;
} kg_eye;

// Start zeroed.
typedef struct kg_eyes {
    LIST(kg_eye) all;
    size_t placed;
} kg_eyes;

// Moves Karst's viewers to where a node's are. `position` is the script's, or NULL.
karst_result kg_eyes_follow(kg_eyes *eyes, karst_world *world, const kg_settings *settings,
                            const kg_stage *stage, gd_object *node, const gd_vector3 *position);

// In chunks, for a viewer's own render distance or 0.
uint32_t kg_detail_radius(const kg_settings *settings, int64_t blocks);

// Adds a box around each.
void kg_eyes_surround(const kg_eyes *eyes, int32_t distance, kg_boxes *boxes);

void kg_eyes_release(kg_eyes *eyes);

#endif
