// Triangles from the blocky meshers: their geometry, their attributes, and the seams between
// blocks.
#include "blocky_fixture.h"
#include "soup.h"

static const karst_material rocks[] = {1, 2, 300};

static uint32_t index_of(const karst_mesh *mesh, size_t i) {
    return mesh->index_type == KARST_INDEX_UINT16 ? ((const uint16_t *)mesh->indices)[i]
                                                  : ((const uint32_t *)mesh->indices)[i];
}

static const float *corner_of(const karst_mesh *mesh, size_t i) {
    return mesh->positions + (size_t)3 * index_of(mesh, i);
}

// Towards the side from which the corners run counter-clockwise, and as long as twice the area.
static double triangle_normal(const karst_mesh *mesh, size_t first, int axis) {
    const float *a = corner_of(mesh, first);
    const float *b = corner_of(mesh, first + 1);
    const float *c = corner_of(mesh, first + 2);
    int u = (axis + 1) % 3;
    int v = (axis + 2) % 3;
    return (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
}

// Also checks that each triangle has an area, and turns as its normal and the winding say.
static double volume_of(const karst_mesh *mesh) {
    double volume = 0;
    for (size_t i = 0; i < mesh->index_count; i += 3) {
        double agreement = 0;
        for (int axis = 0; axis < 3; axis++) {
            double normal = triangle_normal(mesh, i, axis) * (mesh->winding ? -1 : 1);
            agreement += normal * mesh->normals[3 * index_of(mesh, i) + axis];
            volume += normal * corner_of(mesh, i)[axis];
        }
        assert_true(agreement > 0);
    }
    return volume / 6;
}

static size_t solid_count(const grid *block) {
    size_t count = 0;
    FOR_EACH_IN_BOX (at, block->inner) {
        count += grid_get(block, at) != KARST_AIR;
    }
    return count;
}

TEST(triangles_enclose_the_cells_in_either_winding_at_any_size_and_level) {
    uint64_t seed = 1;
    grid block = grid_create((karst_int3){300, 7, 5}, 0);
    grid_scatter(&block, &seed, rocks, COUNT_OF(rocks));
    assert_true(solid_count(&block) > 500);
    karst_samples samples = grid_samples(&block);
    for (int round = 0; round < 8; round++) {
        karst_blocky_desc desc = karst_blocky_defaults();
        desc.mesher = (karst_mesher)(round % 3);
        desc.ambient_occlusion = round & 1;
        desc.without_t_junctions = round & 2;
        samples.level = round;
        karst_mesh mesh = triangles_of(&samples, &desc);
        double expected = (double)(solid_count(&block) << 3 * round);
        assert_true(volume_of(&mesh) == expected);
        mesh.winding = KARST_CLOCKWISE;
        mesh.index_type = KARST_INDEX_UINT16;
        assert_ok(karst_mesh_blocky(&samples, &desc, &mesh));
        assert_true(volume_of(&mesh) == expected);
        triangles_destroy(&mesh);
    }
    grid_destroy(&block);
}

// The samples of a box of a grid, with the cells around it as padding.
static karst_samples samples_within(const grid *whole, karst_box box) {
    karst_samples samples = grid_samples(whole);
    ptrdiff_t row = (ptrdiff_t)sizeof(karst_material) * samples.dimensions.x;
    karst_int3 first = int3_subtract(box.min, int3_splat(1));
    samples.materials =
        (karst_sample_array){whole->materials + box_index(whole->box, first),
                             KARST_SAMPLE_UINT16,
                             {sizeof(karst_material), row, row * samples.dimensions.y}};
    samples.padding = 1;
    samples.dimensions = int3_add(int3_subtract(box.max, box.min), int3_splat(2));
    return samples;
}

static grid random_island(uint64_t *seed, karst_int3 size) {
    grid island = grid_create(size, 1);
    grid_scatter(&island, seed, rocks, COUNT_OF(rocks));
    FOR_EACH_IN_BOX (at, island.box) {
        if (!box_holds(island.inner, at)) {
            grid_set(&island, at, KARST_AIR);
        }
    }
    return island;
}

TEST(blocks_weld_into_a_closed_mesh_only_without_t_junctions) {
    uint64_t seed = 2;
    grid island = random_island(&seed, (karst_int3){90, 20, 24});
    for (int round = 0; round < 4; round++) {
        karst_blocky_desc desc = karst_blocky_defaults();
        desc.without_t_junctions = round & 1;
        desc.ambient_occlusion = round & 2;
        soup all = {0};
        karst_box halves = box_cube(int3_splat(0), 2);
        FOR_EACH_IN_BOX (half, halves) {
            karst_box box = {{70 * half.x, 9 * half.y, 13 * half.z},
                             {half.x ? 90 : 70, half.y ? 20 : 9, half.z ? 24 : 13}};
            karst_samples samples = samples_within(&island, box);
            karst_mesh mesh = triangles_of(&samples, &desc);
            soup_add(&all, &mesh, box.min, 0);
            triangles_destroy(&mesh);
        }
        assert_int_equal(count_faults(&all).open == 0, desc.without_t_junctions);
    }
    grid_destroy(&island);
}

TEST(packed_quads_give_the_same_triangles) {
    uint64_t seed = 3;
    grid block = random_island(&seed, int3_splat(64));
    karst_samples samples = grid_samples(&block);
    samples.level = 2;
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.ambient_occlusion = true;
    karst_quads quads = quads_of(&samples, &desc);
    for (int round = 0; round < 2; round++) {
        desc.without_t_junctions = round;
        karst_mesh direct = triangles_of(&samples, &desc);
        karst_mesh mesh = triangles_create(direct.vertex_count, direct.index_count);
        assert_ok(karst_mesh_from_quads(quads.quads, quads.count, 2, &desc, &mesh));
        assert_int_equal(mesh.index_count, direct.index_count);
        assert_memory_equal(mesh.indices, direct.indices, mesh.index_count * sizeof(uint32_t));
        assert_memory_equal(mesh.positions, direct.positions,
                            mesh.vertex_count * 3 * sizeof(float));
        assert_memory_equal(mesh.occlusion, direct.occlusion, mesh.vertex_count);
        triangles_destroy(&mesh);
        triangles_destroy(&direct);
    }
    quads_destroy(&quads);
    grid_destroy(&block);
}

// Eight blocks around a point, each 16 voxels a side. Each level is an unrelated random island.
enum { SEAM_LEVELS = 3, SEAM_BLOCK = 16, SEAM_VOXELS = 2 * SEAM_BLOCK };

// By axis, and by the other two coordinates of a line of voxels: faces out of rock less those into
// it.
typedef int crossing_balance[3][SEAM_VOXELS][SEAM_VOXELS];

static void add_crossings(crossing_balance balance, const karst_samples *samples,
                          const karst_blocky_desc *desc, karst_int3 origin, karst_quads quads) {
    assert_ok(karst_mesh_quads(samples, desc, &quads));
    int32_t size = 1 << samples->level;
    for (const karst_quad *quad = quads.quads; quad < quads.quads + quads.count; quad++) {
        const int32_t low[3] = {origin.x + quad->x * size, origin.y + quad->y * size,
                                origin.z + quad->z * size};
        int axis = (int)karst_quad_face(*quad) / 2;
        for (int32_t i = 0; i < karst_quad_width(*quad) * size; i++) {
            for (int32_t j = 0; j < karst_quad_height(*quad) * size; j++) {
                balance[axis][low[(axis + 1) % 3] + i][low[(axis + 2) % 3] + j] +=
                    karst_quad_face(*quad) % 2 ? 1 : -1;
            }
        }
    }
}

// Counts the lines of voxels that get into or out of rock without crossing a face.
static size_t count_gaps(const grid islands[SEAM_LEVELS], const int levels[8], bool transitions,
                         karst_quads room) {
    crossing_balance balance = {{{0}}};
    for (int i = 0; i < 8; i++) {
        karst_int3 origin = int3_scale((karst_int3){i & 1, i >> 1 & 1, i >> 2}, SEAM_BLOCK);
        karst_box cells = box_coarsen(box_cube(origin, SEAM_BLOCK), levels[i]);
        karst_samples samples = samples_within(&islands[levels[i]], cells);
        samples.level = levels[i];
        karst_blocky_desc desc = karst_blocky_defaults();
        add_crossings(balance, &samples, &desc, origin, room);
        for (int axis = 0; transitions && axis < 3; axis++) {
            if (levels[i ^ 1 << axis] != levels[i]) {
                desc.transition = (karst_face)(2 * axis + !(i >> axis & 1));
                add_crossings(balance, &samples, &desc, origin, room);
            }
        }
    }
    size_t gaps = 0;
    karst_box lines = {{0, 0, 0}, {3, SEAM_VOXELS, SEAM_VOXELS}};
    FOR_EACH_IN_BOX (line, lines) {
        gaps += balance[line.x][line.y][line.z] != 0;
    }
    return gaps;
}

TEST(levels_meet_without_gaps_in_every_arrangement_around_a_corner) {
    uint64_t seed = 4;
    grid islands[SEAM_LEVELS];
    for (int level = 0; level < SEAM_LEVELS; level++) {
        islands[level] = random_island(&seed, int3_splat(SEAM_VOXELS >> level));
        FOR_EACH_IN_BOX (at, islands[level].inner) {
            if (random_next(&seed) % 4 == 0) {
                grid_set(&islands[level], at, 1);
            }
        }
    }
    karst_quads room = quads_create((size_t)3 * SEAM_BLOCK * SEAM_BLOCK * SEAM_BLOCK);
    // Each of the 256 arrangements of two levels, and then some of three.
    for (int round = 0; round < 300; round++) {
        int levels[8];
        for (int i = 0; i < 8; i++) {
            levels[i] = round < 256 ? round >> i & 1 : random_between(&seed, 0, SEAM_LEVELS - 1);
        }
        assert_int_equal(count_gaps(islands, levels, true, room), 0);
        if (round % 16 == 1) {
            assert_true(count_gaps(islands, levels, false, room) > 0);
        }
    }
    quads_destroy(&room);
    for (int level = 0; level < SEAM_LEVELS; level++) {
        grid_destroy(&islands[level]);
    }
}

// Seen from the air, by karst_face: the directions of a picture's right and of its down.
static const float picture_axes[6][2][3] = {{{0, 0, 1}, {0, -1, 0}},  {{0, 0, -1}, {0, -1, 0}},
                                            {{1, 0, 0}, {0, 0, -1}},  {{1, 0, 0}, {0, 0, 1}},
                                            {{-1, 0, 0}, {0, -1, 0}}, {{1, 0, 0}, {0, -1, 0}}};

static int face_of(const karst_mesh *mesh, size_t vertex) {
    const float *normal = mesh->normals + 3 * vertex;
    int axis = normal[0] != 0 ? 0 : normal[1] != 0 ? 1 : 2;
    return 2 * axis + (normal[axis] > 0);
}

// How far a vertex on a box from 0 to `size` lies along one of its picture's axes.
static float picture_place(const karst_mesh *mesh, size_t vertex, int which, const float size[3]) {
    float place = 0;
    for (int axis = 0; axis < 3; axis++) {
        float sign = picture_axes[face_of(mesh, vertex)][which][axis];
        place += sign * (mesh->positions[3 * vertex + axis] - (sign < 0 ? size[axis] : 0));
    }
    return place;
}

TEST(each_face_shows_its_tile_upright_and_greedy_quads_repeat_it) {
    static const uint16_t tiles[12] = {[6] = 1, 2, 3, 4, 5, 7};
    for (int greedy = 0; greedy < 2; greedy++) {
        karst_int3 extent = greedy ? (karst_int3){2, 3, 4} : int3_splat(1);
        const float size[3] = {(float)extent.x, (float)extent.y, (float)extent.z};
        grid block = grid_create(extent, 0);
        FOR_EACH_IN_BOX (at, block.inner) {
            grid_set(&block, at, 1);
        }
        karst_samples samples = grid_samples(&block);
        karst_blocky_desc desc = karst_blocky_defaults();
        desc.mesher = greedy ? KARST_MESHER_GREEDY : KARST_MESHER_TEXTURED;
        desc.material_count = 2;
        desc.tiles = tiles;
        desc.atlas_columns = 4;
        desc.atlas_rows = 2;
        karst_mesh mesh = triangles_of(&samples, &desc);
        assert_int_equal(mesh.vertex_count, 24);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            int tile = tiles[6 + face_of(&mesh, i)];
            int row = tile / 4;
            float u = picture_place(&mesh, i, 0, size);
            float v = picture_place(&mesh, i, 1, size);
            assert_int_equal(mesh.materials[i], 1);
            assert_int_equal(mesh.tiles[i], tile);
            assert_true(mesh.uvs[2 * i] == (greedy ? u : ((float)(tile % 4) + u) / 4));
            assert_true(mesh.uvs[2 * i + 1] == (greedy ? v : ((float)row + v) / 2));
        }
        triangles_destroy(&mesh);
        grid_destroy(&block);
    }
}

TEST(a_floor_is_shaded_along_its_walls_and_most_in_the_corner) {
    grid room = grid_create((karst_int3){6, 1, 6}, 1);
    FOR_EACH_IN_BOX (at, room.box) {
        grid_set(&room, at, at.y < 1 || at.x < 0 || at.z < 0);
    }
    karst_samples samples = grid_samples(&room);
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.ambient_occlusion = true;
    karst_mesh mesh = triangles_of(&samples, &desc);
    assert_int_equal(mesh.vertex_count, 4 * 4); // The corner, two strips, and the open floor.
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        int walls = (mesh.positions[3 * i] == 0) + (mesh.positions[3 * i + 2] == 0);
        assert_int_equal(mesh.occlusion[i], walls == 2 ? 255 : 170 * walls);
    }
    triangles_destroy(&mesh);
    grid_destroy(&room);
}

TEST(the_worst_case_fits_and_an_overflow_is_named) {
    grid block = grid_create(int3_splat(14), 0);
    FOR_EACH_IN_BOX (at, block.inner) {
        grid_set(&block, at, 1);
    }
    karst_samples samples = grid_samples(&block);
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.mesher = KARST_MESHER_CULLED;
    desc.material_count = 2;
    desc.opacities = (const uint8_t[]){0, KARST_CUTOUT};
    karst_mesh_sizes sizes;
    assert_ok(karst_blocky_sizes(&samples, &sizes));
    karst_mesh mesh = triangles_create(sizes.vertices, sizes.indices);
    assert_int_equal(mesh.scratch_size, sizes.scratch);
    assert_ok(karst_mesh_blocky(&samples, &desc, &mesh));
    assert_int_equal(mesh.vertex_count, sizes.vertices);
    mesh.vertex_capacity--;
    assert_fails(karst_mesh_blocky(&samples, &desc, &mesh), KARST_ERROR_LIMIT, "65856 vertices");
    mesh.index_type = KARST_INDEX_UINT16;
    assert_fails(karst_mesh_blocky(&samples, &desc, &mesh), KARST_ERROR_LIMIT, "16-bit");
    mesh.scratch_size = 100;
    assert_fails(karst_mesh_blocky(&samples, &desc, &mesh), KARST_ERROR_ARGUMENT, "scratch");
    triangles_destroy(&mesh);
    grid_destroy(&block);
}

TEST(bad_quads_are_refused_by_name) {
    karst_mesh mesh = triangles_create(100, 100);
    karst_blocky_desc desc = karst_blocky_defaults();
    karst_quad quad = {.y = 63, .shape = 1};
    assert_fails(karst_mesh_from_quads(&quad, 1, 13, &desc, &mesh), KARST_ERROR_ARGUMENT, "level");
    assert_fails(karst_mesh_from_quads(NULL, 1, 0, &desc, &mesh), KARST_ERROR_ARGUMENT, "NULL");
    desc.mesher = KARST_MESHER_TEXTURED;
    assert_fails(karst_mesh_from_quads(&quad, 1, 0, &desc, &mesh), KARST_ERROR_ARGUMENT, "merged");
    desc.without_t_junctions = true;
    assert_fails(karst_mesh_from_quads(&quad, 1, 0, &desc, &mesh), KARST_ERROR_ARGUMENT, "outside");
    quad.shape = 6 << 12;
    assert_fails(karst_mesh_from_quads(&quad, 1, 0, &desc, &mesh), KARST_ERROR_ARGUMENT, "face 6");
    triangles_destroy(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_enclose_the_cells_in_either_winding_at_any_size_and_level),
        cmocka_unit_test(blocks_weld_into_a_closed_mesh_only_without_t_junctions),
        cmocka_unit_test(packed_quads_give_the_same_triangles),
        cmocka_unit_test(levels_meet_without_gaps_in_every_arrangement_around_a_corner),
        cmocka_unit_test(each_face_shows_its_tile_upright_and_greedy_quads_repeat_it),
        cmocka_unit_test(a_floor_is_shaded_along_its_walls_and_most_in_the_corner),
        cmocka_unit_test(the_worst_case_fits_and_an_overflow_is_named),
        cmocka_unit_test(bad_quads_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
