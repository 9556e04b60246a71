// The blocky passes. A pass's box is meshed straight from the bricks in one go, as a row of 64
// cells costs no more than a short one. Each block then takes its share of the quads, and keeps
// what its old ones cover outside the box.
#include "base/error.h"
#include "surface/build.h"

#include <string.h>

enum {
    FIRST_QUADS = 8192,
    TRANSLUCENT_GROUP = KARST_FACE_NONE, // The others are grouped by face.
    GROUPS,
    BINS = 8 * SECTIONS,
};

typedef struct blocky_pass {
    const karst_pass *pass;
    karst_blocky_desc desc;
    uint32_t starts[BINS]; // Of the sorted quads, by 8 * block + group.
} blocky_pass;

static karst_result find_quads(const blocky_pass *work) {
    karst_workshop *workshop = work->pass->workshop;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->scratch, karst_blocky_scratch_size()));
    karst_quads quads = {.size = sizeof quads,
                         .scratch_size = workshop->scratch.capacity,
                         .scratch = workshop->scratch.items,
                         .count = FIRST_QUADS};
    karst_result result;
    workshop->quads.count = 0;
    do {
        TRY(ARRAY_RESERVE(workshop->heap, &workshop->quads, quads.count));
        quads.quads = workshop->quads.items;
        quads.capacity = workshop->quads.capacity;
        result = karst_mesh_chunk_quads(work->pass->build->chunks[TIER_OWN], work->pass->cells,
                                        &work->desc, &quads);
    } while (quads.count > quads.capacity);
    workshop->quads.count = quads.count;
    return result;
}

// A counting sort.
static karst_result sort_quads(blocky_pass *work) {
    karst_workshop *workshop = work->pass->workshop;
    size_t count = workshop->quads.count;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->sorted_quads, count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->numbers, count));
    const karst_quad *quads = workshop->quads.items;
    const uint8_t *opacities = work->desc.opacities;
    uint32_t *bins = workshop->numbers.items;
    uint32_t within_block = section_of(int3_add(work->pass->block, int3_splat(-1)));
    for (size_t i = 0; i < count; i++) {
        karst_quad quad = quads[i];
        uint32_t block = section_of((karst_int3){quad.x, quad.y, quad.z}) & ~within_block;
        bool is_translucent = opacities[quad.material] == KARST_TRANSLUCENT;
        bins[i] = 8 * block + (is_translucent ? KARST_FACE_NONE : karst_quad_face(quad));
        work->starts[bins[i]]++;
    }
    uint32_t total = 0;
    FOR_EACH_IN_WORD (block, sections_every(work->pass->block)) {
        for (size_t bin = 8 * block; bin < 8 * block + 8; bin++) {
            work->starts[bin] = total += work->starts[bin];
        }
    }
    karst_quad *sorted = workshop->sorted_quads.items;
    for (size_t i = count; i-- > 0;) {
        sorted[--work->starts[bins[i]]] = quads[i];
    }
    return KARST_OK;
}

// A block's new quads, by group: what remains of the old ones, their rims, and the fresh ones.
typedef struct patchwork {
    const karst_panel *base;
    const uint32_t *fresh_starts;
    uint32_t old_starts[GROUPS + 1];
    karst_remains remains[GROUPS];
    uint32_t count;
    bool has_changed;
} patchwork;

static karst_result plan_patch(const blocky_pass *work, uint64_t block, patchwork *plan) {
    karst_workshop *workshop = work->pass->workshop;
    const karst_panel *base = pass_base(work->pass, block);
    *plan = (patchwork){.base = base, .fresh_starts = work->starts + 8 * block};
    plan->count = plan->fresh_starts[GROUPS] - plan->fresh_starts[0];
    plan->has_changed = !base || plan->count != 0;
    if (!base) {
        return KARST_OK;
    }
    size_t old_count = base->mesh.quad_count;
    memcpy(plan->old_starts + 1, base->mesh.face_ends, sizeof base->mesh.face_ends);
    plan->old_starts[GROUPS] = (uint32_t)old_count;
    workshop->quads.count = 0;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->quads, MOST_RIMS * old_count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->numbers, old_count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->moves, old_count));
    karst_remains room = {.moves = workshop->moves.items, .rims = workshop->quads.items};
    for (uint32_t group = 0; group < GROUPS; group++) {
        uint32_t count = plan->old_starts[group + 1] - plan->old_starts[group];
        karst_cut_hole(base->mesh.quads + plan->old_starts[group], count, (karst_face)group,
                       work->pass->cells, workshop->numbers.items, &room);
        plan->remains[group] = room;
        plan->count += room.kept + room.rim_count;
        plan->has_changed |= room.kept != count;
        room.moves += room.move_count;
        room.rims += room.rim_count;
    }
    return KARST_OK;
}

static karst_result expand(const blocky_pass *work, const karst_geometry *target, size_t start,
                           size_t end) {
    if (start == end || target->streams == 0) {
        return KARST_OK;
    }
    karst_mesh mesh = karst_geometry_mesh(target, 4 * start, 6 * start);
    TRY(karst_mesh_from_quads(target->quads + start, end - start, work->pass->build->key.level,
                              &work->desc, &mesh));
    karst_shift_indices(mesh.indices, mesh.indices, mesh.index_count, 4 * start);
    return KARST_OK;
}

// Writes a group from quad `*end` on, and moves that past it.
static karst_result write_group(const blocky_pass *work, const patchwork *plan, uint32_t group,
                                const karst_geometry *target, size_t *end) {
    const karst_remains *remains = &plan->remains[group];
    if (plan->base) {
        karst_geometry_copy_remains(target, *end, &plan->base->geometry, plan->old_starts[group],
                                    remains);
        memcpy(target->quads + *end + remains->kept, remains->rims,
               remains->rim_count * sizeof(karst_quad));
    }
    size_t first_new = *end + remains->kept;
    size_t fresh_count = plan->fresh_starts[group + 1] - plan->fresh_starts[group];
    memcpy(target->quads + first_new + remains->rim_count,
           work->pass->workshop->sorted_quads.items + plan->fresh_starts[group],
           fresh_count * sizeof(karst_quad));
    *end = first_new + remains->rim_count + fresh_count;
    return expand(work, target, first_new, *end);
}

// Whether a panel's quads are opaque, and as large together as a chunk's face.
static bool fills_a_face(const blocky_pass *work, const karst_panel *panel) {
    int32_t area = 0;
    for (size_t i = 0; i < panel->mesh.quad_count; i++) {
        karst_quad quad = panel->mesh.quads[i];
        if (work->desc.opacities[quad.material] == KARST_OPAQUE) {
            area += karst_quad_width(quad) * karst_quad_height(quad);
        }
    }
    return area == KARST_CHUNK_SIZE * KARST_CHUNK_SIZE;
}

static karst_result patch_block(const blocky_pass *work, uint64_t block) {
    patchwork plan;
    TRY(plan_patch(work, block, &plan));
    size_t expanded = work->pass->kind.streams != 0 ? plan.count : 0;
    karst_panel *panel = NULL;
    if (plan.has_changed) {
        karst_panel_size size = {plan.count, 4 * expanded, 6 * expanded};
        TRY(karst_pass_make_panel(work->pass, block, size, &panel));
    }
    if (!panel) {
        return KARST_OK;
    }
    size_t end = 0;
    for (uint32_t group = 0; group < GROUPS; group++) {
        TRY(write_group(work, &plan, group, &panel->geometry, &end));
        if (group != TRANSLUCENT_GROUP) {
            panel->mesh.face_ends[group] = (uint32_t)end;
        }
    }
    panel->is_wall = work->pass->transition != KARST_FACE_NONE && fills_a_face(work, panel);
    return KARST_OK;
}

karst_result karst_pass_blocky(const karst_pass *pass) {
    blocky_pass work = {.pass = pass, .desc = karst_pass_blocky_desc(pass)};
    TRY(find_quads(&work));
    TRY(sort_quads(&work));
    FOR_EACH_IN_WORD (block, pass->blocks) {
        TRY(patch_block(&work, block));
    }
    return KARST_OK;
}
