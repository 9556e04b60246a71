// Finds the light samples in chunks that have changed: a brick to each invocation, and 32 voxels
// at a time. A block is those 32: 8 along x and 4 along y, one word of a brick's masks.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "colour.glsl"
#include "material.glsl"
#include "emitters.glsl"

layout(local_size_x = EMITTER_GROUP) in;

const uint NO_MASK = ~0u;
const uint LOW_X = 0x01010101, HIGH_X = 0x80808080;

// The voxels of a block that have one entry of the palette.
uint voxels_of(uint slot, uint size, uint index, uint block) {
    if (!is_pointer(slot)) {
        return ~0u;
    }
    uint voxels = load_word(slot, BRICK_SOLID_OFFSET / 4 + block);
    uint plane = (BRICK_PALETTE_OFFSET + 2 * size + BRICK_ALIGNMENT - 1) & -BRICK_ALIGNMENT;
    [[dont_unroll]] for (uint bit = 1; bit < size; bit *= 2) {
        voxels &= load_word(slot, plane / 4 + block) ^ ((index & bit) != 0 ? 0 : ~0u);
        plane += BRICK_PLANE_BYTES;
    }
    return voxels;
}

bool glows(uint material) {
    return material_emission(material) > 0;
}

bool has_glow(uint slot) {
    bool found = false;
    [[dont_unroll]] for (uint left = palette_size(slot); left > 0 && !found; left--) {
        found = glows(palette_entry(slot, left - 1));
    }
    return found;
}

// The voxels that would cover a neighbour, in the block around a voxel. Unloaded space does.
uint covering(ivec3 voxel) {
    uvec4 entry = load_entry(voxel, 0);
    uint place = place_of(uvec3(voxel));
    uint slot = load_slot(entry, place);
    uint size = palette_size(slot);
    uint voxels = entry.w >= ENTRY_MIRRORED ? 0 : ~0u;
    [[dont_unroll]] for (uint index = 0; index < size; index++) {
        uint material = palette_entry(slot, index);
        if (glows(material) || !is_translucent(material)) {
            voxels |= voxels_of(slot, size, index, index_of_8(place, 0) / 32);
        }
    }
    return voxels;
}

// The voxels of a block that are open on each karst_face.
void find_openings(ivec3 corner, out uint open[6]) {
    const ivec3 steps[7] = {{-8, 0, 0}, {8, 0, 0}, {0, -4, 0}, {0, 4, 0},
                            {0, 0, -1}, {0, 0, 1}, {0, 0, 0}};
    uint beside[7];
    [[dont_unroll]] for (uint side = 0; side < 7; side++) {
        beside[side] = covering(corner + steps[side]);
    }
    uint own = beside[6];
    open[0] = ~(own << 1 & ~LOW_X | beside[0] >> 7 & LOW_X);
    open[1] = ~(own >> 1 & ~HIGH_X | beside[1] << 7 & HIGH_X);
    open[2] = ~(own << 8 | beside[2] >> 24);
    open[3] = ~(own >> 8 | beside[3] << 24);
    open[4] = ~beside[4];
    open[5] = ~beside[5];
}

ivec3 block_corner(uint block) {
    return ivec3(0, block % 2 * 4, block / 2);
}

// The sum of some voxels' centres, in their brick.
vec3 sum_of_centres(uint voxels, uint block) {
    int x = bitCount(voxels & 0xAAAAAAAAu) + 2 * bitCount(voxels & 0xCCCCCCCCu) +
            4 * bitCount(voxels & 0xF0F0F0F0u);
    int y = bitCount(voxels & 0xFF00FF00u) + 2 * bitCount(voxels & 0xFFFF0000u);
    return vec3(x, y, 0) + (vec3(block_corner(block)) + 0.5) * bitCount(voxels);
}

struct Tally {
    vec4 moments; // The centres weighted by power, and the power.
    uint faces;
};

// Gives a block's light samples.
uint survey_block(uint slot, ivec3 brick, uint block, inout Tally tally) {
    uint open[6];
    find_openings(brick + block_corner(block), open);
    uint exposed = open[0] | open[1] | open[2] | open[3] | open[4] | open[5];
    uint size = exposed != 0 ? palette_size(slot) : 0;
    uint samples = 0;
    [[dont_unroll]] for (uint index = 0; index < size; index++) {
        float power = luminance(emitted_by(palette_entry(slot, index)));
        uint voxels = power > 0 ? voxels_of(slot, size, index, block) & exposed : 0;
        tally.moments += power * vec4(sum_of_centres(voxels, block), bitCount(voxels));
        samples |= voxels;
    }
    [[unroll]] for (uint face = 0; face < 6; face++) {
        tally.faces |= (samples & open[face]) != 0 ? 1u << face : 0;
    }
    return samples;
}

// Tries a few scattered words of the ledger, so it fails only when nearly all masks are taken.
uint take_mask(uint node) {
    [[dont_unroll]] for (uint attempt = 0; attempt < 64; attempt++) {
        uint word = ((node + attempt * 0x632BE5ABu) * 0x9E3779B1u >> 8) % (EMITTER_MASKS / 32);
        int bit = findLSB(~atomicOr(Ledger(frame.light.ledger).taken[word], 0));
        if (bit >= 0 &&
            !has_bit(atomicOr(Ledger(frame.light.ledger).taken[word], 1u << bit), bit)) {
            return word * 32 + bit;
        }
    }
    return NO_MASK;
}

// Gives back a leaf's mask, and the number of samples that were in it.
uint release(uvec2 leaf) {
    uint mask = leaf.y >> NODE_MASK_SHIFT;
    uint count = 0;
    [[dont_unroll]] for (uint block = 0; block < MASK_WORDS; block++) {
        count += bitCount(Masks(frame.light.masks).words[mask * MASK_WORDS + block]);
    }
    memoryBarrierBuffer();
    atomicAnd(Ledger(frame.light.ledger).taken[mask / 32], ~(1u << mask % 32));
    return count;
}

uvec2 survey_brick(uint slot, ivec3 brick, uint node, out uint count) {
    Tally tally = Tally(vec4(0), 0);
    uint samples[MASK_WORDS];
    [[dont_unroll]] for (uint block = 0; block < MASK_WORDS; block++) {
        samples[block] = survey_block(slot, brick, block, tally);
    }
    count = 0;
    uint mask = tally.faces != 0 ? take_mask(node) : NO_MASK;
    if (mask == NO_MASK) {
        return uvec2(0);
    }
    [[dont_unroll]] for (uint block = 0; block < MASK_WORDS; block++) {
        Masks(frame.light.masks).words[mask * MASK_WORDS + block] = samples[block];
        count += bitCount(samples[block]);
    }
    vec3 middle = tally.moments.xyz / tally.moments.w / (1 << BRICK_SHIFT);
    return pack_node(tally.moments.w, middle, tally.faces, mask);
}

void main() {
    uint chunk_slot = Ledger(frame.light.ledger).slots[gl_GlobalInvocationID.x / CHUNK_BRICKS];
    uint path = gl_GlobalInvocationID.x % CHUNK_BRICKS;
    ivec3 low_bits = ivec3(chunk_slot) >> ivec3(0, 1, 2) * EMITTER_WINDOW_SHIFT << CHUNK_SHIFT;
    ivec3 brick = frame.light.emitter_low + (follow_children(path) << BRICK_SHIFT) +
                  (low_bits - frame.light.emitter_low & (EMITTER_WINDOW << CHUNK_SHIFT) - 1);
    uint node = FIRST_NODE(BRICK_DEPTH) + chunk_slot * CHUNK_BRICKS + path;

    uvec2 old = Nodes(frame.light.nodes).nodes[node];
    uint lost = old.x != 0 ? release(old) : 0;
    uint slot = load_slot(load_entry(brick, 0), place_of(uvec3(brick)));
    uint found = 0;
    uvec2 leaf = has_glow(slot) ? survey_brick(slot, brick, node, found) : uvec2(0);
    if (leaf != old) {
        Nodes(frame.light.nodes).nodes[node] = leaf;
    }
    if (found != lost) {
        atomicAdd(Ledger(frame.light.ledger).samples, found - lost);
    }
}
