// Draws packed quads straight from a buffer: six vertices a quad, with no vertex or index buffer.
// The triangles are counter-clockwise, as seen from the air.
#version 450

layout(std430, binding = 0) readonly buffer Quads {
    uvec2 quads[];
};

layout(push_constant) uniform Block {
    mat4 clip_from_cells;
    // Quads grow by this share of their distance, to cover the pinholes at T-junctions. Try a
    // twentieth of a pixel: 0.1 * tan(field_of_view / 2) / height.
    float overlap;
};

layout(location = 0) out vec2 uv; // In cells: sample the tile at fract(uv).
layout(location = 1) out float light;
layout(location = 2) flat out vec3 normal;
layout(location = 3) flat out uint tile_index; // Into a table of six atlas tiles a material.

uint occlusion_at(uvec2 quad, int corner) {
    return bitfieldExtract(quad.x, 24 + 2 * corner, 2);
}

void main() {
    uvec2 quad = quads[gl_VertexIndex / 6];
    vec3 position = vec3(uvec3(quad.x, quad.x >> 8, quad.x >> 16) & 255u);
    uint material = quad.y & 0xFFFFu;
    vec2 size = vec2(bitfieldExtract(quad.y, 16, 6), bitfieldExtract(quad.y, 22, 6)) + 1.0;
    uint face = bitfieldExtract(quad.y, 28, 3);
    uint axis = face / 2u;
    bool positive = face % 2u == 1u;

    // The cut joins the lighter pair of corners. The second triangle is the first, turned round.
    bool rising = occlusion_at(quad, 0) + occlusion_at(quad, 3) <=
                  occlusion_at(quad, 1) + occlusion_at(quad, 2);
    int far = rising ? 3 : 2;
    ivec3 triangle = positive ? ivec3(0, 1, far) : ivec3(0, far, 1);
    int corner = triangle[gl_VertexIndex % 3] ^ (gl_VertexIndex % 6 < 3 ? 0 : 3);

    vec2 along = vec2(corner & 1, corner >> 1) * size;
    position[axis] += float(positive);
    position[(axis + 1u) % 3u] += along.x;
    position[(axis + 2u) % 3u] += along.y;
    float growth = overlap * abs((clip_from_cells * vec4(position, 1.0)).w);
    position[(axis + 1u) % 3u] += (corner & 1) == 0 ? -growth : growth;
    position[(axis + 2u) % 3u] += (corner & 2) == 0 ? -growth : growth;
    gl_Position = clip_from_cells * vec4(position, 1.0);

    vec2 back = size - along;
    uv = vec2[](vec2(along.y, back.x), back.yx, vec2(along.y, back.x), along.yx, back,
                vec2(along.x, back.y))[face];
    light = 1.0 - 0.2 * float(occlusion_at(quad, corner));
    normal = vec3(equal(uvec3(0, 1, 2), uvec3(axis))) * (positive ? 1.0 : -1.0);
    tile_index = 6u * material + face;
}
