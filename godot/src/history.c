// KarstWorld's undo and saving.
#include "land.h"

#include <stdlib.h>

void kg_world_begin_stroke(kg_world *self) {
    kg_land *land = kg_land_of(self);
    if (land) {
        karst_world_begin_stroke(land->world);
    }
}

void kg_world_end_stroke(kg_world *self) {
    if (self->state->land) {
        karst_world_end_stroke(self->state->land->world);
    }
}

static karst_history history_of(const kg_land *land) {
    karst_history history = {.size = sizeof history};
    if (land) {
        (void)karst_world_get_history(land->world, &history);
        history.undo = history.undo > land->undo_floor ? history.undo : 0;
    }
    return history;
}

bool kg_world_can_undo(kg_world *self) {
    return history_of(self->state->land).undo != 0;
}

bool kg_world_can_redo(kg_world *self) {
    return history_of(self->state->land).redo != 0;
}

kg_report *kg_world_undo(kg_world *self) {
    kg_land *land = kg_own_land_of(self);
    if (!land || !kg_world_can_undo(self)) {
        return kg_refusal("there is nothing to undo");
    }
    return kg_conclude(land, karst_world_undo(land->world, land->report));
}

kg_report *kg_world_redo(kg_world *self) {
    kg_land *land = kg_own_land_of(self);
    if (!land || !kg_world_can_redo(self)) {
        return kg_refusal("there is nothing to redo");
    }
    return kg_conclude(land, karst_world_redo(land->world, land->report));
}

kg_report *kg_world_revert(kg_world *self, int64_t sequence) {
    kg_land *land = kg_own_land_of(self);
    if (!land) {
        return kg_refusal_without_land();
    }
    return kg_conclude(land,
                       karst_world_revert(land->world, (uint64_t)MAX(sequence, 0), land->report));
}

bool kg_world_save(kg_world *self) {
    kg_land *land = kg_own_land_of(self);
    if (land && !land->has_file) {
        return GD_ERROR("there is no file to save to: set the config's save_path before "
                        "generating, or use save_as()");
    }
    return land && KG_CHECK(karst_world_flush(land->world));
}

bool kg_world_save_as(kg_world *self, gd_string path) {
    kg_land *land = kg_own_land_of(self);
    char *name = kg_path_to_write(path);
    bool is_saved = land && KG_CHECK(karst_world_save_as(land->world, name, KARST_OPEN_REPLACE));
    free(name);
    return is_saved;
}

bool kg_world_set_blob(kg_world *self, gd_string name, gd_packed bytes) {
    kg_land *land = kg_own_land_of(self);
    char *key = gd_text_of(name);
    size_t size;
    const uint8_t *given = gd_bytes_of(&bytes, &size);
    bool is_set = land && KG_CHECK(karst_world_set_blob(land->world, key, given, size));
    free(key);
    return is_set;
}

gd_packed kg_world_get_blob(kg_world *self, gd_string name) {
    kg_land *land = kg_land_of(self);
    char *key = gd_text_of(name);
    gd_packed bytes = {0};
    size_t size = 0;
    if (land && KG_CHECK(karst_world_get_blob(land->world, key, NULL, 0, &size)) && size > 0) {
        (void)KG_CHECK(
            karst_world_get_blob(land->world, key, gd_resize_bytes(&bytes, size), size, &size));
    }
    free(key);
    return bytes;
}
