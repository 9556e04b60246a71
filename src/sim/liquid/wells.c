// Finding the wells, and the sides that they share.
#include "sim/liquid/wells.h"

#include "base/error.h"

void karst_wells_release(karst_wells *wells) {
    karst_heap *heap = wells_heap(wells);
    ARRAY_RELEASE(heap, &wells->room);
    ARRAY_RELEASE(heap, &wells->firsts);
    ARRAY_RELEASE(heap, &wells->singles);
    ARRAY_RELEASE(heap, &wells->sides);
    ARRAY_RELEASE(heap, &wells->spills);
}

// Wells -------------------------------------------------------------------------------------------

static ALWAYS_INLINE uint64_t starts_in(karst_layer_bits bits, karst_layer_bits below) {
    return bits.open & (~below.open | (bits.wet & ~below.full));
}

// Leaves the number of each column's wells in the entry of `firsts` after its own.
static void count_wells(karst_wells *wells, size_t index) {
    const karst_towers *towers = wells->towers;
    const karst_tower *tower = &towers->list.items[index];
    karst_layer_bits below = {0};
    uint64_t once = 0, twice = 0;
    uint32_t more[COLUMNS] = {0};
    for (size_t i = tower->first; i < tower->end; i++) {
        const karst_storey *storey = &towers->storeys.items[i];
        below = storey->is_stacked ? below : (karst_layer_bits){0};
        for (size_t layer = 8 * i, end = layer + storey_telling_layers(storey); layer < end;
             layer++) {
            uint64_t starts = starts_in(towers->layers.items[layer], below);
            for (uint64_t rest = starts & once; rest != 0; rest &= rest - 1) {
                more[lowest_bit(rest)]++;
            }
            twice |= starts & once;
            once |= starts;
            below = towers->layers.items[layer];
        }
    }
    wells->singles.items[index] = once & ~twice;
    for (uint32_t z = 0; z < 8; z++) {
        uint32_t *counts = wells->firsts.items + tower_column(tower, z) + 1;
        for (uint32_t x = 0; x < 8; x++) {
            counts[x] = more[8 * z + x] + (uint32_t)(once >> (8 * z + x) & 1);
        }
    }
}

// The way up one tower, with all of its columns at once.
typedef struct climb {
    uint32_t wells[COLUMNS]; // The last that was started, or the first that will be.
    uint64_t singles;
    karst_layer_bits below;
    uint64_t started;
    uint64_t submerged; // The columns whose well has not come to its surface.
} climb;

// For eight columns that have one well each.
static ALWAYS_INLINE void set_row(int32_t *restrict heights, const climb *way, size_t column,
                                  int32_t height, const uint8_t *restrict extras) {
    int32_t *own = &heights[way->wells[column]];
    for (size_t x = 0; x < 8; x++) {
        own[x] = height + (extras ? extras[column + x] : 0);
    }
}

// Gives the wells of some columns a height, plus a byte for each column unless `extras` is NULL.
static ALWAYS_INLINE void set_heights(int32_t *restrict heights, const climb *way, uint64_t columns,
                                      int32_t height, const uint8_t *restrict extras) {
    if ((columns & way->singles) == UINT64_MAX) {
        UNROLLED
        for (uint32_t column = 0; column < COLUMNS; column += 8) {
            set_row(heights, way, column, height, extras);
        }
        return;
    }
    while (columns != 0) {
        uint32_t column = lowest_bit(columns);
        if (column % 8 == 0 && ((columns & way->singles) >> column & 0xFF) == 0xFF) {
            set_row(heights, way, column, height, extras);
            columns &= ~((uint64_t)0xFF << column);
        } else {
            heights[way->wells[column]] = height + (extras ? extras[column] : 0);
            columns &= columns - 1;
        }
    }
}

static ALWAYS_INLINE void close_wells(const karst_wells *wells, climb *way, uint64_t columns,
                                      int32_t height) {
    set_heights(wells->heights.ceiling, way, columns, height, NULL);
    set_heights(wells->heights.surface, way, columns & way->submerged, height, NULL);
    way->submerged &= ~columns;
}

static ALWAYS_INLINE void climb_layer(const karst_wells *wells, climb *way, uint32_t layer,
                                      int32_t height) {
#define ROW(z)                                                                                     \
    8 * (z), 8 * (z) + 1, 8 * (z) + 2, 8 * (z) + 3, 8 * (z) + 4, 8 * (z) + 5, 8 * (z) + 6,         \
        8 * (z) + 7
    static const uint8_t numbers[COLUMNS] = {ROW(0), ROW(1), ROW(2), ROW(3),
                                             ROW(4), ROW(5), ROW(6), ROW(7)};
#undef ROW
    karst_layer_bits bits = wells->towers->layers.items[layer];
    uint64_t starts = starts_in(bits, way->below), standing = bits.wet & ~way->below.open;
    uint64_t ends = way->below.open & (~bits.open | starts);
    way->below = bits;
    if ((starts | ends | (way->submerged & ~bits.full)) == 0) {
        return;
    }
    close_wells(wells, way, ends, height);
    for (uint64_t rest = starts & way->started; rest != 0; rest &= rest - 1) {
        way->wells[lowest_bit(rest)]++;
    }
    way->started |= starts;
    way->submerged |= starts;
    set_heights(wells->floor, way, starts, height, NULL);
    set_heights(wells->heights.bed, way, standing, height, NULL);
    set_heights(wells->heights.bed, way, starts & ~standing, NO_BED, NULL);
    set_heights(wells->foot, way, starts, (int32_t)layer * COLUMNS, numbers);
    // A voxel that is neither dry nor full has a stored level.
    const uint8_t *levels = wells->towers->levels.items + (size_t)layer * COLUMNS;
    set_heights(wells->heights.surface, way, way->submerged & bits.wet & ~bits.full, height,
                levels);
    set_heights(wells->heights.surface, way, way->submerged & ~bits.wet, height, NULL);
    way->submerged &= bits.full;
}

static void measure_wells(const karst_wells *wells, size_t index) {
    const karst_tower *tower = &wells->towers->list.items[index];
    climb way = {.singles = wells->singles.items[index]};
    for (uint32_t z = 0; z < 8; z++) {
        for (uint32_t x = 0; x < 8; x++) {
            way.wells[8 * z + x] = wells->firsts.items[tower_column(tower, z) + x];
        }
    }
    for (uint32_t i = tower->first; i < tower->end; i++) {
        const karst_storey *storey = &wells->towers->storeys.items[i];
        int32_t height = (storey->at.y - wells->datum) * 8 * KARST_LIQUID_FULL;
        for (uint32_t y = 0, end = storey_telling_layers(storey); y < end; y++) {
            climb_layer(wells, &way, 8 * i + y, height + (int32_t)y * KARST_LIQUID_FULL);
        }
        if (i + 1 == tower->end || !storey[1].is_stacked) {
            close_wells(wells, &way, way.below.open, height + 8 * KARST_LIQUID_FULL);
            way.below = (karst_layer_bits){0};
        }
    }
}

static karst_result make_room(karst_wells *wells) {
    int32_t **arrays[] = {&wells->heights.bed,
                          &wells->heights.surface,
                          &wells->heights.ceiling,
                          &wells->heights.change,
                          &wells->floor,
                          &wells->former,
                          &wells->foot};
    TRY(ARRAY_RESERVE(wells_heap(wells), &wells->room, COUNT_OF(arrays) * wells->count));
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = wells->room.items + i * wells->count;
    }
    return KARST_OK;
}

// Sides -------------------------------------------------------------------------------------------

// `first` is the index of the first sides of their direction.
static ALWAYS_INLINE karst_result add_sides(karst_wells *wells, size_t first, karst_sides sides) {
    if (wells->sides.count > first) {
        karst_sides *last = &wells->sides.items[wells->sides.count - 1];
        if (sides.a == last->a + last->count && sides.b == last->b + last->count &&
            last->count + sides.count <= MAX_RANGE) {
            last->count += sides.count;
            return KARST_OK;
        }
    }
    return ARRAY_APPEND(wells_heap(wells), &wells->sides, sides);
}

static karst_result join_columns(karst_wells *wells, size_t first, size_t one, size_t other) {
    const uint32_t *firsts = wells->firsts.items;
    const int32_t *ceiling = wells->heights.ceiling, *bed = wells->heights.bed;
    for (uint32_t a = firsts[one], b = firsts[other];
         a < firsts[one + 1] && b < firsts[other + 1];) {
        if (bed[a] < ceiling[b] || bed[b] < ceiling[a]) {
            TRY(add_sides(wells, first, (karst_sides){a, b, 1}));
        }
        int32_t lower = MIN(ceiling[a], ceiling[b]);
        a += ceiling[a] == lower;
        b += ceiling[b] == lower;
    }
    return KARST_OK;
}

// Joins eight columns to as many others. `present` and `singles` have a bit for each pair.
static ALWAYS_INLINE karst_result join_rows(karst_wells *wells, size_t first, size_t one,
                                            size_t other, uint64_t present, uint64_t singles) {
    if ((singles & 0xFF) == 0xFF) {
        return add_sides(wells, first,
                         (karst_sides){wells->firsts.items[one], wells->firsts.items[other], 8});
    }
    for (uint64_t rest = present; rest != 0; rest &= rest - 1) {
        TRY(join_columns(wells, first, one + lowest_bit(rest), other + lowest_bit(rest)));
    }
    return KARST_OK;
}

static karst_result find_sides(karst_wells *wells, bool along_x) {
    const karst_tower *list = wells->towers->list.items;
    const uint64_t *singles = wells->singles.items;
    const size_t first = wells->sides.count;
    for (size_t start = 0; start < wells->towers->list.count; start += list[start].in_row) {
        for (uint32_t z = 0; z < 8; z++) {
            for (size_t i = start; i < start + list[start].in_row; i++) {
                const karst_tower *tower = &list[i];
                size_t own = tower_column(tower, z);
                uint64_t are_single = singles[i] >> 8 * z;
                if (along_x) {
                    uint64_t west = tower->has_west ? singles[i - 1] >> (8 * z + 7) & 1 : 0;
                    TRY(join_rows(wells, first, own - 1, own, 0xFE | tower->has_west,
                                  are_single & (are_single << 1 | west)));
                } else if (z != 0 || tower->north != NO_TOWER) {
                    size_t north = z != 0 ? i : (size_t)tower->north;
                    TRY(join_rows(wells, first, tower_column(&list[north], (z + 7) % 8), own, 0xFF,
                                  are_single & singles[north] >> (z + 7) % 8 * 8));
                }
            }
        }
    }
    return KARST_OK;
}

karst_result karst_wells_find(karst_wells *wells) {
    const karst_towers *towers = wells->towers;
    const size_t columns = towers->list.count * COLUMNS;
    TRY(ARRAY_RESERVE(wells_heap(wells), &wells->firsts, columns + 1));
    TRY(ARRAY_RESERVE(wells_heap(wells), &wells->singles, towers->list.count));
    for (size_t i = 0; i < towers->list.count; i++) {
        count_wells(wells, i);
    }
    uint32_t *firsts = wells->firsts.items, count = firsts[0] = 0;
    for (size_t i = 1; i <= columns; i++) {
        firsts[i] = count += firsts[i];
    }
    wells->count = count;
    wells->datum = towers->storeys.items[0].at.y;
    TRY(make_room(wells));
    for (size_t i = 0; i < towers->list.count; i++) {
        measure_wells(wells, i);
    }
    memcpy(wells->former, wells->heights.surface, count * sizeof *wells->former);
    memset(wells->heights.change, 0, count * sizeof *wells->heights.change);
    wells->sides.count = 0;
    TRY(find_sides(wells, true));
    wells->sides_along_x = wells->sides.count;
    return find_sides(wells, false);
}
