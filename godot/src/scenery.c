// A mesh is uploaded when it is prepared, and joins the scenario when it is shown.
#include "scenery.h"

#include <stdlib.h>

struct kg_panel {
    gd_rid mesh, instance;
    karst_int3 origin;
    uint32_t finer_faces; // That its vertices were written for.
    size_t index;
    bool is_shown;
};

karst_result kg_scenery_open(kg_scenery *scenery, karst_world *world, const kg_settings *settings) {
    static const karst_mesher meshers[] = {
        [KG_MESHER_CULLED] = KARST_MESHER_CULLED,
        [KG_MESHER_TEXTURED] = KARST_MESHER_CULLED,
        [KG_MESHER_GREEDY] = KARST_MESHER_GREEDY,
        [KG_MESHER_MARCHING_CUBES] = KARST_MESHER_MARCHING_CUBES,
        [KG_MESHER_SURFACE_NETS] = KARST_MESHER_SURFACE_NETS,
        [KG_MESHER_DUAL_CONTOURING] = KARST_MESHER_DUAL_CONTOURING,
        [KG_MESHER_NONE] = KARST_MESHER_GREEDY,
    };
    karst_surface_desc desc = karst_surface_defaults();
    desc.mesher = meshers[settings->mesher];
    desc.block_size = settings->block_size;
    desc.coarsest_level = settings->detail_levels > 0 ? KARST_MAX_LEVEL : 0;
    if (settings->has_occlusion && settings->mesher <= KG_MESHER_GREEDY) {
        desc.attributes |= KARST_VERTEX_OCCLUSION;
    }
    // With nothing to draw, the cache is still what keeps the chunks around bodies loaded.
    scenery->is_drawn = desc.follows_viewers = settings->mesher != KG_MESHER_NONE;
    desc.packed_quads = desc.tight_bounds = desc.mesher < KARST_MESHER_MARCHING_CUBES;
    desc.liquids = scenery->is_drawn;
    desc.opaque_cutouts = !scenery->looks->atlas; // Only tiles have holes.
    if (scenery->is_drawn) {
        kg_prepare_uploads();
    }
    return karst_surface_create(world, &desc, &scenery->surface);
}

static void write_mesh(kg_scenery *scenery, kg_panel *panel, const karst_surface_mesh *source) {
    kg_looks *looks = scenery->looks;
    const karst_mesh *triangles = source->triangles;
    panel->finer_faces = source->finer_faces;
    if (triangles) {
        size_t clear = source->is_liquid ? source->translucent_indices : 0;
        kg_add_triangles(looks, panel->mesh,
                         &(kg_part){triangles, clear, triangles->index_count - clear, KG_SMOOTH,
                                    .finer_faces = source->finer_faces});
        kg_add_triangles(looks, panel->mesh,
                         &(kg_part){triangles, 0, clear, .paint = KG_TRANSLUCENT});
    } else {
        kg_add_quads(looks, panel->mesh, source, KG_SOLID);
        kg_add_quads(looks, panel->mesh, source, KG_TRANSLUCENT);
    }
}

static void prepare(kg_scenery *scenery, karst_surface_mesh *source) {
    kg_panel *panel = gd_allocate(1, sizeof *panel);
    *panel = (kg_panel){
        .mesh = gd_rendering_server_mesh_create(),
        .instance = gd_rendering_server_instance_create(),
        .origin = source->origin,
        .index = scenery->panels.count,
    };
    APPEND(&scenery->panels, panel);
    source->user = (uintptr_t)panel;
    write_mesh(scenery, panel, source);
    gd_rendering_server_instance_set_base(panel->instance, panel->mesh);
    gd_rendering_server_instance_set_layer_mask(panel->instance, scenery->layers);
}

static void stage_panel(const kg_scenery *scenery, const kg_panel *panel) {
    const kg_stage *stage = scenery->stage;
    gd_rendering_server_instance_set_transform(panel->instance,
                                               kg_place(&stage->space, panel->origin));
    gd_rendering_server_instance_set_visible(panel->instance, stage->is_visible);
}

static void show(kg_scenery *scenery, kg_panel *panel, const karst_surface_mesh *source) {
    if (panel->finer_faces != source->finer_faces) {
        gd_rendering_server_mesh_clear(panel->mesh);
        write_mesh(scenery, panel, source);
    }
    if (!panel->is_shown) {
        panel->is_shown = true;
        stage_panel(scenery, panel);
        gd_rendering_server_instance_set_scenario(panel->instance, scenery->scenario);
    }
}

static void discard(kg_scenery *scenery, kg_panel *panel) {
    kg_panel *last = scenery->panels.items[--scenery->panels.count];
    scenery->panels.items[last->index = panel->index] = last;
    gd_rendering_server_free_rid(panel->instance);
    gd_rendering_server_free_rid(panel->mesh);
    free(panel);
}

karst_result kg_scenery_update(kg_scenery *scenery, uint32_t microseconds) {
    karst_result result = karst_surface_update(scenery->surface, microseconds);
    for (karst_surface_event event; karst_surface_poll(scenery->surface, &event);) {
        kg_panel *panel = (kg_panel *)event.mesh->user; // NOLINT(performance-no-int-to-ptr)
        if (!scenery->is_drawn) {
            continue;
        }
        if (event.kind == KARST_SURFACE_PREPARE) {
            prepare(scenery, event.mesh);
        } else if (event.kind == KARST_SURFACE_REMOVE) {
            discard(scenery, panel);
        } else {
            show(scenery, panel, event.mesh);
        }
    }
    return result;
}

void kg_scenery_restage(kg_scenery *scenery) {
    bool is_elsewhere = scenery->scenario != scenery->stage->scenario;
    scenery->scenario = scenery->stage->scenario;
    for (size_t i = 0; i < scenery->panels.count; i++) {
        const kg_panel *panel = scenery->panels.items[i];
        stage_panel(scenery, panel);
        if (panel->is_shown && is_elsewhere) {
            gd_rendering_server_instance_set_scenario(panel->instance, scenery->scenario);
        }
    }
}

void kg_scenery_close(kg_scenery *scenery) {
    while (scenery->panels.count > 0) {
        discard(scenery, scenery->panels.items[scenery->panels.count - 1]);
    }
    free(scenery->panels.items);
    karst_surface_destroy(scenery->surface);
}
