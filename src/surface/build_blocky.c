// Drafting blocky meshes. The box around the dirty sections is meshed straight from the bricks in
// one go, as a row of 64 cells costs no more than one of 16, and its quads are then sorted.
#include "base/error.h"
#include "surface/build.h"

#include <string.h>

enum { FIRST_QUADS = 8192, TRANSLUCENT_QUADS = QUAD_GROUPS - 1 };

static karst_box box_around(uint64_t sections, karst_int3 unit) {
    karst_box cells = {0};
    FOR_EACH_IN_WORD (section, unit.x == KARST_CHUNK_SIZE ? 1 : sections) {
        cells = box_union(cells, section_box(section, unit));
    }
    return cells;
}

static karst_result find_quads(const karst_build *build, karst_workshop *workshop, karst_box cells,
                               const karst_blocky_desc *desc) {
    karst_draft *draft = &workshop->draft;
    TRY(ARRAY_RESERVE(draft->heap, &draft->scratch, karst_blocky_scratch_size()));
    karst_quads quads = {.size = sizeof quads,
                         .scratch_size = draft->scratch.capacity,
                         .scratch = draft->scratch.items,
                         .count = FIRST_QUADS};
    karst_result result;
    workshop->quads.count = 0;
    do {
        TRY(ARRAY_RESERVE(draft->heap, &workshop->quads, quads.count));
        quads.quads = workshop->quads.items;
        quads.capacity = workshop->quads.capacity;
        result = karst_mesh_chunk_quads(build->chunks[TIER_OWN], cells, desc, &quads);
    } while (quads.count > quads.capacity);
    workshop->quads.count = quads.count;
    return result;
}

// A counting sort's bin: the section, and then the group.
static ALWAYS_INLINE size_t bin_of(const karst_quad *quad, size_t section_mask,
                                   const uint8_t *opacities) {
    size_t section = section_of((karst_int3){quad->x, quad->y, quad->z}) & section_mask;
    bool is_translucent = opacities[quad->material] == KARST_TRANSLUCENT;
    return 8 * section + (is_translucent ? TRANSLUCENT_QUADS : karst_quad_face(*quad));
}

// Sorts the workshop's quads into stretches.
static void sort_quads(karst_workshop *workshop, const karst_blocky_desc *desc,
                       karst_quad *restrict sorted) {
    karst_draft *draft = &workshop->draft;
    const karst_quad *quads = workshop->quads.items;
    const uint8_t *opacities = desc->opacities;
    size_t count = workshop->quads.count;
    size_t section_mask = desc->section == KARST_CHUNK_SIZE ? 0 : SECTIONS - 1;
    uint32_t next[8 * SECTIONS] = {0};
    for (size_t i = 0; i < count; i++) {
        next[bin_of(&quads[i], section_mask, opacities)]++;
    }
    uint32_t start = 0;
    FOR_EACH_IN_WORD (section, draft->sections) {
        for (size_t group = 0; group < QUAD_GROUPS; group++) {
            uint32_t size = next[8 * section + group];
            draft->stretches[section][group] = (karst_stretch){{0, start}, {0, size}};
            next[8 * section + group] = start;
            start += size;
        }
    }
    for (size_t i = 0; i < count; i++) {
        sorted[next[bin_of(&quads[i], section_mask, opacities)]++] = quads[i];
    }
}

typedef struct expansion {
    const karst_quad *quads;
    size_t count;
    int32_t level;
    const karst_blocky_desc *desc;
} expansion;

static karst_result expand(const void *context, karst_mesh *mesh) {
    const expansion *work = context;
    return karst_mesh_from_quads(work->quads, work->count, work->level, work->desc, mesh);
}

// Turns a section's stretches of sorted quads into stretches of triangles.
static karst_result expand_section(karst_draft *draft, karst_stretch *stretches, expansion all) {
    karst_stretch translucent = stretches[TRANSLUCENT_QUADS];
    const uint32_t cuts[] = {stretches[0].start.item, translucent.start.item,
                             translucent.start.item + translucent.size.item};
    for (size_t group = 0; group < BLOCKY_TRIANGLE_GROUPS; group++) {
        expansion some = {all.quads + cuts[group], cuts[group + 1] - cuts[group], all.level,
                          all.desc};
        stretches[group] = (karst_stretch){0};
        if (some.count != 0) {
            TRY(karst_draft_reserve(draft, 4 * some.count, 6 * some.count));
            TRY(karst_draft_add(draft, &stretches[group], expand, &some));
        }
    }
    return KARST_OK;
}

karst_result karst_build_blocky(const karst_build *build, karst_workshop *workshop, karst_int3 unit,
                                karst_face transition) {
    karst_draft *draft = &workshop->draft;
    karst_blocky_desc desc = build->recipe->blocky;
    desc.section = unit.x;
    desc.transition = transition;
    desc.material_count = build->looks->count;
    desc.opacities = build->looks->opacities;
    bool has_tiles = draft->streams >> STREAM_TILES & 1;
    desc.tiles = has_tiles ? build->looks->tiles : NULL;
    karst_box cells = box_around(build->sections, unit);
    TRY(find_quads(build, workshop, cells, &desc));
    size_t count = workshop->quads.count;
    draft->sections = sections_in(cells) & sections_every(unit);
    if (draft->has_quads) {
        TRY(karst_draft_reserve(draft, 0, count));
        sort_quads(workshop, &desc, (void *)draft->items.items);
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(draft->heap, &workshop->sorted_quads, count));
    sort_quads(workshop, &desc, workshop->sorted_quads.items);
    FOR_EACH_IN_WORD (section, draft->sections) {
        TRY(expand_section(
            draft, draft->stretches[section],
            (expansion){workshop->sorted_quads.items, count, build->key.level, &desc}));
    }
    return KARST_OK;
}
