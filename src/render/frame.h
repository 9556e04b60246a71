// From a frame's options to the constants that its shaders read.
#ifndef KARST_RENDER_FRAME_H
#define KARST_RENDER_FRAME_H

#include "render/lens.h"
#include "render/shared.h"

// All but the buffers' addresses and what follows from earlier frames, for a view that is traced at
// a share of its size. The mirror has been updated.
frame_constants karst_frame_constants(const karst_renderer *renderer, const lens *view,
                                      float scale);

#endif
