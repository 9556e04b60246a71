// Rooms: the connected components of a graph of pockets, kept right as pockets come and go.
#ifndef KARST_AIR_ROOMS_H
#define KARST_AIR_ROOMS_H

#include "air/pockets.h"
#include "base/list.h"

typedef struct karst_cavity {
    karst_link link;
    uint64_t id, volume;
    uint32_t pockets, at_edge, exposed; // How many of its pockets there are, and are so.
    uint32_t searches;                  // That are under way in it.
} karst_cavity;

typedef ARRAY(karst_pocket *) karst_pocket_list;

// Zero it, and set the heap. After a failure it can only be released.
typedef struct karst_rooms {
    karst_heap *heap;
    karst_list list;
    uint64_t last_id, last_visit;
    karst_pocket_list loose; // Pockets that have lost a link.
    karst_pocket_list stack;
    ARRAY(struct room_search) searches;
    ARRAY(uint32_t) active;
} karst_rooms;

void karst_rooms_release(karst_rooms *rooms);

// A change takes these steps in turn. First all pockets that go leave their rooms,
void karst_rooms_leave(karst_rooms *rooms, karst_pockets *pockets);

// and then they are cut loose, after which they may be destroyed.
karst_result karst_rooms_unlink(karst_rooms *rooms, karst_pockets *pockets);

// All new ones are linked with those in the chunk beyond each face,
karst_result karst_rooms_link(karst_rooms *rooms, karst_pockets *pockets, karst_face face,
                              karst_pockets *beyond);

// and then they enter rooms, which joins those that they connect.
karst_result karst_rooms_enter(karst_rooms *rooms, karst_pockets *pockets);

// Last, if any air has gone, rooms that have fallen apart are split.
karst_result karst_rooms_settle(karst_rooms *rooms, bool has_lost_air);

// Marks the pockets that touch one of some faces, a bit for each. They are in rooms.
void karst_rooms_expose(karst_pockets *pockets, uint32_t faces);

#endif
