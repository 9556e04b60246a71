// A frame's options: their defaults and their checks.
#include "render/options.h"

#include "base/error.h"
#include "base/options.h"
#include "render/brush.h"
#include "render/lights.h"
#include "render/raster/raster.h"

#include <math.h>

#define MAX_EXPOSURE 1e6
#define MAX_STOPS 16

void karst_frame_init(karst_frame_desc *desc, size_t size) {
    karst_frame_desc defaults = {.width = 1280,
                                 .height = 720,
                                 .camera.fov = 70,
                                 .skips = KARST_SKIP_ALL,
                                 .detail = 0.1F,
                                 .look = KARST_LOOK_CONTOUR,
                                 .cutaway = true,
                                 .translucency = true,

                                 .headlamp = 1,
                                 .daylight = 1,
                                 .sun = {0.64F, 0.6F, 0.48F},
                                 .fog = 1,
                                 .ambient_occlusion = 1,
                                 .fade_seconds = 0.3F,
                                 .meshing_microseconds = 300,
                                 .vsync = true,
                                 .seconds = 1.0F / 60,
                                 .preview_colour = 0x40FF8060};
    karst_quality_apply(&defaults, KARST_QUALITY_MEDIUM);
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_look(const karst_frame_desc *desc) {
    if (!karst_look_name(desc->look)) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no look %d", (int)desc->look);
    }
    TRY(karst_check_range(desc->detail, 0, 1, "detail"));
    if (desc->contour_radius < 1 || desc->contour_radius > KARST_MAX_CONTOUR_RADIUS) {
        return FAIL(KARST_ERROR_LIMIT, "the contour radius is %u chunks; it must be from 1 to %d",
                    desc->contour_radius, KARST_MAX_CONTOUR_RADIUS);
    }
    return KARST_OK;
}

static karst_result check_finish(const karst_frame_desc *desc) {
    TRY(karst_check_range(desc->render_scale, KARST_MIN_RENDER_SCALE, 1, "render scale"));
    TRY(karst_check_range(desc->bloom, 0, 1, "bloom"));
    TRY(karst_check_range(desc->exposure, 0, MAX_EXPOSURE, "exposure"));
    TRY(karst_check_range(desc->exposure_stops, -MAX_STOPS, MAX_STOPS,
                          "exposure's shift in stops"));
    TRY(karst_check_range(desc->seconds, 0, INFINITY, "frame's time in seconds"));
    karst_op brush;
    return desc->preview ? karst_brush_read(desc->preview, &brush) : KARST_OK;
}

karst_result karst_frame_read(const karst_frame_desc *theirs, bool windowed, karst_frame_desc *desc,
                              lens_list *lenses) {
    karst_frame_init(desc, sizeof *desc);
    TRY(karst_options_read(desc, sizeof *desc, theirs, "karst_frame_desc"));
    bool empty = !windowed && (desc->width == 0 || desc->height == 0);
    if (empty || MAX(desc->width, desc->height) > KARST_MAX_IMAGE_SIZE) {
        return FAIL(empty ? KARST_ERROR_ARGUMENT : KARST_ERROR_LIMIT,
                    "the image size is %ux%u; each side must be from 1 to %d pixels", desc->width,
                    desc->height, KARST_MAX_IMAGE_SIZE);
    }
    TRY(check_look(desc));
    if ((uint32_t)desc->debug_view > KARST_DEBUG_CHUNKS) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no debug view %d", (int)desc->debug_view);
    }
    if (desc->skips > KARST_SKIP_ALL) {
        return FAIL(KARST_ERROR_ARGUMENT, "the skips 0x%X have unknown bits", desc->skips);
    }
    TRY(karst_lights_check(desc));
    TRY(check_finish(desc));
    TRY(karst_raster_check(desc));
    return karst_lenses_read(desc, lenses);
}

karst_result karst_frame_check(const karst_frame_desc *desc) {
    karst_frame_desc whole;
    lens_list lenses;
    return karst_frame_read(desc, false, &whole, &lenses);
}
