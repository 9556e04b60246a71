// Levelling pools. Nothing here depends on the order of the wells or on which way the axes point,
// but for the last tie in rank_of(), so mirrored scenes flow alike.
#include "sim/liquid/pools.h"

#include "base/error.h"

#include <stdlib.h>

enum {
    LEVELLING_TICKS = 64,
    SLOWEST_STEP = 4, // Fill units a tick, by which the ends of a pool's range close in.
    TOP_SPEED = 2,    // Voxels a tick, through the narrows between high and low.
    HEADROOM = 8 * KARST_LIQUID_FULL, // A surface rises by less, and sees no farther ceiling.
    // A pool that the budget cut short is level within this. Or else one dig would lower a whole
    // sea.
    SEA_TOLERANCE = 32,
    NO_POOL = 0,
};

void karst_pools_release(karst_pools *pools, karst_heap *heap) {
    ARRAY_RELEASE(heap, &pools->list);
    ARRAY_RELEASE(heap, &pools->of_well);
    ARRAY_RELEASE(heap, &pools->members);
    ARRAY_RELEASE(heap, &pools->ranks);
}

// Gathering ---------------------------------------------------------------------------------------

static ALWAYS_INLINE uint32_t root_of(uint32_t *parents, uint32_t well) {
    while (parents[well] != well) {
        well = parents[well] = parents[parents[well]];
    }
    return well;
}

// Leaves each well with a parent in its pool that does not come after it.
static void join_wells(const karst_wells *wells, uint32_t *parents) {
    for (uint32_t i = 0; i < wells->list.count; i++) {
        parents[i] = i;
    }
    for (size_t i = 0; i < wells->sides.count; i++) {
        karst_side side = wells->sides.items[i];
        const karst_well *a = &wells->list.items[side.a], *b = &wells->list.items[side.b];
        if (a->stands && b->stands && wells_contact(a, b) > 0) {
            uint32_t first = root_of(parents, side.a), second = root_of(parents, side.b);
            parents[MAX(first, second)] = MIN(first, second);
        }
    }
}

static ALWAYS_INLINE void add_well(karst_pool *pool, const karst_well *well) {
    pool->count++;
    pool->sum += well->surface;
    pool->lowest = well->surface < well->ceiling ? MIN(pool->lowest, well->surface) : pool->lowest;
    pool->highest = MAX(pool->highest, well->surface);
    pool->west = MIN(pool->west, well->x);
    pool->east = MAX(pool->east, well->x);
    pool->north = MIN(pool->north, well->z);
    pool->south = MAX(pool->south, well->z);
    pool->is_frontier |= well->is_frontier;
}

static karst_result gather(karst_pools *pools, const karst_wells *wells, karst_heap *heap) {
    static const karst_pool empty = {.lowest = INT32_MAX,
                                     .highest = INT32_MIN,
                                     .west = INT32_MAX,
                                     .east = INT32_MIN,
                                     .north = INT32_MAX,
                                     .south = INT32_MIN};
    uint32_t *of_well = pools->of_well.items;
    join_wells(wells, of_well);
    TRY(ARRAY_RESERVE(heap, &pools->list, 1));
    pools->list.items[NO_POOL] = empty;
    pools->list.count = 1;
    for (uint32_t i = 0; i < wells->list.count; i++) {
        if (!wells->list.items[i].stands) {
            of_well[i] = NO_POOL;
            continue;
        }
        if (of_well[i] == i) {
            TRY(ARRAY_RESERVE(heap, &pools->list, pools->list.count + 1));
            of_well[i] = (uint32_t)pools->list.count;
            pools->list.items[pools->list.count++] = empty;
        } else {
            of_well[i] = of_well[of_well[i]];
        }
        add_well(&pools->list.items[of_well[i]], &wells->list.items[i]);
    }
    return KARST_OK;
}

// Says which pools move, and lists their members. False if none does.
static bool list_members(karst_pools *pools, const karst_wells *wells) {
    uint32_t total = 0;
    for (size_t i = 1; i < pools->list.count; i++) {
        karst_pool *pool = &pools->list.items[i];
        int64_t range = (int64_t)pool->highest - pool->lowest;
        if (range > (pool->is_frontier ? SEA_TOLERANCE : 1)) {
            pool->ticks = (int32_t)MIN(MAX(range / SLOWEST_STEP, 1), LEVELLING_TICKS);
            total += pool->count;
            pool->first = total;
        }
    }
    for (uint32_t i = (uint32_t)wells->list.count; total != 0 && i-- > 0;) {
        karst_pool *pool = &pools->list.items[pools->of_well.items[i]];
        if (pool->ticks != 0) {
            pools->members.items[--pool->first] = i;
        }
    }
    return total != 0;
}

// The level ---------------------------------------------------------------------------------------

static ALWAYS_INLINE int32_t seen_ceiling(const karst_well *well) {
    return well->ceiling - well->surface >= HEADROOM ? INT32_MAX : well->ceiling;
}

// Where a well's surface would be in a pool at some level.
static ALWAYS_INLINE int32_t surface_at(const karst_well *well, int32_t level) {
    return MIN(MAX(level, well->floor), seen_ceiling(well));
}

// The highest level up to which a pool's liquid fills its wells. The mean is that, unless it meets
// a floor or a ceiling; Newton's method then takes over, and at last bisection.
static int32_t find_level(const karst_pool *pool, const karst_well *wells,
                          const uint32_t *members) {
    enum { NEWTON_STEPS = 6 };
    int64_t low = pool->lowest, high = pool->highest;
    int64_t level = low + (pool->sum - low * pool->count) / pool->count;
    for (int step = 0; low < high; step++) {
        level = step < NEWTON_STEPS ? MIN(MAX(level, low), high) : low + (high - low) / 2;
        int64_t left = pool->sum, area = 0;
        for (uint32_t i = 0; i < pool->count; i++) {
            const karst_well *well = &wells[members[i]];
            left -= surface_at(well, (int32_t)level);
            area += level >= well->floor && level < seen_ceiling(well);
        }
        if (left >= 0 && left < area) {
            return (int32_t)level;
        }
        low = left >= 0 ? level + 1 : low;
        high = left >= 0 ? high : level - 1;
        area = MAX(area, 1);
        level += (left >= 0 ? left : left - area + 1) / area;
    }
    return (int32_t)low;
}

// Twice a well's offset from the middle of its pool.
static ALWAYS_INLINE int32_t offset_x(const karst_pool *pool, const karst_well *well) {
    return (well->x - pool->west) - (pool->east - well->x);
}

static ALWAYS_INLINE int32_t offset_z(const karst_pool *pool, const karst_well *well) {
    return (well->z - pool->north) - (pool->south - well->z);
}

// Sets each well's change to how far it is from the level. At rest the surfaces are at that or one
// unit higher, and those that are there already take part only if no others could.
static void weigh(karst_pool *pool, karst_well *wells, const uint32_t *members) {
    int32_t level = find_level(pool, wells, members);
    int32_t upper = pool->highest > level + 1 ? level + 1 : level;
    int32_t lower = pool->lowest < level ? level : level + 1;
    int32_t most = (HEADROOM - 1) * pool->ticks;
    uint64_t excess = 0, lack = 0;
    int64_t lean_x = 0, lean_z = 0;
    for (uint32_t i = 0; i < pool->count; i++) {
        karst_well *well = &wells[members[i]];
        int32_t above = MIN(MAX(well->surface - surface_at(well, upper), 0), most);
        int32_t below = MIN(MAX(surface_at(well, lower) - well->surface, 0), most);
        well->change = below - above;
        excess += (uint64_t)above;
        lack += (uint64_t)below;
        int64_t depth = MIN(well->surface - well->floor, UINT16_MAX);
        lean_x += depth * offset_x(pool, well);
        lean_z += depth * offset_z(pool, well);
    }
    pool->excess = excess;
    pool->lack = lack;
    pool->lean_x = lean_x;
    pool->lean_z = lean_z;
}

// All that moves has to leave the wells that give, and to enter those that take.
static void measure_sections(karst_pools *pools, const karst_wells *wells) {
    for (size_t i = 0; i < wells->sides.count; i++) {
        karst_side side = wells->sides.items[i];
        const karst_well *a = &wells->list.items[side.a], *b = &wells->list.items[side.b];
        bool is_outlet = (a->change < 0) != (b->change < 0);
        bool is_inlet = (a->change > 0) != (b->change > 0);
        if ((is_outlet || is_inlet) && a->stands && b->stands && wells_contact(a, b) > 0) {
            karst_pool *pool = &pools->list.items[pools->of_well.items[side.a]];
            pool->outlet += is_outlet ? (uint64_t)wells_contact(a, b) : 0;
            pool->inlet += is_inlet ? (uint64_t)wells_contact(a, b) : 0;
        }
    }
}

// Sharing out -------------------------------------------------------------------------------------

// Who gets the units that rounding leaves over: those farthest from the level, then from the middle
// of the pool, then on the side to which it leans.
static ALWAYS_INLINE uint64_t rank_of(const karst_pool *pool, const karst_well *well,
                                      int32_t datum) {
    int32_t x = pool->lean_x < 0 ? -offset_x(pool, well) : offset_x(pool, well);
    int32_t z = pool->lean_z < 0 ? -offset_z(pool, well) : offset_z(pool, well);
    uint32_t y = (uint32_t)(well->floor / KARST_LIQUID_FULL + 8 * datum);
    return (uint64_t)abs(well->change) << 47 | (uint64_t)(abs(x) & 0x7FFF) << 32 |
           (uint64_t)(abs(z) & 0x7FFF) << 17 | (y & 0x7FFF) << 2 | (uint32_t)(z > 0) << 1 | (x > 0);
}

// The rank that `*wanted` of some reach, which it reorders. `wanted` becomes the number of those
// that have just that rank.
static uint64_t select_rank(uint64_t *ranks, size_t count, size_t *wanted) {
    for (;;) {
        uint64_t differing = 0;
        for (size_t i = 0; i < count; i++) {
            differing |= ranks[i] ^ ranks[0];
        }
        if (differing == 0) {
            return ranks[0];
        }
        uint32_t shift = MAX(highest_bit(differing), 7) - 7, digit = 255, counts[256] = {0};
        for (size_t i = 0; i < count; i++) {
            counts[ranks[i] >> shift & 255]++;
        }
        while (counts[digit] < *wanted) {
            *wanted -= counts[digit--];
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            ranks[kept] = ranks[i];
            kept += (ranks[i] >> shift & 255) == digit;
        }
        count = kept;
    }
}

// Moves `volume` out of the wells that give (-1), or into those that take (1), by their weights.
static void share_out(karst_pools *pools, karst_wells *wells, const karst_pool *pool, int32_t sign,
                      uint64_t volume) {
    const uint32_t *members = pools->members.items + pool->first;
    const uint64_t whole = sign < 0 ? pool->excess : pool->lack;
    uint32_t *chosen = pools->members.items + wells->list.count;
    uint64_t *ranks = pools->ranks.items, *spare = ranks + wells->list.count;
    size_t count = 0, left = volume;
    for (uint32_t i = 0; i < pool->count; i++) {
        karst_well *well = &wells->list.items[members[i]];
        if (sign * well->change > 0) {
            uint64_t share = (uint64_t)(sign * well->change) * volume / whole;
            well->surface += sign * (int32_t)share;
            left -= share;
            chosen[count] = members[i];
            ranks[count] = spare[count] = rank_of(pool, well, wells->datum);
            count++;
            well->change = 0;
        }
    }
    if (left == 0) {
        return;
    }
    uint64_t least = select_rank(spare, count, &left);
    for (size_t i = 0; i < count; i++) {
        bool wins_tie = ranks[i] == least && left != 0;
        left -= wins_tie;
        wells->list.items[chosen[i]].surface += ranks[i] > least || wins_tie ? sign : 0;
    }
}

karst_result karst_pools_level(karst_pools *pools, karst_wells *wells, uint32_t viscosity) {
    karst_heap *heap = wells->towers->by_place.heap;
    TRY(ARRAY_RESERVE(heap, &pools->of_well, wells->list.count));
    TRY(ARRAY_RESERVE(heap, &pools->members, 2 * wells->list.count));
    TRY(ARRAY_RESERVE(heap, &pools->ranks, 2 * wells->list.count));
    TRY(gather(pools, wells, heap));
    if (!list_members(pools, wells)) {
        return KARST_OK;
    }
    for (size_t i = 1; i < pools->list.count; i++) {
        karst_pool *pool = &pools->list.items[i];
        if (pool->ticks != 0) {
            weigh(pool, wells->list.items, pools->members.items + pool->first);
        }
    }
    measure_sections(pools, wells);
    for (size_t i = 1; i < pools->list.count; i++) {
        const karst_pool *pool = &pools->list.items[i];
        if (pool->ticks != 0) {
            uint64_t wanted = MIN(pool->excess, pool->lack) / (uint64_t)pool->ticks;
            uint64_t volume =
                MAX(MIN(wanted, TOP_SPEED * MIN(pool->outlet, pool->inlet)) / viscosity, 1);
            // In a pool that is its own mirror image, wells that tie come in twos and fours.
            volume -= volume > 4 ? volume % 4 : 0;
            share_out(pools, wells, pool, -1, volume);
            share_out(pools, wells, pool, 1, volume);
        }
    }
    return KARST_OK;
}
