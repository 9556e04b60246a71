// Where a worker gathers the sections that it meshes.
#include "surface/draft.h"

#include "base/error.h"

#include <string.h>

enum { MOST_ELEMENTS = 1 << 25, SPARE_VERTICES = 2048 };

void karst_draft_release(karst_draft *draft) {
    for (size_t stream = 0; stream < STREAMS; stream++) {
        ARRAY_RELEASE(draft->heap, &draft->values[stream]);
    }
    ARRAY_RELEASE(draft->heap, &draft->items);
    ARRAY_RELEASE(draft->heap, &draft->scratch);
}

static karst_result reserve(karst_heap *heap, karst_byte_array *array, size_t used, size_t more,
                            size_t width) {
    if (more > MOST_ELEMENTS - used) {
        return FAIL(KARST_ERROR_LIMIT, "a chunk's meshes may have %d vertices or indices",
                    MOST_ELEMENTS);
    }
    array->count = used * width;
    return ARRAY_RESERVE(heap, array, (used + more) * width);
}

karst_result karst_draft_reserve(karst_draft *draft, size_t vertices, size_t items) {
    FOR_EACH_IN_WORD (stream, draft->streams) {
        TRY(reserve(draft->heap, &draft->values[stream], draft->end.vertex, vertices,
                    stream_width(stream)));
    }
    return reserve(draft->heap, &draft->items, draft->end.item, items, item_width(draft));
}

void karst_draft_open(karst_draft *draft, uint64_t sections) {
    draft->sections |= sections;
    FOR_EACH_IN_WORD (section, sections) {
        memset(draft->stretches[section], 0, sizeof draft->stretches[section]);
    }
}

karst_geometry karst_draft_geometry(const karst_draft *draft, karst_mesh_mark from) {
    karst_geometry geometry = {.items = draft->items.items + from.item * item_width(draft)};
    FOR_EACH_IN_WORD (stream, draft->streams) {
        geometry.streams[stream] = draft->values[stream].items + from.vertex * stream_width(stream);
    }
    return geometry;
}

karst_mesh karst_geometry_mesh(const karst_geometry *geometry, karst_mesh_mark size,
                               karst_winding winding) {
    uint8_t *const *streams = geometry->streams;
    return (karst_mesh){.size = sizeof(karst_mesh),
                        .winding = winding,
                        .vertex_capacity = size.vertex,
                        .positions = (void *)streams[STREAM_POSITIONS],
                        .normals = (void *)streams[STREAM_NORMALS],
                        .materials = (void *)streams[STREAM_MATERIALS],
                        .secondary_positions = (void *)streams[STREAM_SECONDARY],
                        .borders = (void *)streams[STREAM_BORDERS],
                        .uvs = (void *)streams[STREAM_UVS],
                        .tiles = (void *)streams[STREAM_TILES],
                        .occlusion = streams[STREAM_OCCLUSION],
                        .index_capacity = size.item,
                        .indices = geometry->items,
                        .vertex_count = size.vertex,
                        .index_count = size.item};
}

// How much fits after the end.
static karst_mesh_mark room_left(const karst_draft *draft) {
    size_t vertices = MOST_ELEMENTS;
    FOR_EACH_IN_WORD (stream, draft->streams) {
        vertices = MIN(vertices, draft->values[stream].capacity / stream_width(stream));
    }
    size_t items = MIN(draft->items.capacity / item_width(draft), MOST_ELEMENTS);
    return (karst_mesh_mark){(uint32_t)vertices - draft->end.vertex,
                             (uint32_t)items - draft->end.item};
}

karst_result karst_draft_add(karst_draft *draft, karst_stretch *stretch, karst_triangle_maker make,
                             const void *context) {
    TRY(karst_draft_reserve(draft, SPARE_VERTICES, (size_t)6 * SPARE_VERTICES));
    for (;;) {
        karst_mesh_mark room = room_left(draft);
        karst_geometry geometry = karst_draft_geometry(draft, draft->end);
        karst_mesh mesh = karst_geometry_mesh(&geometry, room, draft->winding);
        mesh.vertex_count = mesh.index_count = 0;
        mesh.scratch = draft->scratch.items;
        mesh.scratch_size = draft->scratch.capacity;
        karst_result result = make(context, &mesh);
        bool fits = mesh.vertex_count <= room.vertex && mesh.index_count <= room.item;
        if (result == KARST_OK && fits) {
            *stretch = (karst_stretch){draft->end,
                                       {(uint32_t)mesh.vertex_count, (uint32_t)mesh.index_count}};
            draft->end.vertex += stretch->size.vertex;
            draft->end.item += stretch->size.item;
            return KARST_OK;
        }
        if (fits || (result != KARST_OK && result != KARST_ERROR_LIMIT)) {
            return result;
        }
        TRY(karst_draft_reserve(draft, mesh.vertex_count, mesh.index_count));
    }
}
