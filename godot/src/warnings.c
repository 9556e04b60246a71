// What the editor warns of beside a KarstWorld.
#include "land.h"

#include <math.h>

static void warn(gd_packed *warnings, bool is_due, const char *text) {
    if (is_due) {
        gd_packed_string_array_append(warnings, text);
    }
}

static bool is_scaled_evenly(gd_basis basis) {
    float x = kg_scale_of(basis, 0), y = kg_scale_of(basis, 1), z = kg_scale_of(basis, 2);
    return fabsf(x - y) + fabsf(x - z) < x / 1000 && gd_basis_determinant(&basis) > 0;
}

// Whether a model stands in for one of the generator's materials.
static bool shows_a_model(const kg_recipe *recipe) {
    const karst_generator *generator = recipe->desc.generator;
    if (generator == &karst_empty_generator || generator == &karst_field_generator ||
        recipe->script) {
        return true;
    }
    bool shows = false;
    karst_material_desc own = karst_material_defaults();
    for (uint32_t i = 0; generator->describe_material(generator->user, i, &own); i++) {
        gd_string name = gd_string_of(own.name);
        for (size_t j = 0; j < recipe->desc.material_count; j++) {
            shows |= gd_string_nocasecmp_to(&name, recipe->materials[j].name) == 0;
        }
        gd_destroy(GD_TYPE(STRING), &name);
    }
    return shows;
}

gd_packed kg_world_get_configuration_warnings(kg_world *self) {
    gd_packed warnings = {0};
    kg_recipe recipe;
    bool is_sound = kg_recipe_read(&recipe, self->config, self->registry);
    warn(&warnings, !is_sound, recipe.fault);
    if (is_sound) {
        const kg_settings *settings = &recipe.settings;
        bool has_models = recipe.desc.material_count > 0;
        warn(&warnings, has_models && !shows_a_model(&recipe),
             "No model is named after one of the generator's materials, such as grass, soil or "
             "rock, so the generated ground shows none of them.");
        warn(&warnings,
             has_models && !self->registry->atlas && !self->solid_material &&
                 settings->mesher == KG_MESHER_TEXTURED,
             "The registry has no atlas, so the textured mesher shows only the models' colours.");
        warn(&warnings,
             settings->detail_levels > 0 && (settings->mesher == KG_MESHER_SURFACE_NETS ||
                                             settings->mesher == KG_MESHER_DUAL_CONTOURING),
             "Of the smooth meshers, only Marching Cubes has detail levels.");
    }
    kg_recipe_release(&recipe);
    if (self->config) {
        warn(&warnings, gd_string_begins_with(&self->config->save_path, "res://"),
             "An exported game cannot write to res://. Start the save path with user://.");
    }
    warn(&warnings, !is_scaled_evenly(kg_space_now(self).to_global.basis),
         "Colliders and edits need a scale that is positive, and the same along each axis.");
    return warnings;
}
