// Reading a KarstWorldConfig.
#include "recipe.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool kg_recipe_refuse(kg_recipe *recipe, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(recipe->fault, sizeof recipe->fault, format, arguments);
    va_end(arguments);
    return false;
}

karst_result kg_parse_field(gd_string text, const char *name, karst_field **field) {
    char *bytes = gd_text_of(text);
    karst_result result = karst_field_parse(bytes, strlen(bytes), name, NULL, field);
    free(bytes);
    return result;
}

static bool check_ranges(kg_recipe *recipe, const kg_config *config) {
    const struct {
        const char *name;
        double value, least, most;
    } ranges[] = {
        {"generator", (double)config->generator, 0, KG_GENERATOR_EMPTY},
        {"seed", (double)config->seed, 0, UINT32_MAX},
        {"terrain_height", (double)config->terrain_height, 0, KARST_HEIGHTMAP_MAX_HEIGHT},
        {"frequency", config->frequency, 1e-7, 1},
        {"voxel_size", config->voxel_size, 0.001, 1000},
        {"mesher", (double)config->mesher, 0, KG_MESHER_NONE},
        {"detail_levels", (double)config->detail_levels, 0, 8},
        {"render_distance", (double)config->render_distance, 1,
         (double)KARST_MAX_DETAIL_RADIUS * KARST_CHUNK_SIZE /
             MAX(config->chunk_size.x, config->chunk_size.z)},
        {"collision_distance", (double)config->collision_distance, 0, 256},
        {"request_reach", (double)config->request_reach, 1, KARST_MAX_OP_SIZE},
        {"request_size", (double)config->request_size, 1, KARST_MAX_OP_SIZE},
        {"requests_per_second", (double)config->requests_per_second, 1, 240},
        {"worker_threads", (double)config->worker_threads, 0, KARST_MAX_WORKERS},
        {"frame_budget", config->frame_budget, 0, 1000},
        {"loading_budget", config->loading_budget, 0, 1000},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (!(ranges[i].value >= ranges[i].least && ranges[i].value <= ranges[i].most)) {
            return kg_recipe_refuse(
                recipe, "the config's %s is %.10g, but must be from %.10g to %.10g", ranges[i].name,
                ranges[i].value, ranges[i].least, ranges[i].most);
        }
    }
    return true;
}

static bool is_block_edge(int32_t edge) {
    return edge == 16 || edge == 32 || edge == 64;
}

static bool check_config(kg_recipe *recipe, const kg_config *config, const kg_registry *registry) {
    karst_int3 size = config->chunk_size;
    if (!is_block_edge(size.x) || !is_block_edge(size.y) || !is_block_edge(size.z)) {
        return kg_recipe_refuse(
            recipe, "the config's chunk_size is (%d, %d, %d), but each part must be 16, 32 or 64",
            size.x, size.y, size.z);
    }
    if (config->mesher == KG_MESHER_TEXTURED && !registry) {
        return kg_recipe_refuse(recipe, "the textured mesher needs a registry: assign a "
                                        "KarstVoxelRegistry, or choose another mesher");
    }
    return check_ranges(recipe, config);
}

static bool read_field(kg_recipe *recipe, const kg_config *config) {
    if (kg_parse_field(config->field, "the config's field", &recipe->field) != KARST_OK) {
        return kg_recipe_refuse(recipe, "%s", karst_last_error());
    }
    recipe->desc.generator = &karst_field_generator;
    recipe->desc.parameters = karst_field_bytes(recipe->field, &recipe->desc.parameter_bytes);
    return true;
}

static bool read_generator(kg_recipe *recipe, const kg_config *config) {
    karst_world_desc *desc = &recipe->desc;
    switch (config->generator) {
    case KG_GENERATOR_HEIGHTMAP:
        karst_heightmap_parameters((float)config->frequency, (uint32_t)config->terrain_height,
                                   recipe->heights);
        desc->generator = &karst_heightmap_generator;
        desc->parameters = recipe->heights;
        desc->parameter_bytes = sizeof recipe->heights;
        return true;
    case KG_GENERATOR_TERRAIN:
        desc->generator = &karst_terrain_generator;
        return true;
    case KG_GENERATOR_CAVE:
        desc->generator = &karst_cave_generator;
        return true;
    case KG_GENERATOR_FIELD:
        return read_field(recipe, config);
    case KG_GENERATOR_SCRIPT:
        return kg_recipe_read_script(recipe, config->script_generator);
    default:
        desc->generator = &karst_empty_generator;
        return true;
    }
}

static bool read_all(kg_recipe *recipe, const kg_config *config, const kg_registry *registry) {
    if (!check_config(recipe, config, registry)) {
        return false;
    }
    recipe->desc.seed = (uint32_t)config->seed;
    recipe->desc.voxel_size = (float)config->voxel_size;
    recipe->desc.workers = (uint32_t)config->worker_threads;
    recipe->desc.smooth =
        config->mesher >= KG_MESHER_MARCHING_CUBES && config->mesher != KG_MESHER_NONE;
    recipe->settings = (kg_settings){
        .mesher = config->mesher,
        .block_size = config->chunk_size,
        .render_distance = config->render_distance,
        .detail_levels = config->detail_levels,
        .has_occlusion = config->ambient_occlusion,
        .has_collision = config->collision,
        .is_simulated = config->simulation,
        .makes_debris = config->collapse_as_debris,
        .collision_distance = (int32_t)config->collision_distance,
        .collision_layer = (uint32_t)config->collision_layer,
        .request_reach = (uint32_t)config->request_reach,
        .request_size = (uint32_t)config->request_size,
        .requests_per_second = (uint32_t)config->requests_per_second,
        .frame_budget = (uint32_t)(config->frame_budget * 1000),
        .loading_budget = (uint32_t)(config->loading_budget * 1000),
    };
    return kg_recipe_read_models(recipe, registry) && read_generator(recipe, config);
}

bool kg_recipe_read(kg_recipe *recipe, const kg_config *config, const kg_registry *registry) {
    *recipe = (kg_recipe){.desc = karst_world_defaults()};
    kg_config *defaults = config ? NULL : gd_new(&kg_config_class);
    bool is_sound = read_all(recipe, config ? config : defaults, registry);
    gd_release(gd_object_of(defaults));
    return is_sound;
}

void kg_recipe_release(kg_recipe *recipe) {
    free(recipe->materials);
    karst_field_release(recipe->field);
    kg_script_destroy(recipe->script);
}

static uint64_t mixed(uint64_t revision, const void *resource) {
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    const gd_instance *instance = resource;
    if (!instance) {
        return revision * odd + 1;
    }
    return (revision * odd + gd.object_get_instance_id(instance->object)) * odd +
           instance->revision;
}

uint64_t kg_recipe_revision(const kg_config *config, const kg_registry *registry) {
    uint64_t revision = mixed(mixed(0, config), registry);
    for (size_t i = 0; i < kg_model_count(registry); i++) {
        revision = mixed(revision, kg_model_at(registry, i));
    }
    return revision;
}
