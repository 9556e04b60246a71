// The player's choices about the picture. The command line, the keys and the picture's menu all
// read this one table.
#ifndef KARST_SANDBOX_KNOBS_H
#define KARST_SANDBOX_KNOBS_H

#include "common/arguments.h"

#include <karst/render.h>

typedef enum knob_id {
    KNOB_QUALITY,
    KNOB_LOOK,
    KNOB_LIGHTING,
    KNOB_VIEWS,
    KNOB_CUTAWAY,
    KNOB_PATH,
    KNOB_TRANSITIONS,
    KNOB_LEVELS,
    KNOB_MESHING,
    KNOB_MESHES,
    KNOB_ANTIALIASING,
    KNOB_BLOOM,
    KNOB_EXPOSURE,
    KNOB_COUNT,
} knob_id;

// The first choice of each knob. It leaves the matter to the frame time, the quality or the scene.
enum { CHOICE_AUTO };

// The choices of KNOB_VIEWS.
typedef enum layout { LAYOUT_SINGLE = 1, LAYOUT_SPLIT, LAYOUT_STEREO } layout;

typedef struct knob {
    const char *name, *option, *help;
    const char *key; // Its name, or NULL.
    const char *const *choices;
} knob;

extern const knob knobs[KNOB_COUNT];

// An index into each knob's choices. Zero it to start.
typedef struct choices {
    uint32_t of[KNOB_COUNT];
} choices;

// How a scene would be drawn, where the player leaves it open. Zero has it ray marched.
typedef struct raster_wish {
    bool is_on;
    bool by_content;               // Levels of detail go by that, and not by distance alone.
    uint32_t detail_radius;        // The most chunks in full detail, or 0.
    uint32_t meshing_microseconds; // Or 0.
} raster_wish;

// False if the world is to be ray marched.
bool knobs_describe_raster(const choices *chosen, const raster_wish *wish, karst_raster_desc *desc);

argument knob_option(knob_id id, choices *chosen);

// Goes on to the next choice, and round to the first.
void knob_turn(knob_id id, choices *chosen);

// Sets a frame's preset, and then what has been chosen in its place.
void knobs_apply(const choices *chosen, karst_quality quality, karst_frame_desc *frame);

#endif
