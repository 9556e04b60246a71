// Holds a GPU mesh against the CPU's Marching Cubes over the same cells.
#ifndef KARST_TESTS_MESH_MATCH_H
#define KARST_TESTS_MESH_MATCH_H

#include <karst/gpu_mesh.h>

#include <math.h>
#include <stdlib.h>

#define MATCH_NEAR_ZERO 1e-4 // Of a sample, in cells. Floats may give such a one the other sign.
#define MATCH_POSITIONS 0.01

typedef struct mesh_match {
    size_t triangles; // The CPU's, outside the excused cells.
    size_t excused;   // Its others.
    size_t unmatched; // Of either mesh: those with no twin in the other.
    size_t wrong_materials;
    double worst_position; // In cells.
    double worst_normal;   // The length of the difference.
} mesh_match;

// The CPU's samples, and its mesh of them.
typedef struct cpu_mesh {
    karst_int3 count;
    double cell;
    float *values;
    karst_material *materials;
    karst_mesh mesh;
} cpu_mesh;

static inline void *zeroed(size_t count, size_t size) {
    void *block = calloc(count + 1, size);
    if (!block) {
        abort();
    }
    return block;
}

// Gives a mesh the buffers that its counts ask for.
static inline void provide_mesh(karst_mesh *mesh) {
    mesh->vertex_capacity = mesh->vertex_count;
    mesh->index_capacity = mesh->index_count;
    mesh->positions = zeroed(mesh->vertex_count, sizeof(float[3]));
    mesh->normals = zeroed(mesh->vertex_count, sizeof(float[3]));
    mesh->materials = zeroed(mesh->vertex_count, sizeof(karst_material));
    mesh->indices = zeroed(mesh->index_count, sizeof(uint32_t));
}

static inline void free_mesh(karst_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->materials);
    free(mesh->indices);
    free(mesh->scratch);
}

static inline karst_result read_gpu_mesh(karst_gpu_mesh *mesh, karst_mesh *copy) {
    karst_gpu_mesh_stats stats = {.size = sizeof stats};
    karst_result result = karst_gpu_mesh_read_stats(mesh, &stats);
    *copy = karst_mesh_defaults();
    copy->vertex_count = stats.vertices;
    copy->index_count = 3 * (size_t)stats.triangles;
    provide_mesh(copy);
    return result == KARST_OK ? karst_gpu_mesh_read(mesh, copy) : result;
}

static inline karst_result make_cpu_mesh(karst_field_cells cells, karst_int3 count,
                                         cpu_mesh *made) {
    size_t total = (size_t)count.x * (size_t)count.y * (size_t)count.z;
    *made = (cpu_mesh){count, cells.cell, zeroed(total, sizeof(float)),
                       zeroed(total, sizeof(karst_material)), karst_mesh_defaults()};
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = count;
    cells.is_exhaustive = true;
    karst_mesh_sizes sizes;
    karst_result result = karst_field_block(&cells, &samples, made->values, made->materials);
    if (result != KARST_OK ||
        (result = karst_smooth_sizes(&samples, KARST_MESHER_MARCHING_CUBES, &sizes)) != KARST_OK) {
        return result;
    }
    made->mesh.scratch = zeroed(sizes.scratch, 1);
    made->mesh.scratch_size = sizes.scratch;
    (void)karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES,
                            &made->mesh); // This measures it.
    provide_mesh(&made->mesh);
    return karst_mesh_smooth(&samples, KARST_MESHER_MARCHING_CUBES, &made->mesh);
}

static inline void free_cpu_mesh(cpu_mesh *made) {
    free(made->values);
    free(made->materials);
    free_mesh(&made->mesh);
}

// A triangle, named by the edges that its corners lie on, in order.
typedef struct named_triangle {
    uint32_t edges[3], vertices[3];
} named_triangle;

static inline size_t sample_number(const cpu_mesh *cpu, const int32_t at[3]) {
    return (size_t)at[0] + (size_t)cpu->count.x * (size_t)(at[1] + cpu->count.y * at[2]);
}

// A vertex that rounds on to a sample is named by that, with an axis of 3.
static inline uint32_t edge_under(const cpu_mesh *cpu, const float *position) {
    int32_t at[3];
    uint32_t axis = 3;
    for (uint32_t i = 0; i < 3; i++) {
        at[i] = (int32_t)floorf(position[i] - 0.5F);
        axis = (float)at[i] != position[i] - 0.5F ? i : axis;
    }
    return 4 * (uint32_t)sample_number(cpu, at) + axis;
}

// Whether a cell that holds the triangle has a sample near zero.
static inline bool is_excused(const cpu_mesh *cpu, const karst_mesh *mesh,
                              const uint32_t *corners) {
    const int32_t counts[3] = {cpu->count.x, cpu->count.y, cpu->count.z};
    int32_t low[3];
    int32_t high[3];
    for (size_t axis = 0; axis < 3; axis++) {
        float least = INFINITY;
        float most = -INFINITY;
        for (int k = 0; k < 3; k++) {
            least = fminf(least, mesh->positions[3 * (size_t)corners[k] + axis] - 0.5F);
            most = fmaxf(most, mesh->positions[3 * (size_t)corners[k] + axis] - 0.5F);
        }
        low[axis] = (int32_t)fmaxf(ceilf(most) - 1, 0);
        high[axis] = (int32_t)fminf(floorf(least) + 1, (float)counts[axis] - 1);
    }
    bool is_near = false;
    for (int32_t n = 0; n < 27; n++) {
        const int32_t at[3] = {low[0] + n % 3, low[1] + n / 3 % 3, low[2] + n / 9};
        is_near |= at[0] <= high[0] && at[1] <= high[1] && at[2] <= high[2] &&
                   fabsf(cpu->values[sample_number(cpu, at)]) <= MATCH_NEAR_ZERO * cpu->cell;
    }
    return is_near;
}

static inline int compare_triangles(const void *left, const void *right) {
    const uint32_t *a = ((const named_triangle *)left)->edges;
    const uint32_t *b = ((const named_triangle *)right)->edges;
    int k = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[k] > b[k]) - (a[k] < b[k]);
}

// The triangles that are not excused, sorted.
static inline named_triangle *name_triangles(const cpu_mesh *cpu, const karst_mesh *mesh,
                                             size_t *count) {
    named_triangle *named = zeroed(mesh->index_count / 3, sizeof *named);
    *count = 0;
    for (size_t first = 0; first < mesh->index_count; first += 3) {
        const uint32_t *corners = (const uint32_t *)mesh->indices + first;
        for (int k = 0; k < 3; k++) {
            named[*count].vertices[k] = corners[k];
            named[*count].edges[k] = edge_under(cpu, mesh->positions + 3 * (size_t)corners[k]);
        }
        *count += !is_excused(cpu, mesh, corners);
    }
    qsort(named, *count, sizeof *named, compare_triangles);
    return named;
}

static inline double distance_between(const float *a, const float *b) {
    return hypot(hypot((double)a[0] - b[0], (double)a[1] - b[1]), (double)a[2] - b[2]);
}

static inline void match_vertices(const karst_mesh *a, size_t i, const karst_mesh *b, size_t j,
                                  mesh_match *match) {
    match->worst_position =
        fmax(match->worst_position, distance_between(a->positions + 3 * i, b->positions + 3 * j));
    match->worst_normal =
        fmax(match->worst_normal, distance_between(a->normals + 3 * i, b->normals + 3 * j));
    match->wrong_materials += a->materials[i] != b->materials[j];
}

static inline mesh_match match_meshes(const cpu_mesh *cpu, const karst_mesh *gpu) {
    mesh_match match = {0};
    size_t their_count;
    named_triangle *ours = name_triangles(cpu, &cpu->mesh, &match.triangles);
    named_triangle *theirs = name_triangles(cpu, gpu, &their_count);
    match.excused = cpu->mesh.index_count / 3 - match.triangles;
    match.unmatched = match.triangles + their_count;
    for (size_t i = 0, j = 0; i < match.triangles && j < their_count;) {
        int order = compare_triangles(&ours[i], &theirs[j]);
        for (int k = 0; order == 0 && k < 3; k++) {
            match_vertices(&cpu->mesh, ours[i].vertices[k], gpu, theirs[j].vertices[k], &match);
        }
        match.unmatched -= order == 0 ? 2 : 0;
        i += order <= 0;
        j += order >= 0;
    }
    free(ours);
    free(theirs);
    return match;
}

#endif
