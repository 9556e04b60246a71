// The sandbox's wall: a module's calls, whose pointers are checked and turned into the host's. The
// structs that cross have one layout on both sides, and no pointers in them.
#include "logic/module.h"

_Static_assert(sizeof(karst_ray) == 48 && sizeof(karst_hit) == 32 &&
                   sizeof(karst_guest_op) == 232 && sizeof(karst_guest_input) == 312,
               "modules that are already built have these layouts");

static void *reach_further(karst_module *module, uint32_t address, uint32_t size,
                           uint32_t alignment) {
    if (!module->memory) {
        karst_set_error("it called the host before its start");
    } else if (address % alignment != 0) {
        karst_set_error("it gave the host a misaligned pointer, 0x%x", address);
    } else {
        module->memory_size =
            module->api.memory_data_size(module->context, &module->exported_memory);
        if ((uint64_t)address + size <= module->memory_size) {
            return module->memory + address;
        }
        karst_set_error("it gave the host %u bytes at 0x%x, outside its memory", size, address);
    }
    karst_host_trap(module->host);
    return NULL;
}

// The host's address for some of the module's memory. NULL if it traps.
static inline void *reach(karst_module *module, uint32_t address, uint32_t size,
                          uint32_t alignment) {
    return (uint64_t)address + size < module->memory_size && address % alignment == 0
               ? module->memory + address
               : reach_further(module, address, size, alignment);
}

static wasm_trap *finish(const karst_module *module) {
    const char *reason = module->host->reason;
    return module->host->has_trapped ? module->api.trap_new(reason, strlen(reason)) : NULL;
}

// Defines the callback for karst_host_NAME(). Slot 0 has the guest's `host`, which means nothing.
#define IMPORT(name)                                                                               \
    static inline void cross_##name(karst_module *module, karst_host *host, wasm_slot *slots);     \
    static wasm_trap *import_##name(void *user, void *caller, wasm_slot *slots, size_t count) {    \
        (void)caller, (void)count;                                                                 \
        karst_module *module = user;                                                               \
        cross_##name(module, module->host, slots);                                                 \
        return finish(module);                                                                     \
    }                                                                                              \
    static inline void cross_##name(karst_module *module, karst_host *host, wasm_slot *slots)

// What a slot points to: an object, or as many bytes as the next slot says.
#define OBJECT(type, slot) reach(module, slots[slot].i32, sizeof(type), _Alignof(type))
#define BYTES(slot) reach(module, slots[slot].i32, slots[(slot) + 1].i32, 1)

IMPORT(next_input) {
    karst_guest_input *input = OBJECT(karst_guest_input, 1);
    void *bytes = BYTES(2);
    slots[0].i32 = input && bytes && karst_host_next_input(host, input, bytes, slots[3].i32);
}

IMPORT(apply) {
    const karst_guest_op *op = OBJECT(karst_guest_op, 1);
    slots[0].i32 = op ? karst_host_apply(host, op) : 0;
}

IMPORT(send) {
    const void *bytes = BYTES(2);
    if (bytes) {
        karst_host_send(host, slots[1].i32, bytes, slots[3].i32, slots[4].i32 != 0);
    }
}

IMPORT(log) {
    const char *text = BYTES(1);
    if (text) {
        karst_host_log(host, text, slots[2].i32);
    }
}

IMPORT(fail) {
    const char *text = BYTES(1);
    if (text) {
        karst_host_fail(host, text, slots[2].i32);
    }
}

IMPORT(random) {
    (void)module;
    slots[0].i64 = karst_host_random(host);
}

IMPORT(save) {
    const void *bytes = BYTES(1);
    if (bytes) {
        karst_host_save(host, bytes, slots[2].i32);
    }
}

IMPORT(load) {
    void *bytes = BYTES(1);
    slots[0].i32 = bytes ? karst_host_load(host, bytes, slots[2].i32) : 0;
}

IMPORT(find_material) {
    const char *name = BYTES(1);
    karst_material *found = OBJECT(karst_material, 3);
    slots[0].i32 = name && found ? karst_host_find_material(host, name, slots[2].i32, found) : 0;
}

IMPORT(get) {
    const karst_int3 *voxel = OBJECT(karst_int3, 1);
    karst_material *material = OBJECT(karst_material, 2);
    slots[0].i32 = voxel && material ? host_get(host, voxel, material) : 0;
}

IMPORT(get_fill) {
    const karst_int3 *voxel = OBJECT(karst_int3, 1);
    uint8_t *level = OBJECT(uint8_t, 2);
    slots[0].i32 = voxel && level ? karst_host_get_fill(host, voxel, level) : 0;
}

IMPORT(aim) {
    const karst_ray *ray = OBJECT(karst_ray, 1);
    karst_hit *hit = OBJECT(karst_hit, 2);
    slots[0].i32 = ray && hit ? karst_host_aim(host, ray, hit) : 0;
}

IMPORT(cast) {
    const karst_ray *ray = OBJECT(karst_ray, 1);
    karst_hit *hit = OBJECT(karst_hit, 2);
    slots[0].i32 = ray && hit ? karst_host_cast(host, ray, hit) : 0;
}

IMPORT(count) {
    const karst_box *box = OBJECT(karst_box, 1);
    uint64_t *voxels = OBJECT(uint64_t, 3);
    slots[0].i32 = box && voxels ? karst_host_count(host, box, slots[2].i32, voxels) : 0;
}

IMPORT(measure) {
    const karst_box *box = OBJECT(karst_box, 1);
    uint64_t *volume = OBJECT(uint64_t, 3);
    slots[0].i32 = box && volume ? karst_host_measure(host, box, slots[2].i32, volume) : 0;
}

IMPORT(is_supported) {
    const karst_int3 *voxel = OBJECT(karst_int3, 1);
    bool *answer = OBJECT(bool, 2);
    slots[0].i32 = voxel && answer ? karst_host_is_supported(host, voxel, answer) : 0;
}

karst_result karst_module_define_imports(karst_module *module) {
    static const struct {
        const char *name, *parameters, *results;
        wasm_callback callback;
    } imports[] = {
        {"next_input", "iiii", "i", import_next_input},
        {"apply", "ii", "i", import_apply},
        {"send", "iiiii", "", import_send},
        {"log", "iii", "", import_log},
        {"fail", "iii", "", import_fail},
        {"random", "i", "I", import_random},
        {"save", "iii", "", import_save},
        {"load", "iii", "i", import_load},
        {"find_material", "iiii", "i", import_find_material},
        {"get", "iii", "i", import_get},
        {"get_fill", "iii", "i", import_get_fill},
        {"aim", "iii", "i", import_aim},
        {"cast", "iii", "i", import_cast},
        {"count", "iiii", "i", import_count},
        {"measure", "iiii", "i", import_measure},
        {"is_supported", "iii", "i", import_is_supported},
    };
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        TRY(karst_wasmtime_define(&module->api, module->linker, imports[i].name,
                                  imports[i].parameters, imports[i].results, imports[i].callback,
                                  module));
    }
    return KARST_OK;
}
