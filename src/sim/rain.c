// Drops of rain. Each runs down the steepest way from where it lands, and may take a voxel along at
// each edge. Where it finds no way on, it lays its load down. The way from a column depends on the
// place and not on the drop, so their paths join into trees, whose trunks wear the fastest.
#include "sim/rain.h"

#include "field/lattice.h"
#include "sim/catchment.h"
#include "sim/sim.h"

enum {
    WAYS = 8,
    MAX_STEPS = 4096,
    MAX_LOAD = 64,
    MAX_POOL = 256, // The level columns that a drop searches for a way down.
    PATIENCE = 15,  // The drops without a load that soak in there before it is searched again.
    GATHERING = 24, // The steps over which a drop gains its full force.
    WEAR = 6,       // At an edge of one voxel, one in so many drops then wears a hardness of 1.
    MAX_FALL = 3,   // A higher edge wears no faster.
    BANK = 2,       // A step of this height beside a bed gives way in place of it,
    MAX_CLIMB = 16, // and so on for this far up.
    STEPS_PER_WORK = 16,
};

// Going round, so that the odd ones are the diagonals.
static const int32_t way_x[WAYS] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int32_t way_z[WAYS] = {0, 1, 1, 1, 0, -1, -1, -1};

typedef struct place {
    int32_t x, z;
} place;

// A column of a pool, and the one that the search came to it from.
typedef struct pool_member {
    place at;
    karst_column *column;
    uint16_t parent, way;
} pool_member;

typedef struct drop {
    karst_catchment *map;
    karst_material sediment;
    karst_erosion *erosion;
    uint32_t searches;

    uint32_t dice;
    place at;
    uint32_t way, steps;
    uint32_t load_count, pool_count;
    karst_material load[MAX_LOAD];
    pool_member pool[MAX_POOL];
} drop;

static uint32_t roll(drop *own) {
    return lattice_mix(own->dice += LATTICE_SEED);
}

static uint32_t roll_below(drop *own, uint32_t end) {
    return (uint32_t)((uint64_t)roll(own) * end >> 32);
}

static place step_from(place at, uint32_t way) {
    return (place){at.x + way_x[way], at.z + way_z[way]};
}

static karst_column *column_at(const drop *own, place at) {
    return catchment_column(own->map, at.x, at.z);
}

// Whether all the columns around one are in the box too.
static bool is_inland(const karst_catchment *map, place at) {
    return at.x > map->box.min.x && at.z > map->box.min.z && at.x < map->box.max.x - 1 &&
           at.z < map->box.max.z - 1;
}

static bool is_outlet(const drop *own, place at, const karst_column *column) {
    return column->kind == COLUMN_OUTLET || !is_inland(own->map, at);
}

// Finding the way ---------------------------------------------------------------------------------

static uint32_t dice_of(place at) {
    return lattice_hash(0, (uint32_t)at.x, 0, (uint32_t)at.z);
}

// A column leads along the axes, and along some diagonals. With all or none of those, the shortest
// ways would keep to the grid, and so would the channels.
static ALWAYS_INLINE bool leads(uint32_t dice, uint32_t way) {
    return way % 2 == 0 || (dice >> (23 + way) & 3) == 0;
}

// The place is inland.
static ALWAYS_INLINE karst_column *column_beside(const drop *own, place at, karst_column *column,
                                                 uint32_t way) {
    const bool is_in_one_tile = ((at.x + 1) & 7) > 1 && ((at.z + 1) & 7) > 1;
    return is_in_one_tile ? column + way_x[way] + (ptrdiff_t)8 * way_z[way]
                          : column_at(own, step_from(at, way));
}

static bool find_steepest(drop *own, karst_column *column) {
    const uint32_t dice = dice_of(own->at);
    int32_t best = 0; // The fall, then a random rank that settles ties, and then the way.
    UNROLLED
    for (uint32_t way = 0; way < WAYS; way++) {
        const int32_t beside = column_beside(own, own->at, column, way)->height;
        const int32_t fall = leads(dice, way) ? column->height - MIN(beside, column->height) : 0;
        best = MAX(best, fall * 64 + (int32_t)((dice >> 3 * way & 7) * 8 + way));
    }
    own->way = (uint32_t)best % WAYS;
    return best >= 64;
}

// Marks the way from the drop to a member, for it and for the drops that follow.
static void mark_way(drop *own, const pool_member *member) {
    for (; member != own->pool; member = &own->pool[member->parent]) {
        own->pool[member->parent].column->way_on = (uint8_t)(member->way + 1);
    }
}

// Searches the level ground around a drop, nearest first, for a way down or out of the box.
static bool search_pool(drop *own, karst_column *start) {
    own->pool[0] = (pool_member){.at = own->at, .column = start};
    own->pool_count = 1;
    start->search = ++own->searches;
    for (uint32_t next = 0; next < own->pool_count; next++) {
        const pool_member *member = &own->pool[next];
        const uint32_t dice = dice_of(member->at);
        bool is_exit = is_outlet(own, member->at, member->column);
        for (uint32_t turn = 0; turn < WAYS && !is_exit; turn++) {
            // Any odd stride goes through all eight.
            const uint32_t way = (dice + turn * (dice / WAYS | 1)) % WAYS;
            if (!leads(dice, way)) {
                continue;
            }
            karst_column *beside = column_beside(own, member->at, member->column, way);
            is_exit = beside->height < start->height;
            if (beside->height == start->height && beside->search != own->searches &&
                own->pool_count < MAX_POOL) {
                beside->search = own->searches;
                own->pool[own->pool_count++] = (pool_member){step_from(member->at, way), beside,
                                                             (uint16_t)next, (uint16_t)way};
            }
        }
        if (is_exit) {
            mark_way(own, member);
            return true;
        }
    }
    return false;
}

// Sets the drop's way. If there is none, the pool holds the level ground around it.
static bool find_way(drop *own, karst_column *column) {
    if (find_steepest(own, column)) {
        return true;
    }
    if (column->way_on == 0 ||
        column_beside(own, own->at, column, column->way_on - 1U)->height != column->height) {
        if (own->load_count == 0 && column->patience != 0) {
            column->patience--;
            return false;
        }
        const bool has_exit = search_pool(own, column);
        own->map->soil.sheets->survey->work += own->pool_count / STEPS_PER_WORK;
        column->patience = has_exit ? 0 : PATIENCE;
        if (!has_exit) {
            return false;
        }
    }
    own->way = column->way_on - 1U;
    return true;
}

// Wearing and laying down -------------------------------------------------------------------------

// Climbs the banks that are too steep, to each side of the way, as far as the top of the higher.
static place find_weakest(const drop *own) {
    place at = own->at;
    for (uint32_t climbed = 0; climbed < MAX_CLIMB && is_inland(own->map, at); climbed++) {
        const place foot = at;
        int32_t steepest = BANK - 1;
        for (uint32_t turn = 0, dice = dice_of(foot); turn < WAYS; turn++) {
            const uint32_t way = (dice + turn) % WAYS;
            const karst_column *bank = column_at(own, step_from(foot, way));
            const int64_t rise = (int64_t)bank->height - column_at(own, foot)->height;
            if (bank->kind == COLUMN_BARE && rise > steepest &&
                leads(dice_of(step_from(foot, way)), (way + 4) % WAYS) &&
                way != (own->way + 4) % WAYS) {
                steepest = (int32_t)rise;
                at = step_from(foot, way);
            }
        }
        if (steepest < BANK) {
            break;
        }
    }
    return at;
}

// The first roll is for the softest ground, and spares most drops the search.
static void wear(drop *own, int32_t fall) {
    const uint64_t gathered = MIN(own->steps, GATHERING), dice = roll(own);
    const uint64_t chance = (MIN(fall, MAX_FALL) * gathered << 32) / ((uint64_t)WEAR * GATHERING);
    if (dice >= chance || own->load_count == MAX_LOAD) {
        return;
    }
    const place worn = find_weakest(own);
    const karst_column *column = column_at(own, worn);
    if (column->kind != COLUMN_BARE) {
        return;
    }
    const uint64_t hardness = survey_material(own->map->soil.sheets->survey, column->top)->hardness;
    if (dice * hardness < chance) {
        own->load[own->load_count++] = column->top;
        own->erosion->eroded++;
        karst_catchment_take(own->map, worn.x, worn.z);
    }
}

// Lays one layer on the pool, from the drop outwards. False if no column would take any.
static bool lay_down(drop *own) {
    const uint32_t load = own->load_count;
    for (uint32_t i = 0; i < own->pool_count && own->load_count != 0; i++) {
        const pool_member *member = &own->pool[i];
        if (catchment_takes_sediment(own->map, member->column)) {
            const karst_material held = own->load[--own->load_count];
            karst_catchment_lay(own->map, member->at.x, member->at.z,
                                own->sediment != KARST_AIR ? own->sediment : held);
            own->erosion->deposited++;
        }
    }
    return own->load_count != load;
}

// Running -----------------------------------------------------------------------------------------

// A drop that has filled a pool and still has a load spills over.
static void run(drop *own) {
    for (own->steps = 0; own->steps < MAX_STEPS && is_inland(own->map, own->at); own->steps++) {
        karst_column *column = column_at(own, own->at);
        if (column->kind >= COLUMN_OUTLET) {
            break;
        }
        if (find_way(own, column)) {
            const int32_t fall =
                column->height - column_beside(own, own->at, column, own->way)->height;
            if (fall > 0) {
                wear(own, fall);
            }
            own->at = step_from(own->at, own->way);
        } else if (!lay_down(own) || own->load_count == 0) {
            break;
        }
    }
    own->erosion->carried += own->load_count;
    own->load_count = 0;
}

uint64_t karst_rain_drops(const karst_rain *rain) {
    karst_box columns = rain->box;
    columns.max.y = columns.min.y + 1;
    return (box_volume(columns) * rain->rate + 4095) / 4096;
}

static void let_fall(const karst_shower *shower, karst_catchment *map, karst_erosion *erosion) {
    karst_survey *survey = map->soil.sheets->survey;
    const karst_box box = shower->rain->box;
    drop own = {.map = map,
                .sediment = karst_rain_sediment(&survey->store->materials, shower->rain),
                .erosion = erosion};
    for (uint64_t i = 0; i < shower->count && survey->work < shower->limit; i++) {
        const uint64_t number = shower->first + i;
        own.dice = lattice_hash(0, (uint32_t)number, (uint32_t)(number >> 32), 0);
        own.at.x = box.min.x + (int32_t)roll_below(&own, (uint32_t)(box.max.x - box.min.x));
        own.at.z = box.min.z + (int32_t)roll_below(&own, (uint32_t)(box.max.z - box.min.z));
        run(&own);
        survey->work += 1 + own.steps / STEPS_PER_WORK;
        if (survey->result != KARST_OK) {
            return;
        }
    }
    karst_catchment_finish(map);
}

karst_result karst_shower_fall(const karst_shower *shower, karst_sheets *sheets,
                               karst_erosion *erosion) {
    karst_catchment map;
    karst_result result = karst_catchment_open(&map, sheets, shower->rain, shower->falling);
    map.unearthed = shower->unearthed;
    if (result == KARST_OK && !box_is_empty(map.box)) {
        let_fall(shower, &map, erosion);
    }
    karst_catchment_release(&map);
    return result;
}

karst_result karst_sim_rain(karst_sim *sim, uint64_t limit) {
    karst_sim_state *state = &sim->state;
    const karst_rain *rain = &state->settings.rain;
    if (rain->rate == 0 || !settings_reach(&state->settings, box_coarsen(rain->box, CHUNK_SHIFT))) {
        return KARST_OK;
    }
    karst_masks unearthed;
    masks_init(&unearthed, state->heap);
    const karst_shower shower = {rain,  &sim->occupied, state->drops, karst_rain_drops(rain),
                                 limit, &unearthed};
    state->drops += shower.count;
    sim->survey.work++;
    karst_result result = karst_shower_fall(&shower, &sim->sheets, &state->erosion);
    result = result == KARST_OK ? karst_sim_wake(state, &unearthed) : result;
    karst_map_release(&unearthed);
    return result;
}
