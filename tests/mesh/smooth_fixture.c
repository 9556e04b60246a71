// Samples from a formula, and meshes on the heap.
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

karst_mesh mesh_block(const karst_samples *samples, karst_mesher mesher) {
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

karst_mesh mesh_field(karst_samples samples, field shape, karst_mesher mesher) {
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
