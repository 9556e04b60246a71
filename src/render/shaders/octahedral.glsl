// Directions in a few bits.
#ifndef OCTAHEDRAL_GLSL
#define OCTAHEDRAL_GLSL

// Octahedral, in two fields of `bits`. The axes are exact.
uint pack_normal(vec3 normal, const int bits) {
    vec3 on_octahedron = normal / dot(abs(normal), vec3(1));
    vec2 signs = mix(vec2(1), vec2(-1), lessThan(normal.xy, vec2(0)));
    vec2 square = normal.z < 0 ? (1 - abs(on_octahedron.yx)) * signs : on_octahedron.xy;
    uvec2 fields = uvec2(ivec2(round(square * ((1 << bits - 1) - 1)))) & (1u << bits) - 1;
    return fields.x | fields.y << bits;
}

vec3 unpack_normal(uint word, const int bits) {
    ivec2 fields = bitfieldExtract(ivec2(word, word >> bits), 0, bits);
    vec2 square = vec2(fields) / ((1 << bits - 1) - 1);
    float z = 1 - abs(square.x) - abs(square.y);
    return normalize(vec3(square + min(z, 0) * sign(square), z));
}

#endif
