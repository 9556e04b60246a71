// Making, sharing, simplifying and walking the nodes of a builder.
#include "field/graph.h"

#include "field/batch.h"

#include <math.h>

enum { NODE_BITS = 18, MAX_NODES_WALKED = 1 << 23 };

_Static_assert(MAX_NODES == 1 << NODE_BITS, "Three nodes and an operation fit one word of a key");

bool karst_graph_expect(karst_field_builder *builder, karst_result result) {
    if (builder->failure.result == KARST_OK && result != KARST_OK) {
        karst_failure_keep(&builder->failure, result);
    }
    return builder->failure.result == KARST_OK;
}

bool karst_graph_owns(karst_field_builder *builder, karst_term term) {
    bool is_known = term.value < builder->nodes.count && term.material < builder->nodes.count;
    return karst_graph_expect(
        builder,
        is_known ? KARST_OK : FAIL(KARST_ERROR_ARGUMENT, "a term is from another builder"));
}

// Nodes -------------------------------------------------------------------------------------------

static karst_result find_node(karst_field_builder *builder, karst_graph_node node, uint32_t *id) {
    uint64_t key[2] = {node.operation, node.seed};
    for (int i = 0; i < 3; i++) {
        key[0] = key[0] << NODE_BITS | node.operands[i];
    }
    if (node.operation == NODE_NUMBER) {
        memcpy(&key[1], &node.number, sizeof node.number);
    }
    uint32_t *known = karst_map_find(&builder->numbering, key);
    if (!known) {
        if (builder->nodes.count == MAX_NODES) {
            return FAIL(KARST_ERROR_LIMIT, "the field is too long: it has over %d parts",
                        MAX_NODES);
        }
        TRY(ARRAY_RESERVE(&builder->heap, &builder->nodes, builder->nodes.count + 1));
        known = karst_map_put(&builder->numbering, key);
        if (!known) {
            return FAIL_MEMORY();
        }
        *known = (uint32_t)builder->nodes.count;
        builder->nodes.items[builder->nodes.count++] = node;
    }
    *id = *known;
    return KARST_OK;
}

static uint32_t share_node(karst_field_builder *builder, karst_graph_node node) {
    uint32_t id = 0;
    if (builder->failure.result == KARST_OK) {
        karst_graph_expect(builder, find_node(builder, node, &id));
    }
    return id;
}

karst_term karst_graph_number(karst_field_builder *builder, double number) {
    if (!(fabs(number) <= KARST_FIELD_FAR)) {
        karst_graph_expect(
            builder,
            FAIL(KARST_ERROR_LIMIT, "a field's numbers are within ±10^30, and %g is not", number));
    }
    karst_graph_node node = {.operation = NODE_NUMBER, .number = number == 0 ? 0 : number};
    return (karst_term){share_node(builder, node), NO_MATERIAL};
}

static bool equals(const karst_field_builder *builder, uint32_t id, double number) {
    const karst_graph_node *node = &builder->nodes.items[id];
    return node->operation == NODE_NUMBER && node->number == number;
}

// Whether a node is just one of its operands, or 0, which is then `*same`.
static bool is_trivial(const karst_field_builder *builder, const karst_graph_node *node,
                       uint32_t *same) {
    const uint32_t *in = node->operands;
    double condition;
    *same = in[0];
    switch (node->operation) {
    case FIELD_ADD:
        *same = in[0] == 0 ? in[1] : in[0];
        return in[0] == 0 || in[1] == 0;
    case FIELD_SUBTRACT:
        *same = in[0] == in[1] ? 0 : in[0];
        return in[0] == in[1] || in[1] == 0;
    case FIELD_MULTIPLY:
        *same = equals(builder, in[0], 1) || in[1] == 0 ? in[1] : in[0];
        return in[0] == 0 || in[1] == 0 || equals(builder, in[0], 1) || equals(builder, in[1], 1);
    case FIELD_DIVIDE:
        return equals(builder, in[1], 1);
    case FIELD_MIN:
    case FIELD_MAX:
        return in[0] == in[1];
    case FIELD_BRANCH:
    case FIELD_SELECT: {
        bool is_settled = graph_is_number(builder, (karst_term){.value = in[0]}, &condition);
        *same = is_settled && condition > 0 ? in[2] : in[1];
        return is_settled || in[1] == in[2];
    }
    default:
        return false;
    }
}

static karst_result check_node(const karst_field_builder *builder, const karst_graph_node *node) {
    double number;
    if (node->operation == FIELD_DIVIDE && node->operands[1] == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "division by zero");
    }
    if (node->operation == FIELD_ROOT &&
        graph_is_number(builder, (karst_term){.value = node->operands[0]}, &number) && number < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the square root of a negative number, %g", number);
    }
    return KARST_OK;
}

static uint32_t make_node(karst_field_builder *builder, uint32_t operation, uint32_t a, uint32_t b,
                          uint32_t c, uint32_t seed) {
    if (operation == FIELD_MULTIPLY && a == b) {
        return make_node(builder, FIELD_SQUARE, a, 0, 0, 0);
    }
    karst_graph_node node = {.operation = operation, .operands = {a, b, c}, .seed = seed};
    uint32_t same = 0;
    if (!karst_graph_expect(builder, check_node(builder, &node)) ||
        is_trivial(builder, &node, &same)) {
        return same;
    }
    double numbers[3];
    bool is_number = operand_count(operation) > 0;
    for (int i = 0; i < 3; i++) {
        is_number &= graph_is_number(builder, (karst_term){.value = node.operands[i]}, &numbers[i]);
        node.depth = MAX(node.depth, builder->nodes.items[node.operands[i]].depth + 1);
    }
    if (!is_number) {
        return share_node(builder, node);
    }
    double slopes[3];
    return karst_graph_number(builder, karst_field_operate(operation, numbers, seed, slopes)).value;
}

// Materials ---------------------------------------------------------------------------------------

uint32_t karst_graph_select(karst_field_builder *builder, uint32_t region, uint32_t inside,
                            uint32_t outside) {
    if (inside == outside) {
        return inside;
    }
    uint32_t rock = karst_graph_number(builder, 1).value;
    return make_node(builder, FIELD_SELECT, region, inside == NO_MATERIAL ? rock : inside,
                     outside == NO_MATERIAL ? rock : outside, 0);
}

static uint32_t material_of(karst_field_builder *builder, uint32_t operation,
                            const karst_term in[3]) {
    if (operation == FIELD_BRANCH) {
        return karst_graph_select(builder, in[0].value, in[1].material, in[2].material);
    }
    bool is_union = operation == FIELD_MIN || operation == FIELD_SMOOTH_MIN;
    bool is_intersection = operation == FIELD_MAX || operation == FIELD_SMOOTH_MAX;
    bool both_have_one = in[0].material != NO_MATERIAL && in[1].material != NO_MATERIAL;
    if (in[0].material != in[1].material && (is_union || (is_intersection && both_have_one))) {
        uint32_t lead =
            make_node(builder, FIELD_SUBTRACT, in[is_intersection].value, in[is_union].value, 0, 0);
        return karst_graph_select(builder, lead, in[0].material, in[1].material);
    }
    int first = 0;
    while (first < 2 && in[first].material == NO_MATERIAL) {
        first++;
    }
    return in[first].material;
}

karst_term karst_graph_apply(karst_field_builder *builder, uint32_t operation,
                             const karst_term operands[3], uint32_t seed) {
    uint32_t value = make_node(builder, operation, operands[0].value, operands[1].value,
                               operands[2].value, seed);
    return (karst_term){value, material_of(builder, operation, operands)};
}

// Walks -------------------------------------------------------------------------------------------

// The operand to visit next, or the node itself. Taking the deepest first keeps few values waiting
// in registers, as does choosing the materials of a chain of unions in step with its values.
static uint32_t next_to_visit(const karst_field_builder *builder, uint32_t id) {
    const karst_graph_node *nodes = builder->nodes.items;
    uint32_t next = id;
    uint32_t best = 0;
    for (int i = 0; nodes[id].operation != NODE_NUMBER && i < operand_count(nodes[id].operation);
         i++) {
        const karst_graph_node *operand = &nodes[nodes[id].operands[i]];
        uint32_t rank = operand->depth + 1 + (operand->operation == FIELD_SELECT ? MAX_NODES : 0);
        if (operand->walk != builder->walks && rank > best) {
            next = nodes[id].operands[i];
            best = rank;
        }
    }
    return next;
}

karst_result karst_graph_walk(karst_field_builder *builder, karst_term term) {
    if (builder->nodes_walked > MAX_NODES_WALKED) {
        return FAIL(KARST_ERROR_LIMIT, "the field is too long: its transforms copy over %d parts",
                    MAX_NODES_WALKED);
    }
    karst_node_list *stack = &builder->stack;
    TRY(ARRAY_RESERVE(&builder->heap, &builder->order, builder->nodes.count));
    TRY(ARRAY_RESERVE(&builder->heap, stack, builder->nodes.count + 1));
    builder->walks++;
    builder->order.count = 0;
    stack->items[0] = term.value;
    stack->items[1] = term.material;
    for (stack->count = 2; stack->count > 0;) {
        uint32_t id = stack->items[stack->count - 1];
        uint32_t next = next_to_visit(builder, id);
        if (next != id) {
            stack->items[stack->count++] = next;
            continue;
        }
        stack->count--;
        if (builder->nodes.items[id].walk != builder->walks) {
            builder->nodes.items[id].walk = builder->walks;
            builder->order.items[builder->order.count++] = id;
        }
    }
    return KARST_OK;
}

karst_term karst_graph_substitute(karst_field_builder *builder, karst_term shape,
                                  const karst_term at[3]) {
    if (builder->failure.result != KARST_OK ||
        !karst_graph_expect(builder, karst_graph_walk(builder, shape))) {
        return (karst_term){0};
    }
    builder->nodes_walked += builder->order.count;
    for (size_t i = 0; i < builder->order.count; i++) {
        uint32_t id = builder->order.items[i];
        karst_graph_node node = builder->nodes.items[id];
        uint32_t image = node.operation <= FIELD_Z ? at[node.operation].value : id;
        if (node.operation > FIELD_Z && node.operation != NODE_NUMBER) {
            uint32_t in[3] = {0};
            for (int k = 0; k < operand_count(node.operation); k++) {
                in[k] = builder->nodes.items[node.operands[k]].image;
            }
            image = make_node(builder, node.operation, in[0], in[1], in[2], node.seed);
        }
        builder->nodes.items[id].image = image;
    }
    return (karst_term){builder->nodes.items[shape.value].image,
                        builder->nodes.items[shape.material].image};
}
