// Clients that break the protocol or a limit are dropped, while another plays on.
#include "net/rig.h"

#include "net/wire.h"

// A connection that sends whatever a test says.
typedef struct stranger {
    rig *rig;
    member *bystander;
    karst_transport *end;
} stranger;

static stranger meet(karst_server_desc desc) {
    stranger met = {.rig = rig_open(bare_world(&karst_solid_generator, false), desc)};
    met.bystander = rig_join(met.rig, client_at(128, 128, 128));
    assert_ok(karst_local_dial(met.rig->listener, &met.end));
    met.end->connect(met.end->user);
    return met;
}

static void say(const stranger *met, const void *bytes, size_t size) {
    met->end->send(met->end->user, 0, bytes, size, true);
}

static void say_hello(const stranger *met, uint8_t version) {
    const uint8_t hello[26] = {PACKET_LAST, SAY_HELLO, 'k', 'a', 'r', 's', 't', version, 7};
    say(met, hello, sizeof hello);
    rig_run(met->rig, 1);
}

static void assert_bystander_plays_on(rig *own, member *bystander) {
    assert_int_equal(rig_ask(bystander, dig_at(128, 128, 128, 4)), KARST_ACCEPTED);
    assert_int_equal(bystander->counts[KARST_EVENT_JOINED], 1);
    assert_agrees(bystander, around_zero(256));
    assert_int_equal(server_stats(own).players, 1);
    assert_int_equal(server_stats(own).dropped, 1);
}

// The last that it was sent ends with the words, and then the line went dead.
static void assert_dropped(stranger *met, const char *words) {
    assert_bystander_plays_on(met->rig, met->bystander);
    size_t length = strlen(words);
    bool has_words = false;
    karst_packet packet = {0};
    while (packet.kind != KARST_PACKET_DISCONNECTED) {
        has_words =
            packet.byte_count >= length &&
            memcmp((const char *)packet.bytes + packet.byte_count - length, words, length) == 0;
        assert_true(met->end->receive(met->end->user, &packet));
    }
    assert_true(has_words);
    karst_transport_destroy(met->end);
    rig_close(met->rig);
}

TEST(another_version_of_the_protocol_is_told_both_numbers) {
    stranger met = meet(karst_server_defaults());
    say_hello(&met, 9);
    assert_dropped(&met, "version 1 of the protocol, and the client 9");
}

TEST(a_malformed_packet_drops_its_sender) {
    static const struct {
        size_t size;
        uint8_t bytes[16];
    } packets[] = {
        {0, {0}},
        {1, {PACKET_PACKED}},
        {2, {PACKET_LAST, 200}},
        {2, {PACKET_LAST, SAY_HELLO}},                 // A second one.
        {4, {PACKET_LAST, SAY_MESSAGE, 5, 'x'}},       // It is cut short.
        {12, {PACKET_LOOSE, SAY_POSE, 1, 0xFF, 0x7F}}, // More than it was sent.
        {12, {PACKET_LAST, SAY_REQUEST, 1, 0, 0, 0, KARST_SHAPE_FIELD}},
        {15,
         {PACKET_LAST, SAY_REQUEST, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0x7F}}, // Huge.
        {12, {PACKET_LOOSE, SAY_REQUEST, 1}},
        {9, {PACKET_LAST, SAY_FETCH, 0xFF, 0xFF, 0xFF, 0x7F, 0, 0, 1}}, // Outside the coordinates.
    };
    for (size_t i = 0; i < COUNT_OF(packets); i++) {
        stranger met = meet(karst_server_defaults());
        say_hello(&met, KARST_PROTOCOL_VERSION);
        assert_int_equal(server_stats(met.rig).players, 2);
        say(&met, packets[i].bytes, packets[i].size);
        assert_dropped(&met, "malformed packet");
    }
}

TEST(a_flood_of_packets_of_bytes_or_of_inputs_drops_its_sender) {
    static uint8_t big[KARST_MAX_MESSAGE_BYTES] = {PACKET_LAST, SAY_MESSAGE, 0xFC, 0x7F};
    static uint8_t many[2 * 3000 + 1];
    for (size_t i = 1; i < sizeof many; i += 2) {
        many[i] = SAY_MESSAGE;
    }
    const struct {
        const uint8_t *bytes;
        size_t size, count;
    } floods[] = {{big, 1, 5000}, {big, sizeof big, 80}, {many, sizeof many, 1}};
    for (size_t i = 0; i < COUNT_OF(floods); i++) {
        stranger met = meet(karst_server_defaults());
        say_hello(&met, KARST_PROTOCOL_VERSION);
        for (size_t sent = 0; sent < floods[i].count; sent++) {
            say(&met, floods[i].bytes, floods[i].size);
        }
        assert_dropped(&met, "more than the server allows");
    }
}

TEST(a_connection_that_never_says_hello_times_out) {
    karst_server_desc desc = karst_server_defaults();
    desc.timeout_ms = 1000;
    stranger met = meet(desc);
    for (int i = 0; i < 62; i++) {
        say(&met, (const uint8_t[]){PACKET_LAST}, 1);
        rig_run(met.rig, 1);
    }
    assert_dropped(&met, "silent for too long");
}

TEST(a_full_server_turns_the_next_player_away) {
    karst_server_desc desc = karst_server_defaults();
    desc.max_players = 1;
    stranger met = meet(desc);
    say_hello(&met, KARST_PROTOCOL_VERSION);
    assert_dropped(&met, "the server is full");
}

TEST(connections_past_the_limit_are_cut_off_at_once) {
    karst_server_desc desc = karst_server_defaults();
    desc.max_players = 2;
    rig *own = rig_open(bare_world(&karst_solid_generator, false), desc);
    member *bystander = rig_join(own, client_at(128, 128, 128));
    karst_transport *ends[2 + 32];
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        assert_ok(karst_local_dial(own->listener, &ends[i]));
        ends[i]->connect(ends[i]->user);
    }
    assert_bystander_plays_on(own, bystander);
    karst_client_desc host = client_at(128, 128, 128);
    host.server = own->server;
    const member *own_player = rig_add(own, host);
    rig_run(own, 4);
    assert_int_equal(karst_client_get_state(own_player->client), KARST_CLIENT_PLAYING);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        karst_transport_destroy(ends[i]);
    }
    rig_close(own);
}

// One freezes, one goes on talking but takes nothing, and one has too much sent to it.
TEST(a_stalled_client_is_dropped_in_bounded_memory_and_comes_back) {
    static const char filler[KARST_MAX_MESSAGE_BYTES];
    for (int kind = 0; kind < 3; kind++) {
        karst_server_desc desc = karst_server_defaults();
        desc.timeout_ms = kind < 2 ? 1000 : 60000;
        desc.queue_bytes = 4 << 20;
        rig *own = rig_open(bare_world(&karst_solid_generator, false), desc);
        member *bystander = rig_join(own, client_at(128, 128, 128));
        member *stalled = rig_join(own, client_at(128, 128, 128));
        *(kind == 0 ? &stalled->is_frozen : &stalled->is_deaf) = true;
        for (int frame = 0; frame < (kind < 2 ? 90 : 300); frame++) {
            (void)karst_server_send(own->server, 2, filler, kind < 2 ? 1 : sizeof filler, true);
            rig_run(own, 1);
            assert_in_range(server_stats(own).waiting_bytes, 0, desc.queue_bytes + 1000);
        }
        assert_bystander_plays_on(own, bystander);
        stalled->is_frozen = stalled->is_deaf = false;
        rig_settle(own);
        const char *const reasons[] = {"silent", "stopped taking", "too far behind"};
        assert_non_null(strstr(stalled->text[KARST_EVENT_DISCONNECTED], reasons[kind]));
        assert_agrees(stalled, around_zero(256));
        rig_close(own);
    }
}

TEST(a_client_gives_up_on_a_server_that_does_not_answer) {
    rig *own = rig_open(bare_world(&karst_solid_generator, false), karst_server_defaults());
    karst_client_desc desc = client_at(0, 0, 0);
    desc.timeout_ms = 500;
    desc.patience_ms = 2000;
    member *player = rig_join(own, desc);
    player->is_deaf = true;
    rig_run(own, 40);
    assert_int_equal(player->counts[KARST_EVENT_DISCONNECTED], 1);
    assert_int_equal(karst_client_get_state(player->client), KARST_CLIENT_CONNECTING);
    rig_run(own, 120);
    assert_string_equal(player->text[KARST_EVENT_CLOSED],
                        "cannot reach the server: it does not answer");
    rig_close(own);
}

TEST(descriptions_past_a_limit_are_refused_by_name) {
    rig *own = rig_open(bare_world(&karst_solid_generator, false), karst_server_defaults());
    karst_server *server;
    karst_server_desc desc = karst_server_defaults();
    desc.tick_rate = 0;
    assert_fails(karst_server_create(own->world, &desc, &server), KARST_ERROR_LIMIT,
                 "`tick_rate` must be from 1");
    karst_client *client;
    karst_client_desc player = client_at(0, 0, 0);
    assert_fails(karst_client_create(&player, &client), KARST_ERROR_ARGUMENT,
                 "`server` and `transport`");
    player.server = own->server;
    player.name = "red\x1b[31m";
    assert_fails(karst_client_create(&player, &client), KARST_ERROR_ARGUMENT, "control character");
    player.view_radius = KARST_MAX_VIEW_RADIUS + 1;
    assert_fails(karst_client_create(&player, &client), KARST_ERROR_LIMIT, "33 chunks");
    rig_close(own);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_version_of_the_protocol_is_told_both_numbers),
        cmocka_unit_test(a_malformed_packet_drops_its_sender),
        cmocka_unit_test(a_flood_of_packets_of_bytes_or_of_inputs_drops_its_sender),
        cmocka_unit_test(a_connection_that_never_says_hello_times_out),
        cmocka_unit_test(a_full_server_turns_the_next_player_away),
        cmocka_unit_test(connections_past_the_limit_are_cut_off_at_once),
        cmocka_unit_test(a_stalled_client_is_dropped_in_bounded_memory_and_comes_back),
        cmocka_unit_test(a_client_gives_up_on_a_server_that_does_not_answer),
        cmocka_unit_test(descriptions_past_a_limit_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
