// The interpreter, for any width of vector. It is compiled once for each instruction set.
// Gradients are carried forwards beside the values, by the chain rule.
#ifndef KARST_FIELD_BATCH_LANES_H
#define KARST_FIELD_BATCH_LANES_H

#include "field/batch.h"
#include "field/operations.h"

#include <string.h>

// Point n of an operand is at numbers[n & mask], so a constant, a layer and a whole batch are all
// read alike. Its gradient follows, a component every `stride` numbers.
typedef struct operand_lanes {
    const double *numbers;
    size_t mask, stride;
} operand_lanes;

typedef struct interpreter {
    _Alignas(32) double registers[BATCH_ROOM];
    double constants[3][4][REALS]; // For each operand, a value and a gradient of zeros.
    const karst_field_tape *tape;
    const karst_field_batch *batch;
    size_t register_size;
} interpreter;

static ALWAYS_INLINE bool is_one_layer(const interpreter *machine,
                                       const karst_field_instruction *instruction) {
    return machine->batch->is_layered && !(instruction->flags & FIELD_VARIES_IN_Y);
}

static ALWAYS_INLINE operand_lanes find_operand(interpreter *machine, uint16_t operand, int place) {
    if (is_constant(operand)) {
        reals_store(machine->constants[place][0], reals_splat(constant_of(machine->tape, operand)));
        return (operand_lanes){(const double *)machine->constants[place], 0, REALS};
    }
    const karst_field_instruction *maker = &machine->tape->instructions[operand];
    return (operand_lanes){machine->registers + maker->target * machine->register_size,
                           is_one_layer(machine, maker) ? BATCH_LAYER - 1 : SIZE_MAX,
                           machine->batch->count};
}

static ALWAYS_INLINE reals read_operand(operand_lanes operand, size_t component, size_t point) {
    return reals_load(operand.numbers + component * operand.stride + (point & operand.mask));
}

static inline void spread_over_layers(double *numbers, size_t count) {
    for (size_t first = 0; first < count; first += BATCH_LAYER) {
        reals value = reals_load(numbers + first);
        UNROLLED for (size_t point = REALS; point < BATCH_LAYER; point += REALS) {
            reals_store(numbers + first + point, value);
        }
    }
}

static ALWAYS_INLINE void run_operation(interpreter *machine, uint32_t operation,
                                        const karst_field_instruction *instruction, size_t count,
                                        bool has_gradients) {
    const int arity = operand_count(operation);
    operand_lanes operands[3];
    UNROLLED for (int i = 0; i < arity; i++) {
        operands[i] = find_operand(machine, instruction->operands[i], i);
    }
    double *target = machine->registers + instruction->target * machine->register_size;
    const uint32_t seed = instruction->seed;
    // What depends on y alone is worked out once for each layer.
    const bool is_level = machine->batch->is_layered && !(instruction->flags & FIELD_VARIES_ACROSS);
    for (size_t point = 0; point < count; point += is_level ? BATCH_LAYER : REALS) {
        reals in[3];
        reals slopes[3];
        UNROLLED for (int i = 0; i < 3; i++) {
            in[i] = i < arity ? read_operand(operands[i], 0, point) : reals_splat(0);
        }
        reals_store(target + point, operate(operation, in, seed, slopes));
        for (size_t component = 1; has_gradients && component < 4; component++) {
            reals sum = reals_splat(0);
            UNROLLED for (int i = 0; i < arity; i++) {
                reals inner = read_operand(operands[i], component, point);
                sum = reals_add(sum, reals_multiply(slopes[i], inner));
            }
            reals_store(target + component * count + point, saturate(sum));
        }
    }
    if (is_level) {
        spread_over_layers(target, count);
    }
}

static ALWAYS_INLINE void load_coordinate(interpreter *machine,
                                          const karst_field_instruction *instruction, size_t count,
                                          bool has_gradients) {
    double *target = machine->registers + instruction->target * machine->register_size;
    memcpy(target, machine->batch->positions[instruction->operation], count * sizeof *target);
    for (size_t axis = 0; has_gradients && axis < 3; axis++) {
        for (size_t point = 0; point < count; point += REALS) {
            reals_store(target + (axis + 1) * count + point,
                        reals_splat(axis == instruction->operation));
        }
    }
}

// Gives each operation a loop of its own.
#define OPERATION_CASE(operation)                                                                  \
    case operation:                                                                                \
        run_operation(machine, operation, instruction, count, has_gradients);                      \
        break

static ALWAYS_INLINE void run_instruction(interpreter *machine,
                                          const karst_field_instruction *instruction,
                                          bool has_gradients) {
    size_t count = is_one_layer(machine, instruction) ? BATCH_LAYER : machine->batch->count;
    switch (instruction->operation) {
        OPERATION_CASE(FIELD_ABSOLUTE);
        OPERATION_CASE(FIELD_SQUARE);
        OPERATION_CASE(FIELD_ROOT);
        OPERATION_CASE(FIELD_SINE);
        OPERATION_CASE(FIELD_COSINE);
        OPERATION_CASE(FIELD_WRAP);
        OPERATION_CASE(FIELD_ADD);
        OPERATION_CASE(FIELD_SUBTRACT);
        OPERATION_CASE(FIELD_MULTIPLY);
        OPERATION_CASE(FIELD_DIVIDE);
        OPERATION_CASE(FIELD_MIN);
        OPERATION_CASE(FIELD_MAX);
        OPERATION_CASE(FIELD_NOISE_2D);
        OPERATION_CASE(FIELD_NOISE_3D);
        OPERATION_CASE(FIELD_SMOOTH_MIN);
        OPERATION_CASE(FIELD_SMOOTH_MAX);
        OPERATION_CASE(FIELD_LENGTH);
        OPERATION_CASE(FIELD_BRANCH);
        OPERATION_CASE(FIELD_SELECT);
    default:
        load_coordinate(machine, instruction, count, has_gradients);
    }
}

// Adding 0 turns -0 into 0, which is all that pruning could change.
static inline void write_result(interpreter *machine, uint16_t operand, size_t component,
                                float *results) {
    operand_lanes result = find_operand(machine, operand, 0);
    for (size_t point = 0; point < machine->batch->count; point += REALS) {
        reals_store_floats(results + point,
                           reals_offset(read_operand(result, component, point), 0));
    }
}

static inline void interpret(const karst_field_tape *tape, karst_field_batch *batch) {
    interpreter machine;
    memset(machine.constants, 0, sizeof machine.constants);
    machine.tape = tape;
    machine.batch = batch;
    machine.register_size = batch->count * (batch->wants_gradients ? 4 : 1);
    uint32_t wanted = (batch->wants_values || batch->wants_gradients ? FIELD_FOR_VALUE : 0) |
                      (batch->wants_materials ? FIELD_FOR_MATERIAL : 0);
    for (uint32_t i = 0; i < tape->count; i++) {
        const karst_field_instruction *instruction = &tape->instructions[i];
        if (batch->wants_gradients && instruction->flags & FIELD_FOR_VALUE) {
            run_instruction(&machine, instruction, true);
        } else if (instruction->flags & wanted) {
            run_instruction(&machine, instruction, false);
        }
    }
    if (batch->wants_values) {
        write_result(&machine, tape->value, 0, batch->values);
    }
    for (size_t axis = 0; batch->wants_gradients && axis < 3; axis++) {
        write_result(&machine, tape->value, axis + 1, batch->gradients[axis]);
    }
    if (batch->wants_materials) {
        write_result(&machine, tape->material, 0, batch->materials);
    }
}

#endif
