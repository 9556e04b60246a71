// A config and a registry, checked and turned into what Karst is given.
#ifndef KG_RECIPE_H
#define KG_RECIPE_H

#include "classes.h"

#include <karst/karst.h>

typedef struct kg_script kg_script;

// The numbers of a config that count for as long as its terrain lasts.
typedef struct kg_settings {
    int64_t mesher;
    karst_int3 block_size;
    int64_t render_distance, detail_levels;
    bool has_occlusion, has_collision, is_simulated, makes_debris;
    int32_t collision_distance;
    uint32_t collision_layer;
    uint32_t frame_budget, loading_budget; // In microseconds.
    uint32_t request_reach, request_size, requests_per_second;
} kg_settings;

// It must stay where it is, and outlive the world that is made from it.
typedef struct kg_recipe {
    karst_world_desc desc;
    kg_settings settings;
    karst_material_desc *materials;
    uint8_t heights[KARST_HEIGHTMAP_PARAMETER_BYTES];
    karst_field *field;
    kg_script *script;
    char fault[GD_MESSAGE_SIZE];
} kg_recipe;

// False, with the `fault`, if they cannot make a world. Either may be NULL. Release it either way.
bool kg_recipe_read(kg_recipe *recipe, const kg_config *config, const kg_registry *registry);
void kg_recipe_release(kg_recipe *recipe);

// Changes whenever either of them does, or one of the models.
uint64_t kg_recipe_revision(const kg_config *config, const kg_registry *registry);

// Sets the fault. Always false.
bool kg_recipe_refuse(kg_recipe *recipe, const char *format, ...);

// The registry's part, in registry.c.
bool kg_recipe_read_models(kg_recipe *recipe, const kg_registry *registry);
size_t kg_model_count(const kg_registry *registry);
kg_model *kg_model_at(const kg_registry *registry, size_t index); // NULL for an empty place.
gd_vector2i kg_model_tile(const kg_model *model, karst_face face);

// The script's part, in script.c.
bool kg_recipe_read_script(kg_recipe *recipe, kg_generator *generator);
void kg_script_destroy(kg_script *script);

// Whether the script has stopped by returning nothing. That is all that shows of an error within
// it, which Godot has then reported. NULL is allowed.
bool kg_script_gave_nothing(kg_script *script);

// Compiles a field's text.
karst_result kg_parse_field(gd_string text, const char *name, karst_field **field);

#endif
