// Taking pictures in tests, always under the validation layer, and holding them against rays.
#ifndef KARST_TESTS_PICTURES_H
#define KARST_TESTS_PICTURES_H

#include "support/worlds.h"
#include "world/world.h"

#include <karst/render.h>

#include <math.h>

// Small, and no multiple of a tile or a workgroup.
enum { PICTURE_WIDTH = 101, PICTURE_HEIGHT = 59, PICTURE_PIXELS = PICTURE_WIDTH * PICTURE_HEIGHT };

#define RADIANS(degrees) ((degrees)*3.14159265358979323846 / 180)

typedef struct picture {
    size_t pixels;
    uint8_t *colour;
    float *depth;
    karst_hit *hits;
} picture;

typedef struct direction {
    double x, y, z;
} direction;

static inline karst_renderer *make_renderer_with(karst_world *world, karst_renderer_desc desc) {
    desc.validate = true;
    karst_renderer *renderer;
    assert_ok(karst_renderer_create(world, &desc, &renderer));
    return renderer;
}

// Compiling takes a software device longer than most tests draw, so one renderer goes from each
// test to the next. Between them it rests in a world of its own.
typedef struct spare_renderer {
    karst_renderer *renderer;
    karst_world *home;
    bool is_lent;
} spare_renderer;

static inline spare_renderer *the_spare(void) {
    static spare_renderer spare;
    return &spare;
}

// With the default options, and the world's allocator. End it with drop_renderer() or
// destroy_both().
static inline karst_renderer *make_renderer(karst_world *world) {
    spare_renderer *spare = the_spare();
    if (spare->is_lent || world->heap.allocator.user) {
        return make_renderer_with(world, karst_renderer_defaults());
    }
    if (spare->renderer) {
        assert_ok(karst_renderer_set_world(spare->renderer, world));
    } else {
        spare->renderer = make_renderer_with(world, karst_renderer_defaults());
    }
    spare->is_lent = true;
    return spare->renderer;
}

static inline void drop_renderer(karst_renderer *renderer) {
    spare_renderer *spare = the_spare();
    assert_ok(karst_renderer_wait(renderer));
    if (renderer != spare->renderer) {
        karst_renderer_destroy(renderer);
        return;
    }
    spare->home = spare->home ? spare->home : make_world(&karst_empty_generator, around_zero(1));
    assert_ok(karst_renderer_set_world(renderer, spare->home));
    spare->is_lent = false;
}

static inline void destroy_both(karst_renderer *renderer, karst_world *world) {
    drop_renderer(renderer);
    karst_world_destroy(world);
}

// A group's teardown.
static inline int destroy_spare(void **state) {
    (void)state;
    karst_renderer_destroy(the_spare()->is_lent ? NULL : the_spare()->renderer);
    karst_world_destroy(the_spare()->home);
    return 0;
}

static inline karst_mirror_stats stats_of(const karst_renderer *renderer) {
    karst_mirror_stats stats = {.size = sizeof stats};
    assert_ok(karst_renderer_get_mirror_stats(renderer, &stats));
    return stats;
}

// A frame that owes nothing to earlier ones, and whose pixels owe nothing to each other.
static inline karst_frame_desc frame_from(karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = karst_frame_defaults();
    frame.width = PICTURE_WIDTH;
    frame.height = PICTURE_HEIGHT;
    frame.camera = (karst_camera){eye, yaw, pitch, 70};
    frame.wait_until_current = true;
    frame.restart = true;
    frame.look = KARST_LOOK_FACE;
    frame.cutaway = false;
    frame.translucency = false;
    frame.lighting = KARST_LIGHTING_PLAIN;
    frame.antialiasing = false;
    frame.bloom = 0;
    frame.exposure = 1;
    return frame;
}

// Half of them look along axes and diagonals, where ties happen. Fields of view run from those
// whose beams are thinner than a voxel to those whose tiles span a right angle.
static inline karst_frame_desc random_frame(uint64_t *random, karst_box box) {
    static const float fields[] = {3, 8, 20, 70, 90, 175};
    int32_t step = random_next(random) & 1 ? 45 : 1;
    karst_frame_desc frame = frame_from(random_point(random, box), 0, 0);
    frame.camera.yaw = (float)(step * random_between(random, 0, 360 / step));
    frame.camera.pitch = (float)(step * random_between(random, -90 / step, 90 / step));
    frame.camera.fov = fields[random_next(random) % COUNT_OF(fields)];
    return frame;
}

static inline picture take_picture(karst_renderer *renderer, karst_frame_desc frame) {
    size_t pixels = (size_t)frame.width * frame.height;
    picture taken = {pixels, calloc(pixels, 4), calloc(pixels, sizeof(float)),
                     calloc(pixels, sizeof(karst_hit))};
    assert_ok(karst_render(renderer, &frame));
    assert_ok(karst_renderer_read_colour(renderer, taken.colour, pixels));
    assert_ok(karst_renderer_read_depth(renderer, taken.depth, pixels));
    assert_ok(karst_renderer_read_hits(renderer, taken.hits, pixels));
    return taken;
}

static inline void free_picture(picture taken) {
    free(taken.colour);
    free(taken.depth);
    free(taken.hits);
}

// What the ray through the middle of the view meets.
static inline karst_hit look_ahead(karst_renderer *renderer, karst_frame_desc frame) {
    frame.width = 1;
    frame.height = 1;
    karst_hit hit;
    assert_ok(karst_render(renderer, &frame));
    assert_ok(karst_renderer_pick(renderer, 0, 0, &hit));
    return hit;
}

static inline bool is_same_hit(karst_hit a, karst_hit b) {
    return a.outcome == b.outcome &&
           (a.outcome != KARST_RAY_HIT ||
            (int3_equal(a.voxel, b.voxel) && a.face == b.face && a.material == b.material));
}

// The pixels that differ in anything at all.
static inline size_t count_differences(picture a, picture b) {
    size_t count = 0;
    for (size_t i = 0; i < a.pixels; i++) {
        count += !is_same_hit(a.hits[i], b.hits[i]) || a.depth[i] != b.depth[i] ||
                 memcmp(a.colour + 4 * i, b.colour + 4 * i, 4) != 0;
    }
    return count;
}

static inline void assert_draws(karst_renderer *renderer, karst_frame_desc frame,
                                picture expected) {
    picture taken = take_picture(renderer, frame);
    assert_int_equal(count_differences(taken, expected), 0);
    free_picture(taken);
}

static inline void assert_skips_change_nothing(karst_renderer *renderer, karst_frame_desc frame) {
    picture expected = take_picture(renderer, frame);
    for (uint32_t skip = 1; skip < KARST_SKIP_ALL; skip *= 2) {
        frame.skips = KARST_SKIP_ALL & ~skip;
        assert_draws(renderer, frame, expected);
    }
    frame.skips = 0;
    assert_draws(renderer, frame, expected);
    free_picture(expected);
}

// A pixel's ray, of length 1: pitched about x, and then turned about y.
static inline direction pixel_ray(const karst_frame_desc *frame, size_t pixel) {
    size_t row = pixel / frame->width;
    double scale = 2 * tan(RADIANS(frame->camera.fov) / 2) / frame->height;
    double x = ((double)(pixel % frame->width) + 0.5 - frame->width / 2.0) * scale;
    double y = (frame->height / 2.0 - (double)row - 0.5) * scale;
    double length = sqrt(x * x + y * y + 1);
    double pitch = RADIANS(frame->camera.pitch), yaw = RADIANS(frame->camera.yaw);
    double ahead = cos(pitch) - y * sin(pitch);
    return (direction){(x * cos(yaw) + ahead * sin(yaw)) / length,
                       (y * cos(pitch) + sin(pitch)) / length,
                       (x * sin(yaw) - ahead * cos(yaw)) / length};
}

typedef karst_hit (*ray_caster)(karst_world *world, karst_point eye, direction way);

static inline karst_hit cast_exactly(karst_world *world, karst_point eye, direction way) {
    karst_ray ray = {eye,
                     {(int32_t)lround(way.x * 0x1p30), (int32_t)lround(way.y * 0x1p30),
                      (int32_t)lround(way.z * 0x1p30)},
                     KARST_VOXELS(KARST_MAX_REACH)};
    karst_hit hit;
    assert_ok(karst_world_cast(world, &ray, &hit));
    return hit;
}

// Whether a ray, or one that lies within a float's rounding of it, gives the hit.
static inline bool explains(ray_caster cast, karst_world *world, karst_point eye, direction way,
                            karst_hit hit) {
    for (int turn = 0; turn < 27 * 27; turn++) {
        // Each axis is nudged by 0, 1 or -1 times two different amounts, to break any tie.
        static const double nudges[] = {0, 1, -1, 4, 5, 3, -4, -3, -5};
        direction nudged = {way.x + 2e-7 * nudges[turn % 9], way.y + 2e-7 * nudges[turn / 9 % 9],
                            way.z + 2e-7 * nudges[turn / 81]};
        karst_hit expected = cast(world, eye, nudged);
        if (is_same_hit(hit, expected) &&
            (hit.outcome != KARST_RAY_HIT ||
             llabs(hit.distance - expected.distance) <= 1 + expected.distance / 20000)) {
            return true;
        }
    }
    return false;
}

static inline size_t count_unexplained(ray_caster cast, karst_world *world, karst_frame_desc frame,
                                       picture taken) {
    size_t count = 0;
    for (size_t i = 0; i < taken.pixels && count < 20; i++) {
        count += !explains(cast, world, frame.camera.eye, pixel_ray(&frame, i), taken.hits[i]);
    }
    return count;
}

static inline void assert_agrees_with(ray_caster cast, karst_renderer *renderer, karst_world *world,
                                      karst_frame_desc frame) {
    picture taken = take_picture(renderer, frame);
    assert_int_equal(count_unexplained(cast, world, frame, taken), 0);
    free_picture(taken);
}

#endif
