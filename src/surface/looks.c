// Copying the material table.
#include "surface/looks.h"

static size_t looks_bytes(size_t count) {
    return sizeof(karst_looks) + count * (6 * sizeof(uint16_t) + 1);
}

karst_looks *karst_looks_copy(const karst_store *store, bool opaque_cutouts) {
    size_t count = store->materials.count;
    karst_looks *looks = karst_allocate(store->heap, looks_bytes(count));
    if (!looks) {
        return NULL;
    }
    *looks = (karst_looks){.references = 1,
                           .count = (uint32_t)count,
                           .revision = store->materials.revision,
                           .opacities = (uint8_t *)(looks->tiles + 6 * count)};
    for (size_t i = 0; i < count; i++) {
        const karst_material_desc *desc =
            &material_entry(&store->materials, (karst_material)i)->desc;
        bool is_solid = opaque_cutouts && desc->opacity == KARST_CUTOUT;
        looks->opacities[i] = (uint8_t)(is_solid ? KARST_OPAQUE : desc->opacity);
        if (desc->flags & KARST_MATERIAL_LIQUID) {
            looks->opacities[i] |= KARST_AS_LIQUID;
            looks->liquid_bits |= material_bit((karst_material)i);
        }
        memcpy(looks->tiles + 6 * i, desc->tiles, sizeof desc->tiles);
    }
    return looks;
}

void karst_looks_release(karst_heap *heap, karst_looks *looks) {
    if (looks && --looks->references == 0) {
        karst_release(heap, looks, looks_bytes(looks->count));
    }
}
