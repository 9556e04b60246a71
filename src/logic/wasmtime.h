// The part of wasmtime's C interface that Karst uses. It is bound at run time, so that the build
// needs nothing of wasmtime, and all else works without it.
#ifndef KARST_LOGIC_WASMTIME_H
#define KARST_LOGIC_WASMTIME_H

#include <karst/base.h>

typedef struct wasm_config wasm_config;
typedef struct wasm_engine wasm_engine;
typedef struct wasm_module wasm_module;
typedef struct wasm_linker wasm_linker;
typedef struct wasm_store wasm_store;
typedef struct wasm_context wasm_context;
typedef struct wasm_error wasm_error;
typedef struct wasm_trap wasm_trap;
typedef struct wasm_frame wasm_frame;
typedef struct wasm_valtype wasm_valtype;
typedef struct wasm_functype wasm_functype;

enum { WASM_I32 = 0, WASM_I64 = 1 };
enum { WASM_FUNCTION = 0, WASM_MEMORY = 3 };
enum { WASM_OUT_OF_FUEL = 11 };

typedef struct wasm_vector {
    size_t size;
    void *data;
} wasm_vector;

// An instance, a function or a memory. Their layouts change between releases, so this is only room.
typedef struct wasm_handle {
    uint64_t words[8];
} wasm_handle;

typedef struct wasm_extern {
    uint8_t kind;
    wasm_handle of;
} wasm_extern;

// Larger than wasmtime's, so pass only one at a time.
typedef struct wasm_value {
    uint8_t kind;
    union {
        uint32_t i32;
        uint64_t i64;
        wasm_handle room;
    } of;
} wasm_value;

// An argument of a host function. Its result replaces the first.
typedef union wasm_slot {
    uint32_t i32;
    uint64_t i64;
    uint8_t v128[16];
} wasm_slot;

typedef wasm_trap *(*wasm_callback)(void *user, void *caller, wasm_slot *slots, size_t count);

// X(prefix, name, result, parameters...)
#define WASMTIME_FUNCTIONS(X)                                                                      \
    X(wasm, byte_vec_delete, void, wasm_vector *)                                                  \
    X(wasm, config_new, wasm_config *, void)                                                       \
    X(wasm, engine_delete, void, wasm_engine *)                                                    \
    X(wasm, engine_new_with_config, wasm_engine *, wasm_config *)                                  \
    X(wasm, frame_delete, void, wasm_frame *)                                                      \
    X(wasm, functype_delete, void, wasm_functype *)                                                \
    X(wasm, functype_new, wasm_functype *, wasm_vector *, wasm_vector *)                           \
    X(wasm, trap_delete, void, wasm_trap *)                                                        \
    X(wasm, trap_message, void, const wasm_trap *, wasm_vector *)                                  \
    X(wasm, trap_origin, wasm_frame *, const wasm_trap *)                                          \
    X(wasm, valtype_new, wasm_valtype *, uint8_t)                                                  \
    X(wasm, valtype_vec_new, void, wasm_vector *, size_t, wasm_valtype *const *)                   \
    X(wasmtime, config_max_wasm_stack_set, void, wasm_config *, size_t)                            \
    X(wasmtime, context_get_fuel, wasm_error *, const wasm_context *, uint64_t *)                  \
    X(wasmtime, context_set_fuel, wasm_error *, wasm_context *, uint64_t)                          \
    X(wasmtime, error_delete, void, wasm_error *)                                                  \
    X(wasmtime, error_message, void, const wasm_error *, wasm_vector *)                            \
    X(wasmtime, frame_func_name, const wasm_vector *, const wasm_frame *)                          \
    X(wasmtime, func_call, wasm_error *, wasm_context *, const wasm_handle *, const wasm_value *,  \
      size_t, wasm_value *, size_t, wasm_trap **)                                                  \
    X(wasmtime, instance_export_get, bool, wasm_context *, const wasm_handle *, const char *,      \
      size_t, wasm_extern *)                                                                       \
    X(wasmtime, linker_define_func_unchecked, wasm_error *, wasm_linker *, const char *, size_t,   \
      const char *, size_t, const wasm_functype *, wasm_callback, void *, void (*)(void *))        \
    X(wasmtime, linker_delete, void, wasm_linker *)                                                \
    X(wasmtime, linker_instantiate, wasm_error *, const wasm_linker *, wasm_context *,             \
      const wasm_module *, wasm_handle *, wasm_trap **)                                            \
    X(wasmtime, linker_new, wasm_linker *, wasm_engine *)                                          \
    X(wasmtime, memory_data, uint8_t *, const wasm_context *, const wasm_handle *)                 \
    X(wasmtime, memory_data_size, size_t, const wasm_context *, const wasm_handle *)               \
    X(wasmtime, module_delete, void, wasm_module *)                                                \
    X(wasmtime, module_new, wasm_error *, wasm_engine *, const uint8_t *, size_t, wasm_module **)  \
    X(wasmtime, store_context, wasm_context *, wasm_store *)                                       \
    X(wasmtime, store_delete, void, wasm_store *)                                                  \
    X(wasmtime, store_limiter, void, wasm_store *, int64_t, int64_t, int64_t, int64_t, int64_t)    \
    X(wasmtime, store_new, wasm_store *, wasm_engine *, void *, void (*)(void *))                  \
    X(wasmtime, trap_code, bool, const wasm_trap *, uint8_t *)                                     \
    X(wasmtime, trap_new, wasm_trap *, const char *, size_t)

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration.
#define WASMTIME_MEMBER(prefix, name, result, ...) result (*name)(__VA_ARGS__);

typedef struct karst_wasmtime {
    struct karst_library *library;
    WASMTIME_FUNCTIONS(WASMTIME_MEMBER)
} karst_wasmtime;

// Loads the library as karst_logic_desc says. `path` may be NULL.
karst_result karst_wasmtime_load(const char *path, karst_wasmtime *api);

// Makes an engine whose modules burn fuel, and give the same bits on every machine.
karst_result karst_wasmtime_engine(const karst_wasmtime *api, wasm_engine **engine);

// Offers a function to import from "karst". A type has an 'i' or an 'I' for each integer of 32 or
// 64 bits.
karst_result karst_wasmtime_define(const karst_wasmtime *api, wasm_linker *linker, const char *name,
                                   const char *parameters, const char *results,
                                   wasm_callback callback, void *user);

// Frees what a call gave back. Unless both are NULL, it fails with their cause in one line.
karst_result karst_wasmtime_check(const karst_wasmtime *api, wasm_error *error, wasm_trap *trap);

#endif
