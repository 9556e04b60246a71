// From a frame's options to the constants that its shaders read.
#include "render/frame.h"

#include <math.h>

#define RADIANS_PER_DEGREE 0.017453292519943295
#define LAMP_RIGHT_METRES 0.25
#define LAMP_DOWN_METRES 0.15

enum { COARSEST_CHUNK = KARST_CHUNK_SIZE << KARST_MAX_LEVEL, FRAME_SPACE = 1 << FRAME_SPACE_BITS };

_Static_assert(sizeof(frame_constants) <= GPU_CONSTANTS_BYTES, "the constants fit their block");
_Static_assert(offsetof(frame_constants, windows) % 16 == 0, "std140 aligns arrays to 16");

// Exact at the right angles, so that a view along an axis has rays that run along it.
static double sine(double degrees) {
    double turned = remainder(degrees, 360);
    turned = fabs(turned) > 90 ? copysign(180, turned) - turned : turned;
    return sin(turned * RADIANS_PER_DEGREE);
}

static double cosine(double degrees) {
    return sine(90 - fabs(remainder(degrees, 360)));
}

static vec3 scaled(double x, double y, double z, double factor) {
    return (vec3){(float)(x * factor), (float)(y * factor), (float)(z * factor)};
}

static float fraction(karst_fixed position) {
    return (float)(position & (KARST_FIXED_ONE - 1)) / KARST_FIXED_ONE;
}

static void aim(frame_constants *frame, const karst_camera *camera) {
    double sin_yaw = sine(camera->yaw), cos_yaw = cosine(camera->yaw);
    double sin_pitch = sine(camera->pitch), cos_pitch = cosine(camera->pitch);
    double pixel = 2 * tan(camera->fov * RADIANS_PER_DEGREE / 2) / frame->height;
    // Each side is rounded by itself when it is scaled, so a traced pixel need not be square.
    double widening =
        (double)(frame->full_width * frame->height) / (frame->full_height * frame->width);
    double up[3] = {-sin_yaw * sin_pitch, cos_pitch, cos_yaw * sin_pitch};
    frame->centre = (vec2){0.5F * (float)frame->width, 0.5F * (float)frame->height};
    frame->forward = scaled(sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch, 1);
    frame->right = scaled(cos_yaw, 0, sin_yaw, pixel * widening);
    frame->up = scaled(up[0], up[1], up[2], pixel);
    frame->lamp =
        scaled(cos_yaw * LAMP_RIGHT_METRES - up[0] * LAMP_DOWN_METRES, -up[1] * LAMP_DOWN_METRES,
               sin_yaw * LAMP_RIGHT_METRES - up[2] * LAMP_DOWN_METRES, 1 / frame->voxel_metres);
    frame->eye_fraction =
        (vec3){fraction(camera->eye.x), fraction(camera->eye.y), fraction(camera->eye.z)};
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
    karst_int3 coarse = int3_shift_down(eye, CHUNK_SHIFT + KARST_MAX_LEVEL);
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

frame_constants karst_frame_constants(const karst_frame_desc *desc, const karst_mirror *mirror,
                                      float voxel_metres) {
    uint32_t width = traced_size(desc->width, desc->render_scale);
    frame_constants frame = {
        .pool = karst_gpu_address(mirror->buffer),
        .materials = karst_gpu_address(mirror->materials),
        .width = width,
        .height = traced_size(desc->height, desc->render_scale),
        .tiles_across = (width + TILE_SIZE - 1) / TILE_SIZE,
        .skips = skip_sizes(desc->skips),
        .show_steps = desc->debug_view == KARST_DEBUG_STEPS,
        .lamp_brightness = desc->headlamp,
        .daylight = desc->daylight,
        .sun = {0.64F, 0.6F, 0.48F},
        .voxel_metres = voxel_metres,
        .full_width = desc->width,
        .full_height = desc->height,
    };
    aim(&frame, &desc->camera);
    place(&frame, camera_voxel(&desc->camera), mirror);
    return frame;
}
