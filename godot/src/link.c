// Godot's peers are connected to each other, whether or not they play in this world. So a client
// says hello, the host welcomes it, and either may say goodbye.
#include "link.h"

#include <stdlib.h>
#include <string.h>

enum { DATA, LOSSY_DATA, HELLO, WELCOME, GOODBYE };

// To one peer. A WebSocket's buffers hold 64 KiB unless the game enlarges them.
enum { BYTES_A_FLUSH = 16384 };
enum { BACKLOG = 64 }; // With this many waiting, what may be lost is.

static const char reliably[] = "_karst_receive", lossily[] = "_karst_receive_lossy";

static void declare(gd_object *node, const char *method, int64_t transfer_mode) {
    gd_dictionary options = gd_new_dictionary();
    gd_put(&options, "rpc_mode", GD_INT(GD_RPC_MODE_ANY_PEER));
    gd_put(&options, "transfer_mode", GD_INT(transfer_mode));
    gd_variant wrapped = gd_give(GD_TYPE(DICTIONARY), &options);
    gd_node_rpc_config(node, method, wrapped);
    gd.variant_destroy(&wrapped);
}

void kg_link_declare(gd_object *node) {
    declare(node, reliably, GD_TRANSFER_MODE_RELIABLE);
    declare(node, lossily, GD_TRANSFER_MODE_UNRELIABLE);
}

// The node's MultiplayerAPI, for gd_release(), or NULL if that is not connected.
static gd_object *network_of(gd_object *node) {
    gd_object *network = gd_node_is_inside_tree(node) ? gd_node_get_multiplayer(node) : NULL;
    gd_object *peer = network ? gd_multiplayer_api_get_multiplayer_peer(network) : NULL;
    bool is_connected =
        peer && gd_multiplayer_peer_get_connection_status(peer) == GD_CONNECTION_CONNECTED;
    gd_release(peer);
    if (!is_connected) {
        gd_release(network);
    }
    return is_connected ? network : NULL;
}

int64_t kg_own_peer(gd_object *node) {
    gd_object *network = network_of(node);
    int64_t id = network ? gd_multiplayer_api_get_unique_id(network) : 1;
    gd_release(network);
    return id;
}

static void post(gd_object *node, kg_parcel parcel) {
    gd_variant arguments[] = {
        GD_INT(parcel.peer), gd_from_text(parcel.kind == LOSSY_DATA ? lossily : reliably),
        GD_INT(parcel.kind), gd_give(GD_TYPE(PACKED_BYTE_ARRAY), &parcel.bytes)};
    gd_call(gd_from_object(node), "rpc_id", arguments, COUNT_OF(arguments));
}

static void drop_parcels(kg_parcels *parcels) {
    for (size_t i = 0; i < parcels->count; i++) {
        gd_destroy(GD_TYPE(PACKED_BYTE_ARRAY), &parcels->items[i].bytes);
    }
    free(parcels->items);
    *parcels = (kg_parcels){0};
}

static kg_line *line_to(kg_link *link, uint32_t peer) {
    for (size_t i = 0; i < link->lines.count; i++) {
        if (link->lines.items[i].peer == peer) {
            return &link->lines.items[i];
        }
    }
    return NULL;
}

static void cut(kg_link *link, kg_line *line) {
    drop_parcels(&line->waiting);
    *line = link->lines.items[--link->lines.count];
}

static bool is_present(kg_link *link, uint32_t peer) {
    return gd_packed_int32_array_has(&link->present, peer);
}

static void send_waiting(kg_link *link, kg_line *line, int64_t bytes) {
    kg_parcels *waiting = &line->waiting;
    size_t sent = 0;
    for (; sent < waiting->count && bytes > 0 && is_present(link, line->peer); sent++) {
        bytes -= gd_packed_byte_array_size(&waiting->items[sent].bytes);
        post(link->node, waiting->items[sent]);
    }
    if (sent > 0) {
        waiting->count -= sent;
        memmove(waiting->items, waiting->items + sent, waiting->count * sizeof *waiting->items);
    }
}

// What Karst calls --------------------------------------------------------------------------------

static bool receive(void *user, karst_packet *packet) {
    kg_link *link = user;
    if (link->taken == link->arrived.count) {
        drop_parcels(&link->arrived);
        link->taken = 0;
        return false;
    }
    kg_parcel *parcel = &link->arrived.items[link->taken++];
    packet->peer = parcel->peer;
    if (parcel->kind == GOODBYE) {
        packet->kind = KARST_PACKET_DISCONNECTED;
        packet->reason =
            link->is_host ? "the peer has gone" : "the host cannot be reached, or is not hosting";
    } else if (parcel->kind == HELLO || parcel->kind == WELCOME) {
        packet->kind = KARST_PACKET_CONNECTED;
    } else {
        packet->bytes = gd_bytes_of(&parcel->bytes, &packet->byte_count);
    }
    return true;
}

static void send_packet(void *user, uint32_t peer, const void *bytes, size_t size,
                        bool is_reliable) {
    kg_line *line = line_to(user, peer);
    if (line && size > 0 && (is_reliable || line->waiting.count < BACKLOG)) {
        kg_parcel parcel = {.kind = is_reliable ? DATA : LOSSY_DATA, .peer = peer};
        memcpy(gd_resize_bytes(&parcel.bytes, size), bytes, size);
        APPEND(&line->waiting, parcel);
    }
}

static void hang_up(void *user, uint32_t peer) {
    kg_link *link = user;
    kg_line *line = line_to(link, peer);
    if (line) {
        send_waiting(link, line, 2 * BYTES_A_FLUSH);
        if (is_present(link, peer)) {
            post(link->node, (kg_parcel){.kind = GOODBYE, .peer = peer});
        }
        cut(link, line);
    }
}

static void call_host(void *user) {
    ((kg_link *)user)->is_calling = true;
}

static void flush(void *user) {
    kg_link *link = user;
    for (size_t i = 0; i < link->lines.count; i++) {
        send_waiting(link, &link->lines.items[i], BYTES_A_FLUSH);
    }
}

// What the session calls --------------------------------------------------------------------------

void kg_link_open(kg_link *link, gd_object *node, bool is_host) {
    *link = (kg_link){
        .transport = {sizeof link->transport, link, receive, send_packet, hang_up, call_host, flush,
                      NULL},
        .node = node,
        .is_host = is_host,
    };
}

void kg_link_hang_up(kg_link *link) {
    while (link->lines.count > 0) {
        hang_up(link, link->lines.items[0].peer);
    }
}

void kg_link_close(kg_link *link) {
    kg_link_hang_up(link);
    free(link->lines.items);
    drop_parcels(&link->arrived);
    gd_destroy(GD_TYPE(PACKED_INT32_ARRAY), &link->present);
}

static void lose(kg_link *link, kg_line *line) {
    APPEND(&link->arrived, (kg_parcel){.kind = GOODBYE, .peer = line->peer});
    cut(link, line);
}

void kg_link_survey(kg_link *link) {
    gd_object *network = network_of(link->node);
    gd_packed present = network ? gd_multiplayer_api_get_peers(network) : (gd_packed){0};
    gd_move(GD_TYPE(PACKED_INT32_ARRAY), &link->present, &present);
    gd_release(network);
    for (size_t i = link->lines.count; i-- > 0;) {
        if (!is_present(link, link->lines.items[i].peer)) {
            lose(link, &link->lines.items[i]);
        }
    }
    uint32_t host = (uint32_t)gd_node_get_multiplayer_authority(link->node);
    if (link->is_calling && is_present(link, host)) {
        link->is_calling = false;
        post(link->node, (kg_parcel){.kind = HELLO, .peer = host});
    }
}

static void greet(kg_link *link, kg_parcel parcel) {
    kg_line *old = line_to(link, parcel.peer);
    if (old) {
        lose(link, old);
    }
    APPEND(&link->lines, (kg_line){.peer = parcel.peer});
    APPEND(&link->arrived, parcel);
    if (link->is_host) {
        post(link->node, (kg_parcel){.kind = WELCOME, .peer = parcel.peer});
    }
}

void kg_link_receive(kg_link *link, gd_object *node, int64_t kind, gd_packed bytes) {
    gd_object *network = network_of(node);
    kg_parcel parcel = {.kind = kind,
                        .peer = network ? (uint32_t)gd_multiplayer_api_get_remote_sender_id(network)
                                        : 0};
    gd_release(network);
    if (parcel.peer == 0) {
        return;
    }
    kg_line *line = link ? line_to(link, parcel.peer) : NULL;
    bool is_from_host = parcel.peer == gd_node_get_multiplayer_authority(node);
    if (kind == HELLO && !(link && link->is_host)) {
        post(node, (kg_parcel){.kind = GOODBYE, .peer = parcel.peer});
    } else if (kind == HELLO || (kind == WELCOME && link && !link->is_host && is_from_host)) {
        greet(link, parcel);
    } else if (kind == GOODBYE && line) {
        lose(link, line);
    } else if (kind == GOODBYE && link && !link->is_host && is_from_host) {
        APPEND(&link->arrived, parcel);
    } else if ((kind == DATA || kind == LOSSY_DATA) && line &&
               gd_packed_byte_array_size(&bytes) <= KARST_MAX_PACKET_BYTES) {
        gd_assign(GD_TYPE(PACKED_BYTE_ARRAY), &parcel.bytes, &bytes);
        APPEND(&link->arrived, parcel);
    }
}
