// Tidying a tape: dropping what is not needed, and giving out registers.
#include "field/tape.h"

// Going backwards, a value takes a register at its last use and gives it up where it is made.
typedef struct register_pool {
    uint16_t spare[KARST_MAX_FIELD_REGISTERS];
    uint32_t spare_count, count;
} register_pool;

static void use(register_pool *pool, karst_field_instruction *instructions, uint16_t operand,
                uint8_t purposes) {
    if (is_constant(operand)) {
        return;
    }
    karst_field_instruction *maker = &instructions[operand];
    if (maker->flags == 0) {
        maker->target =
            pool->spare_count > 0 ? pool->spare[--pool->spare_count] : (uint16_t)pool->count++;
    }
    maker->flags |= purposes;
}

static bool assign_registers(karst_field_tape *tape, karst_field_instruction *instructions) {
    register_pool pool;
    pool.spare_count = pool.count = 0;
    for (uint32_t i = 0; i < tape->count; i++) {
        instructions[i].flags = 0;
    }
    use(&pool, instructions, tape->value, FIELD_FOR_VALUE);
    use(&pool, instructions, tape->material, FIELD_FOR_MATERIAL);
    for (uint32_t i = tape->count; i-- > 0;) {
        const karst_field_instruction *instruction = &instructions[i];
        if (instruction->flags == 0) {
            continue;
        }
        for (int k = 0; k < operand_count(instruction->operation); k++) {
            use(&pool, instructions, instruction->operands[k], instruction->flags);
        }
        if (pool.count > KARST_MAX_FIELD_REGISTERS) {
            return false;
        }
        pool.spare[pool.spare_count++] = instruction->target;
    }
    tape->register_count = pool.count;
    return true;
}

// Points an instruction at its operands' new places, and notes the axes that they vary along.
static void renumber(karst_field_instruction *instructions, uint16_t at, const uint16_t *places) {
    karst_field_instruction *instruction = &instructions[at];
    uint32_t varies = 0;
    if (instruction->operation <= FIELD_Z) {
        varies = instruction->operation == FIELD_Y ? FIELD_VARIES_IN_Y : FIELD_VARIES_ACROSS;
    }
    for (int k = 0; k < operand_count(instruction->operation); k++) {
        uint16_t operand = renumbered(instruction->operands[k], places);
        instruction->operands[k] = operand;
        varies |= is_constant(operand) ? 0 : instructions[operand].flags;
    }
    instruction->flags |= (uint8_t)(varies & (FIELD_VARIES_IN_Y | FIELD_VARIES_ACROSS));
}

bool karst_field_tape_tidy(karst_field_tape *tape, karst_field_instruction *instructions) {
    if (!assign_registers(tape, instructions)) {
        return false;
    }
    uint16_t places[KARST_MAX_FIELD_INSTRUCTIONS];
    uint16_t kept = 0;
    for (uint32_t i = 0; i < tape->count; i++) {
        if (instructions[i].flags != 0) {
            instructions[kept] = instructions[i];
            renumber(instructions, kept, places);
            places[i] = kept++;
        }
    }
    tape->instructions = instructions;
    tape->count = kept;
    tape->value = renumbered(tape->value, places);
    tape->material = renumbered(tape->material, places);
    return true;
}
