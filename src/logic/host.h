// What a guest's calls work on: its fuel, its mail, and all that a tick has asked for so far.
//
// Nothing here reaches the world or the game before the guest has returned. A call holds nothing of
// its own while it may trap, so that a native guest can be left by a jump.
#ifndef KARST_LOGIC_HOST_H
#define KARST_LOGIC_HOST_H

#include "logic/mail.h"
#include "world/world.h"

#include <setjmp.h>

// In fuel, of which a unit stands for about a nanosecond. docs/logic.md lists these. No price may
// depend on what is in memory, or the same inputs could trap in one run and not in another.
enum {
    PRICE_CALL = 32,
    PRICE_FAILURE = 1000, // Of a call that returns one.
    PRICE_BYTE = 1,       // That is copied in or out.
    PRICE_MESSAGE = 500,  // For each player who gets it, like the next.
    PRICE_MESSAGE_BYTE = 16,
    PRICE_LOG_BYTE = 64,
    PRICE_OP_BYTE = 32,
    PRICE_OP_BRICK = 256,     // Of its bounds.
    PRICE_MOULD_BRICK = 8192, // The same for one that reads around each voxel.
    PRICE_REACH_BRICK = 64,   // The same for a blast.
    PRICE_BLAST_BRICK = 1024, // Of the box around the air that its energy pays for.
    PRICE_COUNT_BRICK = 64,
    PRICE_MEASURE_BRICK = 256,
    PRICE_RAY_STEP = 32,
    PRICE_SUPPORT_CELL = 256,
    PRICE_CHUNK = 20000, // The first time in a tick, as it may have to be made.
};

typedef struct karst_module karst_module;

typedef struct karst_queued_op {
    karst_op op;
    uint64_t tag, cause;
    uint32_t player;
} karst_queued_op;

typedef struct karst_shortcut {
    const karst_chunk *chunk; // Or NULL.
    karst_int3 place;
} karst_shortcut;

struct karst_host {
    karst_heap *heap;
    karst_world *world;
    karst_module *module; // NULL for a native guest.
    jmp_buf *escape;      // Set while a native guest runs.
    bool has_trapped;
    char reason[ERROR_MESSAGE_SIZE];

    // A module's engine holds the fuel, and is slow to ask. So the host keeps a slate, and settles
    // it only when `work` passes `credit`.
    uint64_t fuel, work, settled, credit;
    uint64_t random;

    karst_mailbox outcomes, inbox; // Taken in this order.
    karst_letter *cause;           // Of the next op, or NULL.
    bool is_rationed;              // The guest was kept from inputs that it asked for.
    size_t players;

    ARRAY(karst_queued_op) ops;
    karst_outbox outbox;
    uint64_t log_allowance;
    bool drops_lines;
    karst_bytes state, next_state;
    bool has_next_state;

    // The chunks that this tick has paid for. Each is claimed, and retained as it then was.
    karst_map chunks;
    karst_claims claims;
    karst_shortcut shortcuts[64]; // To some of those, by the low bits of their places.
    ARRAY(uint64_t) counts;
};

// Fields and prefabs stay on the host's side.
static inline bool shape_can_cross(uint32_t shape) {
    return shape != KARST_SHAPE_FIELD && shape != KARST_SHAPE_PREFAB;
}

// These go round a run of the guest.
void karst_host_begin(karst_host *host, uint64_t random);
void karst_host_end(karst_host *host);

// Traps, with the thread's last error as the reason. For a native guest it does not return.
void karst_host_trap(karst_host *host);

// Takes the work on the slate out of the fuel. False if that traps.
bool karst_host_settle(karst_host *host);

// False if it traps.
static inline bool host_pay(karst_host *host, uint64_t price) {
    host->work += price;
    return host->work <= host->credit || karst_host_settle(host);
}

// Traps unless `result` is KARST_OK.
static inline bool host_accepts(karst_host *host, karst_result result) {
    if (result != KARST_OK) {
        karst_host_trap(host);
    }
    return result == KARST_OK;
}

// The same as host_pay() for any count, as a result for TRY.
static inline karst_result host_charge(karst_host *host, uint64_t count, uint32_t price) {
    return host_pay(host, MIN(count, KARST_MAX_FUEL + 1) * price) ? KARST_OK : KARST_ERROR_LIMIT;
}

// Ends a call that tells the guest of a failure. Want of memory traps, as it may not recur.
static inline karst_result host_answer(karst_host *host, karst_result result) {
    if (result != KARST_OK &&
        host_accepts(host, result == KARST_ERROR_MEMORY ? result : KARST_OK)) {
        host_pay(host, PRICE_FAILURE);
    }
    return result;
}

static inline karst_shortcut *host_shortcut(karst_host *host, karst_int3 place) {
    return &host->shortcuts[(place.x & 3) | (place.y & 3) << 2 | (place.z & 3) << 4];
}

karst_result karst_host_get_anywhere(karst_host *host, const karst_int3 *voxel,
                                     karst_material *material);

// karst_host_get(). The usual case makes no call, so it reads the coordinates one by one, as the
// guest has just written them. A wider load would stall.
static inline karst_result host_get(karst_host *host, const karst_int3 *voxel,
                                    karst_material *material) {
    karst_int3 place = int3_shift_down(*voxel, CHUNK_SHIFT);
    const karst_shortcut *shortcut = host_shortcut(host, place);
    if (!shortcut->chunk || !int3_equal(shortcut->place, place) ||
        host->work + PRICE_CALL > host->credit) {
        return karst_host_get_anywhere(host, voxel, material);
    }
    host->work += PRICE_CALL;
    *material = chunk_get(shortcut->chunk, *voxel);
    return KARST_OK;
}

// Pays for the bricks of a box of voxels at a price, and for its chunks, and then loads those.
karst_result karst_host_cover(karst_host *host, karst_box box, uint32_t brick_price);

// Casts a ray, loading what it needs, and pays for its way.
karst_result karst_host_follow_ray(karst_host *host, karst_caster cast, karst_ray ray,
                                   karst_hit *hit);

#endif
