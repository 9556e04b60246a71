// Co-op: a KarstWorld as Karst's server, in host.c, or as a client, in guest.c.
#ifndef KG_SESSION_H
#define KG_SESSION_H

#include "bulletin.h"
#include "land.h"
#include "link.h"

#include <karst/net.h>

enum { KG_VIEW_RADIUS = 16 }; // The most chunks that a client follows on each side.

typedef struct kg_member {
    uint32_t player, peer;
} kg_member;

struct kg_session {
    kg_world *node;
    kg_link link;

    karst_server *server;
    gd_callable allows;
    LIST(kg_member) members;

    karst_client *client;
    kg_recipe recipe; // For the client's copy of the world.
    int64_t updated_at;
    bool is_over; // A guest was turned away, or a host left within its tick.
};

kg_session *kg_session_open(kg_world *node, bool is_host);

void kg_host_step(kg_session *session);
void kg_guest_step(kg_session *session);

#endif
