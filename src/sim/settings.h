// The simulation's settings: checking them, and their bytes, which are untrusted when read.
#ifndef KARST_SIM_SETTINGS_H
#define KARST_SIM_SETTINGS_H

#include "base/bytes.h"
#include "voxel/chunk.h"

#include <karst/weather.h>

enum { MAX_FALL_SPEED = KARST_MAX_FALL_SPEED * KARST_FIXED_ONE, MAX_FOCUS_BOXES = 1024 };

typedef ARRAY(karst_box) karst_boxes;

static inline bool boxes_meet(const karst_boxes *boxes, karst_box box) {
    for (size_t i = 0; i < boxes->count; i++) {
        if (!box_is_empty(box_intersection(boxes->items[i], box))) {
            return true;
        }
    }
    return false;
}

static inline bool boxes_equal(const karst_boxes *a, const karst_boxes *b) {
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static inline bool boxes_list(const karst_boxes *boxes, karst_box box) {
    for (size_t i = 0; i < boxes->count; i++) {
        if (memcmp(&boxes->items[i], &box, sizeof box) == 0) {
            return true;
        }
    }
    return false;
}

// A karst_sim_desc that owns its arrays.
typedef struct karst_settings {
    uint32_t budget, cap, gravity, liquid_budget;
    bool weighs, detaches;
    karst_boxes active, anchors;
    ARRAY(karst_spring) springs;
    ARRAY(karst_reaction) reactions;
    karst_rain rain; // Its rate is 0 if there is none.
    // The boxes around viewers and players. They are no part of the description, and have bytes of
    // their own.
    karst_boxes focus;
} karst_settings;

// Whether any of a box of chunks is active.
static inline bool settings_reach(const karst_settings *settings, karst_box chunks) {
    const karst_box cells = box_scale(chunks, KARST_CHUNK_SIZE);
    return settings->active.count + settings->focus.count == 0 ||
           boxes_meet(&settings->active, cells) || boxes_meet(&settings->focus, cells);
}

static inline bool settings_activate(const karst_settings *settings, karst_int3 chunk) {
    return settings_reach(settings, box_cube(chunk, 1));
}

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

// The same two for the focus.
karst_result karst_focus_encode(karst_heap *heap, const karst_boxes *focus, karst_bytes *bytes);
karst_result karst_focus_decode(karst_reader *reader, karst_heap *heap, karst_boxes *focus);

#endif
