// Which cells of a layer are wet, and how high the liquid stands at their corners.
//
// Smooth ground does not fill its cells, so beside it the liquid goes on into them: by one cell
// into a wall or a floor, and over a beach until the ground has risen above it.
#include "mesh/liquid.h"

#include "mesh/tile.h"
#include "mesh/vertices.h"

static karst_material material_or_air(const karst_block *block, int32_t x, int32_t y, int32_t z) {
    return y < block->dimensions[1] ? block_material(block, x, y, z) : KARST_AIR;
}

static bool is_liquid(const liquid_sweep *sweep, karst_material material) {
    return material != KARST_AIR && blocky_opacity(&sweep->desc, material) & KARST_AS_LIQUID;
}

static bool is_wall(const liquid_sweep *sweep, karst_material material) {
    uint32_t opacity = blocky_opacity(&sweep->desc, material);
    return material != KARST_AIR &&
           (has_shores(sweep) ? !(opacity & KARST_AS_LIQUID) : opacity == KARST_OPAQUE);
}

static uint8_t fill_at(const karst_block *block, int32_t x, int32_t y, int32_t z) {
    return block->fills.data ? (uint8_t)*sample_address(&block->fills, x, y, z) : FULL_CELL;
}

// These two are for a sample that holds the liquid.
static bool is_film(const karst_block *block, int32_t x, int32_t y, int32_t z,
                    karst_material liquid) {
    return fill_at(block, x, y, z) <= DEEPEST_FILM && material_or_air(block, x, y + 1, z) != liquid;
}

static liquid_cell read_liquid(const liquid_sweep *sweep, int32_t x, int32_t y, int32_t z,
                               karst_material liquid) {
    const karst_block *block = &sweep->block;
    karst_material above = material_or_air(block, x, y + 1, z);
    if (above == liquid) {
        return (liquid_cell){liquid, FULL_CELL, .is_lidded = !is_film(block, x, y + 1, z, liquid)};
    }
    uint8_t fill = fill_at(block, x, y, z);
    bool is_lidded = fill == FULL_CELL && is_wall(sweep, above);
    return fill > DEEPEST_FILM ? (liquid_cell){liquid, fill, .is_lidded = is_lidded}
                               : (liquid_cell){0};
}

static liquid_cell read_wall(const liquid_sweep *sweep, int32_t x, int32_t y, int32_t z) {
    karst_material above =
        has_shores(sweep) ? material_or_air(&sweep->block, x, y + 1, z) : KARST_AIR;
    if (is_liquid(sweep, above) && !is_film(&sweep->block, x, y + 1, z, above)) {
        return (liquid_cell){above, FULL_CELL, .is_wall = true, .is_lidded = true,
                             .ground = FULL_CELL};
    }
    return (liquid_cell){.is_wall = true};
}

// Where the distances cross zero between a sample and the one above it.
static uint8_t ground_height(const liquid_sweep *sweep, uint32_t index, int32_t y) {
    const karst_sample_array *distances = &sweep->block.distances;
    if (!distances->data || y + 1 == sweep->block.dimensions[1]) {
        return FULL_CELL;
    }
    const char *address = sample_address(distances, (int32_t)(index % sweep->pitch) - 1, y,
                                         (int32_t)(index / sweep->pitch) - 1);
    float here = read_distance(distances->type, address);
    float above = read_distance(distances->type, address + distances->strides[1]);
    if (above <= 0 || here > 0) {
        return above <= 0 ? FULL_CELL : 0;
    }
    float height = 0.5F / (float)(1 << sweep->block.level) + here / (here - above);
    return (uint8_t)(MIN(height, 1) * FULL_CELL);
}

// Of the cells that reach a wall in the same step, the highest has it, whichever comes first.
static uint32_t rank_of(liquid_cell cell) {
    return (uint32_t)cell.fill << 17 | (uint32_t)!cell.is_lidded << 16 | cell.liquid;
}

// A search by breadth from the queued cells. It stays within what the padding lets blocks agree on.
static void spread_shores(const liquid_sweep *sweep, int32_t y, liquid_cell *cells, size_t queued) {
    const ptrdiff_t row = sweep->pitch;
    const ptrdiff_t around[8] = {-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1};
    int32_t reach = MAX(sweep->block.padding - 1, 1);
    for (size_t next = 0; next < queued; next++) {
        uint32_t index = sweep->numbers[next];
        liquid_cell from = cells[index];
        if (from.is_wall && (from.is_lidded || from.ground >= from.fill || from.steps == reach)) {
            continue;
        }
        for (size_t i = 0; i < COUNT_OF(around); i++) {
            liquid_cell *to = cells + index + around[i];
            if (to->is_wall && to->liquid == KARST_AIR) {
                sweep->numbers[queued++] = (uint32_t)(to - cells);
                to->steps = from.steps + 1;
                to->ground = ground_height(sweep, (uint32_t)(to - cells), y);
            }
            if (to->steps == from.steps + 1 && rank_of(from) > rank_of(*to)) {
                to->liquid = from.liquid;
                to->fill = from.fill;
                to->is_lidded = from.is_lidded;
            }
        }
    }
}

bool karst_liquid_read_layer(const liquid_sweep *sweep, int32_t y, liquid_cell *cells) {
    const karst_block *block = &sweep->block;
    memset(cells, 0, sweep->layer_size * sizeof *cells);
    size_t queued = 0;
    karst_material any = KARST_AIR;
    for (int32_t z = 0; y >= 0 && y < block->dimensions[1] && z < block->dimensions[2]; z++) {
        for (int32_t x = 0; x < block->dimensions[0]; x++) {
            karst_material material = block_material(block, x, y, z);
            uint32_t index = cell_index(sweep, x, z);
            if (is_liquid(sweep, material)) {
                cells[index] = read_liquid(sweep, x, y, z, material);
                sweep->numbers[queued] = index;
                queued += cells[index].liquid != KARST_AIR;
            } else if (is_wall(sweep, material)) {
                cells[index] = read_wall(sweep, x, y, z);
            }
            any |= cells[index].liquid;
        }
    }
    if (has_shores(sweep)) {
        spread_shores(sweep, y, cells, queued);
    }
    return any != KARST_AIR;
}

// What the four columns around a corner say of one liquid.
typedef struct columns {
    int32_t heights[4];              // Of the surface, which may lie in the layer above or below.
    uint32_t known;                  // A bit for each height.
    int32_t fill_sums[2], counts[2]; // Of the wet cells, and then of the shores.
    int32_t lowest_shore;
    bool rises, falls; // The surface passes into the layer above, or into the one below.
    bool is_deep;      // There is liquid under a wet cell.
} columns;

static columns survey_columns(const liquid_sweep *sweep, uint32_t corner, karst_material liquid) {
    columns found = {.lowest_shore = FULL_CELL};
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t index = corner - (i & 1 ? 0 : 1) - (i & 2 ? 0 : sweep->pitch);
        liquid_cell cell = sweep->layer[index], above = sweep->above[index];
        bool is_over_liquid = sweep->below[index].liquid == liquid;
        if (cell.liquid == liquid) {
            bool is_under_liquid = above.liquid == liquid;
            found.heights[i] = is_under_liquid ? FULL_CELL + above.fill : cell.fill;
            found.known |= 1U << i;
            found.fill_sums[cell.is_wall] += cell.fill;
            found.counts[cell.is_wall]++;
            found.lowest_shore = MIN(found.lowest_shore, cell.is_wall ? cell.ground : FULL_CELL);
            found.rises |= is_under_liquid;
            found.is_deep |= is_over_liquid;
        } else if (is_over_liquid && !cell.is_wall) {
            found.heights[i] = sweep->below[index].fill - FULL_CELL;
            found.known |= 1U << i;
            found.falls = true;
        }
    }
    return found;
}

// Where the surface passes between two layers, both meet in the plane between them. A shore that
// ends over the ground comes down to it.
static int32_t corner_height(const columns *found) {
    if (found->rises || (found->falls && found->is_deep)) {
        return found->rises ? FULL_CELL : 0;
    }
    size_t sort = found->counts[0] == 0;
    int32_t mean = (found->fill_sums[sort] + found->counts[sort] / 2) / found->counts[sort];
    return found->counts[0] + found->counts[1] == 4 ? mean : MIN(mean, found->lowest_shore);
}

// Over two cells, from the pairs of columns that are both known. `step` is 1 for x, and 2 for z.
static int16_t corner_slope(const columns *found, uint32_t step) {
    int32_t sum = 0, pairs = 0;
    for (uint32_t first = 0; first <= 3 - step; first += 3 - step) {
        if (found->known >> first & found->known >> (first + step) & 1) {
            sum += found->heights[first + step] - found->heights[first];
            pairs++;
        }
    }
    return (int16_t)(pairs == 1 ? 2 * sum : sum);
}

void karst_liquid_find_corner(const liquid_sweep *sweep, uint32_t index, karst_material liquid) {
    columns found = survey_columns(sweep, index, liquid);
    sweep->corners[index] =
        (liquid_corner){liquid, (uint8_t)corner_height(&found), sweep->corners[index].is_vertex,
                        corner_slope(&found, 1), corner_slope(&found, 2)};
}
