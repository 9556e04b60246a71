// Reading the G-buffer in tests, as src/render/shaders/gbuffer.glsl lays it out.
#ifndef KARST_TESTS_SURFACES_H
#define KARST_TESTS_SURFACES_H

#include "render/radiance.h"
#include "render/renderer.h"

typedef struct drawn_surface {
    direction normal;
    double albedo[3];
    karst_material material;
} drawn_surface;

static inline double dot_of(direction a, direction b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline direction along(direction from, direction way, double length) {
    return (direction){from.x + way.x * length, from.y + way.y * length, from.z + way.z * length};
}

static inline double degrees_between(direction a, direction b) {
    return acos(fmax(-1, fmin(dot_of(a, b) / sqrt(dot_of(a, a) * dot_of(b, b)), 1))) / RADIANS(1);
}

// Without the detail, which would bend normals and stain colours.
static inline karst_frame_desc frame_in(karst_look look, karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_from(eye, yaw, pitch);
    frame.look = look;
    frame.detail = 0;
    frame.daylight = 0;
    return frame;
}

static inline double signed_field(uint32_t word) {
    return ((int32_t)(word & 0x7FF) - (int32_t)(word & 0x800)) / 2047.0;
}

static inline drawn_surface decode_surface(const uint32_t texel[4]) {
    double x = signed_field(texel[1]), y = signed_field(texel[1] >> 12);
    double z = 1 - fabs(x) - fabs(y), fold = fmax(-z, 0);
    drawn_surface surface = {
        {x - copysign(fold, x), y - copysign(fold, y), z}, {0}, (karst_material)(texel[3] >> 16)};
    for (int channel = 0; channel < 3; channel++) {
        surface.albedo[channel] = pow((texel[2] >> 8 * channel & 255) / 255.0, 2);
    }
    return surface;
}

// Those of the last frame, for free().
static inline drawn_surface *read_surfaces(karst_renderer *renderer) {
    size_t pixels = frame_pixels(renderer);
    uint32_t *texels = calloc(pixels, TEXEL_BYTES);
    drawn_surface *surfaces = calloc(pixels, sizeof *surfaces);
    assert_ok(karst_gpu_read(renderer->gpu, renderer->views[0].texels[0].buffer, 0,
                             pixels * TEXEL_BYTES, texels));
    for (size_t i = 0; i < pixels; i++) {
        surfaces[i] = decode_surface(texels + 4 * i);
    }
    free(texels);
    return surfaces;
}

// Those of a new frame.
static inline drawn_surface *draw_surfaces(karst_renderer *renderer, karst_frame_desc frame) {
    assert_ok(karst_render(renderer, &frame));
    return read_surfaces(renderer);
}

// Three floats a pixel of the last frame, for free().
static inline float *read_light(karst_renderer *renderer) {
    float *rgb = calloc(frame_pixels(renderer), 3 * sizeof *rgb);
    assert_ok(karst_renderer_read_radiance(renderer, rgb, frame_pixels(renderer)));
    return rgb;
}

#endif
