// Levelling pools. Nothing here depends on the order of the wells or on which way the axes point,
// but for the last tie in rank_of(), so mirrored scenes flow alike.
#include "sim/liquid/pools.h"

#include "base/error.h"

#include <stdlib.h>

enum {
    LEVELLING_TICKS = 64,
    SLOWEST_STEP = 4, // Fill units a tick, by which the ends of a pool's range close in.
    TOP_SPEED = 2,    // Voxels a tick, through the narrows between high and low.
    // A pool that the budget cut short is level within this. Or else one dig would lower a whole
    // sea.
    SEA_TOLERANCE = 32,
};

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `strip`.
#define FOR_EACH_STRIP(strip, pools, pool)                                                         \
    for (const karst_strip *strip = strip_at(pools, (pool)->first); strip;                         \
         (strip) = strip_at(pools, (strip)->next))
// NOLINTEND(bugprone-macro-parentheses)

static const karst_strip *strip_at(const karst_pools *pools, uint32_t index) {
    return index != NO_STRIP ? &pools->strips.items[index] : NULL;
}

// The level ---------------------------------------------------------------------------------------

// The highest level up to which a pool's liquid fills its wells. The mean is that, unless it meets
// a floor or a ceiling; Newton's method then takes over, and at last bisection.
static int32_t find_level(const karst_pools *pools, const karst_pool *pool) {
    enum { NEWTON_STEPS = 6 };
    const karst_wells *wells = pools->wells;
    int64_t low = pool->surfaces.lowest, high = pool->surfaces.highest;
    int64_t level = low + (pool->surfaces.sum - low * pool->count) / pool->count;
    for (int step = 0; low < high; step++) {
        level = step < NEWTON_STEPS ? MIN(MAX(level, low), high) : low + (high - low) / 2;
        karst_filling filling = {0};
        FOR_EACH_STRIP (strip, pools, pool) {
            wells->loops->fill(&wells->heights, strip->wells, (int32_t)level, &filling);
        }
        int64_t left = pool->surfaces.sum - filling.sum, area = MAX(filling.area, 1);
        if (left >= 0 && left < filling.area) {
            return (int32_t)level;
        }
        low = left >= 0 ? level + 1 : low;
        high = left >= 0 ? high : level - 1;
        level += (left >= 0 ? left : left - area + 1) / area;
    }
    return (int32_t)low;
}

// Twice the offset from the middle of a span.
static int32_t offset_in(int32_t at, int32_t low, int32_t high) {
    return (at - low) - (high - at);
}

// Sets each well's change to how far it is from the level. At rest the surfaces are at that or one
// unit higher, and those that are there already take part only if no others could.
static void weigh(const karst_pools *pools, karst_pool *pool) {
    const karst_wells *wells = pools->wells;
    int32_t level = find_level(pools, pool);
    karst_aim aim = {pool->surfaces.highest > level + 1 ? level + 1 : level,
                     pool->surfaces.lowest < level ? level : level + 1,
                     (HEADROOM - 1) * pool->ticks};
    FOR_EACH_STRIP (strip, pools, pool) {
        karst_weights weights = wells->loops->weigh(&wells->heights, strip->wells, aim);
        pool->weights[0] += weights.of[0];
        pool->weights[1] += weights.of[1];
        pool->lean_x +=
            weights.depth * offset_in(strip->x, pool->west, pool->east) + 2 * weights.moment;
        pool->lean_z += weights.depth * offset_in(strip->z, pool->north, pool->south);
    }
}

// All that moves has to leave the wells that give, and to enter those that take.
static void measure_sections(const karst_pools *pools, karst_sides sides) {
    const karst_heights *heights = &pools->wells->heights;
    uint8_t differs[MAX_RANGE];
    pools->wells->loops->part(heights, sides, differs);
    for (size_t i = 0; (i = next_byte(differs, i, sides.count, 1)) < sides.count; i++) {
        uint32_t a = sides.a + (uint32_t)i, b = sides.b + (uint32_t)i;
        int32_t contact =
            MIN(heights->surface[a], heights->surface[b]) - MAX(heights->bed[a], heights->bed[b]);
        if (contact > 0) {
            karst_pool *pool = pool_of(pools, a);
            pool->sections[0] +=
                (heights->change[a] < 0) != (heights->change[b] < 0) ? (uint64_t)contact : 0;
            pool->sections[1] +=
                (heights->change[a] > 0) != (heights->change[b] > 0) ? (uint64_t)contact : 0;
        }
    }
}

// Sharing out -------------------------------------------------------------------------------------
//
// Each well moves by its weight's share, rounded down. The units that are left over go to the
// heaviest wells, then to those farthest from the pool's middle, then to the side that it leans to.

static uint64_t rate_of(uint64_t volume, uint64_t weight) {
    uint64_t scaled = volume << RATE_BITS / 2;
    return (scaled / weight << RATE_BITS / 2) + (scaled % weight << RATE_BITS / 2) / weight;
}

// Finds the least weights that get a unit, and leaves in `left` the units for those that have just
// those.
static void find_least(const karst_pools *pools, const karst_pool *pool, size_t left[2],
                       int32_t least[2]) {
    const karst_wells *wells = pools->wells;
    int64_t range = (int64_t)pool->surfaces.highest - pool->surfaces.lowest;
    size_t heavier[2] = {0, 0};
    least[0] = least[1] = 0;
    for (int32_t step = 1 << highest_bit((uint64_t)MIN(range, (int64_t)HEADROOM * pool->ticks));
         step != 0; step /= 2) {
        const int32_t tried[2] = {least[0] + step, least[1] + step};
        size_t counts[2] = {0, 0};
        FOR_EACH_STRIP (strip, pools, pool) {
            wells->loops->count(&wells->heights, strip->wells, tried, counts);
        }
        for (size_t side = 0; side < 2; side++) {
            least[side] = counts[side] >= left[side] ? tried[side] : least[side];
            heavier[side] = counts[side] >= left[side] ? heavier[side] : counts[side];
        }
    }
    left[0] -= heavier[0];
    left[1] -= heavier[1];
}

static uint64_t rank_of(const karst_pools *pools, const karst_pool *pool, const karst_strip *strip,
                        uint32_t well) {
    int32_t x = offset_in(strip->x + (int32_t)(well - strip->wells.first), pool->west, pool->east);
    int32_t z = offset_in(strip->z, pool->north, pool->south);
    uint32_t y =
        (uint32_t)(pools->wells->floor[well] / KARST_LIQUID_FULL + 8 * pools->wells->datum);
    return (uint64_t)(abs(x) & 0x7FFF) << 32 | (uint64_t)(abs(z) & 0x7FFF) << 17 |
           (y & 0x7FFF) << 2 | (uint32_t)(pool->lean_z < 0 ? z < 0 : z > 0) << 1 |
           (pool->lean_x < 0 ? x < 0 : x > 0);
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

static karst_result list_claimants(karst_pools *pools, const karst_pool *pool,
                                   const karst_strip *strip, size_t count) {
    int32_t *change = pools->wells->heights.change;
    for (size_t side = 0; side < 2; side++) {
        TRY(ARRAY_RESERVE(wells_heap(pools->wells), &pools->claimants[side],
                          pools->claimants[side].count + count));
    }
    for (uint32_t well = strip->wells.first; count != 0; well++) {
        if (change[well] != 0) {
            size_t side = change[well] > 0;
            pools->claimants[side].items[pools->claimants[side].count++] =
                (karst_claimant){rank_of(pools, pool, strip, well), well};
            change[well] = 0;
            count--;
        }
    }
    return KARST_OK;
}

static karst_result settle_claims(karst_pools *pools, size_t side, size_t left) {
    const karst_claimant *claimants = pools->claimants[side].items;
    const size_t count = pools->claimants[side].count;
    TRY(ARRAY_RESERVE(wells_heap(pools->wells), &pools->ranks, count));
    for (size_t i = 0; i < count; i++) {
        pools->ranks.items[i] = claimants[i].rank;
    }
    uint64_t least = select_rank(pools->ranks.items, count, &left);
    for (size_t i = 0; i < count; i++) {
        bool wins_tie = claimants[i].rank == least && left != 0;
        left -= wins_tie;
        pools->wells->heights.surface[claimants[i].well] +=
            (claimants[i].rank > least || wins_tie) * (side ? 1 : -1);
    }
    return KARST_OK;
}

static karst_result share_out(karst_pools *pools, const karst_pool *pool, uint64_t volume) {
    const karst_wells *wells = pools->wells;
    const uint64_t rates[2] = {rate_of(volume, pool->weights[0]),
                               rate_of(volume, pool->weights[1])};
    size_t left[2] = {volume, volume};
    FOR_EACH_STRIP (strip, pools, pool) {
        wells->loops->share(&wells->heights, strip->wells, rates, left);
    }
    int32_t least[2];
    find_least(pools, pool, left, least);
    pools->claimants[0].count = pools->claimants[1].count = 0;
    FOR_EACH_STRIP (strip, pools, pool) {
        size_t ties = wells->loops->round(&wells->heights, strip->wells, least);
        TRY(ties != 0 ? list_claimants(pools, pool, strip, ties) : KARST_OK);
    }
    for (size_t side = 0; side < 2; side++) {
        TRY(left[side] != 0 ? settle_claims(pools, side, left[side]) : KARST_OK);
    }
    return KARST_OK;
}

karst_result karst_pools_level(karst_pools *pools, uint32_t viscosity) {
    bool moves = false;
    for (size_t i = 0; i < pools->list.count; i++) {
        karst_pool *pool = &pools->list.items[i];
        int64_t range = (int64_t)pool->surfaces.highest - pool->surfaces.lowest;
        if (range > (pool->is_frontier ? SEA_TOLERANCE : 1)) {
            pool->ticks = (int32_t)MIN(MAX(range / SLOWEST_STEP, 1), LEVELLING_TICKS);
            weigh(pools, pool);
            moves = true;
        }
    }
    for (size_t i = 0; moves && i < pools->wells->sides.count; i++) {
        measure_sections(pools, pools->wells->sides.items[i]);
    }
    for (size_t i = 0; i < pools->list.count; i++) {
        const karst_pool *pool = &pools->list.items[i];
        if (pool->ticks != 0) {
            uint64_t wanted = MIN(pool->weights[0], pool->weights[1]) / (uint64_t)pool->ticks;
            uint64_t volume = MAX(
                MIN(wanted, TOP_SPEED * MIN(pool->sections[0], pool->sections[1])) / viscosity, 1);
            // In a pool that is its own mirror image, wells that tie come in twos and fours.
            TRY(share_out(pools, pool, volume > 4 ? volume / 4 * 4 : volume));
        }
    }
    return KARST_OK;
}
