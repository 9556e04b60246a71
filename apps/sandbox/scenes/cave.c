// The endless cave, from the air.
#include "sandbox/scene.h"

static const char *const autopilot[] = {
    "1 turn 20",
    "1 turn -20 grow grow",
    "6 forward dig", // Straight on, through whatever comes.
    "3 forward dig turn 50 tilt -15",
    "6 forward dig",
    "3 forward dig turn -70 tilt 15",
    "1.5 turn 180",
    NULL,
};

const scene cave_scene = {
    .name = "cave",
    .summary = "The same caves without end, streamed as you fly",
    .source = "cave:1",
    .eye = {-259, 242, 188},
    .yaw = 60,
    .flies = true,
    .horizon = 48,
    .autopilot = autopilot,
};
