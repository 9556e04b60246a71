// The mesh cache in full detail: what it shows after edits, and how little it remeshes for them.
#include "mesh/cell.h"
#include "screen.h"

enum { REACH = 64, SIDE = 2 * REACH + 2 * KARST_SMOOTH_PADDING, ROOM = 1 << 20 };

static karst_material add_material(karst_world *world, const char *name, karst_opacity opacity,
                                   uint16_t tile) {
    karst_material_desc desc = karst_material_defaults();
    memcpy(desc.name, name, strlen(name) + 1);
    desc.opacity = opacity;
    desc.tiles[KARST_FACE_POSITIVE_Y] = tile;
    karst_material material;
    assert_ok(karst_world_set_material(world, &desc, &material));
    return material;
}

static void mesh_blocky(karst_world *world, const karst_surface_desc *desc,
                        const karst_samples *samples, karst_mesh *mesh, karst_quads *quads) {
    uint8_t opacities[32];
    uint16_t tiles[32][6];
    karst_blocky_desc blocky = karst_blocky_defaults();
    blocky.mesher = desc->mesher;
    blocky.ambient_occlusion = desc->attributes & KARST_VERTEX_OCCLUSION;
    blocky.material_count = karst_world_material_count(world);
    blocky.opacities = opacities;
    blocky.tiles = tiles[0];
    for (size_t i = 0; i < blocky.material_count; i++) {
        karst_material_desc material = karst_material_defaults();
        assert_ok(karst_world_get_material(world, (karst_material)i, &material));
        opacities[i] = (uint8_t)(material.opacity | (i == KARST_WATER ? KARST_AS_LIQUID : 0));
        memcpy(tiles[i], material.tiles, sizeof tiles[i]);
    }
    assert_ok(desc->packed_quads ? karst_mesh_quads(samples, &blocky, quads)
                                 : karst_mesh_blocky(samples, &blocky, mesh));
}

// The cube around a centre as one block, by the plain-array meshers.
static uint64_t content_from_scratch(karst_world *world, const karst_surface_desc *desc,
                                     karst_int3 centre) {
    static struct {
        karst_material materials[SIDE * SIDE * SIDE], vertex_materials[ROOM];
        int8_t distances[SIDE * SIDE * SIDE];
        float positions[3 * ROOM], normals[3 * ROOM], uvs[2 * ROOM];
        uint16_t tiles[ROOM];
        uint8_t occlusion[ROOM], scratch[4 * ROOM];
        uint32_t indices[2 * ROOM];
        karst_quad quads[ROOM];
    } memory;
    karst_samples samples = karst_samples_defaults();
    samples.dimensions = int3_splat(SIDE);
    samples.padding = KARST_SMOOTH_PADDING;
    samples.origin = int3_add(centre, int3_splat(-REACH));
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = COUNT_OF(memory.materials);
    sampling.materials = memory.materials;
    sampling.distances = karst_world_is_smooth(world) ? memory.distances : NULL;
    assert_ok(karst_world_sample(world, &sampling, &samples));
    for (size_t i = 0; desc->mesher >= KARST_MESHER_MARCHING_CUBES && i < sampling.capacity; i++) {
        memory.materials[i] = memory.materials[i] == KARST_WATER ? KARST_AIR : memory.materials[i];
    }

    bool is_textured = desc->attributes & KARST_VERTEX_TEXTURE;
    karst_mesh mesh = {.size = sizeof mesh,
                       .winding = desc->winding,
                       .vertex_capacity = ROOM,
                       .positions = memory.positions,
                       .normals = memory.normals,
                       .materials = memory.vertex_materials,
                       .uvs = is_textured ? memory.uvs : NULL,
                       .tiles = is_textured ? memory.tiles : NULL,
                       .occlusion =
                           desc->attributes & KARST_VERTEX_OCCLUSION ? memory.occlusion : NULL,
                       .index_capacity = COUNT_OF(memory.indices),
                       .indices = memory.indices,
                       .scratch_size = sizeof memory.scratch,
                       .scratch = memory.scratch};
    karst_quads quads = {sizeof quads, ROOM, memory.quads, mesh.scratch_size, mesh.scratch, 0};
    if (desc->mesher < KARST_MESHER_MARCHING_CUBES) {
        mesh_blocky(world, desc, &samples, &mesh, &quads);
    } else {
        assert_ok(karst_mesh_smooth(&samples, desc->mesher, &mesh));
    }
    assert_true(quads.count + mesh.index_count != 0);
    karst_surface_mesh whole = {.origin = samples.origin,
                                .triangles = desc->packed_quads ? NULL : &mesh,
                                .quads = quads.quads,
                                .quad_count = quads.count};
    return tally_mesh(&whole).content;
}

static void assert_current(const screen *view, const karst_surface_desc *desc, karst_int3 centre) {
    assert_int_equal(view->sums.content, content_from_scratch(view->world, desc, centre));
}

static void check_seeded_edits(karst_surface_desc desc, bool is_smooth, uint64_t seed) {
    karst_world *world = make_island(int3_splat(256), is_smooth, 0, NULL);
    karst_material leaves = add_material(world, "ivy", KARST_CUTOUT, 7);
    screen view = screen_of_region(world, desc, around_zero(REACH));
    assert_current(&view, &desc, int3_splat(0));
    for (int round = 1; round <= 60; round++) {
        // Some reach into the chunks around, of which only the padding counts.
        karst_box place =
            box_cube(random_voxel(&seed, around_zero(round % 2 ? REACH + 8 : 12)), 28);
        karst_op op = random_op(&seed, box_move(place, int3_splat(-14)), 10);
        op.material = round % 5 == 0 ? leaves : op.material;
        must_apply(world, op);
        screen_frame(&view, round % 3 == 0 ? AMPLE_MICROSECONDS : 0);
    }
    must_apply(world, karst_carve_sphere(karst_voxel_corner(0, 0, 0), KARST_VOXELS(20)));
    screen_settle(&view);
    assert_current(&view, &desc, int3_splat(0));
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(blocky_meshes_equal_meshing_from_scratch_after_seeded_edits) {
    karst_surface_desc desc = surface_desc(KARST_MESHER_GREEDY);
    desc.attributes |= KARST_VERTEX_OCCLUSION;
    check_seeded_edits(desc, false, 1);
    desc.block_size = (karst_int3){64, 16, 32};
    check_seeded_edits(desc, true, 2);
    desc.mesher = KARST_MESHER_TEXTURED;
    desc.packed_quads = false;
    desc.attributes |= KARST_VERTEX_TEXTURE;
    desc.winding = KARST_CLOCKWISE;
    check_seeded_edits(desc, false, 3);
}

TEST(smooth_meshes_equal_meshing_from_scratch_after_seeded_edits) {
    for (karst_mesher mesher = KARST_MESHER_MARCHING_CUBES; mesher <= KARST_MESHER_DUAL_CONTOURING;
         mesher++) {
        karst_surface_desc desc = surface_desc(mesher);
        check_seeded_edits(desc, false, mesher);
        desc.block_size = int3_splat(64);
        check_seeded_edits(desc, true, 10 + mesher);
    }
}

static size_t count_faces(const screen *view, karst_material material) {
    size_t faces = 0;
    for (size_t i = 0; i < view->count; i++) {
        const karst_surface_mesh *mesh = view->sprites[i].mesh;
        for (size_t k = 0; k < mesh->quad_count; k++) {
            karst_quad quad = mesh->quads[k];
            faces +=
                quad.material == material ? karst_quad_width(quad) * karst_quad_height(quad) : 0;
        }
    }
    return faces;
}

TEST(no_wall_stays_at_a_border_and_no_face_goes_missing_there) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(REACH));
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), around_zero(REACH));
    assert_int_equal(view.count, 0);
    // The first cube's faces at x = 0 are the next chunk's, which it leaves as it was.
    must_apply(world, op_on_box((karst_box){{0, 4, 4}, {4, 8, 8}}, KARST_CARVE, 0));
    screen_settle(&view);
    assert_int_equal(count_faces(&view, KARST_ROCK), 6 * 16);
    must_apply(world, op_on_box((karst_box){{-4, 4, 4}, {0, 8, 8}}, KARST_CARVE, 0));
    screen_settle(&view);
    assert_int_equal(count_faces(&view, KARST_ROCK), 10 * 16);
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(culling_follows_the_material_table_as_it_changes) {
    karst_world *world = make_world(&karst_solid_generator, around_zero(REACH));
    karst_material pane = add_material(world, "pane", KARST_OPAQUE, 0);
    must_apply(world, op_on_box(around_zero(2), KARST_REPLACE, pane));
    must_apply(world, op_on_box(box_cube(int3_splat(40), 2), KARST_CARVE, 0));
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), around_zero(REACH));
    assert_int_equal(count_faces(&view, KARST_ROCK), 24);
    const karst_surface_mesh *untouched = view.sprites[0].mesh;

    add_material(world, "pane", KARST_TRANSLUCENT, 0);
    assert_false(karst_world_is_ready(world, around_zero(2)));
    screen_settle(&view);
    assert_int_equal(count_faces(&view, KARST_ROCK), 24 + 6 * 16);
    assert_int_equal(count_faces(&view, pane), 0);
    assert_ptr_equal(view.sprites[0].mesh, untouched);

    add_material(world, "pane", KARST_CUTOUT, 0);
    screen_settle(&view);
    assert_int_equal(count_faces(&view, pane), 6 * 64 - 6 * 16);

    uint64_t cells = screen_stats(&view).meshed_cells;
    add_material(world, "unused", KARST_TRANSLUCENT, 0);
    add_material(world, "pane", KARST_CUTOUT, 5);
    screen_settle(&view);
    assert_int_equal(screen_stats(&view).meshed_cells, cells);
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(quads_come_by_face_with_the_translucent_ones_last) {
    karst_world *world = make_island(int3_splat(REACH), false, 0, NULL);
    karst_material glass = add_material(world, "glass", KARST_TRANSLUCENT, 0);
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), around_zero(REACH));
    must_apply(world, op_on_box(around_zero(50), KARST_FILL, glass));
    screen_settle(&view);
    assert_true(count_faces(&view, glass) >= (size_t)100 * 100);
    for (size_t i = 0; i < view.count; i++) {
        const karst_surface_mesh *mesh = view.sprites[i].mesh;
        for (size_t k = 0; k < mesh->quad_count; k++) {
            karst_quad quad = mesh->quads[k];
            karst_face face = karst_quad_face(quad);
            assert_true(
                box_holds(mesh->box, int3_add(mesh->origin, (karst_int3){quad.x, quad.y, quad.z})));
            assert_int_equal(quad.material == glass, k >= mesh->face_ends[5]);
            assert_true(quad.material == glass || (k < mesh->face_ends[face] &&
                                                   (face == 0 || k >= mesh->face_ends[face - 1])));
        }
    }
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(a_dig_remeshes_only_the_box_that_it_reaches) {
    const karst_mesher meshers[] = {KARST_MESHER_GREEDY, KARST_MESHER_MARCHING_CUBES};
    for (size_t i = 0; i < COUNT_OF(meshers); i++) {
        karst_world *world = make_world(&karst_solid_generator, around_zero(REACH));
        must_apply(world, op_on_box(box_cube(int3_splat(40), 2), KARST_CARVE, 0));
        screen view = screen_of_region(world, surface_desc(meshers[i]), around_zero(REACH));
        uint64_t cells = screen_stats(&view).meshed_cells;
        must_apply(world, karst_carve_sphere(karst_voxel_corner(16, 16, 0), KARST_VOXELS(10)));
        screen_frame(&view, AMPLE_MICROSECONDS);
        uint64_t side = i == 0 ? 22 : 24; // With the mesher's padding.
        assert_int_equal(screen_stats(&view).meshed_cells - cells, side * side * side);
        assert_int_equal(view.events[KARST_SURFACE_SHOW], 2);
        assert_int_equal(view.events[KARST_SURFACE_REMOVE], 0);
        screen_close(&view);
        karst_world_destroy(world);
    }
}

TEST(no_triangle_of_marching_cubes_lies_in_a_face_so_a_patch_can_tell_its_cell) {
    for (uint32_t solid = 0; solid < 256; solid++) {
        uint64_t triangles = karst_cell_triangles[solid];
        for (uint32_t first = 0; first < triangles_index_count(triangles); first += 3) {
            uint32_t high_sides = 0;
            uint32_t low_sides = 0;
            for (uint32_t i = first; i < first + 3; i++) {
                high_sides |= edge_end(triangles_edge(triangles, i));
                low_sides |= ~edge_start(triangles_edge(triangles, i)) & 7;
            }
            assert_int_equal(high_sides & low_sides, 7);
        }
    }
}

TEST(patches_do_not_pile_up) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(REACH));
    const karst_box floor = {{1, 1, 1}, {31, 2, 31}};
    must_apply(world, op_on_box(floor, KARST_FILL, KARST_ROCK));
    screen view = screen_of_region(world, surface_desc(KARST_MESHER_GREEDY), floor);
    uint64_t random = 1;
    size_t fewest_lately = SIZE_MAX;
    for (int round = 0; round < 200; round++) {
        karst_box pit = box_cube(random_voxel(&random, floor), 1);
        must_apply(world, op_on_box(pit, KARST_CARVE, 0));
        screen_settle(&view);
        must_apply(world, op_on_box(pit, KARST_FILL, KARST_ROCK));
        screen_settle(&view);
        size_t quads = view.sprites[0].mesh->quad_count;
        fewest_lately = round < 180 ? SIZE_MAX : MIN(fewest_lately, quads);
    }
    assert_int_equal(fewest_lately, 6);
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(meshes_are_the_same_at_the_ends_of_the_coordinates) {
    const int32_t end = KARST_COORDINATE_LIMIT - REACH;
    karst_int3 centre = {end, -end + REACH, -end + REACH};
    karst_box region = box_move(around_zero(REACH), centre);
    karst_surface_desc desc = surface_desc(KARST_MESHER_MARCHING_CUBES);
    karst_world *world = make_world(&karst_empty_generator, region);
    screen view = screen_of_region(world, desc, region);
    must_apply(world, op_on_box(box_move(around_zero(9), centre), KARST_FILL, KARST_ROCK));
    screen_settle(&view);
    assert_current(&view, &desc, centre);
    screen_close(&view);
    karst_world_destroy(world);
}

// Plug-ins ----------------------------------------------------------------------------------------

static karst_result nets_unless_told_not_to(void *user, const karst_samples *samples,
                                            karst_mesh *mesh) {
    return *(const bool *)user ? karst_plug_in_error(KARST_ERROR_UNSUPPORTED, "not today")
                               : karst_mesh_smooth(samples, KARST_MESHER_SURFACE_NETS, mesh);
}

TEST(a_plug_in_is_kept_current_and_its_failure_is_told_and_outlived) {
    bool refuses = false;
    karst_plug_in_mesher plug_in = {sizeof plug_in, 1, 1 << 20, nets_unless_told_not_to, &refuses};
    karst_surface_desc nets = surface_desc(KARST_MESHER_SURFACE_NETS);
    karst_surface_desc desc = karst_surface_defaults();
    desc.plug_in = &plug_in;
    karst_world *world = make_island(int3_splat(256), true, 0, NULL);
    screen view = screen_of_region(world, desc, around_zero(REACH));
    assert_current(&view, &nets, int3_splat(0));

    refuses = true;
    must_apply(world, op_on_box(box_cube(int3_splat(50), 4), KARST_REPLACE, KARST_ORE));
    screen_frame(&view, AMPLE_MICROSECONDS);
    assert_fails(karst_surface_update(view.surface, 0), KARST_ERROR_UNSUPPORTED,
                 "cannot mesh 0,0,0:64,64,64: not today");
    refuses = false;
    must_apply(world, op_on_box(box_cube(int3_splat(52), 4), KARST_REPLACE, KARST_ORE));
    screen_settle(&view);
    assert_current(&view, &nets, int3_splat(0));
    screen_close(&view);
    karst_world_destroy(world);
}

TEST(options_that_make_no_sense_are_refused) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(1));
    karst_surface *surface;
    karst_surface_desc desc = karst_surface_defaults();
    desc.block_size.y = 48;
    assert_fails(karst_surface_create(world, &desc, &surface), KARST_ERROR_ARGUMENT,
                 "16, 32 or 64");
    desc = surface_desc(KARST_MESHER_SURFACE_NETS);
    desc.packed_quads = true;
    assert_fails(karst_surface_create(world, &desc, &surface), KARST_ERROR_ARGUMENT, "blocky");
    desc = surface_desc(KARST_MESHER_GREEDY);
    desc.attributes |= KARST_VERTEX_MORPH;
    assert_fails(karst_surface_create(world, &desc, &surface), KARST_ERROR_ARGUMENT, "morph");
    desc = karst_surface_defaults();
    desc.plug_in = &(karst_plug_in_mesher){.size = sizeof(karst_plug_in_mesher)};
    assert_fails(karst_surface_create(world, &desc, &surface), KARST_ERROR_ARGUMENT, "no `mesh`");
    assert_null(surface);

    screen view = screen_open(world, karst_surface_defaults());
    karst_box huge = around_zero(1 << 20);
    assert_fails(karst_surface_set_regions(view.surface, &huge, 1), KARST_ERROR_LIMIT, "chunks");
    screen_close(&view);
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocky_meshes_equal_meshing_from_scratch_after_seeded_edits),
        cmocka_unit_test(smooth_meshes_equal_meshing_from_scratch_after_seeded_edits),
        cmocka_unit_test(no_wall_stays_at_a_border_and_no_face_goes_missing_there),
        cmocka_unit_test(culling_follows_the_material_table_as_it_changes),
        cmocka_unit_test(quads_come_by_face_with_the_translucent_ones_last),
        cmocka_unit_test(a_dig_remeshes_only_the_box_that_it_reaches),
        cmocka_unit_test(no_triangle_of_marching_cubes_lies_in_a_face_so_a_patch_can_tell_its_cell),
        cmocka_unit_test(patches_do_not_pile_up),
        cmocka_unit_test(meshes_are_the_same_at_the_ends_of_the_coordinates),
        cmocka_unit_test(a_plug_in_is_kept_current_and_its_failure_is_told_and_outlived),
        cmocka_unit_test(options_that_make_no_sense_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
