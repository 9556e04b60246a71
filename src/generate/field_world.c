// The generator that makes a world of any field. Its parameters are the field's bytes, so a saved
// world needs nothing else.
#include "base/floats.h"
#include "base/hash.h"
#include "generate/field_distances.h"
#include "generate/palette.h"
#include "generate/slopes.h"
#include "voxel/chunk.h"

#include <math.h>

// The generator's materials are the built-in ones, and then those that only the field has.
typedef struct field_world {
    karst_field *field;
    uint16_t places[KARST_MAX_FIELD_MATERIALS + 1]; // In a request's list, by the field's number.
    uint16_t own[KARST_MAX_FIELD_MATERIALS];        // The numbers of those that only it has.
    uint16_t own_count;
} field_world;

static bool describe_material(void *state, uint32_t index, karst_material_desc *desc) {
    const field_world *world = state;
    if (karst_describe_land_material(NULL, index, desc)) {
        return true;
    }
    if (!world || index - KARST_NEEDLES >= world->own_count) {
        return false;
    }
    // Like rock, in a colour that tells it from the others.
    const char *name = karst_field_material_name(world->field, world->own[index - KARST_NEEDLES]);
    karst_describe_land_material(NULL, 0, desc);
    memcpy(desc->name, name, strlen(name) + 1);
    uint64_t hash = hash_bytes(0, name, strlen(name));
    for (int channel = 0; channel < 3; channel++) {
        desc->colour[channel] = (uint8_t)(80 + (hash >> 8 * channel & 127));
    }
    return true;
}

static void place_materials(field_world *world) {
    for (uint16_t number = 1; karst_field_material_name(world->field, number); number++) {
        karst_material_desc desc = karst_material_defaults();
        uint16_t index = 0;
        while (karst_describe_land_material(NULL, index, &desc) &&
               strcmp(desc.name, karst_field_material_name(world->field, number)) != 0) {
            index++;
        }
        if (index == KARST_NEEDLES) {
            index += world->own_count;
            world->own[world->own_count++] = number;
        }
        world->places[number] = (uint16_t)(index + 1);
    }
}

static karst_result open_world(void *user, uint32_t seed, const void *parameters, size_t bytes,
                               const karst_allocator *allocator, void **state) {
    (void)user, (void)seed;
    if (bytes == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "it needs a field's bytes as its parameters");
    }
    karst_field *field;
    TRY(karst_field_decode(parameters, bytes, allocator, &field));
    field_world *world = karst_allocate_zeroed(&field->heap, sizeof *world);
    if (!world) {
        karst_field_release(field);
        return FAIL_MEMORY();
    }
    world->field = field;
    place_materials(world);
    *state = world;
    return KARST_OK;
}

static void close_world(void *state, const karst_allocator *allocator) {
    (void)allocator;
    karst_field *field = ((field_world *)state)->field;
    karst_release(&field->heap, state, sizeof(field_world));
    karst_field_release(field);
}

static bool find_extent(void *state, karst_box *box) {
    karst_field_region extent;
    if (karst_field_extent(((const field_world *)state)->field, &extent) != KARST_OK) {
        return false;
    }
    int32_t sides[2][3] = {0};
    for (int axis = 0; axis < 3 && extent.min[axis] <= extent.max[axis]; axis++) {
        if (isinf(extent.min[axis]) || isinf(extent.max[axis])) {
            return false;
        }
        sides[0][axis] = (int32_t)floor(extent.min[axis]);
        sides[1][axis] = (int32_t)ceil(extent.max[axis]);
    }
    *box = (karst_box){{sides[0][0], sides[0][1], sides[0][2]},
                       {sides[1][0], sides[1][1], sides[1][2]}};
    return true;
}

// Chunks ------------------------------------------------------------------------------------------

typedef struct generating {
    const karst_generate_request *request;
    const field_world *world;
    karst_field_grid grid; // The cells, and for distances a margin around them.
    karst_field_instruction *room;
    karst_writer *writer;
    karst_material material;
    bool is_uniform;
    karst_result result;
} generating;

static generating start(const karst_generate_request *request) {
    generating job = {
        .request = request, .world = request->state, .grid = karst_field_grid_defaults()};
    int32_t margin = wants_distances(request) ? FIELD_MARGIN : 0;
    job.grid.origin = int3_subtract(request->cells.min, int3_splat(margin));
    job.grid.count =
        int3_subtract(int3_add(request->cells.max, int3_splat(margin)), job.grid.origin);
    job.grid.offset[0] = job.grid.offset[1] = job.grid.offset[2] = column_offset(request) + 0.5;
    job.grid.step = 1 << request->level;
    job.grid.reach = margin;
    return job;
}

static karst_material world_material(const generating *job, uint32_t number) {
    return job->request->materials[job->world->places[number]];
}

static void run_bounds(void *context) {
    generating *job = context;
    karst_field_region region = grid_region(&job->grid, (karst_box){.max = job->grid.count}, 0);
    karst_field_tape tape;
    karst_field_range range =
        karst_field_tape_prune(&job->world->field->tape, &region, job->room, &tape);
    bool is_solid = range.high <= 0 && is_constant(tape.material);
    job->is_uniform = is_solid || (float)range.low > 0;
    job->material = world_material(job, is_solid ? (uint32_t)constant_of(&tape, tape.material) : 0);
}

static bool is_uniform(const karst_generate_request *request, karst_material *material) {
    generating job = start(request);
    karst_field *field = job.world->field;
    size_t size = field->tape.count * sizeof *job.room;
    job.room = karst_allocate(&field->heap, size);
    if (job.room) {
        karst_with_standard_floats(run_bounds, &job);
    }
    karst_release(&field->heap, job.room, size);
    *material = job.material;
    return job.is_uniform;
}

static void write_brick(const generating *job, const uint16_t *numbers, uint32_t brick) {
    size_t side = (size_t)job->grid.count.x;
    karst_int3 at =
        int3_add(int3_scale(place_at(brick), KARST_BRICK_SIZE), int3_splat(job->grid.reach));
    const uint16_t *corner = numbers + ((size_t)at.z * side + (size_t)at.y) * side + (size_t)at.x;
    karst_material voxels[BRICK_VOXELS];
    for (size_t row = 0; row < BRICK_VOXELS / 8; row++) {
        memcpy(&voxels[8 * row], corner + (row / 8 * side + row % 8) * side, 8 * sizeof *voxels);
    }
    if (memcmp(voxels, voxels + 1, sizeof voxels - sizeof *voxels) == 0) {
        karst_write_uniform(job->writer, brick, world_material(job, voxels[0]));
        return;
    }
    for (size_t i = 0; i < BRICK_VOXELS; i++) {
        voxels[i] = world_material(job, voxels[i]);
    }
    karst_write_voxels(job->writer, brick, voxels);
}

static karst_result write_chunk(const generating *job, karst_field_chunk *chunk) {
    bool is_smooth = wants_distances(job->request);
    TRY(karst_field_fill(job->world->field, &job->grid, is_smooth ? chunk->values : NULL,
                         chunk->numbers));
    if (is_smooth) {
        karst_field_chunk_prepare(chunk, &job->world->field->tape, &job->grid);
    }
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        int8_t distances[BRICK_VOXELS];
        write_brick(job, chunk->numbers, brick);
        if (is_smooth && karst_field_chunk_distances(chunk, brick, distances)) {
            karst_write_channel(job->writer, brick, KARST_CHANNEL_DISTANCE, distances);
        }
    }
    return KARST_OK;
}

static void run_fill(void *context) {
    generating *job = context;
    karst_field *field = job->world->field;
    size_t size = field_chunk_size(&field->tape);
    karst_field_chunk *chunk = karst_allocate(&field->heap, size);
    job->result = chunk ? write_chunk(job, chunk) : FAIL_MEMORY();
    karst_release(&field->heap, chunk, size);
}

static karst_result fill(const karst_generate_request *request, karst_writer *writer) {
    generating job = start(request);
    job.writer = writer;
    karst_with_standard_floats(run_fill, &job);
    return job.result;
}

const karst_generator karst_field_generator = {
    .size = sizeof(karst_generator),
    .name = "field",
    .version = 1,
    .describe_material = describe_material,
    .open = open_world,
    .close = close_world,
    .is_uniform = is_uniform,
    .fill = fill,
    .find_extent = find_extent,
};
