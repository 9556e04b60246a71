// Fuzzes what Karst reads of a game's logic: a module's sections, the arguments of its calls, and
// the outcomes that were saved for it. wasmtime takes no part: a native guest makes the calls, with
// a block of the input as its memory.
#include "fuzz/fuzz.h"
#include "logic/module.h"
#include "support/worlds.h"

// Modules -----------------------------------------------------------------------------------------

static uint8_t *put_module(uint8_t *out, uint64_t *random) {
    static const char types[] = "\0asm\1\0\0\0\1\4\1\x60\0\0", code[] = "\n\x87\0\2\2\0\v\2\0\v";
    out = put_bytes(put_bytes(out, types, sizeof types - 1), code, sizeof code - 1);
    return put_string(put_varint(out, 0), "\4name", random_next(random) % 2 ? 5 : 0);
}

// What is malformed is left to wasmtime, and nothing this short is too much work.
static karst_result read_module(karst_reader input, const karst_allocator *allocator) {
    (void)allocator;
    karst_result result = karst_module_weigh(input);
    assert_int_equal(result == KARST_OK, input.left >= 4 && memcmp(input.next, "\0asm", 4) == 0);
    return result;
}

// A stand-in for wasmtime -------------------------------------------------------------------------

enum { ARGUMENTS = 4, MOST_IMPORTS = 32 };

static struct {
    karst_module module;
    const char *names[MOST_IMPORTS];
    wasm_callback imports[MOST_IMPORTS];
    size_t import_count, memory_size;
    karst_reader calls;
} box;

static wasm_valtype *new_type(uint8_t kind) {
    (void)kind;
    return NULL;
}

static void new_types(wasm_vector *vector, size_t count, wasm_valtype *const *types) {
    (void)vector, (void)count, (void)types;
}

static wasm_functype *new_signature(wasm_vector *parameters, wasm_vector *results) {
    (void)parameters, (void)results;
    return NULL;
}

static void delete_signature(wasm_functype *signature) {
    (void)signature;
}

static wasm_error *define(wasm_linker *linker, const char *module, size_t module_size,
                          const char *name, size_t name_size, const wasm_functype *signature,
                          wasm_callback callback, void *user, void (*finalise)(void *)) {
    (void)linker, (void)module, (void)module_size, (void)name_size, (void)signature, (void)user;
    (void)finalise;
    assert_true(box.import_count < MOST_IMPORTS);
    box.names[box.import_count] = name;
    box.imports[box.import_count++] = callback;
    return NULL;
}

static size_t memory_size(const wasm_context *context, const wasm_handle *memory) {
    (void)context, (void)memory;
    return box.memory_size;
}

static void link_imports(void) {
    if (box.import_count == 0) {
        box.module.api = (karst_wasmtime){.valtype_new = new_type,
                                          .valtype_vec_new = new_types,
                                          .functype_new = new_signature,
                                          .functype_delete = delete_signature,
                                          .linker_define_func_unchecked = define,
                                          .memory_data_size = memory_size};
        assert_ok(karst_module_define_imports(&box.module));
    }
}

static void start(karst_host *host, void *state, uint64_t seed) {
    (void)host, (void)state, (void)seed;
}

// A call is the number of an import, and arguments of 16 bits, so that they are near 0 or 2^32.
static void tick(karst_host *host, void *state, uint64_t now) {
    (void)state, (void)now;
    box.module.host = host;
    for (karst_reader calls = box.calls; calls.left != 0;) {
        wasm_callback import = box.imports[take_byte(&calls) % box.import_count];
        int16_t arguments[ARGUMENTS];
        wasm_slot slots[1 + ARGUMENTS] = {0};
        take_bytes(&calls, arguments, sizeof arguments);
        for (size_t i = 0; i < ARGUMENTS; i++) {
            slots[1 + i].i32 = (uint32_t)arguments[i];
        }
        import(&box.module, NULL, slots, COUNT_OF(slots));
    }
}

// Calls -------------------------------------------------------------------------------------------

typedef struct memory {
    karst_guest_op op;
    karst_ray ray;
    karst_box region;
    char text[8];
    karst_guest_input answer;
} memory;

#define AT(member) (int16_t) offsetof(memory, member)

static uint8_t *put_call(uint8_t *out, uint64_t *random) {
    static const struct {
        const char *name;
        int16_t arguments[ARGUMENTS];
    } calls[] = {
        {"next_input", {AT(answer), AT(text), 8}},
        {"apply", {AT(op)}},
        {"send", {0, AT(text), 3, 1}},
        {"log", {AT(text), 3}},
        {"random", {0}},
        {"save", {AT(text), 8}},
        {"load", {AT(text), 8}},
        {"find_material", {AT(text), 3, AT(answer)}},
        {"get", {AT(region), AT(answer)}},
        {"get_fill", {AT(region), AT(answer)}},
        {"aim", {AT(ray), AT(answer)}},
        {"cast", {AT(ray), AT(answer)}},
        {"count", {AT(region), KARST_ROCK, AT(answer)}},
        {"measure", {AT(region), KARST_WATER, AT(answer)}},
        {"is_supported", {AT(region), AT(answer)}},
    };
    size_t chosen = random_next(random) % 3 ? random_next(random) % COUNT_OF(calls) : 1, import = 0;
    while (strcmp(box.names[import], calls[chosen].name) != 0) {
        assert_true(++import < box.import_count);
    }
    return put_bytes(put_varint(out, import), calls[chosen].arguments, sizeof calls->arguments);
}

// The sections are the saved outcomes, the calls, and the memory.
static uint8_t *put_calls(uint8_t *out, uint64_t *random) {
    link_imports();
    if (random_next(random) % 2) {
        out = put_text(put_bytes(out, "\7\0\1", 3), "\4rock\x09\1");
    }
    out = put_section_end(out);
    for (int left = random_between(random, 1, 4); left > 0; left--) {
        out = put_call(out, random);
    }
    const karst_box region = box_cube(int3_splat(8), 16);
    karst_op op = random_op(random, region, 3);
    memory start;
    memset(&start, 0, sizeof start);
    start.ray.origin = start.op.ray.origin = start.op.a = op.a;
    start.ray.direction.y = start.op.ray.direction.y = -1;
    start.ray.reach = start.op.ray.reach = KARST_VOXELS(30);
    start.op.tag = 1;
    start.op.shape = (uint32_t)random_between(random, KARST_SHAPE_SPHERE, KARST_SHAPE_TOOL);
    start.op.mode = op.mode;
    start.op.material = op.material;
    start.op.b = op.b;
    start.op.radius = op.radius;
    start.region = region;
    memcpy(start.text, "ore", sizeof "ore");
    return put_bytes(put_section_end(out), &start, sizeof start);
}

// Whatever a guest does is an event, and no failure.
static karst_result run_tick(karst_logic *logic, uint64_t now) {
    karst_op dig = karst_carve_sphere(karst_voxel_centre(9, 9, 9), KARST_VOXELS(1));
    karst_logic_input request = {sizeof request, KARST_GUEST_REQUEST, .player = 1, .op = &dig};
    assert_ok(karst_logic_push(logic, &request));
    assert_ok(karst_logic_tick(logic, now));
    karst_result result = KARST_OK;
    const karst_logic_event *event;
    for (size_t i = 0; (event = karst_logic_event_at(logic, i)); i++) {
        assert_printable(event->kind == KARST_LOGIC_MESSAGE ? "" : event->text);
        if (event->kind == KARST_LOGIC_TRAPPED) {
            result = FAIL(KARST_ERROR_ARGUMENT, "it trapped: %s", event->text);
        }
    }
    return result;
}

static karst_result read_calls(karst_reader input, const karst_allocator *allocator) {
    static const karst_guest guest = {KARST_GUEST_INTERFACE, 0, start, tick};
    link_imports();
    karst_reader outcomes = take_section(&input);
    box.calls = take_section(&input);
    box.module.memory_size = 0;
    box.memory_size = input.left;
    box.module.memory = malloc(MAX(input.left, 1));
    assert_non_null(box.module.memory);
    put_bytes(box.module.memory, input.next, input.left);

    karst_world *world =
        make_world_of(&karst_solid_generator, around_zero(0), allocator, input.left % 2);
    assert_ok(karst_world_set_blob(world, "karst.logic.outcomes", outcomes.next, outcomes.left));
    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = &guest;
    desc.fuel = 2000000;
    desc.allocator = allocator;
    karst_logic *logic;
    karst_result result = karst_logic_create(world, &desc, &logic);
    for (uint64_t now = 1; now <= 2 && result == KARST_OK; now++) {
        result = run_tick(logic, now);
    }
    karst_logic_destroy(logic);
    karst_world_destroy(world);
    free(box.module.memory);
    return result;
}

const fuzz_reader fuzz_readers[] = {
    {"calls", put_calls, read_calls, 48, .seeds = 200},
    {"modules", put_module, read_module, .seeds = 120},
    {0},
};
