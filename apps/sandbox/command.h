// What the player asks of one tick. Keys, gamepads, scripts and play-throughs all come down to it.
#ifndef KARST_SANDBOX_COMMAND_H
#define KARST_SANDBOX_COMMAND_H

#include <karst/base.h>

enum {
    TICK_RATE = 60,
    MAX_TICKS = 1 << 24, // Of a script or a play-through: 77 hours.
    FULL_PUSH = 127,     // A key that is down, or a stick at its rim.
    FULL_TURN = 1 << 16, // Angles are in these parts of a turn.
    MATERIAL_SLOTS = 20,
};

// Saved play-throughs hold these numbers, so new ones go at the end.
typedef enum tool {
    TOOL_NONE,
    TOOL_DIG, // The player's kit may put another in the place of these three.
    TOOL_FILL,
    TOOL_PAINT,
    TOOL_SMOOTHEN,
    TOOL_FLATTEN,
} tool;

typedef enum action {
    ACTION_NONE,
    ACTION_FIRST_SLOT, // Followed by one for each further slot.
    ACTION_NEXT_SLOT = ACTION_FIRST_SLOT + MATERIAL_SLOTS,
    ACTION_PREVIOUS_SLOT,
    ACTION_PICK,
    ACTION_SHAPE,
    ACTION_GROW,
    ACTION_SHRINK,
    ACTION_UNDO,
    ACTION_REDO,
    ACTION_FLY,
    ACTION_LAMP,
    ACTION_HOME,
    ACTION_KIT,
    ACTION_RECEIVE, // Takes the prefab that has been offered in hand.
    ACTION_COPY,
    ACTION_STAMP,
    ACTION_SPIN,
    ACTION_SPIN_BACK,
    ACTION_TIP,
    ACTION_AIR,
    ACTION_SETTLE, // Lays down all that flies.
} action;

typedef struct command {
    int16_t turn, tilt; // To the right, and upwards.
    int8_t right, up, forward;
    uint8_t runs;
    uint8_t tool;   // The one that is held.
    uint8_t action; // Happens once.
} command;

// Commands for a run of ticks. Zero it to start.
typedef struct tape {
    command *commands;
    size_t count, capacity;
} tape;

// Adds idle commands, and gives the first of them.
command *tape_extend(tape *list, size_t count);
void tape_release(tape *list);

#endif
