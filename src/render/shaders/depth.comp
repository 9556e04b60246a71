// Turns the G-buffer's distances into reversed depths at the frame's size, for a rasteriser.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "canvas.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(depth_arguments);

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_on(arguments.target, pixel)) {
        return;
    }
    uvec2 traced = NEAREST_TRACED(pixel, uvec2(frame.width, frame.height),
                                  uvec2(frame.full_width, frame.full_height));
    float along_ray = uintBitsToFloat(Texels(frame.texels).texels[pixel_index(traced)].x);
    float along_axis = along_ray / length(ray_through(vec2(traced) + 0.5));
    float near = arguments.near_plane;
    float depth = along_ray > NEVER ? 0 : min(near / max(along_axis, near), 1);
    store_pixel(arguments.target, pixel, floatBitsToUint(depth));
}
