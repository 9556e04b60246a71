// The scenes of the raster path.
#include "sandbox/scene.h"

static const char *const survey[] = {"2 forward run", "2 turn 60", "2 forward run turn -30", NULL};

const scene landscape_scene = {
    .name = "landscape",
    .summary = "The blocky landscape, rasterised with no mirror",
    .source = "terrain:1",
    .eye = {0, 400, 0},
    .pitch = -4,
    .flies = true,
    .has_daylight = true,
    .raster = {.is_on = true},
    .autopilot = survey,
};

static const char *const burrow[] = {"1 turn 40", "3 forward dig", "1 turn -60", NULL};

const scene roof_scene = {
    .name = "roof",
    .summary = "Smooth caves without end, meshed as they stream",
    .source = "cave:1",
    .is_smooth = true,
    .eye = {-259, 242, 188},
    .yaw = 60,
    .flies = true,
    .horizon = 5,
    .raster = {.is_on = true, .detail_radius = 3},
    .autopilot = burrow,
};

const scene shells_scene = {
    .name = "shells",
    .summary = "A flight across levels. Turn the transitions off in P",
    .source = "terrain:1",
    .is_smooth = true,
    .eye = {0, 330, 0},
    .pitch = -4,
    .flies = true,
    .has_daylight = true,
    .horizon = 40,
    .raster = {.is_on = true, .detail_radius = 2},
    .autopilot = survey,
};

static const char *const rampage[] = {
    "0.5 grow",
    "4 forward run dig turn 30",
    "2 dig turn -120",
    NULL,
};

const scene overload_scene = {
    .name = "overload",
    .summary = "More to mesh than a frame has time for. Set that in P",
    .source = "cave:1",
    .eye = {-259, 242, 188},
    .yaw = 60,
    .flies = true,
    .horizon = 8,
    .raster = {.is_on = true, .detail_radius = 5, .meshing_microseconds = 50},
    .autopilot = rampage,
};

static const char *const approach[] = {"2 forward", "1 turn 15", NULL};

const scene groves_scene = {
    .name = "groves",
    .summary = "Detail by content against distance. Change it in P",
    .source = "terrain:1",
    .is_smooth = true,
    .eye = {0, 120, 0},
    .pitch = -12,
    .flies = true,
    .has_daylight = true,
    .horizon = 16,
    .raster = {.is_on = true, .detail_radius = 2, .by_content = true},
    .autopilot = approach,
};
