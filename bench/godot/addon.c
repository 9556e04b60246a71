// The Godot addon with its default config. bench.gd measures it in Godot, and gives these figures
// in this order.
#include "harness/bench.h"

enum {
    FIRST_FILL,
    FILL,
    PEER,
    MEDIAN_FRAME,
    P99_FRAME,
    WORST_FRAME,
    BARE_FRAMES,
    WORST_DIG,
    FIGURES
};

BENCH_TOPIC(addon) {
    double figures[FIGURES];
    bench_ask_peer("KARST_GODOT_BENCH", figures, FIGURES);
    BENCH_CHECK(!(figures[BARE_FRAMES] > 0), "the flight outran the ground");
    bench_row("filling the default view, while shaders compile", figures[FIRST_FILL], "ms",
              bench_no_target());
    bench_row("filling it later", figures[FILL], "ms", bench_no_target());
    bench_row("over SurfaceTool in GDScript", figures[PEER] / figures[FILL], "x",
              bench_at_least(50));
    bench_row("main thread at 20 m/s, median", figures[MEDIAN_FRAME], "ms", bench_no_target());
    bench_row("main thread at 20 m/s, p99", figures[P99_FRAME], "ms", bench_at_most(2));
    bench_row("main thread at 20 m/s, worst", figures[WORST_FRAME], "ms", bench_no_target());
    bench_row("until a dig is current, worst", figures[WORST_DIG], "frames", bench_at_most(2));
}
