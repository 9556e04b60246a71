// What each pixel's ray met in the mirror. The fields are in render/look_shared.h.
#ifndef HITS_GLSL
#define HITS_GLSL

layout(buffer_reference, std430, buffer_reference_align = 8) restrict buffer Hits {
    uvec2 hits[];
};

uvec2 load_hit(uvec2 pixel) {
    return Hits(frame.look.hits).hits[pixel_index(pixel)];
}

void store_hit(uvec2 pixel, uvec2 hit) {
    Hits(frame.look.hits).hits[pixel_index(pixel)] = hit;
}

uvec2 pack_miss(uint outcome) {
    return uvec2(INFINITY_BITS, outcome << HIT_OUTCOME_SHIFT | FACE_NONE << HIT_FACE_SHIFT);
}

uvec2 pack_hit(float depth, ivec3 voxel, uint size, uint face, uint material) {
    uvec3 cell = uvec3(voxel) >> size & 3;
    return uvec2(floatBitsToUint(depth),
                 material + (face << HIT_FACE_SHIFT) + (OUTCOME_HIT << HIT_OUTCOME_SHIFT) +
                     (size << HIT_SIZE_SHIFT) +
                     (cell.x + 4 * cell.y + 16 * cell.z << HIT_CELL_SHIFT));
}

uint hit_outcome(uvec2 hit) {
    return bitfieldExtract(hit.y, HIT_OUTCOME_SHIFT, 2);
}

// A point, and the cell in which a ray came to it.
struct Spot {
    float depth;
    uint material;
    uint face;
    ivec3 corner; // The cell's lowest voxel.
    uint size;    // The cell is 2^size voxels a side.
    vec3 within;  // The point in the cell, from 0 to 1.
};

// `direction` is the pixel's ray, normalised.
Spot unpack_hit(uvec2 hit, vec3 direction) {
    Spot spot;
    spot.depth = uintBitsToFloat(hit.x);
    spot.material = bitfieldExtract(hit.y, 0, HIT_MATERIAL_BITS);
    spot.face = bitfieldExtract(hit.y, HIT_FACE_SHIFT, 3);
    spot.size = bitfieldExtract(hit.y, HIT_SIZE_SHIFT, 4);

    vec3 from_eye_voxel = frame.eye_fraction + direction * spot.depth;
    ivec3 near = frame.eye_voxel + ivec3(floor(from_eye_voxel)) >> spot.size;
    ivec3 low_bits = ivec3(uvec3(hit.y) >> HIT_CELL_SHIFT + uvec3(0, 2, 4));
    spot.corner = near - 2 + (low_bits - near + 2 & 3) << spot.size;
    vec3 within = (from_eye_voxel - vec3(spot.corner - frame.eye_voxel)) / (1 << spot.size);
    spot.within = clamp(within, 0, 1);
    return spot;
}

#endif
