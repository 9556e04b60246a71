// The octree of light samples: the emissive voxels that are exposed. Its leaves are bricks.
//
// A node's first word is its power, as a float whose low 6 bits are the karst_faces that are
// exposed; 0 if it has no samples. The second has its centroid in sixteenths of its side, 4 bits an
// axis, and above those a leaf's mask.

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Nodes {
    uvec2 nodes[];
};
layout(buffer_reference, std430) restrict buffer Masks {
    uint words[];
};
layout(buffer_reference, std430) restrict buffer Ledger {
    uint samples;
    uint padding[LEDGER_SLOTS_OFFSET / 4 - 1];
    uint slots[EMITTER_CHUNKS];
    uint taken[EMITTER_MASKS / 32];
};

const uint MASK_WORDS = BRICK_VOXELS / 32;
const uint ALL_FACES = 63;
const uint NODE_MASK_SHIFT = 12;
const float MAX_EMISSION = 1e6;

vec3 emitted_by(uint material) {
    return material_albedo(material) * min(material_emission(material), MAX_EMISSION);
}

// `middle` runs from 0 to 1 across the node.
uvec2 pack_node(float power, vec3 middle, uint faces, uint mask) {
    uvec3 at = uvec3(clamp(middle * 16, 0, 15));
    return uvec2(floatBitsToUint(max(power, 1e-12)) & ~ALL_FACES | faces,
                 at.x | at.y << 4 | at.z << 8 | mask << NODE_MASK_SHIFT);
}

float node_power(uvec2 node) {
    return uintBitsToFloat(node.x);
}

vec3 node_centroid(uvec2 node) {
    return (vec3(uvec3(node.y) >> uvec3(0, 4, 8) & 15) + 0.5) / 16;
}

uvec3 octant(uint child) {
    return uvec3(child) >> uvec3(0, 1, 2) & 1;
}

// The place that a path of children leads to, of which the last is in the low bits.
ivec3 follow_children(uint path) {
    return ivec3(octant(path) | octant(path >> 3) << 1 | octant(path >> 6) << 2 |
                 octant(path >> 9) << 3);
}

// The node whose children belong to the chunk around a voxel.
uint chunk_node(ivec3 voxel) {
    ivec3 chunk = voxel >> CHUNK_SHIFT;
    return FIRST_NODE(CHUNK_DEPTH) + EMITTER_SLOT(chunk.x, chunk.y, chunk.z);
}
