// The simulation's settings: checking them, and their bytes, which are untrusted when read.
#ifndef KARST_SIM_SETTINGS_H
#define KARST_SIM_SETTINGS_H

#include "base/bytes.h"
#include "voxel/chunk.h"

#include <karst/weather.h>

enum { MAX_FALL_SPEED = KARST_MAX_FALL_SPEED * KARST_FIXED_ONE };

typedef ARRAY(karst_box) karst_boxes;

static inline bool boxes_meet(const karst_boxes *boxes, karst_box box) {
    for (size_t i = 0; i < boxes->count; i++) {
        if (!box_is_empty(box_intersection(boxes->items[i], box))) {
            return true;
        }
    }
    return false;
}

// Whether a chunk is active, given the settings' boxes.
static inline bool boxes_activate(const karst_boxes *active, karst_int3 chunk) {
    return active->count == 0 || boxes_meet(active, chunk_key_cells(chunk_key(chunk, 0)));
}

// A karst_sim_desc that owns its arrays.
typedef struct karst_settings {
    uint32_t budget, cap, gravity, liquid_budget;
    bool weighs, detaches;
    karst_boxes active, anchors;
    ARRAY(karst_spring) springs;
    ARRAY(karst_reaction) reactions;
    karst_rain rain; // Its rate is 0 if there is none.
} karst_settings;

// The defaults, with empty arrays.
karst_settings karst_settings_defaults(void);
void karst_settings_release(karst_heap *heap, karst_settings *settings);

karst_sim_desc karst_settings_describe(const karst_settings *settings);

// Checks a whole description, and appends its bytes.
karst_result karst_settings_encode(karst_heap *heap, const karst_sim_desc *desc,
                                   karst_bytes *bytes);

// Replaces the settings. Malformed ones fail the reader.
karst_result karst_settings_decode(karst_reader *reader, karst_heap *heap,
                                   karst_settings *settings);

#endif
