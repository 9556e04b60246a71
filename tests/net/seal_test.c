// The seal, with a test between its two ends that keeps, changes and repeats what they send.
#include "base/compiler.h"
#include "support/test.h"

#include <karst/udp.h>

enum { MOST_PACKETS = 96, MOST_BYTES = 128, SERVER = 0, CLIENT = 1 };

#define KEY "a shared secret"

// All the packets that have been put before one end.
typedef struct tray {
    struct tray *other;
    karst_packet packets[MOST_PACKETS];
    uint8_t bytes[MOST_PACKETS][MOST_BYTES];
    size_t count, taken;
    bool has_hung_up;
} tray;

typedef struct pair {
    tray trays[2];
    karst_transport *ends[2];
} pair;

static uint8_t *put(tray *to, karst_packet_kind kind, const void *bytes, size_t size) {
    assert_true(to->count < MOST_PACKETS && size <= MOST_BYTES);
    uint8_t *copy = memcpy(to->bytes[to->count], bytes, size);
    to->packets[to->count++] = (karst_packet){kind, 5, copy, size, NULL};
    return copy;
}

static uint8_t *repeat(tray *to, size_t index) {
    return put(to, KARST_PACKET_DATA, to->bytes[index], to->packets[index].byte_count);
}

static bool tray_receive(void *user, karst_packet *packet) {
    tray *own = user;
    bool has_one = own->taken < own->count;
    *packet = has_one ? own->packets[own->taken++] : *packet;
    return has_one;
}

static void tray_send(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable) {
    (void)peer, (void)is_reliable;
    put(((tray *)user)->other, KARST_PACKET_DATA, bytes, size);
}

static void tray_disconnect(void *user, uint32_t peer) {
    (void)peer;
    ((tray *)user)->has_hung_up = true;
}

// The kind of the next packet that comes through, or -1.
static int next(pair *both, int end, karst_packet *packet) {
    *packet = (karst_packet){0};
    return both->ends[end]->receive(both->ends[end]->user, packet) ? (int)packet->kind : -1;
}

static void say(pair *both, const char *text, bool is_reliable) {
    both->ends[CLIENT]->send(both->ends[CLIENT]->user, 5, text, strlen(text), is_reliable);
}

static void assert_hears(pair *both, const char *text) {
    karst_packet packet;
    assert_int_equal(next(both, SERVER, &packet), text ? KARST_PACKET_DATA : -1);
    assert_int_equal(packet.byte_count * (text != NULL), text ? strlen(text) : 0);
    assert_memory_equal(text ? packet.bytes : "", text ? text : "", text ? strlen(text) : 0);
}

// It ends with the client's offer before the server.
static pair *offer(const char *server_key, const char *client_key) {
    pair *both = calloc(1, sizeof *both);
    assert_non_null(both);
    for (int end = 0; end < 2; end++) {
        karst_transport plain = {.size = sizeof plain,
                                 .user = &both->trays[end],
                                 .receive = tray_receive,
                                 .send = tray_send,
                                 .disconnect = tray_disconnect};
        both->trays[end].other = &both->trays[!end];
        put(&both->trays[end], KARST_PACKET_CONNECTED, "", 0);
        assert_ok(karst_transport_seal(&plain, end == SERVER ? server_key : client_key,
                                       end == SERVER, NULL, &both->ends[end]));
    }
    karst_packet packet;
    assert_int_equal(next(both, CLIENT, &packet), -1);
    return both;
}

static pair *connect_pair(void) {
    pair *both = offer(KEY, KEY);
    karst_packet packet;
    assert_int_equal(next(both, SERVER, &packet), -1);
    assert_int_equal(next(both, CLIENT, &packet), KARST_PACKET_CONNECTED);
    assert_int_equal(next(both, SERVER, &packet), KARST_PACKET_CONNECTED);
    return both;
}

static void close_pair(pair *both) {
    karst_transport_destroy(both->ends[SERVER]);
    karst_transport_destroy(both->ends[CLIENT]);
    free(both);
}

static void assert_refused(pair *both, const char *words) {
    karst_packet packet;
    assert_int_equal(next(both, SERVER, &packet), -1);
    assert_true(both->trays[SERVER].has_hung_up);
    assert_int_equal(next(both, CLIENT, &packet), KARST_PACKET_REFUSED);
    assert_non_null(strstr(packet.reason, words));
    close_pair(both);
}

TEST(a_wrong_key_or_version_is_refused_and_the_server_hears_of_no_connection) {
    assert_refused(offer(KEY, KEY "!"), "key is wrong");
    assert_refused(offer(KEY, NULL), "key is wrong");
    pair *both = offer(NULL, NULL);
    both->trays[SERVER].bytes[1][1]++;
    assert_refused(both, "another version");
}

TEST(a_client_refuses_an_answer_that_was_made_for_another_offer) {
    pair *earlier = connect_pair(), *both = offer(KEY, KEY);
    const tray *heard = &earlier->trays[CLIENT];
    put(&both->trays[CLIENT], KARST_PACKET_DATA, heard->bytes[1], heard->packets[1].byte_count);
    karst_packet packet;
    assert_int_equal(next(both, CLIENT, &packet), KARST_PACKET_REFUSED);
    close_pair(earlier);
    close_pair(both);
}

TEST(what_is_sent_arrives_and_cannot_be_read_on_the_way) {
    pair *both = connect_pair();
    const tray *seen = &both->trays[SERVER];
    const char *text = "the gold is under the oak";
    for (int i = 0; i < 4; i++) {
        say(both, text, i % 2);
        assert_null(memmem(seen->bytes[seen->count - 1], MOST_BYTES, "gold", 4));
        assert_hears(both, text);
    }
    assert_memory_not_equal(seen->bytes[seen->count - 1] + 1, seen->bytes[seen->count - 3] + 1, 16);
    close_pair(both);
}

TEST(loose_packets_may_come_in_any_order_but_only_once_and_unchanged) {
    pair *both = connect_pair();
    tray *seen = &both->trays[SERVER];
    size_t first = seen->count;
    say(both, "one", false);
    say(both, "two", false);
    seen->taken++;
    assert_hears(both, "two");
    for (size_t i = 1; i < seen->packets[first].byte_count; i++) {
        repeat(seen, first)[i] ^= 0x40;
    }
    assert_hears(both, NULL);
    repeat(seen, first);
    assert_hears(both, "one");
    repeat(seen, first);
    repeat(seen, first + 1);
    assert_hears(both, NULL);
    assert_false(seen->has_hung_up);
    close_pair(both);
}

TEST(a_reliable_packet_that_is_replayed_changed_or_cut_ends_the_connection) {
    for (int harm = 0; harm < 3; harm++) {
        pair *both = connect_pair();
        tray *seen = &both->trays[SERVER];
        say(both, "dig", true);
        if (harm == 0) {
            assert_hears(both, "dig");
            repeat(seen, seen->count - 1);
        }
        seen->bytes[seen->count - 1][2] ^= harm == 1;
        seen->packets[seen->count - 1].byte_count -= harm == 2 ? 10 : 0;
        karst_packet packet;
        assert_int_equal(next(both, SERVER, &packet), KARST_PACKET_DISCONNECTED);
        assert_true(seen->has_hung_up);
        close_pair(both);
    }
}

TEST(a_whole_session_that_is_replayed_never_connects) {
    pair *both = connect_pair();
    tray *seen = &both->trays[SERVER];
    say(both, "dig", true);
    assert_hears(both, "dig");
    size_t count = seen->count;
    put(seen, KARST_PACKET_DISCONNECTED, "", 0);
    put(seen, KARST_PACKET_CONNECTED, "", 0);
    for (size_t i = 1; i < count; i++) {
        repeat(seen, i);
    }
    karst_packet packet;
    assert_int_equal(next(both, SERVER, &packet), KARST_PACKET_DISCONNECTED);
    assert_hears(both, NULL);
    assert_true(seen->has_hung_up);
    close_pair(both);
}

TEST(junk_at_any_stage_never_comes_through) {
    uint64_t random = 1;
    for (int round = 0; round < 300; round++) {
        pair *both = offer(NULL, NULL);
        karst_packet packet;
        for (int step = 0; step < round % 4; step++) {
            next(both, step % 2, &packet);
        }
        int end = round / 4 % 2;
        both->trays[end].taken = both->trays[end].count;
        for (int i = 0; i < 80; i++) {
            uint8_t junk[MOST_BYTES] = {(uint8_t)(random_next(&random) % 5), 1};
            for (size_t at = 2; at < sizeof junk; at++) {
                junk[at] = (uint8_t)random_next(&random);
            }
            size_t size = i % 2 ? 66 : random_next(&random) % sizeof junk; // 66 is a greeting's.
            put(&both->trays[end], KARST_PACKET_DATA, junk, size);
        }
        for (int kind; (kind = next(both, end, &packet)) != -1;) {
            assert_in_range(kind, KARST_PACKET_DISCONNECTED, KARST_PACKET_REFUSED);
        }
        close_pair(both);
    }
}

TEST(a_listener_needs_a_sound_key_unless_it_stays_on_loopback) {
    karst_transport *listener;
    karst_udp_desc desc = karst_udp_defaults();
    assert_string_equal(desc.address, "127.0.0.1");
    desc.port = 0;
    assert_ok(karst_udp_listen(&desc, &listener, &desc.port));
    karst_transport *second;
    assert_fails(karst_udp_listen(&desc, &second, NULL), KARST_ERROR_IO, "cannot listen on");
    karst_transport_destroy(listener);
    desc.port = 0;
    desc.key = "short";
    assert_fails(karst_udp_listen(&desc, &listener, NULL), KARST_ERROR_ARGUMENT, "from 8 to 256");
    desc.key = NULL;
    desc.address = "0.0.0.0";
    assert_fails(karst_udp_listen(&desc, &listener, NULL), KARST_ERROR_ARGUMENT,
                 "needs a join key");

    char keys[2][KARST_MADE_KEY_SIZE];
    assert_ok(karst_udp_make_key(keys[0]));
    assert_ok(karst_udp_make_key(keys[1]));
    assert_int_equal(strlen(keys[0]), 24);
    assert_string_not_equal(keys[0], keys[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_key_or_version_is_refused_and_the_server_hears_of_no_connection),
        cmocka_unit_test(a_client_refuses_an_answer_that_was_made_for_another_offer),
        cmocka_unit_test(what_is_sent_arrives_and_cannot_be_read_on_the_way),
        cmocka_unit_test(loose_packets_may_come_in_any_order_but_only_once_and_unchanged),
        cmocka_unit_test(a_reliable_packet_that_is_replayed_changed_or_cut_ends_the_connection),
        cmocka_unit_test(a_whole_session_that_is_replayed_never_connects),
        cmocka_unit_test(junk_at_any_stage_never_comes_through),
        cmocka_unit_test(a_listener_needs_a_sound_key_unless_it_stays_on_loopback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
