// A forest that is joined and cut in logarithmic time, and knows the sums over each of its trees.
// A tree is kept as its Euler tour: a stop for each vertex, and one for each way along an edge.
#ifndef KARST_AIR_TOURS_H
#define KARST_AIR_TOURS_H

#include <stddef.h>
#include <stdint.h>

typedef struct karst_air_sums {
    uint64_t volume;
    uint64_t tags;             // Summed by exclusive or.
    uint32_t at_edge, exposed; // Pockets that are so.
} karst_air_sums;

// A node of the treap that holds a tour. A zeroed one is a tour by itself.
typedef struct karst_stop {
    struct karst_stop *parent, *children[2];
    karst_air_sums own, total;
    uint64_t priority;         // At random.
    struct karst_cavity *room; // The caller's, for a head.
} karst_stop;

// The stop that stands for a whole tour, until that is joined or cut. Its `total` is the tree's.
static inline karst_stop *tour_head(karst_stop *stop) {
    while (stop->parent) {
        stop = stop->parent;
    }
    return stop;
}

// Call it after changing a stop's `own`.
void karst_tour_recount(karst_stop *stop);

// Joins the vertices of two trees by an edge, whose stops are in no tour.
void karst_tours_join(karst_stop *a, karst_stop *b, karst_stop edge[2]);

void karst_tour_cut(karst_stop edge[2]);

#endif
