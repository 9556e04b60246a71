// The `heightmap` and `relief` worlds: grassy ground whose height is one sum of noise, or a grid.
#include "base/error.h"
#include "base/floats.h"
#include "field/noise.h"
#include "generate/ground.h"
#include "generate/palette.h"
#include "generate/relief.h"
#include "generate/slopes.h"
#include "voxel/writer.h"

#include <string.h>

enum { OCTAVES = 4, MAX_PROOF_CHUNKS = 256 };

typedef struct heightmap {
    karst_allocator allocator;
    karst_octave_sum noise;
    karst_height_grid grid; // Without samples, the noise counts.
    int32_t height;
} heightmap;

static void write_word(uint32_t word, uint8_t *bytes) {
    for (int i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(word >> 8 * i);
    }
}

static uint32_t read_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

void karst_heightmap_parameters(float frequency, uint32_t height,
                                uint8_t bytes[KARST_HEIGHTMAP_PARAMETER_BYTES]) {
    uint32_t bits;
    memcpy(&bits, &frequency, sizeof bits);
    if (bytes) {
        write_word(bits, bytes);
        write_word(height, bytes + 4);
    }
}

static karst_result read_parameters(const uint8_t *bytes, size_t size, float *frequency,
                                    uint32_t *height) {
    if (size == 0) {
        return KARST_OK;
    }
    if (size != KARST_HEIGHTMAP_PARAMETER_BYTES) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "its parameters are the %d bytes of karst_heightmap_parameters(), not %zu",
                    KARST_HEIGHTMAP_PARAMETER_BYTES, size);
    }
    uint32_t bits = read_word(bytes);
    memcpy(frequency, &bits, sizeof bits);
    *height = read_word(bytes + 4);
    if (!(*frequency >= KARST_MIN_FREQUENCY && *frequency <= 1)) {
        return FAIL(KARST_ERROR_LIMIT, "its frequency is from 2^-24 to 1, not %g", *frequency);
    }
    if (*height > KARST_HEIGHTMAP_MAX_HEIGHT) {
        return FAIL(KARST_ERROR_LIMIT, "its height is at most %d voxels, not %u",
                    KARST_HEIGHTMAP_MAX_HEIGHT, *height);
    }
    return KARST_OK;
}

static karst_result keep_state(const heightmap *map, void **state) {
    *state = map->allocator.allocate(map->allocator.user, sizeof *map);
    if (!*state) {
        return FAIL_MEMORY();
    }
    memcpy(*state, map, sizeof *map);
    return KARST_OK;
}

static karst_result relief_open(void *user, uint32_t seed, const void *parameters,
                                size_t parameter_bytes, const karst_allocator *allocator,
                                void **state) {
    (void)user, (void)seed;
    heightmap map = {.allocator = *allocator};
    TRY(karst_height_grid_read(&map.grid, parameters, parameter_bytes));
    map.height = (int32_t)map.grid.height;
    return keep_state(&map, state);
}

static karst_result heightmap_open(void *user, uint32_t seed, const void *parameters,
                                   size_t parameter_bytes, const karst_allocator *allocator,
                                   void **state) {
    (void)user;
    karst_noise_desc desc = karst_noise_defaults();
    desc.dimensions = 2;
    desc.seed = seed;
    desc.octaves = OCTAVES;
    desc.frequency = 1.0F / 1024;
    uint32_t height = 128;
    TRY(read_parameters(parameters, parameter_bytes, &desc.frequency, &height));
    heightmap map = {.allocator = *allocator, .height = (int32_t)height};
    TRY(karst_octave_sum_init(&map.noise, &desc));
    return keep_state(&map, state);
}

static void heightmap_close(void *state, const karst_allocator *allocator) {
    allocator->release(allocator->user, state, sizeof(heightmap));
}

typedef struct survey {
    const karst_generate_request *request;
    karst_int3 first_cell;
    int32_t (*tops)[KARST_CHUNK_SIZE]; // Receives the first cell of air in each column of a chunk.
    karst_slopes *slopes;              // Optional.
} survey;

// Gives a square of heights, `cell` apart, each over y = -height.
static void measure(const heightmap *map, karst_int3 first, int32_t edge, int32_t cell,
                    float *heights) {
    if (map->grid.samples) {
        for (int32_t i = 0; i < edge * edge; i++) {
            int32_t x = first.x + i % edge * cell, z = first.z + i / edge * cell;
            heights[i] = karst_height_grid_at(&map->grid, x, z) + (float)map->height;
        }
        return;
    }
    karst_octave_sum_fill(&map->noise, first, (karst_int3){edge, 1, edge}, int3_splat(cell),
                          heights);
    for (int i = 0; i < edge * edge; i++) {
        heights[i] = heights[i] * (float)map->height + (float)map->height;
    }
}

// A coarse column has the height of one of its voxel columns, rounded up.
static void run_survey(void *context) {
    const survey *job = context;
    const heightmap *map = job->request->state;
    int32_t cell = 1 << job->request->level;
    int32_t offset = column_offset(job->request);
    karst_int3 first = {job->first_cell.x * cell + offset, 0, job->first_cell.z * cell + offset};
    int32_t edge = job->slopes ? SLOPES_EDGE : KARST_CHUNK_SIZE;
    float heights[SLOPES_EDGE * SLOPES_EDGE];
    measure(map, first, edge, cell, heights);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            int32_t top = (int32_t)heights[z * edge + x] - map->height;
            job->tops[z][x] = (top + cell - 1) >> job->request->level;
        }
    }
    if (job->slopes) {
        karst_slopes_measure(job->slopes, heights, job->first_cell.y * cell + map->height + 1,
                             job->request->level);
    }
}

static bool lies_outside(const karst_generate_request *request, int32_t lowest, int32_t highest,
                         karst_material *material) {
    bool is_sky = request->cells.min.y >= highest + slopes_reach(request);
    *material = is_sky ? KARST_AIR : request->materials[KARST_ROCK];
    return is_sky ||
           request->cells.max.y <=
               lowest - MAX(karst_cover_depth(COVER_GRASS, request->level), slopes_reach(request));
}

static bool heightmap_is_uniform(const karst_generate_request *request, karst_material *material) {
    int32_t reach = (((const heightmap *)request->state)->height >> request->level) + 1;
    if (lies_outside(request, -reach, reach, material)) {
        return true;
    }
    karst_box chunks = box_coarsen(request->cells, CHUNK_SHIFT);
    chunks.max.y = chunks.min.y + 1;
    if (box_volume(chunks) > MAX_PROOF_CHUNKS) {
        return false;
    }
    int32_t lowest = INT32_MAX;
    int32_t highest = INT32_MIN;
    FOR_EACH_IN_BOX (chunk, chunks) {
        int32_t tops[KARST_CHUNK_SIZE][KARST_CHUNK_SIZE];
        survey job = {request, int3_scale(chunk, KARST_CHUNK_SIZE), tops, NULL};
        karst_with_standard_floats(run_survey, &job);
        for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
            for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
                lowest = MIN(lowest, tops[z][x]);
                highest = MAX(highest, tops[z][x]);
            }
        }
    }
    return lies_outside(request, lowest, highest, material);
}

typedef struct draft {
    karst_ground ground;
    karst_slopes slopes;
} draft;

static karst_result heightmap_fill(const karst_generate_request *request, karst_writer *writer) {
    const karst_allocator *allocator = &((const heightmap *)request->state)->allocator;
    draft *d = allocator->allocate(allocator->user, sizeof *d);
    if (!d) {
        return FAIL_MEMORY();
    }
    karst_ground *ground = &d->ground;
    karst_slopes *slopes = wants_distances(request) ? &d->slopes : NULL;
    karst_with_standard_floats(run_survey,
                               &(survey){request, request->cells.min, ground->tops, slopes});
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            ground->tops[z][x] -= request->cells.min.y;
        }
    }
    memset(ground->covers, COVER_GRASS, sizeof ground->covers);
    karst_ground_build(ground, request->cells.min.y, request->level);
    // The cells are point samples at every level.
    karst_writer_treat_distances(writer, slopes != NULL, SIGNS_EXACT);
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        karst_mask solid = folded_brick(&ground->solid, brick);
        int8_t distances[BRICK_VOXELS];
        bool is_near = slopes && karst_slopes_distances(slopes, brick, distances);
        if (is_near || !mask_is_empty(&solid)) {
            karst_layer layers[GROUND_MAX_LAYERS];
            size_t count = karst_ground_layers(ground, brick, &solid, request->materials, layers);
            karst_write_smooth_layers(writer, brick, layers, count, is_near ? distances : NULL);
        }
    }
    allocator->release(allocator->user, d, sizeof *d);
    return KARST_OK;
}

const karst_generator karst_heightmap_generator = {
    .size = sizeof(karst_generator),
    .name = "heightmap",
    .version = 1,
    .describe_material = karst_describe_land_material,
    .open = heightmap_open,
    .close = heightmap_close,
    .is_uniform = heightmap_is_uniform,
    .fill = heightmap_fill,
};

const karst_generator karst_relief_generator = {
    .size = sizeof(karst_generator),
    .name = "relief",
    .version = 1,
    .describe_material = karst_describe_land_material,
    .open = relief_open,
    .close = heightmap_close,
    .is_uniform = heightmap_is_uniform,
    .fill = heightmap_fill,
};
