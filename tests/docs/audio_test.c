// The manual's mixer.
#include "docs/harness.h"

#include <karst/audio.h>

TEST(a_knock_on_the_right_is_louder_in_the_right_ear) {
    static const float click[64][2] = {{0.5F, 0.5F}};
    assert_ok(karst_wav_save("knock.wav", click[0], COUNT_OF(click), 48000, KARST_WAV_PCM16));
    karst_world *world = make_room(30);
    karst_point eye = karst_voxel_centre(0, 0, 0), position = karst_voxel_centre(10, 0, 0);
    const float facing[3] = {0, 0, -1};
    static float pairs[2 * 1024];
    size_t frames = COUNT_OF(pairs) / 2;
#include "audio/mixer.inc"

#include "audio/frame.inc"
    float energy[2] = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        energy[i % 2] += pairs[i] * pairs[i];
    }
    assert_true(energy[0] > 0 && energy[1] > 2 * energy[0]);
    karst_mixer_destroy(mixer);
    karst_sound_release(sound);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_knock_on_the_right_is_louder_in_the_right_ear),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
