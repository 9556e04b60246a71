// Brush tapes: 64 scattered brushes pruned and whole, and the end of a short and a long tunnel.
#include "field/brushes.h"
#include "base/box.h"
#include "base/hash.h"
#include "field/brush_tape.h"
#include "harness/bench.h"
#include "mesh/buffers.h"

#include <karst/field_mesh.h>

#include <stdlib.h>

enum { SIDE = 33, SAMPLES = SIDE * SIDE * SIDE, BRUSHES = 64, ROUNDS = 5 };

typedef struct block {
    float values[SAMPLES];
    uint16_t materials[SAMPLES];
} block;

static karst_brush_tape *tape_on_ground(double height) {
    karst_field *ground;
    karst_brush_tape *tape;
    BENCH_OK(make_ground(height, &ground));
    BENCH_OK(karst_brush_tape_create(ground, NULL, &tape));
    karst_field_release(ground);
    return tape;
}

// Scattered brushes -------------------------------------------------------------------------------

typedef struct scatter {
    bool is_exhaustive;
    block *samples;
    uint64_t hash; // Of every round's samples.
    uint64_t evaluations;
} scatter;

static double scatter_round(void *context, int round) {
    scatter *self = context;
    karst_brush_tape *tape = tape_on_ground(64);
    uint64_t random = (uint64_t)round;
    for (int i = 0; i < BRUSHES; i++) {
        karst_brush brush = scattered_brush(&random, 128, 4, 20);
        brush.blend = i % 2 ? 3 : 0;
        brush.material = i % 4 < 2 ? "ore" : NULL;
        BENCH_OK(karst_brush_tape_push(tape, &brush));
    }
    karst_box all = box_cube(int3_splat(0), 4);
    double seconds = 0;
    FOR_EACH_IN_BOX (chunk, all) {
        karst_field_grid grid = cube_of_samples(int3_scale(chunk, SIDE - 1), SIDE);
        grid.is_exhaustive = self->is_exhaustive;
        block *into = self->samples;
        uint64_t evaluations;
        double start = bench_now();
        BENCH_OK(karst_brush_tape_fill_counting(tape, &grid, into->values, into->materials,
                                                &evaluations));
        seconds += bench_now() - start;
        self->evaluations += evaluations;
        self->hash = hash_bytes(self->hash, into, sizeof *into);
    }
    karst_brush_tape_destroy(tape);
    return seconds;
}

static void time_scatter(void) {
    scatter whole = {.is_exhaustive = true, .samples = bench_allocate(1, sizeof(block))};
    scatter pruned = {.samples = whole.samples};
    bench_contender sides[] = {{scatter_round, &whole, 0}, {scatter_round, &pruned, 0}};
    bench_alternate(sides, COUNT_OF(sides), ROUNDS);
    BENCH_CHECK(pruned.hash == whole.hash, "pruning changed the samples");
    bench_row("64 brushes over 64 chunks", sides[1].seconds * 1e3, "ms", bench_no_target());
    bench_row("64 brushes: pruned over whole", sides[0].seconds / sides[1].seconds, "x",
              bench_at_least(20));
    bench_row("64 brushes: evaluated at a sample",
              BRUSHES * (double)pruned.evaluations / (double)whole.evaluations, "brushes",
              bench_at_most(2));
    free(whole.samples);
}

// The tunnel --------------------------------------------------------------------------------------

enum { TUNNELS = 15 };

typedef struct tunnel {
    int digs;
    block *samples;
    karst_mesh mesh;
    double push_seconds;
} tunnel;

// Digs a tunnel of its own, and times the last dig with the remeshing of the chunk around it.
static double tunnel_round(void *context, int round) {
    tunnel *self = context;
    karst_brush_tape *tape = tape_on_ground(1e6);
    tunneller digger = {.random = (uint64_t)round};
    double start = bench_now();
    for (int count = 1; count < self->digs; count++) {
        karst_brush dig = next_dig(&digger);
        BENCH_OK(karst_brush_tape_push(tape, &dig));
    }
    self->push_seconds = (bench_now() - start) / (self->digs - 1);
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(SIDE);
    karst_brush dig = next_dig(&digger);
    samples.origin = around_digger(&digger).origin;
    karst_field_cells cells = karst_brush_tape_cells(tape, 1);

    start = bench_now();
    BENCH_OK(karst_brush_tape_push(tape, &dig));
    BENCH_OK(karst_field_block(&cells, &samples, self->samples->values, self->samples->materials));
    BENCH_OK(karst_mesh_field(&cells, &samples, KARST_MESHER_MARCHING_CUBES, &self->mesh));
    double seconds = bench_now() - start;
    BENCH_CHECK(self->mesh.vertex_count > 500, "the tunnel is missing");
    karst_brush_tape_destroy(tape);
    return seconds;
}

static void time_tunnel(void) {
    karst_mesh mesh = allocate_buffers();
    block *samples = bench_allocate(1, sizeof(block));
    tunnel early = {10, samples, mesh, 0};
    tunnel late = {10000, samples, mesh, 0};
    bench_contender sides[] = {{tunnel_round, &early, 0}, {tunnel_round, &late, 0}};
    bench_alternate(sides, COUNT_OF(sides), TUNNELS);
    bench_row("a tunnel: adding a dig", late.push_seconds * 1e6, "µs", bench_no_target());
    bench_row("a tunnel: dig 10 and its remesh", sides[0].seconds * 1e3, "ms", bench_no_target());
    bench_row("a tunnel: dig 10,000 over dig 10", sides[1].seconds / sides[0].seconds, "x",
              bench_at_most(1.5));
    free(samples);
    free_buffers(&mesh);
}

BENCH_TOPIC(brushes) {
    time_scatter();
    time_tunnel();
}
