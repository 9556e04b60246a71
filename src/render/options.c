// A frame's options: their defaults and their checks.
#include "render/options.h"

#include "base/error.h"
#include "base/options.h"
#include "render/brush.h"
#include "voxel/cast.h"

#include <math.h>

#define MAX_BRIGHTNESS 1e6

void karst_frame_init(karst_frame_desc *desc, size_t size) {
    karst_frame_desc defaults = {.width = 1280,
                                 .height = 720,
                                 .camera.fov = 70,
                                 .skips = KARST_SKIP_ALL,
                                 .detail = 0.1F,
                                 .cutaway = true,
                                 .contour_radius = 4,
                                 .headlamp = 1,
                                 .daylight = 1,
                                 .vsync = true,
                                 .render_scale = 1,
                                 .brush_colour = 0x40FF8060};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_camera(const karst_camera *camera) {
    TRY(karst_point_check(camera->eye, "the camera's eye"));
    if (!isfinite(camera->yaw)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the camera's yaw is %g; it must be finite", camera->yaw);
    }
    if (!(fabsf(camera->pitch) <= 90)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the camera's pitch is %g; it must be from -90 to 90",
                    camera->pitch);
    }
    if (!(camera->fov > 0 && camera->fov < 180)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the camera's field of view is %g; it must be above 0 and below 180",
                    camera->fov);
    }
    return KARST_OK;
}

static karst_result check_brightness(float brightness, const char *light) {
    if (!(brightness >= 0 && brightness <= MAX_BRIGHTNESS)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the %s is %g; it must be from 0 to %.0f", light,
                    brightness, MAX_BRIGHTNESS);
    }
    return KARST_OK;
}

static karst_result check_look(const karst_frame_desc *desc) {
    if (!karst_look_name(desc->look)) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no look %d", (int)desc->look);
    }
    if (!(desc->detail >= 0 && desc->detail <= 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the detail is %g; it must be from 0 to 1", desc->detail);
    }
    if (desc->contour_radius < 1 || desc->contour_radius > KARST_MAX_CONTOUR_RADIUS) {
        return FAIL(KARST_ERROR_LIMIT, "the contour radius is %u chunks; it must be from 1 to %d",
                    desc->contour_radius, KARST_MAX_CONTOUR_RADIUS);
    }
    return KARST_OK;
}

static karst_result check_finish(const karst_frame_desc *desc) {
    if (!(desc->render_scale >= KARST_MIN_RENDER_SCALE && desc->render_scale <= 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the render scale is %g; it must be from %g to 1",
                    desc->render_scale, KARST_MIN_RENDER_SCALE);
    }
    karst_op brush;
    return desc->brush ? karst_brush_read(desc->brush, &brush) : KARST_OK;
}

karst_result karst_frame_read(const karst_frame_desc *theirs, bool windowed,
                              karst_frame_desc *desc) {
    karst_frame_init(desc, sizeof *desc);
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_frame_desc"));
    bool empty = !windowed && (desc->width == 0 || desc->height == 0);
    if (empty || MAX(desc->width, desc->height) > KARST_MAX_IMAGE_SIZE) {
        return FAIL(empty ? KARST_ERROR_ARGUMENT : KARST_ERROR_LIMIT,
                    "the image size is %ux%u; each side must be from 1 to %d pixels", desc->width,
                    desc->height, KARST_MAX_IMAGE_SIZE);
    }
    TRY(check_look(desc));
    if ((uint32_t)desc->debug_view > KARST_DEBUG_STEPS) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no debug view %d", (int)desc->debug_view);
    }
    if (desc->skips > KARST_SKIP_ALL) {
        return FAIL(KARST_ERROR_ARGUMENT, "the skips 0x%X have unknown bits", desc->skips);
    }
    TRY(check_brightness(desc->headlamp, "headlamp"));
    TRY(check_brightness(desc->daylight, "daylight"));
    TRY(check_finish(desc));
    return check_camera(&desc->camera);
}

karst_result karst_frame_check(const karst_frame_desc *desc) {
    karst_frame_desc whole;
    return karst_frame_read(desc, false, &whole);
}
