// The public calls of a builder: making it, and its terms.
#include "base/floats.h"
#include "field/graph.h"

typedef struct builder_call {
    karst_field_builder *builder;
    karst_term term; // In and out.
    const karst_term *region;
    const char *name;
    const double *numbers;
    size_t number_count;
    const karst_field *field;
} builder_call;

static karst_term run_call(void (*run)(void *context), builder_call call) {
    if (!call.builder || !karst_graph_owns(call.builder, call.term)) {
        return (karst_term){0};
    }
    karst_with_standard_floats(run, &call);
    return call.term;
}

static bool is_given(karst_field_builder *builder, bool condition, const char *what) {
    if (!condition) {
        karst_graph_expect(builder, FAIL(KARST_ERROR_ARGUMENT, "a field's %s is NULL", what));
    }
    return condition;
}

static karst_result find_material(karst_field_builder *builder, const char *text, size_t *number) {
    karst_field_name name;
    TRY(karst_field_name_read(text, &name));
    for (*number = 1; *number <= builder->materials.count; ++*number) {
        if (strcmp(builder->materials.items[*number - 1].text, name.text) == 0) {
            return KARST_OK;
        }
    }
    if (*number > KARST_MAX_FIELD_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT, "a field has at most %d materials",
                    KARST_MAX_FIELD_MATERIALS);
    }
    TRY(ARRAY_RESERVE(&builder->heap, &builder->materials, *number));
    builder->materials.items[builder->materials.count++] = name;
    return KARST_OK;
}

static uint32_t material_node(karst_field_builder *builder, const char *name) {
    size_t number = 0;
    karst_graph_expect(builder, find_material(builder, name, &number));
    return karst_graph_number(builder, (double)number).value;
}

karst_result karst_field_builder_create(const karst_allocator *allocator,
                                        karst_field_builder **builder) {
    REQUIRE(builder);
    *builder = NULL;
    void *block = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof **builder, &block));
    karst_field_builder *made = block;
    karst_map_init(&made->numbering, &made->heap, sizeof(uint32_t));
    karst_graph_number(made, 0);
    material_node(made, "rock");
    karst_result result = karst_failure_raise(&made->failure);
    if (result != KARST_OK) {
        karst_field_builder_destroy(made);
        return result;
    }
    *builder = made;
    return KARST_OK;
}

void karst_field_builder_destroy(karst_field_builder *builder) {
    if (!builder) {
        return;
    }
    karst_map_release(&builder->numbering);
    ARRAY_RELEASE(&builder->heap, &builder->nodes);
    ARRAY_RELEASE(&builder->heap, &builder->materials);
    ARRAY_RELEASE(&builder->heap, &builder->arguments);
    ARRAY_RELEASE(&builder->heap, &builder->order);
    ARRAY_RELEASE(&builder->heap, &builder->stack);
    karst_heap_destroy_owner(builder, sizeof *builder);
}

// Terms -------------------------------------------------------------------------------------------

static void run_number(void *context) {
    builder_call *call = context;
    call->term = karst_graph_number(call->builder, *call->numbers);
}

karst_term karst_field_number(karst_field_builder *builder, double number) {
    return run_call(run_number, (builder_call){.builder = builder, .numbers = &number});
}

static void run_function(void *context) {
    builder_call *call = context;
    karst_field_builder *builder = call->builder;
    for (size_t i = 0; i < call->number_count; i++) {
        builder->arguments.items[builder->arguments.count++] =
            karst_graph_number(builder, call->numbers[i]);
    }
    call->term = karst_graph_call(builder, call->name);
}

karst_term karst_field_call(karst_field_builder *builder, const char *function,
                            const karst_term *terms, size_t term_count, const double *numbers,
                            size_t number_count) {
    if (!builder || !is_given(builder, function, "function") ||
        !is_given(builder, (terms || term_count == 0) && (numbers || number_count == 0),
                  "argument") ||
        !karst_graph_expect(builder, ARRAY_RESERVE(&builder->heap, &builder->arguments,
                                                   term_count + number_count))) {
        return (karst_term){0};
    }
    builder->arguments.count = 0;
    for (size_t i = 0; i < term_count && karst_graph_owns(builder, terms[i]); i++) {
        builder->arguments.items[builder->arguments.count++] = terms[i];
    }
    return run_call(run_function, (builder_call){.builder = builder,
                                                 .name = function,
                                                 .numbers = numbers,
                                                 .number_count = number_count});
}

static void run_paint(void *context) {
    builder_call *call = context;
    karst_field_builder *builder = call->builder;
    karst_term region = call->region ? *call->region : (karst_term){0};
    if (is_given(builder, call->name, "material") && karst_graph_owns(builder, region)) {
        call->term.material = karst_graph_select(
            builder, region.value, material_node(builder, call->name), call->term.material);
    }
}

karst_term karst_field_paint(karst_field_builder *builder, karst_term shape,
                             const karst_term *region, const char *material) {
    return run_call(
        run_paint,
        (builder_call){.builder = builder, .term = shape, .region = region, .name = material});
}

// Whole fields ------------------------------------------------------------------------------------

// The node for an operand of a field whose instructions so far have the nodes in `order`.
static uint32_t include_operand(karst_field_builder *builder, const karst_field *field,
                                uint16_t operand, bool is_material) {
    if (!is_constant(operand)) {
        return builder->order.items[operand];
    }
    double number = constant_of(&field->tape, operand);
    return is_material ? material_node(builder, karst_field_material_name(field, (uint32_t)number))
                       : karst_graph_number(builder, number).value;
}

static void run_include(void *context) {
    builder_call *call = context;
    karst_field_builder *builder = call->builder;
    const karst_field *field = call->field;
    if (!is_given(builder, field, "part") ||
        !karst_graph_expect(builder,
                            ARRAY_RESERVE(&builder->heap, &builder->order, field->tape.count))) {
        return;
    }
    for (uint32_t i = 0; i < field->tape.count; i++) {
        const karst_field_instruction *instruction = &field->tape.instructions[i];
        karst_term in[3] = {0};
        for (int k = 0; k < operand_count(instruction->operation); k++) {
            in[k].value = include_operand(builder, field, instruction->operands[k],
                                          instruction->operation == FIELD_SELECT && k > 0);
        }
        builder->order.items[i] =
            karst_graph_apply(builder, instruction->operation, in, instruction->seed).value;
    }
    call->term.value = include_operand(builder, field, field->tape.value, false);
    if (field->materials.count > 1) {
        call->term.material = include_operand(builder, field, field->tape.material, true);
    }
}

karst_term karst_field_include(karst_field_builder *builder, const karst_field *field) {
    return run_call(run_include, (builder_call){.builder = builder, .field = field});
}
