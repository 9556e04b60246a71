// From a frame's options to the constants that its shaders read.
#include "render/frame.h"

#include "render/renderer.h"
#include "world/world.h"

#include <math.h>

#define LAMP_RIGHT_METRES 0.25
#define LAMP_DOWN_METRES 0.15

enum { COARSEST_CHUNK = KARST_CHUNK_SIZE << KARST_MAX_LEVEL, FRAME_SPACE = 1 << FRAME_SPACE_BITS };

_Static_assert(sizeof(frame_constants) <= GPU_CONSTANTS_BYTES, "the constants fit their block");
_Static_assert(offsetof(frame_constants, windows) % 16 == 0, "std140 aligns arrays to 16");

static vec3 scaled(lens_axis axis, double factor) {
    return (vec3){(float)(axis.x * factor), (float)(axis.y * factor), (float)(axis.z * factor)};
}

static float fraction(karst_fixed position) {
    return (float)(position & (KARST_FIXED_ONE - 1)) / KARST_FIXED_ONE;
}

// Each side is rounded by itself when it is scaled, so a traced pixel need not be square.
static void aim(frame_constants *frame, const lens *view) {
    double wide = view->right - view->left, tall = view->top - view->bottom;
    frame->forward = scaled(view->forward, 1);
    frame->right = scaled(view->across, wide / frame->width);
    frame->up = scaled(view->up, tall / frame->height);
    frame->centre = (vec2){(float)(-view->left / wide * frame->width),
                           (float)(view->top / tall * frame->height)};
    lens_axis lamp = {view->across.x * LAMP_RIGHT_METRES - view->up.x * LAMP_DOWN_METRES,
                      view->across.y * LAMP_RIGHT_METRES - view->up.y * LAMP_DOWN_METRES,
                      view->across.z * LAMP_RIGHT_METRES - view->up.z * LAMP_DOWN_METRES};
    frame->lamp = scaled(lamp, 1 / frame->voxel_metres);
    frame->eye_fraction =
        (vec3){fraction(view->eye.x), fraction(view->eye.y), fraction(view->eye.z)};
}

// The part of a box of cells, 2^shift voxels a side, that frame space holds, as seen from there.
// Its last coarse chunk on each side is left out, so that a ray stops before it can overflow.
static karst_box in_frame_space(karst_box box, karst_int3 origin, int shift) {
    karst_int3 corner = int3_shift_down(origin, shift);
    karst_box usable = box_cube(int3_add(corner, int3_splat(COARSEST_CHUNK >> shift)),
                                (FRAME_SPACE - 2 * COARSEST_CHUNK) >> shift);
    karst_box part = box_intersection(box, usable);
    return box_is_empty(part) ? box_cube(int3_splat(0), 0) : box_from(part, corner);
}

static window_constants describe_window(const mirror_window *window, karst_int3 origin, int level) {
    karst_box box = in_frame_space(window->box, origin, CHUNK_SHIFT + level);
    return (window_constants){
        .low = box.min,
        .size = int3_subtract(box.max, box.min),
        .turn = int3_shift_down(origin, CHUNK_SHIFT + level),
        .wrap = int3_subtract(window->edges, int3_splat(1)),
        .first = window->first,
        .stride_y = (uint32_t)window->edges.x,
        .stride_z = (uint32_t)(window->edges.x * window->edges.y),
    };
}

static void place(frame_constants *frame, karst_int3 eye, const karst_mirror *mirror) {
    karst_int3 coarse = int3_shift_down(mirror->eye, KARST_MAX_LEVEL);
    frame->origin = int3_subtract(int3_scale(coarse, COARSEST_CHUNK), int3_splat(FRAME_SPACE / 2));
    frame->eye_voxel = int3_subtract(eye, frame->origin);
    karst_box bounds = in_frame_space(mirror->store->bounds, frame->origin, 0);
    frame->bounds_low = bounds.min;
    frame->bounds_high = bounds.max;
    frame->eye_outside = !box_holds(bounds, frame->eye_voxel);
    frame->top_level = karst_mirror_top_level(mirror);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        frame->windows[level] = describe_window(&mirror->windows[level], frame->origin, level);
    }
}

static uint32_t skip_sizes(uint32_t skips) {
    return 1U << 0 | (skips & KARST_SKIP_BRICK_CELLS ? 1U << 1 | 1U << 2 : 0) |
           (skips & KARST_SKIP_BRICKS ? 1U << BRICK_SHIFT : 0) |
           (skips & KARST_SKIP_CHUNK_CELLS ? 1U << 4 | 1U << 5 : 0) |
           (skips & KARST_SKIP_CHUNKS ? 1U << CHUNK_SHIFT : 0) |
           (skips & KARST_SKIP_BEAMS ? SKIP_BEAMS : 0);
}

static uint32_t traced_size(uint32_t size, float scale) {
    return (uint32_t)fmaxf(roundf((float)size * scale), 1);
}

frame_constants karst_frame_constants(const karst_renderer *renderer, const lens *view,
                                      float scale) {
    const karst_frame_desc *desc = &renderer->desc;
    const karst_mirror *mirror = &renderer->mirror;
    uint32_t width = traced_size(view->width, scale);
    frame_constants frame = {
        .pool = mirror->buffer ? karst_gpu_address(mirror->buffer) : 0,
        .materials = karst_gpu_address(mirror->materials),
        .width = width,
        .height = traced_size(view->height, scale),
        .tiles_across = (width + TILE_SIZE - 1) / TILE_SIZE,
        .skips = skip_sizes(desc->skips),
        .show_steps = desc->debug_view == KARST_DEBUG_STEPS,
        .lamp_brightness = desc->headlamp,
        .daylight = desc->daylight,
        .voxel_metres = renderer->world->voxel_size,
        .full_width = view->width,
        .full_height = view->height,
    };
    aim(&frame, view);
    place(&frame, lens_voxel(view), mirror);
    return frame;
}
