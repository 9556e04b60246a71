// Authenticating and encrypting any transport, with libsodium's constructions alone.
//
// Both ends derive one secret from the join key (Argon2id). Each connection starts with an exchange
// of fresh X25519 keys (crypto_kx), which that secret authenticates (crypto_auth), and which gives
// a key for each direction. Packets are ChaCha20-Poly1305 with a counter as their nonce. So a
// packet of one connection means nothing in another, and a later leak of the join key opens no
// recording.
#include "base/clock.h"
#include "base/map.h"
#include "net/wire.h"

#include <karst/udp.h>

#include <sodium.h>

// A packet's first byte. The last three are the handshake, and go on with its version.
enum { SEALED_RELIABLE, SEALED_LOOSE, OFFER, ANSWER, REFUSAL };
enum { WRONG_KEY, WRONG_VERSION };

enum {
    SEAL_VERSION = 1,
    KEY_BYTES = crypto_kx_SESSIONKEYBYTES,
    GREETING_BYTES = 2 + crypto_kx_PUBLICKEYBYTES + crypto_auth_BYTES,
    TAG_BYTES = crypto_aead_chacha20poly1305_ietf_ABYTES,
    SEALED_MAX_BYTES = 1 + sizeof(uint64_t) + KARST_MAX_PACKET_BYTES + TAG_BYTES,
    HANDSHAKE_MS = 10000,
    MAX_FORGERIES = 64,    // Loose packets that do not open, before their sender is cut off.
    MAX_IGNORED = 1 << 12, // Packets that one `receive` passes over.
    STRETCH_PASSES = 2,
    STRETCH_BYTES = 16 << 20,
};

typedef enum stage {
    STAGE_NEW,      // A server awaits the offer, and a client the answer.
    STAGE_ANSWERED, // A server awaits the first sealed packet, as the offer may have been a replay.
    STAGE_OPEN,
} stage;

typedef struct session {
    uint32_t peer;
    stage stage;
    uint64_t started;
    uint8_t public_key[crypto_kx_PUBLICKEYBYTES], secret_key[crypto_kx_SECRETKEYBYTES];
    uint8_t keys[2][KEY_BYTES]; // To receive, and to send.
    uint64_t sent[2];           // By lane.
    uint64_t received;          // Reliable packets, whose counter goes without saying.
    uint64_t newest, seen;      // Loose ones: bit n is the packet `newest` - n.
    uint32_t forgeries;
} session;

typedef struct seal {
    karst_heap heap;
    karst_transport plain, sealed;
    bool is_server;
    uint8_t secret[crypto_auth_KEYBYTES];
    karst_map sessions;
    uint64_t swept_at;
    uint8_t outgoing[SEALED_MAX_BYTES], incoming[KARST_MAX_PACKET_BYTES];
} seal;

// Sessions ----------------------------------------------------------------------------------------

// A client has only one.
static karst_chunk_key key_of(const seal *own, uint32_t peer) {
    return (karst_chunk_key){.x = own->is_server ? (int32_t)peer : 0};
}

static session *find_session(const seal *own, uint32_t peer) {
    karst_chunk_key key = key_of(own, peer);
    return karst_map_find(&own->sessions, &key);
}

static void forget(seal *own, uint32_t peer) {
    karst_chunk_key key = key_of(own, peer);
    if (find_session(own, peer)) {
        karst_map_remove(&own->sessions, &key);
        // The last entry has moved into its place, and has left a copy behind.
        sodium_memzero(map_value_at(&own->sessions, own->sessions.count), sizeof(session));
    }
}

static void seal_disconnect(void *user, uint32_t peer) {
    seal *own = user;
    forget(own, peer);
    if (own->plain.disconnect) {
        own->plain.disconnect(own->plain.user, peer);
    }
}

// Ends a connection, and says whether the layer above must hear of it.
static bool cut_off(seal *own, const session *talk, karst_packet_kind kind, const char *reason,
                    karst_packet *packet) {
    bool is_known = talk->stage == STAGE_OPEN || !own->is_server;
    *packet = (karst_packet){.kind = kind, .peer = talk->peer, .reason = reason};
    seal_disconnect(own, talk->peer);
    return is_known;
}

static void sweep(seal *own) {
    uint64_t now = karst_clock_now() / 1000000;
    if (!own->is_server || now - own->swept_at < HANDSHAKE_MS / 10) {
        return;
    }
    own->swept_at = now;
    for (size_t i = own->sessions.count; i-- > 0;) {
        const session *talk = map_value_at(&own->sessions, i);
        if (talk->stage != STAGE_OPEN && now - talk->started > HANDSHAKE_MS) {
            seal_disconnect(own, talk->peer);
        }
    }
}

// Sealed packets ----------------------------------------------------------------------------------

typedef struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce;

static nonce nonce_of(uint8_t lane, uint64_t counter) {
    nonce made = {{lane}};
    put_word(made.bytes + sizeof made.bytes - sizeof counter, counter);
    return made;
}

static void seal_send(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable) {
    seal *own = user;
    session *talk = find_session(own, peer);
    if (!talk || talk->stage != STAGE_OPEN || size > KARST_MAX_PACKET_BYTES) {
        return;
    }
    uint8_t lane = own->outgoing[0] = is_reliable ? SEALED_RELIABLE : SEALED_LOOSE;
    uint64_t counter = ++talk->sent[lane];
    uint8_t *out = is_reliable ? own->outgoing + 1 : put_word(own->outgoing + 1, counter);
    crypto_aead_chacha20poly1305_ietf_encrypt(out, NULL, bytes, size, NULL, 0, NULL,
                                              nonce_of(lane, counter).bytes, talk->keys[1]);
    own->plain.send(own->plain.user, talk->peer, own->outgoing,
                    (size_t)(out - own->outgoing) + size + TAG_BYTES, is_reliable);
}

static bool open_packet(seal *own, const session *talk, uint8_t lane, uint64_t counter,
                        karst_reader sealed, karst_packet *packet) {
    if (sealed.left < TAG_BYTES || sealed.left - TAG_BYTES > sizeof own->incoming) {
        return false;
    }
    packet->bytes = own->incoming;
    packet->byte_count = sealed.left - TAG_BYTES;
    return crypto_aead_chacha20poly1305_ietf_decrypt(
               own->incoming, NULL, NULL, sealed.next, sealed.left, NULL, 0,
               nonce_of(lane, counter).bytes, talk->keys[0]) == 0;
}

static bool hear_reliable(seal *own, session *talk, karst_reader sealed, karst_packet *packet) {
    if (!open_packet(own, talk, SEALED_RELIABLE, ++talk->received, sealed, packet)) {
        return cut_off(own, talk, KARST_PACKET_DISCONNECTED, "a packet was changed or replayed",
                       packet);
    }
    if (talk->stage == STAGE_ANSWERED) {
        talk->stage = STAGE_OPEN;
        *packet = (karst_packet){.kind = KARST_PACKET_CONNECTED, .peer = talk->peer};
    }
    return true;
}

static bool hear_loose(seal *own, session *talk, karst_reader sealed, karst_packet *packet) {
    uint64_t counter = take_word(&sealed);
    bool is_newest = counter > talk->newest;
    uint64_t distance = is_newest ? counter - talk->newest : talk->newest - counter;
    if (!is_newest && (distance >= 64 || (talk->seen >> distance & 1))) {
        return false;
    }
    if (!open_packet(own, talk, SEALED_LOOSE, counter, sealed, packet)) {
        return ++talk->forgeries > MAX_FORGERIES && cut_off(own, talk, KARST_PACKET_DISCONNECTED,
                                                            "too many packets were forged", packet);
    }
    if (is_newest) {
        talk->seen = distance < 64 ? talk->seen << distance : 0;
        talk->newest = counter;
    }
    talk->seen |= (uint64_t)1 << (talk->newest - counter);
    return true;
}

// The handshake -----------------------------------------------------------------------------------

// A greeting's code covers its head and its key, and in an answer also the key of the offer.
static void sign(const seal *own, const uint8_t *greeting, const uint8_t *offered, uint8_t *code) {
    uint8_t text[2 + 2 * crypto_kx_PUBLICKEYBYTES] = {0};
    uint8_t *out = put_bytes(text, greeting, GREETING_BYTES - crypto_auth_BYTES);
    put_bytes(out, offered, offered ? crypto_kx_PUBLICKEYBYTES : 0);
    crypto_auth(code, text, sizeof text, own->secret);
}

static void greet(const seal *own, session *talk, const uint8_t *offered) {
    uint8_t greeting[GREETING_BYTES] = {offered ? ANSWER : OFFER, SEAL_VERSION};
    crypto_kx_keypair(talk->public_key, talk->secret_key);
    sign(own, greeting, offered,
         put_bytes(greeting + 2, talk->public_key, sizeof talk->public_key));
    own->plain.send(own->plain.user, talk->peer, greeting, sizeof greeting, true);
}

static bool is_signed(const seal *own, karst_reader greeting, const uint8_t *offered) {
    uint8_t code[crypto_auth_BYTES];
    if (greeting.left != GREETING_BYTES || greeting.next[0] != (offered ? ANSWER : OFFER)) {
        return false;
    }
    sign(own, greeting.next, offered, code);
    return sodium_memcmp(code, greeting.next + GREETING_BYTES - sizeof code, sizeof code) == 0;
}

static bool agree_on_keys(const seal *own, session *talk, const uint8_t *theirs) {
    uint8_t shared[2][KEY_BYTES] = {{0}};
    int failure = (own->is_server ? crypto_kx_server_session_keys : crypto_kx_client_session_keys)(
        shared[0], shared[1], talk->public_key, talk->secret_key, theirs);
    for (size_t way = 0; way < 2; way++) {
        crypto_generichash(talk->keys[way], KEY_BYTES, shared[way], KEY_BYTES, own->secret,
                           sizeof own->secret);
    }
    sodium_memzero(shared, sizeof shared);
    sodium_memzero(talk->secret_key, sizeof talk->secret_key);
    return failure == 0;
}

static void hear_offer(seal *own, session *talk, karst_reader offer) {
    bool is_same_version = offer.left < 2 || offer.next[1] == SEAL_VERSION;
    if (is_same_version && is_signed(own, offer, NULL)) {
        greet(own, talk, offer.next + 2);
        talk->stage = STAGE_ANSWERED;
        if (agree_on_keys(own, talk, offer.next + 2)) {
            return;
        }
    }
    const uint8_t refusal[] = {REFUSAL, SEAL_VERSION, is_same_version ? WRONG_KEY : WRONG_VERSION};
    own->plain.send(own->plain.user, talk->peer, refusal, sizeof refusal, true);
    seal_disconnect(own, talk->peer);
}

static bool hear_answer(seal *own, session *talk, karst_reader answer, karst_packet *packet) {
    if (answer.left == 3 && answer.next[0] == REFUSAL) {
        return cut_off(own, talk, KARST_PACKET_REFUSED,
                       answer.next[2] == WRONG_KEY
                           ? "the join key is wrong"
                           : "the server speaks another version of the protocol",
                       packet);
    }
    if (!is_signed(own, answer, talk->public_key) || !agree_on_keys(own, talk, answer.next + 2)) {
        return cut_off(own, talk, KARST_PACKET_REFUSED, "the server does not have the join key",
                       packet);
    }
    talk->stage = STAGE_OPEN;
    seal_send(own, talk->peer, "", 0, true);
    *packet = (karst_packet){.kind = KARST_PACKET_CONNECTED, .peer = talk->peer};
    return true;
}

// The transport -----------------------------------------------------------------------------------

// These turn a plain packet into one for the layer above, or return false.
static bool hear_data(seal *own, session *talk, karst_packet *packet) {
    karst_reader whole = reader_of(packet->bytes, packet->byte_count), sealed = whole;
    uint8_t lane = take_byte(&sealed);
    if (lane == SEALED_LOOSE) {
        return talk->stage == STAGE_OPEN && hear_loose(own, talk, sealed, packet);
    }
    if (talk->stage != STAGE_NEW) {
        reader_expect(&sealed, lane == SEALED_RELIABLE);
        return hear_reliable(own, talk, sealed, packet);
    }
    if (own->is_server) {
        hear_offer(own, talk, whole);
        return false;
    }
    return hear_answer(own, talk, whole, packet);
}

static bool hear_packet(seal *own, karst_packet *packet) {
    session *talk = find_session(own, packet->peer);
    if (packet->kind == KARST_PACKET_DATA) {
        return talk && hear_data(own, talk, packet);
    }
    bool was_open = talk && talk->stage == STAGE_OPEN;
    forget(own, packet->peer);
    if (packet->kind != KARST_PACKET_CONNECTED) {
        return was_open || !own->is_server;
    }
    karst_chunk_key key = key_of(own, packet->peer);
    talk = own->sessions.count < KARST_MAX_CONNECTIONS ? karst_map_put(&own->sessions, &key) : NULL;
    if (talk) {
        *talk = (session){.peer = packet->peer, .started = karst_clock_now() / 1000000};
    } else {
        seal_disconnect(own, packet->peer);
    }
    if (talk && !own->is_server) {
        greet(own, talk, NULL);
    }
    packet->kind = KARST_PACKET_DISCONNECTED; // Of the one that had its number.
    return was_open;
}

static bool seal_receive(void *user, karst_packet *packet) {
    seal *own = user;
    for (size_t ignored = 0; ignored < MAX_IGNORED; ignored++) {
        *packet = (karst_packet){0};
        if (!own->plain.receive(own->plain.user, packet)) {
            break;
        }
        if (hear_packet(own, packet)) {
            return true;
        }
    }
    sweep(own);
    return false;
}

static void seal_connect(void *user) {
    seal *own = user;
    forget(own, 0);
    own->plain.connect(own->plain.user);
}

static void seal_flush(void *user) {
    const seal *own = user;
    own->plain.flush(own->plain.user);
}

static void seal_destroy(void *user) {
    seal *own = user;
    karst_transport_destroy(own->plain.size != 0 ? &own->plain : NULL);
    for (size_t i = 0; i < own->sessions.count; i++) {
        sodium_memzero(map_value_at(&own->sessions, i), sizeof(session));
    }
    karst_map_release(&own->sessions);
    sodium_memzero(own->secret, sizeof own->secret);
    karst_heap_destroy_owner(own, sizeof *own);
}

// Keys --------------------------------------------------------------------------------------------

static karst_result start_sodium(void) {
    return sodium_init() >= 0 ? KARST_OK : FAIL(KARST_ERROR_UNSUPPORTED, "libsodium did not start");
}

// A key that was kept in a file, or pasted, often brings a byte order mark or a line's end along.
static size_t trim(const char **key) {
    static const char mark[] = "\xEF\xBB\xBF", blanks[] = " \t\r\n";
    *key += strncmp(*key, mark, sizeof mark - 1) == 0 ? sizeof mark - 1 : 0;
    *key += strspn(*key, blanks);
    size_t size = strlen(*key);
    while (size != 0 && strchr(blanks, (*key)[size - 1])) {
        size--;
    }
    return size;
}

// Without a key the secret is all zero, which still keeps out those who only listen.
static karst_result stretch(const char *key, uint8_t secret[crypto_auth_KEYBYTES]) {
    static const uint8_t salt[crypto_pwhash_SALTBYTES] = "karst join key";
    size_t size = key ? trim(&key) : 0;
    if (key && (size < KARST_MIN_KEY_BYTES || size > KARST_MAX_KEY_BYTES)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a join key must have from %d to %d bytes, not %zu",
                    KARST_MIN_KEY_BYTES, KARST_MAX_KEY_BYTES, size);
    }
    bool has_failed =
        key && crypto_pwhash(secret, crypto_auth_KEYBYTES, key, size, salt, STRETCH_PASSES,
                             STRETCH_BYTES, crypto_pwhash_ALG_ARGON2ID13) != 0;
    return has_failed ? FAIL_MEMORY() : KARST_OK;
}

karst_result karst_transport_seal(const karst_transport *plain, const char *key, bool is_server,
                                  const karst_allocator *allocator, karst_transport **sealed) {
    REQUIRE(sealed);
    *sealed = NULL;
    karst_transport whole;
    TRY(karst_transport_read(plain, &whole));
    TRY(start_sodium());
    void *made;
    TRY(karst_heap_create_owner(allocator, sizeof(seal), &made));
    seal *own = made;
    karst_map_init(&own->sessions, &own->heap, sizeof(session));
    karst_result result = stretch(key, own->secret);
    if (result != KARST_OK) {
        seal_destroy(own);
        return result;
    }
    own->plain = whole;
    own->is_server = is_server;
    own->sealed = (karst_transport){.size = sizeof own->sealed,
                                    .user = own,
                                    .receive = seal_receive,
                                    .send = seal_send,
                                    .disconnect = seal_disconnect,
                                    .connect = whole.connect ? seal_connect : NULL,
                                    .flush = whole.flush ? seal_flush : NULL,
                                    .destroy = seal_destroy};
    *sealed = &own->sealed;
    return KARST_OK;
}

// Five groups of four, which are 100 bits. The letters that look like digits are left out.
karst_result karst_udp_make_key(char key[KARST_MADE_KEY_SIZE]) {
    static const char symbols[] = "0123456789abcdefghjkmnpqrstvwxyz";
    REQUIRE(key);
    TRY(start_sodium());
    memset(key, '-', KARST_MADE_KEY_SIZE);
    for (size_t i = 0; i < KARST_MADE_KEY_SIZE; i++) {
        if (i % 5 != 4) {
            key[i] = symbols[randombytes_uniform(sizeof symbols - 1)];
        }
    }
    key[KARST_MADE_KEY_SIZE - 1] = '\0';
    return KARST_OK;
}
