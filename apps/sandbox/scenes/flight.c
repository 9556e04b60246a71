// A long, fast flight, which keeps streaming busy at every level.
#include "sandbox/scene.h"

static const char *const autopilot[] = {
    "8 forward run",
    "3 forward run turn -50 tilt 6",
    "12 forward run",
    "3 forward run turn -60 tilt -6",
    "12 forward run",
    "3 turn 110 tilt -12",
    NULL,
};

const scene flight_scene = {
    .name = "flight",
    .summary = "A fast flight over the landscape, to watch it stream",
    .source = "terrain:1",
    .eye = {0, 600, 0},
    .flies = true,
    .has_daylight = true,
    .autopilot = autopilot,
};
