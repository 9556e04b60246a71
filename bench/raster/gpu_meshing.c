// Evaluating a field with three moving brushes at 129³ samples and extracting its mesh, on the GPU.
// Each pass is timed, under each tuning.
#include "harness/bench.h"
#include "render/gpu_mesh.h"
#include "support/mesh_match.h"

#include <karst/format.h>
#include <karst/generate.h>

#include <stdio.h>
#include <string.h>

enum { ROUNDS = 61, SOFTWARE_ROUNDS = 1 };
enum { UPLOAD, SURVEY, EVALUATE, EXTRACT, TOTAL, CALLING, TIMES };

typedef struct scene {
    const char *name, *text;
    bool has_target;
} scene;

// The sphere and the gyroid are those of the smooth meshers' benchmark, with a cell as their unit.
static const scene scenes[] = {
    {"sphere", "length(x - 64.5, y - 64.5, z - 64.5) - 51.2", true},
    {"gyroid",
     "a = pi / 32 * (x - 0.5) + 0.1\nb = pi / 32 * (y - 0.5) + 0.2\nc = pi / 32 * (z - 0.5) + 0.3\n"
     "6 * (sin(a) * cos(b) + sin(b) * cos(c) + sin(c) * cos(a))",
     true},
    {"noisy ground", "y - 64 + 30 * noise(64, 4, 1)", false},
};

static const gpu_mesh_tuning tunings[] = {
    {true, true, 2},  {true, true, 1},  {true, false, 2},
    {true, false, 1}, {false, true, 2}, {false, true, 1},
};

typedef struct rig {
    karst_gpu_mesh *mesh;
    karst_brush_tape *tape;
    karst_field_cells cells;
    bool has_gpu;
    karst_gpu_mesh_stats stats;
} rig;

// A sphere that digs, a box that builds and a capsule that digs, all blended.
static void move_brushes(karst_brush_tape *tape, int round) {
    BENCH_OK(karst_brush_tape_seek(tape, 0));
    for (int i = 0; i < 3; i++) {
        double angle = 0.05 * round + 2.1 * i;
        karst_brush brush =
            karst_sphere_brush(i == 1 ? KARST_BRUSH_ADD : KARST_BRUSH_SUBTRACT,
                               64 + 45 * cos(angle), 66.3, 64 + 45 * sin(angle), 16);
        brush.shape = (karst_brush_shape)i;
        brush.blend = 4;
        for (int axis = 0; axis < 3; axis++) {
            brush.half_sizes[axis] = 12.1;
            brush.end[axis] = brush.position[axis] + 15;
        }
        BENCH_OK(karst_brush_tape_push(tape, &brush));
    }
}

// Gives medians. The last round has the brushes of round 0.
static void time_updates(rig *self, double medians[TIMES]) {
    double times[TIMES][ROUNDS];
    int rounds = self->has_gpu ? ROUNDS : SOFTWARE_ROUNDS;
    for (int round = rounds; round >= 0; round--) { // The first compiles, and is overwritten.
        int slot = round % rounds;
        double start = bench_now();
        move_brushes(self->tape, round);
        BENCH_OK(karst_gpu_mesh_update(self->mesh, &self->cells));
        times[CALLING][slot] = (bench_now() - start) * 1e3;
        BENCH_OK(karst_gpu_mesh_read_stats(self->mesh, &self->stats));
        times[UPLOAD][slot] = self->stats.upload_ms;
        times[SURVEY][slot] = self->stats.survey_ms;
        times[EVALUATE][slot] = self->stats.evaluate_ms;
        times[EXTRACT][slot] = self->stats.extract_ms;
        times[TOTAL][slot] = times[SURVEY][slot] + times[EVALUATE][slot] + times[EXTRACT][slot];
    }
    for (int i = 0; i < TIMES; i++) {
        medians[i] = bench_median(times[i], (size_t)rounds);
    }
}

static mesh_match match_cpu(const rig *self) {
    cpu_mesh cpu;
    karst_mesh copy;
    BENCH_OK(make_cpu_mesh(self->cells, self->mesh->arguments.samples, &cpu));
    BENCH_OK(read_gpu_mesh(self->mesh, &copy));
    mesh_match match = match_meshes(&cpu, &copy);
    free_mesh(&copy);
    free_cpu_mesh(&cpu);
    return match;
}

static void row(const scene *shown, const char *what, double value, const char *unit,
                bench_target target) {
    char name[128];
    (void)snprintf(name, sizeof name, "%s: %s", shown->name, what);
    bench_row(name, value, unit, target);
}

// Gives the number of triangles that the CPU does not agree on.
static size_t time_default(rig *self, const scene *shown, bool is_h100) {
    static const char *const names[TIMES] = {"upload",
                                             "survey",
                                             "evaluation",
                                             "extraction",
                                             "survey, evaluation and extraction",
                                             "the calling thread"};
    double times[TIMES];
    time_updates(self, times);
    for (int i = 0; i < TIMES; i++) {
        bool is_judged = i == TOTAL && shown->has_target;
        row(shown, names[i], times[i], "ms",
            is_judged ? bench_only_if(is_h100, bench_at_most(0.12)) : bench_no_target());
    }
    row(shown, "triangles", self->stats.triangles, "", bench_no_target());
    row(shown, "sent for an update", self->stats.uploaded_bytes, "B", bench_no_target());
    mesh_match match = match_cpu(self);
    row(shown, "furthest vertex from the CPU's", match.worst_position, "cells",
        bench_at_most(MATCH_POSITIONS));
    return match.triangles > 0 ? match.unmatched : 1;
}

// Gives how far its count of triangles is from the last one.
static size_t time_tuning(rig *self, const scene *shown, gpu_mesh_tuning tuning) {
    int64_t before = self->stats.triangles;
    gpu_mesh_tuning usual = self->mesh->tuning;
    self->mesh->tuning = tuning;
    double times[TIMES];
    time_updates(self, times);
    self->mesh->tuning = usual;
    char name[96];
    (void)snprintf(name, sizeof name, "%s, %s registers, %u samples a thread",
                   tuning.surveys ? "survey" : "no survey",
                   tuning.shares_registers ? "shared" : "own", 4 * tuning.quads);
    row(shown, name, times[TOTAL], "ms", bench_no_target());
    bench_note("%s: %s: %.4f + %.4f + %.4f ms", shown->name, name, times[SURVEY], times[EVALUATE],
               times[EXTRACT]);
    return (size_t)llabs(before - self->stats.triangles);
}

static size_t time_scene(karst_renderer *renderer, karst_gpu_mesh *mesh, const scene *shown) {
    rig self = {mesh, .has_gpu = !karst_renderer_is_software(renderer),
                .stats = {.size = sizeof self.stats}};
    karst_field *base;
    BENCH_OK(karst_field_parse(shown->text, strlen(shown->text), shown->name, NULL, &base));
    BENCH_OK(karst_brush_tape_create(base, NULL, &self.tape));
    self.cells = karst_brush_tape_cells(self.tape, 1);
    size_t faults =
        time_default(&self, shown, strstr(karst_renderer_device_name(renderer), "H100"));
    for (size_t i = 0; self.has_gpu && i < COUNT_OF(tunings); i++) {
        faults += time_tuning(&self, shown, tunings[i]);
    }
    karst_brush_tape_destroy(self.tape);
    karst_field_release(base);
    return faults;
}

BENCH_TOPIC(gpu_meshing) {
    karst_world_desc world_desc = karst_world_defaults();
    world_desc.generator = &karst_empty_generator;
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.mirror_radius = 1;
    karst_gpu_mesh_desc mesh_desc = karst_gpu_mesh_defaults();
    karst_world *world;
    karst_renderer *renderer;
    karst_gpu_mesh *mesh;
    BENCH_OK(karst_world_create(&world_desc, &world));
    BENCH_OK(karst_renderer_create(world, &desc, &renderer));
    BENCH_OK(karst_gpu_mesh_create(renderer, &mesh_desc, &mesh));
    bench_note("%s", karst_renderer_device_name(renderer));
    size_t faults = 0;
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        faults += time_scene(renderer, mesh, &scenes[i]);
    }
    BENCH_CHECK(faults == 0, "%zu triangles differ from the CPU's", faults);
    karst_gpu_mesh_destroy(mesh);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}
