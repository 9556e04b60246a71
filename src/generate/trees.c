// The trees of the `terrain` world: where they stand, and how they branch.
#include "generate/trees.h"

#include "base/vector.h"
#include "generate/dice.h"

#include <math.h>

enum {
    PLOT_SHIFT = 6,
    PLOT_SIZE = 1 << PLOT_SHIFT,
    PLOTS_AT_ONCE = 15,
    TREE_REACH = 72,    // No part is farther from the trunk's foot along x or z.
    ROOT_DEPTH = 32,    // A foot's height is blended from its plot's corners, so it may be off.
    STEEPEST_PLOT = 48, // From its lowest corner to its highest.
    LAST_BRANCH_LEVEL = 3,
};

typedef struct tree {
    karst_int3 foot;
    karst_dice dice;
    float size; // From 0.6 to 1.
    bool is_conifer;
    karst_box cells;
    int32_t level;
    karst_forest *forest;
} tree;

// a + b × distance.
static karst_vector along(karst_vector a, karst_vector b, float distance) {
    return (karst_vector){a.x + b.x * distance, a.y + b.y * distance, a.z + b.z * distance};
}

static karst_vector unit(karst_vector v) {
    return along((karst_vector){0, 0, 0}, v, 1 / sqrtf(v.x * v.x + v.y * v.y + v.z * v.z + 1e-9F));
}

static karst_vector roll_vector(tree *t) {
    karst_vector v;
    v.x = roll(&t->dice, -1, 1);
    v.y = roll(&t->dice, -1, 1);
    v.z = roll(&t->dice, -1, 1);
    return v;
}

// Turns about the vertical by the golden angle, which spreads any number of branches evenly.
static karst_vector next_bearing(karst_vector v) {
    return (karst_vector){-0.7373689F * v.x - 0.6754903F * v.z, 0,
                          0.6754903F * v.x - 0.7373689F * v.z};
}

static karst_vector roll_bearing(tree *t) {
    karst_vector v = roll_vector(t);
    return unit((karst_vector){v.x, 0, v.z});
}

// An ellipsoid that is at least a cell wide, so that it is not lost between the cells' centres.
static void draw_ellipsoid(const tree *t, karst_rows *rows, karst_vector at, float radius,
                           float half_height) {
    float least = 0.72F * (float)(1 << t->level);
    karst_ellipsoid ellipsoid = {at.x, at.y, at.z, MAX(radius, least), MAX(half_height, least)};
    karst_rows_draw(rows, t->cells, t->level, t->foot, ellipsoid);
    if (t->forest->distances) {
        karst_ellipsoid_gauge(t->forest->distances, t->cells, t->level, t->foot, ellipsoid);
    }
}

// Returns where the limb ends. Limbs much thinner than a cell are left out.
static karst_vector draw_limb(const tree *t, karst_vector from, karst_vector direction,
                              float length, float radius, float end_radius) {
    float cell = (float)(1 << t->level);
    int steps = (int)(length / MAX(0.7F * end_radius, 0.5F * cell)) + 1;
    for (int step = 0; 4 * radius >= cell && step <= steps; step++) {
        float share = (float)step / (float)steps;
        float thickness = radius + (end_radius - radius) * share;
        draw_ellipsoid(t, &t->forest->wood, along(from, direction, length * share), thickness,
                       thickness);
    }
    return along(from, direction, length);
}

static void draw_tuft(tree *t, karst_vector at) {
    float radius = roll(&t->dice, 8.5F, 11.5F) * t->size;
    draw_ellipsoid(t, &t->forest->leaves, at, radius, 0.7F * radius);
    for (int lump = 0; lump < 6; lump++) {
        karst_vector side = unit(roll_vector(t));
        side.y *= 0.6F;
        draw_ellipsoid(t, &t->forest->leaves, along(at, side, 0.85F * radius), 0.45F * radius,
                       0.36F * radius);
    }
}

static void grow_branch(tree *t, karst_vector from, karst_vector direction, float length,
                        float radius, int forks_left) {
    karst_vector end = draw_limb(t, from, direction, length, radius, MAX(0.7F * radius, 1.1F));
    if (forks_left == 0) {
        draw_tuft(t, end);
        return;
    }
    karst_vector bearing = roll_bearing(t);
    for (int fork = 0; fork < 2 + (forks_left == 2); fork++) {
        karst_vector lean = along(along(direction, bearing, 0.85F), roll_vector(t), 0.25F);
        float shrink = roll(&t->dice, 0.6F, 0.8F);
        grow_branch(t, end, unit(lean), length * shrink, MAX(0.62F * radius, 1.1F), forks_left - 1);
        bearing = next_bearing(bearing);
    }
}

static void grow_broadleaf(tree *t) {
    const karst_vector up = {0, 1, 0};
    karst_vector lean = unit(along(up, roll_bearing(t), 0.08F));
    float length = roll(&t->dice, 34, 48) * t->size;
    karst_vector fork =
        draw_limb(t, (karst_vector){0, 0, 0}, lean, length, 4.4F * t->size, 3.2F * t->size);
    grow_branch(t, fork, lean, 32 * t->size, 3 * t->size, 2);
    karst_vector bearing = roll_bearing(t);
    for (int bough = 0; bough < 3; bough++) {
        float rise = roll(&t->dice, 0.9F, 1.5F);
        grow_branch(t, along(fork, lean, -3 * (float)bough), unit(along(bearing, up, rise)),
                    24 * t->size, 2.4F * t->size, 2);
        bearing = next_bearing(bearing);
    }
}

static void grow_conifer(tree *t) {
    enum { BOUGHS = 46 };
    const karst_vector up = {0, 1, 0};
    float height = 160 * t->size;
    karst_vector tip = draw_limb(t, (karst_vector){0, 0, 0}, up, height, 3.6F * t->size, 1.1F);
    draw_ellipsoid(t, &t->forest->needles, tip, 3, 9);
    karst_vector bearing = roll_bearing(t);
    for (int bough = 0; bough < BOUGHS; bough++) {
        float share = (float)bough / BOUGHS;
        float length = (3 + 22 * (1 - share) * t->size) * roll(&t->dice, 0.8F, 1.1F);
        karst_vector from = {0, height * (0.22F + 0.78F * share), 0};
        karst_vector droop = unit(along(bearing, up, -0.3F));
        karst_vector end = draw_limb(t, from, droop, length, 1.1F, 1.1F);
        draw_ellipsoid(t, &t->forest->needles, along(from, droop, 0.5F * length), 0.5F * length + 2,
                       4);
        draw_ellipsoid(t, &t->forest->needles, end, 0.25F * length + 2, 2.5F);
        bearing = next_bearing(bearing);
    }
}

// From afar a tree is only its crown.
static void draw_crown(const tree *t) {
    float size = t->size;
    if (t->is_conifer) {
        draw_ellipsoid(t, &t->forest->needles, (karst_vector){0, 52 * size, 0}, 26 * size,
                       32 * size);
        draw_ellipsoid(t, &t->forest->needles, (karst_vector){0, 100 * size, 0}, 14 * size,
                       56 * size);
    } else {
        draw_ellipsoid(t, &t->forest->leaves, (karst_vector){0, 72 * size, 0}, 38 * size,
                       34 * size);
    }
    if (t->level == LAST_BRANCH_LEVEL + 1) {
        draw_ellipsoid(t, &t->forest->wood, (karst_vector){0, 10, 0}, 0, 50 * size);
    }
}

static void grow(tree *t) {
    if (t->level > LAST_BRANCH_LEVEL) {
        draw_crown(t);
        return;
    }
    float girth = (t->is_conifer ? 3.6F : 4.4F) * t->size;
    draw_limb(t, (karst_vector){0, 0, 0}, (karst_vector){0, -1, 0}, ROOT_DEPTH, girth,
              1.5F * girth);
    (t->is_conifer ? grow_conifer : grow_broadleaf)(t);
}

// Whether a plot has a tree. `corner` is its first, in a survey with rows of `stride`.
static bool plant(uint32_t seed, karst_int3 plot, const karst_land_sample *corner, int32_t stride,
                  tree *t) {
    t->dice = dice_at(seed, plot);
    if (roll(&t->dice, 0, 1) >= corner->forest) {
        return false;
    }
    float east = roll(&t->dice, 0.15F, 0.85F);
    float south = roll(&t->dice, 0.15F, 0.85F);
    float lowest = corner->height;
    float highest = corner->height;
    float height = 0;
    for (int i = 0; i < 4; i++) {
        const karst_land_sample *sample = &corner[i % 2 + i / 2 * stride];
        if (sample->exposure > 0) {
            return false;
        }
        lowest = MIN(lowest, sample->height);
        highest = MAX(highest, sample->height);
        height += sample->height * (i % 2 ? east : 1 - east) * (i / 2 ? south : 1 - south);
    }
    t->foot = (karst_int3){plot.x * PLOT_SIZE + (int32_t)(east * PLOT_SIZE), (int32_t)height,
                           plot.z * PLOT_SIZE + (int32_t)(south * PLOT_SIZE)};
    t->size = roll(&t->dice, 0.6F, 1);
    t->is_conifer = roll(&t->dice, -300, 700) < height;
    return highest - lowest <= STEEPEST_PLOT && lowest > KARST_SEA_LEVEL + 16;
}

// How far parts reach at a level, where the smallest ellipsoid is a cell wide.
static karst_box tree_bounds(karst_int3 foot, int32_t level) {
    int32_t cell = 1 << level;
    karst_box around = {{-TREE_REACH - cell, -ROOT_DEPTH - 8 - cell, -TREE_REACH - cell},
                        {TREE_REACH + cell, TREE_HEIGHT + cell, TREE_REACH + cell}};
    return box_move(around, foot);
}

// Finds the trees of a few plots that reach the cells, and grows them if there is a forest to draw.
static bool visit_plots(const karst_land *land, karst_box plots, tree *t) {
    karst_land_sample corners[(PLOTS_AT_ONCE + 1) * (PLOTS_AT_ONCE + 1)];
    int32_t stride = plots.max.x - plots.min.x + 1;
    karst_land_survey(land, plots.min.x * PLOT_SIZE, plots.min.z * PLOT_SIZE, stride,
                      plots.max.z - plots.min.z + 1, PLOT_SIZE, corners);
    karst_box voxels = box_scale(t->cells, 1 << t->level);
    bool found = false;
    FOR_EACH_IN_BOX (plot, plots) {
        const karst_land_sample *corner =
            &corners[(plot.z - plots.min.z) * stride + plot.x - plots.min.x];
        if (plant(land->seed, plot, corner, stride, t) &&
            !box_is_empty(box_intersection(tree_bounds(t->foot, t->level), voxels))) {
            found = true;
            if (t->forest) {
                grow(t);
            }
        }
    }
    return found;
}

bool karst_find_trees(const karst_land *land, karst_box cells, int32_t level,
                      karst_forest *forest) {
    if (level > TREE_LAST_LEVEL) {
        return false;
    }
    karst_box voxels = box_scale(cells, 1 << level);
    karst_box plots = box_coarsen(
        box_union(tree_bounds(voxels.min, level), tree_bounds(voxels.max, level)), PLOT_SHIFT);
    tree t = {.cells = cells, .level = level, .forest = forest};
    bool found = false;
    for (int32_t z = plots.min.z; z < plots.max.z; z += PLOTS_AT_ONCE) {
        for (int32_t x = plots.min.x; x < plots.max.x; x += PLOTS_AT_ONCE) {
            karst_box some = {
                {x, 0, z},
                {MIN(x + PLOTS_AT_ONCE, plots.max.x), 1, MIN(z + PLOTS_AT_ONCE, plots.max.z)}};
            found |= visit_plots(land, some, &t);
        }
    }
    return found;
}
