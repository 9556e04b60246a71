// Splicing a block's mesh from new sections and old.
#include "surface/panel.h"

#include "base/error.h"
#include "voxel/chunk.h"

#include <string.h>

typedef struct splice {
    const karst_draft *draft;
    const karst_panel *old;
    uint64_t sections;
    size_t stretch_count;
} splice;

static karst_mesh_mark mark_after(karst_mesh_mark start, karst_mesh_mark size) {
    return (karst_mesh_mark){start.vertex + size.vertex, start.item + size.item};
}

// The old panel's stretches from `first` to before `end`.
static karst_stretch old_stretches(const splice *work, size_t first, size_t end) {
    if (!work->old) {
        return (karst_stretch){0};
    }
    karst_mesh_mark start = work->old->starts[first];
    karst_mesh_mark stop = work->old->starts[end];
    return (karst_stretch){start, {stop.vertex - start.vertex, stop.item - start.item}};
}

// Finds where each stretch will start, and returns the end.
static karst_mesh_mark lay_out(const splice *work, karst_mesh_mark *starts) {
    karst_mesh_mark end = {0};
    size_t index = 0;
    for (uint32_t group = 0; group < work->draft->group_count; group++) {
        FOR_EACH_IN_WORD (section, work->sections) {
            starts[index] = end;
            end = mark_after(end, work->draft->sections >> section & 1
                                      ? work->draft->stretches[section][group].size
                                      : old_stretches(work, index, index + 1).size);
            index++;
        }
    }
    starts[index] = end;
    return end;
}

// The source's indices count from vertex `first`.
static void copy_stretch(const karst_draft *draft, const karst_geometry *source,
                         karst_stretch stretch, uint32_t first, const karst_geometry *target,
                         karst_mesh_mark at) {
    if (stretch.size.item == 0 && stretch.size.vertex == 0) {
        return;
    }
    FOR_EACH_IN_WORD (stream, draft->streams) {
        size_t width = stream_width(stream);
        memcpy(target->streams[stream] + at.vertex * width,
               source->streams[stream] + stretch.start.vertex * width, stretch.size.vertex * width);
    }
    const void *from = source->items + stretch.start.item * item_width(draft);
    void *to = target->items + at.item * item_width(draft);
    if (draft->has_quads) {
        memcpy(to, from, stretch.size.item * sizeof(karst_quad));
        return;
    }
    for (size_t i = 0; i < stretch.size.item; i++) {
        ((uint32_t *)to)[i] = ((const uint32_t *)from)[i] - first + at.vertex;
    }
}

static void keep_old(const splice *work, size_t first, size_t end, karst_panel *panel) {
    if (work->old && first < end) {
        karst_stretch kept = old_stretches(work, first, end);
        copy_stretch(work->draft, &work->old->geometry, kept, kept.start.vertex, &panel->geometry,
                     panel->starts[first]);
    }
}

static void fill(const splice *work, karst_panel *panel) {
    const karst_draft *draft = work->draft;
    karst_geometry fresh = karst_draft_geometry(draft, (karst_mesh_mark){0});
    size_t index = 0;
    size_t first_kept = 0;
    for (uint32_t group = 0; group < draft->group_count; group++) {
        FOR_EACH_IN_WORD (section, work->sections) {
            if (draft->sections >> section & 1) {
                keep_old(work, first_kept, index, panel);
                copy_stretch(draft, &fresh, draft->stretches[section][group], 0, &panel->geometry,
                             panel->starts[index]);
                first_kept = index + 1;
            }
            index++;
        }
    }
    keep_old(work, first_kept, index, panel);
}

// The arrays follow the starts with no gap, so that two panels can be compared as bytes.
static karst_panel *allocate(const splice *work, const karst_mesh_mark *starts) {
    const karst_draft *draft = work->draft;
    karst_mesh_mark size = starts[work->stretch_count];
    size_t start_bytes = (work->stretch_count + 1) * sizeof *starts;
    size_t bytes = offsetof(karst_panel, starts) + start_bytes + size.item * item_width(draft);
    FOR_EACH_IN_WORD (stream, draft->streams) {
        bytes += size.vertex * stream_width(stream);
    }
    karst_panel *panel = karst_allocate(draft->heap, bytes);
    if (!panel) {
        return NULL;
    }
    memset(panel, 0, offsetof(karst_panel, starts));
    memcpy(panel->starts, starts, start_bytes);
    panel->bytes = bytes;
    panel->references = 1;
    panel->geometry.items = (uint8_t *)panel->starts + start_bytes;
    uint8_t *next = panel->geometry.items + size.item * item_width(draft);
    FOR_EACH_IN_WORD (stream, draft->streams) {
        panel->geometry.streams[stream] = next;
        next += size.vertex * stream_width(stream);
    }
    return panel;
}

static void describe(const splice *work, const karst_panel_place *place, karst_panel *panel) {
    const karst_draft *draft = work->draft;
    karst_mesh_mark size = panel->starts[work->stretch_count];
    size_t group_size = count_bits(work->sections);
    size_t solid_groups = MAX(draft->group_count - 1, 1);
    karst_int3 origin = chunk_key_voxels(place->chunk).min;
    karst_surface_mesh *mesh = &panel->mesh;
    panel->slot = place->slot;
    *mesh = (karst_surface_mesh){
        .chunk = place->chunk,
        .origin = origin,
        .box = box_move(box_scale(place->cells, 1 << place->chunk.level), origin),
        .transition = place->slot < FIRST_TRANSITION_SLOT
                          ? KARST_FACE_NONE
                          : (karst_face)(place->slot - FIRST_TRANSITION_SLOT),
        .translucent_start = panel->starts[solid_groups * group_size].item,
    };
    if (!draft->has_quads) {
        panel->triangles = karst_geometry_mesh(&panel->geometry, size, draft->winding);
        mesh->triangles = &panel->triangles;
        mesh->morph_targets = (const void *)panel->geometry.streams[STREAM_MORPH];
        return;
    }
    mesh->quads = (const void *)panel->geometry.items;
    mesh->quad_count = size.item;
    for (size_t face = 0; face < COUNT_OF(mesh->face_ends); face++) {
        mesh->face_ends[face] = panel->starts[(face + 1) * group_size].item;
    }
}

static bool is_same(const karst_panel *a, const karst_panel *b) {
    return b && a->bytes == b->bytes &&
           memcmp(a->starts, b->starts, a->bytes - offsetof(karst_panel, starts)) == 0;
}

karst_result karst_panel_splice(const karst_draft *draft, const karst_panel_place *place,
                                karst_panel *old, karst_panel **panel) {
    const splice work = {draft, old, place->sections,
                         (size_t)draft->group_count * count_bits(place->sections)};
    karst_mesh_mark starts[QUAD_GROUPS * SECTIONS + 1];
    if (lay_out(&work, starts).item == 0) {
        *panel = NULL;
        return KARST_OK;
    }
    karst_panel *made = allocate(&work, starts);
    if (!made) {
        return FAIL_MEMORY();
    }
    fill(&work, made);
    describe(&work, place, made);
    *panel = is_same(made, old) ? old : made;
    if (*panel == old) {
        karst_panel_release(draft->heap, made);
    }
    return KARST_OK;
}

void karst_panel_release(karst_heap *heap, karst_panel *panel) {
    if (panel && --panel->references == 0) {
        karst_release(heap, panel, panel->bytes);
    }
}
