// Sliding along walls. A disc is moved and then pushed out of the nearest wall, which glides along
// faces and rolls round corners. A slanting wall of voxels is all corners, and their notches would
// catch the disc, so there it also tries the direction that the wall has as a whole.
#include "physics/walls.h"

#include <karst/physics.h>

#include <string.h>

enum {
    MAX_PUSHES = 4,
    ROUNDING = 4,                    // What the pushes may add to the length of a move.
    SMOOTHING = 2 * KARST_FIXED_ONE, // How far past the rim a wall's direction is judged from.
};

_Static_assert(3 * KARST_MAX_CHARACTER_RADIUS + KARST_BRICK_SIZE + 2 < 63, "a plan fits in a word");

// To a disc that is small beside a voxel, a wall's steps are true corners.
static bool smooths(karst_fixed radius) {
    return radius >= SMOOTHING;
}

static ALWAYS_INLINE bool draw_brick(void *context, karst_int3 place, const karst_mask *solid) {
    const walls_pen pen = walls_pen_at(context, place);
    for (int z = 0; z < 8; z++) {
        uint64_t row = solid->words[z] & pen.layers;
        row |= row >> 32;
        row |= row >> 16;
        pen.rows[z] |= ((row | row >> 8) & 0xFF) << pen.shift;
    }
    return true;
}

static void draw(karst_walls *walls, karst_solids *solids) {
#ifdef KARST_X86_64
    if (walls->simd >= SIMD_AVX2) {
        karst_walls_draw_avx2(walls, solids);
        return;
    }
#endif
    solids_visit(solids, coarser(walls->voxels), draw_brick, walls);
}

karst_fixed karst_walls_view(karst_fixed radius) {
    return radius + MAX(radius / 2 + ROUNDING, smooths(radius) ? SMOOTHING : 0);
}

void karst_walls_find(karst_walls *walls, karst_solids *solids, const karst_box *voxels,
                      karst_flat centre) {
    karst_box whole = {{voxels->min.x & ~7, voxels->min.y, voxels->min.z & ~7},
                       {(voxels->max.x + 7) & ~7, voxels->max.y, (voxels->max.z + 7) & ~7}};
    walls->centre =
        flat_subtract(centre, (karst_flat){voxel_start(whole.min.x), voxel_start(whole.min.z)});
    if (!int3_equal(whole.min, walls->voxels.min) || !int3_equal(whole.max, walls->voxels.max)) {
        walls->voxels = whole;
        memset(walls->rows, 0,
               (size_t)(whole.max.z - whole.min.z + WALLS_MARGIN) * sizeof *walls->rows);
        draw(walls, solids);
    }
}

// From the nearest wall of a row to `x`, which is in the plan. It is far if the row is empty.
static karst_fixed offset_in_row(uint64_t row, karst_fixed x) {
    const karst_fixed far = INT16_MAX;
    int32_t column = voxel_at(x);
    uint64_t ahead = row >> column;
    uint64_t behind = row << (63 - column);
    karst_fixed to_ahead = voxel_start(column + (int32_t)lowest_bit(ahead | (uint64_t)1 << 63)) - x;
    karst_fixed to_behind = x - voxel_start(column + (int32_t)highest_bit(behind | 1) - 62);
    karst_fixed offset = to_ahead < to_behind ? -MAX(to_ahead, 0) : MAX(to_behind, 0);
    return row != 0 ? offset : far;
}

// From the nearest wall to `centre`, if a disc there overlaps one.
static bool nearest(const karst_walls *walls, karst_flat centre, karst_flat *away) {
#ifdef KARST_X86_64
    if (walls->simd >= SIMD_AVX2 && walls->radius <= WALLS_TUNED_RADIUS) {
        return karst_walls_nearest_avx2(walls, (int32_t)centre.x, (int32_t)centre.z, away);
    }
#endif
    int64_t least = walls->radius * walls->radius;
    int32_t end = voxel_past(centre.z + walls->radius);
    karst_flat best = {walls->radius, 0};
    for (int32_t z = MAX(voxel_at(centre.z - walls->radius), 0); z < end; z++) {
        karst_flat offset = {offset_in_row(walls->rows[z], centre.x),
                             centre.z - MIN(MAX(centre.z, voxel_start(z)), voxel_start(z + 1))};
        int64_t distance = flat_square(offset);
        best.x = distance < least ? offset.x : best.x;
        best.z = distance < least ? offset.z : best.z;
        least = MIN(least, distance);
    }
    *away = best;
    return least < walls->radius * walls->radius;
}

bool karst_walls_nearest(const karst_walls *walls, karst_flat *away) {
    return nearest(walls, walls->centre, away);
}

// Divides, rounding away from zero.
static karst_fixed divide_outwards(karst_fixed value, karst_fixed positive) {
    return (value + (value < 0 ? 1 - positive : positive - 1)) / positive;
}

// Pushes the end of a move out of the walls. Returns zero if that does not settle nearby. `rolled`
// is set if a corner did any of the pushing.
static karst_flat push_out(const karst_walls *walls, karst_flat move, bool *rolled) {
    int64_t longest = flat_square((karst_flat){llabs(move.x) + ROUNDING, llabs(move.z) + ROUNDING});
    for (int pushes = 0; flat_square(move) <= longest; pushes++) {
        karst_flat away;
        if (!nearest(walls, flat_add(walls->centre, move), &away)) {
            return move;
        }
        if (pushes == MAX_PUSHES || flat_is_zero(away)) {
            break;
        }
        *rolled |= away.x != 0 && away.z != 0;
        karst_fixed distance = root_of(flat_square(away));
        move.x += divide_outwards(away.x * walls->radius, distance) - away.x;
        move.z += divide_outwards(away.z * walls->radius, distance) - away.z;
    }
    return (karst_flat){0, 0};
}

// Points out of the walls as a whole. Each column weighs more the nearer it is, and nothing at the
// edge of the view, so the direction turns smoothly as the disc moves.
static karst_flat mean_normal(const karst_walls *walls) {
    karst_fixed view = walls->radius + SMOOTHING;
    karst_flat centre = walls->centre;
    uint64_t columns =
        ((uint64_t)1 << voxel_past(centre.x + view)) - ((uint64_t)1 << voxel_at(centre.x - view));
    karst_flat sum = {0, 0};
    for (int32_t z = voxel_at(centre.z - view); z < voxel_past(centre.z + view); z++) {
        for (uint64_t rest = walls->rows[z] & columns; rest != 0; rest &= rest - 1) {
            karst_point column = karst_voxel_centre((int32_t)lowest_bit(rest), 0, z);
            karst_flat away = flat_subtract(centre, flat_of(column));
            int64_t weight = MAX(view * view - flat_square(away), 0);
            sum = flat_add(sum, (karst_flat){away.x * weight, away.z * weight});
        }
    }
    return flat_scale(sum, 1, view * view);
}

// The part of a move that runs along the walls as a whole.
static karst_flat along_walls(const karst_walls *walls, karst_flat move) {
    karst_flat normal = mean_normal(walls);
    int64_t into = -flat_dot(move, normal);
    return into > 0 ? flat_add(move, flat_scale(normal, into, flat_square(normal))) : move;
}

// Chooses between a slide that rolled on a corner and one along the walls as a whole.
static karst_flat smooth(const karst_walls *walls, karst_flat move, karst_flat rolled) {
    karst_flat along = along_walls(walls, move);
    int64_t wanted = flat_square(along);
    int64_t made = flat_dot(rolled, along);
    if (made >= wanted) {
        return rolled;
    }
    // Getting out of a notch may lose ground. That is allowed only to a brisk slide, which will not
    // roll back in: a disc that went to and fro would shake.
    bool ignored = false;
    karst_flat glided = push_out(walls, along, &ignored);
    int64_t gained = flat_dot(glided, along);
    bool brisk = 10 * wanted >= flat_square(move);
    bool allowed = flat_dot(glided, move) > 0 || (brisk && 3 * gained >= wanted);
    if (allowed && gained > MAX(made, 0)) {
        return glided;
    }
    return made < 0 && 2 * flat_dot(rolled, move) < flat_square(move) ? (karst_flat){0, 0} : rolled;
}

karst_flat karst_walls_slide(const karst_walls *walls, karst_flat move) {
    bool rolled = false;
    karst_flat slid = push_out(walls, move, &rolled);
    // Each slide gains ground, so a steady push never goes round in a circle.
    if (flat_dot(slid, move) <= 0) {
        slid = (karst_flat){0, 0};
    }
    return rolled && smooths(walls->radius) ? smooth(walls, move, slid) : slid;
}
