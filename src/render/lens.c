// Cameras and views: their checks, and the lenses that they give.
#include "render/lens.h"

#include "base/error.h"
#include "base/options.h"
#include "base/vector.h"
#include "voxel/cast.h"

#include <inttypes.h>
#include <math.h>

#define MAX_TANGENT 1e12
#define LEAST_SINE 1e-5 // Of the angle between a view's `forward` and `up`.

// Exact at the right angles, so that a view along an axis has rays that run along it.
static double sine(double degrees) {
    double turned = remainder(degrees, 360);
    turned = fabs(turned) > 90 ? copysign(180, turned) - turned : turned;
    return sin(turned * RADIANS_PER_DEGREE);
}

static double cosine(double degrees) {
    return sine(90 - fabs(remainder(degrees, 360)));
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

static karst_result read_camera(const karst_camera *camera, uint32_t width, uint32_t height,
                                lens *view) {
    TRY(check_camera(camera));
    double sin_yaw = sine(camera->yaw), cos_yaw = cosine(camera->yaw);
    double sin_pitch = sine(camera->pitch), cos_pitch = cosine(camera->pitch);
    double top = tan(camera->fov * RADIANS_PER_DEGREE / 2);
    double right = top * width / MAX(height, 1);
    *view = (lens){
        .width = width,
        .height = height,
        .eye = camera->eye,
        .forward = {sin_yaw * cos_pitch, sin_pitch, -cos_yaw * cos_pitch},
        .across = {cos_yaw, 0, sin_yaw},
        .up = {-sin_yaw * sin_pitch, cos_pitch, cos_yaw * sin_pitch},
        .left = -right,
        .right = right,
        .bottom = -top,
        .top = top,
    };
    return KARST_OK;
}

void karst_view_init(karst_view *view, size_t size) {
    karst_view defaults = {
        .forward = {0, 0, -1}, .up = {0, 1, 0}, .left = -1, .right = 1, .bottom = -1, .top = 1};
    karst_options_write(view, size, &defaults, sizeof defaults);
}

static void store_axis(float vector[3], lens_axis axis) {
    vector[0] = (float)axis.x;
    vector[1] = (float)axis.y;
    vector[2] = (float)axis.z;
}

karst_result karst_view_aim(karst_view *view, const karst_camera *camera) {
    REQUIRE(camera);
    karst_view whole = karst_view_defaults();
    TRY(karst_options_read(&whole, sizeof whole, view, "karst_view"));
    if (whole.width == 0 || whole.height == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "set a view's width and height before aiming it");
    }
    lens aimed;
    TRY(read_camera(camera, whole.width, whole.height, &aimed));
    whole.eye = aimed.eye;
    store_axis(whole.forward, aimed.forward);
    store_axis(whole.up, aimed.up);
    whole.left = (float)aimed.left;
    whole.right = (float)aimed.right;
    whole.bottom = (float)aimed.bottom;
    whole.top = (float)aimed.top;
    karst_options_write(view, view->size, &whole, sizeof whole);
    return KARST_OK;
}

static double length_of(lens_axis axis) {
    return sqrt(axis.x * axis.x + axis.y * axis.y + axis.z * axis.z);
}

static lens_axis normalised(lens_axis axis) {
    double length = length_of(axis);
    return (lens_axis){axis.x / length, axis.y / length, axis.z / length};
}

static lens_axis crossed(lens_axis a, lens_axis b) {
    return (lens_axis){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static karst_result read_axis(const float vector[3], const char *name, lens_axis *axis) {
    *axis = (lens_axis){vector[0], vector[1], vector[2]};
    if (!(length_of(*axis) > 0 && isfinite(length_of(*axis)))) {
        return FAIL(KARST_ERROR_ARGUMENT, "`%s` is %g,%g,%g; it must be finite and not zero", name,
                    axis->x, axis->y, axis->z);
    }
    *axis = normalised(*axis);
    return KARST_OK;
}

static karst_result read_axes(const karst_view *theirs, lens *view) {
    TRY(read_axis(theirs->forward, "forward", &view->forward));
    TRY(read_axis(theirs->up, "up", &view->up));
    lens_axis across = crossed(view->forward, view->up);
    if (length_of(across) < LEAST_SINE) {
        return FAIL(KARST_ERROR_ARGUMENT, "`up` lies along `forward`");
    }
    view->across = normalised(across);
    view->up = crossed(view->across, view->forward);
    return KARST_OK;
}

static karst_result check_sides(double low, double high, const char *names) {
    if (!(low < high && low >= -MAX_TANGENT && high <= MAX_TANGENT)) {
        return FAIL(KARST_ERROR_ARGUMENT, "%s are %g and %g; they must rise, within ±%g", names,
                    low, high, MAX_TANGENT);
    }
    return KARST_OK;
}

// A minimised window has no pixels, and draws no view.
static karst_result check_rectangle(const karst_view *view, const karst_frame_desc *desc) {
    bool fits = view->width > 0 && (uint64_t)view->x + view->width <= desc->width &&
                view->height > 0 && (uint64_t)view->y + view->height <= desc->height;
    if (!fits && desc->width > 0 && desc->height > 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "%ux%u pixels at %u,%u are no part of the %ux%u frame",
                    view->width, view->height, view->x, view->y, desc->width, desc->height);
    }
    return KARST_OK;
}

static karst_result check_company(const lens *view, const lens *first) {
    if (view == first && view->paired) {
        return FAIL(KARST_ERROR_ARGUMENT, "it is `paired`, and there is no view before it");
    }
    int64_t gap =
        MAX(imaxabs(view->eye.x - first->eye.x),
            MAX(imaxabs(view->eye.y - first->eye.y), imaxabs(view->eye.z - first->eye.z)));
    if (gap > KARST_VOXELS(KARST_MAX_VIEW_GAP)) {
        return FAIL(
            KARST_ERROR_LIMIT,
            "its eye is over %d voxels from the first view's; give it a renderer of its own",
            KARST_MAX_VIEW_GAP);
    }
    return KARST_OK;
}

static karst_result read_view(const karst_frame_desc *desc, uint32_t index, lens *lenses) {
    const void *theirs = karst_options_at(desc->views, index);
    karst_view whole = karst_view_defaults();
    TRY(karst_options_read(&whole, sizeof whole, theirs, "karst_view"));
    TRY(check_rectangle(&whole, desc));
    TRY(karst_point_check(whole.eye, "the eye"));
    TRY(check_sides(whole.left, whole.right, "`left` and `right`"));
    TRY(check_sides(whole.bottom, whole.top, "`bottom` and `top`"));
    lenses[index] = (lens){whole.x,
                           whole.y,
                           whole.width,
                           whole.height,
                           whole.eye,
                           .left = whole.left,
                           .right = whole.right,
                           .bottom = whole.bottom,
                           .top = whole.top,
                           .paired = whole.paired};
    TRY(read_axes(&whole, &lenses[index]));
    return check_company(&lenses[index], lenses);
}

karst_result karst_lenses_read(const karst_frame_desc *desc, lens_list *lenses) {
    if (desc->view_count > KARST_MAX_VIEWS) {
        return FAIL(KARST_ERROR_LIMIT, "the frame has %u views; it may have %d", desc->view_count,
                    KARST_MAX_VIEWS);
    }
    lenses->count = MAX(desc->view_count, 1);
    if (desc->view_count == 0) {
        return read_camera(&desc->camera, desc->width, desc->height, lenses->items);
    }
    REQUIRE(desc->views);
    for (uint32_t i = 0; i < desc->view_count; i++) {
        karst_result result = read_view(desc, i, lenses->items);
        if (result != KARST_OK) {
            return FAIL(result, "view %u: %s", i, karst_last_error());
        }
    }
    return KARST_OK;
}
