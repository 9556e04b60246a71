// Rooms. A join relabels all but the largest. To find a split, searches start from every pocket
// that lost a link and take turns; those that meet become one, and one that runs out has found a
// room of its own. So either costs as much as the smaller side.
#include "air/rooms.h"

#include "base/error.h"

typedef struct room_search {
    uint32_t leader; // The search that it has become part of, or itself.
    karst_pocket *start;
    karst_pocket *first, *last; // Of those that it has yet to look out from.
} room_search;

static karst_result push(karst_rooms *rooms, karst_pocket_list *list, karst_pocket *pocket) {
    TRY(ARRAY_RESERVE(rooms->heap, list, list->count + 1));
    list->items[list->count++] = pocket;
    return KARST_OK;
}

static karst_result make_room(karst_rooms *rooms, karst_cavity **room) {
    *room = karst_allocate_zeroed(rooms->heap, sizeof **room);
    if (!*room) {
        return FAIL_MEMORY();
    }
    (*room)->id = ++rooms->last_id;
    list_append(&rooms->list, &(*room)->link);
    return KARST_OK;
}

static void destroy_room(karst_rooms *rooms, karst_cavity *room) {
    list_remove(&rooms->list, &room->link);
    karst_release(rooms->heap, room, sizeof *room);
}

void karst_rooms_release(karst_rooms *rooms) {
    while (rooms->list.first) {
        destroy_room(rooms, OWNER_OF(rooms->list.first, karst_cavity, link));
    }
    ARRAY_RELEASE(rooms->heap, &rooms->loose);
    ARRAY_RELEASE(rooms->heap, &rooms->stack);
    ARRAY_RELEASE(rooms->heap, &rooms->searches);
    ARRAY_RELEASE(rooms->heap, &rooms->active);
}

static void count_in(karst_cavity *room, const karst_pocket *pocket, int32_t sign) {
    room->volume += (uint64_t)((int64_t)pocket->volume * sign);
    room->pockets += (uint32_t)sign;
    room->at_edge += (uint32_t)(pocket->at_edge * sign);
    room->exposed += (uint32_t)(pocket->is_exposed * sign);
}

// `room` may be NULL. The one that it leaves goes with its last pocket.
static void move_pocket(karst_rooms *rooms, karst_pocket *pocket, karst_cavity *room) {
    if (pocket->room) {
        count_in(pocket->room, pocket, -1);
        if (pocket->room->pockets == 0) {
            destroy_room(rooms, pocket->room);
        }
    }
    pocket->room = room;
    if (room) {
        count_in(room, pocket, 1);
    }
}

// Moves a pocket into a room, with all that it reaches without passing through that room.
static karst_result flood(karst_rooms *rooms, karst_pocket *start, karst_cavity *room) {
    karst_pocket_list *stack = &rooms->stack;
    stack->count = 0;
    move_pocket(rooms, start, room);
    TRY(push(rooms, stack, start));
    while (stack->count != 0) {
        karst_pocket *pocket = stack->items[--stack->count];
        for (size_t i = 0; i < pocket->links.count; i++) {
            if (pocket->links.items[i]->room != room) {
                move_pocket(rooms, pocket->links.items[i], room);
                TRY(push(rooms, stack, pocket->links.items[i]));
            }
        }
    }
    return KARST_OK;
}

void karst_rooms_expose(karst_pockets *pockets, uint32_t faces) {
    for (karst_pocket *pocket = pockets->items; pocket < pockets->items + pockets->count;
         pocket++) {
        pocket->room->exposed -= pocket->is_exposed;
        pocket->is_exposed = (pocket->faces & faces) != 0;
        pocket->room->exposed += pocket->is_exposed;
    }
}

// Going -------------------------------------------------------------------------------------------

void karst_rooms_leave(karst_rooms *rooms, karst_pockets *pockets) {
    rooms->last_visit++;
    for (uint32_t i = 0; i < pockets->count; i++) {
        move_pocket(rooms, &pockets->items[i], NULL);
        pockets->items[i].is_gone = true;
    }
}

static void drop_gone_links(karst_pocket *pocket) {
    size_t kept = 0;
    for (size_t i = 0; i < pocket->links.count; i++) {
        pocket->links.items[kept] = pocket->links.items[i];
        kept += !pocket->links.items[i]->is_gone;
    }
    pocket->links.count = kept;
}

karst_result karst_rooms_unlink(karst_rooms *rooms, karst_pockets *pockets) {
    for (karst_pocket *gone = pockets->items; gone < pockets->items + pockets->count; gone++) {
        for (size_t i = 0; i < gone->links.count; i++) {
            karst_pocket *neighbour = gone->links.items[i];
            if (!neighbour->is_gone && neighbour->visit != rooms->last_visit) {
                neighbour->visit = rooms->last_visit;
                drop_gone_links(neighbour);
                TRY(push(rooms, &rooms->loose, neighbour));
            }
        }
    }
    return KARST_OK;
}

// Coming ------------------------------------------------------------------------------------------

// Two pockets meet at many bricks in a row. A second link between them would only waste room.
static karst_result add_link(karst_rooms *rooms, karst_pocket *a, karst_pocket *b) {
    enum { LOOK_BACK = 8 };
    for (size_t back = 1; back <= MIN(a->links.count, LOOK_BACK); back++) {
        if (a->links.items[a->links.count - back] == b) {
            return KARST_OK;
        }
    }
    TRY(ARRAY_RESERVE(rooms->heap, &a->links, a->links.count + 1));
    TRY(ARRAY_RESERVE(rooms->heap, &b->links, b->links.count + 1));
    a->links.items[a->links.count++] = b;
    b->links.items[b->links.count++] = a;
    return KARST_OK;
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

// The largest room that a new pocket meets, by itself or through other new ones. NULL for none.
static karst_result find_largest_met(karst_rooms *rooms, karst_pocket *start,
                                     karst_cavity **largest) {
    karst_pocket_list *stack = &rooms->stack;
    stack->count = 0;
    *largest = NULL;
    start->visit = ++rooms->last_visit;
    TRY(push(rooms, stack, start));
    while (stack->count != 0) {
        karst_pocket *pocket = stack->items[--stack->count];
        for (size_t i = 0; i < pocket->links.count; i++) {
            karst_pocket *next = pocket->links.items[i];
            if (next->room) {
                *largest =
                    !*largest || next->room->pockets > (*largest)->pockets ? next->room : *largest;
            } else if (next->visit != rooms->last_visit) {
                next->visit = rooms->last_visit;
                TRY(push(rooms, stack, next));
            }
        }
    }
    return KARST_OK;
}

karst_result karst_rooms_enter(karst_rooms *rooms, karst_pockets *pockets) {
    for (karst_pocket *pocket = pockets->items; pocket < pockets->items + pockets->count;
         pocket++) {
        karst_cavity *room;
        if (!pocket->room) {
            TRY(find_largest_met(rooms, pocket, &room));
            TRY(room ? KARST_OK : make_room(rooms, &room));
            TRY(flood(rooms, pocket, room));
        }
    }
    return KARST_OK;
}

// Splitting ---------------------------------------------------------------------------------------

static uint32_t leader_of(room_search *searches, uint32_t search) {
    while (searches[search].leader != search) {
        search = searches[search].leader = searches[searches[search].leader].leader;
    }
    return search;
}

// `last->next` is NULL.
static void append(room_search *search, karst_pocket *first, karst_pocket *last) {
    *(search->first ? &search->last->next : &search->first) = first;
    search->last = last;
}

static void claim(karst_rooms *rooms, uint32_t search, karst_pocket *pocket) {
    pocket->visit = rooms->last_visit;
    pocket->search = search;
    pocket->next = NULL;
    append(&rooms->searches.items[search], pocket, pocket);
}

static void advance(karst_rooms *rooms, uint32_t number) {
    room_search *searches = rooms->searches.items, *search = &searches[number];
    karst_pocket *pocket = search->first;
    search->first = pocket->next;
    for (size_t i = 0; i < pocket->links.count; i++) {
        karst_pocket *next = pocket->links.items[i];
        if (next->visit != rooms->last_visit) {
            claim(rooms, number, next);
            continue;
        }
        room_search *met = &searches[leader_of(searches, next->search)];
        if (met != search) {
            met->leader = number;
            pocket->room->searches--;
            if (met->first) {
                append(search, met->first, met->last);
            }
        }
    }
}

// Gives a search its turn, and says whether it needs another.
static karst_result take_turn(karst_rooms *rooms, uint32_t number, bool *goes_on) {
    const room_search *search = &rooms->searches.items[number];
    karst_cavity *room = search->start->room;
    *goes_on = search->leader == number && room->searches > 1 && search->first;
    if (*goes_on) {
        advance(rooms, number);
    } else if (search->leader == number && room->searches-- > 1) {
        TRY(make_room(rooms, &room));
        TRY(flood(rooms, search->start, room));
    }
    return KARST_OK;
}

karst_result karst_rooms_settle(karst_rooms *rooms, bool has_lost_air) {
    size_t count = has_lost_air ? rooms->loose.count : 0;
    rooms->loose.count = 0;
    rooms->last_visit++;
    TRY(ARRAY_RESERVE(rooms->heap, &rooms->searches, count));
    TRY(ARRAY_RESERVE(rooms->heap, &rooms->active, count));
    uint32_t *active = rooms->active.items;
    for (uint32_t i = 0; i < count; i++) {
        karst_pocket *start = rooms->loose.items[i];
        rooms->searches.items[i] = (room_search){.leader = i, .start = start};
        start->room->searches++;
        claim(rooms, i, start);
        active[i] = i;
    }
    while (count != 0) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            bool goes_on;
            TRY(take_turn(rooms, active[i], &goes_on));
            active[kept] = active[i];
            kept += goes_on;
        }
        count = kept;
    }
    return KARST_OK;
}
