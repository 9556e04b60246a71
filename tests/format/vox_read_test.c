// Reading MagicaVoxel files that are made here, byte by byte.
#include "format/vox_builder.h"
#include "support/allocator.h"

#include <math.h>

static const karst_int3 one = {1, 1, 1}, zero = {0, 0, 0};

static vox_file file;
static karst_vox_info info;

static karst_prefab *read_frame(uint32_t frame) {
    karst_vox_desc desc = karst_vox_defaults();
    desc.frame = frame;
    info.size = sizeof info;
    karst_prefab *prefab;
    assert_ok(karst_vox_parse(file.bytes, file.size, "made.vox", &desc, &prefab, &info));
    return prefab;
}

// The file must hold one voxel, at a cell in its own axes.
static void assert_only_voxel(uint32_t frame, karst_int3 cell, karst_material index) {
    karst_prefab *prefab = read_frame(frame);
    karst_int3 voxel = {cell.x, cell.z, -cell.y - 1};
    assert_same_box(karst_prefab_bounds(prefab), box_cube(voxel, 1));
    assert_int_equal(karst_prefab_get(prefab, voxel), index);
    karst_prefab_release(prefab);
}

static karst_result try_reading(size_t size, const karst_allocator *allocator) {
    karst_vox_desc desc = karst_vox_defaults();
    desc.allocator = allocator;
    void *copy = memcpy(malloc(MAX(size, 1)), file.bytes, size);
    karst_prefab *prefab;
    karst_result result = karst_vox_parse(copy, size, "made.vox", &desc, &prefab, NULL);
    assert_true((result == KARST_OK) == (prefab != NULL));
    karst_prefab_release(prefab);
    free(copy);
    return result;
}

#define assert_refused(result, words) assert_fails(try_reading(file.size, NULL), result, words)

// The format's own account of the bits, on a point.
static void rotate(int bits, double point[3], const double shift[3]) {
    const int columns[3] = {bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
    const double before[3] = {point[0], point[1], point[2]};
    for (int row = 0; row < 3; row++) {
        point[row] = (bits >> (4 + row) & 1 ? -1 : 1) * before[columns[row]] + shift[row];
    }
}

static bool is_rotation(int bits) {
    return (bits & 3) != 3 && (bits >> 2 & 3) != 3 && (bits & 3) != (bits >> 2 & 3);
}

TEST(every_pair_of_the_48_orientations_places_a_voxel_by_the_rule) {
    for (int pair = 0; pair < 128 * 128; pair++) {
        int outer = pair / 128, inner = pair % 128;
        if (!is_rotation(outer) || !is_rotation(inner)) {
            continue;
        }
        char text[40];
        start_file(&file);
        add_model(&file, (karst_int3){3, 256, 8}, (karst_int3){2, 255, 1}, 9);
        (void)snprintf(text, sizeof text, "_r=%d,_t=-70 5 300", outer);
        add_transform(&file, 0, "", 7, -1, text);
        (void)snprintf(text, sizeof text, "_t=1 -20 3,_r=%d", inner);
        add_transform(&file, 7, "_name=inner", 2, 0, text);
        add_shape(&file, 2, 0);
        double point[3] = {2.5 - 1, 255.5 - 128, 1.5 - 4};
        rotate(inner, point, (double[]){1, -20, 3});
        rotate(outer, point, (double[]){-70, 5, 300});
        assert_only_voxel(0,
                          (karst_int3){(int32_t)floor(point[0]), (int32_t)floor(point[1]),
                                       (int32_t)floor(point[2])},
                          9);
    }
}

// An empty model, an unknown chunk, a hidden group, a hidden layer, and one voxel that shows.
static void make_scene(void) {
    start_file(&file);
    add_chunk(&file, "SIZE");
    ADD(&file, 0, 4, 4);
    add_chunk(&file, "XYZI");
    ADD(&file, 0);
    add_chunk(&file, "WHAT");
    ADD(&file, 1, 2, 3);
    add_model(&file, one, zero, 200);
    add_transform(&file, 0, "", 1, -1, "");
    add_chunk(&file, "nGRP");
    ADD(&file, 1, 0, 3, 2, 3, 4);
    add_transform(&file, 2, "_hidden=1", 5, 0, "_t=9 9 9");
    add_transform(&file, 3, "", 7, 6, "_t=8 8 8");
    add_transform(&file, 4, "_hidden=0", 7, 0, "_t=1 2 3");
    add_pair(&file, 5, 6, 6);
    add_transform(&file, 6, "", 7, 0, "");
    add_shape(&file, 7, 1);
    add_chunk(&file, "LAYR");
    ADD(&file, 6);
    add_dictionary(&file, "_hidden=1");
    add_chunk(&file, "MATL");
    ADD(&file, 200);
    add_dictionary(&file, "_type=_emit,_emit=0.5,_flux=2");
}

TEST(what_is_hidden_is_counted_but_placed_only_if_asked_for) {
    make_scene();
    assert_only_voxel(0, (karst_int3){1, 2, 3}, 200);
    assert_int_equal(info.models, 2);
    assert_int_equal(info.instances, 4);
    assert_int_equal(info.visible_instances, 1);
    karst_vox_desc desc = karst_vox_defaults();
    desc.shows_hidden = true;
    karst_prefab *prefab;
    assert_ok(karst_vox_parse(file.bytes, file.size, "made.vox", &desc, &prefab, NULL));
    assert_same_box(karst_prefab_bounds(prefab), ((karst_box){{1, 3, -10}, {10, 10, -2}}));
    karst_prefab_release(prefab);
}

TEST(a_frame_shows_the_last_key_before_it_or_else_the_first) {
    start_file(&file);
    add_chunk(&file, "PACK");
    ADD(&file, 2);
    add_model(&file, one, zero, 1);
    add_model(&file, one, zero, 2);
    assert_only_voxel(0, zero, 1);
    assert_only_voxel(5, zero, 2);
    assert_int_equal(info.frames, 2);

    add_chunk(&file, "nTRN");
    ADD(&file, 0, 0, 1, -1, -1, 3);
    add_dictionary(&file, "_f=8,_t=8 0 0");
    add_dictionary(&file, "_f=2,_t=2 0 0");
    add_dictionary(&file, "_f=5,_t=5 0 0");
    add_chunk(&file, "nSHP");
    ADD(&file, 1, 0, 2, 1, 0, 0);
    add_dictionary(&file, "_f=6");
    const int32_t shifts[] = {2, 2, 2, 2, 2, 5, 5, 5, 8, 8};
    for (uint32_t frame = 0; frame < COUNT_OF(shifts); frame++) {
        assert_only_voxel(frame, (karst_int3){shifts[frame], 0, 0}, frame < 6 ? 2 : 1);
    }
    assert_int_equal(info.frames, 9);
}

static void assert_material(int32_t index, const char *dictionary, const char *name) {
    start_file(&file);
    add_model(&file, one, zero, index);
    add_chunk(&file, "MATL");
    ADD(&file, index);
    add_dictionary(&file, dictionary);
    karst_prefab *prefab = read_frame(0);
    assert_string_equal(material_at(prefab, (karst_int3){0, 0, -1}).name, name);
    karst_prefab_release(prefab);
}

TEST(the_default_palette_is_a_cube_and_four_ramps) {
    assert_material(1, "", "rgb-ffffff");
    assert_material(2, "", "rgb-ffffcc");
    assert_material(37, "", "rgb-ccffff");
    assert_material(215, "", "rgb-000033");
    assert_material(216, "", "rgb-ee0000");
    assert_material(228, "", "rgb-00bb00");
    assert_material(236, "", "rgb-0000ee");
    assert_material(245, "", "rgb-000011");
    assert_material(255, "", "rgb-111111");
}

TEST(a_material_takes_only_the_properties_of_its_type) {
    assert_material(1, "_type=_diffuse,_rough=0.1,_emit=1,_alpha=1", "rgb-ffffff");
    assert_material(1, "_type=_metal,_rough=0.25,_emit=1", "rgb-ffffff-rough64");
    assert_material(1, "_type=_glass,_trans=0.5,_rough=0", "rgb-ffffff-alpha127-rough0");
    assert_material(1, "_type=_glass,_weight=1,_rough=oops", "rgb-ffffff-alpha24-rough25");
    assert_material(1, "_type=_emit,_emit=0.5,_flux=2", "rgb-ffffff-glow1024");
    assert_material(1, "_type=_emit,_weight=1e9,_flux=1e9", "rgb-ffffff-glow8192");

    start_file(&file);
    add_model(&file, one, zero, 1);
    add_chunk(&file, "MATT");
    ADD(&file, 1, 2, 0x3F000000, 3, 0, 0x3E800000); // Glass, 0.5, plastic 0 and roughness 0.25.
    karst_prefab *prefab = read_frame(0);
    karst_material_desc glass = material_at(prefab, (karst_int3){0, 0, -1});
    assert_true(glass.opacity == KARST_TRANSLUCENT && glass.colour[3] == 127);
    assert_true(glass.roughness == 0.25F);
    karst_prefab_release(prefab);
}

TEST(a_file_that_is_cut_anywhere_is_refused) {
    make_scene();
    for (size_t size = 0; size < file.size; size++) {
        assert_fails(try_reading(size, NULL), KARST_ERROR_FORMAT, size ? "cut short" : "empty");
    }
}

TEST(each_lie_is_named) {
    start_file(&file);
    add_model(&file, (karst_int3){4, 4, 4}, (karst_int3){1, 4, 1}, 1);
    assert_refused(KARST_ERROR_FORMAT, "made.vox: the XYZI chunk at byte 44: a voxel with y = 4");
    file.bytes[file.chunk + 3] = 0x7F;
    assert_refused(KARST_ERROR_FORMAT, "has room for 1");
    file.bytes[16] = 24;
    assert_refused(KARST_ERROR_FORMAT, "leaves out the last 20 bytes");
    file.bytes[5] = 1;
    assert_refused(KARST_ERROR_UNSUPPORTED, "version 406");

    const char *const frames[][2] = {{"_r=0", "rotation"},
                                     {"_t=1 2", "translation"},
                                     {"_t=1 2 99999999999", "translation"},
                                     {"_f=-1", "keyframe"},
                                     {"", "needs node 1"}};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        start_file(&file);
        add_transform(&file, 0, "", 1, -1, frames[i][0]);
        assert_refused(KARST_ERROR_FORMAT, frames[i][1]);
    }
    add_shape(&file, 1, 0);
    assert_refused(KARST_ERROR_FORMAT, "shows model 0, and the file has 0");
    add_shape(&file, 1, 0);
    assert_refused(KARST_ERROR_FORMAT, "has the id 1 too");

    start_file(&file);
    add_model(&file, one, zero, 1);
    add_transform(&file, 0, "", 1, -1, "_t=1073741824 0 0");
    add_shape(&file, 1, 0);
    assert_refused(KARST_ERROR_LIMIT, "coordinate limit");
}

TEST(other_formats_of_the_same_name_are_told_apart) {
    file = (vox_file){"\x08\x80\x91\x7F sound samples", 18, 0};
    assert_refused(KARST_ERROR_FORMAT, "Dialogic");
    file = (vox_file){"\2\0\0\0\3\0\0\0\4", 12 + 24 + 768, 0};
    assert_refused(KARST_ERROR_FORMAT, "SLAB6");
}

// Each level doubles the instances. With `spreads`, it also moves one half far from the other.
static void make_doubling(int32_t levels, bool spreads) {
    start_file(&file);
    add_model(&file, one, zero, 1);
    for (int32_t level = 0; level < levels; level++) {
        char text[40];
        (void)snprintf(text, sizeof text, "_t=%d 0 0", spreads ? 64 << level : 0);
        add_pair(&file, 2 * level, 2 * level + 1, 2 * level + 2);
        add_transform(&file, 2 * level + 1, "", 2 * level + 2, -1, text);
    }
    add_shape(&file, 2 * levels, 0);
}

TEST(a_graph_that_loops_or_explodes_is_refused) {
    start_file(&file);
    add_transform(&file, 0, "", 1, -1, "");
    add_pair(&file, 1, 0, 0);
    assert_refused(KARST_ERROR_FORMAT, "cycle through node 0");
    make_doubling(10, true);
    karst_prefab_release(read_frame(0));
    assert_int_equal(info.instances, 1024);
    make_doubling(100, false);
    assert_refused(KARST_ERROR_LIMIT, "unfolds to more than");
    make_doubling(14, true);
    assert_refused(KARST_ERROR_LIMIT, "spread over more than");
    make_doubling(200, false);
    assert_refused(KARST_ERROR_LIMIT, "nodes deep");
}

TEST(damaged_bytes_give_a_prefab_or_a_refusal) {
    uint64_t random = 1;
    int read = 0;
    for (int round = 0; round < 4000; round++) {
        make_scene();
        for (int hits = 1 + round % 3; hits > 0; hits--) {
            uint64_t dice = random_next(&random);
            file.bytes[dice % file.size] = (uint8_t)(dice >> 32 & (dice >> 63 ? 255 : 7));
        }
        karst_result result = try_reading(file.size, NULL);
        assert_int_not_equal(result, KARST_ERROR_MEMORY);
        read += result == KARST_OK;
    }
    assert_in_range(read, 100, 3900);
}

TEST(a_failed_allocation_leaves_nothing_behind) {
    make_scene();
    test_allocator counter = {0};
    karst_allocator allocator = test_allocator_hooks(&counter);
    for (int64_t turn = 1, failed = true; failed; turn++) {
        test_allocator_fail_at(&counter, turn);
        karst_result result = try_reading(file.size, &allocator);
        failed = test_allocator_disarm(&counter);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        assert_int_equal(counter_get(&counter.bytes), 0);
    }
}

TEST(the_air_between_far_models_is_known_to_be_empty_at_every_level) {
    start_file(&file);
    add_model(&file, int3_splat(1), int3_splat(0), 1);
    add_pair(&file, 0, 1, 2);
    add_shape(&file, 1, 0);
    add_transform(&file, 2, "", 1, -1, "_t=500000000 -500000000 500000000");
    karst_prefab *prefab;
    assert_ok(karst_vox_parse(file.bytes, file.size, "far.vox", NULL, &prefab, NULL));
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level++) {
        for (int32_t x = 0; x < 2; x++) {
            karst_box cells = box_cube((karst_int3){64 * x, 0, -64}, 64);
            karst_generate_request request = {sizeof request, prefab, 0, level, .cells = cells};
            karst_material material;
            assert_int_equal(karst_prefab_generator.is_uniform(&request, &material), x != 0);
        }
    }
    karst_prefab_release(prefab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pair_of_the_48_orientations_places_a_voxel_by_the_rule),
        cmocka_unit_test(what_is_hidden_is_counted_but_placed_only_if_asked_for),
        cmocka_unit_test(a_frame_shows_the_last_key_before_it_or_else_the_first),
        cmocka_unit_test(the_default_palette_is_a_cube_and_four_ramps),
        cmocka_unit_test(a_material_takes_only_the_properties_of_its_type),
        cmocka_unit_test(a_file_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(each_lie_is_named),
        cmocka_unit_test(other_formats_of_the_same_name_are_told_apart),
        cmocka_unit_test(a_graph_that_loops_or_explodes_is_refused),
        cmocka_unit_test(damaged_bytes_give_a_prefab_or_a_refusal),
        cmocka_unit_test(a_failed_allocation_leaves_nothing_behind),
        cmocka_unit_test(the_air_between_far_models_is_known_to_be_empty_at_every_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
