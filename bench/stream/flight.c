// The autopilot, in real time at 60 frames a second: wait for cave:1 at the default radii, dig, fly
// 300 m away at 10 m/s and come back. Each frame moves the viewer, updates the world and draws.
#include "base/box.h"
#include "harness/bench.h"
#include "stream/cave_view.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { FRAMES_A_SECOND = 60, FRAMES = 60 * FRAMES_A_SECOND, DETAIL = 16 * KARST_CHUNK_SIZE };

// The chunks of the row along x at one y and z, followed from being wanted to being in the mirror.
typedef struct probe {
    int32_t y, z;     // Of the chunks' lowest voxels.
    int32_t x;        // Of the foremost wanted chunk.
    double wanted_at; // 0 once it has arrived.
} probe;

typedef struct flight {
    cave_view view;
    double work[FRAMES];
    double *waits;
    size_t wait_count;
    probe probes[33 * 33];
    size_t probe_count;
    int frames_short;
} flight;

static void sleep_until(double time) {
    double left = time - bench_now();
    if (left > 0) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(left * 1e9)}, NULL);
    }
}

// How far along x the detail radius reaches in a probe's row, or a negative number.
static double reach_in(const probe *row) {
    double y = MAX(MAX(row->y, -row->y - KARST_CHUNK_SIZE), 0);
    double z = MAX(MAX(row->z, -row->z - KARST_CHUNK_SIZE), 0);
    double room = (double)DETAIL * DETAIL - y * y - z * z;
    return room < 0 ? -1 : sqrt(room);
}

// A chunk counts as wanted from the frame in which it comes within the radius, plus the streamer's
// margin of an eighth of a chunk, so that its head start does not flatter the figure.
static int32_t foremost_x(const probe *row, double eye, int heading) {
    double edge = eye + heading * (reach_in(row) + KARST_CHUNK_SIZE / 8.0);
    return (int32_t)floor(edge / KARST_CHUNK_SIZE) * KARST_CHUNK_SIZE;
}

static void place_probes(flight *run) {
    karst_box rows = {{0, -16, -16}, {1, 17, 17}};
    FOR_EACH_IN_BOX (at, rows) {
        probe row = {.y = at.y * KARST_CHUNK_SIZE, .z = at.z * KARST_CHUNK_SIZE};
        if (reach_in(&row) >= 0) {
            row.x = foremost_x(&row, 0, 1);
            run->probes[run->probe_count++] = row;
        }
    }
}

static void watch_probes(flight *run, double eye, int heading, double frame_start) {
    for (probe *row = run->probes; row < run->probes + run->probe_count; row++) {
        int32_t x = foremost_x(row, eye, heading);
        karst_box chunk = box_cube((karst_int3){row->x, row->y, row->z}, KARST_CHUNK_SIZE);
        if (row->wanted_at != 0 && (x != row->x || karst_world_is_ready(run->view.world, chunk))) {
            run->waits[run->wait_count++] = bench_now() - row->wanted_at;
            row->wanted_at = 0;
        }
        if (x != row->x) {
            // At the turn the foremost chunk jumps to the other end, which was never unloaded.
            row->wanted_at = abs(x - row->x) == KARST_CHUNK_SIZE ? frame_start : 0;
            row->x = x;
        }
    }
}

static void fly(flight *run) {
    const double speed = 100.0 / FRAMES_A_SECOND;
    double start = bench_now();
    for (int frame = 0; frame < FRAMES; frame++) {
        sleep_until(start + (double)frame / FRAMES_A_SECOND);
        int heading = frame < FRAMES / 2 ? 1 : -1;
        double eye = speed * MIN(frame, FRAMES - 1 - frame);
        double frame_start = bench_now();
        run->work[frame] = cave_view_frame(&run->view, eye, heading);
        watch_probes(run, eye, heading, frame_start);
        karst_box near =
            box_cube((karst_int3){(int32_t)eye - DETAIL / 2, -DETAIL / 2, -DETAIL / 2}, DETAIL);
        run->frames_short += !karst_world_is_ready(run->view.world, near);
    }
}

BENCH_TOPIC(flight) {
    const karst_box dug = box_cube(int3_splat(-64), 128);
    flight *run = bench_allocate(1, sizeof *run);
    run->waits = bench_allocate(COUNT_OF(run->probes) * 100, sizeof *run->waits);
    cave_view_open(&run->view);
    karst_op dig = karst_carve_capsule(karst_voxel_centre(-40, 0, -30),
                                       karst_voxel_centre(40, 5, 30), KARST_VOXELS(20));
    uint64_t before;
    uint64_t after;
    BENCH_OK(karst_world_apply(run->view.world, &dig, NULL));
    BENCH_OK(karst_world_hash_region(run->view.world, dug, &before));
    place_probes(run);
    fly(run);
    BENCH_OK(karst_world_hash_region(run->view.world, dug, &after));
    BENCH_CHECK(before == after, "the dig changed during the flight");

    bool can_tell = run->view.has_gpu;
    bench_row("flight, frames that lacked a near chunk", run->frames_short, "frames",
              bench_at_most(0));
    bench_row("flight, calling thread, median", bench_median(run->work, FRAMES) * 1e3, "ms",
              bench_no_target());
    bench_row("flight, calling thread, p99", bench_percentile(run->work, FRAMES, 0.99) * 1e3, "ms",
              bench_only_if(can_tell, bench_at_most(1)));
    bench_row("flight, calling thread, worst", bench_percentile(run->work, FRAMES, 1) * 1e3, "ms",
              bench_only_if(can_tell, bench_at_most(3)));
    bench_row("flight, from wanted to mirrored, p95",
              bench_percentile(run->waits, run->wait_count, 0.95) * 1e3, "ms",
              bench_only_if(can_tell, bench_at_most(100)));
    cave_view_close(&run->view);
    free(run->waits);
    free(run);
}
