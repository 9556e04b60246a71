// Reading a box of cells out of bricks.
#include "surface/cells.h"

#include <stdlib.h>
#include <string.h>

enum { ROW = KARST_BRICK_SIZE, FEW_LAYERS = 8 };

static karst_box part_in_brick(karst_box cells, karst_int3 at) {
    return box_intersection(cells, box_cube(int3_scale(at, KARST_BRICK_SIZE), KARST_BRICK_SIZE));
}

// Surveying ---------------------------------------------------------------------------------------

static void note_material(karst_contents *found, karst_material material, bool is_alone) {
    found->has_materials |= !is_alone || (found->has_solid && found->material != material);
    found->has_solid = true;
    found->material = material;
}

static void note_uniform(karst_contents *found, karst_material material) {
    if (material == KARST_AIR) {
        found->has_air = true;
    } else {
        note_material(found, material, true);
    }
}

static void survey_chunk(const karst_chunk *chunk, karst_box cells, karst_contents *found) {
    karst_box bricks = box_coarsen(cells, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        karst_brick brick = chunk_brick(chunk, place_index(at));
        if (!brick.data) {
            note_uniform(found, brick.uniform);
            continue;
        }
        found->has_distances |= brick.data->channels >> KARST_CHANNEL_DISTANCE & 1;
        if (found->has_air && found->has_materials) {
            continue;
        }
        karst_mask inside = mask_of_box(box_from(cells, int3_scale(at, KARST_BRICK_SIZE)));
        karst_mask solid = mask_and(&inside, &brick.data->solid);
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
            note_uniform(&found, chunk ? chunk_brick(chunk, 0).uniform : KARST_AIR);
        } else {
            survey_chunk(chunk, box_intersection(cells, chunk_key_cells(chunk_key(at, 0))), &found);
        }
    }
    return found;
}

// Reading -----------------------------------------------------------------------------------------

// A brick, ready to give its rows. Row y + 8z is that byte of a mask.
typedef struct open_brick {
    karst_brick brick;
    uint32_t layer_count;
    karst_mask layers[FEW_LAYERS];
    bool has_distances;
    int8_t distances[BRICK_VOXELS]; // Set only if the brick stores some.
} open_brick;

static ALWAYS_INLINE uint16_t mask_row(const karst_mask *mask, uint32_t row) {
    return ((const uint8_t *)mask->words)[row];
}

static ALWAYS_INLINE void unpack_row(const open_brick *open, uint32_t row, karst_material *cells) {
    static const uint16_t bits[ROW] = {1, 2, 4, 8, 16, 32, 64, 128};
    for (uint32_t x = 0; x < ROW; x++) {
        cells[x] = open->brick.uniform;
    }
    for (uint32_t x = 0; open->layer_count > FEW_LAYERS && x < ROW; x++) {
        cells[x] = brick_get(open->brick, ROW * row + x);
    }
    for (uint32_t layer = 0; open->layer_count <= FEW_LAYERS && layer < open->layer_count;
         layer++) {
        uint16_t voxels = mask_row(&open->layers[layer], row);
        karst_material material = open->brick.data->palette[layer];
        for (uint32_t x = 0; x < ROW; x++) {
            cells[x] |= (karst_material)(-((voxels & bits[x]) != 0) & material);
        }
    }
}

static ALWAYS_INLINE void read_row(const open_brick *open, uint32_t first, size_t width,
                                   karst_material *materials, int8_t *distances) {
    karst_material cells[ROW];
    unpack_row(open, first / ROW, cells);
    memcpy(materials, cells + first % ROW, width * sizeof *cells);
    if (distances && open->has_distances) {
        memcpy(distances, open->distances + first, width);
    } else if (distances) {
        int8_t defaults[ROW];
        for (uint32_t x = 0; x < ROW; x++) {
            defaults[x] = (int8_t)channel_default(KARST_CHANNEL_DISTANCE, cells[x] != KARST_AIR);
        }
        memcpy(distances, defaults + first % ROW, width);
    }
}

static ALWAYS_INLINE void read_rows(const open_brick *open, karst_box part, bool is_whole,
                                    const karst_cell_arrays *arrays) {
    size_t width = is_whole ? ROW : (size_t)(part.max.x - part.min.x);
    size_t pitch = (size_t)(arrays->cells.max.x - arrays->cells.min.x);
    karst_material *materials = arrays->materials;
    int8_t *distances = arrays->distances;
    for (karst_int3 at = part.min; at.z < part.max.z; at.z++) {
        size_t index = box_index(arrays->cells, at);
        uint32_t first = place_index((karst_int3){is_whole ? 0 : at.x, at.y, at.z});
        for (int32_t y = part.min.y; y < part.max.y; y++, index += pitch, first += ROW) {
            read_row(open, is_whole ? first / ROW * ROW : first, width, materials + index,
                     distances ? distances + index : NULL);
        }
    }
}

static void read_brick(karst_brick brick, karst_box part, const karst_cell_arrays *arrays) {
    open_brick open;
    open.brick = brick;
    open.layer_count = brick.data ? brick.data->palette_size : 0;
    open.has_distances = arrays->distances && brick_band(brick);
    if (open.has_distances) {
        karst_brick_read_channel(brick, KARST_CHANNEL_DISTANCE, open.distances);
    }
    for (uint32_t layer = 0; open.layer_count <= FEW_LAYERS && layer < open.layer_count; layer++) {
        open.layers[layer] = brick_layer_voxels(brick, layer);
    }
    if (part.max.x - part.min.x == ROW) {
        read_rows(&open, part, true, arrays);
    } else {
        read_rows(&open, part, false, arrays);
    }
}

void karst_cells_read(const karst_chunk_grid *grid, karst_box part,
                      const karst_cell_arrays *arrays) {
    karst_box bricks = box_coarsen(part, BRICK_SHIFT);
    FOR_EACH_IN_BOX (at, bricks) {
        read_brick(grid_brick(grid, at), part_in_brick(part, at), arrays);
    }
}

// Sets a box of the arrays, outside `part`, to air.
static void clear(karst_box box, karst_box part, const karst_cell_arrays *arrays) {
    karst_int3 last = int3_subtract(part.max, int3_splat(1));
    FOR_EACH_IN_BOX (at, box) {
        size_t index = box_index(arrays->cells, at);
        arrays->materials[index] = KARST_AIR;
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
}
