// KarstVoxelRegistry and KarstVoxelModel, and the material table that they stand for.
#include "recipe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ATLAS_EDGE = 255 };

size_t kg_model_count(const kg_registry *registry) {
    gd_array models = registry ? registry->models : (gd_array){0};
    return registry ? (size_t)gd_array_size(&models) : 0;
}

kg_model *kg_model_at(const kg_registry *registry, size_t index) {
    return gd_instance_of(gd_object_in(registry->models, (int64_t)index), &kg_model_class);
}

gd_vector2i kg_model_tile(const kg_model *model, karst_face face) {
    const gd_vector2i tiles[] = {model->tile_left, model->tile_right, model->tile_bottom,
                                 model->tile_top,  model->tile_back,  model->tile_front};
    return tiles[face];
}

void kg_model_set_all_tiles(kg_model *self, gd_vector2i tile) {
    self->tile_left = self->tile_right = self->tile_bottom = tile;
    self->tile_top = self->tile_back = self->tile_front = tile;
    gd_mark_changed(self);
}

int64_t kg_registry_add_model(kg_registry *self, kg_model *model) {
    if (!model) {
        GD_ERROR("add_model() needs a KarstVoxelModel, not null");
        return -1;
    }
    gd_variant entry = gd_from_object(model->base.object);
    gd_array_append(&self->models, entry);
    gd.variant_destroy(&entry);
    gd_mark_changed(self);
    return gd_array_size(&self->models);
}

static bool read_tiles(kg_recipe *recipe, const kg_model *model, karst_material_desc *desc) {
    static const char *const sides[] = {"left", "right", "bottom", "top", "back", "front"};
    gd_vector2i size = model->atlas_size;
    if (MIN(size.x, size.y) < 1 || MAX(size.x, size.y) > MAX_ATLAS_EDGE) {
        return kg_recipe_refuse(
            recipe,
            "the atlas_size of model \"%s\" is (%d, %d), but each part must be from 1 to %d",
            desc->name, size.x, size.y, MAX_ATLAS_EDGE);
    }
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        gd_vector2i tile = kg_model_tile(model, face);
        if (tile.x < 0 || tile.y < 0 || tile.x >= size.x || tile.y >= size.y) {
            return kg_recipe_refuse(recipe,
                                    "the tile_%s of model \"%s\" is (%d, %d), which is outside its "
                                    "atlas of %d by %d tiles",
                                    sides[face], desc->name, tile.x, tile.y, size.x, size.y);
        }
        desc->tiles[face] = (uint16_t)(tile.y * size.x + tile.x);
    }
    return true;
}

static uint8_t to_byte(float share) {
    return (uint8_t)lroundf(fminf(fmaxf(share, 0), 1) * 255);
}

static bool is_amount(int64_t value) {
    return value >= 0 && value <= UINT32_MAX;
}

static bool read_matter(kg_recipe *recipe, const kg_model *model, karst_material_desc *desc) {
    if (!is_amount(model->hardness) || !is_amount(model->density) || !is_amount(model->strength)) {
        return kg_recipe_refuse(
            recipe, "the hardness, density and strength of model \"%s\" must be from 0 to %u",
            desc->name, UINT32_MAX);
    }
    gd_colour colour = model->colour;
    const uint8_t bytes[] = {to_byte(colour.r), to_byte(colour.g), to_byte(colour.b),
                             to_byte(colour.a)};
    memcpy(desc->colour, bytes, sizeof bytes);
    memcpy(desc->absorption, &model->absorption, sizeof desc->absorption);
    memcpy(desc->transmission, &model->transmission, sizeof desc->transmission);
    desc->roughness = (float)model->roughness;
    desc->emission = (float)model->emission;
    desc->opacity = (karst_opacity)model->opacity;
    desc->hardness = (uint32_t)model->hardness;
    desc->density = (uint32_t)model->density;
    desc->viscosity = (uint32_t)MAX(0, MIN(model->viscosity, UINT32_MAX));
    desc->strength = (uint32_t)model->strength;
    desc->flags = (model->liquid ? KARST_MATERIAL_LIQUID : 0) |
                  (model->loose ? KARST_MATERIAL_LOOSE : 0) |
                  (model->collides && !model->liquid ? KARST_MATERIAL_COLLIDES : 0) |
                  (model->indestructible ? KARST_MATERIAL_INDESTRUCTIBLE : 0);
    return true;
}

static bool read_name(kg_recipe *recipe, const kg_model *model, size_t index,
                      karst_material_desc *desc) {
    char *name = gd_text_of(model->name);
    size_t length = strlen(name);
    bool fits = length > 0 && length <= KARST_MATERIAL_NAME_MAX;
    memcpy(desc->name, name, fits ? length : 0);
    free(name);
    return fits ||
           kg_recipe_refuse(recipe, "model %d of the registry needs a name of 1 to %d bytes",
                            (int)index, KARST_MATERIAL_NAME_MAX);
}

bool kg_recipe_read_models(kg_recipe *recipe, const kg_registry *registry) {
    size_t count = kg_model_count(registry);
    recipe->materials = gd_allocate(count, sizeof *recipe->materials);
    recipe->desc.materials = recipe->materials;
    recipe->desc.material_count = count;
    for (size_t i = 0; i < count; i++) {
        const kg_model *model = kg_model_at(registry, i);
        if (!model) {
            return kg_recipe_refuse(
                recipe,
                "model %d of the registry is empty: put a KarstVoxelModel there, or remove it",
                (int)i);
        }
        karst_material_desc *desc = &recipe->materials[i];
        *desc = karst_material_defaults();
        if (!read_name(recipe, model, i, desc) || !read_tiles(recipe, model, desc) ||
            !read_matter(recipe, model, desc)) {
            return false;
        }
    }
    return true;
}
