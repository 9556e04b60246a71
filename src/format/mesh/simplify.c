// Simplifies a block's mesh through meshoptimizer. Collapsing edges leaves a mesh's boundary as it
// was if no vertex on it moves, so the blocks still close one another.
//
// meshoptimizer may pinch a thin part. So the result is searched for flaws that the mesher's own
// did not have, and is made again with the triangles around those held back, until there are none.
#include "base/map.h"
#include "format/mesh/export.h"
#include "mesh/indexed.h"

#include <meshoptimizer.h>

enum {
    FLIP_PASSES = 16,
    FLAT_STEP = 128, // A triangle is flat if it is lower than a cell over this.
    ATTEMPTS = 24,   // After these, a block stays as it was, as it does if nothing is left.
};

static bool has_one_material(const karst_mesh *mesh, const uint32_t corners[3]) {
    const karst_material *materials = mesh->materials;
    return materials[corners[0]] == materials[corners[1]] &&
           materials[corners[1]] == materials[corners[2]];
}

// Whether a triangle is high enough over its longest edge to outlast rounding.
static bool has_area(const karst_mesh *mesh, const uint32_t corners[3]) {
    double cross[3];
    triangle_cross(mesh_position(mesh, corners[0]), mesh_position(mesh, corners[1]),
                   mesh_position(mesh, corners[2]), cross);
    double longest = 0;
    for (int k = 0; k < 3; k++) {
        const float *from = mesh_position(mesh, corners[k]);
        const float *to = mesh_position(mesh, corners[(k + 1) % 3]);
        const double edge[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
        longest = MAX(longest, dot_product(edge, edge));
    }
    return dot_product(cross, cross) * FLAT_STEP * FLAT_STEP > longest;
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
    if (!other || !has_area(mesh, other) || !has_one_material(mesh, flat) ||
        !has_one_material(mesh, other)) {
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
    karst_map_clear(edges);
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

// Finding flaws -----------------------------------------------------------------------------------

typedef struct flaws {
    uint32_t fans, reused_edges, flat_triangles;
} flaws;

// A place is the first of the vertices at one position.
typedef struct place {
    flaws now, first;
    bool is_on_rim, is_held, was_held;
} place;

typedef struct edge_use {
    uint32_t count;
    uint32_t corner; // The last that it ran from.
} edge_use;

typedef struct simplifier {
    karst_mesh *mesh;
    karst_map edges, first_edges; // From two places to an edge_use.
    karst_map triangles;          // For flips.
    size_t first_count;
    ARRAY(uint32_t) first_indices, loose_indices, twins;
    ARRAY(place) places;
    karst_bytes is_visited; // For each corner.
} simplifier;

static size_t next_corner(size_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint32_t place_of(const simplifier *work, size_t corner) {
    return work->twins.items[mesh_index(work->mesh, corner)];
}

static const edge_use *find_edge(const karst_map *edges, uint32_t from, uint32_t to) {
    return karst_map_find(edges, (uint64_t[2]){from, to});
}

// Goes round a corner's place, and says whether it met no triangle that had been visited before.
static bool is_new_fan(const simplifier *work, const karst_map *edges, size_t start) {
    size_t corner = start;
    while (!work->is_visited.items[corner]) {
        work->is_visited.items[corner] = true;
        const edge_use *back =
            find_edge(edges, place_of(work, next_corner(corner)), place_of(work, corner));
        if (!back) {
            return true;
        }
        corner = next_corner(back->corner);
    }
    return corner == start;
}

// Whether a corner's triangle lies back to back with another, as when a small part is pressed flat.
static bool has_back(const simplifier *work, const karst_map *edges, size_t corner) {
    size_t next = next_corner(corner);
    const edge_use *back = find_edge(edges, place_of(work, next), place_of(work, corner));
    return back && place_of(work, next_corner(next_corner(back->corner))) ==
                       place_of(work, next_corner(next));
}

static karst_result count_flaws(simplifier *work, karst_map *edges) {
    const karst_mesh *mesh = work->mesh;
    place *places = work->places.items;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        places[i].now = (flaws){0};
    }
    karst_map_clear(edges);
    TRY(karst_map_reserve(edges, mesh->index_count));
    for (size_t corner = 0; corner < mesh->index_count; corner++) {
        uint32_t from = place_of(work, corner);
        edge_use *use =
            karst_map_put(edges, (uint64_t[2]){from, place_of(work, next_corner(corner))});
        *use = (edge_use){use->count + 1, (uint32_t)corner};
        places[from].now.reused_edges += use->count > 1;
        places[from].now.flat_triangles +=
            !has_area(mesh, (uint32_t *)mesh->indices + corner / 3 * 3);
    }
    memset(work->is_visited.items, 0, mesh->index_count);
    for (size_t corner = 0; corner < mesh->index_count; corner++) {
        places[place_of(work, corner)].now.flat_triangles += has_back(work, edges, corner);
        if (!work->is_visited.items[corner]) {
            places[place_of(work, corner)].now.fans += is_new_fan(work, edges, corner);
        }
    }
    return KARST_OK;
}

static karst_result study_first_mesh(simplifier *work) {
    TRY(count_flaws(work, &work->first_edges));
    for (size_t corner = 0; corner < work->first_count; corner++) {
        uint32_t from = place_of(work, corner);
        place *own = &work->places.items[from];
        own->first = own->now;
        own->is_on_rim |= !find_edge(&work->first_edges, place_of(work, next_corner(corner)), from);
    }
    return KARST_OK;
}

static bool is_worse(flaws now, flaws first) {
    return now.fans > first.fans || now.reused_edges > first.reused_edges ||
           now.flat_triangles > first.flat_triangles;
}

// Holds the places that have new flaws, or their neighbours if that has not helped, and says
// whether there were any. A new edge across a corner of the rim is one, as the next block may have
// it too.
static bool hold_flawed(simplifier *work) {
    place *places = work->places.items;
    for (size_t i = 0; i < work->mesh->vertex_count; i++) {
        places[i].was_held = places[i].is_held;
    }
    bool found = false;
    for (size_t corner = 0; corner < work->mesh->index_count; corner++) {
        uint32_t from = place_of(work, corner);
        uint32_t to = place_of(work, next_corner(corner));
        bool cuts_corner = places[from].is_on_rim && places[to].is_on_rim &&
                           !find_edge(&work->first_edges, from, to);
        if (cuts_corner || is_worse(places[from].now, places[from].first)) {
            places[places[from].was_held ? to : from].is_held = found = true;
        }
    }
    return found;
}

// Simplifying -------------------------------------------------------------------------------------

static bool is_held(const simplifier *work, const uint32_t corners[3]) {
    bool held = !has_one_material(work->mesh, corners);
    for (int k = 0; k < 3; k++) {
        held |= work->places.items[work->twins.items[corners[k]]].is_held;
    }
    return held;
}

// The edges of a triangle that is held back count as boundary too.
static void collapse(const simplifier *work, float share, float error) {
    karst_mesh *mesh = work->mesh;
    uint32_t *indices = mesh->indices;
    uint32_t *loose = work->loose_indices.items;
    size_t loose_count = 0;
    size_t held = 0;
    for (size_t i = 0; i < work->first_count; i += 3) {
        const uint32_t *corners = work->first_indices.items + i;
        bool stays = is_held(work, corners);
        memcpy(stays ? indices + held : loose + loose_count, corners, 3 * sizeof *corners);
        *(stays ? &held : &loose_count) += 3;
    }
    const size_t stride = 3 * sizeof(float);
    size_t wanted = (size_t)((double)work->first_count * share);
    float extent = meshopt_simplifyScale(mesh->positions, mesh->vertex_count, stride);
    mesh->index_count =
        held + meshopt_simplify(indices + held, loose, loose_count, mesh->positions,
                                mesh->vertex_count, stride, wanted - MIN(wanted, held),
                                MIN(error / extent, 1), meshopt_SimplifyLockBorder, NULL);
}

static karst_result prepare(karst_heap *heap, simplifier *work) {
    const karst_mesh *mesh = work->mesh;
    TRY(ARRAY_RESERVE(heap, &work->first_indices, mesh->index_count));
    TRY(ARRAY_RESERVE(heap, &work->loose_indices, mesh->index_count));
    TRY(ARRAY_RESERVE(heap, &work->is_visited, mesh->index_count));
    TRY(ARRAY_RESERVE(heap, &work->twins, mesh->vertex_count));
    TRY(ARRAY_RESERVE(heap, &work->places, mesh->vertex_count));
    memcpy(work->first_indices.items, mesh->indices, mesh->index_count * sizeof(uint32_t));
    memset(work->places.items, 0, mesh->vertex_count * sizeof(place));
    const karst_mesh bare = {.positions = mesh->positions, .vertex_count = mesh->vertex_count};
    TRY(karst_mesh_find_twins(heap, &bare, 0, work->twins.items));
    return study_first_mesh(work);
}

static karst_result simplify(karst_heap *heap, simplifier *work, float share, float error) {
    karst_mesh *mesh = work->mesh;
    TRY(prepare(heap, work));
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        collapse(work, share, error);
        if (mesh->index_count == 0) {
            break;
        }
        TRY(flip_flat_triangles(mesh, &work->triangles));
        TRY(count_flaws(work, &work->edges));
        if (!hold_flawed(work)) {
            return KARST_OK;
        }
    }
    mesh->index_count = work->first_count;
    memcpy(mesh->indices, work->first_indices.items, mesh->index_count * sizeof(uint32_t));
    return KARST_OK;
}

karst_result karst_simplify(karst_heap *heap, karst_mesh *mesh, float share, float error) {
    simplifier work = {.mesh = mesh, .first_count = mesh->index_count};
    karst_map_init(&work.edges, heap, sizeof(edge_use));
    karst_map_init(&work.first_edges, heap, sizeof(edge_use));
    karst_map_init(&work.triangles, heap, sizeof(uint32_t *));
    karst_result result = mesh->index_count != 0 ? simplify(heap, &work, share, error) : KARST_OK;
    karst_map_release(&work.edges);
    karst_map_release(&work.first_edges);
    karst_map_release(&work.triangles);
    ARRAY_RELEASE(heap, &work.first_indices);
    ARRAY_RELEASE(heap, &work.loose_indices);
    ARRAY_RELEASE(heap, &work.twins);
    ARRAY_RELEASE(heap, &work.places);
    ARRAY_RELEASE(heap, &work.is_visited);
    return result;
}
