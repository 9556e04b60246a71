// The fragment of any triangle that is no cube's.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_fragment.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) flat in uvec4 details;
layout(location = 3) in vec4 moments;

void main() {
    // Stretched to the size of the position, so that the product can neither vanish nor overflow.
    float scale = gl_FragCoord.w / length(frame.up);
    vec3 plane = cross(dFdy(position) * scale, dFdx(position) * scale);
    plane = dot(plane, plane) > 1e-12 ? plane : -position;
    admit_fragment(details.w);
    uint material = nearest_material(details.x, moments);
    fragment = uvec4(floatBitsToUint(1 / gl_FragCoord.w), pack_normal(plane, 8) | material << 16,
                     pack_normal(dot(normal, normal) > 1e-6 ? normal : plane, 12) | details.y,
                     details.z);
    if (CLEAR != 0) {
        fragment = uvec2(fragment.x, pack_normal(normal, 8) | material << 16).xyxy;
    }
}
