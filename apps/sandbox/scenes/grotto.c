// A grotto with all kinds of light: crystal veins, a shaft of daylight, a pool and a glass screen.
// Two more scenes show it to two players, and to two eyes.
#include "sandbox/scenes/builder.h"

#include <math.h>

typedef struct limb {
    karst_int3 from, to;
    int32_t radius;
} limb;

static void apply_limbs(builder *site, const limb *limbs, size_t count, karst_mode mode,
                        const char *material) {
    for (const limb *one = limbs; one < limbs + count; one++) {
        karst_op op = karst_carve_capsule(karst_voxel_centre(one->from.x, one->from.y, one->from.z),
                                          karst_voxel_centre(one->to.x, one->to.y, one->to.z),
                                          KARST_VOXELS(one->radius));
        apply(site, op, mode, material);
    }
}

static void build_rock(builder *site) {
    static const limb halls[] = {
        {{-22, 22, 38}, {-30, 26, -30}, 36}, {{28, 24, 20}, {34, 30, -44}, 40},
        {{0, 34, -20}, {-4, 28, -78}, 38},   {{-40, 12, -50}, {-88, 14, -84}, 20},
        {{0, 14, 40}, {0, 16, 84}, 24},
    };
    static const limb floors[] = {{{-52, -30, 30}, {-62, -26, -40}, 32},
                                  {{66, -14, 14}, {70, -10, -20}, 24}};
    static const limb columns[] = {
        {{-24, -4, -22}, {-25, 14, -23}, 7}, {{-25, 14, -23}, {-26, 44, -24}, 4},
        {{-26, 44, -24}, {-27, 70, -24}, 8}, {{14, 72, -62}, {14, 50, -62}, 5},
        {{14, 50, -62}, {14, 38, -62}, 2},   {{50, -4, -52}, {50, 12, -52}, 4},
    };
    // The shaft leans towards the sun, and the pool lies where its light falls.
    static const limb openings[] = {{{38, 40, -22}, {134, 130, 50}, 13},
                                    {{4, 8, -50}, {10, 8, -20}, 22}};
    apply(site, box_between((karst_int3){-128, -32, -128}, (karst_int3){128, 96, 128}), KARST_FILL,
          "rock");
    apply_limbs(site, halls, LENGTH_OF(halls), KARST_CARVE, "air");
    apply(site, box_between((karst_int3){-128, -32, -128}, (karst_int3){128, 0, 128}), KARST_FILL,
          "rock");
    apply_limbs(site, floors, LENGTH_OF(floors), KARST_FILL, "rock");
    apply_limbs(site, columns, LENGTH_OF(columns), KARST_FILL, "rock");
    apply_limbs(site, openings, LENGTH_OF(openings), KARST_CARVE, "air");
}

// They run through the rock, and show where the halls cut them.
static void build_veins(builder *site) {
    static const limb veins[] = {
        {{-62, 4, 6}, {-65, 26, -14}, 3},     {{-65, 26, -14}, {-58, 46, -38}, 3},
        {{-58, 46, -38}, {-34, 52, -70}, 2},  {{-65, 26, -14}, {-60, 42, 8}, 2},
        {{-30, 2, -96}, {-14, 24, -115}, 3},  {{-14, 24, -115}, {12, 44, -109}, 2},
        {{-100, 2, -92}, {-104, 24, -92}, 4},
    };
    static const limb seams[] = {{{62, 8, -70}, {70, 44, -50}, 5},
                                 {{70, 44, -50}, {54, 62, -30}, 4}};
    apply_limbs(site, seams, LENGTH_OF(seams), KARST_PAINT, "ore");
    apply_limbs(site, veins, LENGTH_OF(veins), KARST_PAINT, "crystal");
}

static status build(karst_world *world) {
    builder site = {world, KARST_OK};
    build_rock(&site);
    build_veins(&site);
    apply(&site, box_between((karst_int3){-24, -16, -76}, (karst_int3){36, -2, 6}), KARST_FILL,
          "water");
    apply(&site, box_between((karst_int3){34, 0, 4}, (karst_int3){50, 20, 5}), KARST_FILL, "glass");
    apply(&site, box_between((karst_int3){46, 0, -10}, (karst_int3){50, 4, -6}), KARST_FILL,
          "lantern");
    return check(site.result);
}

// A red light in the side passage, and a beam that sweeps the floor.
static uint32_t place_lights(karst_light *lights, double seconds) {
    karst_light *glow = &lights[0], *beam = &lights[1];
    glow->position = karst_voxel_centre(-66, 12, -68);
    glow->colour[1] = 0.25F;
    glow->colour[2] = 0.1F;
    glow->intensity = 2;
    glow->radius = 2;
    beam->position = karst_voxel_centre(8, 44, 20);
    beam->direction[0] = 0.5F * (float)sin(seconds);
    beam->intensity = 8;
    beam->inner_angle = 8;
    beam->outer_angle = 12;
    return 2;
}

static const char *const autopilot[] = {
    "1 turn -30",
    "1 forward turn -20 tilt 10",
    "1 dig turn 15 tilt 10", // Across the vein.
    "1 lamp turn 60 tilt -20",
    "1 lamp turn -25",
    NULL,
};

#define IN_THE_GROTTO                                                                              \
    .source = "empty", .build = build, .place_lights = place_lights, .eye = {4, 17, 52},           \
    .has_daylight = true, .horizon = 8, .autopilot = autopilot

const scene grotto_scene = {
    .name = "grotto",
    .summary = "Glowing veins, a shaft of daylight, a pool and glass",
    IN_THE_GROTTO,
};

const scene split_scene = {
    .name = "split",
    .summary = "The grotto on a split screen, watched from the start",
    .layout = LAYOUT_SPLIT,
    IN_THE_GROTTO,
};

const scene stereo_scene = {
    .name = "stereo",
    .summary = "The grotto for two eyes, side by side",
    .layout = LAYOUT_STEREO,
    IN_THE_GROTTO,
};
