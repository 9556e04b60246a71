// The rule for liquids, with no bricks, no sleep and no budget.
#include "support/plain_flow.h"

#include "base/box.h"

#include <stdlib.h>

enum { FULL = 255, NONE = -1, HEADROOM = 8 * FULL };

typedef struct plain_well {
    karst_int3 foot;
    int floor, surface, ceiling; // In fill units over the tank's floor.
    int former, change, parent, next;
    bool stands;
} well;

typedef struct plain_link {
    int a, b;
} link;

typedef struct plain_claim {
    int well, weight;
    int keys[5];
} claim;

static void *must_allocate(size_t count, size_t size) {
    void *block = calloc(MAX(count, 1), size);
    if (!block) {
        abort();
    }
    return block;
}

plain_tank plain_tank_of(karst_world *world, karst_box box, karst_material liquid, int viscosity) {
    size_t count = (size_t)box_volume(box);
    plain_tank tank = {.box = box,
                       .viscosity = viscosity,
                       .levels = must_allocate(count, sizeof(int16_t)),
                       .well_of = must_allocate(count, sizeof(int32_t)),
                       .members = must_allocate(count, sizeof(int32_t)),
                       .wells = must_allocate(count, sizeof(well)),
                       .links = must_allocate(2 * count, sizeof(link)),
                       .claims = must_allocate(count, sizeof(claim))};
    karst_material *voxels = must_allocate(count, sizeof *voxels);
    if (karst_world_read(world, box, voxels) != KARST_OK) {
        abort();
    }
    for (size_t i = 0; i < count; i++) {
        tank.levels[i] = (int16_t)(voxels[i] == liquid      ? FULL
                                   : voxels[i] == KARST_AIR ? 0
                                                            : PLAIN_WALL);
    }
    free(voxels);
    return tank;
}

void plain_tank_release(plain_tank *tank) {
    free(tank->levels);
    free(tank->well_of);
    free(tank->members);
    free(tank->wells);
    free(tank->links);
    free(tank->claims);
}

int64_t plain_tank_difference(const plain_tank *tank, karst_world *world, karst_material liquid) {
    size_t count = (size_t)box_volume(tank->box);
    karst_material *voxels = must_allocate(count, sizeof *voxels);
    uint8_t *levels = must_allocate(count, 1);
    if (karst_world_read(world, tank->box, voxels) != KARST_OK ||
        karst_world_read_fills(world, tank->box, levels) != KARST_OK) {
        abort();
    }
    size_t i = 0;
    while (i < count &&
           tank->levels[i] ==
               (voxels[i] == liquid || voxels[i] == KARST_AIR ? levels[i] : PLAIN_WALL)) {
        i++;
    }
    free(voxels);
    free(levels);
    return i < count ? (int64_t)i : -1;
}

static size_t row_of(const plain_tank *tank) {
    return (size_t)(tank->box.max.x - tank->box.min.x);
}

static bool fall(plain_tank *tank) {
    bool moved = false;
    size_t i = 0, row = row_of(tank);
    FOR_EACH_IN_BOX (at, tank->box) {
        int16_t *own = &tank->levels[i++];
        if (*own > 0 && at.y > tank->box.min.y && *(own - row) != PLAIN_WALL &&
            *(own - row) != FULL) {
            int volume = MIN(*own, FULL - *(own - row));
            *own = (int16_t)(*own - volume);
            *(own - row) = (int16_t)(*(own - row) + volume);
            moved = true;
        }
    }
    return moved;
}

static void link_wells(plain_tank *tank, int a, int b, int height) {
    if (a != NONE && (tank->wells[a].stands || tank->wells[b].stands) &&
        MAX(tank->wells[a].floor, tank->wells[b].floor) == height) {
        tank->links[tank->link_count++] = (link){a, b};
    }
}

static void find_wells(plain_tank *tank) {
    size_t row = row_of(tank), slice = row * (size_t)(tank->box.max.y - tank->box.min.y),
           i = SIZE_MAX;
    tank->well_count = tank->link_count = 0;
    FOR_EACH_IN_BOX (at, tank->box) {
        int level = tank->levels[++i], height = (at.y - tank->box.min.y) * FULL;
        int below = height != 0 ? tank->levels[i - row] : PLAIN_WALL;
        if (level == PLAIN_WALL) {
            tank->well_of[i] = NONE;
            continue;
        }
        bool starts = below == PLAIN_WALL || (level > 0 && below != FULL);
        int id = tank->well_of[i] = starts ? (int)tank->well_count++ : tank->well_of[i - row];
        well *own = &tank->wells[id];
        if (starts) {
            *own = (well){at,           height,       height,
                          .parent = id, .next = NONE, .stands = level > 0 && below == PLAIN_WALL};
        }
        own->former = own->surface += level;
        own->ceiling = height + FULL;
        link_wells(tank, at.x > tank->box.min.x ? tank->well_of[i - 1] : NONE, id, height);
        link_wells(tank, at.z > tank->box.min.z ? tank->well_of[i - slice] : NONE, id, height);
    }
}

// Pools -------------------------------------------------------------------------------------------

static int root_of(well *wells, int id) {
    while (wells[id].parent != id) {
        id = wells[id].parent = wells[wells[id].parent].parent;
    }
    return id;
}

static int contact_of(const plain_tank *tank, link pair) {
    const well *a = &tank->wells[pair.a], *b = &tank->wells[pair.b];
    return a->stands && b->stands ? MIN(a->surface, b->surface) - MAX(a->floor, b->floor) : 0;
}

static int surface_at(const well *own, int level) {
    return MIN(MAX(level, own->floor),
               own->ceiling - own->surface >= HEADROOM ? INT32_MAX : own->ceiling);
}

static int find_level(const plain_tank *tank, size_t count, int low, int high) {
    while (low < high) {
        int middle = high - (high - low) / 2;
        int64_t left = 0;
        for (size_t i = 0; i < count; i++) {
            const well *own = &tank->wells[tank->members[i]];
            left += own->surface - surface_at(own, middle);
        }
        low = left >= 0 ? middle : low;
        high = left >= 0 ? high : middle - 1;
    }
    return low;
}

static int compare_claims(const void *first, const void *second) {
    const claim *a = first, *b = second;
    int order = b->weight - a->weight;
    for (size_t i = 0; order == 0 && i < COUNT_OF(a->keys); i++) {
        order = b->keys[i] - a->keys[i];
    }
    return order;
}

static karst_int3 offset_in(karst_box extent, const well *own) {
    return int3_subtract(int3_add(int3_scale(own->foot, 2), int3_splat(1)),
                         int3_add(extent.min, extent.max));
}

static void share_out(plain_tank *tank, size_t count, karst_box extent, karst_point lean, int sign,
                      int64_t volume, int64_t whole) {
    size_t claims = 0;
    int64_t left = volume, rate = volume / whole; // In 46 bits, by long division.
    for (int64_t bit = 0, rest = volume % whole; bit < 46; bit++, rest = 2 * rest % whole) {
        rate = 2 * rate + 2 * rest / whole;
    }
    for (size_t i = 0; i < count; i++) {
        well *own = &tank->wells[tank->members[i]];
        int weight = sign * own->change;
        int x = offset_in(extent, own).x * (lean.x < 0 ? -1 : 1);
        int z = offset_in(extent, own).z * (lean.z < 0 ? -1 : 1);
        if (weight > 0) {
            tank->claims[claims++] = (claim){
                tank->members[i], weight, {abs(x), abs(z), own->foot.y & 0x7FFF, z > 0, x > 0}};
            own->surface += sign * (int)(weight * rate >> 46);
            left -= weight * rate >> 46;
            own->change = 0;
        }
    }
    qsort(tank->claims, claims, sizeof(claim), compare_claims);
    for (int64_t i = 0; i < left; i++) {
        tank->wells[tank->claims[i].well].surface += sign;
    }
}

static int64_t narrowest_section(const plain_tank *tank) {
    int64_t outlet = 0, inlet = 0;
    for (size_t i = 0; i < tank->link_count; i++) {
        int a = tank->wells[tank->links[i].a].change, b = tank->wells[tank->links[i].b].change;
        int contact = MAX(contact_of(tank, tank->links[i]), 0);
        outlet += (a < 0) != (b < 0) ? contact : 0;
        inlet += (a > 0) != (b > 0) ? contact : 0;
    }
    return MIN(outlet, inlet);
}

// No other pool has changes meanwhile.
static void level_pool(plain_tank *tank, int root) {
    size_t count = 0;
    int lowest = INT32_MAX / 2, highest = 0;
    karst_box extent = {0};
    for (int id = root; id != NONE; id = tank->wells[id].next) {
        const well *own = &tank->wells[tank->members[count++] = id];
        lowest = own->surface < own->ceiling ? MIN(lowest, own->surface) : lowest;
        highest = MAX(highest, own->surface);
        extent = box_union(extent, box_cube(own->foot, 1));
    }
    if (highest - lowest <= 1) {
        return;
    }
    int ticks = MIN(MAX((highest - lowest) / 4, 1), 64),
        level = find_level(tank, count, lowest, highest);
    int64_t excess = 0, lack = 0;
    karst_point lean = {0};
    for (size_t i = 0; i < count; i++) {
        well *own = &tank->wells[tank->members[i]];
        int above = own->surface - surface_at(own, highest > level + 1 ? level + 1 : level);
        int below = surface_at(own, lowest < level ? level : level + 1) - own->surface;
        excess += above = MIN(MAX(above, 0), (HEADROOM - 1) * ticks);
        lack += below = MIN(MAX(below, 0), (HEADROOM - 1) * ticks);
        own->change = below - above;
        lean.x += (int64_t)MIN(own->surface - own->floor, UINT16_MAX) * offset_in(extent, own).x;
        lean.z += (int64_t)MIN(own->surface - own->floor, UINT16_MAX) * offset_in(extent, own).z;
    }
    int64_t section = narrowest_section(tank);
    int64_t volume = MAX(MIN(MIN(excess, lack) / ticks, 2 * section) / tank->viscosity, 1);
    volume = volume > 4 ? volume / 4 * 4 : volume;
    share_out(tank, count, extent, lean, -1, volume, excess);
    share_out(tank, count, extent, lean, 1, volume, lack);
}

static void level_pools(plain_tank *tank) {
    well *wells = tank->wells;
    for (size_t i = 0; i < tank->link_count; i++) {
        if (contact_of(tank, tank->links[i]) > 0) {
            int a = root_of(wells, tank->links[i].a), b = root_of(wells, tank->links[i].b);
            wells[MAX(a, b)].parent = MIN(a, b);
        }
    }
    for (int id = (int)tank->well_count - 1; id >= 0; id--) {
        int root = root_of(wells, id);
        if (root != id) {
            wells[id].next = wells[root].next;
            wells[root].next = id;
        }
    }
    for (int id = 0; id < (int)tank->well_count; id++) {
        if (wells[id].stands && wells[id].parent == id) {
            level_pool(tank, id);
        }
    }
}

// Spreading ---------------------------------------------------------------------------------------

// Adds liquid to a well from a height upwards.
static void pour(plain_tank *tank, const well *own, int height, int volume) {
    karst_int3 at = {own->foot.x, tank->box.min.y + height / FULL, own->foot.z};
    for (size_t i = box_index(tank->box, at); volume > 0; i += row_of(tank)) {
        int added = MIN(volume, FULL - tank->levels[i]);
        tank->levels[i] = (int16_t)(tank->levels[i] + added);
        volume -= added;
    }
}

static void skim(plain_tank *tank, const well *own, int volume) {
    karst_int3 at = {own->foot.x, tank->box.min.y + (own->former - 1) / FULL, own->foot.z};
    for (size_t i = box_index(tank->box, at); volume > 0; i -= row_of(tank)) {
        int taken = MIN(volume, tank->levels[i]);
        tank->levels[i] = (int16_t)(tank->levels[i] - taken);
        volume -= taken;
    }
}

static int side_flow(const plain_tank *tank, const well *from, const well *to) {
    int exposed = MIN(from->surface, to->ceiling) - MAX(to->surface, from->floor);
    return from->stands && exposed > 0 ? exposed / (5 * tank->viscosity) : 0;
}

static bool spread(plain_tank *tank) {
    bool moved = false;
    for (size_t i = 0; i < 2 * tank->link_count; i++) {
        link pair = tank->links[i / 2];
        well *from = &tank->wells[i % 2 ? pair.a : pair.b],
             *to = &tank->wells[i % 2 ? pair.b : pair.a];
        int volume = side_flow(tank, from, to);
        from->change -= volume;
        to->change += from->floor <= to->surface ? volume : 0;
        moved |= volume != 0;
    }
    for (size_t i = 0; i < tank->well_count; i++) {
        const well *own = &tank->wells[i];
        int gain = own->surface + own->change - own->former;
        pour(tank, own, own->former, gain);
        skim(tank, own, -gain);
        moved |= gain != 0;
    }
    for (size_t i = 0; i < 2 * tank->link_count; i++) {
        link pair = tank->links[i / 2];
        const well *from = &tank->wells[i % 2 ? pair.a : pair.b],
                   *to = &tank->wells[i % 2 ? pair.b : pair.a];
        if (from->floor > to->surface) {
            pour(tank, to, from->floor, side_flow(tank, from, to));
        }
    }
    return moved;
}

bool plain_tank_tick(plain_tank *tank) {
    bool fell = fall(tank);
    find_wells(tank);
    level_pools(tank);
    return spread(tank) || fell;
}
