// Requests and their verdicts, predictions, the game's rules and messages, and the record of
// inputs.
#include "net/rig.h"

#include <karst/history.h>
#include <karst/save.h>

#include <math.h>
#include <stdio.h>

static const karst_box home = {{0, 0, 0}, {256, 256, 256}};

static rig *open_rock(karst_server_desc desc) {
    return rig_open(bare_world(&karst_solid_generator, false), desc);
}

static karst_material material_at(karst_world *world, int32_t x, int32_t y, int32_t z) {
    karst_material material;
    assert_ok(karst_world_load(world, box_cube((karst_int3){x, y, z}, 1), NULL));
    assert_ok(karst_world_get(world, (karst_int3){x, y, z}, &material));
    return material;
}

// Prediction --------------------------------------------------------------------------------------

TEST(a_dig_shows_at_once_and_its_confirmation_changes_nothing) {
    rig *own = open_rock(karst_server_defaults());
    member *player = rig_join(own, client_at(128, 128, 128));
    player->delay = 5;
    karst_op dig = dig_at(100, 100, 100, 10);
    assert_ok(karst_client_request(player->client, &dig, NULL));
    assert_int_equal(material_at(world_of(player), 100, 100, 100), KARST_AIR);
    assert_int_equal(material_at(own->world, 100, 100, 100), KARST_ROCK);

    karst_feed *feed;
    karst_change changes[8];
    assert_ok(karst_feed_create(world_of(player), &feed));
    assert_int_equal(karst_feed_poll(feed, changes, 8, sizeof *changes), 1);
    for (int frame = 0; frame < 60; frame++) {
        rig_run(own, 1);
        assert_true(stats_of(player).held_through <= player->counts[KARST_EVENT_VERDICT]);
    }
    assert_int_equal(stats_of(player).held_through, 1);
    assert_int_equal(karst_feed_poll(feed, changes, 8, sizeof *changes), 0);
    karst_feed_destroy(feed);
    assert_int_equal(player->last[KARST_EVENT_VERDICT].sequence, 1);
    assert_int_equal(player->yield.material, KARST_ROCK);
    assert_int_equal(player->yield.removed, 4169); // The lattice points within 10 of one.
    assert_agrees(player, home);
    rig_close(own);
}

TEST(a_refused_dig_is_rolled_back_from_under_the_ops_and_predictions_around_it) {
    rig *own = open_rock(karst_server_defaults());
    member *player = rig_join(own, client_at(128, 128, 128));
    player->delay = 5;
    assert_ok(karst_server_protect(own->server, &(karst_box){{90, 100, 100}, {91, 101, 101}}, 1));
    karst_op refused = dig_at(100, 100, 100, 10), allowed = dig_at(108, 100, 100, 5);
    assert_ok(karst_client_request(player->client, &refused, NULL));
    must_apply(own->world, karst_with_mode(dig_at(100, 100, 100, 15), KARST_PAINT, KARST_ORE));
    rig_run(own, 7);
    assert_ok(karst_client_request(player->client, &allowed, NULL));
    assert_int_equal(material_at(world_of(player), 100, 114, 100), KARST_ORE);
    assert_int_equal(material_at(world_of(player), 95, 100, 100), KARST_AIR);
    rig_run(own, 6);
    assert_int_equal(player->last[KARST_EVENT_VERDICT].verdict, KARST_REFUSED_PROTECTED);
    assert_int_equal(material_at(world_of(player), 95, 100, 100), KARST_ORE);
    assert_int_equal(material_at(world_of(player), 108, 100, 100), KARST_AIR);
    rig_settle(own);
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).desyncs + stats_of(player).fetched_chunks, 0);
    rig_close(own);
}

TEST(a_fill_that_pushes_water_out_of_the_view_is_predicted_and_ends_exact) {
    rig *own = open_rock(karst_server_defaults());
    const karst_box canal = {{240, 100, 100}, {280, 110, 104}};
    assert_ok(karst_world_load(own->world, canal, NULL));
    must_apply(own->world, op_on_box(canal, KARST_CARVE, 0));
    must_apply(own->world,
               op_on_box((karst_box){canal.min, {280, 104, 104}}, KARST_FILL, KARST_WATER));
    member *player = rig_join(own, client_at(180, 128, 128));
    player->delay = 5;
    uint64_t fetched = stats_of(player).fetched_chunks;
    karst_op dam = op_on_box((karst_box){{250, 100, 100}, {260, 103, 104}}, KARST_FILL, KARST_ORE);
    assert_ok(karst_client_request(player->client, &dam, NULL));
    assert_int_equal(material_at(world_of(player), 255, 101, 101), KARST_ORE);
    rig_run(own, 120);
    assert_int_equal(material_at(world_of(player), 255, 104, 101), KARST_WATER);
    assert_int_equal(material_at(own->world, 256, 104, 101), KARST_WATER);
    assert_false(karst_client_holds(player->client, canal));
    assert_agrees(player, home);
    assert_int_equal(stats_of(player).fetched_chunks + stats_of(player).desyncs, fetched);
    rig_close(own);
}

// The server decides ------------------------------------------------------------------------------

static karst_op tool_from(int32_t x, int32_t reach) {
    karst_ray ray = {karst_voxel_centre(x, 128, 128), {1, 0, 0}, KARST_VOXELS(reach)};
    return karst_carve_along(ray, KARST_VOXELS(1), KARST_VOXELS(2));
}

TEST(each_limit_refuses_just_past_its_edge_and_leaves_nothing_visible) {
    karst_server_desc desc = karst_server_defaults();
    desc.reach = KARST_VOXELS(40);
    desc.max_op_size = 20;
    desc.requests_per_second = 100;
    rig *own = open_rock(desc);
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_ok(karst_server_protect(own->server, &(karst_box){{0, 0, 0}, {256, 110, 256}}, 1));
    assert_ok(karst_world_load(own->world, home, NULL));
    must_apply(own->world,
               op_on_box((karst_box){{128, 128, 128}, {169, 129, 129}}, KARST_CARVE, 0));
    karst_op crooked = karst_carve_capsule(karst_voxel_centre(128, 128, 160),
                                           karst_voxel_centre(128, 128, 169), 0);
    const struct {
        karst_op op;
        karst_verdict verdict;
    } cases[] = {
        {tool_from(128, 100), KARST_REFUSED_REACH}, // It hits 41 voxels away.
        {tool_from(128, 30), KARST_ACCEPTED},       // It misses.
        {tool_from(87, 10), KARST_REFUSED_REACH},
        {tool_from(100, 10), KARST_ACCEPTED},
        {dig_at(128, 168, 128, 2), KARST_ACCEPTED},
        {dig_at(128, 168, 129, 2), KARST_REFUSED_REACH},
        {crooked, KARST_REFUSED_REACH},
        {dig_at(100, 140, 128, 10), KARST_ACCEPTED},
        {dig_at(100, 140, 128, 11), KARST_REFUSED_SIZE},
        {karst_explode(karst_voxel_centre(128, 150, 128), KARST_ENERGY(500)), KARST_REFUSED_SIZE},
        {dig_at(128, 115, 128, 5), KARST_ACCEPTED},
        {dig_at(128, 114, 128, 5), KARST_REFUSED_PROTECTED},
        {karst_with_blend(dig_at(128, 116, 140, 5), KARST_VOXELS(4)), KARST_REFUSED_PROTECTED},
        {karst_with_mode(dig_at(128, 128, 128, 5), KARST_FILL, 999), KARST_REFUSED_INVALID},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t before = karst_world_hash(own->world);
        assert_int_equal(rig_ask(player, cases[i].op), cases[i].verdict);
        assert_int_equal(karst_world_hash(own->world) != before,
                         cases[i].verdict == KARST_ACCEPTED && i != 1);
        assert_agrees(player, home);
    }
    rig_close(own);
}

TEST(a_charge_is_judged_by_its_energy_and_by_its_crater) {
    rig *own = open_rock(karst_server_defaults());
    member *player = rig_join(own, client_at(128, 128, 128));
    const karst_point centre = karst_voxel_centre(128, 128, 128);
    // A ball of air that is 128 voxels across takes an energy of 10,980.
    assert_int_equal(rig_ask(player, karst_explode(centre, KARST_ENERGY(11000))),
                     KARST_REFUSED_SIZE);
    assert_ok(karst_server_protect(own->server, &(karst_box){{0, 0, 0}, {256, 90, 256}}, 1));
    karst_op charge = karst_explode(centre, KARST_ENERGY(10900));
    assert_int_equal(rig_ask(player, charge), KARST_ACCEPTED);
    uint64_t before = karst_world_hash(own->world);
    charge.a = karst_voxel_centre(60, 100, 128);
    assert_int_equal(rig_ask(player, charge), KARST_REFUSED_PROTECTED);
    assert_int_equal(karst_world_hash(own->world), before);
    assert_agrees(player, home);
    rig_close(own);
}

TEST(requests_past_the_rate_are_refused_until_the_allowance_has_grown_back) {
    karst_server_desc desc = karst_server_defaults();
    desc.requests_per_second = 5;
    rig *own = open_rock(desc);
    member *player = rig_join(own, client_at(128, 128, 128));
    for (int32_t i = 0; i < 8; i++) {
        karst_op op = dig_at(100 + 8 * i, 128, 128, 2);
        assert_ok(karst_client_request(player->client, &op, NULL));
    }
    rig_settle(own);
    assert_int_equal(server_stats(own).accepted, 5);
    assert_int_equal(player->last[KARST_EVENT_VERDICT].verdict, KARST_REFUSED_RATE);
    assert_agrees(player, home);
    rig_run(own, 12);
    assert_int_equal(rig_ask(player, dig_at(128, 100, 128, 2)), KARST_ACCEPTED);
    assert_int_equal(rig_ask(player, dig_at(128, 110, 128, 2)), KARST_REFUSED_RATE);
    rig_close(own);
}

TEST(with_a_top_speed_a_player_cannot_jump_to_what_is_out_of_reach) {
    karst_server_desc desc = karst_server_defaults();
    desc.reach = KARST_VOXELS(10);
    desc.max_speed = KARST_VOXELS(60);
    rig *own = open_rock(desc);
    member *player = rig_join(own, client_at(100, 128, 128));
    assert_ok(karst_client_move(player->client, karst_voxel_centre(160, 128, 128), 0, 0));
    assert_int_equal(rig_ask(player, dig_at(160, 128, 128, 2)), KARST_REFUSED_REACH);
    rig_run(own, 50);
    assert_int_equal(rig_ask(player, dig_at(160, 128, 128, 2)), KARST_ACCEPTED);
    assert_ok(karst_client_move(player->client, karst_voxel_centre(70, 128, 128), 0, 0));
    assert_ok(karst_server_place(own->server, 1, karst_voxel_centre(70, 128, 128)));
    assert_int_equal(rig_ask(player, dig_at(70, 128, 128, 2)), KARST_ACCEPTED);
    rig_close(own);
}

// Rules -------------------------------------------------------------------------------------------

// Keeps Eve out, forbids filling, and halves every dig.
static bool allows(void *user, karst_server *server, const karst_server_input *input,
                   karst_op *op) {
    (void)user, (void)server;
    if (!op) {
        return strcmp(input->bytes, "Eve") != 0;
    }
    op->radius /= 2;
    return op->mode != KARST_FILL;
}

static void applied(void *mined, karst_server *server, const karst_server_input *input,
                    const karst_report *report) {
    *(uint64_t *)mined += karst_report_removed(report, KARST_ROCK);
    assert_ok(karst_server_send(server, input->player, "well dug", 8, true));
}

TEST(the_rules_may_veto_or_change_a_request_and_turn_a_player_away) {
    uint64_t mined = 0;
    const karst_rules rules = {
        .size = sizeof rules, .user = &mined, .allows = allows, .applied = applied};
    karst_server_desc desc = karst_server_defaults();
    desc.rules = &rules;
    rig *own = open_rock(desc);
    karst_client_desc eve = client_at(128, 128, 128);
    eve.name = "Eve";
    assert_non_null(strstr(rig_join(own, eve)->text[KARST_EVENT_CLOSED], "does not let"));
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_int_equal(rig_ask(player, dig_at(128, 128, 128, 20)), KARST_ACCEPTED);
    assert_int_equal(mined, 4169);
    assert_string_equal(player->text[KARST_EVENT_MESSAGE], "well dug");
    assert_int_equal(
        rig_ask(player, karst_with_mode(dig_at(128, 128, 128, 4), KARST_FILL, KARST_ORE)),
        KARST_REFUSED_RULES);
    assert_agrees(player, home);
    assert_int_equal(server_stats(own).players, 1);
    assert_ok(karst_server_kick(own->server, stats_of(player).player, "bed\ntime"));
    rig_run(own, 60);
    assert_string_equal(player->text[KARST_EVENT_CLOSED], "bed time");
    assert_int_equal(server_stats(own).players, 0);
    rig_close(own);
}

// Digs twice for a request of radius 3, and gives others no answer.
static karst_result decide(void *user, karst_server *server, uint64_t tick) {
    (void)user;
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(server, i)); i++) {
        assert_int_equal(input->tick, tick);
        if (input->op && input->op->radius == KARST_VOXELS(3)) {
            karst_op op = *input->op;
            op.load_first = true;
            assert_ok(karst_server_apply(server, input->number, &op, NULL));
            op.a.y += KARST_VOXELS(20);
            assert_ok(karst_server_apply(server, input->number, &op, NULL));
        } else if (input->op && input->op->radius == KARST_VOXELS(4)) {
            assert_ok(karst_server_answer(server, input->number, KARST_REFUSED_SIZE, 0, NULL));
        }
    }
    return KARST_OK;
}

typedef struct transcript {
    karst_world *again; // Gets each op that was accepted.
    uint64_t number, request;
    char text[256];
} transcript;

static bool transcribe(void *user, const karst_server_input *input) {
    transcript *own = user;
    size_t used = strlen(own->text);
    assert_true(input->number > own->number);
    own->number = input->number;
    own->request = input->kind == KARST_INPUT_REQUEST ? input->number : own->request;
    assert_int_equal(input->cause, input->kind == KARST_INPUT_EFFECT ? own->request : 0);
    (void)snprintf(own->text + used, sizeof own->text - used, "%c%u:%d:%d:%s ",
                   "JLRME"[input->kind], input -> player, input -> verdict, (int)input -> sequence,
                   (const char *)input -> bytes);
    if (input->sequence != 0) {
        karst_op op = *input->op;
        op.load_first = true;
        must_apply(own->again, op);
    }
    return true;
}

static karst_world *open_file(karst_open_mode mode) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    karst_world *world;
    assert_ok(karst_world_open("net_play_test.karst", mode, &desc, &world));
    return world;
}

TEST(the_file_records_which_input_caused_which_op_and_each_refusal) {
    const karst_rules rules = {.size = sizeof rules, .tick = decide, .defers_requests = true};
    karst_server_desc desc = karst_server_defaults();
    desc.rules = &rules;
    karst_client_desc ada = client_at(128, 128, 128);
    ada.name = "Ada";
    rig *own = rig_open(open_file(KARST_OPEN_REPLACE), desc);
    member *player = rig_join(own, ada);
    assert_int_equal(rig_ask(player, dig_at(128, 128, 128, 3)), KARST_ACCEPTED);
    assert_int_equal(player->yield.removed, 123);
    assert_int_equal(rig_ask(player, dig_at(128, 128, 128, 4)), KARST_REFUSED_SIZE);
    assert_int_equal(rig_ask(player, dig_at(128, 128, 128, 5)), KARST_REFUSED_RULES);
    assert_ok(karst_client_send(player->client, "hi", 2, true));
    rig_run(own, 2);
    assert_agrees(player, home);
    rig_close(own);

    own = rig_open(open_file(KARST_OPEN_EXISTING), karst_server_defaults());
    assert_int_equal(rig_ask(rig_join(own, ada), dig_at(100, 128, 128, 3)), KARST_ACCEPTED);
    transcript read = {.again = bare_world(&karst_solid_generator, false)};
    assert_ok(karst_world_read_inputs(own->world, transcribe, &read));
    assert_string_equal(read.text, "J1:0:0:Ada R1:0:1: E1:0:2: R1:3:0: R1:1:0: M1:0:0:hi "
                                   "L1:0:0:the server has stopped J1:0:0:Ada R1:0:3: ");
    assert_int_equal(karst_world_hash(read.again), karst_world_hash(own->world));
    karst_world_destroy(read.again);
    assert_ok(karst_world_compact(own->world));
    rig_close(own);

    own = rig_open(open_file(KARST_OPEN_EXISTING), karst_server_defaults());
    read = (transcript){.again = bare_world(&karst_solid_generator, false)};
    assert_ok(karst_world_read_inputs(own->world, transcribe, &read));
    assert_string_equal(read.text, "J1:0:0:Ada R1:0:3: L1:0:0:the server has stopped ");
    karst_world_destroy(read.again);
    rig_close(own);
    assert_int_equal(remove("net_play_test.karst"), 0);
}

TEST(a_client_tells_a_new_server_from_the_one_that_it_lost) {
    rig *own = rig_open(open_file(KARST_OPEN_REPLACE), karst_server_defaults());
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_int_equal(rig_ask(player, dig_at(128, 128, 128, 3)), KARST_ACCEPTED);
    rig_cut(player);
    rig_run(own, 2);
    rig_settle(own);
    karst_client_stats stats = stats_of(player);
    assert_true(stats.is_saving && stats.restarts == 0 && stats.started_after == 0);

    rig_cut(player);
    rig_run(own, 2);
    karst_server_desc desc = karst_server_defaults();
    desc.transport = own->listener;
    karst_server_destroy(own->server);
    assert_ok(karst_server_create(own->world, &desc, &own->server));
    rig_settle(own);
    assert_true(stats_of(player).restarts == 1 && stats_of(player).started_after == 1);
    rig_close(own);
    assert_int_equal(remove("net_play_test.karst"), 0);
}

// Players and messages ----------------------------------------------------------------------------

TEST(players_see_who_is_there_and_the_poses_of_those_who_are_near) {
    rig *own = open_rock(karst_server_defaults());
    karst_client_desc desc = client_at(128, 128, 128);
    desc.view_radius = 2;
    member *first = rig_join(own, desc);
    desc.name = "Zoë";
    member *second = rig_join(own, desc);
    assert_string_equal(first->text[KARST_EVENT_PLAYER_JOINED], "Zoë");
    assert_ok(karst_client_move(second->client, karst_voxel_centre(10, 200, 128), 270, -30));
    rig_run(own, 8);
    const karst_player *seen = karst_client_player_at(first->client, 0);
    assert_null(karst_client_player_at(first->client, 1));
    assert_true(seen->is_near && seen->id == 2 && seen->identity == 0);
    assert_int_equal(seen->position.y, KARST_VOXELS(200.5));
    assert_true(fabsf(seen->yaw + 90) < 0.01F && fabsf(seen->pitch + 30) < 0.01F);
    assert_ok(karst_client_move(second->client, karst_voxel_centre(-1, 200, 128), 0, 0));
    rig_run(own, 240);
    assert_false(karst_client_player_at(first->client, 0)->is_near);
    rig_cut(second);
    rig_run(own, 2);
    assert_int_equal(first->last[KARST_EVENT_PLAYER_LEFT].player, 2);
    assert_null(karst_client_player_at(first->client, 0));
    rig_close(own);
}

static karst_result echo(void *user, karst_server *server, uint64_t tick) {
    (void)user, (void)tick;
    const karst_server_input *input;
    for (size_t i = 0; (input = karst_server_input_at(server, i)); i++) {
        uint32_t to = input->kind == KARST_INPUT_JOIN ? input->player : KARST_EVERYONE;
        bool is_reliable = input->byte_count != KARST_MAX_UNRELIABLE_BYTES;
        if (input->kind == KARST_INPUT_MESSAGE || input->kind == KARST_INPUT_JOIN) {
            assert_ok(karst_server_send(server, to, input->bytes, input->byte_count, is_reliable));
        }
    }
    return KARST_OK;
}

TEST(reliable_messages_all_arrive_and_others_may_not) {
    const karst_rules rules = {.size = sizeof rules, .tick = echo};
    karst_server_desc desc = karst_server_defaults();
    desc.rules = &rules;
    rig *own = open_rock(desc);
    member *player = rig_join(own, client_at(128, 128, 128));
    assert_int_equal(player->counts[KARST_EVENT_MESSAGE], 1); // It was greeted as it joined.
    player->loss = 30;
    static char text[KARST_MAX_MESSAGE_BYTES + 1];
    for (int i = 0; i < 20; i++) {
        text[0] = (char)('a' + i);
        assert_ok(karst_client_send(player->client, text, KARST_MAX_MESSAGE_BYTES, true));
    }
    rig_run(own, 3);
    assert_int_equal(player->counts[KARST_EVENT_MESSAGE], 21);
    assert_string_equal(player->text[KARST_EVENT_MESSAGE], "t");
    assert_int_equal(player->last[KARST_EVENT_MESSAGE].byte_count, KARST_MAX_MESSAGE_BYTES);
    for (int i = 0; i < 40; i++) {
        assert_ok(karst_client_send(player->client, text, KARST_MAX_UNRELIABLE_BYTES, false));
    }
    rig_run(own, 3);
    assert_in_range(player->counts[KARST_EVENT_MESSAGE], 22, 60);
    assert_fails(karst_client_send(player->client, text, sizeof text, true), KARST_ERROR_LIMIT,
                 "16384");
    assert_fails(karst_server_send(own->server, 1, text, 1025, false), KARST_ERROR_LIMIT, "1024");
    assert_fails(karst_server_send(own->server, 7, text, 1, true), KARST_ERROR_NOT_FOUND,
                 "player 7");
    rig_close(own);
}

TEST(a_solo_game_needs_no_transport_and_its_client_may_outlive_the_server) {
    karst_world *world = bare_world(&karst_solid_generator, false);
    karst_client_desc desc = client_at(0, 0, 0);
    karst_client *client;
    assert_ok(karst_server_create(world, NULL, &desc.server));
    assert_ok(karst_client_create(&desc, &client));
    const karst_op dig = dig_at(0, 0, 0, 10);
    for (int frame = 0; frame < 8; frame++) {
        assert_ok(frame == 4 ? karst_client_request(client, &dig, NULL) : KARST_OK);
        assert_ok(karst_client_update(client, FRAME_MS));
        assert_ok(karst_server_tick(desc.server));
    }
    for (int frame = 0; frame < 6000; frame++) { // Each end is paused for 50 s.
        assert_ok(frame < 3000 ? karst_client_update(client, FRAME_MS)
                               : karst_server_tick(desc.server));
        assert_null(karst_client_event_at(client, 0));
    }
    assert_true(karst_server_player_at(desc.server, 0)->is_local);
    assert_int_not_equal(karst_world_hash(world), 0);
    karst_server_destroy(desc.server);
    assert_ok(karst_client_update(client, FRAME_MS));
    assert_int_equal(karst_client_get_state(client), KARST_CLIENT_CLOSED);
    karst_client_destroy(client);
    karst_world_destroy(world);
}

static bool is_ore(karst_world *world, karst_int3 voxel) {
    karst_material material;
    assert_ok(karst_world_load(world, box_cube(voxel, 1), NULL));
    assert_ok(karst_world_get(world, voxel, &material));
    return material == KARST_ORE;
}

TEST(things_fall_near_players_and_go_on_where_the_last_one_left) {
    karst_server_desc desc = karst_server_defaults();
    desc.simulation_radius = 1;
    rig *own = open_rock(desc);
    assert_ok(karst_world_simulate(own->world, NULL));
    member *player = rig_join(own, client_at(0, 0, 0));
    for (int32_t x = 0; x <= 1000; x += 1000) {
        must_apply(own->world, dig_at(x, 0, 0, 20));
        must_apply(own->world, karst_with_mode(dig_at(x, 0, 0, 6), KARST_FILL, KARST_ORE));
    }
    rig_run(own, 60);
    assert_false(is_ore(own->world, (karst_int3){0, 0, 0}));
    assert_true(is_ore(own->world, (karst_int3){1000, 0, 0}));

    assert_ok(karst_client_move(player->client, karst_voxel_centre(1000, 0, 0), 0, 0));
    rig_run(own, 4);
    assert_ok(karst_server_kick(own->server, stats_of(player).player, "time is up"));
    rig_run(own, 2);
    assert_true(is_ore(own->world, (karst_int3){1000, 0, 0}));
    rig_run(own, 60);
    assert_false(is_ore(own->world, (karst_int3){1000, 0, 0}));
    rig_close(own);
}

TEST(a_restarted_server_simulates_only_where_its_last_players_were) {
    karst_server_desc desc = karst_server_defaults();
    desc.simulation_radius = 1;
    rig *own = open_rock(desc);
    assert_ok(karst_world_simulate(own->world, NULL));
    member *player = rig_join(own, client_at(0, 0, 0));
    for (int32_t x = 0; x <= 1000; x += 1000) {
        must_apply(own->world, dig_at(x, 0, 0, 20));
        must_apply(own->world, karst_with_mode(dig_at(x, 0, 0, 6), KARST_FILL, KARST_ORE));
    }
    rig_run(own, 4);
    player->is_frozen = true;
    karst_server_destroy(own->server);
    assert_ok(karst_server_create(own->world, &desc, &own->server));
    assert_true(is_ore(own->world, (karst_int3){0, 0, 0}));
    rig_run(own, 60);
    assert_false(is_ore(own->world, (karst_int3){0, 0, 0}));
    assert_true(is_ore(own->world, (karst_int3){1000, 0, 0}));
    rig_close(own);
}

TEST(a_client_in_the_servers_process_shares_its_world) {
    rig *own = open_rock(karst_server_defaults());
    karst_client_desc desc = client_at(128, 128, 128);
    member *guest = rig_join(own, desc);
    desc.server = own->server;
    member *host = rig_join(own, desc);
    assert_ptr_equal(world_of(host), own->world);
    assert_int_equal(rig_ask(host, dig_at(128, 128, 128, 10)), KARST_ACCEPTED);
    assert_int_equal(host->yield.removed, 4169);
    assert_agrees(guest, home);
    assert_int_equal(server_stats(own).sequence, 1);

    karst_server *second;
    karst_server_desc again = karst_server_defaults();
    again.transport = own->listener;
    assert_fails(karst_server_create(own->world, &again, &second), KARST_ERROR_BUSY,
                 "has a server already");
    assert_int_equal(rig_ask(guest, dig_at(128, 128, 100, 10)), KARST_ACCEPTED);
    assert_agrees(guest, home);

    must_apply(own->world, dig_at(128, 100, 128, 10));
    karst_server_destroy(own->server);
    own->server = NULL;
    rig_run(own, 1);
    assert_string_equal(guest->text[KARST_EVENT_CLOSED], "the server has stopped");
    assert_agrees(guest, home);
    rig_close(own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dig_shows_at_once_and_its_confirmation_changes_nothing),
        cmocka_unit_test(a_refused_dig_is_rolled_back_from_under_the_ops_and_predictions_around_it),
        cmocka_unit_test(a_fill_that_pushes_water_out_of_the_view_is_predicted_and_ends_exact),
        cmocka_unit_test(each_limit_refuses_just_past_its_edge_and_leaves_nothing_visible),
        cmocka_unit_test(a_charge_is_judged_by_its_energy_and_by_its_crater),
        cmocka_unit_test(requests_past_the_rate_are_refused_until_the_allowance_has_grown_back),
        cmocka_unit_test(with_a_top_speed_a_player_cannot_jump_to_what_is_out_of_reach),
        cmocka_unit_test(the_rules_may_veto_or_change_a_request_and_turn_a_player_away),
        cmocka_unit_test(the_file_records_which_input_caused_which_op_and_each_refusal),
        cmocka_unit_test(a_client_tells_a_new_server_from_the_one_that_it_lost),
        cmocka_unit_test(players_see_who_is_there_and_the_poses_of_those_who_are_near),
        cmocka_unit_test(reliable_messages_all_arrive_and_others_may_not),
        cmocka_unit_test(a_solo_game_needs_no_transport_and_its_client_may_outlive_the_server),
        cmocka_unit_test(things_fall_near_players_and_go_on_where_the_last_one_left),
        cmocka_unit_test(a_restarted_server_simulates_only_where_its_last_players_were),
        cmocka_unit_test(a_client_in_the_servers_process_shares_its_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
