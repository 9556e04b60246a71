// A doubly linked list whose links are embedded in its items.
#ifndef KARST_BASE_LIST_H
#define KARST_BASE_LIST_H

#include <stddef.h>

typedef struct karst_link {
    struct karst_link *previous, *next;
} karst_link;

// Zero it to start.
typedef struct karst_list {
    karst_link *first, *last;
    size_t count;
} karst_list;

// The struct that a member belongs to.
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

static inline void list_append(karst_list *list, karst_link *link) {
    *link = (karst_link){list->last, NULL};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

static inline void list_remove(karst_list *list, karst_link *link) {
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
}

// A link that knows which list it is in, if any. Zero it to start.
typedef struct karst_seat {
    karst_link link;
    karst_list *list;
} karst_seat;

// Moves a seat to the end of a list, or with NULL out of any.
static inline void seat_move(karst_seat *seat, karst_list *list) {
    if (seat->list) {
        list_remove(seat->list, &seat->link);
    }
    seat->list = list;
    if (list) {
        list_append(list, &seat->link);
    }
}

#endif
