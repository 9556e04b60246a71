// KarstWorld as a node: its life in the tree, and when it generates.
#include "land.h"
#include "link.h"

#include <stdlib.h>
#include <string.h>

enum { PREVIEW_DELAY_MICROSECONDS = 150000 };

void kg_world_init(kg_world *self) {
    self->state = gd_allocate(1, sizeof *self->state);
}

// A server stands on the land's world, and a guest's land on the client's.
static void close_land(kg_world *self) {
    kg_land *land = self->state->land;
    kg_session *session = self->state->session;
    bool is_guest = kg_is_guest(self);
    self->state->land = NULL;
    self->state->session = NULL;
    if (land && is_guest) {
        kg_land_close(land);
    }
    if (session) {
        kg_session_close(session, self->state->is_in_world);
    }
    if (land && !is_guest) {
        kg_land_close(land);
    }
}

// Not while the land or the session is in use further up the stack, or has edits that would be
// lost.
static bool may_close(const kg_world *self) {
    if (self->state->is_judging) {
        return GD_ERROR("the terrain cannot go while a guest's edit is being decided on: use "
                        "call_deferred()");
    }
    const kg_land *land = self->state->land;
    return !land || land->is_borrowed || KG_CHECK(karst_world_flush(land->world));
}

static void discard_signal(kg_signal *signal) {
    for (size_t i = 0; i < signal->count; i++) {
        gd.variant_destroy(&signal->arguments[i]);
    }
}

void kg_world_release(kg_world *self) {
    kg_world_state *state = self->state;
    close_land(self);
    kg_paints_release(&state->paints);
    for (size_t i = 0; i < state->signals.count; i++) {
        discard_signal(&state->signals.items[i]);
    }
    free(state->signals.items);
    free(state);
}

void kg_queue_signal(kg_world *self, const gd_variant *name_and_arguments, size_t count) {
    kg_signal signal = {"emit_signal", .count = count};
    memcpy(signal.arguments, name_and_arguments, count * sizeof *name_and_arguments);
    APPEND(&self->state->signals, signal);
}

void kg_queue_child(kg_world *self, gd_object *child) {
    APPEND(&self->state->signals, (kg_signal){"add_child", {gd_from_object(child)}, 1});
}

void kg_send_signals(kg_world *self) {
    if (self->state->is_judging) {
        return;
    }
    kg_signal *signals = self->state->signals.items;
    size_t count = self->state->signals.count;
    memset(&self->state->signals, 0, sizeof self->state->signals);
    uint64_t id = gd.object_get_instance_id(self->base.object);
    for (size_t i = 0; i < count; i++) {
        gd_object *node = gd.object_get_instance_from_id(id);
        if (node) {
            gd_call(gd_from_object(node), signals[i].method, signals[i].arguments,
                    signals[i].count);
        } else {
            discard_signal(&signals[i]);
        }
    }
    free(signals);
}

// Generating --------------------------------------------------------------------------------------

static uint64_t revision_of(const kg_world *self) {
    const gd_object *materials[] = {self->solid_material, self->translucent_material};
    return kg_recipe_revision(self->config, self->registry) + (uintptr_t)materials[0] +
           3 * (uintptr_t)materials[1] + 5 * (uint64_t)self->layers;
}

static bool has_sound_recipe(const kg_world *self) {
    kg_recipe trial = {0};
    bool is_sound =
        kg_recipe_read(&trial, self->config, self->registry) || GD_ERROR("%s", trial.fault);
    kg_recipe_release(&trial);
    return is_sound;
}

bool kg_world_regenerate_terrain(kg_world *self) {
    kg_world_state *state = self->state;
    bool may_hold_edits = state->land && !gd_engine_is_editor_hint();
    if (!may_close(self) || (may_hold_edits && !has_sound_recipe(self))) {
        return false;
    }
    close_land(self);
    state->has_tried = true;
    state->is_cleared = false;
    state->revision = revision_of(self);
    state->land = kg_land_open(self, NULL);
    if (state->land && state->is_in_world) {
        kg_land_start_loading(state->land);
    }
    return state->land;
}

bool kg_world_generate_terrain(kg_world *self) {
    if (kg_is_guest(self)) {
        return self->state->land;
    }
    return (self->state->land && self->state->revision == revision_of(self)) ||
           kg_world_regenerate_terrain(self);
}

bool kg_world_clear_terrain(kg_world *self) {
    if (!may_close(self)) {
        return false;
    }
    close_land(self);
    self->state->has_tried = self->state->is_cleared = true;
    return true;
}

bool kg_world_is_generated(kg_world *self) {
    return self->state->land;
}

static bool is_due(const kg_world *self) {
    return self->auto_generate && !self->state->has_tried;
}

kg_land *kg_land_of(kg_world *self) {
    if (is_due(self)) {
        kg_world_regenerate_terrain(self);
    } else if (!self->state->land) {
        GD_ERROR("this KarstWorld has no terrain: %s first",
                 kg_is_guest(self) ? "wait for `joined`" : "call generate_terrain()");
    } else {
        kg_space_now(self);
        kg_holds_expire(&self->state->land->holds);
    }
    return self->state->land;
}

kg_land *kg_own_land_of(kg_world *self) {
    if (kg_is_guest(self)) {
        GD_ERROR("only the host can do this: a guest asks for edits of plain shapes");
        return NULL;
    }
    return kg_land_of(self);
}

// Godot tells of a move only at the end of the frame, but the next call should see it.
kg_space kg_space_now(kg_world *self) {
    gd_object *node = self->base.object;
    kg_land *land = self->state->land;
    gd_transform place = self->state->is_in_world ? gd_node3d_get_global_transform(node)
                                                  : gd_node3d_get_transform(node);
    if (!land) {
        return kg_space_of(place, self->config ? self->config->voxel_size : 1);
    }
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): any change of a bit counts.
    if (memcmp(&place, &land->stage.place, sizeof place) != 0) {
        kg_land_restage(land);
    }
    return land->stage.space;
}

// A slider makes many changes in a row, so the preview waits until they pause.
static void follow_editor(kg_world *self) {
    kg_world_state *state = self->state;
    uint64_t revision = revision_of(self);
    int64_t now = gd_time_get_ticks_usec();
    if (revision != state->draft.revision) {
        state->draft.revision = revision;
        state->draft.since = now;
        gd_node_update_configuration_warnings(self->base.object);
    }
    if (state->has_tried && !state->is_cleared && revision != state->revision &&
        now - state->draft.since > PREVIEW_DELAY_MICROSECONDS) {
        kg_world_regenerate_terrain(self);
    }
}

void kg_world_changed(kg_world *self) {
    kg_world_state *state = self->state;
    if (gd_engine_is_editor_hint() && state->has_tried &&
        !(state->land && kg_sculpture_follow(state->land))) {
        state->revision = ~revision_of(self);
        state->draft.since = gd_time_get_ticks_usec();
    }
}

// Frames ------------------------------------------------------------------------------------------

static void work(kg_world *self, void (*part)(kg_land *land), bool is_step) {
    kg_world_state *state = self->state;
    if (!state->is_in_world) {
        return;
    }
    int64_t start = gd_time_get_ticks_usec();
    if (is_due(self)) {
        kg_world_regenerate_terrain(self);
    }
    if (state->session && is_step) {
        kg_session_step(state->session);
    }
    if (state->land && state->is_in_world) {
        part(state->land);
    }
    state->busy_microseconds += gd_time_get_ticks_usec() - start;
    kg_send_signals(self);
}

static void defer(kg_world *self, GDExtensionCallableCustomCall function) {
    gd_callable later = gd_callable_of(self->base.object, function, self);
    gd_call(gd_give(GD_TYPE(CALLABLE), &later), "call_deferred", NULL, 0);
}

static void after_edits(void *self, const void *const *arguments, int64_t count, void *result,
                        GDExtensionCallError *error) {
    (void)arguments, (void)count, (void)result;
    error->error = GDEXTENSION_CALL_OK;
    ((kg_world *)self)->state->is_hurried = false;
    work(self, kg_land_start_meshing, false);
}

void kg_hurry(kg_world *self) {
    if (!self->state->is_hurried) {
        self->state->is_hurried = true;
        defer(self, after_edits);
    }
}

static void after_scripts(void *self, const void *const *arguments, int64_t count, void *result,
                          GDExtensionCallError *error) {
    (void)arguments, (void)count, (void)result;
    error->error = GDEXTENSION_CALL_OK;
    work(self, kg_land_end_step, false);
}

// The tree signals this before any _physics_process(), and makes its deferred calls after them all
// and before the step. So a body is seen whenever a script has moved it.
static void before_scripts(void *self, const void *const *arguments, int64_t count, void *result,
                           GDExtensionCallError *error) {
    (void)arguments, (void)count, (void)result;
    error->error = GDEXTENSION_CALL_OK;
    defer(self, after_scripts);
    work(self, kg_land_begin_step, true);
}

static void follow_tree(kg_world *self, bool is_in_tree) {
    gd_object *node = self->base.object;
    if (!is_in_tree) {
        kg_world_leave(self); // While the other peers can still be told.
    }
    if (is_in_tree) {
        gd_node_set_process_internal(node, true);
        gd_node3d_set_notify_transform(node, true);
        kg_link_declare(node);
    }
    if (!gd_engine_is_editor_hint()) {
        gd_listen(gd_node_get_tree(node), "physics_frame", node, before_scripts, self, is_in_tree);
        (is_in_tree ? kg_bodies_enter : kg_bodies_leave)(&self->state->bodies, node);
    }
}

void kg_world_notification(kg_world *self, int32_t what) {
    kg_world_state *state = self->state;
    switch (what) {
    case GD_NOTIFICATION_ENTER_TREE:
    case GD_NOTIFICATION_EXIT_TREE:
        follow_tree(self, what == GD_NOTIFICATION_ENTER_TREE);
        break;
    case GD_NOTIFICATION_ENTER_WORLD:
    case GD_NOTIFICATION_EXIT_WORLD:
        state->is_in_world = what == GD_NOTIFICATION_ENTER_WORLD;
        // fall through
    case GD_NOTIFICATION_VISIBILITY_CHANGED:
        if (state->land) {
            kg_land_restage(state->land);
        }
        break;
    case GD_NOTIFICATION_TRANSFORM_CHANGED:
        kg_space_now(self);
        gd_node_update_configuration_warnings(self->base.object);
        break;
    case GD_NOTIFICATION_PREDELETE:
        // Godot still takes the node out of the tree, but the server's tick can end on it.
        if (state->is_judging) {
            gd_object_cancel_free(self->base.object);
            gd_node_queue_free(self->base.object);
        }
        break;
    case GD_NOTIFICATION_APPLICATION_PAUSED:
        if (state->land) {
            kg_land_note(state->land, karst_world_flush(state->land->world));
        }
        break;
    case GD_NOTIFICATION_INTERNAL_PROCESS:
        if (gd_engine_is_editor_hint()) {
            follow_editor(self);
        }
        work(self, kg_land_draw, false);
        break;
    default:
        break;
    }
}

void kg_world_update_from_gdscript(kg_world *self, gd_vector3 position) {
    self->state->has_position = true;
    self->state->position = position;
}

bool kg_world_is_settled(kg_world *self) {
    return self->state->land && kg_land_is_settled(self->state->land);
}

gd_dictionary kg_world_get_stats(kg_world *self) {
    const kg_land *land = self->state->land;
    karst_stream_stats stream = {.size = sizeof stream};
    if (land) {
        (void)karst_world_get_stream_stats(land->world, &stream);
    }
    gd_dictionary stats = gd_new_dictionary();
    gd_put(&stats, "meshes", GD_INT(land ? land->scenery.panels.count : 0));
    gd_put(&stats, "colliders", GD_INT(land ? land->ground.tiles.body_count : 0));
    gd_put(&stats, "chunks", GD_INT(stream.resident_chunks));
    gd_put(&stats, "waiting_chunks", GD_INT(stream.waiting_chunks));
    gd_put(&stats, "bytes", GD_INT(land ? karst_world_used_bytes(land->world) : 0));
    gd_put(&stats, "busy_usec", GD_INT(self->state->busy_microseconds));
    return stats;
}
