// The flow between wells that are side by side, and writing the wells back to the towers.
#include "sim/liquid/wells.h"

#include "base/error.h"

// A well has four sides, so it can give or take a fifth on each and still not overshoot.
enum { SIDE_SHARE = 5 };

static karst_result keep_spills(karst_wells *wells, karst_sides sides, const int32_t *volumes) {
    TRY(ARRAY_RESERVE(wells_heap(wells), &wells->spills, wells->spills.count + sides.count));
    for (uint32_t i = 0; i < sides.count; i++) {
        uint32_t a = sides.a + i, b = sides.b + i;
        if (volumes[i] != 0) {
            wells->spills.items[wells->spills.count++] =
                volumes[i] > 0 ? (karst_spill){b, wells->floor[a], volumes[i]}
                               : (karst_spill){a, wells->floor[b], -volumes[i]};
        }
    }
    return KARST_OK;
}

static NEVER_INLINE void write_surface(karst_towers *towers, uint32_t foot, uint32_t former,
                                       uint32_t depth) {
    uint32_t y = MIN(depth, former) / KARST_LIQUID_FULL;
    for (uint32_t height = y * KARST_LIQUID_FULL; height < MAX(depth, former);
         height += KARST_LIQUID_FULL, y++) {
        uint32_t level = depth - MIN(depth, height);
        towers_change(towers, foot / COLUMNS + y)[foot % COLUMNS] =
            (uint8_t)MIN(level, KARST_LIQUID_FULL);
    }
}

static void write_surfaces(const karst_wells *wells) {
    const karst_wells own = *wells; // Or else each byte that is written might be a part of it.
    uint8_t *levels = own.towers->levels.items;
    karst_storey *storeys = own.towers->storeys.items;
    for (size_t i = 0; i < own.count; i++) {
        int32_t rise = own.heights.surface[i] + own.heights.change[i] - own.former[i];
        if (rise == 0) {
            continue;
        }
        uint32_t former = (uint32_t)(own.former[i] - own.floor[i]),
                 level = former % KARST_LIQUID_FULL;
        size_t top = (size_t)own.foot[i] + (size_t)COLUMNS * (former / KARST_LIQUID_FULL);
        // Most surfaces stay within a voxel that was partly filled, whose level is at hand.
        if (level != 0 && level + (uint32_t)rise <= KARST_LIQUID_FULL) {
            levels[top] = (uint8_t)(level + (uint32_t)rise);
            storeys[top / BRICK_VOXELS].is_changed = true;
        } else {
            write_surface(own.towers, (uint32_t)own.foot[i], former, former + (uint32_t)rise);
        }
    }
}

// Spills from several sides may meet, and then pile up. The shares leave room for that.
static void write_spill(const karst_wells *wells, karst_spill spill) {
    size_t foot = (size_t)wells->foot[spill.well];
    size_t layer =
        foot / COLUMNS + (size_t)(spill.height - wells->floor[spill.well]) / KARST_LIQUID_FULL;
    for (; spill.volume > 0; layer++) {
        uint8_t *level = &towers_change(wells->towers, layer)[foot % COLUMNS];
        int32_t added = MIN(spill.volume, KARST_LIQUID_FULL - *level);
        *level = (uint8_t)(*level + added);
        spill.volume -= added;
    }
}

karst_result karst_wells_spread(karst_wells *wells, uint32_t viscosity) {
    // Rounded up, so that the loop's product is the exact quotient of any exposed height.
    const uint32_t share = (uint32_t)INT32_MAX / (SIDE_SHARE * viscosity) + 1;
    wells->spills.count = 0;
    for (size_t i = 0; i < wells->sides.count; i++) {
        int32_t spills[MAX_RANGE];
        if (wells->loops->spread(&wells->heights, wells->sides.items[i], share, spills)) {
            TRY(keep_spills(wells, wells->sides.items[i], spills));
        }
    }
    write_surfaces(wells);
    for (size_t i = 0; i < wells->spills.count; i++) {
        write_spill(wells, wells->spills.items[i]);
    }
    return KARST_OK;
}
