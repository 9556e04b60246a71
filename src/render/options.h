// A frame's options.
#ifndef KARST_RENDER_OPTIONS_H
#define KARST_RENDER_OPTIONS_H

#include "render/lens.h"

// Reads a caller's options into whole ones, and checks them. Only a window may have no pixels.
karst_result karst_frame_read(const karst_frame_desc *theirs, bool windowed, karst_frame_desc *desc,
                              lens_list *lenses);

// The quality is one that exists.
void karst_quality_apply(karst_frame_desc *desc, karst_quality quality);

#endif
