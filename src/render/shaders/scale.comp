// Scales the traced colours up to the frame's size, bilinearly. An invocation walks down one column
// of the output, so that it loads each traced row once.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "blend.glsl"
#include "canvas.glsl"

layout(local_size_x = SCALE_GROUP) in;

ARGUMENTS(scale_arguments);

// The place of an output pixel's centre, where traced centres are at whole numbers.
float traced_place(uint pixel, float ratio) {
    return max((float(pixel) + 0.5) * ratio - 0.5, 0);
}

// The first output row whose centre is at or below that of a traced row.
uint first_row_from(uint row) {
    uint first = ((2 * row + 1) * arguments.target.height + frame.height - 1) / (2 * frame.height);
    return row == 0 ? 0 : min(first, arguments.target.height);
}

uint sample_row(uint row, float x) {
    uint y = min(row, frame.height - 1);
    uint left = load_pixel(arguments.source, uvec2(x, y));
    uint right = load_pixel(arguments.source, uvec2(min(uint(x) + 1, frame.width - 1), y));
    return blend(left, right, uint(fract(x) * 256 + 0.5));
}

void main() {
    uint column = gl_GlobalInvocationID.x;
    if (column >= arguments.target.width) {
        return;
    }
    vec2 ratio = vec2(frame.width, frame.height) / vec2(frame.full_width, frame.full_height);
    float x = traced_place(column, ratio.x);
    uint row = gl_WorkGroupID.y * SCALE_ROWS;
    uint y = first_row_from(row);
    uint end = first_row_from(row + SCALE_ROWS);
    uint above = sample_row(row, x);
    for (; y < end; row++) {
        uint below = sample_row(row + 1, x);
        for (float share; y < end && (share = traced_place(y, ratio.y) - float(row)) <= 1; y++) {
            store_pixel(arguments.target, uvec2(column, y),
                        blend(above, below, uint(max(share, 0) * 256 + 0.5)));
        }
        above = below;
    }
}
