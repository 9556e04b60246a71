// The tape that a field compiles to, and what can be done with one.
//
// Instruction n makes value n from earlier values and constants, and keeps it in a register for as
// long as it is needed. A material is a value like any other, chosen by FIELD_SELECT. Values are
// doubles, so that an integer origin and a float offset add up exactly however far out they are.
// field/operations.h defines what each operation gives.
//
// Call all of this from within karst_with_standard_floats(). None of it allocates or fails.
#ifndef KARST_FIELD_TAPE_H
#define KARST_FIELD_TAPE_H

#include "base/cpu.h"

#include <karst/field.h>

// These numbers are in files. They are sorted by how many operands they take.
typedef enum karst_field_operation {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_ABSOLUTE,
    FIELD_SQUARE,
    FIELD_ROOT,
    FIELD_SINE,
    FIELD_COSINE,
    FIELD_WRAP, // a less the nearest whole number.
    FIELD_ADD,
    FIELD_SUBTRACT,
    FIELD_MULTIPLY,
    FIELD_DIVIDE,
    FIELD_MIN,
    FIELD_MAX,
    FIELD_NOISE_2D,
    FIELD_NOISE_3D,
    FIELD_SMOOTH_MIN, // c, the blend, is a constant above 0.
    FIELD_SMOOTH_MAX,
    FIELD_LENGTH,
    FIELD_BRANCH, // b if a <= 0, and otherwise c.
    FIELD_SELECT, // The same, between materials.
    FIELD_OPERATIONS
} karst_field_operation;

// An operand is the number of an earlier instruction, or FIELD_CONSTANT plus that of a constant.
enum { FIELD_CONSTANT = 0x8000, FIELD_MAX_CONSTANTS = 0x8000 };

// What an instruction is needed for, and whether its value changes along y, or along x or z.
enum {
    FIELD_FOR_VALUE = 1,
    FIELD_FOR_MATERIAL = 2,
    FIELD_VARIES_IN_Y = 4,
    FIELD_VARIES_ACROSS = 8,
};

typedef struct karst_field_instruction {
    uint8_t operation;
    uint8_t flags;
    uint16_t target; // A register, which is never one of the operands'.
    uint16_t operands[3];
    uint32_t seed; // Of noise.
} karst_field_instruction;

// A view: it owns nothing. To prune away one of its two results, set it to the other.
typedef struct karst_field_tape {
    const karst_field_instruction *instructions;
    const double *constants;
    uint32_t count, register_count;
    uint16_t value, material; // Operands.
    karst_simd simd;
} karst_field_tape;

static inline int operand_count(uint32_t operation) {
    return (operation >= FIELD_ABSOLUTE) + (operation >= FIELD_ADD) + (operation >= FIELD_NOISE_3D);
}

static inline bool is_constant(uint16_t operand) {
    return operand >= FIELD_CONSTANT;
}

static inline double constant_of(const karst_field_tape *tape, uint16_t operand) {
    return tape->constants[operand - FIELD_CONSTANT];
}

// What an operand becomes when each instruction n is replaced by the operand places[n].
static inline uint16_t renumbered(uint16_t operand, const uint16_t *places) {
    // Operands name only earlier instructions, which the analyser cannot know.
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn)
    return is_constant(operand) ? operand : places[operand];
}

// The field owns it.
const karst_field_tape *karst_field_tape_of(const karst_field *field);

// Where results go, one after another. Any may be NULL.
typedef struct karst_field_outputs {
    float *values;
    float *gradients;    // Three for each point.
    uint16_t *materials; // From 1, in the air too.
} karst_field_outputs;

// Evaluates the points (positions[0][n], positions[1][n], positions[2][n]), which are within
// ±KARST_FIELD_FAR.
void karst_field_tape_run(const karst_field_tape *tape, const double *const positions[3],
                          size_t count, const karst_field_outputs *outputs);

// Bounds the value over a region.
karst_field_range karst_field_tape_bound(const karst_field_tape *tape,
                                         const karst_field_region *region);

// Bounds it too, and makes a tape without the branches that cannot matter there. `room` holds
// tape->count instructions, apart from the tape's own; the constants are shared.
karst_field_range karst_field_tape_prune(const karst_field_tape *tape,
                                         const karst_field_region *region,
                                         karst_field_instruction *room, karst_field_tape *pruned);

// Drops what neither result needs from a tape whose instructions are `instructions`, and sets the
// flags and registers. False if it needs more than KARST_MAX_FIELD_REGISTERS.
bool karst_field_tape_tidy(karst_field_tape *tape, karst_field_instruction *instructions);

// Where a grid's sample lies along an axis. All who sample a grid use this, so that bits agree.
static inline double grid_position(const karst_field_grid *grid, int axis, int64_t index) {
    int64_t origin = axis == 0 ? grid->origin.x : axis == 1 ? grid->origin.y : grid->origin.z;
    return grid->offset[axis] + (double)(origin + index) * grid->step;
}

// Where a box of a grid's samples lies, with those within `margin` steps of them.
static inline karst_field_region grid_region(const karst_field_grid *grid, karst_box box,
                                             int64_t margin) {
    const int64_t first[3] = {box.min.x, box.min.y, box.min.z};
    const int64_t end[3] = {box.max.x, box.max.y, box.max.z};
    karst_field_region region;
    for (int axis = 0; axis < 3; axis++) {
        region.min[axis] = grid_position(grid, axis, first[axis] - margin);
        region.max[axis] = grid_position(grid, axis, end[axis] - 1 + margin);
    }
    return region;
}

#endif
