// Finding wasmtime, setting it up, and reading its errors.
#include "logic/wasmtime.h"

#include "base/error.h"
#include "base/library.h"

#include <stdlib.h>
#include <string.h>

#define HOW_TO_GET_IT                                                                              \
    "run `pip install wasmtime`, and set KARST_WASMTIME to the path of the _libwasmtime or "       \
    "_wasmtime library in that package"

enum { STACK_BYTES = 256 << 10, MAX_PARAMETERS = 8 };

static karst_result bind(const karst_wasmtime *api, const char *symbol, void *function) {
    return karst_library_bind(api->library, symbol, function)
               ? KARST_OK
               : FAIL(KARST_ERROR_UNSUPPORTED,
                      "the wasmtime library lacks %s. For one that has it, " HOW_TO_GET_IT, symbol);
}

karst_result karst_wasmtime_load(const char *path, karst_wasmtime *api) {
#define WASMTIME_SYMBOL(prefix, name, ...) {#prefix "_" #name, offsetof(karst_wasmtime, name)},
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = {WASMTIME_FUNCTIONS(WASMTIME_SYMBOL)};
    path = path ? path : getenv("KARST_WASMTIME");
    if ((path && *path ? karst_library_open(path, &api->library)
                       : karst_library_find("wasmtime", &api->library)) != KARST_OK) {
        return FAIL(
            KARST_ERROR_UNSUPPORTED,
            "a WebAssembly module needs wasmtime's C library (%.250s). To get it, " HOW_TO_GET_IT,
            karst_last_error());
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        TRY(bind(api, symbols[i].name, (char *)api + symbols[i].offset));
    }
    return KARST_OK;
}

// The engine --------------------------------------------------------------------------------------

static const struct {
    const char *setter;
    bool value;
} switches[] = {
    {"wasmtime_config_consume_fuel_set", true},
    {"wasmtime_config_cranelift_nan_canonicalization_set", true},
    {"wasmtime_config_wasm_relaxed_simd_deterministic_set", true},
    {"wasmtime_config_wasm_threads_set", false},
    // A module has one memory, which stays where it is, and no heap beside it.
    {"wasmtime_config_wasm_multi_memory_set", false},
    {"wasmtime_config_wasm_memory64_set", false},
    {"wasmtime_config_memory_may_move_set", false},
    {"wasmtime_config_wasm_gc_set", false},
    {"wasmtime_config_wasm_exceptions_set", false},
    // Checks in the code catch a stray access. A signal handler could be displaced by the game's,
    // and a guest's fault would then end the program.
    {"wasmtime_config_signals_based_traps_set", false},
    {"wasmtime_config_parallel_compilation_set", false},
};

// Older releases fill or copy any amount of memory for one unit of fuel, so that a loop of those
// could hold a tick up for hours. This module shows which kind an engine is.
static const uint8_t filler[] = {
    0,    'a', 's',  'm', 1,    0,    0,    0, //
    1,    4,   1,    96,  0,    0,             // A type without parameters,
    3,    2,   1,    0,                        // a function of that type,
    5,    3,   1,    0,   1,                   // a page of memory,
    8,    1,   0,                              // and the function is run at the start:
    10,   14,  1,    12,  0,                   //
    0x41, 0,   0x41, 0,   0x41, 0xFF, 0x3F,    // at 0, with 0, for 8191 bytes,
    0xFC, 11,  0,    11,                       // memory.fill.
};

static bool charges_for_bulk_memory(const karst_wasmtime *api, wasm_engine *engine) {
    enum { PLENTY = 1 << 20, FILLED = 8191 };
    wasm_module *module;
    if (karst_wasmtime_check(api, api->module_new(engine, filler, sizeof filler, &module), NULL) !=
        KARST_OK) {
        return false;
    }
    wasm_store *store = api->store_new(engine, NULL, NULL);
    wasm_context *context = api->store_context(store);
    wasm_linker *linker = api->linker_new(engine);
    wasm_handle instance;
    wasm_trap *trap = NULL;
    uint64_t left = PLENTY;
    wasm_error *error = api->context_set_fuel(context, PLENTY);
    error = error ? error : api->linker_instantiate(linker, context, module, &instance, &trap);
    error = error ? error : api->context_get_fuel(context, &left);
    bool has_run = karst_wasmtime_check(api, error, trap) == KARST_OK;
    api->linker_delete(linker);
    api->store_delete(store);
    api->module_delete(module);
    return has_run && PLENTY - left >= FILLED / 64;
}

karst_result karst_wasmtime_engine(const karst_wasmtime *api, wasm_engine **engine) {
    void (*setters[COUNT_OF(switches)])(wasm_config *, bool);
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        TRY(bind(api, switches[i].setter, &setters[i]));
    }
    wasm_config *config = api->config_new();
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        setters[i](config, switches[i].value);
    }
    api->config_max_wasm_stack_set(config, STACK_BYTES);
    *engine = api->engine_new_with_config(config);
    if (!charges_for_bulk_memory(api, *engine)) {
        api->engine_delete(*engine);
        *engine = NULL;
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "the wasmtime library is too old to charge fuel for filling memory. For a "
                    "newer one, " HOW_TO_GET_IT);
    }
    return KARST_OK;
}

// Functions and errors ----------------------------------------------------------------------------

static wasm_vector types_of(const karst_wasmtime *api, const char *letters) {
    wasm_valtype *types[MAX_PARAMETERS] = {0};
    size_t count = 0;
    for (; letters[count] != '\0'; count++) {
        types[count] = api->valtype_new(letters[count] == 'I' ? WASM_I64 : WASM_I32);
    }
    wasm_vector vector;
    api->valtype_vec_new(&vector, count, types);
    return vector;
}

karst_result karst_wasmtime_define(const karst_wasmtime *api, wasm_linker *linker, const char *name,
                                   const char *parameters, const char *results,
                                   wasm_callback callback, void *user) {
    wasm_vector in = types_of(api, parameters);
    wasm_vector out = types_of(api, results);
    wasm_functype *type = api->functype_new(&in, &out);
    wasm_error *error = api->linker_define_func_unchecked(linker, "karst", strlen("karst"), name,
                                                          strlen(name), type, callback, user, NULL);
    api->functype_delete(type);
    return karst_wasmtime_check(api, error, NULL);
}

// A message goes from the general to the root cause, which is its last line, perhaps numbered.
static void set_root_cause(const wasm_vector *message) {
    const char *text = message->data;
    size_t end = message->size;
    while (end > 0 && (text[end - 1] == '\0' || text[end - 1] == '\n')) {
        end--;
    }
    size_t start = end;
    while (start > 0 && text[start - 1] != '\n') {
        start--;
    }
    while (start < end && strchr(" 0123456789:", text[start])) {
        start++;
    }
    const char prefix[] = "wasm trap: ";
    if (end - start >= sizeof prefix && memcmp(text + start, prefix, sizeof prefix - 1) == 0) {
        start += sizeof prefix - 1;
    }
    karst_set_error("%.*s", (int)MIN(end - start, ERROR_MESSAGE_SIZE), text + start);
}

static void describe_trap(const karst_wasmtime *api, const wasm_trap *trap) {
    wasm_vector message;
    api->trap_message(trap, &message);
    set_root_cause(&message);
    api->byte_vec_delete(&message);
    uint8_t code;
    if (api->trap_code(trap, &code) && code == WASM_OUT_OF_FUEL) {
        karst_set_error("it ran out of fuel");
    }
    wasm_frame *frame = api->trap_origin(trap);
    const wasm_vector *name = frame ? api->frame_func_name(frame) : NULL;
    if (name) {
        karst_set_error("%s, in %.*s()", karst_last_error(), (int)MIN(name->size, 64),
                        (const char *)name->data);
    }
    if (frame) {
        api->frame_delete(frame);
    }
}

karst_result karst_wasmtime_check(const karst_wasmtime *api, wasm_error *error, wasm_trap *trap) {
    if (error) {
        wasm_vector message;
        api->error_message(error, &message);
        set_root_cause(&message);
        api->byte_vec_delete(&message);
        api->error_delete(error);
    }
    if (trap) {
        describe_trap(api, trap);
        api->trap_delete(trap);
    }
    return error || trap ? KARST_ERROR_FORMAT : KARST_OK;
}
