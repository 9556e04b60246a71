// Opening and closing a land.
#include "land.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

karst_result kg_fail(karst_result result, const char *format, ...) {
    char message[GD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return karst_plug_in_error(result, message);
}

char *kg_path_to_write(gd_string path) {
    char *given = gd_text_of(path);
    gd_string global = gd_project_settings_globalize_path(given);
    char *text = gd_text_of(global), *name = strrchr(text, '/');
    if (name && strncmp(given, "user://", strlen("user://")) == 0) {
        *name = '\0';
        gd_dir_access_make_dir_recursive_absolute(text);
        *name = '/';
    }
    gd_destroy(GD_TYPE(STRING), &global);
    free(given);
    return text;
}

static karst_result make_world(kg_land *land) {
    kg_config *config = land->node->config;
    if (!config || gd_string_is_empty(&config->save_path) || gd_engine_is_editor_hint()) {
        return karst_world_create(&land->recipe.desc, &land->world);
    }
    land->has_file = true;
    char *path = kg_path_to_write(config->save_path);
    karst_result result =
        karst_world_open(path, KARST_OPEN_OR_CREATE, &land->recipe.desc, &land->world);
    free(path);
    return result;
}

static void read_stage(kg_land *land) {
    gd_object *node = land->node->base.object;
    bool is_in_world = land->node->state->is_in_world;
    gd_transform place =
        is_in_world ? gd_node3d_get_global_transform(node) : gd_node3d_get_transform(node);
    land->stage = (kg_stage){.place = place,
                             .space = kg_space_of(place, karst_world_voxel_size(land->world))};
    if (is_in_world) {
        gd_object *world = gd_node3d_get_world_3d(node);
        land->stage.scenario = gd_world3d_get_scenario(world);
        land->stage.physics = gd_world3d_get_space(world);
        land->stage.is_visible = gd_node3d_is_visible_in_tree(node);
        gd_release(world);
    }
}

void kg_land_restage(kg_land *land) {
    read_stage(land);
    kg_scenery_restage(&land->scenery);
    kg_land_note(land, kg_ground_restage(&land->ground));
}

static karst_result follow_world(kg_land *land) {
    const kg_world *node = land->node;
    const kg_settings *settings = &land->recipe.settings;
    land->holds.world = land->world;
    read_stage(land);
    kg_looks_init(&land->looks, &node->state->paints, land->world, node, settings->mesher);
    land->scenery = (kg_scenery){.looks = &land->looks,
                                 .stage = &land->stage,
                                 .scenario = land->stage.scenario,
                                 .layers = (uint32_t)node->layers};
    KG_TRY(kg_scenery_open(&land->scenery, land->world, settings));
    if (settings->has_collision && !gd_engine_is_editor_hint()) {
        land->ground.tiles = (kg_tiles){&land->stage, gd.object_get_instance_id(node->base.object),
                                        .layer = settings->collision_layer};
        KG_TRY(kg_ground_open(&land->ground, &land->holds));
    }
    return karst_feed_create(land->world, &land->feed);
}

static karst_result open_land(kg_land *land) {
    if (!kg_recipe_read(&land->recipe, land->node->config, land->node->registry)) {
        return kg_fail(KARST_ERROR_ARGUMENT, "%s", land->recipe.fault);
    }
    KG_TRY(karst_report_create(NULL, &land->report));
    if (land->is_borrowed) {
        land->recipe.settings.is_simulated = false;
        land->undo_floor = UINT64_MAX;
    } else {
        KG_TRY(make_world(land));
        KG_TRY(kg_sculpture_start(land));
        KG_TRY(kg_simulation_start(land));
    }
    return follow_world(land);
}

kg_land *kg_land_open(kg_world *node, karst_world *borrowed) {
    kg_land *land = gd_allocate(1, sizeof *land);
    land->node = node;
    land->world = borrowed;
    land->is_borrowed = borrowed;
    if (!KG_CHECK(open_land(land))) {
        kg_land_close(land);
        return NULL;
    }
    return land;
}

void kg_land_close(kg_land *land) {
    while (land->debris.count > 0) {
        kg_debris_abandon(land->debris.items[land->debris.count - 1]);
    }
    kg_ground_close(&land->ground);
    kg_scenery_close(&land->scenery);
    kg_looks_release(&land->looks);
    kg_eyes_release(&land->eyes);
    karst_air_destroy(land->air);
    karst_acoustics_destroy(land->acoustics);
    karst_feed_destroy(land->feed);
    if (land->world && !land->is_borrowed) {
        (void)KG_CHECK(karst_world_flush(land->world));
        karst_world_destroy(land->world);
    }
    karst_report_destroy(land->report);
    kg_recipe_release(&land->recipe);
    free(land->holds.all.items);
    free(land->debris.items);
    free(land->near.items);
    free(land->ahead.items);
    free(land->sculpture.text);
    free(land->sculpture.strokes.items);
    free(land);
}
