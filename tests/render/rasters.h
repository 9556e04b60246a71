// Renderers on the raster path, for tests.
#ifndef KARST_TESTS_RASTERS_H
#define KARST_TESTS_RASTERS_H

#include "pictures.h"

// It meshes a region in full detail, unless that is empty.
static inline karst_renderer *make_rasteriser(karst_world *world, karst_raster_desc raster,
                                              karst_box region) {
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.raster = &raster;
    karst_renderer *renderer = make_renderer_with(world, desc);
    assert_ok(karst_surface_set_regions(karst_renderer_surface(renderer), &region,
                                        !box_is_empty(region)));
    return renderer;
}

static inline karst_viewer *make_viewer(karst_world *world, karst_point eye, uint32_t detail,
                                        uint32_t far) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = eye;
    desc.detail_radius = detail;
    desc.mip_radius = detail + 1;
    desc.far_radius = far;
    desc.shape = KARST_SHELL_CUBE;
    karst_viewer *viewer;
    assert_ok(karst_viewer_create(world, &desc, &viewer));
    return viewer;
}

static inline karst_raster_stats raster_stats_of(karst_renderer *renderer) {
    karst_raster_stats stats = {.size = sizeof stats};
    assert_ok(karst_renderer_read_raster_stats(renderer, &stats));
    return stats;
}

// Even colours under the sun and the sky alone.
static inline karst_frame_desc daylit_frame(karst_point eye, float yaw, float pitch) {
    karst_frame_desc frame = frame_from(eye, yaw, pitch);
    frame.detail = frame.headlamp = frame.fog = 0;
    frame.shadow_size = 512;
    frame.shadow_cascades = 2;
    return frame;
}

// The green of the radiance in the middle of a frame.
static inline float light_ahead(karst_renderer *renderer, karst_frame_desc frame) {
    static float rgb[3 * PICTURE_PIXELS];
    assert_ok(karst_render(renderer, &frame));
    assert_ok(karst_renderer_read_radiance(renderer, rgb, PICTURE_PIXELS));
    return rgb[PICTURE_PIXELS / 2 * 3 + 1];
}

// A floor of rock whose top is at y = 0, in empty space.
static inline karst_world *make_floor(void) {
    karst_world *world = make_world(&karst_empty_generator, around_zero(64));
    must_apply(world, op_on_box((karst_box){{-60, -4, -60}, {60, 0, 60}}, KARST_FILL, KARST_ROCK));
    return world;
}

#endif
