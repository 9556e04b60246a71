// The mesh cache after digs of radius 10 into the reference level's cave walls, from the end of the
// op to its last event, on one thread. Against it stands the bare mesher on the chunks that each
// dig touched, from the same store into buffers that are already there; and, for scale, a second
// cache that is made to mesh those chunks whole.
#include "harness/bench.h"
#include "support/random.h"
#include "surface/cache.h"
#include "world/world.h"

#include <karst/karst.h>

#include <stdio.h>
#include <stdlib.h>

enum { DIGS = 60, ROUNDS = 9, RADIUS = 10, SIDE = 70, ROOM = 1 << 19, SCRATCH = 1 << 22 };

static const karst_box site = {{512, 128, 512}, {768, 384, 768}};

typedef struct variant {
    const char *name;
    karst_mesher mesher;
    bool packed_quads, is_shaded, is_smooth;
} variant;

typedef struct buffers {
    karst_material materials[SIDE * SIDE * SIDE], vertex_materials[ROOM];
    int8_t distances[SIDE * SIDE * SIDE];
    float positions[3 * ROOM], normals[3 * ROOM];
    uint32_t indices[2 * ROOM];
    karst_quad quads[ROOM];
    uint8_t occlusion[ROOM], scratch[SCRATCH];
} buffers;

typedef struct quarry {
    const variant *kind;
    karst_world *world;
    karst_surface *surface, *twin;
    karst_feed *feed;
    buffers *memory;
    uint64_t random;
} quarry;

// Returns the number of meshes that were shown.
static size_t poll_all(karst_surface *surface) {
    size_t shown = 0;
    BENCH_OK(karst_surface_update(surface, UINT32_MAX));
    for (karst_surface_event event; karst_surface_poll(surface, &event);) {
        shown += event.kind == KARST_SURFACE_SHOW;
    }
    return shown;
}

static karst_mesh empty_mesh(const quarry *pit) {
    buffers *memory = pit->memory;
    return (karst_mesh){.size = sizeof(karst_mesh),
                        .vertex_capacity = ROOM,
                        .positions = memory->positions,
                        .normals = memory->normals,
                        .materials = memory->vertex_materials,
                        .occlusion = pit->kind->is_shaded ? memory->occlusion : NULL,
                        .index_capacity = COUNT_OF(memory->indices),
                        .indices = memory->indices,
                        .scratch_size = SCRATCH,
                        .scratch = memory->scratch};
}

static size_t mesh_blocky_whole(const quarry *pit, karst_chunk_key key) {
    const karst_chunk *chunks[NEIGHBOURHOOD_CHUNKS];
    karst_box around = box_grow(box_cube(chunk_key_place(key), 1), 1);
    FOR_EACH_IN_BOX (at, around) {
        chunks[box_index(around, at)] = store_find(&pit->world->store, chunk_key(at, 0));
    }
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.ambient_occlusion = pit->kind->is_shaded;
    karst_quads quads = {sizeof quads, ROOM, pit->memory->quads, SCRATCH, pit->memory->scratch, 0};
    BENCH_OK(
        karst_mesh_chunk_quads(chunks, box_cube(int3_splat(0), KARST_CHUNK_SIZE), &desc, &quads));
    if (!pit->kind->packed_quads) {
        karst_mesh mesh = empty_mesh(pit);
        BENCH_OK(karst_mesh_from_quads(quads.quads, quads.count, 0, &desc, &mesh));
    }
    return quads.count;
}

static size_t mesh_smooth_whole(const quarry *pit, karst_chunk_key key) {
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = COUNT_OF(pit->memory->materials);
    sampling.materials = pit->memory->materials;
    sampling.distances = pit->kind->is_smooth ? pit->memory->distances : NULL;
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(SIDE);
    samples.padding = KARST_SMOOTH_PADDING;
    samples.origin = chunk_key_voxels(key).min;
    BENCH_OK(karst_world_sample(pit->world, &sampling, &samples));
    karst_mesh mesh = empty_mesh(pit);
    BENCH_OK(karst_mesh_smooth(&samples, pit->kind->mesher, &mesh));
    return mesh.index_count;
}

static size_t mesh_whole(const quarry *pit, karst_chunk_key key) {
    bool is_blocky = pit->kind->mesher < KARST_MESHER_MARCHING_CUBES;
    return is_blocky ? mesh_blocky_whole(pit, key) : mesh_smooth_whole(pit, key);
}

// Digs where a ray from a random place in the air meets rock.
static void dig_into_a_wall(quarry *pit) {
    karst_box inner = box_grow(site, -RADIUS - 4);
    for (;;) {
        karst_int3 from = {random_between(&pit->random, inner.min.x, inner.max.x - 1),
                           random_between(&pit->random, inner.min.y, inner.max.y - 1),
                           random_between(&pit->random, inner.min.z, inner.max.z - 1)};
        karst_ray ray = {karst_voxel_centre(from.x, from.y, from.z),
                         {from.y % 7 - 3, from.z % 7 - 3, from.x % 2 * 4 - 2},
                         KARST_VOXELS(50)};
        karst_hit hit;
        BENCH_OK(karst_world_cast(pit->world, &ray, &hit));
        if (hit.outcome == KARST_RAY_HIT && hit.face != KARST_FACE_NONE &&
            box_holds(inner, hit.voxel)) {
            karst_op op = karst_carve_sphere(
                karst_voxel_centre(hit.voxel.x, hit.voxel.y, hit.voxel.z), KARST_VOXELS(RADIUS));
            BENCH_OK(karst_world_apply(pit->world, &op, NULL));
            return;
        }
    }
}

static double time_cache(karst_surface *surface) {
    double start = bench_now();
    size_t swapped = poll_all(surface);
    double seconds = bench_now() - start;
    BENCH_CHECK(swapped != 0, "a dig changed no mesh");
    return seconds;
}

static double time_twin(const quarry *pit, const karst_change *changes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        karst_node *node = node_find(pit->twin, changes[i].chunk);
        node->dirty_sections = ALL_SECTIONS;
        node->dirty_cells = whole_chunk_cells();
    }
    return time_cache(pit->twin);
}

static double time_bare(const quarry *pit, const karst_change *changes, size_t count) {
    size_t output = 0;
    double start = bench_now();
    for (size_t i = 0; i < count; i++) {
        output += mesh_whole(pit, changes[i].chunk);
    }
    double seconds = bench_now() - start;
    BENCH_CHECK(output != 0, "the chunks of a dig have no surface");
    return seconds;
}

static void open_quarry(quarry *pit) {
    karst_world_desc world = karst_world_defaults();
    world.generator = &karst_level_generator;
    world.seed = 1;
    world.workers = 0;
    world.smooth = pit->kind->is_smooth;
    BENCH_OK(karst_world_create(&world, &pit->world));
    BENCH_OK(karst_world_load(pit->world, box_grow(site, KARST_CHUNK_SIZE), NULL));
    karst_surface_desc desc = karst_surface_defaults();
    desc.mesher = pit->kind->mesher;
    desc.packed_quads = pit->kind->packed_quads;
    desc.attributes |= pit->kind->is_shaded ? KARST_VERTEX_OCCLUSION : 0;
    desc.follows_viewers = false;
    karst_surface **surfaces[] = {&pit->surface, &pit->twin};
    for (size_t i = 0; i < COUNT_OF(surfaces); i++) {
        BENCH_OK(karst_surface_create(pit->world, &desc, surfaces[i]));
        BENCH_OK(karst_surface_set_regions(*surfaces[i], &site, 1));
        poll_all(*surfaces[i]);
    }
    BENCH_CHECK(karst_world_is_ready(pit->world, site), "the site is not meshed");
    BENCH_OK(karst_feed_create(pit->world, &pit->feed));
    for (karst_change change; karst_feed_poll(pit->feed, &change, 1, sizeof change) != 0;) {
    }
}

enum { CACHE, BARE, TWIN, SIDES };

// The sides take turns at going first, and so at finding the bricks in the processor's cache.
static void time_dig(quarry *pit, size_t turn, double seconds[SIDES]) {
    karst_change changes[8];
    dig_into_a_wall(pit);
    size_t count = karst_feed_poll(pit->feed, changes, COUNT_OF(changes), sizeof changes[0]);
    for (size_t side = turn; side < turn + SIDES; side++) {
        seconds[side % SIDES] += side % SIDES == CACHE  ? time_cache(pit->surface)
                                 : side % SIDES == BARE ? time_bare(pit, changes, count)
                                                        : time_twin(pit, changes, count);
    }
}

static void report(const variant *kind, const char *what, double *rounds, const char *unit,
                   bench_target target) {
    char name[128];
    (void)snprintf(name, sizeof name, "%s: %s", kind->name, what);
    bench_row(name, bench_median(rounds, ROUNDS), unit, target);
}

static void run_variant(const variant *kind, buffers *memory) {
    double figures[SIDES][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        quarry pit = {.kind = kind, .memory = memory, .random = (uint64_t)round};
        double seconds[SIDES] = {0};
        open_quarry(&pit);
        for (size_t dig = 0; dig < DIGS; dig++) {
            time_dig(&pit, dig, seconds);
        }
        figures[CACHE][round] = seconds[CACHE] / DIGS * 1e6;
        figures[BARE][round] = seconds[CACHE] / seconds[BARE];
        figures[TWIN][round] = seconds[CACHE] / seconds[TWIN];
        karst_feed_destroy(pit.feed);
        karst_surface_destroy(pit.surface);
        karst_surface_destroy(pit.twin);
        karst_world_destroy(pit.world);
    }
    report(kind, "a dig", figures[CACHE], "us", bench_no_target());
    report(kind, "of the bare mesher on whole chunks", figures[BARE], "x", bench_at_most(0.25));
    report(kind, "of the cache on whole chunks", figures[TWIN], "x", bench_at_most(0.25));
}

BENCH_TOPIC(remesh) {
    static const variant variants[] = {
        {"greedy quads", KARST_MESHER_GREEDY, .packed_quads = true},
        {"shaded quads", KARST_MESHER_GREEDY, .packed_quads = true, .is_shaded = true},
        {"shaded triangles", KARST_MESHER_GREEDY, .is_shaded = true},
        {"Marching Cubes", KARST_MESHER_MARCHING_CUBES, .is_smooth = true},
        {"Surface Nets", KARST_MESHER_SURFACE_NETS, .is_smooth = true},
        {"Dual Contouring", KARST_MESHER_DUAL_CONTOURING, .is_smooth = true},
    };
    buffers *memory = bench_allocate(1, sizeof *memory);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        run_variant(&variants[i], memory);
    }
    free(memory);
}
