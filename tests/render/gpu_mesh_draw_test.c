// Drawing GPU meshes, indirectly and through mesh shaders, against a sphere's true depths.
// With --mesh-shaders the device must have them.
#include "rasters.h"

#include <karst/gpu_mesh.h>

#define RADIUS 13.0
#define CELL 0.5

enum { SAMPLES = 57, DISTANCE = 30 };

static karst_world *world;
static karst_renderer *renderer;
static bool needs_mesh_shaders;

static karst_gpu_mesh_desc desc_of(bool mesh_shaders) {
    karst_gpu_mesh_desc desc = karst_gpu_mesh_defaults();
    desc.samples = (karst_int3){SAMPLES, SAMPLES, SAMPLES};
    desc.mesh_shaders = mesh_shaders;
    return desc;
}

// It has more triangles than a row of meshlets.
static void make_ball(karst_gpu_mesh *mesh, double radius) {
    karst_brush_tape *tape;
    assert_ok(karst_brush_tape_create(NULL, NULL, &tape));
    const double middle = SAMPLES * CELL / 2;
    karst_brush ball = karst_sphere_brush(KARST_BRUSH_ADD, middle, middle, middle, radius);
    ball.material = "crystal";
    assert_ok(karst_brush_tape_push(tape, &ball));
    karst_field_cells cells = karst_brush_tape_cells(tape, CELL);
    assert_ok(karst_gpu_mesh_update(mesh, &cells));
    karst_brush_tape_destroy(tape);
}

// From the origin, with the ball's centre DISTANCE voxels along -z.
static picture photograph(const karst_gpu_mesh *mesh) {
    const double half = SAMPLES * CELL / 2;
    karst_instance instance = karst_instance_defaults();
    instance.gpu_mesh = mesh;
    instance.position =
        (karst_point){KARST_VOXELS(-half), KARST_VOXELS(-half), KARST_VOXELS(-half - DISTANCE)};
    instance.axes[0][0] = instance.axes[1][1] = instance.axes[2][2] = CELL;
    karst_frame_desc frame = frame_from((karst_point){0}, 0, 0);
    frame.instances = &instance;
    frame.instance_count = 1;
    return take_picture(renderer, frame);
}

// Counts the pixels that show no ball of that radius where there is one, or the other way round.
static size_t count_faults(picture taken, double radius) {
    size_t faults = 0;
    double step = 2 * tan(RADIANS(35)) / PICTURE_HEIGHT;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        size_t row = i / PICTURE_WIDTH;
        double angle = atan(step * hypot((double)(i % PICTURE_WIDTH) + 0.5 - PICTURE_WIDTH / 2.0,
                                         (double)row + 0.5 - PICTURE_HEIGHT / 2.0));
        double miss = DISTANCE * sin(angle);
        if (miss < radius - 0.3) {
            double depth = DISTANCE * cos(angle) - sqrt(radius * radius - miss * miss);
            faults +=
                !(fabs(taken.depth[i] - depth) < 0.1) || taken.hits[i].material != KARST_CRYSTAL;
        } else if (miss > radius) {
            faults += isfinite(taken.depth[i]);
        }
    }
    return faults;
}

static void assert_draws_balls(bool mesh_shaders) {
    karst_gpu_mesh_desc desc = desc_of(mesh_shaders);
    karst_gpu_mesh *mesh;
    assert_ok(karst_gpu_mesh_create(renderer, &desc, &mesh));
    for (int step = 0; step < 3; step++) {
        double radius = step == 0 ? -1 : RADIUS / step; // It starts empty.
        if (step > 0) {
            make_ball(mesh, radius);
        }
        picture taken = photograph(mesh);
        assert_int_equal(count_faults(taken, radius), 0);
        assert_true(count_faults(taken, RADIUS - 0.5) > 100);
        free_picture(taken);
    }
    karst_gpu_mesh_destroy(mesh);
    karst_hit hit;
    assert_ok(karst_renderer_pick(renderer, 50, 29, &hit)); // It may draw the frame again.
}

TEST(an_indirect_draw_shows_each_update) {
    assert_draws_balls(false);
}

TEST(mesh_shaders_show_the_same_or_are_refused) {
    if (needs_mesh_shaders || karst_renderer_has_mesh_shaders(renderer)) {
        assert_draws_balls(true);
        return;
    }
    karst_gpu_mesh_desc desc = desc_of(true);
    karst_gpu_mesh *mesh;
    assert_fails(karst_gpu_mesh_create(renderer, &desc, &mesh), KARST_ERROR_UNSUPPORTED,
                 "has no mesh shaders");
    assert_null(mesh);
}

TEST(a_full_mesh_draws_only_what_fits) {
    for (int lacks_vertices = 0; lacks_vertices < 2; lacks_vertices++) {
        karst_gpu_mesh_desc desc = desc_of(karst_renderer_has_mesh_shaders(renderer));
        *(lacks_vertices ? &desc.vertex_capacity : &desc.triangle_capacity) = 9001;
        karst_gpu_mesh *mesh;
        assert_ok(karst_gpu_mesh_create(renderer, &desc, &mesh));
        make_ball(mesh, RADIUS);
        picture taken = photograph(mesh);
        size_t shown = 0;
        for (size_t i = 0; i < PICTURE_PIXELS; i++) {
            shown += isfinite(taken.depth[i]);
            assert_true(isinf(taken.depth[i]) || fabsf(taken.depth[i] - DISTANCE) <= RADIUS + 0.1);
        }
        assert_true(shown > 100);
        free_picture(taken);
        karst_gpu_mesh_destroy(mesh);
    }
}

TEST(the_raster_path_draws_them_too) {
    karst_renderer *marcher = renderer;
    renderer = make_rasteriser(world, karst_raster_defaults(), (karst_box){0});
    assert_draws_balls(false);
    if (karst_renderer_has_mesh_shaders(renderer)) {
        assert_draws_balls(true);
    }
    karst_renderer_destroy(renderer);
    renderer = marcher;
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_indirect_draw_shows_each_update),
        cmocka_unit_test(mesh_shaders_show_the_same_or_are_refused),
        cmocka_unit_test(a_full_mesh_draws_only_what_fits),
        cmocka_unit_test(the_raster_path_draws_them_too),
    };
    needs_mesh_shaders = count > 1 && strcmp(arguments[1], "--mesh-shaders") == 0;
    world = make_world(&karst_empty_generator, around_zero(1));
    renderer = make_renderer_with(world, karst_renderer_defaults());
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    destroy_both(renderer, world);
    return failures;
}
