// karst::render's overlay: rectangles, lines and text, which one pass draws over a frame.
//
// An overlay is a list in CPU memory. Clear it, add to it, and name it in karst_frame_desc; later
// items cover earlier ones. karst_render() copies it, so it may change again at once. One thread at
// a time may use it.
//
// Places are in the frame's pixels, from the top left, whatever the render scale; what lies outside
// the frame is cut off. Colours are 0xRRGGBBAA in sRGB, and are blended as they stand.
#ifndef KARST_OVERLAY_H
#define KARST_OVERLAY_H

#include <karst/base.h>

// A rectangle, a line and a character other than a space each count as one item. A call that would
// pass a limit fails with KARST_ERROR_LIMIT, and adds nothing.
#define KARST_MAX_OVERLAY_ITEMS 16384
#define KARST_MAX_OVERLAY_COORDINATE 16000 // Either way from 0. It limits sizes too.
#define KARST_MAX_TEXT_SCALE 64

// karst_render() refuses an overlay whose items, added up, cover more of the frame's pixels.
#define KARST_MAX_OVERLAY_COVER (1 << 28)

// The cell of a character at scale 1, with the gaps to its right and below it.
#define KARST_GLYPH_WIDTH 6
#define KARST_GLYPH_HEIGHT 10

// A list of items to draw.
typedef struct karst_overlay karst_overlay;

// The caller owns the overlay. `allocator` is copied, and may be NULL for the C library's. Nothing
// is allocated after this call.
KARST_API karst_result karst_overlay_create(const karst_allocator *allocator,
                                            karst_overlay **overlay);

// NULL is allowed, in both.
KARST_API void karst_overlay_destroy(karst_overlay *overlay);
KARST_API void karst_overlay_clear(karst_overlay *overlay);

// Fills a rectangle. One whose width or height is 0 or less is empty.
KARST_API karst_result karst_overlay_rectangle(karst_overlay *overlay, int32_t x, int32_t y,
                                               int32_t width, int32_t height, uint32_t colour);

// A smooth line with round ends. The centre of the top left pixel is at 0.5, 0.5.
KARST_API karst_result karst_overlay_line(karst_overlay *overlay, float from_x, float from_y,
                                          float to_x, float to_y, float thickness, uint32_t colour);

// Writes UTF-8 text from the top left corner of its first cell, with each dot of the font `scale`
// pixels a side. '\n' starts a line. A character that is not printable ASCII shows as a box.
KARST_API karst_result karst_overlay_text(karst_overlay *overlay, int32_t x, int32_t y,
                                          uint32_t scale, uint32_t colour, const char *text);

// The cells in the text's longest line. Any thread.
KARST_API size_t karst_text_columns(const char *text);

#endif
