// Seeded random fields, for tests and benchmarks.
#ifndef KARST_TESTS_FIELD_PROGRAMS_H
#define KARST_TESTS_FIELD_PROGRAMS_H

#include "support/random.h"

#include <karst/field.h>

// A multiple of 1/64, so that it is the same number on every machine.
static inline double random_size(uint64_t *seed, int32_t low, int32_t high) {
    return random_between(seed, 64 * low, 64 * high) / 64.0;
}

// Calls a function on some terms, and then on `count` numbers from `low` to `high`.
static inline karst_term random_call(karst_field_builder *builder, uint64_t *seed, const char *name,
                                     const karst_term *terms, size_t term_count, size_t count,
                                     int32_t low, int32_t high) {
    double numbers[8];
    for (size_t i = 0; i < count; i++) {
        numbers[i] = random_size(seed, low, high);
    }
    return karst_field_call(builder, name, terms, term_count, numbers, count);
}

static inline karst_term random_primitive(karst_field_builder *builder, uint64_t *seed) {
    static const struct {
        const char *name;
        size_t count;
    } shapes[] = {{"sphere", 1}, {"box", 3},   {"capsule", 7}, {"cylinder", 2},
                  {"torus", 2},  {"plane", 4}, {"gyroid", 2}};
    static const char *const materials[] = {"rock", "ore", "crystal"};
    int32_t kind = random_between(seed, 0, 6);
    karst_term shape =
        random_call(builder, seed, shapes[kind].name, NULL, 0, shapes[kind].count, 2, 12);
    shape = random_call(builder, seed, "move", &shape, 1, 3, -14, 14);
    return karst_field_paint(builder, shape, NULL, materials[random_between(seed, 0, 2)]);
}

// Shapes, blends, transforms and noise, within about 25 of the origin.
static inline karst_term random_shape(karst_field_builder *builder, uint64_t *seed, int depth) {
    static const char *const blends[] = {"smooth_union", "smooth_subtract", "smooth_intersect"};
    static const char *const turns[] = {"rotate_x", "rotate_y", "rotate_z"};
    static const char *const noises[] = {"noise", "noise2", "ridges"};
    if (depth == 0) {
        return random_primitive(builder, seed);
    }
    karst_term parts[2] = {random_shape(builder, seed, depth - 1)};
    int32_t which = random_between(seed, 0, 2);
    int32_t kind = random_between(seed, 0, 7);
    if (kind == 0) {
        return random_call(builder, seed, turns[which], parts, 1, 1, 0, 360);
    }
    if (kind == 1) {
        const double numbers[] = {random_size(seed, 5, 40), 2, depth};
        parts[1] = karst_field_call(builder, noises[which], NULL, 0, numbers, 3);
        parts[1] = random_call(builder, seed, "*", &parts[1], 1, 1, 1, 6);
        return karst_field_call(builder, "+", parts, 2, NULL, 0);
    }
    parts[1] = random_shape(builder, seed, depth - 1);
    return random_call(builder, seed, blends[kind < 4 ? 0 : which], parts, 2, 1, 0, kind % 2 * 4);
}

// Any arithmetic at all, with poles, jumps and overflows. It may fail to compile.
static inline karst_term random_formula(karst_field_builder *builder, uint64_t *seed, int depth) {
    static const struct {
        const char *name;
        size_t terms, numbers;
    } functions[] = {{"x", 0, 0},
                     {"y", 0, 0},
                     {"z", 0, 0},
                     {"noise", 0, 1},
                     {"abs", 1, 0},
                     {"sqrt", 1, 0},
                     {"sin", 1, 0},
                     {"cos", 1, 0},
                     {"+", 1, 1},
                     {"*", 1, 1},
                     {"/", 1, 1},
                     {"repeat", 1, 3},
                     {"+", 2, 0},
                     {"-", 2, 0},
                     {"*", 2, 0},
                     {"/", 2, 0},
                     {"min", 2, 0},
                     {"max", 2, 0},
                     {"length", 3, 0},
                     {"select", 3, 0},
                     {"smooth_union", 2, 1},
                     {"ridges2", 1, 0},
                     {"smooth_intersect", 2, 1}};
    int32_t kind = depth == 0 ? random_between(seed, 0, 3) : random_between(seed, 4, 22);
    karst_term terms[3];
    for (size_t i = 0; depth > 0 && i < functions[kind].terms; i++) {
        terms[i] = random_formula(builder, seed, random_between(seed, (depth - 1) / 2, depth - 1));
    }
    return random_call(builder, seed, functions[kind].name, terms, functions[kind].terms,
                       functions[kind].numbers, 1, 9);
}

typedef karst_term random_program(karst_field_builder *builder, uint64_t *seed, int depth);

// NULL if it does not compile.
static inline karst_field *random_field(random_program *program, uint64_t seed, int depth) {
    karst_field_builder *builder = NULL;
    karst_field *field = NULL;
    if (karst_field_builder_create(NULL, &builder) == KARST_OK) {
        (void)karst_field_compile(builder, program(builder, &seed, depth), &field);
    }
    karst_field_builder_destroy(builder);
    return field;
}

#endif
