// The material table.
#include "voxel/materials.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "base/text.h"

#include <float.h>
#include <string.h>

#define SHELF_BYTES (MATERIALS_PER_SHELF * sizeof(karst_material_entry))

static karst_text_key key_of(const char *name) {
    char folded[KARST_MATERIAL_NAME_MAX + 1];
    size_t length = 0;
    for (; length < sizeof folded && name[length] != '\0'; length++) {
        folded[length] = ascii_lower(name[length]);
    }
    return text_key(folded, length);
}

void karst_material_init(karst_material_desc *desc, size_t size) {
    const karst_material_desc stone = {
        .colour = {128, 128, 128, 255},
        .roughness = 0.9F,
        .hardness = 1,
        .density = 2600,
        .strength = 10000,
        .absorption = {0.02F, 0.04F, 0.07F},
        .transmission = {0.1F, 0.01F, 0.001F},
        .flags = KARST_MATERIAL_COLLIDES,
        .viscosity = 1,
        .repose = DEFAULT_REPOSE,
    };
    karst_options_write(desc, size, &stone, sizeof stone);
}

static karst_result check_name(karst_material_desc *desc) {
    const char *end = memchr(desc->name, '\0', sizeof desc->name);
    if (!end || end == desc->name) {
        return FAIL(KARST_ERROR_ARGUMENT, "a material's name must have 1 to %d bytes",
                    KARST_MATERIAL_NAME_MAX);
    }
    size_t length = (size_t)(end - desc->name);
    if (karst_utf8_prefix(desc->name, length) != length) {
        return FAIL(KARST_ERROR_ARGUMENT, "a material's name must be UTF-8");
    }
    size_t plain = karst_printable_prefix(desc->name, strcspn(desc->name, " #"));
    if (plain != length) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "a material's name may hold no space, control character or '#', but one "
                    "follows \"%.*s\"",
                    (int)plain, desc->name);
    }
    if (karst_same_name(desc->name, "air")) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the material \"air\" is built in, and cannot be changed");
    }
    memset(desc->name + length, 0, sizeof desc->name - length);
    return KARST_OK;
}

static karst_result check_shares(const char *name, const char *field, const float *values,
                                 size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= 0 && values[i] <= 1)) {
            return FAIL(KARST_ERROR_ARGUMENT, "the %s of \"%s\" must be from 0 to 1", field, name);
        }
    }
    return KARST_OK;
}

karst_result karst_material_read(const karst_material_desc *theirs, karst_material_desc *desc) {
    const uint32_t known_flags = KARST_MATERIAL_INDESTRUCTIBLE | KARST_MATERIAL_COLLIDES |
                                 KARST_MATERIAL_LIQUID | KARST_MATERIAL_LOOSE;
    *desc = karst_material_defaults();
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_material_desc"));
    TRY(check_name(desc));
    TRY(check_shares(desc->name, "roughness", &desc->roughness, 1));
    TRY(check_shares(desc->name, "absorption", desc->absorption, COUNT_OF(desc->absorption)));
    TRY(check_shares(desc->name, "transmission", desc->transmission, COUNT_OF(desc->transmission)));
    if (!(desc->emission >= 0 && desc->emission <= FLT_MAX)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the emission of \"%s\" must be finite and not negative",
                    desc->name);
    }
    if ((uint32_t)desc->opacity > KARST_TRANSLUCENT || (desc->flags & ~known_flags) != 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "\"%s\" has an unknown opacity class or flag",
                    desc->name);
    }
    desc->viscosity = desc->flags & KARST_MATERIAL_LIQUID ? desc->viscosity : 1;
    if (desc->viscosity == 0 || desc->viscosity > KARST_MAX_VISCOSITY) {
        return FAIL(KARST_ERROR_ARGUMENT, "the viscosity of \"%s\" must be from 1 to %d",
                    desc->name, KARST_MAX_VISCOSITY);
    }
    desc->repose = desc->flags & KARST_MATERIAL_LOOSE ? desc->repose : DEFAULT_REPOSE;
    if (desc->repose < LEAST_REPOSE || desc->repose > MOST_REPOSE) {
        return FAIL(KARST_ERROR_ARGUMENT, "the repose of \"%s\" must be from %d to %d degrees",
                    desc->name, LEAST_REPOSE, MOST_REPOSE);
    }
    return KARST_OK;
}

karst_result karst_materials_init(karst_materials *materials, karst_heap *heap) {
    memset(materials, 0, sizeof *materials);
    karst_map_init(&materials->by_name, heap, sizeof(karst_material));
    const karst_material_desc air = {
        .size = sizeof air, .name = "air", .opacity = KARST_TRANSLUCENT, .transmission = {1, 1, 1}};
    karst_material id;
    return karst_materials_set(materials, &air, &id);
}

void karst_materials_release(karst_materials *materials) {
    for (size_t i = 0; i < COUNT_OF(materials->shelves); i++) {
        karst_release(materials->by_name.heap, materials->shelves[i], SHELF_BYTES);
    }
    karst_map_release(&materials->by_name);
}

static karst_result add_material(karst_materials *materials, const char *name,
                                 karst_material *material) {
    if (materials->count == KARST_MAX_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT, "no room for \"%s\": a world holds at most %d materials",
                    name, KARST_MAX_MATERIALS);
    }
    karst_material_entry **shelf = &materials->shelves[materials->count / MATERIALS_PER_SHELF];
    if (!*shelf) {
        *shelf = karst_allocate(materials->by_name.heap, SHELF_BYTES);
    }
    karst_text_key key = key_of(name);
    karst_material *id = *shelf ? karst_map_put(&materials->by_name, &key) : NULL;
    if (!id) {
        return FAIL_MEMORY();
    }
    *material = *id = (karst_material)materials->count++;
    karst_material_entry *entry = &(*shelf)[*id % MATERIALS_PER_SHELF];
    entry->name_hash = key.halves[0];
    memcpy(entry->desc.name, name, sizeof entry->desc.name);
    return KARST_OK;
}

// Brings the bits of a material that has changed up to date.
static void note_flags(karst_materials *materials, karst_material changed) {
    uint64_t bit = (uint64_t)1 << changed % 64;
    bool was_marked = (materials->passable | materials->liquids) & bit;
    materials->passable &= ~bit;
    materials->liquids &= ~bit;
    // Only if a bit was set can it be another material's.
    uint32_t end = was_marked ? materials->count : changed + 1U;
    for (uint32_t id = was_marked ? changed % 64 : changed; id < end; id += 64) {
        uint32_t flags = material_entry(materials, (karst_material)id)->desc.flags;
        materials->passable |= id != KARST_AIR && !(flags & KARST_MATERIAL_COLLIDES) ? bit : 0;
        materials->liquids |= flags & KARST_MATERIAL_LIQUID ? bit : 0;
    }
}

karst_result karst_materials_set(karst_materials *materials, const karst_material_desc *desc,
                                 karst_material *material) {
    if (!karst_materials_find(materials, desc->name, material)) {
        TRY(add_material(materials, desc->name, material));
    }
    // The name keeps the spelling that it was added with, and is not written again.
    karst_material_desc *kept = (karst_material_desc *)&material_entry(materials, *material)->desc;
    size_t properties = offsetof(karst_material_desc, colour);
    kept->size = sizeof *kept;
    memcpy((char *)kept + properties, (const char *)desc + properties, sizeof *kept - properties);
    note_flags(materials, *material);
    materials->revision++;
    return KARST_OK;
}

bool karst_materials_find(const karst_materials *materials, const char *name,
                          karst_material *material) {
    karst_text_key key = key_of(name);
    const karst_material *id = karst_map_find(&materials->by_name, &key);
    if (id) {
        *material = *id;
    }
    return id != NULL;
}

karst_result karst_materials_check(const karst_materials *materials, karst_material material) {
    if (material >= materials->count) {
        return FAIL(KARST_ERROR_ARGUMENT, "unknown material %u: the world's ids end at %u",
                    material, materials->count - 1);
    }
    return KARST_OK;
}
