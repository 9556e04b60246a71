// KarstViewer, and Karst's viewers that follow it.
#include "eyes.h"

#include <stdlib.h>
#include <string.h>

typedef struct presence {
    const kg_viewer *node;
    gd_rid scenario;
} presence;

static LIST(presence) present; // The viewers that are in any tree.

void kg_viewer_notification(kg_viewer *self, int32_t what) {
    if (what == GD_NOTIFICATION_ENTER_WORLD) {
        gd_object *world = gd_node3d_get_world_3d(self->base.object);
        APPEND(&present, (presence){self, gd_world3d_get_scenario(world)});
        gd_release(world);
    }
    for (size_t i = 0; what == GD_NOTIFICATION_EXIT_WORLD && i < present.count; i++) {
        if (present.items[i].node == self) {
            present.items[i] = present.items[--present.count];
        }
    }
    if (present.count == 0) {
        free(present.items);
        memset(&present, 0, sizeof present);
    }
}

uint32_t kg_detail_radius(const kg_settings *settings, int64_t blocks) {
    int64_t edge = MAX(settings->block_size.x, settings->block_size.z);
    int64_t voxels = MIN(blocks > 0 ? blocks : settings->render_distance, 1024) * edge;
    return (uint32_t)MIN((voxels + KARST_CHUNK_SIZE - 1) / KARST_CHUNK_SIZE,
                         KARST_MAX_DETAIL_RADIUS);
}

static karst_viewer_desc describe(const kg_settings *settings, const kg_space *space,
                                  gd_transform place, int64_t blocks) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = kg_to_point(space, place.origin);
    desc.detail_radius = desc.simulation_radius = kg_detail_radius(settings, blocks);
    desc.far_radius = MIN(desc.detail_radius << settings->detail_levels, KARST_MAX_FAR_RADIUS);
    desc.mip_radius = MIN(MIN(desc.far_radius, 3 * desc.detail_radius), KARST_MAX_MIP_RADIUS);
    const gd_vector3 *rows = place.basis.rows;
    karst_int3 facing = kg_to_direction(space, (gd_vector3){-rows[0].z, -rows[1].z, -rows[2].z});
    desc.facing[0] = (float)facing.x;
    desc.facing[1] = (float)facing.y;
    desc.facing[2] = (float)facing.z;
    return desc;
}

static karst_result place_next(kg_eyes *eyes, karst_world *world, karst_viewer_desc desc) {
    if (eyes->placed == eyes->all.count) {
        kg_eye eye = {.desc = desc};
        karst_result result = karst_viewer_create(world, &desc, &eye.viewer);
        if (result == KARST_OK) {
            APPEND(&eyes->all, eye);
            eyes->placed++;
        }
        return result;
    }
    kg_eye *eye = &eyes->all.items[eyes->placed++];
    karst_result result = eye->desc.detail_radius == desc.detail_radius
                              ? karst_viewer_move(eye->viewer, desc.position, desc.facing)
                              : karst_viewer_change(eye->viewer, &desc);
    if (result == KARST_OK) {
        eye->desc = desc;
    }
    return result;
}

static gd_object *object_from(gd_variant variant) {
    gd_object *node;
    gd_unwrap(&variant, GD_TYPE(OBJECT), &node);
    gd.variant_destroy(&variant);
    return node;
}

// The editor's classes are called by name, as an exported game has none to bind.
static gd_object *find_camera(gd_object *node) {
    gd_object *viewport = gd_node_get_viewport(node);
    if (gd_engine_is_editor_hint()) {
        gd_variant editor = gd_from_object(gd_singleton("EditorInterface"));
        viewport = object_from(gd_call(editor, "get_editor_viewport_3d", NULL, 0));
    }
    gd_object *camera = viewport ? gd_viewport_get_camera_3d(viewport) : NULL;
    return camera && gd_node_is_inside_tree(camera) ? camera : NULL;
}

karst_result kg_eyes_follow(kg_eyes *eyes, karst_world *world, const kg_settings *settings,
                            const kg_stage *stage, gd_object *node, const gd_vector3 *position) {
    const kg_space *space = &stage->space;
    karst_result result = KARST_OK;
    eyes->placed = 0;
    if (position) {
        result = place_next(eyes, world,
                            describe(settings, space, (gd_transform){.origin = *position}, 0));
    }
    for (size_t i = 0; i < present.count && result == KARST_OK; i++) {
        const kg_viewer *viewer = present.items[i].node;
        if (present.items[i].scenario == stage->scenario) {
            gd_transform place = gd_node3d_get_global_transform(viewer->base.object);
            result =
                place_next(eyes, world, describe(settings, space, place, viewer->render_distance));
        }
    }
    if (result == KARST_OK && (eyes->placed == 0 || gd_engine_is_editor_hint())) {
        gd_object *camera = find_camera(node);
        gd_transform place = gd_node3d_get_global_transform(camera ? camera : node);
        result = place_next(eyes, world, describe(settings, space, place, 0));
    }
    while (result == KARST_OK && eyes->all.count > eyes->placed) {
        karst_viewer_destroy(eyes->all.items[--eyes->all.count].viewer);
    }
    return result;
}

void kg_eyes_surround(const kg_eyes *eyes, int32_t distance, kg_boxes *boxes) {
    for (size_t i = 0; distance > 0 && i < eyes->all.count; i++) {
        APPEND(boxes, kg_box_around(kg_voxel_of(eyes->all.items[i].desc.position), distance));
    }
}

void kg_eyes_release(kg_eyes *eyes) {
    for (size_t i = 0; i < eyes->all.count; i++) {
        karst_viewer_destroy(eyes->all.items[i].viewer);
    }
    free(eyes->all.items);
}
