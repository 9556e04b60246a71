// A compiled field's lifetime, and the public calls on points and regions.
#include "field/field.h"

#include "base/floats.h"
#include "field/batch.h"
#include "field/points.h"

#include <math.h>

karst_field *karst_field_retain(const karst_field *field) {
    karst_field *shared = (karst_field *)field;
    counter_add(&shared->references, 1);
    return shared;
}

void karst_field_release(const karst_field *field) {
    karst_field *shared = (karst_field *)field;
    if (!shared || counter_add(&shared->references, -1) > 1) {
        return;
    }
    ARRAY_RELEASE(&shared->heap, &shared->instructions);
    ARRAY_RELEASE(&shared->heap, &shared->constants);
    ARRAY_RELEASE(&shared->heap, &shared->materials);
    ARRAY_RELEASE(&shared->heap, &shared->bytes);
    karst_heap_destroy_owner(shared, sizeof *shared);
}

const char *karst_field_material_name(const karst_field *field, uint32_t number) {
    return number >= 1 && number <= field->materials.count ? field->materials.items[number - 1].text
                                                           : NULL;
}

const uint8_t *karst_field_bytes(const karst_field *field, size_t *size) {
    *size = field->bytes.count;
    return field->bytes.items;
}

uint64_t karst_field_hash(const karst_field *field) {
    return field->hash;
}

const karst_field_tape *karst_field_tape_of(const karst_field *field) {
    return &field->tape;
}

// Points ------------------------------------------------------------------------------------------

typedef struct sample_call {
    const karst_field_tape *tape;
    karst_int3 origin;
    const float *offsets;
    size_t count;
    karst_field_outputs outputs;
    karst_result result;
} sample_call;

static karst_result sample_points(const sample_call *call) {
    double positions[3][BATCH_MOST];
    for (size_t first = 0; first < call->count; first += BATCH_MOST) {
        size_t count = MIN(call->count - first, BATCH_MOST);
        TRY(place_points(call->origin, call->offsets, first, count,
                         (double *const[3]){positions[0], positions[1], positions[2]}));
        karst_field_outputs outputs = outputs_from(&call->outputs, first);
        karst_field_tape_run(call->tape,
                             (const double *[]){positions[0], positions[1], positions[2]}, count,
                             &outputs);
    }
    return KARST_OK;
}

static void run_sample(void *context) {
    sample_call *call = context;
    call->result = sample_points(call);
}

karst_result karst_field_sample(const karst_field *field, karst_int3 origin, const float *offsets,
                                size_t count, float *values, float *gradients,
                                uint16_t *materials) {
    REQUIRE(field);
    REQUIRE(offsets);
    sample_call call = {.tape = &field->tape, .origin = origin, .offsets = offsets, .count = count};
    call.outputs.values = values;
    call.outputs.gradients = gradients;
    call.outputs.materials = materials;
    karst_with_standard_floats(run_sample, &call);
    return call.result;
}

// Regions -----------------------------------------------------------------------------------------

karst_result karst_field_region_check(const karst_field_region *region) {
    REQUIRE(region);
    for (int axis = 0; axis < 3; axis++) {
        double min = region->min[axis];
        double max = region->max[axis];
        if (!(-KARST_FIELD_FAR <= min && min <= max && max <= KARST_FIELD_FAR)) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "a region must run upwards within ±10^30, but its %c is from %g to %g",
                        "xyz"[axis], min, max);
        }
    }
    return KARST_OK;
}

typedef struct region_call {
    const karst_field_tape *tape;
    const karst_field_region *region;
    karst_field_instruction *room; // NULL for the range alone.
    karst_field_tape pruned;
    karst_field_range range;
    karst_result result;
} region_call;

static void run_bound(void *context) {
    region_call *call = context;
    call->range = call->room
                      ? karst_field_tape_prune(call->tape, call->region, call->room, &call->pruned)
                      : karst_field_tape_bound(call->tape, call->region);
}

karst_result karst_field_bound(const karst_field *field, const karst_field_region *region,
                               karst_field_range *range) {
    REQUIRE(field);
    REQUIRE(range);
    TRY(karst_field_region_check(region));
    region_call call = {.tape = &field->tape, .region = region};
    karst_with_standard_floats(run_bound, &call);
    *range = call.range;
    return KARST_OK;
}

karst_result karst_field_specialise(const karst_field *field, const karst_field_region *region,
                                    karst_field **special) {
    REQUIRE(special);
    *special = NULL;
    REQUIRE(field);
    TRY(karst_field_region_check(region));
    karst_heap *heap = field_heap(field);
    size_t size = field->tape.count * sizeof(karst_field_instruction);
    region_call call = {.tape = &field->tape, .region = region, .room = karst_allocate(heap, size)};
    if (!call.room) {
        return FAIL_MEMORY();
    }
    karst_with_standard_floats(run_bound, &call);
    karst_result result = karst_field_from_tape(heap, &call.pruned, field->materials.items,
                                                field->materials.count, special);
    karst_release(heap, call.room, size);
    return result;
}

static karst_result check_point(const karst_field_tape *tape, const double at[3]) {
    double registers[KARST_MAX_FIELD_REGISTERS] = {0};
    for (uint32_t i = 0; i < tape->count; i++) {
        const karst_field_instruction *instruction = &tape->instructions[i];
        uint32_t operation = instruction->operation;
        double in[3] = {0};
        double slopes[3];
        for (int k = 0; k < operand_count(operation); k++) {
            uint16_t operand = instruction->operands[k];
            in[k] = is_constant(operand) ? constant_of(tape, operand)
                                         : registers[tape->instructions[operand].target];
        }
        if ((operation == FIELD_ROOT && in[0] < 0) || (operation == FIELD_DIVIDE && in[1] == 0)) {
            return FAIL(KARST_ERROR_ARGUMENT, "at %g,%g,%g the field %s", at[0], at[1], at[2],
                        operation == FIELD_ROOT
                            ? "takes the square root of a negative number, which counts as 0"
                            : "has a division by zero, which counts as 0 or ±10^30");
        }
        registers[instruction->target] =
            operation <= FIELD_Z ? at[operation]
                                 : karst_field_operate(operation, in, instruction->seed, slopes);
    }
    return KARST_OK;
}

static void run_check(void *context) {
    enum { SIDE = 9 };
    region_call *call = context;
    const karst_field_region *region = call->region;
    for (int point = 0; point < SIDE * SIDE * SIDE && call->result == KARST_OK; point++) {
        double at[3];
        for (int axis = 0, rest = point; axis < 3; axis++, rest /= SIDE) {
            double step = (region->max[axis] - region->min[axis]) / (SIDE - 1);
            at[axis] = region->min[axis] + step * (rest % SIDE);
        }
        call->result = check_point(call->tape, at);
    }
}

karst_result karst_field_check(const karst_field *field, const karst_field_region *region) {
    REQUIRE(field);
    TRY(karst_field_region_check(region));
    region_call call = {.tape = &field->tape, .region = region};
    karst_with_standard_floats(run_check, &call);
    return call.result;
}
