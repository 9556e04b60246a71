// A topic with made-up times, which has a row of each kind.
#include "harness/bench.h"

// Rounds 0 to 4 take 5, 1, 900, 3 and 2 times the context: a median of 3 times.
static double made_up_round(void *context, int index) {
    static const double seconds[] = {5, 1, 900, 3, 2};
    return seconds[index] * *(const double *)context;
}

BENCH_TOPIC(rows) {
    double fast = 1;
    double slow = 4;
    bench_contender sides[] = {{made_up_round, &fast, 0}, {made_up_round, &slow, 0}, {0}};
    bench_alternate(sides, COUNT_OF(sides), 5);
    BENCH_CHECK(!bench_peer("absent", "peer"), "found a peer that does not exist");
    bench_row("a \"median\"", sides[0].seconds, "s", bench_no_target());
    bench_row("met", sides[1].seconds / sides[0].seconds, "x", bench_at_least(4));
    bench_row("missed", sides[1].seconds, "s", bench_at_most(11));
    bench_row("absent peer", sides[2].seconds / sides[0].seconds, "x", bench_at_least(2));
    bench_row("other hardware", 9, "ms", bench_only_if(false, bench_at_most(1)));
}
