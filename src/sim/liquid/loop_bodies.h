// The bodies of the loops of loops.h, for a file that defines FLOW_LOOPS as the name of their
// table.
#include "base/bits.h"
#include "sim/liquid/loops.h"

static void touch(const karst_heights *wells, karst_sides sides, uint8_t *restrict flags) {
    const int32_t *surface = wells->surface, *bed = wells->bed;
    for (size_t i = 0; i < sides.count; i++) {
        size_t a = sides.a + i, b = sides.b + i;
        flags[i] = MIN(surface[a], surface[b]) > MAX(bed[a], bed[b]);
    }
}

static void survey(const karst_heights *wells, karst_well_span range, karst_surfaces *surfaces) {
    const int32_t *surface = wells->surface + range.first, *ceiling = wells->ceiling + range.first;
    int64_t sum = surfaces->sum;
    int32_t lowest = surfaces->lowest, highest = surfaces->highest;
    for (size_t i = 0; i < range.count; i++) {
        int32_t own = surface[i], if_open = own < ceiling[i] ? own : NO_BED;
        sum += surface[i];
        lowest = MIN(lowest, if_open);
        highest = MAX(highest, surface[i]);
    }
    *surfaces = (karst_surfaces){sum, lowest, highest};
}

static ALWAYS_INLINE int32_t seen_ceiling(int32_t surface, int32_t ceiling) {
    return ceiling - surface >= HEADROOM ? INT32_MAX : ceiling;
}

static void fill(const karst_heights *wells, karst_well_span range, int32_t level,
                 karst_filling *filling) {
    const int32_t *surface = wells->surface + range.first, *ceiling = wells->ceiling + range.first;
    const int32_t *bed = wells->bed + range.first;
    int64_t sum = 0;
    uint32_t area = 0;
    for (size_t i = 0; i < range.count; i++) {
        int32_t roof = seen_ceiling(surface[i], ceiling[i]), raised = MAX(level, bed[i]);
        sum += MIN(raised, roof);
        area += (uint32_t)(level >= bed[i]) & (uint32_t)(level < roof);
    }
    filling->sum += sum;
    filling->area += area;
}

static void count(const karst_heights *wells, karst_well_span range, const int32_t least[2],
                  size_t counts[2]) {
    const int32_t *change = wells->change + range.first, given = -least[0], taken = least[1];
    uint32_t givers = 0, takers = 0;
    for (size_t i = 0; i < range.count; i++) {
        givers += change[i] <= given;
        takers += change[i] >= taken;
    }
    counts[0] += givers;
    counts[1] += takers;
}

static karst_weights weigh(const karst_heights *wells, karst_well_span range, karst_aim aim) {
    const int32_t *surface = wells->surface + range.first, *ceiling = wells->ceiling + range.first;
    const int32_t *bed = wells->bed + range.first;
    int32_t *restrict change = wells->change + range.first;
    // A range is short enough for these sums.
    uint32_t excess = 0, lack = 0, depth = 0, moment = 0;
    for (size_t i = 0; i < range.count; i++) {
        int32_t roof = seen_ceiling(surface[i], ceiling[i]);
        int32_t upper = MAX(aim.upper, bed[i]), lower = MAX(aim.lower, bed[i]);
        int32_t above = surface[i] - MIN(upper, roof), below = MIN(lower, roof) - surface[i];
        int32_t deep = MIN(surface[i] - bed[i], UINT16_MAX);
        above = MAX(above, 0);
        above = MIN(above, aim.most);
        below = MAX(below, 0);
        below = MIN(below, aim.most);
        change[i] = below - above;
        excess += (uint32_t)above;
        lack += (uint32_t)below;
        depth += (uint32_t)deep;
        moment += (uint32_t)deep * (uint32_t)i;
    }
    return (karst_weights){{excess, lack}, depth, moment};
}

static void part(const karst_heights *wells, karst_sides sides, uint8_t *restrict flags) {
    const int32_t *a = wells->change + sides.a, *b = wells->change + sides.b;
    for (size_t i = 0; i < sides.count; i++) {
        flags[i] = (uint8_t)(((a[i] < 0) ^ (b[i] < 0)) | ((a[i] > 0) ^ (b[i] > 0)));
    }
}

// A weight has 17 bits, so a rate is taken in halves of 23.
static ALWAYS_INLINE uint32_t at_rate(uint32_t weight, uint32_t high, uint32_t low) {
    return (uint32_t)(((uint64_t)weight * high + ((uint64_t)weight * low >> RATE_BITS / 2)) >>
                      RATE_BITS / 2);
}

static void share(const karst_heights *wells, karst_well_span range, const uint64_t rates[2],
                  size_t left[2]) {
    const int32_t *change = wells->change + range.first;
    int32_t *restrict surface = wells->surface + range.first;
    const uint32_t half = (1U << RATE_BITS / 2) - 1;
    const uint32_t give_high = (uint32_t)(rates[0] >> RATE_BITS / 2);
    const uint32_t take_high = (uint32_t)(rates[1] >> RATE_BITS / 2);
    const uint32_t give_low = (uint32_t)rates[0] & half, take_low = (uint32_t)rates[1] & half;
    uint32_t given = 0, all = 0;
    for (size_t i = 0; i < range.count; i++) {
        bool gives = change[i] < 0;
        uint32_t moved = at_rate((uint32_t)(gives ? -change[i] : change[i]),
                                 gives ? give_high : take_high, gives ? give_low : take_low);
        uint32_t if_given = moved & (uint32_t)(change[i] >> 31);
        surface[i] += (int32_t)moved - 2 * (int32_t)if_given;
        given += if_given;
        all += moved;
    }
    left[0] -= given;
    left[1] -= all - given;
}

static size_t round_off(const karst_heights *wells, karst_well_span range, const int32_t least[2]) {
    int32_t *restrict change = wells->change + range.first;
    int32_t *restrict surface = wells->surface + range.first;
    const int32_t given = -least[0], taken = least[1];
    uint32_t ties = 0;
    for (size_t i = 0; i < range.count; i++) {
        int32_t is_tied = (change[i] == given) | (change[i] == taken);
        surface[i] += (change[i] > taken) - (change[i] < given);
        change[i] &= -is_tied;
        ties += (uint32_t)is_tied;
    }
    return ties;
}

static ALWAYS_INLINE int32_t exposed(int32_t bed, int32_t surface, int32_t other, int32_t ceiling) {
    return MIN(surface, ceiling) - MAX(other, bed);
}

static bool spread(const karst_heights *wells, karst_sides sides, uint32_t rate,
                   int32_t *restrict spills) {
    const int32_t *surface = wells->surface, *bed = wells->bed, *ceiling = wells->ceiling;
    int32_t gains[2][MAX_RANGE], any = 0;
    for (size_t i = 0; i < sides.count; i++) {
        size_t a = sides.a + i, b = sides.b + i;
        int32_t forth = exposed(bed[a], surface[a], surface[b], ceiling[b]);
        int32_t back = exposed(bed[b], surface[b], surface[a], ceiling[a]);
        int32_t height = MAX(forth, back);
        height = MAX(height, 0);
        height = MIN(height, MAX_EXPOSURE);
        int32_t volume = (int32_t)((uint64_t)(uint32_t)height * rate >> 31);
        int32_t to_b = volume & -(forth > 0), to_a = volume - to_b;
        int32_t over_a = to_b & -(bed[a] > surface[b]), over_b = to_a & -(bed[b] > surface[a]);
        gains[0][i] = to_a - over_b - to_b;
        gains[1][i] = to_b - over_a - to_a;
        spills[i] = over_a - over_b;
        any |= spills[i];
    }
    for (size_t end = 0; end < 2; end++) {
        int32_t *restrict change = wells->change + (end == 0 ? sides.a : sides.b);
        for (size_t i = 0; i < sides.count; i++) {
            change[i] += gains[end][i];
        }
    }
    return any != 0;
}

const karst_flow_loops FLOW_LOOPS = {touch, survey, fill,      count, weigh,
                                     part,  share,  round_off, spread};
