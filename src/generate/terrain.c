// The `terrain` world. A chunk passes through three stages: the base gives it ground and hollows,
// decoration adds covers, trees, ore and water, and the two are then merged into bricks. Each stage
// is a pure function of the seed and the place, so chunks may be made in any order, on any thread.
#include "base/error.h"
#include "base/floats.h"
#include "generate/ground.h"
#include "generate/palette.h"
#include "generate/slopes.h"
#include "generate/trees.h"
#include "generate/underground.h"
#include "voxel/liquid.h"
#include "voxel/writer.h"

#include <math.h>

enum {
    SURVEY_EDGE = SLOPES_EDGE, // One more than the columns, for their slopes.
    RELIEF_MARGIN = 8,
    MAX_PROOF_CHUNKS = 256,
};

typedef struct terrain {
    karst_allocator allocator;
    karst_simd simd;
    karst_land land;
} terrain;

// The land over a chunk, at the corners of its bricks. Its columns are held to RELIEF_MARGIN cells
// beyond the corners' heights. That all but never changes one, and makes the corners a proof.
typedef struct relief {
    karst_land_sample corners[CORNERS_PER_EDGE * CORNERS_PER_EDGE];
    int32_t lowest, highest; // Bounds on the columns' tops, in cells.
} relief;

// Land rounds up, as a coarse cell is solid if anything under it is, but the sea bed stays under
// water so that coasts keep their place.
static int32_t top_cell(float height, int32_t level) {
    int32_t voxel = (int32_t)(height - LAND_LOWEST) + LAND_LOWEST + 1;
    int32_t top = (voxel + (1 << level) - 1) >> level;
    return voxel < KARST_SEA_LEVEL ? MIN(top, (KARST_SEA_LEVEL >> level) - 1) : top;
}

static void survey_relief(const karst_land *land, karst_int3 first_cell, int32_t level,
                          relief *found) {
    karst_land_survey(land, first_cell.x * (1 << level), first_cell.z * (1 << level),
                      CORNERS_PER_EDGE, CORNERS_PER_EDGE, KARST_BRICK_SIZE << level,
                      found->corners);
    float lowest = LAND_HIGHEST;
    float highest = LAND_LOWEST;
    for (size_t i = 0; i < COUNT_OF(found->corners); i++) {
        lowest = MIN(lowest, found->corners[i].height);
        highest = MAX(highest, found->corners[i].height);
    }
    found->lowest = top_cell(lowest, level) - RELIEF_MARGIN;
    found->highest = top_cell(highest, level) + RELIEF_MARGIN;
}

// How far under the lowest top there is nothing but rock and ore, in cells.
static int32_t crust_depth(int32_t level) {
    return level <= HOLLOW_LAST_LEVEL ? HOLLOW_DEPTH >> level : karst_ground_depth(level);
}

// Proofs ------------------------------------------------------------------------------------------

typedef struct proof {
    const karst_generate_request *request;
    bool holds;
    karst_material material; // The generator's own id.
} proof;

// Narrows bounds on the tops over a box to those of its chunks, unless there are too many of them.
static bool narrow_bounds(const karst_generate_request *request, int32_t *lowest,
                          int32_t *highest) {
    karst_box chunks = box_coarsen(request->cells, CHUNK_SHIFT);
    chunks.max.y = chunks.min.y + 1;
    if (box_volume(chunks) > MAX_PROOF_CHUNKS) {
        return false;
    }
    *lowest = INT32_MAX;
    *highest = INT32_MIN;
    FOR_EACH_IN_BOX (chunk, chunks) {
        relief found;
        survey_relief(&((const terrain *)request->state)->land, int3_scale(chunk, KARST_CHUNK_SIZE),
                      request->level, &found);
        *lowest = MIN(*lowest, found.lowest);
        *highest = MAX(*highest, found.highest);
    }
    return true;
}

static void prove(void *context) {
    proof *job = context;
    const karst_land *land = &((const terrain *)job->request->state)->land;
    karst_box cells = job->request->cells;
    cells.min.y -= slopes_reach(job->request);
    cells.max.y += slopes_reach(job->request);
    int32_t level = job->request->level;
    int32_t lowest = top_cell(LAND_LOWEST, level) - 1;
    int32_t highest = top_cell(LAND_HIGHEST + TREE_HEIGHT, level) + 1;
    if (cells.min.y >= highest) {
        job->holds = true;
        return;
    }
    if (cells.max.y > lowest - crust_depth(level) &&
        !narrow_bounds(job->request, &lowest, &highest)) {
        return;
    }
    int32_t sea = KARST_SEA_LEVEL >> level;
    if (cells.max.y <= lowest - crust_depth(level)) {
        job->material = KARST_ROCK;
        job->holds = !karst_find_veins(land->seed, job->request->cells, level, NULL);
    } else if (cells.min.y >= highest && (cells.min.y >= sea || cells.max.y <= sea)) {
        job->material = cells.min.y >= sea ? KARST_AIR : KARST_WATER;
        job->holds = !karst_find_trees(land, cells, level, NULL);
    }
}

static bool terrain_is_uniform(const karst_generate_request *request, karst_material *material) {
    proof job = {request, false, KARST_AIR};
    karst_with_standard_floats(prove, &job);
    *material = request->materials[job.material];
    return job.holds;
}

// Chunks ------------------------------------------------------------------------------------------

typedef struct smooth_parts {
    karst_slopes slopes;
    karst_ellipsoid_distances trees;
} smooth_parts;

// A chunk on its way through the stages.
typedef struct draft {
    const terrain *world;
    karst_box cells;
    int32_t level;
    const karst_generate_request *request;
    smooth_parts *smooth; // NULL in a blocky world.

    relief relief;
    bool is_buried;   // All of it is under the soil.
    bool has_surface; // Neither buried nor above the ground, so `columns` and `ground` are set.
    karst_land_sample columns[SURVEY_EDGE * SURVEY_EDGE];
    karst_ground ground;
    karst_corners hollow_corners;
    karst_corner_cut hollows;

    bool has_trees;
    karst_forest forest;
    karst_veins veins;
} draft;

static void raise_columns(draft *d) {
    int32_t cell = 1 << d->level;
    int32_t offset = column_offset(d->request);
    karst_land_survey(&d->world->land, d->cells.min.x * cell + offset,
                      d->cells.min.z * cell + offset, SURVEY_EDGE, SURVEY_EDGE, cell, d->columns);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            int32_t top = top_cell(d->columns[z * SURVEY_EDGE + x].height, d->level);
            d->ground.tops[z][x] =
                MIN(MAX(top, d->relief.lowest), d->relief.highest) - d->cells.min.y;
        }
    }
}

static void measure_slopes(draft *d) {
    float heights[SURVEY_EDGE * SURVEY_EDGE];
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        heights[i] = d->columns[i].height;
    }
    karst_slopes_measure(&d->smooth->slopes, heights, d->cells.min.y * (1 << d->level), d->level);
}

static void shape_base(draft *d) {
    survey_relief(&d->world->land, d->cells.min, d->level, &d->relief);
    int32_t reach = slopes_reach(d->request);
    bool has_ground = d->cells.min.y - reach < d->relief.highest;
    d->is_buried = d->cells.max.y + reach <= d->relief.lowest - karst_ground_depth(d->level);
    d->has_surface = has_ground && !d->is_buried;
    if (d->has_surface) {
        raise_columns(d);
    }
    if (d->has_surface && d->smooth) {
        measure_slopes(d);
    }
    d->hollows = (karst_corner_cut){0};
    if (d->level <= HOLLOW_LAST_LEVEL && has_ground &&
        d->cells.max.y + reach > d->relief.lowest - crust_depth(d->level)) {
        karst_find_hollows(&d->world->land, d->cells, d->level, d->relief.corners,
                           &d->hollow_corners);
        d->hollows = karst_corners_cut(&d->hollow_corners, 0, d->world->simd);
    }
}

// `steepness` is the square of the slope. `speckle`, within ±1, frays the borders between covers.
static karst_ground_cover choose_cover(const karst_land_sample *at, float steepness, float speckle,
                                       int32_t level) {
    float height = at->height;
    if (at->cliff > 0 && steepness > 0.6F) {
        return COVER_STRATA;
    }
    if (height < KARST_SEA_LEVEL + 14 + 14 * at->mottle + 1.5F * speckle) {
        return steepness > 1 ? COVER_BARE : COVER_SAND;
    }
    if (height > 1600 + 500 * at->mottle + 260 * steepness) {
        return COVER_SNOW;
    }
    if (steepness > 1.1F + 0.8F * at->mottle - 1.3F * ramp(height, 500, 1900)) {
        return COVER_BARE;
    }
    if (level > TREE_LAST_LEVEL && at->forest > 0.3F + 0.6F * at->mottle) {
        return COVER_CANOPY;
    }
    return 0.5F * at->damp + at->mottle + 0.45F * speckle > -0.05F ? COVER_GRASS : COVER_MEADOW;
}

static void cover_columns(draft *d) {
    float cell = (float)(1 << d->level);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            const karst_land_sample *at = &d->columns[z * SURVEY_EDGE + x];
            float east = at[1].height - at->height;
            float south = at[SURVEY_EDGE].height - at->height;
            float steepness = (east * east + south * south) * (1 / (cell * cell));
            uint32_t hash =
                lattice_hash(0, (uint32_t)(d->cells.min.x + x), 0, (uint32_t)(d->cells.min.z + z));
            float speckle = (float)(int32_t)hash / 2147483648.0F;
            d->ground.covers[z][x] = (uint8_t)choose_cover(at, steepness, speckle, d->level);
        }
    }
    karst_ground_build(&d->ground, d->cells.min.y, d->level);
}

static void decorate(draft *d) {
    karst_rows *drawings[] = {&d->forest.wood, &d->forest.leaves, &d->forest.needles, &d->veins.ore,
                              &d->veins.crystal};
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        drawings[i]->is_used = false;
    }
    d->forest.distances = d->smooth ? &d->smooth->trees : NULL;
    if (d->smooth) {
        d->smooth->trees.is_used = false;
    }
    if (d->has_surface) {
        cover_columns(d);
    }
    d->has_trees =
        !d->is_buried && karst_find_trees(&d->world->land, d->cells, d->level, &d->forest);
    karst_find_veins(d->world->land.seed, d->cells, d->level, &d->veins);
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        karst_rows_fold(drawings[i]);
    }
}

static void run_stages(void *context) {
    shape_base(context);
    decorate(context);
}

// Gives a new layer those of the `free` cells that are in `shape`, if there are any.
static size_t claim(karst_mask *free, karst_mask shape, karst_material material,
                    karst_layer *layer) {
    *layer = (karst_layer){mask_and(free, &shape), material};
    *free = mask_without(free, &shape);
    return !mask_is_empty(&layer->voxels);
}

static size_t claim_drawn(karst_mask *free, const karst_rows *rows, uint32_t brick,
                          karst_material material, karst_layer *layer) {
    return rows->is_used ? claim(free, folded_brick(rows, brick), material, layer) : 0;
}

// Ore takes the place of rock.
static size_t ground_layers(const draft *d, uint32_t brick, const karst_mask *solid,
                            const karst_material *ids, karst_layer *layers) {
    layers[0] = (karst_layer){*solid, ids[KARST_ROCK]};
    size_t count = d->has_surface ? karst_ground_layers(&d->ground, brick, solid, ids, layers) : 1;
    karst_mask *rock = &layers[0].voxels;
    count += claim_drawn(rock, &d->veins.crystal, brick, ids[KARST_CRYSTAL], &layers[count]);
    return count + claim_drawn(rock, &d->veins.ore, brick, ids[KARST_ORE], &layers[count]);
}

// Up close, limbs run on through the foliage. From afar they would hide it, so they come last.
static size_t tree_layers(const draft *d, uint32_t brick, karst_mask sky, const karst_material *ids,
                          karst_layer *layers) {
    const karst_forest *forest = &d->forest;
    size_t count =
        d->level == 0 ? claim_drawn(&sky, &forest->wood, brick, ids[KARST_WOOD], layers) : 0;
    count += claim_drawn(&sky, &forest->leaves, brick, ids[KARST_LEAVES], &layers[count]);
    count += claim_drawn(&sky, &forest->needles, brick, ids[KARST_NEEDLES], &layers[count]);
    return count + (d->level == 0
                        ? 0
                        : claim_drawn(&sky, &forest->wood, brick, ids[KARST_WOOD], &layers[count]));
}

// The ground less its hollows. False if the brick's mask says it all.
static bool ground_distances(const draft *d, uint32_t brick, const karst_mask *ground,
                             int8_t *distances) {
    bool is_near = d->has_surface && karst_slopes_distances(&d->smooth->slopes, brick, distances);
    if (!is_near) {
        karst_band_unpack(NULL, ground, distances);
    }
    int8_t hollow[BRICK_VOXELS];
    if (d->hollows.corners && (is_near || !mask_is_empty(ground)) &&
        karst_cut_distances(&d->hollows, brick, hollow)) {
        for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            distances[voxel] = (int8_t)MAX(distances[voxel], (int8_t)-hollow[voxel]);
        }
        return true;
    }
    if (mask_get(&d->hollows.covered, brick)) {
        memset(distances, KARST_DISTANCE_LIMIT, BRICK_VOXELS);
        return false;
    }
    return is_near;
}

// The distances to the ground and the trees.
static bool find_distances(const draft *d, uint32_t brick, const karst_mask *ground,
                           int8_t *distances) {
    bool is_near = ground_distances(d, brick, ground, distances);
    karst_int3 first = int3_scale(place_at(brick), KARST_BRICK_SIZE);
    const karst_ellipsoid_distances *trees = &d->smooth->trees;
    for (int32_t row = 0; trees->is_used && row < BRICK_ROWS; row++) {
        int8_t *values = distances + (size_t)8 * row;
        const int8_t *tree = &trees->cells[first.z + row / 8][first.y + row % 8][first.x];
        for (int x = 0; x < 8; x++) {
            values[x] = (int8_t)MIN(values[x], tree[x]);
        }
    }
    return is_near || trees->is_used;
}

// Water takes all that is open under the sea's level, caves included, and trees the air above both
// it and the ground.
static void write_brick(const draft *d, uint32_t brick, const karst_material *ids,
                        karst_writer *writer) {
    karst_mask all = mask_all(true);
    karst_mask ground =
        d->has_surface ? folded_brick(&d->ground.solid, brick) : mask_all(d->is_buried);
    karst_mask sky = mask_without(&all, &ground);
    karst_mask open = all;
    karst_layer layers[GROUND_MAX_LAYERS + 7];
    size_t count = 0;
    if (!mask_is_empty(&ground)) {
        karst_mask hollow = karst_cut_voxels(&d->hollows, brick);
        karst_mask solid = mask_without(&ground, &hollow);
        open = mask_without(&all, &solid);
        count = ground_layers(d, brick, &solid, ids, layers);
    }
    int32_t floor = d->cells.min.y + KARST_BRICK_SIZE * place_at(brick).y;
    int32_t water_depth = (KARST_SEA_LEVEL >> d->level) - floor;
    karst_mask wet = {{0}};
    if (water_depth > 0) {
        karst_mask water = mask_of_box((karst_box){.max = {8, water_depth, 8}});
        wet = mask_and(&open, &water);
        count += claim(&open, water, ids[KARST_WATER], &layers[count]);
        sky = mask_without(&sky, &water);
    }
    if (d->has_trees) {
        count += tree_layers(d, brick, sky, ids, &layers[count]);
    }
    int8_t distances[BRICK_VOXELS];
    if (d->smooth && find_distances(d, brick, &ground, distances)) {
        karst_distances_flood(distances, &wet);
        karst_write_smooth_layers(writer, brick, layers, count, distances);
    } else if (count == 1 && mask_is_full(&layers[0].voxels)) {
        karst_write_uniform(writer, brick, layers[0].material);
    } else if (count != 0) {
        karst_write_layers(writer, brick, layers, count);
    }
}

static karst_result terrain_fill(const karst_generate_request *request, karst_writer *writer) {
    const terrain *world = request->state;
    size_t size = sizeof(draft) + (wants_distances(request) ? sizeof(smooth_parts) : 0);
    draft *d = world->allocator.allocate(world->allocator.user, size);
    if (!d) {
        return FAIL_MEMORY();
    }
    d->world = world;
    d->cells = request->cells;
    d->level = request->level;
    d->request = request;
    d->smooth = wants_distances(request) ? (smooth_parts *)(d + 1) : NULL;
    karst_with_standard_floats(run_stages, d);
    // The cells are point samples at every level.
    karst_writer_treat_distances(writer, d->smooth != NULL, SIGNS_EXACT);
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        write_brick(d, brick, request->materials, writer);
    }
    world->allocator.release(world->allocator.user, d, size);
    return KARST_OK;
}

// Worlds ------------------------------------------------------------------------------------------

typedef struct opening {
    terrain *world;
    uint32_t seed;
    karst_result result;
} opening;

static void init_land(void *context) {
    opening *job = context;
    job->result = karst_land_init(&job->world->land, job->seed);
}

static void terrain_close(void *state, const karst_allocator *allocator) {
    allocator->release(allocator->user, state, sizeof(terrain));
}

static karst_result terrain_open(void *user, uint32_t seed, const void *parameters,
                                 size_t parameter_bytes, const karst_allocator *allocator,
                                 void **state) {
    (void)user;
    (void)parameters;
    if (parameter_bytes != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "it takes no parameters");
    }
    opening job = {allocator->allocate(allocator->user, sizeof(terrain)), seed, KARST_OK};
    if (!job.world) {
        return FAIL_MEMORY();
    }
    job.world->allocator = *allocator;
    job.world->simd = karst_simd_detect();
    karst_with_standard_floats(init_land, &job);
    if (job.result != KARST_OK) {
        terrain_close(job.world, allocator);
        return job.result;
    }
    *state = job.world;
    return KARST_OK;
}

const karst_generator karst_terrain_generator = {
    .size = sizeof(karst_generator),
    .name = "terrain",
    .version = 1,
    .describe_material = karst_describe_land_material,
    .open = terrain_open,
    .close = terrain_close,
    .is_uniform = terrain_is_uniform,
    .fill = terrain_fill,
};
