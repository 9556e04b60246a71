// A generator bound to one world. Plug-ins are checked here, so the rest of Karst can trust chunks.
#include "generate/source.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"

#include <string.h>

// The reason for a plug-in's failure. `before` holds the message from before it was called.
static const char *reason_for(karst_result result, const karst_failure *before) {
    if (strcmp(karst_last_error(), before->message) != 0) {
        return karst_last_error();
    }
    return result == KARST_ERROR_MEMORY ? "out of memory" : "it gave no reason";
}

static karst_result read_name(karst_source *source) {
    const char *name = source->generator.name;
    size_t length = 0;
    while (name && length < sizeof source->name && (uint8_t)name[length] > ' ') {
        length++;
    }
    if (length == 0 || length == sizeof source->name || name[length] != '\0' ||
        karst_printable_prefix(name, length) != length) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a generator needs a `name` of 1 to %d bytes of UTF-8, without spaces",
                    (int)sizeof source->name - 1);
    }
    source->generator.name = memcpy(source->name, name, length + 1);
    return KARST_OK;
}

static karst_result read_generator(karst_source *source, const karst_generator *theirs) {
    karst_generator *generator = &source->generator;
    generator->size = sizeof *generator;
    TRY(karst_options_read(generator, sizeof *generator, theirs, "karst_generator"));
    TRY(read_name(source));
    if (!generator->fill) {
        return FAIL(KARST_ERROR_ARGUMENT, "generator '%s' has no `fill`", source->name);
    }
    if (generator->flags & ~(uint32_t)KARST_GENERATOR_UNSTABLE) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "generator '%s' has unknown flags 0x%x", source->name,
                    generator->flags);
    }
    for (size_t i = 0; i < COUNT_OF(generator->reserved); i++) {
        if (generator->reserved[i] != 0) {
            return FAIL(KARST_ERROR_UNSUPPORTED,
                        "generator '%s' has something in `reserved`: start from a zeroed struct",
                        source->name);
        }
    }
    source->bounds = box_everywhere();
    if (!box_is_empty(generator->bounds)) {
        if (!box_covers(box_everywhere(), generator->bounds)) {
            return FAIL(KARST_ERROR_LIMIT,
                        "the bounds of generator '%s', " BOX_FORMAT ", reach past ±2^30",
                        source->name, BOX_ARGUMENTS(generator->bounds));
        }
        source->bounds = box_scale(box_coarsen(generator->bounds, CHUNK_SHIFT), KARST_CHUNK_SIZE);
    }
    return KARST_OK;
}

static karst_result copy_parameters(karst_source *source, const void *parameters, size_t bytes) {
    if (bytes == 0) {
        return KARST_OK;
    }
    if (bytes > KARST_MAX_PARAMETERS) {
        return FAIL(KARST_ERROR_LIMIT, "a generator's parameters are at most %d bytes, not %zu",
                    KARST_MAX_PARAMETERS, bytes);
    }
    if (!parameters) {
        return FAIL(KARST_ERROR_ARGUMENT, "`parameters` is NULL, but `parameter_bytes` is not 0");
    }
    if (!source->generator.open) {
        return FAIL(KARST_ERROR_ARGUMENT, "generator '%s' takes no parameters", source->name);
    }
    TRY(ARRAY_RESERVE(source->heap, &source->parameters, bytes));
    memcpy(source->parameters.items, parameters, bytes);
    source->parameters.count = bytes;
    return KARST_OK;
}

static karst_result append_id(karst_source *source, karst_material material) {
    if (source->materials.count == KARST_MAX_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT, "a world has at most %d materials", KARST_MAX_MATERIALS);
    }
    return ARRAY_APPEND(source->heap, &source->materials, material);
}

// A material that the table already has by name stands in for the generator's.
static karst_result bind_material(karst_source *source, const karst_material_desc *theirs,
                                  karst_materials *materials) {
    if (strncmp(theirs->name, "air", sizeof theirs->name) == 0) {
        return append_id(source, KARST_AIR);
    }
    karst_material_desc desc;
    TRY(karst_material_read(theirs, &desc));
    karst_material material = KARST_AIR;
    if (!karst_materials_find(materials, desc.name, &material)) {
        TRY(karst_materials_set(materials, &desc, &material));
    }
    return append_id(source, material);
}

static karst_result bind_materials(karst_source *source, karst_materials *materials) {
    const karst_generator *generator = &source->generator;
    TRY(append_id(source, KARST_AIR));
    for (uint32_t index = 0; generator->describe_material; index++) {
        karst_material_desc desc = karst_material_defaults();
        if (!generator->describe_material(source->state, index, &desc)) {
            break;
        }
        karst_result result = bind_material(source, &desc, materials);
        if (result != KARST_OK) {
            return FAIL(result, "material %u of generator '%s': %s", index, source->name,
                        karst_last_error());
        }
    }
    source->known_materials = materials->count;
    return KARST_OK;
}

karst_result karst_source_open(karst_source *source, karst_heap *heap,
                               const karst_generator *generator, uint32_t seed,
                               const void *parameters, size_t parameter_bytes,
                               karst_materials *materials) {
    *source = (karst_source){.heap = heap, .seed = seed};
    TRY(read_generator(source, generator));
    TRY(copy_parameters(source, parameters, parameter_bytes));
    source->state = source->generator.user;
    if (!source->generator.open) {
        return bind_materials(source, materials);
    }
    karst_failure before;
    karst_failure_keep(&before, KARST_OK);
    karst_allocator allocator = karst_heap_allocator(heap);
    karst_result result =
        source->generator.open(source->generator.user, seed, source->parameters.items,
                               parameter_bytes, &allocator, &source->state);
    if (result != KARST_OK) {
        return FAIL(result, "generator '%s' did not open: %s", source->name,
                    reason_for(result, &before));
    }
    source->is_open = true;
    return bind_materials(source, materials);
}

void karst_source_close(karst_source *source) {
    if (source->is_open && source->generator.close) {
        karst_allocator allocator = karst_heap_allocator(source->heap);
        source->generator.close(source->state, &allocator);
    }
    source->is_open = false;
    ARRAY_RELEASE(source->heap, &source->parameters);
    ARRAY_RELEASE(source->heap, &source->materials);
}

static karst_generate_request request_for(const karst_source *source, karst_box cells,
                                          int32_t level) {
    return (karst_generate_request){.size = sizeof(karst_generate_request),
                                    .state = source->state,
                                    .seed = source->seed,
                                    .level = level,
                                    .cells = cells,
                                    .channels = source->is_smooth ? DISTANCE_BIT : 0,
                                    .materials = source->materials.items};
}

bool karst_source_is_uniform(const karst_source *source, karst_box cells, int32_t level,
                             karst_material *material) {
    karst_box bounds = box_coarsen(source->bounds, level);
    karst_generate_request request = request_for(source, box_intersection(cells, bounds), level);
    *material = KARST_AIR;
    if (box_is_empty(request.cells)) {
        return true;
    }
    if (!source->generator.is_uniform || !source->generator.is_uniform(&request, material)) {
        return false;
    }
    return *material == KARST_AIR ||
           (*material < source->known_materials && box_covers(bounds, cells));
}

static karst_result fill_chunk(const karst_source *source, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk) {
    karst_generate_request request = request_for(source, chunk_key_cells(key), key.level);
    karst_failure before;
    karst_failure_keep(&before, KARST_OK);
    karst_writer_begin(writer, NULL);
    karst_writer_treat_distances(writer, source->is_smooth,
                                 key.level == 0 ? SIGNS_EXACT : SIGNS_COARSE);
    karst_result result = source->generator.fill(&request, writer);
    if (result != KARST_OK) {
        return FAIL(result, "generator '%s' failed on chunk %d,%d,%d of level %d: %s", source->name,
                    key.x, key.y, key.z, key.level, reason_for(result, &before));
    }
    karst_material highest = karst_writer_highest_material(writer);
    if (highest >= source->known_materials) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "generator '%s' wrote material %u, but the world's table ends at %u",
                    source->name, highest, source->known_materials - 1);
    }
    return karst_writer_finish(writer, chunk);
}

// Replaces a chunk with one that is air outside `kept`, a box in the chunk's own cells.
static karst_result clip_chunk(karst_box kept, karst_writer *writer, karst_chunk **chunk) {
    karst_chunk *whole = *chunk;
    *chunk = NULL;
    karst_writer_begin(writer, NULL);
    karst_writer_treat_distances(writer, true, SIGNS_COARSE);
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_mask inside =
            mask_of_box(box_from(kept, int3_scale(place_at(index), KARST_BRICK_SIZE)));
        karst_write_clipped(writer, index, chunk_brick(whole, index), &inside);
    }
    karst_chunk_release(whole);
    return karst_writer_finish(writer, chunk);
}

karst_result karst_source_make(const karst_source *source, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk) {
    karst_box cells = chunk_key_cells(key);
    karst_box bounds = box_coarsen(source->bounds, key.level);
    karst_material material = KARST_AIR;
    *chunk = NULL;
    if (karst_source_is_uniform(source, cells, key.level, &material)) {
        *chunk = karst_chunk_uniform(source->heap, material);
        if (!*chunk) {
            return FAIL_MEMORY();
        }
    } else {
        TRY(fill_chunk(source, key, writer, chunk));
        // Only a coarse chunk can lie across the bounds.
        if (!box_covers(bounds, cells)) {
            TRY(clip_chunk(box_from(bounds, cells.min), writer, chunk));
        }
    }
    (*chunk)->edited = source->generator.flags & KARST_GENERATOR_UNSTABLE;
    return KARST_OK;
}
