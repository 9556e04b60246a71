// Blocks for the tests of the blocky meshers, and a slow model of their faces.
#include "blocky_fixture.h"

#include "base/bits.h"

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(MAX(count, 1), size);
    assert_non_null(memory);
    return memory;
}

grid grid_create(karst_int3 size, int32_t padding) {
    karst_box box = {int3_splat(-padding), int3_add(size, int3_splat(padding))};
    return (grid){{{0, 0, 0}, size}, box, allocate(box_volume(box), sizeof(karst_material))};
}

void grid_destroy(grid *block) {
    free(block->materials);
}

static karst_int3 random_place(uint64_t *seed, karst_box box) {
    karst_int3 at;
    at.x = random_between(seed, box.min.x, box.max.x - 1);
    at.y = random_between(seed, box.min.y, box.max.y - 1);
    at.z = random_between(seed, box.min.z, box.max.z - 1);
    return at;
}

void grid_scatter(grid *block, uint64_t *seed, const karst_material *materials, size_t count) {
    for (int32_t reach = 27, boxes = 8; reach > 0; reach /= 3, boxes *= 6) {
        for (int32_t i = 0; i < boxes; i++) {
            karst_int3 centre = random_place(seed, block->box);
            karst_box sizes = box_cube(int3_splat(0), reach);
            karst_box box = {int3_subtract(centre, random_place(seed, sizes)), centre};
            box.max = int3_add(int3_add(centre, int3_splat(1)), random_place(seed, sizes));
            box = box_intersection(box, block->box);
            karst_material material = i % 2 ? KARST_AIR : materials[random_next(seed) % count];
            FOR_EACH_IN_BOX (at, box) {
                grid_set(block, at, material);
            }
        }
        if (box_volume(block->box) < 1000 * (uint64_t)boxes / 8) {
            boxes /= 6;
        }
    }
}

karst_samples grid_samples(const grid *block) {
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_subtract(block->box.max, block->box.min);
    samples.padding = -block->box.min.x;
    samples.materials.data = block->materials;
    return samples;
}

enum { SCRATCH_SKEW = 3 };

static void *create_scratch(void) {
    char *memory = allocate(karst_blocky_scratch_size() + SCRATCH_SKEW, 1);
    memset(memory, 0xA7, karst_blocky_scratch_size() + SCRATCH_SKEW);
    return memory + SCRATCH_SKEW;
}

karst_quads quads_create(size_t capacity) {
    karst_quads quads = karst_quads_defaults();
    quads.capacity = capacity;
    quads.quads = allocate(capacity, sizeof *quads.quads);
    quads.scratch_size = karst_blocky_scratch_size();
    quads.scratch = create_scratch();
    return quads;
}

void quads_destroy(karst_quads *quads) {
    free(quads->quads);
    free((char *)quads->scratch - SCRATCH_SKEW);
}

karst_mesh triangles_create(size_t vertices, size_t indices) {
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = vertices;
    mesh.positions = allocate(vertices, 3 * sizeof(float));
    mesh.normals = allocate(vertices, 3 * sizeof(float));
    mesh.materials = allocate(vertices, sizeof *mesh.materials);
    mesh.uvs = allocate(vertices, 2 * sizeof(float));
    mesh.tiles = allocate(vertices, sizeof *mesh.tiles);
    mesh.occlusion = allocate(vertices, sizeof *mesh.occlusion);
    mesh.index_capacity = indices;
    mesh.indices = allocate(indices, sizeof(uint32_t));
    mesh.scratch_size = karst_blocky_scratch_size();
    mesh.scratch = create_scratch();
    return mesh;
}

void triangles_destroy(karst_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->materials);
    free(mesh->uvs);
    free(mesh->tiles);
    free(mesh->occlusion);
    free(mesh->indices);
    free((char *)mesh->scratch - SCRATCH_SKEW);
}

karst_quads quads_of(const karst_samples *samples, const karst_blocky_desc *desc) {
    karst_quads quads = quads_create(0);
    karst_result result = karst_mesh_quads(samples, desc, &quads);
    assert_int_equal(result, quads.count == 0 ? KARST_OK : KARST_ERROR_LIMIT);
    free(quads.quads);
    quads.capacity = quads.count;
    quads.quads = allocate(quads.capacity, sizeof *quads.quads);
    assert_ok(karst_mesh_quads(samples, desc, &quads));
    assert_int_equal(quads.count, quads.capacity);
    return quads;
}

karst_mesh triangles_of(const karst_samples *samples, const karst_blocky_desc *desc) {
    karst_mesh measured = triangles_create(0, 0);
    karst_result result = karst_mesh_blocky(samples, desc, &measured);
    assert_int_equal(result, measured.vertex_count == 0 ? KARST_OK : KARST_ERROR_LIMIT);
    karst_mesh mesh = triangles_create(measured.vertex_count, measured.index_count);
    triangles_destroy(&measured);
    assert_ok(karst_mesh_blocky(samples, desc, &mesh));
    return mesh;
}

static karst_int3 moved(karst_int3 at, int axis, int32_t by) {
    axis %= 3;
    return int3_add(at, (karst_int3){axis == 0 ? by : 0, axis == 1 ? by : 0, axis == 2 ? by : 0});
}

static karst_int3 in_front(karst_int3 at, int face) {
    return moved(at, face / 2, face % 2 ? 1 : -1);
}

static bool is(karst_opacity opacity, const karst_blocky_desc *desc, karst_material material) {
    bool listed = desc->opacities && material < desc->material_count;
    return material != KARST_AIR && opacity == (listed ? desc->opacities[material] : KARST_OPAQUE);
}

static bool has_face(const grid *block, karst_box box, const karst_blocky_desc *desc, karst_int3 at,
                     int face) {
    karst_material material = grid_get(block, at);
    if (material == KARST_AIR) {
        return false;
    }
    karst_material front = grid_get(block, in_front(at, face));
    bool translucent = is(KARST_TRANSLUCENT, desc, material);
    bool hidden = is(KARST_OPAQUE, desc, front) || (translucent && front == material);
    if (desc->transition == KARST_FACE_NONE) {
        return !hidden;
    }
    return hidden && !translucent && face == (int)desc->transition &&
           !box_holds(box, in_front(at, face));
}

static uint32_t occlusion_of(const grid *block, const karst_blocky_desc *desc, karst_int3 at,
                             int face) {
    if (!desc->ambient_occlusion || desc->transition != KARST_FACE_NONE) {
        return 0;
    }
    uint32_t occlusion = 0;
    for (int corner = 0; corner < 4; corner++) {
        karst_int3 across = moved(in_front(at, face), face / 2 + 1, corner & 1 ? 1 : -1);
        karst_int3 up = moved(in_front(at, face), face / 2 + 2, corner & 2 ? 1 : -1);
        karst_int3 both = moved(across, face / 2 + 2, corner & 2 ? 1 : -1);
        uint32_t sides = (uint32_t)is(KARST_OPAQUE, desc, grid_get(block, across)) +
                         is(KARST_OPAQUE, desc, grid_get(block, up));
        occlusion |= (sides == 2 ? 3 : sides + is(KARST_OPAQUE, desc, grid_get(block, both)))
                     << 2 * corner;
    }
    return occlusion;
}

size_t count_wrong_faces(const grid *block, karst_box box, const karst_blocky_desc *desc,
                         const karst_quads *quads) {
    uint8_t *covered = allocate(box_volume(box), 1);
    size_t wrong = 0;
    for (size_t i = 0; i < quads->count; i++) {
        karst_quad quad = quads->quads[i];
        int face = (int)karst_quad_face(quad);
        karst_box area = box_cube((karst_int3){quad.x, quad.y, quad.z}, 1);
        area.max = moved(area.max, face / 2 + 1, karst_quad_width(quad) - 1);
        area.max = moved(area.max, face / 2 + 2, karst_quad_height(quad) - 1);
        assert_true(box_covers(box, area));
        assert_int_equal(box_volume(box_coarsen(area, (int)lowest_bit(desc->section))), 1);
        FOR_EACH_IN_BOX (at, area) {
            wrong += covered[box_index(box, at)] >> face & 1 ||
                     quad.material != grid_get(block, at) ||
                     quad.occlusion != occlusion_of(block, desc, at, face);
            covered[box_index(box, at)] |= (uint8_t)(1 << face);
        }
    }
    FOR_EACH_IN_BOX (at, box) {
        uint8_t faces = covered[box_index(box, at)];
        for (int face = 0; face < 6; face++) {
            wrong += (faces >> face & 1) != has_face(block, box, desc, at, face);
        }
    }
    free(covered);
    return wrong;
}
