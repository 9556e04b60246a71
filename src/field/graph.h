// A builder's graph of values. Equal nodes are one node, and what is constant is worked out at
// once. Call these from within karst_with_standard_floats(). After a failure they give the number
// 0.
#ifndef KARST_FIELD_GRAPH_H
#define KARST_FIELD_GRAPH_H

#include "base/map.h"
#include "field/field.h"

enum {
    NODE_NUMBER = FIELD_OPERATIONS,
    // Node 0 is the number 0. As a material it means that none was named, which gives way to any.
    NO_MATERIAL = 0,
    MAX_NODES = 1 << 18,
};

typedef struct karst_graph_node {
    double number;
    uint32_t operation, operands[3], seed;
    uint32_t depth; // Of the longest chain below it.
    uint32_t walk;  // The last walk that met it.
    uint32_t image; // For whoever made that walk.
} karst_graph_node;

typedef ARRAY(uint32_t) karst_node_list;

struct karst_field_builder {
    karst_heap heap;
    karst_failure failure;
    ARRAY(karst_graph_node) nodes;
    karst_map numbering;
    ARRAY(karst_field_name) materials;
    ARRAY(karst_term) arguments;
    karst_node_list order, stack;
    uint32_t walks;
    size_t nodes_walked;
};

// Keeps the first failure, with the thread's message. Says whether the builder is still sound.
bool karst_graph_expect(karst_field_builder *builder, karst_result result);

// Fails the builder unless the term is one of its own.
bool karst_graph_owns(karst_field_builder *builder, karst_term term);

karst_term karst_graph_number(karst_field_builder *builder, double number);

// Operands that the operation lacks must be 0. A union has the material of the nearer shape. So has
// an intersection of the farther, if both have one, and all else has the first that there is.
karst_term karst_graph_apply(karst_field_builder *builder, uint32_t operation,
                             const karst_term operands[3], uint32_t seed);

// `shape` as it is at the point (at[0], at[1], at[2]).
karst_term karst_graph_substitute(karst_field_builder *builder, karst_term shape,
                                  const karst_term at[3]);

// Lists in `order` all that a term needs, each node after its operands.
karst_result karst_graph_walk(karst_field_builder *builder, karst_term term);

// `inside` where `region` is 0 or below, and otherwise `outside`. All three are nodes.
uint32_t karst_graph_select(karst_field_builder *builder, uint32_t region, uint32_t inside,
                            uint32_t outside);

// Applies the function of that name to the builder's `arguments`.
karst_term karst_graph_call(karst_field_builder *builder, const char *name);

// Whether there is a function of that name, and whether it takes that many arguments.
bool karst_field_is_function(const char *name);
bool karst_field_function_takes(const char *name, size_t count);

// Whether a term is the same everywhere; if so, gives its number.
static inline bool graph_is_number(const karst_field_builder *builder, karst_term term,
                                   double *number) {
    *number = builder->nodes.items[term.value].number;
    return builder->nodes.items[term.value].operation == NODE_NUMBER;
}

#endif
