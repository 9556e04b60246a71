// karst::udp: a transport for networks, over ENet, and libsodium's encryption for any transport.
// A transport is used by one thread at a time.
#ifndef KARST_UDP_H
#define KARST_UDP_H

#include <karst/transport.h>

#define KARST_DEFAULT_PORT 27450   // For UDP.
#define KARST_MIN_KEY_BYTES 8      // Of a join key.
#define KARST_MAX_KEY_BYTES 256    // Of a join key.
#define KARST_MADE_KEY_SIZE 25     // With the final zero. It will not change.
#define KARST_MAX_CONNECTIONS 1024 // At one listener.

typedef struct karst_udp_desc {
    uint32_t size;
    // An IPv4 address or a host name, to bind to or to reach. "127.0.0.1" by default.
    const char *address;
    uint16_t port; // KARST_DEFAULT_PORT. With 0 a listener takes any that is free.
    // The join key: text that the server and its players share, less any white space around it.
    // A listener needs one unless its address is a loopback one. Packets are encrypted either way.
    const char *key;
    uint32_t connections; // At a listener, with those that have yet to show the key. 96.
    const karst_allocator *allocator; // Optional. Copied. ENet's own memory is malloc()'s.
} karst_udp_desc;

KARST_API void karst_udp_init(karst_udp_desc *desc, size_t size);

static inline karst_udp_desc karst_udp_defaults(void) {
    karst_udp_desc desc;
    karst_udp_init(&desc, sizeof desc);
    return desc;
}

// Makes a server's transport, which the caller owns. `port` gets the one that it is bound to. That
// and `desc` may be NULL. Destroying either end waits a moment for its last packets to arrive.
KARST_API karst_result karst_udp_listen(const karst_udp_desc *desc, karst_transport **listener,
                                        uint16_t *port);

// Makes a client's transport, which the caller owns. It may wait to look a host name up.
KARST_API karst_result karst_udp_dial(const karst_udp_desc *desc, karst_transport **dialler);

// Wraps a game's own transport, so that only those who have `key` can connect, and nobody else can
// read, change or replay a packet. The two above do this themselves. On success the caller owns
// `sealed`, and that owns `plain`, whose packets are up to 32 bytes longer. `key` and `allocator`
// may be NULL.
KARST_API karst_result karst_transport_seal(const karst_transport *plain, const char *key,
                                            bool is_server, const karst_allocator *allocator,
                                            karst_transport **sealed);

// Makes a random join key that is easy to type. Any thread.
KARST_API karst_result karst_udp_make_key(char key[KARST_MADE_KEY_SIZE]);

#endif
