// Memory over a long flight through cave:1 at the default radii. It waits for the streamer every
// 12.8 m, so it runs as fast as the machine can; with few cores it flies a part of the 10 km.
#include "base/thread.h"
#include "harness/bench.h"
#include "stream/cave_view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MIB 1048576.0

enum { STRIDE = 128, WHOLE_FLIGHT = 100000, SHORT_FLIGHT = 6400, CORES_FOR_WHOLE_FLIGHT = 8 };

enum { WORLD, MIRROR, PROCESS, GAUGES };

// What the system says that the process holds, allocator and driver included.
static double process_bytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file) {
        return NAN;
    }
    char *rest = fgets(line, sizeof line, file);
    (void)fclose(file);
    (void)strtod(line, &rest);
    return strtod(rest, NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void raise_peaks(const cave_view *view, double *peaks) {
    karst_mirror_stats mirror = {.size = sizeof mirror};
    karst_stream_stats stream = {.size = sizeof stream};
    BENCH_OK(karst_renderer_get_mirror_stats(view->renderer, &mirror));
    BENCH_OK(karst_world_get_stream_stats(view->world, &stream));
    BENCH_CHECK(stream.radius_scale == 1 && mirror.refused_chunks == 0, "the radii shrank");
    BENCH_CHECK(mirror.chunks == stream.wanted_chunks, "%u of %u chunks are mirrored",
                mirror.chunks, stream.wanted_chunks);
    peaks[WORLD] = fmax(peaks[WORLD], (double)karst_world_used_bytes(view->world));
    peaks[MIRROR] = fmax(peaks[MIRROR], (double)mirror.used_bytes);
    peaks[PROCESS] = fmax(peaks[PROCESS], process_bytes());
}

BENCH_TOPIC(memory) {
    cave_view view;
    cave_view_open(&view);
    view.frame.look = KARST_LOOK_FACE; // light/contours has what the default look adds.
    bool is_whole = karst_core_count() >= CORES_FOR_WHOLE_FLIGHT;
    int32_t length = is_whole ? WHOLE_FLIGHT : SHORT_FLIGHT;
    bench_note("a flight of %d m", length / 10);
    double peaks[2][GAUGES] = {{0}};
    for (int32_t x = 0; x < length; x += STRIDE) {
        cave_view_settle(&view, x);
        raise_peaks(&view, peaks[x >= length / 2]);
    }
    bench_row("cave:1, loading the whole view", view.load_seconds, "s", bench_no_target());
    bench_row("cave:1 in memory, peak", fmax(peaks[0][WORLD], peaks[1][WORLD]) / MIB, "MiB",
              bench_at_most(512));
    bench_row("cave:1 in the mirror, peak", fmax(peaks[0][MIRROR], peaks[1][MIRROR]) / MIB, "MiB",
              bench_at_most(512));
    bench_row("the whole process, peak", fmax(peaks[0][PROCESS], peaks[1][PROCESS]) / MIB, "MiB",
              bench_no_target());
    const char *const growths[GAUGES] = {"memory, second half of the flight over the first",
                                         "mirror, second half of the flight over the first",
                                         "process, second half of the flight over the first"};
    for (size_t gauge = 0; gauge < GAUGES; gauge++) {
        bench_row(growths[gauge], peaks[1][gauge] / peaks[0][gauge], "x",
                  bench_only_if(is_whole, bench_at_most(1.03)));
    }
    cave_view_close(&view);
}
