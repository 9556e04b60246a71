// The transport for networks: ENet, inside a seal.
#include "base/clock.h"
#include "base/options.h"
#include "net/wire.h"

#include <karst/udp.h>

#include <enet/enet.h>
#include <errno.h>

enum { CHANNEL_RELIABLE, CHANNEL_LOOSE, CHANNELS };

enum {
    SEAL_BYTES = 32,
    TIMEOUT_MS = 30000, // ENet's own. The protocol's is shorter by default.
    PROMPT_TRIES = 5,
    LEAST_WAIT_MS = 50,
    LINGER_MS = 1500,
    SOCKET_BUFFER_BYTES = 2 << 20,
    // What ENet may hold for one peer, either way. A client sends little.
    SERVER_WAITING_BYTES = 2 << 20,
    QUEUE_MAX_BYTES = BATCH_MAX_BYTES + (4 << 20),
    PACKET_OVERHEAD_BYTES = 128,
    MAX_IGNORED = 1 << 12,
};

// A peer's number is its place in ENet's array, under a count of that place's connections.
typedef struct slot {
    uint32_t peer; // 0 while the layer above knows of none.
    uint16_t uses;
    bool has_overflowed;
    size_t queued_bytes;
} slot;

typedef struct udp {
    karst_heap heap;
    ENetHost *host;
    ENetAddress address;
    ENetPacket *open; // The one that was last received.
    size_t overflows;
    slot slots[KARST_MAX_CONNECTIONS];
} udp;

void karst_udp_init(karst_udp_desc *desc, size_t size) {
    const karst_udp_desc defaults = {
        .address = "127.0.0.1", .port = KARST_DEFAULT_PORT, .connections = 96};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static slot *slot_of(udp *own, uint32_t peer) {
    slot *place = &own->slots[peer % KARST_MAX_CONNECTIONS];
    return peer != 0 && place->peer == peer ? place : NULL;
}

static ENetPeer *peer_of(const udp *own, const slot *place) {
    return &own->host->peers[place - own->slots];
}

// Sending -----------------------------------------------------------------------------------------

static void note_delivery(ENetPacket *packet) {
    ((slot *)packet->userData)->queued_bytes -= packet->dataLength + PACKET_OVERHEAD_BYTES;
}

static void udp_send(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable) {
    udp *own = user;
    slot *place = slot_of(own, peer);
    if (!place || place->has_overflowed) {
        return;
    }
    enet_uint32 flags = is_reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED;
    ENetPacket *packet =
        place->queued_bytes < QUEUE_MAX_BYTES ? enet_packet_create(bytes, size, flags) : NULL;
    if (packet) {
        packet->userData = place;
        packet->freeCallback = note_delivery;
        place->queued_bytes += size + PACKET_OVERHEAD_BYTES;
        if (enet_peer_send(peer_of(own, place), is_reliable ? CHANNEL_RELIABLE : CHANNEL_LOOSE,
                           packet) == 0) {
            return;
        }
        enet_packet_destroy(packet);
    }
    // A peer that ENet has just lost takes nothing either, but its last packets are still to come.
    if (is_reliable && peer_of(own, place)->state == ENET_PEER_STATE_CONNECTED) {
        place->has_overflowed = true;
        own->overflows++;
    }
}

static void vacate(udp *own, slot *place) {
    own->overflows -= place->has_overflowed;
    place->has_overflowed = false;
    place->peer = 0;
}

static void udp_disconnect(void *user, uint32_t peer) {
    udp *own = user;
    slot *place = slot_of(own, peer);
    if (place) {
        vacate(own, place);
        enet_peer_disconnect_later(peer_of(own, place), 0);
    }
}

// ENet doubles its wait at each loss of a packet, and the whole stream waits with it. On a line
// that loses one in ten that stops play for seconds, so the doubling is put off for the first few
// tries.
static void hasten_retries(ENetPeer *peer) {
    ENetList *sent = &peer->sentReliableCommands;
    enet_uint32 wait = peer->roundTripTime + 4 * peer->roundTripTimeVariance;
    for (ENetListIterator at = enet_list_begin(sent); at != enet_list_end(sent);
         at = enet_list_next(at)) {
        ENetOutgoingCommand *command = (ENetOutgoingCommand *)at;
        if (command->sendAttempts > 1 && command->sendAttempts <= PROMPT_TRIES) {
            command->roundTripTimeout = MIN(command->roundTripTimeout, MAX(wait, LEAST_WAIT_MS));
            peer->nextTimeout =
                MIN(peer->nextTimeout, command->sentTime + command->roundTripTimeout);
        }
    }
}

static void udp_flush(void *user) {
    ENetHost *host = ((udp *)user)->host;
    enet_host_flush(host);
    for (ENetPeer *peer = host->peers; peer < host->peers + host->peerCount; peer++) {
        if (peer->state == ENET_PEER_STATE_CONNECTED) {
            hasten_retries(peer);
        }
    }
}

static void udp_connect(void *user) {
    udp *own = user;
    vacate(own, &own->slots[0]);
    enet_peer_disconnect_now(&own->host->peers[0], 0);
    enet_host_connect(own->host, &own->address, CHANNELS, 0);
}

// Receiving ---------------------------------------------------------------------------------------

static bool report_overflow(udp *own, karst_packet *packet) {
    for (slot *place = own->slots; own->overflows != 0; place++) {
        if (place->has_overflowed) {
            *packet = (karst_packet){.kind = KARST_PACKET_DISCONNECTED,
                                     .peer = place->peer,
                                     .reason = "too much was waiting to be sent"};
            vacate(own, place);
            enet_peer_disconnect_now(peer_of(own, place), 0);
            return true;
        }
    }
    return false;
}

static bool translate(udp *own, const ENetEvent *event, karst_packet *packet) {
    uint32_t index = (uint32_t)(event->peer - own->host->peers);
    slot *place = &own->slots[index];
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        vacate(own, place);
        place->uses = (uint16_t)(place->uses % UINT16_MAX + 1);
        place->peer = (uint32_t)place->uses * KARST_MAX_CONNECTIONS + index;
        enet_peer_timeout(event->peer, 0, TIMEOUT_MS, TIMEOUT_MS);
        // Jitter would otherwise make ENet drop loose packets, which carry the acknowledgements.
        enet_peer_throttle_configure(event->peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                     ENET_PEER_PACKET_THROTTLE_ACCELERATION, 0);
        packet->kind = KARST_PACKET_CONNECTED;
    }
    packet->peer = place->peer;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        own->open = event->packet;
        packet->bytes = event->packet->data;
        packet->byte_count = event->packet->dataLength;
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        packet->kind = KARST_PACKET_DISCONNECTED;
        vacate(own, place);
    }
    return packet->peer != 0;
}

static void close_packet(udp *own) {
    enet_packet_destroy(own->open);
    own->open = NULL;
}

static bool udp_receive(void *user, karst_packet *packet) {
    udp *own = user;
    ENetEvent event;
    for (size_t ignored = 0; ignored < MAX_IGNORED; ignored++) {
        close_packet(own);
        *packet = (karst_packet){0};
        if (report_overflow(own, packet)) {
            return true;
        }
        if (enet_host_service(own->host, &event, 0) <= 0) {
            return false;
        }
        if (translate(own, &event, packet)) {
            return true;
        }
    }
    return false;
}

// Opening and closing -----------------------------------------------------------------------------

static bool has_last_words(const ENetHost *host) {
    for (size_t i = 0; i < host->peerCount; i++) {
        if (host->peers[i].state == ENET_PEER_STATE_DISCONNECT_LATER) {
            return true;
        }
    }
    return false;
}

static void udp_destroy(void *user) {
    udp *own = user;
    close_packet(own);
    uint64_t end = karst_clock_now() + LINGER_MS * (uint64_t)1000000;
    while (own->host && has_last_words(own->host) && karst_clock_now() < end) {
        ENetEvent event;
        if (enet_host_service(own->host, &event, 5) > 0 && event.type == ENET_EVENT_TYPE_RECEIVE) {
            enet_packet_destroy(event.packet);
        }
    }
    if (own->host) {
        enet_host_flush(own->host);
        enet_host_destroy(own->host);
    }
    karst_heap_destroy_owner(own, sizeof *own);
    enet_deinitialize();
}

static karst_result open_host(udp *own, const karst_udp_desc *desc, bool is_server) {
    own->address.port = desc->port;
    if (enet_address_set_host_ip(&own->address, desc->address) != 0 &&
        enet_address_set_host(&own->address, desc->address) != 0) {
        return FAIL(KARST_ERROR_NOT_FOUND, "'%.100s' is no IPv4 address, and no host has that name",
                    desc->address);
    }
    bool is_loopback = ENET_NET_TO_HOST_32(own->address.host) >> 24 == 127;
    if (is_server && !is_loopback && !desc->key) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "others can reach %.100s, so a server there needs a join key", desc->address);
    }
    // A client of this machine's server has no business on any other interface.
    ENetAddress local = {own->address.host, ENET_PORT_ANY};
    const ENetAddress *bound = is_loopback ? &local : NULL;
    own->host = enet_host_create(is_server ? &own->address : bound,
                                 is_server ? desc->connections : 1, CHANNELS, 0, 0);
    if (!own->host) {
        return FAIL(KARST_ERROR_IO, "cannot %s %.100s:%u: %s",
                    is_server ? "listen on" : "open a socket to", desc->address, desc->port,
                    strerror(errno));
    }
    own->host->maximumPacketSize = KARST_MAX_PACKET_BYTES + SEAL_BYTES;
    own->host->maximumWaitingData = is_server ? SERVER_WAITING_BYTES : QUEUE_MAX_BYTES;
    enet_socket_set_option(own->host->socket, ENET_SOCKOPT_RCVBUF, SOCKET_BUFFER_BYTES);
    return KARST_OK;
}

static karst_result open_transport(const karst_udp_desc *theirs, bool is_server,
                                   karst_transport **sealed, uint16_t *port) {
    *sealed = NULL;
    karst_udp_desc desc = karst_udp_defaults();
    TRY(options_read_if_given(&desc, sizeof desc, theirs, "karst_udp_desc"));
    REQUIRE(desc.address);
    if (desc.connections < 1 || desc.connections > KARST_MAX_CONNECTIONS) {
        return FAIL(KARST_ERROR_LIMIT, "a listener has from 1 to %d connections, not %u",
                    KARST_MAX_CONNECTIONS, desc.connections);
    }
    if (!is_server && desc.port == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "no server has the port 0");
    }
    void *made;
    TRY(karst_heap_create_owner(desc.allocator, sizeof(udp), &made));
    udp *own = made;
    const karst_transport plain = {.size = sizeof plain,
                                   .user = own,
                                   .receive = udp_receive,
                                   .send = udp_send,
                                   .disconnect = udp_disconnect,
                                   .connect = is_server ? NULL : udp_connect,
                                   .flush = udp_flush,
                                   .destroy = udp_destroy};
    karst_result result =
        enet_initialize() == 0
            ? karst_transport_seal(&plain, desc.key, is_server, desc.allocator, sealed)
            : FAIL(KARST_ERROR_UNSUPPORTED, "ENet did not start");
    if (result != KARST_OK) {
        udp_destroy(own);
        return result;
    }
    result = open_host(own, &desc, is_server);
    if (result != KARST_OK) {
        karst_transport_destroy(*sealed);
        *sealed = NULL;
    } else if (port) {
        *port = own->host->address.port;
    }
    return result;
}

karst_result karst_udp_listen(const karst_udp_desc *desc, karst_transport **listener,
                              uint16_t *port) {
    REQUIRE(listener);
    return open_transport(desc, true, listener, port);
}

karst_result karst_udp_dial(const karst_udp_desc *desc, karst_transport **dialler) {
    REQUIRE(dialler);
    return open_transport(desc, false, dialler, NULL);
}
