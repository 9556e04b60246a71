// The host's rules, through native guests, so that they hold without wasmtime too.
#include "logic/guests/prober.h"
#include "logic/logic.h"
#include "logic/match.h"
#include "save/files.h"
#include "support/allocator.h"

#include <karst/liquid.h>
#include <karst/sim.h>

#include <stdio.h>

KARST_API const karst_guest prober;

enum { BALL = 33 }; // The voxels within 2 of a voxel's centre.

// A clerk grants requests, saves how much rock they dug, and logs joins. Messages are its orders.
typedef struct clerk_state {
    uint64_t rock;
    karst_material rock_id;
} clerk_state;

static void begin(karst_host *host, clerk_state *game, uint64_t seed) {
    (void)seed;
    assert_true(game->rock == 0 && game->rock_id == 0);
    karst_host_load(host, &game->rock, sizeof game->rock);
    karst_host_find_material(host, KARST_TEXT("rock"), &game->rock_id);
}

static void obey(karst_host *host, const char *order) {
    if (strcmp(order, "fail") == 0) {
        karst_host_fail(host, KARST_TEXT("as ordered"));
    } else if (strcmp(order, "roll") == 0) {
        uint64_t rolls[2] = {karst_host_random(host)};
        rolls[1] = karst_host_random(host);
        karst_host_send(host, 1, rolls, sizeof rolls, true);
    } else if (strcmp(order, "hoard") == 0) {
        karst_host_save(host, order, KARST_GUEST_MAX_STATE + 1);
    }
    for (int32_t x = 0; strcmp(order, "wander") == 0; x += KARST_CHUNK_SIZE) {
        karst_material material;
        karst_host_get(host, &(karst_int3){x, 0, 0}, &material);
    }
}

static void work(karst_host *host, clerk_state *game, uint64_t now) {
    (void)now;
    for (;;) {
        karst_guest_input input;
        union {
            karst_guest_yield yield;
            char text[32];
        } bytes = {.text = ""};
        if (!karst_host_next_input(host, &input, &bytes, sizeof bytes - 1)) {
            break;
        }
        if (input.kind == KARST_GUEST_JOINED) {
            karst_host_log(host, bytes.text, input.byte_count);
        } else if (input.kind == KARST_GUEST_MESSAGE) {
            obey(host, bytes.text);
        } else if (input.kind == KARST_GUEST_REQUEST && input.op.mode == KARST_CARVE) {
            input.op.tag = 1;
            karst_host_apply(host, &input.op);
        } else if (input.kind == KARST_GUEST_OUTCOME && bytes.yield.material == game->rock_id) {
            game->rock += bytes.yield.removed;
        }
    }
    karst_host_save(host, &game->rock, sizeof game->rock);
}

KARST_GUEST(clerk, clerk_state, begin, work);

static uint64_t saved_rock(karst_world *world) {
    uint64_t rock = 0;
    size_t size;
    assert_ok(karst_world_get_blob(world, "karst.logic.state", &rock, sizeof rock, &size));
    return rock;
}

static match *open_clerk(void) {
    return match_open(unloaded(&karst_solid_generator), natively(&clerk));
}

static void order(match *game, const char *text) {
    match_push(game, KARST_GUEST_MESSAGE, 1, NULL, text);
}

TEST(each_request_is_answered_and_ops_name_their_causes) {
    match *game = open_clerk();
    match_request(game, 5, karst_with_mode(dig_at(0), KARST_PAINT, KARST_ORE));
    match_request(game, 6, dig_at(0));
    match_tick(game);
    const karst_logic_event *events = game->events;
    assert_int_equal(game->count, 2);
    assert_true(events[0].kind == KARST_LOGIC_APPLIED && events[0].player == 6 &&
                events[0].cause == 2 && events[0].sequence == 1);
    assert_true(events[1].kind == KARST_LOGIC_REFUSED && events[1].player == 5 &&
                events[1].cause == 1);
    match_tick(game);
    assert_int_equal(game->count, 0);
    assert_int_equal(saved_rock(game->world), BALL);
    match_close(game);
}

TEST(a_request_without_power_is_passed_on_without_power) {
    match *game = open_clerk();
    karst_op feeble = dig_at(0);
    feeble.power = 0;
    match_request(game, 1, feeble);
    match_tick(game);
    assert_true(game->count == 1 && game->events[0].kind == KARST_LOGIC_APPLIED);
    match_tick(game);
    assert_int_equal(saved_rock(game->world), 0);
    match_close(game);
}

static void look_ahead(karst_host *host, clerk_state *game, uint64_t now) {
    (void)game, (void)now;
    karst_guest_op op = {.shape = KARST_SHAPE_SPHERE, .radius = KARST_FIXED_ONE, .reserved[3] = 1};
    assert_int_equal(karst_host_apply(host, &op), KARST_ERROR_UNSUPPORTED);
    op.reserved[3] = 0;
    assert_ok(karst_host_apply(host, &op));
}

KARST_GUEST(seer, clerk_state, begin, look_ahead);

TEST(an_option_from_a_later_release_is_refused) {
    match *game = match_open(unloaded(&karst_solid_generator), natively(&seer));
    match_tick(game);
    assert_true(game->count == 1 && game->events[0].kind == KARST_LOGIC_APPLIED);
    match_close(game);
}

TEST(queries_answer_as_the_world_does_and_cost_the_same_loaded_or_not) {
    match *game = match_open(unloaded(&karst_cave_generator), natively(&prober));
    match *twin =
        match_open(make_world(&karst_cave_generator, around_zero(256)), natively(&prober));
    size_t hits = 0;
    for (int tick = 0; tick < 60; tick++) {
        match_tick(game);
        findings found;
        assert_int_equal(game->events[0].byte_count, sizeof found);
        memcpy(&found, game->events[0].text, sizeof found);
        karst_material material;
        uint64_t counts[KARST_WATER + 1];
        karst_hit hit;
        bool is_supported;
        assert_ok(karst_world_get(twin->world, found.voxel, &material));
        assert_ok(karst_world_count(twin->world, found.box, counts, COUNT_OF(counts)));
        assert_ok(karst_world_cast(twin->world, &found.ray, &hit));
        assert_ok(karst_world_is_supported(twin->world, found.voxel, &is_supported));
        assert_true(found.material == material && found.count == counts[material] &&
                    found.is_supported == is_supported && found.hit.outcome == hit.outcome &&
                    found.hit.distance == hit.distance && int3_equal(found.hit.voxel, hit.voxel));
        hits += hit.distance != 0;
        match_tick(twin);
        assert_int_equal(karst_logic_fuel_used(game->logic), karst_logic_fuel_used(twin->logic));
        assert_ok(karst_world_unload(game->world, around_zero(256)));
    }
    assert_true(hits > 5);
    match_close(game);
    match_close(twin);
}

// A pool of 4 × 1 × 4 voxels lies on the floor of a room of 8 × 8 × 4, in which it spreads out.
static const karst_box room = {{0, 0, 0}, {8, 8, 4}}, pool = {{0, 0, 0}, {4, 1, 4}};

static void dive(karst_host *host, clerk_state *game, uint64_t now) {
    (void)now;
    uint8_t levels[3];
    for (int32_t y = -1; y <= 1; y++) {
        assert_ok(karst_host_get_fill(host, &(karst_int3){6, y, 2}, &levels[y + 1]));
    }
    assert_true(levels[0] == KARST_LIQUID_FULL && levels[2] == 0);
    assert_in_range(levels[1], 100, 155);
    uint64_t volume;
    assert_ok(karst_host_measure(host, &room, KARST_WATER, &volume));
    assert_int_equal(volume, 16 * KARST_LIQUID_FULL);
    assert_ok(karst_host_measure(host, &(karst_box){{0, -4, 0}, room.max}, game->rock_id, &volume));
    assert_int_equal(volume, 0);

    karst_guest_op tool = {.shape = KARST_SHAPE_TOOL,
                           .ray = {karst_voxel_centre(6, 5, 2), {0, -1, 0}, KARST_VOXELS(20)}};
    karst_hit surface, bed;
    assert_ok(karst_host_cast(host, &tool.ray, &surface));
    assert_ok(karst_host_aim(host, &tool.ray, &bed));
    assert_true(surface.material == KARST_WATER && bed.voxel.y == -1);
    assert_ok(karst_host_apply(host, &tool));
}

KARST_GUEST(diver, clerk_state, begin, dive);

TEST(a_guest_sees_liquid_levels_and_its_tool_digs_the_bed) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(64));
    karst_sim_desc simulation = karst_sim_defaults();
    assert_ok(karst_world_simulate(world, &simulation));
    must_apply(world, op_on_box(room, KARST_CARVE, 0));
    must_apply(world, op_on_box(pool, KARST_FILL, KARST_WATER));
    assert_ok(karst_world_tick(world, 200, true, NULL));
    match *game = match_open(world, natively(&diver));
    match_tick(game);
    karst_material bed;
    assert_ok(karst_world_get(world, (karst_int3){6, -1, 2}, &bed));
    assert_int_equal(bed, KARST_AIR);
    match_close(game);
}

TEST(the_largest_charge_that_a_server_allows_takes_under_half_the_fuel) {
    match *game = open_clerk();
    match_request(game, 1, karst_explode(karst_voxel_centre(9, 9, 9), KARST_ENERGY(10900)));
    match_tick(game);
    assert_true(karst_logic_fuel_used(game->logic) < karst_logic_defaults().fuel / 2);
    assert_int_equal(match_count(game, KARST_LOGIC_APPLIED, ""), 1);
    match_request(game, 1, karst_explode(karst_voxel_centre(0, 0, 0), KARST_ENERGY(100000)));
    match_tick(game);
    assert_int_equal(match_count(game, KARST_LOGIC_TRAPPED, "fuel"), 1);
    match_close(game);
}

static uint64_t first_roll(uint64_t seed, uint64_t now, int earlier_ticks) {
    karst_logic_desc desc = natively(&clerk);
    desc.seed = seed;
    match *game = match_open(unloaded(&karst_solid_generator), desc);
    game->now = now - 1 - earlier_ticks;
    while (game->now < now) {
        order(game, "roll");
        match_tick(game);
    }
    uint64_t rolls[2];
    memcpy(rolls, game->events[0].text, sizeof rolls);
    assert_int_not_equal(rolls[0], rolls[1]);
    match_close(game);
    return rolls[0];
}

TEST(random_numbers_follow_from_the_seed_and_the_tick_alone) {
    assert_int_equal(first_roll(1, 10, 0), first_roll(1, 10, 5));
    assert_int_not_equal(first_roll(1, 10, 0), first_roll(1, 11, 0));
    assert_int_not_equal(first_roll(1, 10, 0), first_roll(2, 10, 0));
}

// Traps -------------------------------------------------------------------------------------------

TEST(after_a_trap_the_players_join_again_and_no_outcome_is_lost) {
    match *game = open_clerk();
    match_push(game, KARST_GUEST_JOINED, 1, NULL, "north");
    match_push(game, KARST_GUEST_JOINED, 2, NULL, "east");
    match_request(game, 1, dig_at(0));
    match_tick(game);
    match_push(game, KARST_GUEST_LEFT, 2, NULL, "");
    match_request(game, 1, dig_at(10));
    order(game, "fail");
    match_push(game, KARST_GUEST_JOINED, 3, NULL, "south");
    match_tick(game);
    assert_int_equal(match_count(game, KARST_LOGIC_TRAPPED, "as ordered"), 1);
    assert_true(last_sequence(game->world) == 1 && saved_rock(game->world) == 0);
    match_tick(game);
    assert_int_equal(game->count, 2);
    assert_string_equal(game->events[0].text, "north");
    assert_string_equal(game->events[1].text, "south");
    assert_int_equal(saved_rock(game->world), BALL);
    match_close(game);
}

TEST(the_ninth_trap_stops_the_logic) {
    static const char *const orders[][2] = {
        {"fail", "as ordered"}, {"wander", "out of fuel"}, {"hoard", "past the limit"}};
    match *game = open_clerk();
    for (int trap = 0; trap <= 8; trap++) {
        match_request(game, 1, dig_at(10 * trap));
        match_tick(game);
        order(game, orders[trap % 3][0]);
        match_tick(game);
        assert_int_equal(match_count(game, trap < 8 ? KARST_LOGIC_TRAPPED : KARST_LOGIC_STOPPED,
                                     orders[trap % 3][1]),
                         1);
    }
    match_request(game, 1, dig_at(-10));
    match_tick(game);
    assert_int_equal(match_count(game, KARST_LOGIC_REFUSED, "has stopped"), 1);
    assert_int_equal(last_sequence(game->world), 9);
    match_close(game);
}

TEST(a_crowd_of_inputs_cannot_make_a_guest_trap) {
    karst_logic_desc desc = natively(&clerk);
    desc.fuel = 1000000;
    match *game = match_open(unloaded(&karst_solid_generator), desc);
    for (int i = 0; i < 500; i++) {
        match_request(game, 1, dig_at(10 * i));
    }
    order(game, "roll");
    match_tick(game);
    size_t applied = match_count(game, KARST_LOGIC_APPLIED, "");
    assert_in_range(applied, 1, 499);
    assert_int_equal(match_count(game, KARST_LOGIC_REFUSED, "too busy"), 500 - applied);
    match_tick(game);
    assert_int_equal(match_count(game, KARST_LOGIC_MESSAGE, ""), 1);
    assert_int_equal(saved_rock(game->world), applied * BALL);

    karst_logic_input input = {.size = sizeof input, .kind = KARST_GUEST_MESSAGE, .player = 1};
    for (int i = 0; i < 20000 && karst_logic_push(game->logic, &input) == KARST_OK; i++) {
    }
    assert_fails(karst_logic_push(game->logic, &input), KARST_ERROR_LIMIT, "too many inputs");
    match_push(game, KARST_GUEST_LEFT, 1, NULL, "");
    match_close(game);
}

// Saves -------------------------------------------------------------------------------------------

TEST(state_and_waiting_outcomes_come_back_even_under_other_ids) {
    folder place = folder_create();
    karst_world_desc desc = quiet_rock();
    match *game = match_open(must_open(place.world, KARST_OPEN_NEW, &desc), natively(&clerk));
    for (int i = 0; i < 3; i++) {
        match_request(game, 1, dig_at(10 * i));
        match_tick(game);
    }
    match_close(game);

    karst_material_desc first = karst_material_defaults();
    (void)snprintf(first.name, sizeof first.name, "first");
    desc.materials = &first;
    desc.material_count = 1;
    for (int visit = 0; visit < 2; visit++) {
        game = match_open(must_open(place.world, KARST_OPEN_EXISTING, &desc), natively(&clerk));
        game->now = 100 + visit;
        assert_int_equal(saved_rock(game->world), (2 + visit) * BALL);
        match_tick(game);
        assert_int_equal(saved_rock(game->world), 3 * BALL);
        match_close(game);
    }
    folder_destroy(&place);
}

static karst_result apply_and_watch(void *user, uint64_t cause, const karst_op *op,
                                    karst_report *report) {
    karst_result result = karst_world_apply(user, op, report);
    uint64_t durable;
    assert_ok(karst_world_last_saved(user, &durable));
    assert_int_equal(durable % 5, 0);
    assert_int_equal(karst_report_sequence(report), cause);
    return result;
}

// Without a delay, each op would otherwise be saved by itself.
TEST(a_tick_is_saved_whole) {
    for (uint32_t workers = 0; workers < 2; workers++) {
        folder place = folder_create();
        karst_world_desc eager = quiet_rock();
        eager.save_delay_ms = 0;
        eager.workers = workers;
        match *game = match_open(must_open(place.world, KARST_OPEN_NEW, &eager), natively(&clerk));
        game->logic->apply = apply_and_watch;
        game->logic->user = game->world;
        for (int i = 1; i <= 100; i++) {
            match_request(game, 1, dig_at(10 * i));
            if (i % 5 == 0) {
                match_tick(game);
            }
        }
        uint64_t durable;
        assert_ok(workers ? karst_world_flush(game->world) : KARST_OK);
        assert_ok(karst_world_last_saved(game->world, &durable));
        assert_int_equal(durable, 100);
        match_close(game);
        folder_destroy(&place);
    }
}

// Failures ----------------------------------------------------------------------------------------

// Mostly small, and otherwise at or just past the limit of some type or of the coordinates.
static int64_t odd_number(karst_host *host) {
    static const int shifts[] = {8, 11, 19, 30, 31, 32, 38, 63};
    uint64_t dice = karst_host_random(host);
    uint64_t size =
        dice % 8 != 0 ? dice >> 52 : ((uint64_t)1 << shifts[dice >> 8 & 7]) - (dice >> 63);
    return (int64_t)(dice % 64 < 16 && dice & 1 << 20 ? 0 - size : size);
}

static karst_int3 odd_voxel(karst_host *host) {
    karst_int3 at;
    at.x = (int32_t)odd_number(host);
    at.y = (int32_t)odd_number(host);
    at.z = (int32_t)odd_number(host);
    return at;
}

static karst_point odd_point(karst_host *host) {
    karst_point at;
    at.x = odd_number(host);
    at.y = odd_number(host);
    at.z = odd_number(host);
    return at;
}

static void babble(karst_host *host, clerk_state *game, uint64_t now) {
    karst_guest_op op = {
        .tag = 1, .shape = now % 8, .mode = (uint32_t)(now / 8 % 7), .material = game->rock_id};
    karst_point *points[] = {&op.a, &op.b, &op.ray.origin, &op.plane_point};
    karst_fixed *lengths[] = {&op.radius, &op.ray.reach, &op.depth, &op.energy};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        *points[i] = odd_point(host);
        *lengths[i] = odd_number(host);
    }
    op.ray.direction = odd_voxel(host);
    op.plane_normal = odd_voxel(host);
    karst_box box = {.min = odd_voxel(host), .max = odd_voxel(host)};
    karst_material material;
    karst_hit hit;
    bool is_supported;
    karst_host_get(host, &box.min, &material);
    karst_host_is_supported(host, &box.max, &is_supported);
    karst_host_cast(host, &op.ray, &hit);
    karst_host_aim(host, &op.ray, &hit);
    karst_host_get_fill(host, &box.max, &(uint8_t){0});
    karst_host_apply(host, &op);
    karst_host_measure(host, &box, (uint32_t)(now % 9), &game->rock);
    karst_host_count(host, &box, (uint32_t)(now % 9), &game->rock);
}

KARST_GUEST(babbler, clerk_state, begin, babble);

TEST(no_argument_can_harm_the_host) {
    karst_world *world = unloaded(&karst_solid_generator);
    karst_logic_desc desc = natively(&babbler);
    desc.fuel = 2000000;
    for (uint64_t now = 0; now < 1500; now++) {
        karst_logic *logic;
        assert_ok(karst_world_set_blob(world, "karst.logic.outcomes", NULL, 0));
        assert_ok(karst_logic_create(world, &desc, &logic));
        assert_ok(karst_logic_tick(logic, now));
        karst_logic_destroy(logic);
    }
    assert_in_range(last_sequence(world), 50, 1000);
    karst_world_destroy(world);
}

TEST(any_allocation_may_fail_and_nothing_leaks) {
    test_allocator counter = {0};
    karst_allocator hooks = test_allocator_hooks(&counter);
    karst_logic_desc desc = natively(&prober);
    desc.allocator = &hooks;
    karst_world *world = unloaded(&karst_solid_generator);
    karst_logic_input join = {.size = sizeof join, .player = 1};
    int64_t turn = 0;
    do {
        test_allocator_fail_at(&counter, ++turn);
        karst_logic *logic;
        karst_result result = karst_logic_create(world, &desc, &logic);
        result = result == KARST_OK ? karst_logic_push(logic, &join) : result;
        for (uint64_t now = 0; result == KARST_OK && now < 2; now++) {
            result = karst_logic_tick(logic, now);
        }
        assert_true(result == KARST_OK || result == KARST_ERROR_MEMORY);
        karst_logic_destroy(logic);
        assert_int_equal(counter_get(&counter.bytes), 0);
    } while (test_allocator_disarm(&counter));
    assert_true(turn > 10);
    karst_world_destroy(world);
}

TEST(what_cannot_work_is_refused_with_the_cause) {
    karst_world *world = unloaded(&karst_solid_generator);
    karst_logic *logic;
    karst_logic_desc desc = karst_logic_defaults();
    assert_fails(karst_logic_create(world, &desc, &logic), KARST_ERROR_ARGUMENT, "just one of");
    desc.module = "\0asm\1\0\0";
    desc.module_bytes = 8;
    desc.wasmtime = "./no-such-library";
    assert_fails(karst_logic_create(world, &desc, &logic), KARST_ERROR_UNSUPPORTED,
                 "pip install wasmtime");
    desc = natively(&clerk);
    assert_ok(karst_world_set_blob(world, "karst.logic.outcomes", "\1\0\1\4sand\1\1", 10));
    assert_fails(karst_logic_create(world, &desc, &logic), KARST_ERROR_FORMAT, "damaged");
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_request_is_answered_and_ops_name_their_causes),
        cmocka_unit_test(a_request_without_power_is_passed_on_without_power),
        cmocka_unit_test(an_option_from_a_later_release_is_refused),
        cmocka_unit_test(queries_answer_as_the_world_does_and_cost_the_same_loaded_or_not),
        cmocka_unit_test(a_guest_sees_liquid_levels_and_its_tool_digs_the_bed),
        cmocka_unit_test(the_largest_charge_that_a_server_allows_takes_under_half_the_fuel),
        cmocka_unit_test(random_numbers_follow_from_the_seed_and_the_tick_alone),
        cmocka_unit_test(after_a_trap_the_players_join_again_and_no_outcome_is_lost),
        cmocka_unit_test(the_ninth_trap_stops_the_logic),
        cmocka_unit_test(a_crowd_of_inputs_cannot_make_a_guest_trap),
        cmocka_unit_test(state_and_waiting_outcomes_come_back_even_under_other_ids),
        cmocka_unit_test(a_tick_is_saved_whole),
        cmocka_unit_test(no_argument_can_harm_the_host),
        cmocka_unit_test(any_allocation_may_fail_and_nothing_leaks),
        cmocka_unit_test(what_cannot_work_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
