// Runs a tape over a whole region, on estimates, and drops the branches that lose everywhere in it.
#include "field/estimate.h"

typedef struct estimator {
    const karst_field_tape *tape;
    const karst_field_region *region;
    karst_estimate registers[KARST_MAX_FIELD_REGISTERS];
    karst_estimate constants[3];
} estimator;

static const karst_estimate *estimate_of(estimator *run, uint16_t operand, int place) {
    if (!is_constant(operand)) {
        return &run->registers[run->tape->instructions[operand].target];
    }
    run->constants[place] = estimate_of_constant(constant_of(run->tape, operand));
    return &run->constants[place];
}

// Takes the quick way if the instruction adds, subtracts or multiplies by a constant.
static bool run_linear(estimator *run, const karst_field_instruction *instruction,
                       karst_estimate *result) {
    uint32_t operation = instruction->operation;
    const uint16_t *operands = instruction->operands;
    if (operation < FIELD_ADD || operation > FIELD_MULTIPLY ||
        is_constant(operands[0]) == is_constant(operands[1])) {
        return false;
    }
    int fixed = is_constant(operands[1]);
    double number = constant_of(run->tape, operands[fixed]);
    const karst_estimate *other = estimate_of(run, operands[1 - fixed], 0);
    if (operation == FIELD_MULTIPLY) {
        return karst_estimate_linear(other, number, 0, result);
    }
    double signs[2] = {1, operation == FIELD_SUBTRACT ? -1 : 1};
    return karst_estimate_linear(other, signs[1 - fixed], signs[fixed] * number, result);
}

// Gives the operand that the instruction passes on, or NO_OPERAND.
static int run_instruction(estimator *run, const karst_field_instruction *instruction) {
    static const karst_estimate zero = {0};
    karst_estimate *result = &run->registers[instruction->target];
    int arity = operand_count(instruction->operation);
    if (arity == 0) {
        *result = karst_estimate_coordinate(run->region, instruction->operation);
        return NO_OPERAND;
    }
    if (run_linear(run, instruction, result)) {
        return NO_OPERAND;
    }
    const karst_estimate *in[3] = {&zero, &zero, &zero};
    for (int i = 0; i < arity; i++) {
        in[i] = estimate_of(run, instruction->operands[i], i);
    }
    int choice = karst_estimate_choice(instruction->operation, in);
    if (choice == NO_OPERAND) {
        karst_estimate_operate(instruction->operation, in, instruction->seed, result);
    } else {
        *result = *in[choice];
    }
    return choice;
}

static karst_field_range range_of_value(estimator *run) {
    const karst_estimate *value = estimate_of(run, run->tape->value, 0);
    return (karst_field_range){value->low, value->high, value->lipschitz};
}

karst_field_range karst_field_tape_bound(const karst_field_tape *tape,
                                         const karst_field_region *region) {
    estimator run;
    run.tape = tape;
    run.region = region;
    for (uint32_t i = 0; i < tape->count; i++) {
        if (tape->instructions[i].flags & FIELD_FOR_VALUE) {
            run_instruction(&run, &tape->instructions[i]);
        }
    }
    return range_of_value(&run);
}

// Copies the instructions, with each use of one that passes on an operand turned into a use of
// that.
static karst_field_range bypass_choices(const karst_field_tape *tape,
                                        const karst_field_region *region,
                                        karst_field_instruction *room, karst_field_tape *pruned) {
    estimator run;
    run.tape = tape;
    run.region = region;
    uint16_t stand_ins[KARST_MAX_FIELD_INSTRUCTIONS];
    for (uint32_t i = 0; i < tape->count; i++) {
        int choice = run_instruction(&run, &tape->instructions[i]);
        room[i] = tape->instructions[i];
        uint16_t *operands = room[i].operands;
        for (int k = 0; k < operand_count(room[i].operation); k++) {
            operands[k] = renumbered(operands[k], stand_ins);
        }
        if (room[i].operation == FIELD_SELECT && operands[1] == operands[2]) {
            choice = 1;
        }
        stand_ins[i] = choice == NO_OPERAND ? (uint16_t)i : operands[choice];
    }
    karst_field_range range = range_of_value(&run);
    *pruned = *tape;
    pruned->value = renumbered(pruned->value, stand_ins);
    pruned->material = renumbered(pruned->material, stand_ins);
    return range;
}

karst_field_range karst_field_tape_prune(const karst_field_tape *tape,
                                         const karst_field_region *region,
                                         karst_field_instruction *room, karst_field_tape *pruned) {
    karst_field_range range = bypass_choices(tape, region, room, pruned);
    // An operand that stands in for a result takes over its register, so there are enough.
    (void)karst_field_tape_tidy(pruned, room);
    return range;
}
