// Welding, through a hash table of the vertices that stay.
#include "base/error.h"
#include "base/hash.h"
#include "base/options.h"
#include "mesh/indexed.h"

#include <math.h>
#include <string.h>

enum { MAX_ATTRIBUTES = 7 };

#define NO_VERTEX UINT32_MAX

// A vertex buffer other than the positions.
typedef struct attribute {
    uint8_t *values;
    size_t size;
} attribute;

typedef struct welder {
    const karst_mesh *mesh;
    attribute attributes[MAX_ATTRIBUTES];
    size_t attribute_count;
    double tolerance;
    uint32_t *slots;
    size_t mask;
} welder;

static size_t list_attributes(const karst_mesh *mesh, attribute *list) {
    const attribute all[MAX_ATTRIBUTES] = {
        {(uint8_t *)mesh->normals, 3 * sizeof(float)},
        {(uint8_t *)mesh->materials, sizeof(karst_material)},
        {(uint8_t *)mesh->secondary_positions, 3 * sizeof(float)},
        {(uint8_t *)mesh->borders, sizeof(uint16_t)},
        {(uint8_t *)mesh->uvs, 2 * sizeof(float)},
        {(uint8_t *)mesh->tiles, sizeof(uint16_t)},
        {mesh->occlusion, 1},
    };
    size_t count = 0;
    for (size_t i = 0; i < MAX_ATTRIBUTES; i++) {
        if (all[i].values) {
            list[count++] = all[i];
        }
    }
    return count;
}

static uint64_t hash_attributes(const welder *weld, size_t vertex) {
    uint64_t hash = 0;
    for (size_t i = 0; i < weld->attribute_count; i++) {
        attribute buffer = weld->attributes[i];
        hash = hash_bytes(hash, buffer.values + vertex * buffer.size, buffer.size);
    }
    return hash;
}

static bool are_twins(const welder *weld, size_t a, size_t b) {
    const float *first = mesh_position(weld->mesh, a);
    const float *second = mesh_position(weld->mesh, b);
    bool same = true;
    for (int axis = 0; axis < 3; axis++) {
        same &= fabs((double)first[axis] - second[axis]) <= weld->tolerance;
    }
    for (size_t i = 0; i < weld->attribute_count && same; i++) {
        attribute buffer = weld->attributes[i];
        same = memcmp(buffer.values + a * buffer.size, buffer.values + b * buffer.size,
                      buffer.size) == 0;
    }
    return same;
}

// The slot that holds a twin of a vertex among those filed under a cell, or else a free one.
static uint32_t *probe(const welder *weld, size_t vertex, uint64_t hash, const double cell[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double value = cell[axis] + 0.0; // Makes -0 the same as 0.
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = hash_pair(hash, bits, axis);
    }
    size_t slot = hash & weld->mask;
    while (weld->slots[slot] != NO_VERTEX && !are_twins(weld, weld->slots[slot], vertex)) {
        slot = (slot + 1) & weld->mask;
    }
    return &weld->slots[slot];
}

// Cells are two tolerances wide, so a twin is in a vertex's own cell or in one of the seven that
// meet it at its nearest corner. With no tolerance, each position is a cell.
static uint32_t find_twin(const welder *weld, uint32_t vertex) {
    const float *position = mesh_position(weld->mesh, vertex);
    uint64_t hash = hash_attributes(weld, vertex);
    double own[3] = {position[0], position[1], position[2]};
    double other[3] = {0};
    bool loose = weld->tolerance > 0;
    for (int axis = 0; axis < 3 && loose; axis++) {
        double place = position[axis] / (2 * weld->tolerance);
        own[axis] = floor(place);
        other[axis] = own[axis] + (place - own[axis] < 0.5 ? -1 : 1);
    }
    uint32_t *slot = probe(weld, vertex, hash, own);
    uint32_t twin = *slot;
    for (int corner = 1; corner < 8 && loose && twin == NO_VERTEX; corner++) {
        const double cell[3] = {(corner & 1 ? other : own)[0], (corner & 2 ? other : own)[1],
                                (corner & 4 ? other : own)[2]};
        twin = *probe(weld, vertex, hash, cell);
    }
    if (twin == NO_VERTEX) {
        twin = *slot = vertex;
    }
    return twin;
}

karst_result karst_mesh_find_twins(karst_heap *heap, const karst_mesh *mesh, float tolerance,
                                   uint32_t *twins) {
    size_t slots = 2;
    while (slots < 2 * mesh->vertex_count) {
        slots *= 2;
    }
    welder weld = {.mesh = mesh, .tolerance = tolerance, .mask = slots - 1};
    weld.attribute_count = list_attributes(mesh, weld.attributes);
    weld.slots = karst_allocate(heap, slots * sizeof *weld.slots);
    if (!weld.slots) {
        return FAIL_MEMORY();
    }
    memset(weld.slots, 0xFF, slots * sizeof *weld.slots);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        twins[vertex] = find_twin(&weld, vertex);
    }
    karst_release(heap, weld.slots, slots * sizeof *weld.slots);
    return KARST_OK;
}

// Closes up the vertices that stay, and turns each twin into its new index.
static void pack_vertices(karst_mesh *mesh, uint32_t *twins) {
    attribute buffers[MAX_ATTRIBUTES + 1] = {{(uint8_t *)mesh->positions, 3 * sizeof(float)}};
    size_t buffer_count = 1 + list_attributes(mesh, buffers + 1);
    uint32_t kept = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        if (twins[vertex] != vertex) {
            twins[vertex] = twins[twins[vertex]];
            continue;
        }
        for (size_t i = 0; i < buffer_count; i++) {
            size_t size = buffers[i].size;
            memmove(buffers[i].values + kept * size, buffers[i].values + vertex * size, size);
        }
        twins[vertex] = kept++;
    }
    mesh->vertex_count = kept;
}

static void pack_triangles(karst_mesh *mesh, const uint32_t *places) {
    size_t kept = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t corners[3] = {places[mesh_index(mesh, i)], places[mesh_index(mesh, i + 1)],
                                     places[mesh_index(mesh, i + 2)]};
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) {
            continue;
        }
        for (int k = 0; k < 3; k++) {
            if (mesh->index_type == KARST_INDEX_UINT16) {
                ((uint16_t *)mesh->indices)[kept++] = (uint16_t)corners[k];
            } else {
                ((uint32_t *)mesh->indices)[kept++] = corners[k];
            }
        }
    }
    mesh->index_count = kept;
}

karst_result karst_mesh_weld(karst_mesh *mesh, float tolerance, const karst_allocator *allocator) {
    karst_mesh ours;
    TRY(karst_mesh_read(&ours, mesh));
    if (!isfinite(tolerance) || tolerance < 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "the tolerance must be finite, and 0 or more");
    }
    void *heap;
    TRY(karst_heap_create_owner(allocator, sizeof(karst_heap), &heap));
    size_t bytes = ours.vertex_count * sizeof(uint32_t);
    uint32_t *twins = karst_allocate(heap, bytes);
    karst_result result =
        twins ? karst_mesh_find_twins(heap, &ours, tolerance, twins) : FAIL_MEMORY();
    if (result == KARST_OK) {
        pack_vertices(&ours, twins);
        pack_triangles(&ours, twins);
        karst_options_write(mesh, mesh->size, &ours, sizeof ours);
    }
    karst_release(heap, twins, bytes);
    karst_heap_destroy_owner(heap, sizeof(karst_heap));
    return result;
}
