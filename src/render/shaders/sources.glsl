// Choosing among the light samples and the game's lights, and aiming a shadow ray at the choice.
// Positions are from the eye, in voxels. Light is given as what a white surface would show.

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Lights {
    placed_light lights[];
};

const uint IS_PLACED = ALL_FACES + 1;
const uint LIGHTS_TRIED = 16;
const float CLEAR_VOXELS = 96; // About how far light gets in a cave.
const float FACE_LIFT = 1.0 / 128;

// A voxel or a placed light, which stands for all that it was chosen from.
struct Source {
    vec3 position;
    uint kind;  // A voxel's exposed faces, or IS_PLACED times one more than a light's index.
    vec3 power; // Divided by the chance of choosing it.
};

const Source NO_SOURCE = Source(vec3(0), 0, vec3(0));

vec3 from_eye(ivec3 voxel, vec3 fraction) {
    return vec3(voxel - frame.eye_voxel) + (fraction - frame.eye_fraction);
}

// Falls faster than the inverse square, since what is far is mostly hidden. This and the other
// guesses steer only the choice, and never reach 0 where there may be light, so they add no bias.
float nearness(float distance_squared) {
    return 1 / (distance_squared * (1 + distance_squared / (CLEAR_VOXELS * CLEAR_VOXELS)));
}

// `low` leads from the surface to the node's lowest corner.
float node_promise(uvec2 node, vec3 low, float side, vec3 normal) {
    vec3 to_box = max(max(low, -low - side), 0);
    vec3 to_centroid = low + node_centroid(node) * side;
    float height = dot(low, normal) + side * dot(max(normal, 0), vec3(1));
    return node_power(node) * (height > 0 ? 1 : 0.03) *
           nearness(dot(to_box, to_box) + 0.1 * dot(to_centroid, to_centroid) + 2);
}

// Walks down to a leaf, and gives its lowest voxel and the chance of ending there.
uvec2 choose_leaf(vec3 position, vec3 normal, float share, out ivec3 corner, out float chance) {
    corner = frame.light.emitter_low;
    chance = 1;
    uvec2 chosen = uvec2(0);
    uint first = 0;
    [[dont_unroll]] for (int shift = BRICK_SHIFT + BRICK_DEPTH; shift >= BRICK_SHIFT; shift--) {
        vec3 low = from_eye(corner, vec3(0)) - position;
        float side = float(1 << shift);
        float sums[8];
        float total = 0;
        [[unroll]] for (uint child = 0; child < 8; child++) {
            uvec2 node = Nodes(frame.light.nodes).nodes[first + child];
            total += node_promise(node, low + vec3(octant(child)) * side, side, normal);
            sums[child] = total;
        }
        if (!(total > 0)) {
            return uvec2(0);
        }
        // The child whose stretch of the sums holds the share, which is then stretched to serve
        // again.
        float goal = share * total, before = 0, after = total;
        uint taken = 0;
        [[unroll]] for (uint child = 0; child < 7; child++) {
            bool is_passed = sums[child] <= goal && sums[child] < total;
            taken += uint(is_passed);
            before = is_passed ? sums[child] : before;
            after = is_passed ? after : min(after, sums[child]);
        }
        share = min((goal - before) / (after - before), BELOW_ONE);
        chance *= (after - before) / total;
        chosen = Nodes(frame.light.nodes).nodes[first + taken];
        corner += ivec3(octant(taken)) << shift;
        first = 8 * ((shift == CHUNK_SHIFT ? chunk_node(corner) : first + taken) + 1);
    }
    return chosen;
}

// Any of a mask's voxels, with the same chance.
ivec3 choose_in_mask(uint mask, out float count) {
    float share = random_share();
    uint block = 0, voxels = 1;
    count = 0;
    for (uint i = 0; i < MASK_WORDS; i++) {
        uint word = Masks(frame.light.masks).words[mask * MASK_WORDS + i];
        if (displaces(float(bitCount(word)), count, share)) {
            block = i;
            voxels = word;
        }
    }
    uint bit = nth_set_bit(voxels, uint(share * bitCount(voxels)));
    return ivec3(uvec3(block * 32 + bit) >> uvec3(0, 3, 6) & 7);
}

// The faces of a voxel that others in its brick cover. Few rays are wasted on the rest.
uint covered_faces(uint slot, ivec3 voxel) {
    uint faces = 0;
    for (uint face = 0; face < 6; face++) {
        ivec3 next = voxel + ivec3(face_normal(face));
        uint place = place_of(uvec3(next));
        bool covers = next >> BRICK_SHIFT == voxel >> BRICK_SHIFT && is_solid(slot, place) &&
                      !(TRANSLUCENT && is_translucent(load_material(slot, place)));
        faces |= uint(covers) << face;
    }
    return faces;
}

Source choose_voxel(vec3 position, vec3 normal, float share) {
    ivec3 voxel;
    float chance, count;
    uvec2 leaf = choose_leaf(position, normal, share, voxel, chance);
    if (leaf.x == 0) {
        return NO_SOURCE;
    }
    voxel += choose_in_mask(leaf.y >> NODE_MASK_SHIFT, count);
    uint place = place_of(uvec3(voxel));
    uint slot = load_slot(load_entry(voxel, 0), place);
    return Source(from_eye(voxel, vec3(0.5)), leaf.x & ALL_FACES & ~covered_faces(slot, voxel),
                  emitted_by(load_material(slot, place)) * count / (PI * chance));
}

// On each axis, how far the surface lies in front of the voxel's face, if that may be exposed.
vec3 face_heights(Source voxel, vec3 offset) {
    uvec3 faces = uvec3(0, 2, 4) + uvec3(lessThan(offset, vec3(0)));
    return max(abs(offset) - 0.5, 0) * vec3(uvec3(voxel.kind) >> faces & 1);
}

float cone_share(Source light, vec3 direction) {
    placed_light placed = Lights(frame.light.lights).lights[light.kind / IS_PLACED - 1];
    float share = clamp(placed.cone_offset - dot(direction, placed.axis) * placed.cone_slope, 0, 1);
    return share * share;
}

// A guess at what a source gives a surface. With `slack`, it also holds for surfaces nearby.
float source_promise(Source source, vec3 position, vec3 normal, float slack) {
    vec3 offset = source.position - position;
    float distance_squared = dot(offset, offset) + 0.5;
    float scale = inversesqrt(distance_squared);
    float spread = source.kind >= IS_PLACED ? cone_share(source, normalize(offset + 1e-6))
                                            : dot(face_heights(source, offset), vec3(scale));
    float facing = max((dot(offset, normal) + 1) * scale, 0);
    return luminance(source.power) * max(spread * facing, slack) * nearness(distance_squared);
}

// Resampled importance sampling: the choice so far among the sources offered.
struct Reservoir {
    Source source;
    float promise, total, share;
};

Reservoir empty_reservoir() {
    return Reservoir(NO_SOURCE, 1, 0, random_share());
}

void offer(inout Reservoir reservoir, Source source, float promise) {
    if (displaces(promise, reservoir.total, reservoir.share)) {
        reservoir.source = source;
        reservoir.promise = promise;
    }
}

// The choice, standing for the sum of all that were offered, times `scale`.
Source winner(Reservoir reservoir, float scale) {
    reservoir.source.power *= reservoir.total / reservoir.promise * scale;
    return reservoir.source;
}

// One source for all the light samples and placed lights.
Source choose_source(vec3 position, vec3 normal, float share) {
    Source source = choose_voxel(position, normal, share);
    uint count = frame.light.light_count;
    if (count == 0) {
        return source;
    }
    Reservoir reservoir = empty_reservoir();
    offer(reservoir, source, source_promise(source, position, normal, 0.01));
    uint stride = (count + LIGHTS_TRIED - 1) / LIGHTS_TRIED;
    [[dont_unroll]] for (uint i = uint(share * stride); i < count; i += stride) {
        placed_light light = Lights(frame.light.lights).lights[i];
        source = Source(from_eye(frame.light.emitter_low, light.position), IS_PLACED * (i + 1),
                        light.power * stride);
        offer(reservoir, source, source_promise(source, position, normal, 0.01));
    }
    return winner(reservoir, 1);
}

Shadow aim_at_light(Source source, vec3 offset, vec3 normal, float softening) {
    float radius = Lights(frame.light.lights).lights[source.kind / IS_PLACED - 1].radius;
    vec3 power = source.power * cone_share(source, normalize(offset + 1e-6));
    return aim(offset + radius * on_sphere(random_pair()), normal, power, softening);
}

// Chooses a face by how large it looks. The ray ends just off that face.
Shadow aim_at_voxel(Source source, vec3 offset, vec3 normal, float softening) {
    vec3 heights = face_heights(source, offset);
    float total = heights.x + heights.y + heights.z;
    float pick = random_share() * total;
    uint axis = pick < heights.x ? 0 : pick < heights.x + heights.y ? 1 : 2;
    vec2 across = random_pair() - 0.5;
    bvec3 is_across = equal(uvec3(axis), uvec3(0, 1, 2));
    vec3 outward = mix(vec3(0), -sign(offset), is_across);
    offset += mix(axis == 0 ? across.xxy : across.xyy, 0.5 * outward, is_across);
    // The face's cosine, over the chance of choosing it.
    float spread = total * inversesqrt(dot(offset, offset) + 1e-9);
    Shadow shadow = aim(offset + FACE_LIFT * outward, normal, source.power * spread, softening);
    shadow.reach = max(shadow.reach - DRAWN_SLACK, 0);
    return shadow;
}

// Aims at a random point of a source. `softening` is added to the squared distance: it trades a
// little light right beside a source for a bound on what one ray can bring.
Shadow aim_at_source(Source source, vec3 position, vec3 normal, float softening) {
    vec3 offset = source.position - position;
    return source.kind >= IS_PLACED ? aim_at_light(source, offset, normal, softening)
                                    : aim_at_voxel(source, offset, normal, softening);
}
