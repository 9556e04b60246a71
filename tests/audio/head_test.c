// What reaches each ear, beside the SOFA file's own responses, and files that are damaged.
#include "audio/head.h"
#include "audio/studio.h"
#include "base/file.h"

#include <float.h>
#include <mysofa.h>

// In seconds: the shift at which the right ear's response is most like the left's, below 1.5 kHz.
static double lag_of(const float *left, const float *right, size_t stride, double rate) {
    enum { TONES = 9, FRAMES = 512 };
    double shifts[TONES], best = -INFINITY, lag = 0;
    for (size_t k = 0; k < TONES; k++) {
        double parts[2][2] = {{0}};
        for (size_t i = 0; i < 2 * FRAMES; i++) {
            size_t frame = i / 2;
            double angle = 2 * PI * (700 + 100 * (double)k) * (double)frame / rate;
            parts[i % 2][0] += (i % 2 ? right : left)[frame * stride] * cos(angle);
            parts[i % 2][1] += (i % 2 ? right : left)[frame * stride] * sin(angle);
        }
        shifts[k] = atan2(parts[1][1], parts[1][0]) - atan2(parts[0][1], parts[0][0]);
    }
    for (int micro = -1000; micro <= 1000; micro++) {
        double likeness = 0;
        for (size_t k = 0; k < TONES; k++) {
            likeness += cos(shifts[k] - 2 * PI * (700 + 100 * (double)k) * micro * 1e-6);
        }
        lag = likeness > best ? micro * 1e-6 : lag;
        best = fmax(best, likeness);
    }
    return lag;
}

// The mean of eight tones' dB over an octave, so that what colours both ears leaves their
// difference.
static double level_of(const float *samples, size_t stride, size_t count, double cycles) {
    double level = 0;
    for (int step = 0; step < 8; step++) {
        level +=
            2 * decibels(amplitude_of(samples, stride, count, cycles * pow(2, step / 8.0))) / 8;
    }
    return level;
}

static const float *responses_at(const struct MYSOFA_HRTF *file, int degrees_left) {
    size_t i = 0;
    while (file->SourcePosition.values[3 * i] != (float)degrees_left ||
           file->SourcePosition.values[3 * i + 1] != 0) {
        i++;
    }
    return file->DataIR.values + 2 * i * file->N;
}

TEST(each_ear_is_as_early_and_as_loud_as_in_the_file_at_any_rate) {
    int fault;
    struct MYSOFA_HRTF *file = mysofa_load(DEFAULT_HEAD, &fault);
    assert_non_null(file);
    const uint32_t rates[] = {22050, 48000, 96000};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        karst_mixer_desc desc = offline(NULL, KARST_HEADPHONES);
        desc.rate = rates[r];
        studio set = open_studio(desc);
        for (int left_of_ahead = 30; left_of_ahead < 360; left_of_ahead += 60) {
            // The source stays ahead in the world, and the listener turns away from it.
            stand(&set, at_metres(0, 0, 0), left_of_ahead * PI / 180);
            play(&set, clip((float[]){0.25F}, 1, rates[r], at_metres(0, 0, -1)));
            const size_t start = record(&set, 2048), n = file->N;
            const float *ours = set.pairs + 2 * start, *theirs = responses_at(file, left_of_ahead);
            double later = lag_of(ours, ours + 1, 2, rates[r]);
            assert_near(later, lag_of(theirs, theirs + n, 1, 44100), 20e-6);
            assert_true(left_of_ahead < 180 ? later > 150e-6 : later < -150e-6);
            for (int hertz = 1000; hertz <= 4000; hertz *= 2) {
                double our = (double)hertz / rates[r], their = hertz / 44100.0;
                assert_near(level_of(ours, 2, 512, our) - level_of(ours + 1, 2, 512, our),
                            level_of(theirs, 1, n, their) - level_of(theirs + n, 1, n, their),
                            rates[r] > 48000 ? 1.5 : 1);
            }
        }
        close_studio(&set);
    }
    mysofa_free(file);
}

TEST(a_files_own_delays_count_and_its_numbers_are_checked) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    float responses[2][2][4] = {{{1}, {0, 0, 1}}, {{1}, {1}}};
    const karst_measurements measured = {2,
                                         4,
                                         24000,
                                         (karst_vector[]){{-1, 0, 0}, {1, 0, 0}},
                                         responses[0][0],
                                         (float[]){3, 13, 20, 5},
                                         4};
    static karst_head head;
    assert_ok(karst_head_make(&head, &heap, &measured, 48000));
    const uint32_t *left = karst_head_bearing(&head, (karst_vector){-1, 0.5F, 0})->delays;
    const uint32_t *right = karst_head_bearing(&head, (karst_vector){1, 0, 3})->delays;
    assert_true(left[0] == 0 && left[1] == 24 && right[0] == 30 && right[1] == 0);
    karst_head_release(&head, &heap);
    responses[1][1][3] = NAN;
    assert_fails(karst_head_make(&head, &heap, &measured, 48000), KARST_ERROR_FORMAT, "samples");
    memset(responses, 0, sizeof responses);
    assert_fails(karst_head_make(&head, &heap, &measured, 48000), KARST_ERROR_FORMAT, "silent");
    karst_head_release(&head, &heap);
}

TEST(a_response_that_is_all_but_silent_has_no_onset) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    const float responses[2][2] = {{1, 0}, {0, FLT_TRUE_MIN}};
    const karst_measurements measured = {
        1, 2, RATE, (karst_vector[]){{1, 0, 0}}, responses[0], (float[]){0}, 1};
    static karst_head head;
    assert_ok(karst_head_make(&head, &heap, &measured, RATE));
    assert_int_equal(head.bearings[0].delays[1], 1); // From the left ear's onset to its frame 0.
    karst_head_release(&head, &heap);
}

TEST(one_direction_that_is_far_louder_than_the_rest_is_damage) {
    enum { COUNT = 24 };
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_vector places[COUNT];
    float responses[2 * COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        places[i] = (karst_vector){sinf((float)i * 0.26F), 0, cosf((float)i * 0.26F)};
        responses[2 * i] = responses[2 * i + 1] = i == 5 ? 100 : 1;
    }
    const karst_measurements measured = {COUNT, 1, RATE, places, responses, (float[]){0}, 1};
    static karst_head head;
    assert_fails(karst_head_make(&head, &heap, &measured, RATE), KARST_ERROR_FORMAT,
                 "above the mean");
    karst_head_release(&head, &heap);
}

TEST(a_damaged_sofa_file_is_named) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_bytes bytes = {0};
    assert_ok(karst_file_read(&heap, DEFAULT_HEAD, 1 << 24, &bytes));
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.head = "damaged.sofa";
    karst_mixer *mixer;
    const size_t lengths[] = {0, 7, 300, 20000, bytes.count / 2, bytes.count - 1};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        FILE *file = fopen(desc.head, "wb");
        assert_non_null(file);
        assert_true(fwrite(bytes.items, 1, lengths[i], file) == lengths[i] && fclose(file) == 0);
        assert_fails(karst_mixer_create(&desc, &mixer), KARST_ERROR_FORMAT, "damaged.sofa: ");
    }
    assert_int_equal(remove(desc.head), 0);
    assert_fails(karst_mixer_create(&desc, &mixer), KARST_ERROR_NO_FILE, "damaged.sofa");
    ARRAY_RELEASE(&heap, &bytes);
}

// The KEMAR file itself has 23 dB less at 100 Hz than at 3 kHz, and rock lets only low notes by.
TEST(headphones_are_as_loud_as_speakers_from_low_to_high) {
    enum { DIRECTIONS = 48, FRAMES = 1024 };
    const uint32_t rates[] = {8000, 22050, 48000, 96000};
    const double octaves[] = {40, 100, 200, 400, 1000, 2000, 4000};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        karst_mixer_desc desc = offline(NULL, KARST_HEADPHONES);
        desc.rate = rates[r];
        studio set = open_studio(desc);
        double means[COUNT_OF(octaves)] = {0};
        for (int i = 0; i < DIRECTIONS; i++) {
            const double y = 1 - (2.0 * i + 1) / DIRECTIONS, out = sqrt(1 - y * y);
            const karst_point at = at_metres(out * cos(2.4 * i), y, out * sin(2.4 * i));
            play(&set, clip((float[]){0.25F}, 1, rates[r], at));
            const size_t start = record(&set, FRAMES);
            for (size_t k = 0; k < 2 * COUNT_OF(octaves); k++) {
                // Over that of a pan to the middle.
                double level =
                    level_of(set.pairs + 2 * start + k % 2, 2, 256, octaves[k / 2] / rates[r]) -
                    decibels(0.5 * pow(2 * 0.25 / 256, 2));
                means[k / 2] += pow(10, level / 10) / (2 * DIRECTIONS);
                if (k / 2 == 0) { // A turn of the head does not change the bass.
                    assert_near(level, 0, 1.5);
                }
            }
        }
        for (size_t k = 0; k < COUNT_OF(octaves) && 4 * octaves[k] < rates[r]; k++) {
            assert_near(decibels(means[k]), 0, 3);
        }
        close_studio(&set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_ear_is_as_early_and_as_loud_as_in_the_file_at_any_rate),
        cmocka_unit_test(a_files_own_delays_count_and_its_numbers_are_checked),
        cmocka_unit_test(a_response_that_is_all_but_silent_has_no_onset),
        cmocka_unit_test(one_direction_that_is_far_louder_than_the_rest_is_damage),
        cmocka_unit_test(a_damaged_sofa_file_is_named),
        cmocka_unit_test(headphones_are_as_loud_as_speakers_from_low_to_high),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
