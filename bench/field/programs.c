// Field programs on one thread: the interpreter beside its reference and beside the same formula in
// plain C, and what pruning saves.
#include "field/programs.h"
#include "base/box.h"
#include "field/field.h"
#include "harness/bench.h"

#include <karst/format.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EDGE = 128, SAMPLES = EDGE * EDGE * EDGE, ROUNDS = 5 };

static const char gyroid[] =
    "max(sqrt(x*x + y*y + z*z) - 0.9,\n"
    "abs(sin(9*x)*cos(9*y) + sin(9*y)*cos(9*z) + sin(9*z)*cos(9*x)) / 9 - 0.04)";

static const char hills[] = "smooth_subtract(height(70 * noise2(420, 4)) + 7 * noise(36, 2),\n"
                            "repeat(length(y + 30, z) - 13, 0, 0, 90), 10)";

typedef struct side {
    karst_field *field;
    karst_field_grid grid;
    float *values;
} side;

static double time_fill(void *context, int round) {
    (void)round;
    side *contender = context;
    double start = bench_now();
    BENCH_OK(karst_field_fill(contender->field, &contender->grid, contender->values, NULL));
    return bench_now() - start;
}

// As a game would write it without fields: floats, and the C library's sines at each sample.
static double time_gyroid_in_c(void *context, int round) {
    (void)round;
    side *contender = context;
    float *value = contender->values;
    double start = bench_now();
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), EDGE)) {
        float x = (float)grid_position(&contender->grid, 0, at.x);
        float y = (float)grid_position(&contender->grid, 1, at.y);
        float z = (float)grid_position(&contender->grid, 2, at.z);
        float sum =
            sinf(9 * x) * cosf(9 * y) + sinf(9 * y) * cosf(9 * z) + sinf(9 * z) * cosf(9 * x);
        *value++ = fmaxf(sqrtf(x * x + y * y + z * z) - 0.9F, fabsf(sum) / 9 - 0.04F);
    }
    return bench_now() - start;
}

static karst_field *parse(const char *text) {
    karst_field *field;
    BENCH_OK(karst_field_parse(text, strlen(text), "benchmark", NULL, &field));
    return field;
}

static karst_term scattered_shapes(karst_field_builder *builder, uint64_t *seed, int count) {
    karst_term whole = karst_field_sphere(builder, 5);
    for (int i = 1; i < count; i++) {
        karst_term shape = i % 2 ? random_call(builder, seed, "sphere", NULL, 0, 1, 2, 6)
                                 : random_call(builder, seed, "box", NULL, 0, 3, 2, 6);
        whole = karst_field_union(builder, whole,
                                  random_call(builder, seed, "move", &shape, 1, 3, -60, 60), 2);
    }
    return whole;
}

static void report(const char *program, const char *what, double value, const char *unit) {
    char name[96];
    (void)snprintf(name, sizeof name, "%s, %s", program, what);
    bench_row(name, value, unit, bench_no_target());
}

// Takes the field over. The gyroid also meets the reference and plain C.
static void measure(const char *name, karst_field *field, double step, bool is_gyroid) {
    enum { EXHAUSTIVE, PRUNED, REFERENCE, PLAIN_C, SIDES };
    side sides[SIDES];
    bench_contender contenders[SIDES];
    for (int i = 0; i < SIDES; i++) {
        sides[i] =
            (side){NULL, karst_field_grid_defaults(), bench_allocate(SAMPLES, sizeof(float))};
        BENCH_OK(karst_field_decode(field->bytes.items, field->bytes.count, NULL, &sides[i].field));
        karst_field_grid *grid = &sides[i].grid;
        grid->origin = int3_splat(-EDGE / 2);
        grid->count = int3_splat(EDGE);
        grid->offset[0] = grid->offset[1] = grid->offset[2] = step / 2;
        grid->step = step;
        grid->reach = 1;
        grid->is_exhaustive = i != PRUNED;
        contenders[i] =
            (bench_contender){i == PLAIN_C ? time_gyroid_in_c : time_fill, &sides[i], 0};
    }
    sides[REFERENCE].field->tape.simd = SIMD_NONE;
    bench_alternate(contenders, is_gyroid ? SIDES : REFERENCE, ROUNDS);
    for (size_t i = 0; i < SAMPLES; i++) {
        float exact = sides[EXHAUSTIVE].values[i];
        float pruned = sides[PRUNED].values[i];
        BENCH_CHECK(pruned == exact ||
                        pruned == (exact > 0 ? 1.0F : -1.0F) * sides[PRUNED].grid.band,
                    "pruning changed a sample");
        BENCH_CHECK(!is_gyroid || (sides[REFERENCE].values[i] == exact &&
                                   fabsf(sides[PLAIN_C].values[i] - exact) < 1e-5F),
                    "the gyroids differ");
    }
    double seconds = contenders[EXHAUSTIVE].seconds;
    report(name, "every sample", SAMPLES / seconds / 1e6, "M samples/s");
    report(name, "time of an instruction", seconds / SAMPLES / field->tape.count * 1e9, "ns");
    report(name, "pruned over every sample", seconds / contenders[PRUNED].seconds, "x");
    if (is_gyroid) {
        report(name, "over the reference", contenders[REFERENCE].seconds / seconds, "x");
        report(name, "over plain C", contenders[PLAIN_C].seconds / seconds, "x");
    }
    for (int i = 0; i < SIDES; i++) {
        karst_field_release(sides[i].field);
        free(sides[i].values);
    }
    karst_field_release(field);
}

BENCH_TOPIC(programs) {
    measure("gyroid ball", parse(gyroid), 2.0 / EDGE, true);
    measure("hills with tunnels", parse(hills), 1, false);
    measure("100 blended shapes", random_field(scattered_shapes, 1, 100), 1, false);
}
