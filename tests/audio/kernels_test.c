// The kernels against their definitions, and the tuned ones against the plain.
#include "audio/studio.h"
#include "audio/tone.h"

static void fill(float *values, size_t count, uint64_t *random) {
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)random_between(random, -1000, 1000) / 1000;
    }
}

TEST(the_transform_is_fouriers_and_comes_back) {
    const karst_audio_kernels kernels = karst_audio_kernels_best();
    karst_twiddles twiddles = {0};
    karst_twiddles_init(&twiddles);
    karst_spectrum signal, spectrum;
    uint64_t random = 1;
    fill(signal.real, BINS, &random);
    fill(signal.imaginary, BINS, &random);
    kernels.transform(&twiddles, signal.real, signal.imaginary, &spectrum);
    for (size_t k = 0; k < BINS; k++) {
        double real = 0;
        for (size_t n = 0; n < BINS; n++) {
            double angle = 2 * PI * (double)(k * n) / BINS;
            real += signal.real[n] * cos(angle) + signal.imaginary[n] * sin(angle);
        }
        assert_near(spectrum.real[k % 4 * 64 + k / 4], real, 1e-4);
    }
    kernels.transform_back(&twiddles, &spectrum);
    for (size_t n = 0; n < BINS; n++) {
        assert_near(spectrum.real[n] / BINS, signal.real[n], 1e-6);
        assert_near(spectrum.imaginary[n] / BINS, signal.imaginary[n], 1e-6);
    }
}

TEST(a_gliding_tap_reads_a_sine_at_its_delay) {
    float signal[QUANTUM + 2 * TAP_REACH];
    for (size_t i = 0; i < COUNT_OF(signal); i++) {
        signal[i] = (float)sin(0.13 * ((double)i - TAP_REACH));
    }
    for (int slope = -64; slope <= 64; slope += 8) {
        float sum[QUANTUM] = {0};
        const karst_curve delay = {0.7, (float)slope, (float)-slope / 4}, gain = {1, -0.5F, 0.25F};
        karst_audio_kernels_best().add_delayed(sum, signal + TAP_REACH, delay, gain);
        for (size_t i = 0; i < QUANTUM; i++) {
            double t = (double)i / QUANTUM, late = 0.7 + t * slope * (1 - t / 4);
            assert_near(sum[i], (1 - t / 2 + t * t / 4) * sin(0.13 * ((double)i - late)), 1e-4);
        }
    }
}

typedef struct bench {
    float rows[TAIL_LINES][QUANTUM], more[TAIL_LINES][QUANTUM];
    karst_shelves shelves;
    karst_spectrum spectra[2];
} bench;

static void run_all(karst_audio_kernels kernels, bench *data) {
    uint64_t random = 2;
    fill((float *)data, sizeof *data / sizeof(float), &random);
    karst_twiddles twiddles = {0};
    karst_twiddles_init(&twiddles);
    const karst_crossovers crossovers = karst_crossovers_at(RATE);
    float *long_signal = (float *)data->more + QUANTUM, *signals[LANES];
    for (size_t i = 0; i < LANES; i++) {
        signals[i] = data->rows[LANES + i];
    }
    kernels.add(data->rows[0], long_signal, (karst_curve){0.3, 0.2F, -0.1F});
    kernels.add(data->rows[1], long_signal, curve_steady(0.3));
    kernels.add_delayed(data->rows[2], long_signal, (karst_curve){0.3, -9, 2}, curve_steady(2));
    kernels.resample(data->rows[3], long_signal, (karst_curve){0.4, 350, 9});
    kernels.shelve(&data->shelves, &crossovers, signals, QUANTUM);
    kernels.transform(&twiddles, data->rows[4], data->rows[5], &data->spectra[0]);
    kernels.add_product(&data->spectra[1], &data->spectra[0], &twiddles.outer);
    kernels.transform_back(&twiddles, &data->spectra[1]);
    kernels.scatter((float *)data->more, (float *)data->rows, data->rows[0], QUANTUM);
}

TEST(the_tuned_kernels_give_the_plain_ones_bits) {
    static bench plain, best;
    run_all(karst_audio_kernels_plain(), &plain);
    run_all(karst_audio_kernels_best(), &best);
    assert_memory_equal(&plain, &best, sizeof plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_transform_is_fouriers_and_comes_back),
        cmocka_unit_test(a_gliding_tap_reads_a_sine_at_its_delay),
        cmocka_unit_test(the_tuned_kernels_give_the_plain_ones_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
