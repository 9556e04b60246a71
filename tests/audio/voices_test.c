// Voices without a world: gain, pitch, loops, streams, stealing, the limiter, and bad input.
#include "audio/studio.h"
#include "support/allocator.h"

static const karst_point ahead = {0, 0, -10 * KARST_FIXED_ONE};

TEST(a_tone_has_its_gain_pitch_and_falloff_at_any_two_rates) {
    const uint32_t rates[][2] = {{48000, 48000}, {44100, 48000}, {8000, 96000}, {192000, 8000}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        karst_mixer_desc desc = offline(NULL, KARST_SPEAKERS);
        desc.rate = rates[i][1];
        studio set = open_studio(desc);
        karst_voice_desc voice = tone_at_rate(200, rates[i][0], at_metres(-8, 0, 0));
        voice.gain = 3;
        voice.pitch = 1.5F;
        voice.full_within = 2;
        voice.rolloff = 2;
        play(&set, voice);
        record(&set, desc.rate + 512); // Round the loop.
        const float *pairs = set.pairs + 2 * 512;
        assert_near(amplitude_of(pairs, 2, desc.rate, 300.0 / desc.rate), 0.3 / 16, 2e-5);
        assert_near(amplitude_of(pairs + 1, 2, desc.rate, 300.0 / desc.rate), 0, 1e-6);
        close_studio(&set);
    }
}

TEST(the_output_is_the_same_in_blocks_of_any_size) {
    studio whole = open_studio(offline(NULL, KARST_HEADPHONES));
    studio parts = open_studio(offline(NULL, KARST_HEADPHONES));
    play(&whole, noise(at_metres(1, 2, 3)));
    play(&parts, noise(at_metres(1, 2, 3)));
    for (size_t frames = 1; frames < 1000; frames += frames / 2 + 1) {
        record(&parts, frames);
    }
    record(&whole, parts.frames);
    assert_true(energy_between(whole.pairs, 0, whole.frames) > 0);
    assert_memory_equal(whole.pairs, parts.pairs, 2 * parts.frames * sizeof(float));
    close_studio(&whole);
    close_studio(&parts);
}

TEST(a_source_that_approaches_is_higher_only_if_sound_takes_time) {
    for (int propagates = 0; propagates < 2; propagates++) {
        karst_mixer_desc desc = offline(NULL, KARST_SPEAKERS);
        desc.propagates = propagates;
        studio set = open_studio(desc);
        karst_voice_desc siren = tone(1000, at_metres(0, 0, -100));
        siren.rolloff = 0;
        karst_voice voice = play(&set, siren);
        for (int block = 0; block < 256; block++) {
            double metres = 100 - 17.15 * block * 256 / RATE;
            assert_ok(karst_voice_move(set.mixer, voice, at_metres(0, 0, -metres)));
            record(&set, 256);
        }
        const double hertz = propagates ? 1050 : 1000;
        assert_near(amplitude_of(set.pairs + 2 * RATE, 2, 9600, hertz / RATE), 0.0707, 0.001);
        close_studio(&set);
    }
}

TEST(a_stream_plays_what_it_is_fed_and_silences_what_is_no_number) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(1500, RATE, NULL, &stream));
    karst_voice_desc desc = karst_voice_defaults(stream, at_metres(-1, 0, 0));
    play(&set, desc);
    assert_fails(karst_mixer_play(set.mixer, &desc, NULL), KARST_ERROR_BUSY, "this stream");
    static float samples[8192];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = i % 100 == 0 ? (i % 200 ? NAN : 1e30F) : (float)i / 10000;
    }
    for (size_t fed = 0; set.frames < 6000;) {
        fed += karst_sound_feed(stream, samples + fed, COUNT_OF(samples) - fed);
        record(&set, 300);
    }
    for (size_t i = 256; i < 5000; i++) {
        assert_near(set.pairs[2 * (i + karst_mixer_latency(set.mixer))], i % 100 ? samples[i] : 0,
                    1e-6);
    }
    close_studio(&set);
}

TEST(an_ended_stream_plays_to_its_last_frame_and_runs_out) {
    static float samples[2000];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        samples[i] = 0.1F + (float)i / 10000;
    }
    const size_t lengths[] = {0, 300, 1024, COUNT_OF(samples)}; // 300 are too few to start it.
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        studio set = open_studio(offline(NULL, KARST_SPEAKERS));
        karst_sound *stream;
        assert_ok(karst_sound_create_stream(4096, RATE, NULL, &stream));
        const karst_voice_desc desc = karst_voice_defaults(stream, at_metres(-1, 0, 0));
        const karst_voice voice = play(&set, desc);
        assert_int_equal(karst_sound_feed(stream, samples, lengths[i]), lengths[i]);
        karst_sound_end_stream(stream);
        assert_int_equal(karst_sound_feed(stream, samples, 100), 0);
        while (set.frames < lengths[i]) {
            assert_true(karst_voice_is_playing(set.mixer, voice));
            record(&set, 256);
        }
        record(&set, 256);
        assert_false(karst_voice_is_playing(set.mixer, voice));
        assert_ok(karst_mixer_play(set.mixer, &desc, NULL)); // It finds nothing left.
        record(&set, 1024);
        const size_t latency = karst_mixer_latency(set.mixer);
        for (size_t at = 256; at + latency < set.frames; at++) { // Once it has faded in.
            assert_near(set.pairs[2 * (at + latency)], at < lengths[i] ? samples[at] : 0, 1e-6);
        }
        close_studio(&set);
    }
}

TEST(a_stream_that_has_run_dry_plays_its_rest_once_it_is_ended) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(4096, 44100, NULL, &stream));
    const karst_voice voice = play(&set, karst_voice_defaults(stream, ahead));
    static float samples[1600];
    samples[COUNT_OF(samples) - 1] = 0.5F;
    karst_sound_feed(stream, samples, COUNT_OF(samples));
    record(&set, 4096);
    assert_int_equal(first_past(&set, 0, 1e-3), set.frames);
    assert_true(karst_voice_is_playing(set.mixer, voice));
    karst_sound_end_stream(stream);
    record(&set, 1024);
    assert_true(first_past(&set, 0, 1e-2) < set.frames);
    assert_false(karst_voice_is_playing(set.mixer, voice));
    close_studio(&set);
}

TEST(the_quietest_of_the_lowest_priority_is_stolen) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    const int32_t priorities[] = {1, 0, 0, 1};
    const double metres[] = {50, 2, 9, 1};
    karst_voice voices[4];
    for (size_t i = 0; i < 4; i++) {
        karst_voice_desc desc = tone(200, at_metres(metres[i], 0, 0));
        desc.priority = priorities[i];
        voices[i] = play(&set, desc);
    }
    record(&set, 512);
    karst_voice_desc desc = impulse(ahead);
    desc.priority = -1;
    assert_fails(karst_mixer_play(set.mixer, &desc, NULL), KARST_ERROR_LIMIT, "too many voices");
    desc.priority = 0;
    for (size_t i = 0; i < 1000; i++) { // Within one frame.
        assert_ok(karst_mixer_play(set.mixer, &desc, NULL));
    }
    karst_voice last = play(&set, desc);
    assert_false(karst_voice_is_playing(set.mixer, voices[2]));
    assert_true(karst_voice_is_playing(set.mixer, voices[0]) &&
                karst_voice_is_playing(set.mixer, voices[3]));
    assert_true(karst_voice_is_playing(set.mixer, last));
    record(&set, 512);
    assert_false(karst_voice_is_playing(set.mixer, last));
    for (size_t i = 0; i < 100; i++) { // Slots come free again.
        play(&set, impulse(ahead));
        record(&set, 256);
    }
    close_studio(&set);
}

TEST(the_limiter_holds_the_loudest_input_and_lets_go) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    karst_voice_desc blast = tone(100, ahead);
    blast.gain = KARST_MAX_GAIN;
    karst_voice voice = play(&set, blast);
    record(&set, RATE / 2);
    // It is turned down, and not clipped.
    assert_near(amplitude_of(set.pairs + 2 * 9600, 2, 9600, 100.0 / RATE), 0.98, 0.01);
    assert_near(amplitude_of(set.pairs + 2 * 9600, 2, 9600, 300.0 / RATE), 0, 0.001);
    karst_voice_desc spike = clip((float[]){16, -16, 16}, 3, RATE, ahead);
    spike.gain = KARST_MAX_GAIN;
    play(&set, spike);
    blast.gain = 1;
    assert_ok(karst_voice_change(set.mixer, voice, &blast));
    assert_near(steady_power(&set, 2 * RATE, 4800), 0.005, 1e-5);
    for (size_t i = 0; i < 2 * set.frames; i++) {
        assert_true(fabsf(set.pairs[i]) <= 0.981F);
    }
    close_studio(&set);
}

TEST(what_is_no_number_is_refused) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    const karst_voice_desc sound = impulse(ahead);
    const float bad[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        karst_voice_desc desc = sound;
        float *fields[] = {&desc.gain, &desc.pitch, &desc.full_within, &desc.rolloff};
        for (size_t k = 0; k < COUNT_OF(fields); k++, desc = sound) {
            *fields[k] = bad[i];
            assert_fails(karst_mixer_play(set.mixer, &desc, NULL), KARST_ERROR_ARGUMENT,
                         "the voice's");
        }
        assert_fails(karst_mixer_listen(set.mixer, ahead, (float[]){1, bad[i], 0}, NULL),
                     KARST_ERROR_ARGUMENT, "facing");
        karst_balance balance = karst_balance_defaults(KARST_BALANCE_PLAY);
        balance.tail[1] = bad[i];
        assert_fails(karst_mixer_set_balance(set.mixer, &balance), KARST_ERROR_ARGUMENT, "tail");
        karst_sound *made;
        assert_fails(karst_sound_create((float[]){0, bad[i]}, 2, RATE, NULL, &made),
                     KARST_ERROR_FORMAT, "sample 1");
    }
    // What x86 makes of a position that is no number.
    const karst_point lost = {INT64_MIN, 0, 0};
    assert_fails(karst_voice_move(set.mixer, 1, lost), KARST_ERROR_LIMIT, "the voice");
    assert_fails(karst_mixer_listen(set.mixer, lost, (float[]){1, 0, 0}, NULL), KARST_ERROR_LIMIT,
                 "the listener");
    record(&set, 512);
    assert_true(energy_between(set.pairs, 0, 512) == 0);
    karst_sound_release(sound.sound);
    close_studio(&set);
}

TEST(a_wav_format_that_does_not_exist_is_refused) {
    assert_fails(karst_wav_save("none.wav", (float[]){0, 0}, 1, RATE, (karst_wav_format)2),
                 KARST_ERROR_ARGUMENT, "no WAV format 2");
}

TEST(each_allocation_may_fail_and_none_is_left) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_world *world = make_world_with(&karst_solid_generator, around_zero(8), &hooks);
    karst_mixer_desc desc = offline(world, KARST_SPEAKERS);
    desc.allocator = &hooks;
    for (int64_t turn = 1, has_failed = true; has_failed; turn++) {
        karst_mixer *mixer;
        test_allocator_fail_at(&counter, turn);
        karst_result result = karst_mixer_create(&desc, &mixer);
        has_failed = test_allocator_disarm(&counter);
        assert_int_equal(result, has_failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_mixer_destroy(mixer);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&counter.bytes), 0);
}

TEST(a_stream_that_is_too_small_for_its_rate_or_pitch_is_refused) {
    studio set = open_studio(offline(NULL, KARST_SPEAKERS));
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(1025, 2 * RATE, NULL, &stream));
    karst_voice_desc desc = karst_voice_defaults(stream, ahead), higher = desc;
    higher.pitch = 2;
    assert_fails(karst_mixer_play(set.mixer, &higher, NULL), KARST_ERROR_LIMIT, "needs 2049");
    karst_voice voice = play(&set, desc);
    assert_fails(karst_voice_change(set.mixer, voice, &higher), KARST_ERROR_LIMIT, "needs 2049");
    static float level[1025];
    for (size_t i = 0; i < COUNT_OF(level); i++) {
        level[i] = 0.1F;
    }
    for (size_t i = 0; i < 8; i++) { // The least that is allowed does play without a gap.
        karst_sound_feed(stream, level, COUNT_OF(level));
        record(&set, 256);
    }
    assert_near(energy_between(set.pairs, 1024, 2048) / 1024, 0.01, 1e-5);
    close_studio(&set);
}

TEST(a_stream_can_be_played_again_while_its_last_voice_is_still_on_its_way) {
    karst_mixer_desc about = offline(NULL, KARST_SPEAKERS);
    about.propagates = true;
    studio set = open_studio(about);
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(2048, RATE, NULL, &stream));
    const karst_voice_desc desc = karst_voice_defaults(stream, at_metres(100, 0, 0));
    karst_voice first = play(&set, desc);
    record(&set, 256);
    karst_voice_stop(set.mixer, first);
    record(&set, 768);
    assert_ok(karst_mixer_play(set.mixer, &desc, NULL));
    record(&set, RATE / 2); // The end of the first does not free it from the second.
    assert_fails(karst_mixer_play(set.mixer, &desc, NULL), KARST_ERROR_BUSY, "this stream");
    close_studio(&set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tone_has_its_gain_pitch_and_falloff_at_any_two_rates),
        cmocka_unit_test(the_output_is_the_same_in_blocks_of_any_size),
        cmocka_unit_test(a_source_that_approaches_is_higher_only_if_sound_takes_time),
        cmocka_unit_test(a_stream_plays_what_it_is_fed_and_silences_what_is_no_number),
        cmocka_unit_test(an_ended_stream_plays_to_its_last_frame_and_runs_out),
        cmocka_unit_test(a_stream_that_has_run_dry_plays_its_rest_once_it_is_ended),
        cmocka_unit_test(the_quietest_of_the_lowest_priority_is_stolen),
        cmocka_unit_test(the_limiter_holds_the_loudest_input_and_lets_go),
        cmocka_unit_test(what_is_no_number_is_refused),
        cmocka_unit_test(a_wav_format_that_does_not_exist_is_refused),
        cmocka_unit_test(each_allocation_may_fail_and_none_is_left),
        cmocka_unit_test(a_stream_that_is_too_small_for_its_rate_or_pitch_is_refused),
        cmocka_unit_test(a_stream_can_be_played_again_while_its_last_voice_is_still_on_its_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
