// The surface that the marcher draws through a liquid's fill levels.
#include "base/hash.h"
#include "render/surfaces.h"

enum { BOWL_RADIUS = 40, BOWL_HEIGHT = 28, FULL = 255, FILM = 4 };

// A round hollow in rock, with water up to the plane y = height + slope x.
typedef struct pond {
    double height, slope;
    bool has_specks; // Single voxels of three materials, which hang in the hollow.
} pond;

static const pond dry = {.height = -99};

static double surface_at(const pond *water, double x) {
    return water->height + water->slope * x;
}

static void fill_brick(const karst_generate_request *request, karst_writer *writer,
                       uint32_t brick) {
    karst_material voxels[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    uint8_t levels[BRICK_VOXELS];
    karst_int3 corner = int3_add(request->cells.min, int3_scale(place_at(brick), KARST_BRICK_SIZE));
    for (uint32_t i = 0; i < BRICK_VOXELS; i++) {
        karst_int3 at = int3_add(corner, place_at(i));
        direction out = {at.x + 0.5, at.y + 0.5 - BOWL_HEIGHT, at.z + 0.5};
        long distance = lround(32 * fmax(-2, fmin(BOWL_RADIUS - sqrt(dot_of(out, out)), 2)));
        long level = lround(FULL * fmax(0, fmin(surface_at(request->state, out.x) - at.y, 1)));
        bool is_wet = distance > 0 && level > 0;
        voxels[i] = distance <= 0 ? KARST_ROCK : is_wet ? KARST_WATER : KARST_AIR;
        distances[i] = (int8_t)(is_wet ? -distance : distance);
        levels[i] = (uint8_t)(distance <= 0 ? FULL : level);
        static const karst_material specks[] = {KARST_ROCK, KARST_ORE, KARST_BEDROCK};
        uint64_t draw = hash_pair((uint32_t)at.x, (uint32_t)at.y, (uint32_t)at.z) % 600;
        if (((const pond *)request->state)->has_specks && at.y < 0 && draw < COUNT_OF(specks)) {
            voxels[i] = specks[draw];
            levels[i] = FULL;
        }
    }
    karst_write_voxels(writer, brick, voxels);
    karst_write_channel(writer, brick, KARST_CHANNEL_DISTANCE, distances);
    karst_write_channel(writer, brick, KARST_CHANNEL_LIQUID, levels);
}

static karst_result fill_chunk(const karst_generate_request *request, karst_writer *writer) {
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        fill_brick(request, writer, brick);
    }
    return KARST_OK;
}

static karst_world *make_pond(const pond *water, bool smooth) {
    karst_generator generator = {.size = sizeof generator,
                                 .name = "pond",
                                 .user = (void *)water,
                                 .describe_material = karst_solid_generator.describe_material,
                                 .fill = fill_chunk};
    return make_world_of(&generator, around_zero(64), NULL, smooth);
}

static karst_frame_desc pond_frame(karst_look look) {
    karst_frame_desc frame = frame_in(look, karst_voxel_corner(0, 14, 22), 0, -45);
    frame.camera.eye.x += 50; // So that no ray runs exactly through the edges of voxels.
    frame.camera.eye.z += 90;
    frame.translucency = true;
    return frame;
}

// How far a pixel's ray goes to the water's plane.
static double reach_to(const pond *water, direction way) {
    return (14 - surface_at(water, 50.0 / KARST_FIXED_ONE)) / (water->slope * way.x - way.y);
}

// A pixel's layers, as shaders/layers.glsl stores them.
typedef struct wet_pixel {
    int layers;
    double depth, thickness; // Of the first.
    direction normal;
} wet_pixel;

static wet_pixel *read_water(karst_renderer *renderer, const karst_frame_desc *frame) {
    static struct {
        struct {
            float entry;
            uint32_t fields;
        } layers[MAX_LAYERS][PICTURE_PIXELS];
        uint32_t normals[PICTURE_PIXELS];
    } stored;
    static wet_pixel pixels[PICTURE_PIXELS];
    assert_ok(karst_gpu_read(renderer->gpu, renderer->views[0].visibility.layers.buffer, 0,
                             sizeof stored, &stored));
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        wet_pixel *pixel = &pixels[i];
        *pixel = (wet_pixel){.normal = {0, 1, 0}};
        while (pixel->layers < MAX_LAYERS && stored.layers[pixel->layers][i].fields & 0xFFFF) {
            pixel->layers++;
        }
        direction ahead = pixel_ray(frame, PICTURE_PIXELS / 2);
        pixel->depth = stored.layers[0][i].entry / dot_of(pixel_ray(frame, i), ahead);
        uint32_t half = stored.layers[0][i].fields >> 19; // Five bits of exponent, and eight more.
        pixel->thickness = ldexp(1 + (half & 255) / 256.0, (int)(half >> 8) - 15) /
                           dot_of(pixel_ray(frame, i), ahead);
        uint32_t face = stored.layers[0][i].fields >> 16 & 7;
        if (face == FACE_PATCH) {
            pixel->normal = decode_surface((uint32_t[4]){0, stored.normals[i] >> 3}).normal;
        } else if (face != KARST_FACE_POSITIVE_Y) {
            pixel->normal = (direction){1, 0, 0};
        }
    }
    return pixels;
}

// Water covers just the ground that lies under its plane, shores included, and leaves it as it was.
TEST(a_lake_is_level_in_every_look_and_its_bed_is_ground) {
    static const pond lake = {.height = -4 + 100.0 / FULL};
    for (int smooth = 0; smooth < 2; smooth++) {
        karst_world *empty = make_pond(&dry, smooth), *world = make_pond(&lake, smooth);
        karst_renderer *renderer = make_renderer(world);
        for (karst_look look = smooth ? KARST_LOOK_CONTOUR : 0; look <= KARST_LOOK_CONTOUR;
             look++) {
            karst_frame_desc frame = pond_frame(look);
            assert_ok(karst_renderer_set_world(renderer, empty));
            picture bed = take_picture(renderer, frame);
            assert_false(renderer->visibility.liquids);
            assert_ok(karst_renderer_set_world(renderer, world));
            picture taken = take_picture(renderer, frame);
            const wet_pixel *water = read_water(renderer, &frame);
            size_t wet = 0, missed = 0;
            for (size_t i = 0; i < PICTURE_PIXELS; i++) {
                double reach = reach_to(&lake, pixel_ray(&frame, i));
                assert_float_equal(taken.depth[i], bed.depth[i], 1e-3);
                assert_in_range(water[i].layers, 0, bed.depth[i] > reach - 0.01);
                missed += water[i].layers == 0 && bed.depth[i] > reach + 0.01;
                if (water[i].layers > 0) {
                    assert_float_equal(water[i].depth, reach, 0.01);
                    assert_true(degrees_between(water[i].normal, (direction){0, 1, 0}) < 0.1);
                    wet++;
                }
            }
            assert_true(wet > PICTURE_PIXELS / 4 && wet < PICTURE_PIXELS * 3 / 4);
            assert_in_range(missed, 0, wet / 200);
            free_picture(bed);
            free_picture(taken);
        }
        destroy_both(renderer, world);
        karst_world_destroy(empty);
    }
}

// Rays skip the cells that hold only water. They must miss no speck there, and count all the water.
TEST(a_ray_through_deep_water_meets_every_speck_in_it) {
    static const pond drained = {.height = -99, .has_specks = true};
    static const pond lake = {.height = 6 + 100.0 / FULL, .has_specks = true};
    karst_world *empty = make_pond(&drained, false), *world = make_pond(&lake, false);
    karst_renderer *renderer = make_renderer(world);
    const karst_look looks[] = {KARST_LOOK_FACE, KARST_LOOK_CONTOUR};
    for (size_t nth = 0; nth < COUNT_OF(looks); nth++) {
        karst_frame_desc frame = pond_frame(looks[nth]);
        assert_ok(karst_renderer_set_world(renderer, empty));
        picture bed = take_picture(renderer, frame);
        assert_ok(karst_renderer_set_world(renderer, world));
        picture taken = take_picture(renderer, frame);
        const wet_pixel *water = read_water(renderer, &frame);
        size_t specks = 0, deep = 0, measured = 0;
        for (size_t i = 0; i < PICTURE_PIXELS; i++) {
            double wet = bed.depth[i] - reach_to(&lake, pixel_ray(&frame, i));
            assert_float_equal(taken.depth[i], bed.depth[i], 1e-3);
            specks += taken.hits[i].material == KARST_ORE;
            deep += wet > 8;
            measured += wet > 8 && fabs(water[i].thickness - wet) < wet / 100;
        }
        assert_true(specks > 10 && deep > PICTURE_PIXELS / 2);
        assert_in_range(measured, deep * 98 / 100, deep);
        free_picture(bed);
        free_picture(taken);
    }
    destroy_both(renderer, world);
    karst_world_destroy(empty);
}

// It crosses five layers of voxels. Flat tops would be off by the slope's angle of 7.4° everywhere,
// and show their sides.
TEST(a_sloping_surface_has_no_steps) {
    static const pond wave = {.height = -3, .slope = 0.13};
    karst_world *world = make_pond(&wave, false);
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = pond_frame(KARST_LOOK_FACE);
    picture taken = take_picture(renderer, frame);
    const wet_pixel *water = read_water(renderer, &frame);
    double wet = 0, degrees = 0;
    for (size_t i = 0; i < PICTURE_PIXELS; i++) {
        double reach = reach_to(&wave, pixel_ray(&frame, i));
        if (reach > 0 && taken.depth[i] > reach + 3) {
            double off = degrees_between(water[i].normal, (direction){-wave.slope, 1, 0});
            assert_int_equal(water[i].layers, 1);
            assert_float_equal(water[i].depth, reach, 0.3);
            assert_true(off < 8);
            degrees += off;
            wet++;
        }
    }
    assert_true(wet > PICTURE_PIXELS / 8.0);
    assert_below(degrees / wet, 1);
    free_picture(taken);
    destroy_both(renderer, world);
}

// The bowl's floor is flat at y = -12, and the ray looks down on it.
TEST(a_film_is_not_drawn) {
    for (int level = FILM; level <= FILM + 1; level++) {
        pond puddle = {.height = -12 + (double)level / FULL};
        karst_world *world = make_pond(&puddle, false);
        karst_renderer *renderer = make_renderer(world);
        karst_frame_desc frame = pond_frame(KARST_LOOK_FACE);
        frame.camera = (karst_camera){karst_voxel_centre(0, 0, 0), 0, -90, 70};
        assert_ok(karst_render(renderer, &frame));
        assert_int_equal(read_water(renderer, &frame)[PICTURE_PIXELS / 2].layers, level > FILM);
        destroy_both(renderer, world);
    }
}

TEST(an_opaque_liquid_stops_rays_at_its_level_and_casts_no_shadow_on_itself) {
    static const pond mud = {.height = -3, .slope = 0.13};
    karst_world *world = make_pond(&mud, true);
    karst_material_desc desc = karst_material_defaults();
    assert_ok(karst_world_get_material(world, KARST_WATER, &desc));
    desc.opacity = KARST_OPAQUE;
    assert_ok(karst_world_set_material(world, &desc, NULL));
    karst_renderer *renderer = make_renderer(world);
    karst_frame_desc frame = pond_frame(KARST_LOOK_CONTOUR);
    picture taken = take_picture(renderer, frame);
    drawn_surface *surfaces = read_surfaces(renderer);
    size_t wet = 0;
    for (size_t i = 1; i < PICTURE_PIXELS; i++) {
        double reach = reach_to(&mud, pixel_ray(&frame, i));
        // The shore is left out, where the slope levels off.
        direction at = along((direction){0, 14 - BOWL_HEIGHT, 22}, pixel_ray(&frame, i), reach);
        if (reach > 0 && sqrt(dot_of(at, at)) < BOWL_RADIUS - 3) {
            assert_int_equal(taken.hits[i].material, KARST_WATER);
            assert_int_equal(taken.hits[i].face, KARST_FACE_POSITIVE_Y);
            assert_float_equal(taken.depth[i], reach, 0.3);
            assert_below(degrees_between(surfaces[i].normal, (direction){-mud.slope, 1, 0}), 1);
            assert_true(taken.colour[4 * i + 2] > taken.colour[4 * (i - 1) + 2] * 0.8 ||
                        taken.hits[i - 1].material != KARST_WATER);
            wet++;
        }
    }
    assert_true(wet > PICTURE_PIXELS / 8);
    free(surfaces);
    free_picture(taken);
    destroy_both(renderer, world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lake_is_level_in_every_look_and_its_bed_is_ground),
        cmocka_unit_test(a_ray_through_deep_water_meets_every_speck_in_it),
        cmocka_unit_test(a_sloping_surface_has_no_steps),
        cmocka_unit_test(a_film_is_not_drawn),
        cmocka_unit_test(an_opaque_liquid_stops_rays_at_its_level_and_casts_no_shadow_on_itself),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_spare);
}
