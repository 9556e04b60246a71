// What a game's logic is written against. It needs no C library, and one source compiles both
// natively and to a WebAssembly module. karst/logic.h runs either.
//
// A guest keeps all that it remembers in one struct, and has two functions:
//
//     static void start(karst_host *host, my_game *game, uint64_t seed);
//     static void tick(karst_host *host, my_game *game, uint64_t now);
//     KARST_GUEST(my_logic, my_game, start, tick);
//
// The calls below may be made only from those. Queries load what they need, and see the world
// without this tick's ops. Ops, messages and saved state take effect when the tick ends, and not at
// all if it traps. Every call costs fuel. A call that traps does not return, and natively it leaves
// by longjmp().
#ifndef KARST_GUEST_H
#define KARST_GUEST_H

#include <karst/edit.h>

#define KARST_GUEST_INTERFACE 1         // Of this header. Every 1.x release has the same.
#define KARST_GUEST_MAX_MESSAGE 16384   // Bytes, in or out.
#define KARST_GUEST_MAX_UNRELIABLE 1024 // Bytes of a message that may be lost.
#define KARST_GUEST_MAX_LINE 256        // Bytes of a line of the log. The rest is cut off.
#define KARST_GUEST_MAX_STATE (1 << 20) // Bytes in the save.
#define KARST_GUEST_EVERYONE 0          // No player has this number.

#ifdef __wasm__
#define KARST_HOST_CALL(name) __attribute__((import_module("karst"), import_name(#name)))
#else
#define KARST_HOST_CALL(name) KARST_API
#endif

// What a guest makes its calls through. It is valid only in `start` and `tick`.
typedef struct karst_host karst_host;

// A karst_op without pointers, in which 0 stands for each default. It can be no field or prefab. It
// will not grow, but later options will take their room from `reserved`.
typedef struct karst_guest_op {
    uint64_t tag;   // Unless it is 0, the op's outcome comes back as an input with this tag.
    uint32_t shape; // A karst_shape.
    uint32_t mode;  // A karst_mode.
    uint32_t material;
    uint32_t power;
    karst_point a, b;
    karst_fixed radius;
    karst_ray ray;
    karst_fixed depth, energy, blend, strength;
    karst_point plane_point;
    karst_int3 plane_normal;
    uint32_t is_literal;  // Unless it is 0, a power or a strength of 0 is 0. A request's op has it.
    uint64_t reserved[4]; // Leave it zero.
} karst_guest_op;

typedef enum karst_guest_input_kind {
    KARST_GUEST_JOINED, // Its bytes are the player's name. After a restart all join again.
    KARST_GUEST_LEFT,
    KARST_GUEST_MESSAGE,
    KARST_GUEST_REQUEST, // The player asks for `op`. It is refused unless an op is made for it.
    KARST_GUEST_OUTCOME, // Of an op with a tag. Its bytes are an array of karst_guest_yield.
} karst_guest_input_kind;

// Something that has happened to the game. It will not grow, except into `reserved`.
typedef struct karst_guest_input {
    uint32_t kind; // A karst_guest_input_kind.
    // For an outcome, the player whose input caused the op. That is 0 if there was none, or if the
    // world has been opened again since.
    uint32_t player;
    uint32_t byte_count;
    uint32_t result;      // Of an outcome: a karst_result.
    uint64_t tag;         // Of an outcome.
    uint64_t identity;    // Of one who joins: what the game knows them by.
    karst_point position; // The player's, but not for an outcome.
    karst_guest_op op;
    uint64_t reserved[3];
} karst_guest_input;

// The voxels of one material that an op took away, and put in. This struct will not grow.
typedef struct karst_guest_yield {
    uint64_t removed, added;
    uint64_t material;
} karst_guest_yield;

// Inputs and outputs ------------------------------------------------------------------------------

// Takes the next input, and as many of its bytes as fit. It is the cause of the ops that follow.
// False if there is none. Once calls have used half of the tick's fuel it is false too: the
// remaining requests are refused, and other inputs wait. Otherwise a tick drops those it leaves.
KARST_HOST_CALL(next_input)
bool karst_host_next_input(karst_host *host, karst_guest_input *input, void *bytes,
                           uint32_t capacity);

// Checks an op, and queues it. A tool's ray is cast now: KARST_ERROR_NOT_FOUND if it misses.
KARST_HOST_CALL(apply) karst_result karst_host_apply(karst_host *host, const karst_guest_op *op);

// Sends a message to one player, or to KARST_GUEST_EVERYONE. One that is too long traps.
KARST_HOST_CALL(send)
void karst_host_send(karst_host *host, uint32_t player, const void *bytes, uint32_t size,
                     bool is_reliable);

// Writes a line of UTF-8 to the host's log. Lines past the log's allowance are dropped.
KARST_HOST_CALL(log) void karst_host_log(karst_host *host, const char *text, uint32_t size);

// Traps, and gives the reason.
KARST_HOST_CALL(fail) void karst_host_fail(karst_host *host, const char *text, uint32_t size);

// The next of a run of numbers that follows from the seed and the tick alone.
KARST_HOST_CALL(random) uint64_t karst_host_random(karst_host *host);

// Replaces the state that is kept with the world. It is saved together with the tick's ops. Too
// much traps.
KARST_HOST_CALL(save) void karst_host_save(karst_host *host, const void *bytes, uint32_t size);

// Copies as much as fits of the state that earlier ticks saved, and gives its whole size.
KARST_HOST_CALL(load) uint32_t karst_host_load(karst_host *host, void *bytes, uint32_t capacity);

// Queries -----------------------------------------------------------------------------------------
//
// They are as in karst/world.h, karst/liquid.h and karst/sim.h. After a failure the answer is zero.

// Ids may differ when a world is opened again, so find them at the start, and save none.
KARST_HOST_CALL(find_material)
karst_result karst_host_find_material(karst_host *host, const char *name, uint32_t size,
                                      karst_material *material);

// The material of one voxel.
KARST_HOST_CALL(get)
karst_result karst_host_get(karst_host *host, const karst_int3 *voxel, karst_material *material);

// How full a voxel is: 0 for air, and KARST_LIQUID_FULL for all that is not liquid.
KARST_HOST_CALL(get_fill)
karst_result karst_host_get_fill(karst_host *host, const karst_int3 *voxel, uint8_t *fill);

// The ray's reach is at most KARST_MAX_OP_SIZE voxels. It never ends as KARST_RAY_UNLOADED.
KARST_HOST_CALL(cast)
karst_result karst_host_cast(karst_host *host, const karst_ray *ray, karst_hit *hit);

// The same through liquids, as a tool's ray goes.
KARST_HOST_CALL(aim)
karst_result karst_host_aim(karst_host *host, const karst_ray *ray, karst_hit *hit);

// The voxels of one material in a box.
KARST_HOST_CALL(count)
karst_result karst_host_count(karst_host *host, const karst_box *box, uint32_t material,
                              uint64_t *count);

// Sums a liquid's levels in a box. Any other material gets 0.
KARST_HOST_CALL(measure)
karst_result karst_host_measure(karst_host *host, const karst_box *box, uint32_t liquid,
                                uint64_t *volume);

// Whether a voxel reaches an anchor.
KARST_HOST_CALL(is_supported)
karst_result karst_host_is_supported(karst_host *host, const karst_int3 *voxel, bool *is_supported);

// The two arguments for a string literal: karst_host_log(host, KARST_TEXT("hello")).
#define KARST_TEXT(literal) "" literal, (uint32_t)sizeof(literal) - 1

// Declaring a guest -------------------------------------------------------------------------------

// What KARST_GUEST() defines in a native build. This struct will not grow.
typedef struct karst_guest {
    uint32_t interface_version;
    size_t state_bytes;
    void (*start)(karst_host *host, void *state, uint64_t seed);
    void (*tick)(karst_host *host, void *state, uint64_t now);
} karst_guest;

// The state is all zero when `start` is called. That happens before the first tick, on its fuel,
// and again after a trap.
// NOLINTBEGIN(bugprone-macro-parentheses): `state_type` is a type.
#ifdef __wasm__
#define KARST_GUEST(name, state_type, start, tick)                                                 \
    static state_type name;                                                                        \
    __attribute__((export_name("karst_interface"))) uint32_t name##_interface(void) {              \
        return KARST_GUEST_INTERFACE;                                                              \
    }                                                                                              \
    __attribute__((export_name("karst_start"))) void name##_start(uint64_t karst_seed_) {          \
        start(NULL, &name, karst_seed_);                                                           \
    }                                                                                              \
    __attribute__((export_name("karst_tick"))) void name##_tick(uint64_t karst_now_) {             \
        tick(NULL, &name, karst_now_);                                                             \
    }                                                                                              \
    typedef state_type name##_state
#else
#define KARST_GUEST(name, state_type, start, tick)                                                 \
    static void name##_start(karst_host *karst_host_, void *karst_state_, uint64_t karst_seed_) {  \
        start(karst_host_, (state_type *)karst_state_, karst_seed_);                               \
    }                                                                                              \
    static void name##_tick(karst_host *karst_host_, void *karst_state_, uint64_t karst_now_) {    \
        tick(karst_host_, (state_type *)karst_state_, karst_now_);                                 \
    }                                                                                              \
    KARST_API const karst_guest name;                                                              \
    const karst_guest name = {KARST_GUEST_INTERFACE, sizeof(state_type), name##_start, name##_tick}
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
