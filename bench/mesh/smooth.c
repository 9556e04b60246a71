// The smooth meshers, from float samples to an indexed mesh with normals, beside VTK and OpenVDB.
// Then what a chunk of a world costs: empty, meshed, at a seam, and morphed.
#include "mesh/smooth.h"
#include "harness/bench.h"
#include "mesh/buffers.h"
#include "mesh/smooth_fields.h"

#include <karst/mesh.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 11, MESHERS = 3, PEERS = 2 };

static const char *const mesher_names[MESHERS] = {"Marching Cubes", "Surface Nets",
                                                  "Dual Contouring"};

typedef struct workload {
    const smooth_scene *scene;
    float *original, *distances;
    karst_mesh mesh;
} workload;

typedef struct side {
    workload *work;
    karst_mesher mesher;
    const smooth_peer *peer;
} side;

static void row(const char *subject, const char *name, double value, const char *unit,
                bench_target target) {
    char both[128];
    (void)snprintf(both, sizeof both, "%s: %s", subject, name);
    bench_row(both, value, unit, target);
}

// Each round has the surface a little further out, so that no two branch alike.
static void prepare_round(workload *work, int round) {
    size_t count = (size_t)work->scene->side * work->scene->side * work->scene->side;
    for (size_t i = 0; i < count; i++) {
        work->distances[i] = work->original[i] - 0.0004F * (float)round;
    }
}

static void check_triangles(const workload *work, size_t triangles, double tolerance) {
    BENCH_CHECK(fabs((double)triangles / (double)work->scene->triangles - 1) <= tolerance,
                "%s has %zu triangles, not %zu", work->scene->name, triangles,
                work->scene->triangles);
}

static double karst_round(void *context, int round) {
    const side *self = context;
    workload *work = self->work;
    prepare_round(work, round);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){work->scene->side, work->scene->side, work->scene->side};
    samples.distances.data = work->distances;
    double start = bench_now();
    BENCH_OK(karst_mesh_smooth(&samples, self->mesher, &work->mesh));
    double seconds = bench_now() - start;
    bool is_known = round == 0 && self->mesher == KARST_MESHER_MARCHING_CUBES;
    check_triangles(work, work->mesh.index_count / 3, is_known ? 0 : 0.04);
    return seconds;
}

static double peer_round(void *context, int round) {
    const side *self = context;
    prepare_round(self->work, round);
    void *grid = self->peer->create(self->work->distances, self->work->scene->side);
    double start = bench_now();
    size_t triangles = self->peer->mesh(grid);
    double seconds = bench_now() - start;
    self->peer->destroy(grid);
    check_triangles(self->work, triangles, 0.6); // OpenVDB caps a surface where the grid ends.
    return seconds;
}

static void time_scene(const smooth_scene *scene, karst_mesh mesh,
                       const smooth_peer *peers[PEERS]) {
    size_t count = (size_t)scene->side * scene->side * scene->side;
    workload work = {scene, bench_allocate(count, sizeof(float)),
                     bench_allocate(count, sizeof(float)), mesh};
    sample_scene(scene, work.original);
    side sides[MESHERS + PEERS];
    bench_contender times[MESHERS + PEERS];
    for (int i = 0; i < MESHERS; i++) {
        sides[i] = (side){&work, KARST_MESHER_MARCHING_CUBES + i, NULL};
        times[i] = (bench_contender){karst_round, &sides[i], 0};
    }
    for (int i = MESHERS; i < MESHERS + PEERS; i++) {
        sides[i] = (side){&work, 0, peers[i - MESHERS]};
        times[i] = (bench_contender){sides[i].peer ? peer_round : NULL, &sides[i], 0};
    }
    bench_alternate(times, MESHERS + PEERS, ROUNDS);
    for (int i = 0; i < MESHERS; i++) {
        row(scene->name, mesher_names[i], times[i].seconds * 1e3, "ms", bench_no_target());
    }
    double cubes = times[0].seconds, nets = times[1].seconds, vtk = times[MESHERS].seconds;
    row(scene->name, "Marching Cubes over VTK", vtk / cubes, "x", bench_at_least(3));
    row(scene->name, "Surface Nets over VTK", vtk / nets, "x", bench_at_least(3));
    row(scene->name, "Surface Nets over OpenVDB", times[MESHERS + 1].seconds / nets, "x",
        bench_at_least(3));
    free(work.original);
    free(work.distances);
}

// A chunk
// ------------------------------------------------------------------------------------------

// Gives a block 8-bit distances from a gyroid that repeats every 100 voxels, in 1/32 of its cells.
static int8_t *sample_world(karst_samples *samples) {
    karst_int3 size = samples->dimensions;
    int32_t step = 1 << samples->level;
    int8_t *distances = bench_allocate((size_t)size.x * size.y * size.z, 1);
    for (int32_t i = 0; i < size.x * size.y * size.z; i++) {
        int32_t x = samples->origin.x + (i % size.x - samples->padding) * step;
        int32_t y = samples->origin.y + (i / size.x % size.y - samples->padding) * step;
        int32_t z = samples->origin.z + (i / size.x / size.y - samples->padding) * step;
        double voxels = 11 * gyroid_field(x / 200.0, y / 200.0, z / 200.0);
        distances[i] = (int8_t)lround(fmin(fmax(32 * voxels / step, -64), 64));
    }
    samples->distances = (karst_sample_array){.data = distances, .type = KARST_SAMPLE_INT8};
    return distances;
}

static karst_samples describe_chunk(int32_t x, int32_t level) {
    karst_samples chunk = karst_samples_defaults();
    int32_t size = KARST_CHUNK_SIZE + 2 * KARST_SMOOTH_PADDING;
    chunk.dimensions = (karst_int3){size, size, size};
    chunk.padding = KARST_SMOOTH_PADDING;
    chunk.level = level;
    chunk.origin.x = x * 2 * KARST_CHUNK_SIZE;
    return chunk;
}

enum { MESHING, MORPHING, TRANSITION, EMPTY, CHUNK_STEPS };

static karst_level_jump time_chunk(int32_t x, karst_mesh *mesh,
                                   double seconds[CHUNK_STEPS][ROUNDS]) {
    karst_samples chunk = describe_chunk(x, 0);
    karst_samples coarse = describe_chunk(x, 1);
    karst_samples slab = karst_samples_defaults();
    BENCH_OK(karst_transition_samples(&coarse, KARST_FACE_POSITIVE_X, &slab));
    int8_t *memory[] = {sample_world(&chunk), sample_world(&coarse), sample_world(&slab)};
    karst_level_jump jump;

    double start = bench_now();
    BENCH_OK(karst_mesh_smooth(&chunk, KARST_MESHER_MARCHING_CUBES, mesh));
    seconds[MESHING][x] = bench_now() - start;
    start = bench_now();
    BENCH_OK(karst_mesh_morph(mesh, chunk.origin, &coarse, mesh->secondary_positions, &jump));
    seconds[MORPHING][x] = bench_now() - start;
    BENCH_CHECK(mesh->vertex_count > 5000 && jump.stranded == 0, "the chunk's surface is wrong");
    start = bench_now();
    BENCH_OK(karst_mesh_transition(&coarse, KARST_FACE_POSITIVE_X, &slab, mesh));
    seconds[TRANSITION][x] = bench_now() - start;
    BENCH_CHECK(mesh->index_count > 0, "the transition is empty");
    memset(memory[0], 64, (size_t)chunk.dimensions.x * chunk.dimensions.y * chunk.dimensions.z);
    start = bench_now();
    BENCH_OK(karst_mesh_smooth(&chunk, KARST_MESHER_MARCHING_CUBES, mesh));
    seconds[EMPTY][x] = bench_now() - start;
    BENCH_CHECK(mesh->vertex_count == 0, "an empty chunk has vertices");
    for (size_t i = 0; i < COUNT_OF(memory); i++) {
        free(memory[i]);
    }
    return jump;
}

static void time_chunks(karst_mesh mesh) {
    static const char *const names[CHUNK_STEPS] = {"Marching Cubes", "its morph targets",
                                                   "one transition", "empty"};
    mesh.secondary_positions = bench_allocate(MOST_VERTICES, 3 * sizeof(float));
    mesh.borders = bench_allocate(MOST_VERTICES, sizeof(uint16_t));
    double seconds[CHUNK_STEPS][ROUNDS];
    double mean = 0;
    double largest = 0;
    for (int32_t x = 0; x < ROUNDS; x++) {
        karst_level_jump jump = time_chunk(x, &mesh, seconds);
        mean += jump.mean / ROUNDS;
        largest = fmax(largest, jump.largest);
    }
    for (int step = 0; step < CHUNK_STEPS; step++) {
        row("a chunk", names[step], bench_median(seconds[step], ROUNDS) * 1e3, "ms",
            bench_no_target());
    }
    row("a chunk", "mean jump to level 1", mean, "voxels", bench_no_target());
    row("a chunk", "largest jump to level 1", largest, "voxels", bench_no_target());
    free(mesh.secondary_positions);
    free(mesh.borders);
}

BENCH_TOPIC(smooth) {
    const smooth_peer *peers[PEERS] = {bench_peer("smooth_vtk", "mesher"),
                                       bench_peer("smooth_openvdb", "mesher")};
    karst_mesh mesh = allocate_buffers();
    for (size_t i = 0; i < COUNT_OF(smooth_scenes); i++) {
        time_scene(&smooth_scenes[i], mesh, peers);
    }
    bench_absent_peer("over MC33_c_library and fast-surface-nets", bench_at_least(3));
    bench_absent_peer("Dual Contouring over isomesh", bench_at_least(10));
    time_chunks(mesh);
    free_buffers(&mesh);
}
