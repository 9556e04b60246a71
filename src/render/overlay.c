// Building an overlay's list of items.
#include "render/overlay.h"

#include "base/error.h"

#include <math.h>

_Static_assert(GLYPH_COLUMNS < KARST_GLYPH_WIDTH && GLYPH_ROWS < KARST_GLYPH_HEIGHT,
               "glyphs do not touch");

karst_result karst_overlay_create(const karst_allocator *allocator, karst_overlay **overlay) {
    REQUIRE(overlay);
    *overlay = NULL;
    void *owner = NULL;
    TRY(karst_heap_create_owner(allocator, sizeof **overlay, &owner));
    karst_overlay *made = owner;
    for (uint32_t glyph = 0; glyph < FONT_GLYPHS; glyph++) {
        made->glyphs[glyph] = karst_font_dots(glyph);
    }
    *overlay = made;
    return KARST_OK;
}

void karst_overlay_destroy(karst_overlay *overlay) {
    if (overlay) {
        karst_heap_destroy_owner(overlay, sizeof *overlay);
    }
}

void karst_overlay_clear(karst_overlay *overlay) {
    if (overlay) {
        overlay->count = 0;
    }
}

static karst_result check_pixels(double a, double b) {
    if (isnan(a) || isnan(b)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a place in the overlay is not a number");
    }
    if (fabs(a) > KARST_MAX_OVERLAY_COORDINATE || fabs(b) > KARST_MAX_OVERLAY_COORDINATE) {
        return FAIL(KARST_ERROR_LIMIT, "%g,%g is past the overlay's limit of ±%d pixels", a, b,
                    KARST_MAX_OVERLAY_COORDINATE);
    }
    return KARST_OK;
}

static karst_result add(karst_overlay *overlay, overlay_item item) {
    if (overlay->count == KARST_MAX_OVERLAY_ITEMS) {
        return FAIL(KARST_ERROR_LIMIT, "the overlay is full: it holds %d items",
                    KARST_MAX_OVERLAY_ITEMS);
    }
    overlay->items[overlay->count++] = item;
    return KARST_OK;
}

static overlay_item dotted(double x, double y, double dot_width, double dot_height, uint64_t dots,
                           uint32_t colour) {
    return (overlay_item){.x = (float)x,
                          .y = (float)y,
                          .across = (float)dot_width,
                          .down = (float)dot_height,
                          .left_dots = (uint32_t)dots & ((1U << LEFT_COLUMNS * GLYPH_ROWS) - 1),
                          .right_dots = (uint32_t)(dots >> LEFT_COLUMNS * GLYPH_ROWS),
                          .colour = shader_colour(colour)};
}

karst_result karst_overlay_rectangle(karst_overlay *overlay, int32_t x, int32_t y, int32_t width,
                                     int32_t height, uint32_t colour) {
    REQUIRE(overlay);
    if (width <= 0 || height <= 0) {
        return KARST_OK;
    }
    TRY(check_pixels(x, y));
    TRY(check_pixels(width, height));
    return add(overlay, dotted(x, y, width, height, RECTANGLE_DOTS, colour));
}

karst_result karst_overlay_line(karst_overlay *overlay, float from_x, float from_y, float to_x,
                                float to_y, float thickness, uint32_t colour) {
    REQUIRE(overlay);
    TRY(check_pixels(from_x, from_y));
    TRY(check_pixels(to_x, to_y));
    if (!(thickness > 0 && thickness <= KARST_MAX_OVERLAY_COORDINATE)) {
        return FAIL(thickness > 0 ? KARST_ERROR_LIMIT : KARST_ERROR_ARGUMENT,
                    "a line's thickness is %g; it must be above 0, and at most %d", thickness,
                    KARST_MAX_OVERLAY_COORDINATE);
    }
    return add(overlay, (overlay_item){.x = from_x,
                                       .y = from_y,
                                       .across = to_x - from_x,
                                       .down = to_y - from_y,
                                       .colour = shader_colour(colour),
                                       .reach = (thickness + 1) / 2});
}

// The next character, with FONT_BOX for any that has no glyph, or 0 at the end.
static uint32_t next_character(const char **text) {
    *text += (*text)[0] == '\r' && (*text)[1] == '\n';
    uint32_t lead = (unsigned char)*(*text)++;
    while (lead >= 0xC0 && ((unsigned char)**text & 0xC0) == 0x80) {
        ++*text;
    }
    return lead == 0 || lead == '\n' || (lead >= FONT_FIRST && lead < FONT_BOX) ? lead : FONT_BOX;
}

static karst_result add_glyphs(karst_overlay *overlay, double left, double y, double scale,
                               uint32_t colour, const char *text) {
    double x = left;
    for (uint32_t character; (character = next_character(&text)) != 0;) {
        TRY(check_pixels(x, y));
        if (character > FONT_FIRST) {
            uint64_t dots = overlay->glyphs[character - FONT_FIRST];
            TRY(add(overlay, dotted(x, y, scale, scale, dots, colour)));
        }
        x = character == '\n' ? left : x + KARST_GLYPH_WIDTH * scale;
        y += character == '\n' ? KARST_GLYPH_HEIGHT * scale : 0;
    }
    return KARST_OK;
}

karst_result karst_overlay_text(karst_overlay *overlay, int32_t x, int32_t y, uint32_t scale,
                                uint32_t colour, const char *text) {
    REQUIRE(overlay);
    REQUIRE(text);
    if (scale < 1 || scale > KARST_MAX_TEXT_SCALE) {
        return FAIL(scale < 1 ? KARST_ERROR_ARGUMENT : KARST_ERROR_LIMIT,
                    "the text's scale is %u; it must be from 1 to %d", scale, KARST_MAX_TEXT_SCALE);
    }
    uint32_t before = overlay->count;
    karst_result result = add_glyphs(overlay, x, y, scale, colour, text);
    if (result != KARST_OK) {
        overlay->count = before;
    }
    return result;
}

size_t karst_text_columns(const char *text) {
    size_t longest = 0, columns = 0;
    for (uint32_t character; text && (character = next_character(&text)) != 0;) {
        columns = character == '\n' ? 0 : columns + 1;
        longest = MAX(longest, columns);
    }
    return longest;
}
