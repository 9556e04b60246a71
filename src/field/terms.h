// Arithmetic on terms, in which the functions of fields are written.
//
// C leaves the order of a call's arguments open, and the order in which nodes are made must not
// reach a field's bytes. It does not: a tape's order comes from the shape of the graph alone.
#ifndef KARST_FIELD_TERMS_H
#define KARST_FIELD_TERMS_H

#include "field/graph.h"

typedef karst_field_builder graph;

static inline karst_term number(graph *g, double value) {
    return karst_graph_number(g, value);
}

static inline karst_term coordinate(graph *g, int axis) {
    return karst_graph_apply(g, (uint32_t)axis, (karst_term[3]){{0}}, 0);
}

static inline karst_term unary(graph *g, uint32_t operation, karst_term a) {
    return karst_graph_apply(g, operation, (karst_term[3]){a}, 0);
}

static inline karst_term binary(graph *g, uint32_t operation, karst_term a, karst_term b) {
    return karst_graph_apply(g, operation, (karst_term[3]){a, b}, 0);
}

static inline karst_term plus(graph *g, karst_term a, karst_term b) {
    return binary(g, FIELD_ADD, a, b);
}

static inline karst_term minus(graph *g, karst_term a, karst_term b) {
    return binary(g, FIELD_SUBTRACT, a, b);
}

static inline karst_term times(graph *g, karst_term a, karst_term b) {
    return binary(g, FIELD_MULTIPLY, a, b);
}

static inline karst_term scaled(graph *g, karst_term a, double factor) {
    return times(g, a, number(g, factor));
}

// a * (1 / b), which is quicker than a / b when b is a number.
static inline karst_term over(graph *g, karst_term a, karst_term b) {
    return times(g, a, binary(g, FIELD_DIVIDE, number(g, 1), b));
}

static inline karst_term length(graph *g, const karst_term vector[3]) {
    return karst_graph_apply(g, FIELD_LENGTH, vector, 0);
}

static inline karst_term dot(graph *g, const karst_term a[3], const karst_term b[3]) {
    return plus(g, plus(g, times(g, a[0], b[0]), times(g, a[2], b[2])), times(g, a[1], b[1]));
}

#endif
