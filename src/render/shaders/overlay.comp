// Draws the overlay on the bins that it touches. An invocation holds one column of a bin, so that
// loading an item serves all those pixels.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "blend.glsl"
#include "canvas.glsl"

layout(local_size_x = BIN_WIDTH, local_size_y = BINS_IN_GROUP) in;

ARGUMENTS(overlay_arguments);

layout(buffer_reference, std430) restrict readonly buffer Items {
    overlay_item items[];
};
// See render/bins.h.
layout(buffer_reference, std430) restrict readonly buffer Bins {
    uint words[];
};

// The dots of the column that lies `x` pixels into an item.
uint dots_at(overlay_item item, float x) {
    int column = int(floor(x / item.across));
    uint dots = column < LEFT_COLUMNS ? item.left_dots : item.right_dots;
    int shift = (column < LEFT_COLUMNS ? column : column - LEFT_COLUMNS) * GLYPH_ROWS;
    return uint(column) < GLYPH_COLUMNS ? dots >> shift & (1 << GLYPH_ROWS) - 1 : 0;
}

float dot_cover(overlay_item item, uint dots, float y) {
    uint row = uint(int(floor(y * (1 / item.down))));
    return float(dots >> min(row, GLYPH_ROWS) & 1);
}

float line_cover(overlay_item line, vec2 place) {
    vec2 run = vec2(line.across, line.down);
    float along = clamp(dot(place, run) * (1 / max(dot(run, run), 1e-12)), 0, 1);
    return clamp(line.reach - distance(place, along * run), 0, min(2 * line.reach - 1, 1));
}

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint bin = group * BINS_IN_GROUP + gl_LocalInvocationID.y;
    if (bin >= arguments.bin_count) {
        return;
    }
    Bins bins = Bins(arguments.bins);
    uint corner = bins.words[2 * bin];
    uvec2 top = uvec2((corner & 0xFFFF) * BIN_WIDTH + gl_LocalInvocationID.x,
                      (corner >> 16) * BIN_HEIGHT);
    if (top.x >= arguments.target.width) {
        return;
    }
    uint column[BIN_HEIGHT];
    [[unroll]] for (uint i = 0; i < BIN_HEIGHT; i++) {
        uint y = min(top.y + i, arguments.target.height - 1);
        column[i] = load_pixel(arguments.target, uvec2(top.x, y));
    }

    uint end = bins.words[2 * bin + 3];
    for (uint listed = bins.words[2 * bin + 1]; listed < end; listed++) {
        overlay_item item = Items(arguments.items).items[bins.words[listed]];
        vec2 place = vec2(top) + 0.5 - vec2(item.x, item.y);
        bool is_line = item.reach > 0;
        uint dots = is_line ? 0 : dots_at(item, place.x);
        [[unroll]] for (uint i = 0; i < BIN_HEIGHT; i++) {
            float cover = is_line ? line_cover(item, place + vec2(0, i))
                                  : dot_cover(item, dots, place.y + i);
            column[i] = blend(column[i], item.colour, uint(cover * weight_of(item.colour) + 0.5));
        }
    }

    [[unroll]] for (uint i = 0; i < BIN_HEIGHT; i++) {
        if (top.y + i < arguments.target.height) {
            store_pixel(arguments.target, top + uvec2(0, i), column[i]);
        }
    }
}
