// A yard of things to bring down: a roof on one pillar, a beam on a prop, a boulder on a neck, and
// a bridge.
#include "sandbox/command.h"
#include "sandbox/scenes/builder.h"

#include <stdio.h>

static status add_chalk(karst_world *world) {
    karst_material_desc chalk = karst_material_defaults();
    (void)snprintf(chalk.name, sizeof chalk.name, "chalk");
    chalk.colour[0] = chalk.colour[1] = 214;
    chalk.colour[2] = 196;
    chalk.strength = 3200;
    return check(karst_world_set_material(world, &chalk, NULL));
}

static status build(karst_world *world) {
    STEP(add_chalk(world));
    builder site = {world, KARST_OK};
    block(&site, (karst_int3){-192, -8, -192}, (karst_int3){192, 0, 128}, "bedrock");

    block(&site, (karst_int3){-64, 0, -40}, (karst_int3){-56, 40, -32}, "brick");
    block(&site, (karst_int3){-80, 40, -56}, (karst_int3){-40, 48, -16}, "chalk");
    block(&site, (karst_int3){-50, 0, -26}, (karst_int3){-48, 30, -24}, "ore");

    block(&site, (karst_int3){88, 0, -48}, (karst_int3){104, 56, -24}, "brick");
    block(&site, (karst_int3){16, 32, -40}, (karst_int3){88, 40, -32}, "chalk");
    block(&site, (karst_int3){40, 0, -40}, (karst_int3){48, 32, -32}, "brick");

    block(&site, (karst_int3){-8, 0, -53}, (karst_int3){2, 28, -43}, "chalk");
    apply(&site, karst_carve_sphere(karst_voxel_corner(-3, 42, -48), KARST_VOXELS(18)),
          KARST_REPLACE, "rock");

    block(&site, (karst_int3){-56, 0, -112}, (karst_int3){-40, 88, -96}, "brick");
    block(&site, (karst_int3){40, 0, -112}, (karst_int3){56, 88, -96}, "brick");
    block(&site, (karst_int3){-40, 72, -112}, (karst_int3){40, 80, -96}, "chalk");
    STEP(check(site.result));

    karst_sim_desc desc = scene_sim_defaults();
    return check(karst_world_simulate(world, &desc));
}

static const char *const autopilot[] = {
    "1 turn -31 tilt -6", "0.05 dig", "2 turn 54.5 tilt -3", "0.3 dig",
    "1.5 turn -23.5",     "0.05 dig", "2.5 tilt 9",          NULL,
};

const scene collapse_scene = {
    .name = "collapse",
    .summary = "Cut a pillar, a prop or a neck; marks show the stress",
    .source = "empty",
    .build = build,
    .eye = {0, 17, 64},
    .pitch = 6,
    .has_daylight = true,
    .horizon = 6,
    .stress = {{-14, 0, -15}, {14, 13, 2}},
    .autopilot = autopilot,
};
