// The reference level, on foot.
#include "sandbox/scene.h"

static const char *const autopilot[] = {
    "1 turn -35",
    "1.5 turn 35 tilt 5",
    "0.7 forward",
    "1 dig", // Into the pillar ahead.
    "0.5 turn 14 tilt 8",
    "1 dig turn 24 tilt -6", // A groove, which is one stroke.
    "0.7 undo",
    "0.7 redo",
    "0.7 turn -62 tilt -4 material 7 shrink shrink shrink shrink",
    "0.1 fill",
    "1 turn 24 tilt -3 material 4 shape",
    NULL,
};

const scene level_scene = {
    .name = "level",
    .summary = "The reference level: caves, ore and crystal in a bedrock box",
    .source = "level:1",
    .eye = {607, 115, 690},
    .yaw = 165,
    .autopilot = autopilot,
};

static const char *const fly_past[] = {"2 forward run turn -10", "2 right run turn -20 tilt -5",
                                       NULL};

const scene cutaway_scene = {
    .name = "cutaway",
    .summary = "The reference level from outside, as a doll's house",
    .source = "level:1",
    .eye = {760, 720, 1400},
    .yaw = 345,
    .pitch = -42,
    .flies = true,
    .autopilot = fly_past,
};
