// The ready-made materials, and the table of looks.
#include "looks.h"

#include "texts.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void make_paint(kg_paints *paints, kg_paint paint) {
    static const char *const names[] = {"SOLID", "CUTOUT", "TRANSLUCENT", "SMOOTH"};
    size_t size = strlen(kg_shader) + 64;
    char *code = gd_allocate(size, 1);
    (void)snprintf(code, size, "shader_type spatial;\n#define %s\n%s", names[paint], kg_shader);
    // Only the resource runs the preprocessor.
    paints->shaders[paint] = gd_retain(gd_make("Shader"));
    gd_shader_set_code(paints->shaders[paint], code);
    free(code);
    for (int is_packed = 0; is_packed < 2; is_packed++) {
        gd_rid material = paints->materials[paint][is_packed] =
            gd_rendering_server_material_create();
        gd_rendering_server_material_set_shader(material,
                                                gd_resource_get_rid(paints->shaders[paint]));
        gd_rendering_server_material_set_param(material, "is_packed", GD_BOOL(is_packed));
    }
}

void kg_paints_release(kg_paints *paints) {
    for (int i = 0; i < KG_PAINT_COUNT; i++) {
        if (paints->shaders[i]) {
            gd_rendering_server_free_rid(paints->materials[i][0]);
            gd_rendering_server_free_rid(paints->materials[i][1]);
            gd_release(paints->shaders[i]);
        }
    }
}

gd_object *kg_own_material(const kg_looks *looks, kg_paint paint) {
    return paint == KG_TRANSLUCENT ? looks->translucent : looks->solid;
}

gd_rid kg_material_for(kg_looks *looks, kg_paint paint, bool is_packed) {
    gd_object *own = kg_own_material(looks, paint);
    if (own) {
        return gd_resource_get_rid(own);
    }
    if (!looks->paints->shaders[paint]) {
        make_paint(looks->paints, paint);
    }
    const gd_rid *materials = looks->paints->materials[paint];
    if (!looks->is_set_up[paint]) {
        looks->is_set_up[paint] = true;
        gd_variant atlas = {0};
        if (looks->atlas) {
            atlas = GD_FROM(RID, gd_rid, gd_resource_get_rid(looks->atlas));
        }
        gd_rendering_server_material_set_param(materials[0], "atlas", atlas);
        gd_rendering_server_material_set_param(materials[1], "atlas", atlas);
        gd_rendering_server_material_set_param(materials[0], "has_uvs_in_atlas",
                                               GD_BOOL(looks->has_uvs_in_atlas));
    }
    return materials[is_packed];
}

static kg_look read_look(karst_world *world, karst_material material) {
    karst_material_desc desc = karst_material_defaults();
    (void)karst_world_get_material(world, material, &desc);
    kg_look look = {
        .roughness = (uint8_t)lroundf(desc.roughness * 255),
        .emission = (uint8_t)lroundf(sqrtf(fminf(desc.emission / 16, 1)) * 255),
    };
    memcpy(look.colour, desc.colour, sizeof look.colour);
    return look;
}

const kg_look *kg_look_of(kg_looks *looks, karst_material material) {
    while (looks->by_material.count <= material) {
        kg_look look = read_look(looks->world, (karst_material)looks->by_material.count);
        APPEND(&looks->by_material, look);
    }
    return &looks->by_material.items[material];
}

static void add_tiles(kg_looks *looks, const kg_model *model) {
    char *name = gd_text_of(model->name);
    karst_material material;
    if (karst_world_find_material(looks->world, name, &material) == KARST_OK) {
        kg_look_of(looks, material);
        kg_look *look = &looks->by_material.items[material];
        look->is_cutout = model->opacity == KG_OPACITY_CUTOUT;
        for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
            gd_vector2i tile = kg_model_tile(model, face), size = model->atlas_size;
            const uint8_t bytes[] = {(uint8_t)tile.x, (uint8_t)tile.y, (uint8_t)size.x,
                                     (uint8_t)size.y};
            memcpy(look->tiles[face], bytes, sizeof bytes);
        }
    }
    free(name);
}

void kg_looks_init(kg_looks *looks, kg_paints *paints, karst_world *world, const kg_world *node,
                   int64_t mesher) {
    *looks = (kg_looks){
        .world = world,
        .paints = paints,
        .atlas = gd_retain(node->registry ? node->registry->atlas : NULL),
        .solid = gd_retain(node->solid_material),
        .translucent = gd_retain(node->translucent_material),
        .has_uvs_in_atlas = mesher == KG_MESHER_TEXTURED,
    };
    for (size_t i = 0; (looks->atlas || looks->solid) && i < kg_model_count(node->registry); i++) {
        const kg_model *model = kg_model_at(node->registry, i);
        if (model) {
            add_tiles(looks, model);
        }
    }
}

void kg_looks_release(kg_looks *looks) {
    free(looks->by_material.items);
    gd_release(looks->atlas);
    gd_release(looks->solid);
    gd_release(looks->translucent);
}
