// Turns the G-buffer's distances into reversed depths at the frame's size, for a rasteriser.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

layout(buffer_reference, std430) restrict writeonly buffer Depths {
    float depths[];
};

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    uvec2 size = uvec2(frame.result.width, frame.result.height);
    if (any(greaterThanEqual(pixel, size))) {
        return;
    }
    uvec2 traced = NEAREST_TRACED(pixel, uvec2(frame.width, frame.height), size);
    float along_ray = uintBitsToFloat(Texels(frame.texels).texels[pixel_index(traced)].x);
    float along_axis = along_ray / length(ray_through(vec2(traced) + 0.5));
    float near = frame.result.near_plane;
    Depths(frame.result.depths).depths[pixel.y * size.x + pixel.x] =
        along_ray > NEVER ? 0 : min(near / max(along_axis, near), 1);
}
