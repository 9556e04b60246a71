// Two scenes about liquids: a dam to break, and a mine under a lake, with lava at its bottom.
#include "sandbox/command.h"
#include "sandbox/scenes/builder.h"

#include <stdio.h>

static void hollow(builder *site, karst_op shape) {
    apply(site, shape, KARST_CARVE, "air");
}

// What is built is not checked for support, as the simulation starts after it.
static status start_flowing(karst_world *world, const builder *site, const karst_spring *spring) {
    STEP(check(site->result));
    karst_sim_desc desc = scene_sim_defaults();
    desc.springs = spring;
    desc.spring_count = spring != NULL;
    return check(karst_world_simulate(world, &desc));
}

// The dam
// ------------------------------------------------------------------------------------------

static status build_dam(karst_world *world) {
    builder site = {world, KARST_OK};
    block(&site, (karst_int3){-72, -8, -136}, (karst_int3){72, 0, 72}, "bedrock");
    block(&site, (karst_int3){-72, 0, -136}, (karst_int3){72, 44, -40}, "rock");
    block(&site, (karst_int3){-72, 0, -40}, (karst_int3){72, 24, 72}, "rock");
    hollow(&site, box_between((karst_int3){-56, 0, -128}, (karst_int3){56, 44, 40}));
    block(&site, (karst_int3){-56, 0, -46}, (karst_int3){56, 42, -40}, "brick");
    block(&site, (karst_int3){-56, 0, -128}, (karst_int3){56, 38, -46}, "water");
    for (int32_t i = -1; i <= 1; i++) {
        apply(&site,
              karst_carve_sphere(karst_voxel_corner(30 * i + 6, 2, 8 * i * i - 10),
                                 KARST_VOXELS(9 + 2 * i)),
              KARST_FILL, "moss");
    }
    return start_flowing(world, &site, NULL);
}

static const char *const breaching[] = {"0.3 tilt 0", "0.4 dig",           "0.3 turn 6 tilt 5",
                                        "0.4 dig",    "4 turn -6 tilt -5", NULL};

const scene dam_scene = {
    .name = "dam",
    .summary = "Dig through the dam, and swim in what comes out",
    .source = "empty",
    .build = build_dam,
    .eye = {0, 41, 50},
    .pitch = -14,
    .has_daylight = true,
    .horizon = 6,
    .autopilot = breaching,
};

// The mine ----------------------------------------------------------------------------------------

static status add_lava(karst_world *world) {
    karst_material_desc lava = karst_material_defaults();
    (void)snprintf(lava.name, sizeof lava.name, "lava");
    lava.colour[0] = 255;
    lava.colour[1] = 96;
    lava.colour[2] = 16;
    lava.emission = 4;
    lava.flags = KARST_MATERIAL_LIQUID;
    lava.viscosity = 16;
    return check(karst_world_set_material(world, &lava, NULL));
}

static status build_mine(karst_world *world) {
    static const karst_spring seep = {"water", {{-15, 22, -24}, {-13, 23, -22}}, 40};
    STEP(add_lava(world));
    builder site = {world, KARST_OK};
    hollow(&site, karst_carve_capsule(karst_voxel_corner(0, 22, 50), karst_voxel_corner(0, 10, -60),
                                      KARST_VOXELS(18)));
    hollow(&site, karst_carve_capsule(karst_voxel_corner(0, 10, -30),
                                      karst_voxel_corner(70, -6, -40), KARST_VOXELS(12)));
    hollow(&site, karst_carve_sphere(karst_voxel_corner(80, -8, -40), KARST_VOXELS(22)));
    apply(&site, box_between((karst_int3){58, -30, -62}, (karst_int3){102, -20, -18}), KARST_FILL,
          "lava");
    hollow(&site, karst_carve_sphere(karst_voxel_corner(0, 34, -110), KARST_VOXELS(36)));
    apply(&site, box_between((karst_int3){-36, -2, -146}, (karst_int3){36, 52, -74}), KARST_FILL,
          "water");
    // That has also filled the end of the gallery, which a wall of ore now closes.
    block(&site, (karst_int3){-20, -10, -79}, (karst_int3){20, 32, -73}, "ore");
    block(&site, (karst_int3){-19, 12, -50}, (karst_int3){-15, 16, -44}, "crystal");
    return start_flowing(world, &site, &seep);
}

static const char *const flooding[] = {"0.3 tilt 0", "0.6 dig", "4 turn 8", NULL};

const scene mine_scene = {
    .name = "mine",
    .summary = "Breach the lake behind the ore; there is lava below",
    .source = "solid",
    .is_smooth = true,
    .build = build_mine,
    .eye = {0, 19, 10},
    .pitch = -5,
    .horizon = 5,
    .autopilot = flooding,
};
