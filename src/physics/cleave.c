// Pricing and making cuts.
#include "physics/cleave.h"

#include <math.h>

// The volume of a convex body over the root of its covariance's determinant is 38 to 47.
#define VOLUME_PER_SPREAD 43.0

// The voxels for which facing · (x, y, z) is less than `level` lie below it.
typedef struct cut {
    karst_int3 facing;
    int32_t level;
    double price;
} cut;

// Towards a cube's faces, edges and corners. Of equal cuts the first is taken.
static const karst_int3 facings[] = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},  {1, 1, 0},  {1, -1, 0},
                                     {1, 0, 1},  {1, 0, -1}, {0, 1, 1},  {0, 1, -1}, {1, 1, 1},
                                     {1, 1, -1}, {1, -1, 1}, {1, -1, -1}};

static ALWAYS_INLINE void add_moments(cleave_moments *sum, const cleave_moments *more,
                                      int64_t times) {
    sum->count += more->count * times;
    sum->y += more->y * times;
    sum->z += more->z * times;
    sum->yy += more->yy * times;
    sum->yz += more->yz * times;
    sum->zz += more->zz * times;
    sum->x += more->x * times;
    sum->xx += more->xx * times;
    sum->xy += more->xy * times;
    sum->xz += more->xz * times;
}

// Of one voxel in a rod's row, at x = 0.
static ALWAYS_INLINE cleave_moments row_moments(karst_rod rod) {
    int64_t y = rod.y, z = rod.z;
    return (cleave_moments){1, y, z, y * y, y * z, z * z, 0, 0, 0, 0};
}

// For planes that hold the x axis, so that a rod lies in one layer. `layers` is indexed by level.
static void sum_along(const karst_rods *rods, karst_int3 facing, cleave_moments *layers) {
    for (const karst_rod *rod = rods->items; rod < rods->items + rods->count; rod++) {
        int32_t length = rod->to - rod->from, last = rod->to - 1;
        int64_t x = length * (rod->from + last) / 2;
        cleave_moments row = row_moments(*rod);
        cleave_moments *layer = &layers[facing.y * rod->y + facing.z * rod->z];
        add_moments(layer, &row, length);
        layer->x += x;
        layer->xx += length * rod->from * last + (length - 1) * length * (2 * length - 1) / 6;
        layer->xy += x * rod->y;
        layer->xz += x * rod->z;
    }
}

// For the other planes, where a rod has one voxel in each of a run of layers, and is only noted at
// the ends of that. The level stands in for x, as a shear changes no volume.
static void sum_across(const karst_rods *rods, karst_int3 facing, cleave_moments *layers,
                       int32_t first, int32_t last) {
    for (const karst_rod *rod = rods->items; rod < rods->items + rods->count; rod++) {
        cleave_moments row = row_moments(*rod);
        int32_t shift = facing.y * rod->y + facing.z * rod->z;
        add_moments(&layers[shift + rod->from], &row, 1);
        add_moments(&layers[shift + rod->to], &row, -1);
    }
    for (int64_t level = first; level <= last; level++) {
        cleave_moments *layer = &layers[level];
        add_moments(layer + 1, layer, 1);
        layer->x = level * layer->count;
        layer->xx = level * layer->x;
        layer->xy = level * layer->y;
        layer->xz = level * layer->z;
    }
}

static double guess_hull_volume(const cleave_moments *sum) {
    double share = 1 / (double)sum->count, own = 1.0 / 12; // A cube's own variance.
    double x = (double)sum->x * share, y = (double)sum->y * share, z = (double)sum->z * share;
    double xx = (double)sum->xx * share - x * x + own, xy = (double)sum->xy * share - x * y;
    double yy = (double)sum->yy * share - y * y + own, yz = (double)sum->yz * share - y * z;
    double zz = (double)sum->zz * share - z * z + own, xz = (double)sum->xz * share - x * z;
    double determinant =
        xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
    return VOLUME_PER_SPREAD * sqrt(MAX(determinant, 0));
}

static void price_cuts(const cleave_moments *layers, int32_t first, int32_t last, karst_int3 facing,
                       cut *best) {
    cleave_moments below = {0}, above = {0};
    for (int32_t level = first; level <= last; level++) {
        add_moments(&above, &layers[level], 1);
    }
    // A sudden change of section is a wall or a ledge. Moments undervalue a cut along it, which
    // spares the hulls the air that it overhangs.
    bool is_axis = (facing.x != 0) + (facing.y != 0) + (facing.z != 0) == 1;
    double overhang = is_axis ? (last - first) / 4.0 : 0;
    for (int32_t level = first + 1; level <= last; level++) {
        add_moments(&below, &layers[level - 1], 1);
        add_moments(&above, &layers[level - 1], -1);
        if (below.count > 0 && above.count > 0) {
            double ledge = fabs((double)(layers[level].count - layers[level - 1].count));
            double price = guess_hull_volume(&below) + guess_hull_volume(&above) - ledge * overhang;
            *best = price < best->price ? (cut){facing, level, price} : *best;
        }
    }
}

static cut choose_cut(karst_cleaver *cleaver, const karst_rods *rods) {
    karst_box box = {{0, 0, 0}, {0, 0, 0}};
    for (const karst_rod *rod = rods->items; rod < rods->items + rods->count; rod++) {
        box = box_union(
            box, (karst_box){{rod->from, rod->y, rod->z}, {rod->to, rod->y + 1, rod->z + 1}});
    }
    const karst_int3 low = box.min, high = int3_add(box.max, int3_splat(-1));
    cut best = {.price = INFINITY};
    for (const karst_int3 *facing = facings; facing < facings + COUNT_OF(facings); facing++) {
        karst_int3 a = {facing->x * low.x, facing->y * low.y, facing->z * low.z};
        karst_int3 b = {facing->x * high.x, facing->y * high.y, facing->z * high.z};
        int32_t first = MIN(a.x, b.x) + MIN(a.y, b.y) + MIN(a.z, b.z);
        int32_t last = MAX(a.x, b.x) + MAX(a.y, b.y) + MAX(a.z, b.z);
        cleave_moments *layers =
            cleaver->layers + (KARST_MAX_DEBRIS_SIZE - 1) * ((facing->y < 0) + (facing->z < 0));
        memset(layers + first, 0, (size_t)(last - first + 2) * sizeof *layers);
        if (facing->x == 0) {
            sum_along(rods, *facing, layers);
        } else {
            sum_across(rods, *facing, layers, first, last);
        }
        price_cuts(layers, first, last, *facing, &best);
    }
    return best;
}

karst_result karst_cleave(karst_cleaver *cleaver, karst_heap *heap, const karst_rods *rods,
                          karst_rods *below, karst_rods *above) {
    const cut plane = choose_cut(cleaver, rods);
    for (const karst_rod *rod = rods->items; rod < rods->items + rods->count; rod++) {
        int32_t x = plane.level - plane.facing.y * rod->y - plane.facing.z * rod->z;
        if (plane.facing.x == 0) {
            x = x > 0 ? rod->to : rod->from;
        }
        karst_rod low = *rod, high = *rod;
        low.to = high.from = (int16_t)MIN(MAX(x, rod->from), rod->to);
        TRY(low.from < low.to ? ARRAY_APPEND(heap, below, low) : KARST_OK);
        TRY(high.from < high.to ? ARRAY_APPEND(heap, above, high) : KARST_OK);
    }
    return KARST_OK;
}
