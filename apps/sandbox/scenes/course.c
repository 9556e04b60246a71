// A walking course: ledges on both sides of the step height, stairs, ramps, gaps and low doors.
#include "sandbox/scenes/builder.h"

enum { LANE = 20, LANE_PITCH = 26 }; // In voxels, across.

static karst_op box(int32_t x, int32_t y, int32_t z, int32_t width, int32_t height, int32_t depth) {
    return karst_carve_box(karst_voxel_corner(x, y, z),
                           karst_voxel_corner(x + width, y + height, z - depth));
}

static void build_ground(builder *site) {
    apply(site, box(-160, -12, 100, 320, 10, 480), KARST_FILL, "rock");
    apply(site, box(-160, -2, 100, 320, 2, 480), KARST_FILL, "moss");
    apply(site, box(-LANE / 2, -1, 100, LANE, 1, 460), KARST_PAINT, "rock");
}

// From 1 to 9 voxels high. Up to 5 they can be walked onto, and the red ones need a jump.
static void build_ledges(builder *site) {
    for (int32_t height = 1; height <= 9; height++) {
        int32_t x = (height - 5) * LANE_PITCH - LANE / 2;
        apply(site, box(x, 0, -10, LANE, height, 24), KARST_FILL, height <= 5 ? "marble" : "brick");
    }
}

// Up to a terrace 36 voxels high, with a tread of `run` for each rise.
static void build_stairs(builder *site, int32_t x, int32_t rise, int32_t run,
                         const char *material) {
    for (int32_t step = 1; step <= 36 / rise; step++) {
        apply(site, box(x, 36 - step * rise, -170 + step * run, LANE, rise, step * run), KARST_FILL,
              material);
    }
}

static void build_terrace(builder *site) {
    build_stairs(site, -LANE / 2 - 2 * LANE_PITCH, 1, 1, "ore");
    build_stairs(site, -LANE / 2 - LANE_PITCH, 1, 2, "ore");
    build_stairs(site, -LANE / 2, 2, 4, "marble");
    build_stairs(site, -LANE / 2 + LANE_PITCH, 4, 8, "marble");
    build_stairs(site, -LANE / 2 + 2 * LANE_PITCH, 9, 16, "brick");
    apply(site, box(-110, 0, -170, 220, 34, 40), KARST_FILL, "brick");
    apply(site, box(-110, 34, -170, 220, 2, 40), KARST_FILL, "marble");
    // Two doors through it: one a little higher than the player, and one a little lower.
    apply(site, box(-96, 0, -170, 12, 19, 40), KARST_CARVE, "air");
    apply(site, box(84, 0, -170, 12, 17, 40), KARST_CARVE, "air");
}

// Pillars with growing gaps between them, which lead to a lantern.
static void build_jumps(builder *site) {
    int32_t z = -210;
    for (int32_t gap = 10; gap <= 22; gap += 6) {
        z -= gap;
        apply(site, box(-15, 0, z, 30, 34, 30), KARST_FILL, "brick");
        apply(site, box(-15, 34, z, 30, 2, 30), KARST_FILL, "marble");
        z -= 30;
    }
    apply(site, box(-3, 36, z + 6, 6, 26, 6), KARST_FILL, "marble");
    apply(site, karst_carve_sphere(karst_voxel_corner(0, 68, z + 3), KARST_VOXELS(8)), KARST_FILL,
          "lantern");
}

// Round things to slide along, and to walk over.
static void build_mounds(builder *site) {
    apply(site, karst_carve_sphere(karst_voxel_corner(-115, -30, -95), KARST_VOXELS(46)),
          KARST_FILL, "moss");
    apply(site, karst_carve_sphere(karst_voxel_corner(115, 6, -95), KARST_VOXELS(22)), KARST_FILL,
          "rock");
}

static status build(karst_world *world) {
    builder site = {world, KARST_OK};
    build_ground(&site);
    build_ledges(&site);
    build_terrace(&site);
    build_jumps(&site);
    build_mounds(&site);
    return check(site.result);
}

static const char *const autopilot[] = {
    "2 forward",   // Onto the highest ledge that needs no jump, and off it.
    "4.2 forward", // Up the stairs, and across the terrace.
    "0.1 forward jump", "0.85 forward", "0.1 forward jump",    "0.95 forward",
    "0.1 forward jump", "0.6 forward",  "1 turn 180 tilt -10", NULL,
};

const scene course_scene = {
    .name = "course",
    .summary = "Ledges, stairs, ramps, gaps and low doors to walk over",
    .source = "empty",
    .build = build,
    .eye = {0, 17, 70},
    .has_daylight = true,
    .horizon = 24,
    .autopilot = autopilot,
};
