// Noise, against the textbook sums in double precision and against its own promises.
#include "base/box.h"
#include "base/hash.h"
#include "field/noise.h"
#include "support/denormals.h"
#include "support/test.h"

#include <fenv.h>
#include <math.h>

enum { VARIANTS = 6, LIMIT = KARST_COORDINATE_LIMIT };

// Each kind, in two and in three dimensions.
static karst_noise_desc variant(uint32_t index) {
    karst_noise_desc desc = karst_noise_defaults();
    desc.kind = (karst_noise_kind)(index % 3);
    desc.dimensions = 2 + index / 3 % 2;
    desc.seed = index;
    return desc;
}

static karst_noise *create(karst_noise_desc desc) {
    karst_noise *noise = NULL;
    assert_ok(karst_noise_create(&desc, NULL, &noise));
    return noise;
}

static float *fill(const karst_noise *noise, karst_noise_grid grid) {
    float *samples = malloc(box_volume((karst_box){.max = grid.count}) * sizeof *samples);
    assert_ok(karst_noise_fill(noise, &grid, samples));
    return samples;
}

static double model_fade(double offset) {
    double t = fmax(1 - fabs(offset), 0);
    return 6 * pow(t, 5) - 15 * pow(t, 4) + 10 * pow(t, 3);
}

// What one lattice point adds. `d` is the way from it to the sample, in lattice coordinates.
static double model_share(const karst_octave *octave, const int64_t point[3], double d[3]) {
    bool is_flat = octave->is_flat;
    uint32_t bits = ((uint32_t)point[0] * LATTICE_X ^ (uint32_t)point[1] * LATTICE_Y ^
                     (uint32_t)point[2] * LATTICE_Z) *
                    NOISE_SCRAMBLE;
    double weight = model_fade(d[0]) * model_fade(d[1]) * model_fade(d[2]);
    if (octave->kind == KARST_NOISE_VALUE) {
        return weight * (int32_t)bits;
    }
    if (octave->kind == KARST_NOISE_SIMPLEX) {
        int phases = is_flat ? 2 : 3;
        double unskew = is_flat ? 0 : (d[1] + d[2]) * (3 - sqrt(3)) / 6;
        d[0] = (d[0] - (double)((point[1] + point[2]) % phases) / phases) *
               sqrt(is_flat ? 2.0 / 3 : 0.75);
        d[1] -= unskew;
        d[2] = is_flat ? d[2] * sqrt(0.5) : d[2] - unskew;
        weight = pow(fmax(0.5 - d[0] * d[0] - d[1] * d[1] - d[2] * d[2], 0), 4);
    }
    const double way[3] = {d[0], is_flat ? d[2] : d[1], d[2]};
    double rise = 0;
    for (int axis = 0; axis < 3; axis++) {
        rise += way[axis] * karst_noise_slopes[is_flat][axis][bits >> 28 & 7];
    }
    return weight * (bits >> 31 ? -rise : rise);
}

// Adds up every lattice point within two cells, with no search and no sharing.
static double model_octave(const karst_octave *octave, double x, double y, double z) {
    double at[3] = {x, y, z};
    if (octave->kind == KARST_NOISE_SIMPLEX) {
        double skew = (y + z) * (sqrt(3) - 1) / 2;
        at[0] /= sqrt(octave->is_flat ? 2.0 / 3 : 0.75);
        at[1] += skew;
        at[2] = octave->is_flat ? z * sqrt(2) : z + skew;
    }
    int64_t whole[3];
    for (int axis = 0; axis < 3; axis++) {
        whole[axis] = (int64_t)(octave->shifts[axis] >> NOISE_CELL_BITS);
        at[axis] += cell_fraction(octave->shifts[axis]);
    }
    karst_box near = box_cube(int3_splat(-2), 5);
    if (octave->is_flat) {
        whole[1] = near.min.y = 0;
        near.max.y = 1;
        at[1] = 0;
    }
    double sum = 0;
    FOR_EACH_IN_BOX (step, near) {
        const double cell[3] = {floor(at[0]) + step.x, floor(at[1]) + step.y,
                                floor(at[2]) + step.z};
        int64_t point[3];
        double d[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = whole[axis] + (int64_t)cell[axis];
            d[axis] = at[axis] - cell[axis];
        }
        sum += model_share(octave, point, d);
    }
    return sum;
}

TEST(samples_match_the_plain_sum_over_lattice_points) {
    uint64_t random = 1;
    for (uint32_t round = 0; round < 2 * VARIANTS; round++) {
        karst_noise_desc desc = variant(round);
        karst_octave_sum unit;
        assert_ok(karst_octave_sum_init(&unit, &desc));
        desc.sum = round < VARIANTS ? KARST_NOISE_FRACTAL : KARST_NOISE_RIDGED;
        desc.octaves = 2;
        desc.lacunarity = 2.5F;
        desc.gain = 0.25F;
        karst_octave_sum sum;
        assert_ok(karst_octave_sum_init(&sum, &desc));
        karst_noise *noise = create(desc);
        for (int sample = 0; sample < 150; sample++) {
            float at[3];
            for (int axis = 0; axis < 3; axis++) {
                at[axis] = (float)random_between(&random, -99999, 99999) / 100;
            }
            double expected = 0;
            for (int index = 0; index < 2; index++) {
                double f = index == 0 ? 1 / 16.0 : 2.5 / 16;
                double value = unit.octaves[0].gain *
                               model_octave(&sum.octaves[index], at[0] * f, at[1] * f, at[2] * f);
                expected += (index == 0 ? 0.8 : 0.2) *
                            (desc.sum == KARST_NOISE_RIDGED ? 1 - 2 * fabs(value) : value);
            }
            float got = karst_noise_at(noise, int3_splat(0), at[0], at[1], at[2]);
            assert_true(fabs(got - expected) < 5e-5);
        }
        karst_noise_destroy(noise);
    }
}

// Single samples always come from the reference kernel.
TEST(grids_have_the_bits_of_single_samples_from_another_origin) {
    const float frequencies[] = {0.0625F, 0.003F, 0.41F, 7.3F};
    uint64_t random = 2;
    for (uint32_t round = 0; round < 20 * VARIANTS; round++) {
        karst_noise_desc desc = variant(round);
        desc.frequency = frequencies[random_next(&random) % 4];
        desc.octaves = (uint32_t)random_between(&random, 1, 3);
        desc.sum = (karst_noise_sum)(random_next(&random) % 2);
        karst_noise *noise = create(desc);
        int32_t far = round % 5 == 0 ? LIMIT : random_between(&random, 0, 9);
        karst_int3 count = {random_between(&random, 1, round % 7 ? 40 : 300), 5, 7};
        karst_noise_grid grid = karst_noise_grid_from((karst_int3){far, -far, far}, count, 1.25F);
        grid.offset[0] = -7.5F;
        grid.step[2] = -3;
        float *samples = fill(noise, grid);
        const float *next = samples;
        FOR_EACH_IN_BOX (at, ((karst_box){.max = count})) {
            float single = karst_noise_at(noise, (karst_int3){far - 100, 3 - far, far - 3 * at.z},
                                          92.5F + 1.25F * (float)at.x, 1.25F * (float)at.y - 3, 0);
            assert_memory_equal(next++, &single, sizeof single);
        }
        free(samples);
        karst_noise_destroy(noise);
    }
}

TEST(noise_at_the_limits_is_as_smooth_as_at_the_origin) {
    for (uint32_t round = 0; round < 3 * VARIANTS; round++) {
        karst_noise *noise = create(variant(round));
        karst_int3 origin = int3_splat(((int32_t)round / VARIANTS - 1) * LIMIT);
        for (int axis = 0; axis < 3; axis += 2) {
            karst_int3 count = axis == 0 ? (karst_int3){4000, 1, 1} : (karst_int3){1, 1, 4000};
            karst_noise_grid grid = karst_noise_grid_from(origin, count, 1.0F / 16);
            grid.offset[axis] = -100;
            float *samples = fill(noise, grid);
            int changes = 0;
            for (int i = 2; i < 4000; i++) {
                assert_true(fabsf(samples[i] - 2 * samples[i - 1] + samples[i - 2]) < 0.002F);
                changes += samples[i] != samples[i - 1];
            }
            assert_true(changes > 3950);
            free(samples);
        }
        karst_noise_destroy(noise);
    }
}

static double mean_product(const float *a, const float *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum / (double)count;
}

TEST(noise_uses_its_range_and_is_unrelated_across_cells_and_seeds) {
    enum { EDGE = 256, COUNT = EDGE * EDGE };
    for (uint32_t index = 0; index < VARIANTS; index++) {
        karst_noise_desc desc = variant(index);
        karst_noise *noise = create(desc);
        desc.seed++;
        karst_noise *other = create(desc);
        karst_noise_grid grid =
            karst_noise_grid_from(int3_splat(-99), (karst_int3){EDGE, 1, EDGE}, 33.13F);
        float *samples = fill(noise, grid);
        float *others = fill(other, grid);
        float widest = 0;
        for (size_t i = 0; i < COUNT; i++) {
            widest = fmaxf(widest, fabsf(samples[i]));
        }
        assert_true(widest > 0.7F && widest <= 1);
        double bound = 0.03 * mean_product(samples, samples, COUNT);
        assert_true(fabs(mean_product(samples, others, COUNT)) < bound);
        const size_t lags[] = {1, 2, EDGE - 1, EDGE, EDGE + 1};
        for (size_t i = 0; i < COUNT_OF(lags); i++) {
            assert_true(fabs(mean_product(samples, samples + lags[i], COUNT - lags[i])) < bound);
        }
        free(samples);
        free(others);
        karst_noise_destroy(noise);
        karst_noise_destroy(other);
    }
}

static uint64_t hash_variant(uint32_t index) {
    karst_noise_desc desc = variant(index);
    desc.sum = (karst_noise_sum)(index % 2);
    desc.frequency = 0.013F;
    desc.octaves = 6;
    desc.lacunarity = 2.1F;
    desc.gain = index < 3 ? 0.55F : 1e-8F; // The last octave's weight is then a denormal.
    karst_noise *noise = create(desc);
    karst_int3 count = {37, 11, 13};
    float *samples = fill(noise, karst_noise_grid_from((karst_int3){-9, LIMIT, 5}, count, 2.7F));
    samples[0] = karst_noise_at(noise, int3_splat(-LIMIT), 0.1F, 0.2F, 0.3F);
    uint64_t hash = hash_bytes(0, samples, 37 * 11 * 13 * sizeof *samples);
    free(samples);
    karst_noise_destroy(noise);
    return hash;
}

TEST(noise_keeps_its_pinned_hashes_in_every_floating_point_mode) {
    const uint64_t pinned[VARIANTS] = {0x21202B8FBBE7F488U, 0x1DF54E372D627A0FU,
                                       0x0A1F9EBDD2810520U, 0xEFD6EB95B004E7CEU,
                                       0x6064C8FB6A492496U, 0xAFCB2DEC7D1E5489U};
    const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        fesetround(modes[mode]);
        const bool flushes = flush_denormals(mode % 2 == 1);
        for (uint32_t index = 0; index < VARIANTS; index++) {
            assert_int_equal(hash_variant(index), pinned[index]);
        }
        assert_int_equal(denormals_are_flushed(), flushes);
        assert_int_equal(fegetround(), modes[mode]);
    }
    flush_denormals(false);
    fesetround(FE_TONEAREST);
}

TEST(bad_descriptions_are_refused) {
    karst_noise *noise = NULL;
    karst_noise_desc bad[8];
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        bad[i] = karst_noise_defaults();
    }
    bad[0].kind = (karst_noise_kind)3;
    bad[1].sum = (karst_noise_sum)-1;
    bad[2].dimensions = 4;
    bad[3].octaves = 17;
    bad[4].gain = NAN;
    bad[5].frequency = -1;
    bad[6].frequency = NAN;
    bad[7].octaves = 8;
    bad[7].lacunarity = 1000;
    const char *const words[] = {"kind", "sum",      "dimensions", "not 17",
                                 "gain", "octave 1", "octave 1",   "octave 4"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_fails(karst_noise_create(&bad[i], NULL, &noise),
                     i < 3 ? KARST_ERROR_ARGUMENT : KARST_ERROR_LIMIT, words[i]);
        assert_null(noise);
    }
}

TEST(bad_grids_are_refused_before_anything_is_written) {
    karst_noise *noise = create(karst_noise_defaults());
    float sample = 5;
    karst_noise_grid grid = karst_noise_grid_from(int3_splat(0), int3_splat(0), 1);
    assert_ok(karst_noise_fill(noise, &grid, &sample));
    grid.count = (karst_int3){1, -1, 1};
    assert_fails(karst_noise_fill(noise, &grid, &sample), KARST_ERROR_ARGUMENT, "along y");
    grid.count = int3_splat(1 << 22);
    assert_fails(karst_noise_fill(noise, &grid, &sample), KARST_ERROR_LIMIT, "2^31 samples");
    grid.count = int3_splat(1);
    grid.step[2] = INFINITY;
    assert_fails(karst_noise_fill(noise, &grid, &sample), KARST_ERROR_LIMIT, "along z");
    grid.origin.x = INT32_MIN;
    assert_fails(karst_noise_fill(noise, &grid, &sample), KARST_ERROR_LIMIT, "origin");
    assert_true(sample == 5);
    assert_true(isnan(karst_noise_at(noise, int3_splat(0), 0, 1e9F, 0)));
    assert_true(isnan(karst_noise_at(NULL, int3_splat(0), 0, 0, 0)));
    karst_noise_destroy(noise);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_match_the_plain_sum_over_lattice_points),
        cmocka_unit_test(grids_have_the_bits_of_single_samples_from_another_origin),
        cmocka_unit_test(noise_at_the_limits_is_as_smooth_as_at_the_origin),
        cmocka_unit_test(noise_uses_its_range_and_is_unrelated_across_cells_and_seeds),
        cmocka_unit_test(noise_keeps_its_pinned_hashes_in_every_floating_point_mode),
        cmocka_unit_test(bad_descriptions_are_refused),
        cmocka_unit_test(bad_grids_are_refused_before_anything_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
