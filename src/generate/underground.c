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
    float undercut = above->cliff * ramp(depth, 260, 120) * ramp(depth, -20, 30);
    float open = 150 * (cavern - 0.27F + 0.3F * undercut);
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
        float value = hollowness(has_tunnels ? 30 - 500 * off_axis : -500, noise[2][index],
                                 above->height - (float)(first.y + at.y * step), above);
        hollows->values[at.z][at.y][at.x] = (int32_t)(16 * MAX(value, -1000));
        index++;
    }
}

// Ore ---------------------------------------------------------------------------------------------

// Space is divided into blocks the size of a chunk of ORE_LAST_LEVEL, with one pocket at most.
enum {
    BLOCK_SHIFT = CHUNK_SHIFT + ORE_LAST_LEVEL,
    POCKET_REACH = 20,
    POCKET_LUMPS = 9,
    MAX_PROOF_BLOCKS = 1 << 12,
};

// Whether a block has a pocket that reaches a box of voxels.
static bool find_pocket(uint32_t seed, karst_int3 block, karst_box voxels, karst_dice *dice,
                        karst_int3 *centre) {
    *dice = dice_at(~seed, block);
    *centre = int3_scale(block, 1 << BLOCK_SHIFT);
    centre->x += (int32_t)roll(dice, POCKET_REACH, (1 << BLOCK_SHIFT) - POCKET_REACH);
    centre->y += (int32_t)roll(dice, POCKET_REACH, (1 << BLOCK_SHIFT) - POCKET_REACH);
    centre->z += (int32_t)roll(dice, POCKET_REACH, (1 << BLOCK_SHIFT) - POCKET_REACH);
    karst_box pocket = box_cube(int3_add(*centre, int3_splat(-POCKET_REACH)), 2 * POCKET_REACH);
    return roll(dice, 0, 1) < 0.4F && !box_is_empty(box_intersection(pocket, voxels));
}

bool karst_ore_reaches(uint32_t seed, karst_box cells, int32_t level) {
    if (level > ORE_LAST_LEVEL) {
        return false;
    }
    karst_box voxels = box_scale(cells, 1 << level);
    karst_box blocks = box_coarsen(voxels, BLOCK_SHIFT);
    if (box_volume(blocks) > MAX_PROOF_BLOCKS) {
        return true;
    }
    FOR_EACH_IN_BOX (block, blocks) {
        karst_dice dice;
        karst_int3 centre;
        if (find_pocket(seed, block, voxels, &dice, &centre)) {
            return true;
        }
    }
    return false;
}

karst_material karst_ore_draw(uint32_t seed, karst_box cells, int32_t level, karst_rows *rows) {
    karst_box voxels = box_scale(cells, 1 << level);
    karst_dice dice;
    karst_int3 centre;
    if (level > ORE_LAST_LEVEL ||
        !find_pocket(seed, int3_shift_down(voxels.min, BLOCK_SHIFT), voxels, &dice, &centre)) {
        return KARST_ORE;
    }
    // Lumps lie scattered along a seam through the centre.
    float seam[3];
    for (int axis = 0; axis < 3; axis++) {
        seam[axis] = roll(&dice, -10, 10);
    }
    for (int lump = 0; lump < POCKET_LUMPS; lump++) {
        float at[3];
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = seam[axis] * ((float)lump * 2 / (POCKET_LUMPS - 1) - 1) + roll(&dice, -3, 3);
        }
        float radius = roll(&dice, 3, 6);
        karst_rows_draw(rows, cells, level, centre,
                        (karst_blob){at[0], at[1], at[2], radius, radius});
    }
    return roll(&dice, 0, 1) < 0.15F ? KARST_CRYSTAL : KARST_ORE;
}
