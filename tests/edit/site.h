// A generator of endless rock with one prefab in it.
#ifndef KARST_TESTS_EDIT_SITE_H
#define KARST_TESTS_EDIT_SITE_H

#include "support/prefabs.h"

typedef struct site {
    const karst_prefab *prefab;
    karst_placement placement;
} site;

static inline bool describe(void *state, uint32_t index, karst_material_desc *desc) {
    const site *place = state;
    size_t count;
    const karst_material *entries = karst_prefab_entries(place->prefab, &count);
    if (index > count) {
        return false;
    }
    return index == 0 ? karst_solid_generator.describe_material(NULL, 0, desc)
                      : karst_prefab_material(place->prefab, entries[index - 1], desc) == KARST_OK;
}

static inline karst_result fill(const karst_generate_request *request, karst_writer *writer) {
    const site *place = request->state;
    assert_ok(karst_solid_generator.fill(request, writer));
    return karst_write_prefab(request, writer, place->prefab, place->placement,
                              request->materials + 2);
}

static inline karst_world *generate(site *place, karst_box loaded, bool smooth) {
    karst_generator generator = {.size = sizeof generator,
                                 .name = "site",
                                 .user = place,
                                 .describe_material = describe,
                                 .fill = fill};
    return make_world_of(&generator, loaded, NULL, smooth);
}

#endif
