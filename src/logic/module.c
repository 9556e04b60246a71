// Compiling a module, and making and running its instances.
#include "logic/module.h"

#include "base/file.h"

enum { MAX_TABLE_ELEMENTS = 1 << 16 };

static uint64_t fuel_left(const karst_module *module) {
    uint64_t left = 0;
    (void)karst_wasmtime_check(&module->api, module->api.context_get_fuel(module->context, &left),
                               NULL);
    return left;
}

// It can fail only in an engine that uses no fuel.
static void set_fuel(const karst_module *module, uint64_t fuel) {
    (void)karst_wasmtime_check(&module->api, module->api.context_set_fuel(module->context, fuel),
                               NULL);
}

bool karst_module_burn(karst_module *module, uint64_t fuel) {
    uint64_t left = fuel_left(module);
    set_fuel(module, left - MIN(left, fuel));
    return fuel <= left;
}

// `argument` and `result` may be NULL.
static karst_result call(karst_module *module, const wasm_handle *function,
                         const uint64_t *argument, wasm_value *result) {
    wasm_value value = {.kind = WASM_I64, .of.i64 = argument ? *argument : 0};
    wasm_trap *trap = NULL;
    wasm_error *error = module->api.func_call(module->context, function, &value, argument != NULL,
                                              result, result != NULL, &trap);
    return karst_wasmtime_check(&module->api, error, trap);
}

static karst_result find_export(karst_module *module, const wasm_handle *instance, const char *name,
                                uint8_t kind, wasm_handle *handle) {
    wasm_extern found = {0};
    if (!module->api.instance_export_get(module->context, instance, name, strlen(name), &found) ||
        found.kind != kind) {
        return FAIL(KARST_ERROR_FORMAT,
                    "it does not export `%s`, as one made with KARST_GUEST() does", name);
    }
    *handle = found.of;
    return KARST_OK;
}

static karst_result instantiate(karst_module *module) {
    const karst_wasmtime *api = &module->api;
    module->store = api->store_new(module->engine, NULL, NULL);
    module->context = api->store_context(module->store);
    api->store_limiter(module->store, (int64_t)module->memory_limit, MAX_TABLE_ELEMENTS, 1, 1, 1);
    set_fuel(module, module->host->fuel);
    wasm_handle instance, interface;
    wasm_trap *trap = NULL;
    wasm_error *error =
        api->linker_instantiate(module->linker, module->context, module->code, &instance, &trap);
    TRY(karst_wasmtime_check(api, error, trap));
    TRY(find_export(module, &instance, "karst_interface", WASM_FUNCTION, &interface));
    wasm_value version = {0};
    TRY(call(module, &interface, NULL, &version));
    if (version.kind != WASM_I32 || version.of.i32 != KARST_GUEST_INTERFACE) {
        return FAIL(KARST_ERROR_UNSUPPORTED,
                    "it was built for version %u of karst/guest.h, and this is version %d",
                    version.of.i32, KARST_GUEST_INTERFACE);
    }
    TRY(find_export(module, &instance, "karst_start", WASM_FUNCTION, &module->start));
    TRY(find_export(module, &instance, "karst_tick", WASM_FUNCTION, &module->tick));
    TRY(find_export(module, &instance, "memory", WASM_MEMORY, &module->exported_memory));
    module->memory = api->memory_data(module->context, &module->exported_memory);
    return KARST_OK;
}

void karst_module_reset(karst_module *module) {
    if (module->store) {
        module->api.store_delete(module->store);
    }
    module->store = NULL;
    module->memory = NULL;
    module->memory_size = 0;
}

uint64_t karst_module_run(karst_module *module, const uint64_t *seed, uint64_t now) {
    karst_host *host = module->host;
    if (!host_accepts(host, module->store ? KARST_OK : instantiate(module))) {
        return 0;
    }
    set_fuel(module, host->fuel);
    if (host_accepts(host, seed ? call(module, &module->start, seed, NULL) : KARST_OK)) {
        host_accepts(host, call(module, &module->tick, &now, NULL));
    }
    karst_host_settle(host);
    return host->fuel - fuel_left(module);
}

static karst_result compile(karst_module *module, const uint8_t *bytes, size_t size) {
    TRY(karst_module_weigh(reader_of(bytes, size)));
    const karst_wasmtime *api = &module->api;
    TRY(karst_wasmtime_check(api, api->module_new(module->engine, bytes, size, &module->code),
                             NULL));
    module->linker = api->linker_new(module->engine);
    TRY(karst_module_define_imports(module));
    return instantiate(module);
}

static karst_result open_bytes(karst_module *module, const karst_logic_desc *desc,
                               const uint8_t *bytes, size_t size) {
    TRY(karst_wasmtime_load(desc->wasmtime, &module->api));
    TRY(karst_wasmtime_engine(&module->api, &module->engine));
    karst_result result = compile(module, bytes, size);
    return result == KARST_OK ? KARST_OK
                              : FAIL(result, "%s cannot be a game's logic: %s",
                                     desc->path ? desc->path : "the module", karst_last_error());
}

karst_result karst_module_open(karst_module *module, karst_host *host,
                               const karst_logic_desc *desc) {
    module->host = host;
    module->memory_limit = MIN(desc->memory_bytes, UINT32_MAX);
    if (!desc->path) {
        return open_bytes(module, desc, desc->module, desc->module_bytes);
    }
    karst_bytes file = {0};
    karst_result result = karst_file_read(host->heap, desc->path, KARST_MAX_MODULE_BYTES, &file);
    result = result == KARST_OK ? open_bytes(module, desc, file.items, file.count) : result;
    ARRAY_RELEASE(host->heap, &file);
    return result;
}

void karst_module_close(karst_module *module) {
    karst_module_reset(module);
    if (module->linker) {
        module->api.linker_delete(module->linker);
    }
    if (module->code) {
        module->api.module_delete(module->code);
    }
    if (module->engine) {
        module->api.engine_delete(module->engine);
    }
}
