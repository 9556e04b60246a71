// The caves and ore of the `terrain` world.
#include "generate/underground.h"

#include "generate/dice.h"

#include <math.h>

enum {
    CORNER_COUNT = CORNERS_PER_EDGE * CORNERS_PER_EDGE * CORNERS_PER_EDGE,
    SQUASH = 2,            // Caves are this much wider than they are high.
    TUNNEL_LAST_LEVEL = 1, // Tunnels slip between the corners of coarser bricks.
    ROOF = 56,
};

// Roughly the distance, in voxels, from a point in a hollow to its wall. Negative in rock.
static float hollowness(float tunnel, float cavern, float depth, const karst_land_sample *above) {
    float undercut = above->cliff * ramp(depth, 300, 60);
    float open = 150 * (cavern - 0.25F + 0.2F * undercut);
    open = MAX(open, tunnel + 40 * cavern) - 60 * ramp(depth, HOLLOW_DEPTH - 128, HOLLOW_DEPTH);
    float under_roof = depth - ROOF + 3 * ROOF * above->exposure;
    return MIN(MIN(open, under_roof), HOLLOW_DEPTH - 1 - depth);
}

void karst_find_hollows(const karst_land *land, karst_box cells, int32_t level,
                        const karst_land_sample *land_corners, karst_corners *hollows) {
    int32_t step = KARST_BRICK_SIZE << level;
    karst_int3 first = int3_scale(cells.min, 1 << level);
    bool has_tunnels = level <= TUNNEL_LAST_LEVEL;
    float noise[LAND_FIELDS - LAND_TUNNELS][CORNER_COUNT] = {0};
    for (int field = has_tunnels ? LAND_TUNNELS : LAND_CAVERNS; field < LAND_FIELDS; field++) {
        karst_octave_sum_fill(&land->fields[field],
                              (karst_int3){first.x, first.y * SQUASH, first.z},
                              int3_splat(CORNERS_PER_EDGE), (karst_int3){step, step * SQUASH, step},
                              noise[field - LAND_TUNNELS]);
    }
    int index = 0;
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), CORNERS_PER_EDGE)) {
        const karst_land_sample *above = &land_corners[at.z * CORNERS_PER_EDGE + at.x];
        float off_axis =
            sqrtf(noise[0][index] * noise[0][index] + noise[1][index] * noise[1][index]);
        float value = hollowness(has_tunnels ? 30 - 340 * off_axis : -500, noise[2][index],
                                 above->height - (float)(first.y + at.y * step), above);
        hollows->values[at.z][at.y][at.x] = (int32_t)(16 * MAX(value, -1000));
        index++;
    }
}

// Ore ---------------------------------------------------------------------------------------------

// Space is divided into blocks, each of which may hold the centre of one pocket.
enum { BLOCK_SHIFT = 7, POCKET_REACH = 20, POCKET_LUMPS = 9, MAX_PROOF_BLOCKS = 1 << 12 };

// Lumps lie scattered along a seam through the centre.
static void draw_pocket(karst_dice *dice, karst_int3 centre, karst_box cells, int32_t level,
                        karst_veins *veins) {
    karst_rows *rows = roll(dice, 0, 1) < 0.15F ? &veins->crystal : &veins->ore;
    float seam[3];
    for (int axis = 0; axis < 3; axis++) {
        seam[axis] = roll(dice, -10, 10);
    }
    for (int lump = 0; lump < POCKET_LUMPS; lump++) {
        float at[3];
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = seam[axis] * ((float)lump * 2 / (POCKET_LUMPS - 1) - 1) + roll(dice, -3, 3);
        }
        float radius = roll(dice, 4, 6.9F);
        karst_rows_draw(rows, cells, level, centre,
                        (karst_ellipsoid){at[0], at[1], at[2], radius, radius});
    }
}

bool karst_find_veins(uint32_t seed, karst_box cells, int32_t level, karst_veins *veins) {
    if (level > ORE_LAST_LEVEL) {
        return false;
    }
    karst_box voxels = box_scale(cells, 1 << level);
    karst_box centres = {int3_add(voxels.min, int3_splat(-POCKET_REACH)),
                         int3_add(voxels.max, int3_splat(POCKET_REACH))};
    karst_box blocks = box_coarsen(centres, BLOCK_SHIFT);
    if (box_volume(blocks) > MAX_PROOF_BLOCKS) {
        return true;
    }
    bool found = false;
    FOR_EACH_IN_BOX (block, blocks) {
        karst_dice dice = dice_at(~seed, block);
        karst_int3 centre = int3_scale(block, 1 << BLOCK_SHIFT);
        centre.x += (int32_t)roll(&dice, 0, 1 << BLOCK_SHIFT);
        centre.y += (int32_t)roll(&dice, 0, 1 << BLOCK_SHIFT);
        centre.z += (int32_t)roll(&dice, 0, 1 << BLOCK_SHIFT);
        if (roll(&dice, 0, 1) < 0.5F && box_holds(centres, centre)) {
            found = true;
            if (veins) {
                draw_pocket(&dice, centre, cells, level, veins);
            }
        }
    }
    return found;
}
