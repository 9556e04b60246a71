// The `terrain` world. A chunk passes through three stages: the base gives it ground and hollows,
// decoration adds covers, trees, ore and water, and the two are then merged into bricks. Each stage
// is a pure function of the seed and the place, so chunks may be made in any order, on any thread.
#include "base/error.h"
#include "base/floats.h"
#include "generate/ground.h"
#include "generate/palette.h"
#include "generate/trees.h"
#include "generate/underground.h"

#include <math.h>

enum {
    SURVEY_EDGE = KARST_CHUNK_SIZE + 1, // One more than the columns, for their slopes.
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
        job->holds = !karst_ore_reaches(land->seed, cells, level);
    } else if (cells.min.y >= highest && (cells.min.y >= sea || cells.max.y <= sea)) {
        job->material = cells.min.y >= sea ? KARST_AIR : KARST_WATER;
        job->holds = !karst_trees_reach(land, cells, level);
    }
}

static bool terrain_is_uniform(const karst_generate_request *request, karst_material *material) {
    proof job = {request, false, KARST_AIR};
    karst_with_standard_floats(prove, &job);
    *material = request->materials[job.material];
    return job.holds;
}

// Chunks ------------------------------------------------------------------------------------------

// A chunk on its way through the stages.
typedef struct draft {
    const terrain *world;
    karst_box cells;
    int32_t level;

    relief relief;
    bool is_buried;   // All of it is under the soil.
    bool has_surface; // Neither buried nor above the ground, so `columns` and `ground` are set.
    karst_land_sample columns[SURVEY_EDGE * SURVEY_EDGE];
    karst_ground ground;
    karst_corners hollow_corners;
    karst_cut hollows;

    karst_forest forest;
    karst_rows ore;
    karst_material ore_material;
} draft;

static void raise_columns(draft *d) {
    int32_t cell = 1 << d->level;
    karst_land_survey(&d->world->land, d->cells.min.x * cell + cell / 2,
                      d->cells.min.z * cell + cell / 2, SURVEY_EDGE, SURVEY_EDGE, cell, d->columns);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            int32_t top = top_cell(d->columns[z * SURVEY_EDGE + x].height, d->level);
            d->ground.tops[z][x] =
                MIN(MAX(top, d->relief.lowest), d->relief.highest) - d->cells.min.y;
        }
    }
}

static void shape_base(draft *d) {
    survey_relief(&d->world->land, d->cells.min, d->level, &d->relief);
    bool has_ground = d->cells.min.y < d->relief.highest;
    d->is_buried = d->cells.max.y <= d->relief.lowest - karst_ground_depth(d->level);
    d->has_surface = has_ground && !d->is_buried;
    if (d->has_surface) {
        raise_columns(d);
    }
    d->hollows = (karst_cut){0};
    if (d->level <= HOLLOW_LAST_LEVEL && has_ground &&
        d->cells.max.y > d->relief.lowest - crust_depth(d->level)) {
        karst_find_hollows(&d->world->land, d->cells, d->level, d->relief.corners,
                           &d->hollow_corners);
        d->hollows = karst_corners_cut(&d->hollow_corners, 0, d->world->simd);
    }
}

// `steepness` is the square of the slope.
static karst_cover choose_cover(const karst_land_sample *at, float steepness, int32_t level) {
    float height = at->height;
    if (at->cliff > 0 && steepness > 0.6F) {
        int32_t stratum = (int32_t)(height - LAND_LOWEST + 12 * at->mottle) / 22;
        return lattice_mix((uint32_t)stratum) % 3 == 0 ? COVER_CLAY : COVER_SANDSTONE;
    }
    if (height < KARST_SEA_LEVEL + 14 + 14 * at->mottle) {
        return steepness > 1 ? COVER_BARE : COVER_SAND;
    }
    if (height > 1750 + 500 * at->mottle + 380 * steepness) {
        return COVER_SNOW;
    }
    if (steepness > 1.1F + 0.8F * at->mottle - 1.3F * ramp(height, 500, 1900)) {
        return COVER_BARE;
    }
    if (level > TREE_LAST_LEVEL && at->forest > 0.3F + 0.6F * at->mottle) {
        return COVER_CANOPY;
    }
    return at->forest + 0.9F * at->mottle > -0.3F ? COVER_GRASS : COVER_MEADOW;
}

static void cover_columns(draft *d) {
    float cell = (float)(1 << d->level);
    for (int z = 0; z < KARST_CHUNK_SIZE; z++) {
        for (int x = 0; x < KARST_CHUNK_SIZE; x++) {
            const karst_land_sample *at = &d->columns[z * SURVEY_EDGE + x];
            float east = at[1].height - at->height;
            float south = at[SURVEY_EDGE].height - at->height;
            float steepness = (east * east + south * south) * (1 / (cell * cell));
            d->ground.covers[z][x] = (uint8_t)choose_cover(at, steepness, d->level);
        }
    }
    karst_ground_build(&d->ground, d->level);
}

static void decorate(draft *d) {
    karst_rows *drawings[] = {&d->forest.wood, &d->forest.leaves, &d->forest.needles, &d->ore};
    for (size_t i = 0; i < COUNT_OF(drawings); i++) {
        drawings[i]->is_used = false;
    }
    if (d->has_surface) {
        cover_columns(d);
    }
    if (!d->is_buried) {
        karst_trees_draw(&d->world->land, d->cells, d->level, &d->forest);
    }
    d->ore_material = karst_ore_draw(d->world->land.seed, d->cells, d->level, &d->ore);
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

// Ore takes the place of rock. Trees take the air above the ground, and water all that is left
// under the sea's level, caves included.
static void write_brick(const draft *d, uint32_t brick, const karst_material *ids,
                        karst_writer *writer) {
    karst_mask ground =
        d->has_surface ? folded_brick(&d->ground.solid, brick) : mask_all(d->is_buried);
    karst_mask solid = ground;
    karst_layer layers[GROUND_MAX_LAYERS + 5];
    size_t count = 0;
    if (!mask_is_empty(&ground)) {
        karst_mask hollow = karst_cut_voxels(&d->hollows, brick);
        solid = mask_without(&ground, &hollow);
        layers[0] = (karst_layer){solid, ids[KARST_ROCK]};
        count = d->has_surface ? karst_ground_layers(&d->ground, brick, &solid, ids, layers) : 1;
        if (d->ore.is_used) {
            count += claim(&layers[0].voxels, folded_brick(&d->ore, brick), ids[d->ore_material],
                           &layers[count]);
        }
    }
    karst_mask all = mask_all(true);
    int32_t floor = d->cells.min.y + KARST_BRICK_SIZE * place_at(brick).y;
    int32_t water_depth = (KARST_SEA_LEVEL >> d->level) - floor;
    if (water_depth > 0) {
        karst_mask open = mask_without(&all, &solid);
        karst_mask water = mask_of_box((karst_box){.max = {8, water_depth, 8}});
        count += claim(&open, water, ids[KARST_WATER], &layers[count]);
        ground = mask_or(&ground, &water);
    }
    karst_mask sky = mask_without(&all, &ground);
    const karst_rows *parts[] = {&d->forest.leaves, &d->forest.needles, &d->forest.wood};
    const karst_material materials[] = {KARST_LEAVES, KARST_NEEDLES, KARST_WOOD};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        // Up close, limbs run on through the foliage. From afar they would hide it.
        size_t part = d->level == 0 ? COUNT_OF(parts) - 1 - i : i;
        if (parts[part]->is_used) {
            count +=
                claim(&sky, folded_brick(parts[part], brick), ids[materials[part]], &layers[count]);
        }
    }
    if (count == 1 && mask_is_full(&layers[0].voxels)) {
        karst_write_uniform(writer, brick, layers[0].material);
    } else if (count != 0) {
        karst_write_layers(writer, brick, layers, count);
    }
}

static karst_result terrain_fill(const karst_generate_request *request, karst_writer *writer) {
    const terrain *world = request->state;
    draft *d = world->allocator.allocate(world->allocator.user, sizeof *d);
    if (!d) {
        return FAIL_MEMORY();
    }
    d->world = world;
    d->cells = request->cells;
    d->level = request->level;
    karst_with_standard_floats(run_stages, d);
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        write_brick(d, brick, request->materials, writer);
    }
    world->allocator.release(world->allocator.user, d, sizeof *d);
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
