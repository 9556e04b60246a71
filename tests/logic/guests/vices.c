// Guests that each go past one limit, which VICE names. They grant every request, but one to paint
// brings out the vice, after its op and a message have been queued.
#include <karst/guest.h>

typedef struct state {
    uint32_t ticks;
} state;

static volatile uint32_t zero;

static void endless_loop(karst_host *host) {
    (void)host;
    while (zero == 0) {
    }
}

// Few instructions, and much work for each.
static void endless_fill(karst_host *host) {
    (void)host;
    char *fresh = (char *)(__builtin_wasm_memory_grow(0, 512) << 16);
    while (zero == 0) {
        __builtin_memset(fresh, (int)zero, 512 << 16);
    }
}

static void endless_calls(karst_host *host) {
    while (zero == 0) {
        karst_host_random(host);
    }
}

static void endless_recursion(karst_host *host) {
    if (zero == 0) {
        endless_recursion(host);
    }
    zero = 0;
}

// Logs the last address that it was given, and uses the next.
static void memory_hog(karst_host *host) {
    while (__builtin_wasm_memory_grow(0, 1) != SIZE_MAX) {
    }
    size_t end = __builtin_wasm_memory_size(0) << 16;
    karst_host_log(host, end == 64 << 20 ? "64 MiB" : "other ", 6);
    *(volatile char *)end = 1;
}

static void log_flood(karst_host *host) {
    while (zero == 0) {
        karst_host_log(host, KARST_TEXT("all work and no play\x1B[2J"));
    }
}

static void message_flood(karst_host *host) {
    while (zero == 0) {
        karst_host_send(host, KARST_GUEST_EVERYONE, KARST_TEXT("again"), true);
    }
}

static void wild_pointer(karst_host *host) {
    (void)host;
    *(volatile uint32_t *)0xFFFFFF00 = 1;
}

// Its end wraps round to a small address.
static void wild_argument(karst_host *host) {
    karst_host_save(host, (const void *)0xFFFFFFF0, 32);
}

static void wild_answer(karst_host *host) {
    karst_ray ray = {.direction = {1, 0, 0}};
    karst_host_cast(host, &ray, (karst_hit *)((__builtin_wasm_memory_size(0) << 16) - 8));
}

static void huge_count(karst_host *host) {
    karst_box box = {{0, 0, 0}, {1024, 1024, 1024}};
    uint64_t count;
    karst_host_count(host, &box, KARST_AIR, &count);
}

static void huge_op(karst_host *host) {
    karst_host_apply(host, &(karst_guest_op){.radius = KARST_VOXELS(1000)});
}

// It does not trap, but sends the bits of NaNs that processors make in different ways.
static void nan_bits(karst_host *host) {
    typedef union word {
        uint32_t bits;
        float number;
    } word;
    word payload = {.bits = 0xFFC12345 + zero};
    float nothing = (float)zero;
    word made[3] = {{.number = nothing / nothing},
                    {.number = __builtin_sqrtf(nothing - 1)},
                    {.number = payload.number + nothing}};
    karst_host_send(host, KARST_GUEST_EVERYONE, made, sizeof made, true);
}

static void start(karst_host *host, state *game, uint64_t seed) {
    (void)seed;
    karst_host_log(host, game->ticks == 0 ? "fresh" : "stale", 5);
}

static void tick(karst_host *host, state *game, uint64_t now) {
    (void)now;
    game->ticks++;
    for (karst_guest_input input; karst_host_next_input(host, &input, NULL, 0);) {
        if (input.kind == KARST_GUEST_REQUEST) {
            karst_host_apply(host, &input.op);
            karst_host_send(host, input.player, KARST_TEXT("granted"), true);
            if (input.op.mode == KARST_PAINT) {
                VICE(host);
            }
        }
    }
}

KARST_GUEST(vices, state, start, tick);
