// What a mesh encloses. Rays run through the voxels' centres along each axis, and count the
// triangles that they cross, in exact integers. A ray that ends up inside went through a hole, and
// is not believed. The three axes then vote, so a hole neither floods the box nor drains the solid.
#include "format/voxelise/figure.h"

#include "base/error.h"
#include "edit/orientation.h"

#include <stdlib.h>
#include <string.h>

// What the rays along one axis found. In a view's own axes they run along z.
typedef struct view {
    karst_orientation turn;
    karst_int3 bricks;
    // For each bundle of 8 × 8 rays: which are believed, and for each z those that are inside.
    uint64_t *believed;
    uint64_t *inside;
} view;

typedef struct crossing {
    uint32_t ray;  // 64 times its bundle, plus its bit.
    uint32_t mark; // Twice the first z past the triangle, plus 1 if that faces the ray.
} crossing;

typedef struct census {
    const karst_figure *figure;
    ARRAY(crossing) crossings;
    ARRAY(uint32_t) marks; // Theirs, ray by ray.
    ARRAY(uint32_t) ends;  // Of each ray's.
    ARRAY(uint64_t) words; // For the views.
    view views[3];
} census;

static int64_t divide_up(int64_t value, int64_t divisor) {
    return value / divisor + (value % divisor > 0);
}

// The first ray of a row that is on or past an edge. Both triangles of an edge get the same.
static int32_t first_ray_past(karst_int3 low, karst_int3 high, int32_t y) {
    int64_t rise = high.y - low.y;
    return (int32_t)divide_up(low.x * rise + (int64_t)(high.x - low.x) * (y - low.y),
                              rise * KARST_FIXED_ONE);
}

static void order_by_y(karst_int3 *a, karst_int3 *b) {
    karst_int3 first = *a;
    *a = b->y < first.y ? *b : first;
    *b = b->y < first.y ? first : *b;
}

static karst_result cross_triangle(census *work, const view *along, const karst_int3 *corners) {
    karst_int3 a = karst_orient_point(along->turn, corners[0]);
    karst_int3 b = karst_orient_point(along->turn, corners[1]);
    karst_int3 c = karst_orient_point(along->turn, corners[2]);
    karst_int3 u = int3_subtract(b, a), v = int3_subtract(c, a);
    double facing = (double)u.x * v.y - (double)u.y * v.x;
    double by_x = (double)u.z * v.y - (double)u.y * v.z,
           by_y = (double)u.x * v.z - (double)u.z * v.x;
    int32_t nearest = MIN(a.z, MIN(b.z, c.z)), farthest = MAX(a.z, MAX(b.z, c.z));
    order_by_y(&a, &b);
    order_by_y(&b, &c);
    order_by_y(&a, &b);
    for (int32_t row = (int32_t)divide_up(a.y, KARST_FIXED_ONE); row * KARST_FIXED_ONE < c.y;
         row++) {
        int32_t y = row * KARST_FIXED_ONE;
        int32_t long_side = first_ray_past(a, c, y);
        int32_t short_side = y < b.y ? first_ray_past(a, b, y) : first_ray_past(b, c, y);
        size_t total = work->crossings.count + (size_t)abs(long_side - short_side);
        TRY(ARRAY_RESERVE(work->figure->heap, &work->crossings, total));
        for (int32_t x = MIN(long_side, short_side); x < MAX(long_side, short_side); x++) {
            double z = a.z + (by_x * (x * KARST_FIXED_ONE - a.x) + by_y * (y - a.y)) / facing;
            // Rounding may take it far off a triangle that is seen almost edge on.
            z = MIN(MAX(z, nearest), farthest);
            uint32_t past = (uint32_t)(z / KARST_FIXED_ONE);
            past += past * (double)KARST_FIXED_ONE < z;
            uint32_t bundle = (uint32_t)(x / 8 + row / 8 * along->bricks.x);
            work->crossings.items[work->crossings.count++] = (crossing){
                64 * bundle + place_index((karst_int3){x, row, 0}), 2 * past + (facing < 0)};
        }
    }
    return KARST_OK;
}

static karst_result sort_by_ray(census *work, size_t rays) {
    karst_heap *heap = work->figure->heap;
    TRY(ARRAY_RESERVE(heap, &work->ends, rays + 1));
    TRY(ARRAY_RESERVE(heap, &work->marks, work->crossings.count));
    uint32_t *starts = memset(work->ends.items, 0, (rays + 1) * sizeof *starts);
    for (size_t i = 0; i < work->crossings.count; i++) {
        starts[work->crossings.items[i].ray + 1]++;
    }
    for (size_t ray = 1; ray < rays; ray++) {
        starts[ray] += starts[ray - 1];
    }
    for (size_t i = 0; i < work->crossings.count; i++) {
        work->marks.items[starts[work->crossings.items[i].ray]++] = work->crossings.items[i].mark;
    }
    return KARST_OK;
}

static int compare_marks(const void *a, const void *b) {
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

// Flips a ray's bit at each z where it goes in or out, and says whether it is to be believed. The
// winding number lets parts overlap. Where that does not add up, triangles may only be facing the
// wrong way, and then each crossing counts.
static bool follow_ray(uint32_t *marks, size_t count, uint64_t bit, uint64_t *flips) {
    if (count % 2 != 0) {
        return false;
    }
    int32_t balance = 0, winding = 0;
    for (size_t i = 0; i < count; i++) {
        balance += marks[i] & 1 ? 1 : -1;
    }
    if (count > 2 && balance == 0) {
        qsort(marks, count, sizeof *marks, compare_marks);
    }
    for (size_t i = 0; i < count; i++) {
        bool was_outside = winding == 0;
        winding += marks[i] & 1 ? 1 : -1;
        flips[marks[i] / 2] ^= was_outside || winding == 0 || balance != 0 ? bit : 0;
    }
    return true;
}

static karst_result look_along(census *work, view *along) {
    const karst_figure *figure = work->figure;
    work->crossings.count = 0;
    for (size_t i = 0; i < figure->corners.count; i += 3) {
        TRY(cross_triangle(work, along, &figure->corners.items[i]));
    }
    size_t bundles = (size_t)along->bricks.x * (size_t)along->bricks.y;
    size_t depth = 8 * (size_t)along->bricks.z;
    TRY(sort_by_ray(work, 64 * bundles));
    uint32_t start = 0;
    for (size_t bundle = 0; bundle < bundles; bundle++) {
        uint64_t *words = memset(along->inside + bundle * depth, 0, depth * sizeof *words);
        along->believed[bundle] = 0;
        for (uint32_t ray = 0; ray < 64; ray++) {
            uint32_t end = work->ends.items[64 * bundle + ray];
            uint64_t bit = (uint64_t)1 << ray;
            along->believed[bundle] |=
                follow_ray(work->marks.items + start, end - start, bit, words) ? bit : 0;
            start = end;
        }
        for (size_t z = 1; z < depth; z++) {
            words[z] ^= words[z - 1];
        }
    }
    return KARST_OK;
}

static karst_mask turned_back(const view *along, karst_mask mask) {
    return mask_is_empty(&mask) || mask_is_full(&mask)
               ? mask
               : karst_orient_mask(karst_orientation_inverse(along->turn), mask);
}

// Inside is what more of the believed rays say than deny.
static karst_mask vote(const census *work, karst_int3 brick) {
    karst_mask in[3], out[3], solid;
    for (size_t axis = 0; axis < 3; axis++) {
        const view *along = &work->views[axis];
        karst_int3 at = karst_orient_point(along->turn, brick);
        size_t bundle = (size_t)at.x + (size_t)at.y * (size_t)along->bricks.x;
        for (size_t z = 0; z < 8; z++) {
            in[axis].words[z] = along->inside[8 * (bundle * (size_t)along->bricks.z + at.z) + z];
            out[axis].words[z] = along->believed[bundle] & ~in[axis].words[z];
        }
        in[axis] = turned_back(along, in[axis]);
        out[axis] = turned_back(along, out[axis]);
    }
    for (size_t z = 0; z < 8; z++) {
        uint64_t a = in[0].words[z], b = in[1].words[z], c = in[2].words[z];
        uint64_t denied = out[0].words[z] | out[1].words[z] | out[2].words[z];
        solid.words[z] = (a & b) | (b & c) | (c & a) | ((a | b | c) & ~denied);
    }
    return solid;
}

static karst_result take_census(census *work, karst_mask *bricks) {
    karst_box box = {int3_splat(0), int3_shift_down(work->figure->size, 3)};
    size_t volume = (size_t)box_volume(box);
    TRY(ARRAY_RESERVE(work->figure->heap, &work->words, 3 * 9 * volume));
    for (uint8_t axis = 0; axis < 3; axis++) {
        view *along = &work->views[axis];
        along->turn = (karst_orientation){
            .from = {(uint8_t)((axis + 1) % 3), (uint8_t)((axis + 2) % 3), axis}};
        along->bricks = karst_orient_point(along->turn, box.max);
        along->inside = work->words.items + axis * 9 * volume;
        along->believed = along->inside + 8 * volume;
        TRY(look_along(work, along));
    }
    FOR_EACH_IN_BOX (at, box) {
        *bricks++ = vote(work, at);
    }
    return KARST_OK;
}

karst_result karst_figure_fill(const karst_figure *figure, karst_mask *bricks) {
    census work = {.figure = figure};
    karst_result result = take_census(&work, bricks);
    ARRAY_RELEASE(figure->heap, &work.crossings);
    ARRAY_RELEASE(figure->heap, &work.marks);
    ARRAY_RELEASE(figure->heap, &work.ends);
    ARRAY_RELEASE(figure->heap, &work.words);
    return result;
}
