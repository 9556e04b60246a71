// Simplifies a block's mesh through meshoptimizer. Collapsing edges leaves a mesh's boundary as it
// was if no vertex on it moves, so the blocks still close one another.
#include "base/map.h"
#include "format/mesh/export.h"
#include "mesh/indexed.h"

#include <meshoptimizer.h>

enum { FLIP_PASSES = 16 };

static bool has_one_material(const karst_mesh *mesh, const uint32_t corners[3]) {
    const karst_material *materials = mesh->materials;
    return materials[corners[0]] == materials[corners[1]] &&
           materials[corners[1]] == materials[corners[2]];
}

static bool has_area(const karst_mesh *mesh, const uint32_t corners[3]) {
    double cross[3];
    triangle_cross(mesh_position(mesh, corners[0]), mesh_position(mesh, corners[1]),
                   mesh_position(mesh, corners[2]), cross);
    return dot_product(cross, cross) > 0;
}

// Files a triangle under each of its edges.
static karst_result file_triangle(karst_map *edges, uint32_t *corners) {
    for (int k = 0; k < 3; k++) {
        uint32_t **entry = karst_map_put(edges, (uint64_t[2]){corners[k], corners[(k + 1) % 3]});
        if (!entry) {
            return FAIL_MEMORY();
        }
        *entry = corners;
    }
    return KARST_OK;
}

// The triangle that runs from `a` to `b`, or NULL. An entry may be stale.
static uint32_t *triangle_on(const karst_map *edges, uint32_t a, uint32_t b) {
    uint32_t *const *entry = karst_map_find(edges, (uint64_t[2]){a, b});
    for (int k = 0; k < 3 && entry; k++) {
        if ((*entry)[k] == a && (*entry)[(k + 1) % 3] == b) {
            return *entry;
        }
    }
    return NULL;
}

// Which corner of a flat triangle lies between the others.
static int middle_of(const karst_mesh *mesh, const uint32_t corners[3]) {
    for (int k = 0; k < 2; k++) {
        const float *at = mesh_position(mesh, corners[k]);
        const float *next = mesh_position(mesh, corners[k + 1]);
        const float *last = mesh_position(mesh, corners[(k + 2) % 3]);
        double agreement = 0;
        for (int axis = 0; axis < 3; axis++) {
            agreement += ((double)next[axis] - at[axis]) * ((double)last[axis] - at[axis]);
        }
        if (agreement < 0) {
            return k;
        }
    }
    return 2;
}

// Has a flat triangle take half of the one across its long edge, which moves no surface.
static karst_result flip(const karst_mesh *mesh, karst_map *edges, uint32_t *flat) {
    int k = middle_of(mesh, flat);
    uint32_t middle = flat[k];
    uint32_t a = flat[(k + 1) % 3];
    uint32_t b = flat[(k + 2) % 3];
    uint32_t *other = triangle_on(edges, b, a);
    if (!other || !has_area(mesh, other)) {
        return KARST_OK;
    }
    uint32_t apex = other[0] + other[1] + other[2] - a - b;
    memcpy(flat, (uint32_t[3]){middle, a, apex}, sizeof(uint32_t[3]));
    memcpy(other, (uint32_t[3]){middle, apex, b}, sizeof(uint32_t[3]));
    TRY(file_triangle(edges, flat));
    return file_triangle(edges, other);
}

// Samples lie in rows, so collapses often leave three vertices on a line. Physics engines refuse
// such triangles, and to drop one would open a crack.
static karst_result flip_flat_triangles(karst_mesh *mesh, karst_map *edges) {
    uint32_t *indices = mesh->indices;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        TRY(file_triangle(edges, indices + i));
    }
    bool found = true;
    for (int pass = 0; pass < FLIP_PASSES && found; pass++) {
        found = false;
        for (size_t i = 0; i < mesh->index_count; i += 3) {
            if (!has_area(mesh, indices + i)) {
                found = true;
                TRY(flip(mesh, edges, indices + i));
            }
        }
    }
    return KARST_OK;
}

karst_result karst_simplify(karst_heap *heap, karst_mesh *mesh, float share, float error) {
    if (mesh->index_count == 0) {
        return KARST_OK;
    }
    size_t bytes = mesh->index_count * sizeof(uint32_t);
    uint32_t *plain = karst_allocate(heap, bytes);
    if (!plain) {
        return FAIL_MEMORY();
    }
    // A triangle between two materials is held back, and so its edges count as boundary too.
    uint32_t *indices = mesh->indices;
    size_t plain_count = 0;
    size_t held = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        bool is_plain = has_one_material(mesh, indices + i);
        memmove(is_plain ? plain + plain_count : indices + held, indices + i, 3 * sizeof *indices);
        *(is_plain ? &plain_count : &held) += 3;
    }
    const size_t stride = 3 * sizeof(float);
    size_t wanted = (size_t)((double)mesh->index_count * share);
    float extent = meshopt_simplifyScale(mesh->positions, mesh->vertex_count, stride);
    mesh->index_count =
        held + meshopt_simplify(indices + held, plain, plain_count, mesh->positions,
                                mesh->vertex_count, stride, wanted - MIN(wanted, held),
                                MIN(error / extent, 1), meshopt_SimplifyLockBorder, NULL);
    karst_release(heap, plain, bytes);
    karst_map edges;
    karst_map_init(&edges, heap, sizeof(uint32_t *));
    karst_result result = flip_flat_triangles(mesh, &edges);
    karst_map_release(&edges);
    return result;
}
