// Rain: its ledger, what it leaves alone, and the channels that it cuts.
#include "sim/yard.h"
#include "support/allocator.h"

#include <math.h>
#include <stdio.h>

#define PATH "sim_rain_test.karst"

enum { RADIUS = 42, PEAK = 30, SOIL = KARST_WATER + 1 };

static const uint64_t weathered_hashes[2] = {0xBAEA0CD1CF7AAD78U, 0xC8DF907CF9B7B17DU};
static const uint64_t live_hash = 0x58012AA03562622AU;
static const karst_box field = {{-64, -8, -64}, {64, 64, 64}};

// A cone on the yard's floor.
static karst_world *raise_hill(karst_world *world, karst_material material) {
    karst_material_desc soil = karst_material_defaults();
    strcpy(soil.name, "soil");
    assert_ok(karst_world_set_material(world, &soil, NULL));
    assert_ok(karst_world_load(world, field, NULL));
    karst_material *voxels = read_voxels(world, field);
    FOR_EACH_IN_BOX (at, field) {
        const int32_t foot = RADIUS * (PEAK - at.y) / PEAK;
        const bool is_hill = at.y < PEAK && at.x * at.x + at.z * at.z < foot * foot;
        voxels[box_index(field, at)] = at.y < 0 ? KARST_BEDROCK : is_hill ? material : KARST_AIR;
    }
    assert_ok(karst_world_write(world, field, voxels, NULL));
    free(voxels);
    return world;
}

static karst_world *make_hill(karst_material material, bool smooth) {
    return raise_hill(make_world_of(&karst_empty_generator, field, NULL, smooth), material);
}

static karst_erosion weather(karst_world *world, karst_box box, uint32_t ticks) {
    karst_rain rain = karst_rain_on(box);
    rain.rate = 32;
    karst_erosion erosion = {0};
    assert_ok(karst_world_rain(world, &rain, ticks, &erosion, NULL));
    assert_int_equal(erosion.eroded, erosion.deposited + erosion.carried);
    return erosion;
}

static int32_t height_at(karst_world *world, int32_t x, int32_t z) {
    return 64 - (int32_t)count_in(world, box_of(x, 0, z, 1, 64, 1)).of[KARST_AIR];
}

// With another material as sediment, counting the world checks all three lines.
TEST(the_ledger_is_what_a_pinned_world_has_lost_and_gained) {
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *world = make_hill(SOIL, smooth);
        const uint64_t hill = karst_world_hash(world);
        const census before = count_in(world, field);
        const uint64_t outside = hash_of(world, box_of(-64, -8, -64, 34, 72, 128));
        const karst_erosion erosion = weather(world, box_of(-30, -8, -64, 94, 72, 128), 300);
        assert_true(erosion.deposited > 1000 && erosion.carried > 100);
        assert_int_equal(count_in(world, field).of[SOIL], before.of[SOIL] - erosion.carried);
        assert_int_equal(count_in(world, field).of[KARST_BEDROCK], before.of[KARST_BEDROCK]);
        assert_int_equal(hash_of(world, box_of(-64, -8, -64, 34, 72, 128)), outside);
        assert_int_equal(karst_world_hash(world), weathered_hashes[smooth]);
        assert_replays(world);
        assert_ok(karst_world_undo(world, NULL));
        assert_int_equal(karst_world_hash(world), hill);

        karst_rain rain = karst_rain_on(field);
        strcpy(rain.sediment, "Bedrock");
        karst_erosion counted = {0};
        assert_ok(karst_world_rain(world, &rain, 2000, &counted, NULL));
        const census after = count_in(world, field);
        assert_int_equal(before.of[SOIL] - after.of[SOIL], counted.eroded);
        assert_int_equal(after.of[KARST_BEDROCK] - before.of[KARST_BEDROCK], counted.deposited);
        karst_world_destroy(world);
    }
}

TEST(ground_under_a_roof_is_untouched_even_if_the_roof_is_soft_or_above_the_box) {
    for (int test = 0; test < 4; test++) {
        karst_world *world = make_hill(SOIL, test % 2);
        const int32_t roof = test < 2 ? 34 : 200;
        put(world, box_of(10, roof, -10, 30, 3, 20), SOIL);
        const karst_box sheltered = box_of(10, -8, -10, 30, 40, 20);
        const uint64_t before = hash_of(world, sheltered);
        assert_true(weather(world, field, 300).eroded > 3000);
        assert_int_equal(hash_of(world, sheltered), before);
        assert_true(is_all(world, box_of(10, roof, -10, 30, 1, 20), SOIL));
        karst_world_destroy(world);
    }
}

TEST(hard_ground_wears_more_slowly_and_level_ground_not_at_all) {
    uint64_t eroded[2];
    for (int hard = 0; hard < 2; hard++) {
        karst_world *world = make_hill(hard ? KARST_ORE : KARST_ROCK, false);
        eroded[hard] = weather(world, field, 100).eroded;
        assert_int_equal(weather(world, box_of(-64, -8, -64, 16, 72, 16), 500).eroded, 0);
        karst_world_destroy(world);
    }
    assert_in_range(eroded[0], eroded[1] * 3 / 2, eroded[1] * 3);
}

// How alike the heights on a ring are to those in the same directions on a ring further out.
static double likeness(karst_world *world, double inner, double outer, double *spread) {
    enum { SAMPLES = 180 };
    double sums[2] = {0}, squares[2] = {0}, product = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const double x = cos(2 * acos(-1) * i / SAMPLES), z = sin(2 * acos(-1) * i / SAMPLES);
        const double heights[2] = {
            height_at(world, (int32_t)lround(inner * x), (int32_t)lround(inner * z)),
            height_at(world, (int32_t)lround(outer * x), (int32_t)lround(outer * z))};
        for (int ring = 0; ring < 2; ring++) {
            sums[ring] += heights[ring];
            squares[ring] += heights[ring] * heights[ring];
        }
        product += heights[0] * heights[1];
    }
    const double first = squares[0] - sums[0] * sums[0] / SAMPLES;
    const double second = squares[1] - sums[1] * sums[1] / SAMPLES;
    *spread = sqrt(first / SAMPLES);
    return (product - sums[0] * sums[1] / SAMPLES) / sqrt(first * second);
}

// Noise would be unlike from ring to ring, and an even wearing would leave the rings level.
TEST(rain_cuts_channels_that_run_downhill) {
    karst_world *world = make_hill(SOIL, false);
    double spread;
    likeness(world, 26, 30, &spread);
    assert_true(spread < 0.6);
    weather(world, field, 500);
    assert_true(likeness(world, 26, 30, &spread) > 0.4);
    assert_true(spread > 1.5);
    karst_world_destroy(world);
}

TEST(rain_in_the_tick_is_pinned_balances_replays_and_goes_on_after_reopening) {
    for (uint32_t reopens = 0; reopens < 2; reopens++) {
        karst_world_desc file = karst_world_defaults();
        file.workers = 2 * reopens;
        karst_world *world;
        assert_ok(karst_world_open(PATH, KARST_OPEN_REPLACE, &file, &world));
        const uint64_t soil = count_in(raise_hill(world, SOIL), field).of[SOIL];
        karst_rain rain = karst_rain_on(box_of(-32, -8, -32, 64, 72, 64));
        rain.rate = 100;
        karst_sim_desc desc = karst_sim_defaults();
        desc.rain = &rain;
        assert_ok(karst_world_simulate(world, &desc));
        tick(world, 15);
        if (reopens) {
            karst_world_destroy(world);
            assert_ok(karst_world_open(PATH, KARST_OPEN_EXISTING, &file, &world));
        }
        tick(world, 15);
        assert_false(karst_world_is_at_rest(world));
        desc.rain = NULL;
        assert_ok(karst_world_simulate(world, &desc));
        come_to_rest(world);
        karst_erosion erosion;
        assert_ok(karst_world_get_erosion(world, &erosion));
        assert_true(erosion.carried > 0 && erosion.eroded == erosion.deposited + erosion.carried);
        assert_ok(karst_world_load(world, field, NULL));
        assert_int_equal(count_in(world, field).of[SOIL], soil - erosion.carried);
        assert_int_equal(karst_world_hash(world), live_hash);
        assert_replays(world);
        karst_world_destroy(world);
    }
    assert_int_equal(remove(PATH), 0);
}

TEST(a_ledge_falls_when_the_rain_has_worn_away_what_held_it) {
    karst_world *world = make_hill(SOIL, false);
    put(world, box_of(-4, 0, 10, 8, 22, 12), SOIL);
    const karst_box ledge = box_of(0, 21, 22, 1, 1, 2);
    put(world, ledge, KARST_ORE);
    karst_rain rain = karst_rain_on(box_of(-16, -8, 0, 32, 72, 32));
    rain.rate = 1000;
    karst_sim_desc desc = karst_sim_defaults();
    desc.rain = &rain;
    assert_ok(karst_world_simulate(world, &desc));
    tick(world, 1);
    assert_true(is_all(world, ledge, KARST_ORE));
    tick(world, 100);
    assert_true(height_at(world, 0, 21) < 21);
    assert_true(is_all(world, ledge, KARST_AIR));
    karst_world_destroy(world);
}

TEST(rain_keeps_to_the_active_set_and_to_the_budget) {
    uint64_t eroded[2];
    for (int is_tight = 0; is_tight < 2; is_tight++) {
        karst_world *world = make_hill(SOIL, false);
        const karst_box active = box_of(0, -64, -64, 64, 512, 128),
                        closed = box_of(-64, 0, -64, 64, 64, 128);
        const uint64_t before = hash_of(world, closed);
        karst_rain rain = karst_rain_on(field);
        rain.rate = KARST_MAX_RAIN_RATE;
        karst_sim_desc desc = karst_sim_defaults();
        desc.rain = &rain;
        desc.active = &active;
        desc.active_count = 1;
        desc.budget = is_tight ? 500 : desc.budget;
        assert_ok(karst_world_simulate(world, &desc));
        assert_ok(karst_world_tick(world, 3, true, NULL));
        karst_erosion erosion;
        assert_ok(karst_world_get_erosion(world, &erosion));
        eroded[is_tight] = erosion.eroded;
        assert_int_equal(hash_of(world, closed), before);
        karst_world_destroy(world);
    }
    assert_in_range(eroded[1], 1, eroded[0] / 10);
}

TEST(bad_rain_is_refused) {
    karst_world *world = make_world(&karst_empty_generator, field);
    karst_rain rain = karst_rain_on(box_of(0, 0, 0, KARST_MAX_RAIN_SIZE + 1, 1, 1));
    assert_fails(karst_world_rain(world, &rain, 1, NULL, NULL), KARST_ERROR_LIMIT, "1024");
    rain.box = box_of(0, 0, 0, 8, 0, 8);
    assert_fails(karst_rain_check(&rain), KARST_ERROR_ARGUMENT, "empty");
    rain.box = field;
    assert_fails(karst_world_rain(world, &rain, UINT32_MAX, NULL, NULL), KARST_ERROR_LIMIT,
                 "drops");
    strcpy(rain.sediment, "water");
    assert_fails(karst_world_rain(world, &rain, 1, NULL, NULL), KARST_ERROR_ARGUMENT, "no solid");
    karst_sim_desc desc = karst_sim_defaults();
    desc.rain = &rain;
    memset(rain.sediment, 'a', sizeof rain.sediment);
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_ARGUMENT, "longer");
    rain.rate = KARST_MAX_RAIN_RATE + 1;
    assert_fails(karst_world_simulate(world, &desc), KARST_ERROR_LIMIT, "rate");
    assert_false(karst_world_is_simulated(world));
    karst_world_destroy(world);
}

TEST(rain_that_runs_out_of_memory_changes_nothing) {
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    karst_world *world =
        raise_hill(make_world_of(&karst_empty_generator, field, &hooks, true), SOIL);
    const uint64_t before = karst_world_hash(world);
    karst_rain rain = karst_rain_on(box_of(9, 8, 9, 14, 16, 14));
    karst_erosion erosion = {0};
    for (int64_t turn = 1; erosion.eroded == 0; turn++) {
        test_allocator_fail_at(&allocator, turn);
        karst_result result = karst_world_rain(world, &rain, 400, &erosion, NULL);
        assert_true(test_allocator_disarm(&allocator) ||
                    (result == KARST_OK && erosion.eroded != 0));
        assert_int_equal(result == KARST_OK, karst_world_hash(world) != before);
    }
    karst_world_destroy(world);
    assert_int_equal(counter_get(&allocator.bytes), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ledger_is_what_a_pinned_world_has_lost_and_gained),
        cmocka_unit_test(
            ground_under_a_roof_is_untouched_even_if_the_roof_is_soft_or_above_the_box),
        cmocka_unit_test(hard_ground_wears_more_slowly_and_level_ground_not_at_all),
        cmocka_unit_test(rain_cuts_channels_that_run_downhill),
        cmocka_unit_test(rain_in_the_tick_is_pinned_balances_replays_and_goes_on_after_reopening),
        cmocka_unit_test(a_ledge_falls_when_the_rain_has_worn_away_what_held_it),
        cmocka_unit_test(rain_keeps_to_the_active_set_and_to_the_budget),
        cmocka_unit_test(bad_rain_is_refused),
        cmocka_unit_test(rain_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
