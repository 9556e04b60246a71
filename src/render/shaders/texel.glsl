// The G-buffer's texels, whose fields are in render/shared.h.

const uint INFINITY_BITS = 0x7F800000;

uvec2 pack_miss(uint outcome) {
    return uvec2(INFINITY_BITS, outcome << TEXEL_OUTCOME_SHIFT | FACE_NONE << TEXEL_FACE_SHIFT);
}

uvec2 pack_hit(Hit hit, ivec3 voxel, float depth) {
    uvec3 cell = uvec3(voxel) >> hit.size & 3;
    return uvec2(floatBitsToUint(depth),
                 load_material(hit.slot, hit.place) + (hit.face << TEXEL_FACE_SHIFT) +
                     (OUTCOME_HIT << TEXEL_OUTCOME_SHIFT) + (hit.size << TEXEL_SIZE_SHIFT) +
                     (cell.x + 4 * cell.y + 16 * cell.z << TEXEL_CELL_SHIFT));
}

uint texel_outcome(uvec2 texel) {
    return bitfieldExtract(texel.y, TEXEL_OUTCOME_SHIFT, 2);
}

// What a pixel shows.
struct Surface {
    vec3 position; // From the eye, in voxels.
    float depth;
    uint material;
    uint face;
    vec3 normal;
    ivec3 corner; // The cell's lowest voxel.
    uint size;    // The cell is 2^size voxels a side.
    vec3 within;  // The position in the cell, from 0 to 1.
};

// `direction` is the pixel's ray, normalised.
Surface unpack_surface(uvec2 texel, vec3 direction) {
    Surface surface;
    surface.depth = uintBitsToFloat(texel.x);
    surface.position = direction * surface.depth;
    surface.material = bitfieldExtract(texel.y, 0, TEXEL_MATERIAL_BITS);
    surface.face = bitfieldExtract(texel.y, TEXEL_FACE_SHIFT, 3);
    surface.normal = vec3(equal(uvec3(surface.face / 2), uvec3(0, 1, 2))) *
                     (float(surface.face % 2) * 2 - 1);
    surface.size = bitfieldExtract(texel.y, TEXEL_SIZE_SHIFT, 4);

    vec3 from_eye_voxel = frame.eye_fraction + surface.position;
    ivec3 near = frame.eye_voxel + ivec3(floor(from_eye_voxel)) >> surface.size;
    ivec3 low_bits = ivec3(uvec3(texel.y) >> TEXEL_CELL_SHIFT + uvec3(0, 2, 4));
    surface.corner = near - 2 + (low_bits - near + 2 & 3) << surface.size;
    vec3 within = (from_eye_voxel - vec3(surface.corner - frame.eye_voxel)) / (1 << surface.size);
    surface.within = clamp(within, 0, 1);
    return surface;
}
