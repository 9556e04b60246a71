// Fuzzes the readers of fields, as text and as bytes, and samples what they take in every way.
#include "field/field.h"
#include "fuzz/fuzz.h"

#include <karst/format.h>

#include <math.h>

static const char *const texts[] = {
    "r = sqrt(x*x + y*y + z*z) # A comment\nmax(r - 0.9, abs(sin(9*x)*cos(pi*y)) / 9 - 0.04)",
    "a = move(box(5, 3, 2) - 2, 0, 5, 0)\nb = rotate_x(cylinder(2, 4), 30)\n"
    "smooth_union(a, material(b, ore),\n  torus(4, 1), 1.5)\n",
    "ground = height(7 * noise2(30, 3, 1)) + ridges(9)\n"
    "paint(smooth_subtract(ground, shell(sphere(3), 1), 2), sin(y / 4) + 0.5, clay)",
    "at(repeat(length(x, z) - 1, 3, 0, 4), x + y^2, -y, clamp(z, -1, 1e2))",
    "intersect(scale(gyroid(4, 0.3), 2), capsule(0, 0, 0, 1, 2, 3, 4), plane(1, 1, 0, 2))",
    "select(x - 1, mix(y, noise(5, 2), 0.25), min(z, 1 / y, ridges2(3)))",
};

static uint8_t *put_field_text(uint8_t *out, uint64_t *random) {
    return put_text(out, ONE_OF(random, texts));
}

static uint8_t *put_field_bytes(uint8_t *out, uint64_t *random) {
    const char *text = ONE_OF(random, texts);
    karst_field *field;
    assert_ok(karst_field_parse(text, strlen(text), "seed", NULL, &field));
    size_t size;
    const uint8_t *bytes = karst_field_bytes(field, &size);
    out = put_bytes(out, bytes, size);
    karst_field_release(field);
    return out;
}

enum { SIDE = 9, SAMPLES = SIDE * SIDE * 2 };

typedef struct samples {
    float values[SAMPLES];
    uint16_t materials[SAMPLES];
} samples;

static void assert_samples(const karst_field *field, const karst_field_grid *grid,
                           const samples *expected) {
    samples got;
    assert_ok(karst_field_fill(field, grid, got.values, got.materials));
    assert_memory_equal(got.values, expected->values, sizeof got.values);
    assert_memory_equal(got.materials, expected->materials, sizeof got.materials);
}

// Its values are within its bounds, and the same whether it is pruned, specialised or neither.
static void assert_consistent(const karst_field *field, uint64_t random) {
    const int32_t origins[] = {-4, -4, 0, 40, -(1 << 20)};
    const double steps[] = {0.125, 1, 1, 64};
    karst_field_grid grid = karst_field_grid_defaults();
    int32_t origin = ONE_OF(&random, origins);
    grid.origin = (karst_int3){origin, origin, origin};
    grid.count = (karst_int3){SIDE, SIDE, 2};
    grid.step = ONE_OF(&random, steps);
    grid.is_exhaustive = true;
    samples whole;
    assert_ok(karst_field_fill(field, &grid, whole.values, whole.materials));

    double low = grid.offset[0] + origin * grid.step, high = low + (SIDE - 1) * grid.step;
    const karst_field_region region = {{low, low, low}, {high, high, low + grid.step}};
    karst_field_range range;
    assert_ok(karst_field_bound(field, &region, &range));
    for (size_t i = 0; i < SAMPLES; i++) {
        assert_true(whole.values[i] >= (float)range.low && whole.values[i] <= (float)range.high);
        assert_true(whole.materials[i] == 0 ||
                    karst_field_material_name(field, whole.materials[i]));
    }
    grid.is_exhaustive = false;
    assert_samples(field, &grid, &whole);
    karst_field *special;
    assert_ok(karst_field_specialise(field, &region, &special));
    assert_samples(special, &grid, &whole);
    karst_field_release(special);

    float value, gradient[3];
    assert_ok(karst_field_sample(field, grid.origin, (float[3]){0}, 1, &value, gradient, NULL));
    assert_true(isfinite(value) && isfinite(gradient[0] + gradient[1] + gradient[2]));
}

// A field has one encoding, so writing its tape must give the bytes that it was read from.
static void assert_canonical(const karst_field *field) {
    karst_field *again;
    assert_ok(karst_field_from_tape(field_heap(field), &field->tape, field->materials.items,
                                    field->materials.count, &again));
    assert_int_equal(karst_field_hash(again), karst_field_hash(field));
    karst_field_release(again);
    for (size_t i = 0; i < field->materials.count; i++) {
        assert_printable(field->materials.items[i].text);
    }
}

static karst_result use(karst_field *field) {
    assert_canonical(field);
    assert_consistent(field, karst_field_hash(field));
    karst_field_release(field);
    return KARST_OK;
}

static karst_result read_text(karst_reader input, const karst_allocator *allocator) {
    karst_field *field;
    TRY(karst_field_parse(input.next, input.left, "input", allocator, &field));
    return use(field);
}

static karst_result read_bytes(karst_reader input, const karst_allocator *allocator) {
    karst_field *field;
    TRY(karst_field_decode(input.next, input.left, allocator, &field));
    return use(field);
}

const fuzz_reader fuzz_readers[] = {
    {"text", put_field_text, read_text, 32, .seeds = 300,
     .words = "abs( sqrt( sin( cos( min( max( length( clamp( mix( select( sphere( box( capsule( "
              "cylinder( torus( plane( gyroid( height( shell( noise( noise2( ridges( ridges2( at( "
              "move( rotate_x( rotate_y( rotate_z( scale( repeat( union( intersect( subtract( "
              "smooth_union( smooth_intersect( smooth_subtract( material( paint( ) , = \n # x y z "
              "pi +x *y /z -z ^2 ^-3 ^0.5 *0 /0 *1e30 *1e-30 e300 e-300 1,5 \xC3\x97 \xC2\xB2"},
    {"bytes", put_field_bytes, read_bytes, 4, .seeds = 300},
    {0},
};
