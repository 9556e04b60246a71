// Boxes of text on the overlay, which size themselves.
#ifndef KARST_SANDBOX_PANEL_H
#define KARST_SANDBOX_PANEL_H

#include "common/program.h"

#include <karst/overlay.h>

enum { PANEL_LINES = 64, PANEL_COLUMNS = 120 };

#define COLOUR_TEXT 0xF2EFE8FFU
#define COLOUR_QUIET 0xA9B1BCFFU
#define COLOUR_ACCENT 0xFFC45CFFU
#define COLOUR_GOOD 0x7FD68AFFU
#define COLOUR_BAD 0xFF6F61FFU
#define COLOUR_GROUND 0x0B0E14B8U

// An overlay, and the frame that it is for. What does not fit in the overlay is left out.
typedef struct canvas {
    karst_overlay *overlay;
    int32_t width, height;
    int32_t scale; // The pixels in a dot of the font, which is the unit of all layout.
} canvas;

typedef struct rectangle {
    int32_t x, y, width, height;
} rectangle;

static inline rectangle widened(rectangle area, int32_t by) {
    return (rectangle){area.x - by, area.y - by, area.width + 2 * by, area.height + 2 * by};
}

void fill_rectangle(const canvas *page, rectangle area, uint32_t colour);

typedef struct panel_line {
    char text[PANEL_COLUMNS];
    uint32_t colour;
    uint32_t swatch; // Optional. A square of this colour in the first column.
} panel_line;

// Zero it to start.
typedef struct panel {
    panel_line lines[PANEL_LINES];
    int32_t count;
    bool is_solid; // It hides what is behind it.
} panel;

// Adds a line. One past the last takes the last one's place.
panel_line *panel_print(panel *box, uint32_t colour, const char *format, ...) FORMATTED(3);

// Adds a text as lines of at most `columns`, broken between words.
void panel_wrap(panel *box, uint32_t colour, const char *text, size_t columns);

// Draws a panel, smaller if it would not fit. `across` and `down` place it, from 0 for the left or
// the top edge to 1 for the other. Gives the place of its first line.
rectangle panel_draw(const canvas *page, const panel *box, double across, double down);

#endif
