// Walls, echoes and tails, measured on the rendered sound. Speakers keep a signal's energy and
// shape.
#include "audio/studio.h"

#define IMPULSE_ENERGY 0.0625

TEST(a_low_tone_behind_a_wall_has_the_formulas_level_and_a_hole_raises_it) {
    const double thicknesses[] = {0.2, 1, 2.5};
    for (size_t i = 0; i < COUNT_OF(thicknesses); i++) {
        karst_world *world = make_neighbours(thicknesses[i]);
        studio set = open_studio(offline(world, i == 1 ? KARST_HEADPHONES : KARST_SPEAKERS));
        karst_balance dry = karst_balance_defaults(KARST_BALANCE_PHYSICAL);
        dry.echoes[0] = dry.echoes[1] = dry.tail[0] = dry.tail[1] = -120;
        assert_ok(karst_mixer_set_balance(set.mixer, &dry));
        stand(&set, at_metres(-2, 0, 0), PI / 2);
        play(&set, tone(100, at_metres(4, 0, 0)));
        double walled = steady_power(&set, RATE / 4, RATE / 10);
        must_apply(world,
                   karst_carve_capsule(at_metres(-1, 0, 0), at_metres(3, 0, 0), KARST_VOXELS(1.5)));
        double holed = steady_power(&set, RATE / 4, RATE / 10);
        carve_between(world, at_metres(-1, -2, -6), at_metres(3, 2, 6));
        double open = steady_power(&set, RATE / 4, RATE / 10);
        assert_near(sqrt(walled / open) / sqrt(0.98 * pow(0.1, thicknesses[i])), 1, 0.01);
        assert_true(holed > 1.05 * walled && holed < open);
        if (i != 1) {
            assert_near(sqrt(2 * open), 0.1 / 6, 1e-5);
        }
        close_studio(&set);
        karst_world_destroy(world);
    }
}

TEST(sound_from_ahead_comes_from_a_tunnel_on_the_left) {
    karst_world *world = make_neighbours(3);
    carve_between(world, at_metres(0, -1, -5.5), at_metres(3, 1, -4));
    set_absorption(world, 0.9F, 0.9F, 0.9F);
    studio set = open_studio(offline(world, KARST_HEADPHONES));
    stand(&set, at_metres(-2, 0, 0), PI / 2);
    play(&set, impulse(at_metres(6, 0, 0)));
    record(&set, 256);
    double ears[2] = {0};
    for (size_t i = 0; i < 2 * set.frames; i++) {
        ears[i % 2] += set.pairs[i] * set.pairs[i];
    }
    assert_true(decibels(ears[0] / ears[1]) > 6);
    close_studio(&set);
    karst_world_destroy(world);
}

// The listener and the source are this far from the middle of a cube, as shares of its edge.
static const double listener_at[3] = {0.1, -0.05, 0.15}, source_at[3] = {-0.12, 0.08, -0.06};

static karst_point in_cube(const double shares[3], double metres) {
    return at_metres(shares[0] * metres, shares[1] * metres, shares[2] * metres);
}

// To the source's image in one wall, or to the source itself for a wall of -1.
static double path_in_cube(int wall, double metres) {
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        bool mirrors = wall >= 0 && wall / 2 == axis;
        double image = mirrors ? (wall % 2 ? 1 : -1) - source_at[axis] : source_at[axis];
        squares += pow(image - listener_at[axis], 2);
    }
    return sqrt(squares) * metres;
}

static studio knock_in(karst_world *world, double metres, karst_mixer_desc desc,
                       const karst_balance *balance, double seconds) {
    desc.world = world;
    studio set = open_studio(desc);
    assert_ok(balance ? karst_mixer_set_balance(set.mixer, balance) : KARST_OK);
    stand(&set, in_cube(listener_at, metres), 0);
    play(&set, impulse(in_cube(source_at, metres)));
    record(&set, (size_t)(seconds * RATE));
    return set;
}

static void check_echoes(karst_world *world, double metres, bool propagates) {
    karst_mixer_desc desc = offline(NULL, KARST_SPEAKERS);
    desc.propagates = propagates;
    studio set = knock_in(world, metres, desc, NULL, 2 * metres / 343);
    const double direct = path_in_cube(-1, metres), skipped = propagates ? 0 : direct;
    double first = INFINITY;
    for (int wall = 0; wall < 6; wall++) {
        first = fmin(first, path_in_cube(wall, metres));
    }
    const double latency = karst_mixer_latency(set.mixer);
    size_t heard = first_past(&set, 0, 1e-6), echoed = first_past(&set, heard + 1, 1e-6);
    assert_near(((double)heard - latency) / RATE, (direct - skipped) / 343, 1e-4);
    assert_near(((double)echoed - latency) / RATE, (first - skipped) / 343, 1e-4);
    assert_near(energy_between(set.pairs, echoed, echoed + 1) * first * first / IMPULSE_ENERGY, 0.7,
                0.01);
    close_studio(&set);
}

TEST(four_rooms_have_geometrys_first_echo_and_eyrings_decay_and_level) {
    const int32_t edges[] = {4, 12, 36, 100};
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        const double metres = edges[i], decay = eyring_in_cube(metres, 0.3);
        karst_world *world = make_cube(edges[i], 0.3F);
        check_echoes(world, metres, false);
        check_echoes(world, metres, true);

        studio set = knock_in(world, metres, offline(NULL, KARST_HEADPHONES), NULL, decay);
        assert_near(schroeder_decay(set.pairs, set.frames, RATE) / decay, 1, 0.1);
        close_studio(&set);

        karst_balance tail_only = karst_balance_defaults(KARST_BALANCE_PHYSICAL);
        tail_only.echoes[0] = tail_only.echoes[1] = -120;
        set = knock_in(world, metres, offline(NULL, KARST_SPEAKERS), &tail_only, decay / 2);
        double tail = energy_between(set.pairs, 128, set.frames) / IMPULSE_ENERGY;
        assert_near(decibels(tail), decibels(16 * PI * 0.49 / (6 * metres * metres * 0.3)), 1);
        close_studio(&set);
        karst_world_destroy(world);
    }
}

// Of the tail alone, after `from` frames.
static double decay_after(const studio *set, size_t from) {
    return schroeder_decay(set->pairs + 2 * from, set->frames - from, RATE);
}

TEST(the_rendered_decay_is_clamped_at_both_ends) {
    karst_world *world = make_cube(4, 0);
    studio set = knock_in(world, 4, offline(NULL, KARST_SPEAKERS), NULL, 8);
    assert_near(decay_after(&set, 1024), 8, 0.4);
    close_studio(&set);
    set_absorption(world, 0.95F, 0.95F, 0.95F); // Eyring would give 36 ms.
    set = knock_in(world, 4, offline(NULL, KARST_SPEAKERS), NULL, 0.2);
    assert_near(decay_after(&set, 1024), 0.05, 0.005);
    close_studio(&set);
    karst_world_destroy(world);
}

TEST(each_band_decays_at_its_own_pace) {
    karst_world *world = make_cube(12, 0);
    set_absorption(world, 0.1F, 0.2F, 0.4F);
    const double hertz[] = {100, 1100, 12000}, absorptions[] = {0.1, 0.2, 0.4};
    for (size_t band = 0; band < KARST_BANDS; band++) {
        float burst[960];
        for (size_t i = 0; i < COUNT_OF(burst); i++) {
            burst[i] = (float)(0.1 * sin(2 * PI * hertz[band] * (double)i / RATE) *
                               pow(sin(PI * (double)i / 960), 2));
        }
        studio set = open_studio(offline(world, KARST_SPEAKERS));
        play(&set, clip(burst, COUNT_OF(burst), RATE, at_metres(3, 1, 2)));
        const double decay = eyring_in_cube(12, absorptions[band]);
        record(&set, (size_t)(decay * RATE));
        assert_near(decay_after(&set, 4096) / decay, 1, 0.1);
        close_studio(&set);
    }
    karst_world_destroy(world);
}

TEST(an_echo_comes_from_its_wall_and_open_sky_has_no_tail) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(192));
    must_apply(world,
               op_on_box((karst_box){{-60, -192, -192}, {-50, 192, 192}}, KARST_FILL, KARST_ROCK));
    set_absorption(world, 0.04F, 0.04F, 0.04F);
    studio set = open_studio(offline(world, KARST_SPEAKERS));
    for (size_t ear = 0; ear < 2; ear++) {
        stand(&set, at_metres(0, 0, 0), (double)ear * PI);
        play(&set, impulse(at_metres(0, 0, -1)));
        size_t echo = first_past(&set, record(&set, 8192) + 128, 1e-6);
        assert_near(set.pairs[2 * echo + ear], 0.25 * sqrt(0.96) / hypot(10, 1), 1e-4);
        assert_near(set.pairs[2 * echo + !ear], 0, 1e-4);
        assert_int_equal(first_past(&set, echo + 256, 1e-6), set.frames);
    }
    close_studio(&set);
    karst_world_destroy(world);
}

// In dB, all that follows a knock's direct sound, over that.
static double wet_over_dry(karst_world *world, double metres, karst_balance balance) {
    studio set = knock_in(world, metres, offline(NULL, KARST_SPEAKERS), &balance, metres / 12);
    double ratio = energy_between(set.pairs, 128, set.frames) / energy_between(set.pairs, 0, 128);
    close_studio(&set);
    return decibels(ratio);
}

TEST(the_balance_follows_the_logarithm_of_the_free_path_up_to_its_ceiling) {
    karst_world *world = make_cube(20, 0.3F); // Midway between 4 and 100 m.
    for (int of_tail = 0; of_tail < 2; of_tail++) {
        karst_balance balance = karst_balance_defaults(KARST_BALANCE_PHYSICAL);
        float *heard = of_tail ? balance.tail : balance.echoes;
        float *muted = of_tail ? balance.echoes : balance.tail;
        muted[0] = muted[1] = -120;
        double physical = wet_over_dry(world, 20, balance);
        heard[0] = 18;
        heard[1] = 6;
        assert_near(wet_over_dry(world, 20, balance) - physical, 12, 0.2);
        balance.ceiling = 3;
        assert_near(wet_over_dry(world, 20, balance), 3, 0.7);
    }
    set_absorption(world, 0.04F, 0.04F, 0.04F);
    assert_true(wet_over_dry(world, 20, karst_balance_defaults(KARST_BALANCE_PHYSICAL)) > 10);
    assert_true(wet_over_dry(world, 20, karst_balance_defaults(KARST_BALANCE_PLAY)) < 3.5);
    karst_world_destroy(world);
}

TEST(a_microphone_is_heard_only_as_the_chambers_answer) {
    karst_world *world = make_cube(12, 0.3F);
    studio set = open_studio(offline(world, KARST_SPEAKERS));
    stand(&set, at_metres(2, 0, 0), 0);
    karst_sound *stream;
    assert_ok(karst_sound_create_stream(4096, RATE, NULL, &stream));
    static float spoken[2048] = {[512] = 0.25F};
    assert_int_equal(karst_sound_feed(stream, spoken, 2048), 2048);
    karst_voice_desc desc = karst_voice_defaults(stream, at_metres(90, 0, 0));
    desc.is_at_listener = desc.is_indirect = true;
    play(&set, desc);
    record(&set, RATE / 2);
    size_t first = first_past(&set, 0, 1e-6) - 512 - karst_mixer_latency(set.mixer);
    assert_near((double)first / RATE, 8 / 343.0, 1e-4);
    assert_true(first_past(&set, RATE / 4, 1e-5) < set.frames);
    close_studio(&set);
    karst_world_destroy(world);
}

TEST(coming_back_into_the_world_is_no_louder_than_staying) {
    karst_world *world = make_cube(4, 0.04F);
    carve_between(world, at_metres(4, -2, -2), at_metres(4.4, -1.6, -1.6));
    studio set = open_studio(offline(world, KARST_SPEAKERS));
    play(&set, noise(at_metres(1, 0, -1)));
    const double staying = steady_power(&set, 2 * RATE, RATE / 2);
    // Into rock, into a tiny hollow, and past all that is loaded.
    const karst_point outings[] = {at_metres(2.2, 0, 0), at_metres(4.2, -1.8, -1.8),
                                   at_metres(0, 5000, 0)};
    for (size_t i = 0; i < 2 * COUNT_OF(outings); i++) {
        stand(&set, outings[i / 2], 0);
        size_t left = record(&set, i % 2 ? 2 * RATE : RATE / 10);
        stand(&set, at_metres(0, 0, 0), 0);
        assert_near(decibels(steady_power(&set, 2 * RATE, RATE / 2) / staying), 0, 1);
        for (size_t at = left; at + 1024 < set.frames; at += 512) {
            assert_true(decibels(energy_between(set.pairs, at, at + 1024) / 1024 / staying) < 3);
        }
    }
    close_studio(&set);
    karst_world_destroy(world);
}

static double energy_of_knock(karst_world *world, karst_point listener, karst_voice_desc knock) {
    studio set = open_studio(offline(world, KARST_SPEAKERS));
    stand(&set, listener, 0);
    knock.gain = 0.001F; // Far below the limiter.
    play(&set, knock);
    record(&set, RATE / 2);
    const double energy = energy_between(set.pairs, 0, set.frames);
    close_studio(&set);
    return energy;
}

TEST(no_falloff_makes_a_voice_ring_far_louder_than_it_sounds) {
    karst_world *world = make_neighbours(2);
    set_absorption(world, 0.3F, 0.3F, 0.3F);
    carve_between(world, at_metres(0, -1, 3), at_metres(2, 1, 5));
    const karst_point listener = at_metres(-0.3, 0, 0), beside = at_metres(-1.9, 0, 0);
    karst_voice_desc wide = impulse(beside), wider = impulse(beside);
    wide.full_within = 20;
    wider.full_within = 1000;
    assert_near(energy_of_knock(world, listener, wider) / energy_of_knock(world, listener, wide), 1,
                0.01);
    karst_voice_desc open = impulse(beside), hidden = impulse(at_metres(2.3, 0, 0));
    open.rolloff = hidden.rolloff = 4;
    assert_true(energy_of_knock(world, listener, hidden) < energy_of_knock(world, listener, open));
    karst_world_destroy(world);
}

TEST(a_voice_at_the_listener_is_heard_in_rock_and_where_nothing_is_loaded) {
    karst_world *world = make_cube(4, 0.3F);
    const karst_point places[] = {at_metres(3, 0, 0), at_metres(0, 5000, 0)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        karst_voice_desc own = impulse(at_metres(0, 0, 0));
        own.is_at_listener = true;
        assert_near(energy_of_knock(world, places[i], own) / IMPULSE_ENERGY * 1e6, 1, 0.01);
    }
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_low_tone_behind_a_wall_has_the_formulas_level_and_a_hole_raises_it),
        cmocka_unit_test(sound_from_ahead_comes_from_a_tunnel_on_the_left),
        cmocka_unit_test(four_rooms_have_geometrys_first_echo_and_eyrings_decay_and_level),
        cmocka_unit_test(the_rendered_decay_is_clamped_at_both_ends),
        cmocka_unit_test(each_band_decays_at_its_own_pace),
        cmocka_unit_test(an_echo_comes_from_its_wall_and_open_sky_has_no_tail),
        cmocka_unit_test(the_balance_follows_the_logarithm_of_the_free_path_up_to_its_ceiling),
        cmocka_unit_test(a_microphone_is_heard_only_as_the_chambers_answer),
        cmocka_unit_test(coming_back_into_the_world_is_no_louder_than_staying),
        cmocka_unit_test(no_falloff_makes_a_voice_ring_far_louder_than_it_sounds),
        cmocka_unit_test(a_voice_at_the_listener_is_heard_in_rock_and_where_nothing_is_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
