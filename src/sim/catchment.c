// Finding the columns under the rain, and changing them.
#include "sim/catchment.h"

enum { TILE_COLUMNS = 64, BRICKS_PER_WORK = 16 };

karst_result karst_catchment_open(karst_catchment *map, karst_sheets *sheets,
                                  const karst_rain *rain, const karst_masks *falling) {
    const karst_box world = sheets->survey->store->bounds;
    *map = (karst_catchment){.falling = falling,
                             .box = box_intersection(rain->box, world),
                             .sky = MIN(rain->box.max.y + (int32_t)rain->sky, world.max.y),
                             .wall = {.height = INT32_MAX, .kind = COLUMN_WALL}};
    karst_soil_init(&map->soil, sheets);
    map->tiles = box_coarsen(map->box, BRICK_SHIFT);
    map->tiles.min.y = 0;
    map->tiles.max.y = 1;
    const size_t count = (size_t)box_volume(map->tiles);
    TRY(ARRAY_RESERVE(sheets->survey->heap, &map->columns, count));
    memset(map->columns.items, 0, count * sizeof(karst_column *));
    map->columns.count = count;
    return KARST_OK;
}

void karst_catchment_release(karst_catchment *map) {
    karst_heap *heap = map->soil.plots.heap;
    for (size_t i = 0; i < map->columns.count; i++) {
        karst_release(heap, map->columns.items[i], TILE_COLUMNS * sizeof(karst_column));
    }
    ARRAY_RELEASE(heap, &map->columns);
    karst_soil_release(&map->soil);
}

static bool is_ground(karst_catchment *map, karst_int3 voxel) {
    const karst_plot *plot = plot_around(&map->soil, voxel);
    return !plot->is_closed && mask_get(&plot->ground, place_index(voxel));
}

// Sets a column from its highest voxel that is not air.
static void describe(karst_catchment *map, karst_int3 top, karst_column *column) {
    column->height = top.y + 1;
    column->way_on = column->patience = 0;
    column->top = plot_material(plot_around(&map->soil, top), place_index(top));
    const karst_material_desc *desc = survey_material(map->soil.sheets->survey, column->top);
    if (desc->flags & KARST_MATERIAL_LIQUID) {
        column->kind = COLUMN_OUTLET;
    } else if (desc->opacity != KARST_OPAQUE || (map->falling && masks_hold(map->falling, top))) {
        column->kind = COLUMN_PASSING;
    } else if (desc->flags & KARST_MATERIAL_INDESTRUCTIBLE || top.y == map->box.min.y ||
               !is_ground(map, (karst_int3){top.x, top.y - 1, top.z})) {
        column->kind = COLUMN_FIXED;
    } else {
        column->kind = COLUMN_BARE;
    }
}

// Takes the columns that have their tops in a brick out of `left`. Closed space may hold a roof.
static void survey_brick(karst_catchment *map, karst_site site, karst_int3 brick,
                         karst_column *columns, uint64_t *left) {
    const karst_int3 corner = int3_scale(brick, KARST_BRICK_SIZE);
    const bool has_sheet = sheets_find(map->soil.sheets, brick) != NULL;
    if (site.view->chunk && !has_sheet && brick_is_air(site_brick(site))) {
        return;
    }
    const karst_plot *plot = karst_soil_plot(&map->soil, brick);
    const int32_t lowest = MAX(corner.y, map->box.min.y);
    for (uint64_t rest = *left; rest != 0; rest &= rest - 1) {
        const int32_t index = (int32_t)lowest_bit(rest);
        karst_int3 top = {corner.x + index % 8, MIN(corner.y + 8, map->sky) - 1,
                          corner.z + index / 8};
        while (top.y >= lowest && !plot->is_closed &&
               plot_material(plot, place_index(top)) == KARST_AIR) {
            top.y--;
        }
        if (top.y < lowest) {
            continue;
        }
        *left &= ~((uint64_t)1 << index);
        if (plot->is_closed || top.y >= map->box.max.y) {
            columns[index] = map->wall;
        } else {
            describe(map, top, &columns[index]);
        }
    }
}

static karst_int3 tile_place(const karst_catchment *map, size_t tile) {
    const size_t width = (size_t)(map->tiles.max.x - map->tiles.min.x);
    return int3_add(map->tiles.min,
                    (karst_int3){(int32_t)(tile % width), 0, (int32_t)(tile / width)});
}

karst_column *karst_catchment_survey_tile(karst_catchment *map, size_t tile) {
    karst_survey *survey = map->soil.sheets->survey;
    karst_column *columns = karst_allocate(survey->heap, TILE_COLUMNS * sizeof *columns);
    if (!columns) {
        survey_accepts(survey, FAIL_MEMORY());
        return NULL;
    }
    for (size_t i = 0; i < TILE_COLUMNS; i++) {
        columns[i] = (karst_column){.height = map->box.min.y, .kind = COLUMN_OUTLET};
    }
    karst_int3 brick = tile_place(map, tile);
    const int32_t highest = (map->sky - 1) >> BRICK_SHIFT;
    uint64_t left = UINT64_MAX;
    karst_chunk_view *view = NULL;
    for (brick.y = highest; left != 0 && brick.y >= map->box.min.y >> BRICK_SHIFT; brick.y--) {
        view = view && (brick.y & 7) != 7 ? view : site_at(survey, brick).view;
        survey_brick(map, (karst_site){view, place_index(brick)}, brick, columns, &left);
    }
    survey->work += 2 + (uint64_t)(highest - brick.y) / BRICKS_PER_WORK;
    return map->columns.items[tile] = columns;
}

static void change(karst_catchment *map, karst_int3 voxel, karst_material material) {
    karst_soil_put(&map->soil, plot_around(&map->soil, voxel), place_index(voxel), material);
    describe(map, (karst_int3){voxel.x, voxel.y - (material == KARST_AIR), voxel.z},
             catchment_column(map, voxel.x, voxel.z));
    if (!map->soil.sheets->survey->store->is_smooth) {
        return;
    }
    const karst_box near = box_intersection(karst_box_around(voxel, BAND_VOXELS), map->box);
    for (int32_t z = near.min.z; z < near.max.z; z++) {
        for (int32_t x = near.min.x; x < near.max.x; x++) {
            karst_column *column = catchment_column(map, x, z);
            const bool is_first = column->low == column->high;
            column->low = is_first ? near.min.y : MIN(column->low, near.min.y);
            column->high = is_first ? near.max.y : MAX(column->high, near.max.y);
        }
    }
}

// Ground beside the top of a column that stands on more ground is still joined to that column.
static bool holds_overhang(karst_catchment *map, karst_int3 top) {
    static const karst_int3 sides[] = {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1}, {0, 0, 1}};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        const karst_int3 beside = int3_add(top, sides[side]);
        if (box_holds(map->box, beside) && is_ground(map, beside) &&
            !is_ground(map, (karst_int3){beside.x, beside.y - 1, beside.z})) {
            return true;
        }
    }
    return false;
}

void karst_catchment_take(karst_catchment *map, int32_t x, int32_t z) {
    const karst_int3 top = {x, catchment_column(map, x, z)->height - 1, z};
    if (map->unearthed && holds_overhang(map, top)) {
        survey_accepts(map->soil.sheets->survey, karst_masks_add_member(map->unearthed, top));
    }
    change(map, top, KARST_AIR);
}

void karst_catchment_lay(karst_catchment *map, int32_t x, int32_t z, karst_material material) {
    change(map, (karst_int3){x, catchment_column(map, x, z)->height, z}, material);
}

// What lies under the column's uppermost ground is sheltered, and keeps its distances.
static void spoil_column(karst_catchment *map, const karst_column *column, int32_t x, int32_t z) {
    int32_t low = MAX(column->height, column->low);
    while (low > column->low && is_ground(map, (karst_int3){x, low - 1, z})) {
        low--;
    }
    karst_soil_spoil(&map->soil, (karst_box){{x, low, z}, {x + 1, column->high, z + 1}});
}

void karst_catchment_finish(karst_catchment *map) {
    for (size_t tile = 0; tile < map->columns.count; tile++) {
        const karst_column *columns = map->columns.items[tile];
        const karst_int3 corner = int3_scale(tile_place(map, tile), KARST_BRICK_SIZE);
        for (int32_t i = 0; columns && i < TILE_COLUMNS; i++) {
            if (columns[i].low != columns[i].high && columns[i].kind != COLUMN_WALL) {
                spoil_column(map, &columns[i], corner.x + i % 8, corner.z + i / 8);
            }
        }
    }
    karst_soil_reshape(&map->soil, false);
}
