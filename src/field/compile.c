// Turns a builder's graph into a tape, and that into a field.
#include "field/graph.h"

// Shapes that are far apart in a long union often share small parts, such as x - 3, by chance. If
// keeping those takes too many registers, shallow ones that have waited long are made again.
enum { SHALLOW_DEPTH = 8, LONG_WAIT = 64, ROOM = KARST_MAX_FIELD_INSTRUCTIONS };

typedef struct tape_writer {
    karst_graph_node *nodes;
    karst_field_instruction instructions[ROOM];
    double constants[FIELD_MAX_CONSTANTS];
    uint32_t count, constant_count; // They go on counting past the room.
    bool remakes;
} tape_writer;

static void write_node(tape_writer *writer, karst_graph_node *node) {
    if (node->operation == NODE_NUMBER) {
        node->image = FIELD_CONSTANT + writer->constant_count;
        writer->constants[writer->constant_count++ % FIELD_MAX_CONSTANTS] = node->number;
        return;
    }
    karst_field_instruction instruction = {.operation = (uint8_t)node->operation,
                                           .seed = node->seed};
    for (int k = 0; k < operand_count(node->operation); k++) {
        karst_graph_node *operand = &writer->nodes[node->operands[k]];
        bool is_cheap = operand->operation > FIELD_Z && operand->operation != NODE_NUMBER &&
                        operand->depth <= SHALLOW_DEPTH;
        if (writer->remakes && is_cheap && writer->count < ROOM &&
            writer->count - operand->image > LONG_WAIT) {
            write_node(writer, operand);
        }
        instruction.operands[k] = (uint16_t)operand->image;
    }
    node->image = writer->count++;
    writer->instructions[node->image % ROOM] = instruction;
}

// Writes the nodes of the last walk.
static karst_result write_tape(const karst_field_builder *builder, karst_term term,
                               tape_writer *writer, karst_field_tape *tape) {
    writer->count = writer->constant_count = 0;
    for (size_t i = 0; i < builder->order.count; i++) {
        write_node(writer, &writer->nodes[builder->order.items[i]]);
    }
    if (writer->count > ROOM || writer->constant_count > FIELD_MAX_CONSTANTS) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the field is too long: it has %u instructions and %u different numbers, and "
                    "the limits are %d and %d",
                    writer->count, writer->constant_count, ROOM, FIELD_MAX_CONSTANTS);
    }
    *tape = (karst_field_tape){.constants = writer->constants,
                               .count = writer->count,
                               .value = (uint16_t)writer->nodes[term.value].image,
                               .material = (uint16_t)writer->nodes[term.material].image};
    return KARST_OK;
}

static karst_result write_field(karst_field_builder *builder, karst_term term, tape_writer *writer,
                                karst_field **field) {
    writer->nodes = builder->nodes.items;
    for (int attempt = 0; attempt < 2; attempt++) {
        karst_field_tape tape;
        writer->remakes = attempt > 0;
        TRY(write_tape(builder, term, writer, &tape));
        if (karst_field_tape_tidy(&tape, writer->instructions)) {
            return karst_field_from_tape(&builder->heap, &tape, builder->materials.items,
                                         builder->materials.count, field);
        }
    }
    return FAIL_REGISTERS();
}

karst_result karst_field_compile(karst_field_builder *builder, karst_term term,
                                 karst_field **field) {
    REQUIRE(field);
    *field = NULL;
    REQUIRE(builder);
    if (term.material == NO_MATERIAL) {
        term = karst_field_paint(builder, term, NULL, "rock");
    }
    karst_graph_owns(builder, term);
    TRY(karst_failure_raise(&builder->failure));
    TRY(karst_graph_walk(builder, term));
    tape_writer *writer = karst_allocate(&builder->heap, sizeof *writer);
    karst_result result = writer ? write_field(builder, term, writer, field) : FAIL_MEMORY();
    karst_release(&builder->heap, writer, sizeof *writer);
    return result;
}
