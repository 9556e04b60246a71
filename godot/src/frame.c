// What a land does in each frame, and around each step of the physics.
#include "land.h"

#include <stdlib.h>
#include <string.h>

enum {
    ASKED_STEPS = 120,    // How long a box stays wanted after it was asked about.
    MAX_ASKED_EDGE = 514, // 512 voxels, wherever they start.
    AIR_STEPS = 600,      // How long the air is followed after the last question.
    CHANGES_A_FRAME = 256,
    ATTENDED_MICROSECONDS = 250000,
    NAP_MICROSECONDS = 1000,
};

// How the budget is shared.
static const double streaming_share = 0.15, collider_share = 0.25;

void kg_land_note(kg_land *land, karst_result result) {
    if (result == KARST_OK || land->reported >> result & 1) {
        return;
    }
    land->reported |= 1U << result;
    if (result == KARST_ERROR_FORMAT && kg_script_gave_nothing(land->recipe.script)) {
        GD_WARNING("%s", karst_last_error());
    } else {
        GD_ERROR("%s", karst_last_error());
    }
}

static double budget_of(const kg_land *land) {
    const kg_settings *settings = &land->recipe.settings;
    return land->has_loaded ? settings->frame_budget : settings->loading_budget;
}

bool kg_land_is_settled(kg_land *land) {
    karst_stream_stats stream = {.size = sizeof stream};
    karst_surface_stats surface = {.size = sizeof surface};
    (void)karst_world_get_stream_stats(land->world, &stream);
    (void)karst_surface_get_stats(land->scenery.surface, &surface);
    return land->eyes.all.count > 0 && stream.is_settled && surface.is_settled &&
           (!land->is_borrowed || kg_guest_holds(land->node, NULL));
}

static void tell_of_chunks(kg_land *land) {
    karst_change changes[CHANGES_A_FRAME];
    size_t count = karst_feed_poll(land->feed, changes, COUNT_OF(changes), sizeof *changes);
    if (count == 0 || !gd_is_heard(land->node->base.object, "chunk_loaded")) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (changes[i].cause == KARST_CAUSE_LOAD && changes[i].chunk.level == 0) {
            KG_SIGNAL(land->node, "chunk_loaded",
                      GD_AABB(kg_from_box(&land->stage.space, kg_chunk_box(changes[i].chunk))));
        }
    }
}

void kg_land_look(kg_land *land) {
    const kg_world_state *state = land->node->state;
    kg_land_note(land, kg_eyes_follow(&land->eyes, land->world, &land->recipe.settings,
                                      &land->stage, land->node->base.object,
                                      state->has_position ? &state->position : NULL));
}

static void take_over(kg_land *land, double budget) {
    const int64_t start = gd_time_get_ticks_usec();
    kg_land_note(land, karst_world_update(land->world, (uint32_t)(budget * streaming_share)));
    double left = budget * (1 - collider_share) - (double)(gd_time_get_ticks_usec() - start);
    kg_land_note(land, kg_scenery_update(&land->scenery, (uint32_t)MAX(left, budget / 4)));
}

// Each stage of loading waits for the main thread to take over the one before. So a new land spends
// its whole budget on that, lest the workers stand idle for a frame. A slow load would gain little.
static void attend_workers(kg_land *land, int64_t start) {
    while (!land->has_loaded && start < land->attended_until && !kg_land_is_settled(land)) {
        double left = budget_of(land) - (double)(gd_time_get_ticks_usec() - start);
        if (left < 2 * NAP_MICROSECONDS) {
            return;
        }
        gd_os_delay_usec(NAP_MICROSECONDS);
        take_over(land, left - NAP_MICROSECONDS);
    }
}

void kg_land_draw(kg_land *land) {
    const int64_t start = gd_time_get_ticks_usec();
    kg_land_look(land);
    take_over(land, budget_of(land));
    attend_workers(land, start);
    kg_holds_expire(&land->holds);
    uint64_t saved;
    kg_land_note(land, karst_world_last_saved(land->world, &saved));
    tell_of_chunks(land);
    if (!land->has_loaded && kg_land_is_settled(land)) {
        land->has_loaded = true;
        kg_queue_signal(land->node, GD_VARIANTS(gd_from_text("loaded")), 1);
    }
}

void kg_land_start_loading(kg_land *land) {
    land->attended_until = gd_time_get_ticks_usec() + ATTENDED_MICROSECONDS;
    kg_land_look(land);
    kg_land_note(land,
                 karst_world_update(land->world, (uint32_t)(budget_of(land) * streaming_share)));
    kg_land_start_meshing(land);
}

void kg_land_start_meshing(kg_land *land) {
    kg_land_note(land, kg_scenery_update(&land->scenery, (uint32_t)(budget_of(land) / 4)));
}

static void secure_bodies(kg_land *land) {
    land->near.count = land->ahead.count = 0;
    if (!land->ground.colliders) {
        return;
    }
    kg_bodies *bodies = &land->node->state->bodies;
    kg_bodies_survey(bodies, &land->stage, &land->near, &land->ahead);
    kg_land_note(land, kg_ground_secure(&land->ground, &land->near));
    kg_bodies_wake(bodies, kg_ground_take_replaced(&land->ground));
}

void kg_land_begin_step(kg_land *land) {
    land->steps++;
    if (gd_node_can_process(land->node->base.object)) {
        kg_simulation_step(land, 1 / (double)gd_engine_get_physics_ticks_per_second());
    }
    secure_bodies(land);
}

static int compare_boxes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(karst_box));
}

// Bodies gather, so their boxes are mostly the same chunks.
static void keep_loaded(kg_land *land) {
    karst_box *chunks = gd_allocate(land->ahead.count, sizeof *chunks);
    for (size_t i = 0; i < land->ahead.count; i++) {
        chunks[i] = kg_box_aligned(land->ahead.items[i], KARST_CHUNK_SIZE);
    }
    qsort(chunks, land->ahead.count, sizeof *chunks, compare_boxes);
    size_t count = 0;
    for (size_t i = 0; i < land->ahead.count && count < KARST_MAX_SURFACE_REGIONS; i++) {
        if (count == 0 || !kg_box_covers(chunks[count - 1], chunks[i])) {
            chunks[count++] = chunks[i];
        }
    }
    kg_land_note(land, karst_surface_set_regions(land->scenery.surface, chunks, count));
    free(chunks);
}

void kg_land_end_step(kg_land *land) {
    int64_t deadline = gd_time_get_ticks_usec() + (int64_t)(budget_of(land) * collider_share);
    secure_bodies(land);
    for (int i = 0; i < KG_MAX_ASKED; i++) {
        const kg_asked *asked = &land->asked[i];
        if (!kg_box_is_empty(asked->box) && land->steps - asked->step < ASKED_STEPS) {
            APPEND(&land->ahead, asked->box);
        }
    }
    if (land->ground.colliders) {
        kg_eyes_surround(&land->eyes, land->recipe.settings.collision_distance, &land->ahead);
    }
    keep_loaded(land);
    kg_ground_prepare(&land->ground, &land->ahead, deadline);
    if (land->steps - land->air_step == AIR_STEPS) { // These hold on to chunks that have gone.
        karst_air_destroy(land->air);
        karst_acoustics_destroy(land->acoustics);
        land->air = NULL;
        land->acoustics = NULL;
    }
}

static void ask_for(kg_land *land, karst_box box) {
    kg_asked *place = &land->asked[0];
    for (int i = 0; i < KG_MAX_ASKED; i++) {
        kg_asked *each = &land->asked[i];
        if (compare_boxes(&each->box, &box) == 0) {
            place = each;
            break;
        }
        place = each->step < place->step || kg_box_is_empty(each->box) ? each : place;
    }
    *place = (kg_asked){box, land->steps};
}

bool kg_world_is_area_ready(kg_world *self, gd_aabb box) {
    kg_land *land = self->state->land;
    if (!land) {
        return false;
    }
    kg_space space = kg_space_now(self);
    karst_box voxels = kg_to_box(&space, box);
    if (kg_box_longest_edge(voxels) > MAX_ASKED_EDGE) {
        return GD_ERROR("is_area_ready() takes a box of up to 512 voxels a side; for the whole "
                        "view, use is_settled()");
    }
    ask_for(land, kg_box_aligned(voxels, KARST_COLLIDER_SIZE / 2));
    return karst_world_is_ready(land->world, voxels) &&
           (!land->is_borrowed || kg_guest_holds(self, &voxels)) &&
           (!land->ground.colliders || kg_ground_is_ready(&land->ground, voxels));
}
