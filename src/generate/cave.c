// The `cave` world, and the reference `level`: the same caves in a shell of bedrock.
#include "base/error.h"
#include "base/wide.h"
#include "generate/cave_field.h"
#include "generate/gauge.h"
#include "generate/palette.h"
#include "voxel/writer.h"

enum {
    SHELL_THICKNESS = 2,
    ROOM_RADIUS = 15,
    LAST_VEINED_LEVEL = 1,
    MAX_PROOF_POINTS = 1 << 15,
    STEEPEST_MARGIN = 664, // A voxel: √3 times the most that two lattice points differ by, over 16.
};

static const karst_int3 room_centre = {640, 256, 640};

typedef struct cave_state {
    karst_caves caves;
    const karst_box *shell;
} cave_state;

static karst_caves caves_of(const karst_generate_request *request) {
    return ((const cave_state *)request->state)->caves;
}

// The cells that hold no bedrock.
static karst_box inside_shell(const karst_generate_request *request) {
    const karst_box *shell = ((const cave_state *)request->state)->shell;
    if (!shell) {
        return box_everywhere();
    }
    karst_int3 first =
        int3_add(shell->min, int3_splat(SHELL_THICKNESS + (1 << request->level) - 1));
    karst_int3 end = int3_subtract(shell->max, int3_splat(SHELL_THICKNESS));
    return (karst_box){int3_shift_down(first, request->level),
                       int3_shift_down(end, request->level)};
}

static bool touches_room(karst_box cells, int32_t level) {
    karst_box room = box_cube(int3_add(room_centre, int3_splat(-ROOM_RADIUS)), 2 * ROOM_RADIUS + 1);
    return !box_is_empty(box_intersection(cells, box_coarsen(room, level)));
}

// Whether cells hold some of the room, or in a smooth world some of the distances to its wall.
static bool nears_room(const karst_generate_request *request, karst_box cells) {
    return touches_room(box_grow(cells, wants_distances(request) ? BAND_VOXELS : 0),
                        request->level);
}

// The square of the distance along one axis from the room's centre to a cell's farthest voxel.
static int32_t farthest_squared(int32_t cell, int32_t level, int32_t centre) {
    int32_t low = cell * (1 << level) - centre;
    int32_t distance = MAX(-low, low + (1 << level) - 1);
    return distance * distance;
}

// The cells of a brick that lie wholly in the room.
static karst_mask room_cells(karst_box brick, int32_t level) {
    karst_mask cells = {{0}};
    FOR_EACH_IN_BOX (at, brick) {
        if (farthest_squared(at.x, level, room_centre.x) +
                farthest_squared(at.y, level, room_centre.y) +
                farthest_squared(at.z, level, room_centre.z) <=
            ROOM_RADIUS * ROOM_RADIUS) {
            mask_set(&cells, place_index(at));
        }
    }
    return cells;
}

// Proofs ------------------------------------------------------------------------------------------

// Whether a field is in [low, high) at all the lattice points around the cells.
static bool field_stays_within(karst_cave_row field, const karst_generate_request *request,
                               int32_t low, int32_t high) {
    karst_box points = box_coarsen(request->cells, CAVE_LATTICE_SHIFT - request->level);
    points.max = int3_add(points.max, int3_splat(1));
    int32_t count = points.max.x - points.min.x;
    if (count > KARST_CHUNK_SIZE + 1 || box_volume(points) > MAX_PROOF_POINTS) {
        return false;
    }
    points.max.x = points.min.x + 1;
    FOR_EACH_IN_BOX (first, points) {
        int16_t values[CAVE_ROW_SIZE];
        field(caves_of(request), first, count, values);
        for (int32_t i = 0; i < count; i++) {
            if (values[i] < low || values[i] >= high) {
                return false;
            }
        }
    }
    return true;
}

static bool cave_is_uniform(const karst_generate_request *request, karst_material *material) {
    if (!box_covers(inside_shell(request), request->cells) ||
        (request->level <= CAVE_LATTICE_SHIFT ? nears_room(request, request->cells)
                                              : touches_room(request->cells, request->level))) {
        return false;
    }
    *material = request->materials[KARST_ROCK];
    if (request->level > CAVE_LATTICE_SHIFT) {
        return true;
    }
    // Coarse cells round the margin up, by less than this.
    int32_t slack = request->level == 0 ? 0 : 32;
    int32_t band = wants_distances(request) ? BAND_VOXELS * STEEPEST_MARGIN << request->level : 0;
    if (field_stays_within(karst_cave_margins, request, INT16_MIN, -slack - band)) {
        *material = KARST_AIR;
        return true;
    }
    return field_stays_within(karst_cave_margins, request, band, INT16_MAX) &&
           (request->level > LAST_VEINED_LEVEL ||
            field_stays_within(karst_cave_veins, request, 0, CAVE_ORE));
}

// Chunks ------------------------------------------------------------------------------------------

typedef struct cave_chunk {
    const karst_generate_request *request;
    karst_writer *writer;
    karst_simd simd;
    karst_corners veins;
    karst_corner_cut ore, crystal; // Crystal lies within ore.
    karst_box inside;
    karst_mask built; // The bricks that the shell or the room may change.
} cave_chunk;

// Samples eight times a field at the corners of the bricks of a chunk of level 0 or 1.
static void sample_corners(karst_cave_row field, const karst_generate_request *request,
                           karst_corners *corners) {
    int32_t spacing = 2 >> request->level;
    int32_t count = 8 / spacing + 1;
    karst_int3 first = int3_shift_down(request->cells.min, CAVE_LATTICE_SHIFT - request->level);
    for (int32_t z = 0; z < count; z++) {
        for (int32_t y = 0; y < count; y++) {
            int16_t row[CAVE_ROW_SIZE];
            field(caves_of(request), int3_add(first, (karst_int3){0, y, z}), count, row);
            for (int32_t x = 0; x < count; x++) {
                corners->values[z * spacing][y * spacing][x * spacing] = 8 * row[x];
            }
        }
    }
    if (spacing == 2) {
        karst_corners_refine(corners);
    }
}

static karst_box brick_cells(const cave_chunk *chunk, uint32_t brick) {
    karst_int3 offset = int3_scale(place_at(brick), KARST_BRICK_SIZE);
    return box_cube(int3_add(chunk->request->cells.min, offset), KARST_BRICK_SIZE);
}

static karst_mask built_bricks(const cave_chunk *chunk) {
    const karst_generate_request *request = chunk->request;
    if (nears_room(request, request->cells)) {
        return mask_all(true);
    }
    karst_box inside =
        box_from(box_intersection(chunk->inside, request->cells), request->cells.min);
    karst_mask untouched =
        mask_of_box((karst_box){int3_shift_down(int3_add(inside.min, int3_splat(7)), BRICK_SHIFT),
                                int3_shift_down(inside.max, BRICK_SHIFT)});
    karst_mask all = mask_all(true);
    return mask_without(&all, &untouched);
}

// Takes the room and the shell out of a brick's rock, and gives the shell.
static karst_mask build_in(const cave_chunk *chunk, uint32_t brick, karst_mask *rock) {
    karst_box cells = brick_cells(chunk, brick);
    int32_t level = chunk->request->level;
    if (1 << level <= 2 * ROOM_RADIUS && touches_room(cells, level)) {
        karst_mask room = room_cells(cells, level);
        *rock = mask_without(rock, &room);
    }
    karst_mask inside = mask_of_box(box_from(chunk->inside, cells.min));
    karst_mask all = mask_all(true);
    *rock = mask_and(rock, &inside);
    return mask_without(&all, &inside);
}

// Moves the voxels of a layer that are in a vein to the layer after it.
static void split_vein(const karst_corner_cut *vein, uint32_t brick, karst_material material,
                       karst_layer *layer) {
    karst_mask voxels = karst_cut_voxels(vein, brick);
    layer[1] = (karst_layer){mask_and(&layer->voxels, &voxels), material};
    layer->voxels = mask_without(&layer->voxels, &voxels);
}

// Takes the room out of a brick's distances, and adds the shell, which is as blocky as it is hard.
static void build_distances(const cave_chunk *chunk, uint32_t brick, const karst_mask *shell,
                            int8_t *distances) {
    karst_box cells = brick_cells(chunk, brick);
    int32_t level = chunk->request->level;
    karst_box near_room = nears_room(chunk->request, cells) ? cells : (karst_box){0};
    FOR_EACH_IN_BOX (at, near_room) {
        karst_int3 way = int3_subtract(int3_scale(at, 1 << level), room_centre);
        int32_t squared = way.x * way.x + way.y * way.y + way.z * way.z;
        int32_t inside =
            KARST_DISTANCE_ONE * ROOM_RADIUS -
            (int32_t)rounded_root((uint64_t)squared * KARST_DISTANCE_ONE * KARST_DISTANCE_ONE);
        distances[place_index(at)] =
            MAX(distances[place_index(at)], clamp_distance(inside >> level));
    }
    FOR_EACH_BIT (voxel, shell) {
        distances[voxel] = -KARST_DISTANCE_LIMIT;
    }
}

// `distances` is NULL, or has those of the caves alone.
static void write_brick(const cave_chunk *chunk, uint32_t brick, karst_mask solid,
                        int8_t *distances) {
    const karst_material *ids = chunk->request->materials;
    karst_layer layers[4];
    layers[0] = (karst_layer){solid, ids[KARST_ROCK]};
    size_t count = 1;
    bool is_built = mask_get(&chunk->built, brick);
    karst_mask shell = is_built ? build_in(chunk, brick, &layers[0].voxels) : solid;
    if (mask_get(&chunk->ore.touched, brick)) {
        split_vein(&chunk->ore, brick, ids[KARST_ORE], &layers[count++ - 1]);
    }
    if (mask_get(&chunk->crystal.touched, brick)) {
        split_vein(&chunk->crystal, brick, ids[KARST_CRYSTAL], &layers[count++ - 1]);
    }
    if (is_built) {
        layers[count++] = (karst_layer){shell, ids[KARST_BEDROCK]};
    }
    if (is_built && distances) {
        build_distances(chunk, brick, &shell, distances);
    }
    karst_write_smooth_layers(chunk->writer, brick, layers, count, distances);
}

static void fill_smooth(const cave_chunk *chunk) {
    karst_corners margins;
    sample_corners(karst_cave_margins, chunk->request, &margins);
    karst_corner_cut cut = karst_corners_cut(&margins, 0, chunk->simd);
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        karst_mask solid = karst_cut_voxels(&cut, brick);
        int8_t distances[BRICK_VOXELS];
        bool has_distances = karst_cut_distances(&cut, brick, distances);
        if (!has_distances && nears_room(chunk->request, brick_cells(chunk, brick))) {
            karst_band_unpack(NULL, &solid, distances);
            has_distances = true;
        }
        write_brick(chunk, brick, solid, has_distances ? distances : NULL);
    }
}

static void fill_full_detail(const cave_chunk *chunk) {
    karst_corners margins;
    sample_corners(karst_cave_margins, chunk->request, &margins);
    karst_corner_cut solid = karst_corners_cut(&margins, 0, chunk->simd);
    karst_mask special = mask_or(&chunk->ore.touched, &chunk->built);
    karst_mask plain = mask_without(&solid.covered, &special);
    karst_mask occupied = mask_or(&solid.touched, &chunk->built);
    for (uint32_t z = 0; z < 8; z++) {
        for (uint64_t rest = plain.words[z]; rest != 0; rest &= rest - 1) {
            karst_write_uniform(chunk->writer, 64 * z + lowest_bit(rest),
                                chunk->request->materials[KARST_ROCK]);
        }
        for (uint64_t rest = occupied.words[z] & ~plain.words[z]; rest != 0; rest &= rest - 1) {
            uint32_t brick = 64 * z + lowest_bit(rest);
            write_brick(chunk, brick, karst_cut_voxels(&solid, brick), NULL);
        }
    }
}

// Past the lattice's own level nearly every cell has some rock under it, so all count as solid.
static void fill_coarse(const cave_chunk *chunk) {
    const karst_generate_request *request = chunk->request;
    bool has_caves = request->level <= CAVE_LATTICE_SHIFT;
    bool has_distances = has_caves && wants_distances(request);
    karst_rows solid;
    if (has_caves) {
        karst_cave_coarse_solid(caves_of(request), request->cells.min, request->level, &solid);
    }
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        int8_t distances[BRICK_VOXELS];
        if (has_distances) {
            karst_cave_coarse_distances(caves_of(request), brick_cells(chunk, brick).min,
                                        request->level, distances);
        }
        write_brick(chunk, brick, has_caves ? folded_brick(&solid, brick) : mask_all(true),
                    has_distances ? distances : NULL);
    }
}

static karst_result cave_fill(const karst_generate_request *request, karst_writer *writer) {
    cave_chunk chunk = {.request = request,
                        .writer = writer,
                        .simd = caves_of(request).simd,
                        .inside = inside_shell(request)};
    chunk.built = built_bricks(&chunk);
    if (request->level <= LAST_VEINED_LEVEL) {
        sample_corners(karst_cave_veins, request, &chunk.veins);
        chunk.ore = karst_corners_cut(&chunk.veins, 8 * CAVE_ORE, chunk.simd);
        chunk.crystal = karst_corners_cut(&chunk.veins, 8 * CAVE_CRYSTAL, chunk.simd);
    }
    if (request->level != 0) {
        fill_coarse(&chunk);
    } else if (wants_distances(request)) {
        fill_smooth(&chunk);
    } else {
        fill_full_detail(&chunk);
    }
    return KARST_OK;
}

// `user` is the box of the shell, or NULL for the endless caves.
static karst_result cave_open(void *user, uint32_t seed, const void *parameters,
                              size_t parameter_bytes, const karst_allocator *allocator,
                              void **state) {
    (void)parameters;
    if (parameter_bytes != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "it takes no parameters");
    }
    cave_state *cave = allocator->allocate(allocator->user, sizeof *cave);
    if (!cave) {
        return FAIL_MEMORY();
    }
    *cave = (cave_state){{seed, karst_simd_detect()}, user};
    *state = cave;
    return KARST_OK;
}

static void cave_close(void *state, const karst_allocator *allocator) {
    allocator->release(allocator->user, state, sizeof(cave_state));
}

const karst_generator karst_cave_generator = {
    .size = sizeof(karst_generator),
    .name = "cave",
    .version = 1,
    .describe_material = karst_describe_cave_material,
    .open = cave_open,
    .close = cave_close,
    .is_uniform = cave_is_uniform,
    .fill = cave_fill,
};

const karst_generator karst_level_generator = {
    .size = sizeof(karst_generator),
    .name = "level",
    .version = 1,
    .bounds = {{0, 0, 0}, {1280, 512, 1280}},
    .user = (void *)&karst_level_generator.bounds,
    .describe_material = karst_describe_cave_material,
    .open = cave_open,
    .close = cave_close,
    .is_uniform = cave_is_uniform,
    .fill = cave_fill,
};
