// The brush preview: from an op to what its shader needs.
#ifndef KARST_RENDER_BRUSH_H
#define KARST_RENDER_BRUSH_H

#include "render/shared.h"

#include <karst/render.h>

// Reads a frame's brush into a whole op, and checks it.
karst_result karst_brush_read(const karst_op *theirs, karst_op *brush);

// Sets `frame->brush`, from the frame's camera. It has no pixels if it cannot be seen.
karst_result karst_brush_place(const karst_frame_desc *desc, frame_constants *frame);

#endif
