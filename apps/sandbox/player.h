// The player's state: all that a tick reads and writes, apart from the world.
#ifndef KARST_SANDBOX_PLAYER_H
#define KARST_SANDBOX_PLAYER_H

#include "sandbox/command.h"

#include <karst/physics.h>

enum {
    RADIUS_STEPS = 29, // From half a voxel to 64, in four steps to a doubling.
    TALLY_ROWS = 24,
};

typedef enum brush_shape { SHAPE_SPHERE, SHAPE_BOX, SHAPE_CAPSULE, SHAPE_COUNT } brush_shape;

// What the three buttons for tools do.
typedef enum kit { KIT_PLAIN, KIT_BLEND, KIT_MOULD, KIT_STAMP, KIT_COUNT } kit;

// The stroke that is being drawn.
typedef struct stroke {
    karst_point last;     // Its newest sample.
    karst_fixed distance; // Of that sample, from the eye.
    uint32_t tool;        // TOOL_NONE between strokes.
    uint32_t rest;        // Ticks until a brush that is held still bites again.
    int32_t level, side;  // The height that it flattens to, and 1 for a floor or -1 for a ceiling.
} stroke;

typedef struct tally_row {
    int64_t material; // Air while the row is free.
    int64_t mined;    // Voxels taken out of the world, less those put in.
} tally_row;

// It has no pointer and no padding, and world files hold it as it is.
typedef struct player {
    karst_character body;
    karst_point home;    // Where the body started.
    uint64_t tick;       // The ones that have passed.
    uint64_t undo_floor; // The last op that built the scene.
    uint64_t materials;  // The ids that have come into play. A replay's world has later ones too.
    stroke stroke;
    tally_row tally[TALLY_ROWS];
    int32_t yaw, pitch, home_yaw;
    uint32_t falling; // Ticks since it last stood or flew.
    uint32_t slot, shape, radius_step;
    uint16_t flies, lamp;
    uint32_t kit;
    uint32_t pressed; // The last tick's tool.
    uint32_t shelved; // How many prefabs have come to hand. The last is the one in it.
    uint16_t rotation;
    uint8_t keeps_air, is_copy;
} player;

#endif
