// Calls from a WebAssembly module to its host, beside an empty call in wasmtime at its fastest: an
// unchecked function, in an engine that counts no fuel. And the mining game, beside its native
// build.
#include "harness/bench.h"

#include "base/file.h"
#include "logic/wasmtime.h"
#include "net/caller.h"

#include <karst/karst.h>
#include <karst/logic.h>

#include <string.h>

KARST_API const karst_guest caller;
KARST_API const karst_guest mine_logic;

enum { ROUNDS = 21, MINERS = 64, MINING_TICKS = 30 };

// The peer ----------------------------------------------------------------------------------------

typedef struct bare {
    karst_wasmtime api;
    wasm_engine *engine;
    wasm_module *module;
    wasm_linker *linker;
    wasm_store *store;
    wasm_extern run;
} bare;

static wasm_trap *do_nothing(void *user, void *from, wasm_slot *slots, size_t count) {
    (void)user, (void)from, (void)slots, (void)count;
    return NULL;
}

static void open_bare(bare *peer) {
    const karst_wasmtime *api = &peer->api;
    karst_heap heap;
    karst_bytes file = {0};
    karst_heap_init(&heap, NULL);
    BENCH_OK(karst_file_read(&heap, KARST_GUESTS "/empty_caller.wasm", 1 << 20, &file));
    peer->engine = api->engine_new_with_config(api->config_new());
    BENCH_OK(karst_wasmtime_check(
        api, api->module_new(peer->engine, file.items, file.count, &peer->module), NULL));
    ARRAY_RELEASE(&heap, &file);
    peer->linker = api->linker_new(peer->engine);
    BENCH_OK(karst_wasmtime_define(api, peer->linker, "empty", "", "", do_nothing, NULL));
    peer->store = api->store_new(peer->engine, NULL, NULL);
    wasm_context *context = api->store_context(peer->store);
    wasm_handle instance;
    wasm_trap *trap = NULL;
    wasm_error *error =
        api->linker_instantiate(peer->linker, context, peer->module, &instance, &trap);
    BENCH_OK(karst_wasmtime_check(api, error, trap));
    BENCH_CHECK(api->instance_export_get(context, &instance, "run", 3, &peer->run), "no `run`");
}

static void close_bare(bare *peer) {
    peer->api.store_delete(peer->store);
    peer->api.linker_delete(peer->linker);
    peer->api.module_delete(peer->module);
    peer->api.engine_delete(peer->engine);
}

static double bare_round(void *context, int index) {
    (void)index;
    bare *peer = context;
    wasm_trap *trap = NULL;
    double start = bench_now();
    wasm_error *error = peer->api.func_call(peer->api.store_context(peer->store), &peer->run.of,
                                            NULL, 0, NULL, 0, &trap);
    double seconds = bench_now() - start;
    BENCH_OK(karst_wasmtime_check(&peer->api, error, trap));
    return seconds;
}

// Karst -------------------------------------------------------------------------------------------

typedef struct side {
    karst_world *world;
    karst_logic *logic;
} side;

static side open_side(const karst_guest *guest, const char *path) {
    karst_world_desc cave = karst_world_defaults();
    cave.generator = &karst_cave_generator;
    cave.seed = 1;
    cave.workers = 0;
    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = guest;
    desc.path = path;
    desc.fuel *= 5; // The caller makes more calls than a tick is meant to.
    side made;
    BENCH_OK(karst_world_create(&cave, &made.world));
    BENCH_OK(karst_world_load(made.world, (karst_box){{0, 0, 0}, {512, EDGE, 512}}, NULL));
    BENCH_OK(karst_logic_create(made.world, &desc, &made.logic));
    return made;
}

static void close_side(side *open) {
    karst_logic_destroy(open->logic);
    karst_world_destroy(open->world);
}

static uint64_t sum_sent(karst_logic *logic) {
    const karst_logic_event *event = karst_logic_event_at(logic, 0);
    BENCH_CHECK(event && event->kind == KARST_LOGIC_MESSAGE, "the caller sent no sum");
    uint64_t sum;
    memcpy(&sum, event->text, sizeof sum);
    return sum;
}

typedef struct errand {
    side *module, *native;
    int kind;
    double native_seconds[ROUNDS];
} errand;

static double errand_round(void *context, int index) {
    errand *run = context;
    uint64_t now = (uint64_t)index * ERRANDS + run->kind;
    double start = bench_now();
    BENCH_OK(karst_logic_tick(run->module->logic, now));
    double seconds = bench_now() - start;
    BENCH_OK(karst_logic_tick(run->native->logic, now));
    run->native_seconds[index] = bench_now() - start - seconds;
    BENCH_CHECK(sum_sent(run->module->logic) == sum_sent(run->native->logic),
                "the module and its native build disagree");
    return seconds;
}

static void time_calls(bare *peer) {
    side module = open_side(NULL, KARST_GUESTS "/caller.wasm");
    side native = open_side(&caller, NULL);
    errand errands[ERRANDS];
    bench_contender sides[ERRANDS + 1] = {[ERRANDS] = {.round = bare_round, .context = peer}};
    for (int kind = 0; kind < ERRANDS; kind++) {
        errands[kind] = (errand){&module, &native, kind, {0}};
        sides[kind] = (bench_contender){.round = errand_round, .context = &errands[kind]};
    }
    bench_alternate(sides, COUNT_OF(sides), ROUNDS);
    double empty = sides[ERRANDS].seconds;
    bench_row("empty wasmtime call", empty * 1e9 / CALLS, "ns", bench_no_target());
    static const char *const names[ERRANDS][2] = {
        {"host call, random number", "random number over an empty call"},
        {"host call, next voxel", "next voxel over an empty call"},
        {"host call, scattered voxel", "scattered voxel over an empty call"}};
    for (int kind = 0; kind < ERRANDS; kind++) {
        bench_row(names[kind][0], sides[kind].seconds * 1e9 / CALLS, "ns", bench_at_most(150));
        bench_row(names[kind][1], sides[kind].seconds / empty, "x", bench_at_most(3));
    }
    bench_row("scattered voxel, native guest",
              bench_median(errands[ERRAND_SCATTERED].native_seconds, ROUNDS) * 1e9 / CALLS, "ns",
              bench_no_target());
    close_side(&module);
    close_side(&native);
}

// Each miner digs in every tick, along a shaft of their own.
static double mining_round(void *context, int index) {
    karst_logic *logic = ((side *)context)->logic;
    size_t digs = 0;
    double start = bench_now();
    for (int tick = index * MINING_TICKS; tick < (index + 1) * MINING_TICKS; tick++) {
        for (int32_t miner = 0; miner < MINERS; miner++) {
            karst_op dig =
                karst_carve_sphere(karst_voxel_centre(8 + miner % 8 * 64 + tick / 110 * 8,
                                                      8 + tick % 110, 32 + miner / 8 * 64),
                                   KARST_VOXELS(4));
            char name = (char)('0' + miner);
            karst_logic_input input = {.size = sizeof input,
                                       .kind = tick ? KARST_GUEST_REQUEST : KARST_GUEST_JOINED,
                                       .player = miner + 1,
                                       .op = &dig,
                                       .bytes = &name,
                                       .byte_count = tick == 0};
            BENCH_OK(karst_logic_push(logic, &input));
        }
        BENCH_OK(karst_logic_tick(logic, tick));
        const karst_logic_event *event;
        for (size_t n = 0; (event = karst_logic_event_at(logic, n)); n++) {
            digs += event->kind == KARST_LOGIC_APPLIED;
        }
    }
    double seconds = bench_now() - start;
    BENCH_CHECK(digs == (size_t)MINERS * (MINING_TICKS - (index == 0)), "digs were refused");
    return seconds / MINING_TICKS;
}

static void time_mining(void) {
    side module = open_side(NULL, KARST_GUESTS "/mine.wasm");
    side native = open_side(&mine_logic, NULL);
    bench_contender sides[] = {{.round = mining_round, .context = &module},
                               {.round = mining_round, .context = &native}};
    bench_alternate(sides, COUNT_OF(sides), ROUNDS);
    BENCH_CHECK(karst_world_hash(module.world) == karst_world_hash(native.world),
                "the module and its native build dug different worlds");
    bench_row("mining tick of 64 digs, module", sides[0].seconds * 1e6, "us", bench_no_target());
    bench_row("over its native build", sides[0].seconds / sides[1].seconds, "x", bench_no_target());
    bench_row("its fuel", (double)karst_logic_fuel_used(module.logic) / 1e6, "million",
              bench_no_target());
    close_side(&module);
    close_side(&native);
}

BENCH_TOPIC(logic) {
    bare peer = {0};
    if (karst_wasmtime_load(NULL, &peer.api) != KARST_OK) {
        bench_note("%s", karst_last_error());
        return;
    }
    open_bare(&peer);
    time_calls(&peer);
    close_bare(&peer);
    time_mining();
}
