// Rooms: the connected components of a graph of pockets, kept right as pockets come and go.
#ifndef KARST_AIR_ROOMS_H
#define KARST_AIR_ROOMS_H

#include "air/pockets.h"
#include "base/list.h"

// A room's identity. Its pockets are those of one tour.
typedef struct karst_cavity {
    karst_link link;
    uint64_t id;
    karst_stop *head;
    uint64_t former_volume; // Before the change that is under way.
} karst_cavity;

// Zero it, and set the heap. After a failure it can only be released.
typedef struct karst_rooms {
    karst_heap *heap;
    karst_list list;
    uint64_t last_id, last_visit, draws;
    ARRAY(struct room_claim) claims;
    ARRAY(karst_cavity *) vacant;
    ARRAY(karst_pocket *) queue;
} karst_rooms;

void karst_rooms_release(karst_rooms *rooms);

// Between changes.
static inline const karst_cavity *room_of(karst_pocket *pocket) {
    return tour_head(&pocket->stop)->room;
}

// A change takes these steps in turn. First all pockets that go leave their rooms,
karst_result karst_rooms_leave(karst_rooms *rooms, karst_pockets *pockets);

// and then they are cut loose, after which they may be destroyed.
karst_result karst_rooms_unlink(karst_rooms *rooms, karst_pockets *pockets);

// Each chunk of new ones enters, and is linked with those that are beyond each face.
karst_result karst_rooms_enter(karst_rooms *rooms, karst_pockets *pockets);
karst_result karst_rooms_link(karst_rooms *rooms, karst_pockets *pockets, karst_face face,
                              karst_pockets *beyond);

// Last, the rooms are made to fit what now connects.
karst_result karst_rooms_settle(karst_rooms *rooms);

// Marks the pockets that touch one of some faces, a bit for each.
void karst_rooms_expose(karst_pockets *pockets, uint32_t faces);

#endif
