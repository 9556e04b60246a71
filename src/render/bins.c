// A counting sort of an overlay's items into bins.
#include "render/bins.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

enum { MAX_LISTED = KARST_MAX_OVERLAY_COVER / (BIN_WIDTH * BIN_HEIGHT) };

// Bins along one axis, from `first` up to, but without, `end`.
typedef struct span {
    uint32_t first, end;
} span;

typedef struct grid {
    uint32_t across, down;
} grid;

// The bins that hold a pixel centre between two places.
static span span_between(float low, float high, uint32_t size, uint32_t bins) {
    float limit = (float)(size * bins);
    uint32_t first = (uint32_t)MIN(MAX(low + 0.5F, 0), limit);
    uint32_t end = (uint32_t)MIN(MAX(high + 0.5F, 0), limit);
    return first < end ? (span){first / size, (end + size - 1) / size} : (span){0, 0};
}

static span rows_of(const overlay_item *item, grid frame) {
    bool is_glyph = item->reach == 0 && item->left_dots != RECTANGLE_DOTS;
    float end = item->y + item->down * (is_glyph ? GLYPH_ROWS : 1);
    return span_between(MIN(item->y, end) - item->reach, MAX(item->y, end) + item->reach,
                        BIN_HEIGHT, frame.down);
}

// Where a line is at a height, or at its end nearest to that height.
static float line_x(const overlay_item *line, float y) {
    float along = (y - line->y) / line->down;
    return line->x + line->across * MIN(MAX(along, 0), 1);
}

static span columns_of(const overlay_item *item, uint32_t row, grid frame) {
    bool is_glyph = item->reach == 0 && item->left_dots != RECTANGLE_DOTS;
    float from = item->x, to = item->x + item->across * (is_glyph ? GLYPH_COLUMNS : 1);
    if (item->reach > 0 && fabsf(item->down) > 1) {
        from = line_x(item, (float)(row * BIN_HEIGHT) - item->reach);
        to = line_x(item, (float)((row + 1) * BIN_HEIGHT) + item->reach);
    }
    return span_between(MIN(from, to) - item->reach, MAX(from, to) + item->reach, BIN_WIDTH,
                        frame.across);
}

// Steps the cursor of each bin that an item touches, after writing the item there if `lists` is
// given. Returns the number of bins.
static uint32_t scatter(const karst_overlay *overlay, uint32_t index, grid frame, uint32_t *cursors,
                        uint32_t *lists) {
    const overlay_item *item = &overlay->items[index];
    uint32_t touched = 0;
    span rows = rows_of(item, frame);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        span columns = columns_of(item, row, frame);
        for (uint32_t column = columns.first; column < columns.end; column++) {
            uint32_t place = cursors[row * frame.across + column]++;
            if (lists) {
                lists[place] = index;
            }
        }
        touched += columns.end - columns.first;
    }
    return touched;
}

// Turns each bin's count into the start of its list, and writes the table of bins.
static void lay_out(karst_bins *bins, grid frame) {
    uint32_t *table = bins->words.items;
    uint32_t *cursor = bins->cursors.items;
    uint32_t start = 2 * (bins->count + 1);
    for (uint32_t y = 0; y < frame.down; y++) {
        for (uint32_t x = 0; x < frame.across; x++, cursor++) {
            if (*cursor > 0) {
                *table++ = x | y << 16;
                *table++ = start;
                start += *cursor;
                *cursor = table[-1];
            }
        }
    }
    table[0] = 0;
    table[1] = start;
    bins->words.count = start;
}

karst_result karst_bins_fill(karst_bins *bins, karst_heap *heap, const karst_overlay *overlay,
                             uint32_t width, uint32_t height) {
    bins->count = 0;
    bins->words.count = 0;
    if (!overlay || overlay->count == 0 || width == 0 || height == 0) {
        return KARST_OK;
    }
    grid frame = {(width + BIN_WIDTH - 1) / BIN_WIDTH, (height + BIN_HEIGHT - 1) / BIN_HEIGHT};
    size_t total = (size_t)frame.across * frame.down;
    TRY(ARRAY_RESERVE(heap, &bins->cursors, total));
    uint32_t *cursors = memset(bins->cursors.items, 0, total * sizeof *cursors);

    size_t listed = 0, used = 0;
    for (uint32_t i = 0; i < overlay->count && listed <= MAX_LISTED; i++) {
        listed += scatter(overlay, i, frame, cursors, NULL);
    }
    if (listed > MAX_LISTED) {
        return FAIL(KARST_ERROR_LIMIT, "the overlay's items cover more than %d pixels in all",
                    KARST_MAX_OVERLAY_COVER);
    }
    for (size_t i = 0; i < total; i++) {
        used += cursors[i] > 0;
    }
    TRY(ARRAY_RESERVE(heap, &bins->words, 2 * (used + 1) + listed));
    bins->count = (uint32_t)used;
    lay_out(bins, frame);
    for (uint32_t i = 0; i < overlay->count; i++) {
        scatter(overlay, i, frame, cursors, bins->words.items);
    }
    return KARST_OK;
}

void karst_bins_release(karst_bins *bins, karst_heap *heap) {
    ARRAY_RELEASE(heap, &bins->cursors);
    ARRAY_RELEASE(heap, &bins->words);
}
