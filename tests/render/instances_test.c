// The game's own meshes, on both paths.
#include "rasters.h"

// A cube from -1 to 1, whose corner i has bits x, y and z.
static karst_mesh cube(void) {
    static float positions[24];
    static uint16_t indices[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    for (int i = 0; i < 24; i++) {
        positions[i] = i / 3 >> i % 3 & 1 ? 1 : -1;
    }
    karst_mesh mesh = karst_mesh_defaults();
    mesh.positions = positions;
    mesh.vertex_count = 8;
    mesh.index_type = KARST_INDEX_UINT16;
    mesh.indices = indices;
    mesh.index_count = COUNT_OF(indices);
    return mesh;
}

static karst_instance box_at(karst_renderer *renderer, karst_point middle, float x, float y,
                             float z) {
    karst_instance box = karst_instance_defaults();
    karst_mesh mesh = cube();
    assert_ok(karst_renderer_add_mesh(renderer, &mesh, &box.mesh));
    box.position = middle;
    box.axes[0][0] = x;
    box.axes[1][1] = y;
    box.axes[2][2] = z;
    return box;
}

static karst_frame_desc showing(karst_frame_desc frame, const karst_instance *instances,
                                uint32_t count) {
    frame.instances = instances;
    frame.instance_count = count;
    return frame;
}

static void assert_drawn_and_lit_with_the_world(karst_renderer *renderer) {
    karst_instance boxes[] = {box_at(renderer, karst_voxel_corner(20, 20, 0), 10, 1, 10),
                              box_at(renderer, karst_voxel_corner(-40, -8, 0), 9, 2, 9),
                              box_at(renderer, karst_voxel_corner(0, 4, 40), 4, -4, 4)};
    boxes[2].material = KARST_ORE;
    karst_frame_desc above = daylit_frame(karst_voxel_corner(20, 30, 0), 0, -90);
    memcpy(above.sun, (float[]){1, 1, 0}, sizeof above.sun);
    float sunlit_floor = light_ahead(renderer, above);
    assert_float_equal(light_ahead(renderer, showing(above, boxes, 3)), sunlit_floor,
                       0.02F * sunlit_floor);
    karst_hit top = look_ahead(renderer, showing(above, boxes, 3));
    assert_in_range(top.distance, KARST_VOXELS(8.99), KARST_VOXELS(9.01));
    assert_int_equal(top.face, KARST_FACE_POSITIVE_Y);

    above.camera.eye = karst_voxel_centre(0, 8, 0); // Over the first one's shadow.
    assert_true(light_ahead(renderer, showing(above, boxes, 3)) < sunlit_floor / 3);
    above.camera.eye = karst_voxel_centre(-40, 8, 0); // The floor hides the second.
    assert_int_equal(look_ahead(renderer, showing(above, boxes, 3)).voxel.y, -1);

    // The third is mirrored, and turned so that an edge is foremost.
    const float half = 4 / sqrtf(2);
    memcpy(boxes[2].axes[0], (float[]){half, 0, half}, sizeof boxes[2].axes[0]);
    memcpy(boxes[2].axes[2], (float[]){-half, 0, half}, sizeof boxes[2].axes[2]);
    karst_frame_desc level = daylit_frame(karst_voxel_corner(1, 4, 20), 180, 0);
    karst_hit side = look_ahead(renderer, showing(level, boxes, 3));
    assert_int_equal(side.material, KARST_ORE);
    assert_float_equal((float)side.distance / KARST_FIXED_ONE, 21 - 4 * sqrtf(2), 0.05F);
}

TEST(instances_are_drawn_and_lit_with_a_marched_world) {
    karst_world *world = make_floor();
    karst_renderer *renderer = make_renderer(world);
    assert_drawn_and_lit_with_the_world(renderer);
    destroy_both(renderer, world);
}

TEST(instances_are_drawn_and_lit_with_a_rasterised_world) {
    karst_world *world = make_floor();
    karst_renderer *renderer = make_rasteriser(world, karst_raster_defaults(), around_zero(64));
    assert_drawn_and_lit_with_the_world(renderer);
    destroy_both(renderer, world);
}

TEST(bad_meshes_and_instances_are_refused_by_name_and_room_is_reused) {
    karst_world *world = make_floor();
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.own_mesh_bytes = KARST_MIN_POOL_BYTES;
    karst_renderer *renderer = make_renderer_with(world, desc);
    karst_mesh mesh = cube();
    karst_mesh_id id, last = 0;
    mesh.vertex_count = 7;
    assert_fails(karst_renderer_add_mesh(renderer, &mesh, &id), KARST_ERROR_ARGUMENT, "only 7");
    mesh = cube();
    mesh.positions[4] = NAN;
    assert_fails(karst_renderer_add_mesh(renderer, &mesh, &id), KARST_ERROR_ARGUMENT, "vertex 1");
    mesh = cube();
    while (karst_renderer_add_mesh(renderer, &mesh, &id) == KARST_OK) {
        last = id;
    }
    assert_non_null(strstr(karst_last_error(), "own_mesh_bytes"));
    assert_int_equal(last, KARST_MIN_POOL_BYTES / (8 * 16 + 36 * 4));
    assert_ok(karst_renderer_remove_mesh(renderer, last));
    assert_fails(karst_renderer_remove_mesh(renderer, last), KARST_ERROR_NOT_FOUND, "no mesh");

    karst_instance box = karst_instance_defaults();
    box.mesh = last;
    karst_frame_desc frame = showing(daylit_frame(karst_voxel_centre(0, 9, 0), 0, 0), &box, 1);
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_NOT_FOUND, "no mesh");
    box = box_at(renderer, karst_voxel_centre(0, 9, -5), 1, 1, INFINITY);
    assert_fails(karst_render(renderer, &frame), KARST_ERROR_ARGUMENT, "instance 0: its axes");
    box.axes[2][2] = 1;
    assert_int_equal(look_ahead(renderer, frame).outcome, KARST_RAY_HIT);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_are_drawn_and_lit_with_a_marched_world),
        cmocka_unit_test(instances_are_drawn_and_lit_with_a_rasterised_world),
        cmocka_unit_test(bad_meshes_and_instances_are_refused_by_name_and_room_is_reused),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
