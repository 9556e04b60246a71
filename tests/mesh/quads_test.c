// Packed quads from arrays and from chunks, against a model that looks at one cell at a time.
#include "blocky_fixture.h"
#include "mesh/chunk_quads.h"
#include "mesh/tile.h"
#include "support/blocky_scenes.h"

enum { STONE = 1, GLASS = 4, WATER = 5, LEAVES = 6 };

static const uint8_t opacities[] = {
    [GLASS] = KARST_TRANSLUCENT, [WATER] = KARST_TRANSLUCENT, [LEAVES] = KARST_CUTOUT};

// A random block has the first few of these.
static const karst_material mixture[] = {3, 1, 2, GLASS, LEAVES, WATER, 200, 0x8100, 0xFFFF};

static karst_blocky_desc table_desc(void) {
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.material_count = COUNT_OF(opacities);
    desc.opacities = opacities;
    return desc;
}

static karst_blocky_desc random_desc(uint64_t *seed) {
    karst_blocky_desc desc = table_desc();
    desc.mesher = random_next(seed) % 6 == 0 ? KARST_MESHER_CULLED : KARST_MESHER_GREEDY;
    desc.ambient_occlusion = random_next(seed) % 2;
    desc.section = random_next(seed) % 3 == 0 ? 1 << random_between(seed, 1, 5) : 64;
    if (random_next(seed) % 4 == 0) {
        desc.transition = (karst_face)random_between(seed, 0, 5);
    }
    return desc;
}

static size_t quad_count(const grid *block, const karst_blocky_desc *desc) {
    karst_samples samples = grid_samples(block);
    karst_quads quads = quads_of(&samples, desc);
    assert_int_equal(count_wrong_faces(block, block->inner, desc, &quads), 0);
    size_t count = quads.count;
    quads_destroy(&quads);
    return count;
}

static void assert_same_quads(const karst_quads *a, const karst_quads *b) {
    assert_int_equal(a->count, b->count);
    assert_memory_equal(a->quads, b->quads, a->count * sizeof *a->quads);
}

TEST(the_scenes_have_their_known_faces_and_few_quads) {
    for (size_t i = 0; i < COUNT_OF(blocky_scenes); i++) {
        grid block = grid_create(int3_splat(SCENE_CELLS), 1);
        FOR_EACH_IN_BOX (at, block.box) {
            grid_set(&block, at, blocky_scenes[i].material(int3_add(at, int3_splat(1))));
        }
        karst_blocky_desc desc = karst_blocky_defaults();
        assert_true(quad_count(&block, &desc) * 100 <= blocky_scenes[i].peer_quads * 102);
        desc.mesher = KARST_MESHER_CULLED;
        assert_int_equal(quad_count(&block, &desc), blocky_scenes[i].faces);
        grid_destroy(&block);
    }
}

TEST(quads_cover_exactly_the_visible_faces_of_random_blocks) {
    static const int32_t lengths[] = {1, 2, 5, 9, 17, 30, 31, 32, 33, 63, 64, 65, 70, 129, 256};
    uint64_t seed = 1;
    for (size_t round = 0; round < 90; round++) {
        int32_t size[3];
        size[round % 3] = lengths[round / 3 % COUNT_OF(lengths)];
        size[(round + 1) % 3] = lengths[random_next(&seed) % (COUNT_OF(lengths) - 2)];
        size[(round + 2) % 3] = lengths[random_next(&seed) % 4];
        grid block =
            grid_create((karst_int3){size[0], size[1], size[2]}, random_between(&seed, 0, 2));
        grid_scatter(&block, &seed, mixture, 1 + random_next(&seed) % COUNT_OF(mixture));
        karst_blocky_desc desc = random_desc(&seed);
        quad_count(&block, &desc);
        grid_destroy(&block);
    }
}

TEST(the_model_finds_planted_faults) {
    grid block = grid_create((karst_int3){2, 1, 1}, 0);
    block.materials[0] = block.materials[1] = STONE;
    karst_samples samples = grid_samples(&block);
    karst_blocky_desc desc = table_desc();
    karst_quads quads = quads_of(&samples, &desc);
    quads.count--; // The end at -x.
    assert_int_equal(count_wrong_faces(&block, block.inner, &desc, &quads), 1);
    quads.quads[0].material = GLASS; // A long side.
    assert_int_equal(count_wrong_faces(&block, block.inner, &desc, &quads), 3);
    quads.quads[1].occlusion = 1;
    assert_int_equal(count_wrong_faces(&block, block.inner, &desc, &quads), 5);
    quads_destroy(&quads);
    grid_destroy(&block);
}

TEST(culling_follows_the_opacity_class) {
    static const struct {
        karst_material first, second;
        size_t faces_between;
    } pairs[] = {{STONE, 2, 0},     {STONE, GLASS, 1},   {STONE, LEAVES, 1}, {GLASS, GLASS, 0},
                 {GLASS, WATER, 2}, {LEAVES, LEAVES, 2}, {LEAVES, GLASS, 2}};
    grid block = grid_create((karst_int3){1, 2, 1}, 0);
    karst_blocky_desc desc = table_desc();
    desc.mesher = KARST_MESHER_CULLED;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        block.materials[0] = pairs[i].first;
        block.materials[1] = pairs[i].second;
        assert_int_equal(quad_count(&block, &desc), 10 + pairs[i].faces_between);
    }
    grid_destroy(&block);
}

TEST(a_cube_is_six_quads_for_each_section_on_its_sides_and_none_when_buried) {
    karst_blocky_desc desc = table_desc();
    for (int32_t padding = 0; padding <= 1; padding++) {
        grid block = grid_create(int3_splat(64), padding);
        assert_int_equal(quad_count(&block, &desc), 0);
        FOR_EACH_IN_BOX (at, block.box) {
            grid_set(&block, at, WATER);
        }
        desc.section = 64;
        desc.ambient_occlusion = true;
        assert_int_equal(quad_count(&block, &desc), padding ? 0 : 6);
        desc.section = 16;
        assert_int_equal(quad_count(&block, &desc), padding ? 0 : 6 * 16);
        grid_destroy(&block);
    }
}

TEST(width_and_strides_do_not_change_the_quads) {
    uint64_t seed = 2;
    grid block = grid_create((karst_int3){67, 35, 6}, 1);
    grid_scatter(&block, &seed, mixture, 7);
    karst_blocky_desc desc = table_desc();
    desc.ambient_occlusion = true;
    karst_samples samples = grid_samples(&block);
    karst_quads expected = quads_of(&samples, &desc);
    // Packed bytes; z fastest; x backwards with gaps; and 16 bits at odd addresses.
    static const ptrdiff_t strides[][3] = {
        {1, 69, 2553}, {296, 8, 1}, {-3, 1656, 207}, {2, 139, -5143}};
    enum { MIDDLE = 70000 };
    uint8_t *bytes = calloc(2, MIDDLE);
    assert_non_null(bytes);
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        samples.materials.data = bytes + MIDDLE;
        samples.materials.type = i == 3 ? KARST_SAMPLE_UINT16 : KARST_SAMPLE_UINT8;
        memcpy(samples.materials.strides, strides[i], sizeof strides[i]);
        FOR_EACH_IN_BOX (at, block.box) {
            memcpy((char *)sample_address(&samples.materials, at.x + 1, at.y + 1, at.z + 1),
                   &block.materials[box_index(block.box, at)],
                   sample_width(samples.materials.type));
        }
        karst_quads quads = quads_of(&samples, &desc);
        assert_same_quads(&quads, &expected);
        quads_destroy(&quads);
    }
    free(bytes);
    quads_destroy(&expected);
    grid_destroy(&block);
}

typedef struct neighbourhood {
    karst_heap heap;
    const karst_chunk *chunks[NEIGHBOURHOOD_CHUNKS];
} neighbourhood;

static void store_cells(neighbourhood *around, const grid *block) {
    karst_writer *writer;
    karst_heap_init(&around->heap, NULL);
    assert_ok(karst_writer_create(&around->heap, &writer));
    karst_box places = box_cube(int3_splat(-1), 3);
    FOR_EACH_IN_BOX (at, places) {
        karst_chunk *chunk;
        assert_ok(
            chunk_from_voxels(writer, block->materials, block->box, int3_scale(at, 64), &chunk));
        around->chunks[box_index(places, at)] = chunk;
    }
    karst_writer_destroy(writer);
}

static void release_chunks(neighbourhood *around) {
    for (size_t i = 0; i < NEIGHBOURHOOD_CHUNKS; i++) {
        karst_chunk_release(around->chunks[i]);
    }
}

static karst_box random_box(uint64_t *seed) {
    int32_t ends[3][2];
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = random_between(seed, -12, 63);
        int32_t high = MAX(low, 0) + random_between(seed, 1, 30);
        ends[axis][0] = MAX(low, 0);
        ends[axis][1] = MIN(high, 64);
    }
    return (karst_box){{ends[0][0], ends[1][0], ends[2][0]}, {ends[0][1], ends[1][1], ends[2][1]}};
}

TEST(chunks_mesh_as_arrays_do_and_so_does_any_box_of_them) {
    uint64_t seed = 3;
    karst_quads quads = quads_create(200000);
    for (size_t count = 1; count <= COUNT_OF(mixture); count += 2) {
        grid block = grid_create(int3_splat(64), 1);
        grid_scatter(&block, &seed, mixture, count);
        neighbourhood around;
        store_cells(&around, &block);
        karst_blocky_desc desc = table_desc();
        desc.ambient_occlusion = true;
        karst_samples samples = grid_samples(&block);
        karst_quads expected = quads_of(&samples, &desc);
        assert_ok(karst_mesh_chunk_quads(around.chunks, block.inner, &desc, &quads));
        assert_same_quads(&quads, &expected);
        assert_int_equal(count_wrong_faces(&block, block.inner, &desc, &quads), 0);
        for (size_t i = 1; i < quads.count; i++) {
            assert_true(karst_quad_face(quads.quads[i]) <= karst_quad_face(quads.quads[i - 1]));
        }
        for (int round = 0; round < 40; round++) {
            karst_box box = random_box(&seed);
            desc = random_desc(&seed);
            assert_ok(karst_mesh_chunk_quads(around.chunks, box, &desc, &quads));
            assert_int_equal(count_wrong_faces(&block, box, &desc, &quads), 0);
        }
        quads_destroy(&expected);
        release_chunks(&around);
        grid_destroy(&block);
    }
    quads_destroy(&quads);
}

TEST(cells_on_a_chunks_edges_and_corners_are_shaded_by_the_chunks_beyond) {
    uint64_t seed = 4;
    karst_quads quads = quads_create(200000);
    karst_blocky_desc desc = table_desc();
    desc.ambient_occlusion = true;
    for (int round = 0; round < 6; round++) {
        grid block = grid_create(int3_splat(64), 1);
        FOR_EACH_IN_BOX (at, block.box) {
            int near_sides =
                (at.x < 2 || at.x > 61) + (at.y < 2 || at.y > 61) + (at.z < 2 || at.z > 61);
            if (near_sides >= 2 && random_next(&seed) % 2) {
                grid_set(&block, at, mixture[random_next(&seed) % (round % 2 ? 6 : 2)]);
            }
        }
        neighbourhood around;
        store_cells(&around, &block);
        assert_ok(karst_mesh_chunk_quads(around.chunks, block.inner, &desc, &quads));
        assert_int_equal(quad_count(&block, &desc), quads.count);
        assert_int_equal(count_wrong_faces(&block, block.inner, &desc, &quads), 0);
        release_chunks(&around);
        grid_destroy(&block);
    }
    quads_destroy(&quads);
}

TEST(a_uniform_chunk_shows_a_side_only_to_a_missing_or_clear_neighbour) {
    neighbourhood around;
    karst_heap_init(&around.heap, NULL);
    karst_chunk *stone = karst_chunk_uniform(&around.heap, STONE);
    karst_chunk *glass = karst_chunk_uniform(&around.heap, GLASS);
    karst_blocky_desc desc = table_desc();
    karst_quads quads = quads_create(1);
    static const size_t beyond[] = {12, 14, 10, 16, 4, 22, 0};
    for (size_t face = 0; face <= KARST_FACE_NONE; face++) {
        for (size_t i = 0; i < NEIGHBOURHOOD_CHUNKS; i++) {
            around.chunks[i] = stone;
        }
        around.chunks[beyond[face]] = face % 3 ? glass : NULL;
        assert_ok(karst_mesh_chunk_quads(around.chunks, box_everywhere(), &desc, &quads));
        assert_int_equal(quads.count, face != KARST_FACE_NONE);
        assert_true(quads.count == 0 || quads.quads[0].shape == (face << 12 | 0xFFF));
    }
    quads_destroy(&quads);
    karst_chunk_release(glass);
    karst_chunk_release(stone);
}

TEST(the_tuned_kernels_give_the_quads_of_the_reference) {
    uint64_t seed = 5;
    for (size_t count = 1; count <= COUNT_OF(mixture); count++) {
        grid block = grid_create(int3_splat(64), 1);
        grid_scatter(&block, &seed, mixture, count);
        karst_samples samples = grid_samples(&block);
        karst_blocky_desc desc = table_desc();
        desc.ambient_occlusion = count % 2;
        karst_quads tuned = quads_of(&samples, &desc);
        karst_quads plain = quads_create(tuned.count);

        karst_block opened;
        karst_quad_sink sink = {.quads = plain.quads, .capacity = plain.capacity};
        karst_tile tile = {.desc = &desc, .sink = &sink, .high = {64, 64, 64}};
        const int32_t first[3] = {1, 1, 1};
        assert_ok(karst_blocky_open_block(&opened, &samples));
        assert_ok(karst_blocky_scratch(plain.scratch, plain.scratch_size, &tile.scratch));
        assert_true(
            karst_tile_plan(&tile, karst_tile_reference.survey_samples(&tile, &opened, first)));
        karst_tile_reference.load_samples(&tile, &opened, first);
        karst_tile_reference.mesh(&tile);
        plain.count = sink.count;
        assert_same_quads(&plain, &tuned);
        quads_destroy(&plain);
        quads_destroy(&tuned);
        grid_destroy(&block);
    }
}

TEST(bad_blocks_and_buffers_are_refused_by_name) {
    grid block = grid_create((karst_int3){257, 1, 1}, 0);
    block.materials[0] = STONE;
    karst_samples samples = grid_samples(&block);
    karst_blocky_desc desc = table_desc();
    karst_quads quads = quads_create(5);
    assert_fails(karst_mesh_quads(&samples, &desc, &quads), KARST_ERROR_LIMIT, "reach only 256");
    samples.dimensions.x = 256;
    assert_fails(karst_mesh_quads(&samples, &desc, &quads), KARST_ERROR_LIMIT, "room for 6 quads");
    assert_int_equal(quads.count, 6);
    karst_quads bad = quads;
    bad.scratch_size--;
    assert_fails(karst_mesh_quads(&samples, &desc, &bad), KARST_ERROR_ARGUMENT, "scratch");
    assert_int_equal(bad.count, 0);
    bad.quads = NULL;
    assert_fails(karst_mesh_quads(&samples, &desc, &bad), KARST_ERROR_ARGUMENT, "no `quads`");
    assert_fails(karst_mesh_quads(&samples, &desc, NULL), KARST_ERROR_ARGUMENT, "karst_quads");
    assert_fails(karst_mesh_quads(&samples, NULL, &quads), KARST_ERROR_LIMIT, "room for 6 quads");
    samples.padding = 1;
    assert_fails(karst_mesh_quads(&samples, &desc, &quads), KARST_ERROR_ARGUMENT, "too small");
    samples.padding = 0;
    samples.distances.data = samples.materials.data;
    samples.materials.data = NULL;
    assert_fails(karst_mesh_quads(&samples, &desc, &quads), KARST_ERROR_ARGUMENT,
                 "needs materials");
    quads_destroy(&quads);
    grid_destroy(&block);
}

static void assert_refused(karst_blocky_desc desc, const char *words) {
    karst_mesh mesh = karst_mesh_defaults();
    assert_fails(karst_mesh_from_quads(NULL, 0, 0, &desc, &mesh), KARST_ERROR_ARGUMENT, words);
}

TEST(bad_options_are_refused_by_name) {
    karst_blocky_desc desc = table_desc();
    desc.opacities = (const uint8_t[COUNT_OF(opacities)]){[2] = 3};
    assert_refused(desc, "material 2 has opacity 3");
    desc = table_desc();
    desc.mesher = KARST_MESHER_TEXTURED;
    desc.tiles = (const uint16_t[6 * COUNT_OF(opacities)]){[8] = 256};
    assert_refused(desc, "material 1 has tile 256");
    desc.atlas_rows = 0;
    assert_refused(desc, "16 by 0 tiles");
    desc.section = 24;
    assert_refused(desc, "power of two");
    desc.transition = (karst_face)7;
    assert_refused(desc, "no face 7");
    desc.mesher = KARST_MESHER_MARCHING_CUBES;
    assert_refused(desc, "no blocky mesher 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scenes_have_their_known_faces_and_few_quads),
        cmocka_unit_test(quads_cover_exactly_the_visible_faces_of_random_blocks),
        cmocka_unit_test(the_model_finds_planted_faults),
        cmocka_unit_test(culling_follows_the_opacity_class),
        cmocka_unit_test(a_cube_is_six_quads_for_each_section_on_its_sides_and_none_when_buried),
        cmocka_unit_test(width_and_strides_do_not_change_the_quads),
        cmocka_unit_test(chunks_mesh_as_arrays_do_and_so_does_any_box_of_them),
        cmocka_unit_test(cells_on_a_chunks_edges_and_corners_are_shaded_by_the_chunks_beyond),
        cmocka_unit_test(a_uniform_chunk_shows_a_side_only_to_a_missing_or_clear_neighbour),
        cmocka_unit_test(the_tuned_kernels_give_the_quads_of_the_reference),
        cmocka_unit_test(bad_blocks_and_buffers_are_refused_by_name),
        cmocka_unit_test(bad_options_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
