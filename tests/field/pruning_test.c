// Bounds hold, and pruning changes no bit, on seeded random programs.
#include "field/programs.h"
#include "support/test.h"

#include "base/hash.h"

#include <fenv.h>
#include <math.h>

enum { POINTS = 64, SIDE = 27, SAMPLES = SIDE * SIDE * SIDE };

typedef struct probe {
    float values[POINTS], gradients[3 * POINTS];
    uint16_t materials[POINTS];
} probe;

static karst_field *field_number(uint64_t seed) {
    return random_field(seed % 2 ? random_shape : random_formula, seed, 4);
}

// A box of any size near the origin, with its corners and some points inside it.
static karst_field_region random_region(uint64_t *seed, karst_int3 origin, float *offsets) {
    karst_field_region region;
    const double base[3] = {origin.x, origin.y, origin.z};
    double scale = ldexp(1, random_between(seed, -7, 3));
    for (int axis = 0; axis < 3; axis++) {
        double low = random_size(seed, -20, 20);
        double size = scale * random_between(seed, 0, 4);
        region.min[axis] = base[axis] + low;
        region.max[axis] = base[axis] + low + size;
        for (int i = 0; i < POINTS; i++) {
            double share = i < 8 ? i >> axis & 1 : random_size(seed, 0, 1);
            offsets[3 * i + axis] = (float)(low + size * share);
        }
    }
    return region;
}

static probe sample(const karst_field *field, karst_int3 origin, const float *offsets) {
    probe found;
    assert_ok(karst_field_sample(field, origin, offsets, POINTS, found.values, found.gradients,
                                 found.materials));
    return found;
}

static void check_range(const probe *found, karst_field_range range) {
    for (size_t i = 0; i < POINTS; i++) {
        const float *slope = &found->gradients[3 * i];
        assert_true((float)range.low <= found->values[i] && found->values[i] <= (float)range.high);
        double length = hypotf(hypotf(slope[0], slope[1]), slope[2]);
        assert_true(length <= range.lipschitz * 1.00001 + 1e-9 ||
                    range.lipschitz == KARST_FIELD_FAR);
    }
}

TEST(bounds_hold_and_specialising_changes_no_bit) {
    size_t whole_bytes = 0;
    size_t special_bytes = 0;
    for (uint64_t number = 0; number < 600; number++) {
        karst_field *field = field_number(number);
        uint64_t seed = number;
        for (int round = 0; field && round < 8; round++) {
            karst_int3 origin = {round == 0 ? 1 << 30 : 0, 0, round == 1 ? -(1 << 29) : 0};
            float offsets[3 * POINTS];
            karst_field_region region = random_region(&seed, origin, offsets);
            karst_field_range range;
            karst_field *special;
            assert_ok(karst_field_bound(field, &region, &range));
            assert_ok(karst_field_specialise(field, &region, &special));
            probe whole = sample(field, origin, offsets);
            probe pruned = sample(special, origin, offsets);
            check_range(&whole, range);
            assert_memory_equal(&whole, &pruned, sizeof whole);
            size_t size;
            karst_field_bytes(field, &size);
            whole_bytes += size;
            karst_field_bytes(special, &size);
            special_bytes += size;
            karst_field_release(special);
        }
        karst_field_release(field);
    }
    assert_true(2 * special_bytes < whole_bytes);
}

typedef struct block {
    float values[SAMPLES];
    uint16_t materials[SAMPLES];
} block;

static karst_field_grid test_grid(void) {
    karst_field_grid grid = karst_field_grid_defaults();
    grid.origin = (karst_int3){-13, -9, -20};
    grid.count = (karst_int3){SIDE, SIDE, SIDE};
    grid.step = 1.25;
    return grid;
}

TEST(a_pruned_grid_has_the_bits_of_an_exhaustive_one) {
    static block blocks[2];
    for (uint64_t number = 0; number < 80; number++) {
        karst_field *field = field_number(number);
        karst_field_grid grid = test_grid();
        grid.band = number % 4 < 3 ? 2 : grid.band;
        for (int i = 0; field && i < 2; i++) {
            grid.is_exhaustive = i;
            assert_ok(karst_field_fill(field, &grid, blocks[i].values, blocks[i].materials));
        }
        assert_memory_equal(&blocks[0], &blocks[1], sizeof(block));
        karst_field_release(field);
    }
}

TEST(a_grid_has_the_bits_of_its_points) {
    static block filled;
    karst_field_grid grid = test_grid();
    for (uint64_t number = 0; number < 30; number++) {
        karst_field *field = field_number(number);
        if (!field) {
            continue;
        }
        assert_ok(karst_field_fill(field, &grid, filled.values, filled.materials));
        for (int32_t i = 0; i < SAMPLES; i += 97) {
            const int32_t at[3] = {i % SIDE - 13, i / SIDE % SIDE - 9, i / (SIDE * SIDE) - 20};
            const float offset[3] = {1.25F * (float)at[0] + 0.5F - 100, 1.25F * (float)at[1] + 0.5F,
                                     1.25F * (float)at[2] + 0.5F + 7};
            float value;
            uint16_t material;
            assert_ok(karst_field_sample(field, (karst_int3){100, 0, -7}, offset, 1, &value, NULL,
                                         &material));
            assert_memory_equal(&value, &filled.values[i], sizeof value);
            assert_int_equal(filled.materials[i], value > 0 ? 0 : material);
        }
        karst_field_release(field);
    }
}

TEST(the_extent_holds_all_that_is_solid) {
    static block filled;
    karst_field_grid grid = test_grid();
    grid.step = 3;
    int finite = 0;
    for (uint64_t number = 0; number < 24; number++) {
        karst_field *field = random_field(random_shape, number, 2);
        karst_field_region extent;
        assert_ok(karst_field_extent(field, &extent));
        assert_ok(karst_field_fill(field, &grid, filled.values, NULL));
        for (int32_t i = 0; i < SAMPLES; i++) {
            const int32_t at[3] = {i % SIDE - 13, i / SIDE % SIDE - 9, i / (SIDE * SIDE) - 20};
            for (int axis = 0; filled.values[i] <= 0 && axis < 3; axis++) {
                double position = 3 * at[axis] + 0.5;
                assert_true(extent.min[axis] <= position && position <= extent.max[axis]);
            }
        }
        finite += extent.max[0] - extent.min[0] < 100;
        karst_field_release(field);
    }
    assert_true(finite >= 6);
}

// Of the bytes of many fields, and of their values, gradients and materials.
static uint64_t hash_of_everything(void) {
    uint64_t hash = 0;
    for (uint64_t number = 0; number < 100; number++) {
        karst_field *field = field_number(number);
        if (field) {
            uint64_t seed = number;
            float offsets[3 * POINTS];
            for (size_t i = 0; i < COUNT_OF(offsets); i++) {
                offsets[i] = (float)random_size(&seed, -30, 30);
            }
            probe found = sample(field, (karst_int3){number % 5 ? 0 : -(1 << 30), 0, 0}, offsets);
            hash = hash_bytes(hash ^ karst_field_hash(field), &found, sizeof found);
        }
        karst_field_release(field);
    }
    return hash;
}

TEST(fields_are_pinned_whatever_the_rounding_mode) {
    const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(fesetround(modes[i]), 0);
        assert_int_equal(hash_of_everything(), 0x03385B1508B033F8U);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_hold_and_specialising_changes_no_bit),
        cmocka_unit_test(a_pruned_grid_has_the_bits_of_an_exhaustive_one),
        cmocka_unit_test(a_grid_has_the_bits_of_its_points),
        cmocka_unit_test(the_extent_holds_all_that_is_solid),
        cmocka_unit_test(fields_are_pinned_whatever_the_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
