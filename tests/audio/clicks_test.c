// Nothing that a game does may click. A low tone is played, and all that is not smooth is a click.
#include "audio/studio.h"

#define CLICK 1e-3 // 60 dB below the peak.

// The largest fourth difference, over the peak. That of a steady 220 Hz tone is 7e-7.
static double roughness(const float *pairs, size_t from, size_t to) {
    double peak = 0, worst = 0;
    for (const float *x = pairs + 2 * from; x + 8 < pairs + 2 * to; x++) {
        peak = fmax(peak, fabsf(x[0]));
        worst = fmax(worst, fabs(x[0] - 4.0 * x[2] + 6.0 * x[4] - 4.0 * x[6] + x[8]));
    }
    return worst / peak;
}

// A tone's own sudden start would be a click, so it fades in.
static karst_voice fade_in(studio *set, karst_voice_desc desc) {
    desc.gain = 0;
    karst_voice voice = play(set, desc);
    record(set, FRAME);
    desc.gain = 1;
    assert_ok(karst_voice_change(set->mixer, voice, &desc));
    return voice;
}

static void finish(studio *set, karst_world *world) {
    assert_near(roughness(set->pairs, 0, set->frames), 0, CLICK);
    close_studio(set);
    karst_world_destroy(world);
}

TEST(the_detector_finds_a_hard_switch_and_a_linear_fade) {
    studio ahead = open_studio(offline(NULL, KARST_HEADPHONES));
    studio aside = open_studio(offline(NULL, KARST_HEADPHONES));
    fade_in(&ahead, tone(220, at_metres(0, 0, -2)));
    fade_in(&aside, tone(220, at_metres(0.35, 0, -2))); // 10 degrees away.
    record(&ahead, 8192);
    record(&aside, 8192);
    assert_true(roughness(ahead.pairs, 0, ahead.frames) < CLICK);
    memcpy(ahead.pairs, aside.pairs, 2 * 5000 * sizeof(float));
    assert_true(roughness(ahead.pairs, 0, ahead.frames) > 10 * CLICK);
    for (size_t i = 0; i < 2 * aside.frames; i++) {
        size_t frame = i / 2;
        aside.pairs[i] *= clamp_float(((float)frame - 5000) / 256, 0, 1);
    }
    assert_true(roughness(aside.pairs, 0, aside.frames) > 2 * CLICK);
    close_studio(&ahead);
    close_studio(&aside);
}

TEST(turning_and_looking_round_at_once) {
    for (int variant = 0; variant < 3; variant++) {
        karst_world *world = variant ? make_cube(12, 0.5F) : NULL;
        studio set = open_studio(offline(world, variant < 2 ? KARST_HEADPHONES : KARST_SPEAKERS));
        fade_in(&set, tone(220, at_metres(1, 0.5, -2)));
        for (int frame = 0; frame < 120; frame++) {
            int glance = frame / 5;
            stand(&set, at_metres(0, 0, 0), frame < 60 ? frame * 0.11 : glance * 2.9);
            record(&set, FRAME);
        }
        finish(&set, world);
    }
}

TEST(walking_from_room_to_room_digging_and_leaping) {
    for (int propagates = 0; propagates < 2; propagates++) {
        karst_world *world = make_cube(12, 0.3F);
        carve_between(world, at_metres(5, -1, -1), at_metres(9, 1, 1));
        carve_between(world, at_metres(8, -2, -2), at_metres(12, 2, 2));
        karst_mixer_desc desc = offline(world, KARST_HEADPHONES);
        desc.propagates = propagates;
        studio set = open_studio(desc);
        karst_balance balance = karst_balance_defaults((karst_balance_preset)propagates);
        assert_ok(karst_mixer_set_balance(set.mixer, &balance));
        karst_voice voice = fade_in(&set, tone(220, at_metres(2, 0, 4)));
        for (int frame = 0; frame < 240; frame++) {
            stand(&set, at_metres(frame < 160 ? frame * 0.07 : 0, 0.1, 0), 1);
            if (frame == 150) {
                carve_between(world, at_metres(5, -1, 0), at_metres(10, 1, 3));
            }
            if (frame == 180 || frame == 210) {
                assert_ok(
                    karst_voice_move(set.mixer, voice, at_metres(frame == 180 ? 80 : 1, 0, 0)));
            }
            record(&set, FRAME);
        }
        finish(&set, world);
    }
}

TEST(stealing_stopping_and_bending_voices) {
    karst_world *world = make_cube(12, 0.5F);
    karst_mixer_desc desc = offline(world, KARST_HEADPHONES);
    desc.voices = 1;
    studio set = open_studio(desc);
    karst_voice voice = 0;
    for (int round = 0; round < 12; round++) {
        karst_voice before = voice;
        karst_voice_desc next = tone(220, at_metres(round % 3 - 1, 0, -2));
        voice = fade_in(&set, next);
        assert_false(karst_voice_is_playing(set.mixer, before));
        record(&set, 3 * FRAME);
        next.pitch = 1.2F;
        assert_ok(karst_voice_change(set.mixer, voice, &next));
        record(&set, 3 * FRAME);
    }
    karst_voice_stop(set.mixer, voice);
    record(&set, RATE);
    assert_int_equal(first_past(&set, set.frames - 256, 1e-5), set.frames);
    finish(&set, world);
}

TEST(a_stream_that_runs_dry) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(4096, 44100, NULL, &stream));
    play(&set, karst_voice_defaults(stream, at_metres(0, 0, -1)));
    for (size_t fed = 0, frame = 0; frame < 60; frame++) {
        float samples[1000];
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            samples[i] = (float)cos(2 * PI * 220 * (double)(fed + i) / 44100) / 4;
        }
        fed += karst_sound_feed(stream, samples, frame % 10 < 5 ? COUNT_OF(samples) : 0);
        record(&set, FRAME);
    }
    assert_int_equal(first_past(&set, set.frames - 256, 1e-6), set.frames);
    finish(&set, NULL);
}

// Walking at a wall raises the pitch of one's own echo by twice the speed over that of sound.
TEST(an_echo_glides_at_one_steady_pitch) {
    karst_world *world =
        make_world(&karst_empty_generator, (karst_box){{-128, -384, -384}, {320, 384, 384}});
    must_apply(world,
               op_on_box((karst_box){{300, -384, -384}, {310, 384, 384}}, KARST_FILL, KARST_ROCK));
    studio set = open_studio(offline(world, KARST_SPEAKERS));
    karst_voice_desc desc = tone(1000, at_metres(0, 0, 0));
    desc.is_at_listener = desc.is_indirect = true;
    play(&set, desc);
    for (int frame = 0; frame < 90; frame++) { // A game of 30 frames a second.
        stand(&set, at_metres(frame * 0.1, 0, 0), PI / 2);
        record(&set, 2 * FRAME);
    }
    double since = 0;
    size_t crossings = 0;
    for (size_t i = RATE; i + 1 < set.frames; i++) {
        const float now = set.pairs[2 * i], next = set.pairs[2 * i + 2];
        if (now < 0 && next >= 0 && crossings++ % 10 == 0) {
            double moment = (double)i + now / (now - next);
            if (since > 0) { // To within 2 cents, where the shift is 30.
                assert_near(10 * RATE / (moment - since), 1000 * (1 + 6 / 343.0), 1.2);
            }
            since = moment;
        }
    }
    assert_near((double)crossings, 2035, 2);
    close_studio(&set);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_detector_finds_a_hard_switch_and_a_linear_fade),
        cmocka_unit_test(turning_and_looking_round_at_once),
        cmocka_unit_test(walking_from_room_to_room_digging_and_leaping),
        cmocka_unit_test(stealing_stopping_and_bending_voices),
        cmocka_unit_test(a_stream_that_runs_dry),
        cmocka_unit_test(an_echo_glides_at_one_steady_pitch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
