// Rasterising: the stage that fills a view's G-buffer from triangles. On the raster path that is
// all of it; on the marching path it draws the game's own meshes over what the rays met.
#ifndef KARST_RENDER_RASTER_RASTER_H
#define KARST_RENDER_RASTER_RASTER_H

#include "render/raster/ground.h"
#include "render/raster/instances.h"

// The ids of the drawing shaders' specialisation constants.
enum { CONSTANT_FADES = 3, CONSTANT_LINES, CONSTANT_GROWS, CONSTANT_CLEAR, CONSTANT_COUNTS };

enum { CASTERS_GROUND = 1, CASTERS_GUESTS = 2 };

// A point in the sun's axes, from the world's origin.
typedef struct sun_point {
    double x, y, z;
} sun_point;

// What one shadow map shows.
typedef struct shadow_map {
    vec3 sun;
    sun_point centre;
    uint32_t place; // Among the maps of its room.
    bool is_stale;  // Meshes within it have changed since it was begun.
} shadow_map;

// The cascades of the world, which last, or of the game's own meshes, which last for a frame.
typedef struct shadow_cascades {
    gpu_room room;
    uint32_t count; // 0 while they hold nothing.
    shadow_map maps[KARST_MAX_SHADOW_CASCADES];
} shadow_cascades;

typedef struct raster_shadows {
    shadow_cascades ground, guests;
    uint32_t size;
    // A spare map, which is drawn a strip a frame and then takes the place of one of the ground's.
    shadow_map draft;
    uint32_t drafted_cascade; // 0 for none.
    uint32_t drafted_rows, turn;
    gpu_room sky;
} raster_shadows;

// What all views share. Their images are used up before the next view is drawn.
typedef struct raster_shared {
    raster_ground ground;
    raster_instances instances;
    raster_shadows shadows;
    gpu_room lists;     // The tally, and then the lists of draws.
    uint32_t list_room; // In draws.
    gpu_room fragments, pyramid, occlusion;
} raster_shared;

// What a view keeps from one frame to the next.
typedef struct raster_view {
    gpu_room seen;
} raster_view;

// raster.c ----------------------------------------------------------------------------------------

// Checks a renderer's options for triangles. `raster` gets the defaults if they name none.
karst_result karst_raster_read(const karst_renderer_desc *desc, karst_raster_desc *raster);

// Release it whether or not this works.
karst_result karst_raster_start(karst_renderer *renderer);
void karst_raster_release(karst_renderer *renderer);

karst_result karst_raster_check(const karst_frame_desc *desc);

// Once a frame, before all else: takes in the world's meshes and the frame's instances.
karst_result karst_raster_update(karst_renderer *renderer);

// Whether anything but the world is drawn in this frame.
bool karst_raster_has_guests(const karst_renderer *renderer);

// Draws all that in an open pass, which may be a view's or a shadow map's.
void karst_raster_draw_guests(karst_renderer *renderer, const raster_lens *clip, gpu_sides sides,
                              bool lines);

// lists.c -----------------------------------------------------------------------------------------

// The fragment shader that follows shaders/raster_vertex.glsl.
gpu_code karst_triangle_code(void);

// Makes room for the lists, and clears the frame's tally.
karst_result karst_lists_prepare(karst_renderer *renderer);

// Fills the lists. Set the `lens` and the `stage`, and what that stage reads.
karst_result karst_lists_cull(karst_renderer *renderer, cull_arguments arguments);

// Draws one in an open pass. Set all of the style but its code.
void karst_lists_draw(karst_renderer *renderer, const raster_lens *clip, uint32_t list,
                      gpu_style style);

// fragments.c -------------------------------------------------------------------------------------

// `across` and `down` span half of the image at a distance of 1, with its axis at `lean`.
raster_lens karst_perspective(vec3 forward, vec3 across, vec3 down, vec2 lean);

// Draws a view, or draws over what its rays met, and fills its hits and its G-buffer.
karst_result karst_raster_record(karst_renderer *renderer, render_view *view);

// cascades.c --------------------------------------------------------------------------------------

// Draws the world's opaque meshes, or the game's own, in a pass of depths. The culling gives the
// lens.
karst_result karst_draw_casters(karst_renderer *renderer, cull_arguments culling, gpu_pass pass,
                                gpu_sides sides, uint32_t casters);

// Brings the sun's maps up to date, with the first view's constants in place.
karst_result karst_shadows_record_shared(karst_renderer *renderer);

sun_arguments karst_cascades_describe(const shadow_cascades *cascades, uint32_t size,
                                      karst_point eye);

// shadows.c ---------------------------------------------------------------------------------------

// Provides what the shading pass reads, and puts it in the view's constants.
karst_result karst_shadows_prepare(karst_renderer *renderer, render_view *view);

// Measures the sky from the eye, where there is no mirror to trace.
karst_result karst_shadows_record_sky(karst_renderer *renderer, const render_view *view);

// Gives a view the maps' shadows, after any that were traced, and its ambient occlusion.
karst_result karst_shadows_record(karst_renderer *renderer, const render_view *view);

#endif
