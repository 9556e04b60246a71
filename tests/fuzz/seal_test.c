// Fuzzes the seal, from between its two ends. Keys are fresh, so no input could hold a sound
// packet. An input is a list of deeds instead: to have an end send, to pass on or change what it
// has sent, to make up a packet, or to start again.
#include "fuzz/fuzz.h"
#include "net/wire.h"

#include <karst/udp.h>

enum { SEND, SEND_LOOSE, PASS_ON, CHANGE, INVENT, RECONNECT, DEEDS };
enum { SERVER, CLIENT, PEER = 5, MOST_PACKETS = 256, MOST_BYTES = 80, MOST_CONNECTIONS = 6 };

typedef struct end {
    karst_transport *sealed;
    karst_packet incoming;
    bool has_incoming;
    uint8_t sent[MOST_PACKETS][MOST_BYTES];
    size_t sizes[MOST_PACKETS], sent_count;
    // A message is its number among those of its sender.
    bool is_reliable[MOST_PACKETS], was_heard[MOST_PACKETS];
    uint64_t said, next_reliable;
    int connections;
    const char *loss; // Why it last lost a connection.
} end;

static bool receive(void *user, karst_packet *packet) {
    end *own = user;
    bool has_one = own->has_incoming;
    *packet = own->incoming;
    own->has_incoming = false;
    return has_one;
}

static void keep_sent(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable) {
    (void)is_reliable;
    end *own = user;
    assert_true(peer == PEER && size <= MOST_BYTES);
    if (own->sent_count < MOST_PACKETS) {
        put_bytes(own->sent[own->sent_count], bytes, size);
        own->sizes[own->sent_count++] = size;
    }
}

// Only what the other end has said comes through: once at most, and if reliable, in order.
static void assert_genuine(end *sender, karst_reader message) {
    uint64_t number = take_word(&message);
    assert_true(reader_is_done(&message) && number < sender->said && !sender->was_heard[number]);
    sender->was_heard[number] = true;
    if (sender->is_reliable[number]) {
        assert_true(number >= sender->next_reliable);
        sender->next_reliable = number + 1;
    }
}

static void deliver(end *to, end *other, karst_packet_kind kind, karst_reader bytes) {
    to->incoming = (karst_packet){kind, PEER, bytes.next, bytes.left, NULL};
    to->has_incoming = true;
    for (karst_packet packet; to->sealed->receive(to->sealed->user, &packet);) {
        if (packet.kind == KARST_PACKET_DATA) {
            assert_genuine(other, reader_of(packet.bytes, packet.byte_count));
        } else if (packet.kind != KARST_PACKET_CONNECTED) {
            to->loss = packet.reason ? packet.reason : "it was replaced";
        }
    }
}

// Of the packets that an end has sent, the one so many before the last.
static void pass_on(end *from, end *to, bool changes, karst_reader *input) {
    size_t age = take_byte(input);
    if (age >= from->sent_count) {
        return;
    }
    uint8_t bytes[MOST_BYTES];
    size_t size = from->sizes[from->sent_count - 1 - age];
    memcpy(bytes, from->sent[from->sent_count - 1 - age], sizeof bytes);
    if (changes) {
        size_t at = take_byte(input) % MOST_BYTES;
        bytes[at] ^= take_byte(input);
        size = (size + take_byte(input)) % MOST_BYTES;
    }
    deliver(to, from, KARST_PACKET_DATA, reader_of(bytes, size));
}

static void act(end *ends, karst_reader *input) {
    uint8_t code = take_byte(input), deed = code / 2 % DEEDS;
    end *own = &ends[code % 2], *other = &ends[1 - code % 2];
    if (deed <= SEND_LOOSE && own->said < MOST_PACKETS) {
        uint64_t number = own->said++;
        own->is_reliable[number] = deed == SEND;
        own->sealed->send(own->sealed->user, PEER, &number, sizeof number, deed == SEND);
    } else if (deed == PASS_ON || deed == CHANGE) {
        pass_on(own, other, deed == CHANGE, input);
    } else if (deed == INVENT) {
        deliver(own, other, KARST_PACKET_DATA, take_string(input));
    } else if (deed == RECONNECT && own->connections++ < MOST_CONNECTIONS) {
        deliver(own, other, code < 128 ? KARST_PACKET_CONNECTED : KARST_PACKET_DISCONNECTED,
                reader_of(NULL, 0));
    }
}

static uint8_t *put_passing(uint8_t *out, int sender) {
    return put_varint(put_varint(out, 2 * PASS_ON + sender), 0);
}

static uint8_t *put_seed(uint8_t *out, uint64_t *random) {
    out = put_varint(put_varint(out, 2 * RECONNECT + SERVER), 2 * RECONNECT + CLIENT);
    out = put_passing(put_passing(put_passing(out, CLIENT), SERVER), CLIENT);
    for (int left = random_between(random, 2, 70); left > 0; left--) {
        int sender = random_between(random, SERVER, CLIENT);
        out = put_varint(out, 2 * random_between(random, SEND, SEND_LOOSE) + sender);
        out = put_passing(out, sender);
    }
    return out;
}

static karst_result read_input(karst_reader input, const karst_allocator *allocator) {
    end *ends = calloc(2, sizeof *ends);
    assert_non_null(ends);
    for (int side = SERVER; side <= CLIENT; side++) {
        karst_transport plain = {
            .size = sizeof plain, .user = &ends[side], .receive = receive, .send = keep_sent};
        assert_ok(
            karst_transport_seal(&plain, NULL, side == SERVER, allocator, &ends[side].sealed));
    }
    while (input.left != 0) {
        act(ends, &input);
    }
    const char *loss = ends[SERVER].loss ? ends[SERVER].loss : ends[CLIENT].loss;
    karst_transport_destroy(ends[SERVER].sealed);
    karst_transport_destroy(ends[CLIENT].sealed);
    free(ends);
    return loss ? FAIL(KARST_ERROR_FORMAT, "%s", loss) : KARST_OK;
}

const fuzz_reader fuzz_readers[] = {
    {"sealed packets", put_seed, read_input, 1, .seeds = 24},
    {0},
};
