// Grids of 64³ samples at frequency 1/16, beside the reference kernel.
#include "field/noise.h"
#include "harness/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 64, SAMPLES = EDGE * EDGE * EDGE, ROUNDS = 21 };

typedef struct side {
    karst_octave_sum sum;
    void *samples;
    int rounds_done;
    const struct side *other;
} side;

static double time_round(void *context, int round) {
    side *contender = context;
    karst_int3 origin = {67 * round, 13 * round, -29 * round};
    double start = bench_now();
    karst_octave_sum_fill(&contender->sum, origin, (karst_int3){EDGE, EDGE, EDGE},
                          (karst_int3){1, 1, 1}, contender->samples);
    double seconds = bench_now() - start;
    BENCH_CHECK(
        ++contender->rounds_done != contender->other->rounds_done ||
            memcmp(contender->samples, contender->other->samples, SAMPLES * sizeof(float)) == 0,
        "the tuned noise differs from its reference");
    return seconds;
}

BENCH_TOPIC(noise) {
    const char *const kinds[] = {"value", "Perlin", "simplex"};
    side reference = {.samples = bench_allocate(SAMPLES, sizeof(float))};
    side tuned = {.samples = bench_allocate(SAMPLES, sizeof(float)), .other = &reference};
    reference.other = &tuned;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        karst_noise_desc desc = karst_noise_defaults();
        desc.kind = (karst_noise_kind)kind;
        BENCH_OK(karst_octave_sum_init(&tuned.sum, &desc));
        reference.sum = tuned.sum;
        reference.sum.simd = SIMD_NONE;
        bench_contender sides[] = {{time_round, &reference, 0}, {time_round, &tuned, 0}};
        bench_alternate(sides, 2, ROUNDS);
        char name[64];
        (void)snprintf(name, sizeof name, "%s noise", kinds[kind]);
        bench_row(name, SAMPLES / sides[1].seconds / 1e6, "M samples/s", bench_no_target());
        (void)snprintf(name, sizeof name, "%s noise, over its reference", kinds[kind]);
        bench_row(name, sides[0].seconds / sides[1].seconds, "x", bench_no_target());
    }
    bench_absent_peer("each kind, over FastNoise2", bench_at_least(1));
    free(reference.samples);
    free(tuned.samples);
}
