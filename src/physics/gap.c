// The floor and the ceiling over a disc.
#include "physics/gap.h"

#include <string.h>

// The most rows of voxels in the bricks that a disc touches.
enum { MAX_ROWS = 2 * KARST_MAX_CHARACTER_RADIUS + 2 * KARST_BRICK_SIZE };

typedef struct search {
    karst_int3 corner;       // The first voxel of the first brick. Its y is the split.
    karst_int3 axis;         // The column of the centre.
    uint64_t rows[MAX_ROWS]; // The disc: bit x of row z, counted from the corner.
    int32_t floor, ceiling, axis_floor;
} search;

void karst_disc_init(karst_disc *disc, karst_fixed radius) {
    disc->radius = radius;
    disc->span = most_bricks(2 * radius);
    karst_fixed half = radius;
    for (karst_fixed distance = 0; distance <= radius; distance++) {
        while (half > 0 && (half - 1) * (half - 1) + distance * distance >= radius * radius) {
            half--;
        }
        disc->half_chords[distance] = (uint16_t)half;
    }
}

static void draw_disc(search *state, const karst_disc *disc, karst_point centre, karst_box voxels) {
    uint64_t *rows = state->rows + (voxels.min.z - state->corner.z);
    memset(state->rows, 0, KARST_BRICK_SIZE * sizeof *rows);
    memset(rows + (voxels.max.z - voxels.min.z), 0, (KARST_BRICK_SIZE - 1) * sizeof *rows);
    karst_fixed x = centre.x - voxel_start(state->corner.x);
    for (int32_t z = voxels.min.z; z < voxels.max.z; z++) {
        karst_fixed half = disc->half_chords[voxel_distance(z, centre.z, centre.z)];
        *rows++ = ((uint64_t)1 << voxel_past(x + half)) - ((uint64_t)1 << voxel_at(x - half));
    }
}

// `layers` has a byte for each layer of the brick that starts at `base`.
static int32_t raise_floor(int32_t floor, int32_t base, uint64_t layers) {
    int32_t top = base + (int32_t)highest_bit(layers | 1) / 8 + 1;
    return layers != 0 ? MAX(floor, top) : floor;
}

static int32_t lower_ceiling(int32_t ceiling, int32_t base, uint64_t layers) {
    int32_t bottom = base + (int32_t)lowest_bit(layers | (uint64_t)1 << 63) / 8;
    return layers != 0 ? MIN(ceiling, bottom) : ceiling;
}

static ALWAYS_INLINE bool add_brick(void *context, karst_int3 place, const karst_mask *solid) {
    search *state = context;
    karst_int3 origin = int3_scale(place, KARST_BRICK_SIZE);
    bool on_axis =
        state->axis.x >> BRICK_SHIFT == place.x && state->axis.z >> BRICK_SHIFT == place.z;
    const uint64_t *rows = state->rows + (origin.z - state->corner.z);
    uint64_t layers = 0;
    for (int z = 0; z < 8; z++) {
        layers |= solid->words[z] & (rows[z] >> (origin.x - state->corner.x) & 0xFF) * EVERY_BYTE;
    }
    int32_t split = MIN(MAX(state->corner.y - origin.y, 0), 8);
    uint64_t low = ~(UINT64_MAX << 4 * split << 4 * split);
    state->floor = raise_floor(state->floor, origin.y, layers & low);
    state->ceiling = lower_ceiling(state->ceiling, origin.y, layers & ~low);

    uint64_t column = solid->words[state->axis.z & 7] >> (state->axis.x & 7) & EVERY_BYTE * on_axis;
    state->axis_floor = raise_floor(state->axis_floor, origin.y, column & low);
    return true;
}

karst_gap karst_gap_find(karst_solids *solids, const karst_disc *disc, karst_point centre,
                         karst_fixed below, karst_fixed above) {
    karst_box voxels = gap_voxels(disc, centre, below, above);
    search state;
    state.corner = (karst_int3){voxels.min.x & ~7, voxel_at(centre.y), voxels.min.z & ~7};
    state.axis = (karst_int3){voxel_at(centre.x), 0, voxel_at(centre.z)};
    state.floor = voxels.min.y;
    state.axis_floor = gap_no_floor(voxels);
    state.ceiling = voxels.max.y;
    draw_disc(&state, disc, centre, voxels);
    solids_visit(solids, coarser(voxels), add_brick, &state);
    return (karst_gap){voxel_start(state.floor), voxel_start(state.ceiling),
                       voxel_start(state.axis_floor)};
}
