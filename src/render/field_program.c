// Translates tapes into steps. Whatever is linear in one coordinate becomes a single ramp over the
// samples' indices, which is worked out here in doubles. That shortens the program, and keeps a
// shape that was moved far from the origin as exact in floats as one that was not.
#include "render/field_program.h"

#include "base/error.h"
#include "base/floats.h"
#include "base/options.h"
#include "field/brush_tape.h"
#include "field/lattice.h"

#include <karst/gpu_mesh.h>

_Static_assert(NOISE_HASH_X == LATTICE_X && NOISE_HASH_Y == LATTICE_Y &&
                   NOISE_HASH_Z == LATTICE_Z && NOISE_HASH_MIX == LATTICE_FIRST_MIX,
               "the GPU has the lattice of the CPU's noise");
_Static_assert(FIELD_MAX_LAYERS == KARST_MAX_GPU_MESH_BRUSHES + 1, "the base is a layer too");

enum { ANY_AXIS = 3, NO_RAMP = 4 };

// A value as slope * index + offset. A constant lies along any axis.
typedef struct field_ramp {
    double slope, offset;
    uint32_t axis;
    bool is_read; // By a step, or by the layer.
} field_ramp;

typedef struct translation {
    field_program *program;
    karst_heap *heap;
    karst_field_cells cells;
    karst_field_grid grid;
    karst_result result;
    const karst_field_tape *tape;
    const karst_stroke *stroke; // The tape's.
} translation;

// Ramps -------------------------------------------------------------------------------------------

static field_ramp ramp_of(const translation *self, uint16_t operand) {
    return is_constant(operand)
               ? (field_ramp){.offset = constant_of(self->tape, operand), .axis = ANY_AXIS}
               : self->program->ramps.items[operand];
}

static field_ramp combine(uint32_t operation, field_ramp a, field_ramp b) {
    uint32_t axis = a.axis == ANY_AXIS ? b.axis : a.axis;
    if (axis == NO_RAMP || (b.axis != axis && b.axis != ANY_AXIS)) {
        return (field_ramp){.axis = NO_RAMP};
    }
    if (operation == FIELD_ADD || operation == FIELD_SUBTRACT) {
        double sign = operation == FIELD_ADD ? 1 : -1;
        return (field_ramp){a.slope + sign * b.slope, a.offset + sign * b.offset, axis, false};
    }
    if (operation == FIELD_MULTIPLY && (a.axis == ANY_AXIS || b.axis == ANY_AXIS)) {
        return (field_ramp){a.slope * b.offset + b.slope * a.offset, a.offset * b.offset, axis,
                            false};
    }
    if (operation == FIELD_DIVIDE && b.axis == ANY_AXIS && b.offset != 0) {
        return (field_ramp){a.slope / b.offset, a.offset / b.offset, axis, false};
    }
    return (field_ramp){.axis = NO_RAMP};
}

static field_ramp find_ramp(const translation *self, const karst_field_instruction *instruction) {
    uint32_t operation = instruction->operation;
    if (operation <= FIELD_Z) {
        double first = grid_position(&self->grid, (int)operation, 0);
        return (field_ramp){self->grid.step, first, operation, false};
    }
    if (operand_count(operation) == 2) {
        field_ramp ramp = combine(operation, ramp_of(self, instruction->operands[0]),
                                  ramp_of(self, instruction->operands[1]));
        if (ramp.axis < ANY_AXIS &&
            fabs(ramp.slope) * KARST_MAX_GPU_MESH_SAMPLES + fabs(ramp.offset) < KARST_FIELD_FAR) {
            return ramp;
        }
    }
    return (field_ramp){.axis = NO_RAMP};
}

static void note_read(translation *self, uint16_t operand) {
    if (!is_constant(operand)) {
        self->program->ramps.items[operand].is_read = true;
    }
}

static bool has_own_materials(const karst_stroke *stroke) {
    return stroke->mode != KARST_BRUSH_SUBTRACT && stroke->material == 0;
}

// Finds the ramps, and then from the end backwards what is read.
static void study_tape(translation *self) {
    const karst_field_tape *tape = self->tape;
    field_ramp *ramps = self->program->ramps.items;
    for (uint32_t i = 0; i < tape->count; i++) {
        ramps[i] = find_ramp(self, &tape->instructions[i]);
    }
    note_read(self, tape->value);
    note_read(self, has_own_materials(self->stroke) ? tape->material : tape->value);
    for (uint32_t i = tape->count; i-- > 0;) {
        const karst_field_instruction *instruction = &tape->instructions[i];
        bool reads = ramps[i].is_read && ramps[i].axis == NO_RAMP;
        for (int k = 0; reads && k < operand_count(instruction->operation); k++) {
            note_read(self, instruction->operands[k]);
        }
    }
}

// Steps -------------------------------------------------------------------------------------------

static uint32_t bits_of(double value) {
    float narrow = (float)value;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

// Gives an operand's word, and notes in `code` whether that is a register.
static uint32_t encode(const translation *self, uint16_t operand, bool is_material, int place,
                       uint32_t *code) {
    if (!is_constant(operand)) {
        *code |= READS_REGISTER << place;
        return self->tape->instructions[operand].target;
    }
    double value = constant_of(self->tape, operand);
    const uint8_t *numbers = self->stroke->numbers;
    return bits_of(is_material && numbers ? numbers[(uint8_t)value] : value);
}

static field_step translate_operation(const translation *self,
                                      const karst_field_instruction *instruction) {
    static const uint8_t steps[FIELD_OPERATIONS] = {
        [FIELD_ABSOLUTE] = STEP_ABSOLUTE,
        [FIELD_SQUARE] = STEP_SQUARE,
        [FIELD_ROOT] = STEP_ROOT,
        [FIELD_SINE] = STEP_SINE,
        [FIELD_COSINE] = STEP_SINE,
        [FIELD_WRAP] = STEP_WRAP,
        [FIELD_ADD] = STEP_ADD,
        [FIELD_SUBTRACT] = STEP_SUBTRACT,
        [FIELD_MULTIPLY] = STEP_MULTIPLY,
        [FIELD_DIVIDE] = STEP_DIVIDE,
        [FIELD_MIN] = STEP_MIN,
        [FIELD_MAX] = STEP_MAX,
        [FIELD_NOISE_2D] = STEP_NOISE_2D,
        [FIELD_NOISE_3D] = STEP_NOISE_3D,
        [FIELD_SMOOTH_MIN] = STEP_SMOOTH_MIN,
        [FIELD_SMOOTH_MAX] = STEP_SMOOTH_MAX,
        [FIELD_LENGTH] = STEP_LENGTH,
        [FIELD_BRANCH] = STEP_BRANCH,
        [FIELD_SELECT] = STEP_BRANCH,
    };
    uint32_t operation = instruction->operation;
    uint32_t code = steps[operation] | (uint32_t)instruction->target << TARGET_SHIFT;
    uint32_t words[3] = {0, operation == FIELD_COSINE ? bits_of(0.25) : 0, 0};
    for (int k = 0; k < operand_count(operation); k++) {
        bool is_material = operation == FIELD_SELECT && k > 0;
        words[k] = encode(self, instruction->operands[k], is_material, k, &code);
    }
    return (field_step){code, words[0], words[1], words[2]};
}

static void add_steps(translation *self, uint32_t index) {
    field_program *program = self->program;
    const karst_field_instruction *instruction = &self->tape->instructions[index];
    field_ramp ramp = program->ramps.items[index];
    uint32_t target = (uint32_t)instruction->target << TARGET_SHIFT;
    if (instruction->operation == FIELD_NOISE_2D || instruction->operation == FIELD_NOISE_3D) {
        program->has_noise = true;
        program->steps.items[program->steps.count++] =
            (field_step){STEP_SEED | target, instruction->seed, 0, 0};
    }
    program->steps.items[program->steps.count++] =
        ramp.axis == NO_RAMP ? translate_operation(self, instruction)
                             : (field_step){STEP_RAMP | target, ramp.axis, bits_of(ramp.slope),
                                            bits_of(ramp.offset)};
    program->registers = MAX(program->registers, instruction->target + 1U);
}

// Layers ------------------------------------------------------------------------------------------

// The samples in a region, both ends included. False if there are none.
static bool find_samples(const karst_field_grid *grid, karst_field_region region,
                         field_layer *layer) {
    const int32_t counts[3] = {grid->count.x, grid->count.y, grid->count.z};
    int32_t low[3];
    int32_t high[3];
    for (int axis = 0; axis < 3; axis++) {
        double first = fmax(ceil((region.min[axis] - grid->offset[axis]) / grid->step), 0);
        double last =
            fmin(floor((region.max[axis] - grid->offset[axis]) / grid->step), counts[axis] - 1);
        if (first > last) {
            return false;
        }
        low[axis] = (int32_t)first;
        high[axis] = (int32_t)last;
    }
    layer->low = (karst_int3){low[0], low[1], low[2]};
    layer->high = (karst_int3){high[0], high[1], high[2]};
    return true;
}

static karst_result add_layer(translation *self, const karst_stroke *stroke, field_layer layer) {
    static const uint32_t modes[] = {[KARST_BRUSH_ADD] = LAYER_ADD,
                                     [KARST_BRUSH_SUBTRACT] = LAYER_SUBTRACT,
                                     [KARST_BRUSH_SPRAY] = LAYER_SPRAY};
    field_program *program = self->program;
    const karst_field_tape *tape = karst_field_tape_of(stroke->shape);
    self->tape = tape;
    self->stroke = stroke;
    TRY(ARRAY_RESERVE(self->heap, &program->ramps, tape->count));
    TRY(ARRAY_RESERVE(self->heap, &program->steps, program->steps.count + 2 * (size_t)tape->count));
    TRY(ARRAY_RESERVE(self->heap, &program->layers, program->layers.count + 1));
    study_tape(self);
    layer.first_step = (uint32_t)program->steps.count;
    for (uint32_t i = 0; i < tape->count; i++) {
        if (program->ramps.items[i].is_read) {
            add_steps(self, i);
        }
    }
    layer.end_step = (uint32_t)program->steps.count;
    layer.code = modes[stroke->mode];
    layer.width = stroke_width(stroke);
    layer.value = encode(self, tape->value, false, 0, &layer.code);
    layer.material = has_own_materials(stroke) ? encode(self, tape->material, true, 1, &layer.code)
                                               : bits_of(stroke->material);
    program->layers.items[program->layers.count++] = layer;
    if (program->layers.count > FIELD_MAX_LAYERS ||
        program->steps.count > KARST_MAX_GPU_MESH_INSTRUCTIONS) {
        return FAIL(KARST_ERROR_LIMIT,
                    "too much reaches the GPU mesh, which takes %d brushes and %d instructions: "
                    "share the region among several meshes",
                    KARST_MAX_GPU_MESH_BRUSHES, KARST_MAX_GPU_MESH_INSTRUCTIONS);
    }
    return KARST_OK;
}

// A stroke is left out where it changes only values that are past the band, and past all that the
// blends and sprays read.
static karst_result add_brushes(translation *self, const karst_brush_tape *brushes) {
    karst_field_region whole = grid_region(&self->grid, (karst_box){.max = self->grid.count}, 0);
    float band = self->program->band;
    float width = band;
    for (uint32_t i = 0; i < brushes->cursor; i++) {
        const karst_stroke *stroke = &brushes->strokes.items[i];
        if (!regions_are_apart(&stroke->extent, &whole, stroke_range(stroke, band))) {
            width = MAX(width, stroke_width(stroke));
        }
    }
    for (uint32_t i = 0; i < brushes->cursor; i++) {
        const karst_stroke *stroke = &brushes->strokes.items[i];
        field_layer layer = {0};
        if (find_samples(&self->grid, stroke_reach(stroke, width), &layer)) {
            TRY(add_layer(self, stroke, layer));
        }
    }
    return KARST_OK;
}

static karst_result place_grid(translation *self) {
    karst_field_grid grid = self->grid;
    grid.step = self->cells.cell;
    for (int axis = 0; axis < 3; axis++) {
        grid.offset[axis] = self->cells.corner[axis] + grid.step / 2;
    }
    TRY(karst_field_grid_read(&grid, &self->grid));
    karst_field_region region = grid_region(&grid, (karst_box){.max = grid.count}, 0);
    return karst_field_region_check(&region);
}

static karst_result translate_cells(translation *self) {
    const karst_brush_tape *brushes = self->cells.brushes;
    const karst_field *base = brushes ? brushes->base : self->cells.field;
    if (!base) {
        return FAIL(KARST_ERROR_ARGUMENT, "a karst_field_cells needs a `field` or `brushes`");
    }
    TRY(place_grid(self));
    field_program *program = self->program;
    program->layers.count = program->steps.count = 0;
    program->registers = 0;
    program->has_noise = false;
    program->cells = self->cells;
    program->band = (float)(brushes ? KARST_SCULPT_BAND * self->grid.step : KARST_FIELD_FAR);
    TRY(add_layer(self, &(karst_stroke){.shape = (karst_field *)base},
                  (field_layer){.high = self->grid.count}));
    return brushes ? add_brushes(self, brushes) : KARST_OK;
}

static void translate(void *context) {
    translation *self = context;
    self->result = translate_cells(self);
}

karst_result karst_field_program_make(field_program *program, karst_heap *heap,
                                      const karst_field_cells *cells, karst_int3 samples) {
    translation self = {.program = program,
                        .heap = heap,
                        .cells = karst_field_cells_of(NULL, 1),
                        .grid = karst_field_grid_defaults()};
    self.grid.count = samples;
    TRY(karst_options_read(&self.cells, sizeof self.cells, cells, "karst_field_cells"));
    karst_with_standard_floats(translate, &self);
    return self.result;
}

void karst_field_program_release(field_program *program, karst_heap *heap) {
    ARRAY_RELEASE(heap, &program->layers);
    ARRAY_RELEASE(heap, &program->steps);
    ARRAY_RELEASE(heap, &program->ramps);
}
