// Euler tour trees, after Henzinger and King, in treaps that have no keys but their order.
#include "air/tours.h"

static void add_up(karst_stop *stop) {
    karst_air_sums total = stop->own;
    for (size_t side = 0; side < 2; side++) {
        const karst_stop *child = stop->children[side];
        if (child) {
            total.volume += child->total.volume;
            total.tags ^= child->total.tags;
            total.at_edge += child->total.at_edge;
            total.exposed += child->total.exposed;
        }
    }
    stop->total = total;
}

void karst_tour_recount(karst_stop *stop) {
    for (; stop; stop = stop->parent) {
        add_up(stop);
    }
}

// One run of stops after another. Each is given by its head, or is NULL.
static karst_stop *concatenate(karst_stop *first, karst_stop *second) {
    karst_stop *runs[2] = {first, second}, *head, **place = &head, *parent = NULL;
    while (runs[0] && runs[1]) {
        size_t higher = runs[1]->priority > runs[0]->priority;
        *place = runs[higher];
        runs[higher]->parent = parent;
        parent = runs[higher];
        place = &parent->children[!higher];
        runs[higher] = *place;
    }
    *place = runs[0] ? runs[0] : runs[1];
    if (*place) {
        (*place)->parent = parent;
    }
    karst_tour_recount(parent);
    return head;
}

// Takes a stop out of its tour, and gives the runs before it and after it.
static void split(karst_stop *stop, karst_stop *runs[2]) {
    runs[0] = stop->children[0];
    runs[1] = stop->children[1];
    for (karst_stop *below = stop, *above = stop->parent; above; above = above->parent) {
        size_t side = above->children[1] == below;
        above->children[side] = runs[!side];
        if (runs[!side]) {
            runs[!side]->parent = above;
        }
        add_up(above);
        below = runs[!side] = above;
    }
    for (size_t side = 0; side < 2; side++) {
        stop->children[side] = NULL;
        if (runs[side]) {
            runs[side]->parent = NULL;
        }
    }
    stop->parent = NULL;
    add_up(stop);
}

// A tour is a ring. This takes a stop out, and gives the rest from there on.
static karst_stop *open_at(karst_stop *stop) {
    karst_stop *runs[2];
    split(stop, runs);
    return concatenate(runs[1], runs[0]);
}

void karst_tours_join(karst_stop *a, karst_stop *b, karst_stop edge[2]) {
    karst_stop *runs[2];
    split(a, runs);
    karst_stop *detour = open_at(b);
    detour = concatenate(concatenate(concatenate(&edge[0], b), detour), &edge[1]);
    concatenate(concatenate(runs[0], concatenate(a, detour)), runs[1]);
}

void karst_tour_cut(karst_stop edge[2]) {
    karst_stop *runs[2];
    open_at(&edge[0]);
    split(&edge[1], runs);
}
