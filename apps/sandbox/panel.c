// Measuring and drawing boxes of text.
#include "sandbox/panel.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { PADDING = 3, MARGIN = 4 }; // In dots.

void fill_rectangle(const canvas *page, rectangle area, uint32_t colour) {
    (void)karst_overlay_rectangle(page->overlay, area.x, area.y, area.width, area.height, colour);
}

panel_line *panel_print(panel *box, uint32_t colour, const char *format, ...) {
    box->count += box->count < PANEL_LINES;
    panel_line *line = &box->lines[box->count - 1];
    *line = (panel_line){.colour = colour};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text, sizeof line->text, format, arguments);
    va_end(arguments);
    return line;
}

void panel_wrap(panel *box, uint32_t colour, const char *text, size_t columns) {
    while (*text != '\0') {
        size_t length = strlen(text);
        if (length > columns) {
            length = columns;
            while (length > 0 && text[length] != ' ') {
                length--;
            }
            length = length > 0 ? length : columns;
        }
        panel_print(box, colour, "%.*s", (int)length, text);
        text += length + strspn(text + length, " ");
    }
}

static int32_t widest_line(const panel *box) {
    size_t widest = 0;
    for (int32_t i = 0; i < box->count; i++) {
        size_t columns = karst_text_columns(box->lines[i].text);
        widest = columns > widest ? columns : widest;
    }
    return (int32_t)widest;
}

// What is too long loses its end, since lines and lists say most at their start.
static int32_t place(int32_t room, int32_t length, int32_t scale, double share) {
    int32_t start = MARGIN * scale + (int32_t)((room - (length + 2 * MARGIN) * scale) * share);
    return start > 0 ? start : 0;
}

rectangle panel_draw(const canvas *page, const panel *box, double across, double down) {
    int32_t width = widest_line(box) * KARST_GLYPH_WIDTH + 2 * PADDING;
    int32_t height = box->count * KARST_GLYPH_HEIGHT + 2 * PADDING - 1;
    int32_t scale = page->scale;
    while (scale > 1 && (width * scale > page->width || height * scale > page->height)) {
        scale--;
    }
    int32_t x = place(page->width, width, scale, across);
    int32_t y = place(page->height, height, scale, down);
    if (box->count > 0) {
        fill_rectangle(page, (rectangle){x, y, width * scale, height * scale},
                       box->is_solid ? COLOUR_GROUND | 0xF8 : COLOUR_GROUND);
    }
    rectangle first = {x + PADDING * scale, y + PADDING * scale, (width - 2 * PADDING) * scale,
                       KARST_GLYPH_HEIGHT * scale};
    for (int32_t i = 0; i < box->count; i++) {
        const panel_line *line = &box->lines[i];
        int32_t top = first.y + i * first.height;
        if (line->swatch != 0) {
            fill_rectangle(page, (rectangle){first.x, top, 7 * scale, 7 * scale}, line->swatch);
        }
        (void)karst_overlay_text(page->overlay, first.x, top, (uint32_t)scale, line->colour,
                                 line->text);
    }
    return first;
}
