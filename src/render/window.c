// Laying out and moving the mirror's windows.
#include "render/window.h"

#include "base/error.h"

_Static_assert(LEVEL_COUNT == KARST_MAX_LEVEL + 1, "each level has a window");

// In the level's own chunks. Each is at least half the one before, so that it can cover it.
static int32_t reach_of(int level, int32_t radius) {
    return level == 0 ? radius : level == 1 ? radius - radius / 4 : MAX(radius / 2, MIN(radius, 2));
}

static int32_t edge_for(int32_t radius, int32_t low, int32_t high) {
    return 1 << bits_for((uint64_t)MIN(2 * radius + 1, high - low));
}

uint32_t karst_windows_init(mirror_window windows[LEVEL_COUNT], karst_box bounds, int32_t radius) {
    uint32_t entries = 0;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        karst_box world = box_coarsen(bounds, CHUNK_SHIFT + level);
        int32_t reach = reach_of(level, radius);
        karst_int3 edges = {edge_for(reach, world.min.x, world.max.x),
                            edge_for(reach, world.min.y, world.max.y),
                            edge_for(reach, world.min.z, world.max.z)};
        windows[level] =
            (mirror_window){.world = world, .radius = reach, .edges = edges, .first = entries};
        entries += (uint32_t)(edges.x * edges.y * edges.z);
    }
    return entries;
}

// Each window is centred on the eye, as far as it can be while it stays in the world and covers the
// finer one.
void karst_windows_place(const mirror_window windows[LEVEL_COUNT], karst_int3 eye,
                         karst_box boxes[LEVEL_COUNT]) {
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const mirror_window *window = &windows[level];
        int32_t edge = 2 * window->radius + 1;
        karst_int3 low = int3_subtract(int3_shift_down(eye, level), int3_splat(window->radius));
        low = int3_min(low, int3_subtract(window->world.max, int3_splat(edge)));
        low = int3_max(low, window->world.min);
        if (level > 0) {
            karst_box finer = box_coarsen(boxes[level - 1], 1);
            low = int3_min(int3_max(low, int3_subtract(finer.max, int3_splat(edge))), finer.min);
        }
        boxes[level] = box_intersection(box_cube(low, edge), window->world);
    }
}

karst_result karst_list_keys(karst_heap *heap, const karst_map *map, int32_t level, karst_box box,
                             karst_box except, karst_chunk_keys *keys) {
    uint64_t places = box_volume(box) - box_volume(box_intersection(box, except));
    keys->count = 0;
    TRY(ARRAY_RESERVE(heap, keys, (size_t)MIN(places, map->count)));
    if (map->count < places) {
        for (size_t i = 0; i < map->count; i++) {
            karst_chunk_key key = *(const karst_chunk_key *)map_key_at(map, i);
            karst_int3 at = chunk_key_place(key);
            if (key.level == level && box_holds(box, at) && !box_holds(except, at)) {
                keys->items[keys->count++] = key;
            }
        }
    } else if (places > 0) {
        FOR_EACH_IN_BOX (at, box) {
            karst_chunk_key key = chunk_key(at, level);
            if (box_holds(except, at)) {
                at.x = MIN(except.max.x, box.max.x) - 1;
            } else if (karst_map_find(map, &key)) {
                keys->items[keys->count++] = key;
            }
        }
    }
    return KARST_OK;
}
