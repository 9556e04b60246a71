// Scales the traced colours up to the frame's size, bilinearly. An invocation walks down one column
// of the output, so that it loads each traced row once.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "blend.glsl"

layout(local_size_x = SCALE_GROUP) in;

// The place of an output pixel's centre, where traced centres are at whole numbers.
float traced_place(uint pixel, float ratio) {
    return max((float(pixel) + 0.5) * ratio - 0.5, 0);
}

// The first output row whose centre is at or below that of a traced row.
uint first_row_from(uint row) {
    uint first = ((2 * row + 1) * frame.result.height + frame.height - 1) / (2 * frame.height);
    return row == 0 ? 0 : min(first, frame.result.height);
}

uint sample_row(uint row, float x) {
    uint start = min(row, frame.height - 1) * frame.width;
    uint left = Colours(frame.colours).colours[start + uint(x)];
    uint right = Colours(frame.colours).colours[start + min(uint(x) + 1, frame.width - 1)];
    return blend(left, right, uint(fract(x) * 256 + 0.5));
}

void main() {
    uint column = gl_GlobalInvocationID.x;
    if (column >= frame.result.width) {
        return;
    }
    vec2 ratio = vec2(frame.width, frame.height) / vec2(frame.result.width, frame.result.height);
    float x = traced_place(column, ratio.x);
    uint row = gl_WorkGroupID.y * SCALE_ROWS;
    uint y = first_row_from(row);
    uint end = first_row_from(row + SCALE_ROWS);
    uint above = sample_row(row, x);
    for (; y < end; row++) {
        uint below = sample_row(row + 1, x);
        for (float share; y < end && (share = traced_place(y, ratio.y) - float(row)) <= 1; y++) {
            Colours(frame.result.colours).colours[y * frame.result.width + column] =
                blend(above, below, uint(max(share, 0) * 256 + 0.5));
        }
        above = below;
    }
}
