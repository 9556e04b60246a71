// The light that reaches the eye along each traced ray: linear, and before exposure.

layout(buffer_reference, std430, buffer_reference_align = 8) restrict buffer Radiances {
    uvec2 radiances[];
};

const float MAX_RADIANCE = 60000; // Within a half float's range.

// NaN and negative channels become 0. The test is on the bits, which no compiler may reason away.
uvec2 pack_radiance(vec3 light) {
    bvec3 is_sound = lessThanEqual(floatBitsToUint(light), uvec3(0x7F800000));
    light = min(mix(vec3(0), light, is_sound), MAX_RADIANCE);
    return uvec2(packHalf2x16(light.rg), packHalf2x16(vec2(light.b, 0)));
}

vec3 unpack_radiance(uvec2 halves) {
    return vec3(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y).x);
}

void store_radiance(uvec2 pixel, vec3 light) {
    Radiances(frame.radiance).radiances[pixel_index(pixel)] = pack_radiance(light);
}

vec3 load_radiance(uvec2 pixel) {
    return unpack_radiance(Radiances(frame.radiance).radiances[pixel_index(pixel)]);
}
