// Rooms, as a spanning forest of the pockets. Every link has a random tag, which both of its
// pockets add to their tree's sum. A link within a tree so cancels out, and a sum of 0 says that
// none leaves the tree: it is a whole room, and no search has to show that (Kapron, King and
// Mountjoy). A sum is 0 by chance once in 2^64.
#include "air/rooms.h"

#include "base/error.h"
#include "base/hash.h"

// A pocket that a change has touched, and the room that it was in or comes from, or NULL.
typedef struct room_claim {
    karst_pocket *pocket;
    karst_cavity *room;
} room_claim;

static uint64_t draw(karst_rooms *rooms) {
    rooms->draws++;
    return hash_pair(hash_pair(rooms->draws, 0, 0), rooms->draws, 1);
}

static void destroy_room(karst_rooms *rooms, karst_cavity *room) {
    list_remove(&rooms->list, &room->link);
    karst_release(rooms->heap, room, sizeof *room);
}

void karst_rooms_release(karst_rooms *rooms) {
    while (rooms->list.first) {
        destroy_room(rooms, OWNER_OF(rooms->list.first, karst_cavity, link));
    }
    ARRAY_RELEASE(rooms->heap, &rooms->claims);
    ARRAY_RELEASE(rooms->heap, &rooms->vacant);
    ARRAY_RELEASE(rooms->heap, &rooms->queue);
}

static karst_result claim(karst_rooms *rooms, karst_pocket *pocket, karst_cavity *room) {
    return ARRAY_APPEND(rooms->heap, &rooms->claims, (room_claim){pocket, room});
}

// A room is vacated before its tree changes, and is given to one of its claimants in the end.
static karst_result vacate(karst_rooms *rooms, karst_cavity *room) {
    if (room->head) {
        TRY(ARRAY_APPEND(rooms->heap, &rooms->vacant, room));
        room->former_volume = room->head->total.volume;
        room->head = NULL;
    }
    return KARST_OK;
}

static karst_pocket *other_end(const karst_doorway *link, const karst_pocket *pocket) {
    return link->ends[link->ends[0] == pocket];
}

void karst_rooms_expose(karst_pockets *pockets, uint32_t faces) {
    for (karst_pocket *pocket = pockets->items; pocket < pockets->items + pockets->count;
         pocket++) {
        uint32_t is_exposed = (pocket->faces & faces) != 0;
        if (pocket->stop.own.exposed != is_exposed) {
            pocket->stop.own.exposed = is_exposed;
            karst_tour_recount(&pocket->stop);
        }
    }
}

// Going -------------------------------------------------------------------------------------------

karst_result karst_rooms_leave(karst_rooms *rooms, karst_pockets *pockets) {
    rooms->last_visit++;
    for (karst_pocket *gone = pockets->items; gone < pockets->items + pockets->count; gone++) {
        gone->left = tour_head(&gone->stop)->room;
        TRY(vacate(rooms, gone->left));
        TRY(gone->heir ? claim(rooms, gone->heir, gone->left) : KARST_OK);
    }
    return KARST_OK;
}

static void drop_gone_links(karst_rooms *rooms, karst_pocket *pocket) {
    size_t kept = 0;
    for (size_t i = 0; i < pocket->links.count; i++) {
        karst_doorway *link = pocket->links.items[i];
        if (other_end(link, pocket)->left) {
            pocket->stop.own.tags ^= link->tag;
            doorway_release(rooms->heap, link);
        } else {
            pocket->links.items[kept++] = link;
        }
    }
    pocket->links.count = kept;
    karst_tour_recount(&pocket->stop);
}

karst_result karst_rooms_unlink(karst_rooms *rooms, karst_pockets *pockets) {
    for (karst_pocket *gone = pockets->items; gone < pockets->items + pockets->count; gone++) {
        tour_head(&gone->stop)->room = NULL;
        for (size_t i = 0; i < gone->links.count; i++) {
            karst_doorway *link = gone->links.items[i];
            karst_pocket *neighbour = other_end(link, gone);
            if (link->is_in_tree) {
                link->is_in_tree = false;
                karst_tour_cut(link->stops);
            }
            if (!neighbour->left && neighbour->visit != rooms->last_visit) {
                neighbour->visit = rooms->last_visit;
                drop_gone_links(rooms, neighbour);
                TRY(claim(rooms, neighbour, gone->left));
            }
        }
    }
    return KARST_OK;
}

// Coming ------------------------------------------------------------------------------------------

karst_result karst_rooms_enter(karst_rooms *rooms, karst_pockets *pockets) {
    for (karst_pocket *pocket = pockets->items; pocket < pockets->items + pockets->count;
         pocket++) {
        pocket->stop.priority = draw(rooms);
        pocket->stop.total = pocket->stop.own;
        TRY(claim(rooms, pocket, NULL));
    }
    return KARST_OK;
}

// Makes a link part of the forest, if its ends are in two trees.
static karst_result span(karst_rooms *rooms, karst_doorway *link) {
    karst_stop *heads[2] = {tour_head(&link->ends[0]->stop), tour_head(&link->ends[1]->stop)};
    if (heads[0] == heads[1]) {
        return KARST_OK;
    }
    for (size_t end = 0; end < 2; end++) {
        karst_cavity *room = heads[end]->room;
        if (room) {
            TRY(vacate(rooms, room));
            TRY(claim(rooms, link->ends[end], room));
            heads[end]->room = NULL;
        }
        link->stops[end].priority = draw(rooms);
    }
    link->is_in_tree = true;
    karst_tours_join(&link->ends[0]->stop, &link->ends[1]->stop, link->stops);
    return KARST_OK;
}

// Two pockets meet at many bricks in a row. A second link between them would only waste room.
static karst_result add_link(karst_rooms *rooms, karst_pocket *a, karst_pocket *b) {
    enum { LOOK_BACK = 8 };
    for (size_t back = 1; back <= MIN(a->links.count, LOOK_BACK); back++) {
        if (other_end(a->links.items[a->links.count - back], a) == b) {
            return KARST_OK;
        }
    }
    TRY(ARRAY_RESERVE(rooms->heap, &a->links, a->links.count + 1));
    TRY(ARRAY_RESERVE(rooms->heap, &b->links, b->links.count + 1));
    karst_doorway *link = karst_allocate(rooms->heap, sizeof *link);
    if (!link) {
        return FAIL_MEMORY();
    }
    *link = (karst_doorway){.ends = {a, b}, .tag = draw(rooms), .holders = 2};
    for (size_t end = 0; end < 2; end++) {
        karst_pocket *pocket = link->ends[end];
        pocket->links.items[pocket->links.count++] = link;
        pocket->stop.own.tags ^= link->tag;
        karst_tour_recount(&pocket->stop);
    }
    return span(rooms, link);
}

static uint32_t count_touching(const karst_pockets *pockets, karst_face face) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < pockets->count; i++) {
        count += pockets->items[i].faces >> face & 1;
    }
    return count;
}

karst_result karst_rooms_link(karst_rooms *rooms, karst_pockets *pockets, karst_face face,
                              karst_pockets *beyond) {
    karst_face back = face_opposite(face);
    uint64_t pairs = (uint64_t)count_touching(pockets, face) * count_touching(beyond, back);
    for (uint32_t bit = 0; bit < 64 && pairs != 0; bit++) {
        karst_mouth here[MAX_MOUTHS], there[MAX_MOUTHS];
        size_t ours = karst_pockets_mouths(pockets, face_place(face, bit), face, here);
        size_t theirs = ours ? karst_pockets_mouths(beyond, face_place(back, bit), back, there) : 0;
        for (size_t i = 0; i < ours * theirs; i++) {
            if (here[i / theirs].places & there[i % theirs].places) {
                TRY(add_link(rooms, here[i / theirs].pocket, there[i % theirs].pocket));
                pairs -= pairs == 1;
            }
        }
    }
    return KARST_OK;
}

// Settling ----------------------------------------------------------------------------------------

static bool is_whole(karst_pocket *pocket) {
    return tour_head(&pocket->stop)->total.tags == 0;
}

static karst_result enqueue(karst_rooms *rooms, karst_pocket *pocket) {
    if (pocket->visit != rooms->last_visit) {
        pocket->visit = rooms->last_visit;
        TRY(ARRAY_APPEND(rooms->heap, &rooms->queue, pocket));
    }
    return KARST_OK;
}

// Looks for the links that leave a tree, at no more than `reach` pockets around one.
static karst_result rejoin(karst_rooms *rooms, karst_pocket *start, size_t reach) {
    rooms->queue.count = 0;
    TRY(enqueue(rooms, start));
    for (size_t next = 0; next < MIN(rooms->queue.count, reach) && !is_whole(start); next++) {
        karst_pocket *pocket = rooms->queue.items[next];
        for (size_t i = 0; i < pocket->links.count; i++) {
            karst_doorway *link = pocket->links.items[i];
            TRY(link->is_in_tree ? KARST_OK : span(rooms, link));
            TRY(enqueue(rooms, other_end(link, pocket)));
        }
    }
    return KARST_OK;
}

// The searches reach farther in each round, so the side that is nearest to a way round finds it.
static karst_result rejoin_all(karst_rooms *rooms) {
    bool is_done = false;
    for (size_t reach = 8; !is_done; reach *= 4) {
        is_done = true;
        rooms->last_visit++;
        for (size_t i = 0; i < rooms->claims.count; i++) {
            karst_pocket *pocket = rooms->claims.items[i].pocket;
            if (!is_whole(pocket)) {
                is_done = false;
                TRY(rejoin(rooms, pocket, reach));
            }
        }
    }
    return KARST_OK;
}

// A room goes to the largest of its parts. Of the rooms that have joined, the largest stays.
static void hand_down_rooms(karst_rooms *rooms) {
    for (size_t i = 0; i < rooms->claims.count; i++) {
        karst_cavity *room = rooms->claims.items[i].room;
        karst_stop *head = tour_head(&rooms->claims.items[i].pocket->stop);
        if (room && (!room->head || head->total.volume > room->head->total.volume)) {
            room->head = head;
        }
    }
    for (size_t i = 0; i < rooms->vacant.count; i++) {
        karst_cavity *room = rooms->vacant.items[i];
        karst_cavity *rival = room->head ? room->head->room : NULL;
        bool stays = room->head && (!rival || room->former_volume > rival->former_volume);
        if (stays) {
            room->head->room = room;
        }
        if (rival || !stays) {
            destroy_room(rooms, stays ? rival : room);
        }
    }
    rooms->vacant.count = 0;
}

karst_result karst_rooms_settle(karst_rooms *rooms) {
    TRY(rejoin_all(rooms));
    hand_down_rooms(rooms);
    for (size_t i = 0; i < rooms->claims.count; i++) {
        karst_stop *head = tour_head(&rooms->claims.items[i].pocket->stop);
        if (!head->room) {
            head->room = karst_allocate(rooms->heap, sizeof *head->room);
            TRY(head->room ? KARST_OK : FAIL_MEMORY());
            *head->room = (karst_cavity){.id = ++rooms->last_id, .head = head};
            list_append(&rooms->list, &head->room->link);
        }
    }
    rooms->claims.count = 0;
    return KARST_OK;
}
