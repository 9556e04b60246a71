// Transports: how packets travel between a server and its clients. This library has one that stays
// in the process, <karst/udp.h> has one for networks, and a game may fill in its own.
#ifndef KARST_TRANSPORT_H
#define KARST_TRANSPORT_H

#include <karst/base.h>

#define KARST_MAX_PACKET_BYTES 32768           // A server or a client sends nothing longer.
#define KARST_MAX_UNRELIABLE_PACKET_BYTES 1100 // Nor than this, unless it is reliable.

typedef enum karst_packet_kind {
    KARST_PACKET_DATA,
    KARST_PACKET_CONNECTED,    // Comes before a peer's data. Data from any other peer is ignored.
    KARST_PACKET_DISCONNECTED, // The peer has gone, or could not be reached.
    KARST_PACKET_REFUSED,      // The same, and trying again would not help.
} karst_packet_kind;

// Something that has arrived. This struct will not grow.
typedef struct karst_packet {
    karst_packet_kind kind;
    uint32_t peer;     // Any number that tells a server's connections apart. A client ignores it.
    const void *bytes; // They last until the next call of `receive`.
    size_t byte_count;
    const char *reason; // Optional. Why a connection ended. It lasts as long.
} karst_packet;

// Start from a zeroed struct. A server or a client calls it only from within its own calls, and no
// function may wait. Reliable packets arrive once, whole and in order, or else the connection ends.
// Others arrive whole, in any order, or never.
typedef struct karst_transport {
    uint32_t size;
    void *user;
    // Fills a zeroed packet with the next that has arrived. False if there is none.
    bool (*receive)(void *user, karst_packet *packet);
    // A client gives the `peer` of its KARST_PACKET_CONNECTED.
    void (*send)(void *user, uint32_t peer, const void *bytes, size_t size, bool is_reliable);
    // Optional. Ends a connection after what has been sent. No packet need tell of that.
    void (*disconnect)(void *user, uint32_t peer);
    // Optional, for a client. Starts an attempt to reach the server, which a packet concludes.
    void (*connect)(void *user);
    // Optional. Follows the last `send` of a tick or an update.
    void (*flush)(void *user);
    // Optional. Only karst_transport_destroy() calls it, and it may free this struct.
    void (*destroy)(void *user);
    uint64_t reserved[8];
} karst_transport;

// Frees a transport, after the server or the client that uses it. NULL is allowed.
KARST_API void karst_transport_destroy(karst_transport *transport);

// Makes a server's transport that stays in this process, for bots and tests that keep their own
// copy of the world. The caller owns it. `allocator` is copied, and may be NULL for the C
// library's.
KARST_API karst_result karst_local_listen(const karst_allocator *allocator,
                                          karst_transport **listener);

// Makes a client's transport to such a listener. The caller owns it. The ends may be used on
// different threads, and destroyed in any order.
KARST_API karst_result karst_local_dial(const karst_transport *listener, karst_transport **dialler);

#endif
