// The detail measure beside Marching Cubes on the same chunks, and the triangles that choosing
// levels by it saves.
#include "harness/bench.h"
#include "mesh/buffers.h"
#include "mesh/smooth_fields.h"
#include "mesh/spires.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 21, SAMPLES = SPIRE_SIDE * SPIRE_SIDE * SPIRE_SIDE };

typedef enum scene { GROUND, SPIRES, GYROID, EMPTY, SCENES } scene;

typedef struct workload {
    scene shape;
    karst_sample_type type;
    float *distances;
    int8_t *bytes;
    karst_mesh mesh;
} workload;

static karst_samples prepare_round(const workload *work, int round) {
    karst_int3 chunk = {work->shape == SPIRES ? 1 : 4 + round, work->shape == EMPTY, 0};
    karst_samples samples = sample_spires(chunk, 2, work->distances);
    for (int32_t i = 0; i < SAMPLES; i++) {
        if (work->shape == GYROID) {
            int32_t y = i / SPIRE_SIDE % SPIRE_SIDE, z = i / SPIRE_SIDE / SPIRE_SIDE;
            work->distances[i] =
                (float)(14 * gyroid_field((i % SPIRE_SIDE + round) / 64.0, y / 64.0, z / 64.0));
        }
        work->distances[i] -= 0.02F * (float)round;
        work->bytes[i] = (int8_t)lroundf(MIN(MAX(8 * work->distances[i], -64), 64));
    }
    if (work->type == KARST_SAMPLE_INT8) {
        samples.distances = (karst_sample_array){.data = work->bytes, .type = work->type};
    }
    return samples;
}

static double mesh_round(void *context, int round) {
    workload *work = context;
    karst_samples samples = prepare_round(work, round);
    double start = bench_now();
    BENCH_OK(karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES, &work->mesh));
    return bench_now() - start;
}

static double measure_round(void *context, int round) {
    const workload *work = context;
    karst_samples samples = prepare_round(work, round);
    karst_detail detail;
    float cell = work->type == KARST_SAMPLE_INT8 ? 32 : 4;
    double start = bench_now();
    BENCH_OK(karst_measure_detail(&samples, cell, &detail));
    double seconds = bench_now() - start;
    BENCH_CHECK((detail.promised == 0) == (work->shape == EMPTY) &&
                    (detail.local_loss > KARST_DETAIL_BAR) == (work->shape == SPIRES),
                "scene %d loses %g", (int)work->shape, (double)detail.local_loss);
    return seconds;
}

static void time_measure(workload *work) {
    static const char *const names[SCENES] = {"ground", "spires", "a gyroid", "an empty chunk"};
    bench_contender sides[] = {{measure_round, work, 0}, {mesh_round, work, 0}};
    bench_alternate(sides, COUNT_OF(sides), ROUNDS);
    char name[96];
    (void)snprintf(name, sizeof name, "measuring over meshing: %s, in %s", names[work->shape],
                   work->type == KARST_SAMPLE_INT8 ? "bytes" : "floats");
    bench_row(name, sides[0].seconds / sides[1].seconds, "x", bench_at_most(3));
}

BENCH_TOPIC(detail) {
    workload work = {.distances = bench_allocate(SAMPLES, sizeof(float)),
                     .bytes = bench_allocate(SAMPLES, 1),
                     .mesh = allocate_buffers()};
    spire_outcome by_content, by_distance;
    BENCH_OK(compare_policies(work.distances, work.mesh, &by_content, &by_distance));
    BENCH_CHECK(MAX(by_content.loss, by_distance.loss) <= KARST_DETAIL_BAR, "the bar is missed");
    bench_row("spires by content", (double)by_content.triangles, "triangles", bench_no_target());
    bench_row("spires by content over by distance",
              (double)by_content.triangles / (double)by_distance.triangles, "x",
              bench_at_most(0.5));

    for (int i = 0; i < 2 * SCENES; i++) {
        work.shape = i / 2;
        work.type = i % 2 ? KARST_SAMPLE_INT8 : KARST_SAMPLE_FLOAT;
        time_measure(&work);
    }
    free_buffers(&work.mesh);
    free(work.distances);
    free(work.bytes);
}
