// A field's bytes, which docs/fields.md lays out. A tape has only one encoding: constants come in
// the order of their first use, each once, and every instruction is needed.
#include "field/field.h"

#include "base/floats.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"

#include <math.h>

enum { FIELD_VERSION = 1, NEW_CONSTANT = 0, MOST_INSTRUCTION_BYTES = 1 + 3 * 9 + 4 };

_Static_assert((KARST_MAX_FIELD_INSTRUCTIONS + 2) * MOST_INSTRUCTION_BYTES +
                       KARST_MAX_FIELD_MATERIALS * FIELD_NAME_SIZE <=
                   KARST_MAX_FIELD_BYTES,
               "Every field's bytes are within the limit");

static bool has_seed(uint32_t operation) {
    return operation == FIELD_NOISE_2D || operation == FIELD_NOISE_3D;
}

karst_result karst_field_name_read(const char *text, karst_field_name *name) {
    *name = (karst_field_name){0};
    size_t length = strlen(text);
    if (length == 0 || length >= FIELD_NAME_SIZE || karst_utf8_prefix(text, length) != length) {
        return FAIL(KARST_ERROR_ARGUMENT, "a material's name must be 1 to %d bytes of UTF-8",
                    FIELD_NAME_SIZE - 1);
    }
    if (karst_printable_prefix(text, strcspn(text, " #")) != length) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a material's name may hold no space, control character or '#'");
    }
    for (size_t i = 0; i < length; i++) {
        name->text[i] = ascii_lower(text[i]);
    }
    if (strcmp(name->text, "air") == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a shape cannot be made of air: subtract it instead");
    }
    return KARST_OK;
}

// The slot for a constant's place among those met so far, from 1. It is 0 if the constant is new.
static uint32_t *constant_slot(karst_map *constants, double number) {
    const double key[2] = {number, 0};
    return karst_map_put(constants, key);
}

// Writing -----------------------------------------------------------------------------------------

// An operand of instruction `at`: 2n for the instruction n back, 2n + 1 for constant n, or 0 and
// then a new constant. The map has room.
static uint8_t *put_operand(uint8_t *out, const karst_field_tape *tape, karst_map *constants,
                            uint32_t at, uint16_t operand) {
    if (!is_constant(operand)) {
        return put_varint(out, 2 * (uint64_t)(at - operand));
    }
    double number = constant_of(tape, operand);
    uint32_t *slot = constant_slot(constants, number);
    if (*slot != 0) {
        return put_varint(out, 2 * (uint64_t)*slot - 1);
    }
    *slot = (uint32_t)constants->count;
    return put_bytes(put_varint(out, NEW_CONSTANT), &number, sizeof number);
}

static uint8_t *put_tape(uint8_t *out, const karst_field_tape *tape, karst_map *constants) {
    out = put_varint(out, tape->count);
    for (uint32_t at = 0; at < tape->count; at++) {
        const karst_field_instruction *instruction = &tape->instructions[at];
        *out++ = instruction->operation;
        for (int i = 0; i < operand_count(instruction->operation); i++) {
            out = put_operand(out, tape, constants, at, instruction->operands[i]);
        }
        if (has_seed(instruction->operation)) {
            out = put_bytes(out, &instruction->seed, sizeof instruction->seed);
        }
    }
    out = put_operand(out, tape, constants, tape->count, tape->value);
    return put_operand(out, tape, constants, tape->count, tape->material);
}

karst_result karst_field_from_tape(karst_heap *heap, const karst_field_tape *tape,
                                   const karst_field_name *materials, size_t material_count,
                                   karst_field **field) {
    size_t capacity =
        ((size_t)tape->count + 2) * MOST_INSTRUCTION_BYTES + material_count * FIELD_NAME_SIZE;
    karst_map constants;
    karst_map_init(&constants, heap, sizeof(uint32_t));
    uint8_t *bytes = karst_allocate(heap, capacity);
    karst_result result =
        bytes ? karst_map_reserve(&constants, 3 * (size_t)tape->count + 2) : FAIL_MEMORY();
    if (result == KARST_OK) {
        uint8_t *out = put_varint(put_varint(bytes, FIELD_VERSION), material_count);
        for (size_t i = 0; i < material_count; i++) {
            out = put_string(out, materials[i].text, strlen(materials[i].text));
        }
        out = put_tape(out, tape, &constants);
        result = karst_field_decode(bytes, (size_t)(out - bytes), &heap->allocator, field);
    }
    karst_map_release(&constants);
    karst_release(heap, bytes, capacity);
    return result;
}

// Reading -----------------------------------------------------------------------------------------

typedef struct decoder {
    karst_reader reader;
    karst_field *field;
    karst_map constants;
    karst_result result;
} decoder;

static karst_result fail_damaged(const char *part) {
    return FAIL(KARST_ERROR_FORMAT, "the field's bytes are damaged in %s", part);
}

static karst_result take_materials(decoder *from) {
    karst_field *field = from->field;
    uint32_t count = take_bounded(&from->reader, KARST_MAX_FIELD_MATERIALS);
    TRY(ARRAY_RESERVE(&field->heap, &field->materials, count));
    for (karst_field_name *names = field->materials.items; field->materials.count < count;) {
        char text[FIELD_NAME_SIZE] = "";
        take_text(&from->reader, text, sizeof text);
        karst_field_name *name = &names[field->materials.count++];
        bool is_sound =
            karst_field_name_read(text, name) == KARST_OK && strcmp(text, name->text) == 0;
        for (const karst_field_name *other = names; is_sound && other < name; other++) {
            is_sound = strcmp(other->text, text) != 0;
        }
        if (!reader_expect(&from->reader, is_sound)) {
            break;
        }
    }
    bool starts_with_rock = count > 0 && strcmp(field->materials.items[0].text, "rock") == 0;
    return reader_expect(&from->reader, starts_with_rock) ? KARST_OK
                                                          : fail_damaged("its materials");
}

static karst_result take_constant(decoder *from, uint16_t *operand) {
    karst_field *field = from->field;
    double number;
    take_bytes(&from->reader, &number, sizeof number);
    if (field->constants.count == FIELD_MAX_CONSTANTS) {
        return FAIL(KARST_ERROR_LIMIT, "a field has at most %d different numbers",
                    FIELD_MAX_CONSTANTS);
    }
    TRY(ARRAY_RESERVE(&field->heap, &field->constants, field->constants.count + 1));
    uint32_t *slot = constant_slot(&from->constants, number);
    if (!slot) {
        return FAIL_MEMORY();
    }
    bool is_minus_zero = number == 0 && signbit(number);
    reader_expect(&from->reader, *slot == 0 && fabs(number) <= KARST_FIELD_FAR && !is_minus_zero);
    *slot = 1;
    *operand = (uint16_t)(FIELD_CONSTANT + field->constants.count);
    field->constants.items[field->constants.count++] = number;
    return KARST_OK;
}

// Materials come only from selections and from the numbers of names, and go into nothing else.
static bool fits(const karst_field *field, uint16_t operand, bool is_material) {
    if (!is_constant(operand)) {
        return is_material == (field->instructions.items[operand].operation == FIELD_SELECT);
    }
    double number = field->constants.items[operand - FIELD_CONSTANT];
    return !is_material ||
           (number >= 1 && number <= (double)field->materials.count && number == floor(number));
}

static karst_result take_operand(decoder *from, bool is_material, uint16_t *operand) {
    const karst_field *field = from->field;
    uint64_t code = take_varint(&from->reader);
    if (code == NEW_CONSTANT) {
        TRY(take_constant(from, operand));
    } else if (code % 2 == 1) {
        reader_expect(&from->reader, code / 2 < field->constants.count);
        *operand = (uint16_t)(FIELD_CONSTANT + code / 2);
    } else {
        reader_expect(&from->reader, code / 2 <= field->instructions.count);
        *operand = (uint16_t)(field->instructions.count - code / 2);
    }
    return !from->reader.failed && fits(field, *operand, is_material) ? KARST_OK
                                                                      : fail_damaged("an operand");
}

static karst_result take_instruction(decoder *from) {
    karst_field *field = from->field;
    karst_field_instruction instruction = {.operation = take_byte(&from->reader)};
    uint32_t operation = instruction.operation;
    if (!reader_expect(&from->reader, operation < FIELD_OPERATIONS)) {
        return fail_damaged("an operation");
    }
    for (int i = 0; i < operand_count(operation); i++) {
        TRY(take_operand(from, operation == FIELD_SELECT && i > 0, &instruction.operands[i]));
    }
    if (has_seed(operation)) {
        take_bytes(&from->reader, &instruction.seed, sizeof instruction.seed);
    }
    uint16_t blend = instruction.operands[2];
    if ((operation == FIELD_SMOOTH_MIN || operation == FIELD_SMOOTH_MAX) &&
        !(is_constant(blend) && field->constants.items[blend - FIELD_CONSTANT] > 0)) {
        return fail_damaged("a blend");
    }
    field->instructions.items[field->instructions.count++] = instruction;
    return KARST_OK;
}

static karst_result take_tape(decoder *from) {
    karst_field *field = from->field;
    karst_field_tape *tape = &field->tape;
    tape->count = take_bounded(&from->reader, KARST_MAX_FIELD_INSTRUCTIONS);
    if (!reader_expect(&from->reader, tape->count <= from->reader.left)) {
        return fail_damaged("its length");
    }
    TRY(ARRAY_RESERVE(&field->heap, &field->instructions, tape->count));
    while (field->instructions.count < tape->count) {
        TRY(take_instruction(from));
    }
    TRY(take_operand(from, false, &tape->value));
    TRY(take_operand(from, true, &tape->material));
    if (!karst_field_tape_tidy(tape, field->instructions.items)) {
        return FAIL_REGISTERS();
    }
    tape->constants = field->constants.items;
    tape->simd = karst_simd_detect();
    bool is_whole = reader_is_done(&from->reader) && tape->count == field->instructions.count;
    return is_whole ? KARST_OK : fail_damaged("its length");
}

static karst_result take_field(decoder *from) {
    karst_reader whole = from->reader;
    uint64_t version = take_varint(&from->reader);
    if (version != FIELD_VERSION) {
        return version == 0 ? fail_damaged("its version")
                            : FAIL(KARST_ERROR_UNSUPPORTED,
                                   "the field is of version %llu, and this Karst reads version %d",
                                   (unsigned long long)version, FIELD_VERSION);
    }
    TRY(take_materials(from));
    TRY(take_tape(from));
    from->field->hash = hash_bytes(0, whole.next, whole.left);
    return bytes_append(&from->field->heap, &from->field->bytes, whole.next, whole.left);
}

static void run_decoder(void *context) {
    decoder *from = context;
    from->result = take_field(from);
}

karst_result karst_field_decode(const void *bytes, size_t size, const karst_allocator *allocator,
                                karst_field **field) {
    REQUIRE(field);
    *field = NULL;
    REQUIRE(bytes);
    if (size > KARST_MAX_FIELD_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "a field has at most %d bytes, not %zu",
                    KARST_MAX_FIELD_BYTES, size);
    }
    void *block = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof **field, &block));
    decoder from = {.reader = reader_of(bytes, size), .field = karst_field_retain(block)};
    karst_map_init(&from.constants, &from.field->heap, sizeof(uint32_t));
    karst_with_standard_floats(run_decoder, &from);
    karst_map_release(&from.constants);
    if (from.result != KARST_OK) {
        karst_field_release(from.field);
        return from.result;
    }
    *field = from.field;
    return KARST_OK;
}
