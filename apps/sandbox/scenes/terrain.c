// The landscape, on foot.
#include "sandbox/scene.h"

static const char *const autopilot[] = {
    "1 turn 25",
    "1 turn -25",
    "2 forward run",
    "0.5 forward jump",
    "0.4 fly up turn -15",
    "0.9 forward",
    "0.8 tilt -90 material 14 shape",
    "1 up fill", // A tower.
    "0.6 material 15 grow",
    "0.1 fill",
    "0.3 material 17 shape shape shrink shrink shrink",
    "0.1 fill",
    "0.8 tilt 90 turn 25 material 14 grow grow grow",
    "1.9 back",
    "0.7 down",
    "1 tilt -36 turn -42",
    "0.6 dig turn 40 tilt 2", // A trench, which is one stroke.
    "1 tilt 21 turn -11",
    NULL,
};

const scene terrain_scene = {
    .name = "terrain",
    .summary = "Mountains, forests and seas, out to four kilometres",
    .source = "terrain:1",
    .eye = {0, 17, 0},
    .has_daylight = true,
    .autopilot = autopilot,
};
