// Blocks of a field's samples, and their meshes.
#include "base/box.h"
#include "base/floats.h"
#include "base/options.h"
#include "field/brush_tape.h"
#include "mesh/exact.h"
#include "mesh/output.h"
#include "mesh/sweep.h"

#include <karst/field_mesh.h>

typedef struct block_call {
    karst_field_cells cells;
    karst_samples samples;
    karst_field_grid grid;
    karst_field_tape tape; // Pruned for the block.
    karst_field_range range;
    karst_result (*work)(struct block_call *call);
    karst_result result;

    float *distances;
    karst_material *materials;
    karst_mesher mesher;
    karst_mesh *mesh;
} block_call;

static karst_result place_grid(block_call *call, karst_field_region *region) {
    const karst_samples *samples = &call->samples;
    karst_block block;
    TRY(karst_block_describe(&block, samples));
    if (block.level != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a field's block has level 0: change its `cell` instead");
    }
    karst_field_grid grid = karst_field_grid_defaults();
    grid.origin = int3_subtract(samples->origin, int3_splat(samples->padding));
    grid.count = samples->dimensions;
    grid.step = call->cells.cell;
    grid.reach = 1;
    grid.band = call->cells.brushes ? (float)(KARST_SCULPT_BAND * grid.step) : grid.band;
    grid.is_exhaustive = call->cells.is_exhaustive;
    for (int axis = 0; axis < 3; axis++) {
        grid.offset[axis] = call->cells.corner[axis] + grid.step / 2;
    }
    *region = grid_region(&grid, (karst_box){.max = grid.count}, 0);
    TRY(karst_field_grid_read(&grid, &call->grid));
    return karst_field_region_check(region);
}

static karst_result prune_and_work(block_call *call) {
    const karst_field *field = call->cells.field;
    karst_field_region region;
    TRY(place_grid(call, &region));
    call->range = (karst_field_range){.low = -KARST_FIELD_FAR, .high = KARST_FIELD_FAR};
    if (call->cells.brushes) {
        return call->work(call); // A brush tape prunes itself.
    }
    if (call->cells.is_exhaustive) {
        call->tape = field->tape;
        return call->work(call);
    }
    size_t size = field->tape.count * sizeof(karst_field_instruction);
    karst_field_instruction *room = karst_allocate(field_heap(field), size);
    if (!room) {
        return FAIL_MEMORY();
    }
    call->range = karst_field_tape_prune(&field->tape, &region, room, &call->tape);
    karst_result result = call->work(call);
    karst_release(field_heap(field), room, size);
    return result;
}

static void run_block(void *context) {
    block_call *call = context;
    call->result = prune_and_work(call);
}

static karst_result call_on_block(block_call *call, const karst_field_cells *cells,
                                  const karst_samples *samples) {
    call->cells = karst_field_cells_of(NULL, 1);
    call->samples = karst_samples_defaults();
    TRY(karst_options_read(&call->cells, sizeof call->cells, cells, "karst_field_cells"));
    TRY(karst_options_read(&call->samples, sizeof call->samples, samples, "karst_samples"));
    if (!call->cells.field && !call->cells.brushes) {
        return FAIL(KARST_ERROR_ARGUMENT, "a karst_field_cells needs a `field` or `brushes`");
    }
    karst_with_standard_floats(run_block, call);
    return call->result;
}

static karst_result fill_block(block_call *call) {
    call->samples.materials = (karst_sample_array){.type = KARST_SAMPLE_UINT16};
    call->samples.distances = (karst_sample_array){.type = KARST_SAMPLE_FLOAT};
    if ((float)call->range.low > 0 || (call->range.high <= 0 && is_constant(call->tape.material))) {
        return KARST_OK;
    }
    call->samples.materials.data = call->materials;
    call->samples.distances.data = call->distances;
    if (call->cells.brushes) {
        return karst_brush_tape_fill(call->cells.brushes, &call->grid, call->distances,
                                     call->materials);
    }
    call->grid.reach = call->distances ? 1 : 0;
    return karst_field_fill(call->cells.field, &call->grid, call->distances, call->materials);
}

static karst_result run_points(const void *context, const double *const positions[3], size_t count,
                               const karst_field_outputs *outputs) {
    const block_call *call = context;
    if (call->cells.brushes) {
        return karst_brush_tape_run(call->cells.brushes, call->grid.band, call->grid.is_exhaustive,
                                    positions, count, outputs);
    }
    karst_field_tape_run(&call->tape, positions, count, outputs);
    return KARST_OK;
}

static karst_result mesh_block(block_call *call) {
    if (call->samples.distances.data) {
        karst_exact_surface surface = {run_points, call, &call->grid, KARST_OK};
        return karst_sweep_block(&call->samples, call->mesher, &surface, call->mesh);
    }
    return call->samples.materials.data
               ? FAIL(KARST_ERROR_ARGUMENT, "karst_mesh_field: the block has no distances")
               : KARST_OK;
}

void karst_field_cells_init(karst_field_cells *cells, size_t size) {
    const karst_field_cells defaults = {.cell = 1};
    karst_options_write(cells, size, &defaults, sizeof defaults);
}

karst_result karst_field_block(const karst_field_cells *cells, karst_samples *samples,
                               float *distances, karst_material *materials) {
    REQUIRE(materials);
    block_call call = {.work = fill_block};
    call.distances = distances;
    call.materials = materials;
    TRY(call_on_block(&call, cells, samples));
    karst_options_write(samples, samples->size, &call.samples, sizeof call.samples);
    return KARST_OK;
}

karst_result karst_mesh_field(const karst_field_cells *cells, const karst_samples *samples,
                              karst_mesher mesher, karst_mesh *mesh) {
    karst_mesh emptied;
    TRY(karst_mesh_open(&emptied, mesh));
    block_call call = {.work = mesh_block, .mesher = mesher, .mesh = mesh};
    return call_on_block(&call, cells, samples);
}
