// Measuring the light in pictures, before exposure.
#ifndef KARST_TESTS_RADIANCE_H
#define KARST_TESTS_RADIANCE_H

#include "render/pictures.h"

#include <stdio.h>

enum { LIT_WIDTH = 64, LIT_HEIGHT = 40, LIT_PIXELS = LIT_WIDTH * LIT_HEIGHT };

typedef struct radiance {
    float rgb[3 * LIT_PIXELS];
} radiance;

// Bare cubes in clear air, with no light but what the scene has.
static inline karst_frame_desc lit_frame(karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_from(eye, yaw, pitch);
    frame.width = LIT_WIDTH;
    frame.height = LIT_HEIGHT;
    frame.lighting = KARST_LIGHTING_FULL;
    frame.detail = 0;
    frame.fog = 0;
    frame.headlamp = 0;
    frame.daylight = 0;
    return frame;
}

// The last of some frames, which go on from those before.
static inline radiance continue_for(karst_renderer *renderer, karst_frame_desc frame, int frames) {
    frame.restart = false;
    for (int i = 0; i < frames; i++) {
        assert_ok(karst_render(renderer, &frame));
    }
    radiance taken;
    assert_ok(karst_renderer_read_radiance(renderer, taken.rgb, LIT_PIXELS));
    return taken;
}

static inline radiance expose_for(karst_renderer *renderer, karst_frame_desc frame, int frames) {
    frame.restart = true;
    assert_ok(karst_render(renderer, &frame));
    return continue_for(renderer, frame, frames - 1);
}

static inline double green_at(const radiance *image, size_t pixel) {
    return image->rgb[3 * pixel + 1];
}

static inline double mean_green(const radiance *image) {
    double sum = 0;
    for (size_t i = 0; i < LIT_PIXELS; i++) {
        sum += green_at(image, i);
    }
    return sum / LIT_PIXELS;
}

// The mean of the differences, over the mean of `truth`.
static inline double mean_error(const radiance *image, const radiance *truth) {
    double errors = 0, sum = 0;
    for (size_t i = 0; i < COUNT_OF(truth->rgb); i++) {
        errors += fabsf(image->rgb[i] - truth->rgb[i]);
        sum += truth->rgb[i];
    }
    return errors / sum;
}

static inline void assert_within(double value, double expected, double share) {
    if (!(fabs(value - expected) <= share * expected)) {
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
    }
}

static inline void assert_below(double value, double limit) {
    if (!(value < limit)) {
        fail_msg("%g is not below %g", value, limit);
    }
}

// A grey material. 255 reflects all light, and 0 none.
static inline karst_material add_grey(karst_world *world, const char *name, uint8_t shade,
                                      float roughness, float emission) {
    karst_material_desc desc = karst_material_defaults();
    (void)snprintf(desc.name, sizeof desc.name, "%s", name);
    memset(desc.colour, shade, 3);
    desc.roughness = roughness;
    desc.emission = emission;
    karst_material id;
    assert_ok(karst_world_set_material(world, &desc, &id));
    return id;
}

static inline double albedo_of(uint8_t shade) {
    return pow((shade / 255.0 + 0.055) / 1.055, 2.4);
}

static inline void put_box(karst_world *world, karst_box box, karst_material material) {
    must_apply(world,
               op_on_box(box, material == KARST_AIR ? KARST_CARVE : KARST_REPLACE, material));
}

#endif
