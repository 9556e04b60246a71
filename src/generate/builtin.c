// The list of built-in generators, and the two that are one material throughout.
#include "base/compiler.h"
#include "base/text.h"
#include "generate/palette.h"
#include "voxel/layout.h"

static bool solid_is_uniform(const karst_generate_request *request, karst_material *material) {
    *material = request->materials[KARST_ROCK];
    return true;
}

static karst_result solid_fill(const karst_generate_request *request, karst_writer *writer) {
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        karst_write_uniform(writer, brick, request->materials[KARST_ROCK]);
    }
    return KARST_OK;
}

static bool empty_is_uniform(const karst_generate_request *request, karst_material *material) {
    (void)request;
    *material = KARST_AIR;
    return true;
}

static karst_result empty_fill(const karst_generate_request *request, karst_writer *writer) {
    (void)request;
    (void)writer;
    return KARST_OK;
}

static bool empty_extent(void *state, karst_box *box) {
    (void)state;
    *box = (karst_box){{0, 0, 0}, {0, 0, 0}};
    return true;
}

const karst_generator karst_solid_generator = {
    .size = sizeof(karst_generator),
    .name = "solid",
    .version = 1,
    .describe_material = karst_describe_cave_material,
    .is_uniform = solid_is_uniform,
    .fill = solid_fill,
};

const karst_generator karst_empty_generator = {
    .size = sizeof(karst_generator),
    .name = "empty",
    .version = 1,
    .describe_material = karst_describe_cave_material,
    .is_uniform = empty_is_uniform,
    .fill = empty_fill,
    .find_extent = empty_extent,
};

const karst_generator *karst_find_generator(const char *name) {
    static const karst_generator *const generators[] = {
        &karst_level_generator,  &karst_cave_generator,    &karst_solid_generator,
        &karst_empty_generator,  &karst_terrain_generator, &karst_heightmap_generator,
        &karst_prefab_generator, &karst_relief_generator,  &karst_field_generator,
    };
    for (size_t i = 0; name && i < COUNT_OF(generators); i++) {
        if (karst_same_name(name, generators[i]->name)) {
            return generators[i];
        }
    }
    return NULL;
}
