// The brush preview: from an op to what its shader needs.
#ifndef KARST_RENDER_BRUSH_H
#define KARST_RENDER_BRUSH_H

#include "render/stage.h"

// Reads a frame's brush into a whole op, and checks it.
karst_result karst_brush_read(const karst_op *theirs, karst_op *brush);

// Draws the frame's brush, if it has one, on a view's radiance, once its exposure is known.
karst_result karst_brush_record(karst_renderer *renderer, const render_view *view);

#endif
