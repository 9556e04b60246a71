// A hall of things to compare the looks on, with rows of panes to see through.
#include "sandbox/scenes/builder.h"

static karst_op ball(karst_int3 at, double radius) {
    return karst_carve_sphere(karst_voxel_centre(at.x, at.y, at.z), KARST_VOXELS(radius));
}

static karst_op rod(karst_int3 from, karst_int3 to, double radius) {
    return karst_carve_capsule(karst_voxel_centre(from.x, from.y, from.z),
                               karst_voxel_centre(to.x, to.y, to.z), KARST_VOXELS(radius));
}

static void build_round_things(builder *site) {
    apply(site, ball((karst_int3){-36, 14, -60}, 20), KARST_CARVE, "air");
    apply(site, ball((karst_int3){-36, 12, -76}, 5), KARST_REPLACE, "crystal");
    apply(site, rod((karst_int3){-26, 0, -22}, (karst_int3){-26, 44, -22}, 7), KARST_FILL, "rock");
    apply(site, ball((karst_int3){-6, 9, -34}, 9), KARST_FILL, "ore");
    apply(site, rod((karst_int3){-26, 30, -22}, (karst_int3){10, 44, -50}, 0.9), KARST_FILL, "ore");
    apply(site, ball((karst_int3){-8, 8, 2}, 16), KARST_CARVE, "air");
    apply(site, box_between((karst_int3){-24, -9, -14}, (karst_int3){8, -1, 18}), KARST_FILL,
          "water");
}

static void build_square_things(builder *site) {
    for (int32_t step = 0; step < 6; step++) {
        apply(site,
              box_between((karst_int3){8, 0, -60}, (karst_int3){24, 2 + 2 * step, -36 - 4 * step}),
              KARST_FILL, "rock");
    }
    apply(site, box_between((karst_int3){36, 0, -44}, (karst_int3){44, 16, -36}), KARST_FILL,
          "lantern");
    apply(site, box_between((karst_int3){6, 0, -20}, (karst_int3){7, 22, -19}), KARST_FILL, "ore");
    for (int32_t pane = 0; pane < 5; pane++) {
        karst_int3 low = {14 + 3 * pane, 0, -4 - 5 * pane};
        apply(site, box_between(low, (karst_int3){low.x + 14, 14 + 2 * pane, low.z + 1}),
              KARST_FILL, pane % 2 ? "water" : "glass");
    }
}

static status build(karst_world *world) {
    builder site = {world, KARST_OK};
    apply(&site, box_between((karst_int3){-56, 0, -60}, (karst_int3){56, 44, 48}), KARST_CARVE,
          "air");
    build_round_things(&site);
    build_square_things(&site);
    return check(site.result);
}

static const char *const autopilot[] = {
    "1 turn -25", "1 dig turn 20", "1 turn 30", "1 turn -25", NULL,
};

const scene gallery_scene = {
    .name = "gallery",
    .summary = "Round, square, thin and clear things, for each look",
    .source = "solid",
    .build = build,
    .eye = {2, 17, 36},
    .pitch = -8,
    .horizon = 4,
    .autopilot = autopilot,
};
