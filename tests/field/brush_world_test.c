// A brush tape, turned into a field, as a world's generator and as an op's shape.
#include "field/tape_fixture.h"
#include "support/shapes.h"

static block expected;

static karst_world *make_world_from(const karst_brush_tape *tape, bool smooth) {
    karst_field *field;
    assert_ok(karst_brush_tape_to_field(tape, NULL, 0, &field));
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_field_generator;
    desc.parameters = karst_field_bytes(field, &desc.parameter_bytes);
    desc.workers = 0;
    desc.smooth = smooth;
    karst_world *world;
    assert_ok(karst_world_create(&desc, &world));
    karst_field_release(field);
    assert_ok(karst_world_load(world, ALL_SAMPLES, NULL));
    return world;
}

// Voxels whose material has another name than the tape's there.
static size_t count_other_materials(karst_world *world, const karst_brush_tape *tape) {
    fill_block(tape, &expected);
    karst_material *voxels = read_voxels(world, ALL_SAMPLES);
    size_t others = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const char *name = karst_brush_tape_material_name(tape, expected.materials[i]);
        karst_material_desc desc = karst_material_defaults();
        assert_ok(karst_world_get_material(world, voxels[i], &desc));
        others += strcmp(desc.name, name ? name : "air") != 0;
    }
    free(voxels);
    return others;
}

TEST(a_world_has_the_shapes_and_paint_of_the_tape_up_to_its_cursor) {
    karst_field *stamp = make_ring(1);
    for (uint64_t seed = 300; seed < 306; seed++) {
        karst_brush brushes[MOST_BRUSHES];
        karst_brush_tape *tape = random_tape(seed, stamp, brushes);
        assert_ok(karst_brush_tape_seek(tape, MOST_BRUSHES / 2));
        karst_world *world = make_world_from(tape, seed % 2);
        assert_true(count_other_materials(world, tape) <= 2); // Ties may round either way.
        assert_ok(karst_brush_tape_seek(tape, MOST_BRUSHES));
        assert_true(count_other_materials(world, tape) > 100);
        karst_world_destroy(world);
        karst_brush_tape_destroy(tape);
    }
    karst_field_release(stamp);
}

// Two balls with a fillet between them, and a blended dent in one.
static karst_brush_tape *make_figure(void) {
    karst_brush brushes[] = {karst_sphere_brush(KARST_BRUSH_ADD, 11.2, 16, 16.3, 8),
                             karst_sphere_brush(KARST_BRUSH_ADD, 22.1, 16, 16.3, 7),
                             karst_sphere_brush(KARST_BRUSH_SUBTRACT, 9, 26.2, 16, 6)};
    karst_brush_tape *tape;
    assert_ok(karst_brush_tape_create(NULL, NULL, &tape));
    for (size_t i = 0; i < COUNT_OF(brushes); i++) {
        brushes[i].blend = 4;
        assert_ok(karst_brush_tape_push(tape, &brushes[i]));
    }
    return tape;
}

static double distance_to_tape(const void *tape, place at) {
    const float offsets[] = {(float)at.x, (float)at.y, (float)at.z};
    float value;
    assert_ok(karst_brush_tape_sample(tape, BAND, int3_splat(0), offsets, 1, &value, NULL, NULL));
    return value;
}

static void assert_has_the_surface_of(karst_world *world, const karst_brush_tape *tape) {
    assert_true(surface_error(world, ALL_SAMPLES, 0, KARST_MESHER_MARCHING_CUBES, distance_to_tape,
                              tape) < 0.1);
}

TEST(a_smooth_world_follows_the_fillets_of_a_tape) {
    karst_brush_tape *tape = make_figure();
    karst_world *world = make_world_from(tape, true);
    assert_has_the_surface_of(world, tape);
    karst_world_destroy(world);
    karst_brush_tape_destroy(tape);
}

TEST(a_tape_with_no_base_is_the_shape_of_an_op) {
    karst_brush_tape *tape = make_figure();
    karst_field *field;
    assert_ok(karst_brush_tape_to_field(tape, NULL, 0, &field));
    karst_op op = karst_with_mode(karst_op_defaults(), KARST_FILL, KARST_ROCK);
    assert_ok(karst_op_set_field(&op, field, karst_voxel_corner(0, 0, 0), KARST_FIXED_ONE));
    assert_true(op.a.x > 0 && op.b.x < KARST_VOXELS(SIDE));
    karst_world *world = make_smooth_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op);
    assert_int_equal(count_other_materials(world, tape), 0);
    assert_has_the_surface_of(world, tape);
    karst_world_destroy(world);
    karst_field_release(field);
    karst_brush_tape_destroy(tape);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_world_has_the_shapes_and_paint_of_the_tape_up_to_its_cursor),
        cmocka_unit_test(a_smooth_world_follows_the_fillets_of_a_tape),
        cmocka_unit_test(a_tape_with_no_base_is_the_shape_of_an_op),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
