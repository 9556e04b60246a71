// Matching a world file with its generator.
#include "world/origin.h"

#include "base/options.h"

karst_origin karst_origin_of(const karst_source *source, float voxel_size) {
    karst_origin origin = {
        .version = source->generator.version,
        .is_unstable = source->generator.flags & KARST_GENERATOR_UNSTABLE,
        .is_smooth = source->is_smooth,
        .seed = source->seed,
        .voxel_size = voxel_size,
        .bounds = source->bounds,
        .parameters = reader_of(source->parameters.items, source->parameters.count),
    };
    memcpy(origin.generator, source->name, strlen(source->name) + 1);
    return origin;
}

static karst_result open_stand_in(void *user, uint32_t seed, const void *parameters, size_t bytes,
                                  const karst_allocator *allocator, void **state) {
    (void)seed, (void)parameters, (void)bytes, (void)allocator;
    *state = user;
    return KARST_OK;
}

static karst_result refuse_to_fill(const karst_generate_request *request, karst_writer *writer) {
    (void)request, (void)writer;
    return FAIL(KARST_ERROR_NOT_FOUND,
                "it is not built in, so only the game that has it can make untouched chunks");
}

static karst_result find_generator(const karst_origin *saved, const char *path,
                                   karst_generator *stand_in, karst_world_desc *desc) {
    desc->generator = karst_find_generator(saved->generator);
    if (desc->generator) {
        return KARST_OK;
    }
    if (!stand_in) {
        return FAIL(KARST_ERROR_NOT_FOUND, "%s needs the generator '%s', which is not built in",
                    path, saved->generator);
    }
    *stand_in = (karst_generator){.size = sizeof *stand_in,
                                  .name = saved->generator,
                                  .version = saved->version,
                                  .flags = saved->is_unstable ? KARST_GENERATOR_UNSTABLE : 0,
                                  .bounds = saved->bounds,
                                  .open = open_stand_in,
                                  .fill = refuse_to_fill};
    desc->generator = stand_in;
    return KARST_OK;
}

karst_result karst_origin_adopt(const karst_origin *saved, const char *path,
                                karst_generator *stand_in, karst_world_desc *desc) {
    if (!desc->generator) {
        TRY(find_generator(saved, path, stand_in, desc));
    }
    karst_generator given = {0};
    TRY(karst_options_read(&given, sizeof given, desc->generator, "karst_generator"));
    if (!given.name || strcmp(given.name, saved->generator) != 0 ||
        given.version != saved->version) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "%s was made by version %u of the generator '%s', not by version %u of '%s'",
                    path, saved->version, saved->generator, given.version,
                    given.name ? given.name : "");
    }
    if (desc->seed != 0 && desc->seed != saved->seed) {
        return FAIL(KARST_ERROR_ARGUMENT, "%s was made with the seed %u, not %u", path, saved->seed,
                    desc->seed);
    }
    if (desc->parameter_bytes != 0 &&
        (desc->parameter_bytes != saved->parameters.left || !desc->parameters ||
         memcmp(desc->parameters, saved->parameters.next, desc->parameter_bytes) != 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "%s was made with other parameters for its generator",
                    path);
    }
    if (desc->smooth && !saved->is_smooth) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "%s holds a blocky world, and only a new world can be made smooth", path);
    }
    desc->smooth = saved->is_smooth;
    desc->seed = saved->seed;
    desc->parameters = saved->parameters.next;
    desc->parameter_bytes = saved->parameters.left;
    desc->voxel_size = saved->voxel_size;
    return KARST_OK;
}

karst_result karst_origin_check(const karst_origin *saved, const karst_origin *opened,
                                const char *path) {
    if (saved->is_unstable != opened->is_unstable ||
        memcmp(&saved->bounds, &opened->bounds, sizeof saved->bounds) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "%s was made when version %u of the generator '%s' had other bounds or flags",
                    path, saved->version, saved->generator);
    }
    return KARST_OK;
}
