// Random brush tapes, and blocks of their samples.
#ifndef KARST_TESTS_FIELD_TAPE_FIXTURE_H
#define KARST_TESTS_FIELD_TAPE_FIXTURE_H

#include "base/box.h"
#include "field/brush_tape.h"
#include "field/brushes.h"
#include "support/test.h"

enum { SIDE = 33, SAMPLES = SIDE * SIDE * SIDE, MOST_BRUSHES = 40 };

#define ALL_SAMPLES box_cube(int3_splat(0), SIDE)

typedef struct block {
    float values[SAMPLES];
    uint16_t materials[SAMPLES];
} block;

static inline uint64_t fill_grid(const karst_brush_tape *tape, karst_field_grid grid, block *into) {
    uint64_t evaluations;
    assert_ok(
        karst_brush_tape_fill_counting(tape, &grid, into->values, into->materials, &evaluations));
    return evaluations;
}

static inline uint64_t fill_block(const karst_brush_tape *tape, block *into) {
    return fill_grid(tape, cube_of_samples(int3_splat(0), SIDE), into);
}

static inline bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

static inline bool same_block(const block *a, const block *b) {
    return same_bits(a->values, b->values, sizeof a->values) &&
           same_bits(a->materials, b->materials, sizeof a->materials);
}

// Ground up to y = 16. Its materials are rock, ore and moss, whatever the brushes' order.
static inline karst_brush_tape *make_tape(const karst_brush *brushes, size_t count) {
    karst_field_builder *builder;
    karst_field *base;
    karst_brush_tape *tape;
    assert_ok(karst_field_builder_create(NULL, &builder));
    karst_term ground = karst_field_call(builder, "height", NULL, 0, (const double[]){16}, 1);
    karst_term corner = karst_field_sphere(builder, 6);
    ground = karst_field_paint(builder, ground, &corner, "ore");
    corner = karst_field_sphere(builder, 3);
    assert_ok(
        karst_field_compile(builder, karst_field_paint(builder, ground, &corner, "moss"), &base));
    karst_field_builder_destroy(builder);
    assert_ok(karst_brush_tape_create(base, NULL, &tape));
    karst_field_release(base);
    for (size_t i = 0; i < count; i++) {
        assert_ok(karst_brush_tape_push(tape, &brushes[i]));
    }
    return tape;
}

// A ring with a patch of moss, whose distances are `scale` times the true ones.
static inline karst_field *make_ring(double scale) {
    karst_field_builder *builder;
    karst_field *ring;
    assert_ok(karst_field_builder_create(NULL, &builder));
    karst_term shape = karst_field_call(builder, "torus", NULL, 0, (const double[]){6, 2.5}, 2);
    karst_term half = karst_field_call(builder, "x", NULL, 0, NULL, 0);
    shape = karst_field_call(builder, "*", &shape, 1, &scale, 1);
    assert_ok(
        karst_field_compile(builder, karst_field_paint(builder, shape, &half, "moss"), &ring));
    karst_field_builder_destroy(builder);
    return ring;
}

// Of every mode, with blends and depths on both sides of the band. `stamp` may be NULL.
static inline karst_brush random_brush(uint64_t *random, const karst_field *stamp) {
    static const char *const names[] = {NULL, "ore", "moss"};
    int32_t most = random_between(random, 0, 7) == 0 ? 20 : 7;
    karst_brush brush = scattered_brush(random, SIDE + 12, 1, most);
    brush.mode = random_between(random, 0, 4) == 0 ? KARST_BRUSH_SPRAY : brush.mode;
    brush.material = names[random_between(random, 0, 2)];
    brush.blend = random_between(random, 0, 1) ? (float)random_length(random, 0, 7) : 0;
    brush.depth = (float)random_length(random, 1, 7);
    if (stamp && random_between(random, 0, 5) == 0) {
        brush.shape = KARST_BRUSH_FIELD;
        brush.field = stamp;
    }
    // Whole numbers make ties and exact zeros.
    bool is_round = random_between(random, 0, 3) == 0;
    for (int axis = 0; axis < 3; axis++) {
        brush.position[axis] =
            (is_round ? floor(brush.position[axis]) + 0.5 : brush.position[axis]) - 6;
        brush.end[axis] -= 6;
        brush.half_sizes[axis] = is_round ? floor(brush.half_sizes[axis]) : brush.half_sizes[axis];
    }
    return brush;
}

static inline karst_brush_tape *random_tape(uint64_t seed, const karst_field *stamp,
                                            karst_brush brushes[MOST_BRUSHES]) {
    for (size_t i = 0; i < MOST_BRUSHES; i++) {
        brushes[i] = random_brush(&seed, stamp);
    }
    return make_tape(brushes, MOST_BRUSHES);
}

#endif
