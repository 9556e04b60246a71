// The overlay's bitmap font.
#ifndef KARST_RENDER_FONT_H
#define KARST_RENDER_FONT_H

#include <stdint.h>

// Printable ASCII, and then a box that stands for every other character.
enum { FONT_FIRST = ' ', FONT_BOX = '~' + 1, FONT_GLYPHS = FONT_BOX + 1 - FONT_FIRST };

// The dot in column x and row y is bit x * GLYPH_ROWS + y.
uint64_t karst_font_dots(uint32_t glyph);

#endif
