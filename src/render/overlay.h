// What an overlay is made of.
#ifndef KARST_RENDER_OVERLAY_H
#define KARST_RENDER_OVERLAY_H

#include "base/heap.h"
#include "render/compose_shared.h"
#include "render/font.h"

#include <karst/overlay.h>

enum { RECTANGLE_DOTS = 1 }; // The top left one alone, which no glyph is.

struct karst_overlay {
    karst_heap heap;
    uint64_t glyphs[FONT_GLYPHS];
    uint32_t count;
    overlay_item items[KARST_MAX_OVERLAY_ITEMS];
};

#endif
