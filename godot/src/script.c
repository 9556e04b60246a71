// A KarstGenerator's script as one of Karst's generators.
#include "recipe.h"

#include <stdio.h>
#include <stdlib.h>

enum { EDGE = KARST_CHUNK_SIZE, CELLS = EDGE * EDGE * EDGE, BRICKS = 512, BRICK_CELLS = 512 };

struct kg_script {
    karst_generator generator;
    gd_object *resource;
    gd_object *mutex; // Scripts seldom expect threads, so the calls take turns.
    char fault[256];  // After one, the script is not called again.
    bool gave_nothing;
};

static bool check_cells(kg_script *script, karst_int3 origin, const int32_t *cells, int64_t count) {
    if (count == 0) {
        script->gave_nothing = true;
        (void)snprintf(script->fault, sizeof script->fault,
                       "_generate() failed or returned no ids, so it is not called again");
        return false;
    }
    if (count != 1 && count != CELLS) {
        (void)snprintf(
            script->fault, sizeof script->fault,
            "_generate() returned %d ids for the chunk at (%d, %d, %d), but must return 1 or %d",
            (int)count, origin.x, origin.y, origin.z, CELLS);
        return false;
    }
    for (int64_t i = 0; i < count; i++) {
        if (cells[i] < 0 || cells[i] >= KARST_MAX_MATERIALS) {
            (void)snprintf(script->fault, sizeof script->fault,
                           "_generate() returned %d, which is no material's id", cells[i]);
            return false;
        }
    }
    return true;
}

static void write_cells(karst_writer *writer, const int32_t *cells, int64_t count) {
    for (uint32_t brick = 0; brick < BRICKS; brick++) {
        if (count == 1) {
            karst_write_uniform(writer, brick, (karst_material)cells[0]);
            continue;
        }
        const int32_t *first =
            cells + 8 * (size_t)(brick % 8 + EDGE * (brick / 8 % 8 + brick / 64 * EDGE));
        karst_material voxels[BRICK_CELLS];
        for (int i = 0; i < BRICK_CELLS; i++) {
            voxels[i] = (karst_material)first[i % 8 + EDGE * (i / 8 % 8 + i / 64 * EDGE)];
        }
        karst_write_voxels(writer, brick, voxels);
    }
}

static void run_script(kg_script *script, const karst_generate_request *request,
                       karst_writer *writer) {
    int32_t step = 1 << request->level;
    karst_int3 cell = request->cells.min, origin = {cell.x * step, cell.y * step, cell.z * step};
    gd_variant result = gd_call(gd_from_object(script->resource), "_generate",
                                GD_VARIANTS(GD_VECTOR3I(origin), GD_INT(step)), 2);
    gd_packed array = {0};
    gd_unwrap(&result, GD_TYPE(PACKED_INT32_ARRAY), &array);
    int64_t count = gd_packed_int32_array_size(&array);
    const int32_t *cells = count ? gd.packed_int32_array_operator_index_const(&array, 0) : NULL;
    if (check_cells(script, origin, cells, count)) {
        write_cells(writer, cells, count);
    }
    gd_destroy(GD_TYPE(PACKED_INT32_ARRAY), &array);
    gd.variant_destroy(&result);
}

static karst_result fill(const karst_generate_request *request, karst_writer *writer) {
    kg_script *script = request->state;
    gd_mutex_lock(script->mutex);
    if (!script->fault[0]) {
        run_script(script, request, writer);
    }
    karst_result result =
        script->fault[0] ? karst_plug_in_error(KARST_ERROR_FORMAT, script->fault) : KARST_OK;
    gd_mutex_unlock(script->mutex);
    return result;
}

static bool describe_material(void *user, uint32_t index, karst_material_desc *desc) {
    (void)user;
    return karst_heightmap_generator.describe_material(NULL, index, desc);
}

static bool runs_here(gd_object *resource) {
    gd_variant held = gd_object_get_script(resource);
    gd_object *script;
    gd_unwrap(&held, GD_TYPE(OBJECT), &script);
    bool runs = !gd_engine_is_editor_hint() || gd_script_is_tool(script);
    gd.variant_destroy(&held);
    return runs;
}

bool kg_recipe_read_script(kg_recipe *recipe, kg_generator *generator) {
    gd_name method = gd_name_of("_generate");
    bool has_method = generator && gd.object_has_script_method(generator->base.object, &method);
    gd_destroy(GD_TYPE(STRING_NAME), &method);
    if (!has_method) {
        return kg_recipe_refuse(recipe, "the config's script_generator needs a script that extends "
                                        "KarstGenerator and defines _generate()");
    }
    if (!runs_here(generator->base.object)) {
        return kg_recipe_refuse(recipe,
                                "the generator's script needs @tool to be seen in the editor");
    }
    kg_script *script = recipe->script = gd_allocate(1, sizeof *script);
    script->resource = gd_retain(generator->base.object);
    script->mutex = gd_retain(gd_make("Mutex"));
    script->generator = (karst_generator){
        .size = sizeof script->generator,
        .name = "script",
        .version = 1,
        .flags = KARST_GENERATOR_UNSTABLE,
        .user = script,
        .describe_material = describe_material,
        .fill = fill,
    };
    recipe->desc.generator = &script->generator;
    return true;
}

bool kg_script_gave_nothing(kg_script *script) {
    if (!script) {
        return false;
    }
    gd_mutex_lock(script->mutex);
    bool gave_nothing = script->gave_nothing;
    gd_mutex_unlock(script->mutex);
    return gave_nothing;
}

void kg_script_destroy(kg_script *script) {
    if (script) {
        gd_release(script->resource);
        gd_release(script->mutex);
        free(script);
    }
}
