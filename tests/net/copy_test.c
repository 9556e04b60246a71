// A client's copy of the world: it is the server's wherever it is held, and costs what is near.
#include "net/rig.h"

#include "base/thread.h"
#include "support/allocator.h"
#include "support/prefabs.h"
#include "world/world.h"

#include <karst/history.h>
#include <karst/sim.h>

// The view of a client at (128, 128, 128) with the smallest radius.
static const karst_box home = {{0, 0, 0}, {256, 256, 256}};

static rig *open_rock(void) {
    return rig_open(bare_world(&karst_solid_generator, false), karst_server_defaults());
}

static void edit_in_any_way(rig *own, karst_box box) {
    uint64_t *random = &own->random;
    karst_op op = random_op(random, box, 12);
    karst_prefab *prefab = NULL;
    karst_material_desc ore = karst_material_defaults();
    switch (random_next(random) % 8) {
    case 0:
        op = random_mould(random, box, 6);
        break;
    case 1:
        op = karst_explode(random_point(random, box), KARST_ENERGY(40));
        break;
    case 2:
        prefab = random_prefab(random, around_zero(5), 3, NULL);
        op = karst_stamp_prefab(prefab, (karst_placement){.at = random_voxel(random, box)});
        break;
    case 3:
        (void)karst_world_undo(own->world, NULL);
        return;
    case 4: // What the ops with a power do depends on where this falls among them.
        assert_ok(karst_world_get_material(own->world, KARST_ORE, &ore));
        ore.hardness = ore.hardness > 500 ? 1 : 1000;
        assert_ok(karst_world_set_material(own->world, &ore, NULL));
        return;
    default:
        op.power = 500;
    }
    op.load_first = true;
    assert_ok(karst_world_apply(own->world, &op, NULL));
    karst_prefab_release(prefab);
}

// The box lies over a corner of eight zones, and the clients hop among them.
static void play_at_random(const karst_generator *generator, bool is_smooth, karst_int3 corner) {
    const karst_box box = box_move(around_zero(48), corner);
    karst_server_desc desc = karst_server_defaults();
    desc.reach = KARST_VOXELS(1000);
    desc.simulation_interval = 0; // The water would never let the clients catch up.
    rig *own = rig_open(bare_world(generator, is_smooth), desc);
    karst_sim_desc simulation = karst_sim_defaults();
    simulation.cap = 256;
    assert_ok(karst_world_simulate(own->world, &simulation));
    uint64_t *random = &own->random;
    for (uint32_t frame = 0; frame < 240; frame++) {
        if (frame % 50 == 0 && own->member_count < 3) {
            member *player =
                rig_add(own, client_at(corner.x + 128, corner.y + 128, corner.z + 128));
            player->delay = 2 * (uint32_t)own->member_count - 2;
            player->loss = 10;
        }
        member *player = own->members[random_next(random) % own->member_count];
        karst_op op = random_op(random, box, 10);
        karst_int3 way = random_voxel(random, (karst_box){{-1, -1, -1}, {2, 2, 2}});
        karst_int3 at = int3_add(corner, int3_scale(way, 128));
        if (frame % 97 == 96) {
            rig_cut(player);
        } else if (frame % 16 == 15) {
            assert_ok(
                karst_client_move(player->client, karst_voxel_centre(at.x, at.y, at.z), 0, 0));
        } else if (frame % 2 == 0) {
            edit_in_any_way(own, box);
        } else if (karst_client_get_state(player->client) == KARST_CLIENT_PLAYING) {
            assert_ok(karst_client_request(player->client, &op, NULL));
        }
        assert_ok(karst_world_tick(own->world, frame % 8 == 0, true, NULL));
        rig_run(own, 1);
    }
    rig_settle(own);
    assert_true(server_stats(own).accepted > 50);
    for (size_t i = 0; i < own->member_count; i++) {
        assert_agrees(own->members[i], box_grow(box, 80));
        assert_int_equal(stats_of(own->members[i]).desyncs, 0);
    }
    rig_close(own);
}

TEST(clients_that_come_late_move_and_reconnect_end_with_the_servers_voxels) {
    play_at_random(&karst_cave_generator, false, int3_splat(0));
}

TEST(the_same_holds_in_a_smooth_world_near_the_coordinate_limit) {
    int32_t far = KARST_COORDINATE_LIMIT - 1024;
    play_at_random(&karst_solid_generator, true, (karst_int3){far, -far, far});
}

TEST(ops_that_cross_the_edge_of_the_view_leave_it_exact_without_a_fetch) {
    for (int is_smooth = 0; is_smooth < 2; is_smooth++) {
        rig *own = rig_open(bare_world(&karst_solid_generator, is_smooth), karst_server_defaults());
        must_apply(own->world, dig_at(270, 100, 100, 9)); // The client never learns of this one.
        member *player = rig_join(own, client_at(128, 128, 128));
        must_apply(own->world, dig_at(256, 100, 100, 12));
        must_apply(own->world, karst_with_blend(dig_at(256, 110, 100, 12), KARST_VOXELS(4)));
        must_apply(own->world, dig_at(262, 200, 100, 5)); // Only its distances come inside.
        rig_run(own, 120);
        assert_agrees(player, (karst_box){{192, 64, 64}, {320, 256, 128}});
        assert_false(karst_client_holds(player->client, box_grow(home, 1)));
        assert_int_equal(stats_of(player).fetched_chunks + stats_of(player).desyncs, 0);
        rig_close(own);
    }
}

TEST(a_block_that_falls_in_from_outside_the_view_arrives_whole) {
    rig *own = rig_open(bare_world(&karst_empty_generator, false), karst_server_defaults());
    const karst_box floor = {{96, 200, 96}, {128, 202, 128}},
                    block = box_cube((karst_int3){100, 300, 100}, 10);
    karst_sim_desc simulation = karst_sim_defaults();
    simulation.anchors = &floor;
    simulation.anchor_count = 1;
    assert_ok(karst_world_simulate(own->world, &simulation));
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_ok(karst_world_load(own->world, box_union(floor, block), NULL));
    must_apply(own->world, op_on_box(floor, KARST_FILL, KARST_BEDROCK));
    must_apply(own->world, op_on_box(block, KARST_FILL, KARST_ORE));
    rig_run(own, 200);
    assert_agrees(player, home);
    uint64_t counts[KARST_WATER + 1];
    assert_ok(karst_world_count(world_of(player), home, counts, COUNT_OF(counts)));
    assert_int_equal(counts[KARST_ORE], 1000);
    assert_int_equal(stats_of(player).fetched_chunks, 0);
    rig_close(own);
}

TEST(a_late_joiner_fetches_only_the_edited_chunks_near_it) {
    rig *own = open_rock();
    must_apply(own->world, dig_at(64, 30, 30, 5)); // Two chunks.
    must_apply(own->world, dig_at(200, 200, 200, 3));
    for (int32_t i = 0; i < 100; i++) {
        must_apply(own->world, dig_at(300 + 64 * i, 30, 30, 5));
    }
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).fetched_chunks, 3);
    uint64_t received = stats_of(player).received_bytes;
    must_apply(own->world, dig_at(1000, 100, 100, 5));
    assert_ok(karst_server_tick(own->server));
    assert_ok(karst_client_update(player->client, 0));
    assert_in_range(stats_of(player).received_bytes - received, 0, 40); // At most an audit.
    rig_close(own);
}

TEST(a_dig_costs_at_most_32_bytes_even_at_the_edge_of_the_world) {
    karst_server_desc desc = karst_server_defaults();
    desc.audit_bytes_per_second = 0;
    rig *own = rig_open(bare_world(&karst_solid_generator, false), desc);
    const int32_t far = 100 - KARST_COORDINATE_LIMIT;
    member *player = rig_join(own, client_at(far, far, far));
    rig_run(own, 61 - (uint32_t)server_stats(own).tick); // The next tick sends no clock.
    uint64_t received = stats_of(player).received_bytes;
    karst_op op = dig_at(far, far, far, 10);
    op.shape = KARST_SHAPE_CAPSULE;
    op.b = karst_voxel_centre(far + 20, far - 20, far + 20);
    must_apply(own->world, op);
    rig_run(own, 1);
    assert_in_range(stats_of(player).received_bytes - received, 1, 32);
    assert_agrees(player, box_everywhere());
    rig_close(own);
}

TEST(a_client_that_reconnects_is_the_same_player_and_fetches_only_what_changed) {
    rig *own = open_rock();
    must_apply(own->world, dig_at(30, 30, 30, 5));
    member *player = rig_join(own, client_at(128, 128, 128));
    karst_world *world = world_of(player);
    karst_op lost = dig_at(160, 160, 160, 5);
    assert_ok(karst_client_request(player->client, &lost, NULL));
    rig_cut(player);
    rig_run(own, 2);
    assert_int_equal(player->counts[KARST_EVENT_DISCONNECTED], 1);
    assert_int_equal(player->last[KARST_EVENT_VERDICT].verdict, KARST_VERDICT_LOST);
    assert_false(karst_client_holds(player->client, home));
    assert_fails(karst_client_request(player->client, &lost, NULL), KARST_ERROR_BUSY,
                 "not connected");
    must_apply(own->world, dig_at(100, 30, 30, 5));
    rig_settle(own);
    assert_int_equal(player->counts[KARST_EVENT_JOINED], 2);
    assert_int_equal(player->last[KARST_EVENT_JOINED].player, 1);
    assert_ptr_equal(world_of(player), world);
    assert_int_equal(stats_of(player).fetched_chunks, 2);
    assert_agrees(player, home);
    rig_close(own);
}

static void assert_repaired(member *player, karst_int3 chunk) {
    uint32_t before = player->counts[KARST_EVENT_DESYNC];
    assert_int_not_equal(loaded_hash(world_of(player), home),
                         loaded_hash(player->rig->world, home));
    rig_run(player->rig, 30);
    assert_int_equal(player->counts[KARST_EVENT_DESYNC], before + 1);
    assert_true(int3_equal(chunk_key_place(player->last[KARST_EVENT_DESYNC].chunk), chunk));
    assert_agrees(player, home);
}

TEST(a_planted_corruption_raises_a_desync_and_is_repaired) {
    rig *own = open_rock();
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_int_equal(rig_ask(player, dig_at(100, 100, 100, 5)), KARST_ACCEPTED);
    must_apply(world_of(player), dig_at(110, 100, 100, 1));
    assert_repaired(player, int3_splat(1));
    must_apply(world_of(player), dig_at(200, 30, 30, 1)); // The server has never edited this one.
    assert_repaired(player, (karst_int3){3, 0, 0});

    // A bit that flips in memory.
    karst_chunk_key key = chunk_key(int3_splat(1), 0);
    ((karst_chunk *)store_find(&world_of(player)->store, key))->slots[0] ^= 2;
    assert_repaired(player, int3_splat(1));
    rig_run(own, 120);
    assert_int_equal(stats_of(player).desyncs, 3);
    rig_close(own);
}

TEST(in_a_wide_view_the_place_of_the_last_op_is_audited_first_and_the_rest_within_a_lap) {
    rig *own = open_rock();
    karst_client_desc desc = client_at(128, 128, 128);
    desc.view_radius = 16;
    member *player = rig_join(own, desc);
    rig_run(own, 60);
    must_apply(world_of(player), dig_at(30, 30, 30, 1));
    must_apply(world_of(player), dig_at(-800, 900, -800, 1));
    must_apply(own->world, dig_at(100, 100, 100, 5));
    rig_run(own, 76);
    assert_agrees(player, home);
    rig_run(own, 240);
    assert_int_equal(stats_of(player).desyncs, 2);
    assert_agrees(player, box_cube((karst_int3){-820, 880, -820}, 40));
    rig_close(own);
}

TEST(a_client_that_lags_behind_a_torrent_of_patches_gets_the_chunks_later) {
    karst_server_desc desc = karst_server_defaults();
    desc.queue_bytes = 4 << 20;
    rig *own = rig_open(bare_world(&karst_solid_generator, false), desc);
    member *player = rig_join(own, client_at(128, 128, 128));
    const karst_box box = box_cube(int3_splat(40), 48);
    static karst_material voxels[48 * 48 * 48];
    assert_ok(karst_world_load(own->world, box, NULL));
    player->is_deaf = true;
    for (int round = 0; round < 160; round++) {
        for (size_t i = 0; i < COUNT_OF(voxels); i++) {
            voxels[i] = (karst_material)(random_next(&own->random) & 3);
        }
        assert_ok(karst_world_write(own->world, box, voxels, NULL));
        rig_run(own, 1);
    }
    assert_in_range(server_stats(own).waiting_bytes, 1 << 19, 5 << 18);
    player->is_deaf = false;
    rig_settle(own);
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).fetched_chunks, 8);
    assert_int_equal(player->counts[KARST_EVENT_DISCONNECTED] + stats_of(player).desyncs, 0);
    rig_close(own);
}

// Generators --------------------------------------------------------------------------------------

static karst_result fill_differently(const karst_generate_request *request, karst_writer *writer) {
    karst_write_uniform(writer, (uint32_t)(++*(uint32_t *)request->state % 512),
                        request->materials[KARST_ROCK]);
    return KARST_OK;
}

TEST(the_chunks_of_an_unstable_generator_are_sent_and_a_stable_one_must_be_at_hand) {
    uint32_t calls = 0;
    karst_generator script = {.size = sizeof script,
                              .name = "script",
                              .flags = KARST_GENERATOR_UNSTABLE,
                              .bounds = {{0, 0, 0}, {128, 64, 192}},
                              .user = &calls,
                              .describe_material = karst_solid_generator.describe_material,
                              .fill = fill_differently};
    rig *own = rig_open(bare_world(&script, false), karst_server_defaults());
    member *player = rig_join(own, client_at(10, 10, 10));
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).fetched_chunks, 6);
    rig_close(own);

    script = karst_solid_generator;
    script.name = "quarry";
    own = rig_open(bare_world(&script, false), karst_server_defaults());
    player = rig_join(own, client_at(128, 128, 128));
    assert_non_null(strstr(player->text[KARST_EVENT_CLOSED], "needs the generator 'quarry'"));
    karst_world_desc world = karst_world_defaults();
    world.generator = &script;
    karst_client_desc desc = client_at(128, 128, 128);
    desc.copy = &world;
    assert_agrees(rig_join(own, desc), home);
    rig_close(own);
}

TEST(parameters_of_many_packets_reach_the_client) {
    uint64_t random = 1;
    karst_prefab *prefab = random_prefab(&random, box_cube(int3_splat(0), 96), 200, NULL);
    const void *bytes;
    size_t size;
    assert_ok(karst_prefab_bytes(prefab, &bytes, &size));
    assert_true(size > 512 << 10);
    rig *own = rig_open(make_prefab_world(prefab, false), karst_server_defaults());
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).fetched_chunks, 0);
    karst_prefab_release(prefab);
    rig_close(own);
}

// Threads and failures ----------------------------------------------------------------------------

typedef struct digger {
    karst_world *world;
    uint64_t random;
    karst_atomic is_done;
} digger;

static void dig_on(void *context) {
    digger *own = context;
    for (int i = 0; i < 300; i++) {
        karst_op op = random_op(&own->random, box_cube(int3_splat(40), 48), 8);
        op.load_first = true;
        (void)karst_world_apply(own->world, &op, NULL);
    }
    counter_set(&own->is_done, 1);
}

TEST(edits_from_other_threads_reach_a_joining_client_in_the_order_of_the_log) {
    rig *own = open_rock();
    member *first = rig_join(own, client_at(128, 128, 128));
    member *second = rig_add(own, client_at(128, 128, 128));
    digger diggers[2] = {{.world = own->world, .random = 1}, {.world = own->world, .random = 2}};
    karst_thread threads[2];
    for (size_t i = 0; i < 2; i++) {
        assert_ok(karst_thread_start(&threads[i], dig_on, &diggers[i]));
    }
    while (!counter_get(&diggers[0].is_done) || !counter_get(&diggers[1].is_done)) {
        rig_run(own, 1);
    }
    karst_thread_join(&threads[0]);
    karst_thread_join(&threads[1]);
    rig_settle(own);
    assert_int_equal(server_stats(own).sequence, 600);
    assert_agrees(first, home);
    assert_agrees(second, home);
    assert_int_equal(stats_of(first).desyncs + stats_of(second).desyncs, 0);
    rig_close(own);
}

// False once the failure lies past the end of the game.
static bool play_with_failure(int64_t turn) {
    test_allocator counted = {0};
    karst_allocator hooks = test_allocator_hooks(&counted);
    karst_world_desc world = karst_world_defaults();
    world.workers = 0;
    world.allocator = &hooks;
    rig *own =
        rig_open(make_world_with(&karst_solid_generator, box_cube(int3_splat(60), 8), &hooks),
                 karst_server_defaults());
    must_apply(own->world, dig_at(30, 30, 30, 3));
    karst_client_desc desc = client_at(128, 128, 128);
    desc.copy = &world;
    member *player = rig_add(own, desc);
    own->may_fail = true;
    test_allocator_fail_at(&counted, turn);
    rig_settle(own);
    karst_op plain = dig_at(100, 100, 100, 3), blended = karst_with_blend(plain, KARST_VOXELS(1));
    (void)karst_client_request(player->client, &plain, NULL);
    (void)karst_client_request(player->client, &blended, NULL);
    rig_settle(own);
    bool has_failed = test_allocator_disarm(&counted);
    rig_settle(own);
    assert_agrees(player, box_cube(int3_splat(0), 128));
    rig_close(own);
    assert_int_equal(counter_get(&counted.bytes), 0);
    return has_failed;
}

TEST(whichever_allocation_fails_the_client_ends_exact_and_nothing_leaks) {
    int64_t turn = 1;
    while (play_with_failure(turn)) {
        turn++;
    }
    assert_true(turn > 50);
}

// One that leaves a zone and comes back within a round trip asks twice. The second answer takes
// more than a tick, and until then the chunks get no ops.
TEST(a_chunk_that_is_fetched_again_is_not_held_while_it_misses_ops) {
    rig *own = rig_open(bare_world(&karst_solid_generator, false), karst_server_defaults());
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(0), 4)) {
        must_apply(own->world, dig_at(64 * at.x + 8, 64 * at.y + 8, 64 * at.z + 8, 1));
    }
    member *player = rig_join(own, client_at(128, 128, 128));
    const uint8_t fetch_all[] = {0, 4, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 1};
    player->line.send(player, 0, fetch_all, sizeof fetch_all, true);
    player->line.flush(player);
    must_apply(own->world, dig_at(224, 224, 224, 5));
    rig_run(own, 1);
    const karst_box last = box_cube(int3_splat(192), 64);
    assert_int_not_equal(loaded_hash(world_of(player), last), loaded_hash(own->world, last));
    assert_false(karst_client_holds(player->client, last));
    rig_settle(own);
    assert_agrees(player, box_cube(int3_splat(0), 256));
    assert_int_equal(player->counts[KARST_EVENT_DESYNC], 0);
    rig_close(own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_that_come_late_move_and_reconnect_end_with_the_servers_voxels),
        cmocka_unit_test(the_same_holds_in_a_smooth_world_near_the_coordinate_limit),
        cmocka_unit_test(ops_that_cross_the_edge_of_the_view_leave_it_exact_without_a_fetch),
        cmocka_unit_test(a_block_that_falls_in_from_outside_the_view_arrives_whole),
        cmocka_unit_test(a_late_joiner_fetches_only_the_edited_chunks_near_it),
        cmocka_unit_test(a_dig_costs_at_most_32_bytes_even_at_the_edge_of_the_world),
        cmocka_unit_test(a_client_that_reconnects_is_the_same_player_and_fetches_only_what_changed),
        cmocka_unit_test(a_planted_corruption_raises_a_desync_and_is_repaired),
        cmocka_unit_test(
            in_a_wide_view_the_place_of_the_last_op_is_audited_first_and_the_rest_within_a_lap),
        cmocka_unit_test(a_client_that_lags_behind_a_torrent_of_patches_gets_the_chunks_later),
        cmocka_unit_test(
            the_chunks_of_an_unstable_generator_are_sent_and_a_stable_one_must_be_at_hand),
        cmocka_unit_test(parameters_of_many_packets_reach_the_client),
        cmocka_unit_test(edits_from_other_threads_reach_a_joining_client_in_the_order_of_the_log),
        cmocka_unit_test(whichever_allocation_fails_the_client_ends_exact_and_nothing_leaks),
        cmocka_unit_test(a_chunk_that_is_fetched_again_is_not_held_while_it_misses_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
