// Reading a box of cells out of bricks.
#include "surface/cells.h"

#include <stdlib.h>
#include <string.h>

enum { ROW = KARST_BRICK_SIZE };

static karst_box part_in_brick(karst_box cells, karst_int3 at) {
    return box_intersection(cells, box_cube(int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE));
}

static bool reads_as_air(const karst_chunk_grid *grid, karst_material material) {
    return material == KARST_AIR || (grid->is_drained && looks_has_liquid(grid->looks, material));
}

// Surveying ---------------------------------------------------------------------------------------

static void note_material(karst_contents *found, karst_material material, bool is_alone) {
    found->has_materials |= !is_alone || (found->has_solid && found->material != material);
    found->has_solid = true;
    found->material = material;
}

static void note_uniform(const karst_chunk_grid *grid, karst_contents *found,
                         karst_material material) {
    if (reads_as_air(grid, material)) {
        found->has_air = true;
    } else {
        note_material(found, material, true);
    }
}

static void survey_chunk(const karst_chunk_grid *grid, const karst_chunk *chunk, karst_box cells,
                         karst_contents *found) {
    karst_box bricks = box_coarsen(cells, BRICK_SHIFT);
    bool drains = grid->is_drained && chunk_may_look_wet(chunk, grid->looks);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_brick brick = chunk_brick(chunk, place_index(at));
        if (!brick.data) {
            note_uniform(grid, found, brick.uniform);
            continue;
        }
        found->has_distances |= brick.data->channels >> KARST_CHANNEL_DISTANCE & 1;
        found->has_fills |= brick.data->channels >> KARST_CHANNEL_LIQUID & 1;
        if (found->has_air && found->has_materials) {
            continue;
        }
        karst_mask inside = mask_of_box(box_from(cells, int3_scale(at, KARST_BRICK_SIZE)));
        karst_mask solid = mask_and(&inside, &brick.data->solid);
        if (drains) {
            karst_mask liquids = brick_liquids(brick, grid->looks);
            solid = mask_without(&solid, &liquids);
        }
        karst_mask air = mask_without(&inside, &solid);
        found->has_air |= !mask_is_empty(&air);
        if (!mask_is_empty(&solid)) {
            note_material(found, brick.data->palette[0], brick.data->palette_size == 1);
        }
    }
}

karst_contents karst_cells_survey(const karst_chunk_grid *grid, karst_box cells) {
    karst_contents found = {0};
    karst_box places = box_coarsen(cells, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, places) {
        const karst_chunk *chunk =
            box_holds(grid->extent, at) ? grid->chunks[box_index(grid->extent, at)] : NULL;
        if (!chunk || chunk_is_uniform(chunk)) {
            note_uniform(grid, &found, chunk ? chunk_brick(chunk, 0).uniform : KARST_AIR);
        } else {
            survey_chunk(grid, chunk, box_intersection(cells, chunk_key_cells(chunk_key(at, 0))),
                         &found);
        }
    }
    return found;
}

// Reading -----------------------------------------------------------------------------------------

// For each row of a mask, eight materials' worth of bits that are all set where the row's are.
#define LANE(row, x) (((row) >> (x)&1) * UINT16_MAX)
#define LANES(n)                                                                                   \
    {                                                                                              \
        LANE(n, 0), LANE(n, 1), LANE(n, 2), LANE(n, 3), LANE(n, 4), LANE(n, 5), LANE(n, 6),        \
            LANE(n, 7)                                                                             \
    }
#define LANES_4(n) LANES(n), LANES((n) + 1), LANES((n) + 2), LANES((n) + 3)
#define LANES_16(n) LANES_4(n), LANES_4((n) + 4), LANES_4((n) + 8), LANES_4((n) + 12)
#define LANES_64(n) LANES_16(n), LANES_16((n) + 16), LANES_16((n) + 32), LANES_16((n) + 48)
static const karst_material lanes_of_row[256][ROW] = {LANES_64(0), LANES_64(64), LANES_64(128),
                                                      LANES_64(192)};

// Some whole rows of a brick, and where they go. Steps are in cells.
typedef struct brick_rows {
    uint32_t first_y, first_z, height, depth;
    size_t start, row_step, slice_step;
} brick_rows;

// Gives the voxels of a mask a material. With `is_first` the others become air.
static ALWAYS_INLINE void write_layer(brick_rows rows, const karst_mask *voxels,
                                      karst_material material, bool is_first,
                                      karst_material *restrict materials) {
    for (uint32_t z = 0; z < rows.depth; z++) {
        uint64_t slice = voxels->words[rows.first_z + z] >> ROW * rows.first_y;
        karst_material *row = materials + rows.start + z * rows.slice_step;
        for (uint32_t y = 0; y < rows.height && (is_first || slice != 0); y++) {
            const karst_material *lanes = lanes_of_row[slice & 0xFF];
            for (size_t x = 0; x < ROW; x++) {
                row[x] = (karst_material)((is_first ? 0 : row[x]) | (lanes[x] & material));
            }
            slice >>= ROW;
            row += rows.row_step;
        }
    }
}

static void read_materials(const karst_chunk_grid *grid, karst_brick brick, brick_rows rows,
                           karst_material *materials) {
    uint32_t count = brick_layer_count(brick);
    karst_mask voxels = count > 1 ? brick_layer_voxels(brick, 0) : brick_solid(brick);
    karst_material first = count != 0 ? brick_layer_material(brick, 0) : KARST_AIR;
    write_layer(rows, &voxels, reads_as_air(grid, first) ? KARST_AIR : first, true, materials);
    for (uint32_t layer = 1; layer < count; layer++) {
        if (!reads_as_air(grid, brick_layer_material(brick, layer))) {
            voxels = brick_layer_voxels(brick, layer);
            write_layer(rows, &voxels, brick_layer_material(brick, layer), false, materials);
        }
    }
}

static void read_fills(karst_brick brick, brick_rows rows, uint8_t *restrict fills) {
    const uint8_t *stored = karst_brick_channel(brick, KARST_CHANNEL_LIQUID);
    for (uint32_t z = 0; z < rows.depth; z++) {
        for (uint32_t y = 0; y < rows.height; y++) {
            uint64_t values = UINT64_MAX; // Only those of liquids count.
            if (stored) {
                size_t row = ROW * (rows.first_z + z) + rows.first_y + y;
                memcpy(&values, stored + ROW * row, sizeof values);
            }
            memcpy(fills + rows.start + z * rows.slice_step + y * rows.row_step, &values,
                   sizeof values);
        }
    }
}

static void read_distances(const karst_looks *looks, karst_brick brick, brick_rows rows,
                           int8_t *restrict distances) {
    const karst_band *band = brick.data ? brick_band(brick) : NULL;
    karst_mask solid = brick_solid(brick), liquids = brick_liquids(brick, looks);
    solid = mask_without(&solid, &liquids);
    for (uint32_t z = 0; z < rows.depth; z++) {
        uint32_t first = ROW * (rows.first_z + z) + rows.first_y;
        uint64_t stored = band ? band->rows >> first & ((1U << rows.height) - 1) : 0;
        int8_t *slice = distances + rows.start + z * rows.slice_step;
        bool is_even = solid.words[first / ROW] == 0 || solid.words[first / ROW] == UINT64_MAX;
        uint64_t values = default_row(&solid, first);
        for (uint32_t y = 0; y < rows.height; y++) {
            values = is_even ? values : default_row(&solid, first + y);
            memcpy(slice + y * rows.row_step, &values, sizeof values);
        }
        if (stored != 0) {
            const uint64_t *next =
                band->values + count_bits(band->rows & (((uint64_t)1 << first) - 1));
            for (; stored != 0; stored &= stored - 1) {
                uint32_t y = lowest_bit(stored);
                values = ground_row(
                    *next++, (uint8_t)(liquids.words[first / ROW] >> ROW * (rows.first_y + y)));
                memcpy(slice + y * rows.row_step, &values, sizeof values);
            }
        }
    }
}

// `part` spans the brick along x.
static void read_rows(const karst_chunk_grid *grid, karst_brick brick, karst_box part,
                      const karst_cell_arrays *arrays) {
    karst_int3 size = int3_subtract(arrays->cells.max, arrays->cells.min);
    brick_rows rows = {.first_y = (uint32_t)part.min.y % ROW,
                       .first_z = (uint32_t)part.min.z % ROW,
                       .height = (uint32_t)(part.max.y - part.min.y),
                       .depth = (uint32_t)(part.max.z - part.min.z),
                       .start = box_index(arrays->cells, part.min),
                       .row_step = (size_t)size.x,
                       .slice_step = (size_t)size.x * (size_t)size.y};
    read_materials(grid, brick, rows, arrays->materials);
    if (arrays->distances) {
        read_distances(grid->looks, brick, rows, arrays->distances);
    }
    if (arrays->fills) {
        read_fills(brick, rows, arrays->fills);
    }
}

static void read_short_rows(const karst_chunk_grid *grid, karst_brick brick, karst_box part,
                            const karst_cell_arrays *arrays) {
    karst_material materials[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    uint8_t fills[BRICK_VOXELS];
    karst_cell_arrays whole = {part, materials, arrays->distances ? distances : NULL,
                               arrays->fills ? fills : NULL};
    whole.cells.min.x &= -ROW;
    whole.cells.max.x = whole.cells.min.x + ROW;
    read_rows(grid, brick, whole.cells, &whole);
    size_t width = (size_t)(part.max.x - part.min.x);
    part.max.x = part.min.x + 1;
    FOR_EACH_IN_BOX (at, part) {
        size_t from = box_index(whole.cells, at);
        size_t to = box_index(arrays->cells, at);
        memcpy(arrays->materials + to, materials + from, width * sizeof *materials);
        if (arrays->distances) {
            memcpy(arrays->distances + to, distances + from, width);
        }
        if (arrays->fills) {
            memcpy(arrays->fills + to, fills + from, width);
        }
    }
}

void karst_cells_read(const karst_chunk_grid *grid, karst_box part,
                      const karst_cell_arrays *arrays) {
    karst_box bricks = box_coarsen(part, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_box cells = part_in_brick(part, at);
        (cells.max.x - cells.min.x == ROW ? read_rows : read_short_rows)(grid, grid_brick(grid, at),
                                                                         cells, arrays);
    }
}

// Sets a box of the arrays, outside `part`, to air.
static void clear(karst_box box, karst_box part, const karst_cell_arrays *arrays) {
    karst_int3 last = int3_subtract(part.max, int3_splat(1));
    FOR_EACH_IN_BOX (at, box) {
        size_t index = box_index(arrays->cells, at);
        arrays->materials[index] = KARST_AIR;
        if (arrays->fills) {
            arrays->fills[index] = 0;
        }
        if (arrays->distances) {
            karst_int3 nearest = int3_min(int3_max(at, part.min), last);
            int depth = abs(arrays->distances[box_index(arrays->cells, nearest)]);
            arrays->distances[index] = (int8_t)MIN(MAX(depth, 1), INT8_MAX);
        }
    }
}

void karst_cells_close(karst_box part, const karst_cell_arrays *arrays) {
    const karst_box all = arrays->cells;
    if (box_is_empty(part)) {
        karst_cells_read(&(karst_chunk_grid){0}, all, arrays);
        return;
    }
    const karst_box around[6] = {
        {all.min, {all.max.x, all.max.y, part.min.z}},
        {{all.min.x, all.min.y, part.max.z}, all.max},
        {{all.min.x, all.min.y, part.min.z}, {all.max.x, part.min.y, part.max.z}},
        {{all.min.x, part.max.y, part.min.z}, {all.max.x, all.max.y, part.max.z}},
        {{all.min.x, part.min.y, part.min.z}, {part.min.x, part.max.y, part.max.z}},
        {{part.max.x, part.min.y, part.min.z}, {all.max.x, part.max.y, part.max.z}},
    };
    for (size_t side = 0; side < COUNT_OF(around); side++) {
        clear(around[side], part, arrays);
    }
}

void karst_cells_lend(const karst_cell_arrays *arrays, karst_samples *samples) {
    size_t first = box_index(arrays->cells, samples_cells(samples).min);
    karst_int3 size = int3_subtract(arrays->cells.max, arrays->cells.min);
    ptrdiff_t row = size.x;
    ptrdiff_t slice = row * size.y;
    samples->materials = (karst_sample_array){
        arrays->materials + first, KARST_SAMPLE_UINT16, {2, 2 * row, 2 * slice}};
    samples->distances = (karst_sample_array){
        arrays->distances ? arrays->distances + first : NULL, KARST_SAMPLE_INT8, {1, row, slice}};
    samples->fills = (karst_sample_array){
        arrays->fills ? arrays->fills + first : NULL, KARST_SAMPLE_UINT8, {1, row, slice}};
}
