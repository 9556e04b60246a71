// Filling a grid. It is halved again and again; each part prunes its parent's tape (Keeter, 2020),
// and is skipped if it has no surface. What is left is evaluated in tiles.
#include "base/bits.h"
#include "base/box.h"
#include "base/floats.h"
#include "base/options.h"
#include "field/batch.h"
#include "field/field.h"

#include <math.h>

enum { TILE = 8, TILE_ROWS = BATCH_LAYER / TILE, MAX_REACH = 64 };

#define MAX_SAMPLES ((uint64_t)1 << 31)

typedef struct filling {
    const karst_field *field;
    const karst_field_grid *grid;
    float *values;
    uint16_t *materials;
    karst_field_batch batch;
    karst_result result;
} filling;

static size_t row_start(const filling *fill, int32_t x, int32_t y, int32_t z) {
    karst_int3 count = fill->grid->count;
    return ((size_t)z * (size_t)count.y + (size_t)y) * (size_t)count.x + (size_t)x;
}

static void fill_values(const filling *fill, karst_box box, float value) {
    for (int32_t z = box.min.z; fill->values && z < box.max.z; z++) {
        for (int32_t y = box.min.y; y < box.max.y; y++) {
            float *row = fill->values + row_start(fill, 0, y, z);
            for (int32_t x = box.min.x; x < box.max.x; x++) {
                row[x] = value;
            }
        }
    }
}

static void fill_materials(const filling *fill, karst_box box, uint16_t material) {
    for (int32_t z = box.min.z; fill->materials && z < box.max.z; z++) {
        for (int32_t y = box.min.y; y < box.max.y; y++) {
            uint16_t *row = fill->materials + row_start(fill, 0, y, z);
            for (int32_t x = box.min.x; x < box.max.x; x++) {
                row[x] = material;
            }
        }
    }
}

// Evaluating --------------------------------------------------------------------------------------

// A box of at most TILE by TILE_ROWS columns. Lanes past its sides repeat the last sample.
static void place_batch(filling *fill, karst_box box) {
    karst_field_batch *batch = &fill->batch;
    for (int32_t lane = 0; lane < BATCH_LAYER; lane++) {
        int64_t x = MIN((int64_t)box.min.x + lane % TILE, box.max.x - 1);
        int64_t z = MIN((int64_t)box.min.z + lane / TILE, box.max.z - 1);
        batch->positions[0][lane] = grid_position(fill->grid, 0, x);
        batch->positions[2][lane] = grid_position(fill->grid, 2, z);
    }
    batch->count = 0;
    for (int32_t y = box.min.y; y < box.max.y; y++, batch->count += BATCH_LAYER) {
        double position = grid_position(fill->grid, 1, y);
        for (size_t lane = 0; lane < BATCH_LAYER; lane++) {
            batch->positions[1][batch->count + lane] = position;
        }
    }
}

static ALWAYS_INLINE void store_row(const filling *fill, size_t lane, size_t start, size_t width) {
    const karst_field_batch *batch = &fill->batch;
    float values[TILE];
    uint16_t materials[TILE];
    const float band = fill->grid->band;
    for (size_t x = 0; x < TILE; x++) {
        float value = MAX(batch->values[lane + x], -band);
        values[x] = MIN(value, band);
    }
    if (fill->values) {
        memcpy(fill->values + start, values, width * sizeof *values);
    }
    if (fill->materials) {
        for (size_t x = 0; x < TILE; x++) {
            int32_t material = (int32_t)batch->materials[lane + x];
            materials[x] = (uint16_t)(material & -(int32_t)(values[x] <= 0));
        }
        memcpy(fill->materials + start, materials, width * sizeof *materials);
    }
}

static void store_batch(const filling *fill, karst_box box) {
    for (int32_t y = box.min.y; y < box.max.y; y++) {
        for (int32_t z = box.min.z; z < box.max.z; z++) {
            size_t lane = (size_t)(y - box.min.y) * BATCH_LAYER + (size_t)(z - box.min.z) * TILE;
            size_t start = row_start(fill, box.min.x, y, z);
            if (box.max.x - box.min.x == TILE) {
                store_row(fill, lane, start, TILE);
            } else {
                store_row(fill, lane, start, (size_t)(box.max.x - box.min.x));
            }
        }
    }
}

// Where all is buried, only the materials are worked out.
static void evaluate_box(filling *fill, const karst_field_tape *tape, karst_box box,
                         bool is_buried) {
    karst_field_batch *batch = &fill->batch;
    batch->wants_values = !is_buried;
    for (size_t i = 0; is_buried && i < BATCH_MOST; i++) {
        batch->values[i] = -fill->grid->band;
    }
    int32_t layers = (int32_t)(batch_capacity(tape, false) / BATCH_LAYER);
    karst_box part;
    for (part.min.z = box.min.z; part.min.z < box.max.z; part.min.z = part.max.z) {
        part.max.z = part.min.z + MIN(TILE_ROWS, box.max.z - part.min.z);
        for (part.min.y = box.min.y; part.min.y < box.max.y; part.min.y = part.max.y) {
            part.max.y = part.min.y + MIN(layers, box.max.y - part.min.y);
            for (part.min.x = box.min.x; part.min.x < box.max.x; part.min.x = part.max.x) {
                part.max.x = part.min.x + MIN(TILE, box.max.x - part.min.x);
                place_batch(fill, part);
                batch_run(tape, batch);
                store_batch(fill, part);
            }
        }
    }
}

// Pruning -----------------------------------------------------------------------------------------

// The box is within a cube of TILE << level samples. `room` has space for level + 1 tapes.
static void fill_box(filling *fill, const karst_field_tape *outer, karst_box box, uint32_t level,
                     bool is_buried, karst_field_instruction *room) {
    const karst_field_grid *grid = fill->grid;
    karst_field_region region = grid_region(grid, box, is_buried ? 0 : MAX(grid->reach, 0));
    karst_field_tape tape;
    karst_field_range range = karst_field_tape_prune(outer, &region, room, &tape);
    float low = (float)range.low;
    if (!is_buried && (grid->reach >= 0 ? low > 0 : low >= grid->band)) {
        fill_values(fill, box, grid->band);
        fill_materials(fill, box, 0);
        return;
    }
    is_buried = is_buried || (float)range.high <= (grid->reach >= 0 ? 0 : -grid->band);
    if (is_buried && (!fill->materials || is_constant(tape.material))) {
        fill_values(fill, box, -grid->band);
        fill_materials(fill, box,
                       fill->materials ? (uint16_t)constant_of(&tape, tape.material) : 0);
        return;
    }
    if (level == 0) {
        evaluate_box(fill, &tape, box, is_buried);
        return;
    }
    tape.value = is_buried ? tape.material : tape.value;
    int32_t half = TILE << (level - 1);
    karst_int3 size = int3_subtract(box.max, box.min);
    karst_box halves = {.max = {1 + (size.x > half), 1 + (size.y > half), 1 + (size.z > half)}};
    FOR_EACH_IN_BOX (at, halves) {
        karst_box part = {.min = int3_add(box.min, int3_scale(at, half))};
        part.max = int3_add(part.min, int3_min(int3_splat(half), int3_subtract(box.max, part.min)));
        fill_box(fill, &tape, part, level - 1, is_buried, room + tape.count);
    }
}

static karst_result fill_grid(filling *fill) {
    const karst_field_grid *grid = fill->grid;
    karst_box box = {.max = grid->count};
    karst_field_tape tape = fill->field->tape;
    if (box_is_empty(box)) {
        return KARST_OK;
    }
    karst_field_region region = grid_region(grid, box, MAX(grid->reach, 0));
    TRY(karst_field_region_check(&region));
    if (grid->is_exhaustive) {
        evaluate_box(fill, &tape, box, false);
        return KARST_OK;
    }
    tape.material = fill->materials ? tape.material : tape.value;
    uint64_t longest = (uint64_t)MAX(MAX(box.max.x, box.max.y), box.max.z);
    uint32_t level = bits_for((longest + TILE - 1) / TILE);
    size_t size = ((size_t)level + 1) * tape.count * sizeof(karst_field_instruction);
    karst_field_instruction *room = karst_allocate(field_heap(fill->field), size);
    if (!room) {
        return FAIL_MEMORY();
    }
    fill_box(fill, &tape, box, level, false, room);
    karst_release(field_heap(fill->field), room, size);
    return KARST_OK;
}

static void run_fill(void *context) {
    filling *fill = context;
    fill->result = fill_grid(fill);
}

// The public functions ----------------------------------------------------------------------------

void karst_field_grid_init(karst_field_grid *grid, size_t size) {
    const karst_field_grid defaults = {.count = {1, 1, 1},
                                       .offset = {0.5, 0.5, 0.5},
                                       .step = 1,
                                       .band = (float)KARST_FIELD_FAR,
                                       .reach = -1};
    karst_options_write(grid, size, &defaults, sizeof defaults);
}

karst_result karst_field_grid_read(const karst_field_grid *theirs, karst_field_grid *grid) {
    *grid = karst_field_grid_defaults();
    TRY(karst_options_read(grid, sizeof *grid, theirs, "karst_field_grid"));
    karst_int3 count = grid->count;
    if (count.x < 0 || count.y < 0 || count.z < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a grid's count is negative: %d × %d × %d", count.x,
                    count.y, count.z);
    }
    if (box_volume((karst_box){.max = count}) > MAX_SAMPLES) {
        return FAIL(KARST_ERROR_LIMIT, "a grid has at most 2^31 samples, not %d × %d × %d", count.x,
                    count.y, count.z);
    }
    if (!(grid->step > 0 && grid->band > 0 && isfinite(grid->band))) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a grid's step and band must be finite and above 0, not %g and %g", grid->step,
                    grid->band);
    }
    if (grid->reach > MAX_REACH) {
        return FAIL(KARST_ERROR_LIMIT, "a grid's reach is at most %d, not %d", MAX_REACH,
                    grid->reach);
    }
    return KARST_OK;
}

karst_result karst_field_fill(const karst_field *field, const karst_field_grid *grid, float *values,
                              uint16_t *materials) {
    REQUIRE(field);
    karst_field_grid whole;
    TRY(karst_field_grid_read(grid, &whole));
    filling fill = {.field = field,
                    .grid = &whole,
                    .batch = {.is_layered = true, .wants_materials = materials != NULL}};
    fill.values = values;
    fill.materials = materials;
    karst_with_standard_floats(run_fill, &fill);
    return fill.result;
}
