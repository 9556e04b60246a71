// A guest that is a WebAssembly module, in wasmtime.
#ifndef KARST_LOGIC_MODULE_H
#define KARST_LOGIC_MODULE_H

#include "logic/host.h"
#include "logic/wasmtime.h"

// Zero it to start.
struct karst_module {
    karst_host *host;
    uint8_t *memory;    // It never moves. NULL until an instance is ready.
    size_t memory_size; // As it last was. It only grows.
    size_t memory_limit;

    karst_wasmtime api;
    wasm_engine *engine;
    wasm_module *code;
    wasm_linker *linker;

    wasm_store *store; // NULL while there is no instance.
    wasm_context *context;
    wasm_handle exported_memory, start, tick;
};

// Refuses what is no module, or could take too long to compile.
karst_result karst_module_weigh(karst_reader bytes);

// Compiles the module that `desc` gives, and makes its first instance. Close it either way.
karst_result karst_module_open(karst_module *module, karst_host *host,
                               const karst_logic_desc *desc);
void karst_module_close(karst_module *module);

// Runs a tick with the host's fuel, after the start if there is a `seed`. A trap goes to the host.
// Gives the fuel that was used.
uint64_t karst_module_run(karst_module *module, const uint64_t *seed, uint64_t now);

// Drops the instance, so that the next run has a new one.
void karst_module_reset(karst_module *module);

// Takes fuel from the instance. False if it had less.
bool karst_module_burn(karst_module *module, uint64_t fuel);

// Offers the calls of karst/guest.h to the module's linker.
karst_result karst_module_define_imports(karst_module *module);

#endif
