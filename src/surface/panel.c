// Panels, and their arrays.
#include "surface/panel.h"

#include "voxel/chunk.h"

#include <string.h>

static const size_t widths[STREAMS] = {12, 12, 12, 12, 8, 2, 2, 2, 1};

size_t karst_geometry_lay_out(karst_geometry *geometry, void *memory) {
    size_t bytes = geometry->size.quads * sizeof(karst_quad);
    if (memory) {
        geometry->quads = geometry->size.quads != 0 ? memory : NULL;
        geometry->indices = (void *)((uint8_t *)memory + bytes);
    }
    bytes += geometry->size.indices * sizeof(uint32_t);
    FOR_EACH_IN_WORD (stream, geometry->streams) {
        geometry->values[stream] = memory ? (uint8_t *)memory + bytes : NULL;
        bytes += geometry->size.vertices * widths[stream];
    }
    return bytes;
}

static void *values_from(const karst_geometry *geometry, size_t stream, size_t vertex) {
    return geometry->values[stream] ? geometry->values[stream] + vertex * widths[stream] : NULL;
}

karst_mesh karst_geometry_mesh(const karst_geometry *geometry, size_t vertex, size_t index) {
    return (karst_mesh){.size = sizeof(karst_mesh),
                        .winding = geometry->winding,
                        .vertex_capacity = geometry->size.vertices - vertex,
                        .positions = values_from(geometry, STREAM_POSITIONS, vertex),
                        .normals = values_from(geometry, STREAM_NORMALS, vertex),
                        .materials = values_from(geometry, STREAM_MATERIALS, vertex),
                        .secondary_positions = values_from(geometry, STREAM_SECONDARY, vertex),
                        .borders = values_from(geometry, STREAM_BORDERS, vertex),
                        .uvs = values_from(geometry, STREAM_UVS, vertex),
                        .tiles = values_from(geometry, STREAM_TILES, vertex),
                        .occlusion = values_from(geometry, STREAM_OCCLUSION, vertex),
                        .index_capacity = geometry->size.indices - index,
                        .indices = geometry->indices + index,
                        .vertex_count = geometry->size.vertices - vertex,
                        .index_count = geometry->size.indices - index};
}

void karst_geometry_copy_vertices(const karst_geometry *target, size_t to,
                                  const karst_geometry *source, size_t from, size_t count) {
    FOR_EACH_IN_WORD (stream, count != 0 ? target->streams : 0) {
        size_t width = widths[stream];
        memcpy(target->values[stream] + to * width, source->values[stream] + from * width,
               count * width);
    }
}

void karst_geometry_move(const karst_geometry *geometry, size_t stream, karst_int3 offset) {
    float *points = (void *)geometry->values[stream];
    const float steps[3] = {(float)offset.x, (float)offset.y, (float)offset.z};
    for (size_t i = 0; points && i < 3 * geometry->size.vertices; i += 3) {
        points[i] += steps[0];
        points[i + 1] += steps[1];
        points[i + 2] += steps[2];
    }
}

void karst_shift_indices(uint32_t *target, const uint32_t *source, size_t count, size_t shift) {
    for (size_t i = 0; i < count; i++) {
        target[i] = source[i] + (uint32_t)shift;
    }
}

// Copies what some quads have in one array, at `width` bytes each.
static ALWAYS_INLINE void copy_kept(void *target, const void *source, size_t width,
                                    const karst_remains *remains) {
    memcpy(target, source, remains->kept * width);
    for (size_t i = 0; i < remains->move_count; i++) {
        karst_quad_move move = remains->moves[i];
        memcpy((char *)target + move.to * width, (const char *)source + move.from * width, width);
    }
}

void karst_geometry_copy_remains(const karst_geometry *target, size_t to,
                                 const karst_geometry *source, size_t from,
                                 const karst_remains *remains) {
    copy_kept(target->quads + to, source->quads + from, sizeof(karst_quad), remains);
    if (target->streams == 0) {
        return;
    }
    FOR_EACH_IN_WORD (stream, target->streams) {
        copy_kept(values_from(target, stream, 4 * to), values_from(source, stream, 4 * from),
                  4 * widths[stream], remains);
    }
    karst_shift_indices(target->indices + 6 * to, source->indices + 6 * from,
                        6 * (size_t)remains->kept, 4 * (to - from));
    for (size_t i = 0; i < remains->move_count; i++) {
        size_t old = from + remains->moves[i].from;
        size_t now = to + remains->moves[i].to;
        karst_shift_indices(target->indices + 6 * now, source->indices + 6 * old, 6,
                            4 * (now - old));
    }
}

karst_panel *karst_panel_allocate(karst_heap *heap, karst_geometry geometry, karst_chunk_key chunk,
                                  uint32_t slot, karst_box cells) {
    size_t bytes = sizeof(karst_panel) + karst_geometry_lay_out(&geometry, NULL);
    karst_panel *panel = karst_allocate(heap, bytes);
    if (!panel) {
        return NULL;
    }
    karst_geometry_lay_out(&geometry, panel->arrays);
    karst_int3 origin = chunk_key_voxels(chunk).min;
    *panel = (karst_panel){
        .mesh = {.size = sizeof(karst_surface_mesh),
                 .chunk = chunk,
                 .origin = origin,
                 .box = box_move(box_scale(cells, 1 << chunk.level), origin),
                 .transition = slot_transition(slot),
                 .triangles = geometry.streams != 0 ? &panel->triangles : NULL,
                 .morph_targets = values_from(&geometry, STREAM_MORPH, 0),
                 .quads = geometry.quads,
                 .quad_count = geometry.size.quads,
                 .is_liquid = slot == LIQUID_SLOT || slot >= FIRST_SKIRT_SLOT},
        .triangles = karst_geometry_mesh(&geometry, 0, 0),
        .geometry = geometry,
        .bytes = bytes,
        .slot = slot,
        .references = 1,
    };
    return panel;
}

// Each byte of `sizes` is a quad's extent along an axis: one, its width and its height, in turn.
static void bound_quads(const karst_geometry *geometry, int32_t low[3], int32_t end[3]) {
    for (size_t i = 0; i < geometry->size.quads; i++) {
        karst_quad quad = geometry->quads[i];
        uint64_t sizes = 1 | karst_quad_width(quad) << 8 | karst_quad_height(quad) << 16;
        sizes = (sizes | sizes << 24) >> (24 - karst_quad_face(quad) / 2 * 8);
        const int32_t cell[3] = {quad.x, quad.y, quad.z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = MIN(low[axis], cell[axis]);
            end[axis] = MAX(end[axis], cell[axis] + (int32_t)(sizes >> 8 * axis & 0xFF));
        }
    }
}

static void bound_points(const karst_panel *panel, size_t stream, int32_t low[3], int32_t end[3]) {
    const float *points = (const void *)panel->geometry.values[stream];
    float cells_a_voxel = 1.0F / (float)(1 << panel->mesh.chunk.level);
    for (size_t i = 0; points && i < panel->geometry.size.vertices; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            // The sum is positive, so the cast rounds it down.
            int32_t cell = (int32_t)(points[3 * i + axis] * cells_a_voxel + 8) - 8;
            low[axis] = MIN(low[axis], cell);
            end[axis] = MAX(end[axis], cell + 1);
        }
    }
}

void karst_panel_measure(karst_panel *panel) {
    int32_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX}, end[3] = {0};
    if (panel->geometry.quads) {
        bound_quads(&panel->geometry, low, end);
    } else {
        bound_points(panel, STREAM_POSITIONS, low, end);
        bound_points(panel, STREAM_SECONDARY, low, end);
        bound_points(panel, STREAM_MORPH, low, end);
    }
    karst_box cells = {{low[0], low[1], low[2]}, {end[0], end[1], end[2]}};
    panel->mesh.bounds = box_scale(cells, 1 << panel->mesh.chunk.level);
}

bool karst_panel_equal(const karst_panel *a, const karst_panel *b) {
    return b && a->bytes == b->bytes && a->is_wall == b->is_wall &&
           a->mesh.translucent_indices == b->mesh.translucent_indices &&
           a->geometry.size.indices == b->geometry.size.indices &&
           memcmp(a->mesh.face_ends, b->mesh.face_ends, sizeof a->mesh.face_ends) == 0 &&
           memcmp(a->arrays, b->arrays, a->bytes - sizeof(karst_panel)) == 0;
}

void karst_panel_release(karst_heap *heap, karst_panel *panel) {
    if (panel && --panel->references == 0) {
        karst_release(heap, panel, panel->bytes);
    }
}
