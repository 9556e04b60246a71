// Running a game's logic on a world: natively, or as a sandboxed WebAssembly module. The library is
// karst::logic, and karst/guest.h is the other side.
//
// Give karst_logic_rules() to a server, or without one push inputs and run ticks. Then read the
// events. One thread at a time for each karst_logic.
#ifndef KARST_LOGIC_H
#define KARST_LOGIC_H

#include <karst/guest.h>
#include <karst/net.h>

#define KARST_MAX_RESTARTS 8              // The trap after these stops the logic for good.
#define KARST_MAX_MODULE_BYTES (16 << 20) // Of a module's file.
#define KARST_MAX_CODE_BYTES (4 << 20)    // Of all of a module's functions.
// Of one. The squares of all their sizes may add up to the square of this.
#define KARST_MAX_FUNCTION_BYTES (128 << 10)
#define KARST_MAX_WAITING_INPUTS (4 << 20) // In bytes, of which each takes about 260 and its own.
#define KARST_MAX_FUEL ((uint64_t)1 << 40)

// A guest that runs on one world.
typedef struct karst_logic karst_logic;

typedef struct karst_logic_desc {
    uint32_t size;
    // Give one of these three: a native guest, which must outlast the logic; the path of a module,
    // in UTF-8; or a module's bytes, which are needed only for the call.
    const karst_guest *guest;
    const char *path;
    const void *module;
    size_t module_bytes;

    uint64_t seed; // For the guest's start and its random numbers, together with the world's.
    // For each tick. A module's instruction costs about 1, and docs/logic.md has the prices of the
    // host's work. A native guest pays only for that. 20 million by default.
    uint64_t fuel;
    size_t memory_bytes; // The most that a module may have. 64 MiB by default.
    // What the log's allowance gains each tick, up to 64 times as much. 256 by default.
    uint32_t log_bytes;
    // The path of wasmtime's C library. By default it is the one that the environment variable
    // KARST_WASMTIME names, or else is looked for beside the program and then where the system
    // keeps its libraries. Once loaded, it stays until the program ends.
    const char *wasmtime;
    const karst_allocator *allocator; // Optional. Copied. wasmtime does not use it.
} karst_logic_desc;

KARST_API void karst_logic_init(karst_logic_desc *desc, size_t size);

static inline karst_logic_desc karst_logic_defaults(void) {
    karst_logic_desc desc;
    karst_logic_init(&desc, sizeof desc);
    return desc;
}

// Compiles and checks a module, but changes nothing until the first tick. The caller owns the
// logic, and destroys it before the world. A world has one at a time, which keeps the blobs whose
// names start with "karst.logic.". KARST_ERROR_UNSUPPORTED if a module finds no wasmtime.
KARST_API karst_result karst_logic_create(karst_world *world, const karst_logic_desc *desc,
                                          karst_logic **logic);
KARST_API void karst_logic_destroy(karst_logic *logic);

// For karst_server_desc.rules. Each tick of that server then hands the logic its inputs and runs
// it; the logic decides on every request, and its messages go to the players. The logic owns the
// rules, serves one server in its life, and must outlive that.
KARST_API const karst_rules *karst_logic_rules(karst_logic *logic);

typedef struct karst_logic_input {
    uint32_t size;
    karst_guest_input_kind kind; // Any but KARST_GUEST_OUTCOME.
    uint32_t player;             // Not 0.
    uint64_t id;                 // The caller's own, which events give as their cause.
    uint64_t identity;           // Of one who joins.
    karst_point position;
    const karst_op *op; // Of a request.
    const void *bytes;  // The name of one who joins, or a message.
    size_t byte_count;
} karst_logic_input;

// Copies an input for a coming tick. KARST_ERROR_LIMIT if too many wait, though a player can always
// join and leave.
KARST_API karst_result karst_logic_push(karst_logic *logic, const karst_logic_input *input);

// Runs the guest, and then applies its ops to the world. `now` is its only clock. Each request that
// was waiting leads to ops or is refused. The ops and the guest's state reach the disk together.
//
// A trap is an event, and no failure. Nothing of that tick is applied or sent, its requests are
// refused, and the next tick starts the guest afresh.
KARST_API karst_result karst_logic_tick(karst_logic *logic, uint64_t now);

typedef enum karst_logic_event_kind {
    KARST_LOGIC_APPLIED, // An op is in the log, at `sequence`.
    KARST_LOGIC_REFUSED, // A request has led to no op, for the reason in `text`.
    KARST_LOGIC_MESSAGE, // For `player`, who may be KARST_GUEST_EVERYONE.
    KARST_LOGIC_LOG,
    KARST_LOGIC_TRAPPED, // For the reason in `text`. The guest will be restarted.
    KARST_LOGIC_STOPPED, // The same, but it will not, and all requests are refused from now on.
} karst_logic_event_kind;

typedef struct karst_logic_event {
    uint32_t size;
    karst_logic_event_kind kind;
    // For an op or a refusal, the player and the id of the input that caused it, or 0.
    uint32_t player;
    uint64_t cause;
    uint64_t sequence;
    bool is_reliable;
    // A message's bytes, or else a line of printable UTF-8. A NUL follows, and the logic owns them.
    const char *text;
    size_t byte_count;
} karst_logic_event;

// An event of the latest tick, in order, or NULL past the last. It lasts until the next tick.
KARST_API const karst_logic_event *karst_logic_event_at(const karst_logic *logic, size_t index);

// The fuel that the last tick used.
KARST_API uint64_t karst_logic_fuel_used(const karst_logic *logic);

#endif
