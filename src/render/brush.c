// The brush preview: from an op to what its shader needs.
#include "render/brush.h"

#include "base/error.h"
#include "base/point.h"
#include "edit/op.h"
#include "render/projection.h"
#include "render/renderer.h"

#include <brush_comp.h>
#include <math.h>

enum { FARTHEST = 1 << 20 }; // Voxels from the eye, well within frame space.

karst_result karst_brush_read(const karst_op *theirs, karst_op *brush) {
    karst_result result = karst_op_read(theirs, brush);
    if (result != KARST_OK) {
        return FAIL(result, "the brush: %s", karst_last_error());
    }
    if (brush->shape == KARST_SHAPE_TOOL || brush->shape == KARST_SHAPE_BLAST) {
        return FAIL(KARST_ERROR_ARGUMENT, "the brush is %s: give a sphere, a box or a capsule",
                    brush->shape == KARST_SHAPE_TOOL ? "a tool" : "an explosion");
    }
    return KARST_OK;
}

static uint32_t pixel_at(float clip, uint32_t size, float margin) {
    return (uint32_t)fminf(fmaxf((clip + 1) / 2 * (float)size + margin, 0), (float)size);
}

// Finds the pixels that a box can cover: all of them if it crosses the eye's plane.
static void find_pixels(brush_arguments *brush, const render_view *view, karst_box box) {
    clip_rows rows = clip_rows_of(&view->frame);
    float left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
    int behind = 0;
    for (int corner = 0; corner < 8; corner++) {
        vec3 at =
            vector_between(view->lens.eye, karst_voxel_corner(corner & 1 ? box.max.x : box.min.x,
                                                              corner & 2 ? box.max.y : box.min.y,
                                                              corner & 4 ? box.max.z : box.min.z));
        float w = vector_dot(rows.w, at);
        if (w < 1e-3F) {
            behind++;
            continue;
        }
        float x = vector_dot(rows.x, at) / w, y = vector_dot(rows.y, at) / w;
        left = fminf(left, x);
        right = fmaxf(right, x);
        top = fminf(top, y);
        bottom = fmaxf(bottom, y);
    }
    if (behind > 0 && behind < 8) {
        left = top = -1;
        right = bottom = 1;
    }
    brush->left = pixel_at(left, view->frame.width, -1);
    brush->right = pixel_at(right, view->frame.width, 2);
    brush->top = pixel_at(top, view->frame.height, -1);
    brush->bottom = pixel_at(bottom, view->frame.height, 2);
}

static uint32_t what_shows(const karst_op *op) {
    if (op->shape == KARST_SHAPE_PREFAB) {
        return BRUSH_GHOST | (op->placement.keeps_air ? BRUSH_TINT : 0);
    }
    return BRUSH_TINT | (op->mode == KARST_FILL || op->mode == KARST_REPLACE ? BRUSH_SHAPE : 0);
}

karst_result karst_brush_record(karst_renderer *renderer, const render_view *view) {
    const karst_frame_desc *desc = &renderer->desc;
    if (!desc->preview) {
        return KARST_OK;
    }
    karst_op op;
    TRY(karst_brush_read(desc->preview, &op));
    karst_box box = karst_op_bounds(&op);
    karst_int3 eye = lens_voxel(&view->lens);
    karst_box in_range = box_cube(int3_add(eye, int3_splat(-FARTHEST)), 2 * FARTHEST);
    if (box_is_empty(box) || !box_covers(in_range, box)) {
        return KARST_OK;
    }
    brush_arguments brush = {
        .exposure = karst_view_exposure(view)->address,
        .low = int3_subtract(box.min, eye),
        .size = int3_subtract(box.max, box.min),
        .start = vector_between(centre_of_voxel(box.min), op.a),
        .axis = vector_between(op.a, op.shape == KARST_SHAPE_CAPSULE ? op.b : op.a),
        // A box, or that of a field or a stamp, is a sphere that covers all its bounds.
        .radius =
            !shape_is_round(op.shape) ? 2 * KARST_MAX_OP_SIZE : (float)op.radius / KARST_FIXED_ONE,
        .colour = shader_colour(desc->preview_colour),
        .shows = what_shows(&op),
    };
    find_pixels(&brush, view, box);
    if (brush.left >= brush.right || brush.top >= brush.bottom) {
        return KARST_OK;
    }
    if (brush.shows & BRUSH_GHOST) {
        TRY(karst_ghost_follow(&renderer->ghost, renderer->gpu, &renderer->heap, &op));
        brush.cell_shift = renderer->ghost.shift;
        brush.cells = renderer->ghost.cells.address;
    }
    return karst_gpu_run(renderer->gpu, &(gpu_dispatch){SHADER(brush), ARGUMENTS(brush),
                                                        OVER_PIXELS(brush.right - brush.left,
                                                                    brush.bottom - brush.top)});
}
