// The simulation's focus. Its boxes follow the grid of chunks, so they seldom change.
#include "world/focus.h"

static karst_box chunks_around(karst_point place, uint32_t radius) {
    karst_box chunks =
        karst_box_around(int3_shift_down(karst_voxel_of(place), CHUNK_SHIFT), (int32_t)radius);
    return box_scale(box_intersection(chunks, box_coarsen(box_everywhere(), CHUNK_SHIFT)),
                     KARST_CHUNK_SIZE);
}

karst_result karst_world_place_players(karst_world *world, const karst_point *places, size_t count,
                                       uint32_t radius) {
    karst_mutex_lock(&world->store.turn);
    karst_result result = ARRAY_RESERVE(&world->heap, &world->around_players, count);
    if (result == KARST_OK) {
        for (size_t i = 0; i < count; i++) {
            world->around_players.items[i] = chunks_around(places[i], radius);
        }
        world->around_players.count = count;
    }
    karst_mutex_unlock(&world->store.turn);
    return result;
}

static karst_result add_box(karst_heap *heap, karst_boxes *focus, karst_box box) {
    if (focus->count < MAX_FOCUS_BOXES && !box_is_empty(box) && !boxes_list(focus, box)) {
        TRY(ARRAY_APPEND(heap, focus, box));
    }
    return KARST_OK;
}

static karst_result add_viewers(karst_world *world, karst_boxes *focus) {
    for (karst_link *link = world->streamer->desk.viewers.first; link; link = link->next) {
        const karst_viewer_desc *desc = &OWNER_OF(link, karst_viewer, desk_link)->wish;
        if (desc->simulation_radius != 0) {
            TRY(add_box(&world->heap, focus,
                        chunks_around(desc->position, desc->simulation_radius)));
        }
    }
    return KARST_OK;
}

karst_result karst_world_find_focus(karst_world *world, karst_boxes *focus) {
    focus->count = 0;
    for (size_t i = 0; i < world->around_players.count; i++) {
        TRY(add_box(&world->heap, focus, world->around_players.items[i]));
    }
    karst_mutex_lock(&world->streamer->desk.lock);
    karst_result result = add_viewers(world, focus);
    karst_mutex_unlock(&world->streamer->desk.lock);
    return result;
}
