// Samples from a formula, meshes on the heap, and a plain count of a surface's faults.
#include "mesh/smooth_fixture.h"

void *allocate(size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    if (!memory) {
        abort();
    }
    return memory;
}

double random_real(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(random_next(state) >> 11) * 0x1p-53;
}

karst_samples describe_cube(int32_t side, int32_t padding, karst_int3 origin, int32_t level) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = (karst_int3){side + 2 * padding, side + 2 * padding, side + 2 * padding};
    samples.padding = padding;
    samples.origin = origin;
    samples.level = level;
    return samples;
}

size_t sample_count(const karst_samples *samples) {
    return (size_t)samples->dimensions.x * samples->dimensions.y * samples->dimensions.z;
}

float *sample_field(karst_samples *samples, field shape) {
    float *distances = allocate(sample_count(samples), sizeof *distances);
    float *next = distances;
    double step = 1 << samples->level;
    for (int32_t z = 0; z < samples->dimensions.z; z++) {
        for (int32_t y = 0; y < samples->dimensions.y; y++) {
            for (int32_t x = 0; x < samples->dimensions.x; x++) {
                const double point[3] = {samples->origin.x + 0.5 + (x - samples->padding) * step,
                                         samples->origin.y + 0.5 + (y - samples->padding) * step,
                                         samples->origin.z + 0.5 + (z - samples->padding) * step};
                *next++ = (float)shape.distance(shape.context, point);
            }
        }
    }
    samples->distances.data = distances;
    return distances;
}

karst_mesh allocate_mesh(karst_mesh_sizes sizes) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = sizes.vertices;
    mesh.positions = allocate(3 * sizes.vertices, sizeof(float));
    mesh.normals = allocate(3 * sizes.vertices, sizeof(float));
    mesh.materials = allocate(sizes.vertices, sizeof(karst_material));
    mesh.secondary_positions = allocate(3 * sizes.vertices, sizeof(float));
    mesh.borders = allocate(sizes.vertices, sizeof(uint16_t));
    mesh.index_capacity = sizes.indices;
    mesh.indices = allocate(sizes.indices, sizeof(uint32_t));
    mesh.scratch_size = sizes.scratch;
    mesh.scratch = memset(allocate(sizes.scratch, 1), 0xFF, sizes.scratch);
    return mesh;
}

void free_mesh(karst_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->materials);
    free(mesh->secondary_positions);
    free(mesh->borders);
    free(mesh->indices);
    free(mesh->scratch);
}

karst_mesh mesh_block(const karst_samples *samples, karst_smooth_mesher mesher) {
    karst_mesh_sizes worst;
    assert_ok(karst_smooth_sizes(samples, mesher, &worst));
    karst_mesh probe = allocate_mesh((karst_mesh_sizes){0, 0, worst.scratch});
    karst_result result = karst_mesh_smooth(samples, mesher, &probe);
    assert_int_equal(result, probe.vertex_count > 0 ? KARST_ERROR_LIMIT : KARST_OK);
    assert_true(probe.vertex_count <= worst.vertices && probe.index_count <= worst.indices);
    karst_mesh mesh =
        allocate_mesh((karst_mesh_sizes){probe.vertex_count, probe.index_count, worst.scratch});
    free_mesh(&probe);
    assert_ok(karst_mesh_smooth(samples, mesher, &mesh));
    assert_int_equal(mesh.vertex_count, mesh.vertex_capacity);
    assert_int_equal(mesh.index_count, mesh.index_capacity);
    return mesh;
}

karst_mesh mesh_field(karst_samples samples, field shape, karst_smooth_mesher mesher) {
    float *distances = sample_field(&samples, shape);
    karst_mesh mesh = mesh_block(&samples, mesher);
    free(distances);
    return mesh;
}

void assert_same_mesh(const karst_mesh *a, const karst_mesh *b) {
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->index_count, b->index_count);
    assert_memory_equal(a->positions, b->positions, 3 * a->vertex_count * sizeof(float));
    assert_memory_equal(a->normals, b->normals, 3 * a->vertex_count * sizeof(float));
    assert_memory_equal(a->materials, b->materials, a->vertex_count * sizeof(karst_material));
    assert_memory_equal(a->indices, b->indices, a->index_count * sizeof(uint32_t));
}

void soup_add(soup *all, const karst_mesh *mesh, karst_int3 origin, uint32_t finer_faces) {
    void *grown =
        realloc(all->triangles, (all->count + mesh->index_count / 3 + 1) * sizeof *all->triangles);
    if (!grown) {
        abort();
    }
    all->triangles = grown;
    for (size_t i = 0; i < mesh->index_count; i++) {
        size_t vertex = ((const uint32_t *)mesh->indices)[i];
        assert_true(vertex < mesh->vertex_count);
        bool moves = karst_uses_secondary(mesh->borders[vertex], finer_faces);
        const float *position = (moves ? mesh->secondary_positions : mesh->positions) + 3 * vertex;
        double *corner = all->triangles[all->count + i / 3][i % 3];
        corner[0] = origin.x + (double)position[0];
        corner[1] = origin.y + (double)position[1];
        corner[2] = origin.z + (double)position[2];
    }
    all->count += mesh->index_count / 3;
}

// A triangle, as seen from one of its corners: the edge to `next`, and then `last`.
typedef struct wedge {
    uint32_t corner, next, last;
} wedge;

static int compare_wedges(const void *a, const void *b) {
    uint64_t first = (uint64_t)((const wedge *)a)->corner << 32 | ((const wedge *)a)->next;
    uint64_t second = (uint64_t)((const wedge *)b)->corner << 32 | ((const wedge *)b)->next;
    return (first > second) - (first < second);
}

// Names each corner by the first that is equal to it.
static uint32_t *weld(const soup *all) {
    const double(*corners)[3] = (const double(*)[3])all->triangles;
    size_t slots = 6 * all->count + 1;
    uint32_t *table = allocate(slots, sizeof *table);
    uint32_t *names = allocate(3 * all->count, sizeof *names);
    for (uint32_t i = 0; i < 3 * all->count; i++) {
        const double *p = corners[i];
        uint64_t seed = (uint64_t)(int64_t)(1024 * p[0] + 1e6 * p[1] + 1e9 * p[2]);
        size_t slot = random_next(&seed) % slots;
        for (; table[slot] != 0; slot = (slot + 1) % slots) {
            const double *q = corners[table[slot] - 1];
            if (p[0] == q[0] && p[1] == q[1] && p[2] == q[2]) {
                break;
            }
        }
        table[slot] = table[slot] != 0 ? table[slot] : i + 1;
        names[i] = table[slot] - 1;
    }
    free(table);
    return names;
}

typedef struct fans {
    wedge *wedges; // Sorted.
    size_t *first; // Of each corner's, by its name; the next name's ends them.
} fans;

// Counts the wedges on an edge, and gives the third corner of one of them.
static size_t wedges_on(const fans *around, uint32_t corner, uint32_t next, uint32_t *last) {
    size_t count = 0;
    for (size_t i = around->first[corner]; i < around->first[corner + 1]; i++) {
        if (around->wedges[i].next == next) {
            *last = around->wedges[i].last;
            count++;
        }
    }
    return count;
}

static void inspect_corner(const fans *around, uint32_t corner, faults *found) {
    const wedge *wedges = around->wedges + around->first[corner];
    size_t count = around->first[corner + 1] - around->first[corner];
    uint32_t last;
    for (size_t i = 0; i < count; i++) {
        size_t forwards = wedges_on(around, corner, wedges[i].next, &last);
        found->open += forwards != wedges_on(around, wedges[i].next, corner, &last);
        found->crowded += forwards > 1;
    }
    if (count > 0) {
        size_t steps = 1;
        for (last = wedges[0].last; last != wedges[0].next && steps <= count; steps++) {
            wedges_on(around, corner, last, &last);
        }
        found->pinched += steps != count;
    }
}

static double volume_under(double t[3][3]) {
    double shadow =
        (t[1][0] - t[0][0]) * (t[2][1] - t[0][1]) - (t[1][1] - t[0][1]) * (t[2][0] - t[0][0]);
    return shadow * (t[0][2] + t[1][2] + t[2][2]) / 6;
}

faults count_faults(soup *all) {
    faults found = {0};
    uint32_t *names = weld(all);
    fans around = {allocate(3 * all->count, sizeof(wedge)),
                   allocate(3 * all->count + 1, sizeof(size_t))};
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const uint32_t *t = names + 3 * i;
        bool is_collapsed = t[0] == t[1] || t[1] == t[2] || t[2] == t[0];
        found.collapsed += is_collapsed;
        found.volume += volume_under(all->triangles[i]);
        for (int k = 0; k < 3 && !is_collapsed; k++) {
            around.wedges[count++] = (wedge){t[k], t[(k + 1) % 3], t[(k + 2) % 3]};
            around.first[t[k] + 1]++;
        }
    }
    qsort(around.wedges, count, sizeof(wedge), compare_wedges);
    for (size_t name = 0; name < 3 * all->count; name++) {
        around.first[name + 1] += around.first[name];
    }
    for (uint32_t name = 0; name < 3 * all->count; name++) {
        inspect_corner(&around, name, &found);
    }
    free(around.wedges);
    free(around.first);
    free(names);
    free(all->triangles);
    *all = (soup){0};
    return found;
}

faults mesh_faults(const karst_mesh *mesh) {
    soup all = {0};
    soup_add(&all, mesh, (karst_int3){0, 0, 0}, 0);
    return count_faults(&all);
}
