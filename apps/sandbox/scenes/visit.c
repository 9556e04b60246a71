// Any world that the command line names.
#include "sandbox/scene.h"

static const char *const autopilot[] = {
    "2 turn 360", "0.5 dig turn 20", "0.5 undo", "0.5 redo", "1 forward", NULL,
};

const scene visit_scene = {
    .name = "visit",
    .summary = "The world from the command line",
    .source = "",
    .flies = true,
    .has_daylight = true,
    .autopilot = autopilot,
};

const scene model_scene = {
    .name = "model",
    .summary = "The MagicaVoxel scene that was opened",
    .source = "",
    .flies = true,
    .has_daylight = true,
    .shows_cubes = true,
    .autopilot = autopilot,
};
