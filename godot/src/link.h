// Karst's transport over a node's remote procedure calls, and so over any MultiplayerPeer.
#ifndef KG_LINK_H
#define KG_LINK_H

#include "engine.h"

#include <karst/transport.h>

typedef struct kg_parcel {
    int64_t kind;
    uint32_t peer;
    gd_packed bytes;
} kg_parcel;

typedef LIST(kg_parcel) kg_parcels;

// A peer that has said hello and been welcomed.
typedef struct kg_line {
    uint32_t peer;
    kg_parcels waiting; // To be sent, in order.
} kg_line;

// It must stay where it is.
typedef struct kg_link {
    karst_transport transport;
    gd_object *node;
    bool is_host;
    bool is_calling; // A client that has yet to say hello.
    LIST(kg_line) lines;
    kg_parcels arrived;
    size_t taken;      // Of those, by Karst.
    gd_packed present; // The peers that Godot can reach.
} kg_link;

// Lets a node receive. Every peer does that before the first of them sends.
void kg_link_declare(gd_object *node);

void kg_link_open(kg_link *link, gd_object *node, bool is_host);
void kg_link_close(kg_link *link);

// Says goodbye to every peer. Karst may go on calling the link, which then sends nothing.
void kg_link_hang_up(kg_link *link);

// Notices peers that have come or gone. Call it before each of Karst's ticks or updates.
void kg_link_survey(kg_link *link);

// Takes what a remote call has brought. `link` may be NULL, and a caller is then turned away.
void kg_link_receive(kg_link *link, gd_object *node, int64_t kind, gd_packed bytes);

// This process's id among the peers, which is 1 without any.
int64_t kg_own_peer(gd_object *node);

#endif
