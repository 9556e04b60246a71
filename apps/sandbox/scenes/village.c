// A lawn with one cottage, to copy and to stamp into a village.
#include "sandbox/scenes/builder.h"

static void put(builder *site, karst_int3 low, karst_int3 high, const char *material) {
    apply(site, box_between(low, high), KARST_REPLACE, material);
}

static void cut(builder *site, karst_int3 low, karst_int3 high) {
    apply(site, box_between(low, high), KARST_CARVE, "air");
}

// No two of its sides are alike, so that every turn shows.
static void build_cottage(builder *site) {
    put(site, (karst_int3){-14, 0, -11}, (karst_int3){14, 18, 11}, "marble");
    for (int32_t step = 0; step < 13; step++) {
        put(site, (karst_int3){-16, 18 + step, -13 + step}, (karst_int3){16, 19 + step, 13 - step},
            "brick");
    }
    put(site, (karst_int3){7, 18, -6}, (karst_int3){11, 33, -2}, "rock");
    cut(site, (karst_int3){-12, 0, -9}, (karst_int3){12, 17, 9});
    cut(site, (karst_int3){-9, 0, 9}, (karst_int3){-2, 14, 11});
    put(site, (karst_int3){3, 7, 9}, (karst_int3){10, 13, 11}, "glass");
    put(site, (karst_int3){-1, 14, -1}, (karst_int3){1, 17, 1}, "lantern");
}

static status build(karst_world *world) {
    builder site = {world, KARST_OK};
    put(&site, (karst_int3){-160, -64, -160}, (karst_int3){160, -8, 160}, "rock");
    put(&site, (karst_int3){-160, -8, -160}, (karst_int3){160, 0, 160}, "moss");
    build_cottage(&site);
    return check(site.result);
}

static const char *const autopilot[] = {
    "0.5 kit kit kit grow grow grow grow grow grow",
    "0.5 copy",
    "1 turn -32 tilt -3",
    "0.5 spin stamp",
    "1.5 turn 64",
    "0.5 spin spin air stamp",
    "1 turn -15 tilt -14 spin air",
    NULL,
};

const scene village_scene = {
    .name = "village",
    .summary = "A cottage to copy and stamp. M finds the stamp",
    .source = "empty",
    .build = build,
    .eye = {0, 70, 120},
    .pitch = -25,
    .flies = true,
    .has_daylight = true,
    .horizon = 6,
    .autopilot = autopilot,
};
