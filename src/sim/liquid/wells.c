// Finding wells, and the flow between those that are side by side.
#include "sim/liquid/wells.h"

#include "base/error.h"

// A well has four sides, so it can give or take a fifth on each and still not overshoot.
enum { SIDE_SHARE = 5 };

void karst_wells_release(karst_wells *wells, karst_heap *heap) {
    ARRAY_RELEASE(heap, &wells->list);
    ARRAY_RELEASE(heap, &wells->sides);
    ARRAY_RELEASE(heap, &wells->spills);
    ARRAY_RELEASE(heap, &wells->lowest);
}

static karst_heap *heap_of(const karst_wells *wells) {
    return wells->towers->by_place.heap;
}

// Finding -----------------------------------------------------------------------------------------

// The way up one tower, with all of its columns at once.
typedef struct climb {
    const karst_tower *tower;
    uint32_t *next[COLUMNS]; // Where each column's next well is to be named.
    karst_well *open[COLUMNS];
    karst_layer_bits below;
    uint64_t submerged; // The columns whose well has not come to its surface.
} climb;

static ALWAYS_INLINE void close_wells(climb *way, uint64_t columns, int32_t height) {
    for (uint64_t rest = columns; rest != 0; rest &= rest - 1) {
        way->open[lowest_bit(rest)]->ceiling = height;
    }
    for (uint64_t rest = columns & way->submerged; rest != 0; rest &= rest - 1) {
        karst_well *well = way->open[lowest_bit(rest)];
        well->surface = well->former = height;
    }
    way->submerged &= ~columns;
}

static ALWAYS_INLINE void climb_layer(karst_wells *wells, climb *way, uint32_t layer,
                                      int32_t height) {
    karst_layer_bits bits = wells->towers->layers.items[layer];
    uint64_t starts = bits.open & (~way->below.open | (bits.wet & ~way->below.full));
    uint64_t standing = bits.wet & ~way->below.open;
    close_wells(way, way->below.open & (~bits.open | starts), height);
    size_t count = wells->list.count;
    for (uint64_t rest = starts; rest != 0; rest &= rest - 1) {
        uint32_t column = lowest_bit(rest);
        karst_well *well = way->open[column] = &wells->list.items[count];
        *way->next[column] = (uint32_t)count++;
        *well = (karst_well){.floor = height,
                             .layer = layer,
                             .x = 8 * way->tower->x + (int32_t)(column % 8),
                             .z = 8 * way->tower->z + (int32_t)(column / 8),
                             .stands = standing >> column & 1,
                             .is_frontier = way->tower->is_frontier};
        way->next[column] = &well->above;
    }
    wells->list.count = count;
    way->submerged |= starts;
    // A voxel that is neither dry nor full has a stored level.
    const uint8_t *levels = wells->towers->levels.items + (size_t)layer * COLUMNS;
    for (uint64_t rest = way->submerged & ~bits.full; rest != 0; rest &= rest - 1) {
        uint32_t column = lowest_bit(rest);
        karst_well *well = way->open[column];
        well->surface = well->former = height + (bits.wet >> column & 1 ? levels[column] : 0);
    }
    way->submerged &= bits.full;
    way->below = bits;
}

static karst_result find_in_tower(karst_wells *wells, const karst_tower *tower, uint32_t *lowest) {
    // Even a column of drops has at most a well for each voxel.
    TRY(ARRAY_RESERVE(heap_of(wells), &wells->list,
                      wells->list.count + (size_t)BRICK_VOXELS * (tower->end - tower->first)));
    climb way;
    way.tower = tower;
    way.below = (karst_layer_bits){0};
    way.submerged = 0;
    for (size_t column = 0; column < COLUMNS; column++) {
        lowest[column] = NO_WELL;
        way.next[column] = &lowest[column];
    }
    for (uint32_t i = tower->first; i < tower->end; i++) {
        const karst_storey *storey = &wells->towers->storeys.items[i];
        int32_t height = (storey->y - wells->datum) * 8 * KARST_LIQUID_FULL;
        for (uint32_t y = 0; y < 8; y++, height += KARST_LIQUID_FULL) {
            climb_layer(wells, &way, 8 * i + y, height);
        }
        if (i + 1 == tower->end || !storey_is_stacked(storey + 1)) {
            close_wells(&way, way.below.open, height);
            way.below = (karst_layer_bits){0};
        }
    }
    return KARST_OK;
}

// Links the wells of two columns, given the lowest of each.
static ALWAYS_INLINE karst_result link_columns(karst_wells *wells, uint32_t a, uint32_t b) {
    const karst_well *list = wells->list.items;
    while (a != NO_WELL && b != NO_WELL) {
        const karst_well *first = &list[a], *second = &list[b];
        if ((first->stands || second->stands) && first->floor < second->ceiling &&
            second->floor < first->ceiling) {
            TRY(ARRAY_RESERVE(heap_of(wells), &wells->sides, wells->sides.count + 1));
            wells->sides.items[wells->sides.count++] = (karst_side){a, b};
        }
        a = first->ceiling <= second->ceiling ? first->above : a;
        b = second->ceiling <= first->ceiling ? second->above : b;
    }
    return KARST_OK;
}

static karst_result link_tower(karst_wells *wells, const karst_tower *tower, const uint32_t *own) {
    static const uint32_t none[COLUMNS] = {NO_WELL};
    const uint32_t *west =
        tower->west != NO_TOWER ? wells->lowest.items + (size_t)tower->west * COLUMNS : none;
    const uint32_t *north =
        tower->north != NO_TOWER ? wells->lowest.items + (size_t)tower->north * COLUMNS : none;
    for (size_t column = 0; column < COLUMNS; column++) {
        TRY(link_columns(wells, column % 8 != 0 ? own[column - 1] : west[column + 7], own[column]));
        TRY(link_columns(wells, column >= 8 ? own[column - 8] : north[column + 56], own[column]));
    }
    return KARST_OK;
}

karst_result karst_wells_find(karst_wells *wells) {
    const karst_towers *towers = wells->towers;
    TRY(ARRAY_RESERVE(heap_of(wells), &wells->lowest, towers->list.count * COLUMNS));
    TRY(ARRAY_RESERVE(heap_of(wells), &wells->list, 1));
    wells->list.items[NO_WELL] = (karst_well){0};
    wells->list.count = 1;
    wells->sides.count = wells->spills.count = 0;
    wells->datum = towers->storeys.items[0].y;
    for (size_t i = 0; i < towers->list.count; i++) {
        uint32_t *lowest = wells->lowest.items + i * COLUMNS;
        TRY(find_in_tower(wells, &towers->list.items[i], lowest));
        TRY(link_tower(wells, &towers->list.items[i], lowest));
    }
    return KARST_OK;
}

// Spreading ---------------------------------------------------------------------------------------

static size_t column_of(const karst_well *well) {
    return (size_t)(well->x & 7) + 8 * (size_t)(well->z & 7);
}

static void write_surface(karst_towers *towers, const karst_well *well) {
    uint32_t depth = (uint32_t)(well->surface - well->floor);
    uint32_t low = (uint32_t)(MIN(well->surface, well->former) - well->floor);
    uint32_t high = (uint32_t)(MAX(well->surface, well->former) - well->floor);
    for (uint32_t y = low / KARST_LIQUID_FULL; y * KARST_LIQUID_FULL < high; y++) {
        uint32_t level = depth - MIN(depth, y * KARST_LIQUID_FULL);
        towers_change(towers, well->layer + y)[column_of(well)] =
            (uint8_t)MIN(level, KARST_LIQUID_FULL);
    }
}

// Spills from several sides may meet, and then pile up. The shares leave room for that.
static void write_spill(karst_wells *wells, karst_spill spill) {
    const karst_well *well = &wells->list.items[spill.well];
    size_t layer = well->layer + (size_t)(spill.height - well->floor) / KARST_LIQUID_FULL;
    for (; spill.volume > 0; layer++) {
        uint8_t *level = &towers_change(wells->towers, layer)[column_of(well)];
        int32_t added = MIN(spill.volume, KARST_LIQUID_FULL - *level);
        *level = (uint8_t)(*level + added);
        spill.volume -= added;
    }
}

karst_result karst_wells_spread(karst_wells *wells, uint32_t viscosity) {
    karst_well *list = wells->list.items;
    const int32_t share = SIDE_SHARE * (int32_t)viscosity;
    for (size_t i = 0; i < wells->sides.count; i++) {
        karst_side side = wells->sides.items[i];
        int32_t slope = list[side.a].surface - list[side.b].surface;
        if (slope < share && slope > -share) {
            continue;
        }
        uint32_t lower = slope > 0 ? side.b : side.a;
        karst_well *from = &list[slope > 0 ? side.a : side.b], *to = &list[lower];
        int32_t sill = MAX(to->surface, from->floor);
        int32_t volume = (MIN(from->surface, to->ceiling) - sill) / share;
        if (!from->stands || volume <= 0) {
            continue;
        }
        from->change -= volume;
        if (sill == to->surface) {
            to->change += volume;
            continue;
        }
        TRY(ARRAY_RESERVE(heap_of(wells), &wells->spills, wells->spills.count + 1));
        wells->spills.items[wells->spills.count++] = (karst_spill){lower, sill, volume};
    }
    for (size_t i = 1; i < wells->list.count; i++) {
        list[i].surface += list[i].change;
        if (list[i].surface != list[i].former) {
            write_surface(wells->towers, &list[i]);
        }
    }
    for (size_t i = 0; i < wells->spills.count; i++) {
        write_spill(wells, wells->spills.items[i]);
    }
    return KARST_OK;
}
