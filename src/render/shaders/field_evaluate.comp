// Samples one block: an interpreter runs the layers that reach it. The whole workgroup is always at
// the same step, and a thread takes four or eight samples along x, which share the decoding.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "field.glsl"

layout(local_size_x_id = 1) in;
layout(constant_id = 2) const uint QUADS = 1; // Fours of samples to a thread.
// The registers are in shared memory or in the thread's own. The other has a size of 1.
layout(constant_id = 3) const uint SHARED_QUADS = 1;
layout(constant_id = 4) const uint OWN_QUADS = 1;
// Noise takes more of the GPU's own registers than all else, so a program without it runs wider.
layout(constant_id = 5) const bool HAS_NOISE = true;

const uint BLOCK_QUADS = FIELD_BLOCK * FIELD_BLOCK * FIELD_BLOCK / 4;

#define EACH_QUAD [[unroll]] for (uint q = 0; q < QUADS; q++)

layout(buffer_reference, std430, buffer_reference_align = 16) restrict writeonly buffer Quads {
    vec4 quads[];
};

shared uint reaching[FIELD_MAX_LAYERS / 32]; // A bit for each layer.
shared vec4 shared_registers[SHARED_QUADS];
vec4 own_registers[OWN_QUADS];

ivec3 first; // The thread's first sample.
uint seed;
vec4 a[QUADS], b[QUADS], c[QUADS]; // A step's operands. Its result replaces the first.
vec4 values[QUADS], materials[QUADS];

uint shared_place(uint number, uint quad) {
    return number * BLOCK_QUADS + quad * (BLOCK_QUADS / QUADS) + gl_LocalInvocationIndex;
}

vec4 load_register(uint number, uint quad) {
    if (SHARED_QUADS > 1) {
        return shared_registers[shared_place(number, quad)];
    }
    return own_registers[number * QUADS + quad];
}

void store_register(uint number, uint quad, vec4 value) {
    if (SHARED_QUADS > 1) {
        shared_registers[shared_place(number, quad)] = value;
    } else {
        own_registers[number * QUADS + quad] = value;
    }
}

#define FETCH(operand, code, place, word)                                                          \
    if (((code) & READS_REGISTER << (place)) != 0) {                                               \
        EACH_QUAD operand[q] = load_register(word, q);                                             \
    } else {                                                                                       \
        EACH_QUAD operand[q] = vec4(uintBitsToFloat(word));                                        \
    }

#define CASE(operation, result)                                                                    \
    case operation:                                                                                \
        EACH_QUAD a[q] = (result);                                                                 \
        break

// One copy of the noise serves all four lanes, which take turns at the front.
vec4 noise_of(vec4 x, vec4 y, vec4 z, bool is_flat) {
    [[dont_unroll]] for (uint lane = 0; lane < 4; lane++) {
        x = vec4(x.yzw, noise(vec3(x.x, y.x, z.x), seed, is_flat));
        y = y.yzwx;
        z = z.yzwx;
    }
    return x;
}

void run_ramp(uvec4 step) {
    float start = step.y == 0 ? first.x : step.y == 1 ? first.y : first.z;
    float along = float(step.y == 0);
    EACH_QUAD a[q] = (start + along * (4 * q + vec4(0, 1, 2, 3))) * uintBitsToFloat(step.z) +
                     uintBitsToFloat(step.w);
}

void run_ternary(uint operation, uvec4 step) {
    FETCH(c, step.x, 2, step.w)
    if (HAS_NOISE && operation <= STEP_NOISE_3D) {
        EACH_QUAD a[q] = noise_of(a[q], b[q], c[q], operation == STEP_NOISE_2D);
    }
    switch (operation) {
        CASE(STEP_SMOOTH_MIN, smooth_min(a[q], b[q], c[q]));
        CASE(STEP_SMOOTH_MAX, -smooth_min(-a[q], -b[q], c[q]));
        CASE(STEP_LENGTH, length_of(a[q], b[q], c[q]));
        CASE(STEP_BRANCH, mix(b[q], c[q], greaterThan(a[q], vec4(0))));
    }
}

void run_step(uvec4 step) {
    uint operation = step.x & CODE_MASK;
    if (operation == STEP_RAMP) {
        run_ramp(step);
        return;
    }
    FETCH(a, step.x, 0, step.y)
    FETCH(b, step.x, 1, step.z)
    switch (operation) {
        CASE(STEP_ABSOLUTE, abs(a[q]));
        CASE(STEP_SQUARE, min(a[q] * a[q], FAR));
        CASE(STEP_ROOT, sqrt(max(a[q], 0)));
        CASE(STEP_SINE, sine(a[q], b[q]));
        CASE(STEP_WRAP, wrap(a[q]));
        CASE(STEP_ADD, saturate(a[q] + b[q]));
        CASE(STEP_SUBTRACT, saturate(a[q] - b[q]));
        CASE(STEP_MULTIPLY, saturate(a[q] * b[q]));
        CASE(STEP_DIVIDE, quotient(a[q], b[q]));
        CASE(STEP_MIN, min(a[q], b[q]));
        CASE(STEP_MAX, max(a[q], b[q]));
    case STEP_SEED:
        seed = step.y;
        break;
    default:
        run_ternary(operation, step);
    }
}

// An added shape colours all the air, and a spray only what is in it and near the surface.
vec4 paint(uint mode, float depth, vec4 value, vec4 shape, vec4 before, vec4 own) {
    vec2 above = mode == LAYER_ADD ? vec2(-2 * FAR, 0) : vec2(-depth, 2 * FAR);
    vec4 least = mix(above.xxxx, above.yyyy, greaterThan(shape, vec4(0)));
    return mix(before, own, greaterThan(value, least));
}

void run_layer(field_layer layer) {
    // Each step is loaded a turn early, so that the wait for it overlaps the one before.
    uvec4 next = Steps(field.steps).steps[layer.first_step];
    [[dont_unroll]] for (uint at = layer.first_step; at < layer.end_step; at++) {
        uvec4 step = next;
        next = Steps(field.steps).steps[at + 1];
        run_step(step);
        EACH_QUAD store_register(step.x >> TARGET_SHIFT, q, a[q]);
    }
    uint mode = layer.code & CODE_MASK;
    FETCH(a, layer.code, 0, layer.value)
    if (mode != LAYER_SUBTRACT) {
        FETCH(b, layer.code, 1, layer.material)
        EACH_QUAD materials[q] = paint(mode, layer.width, values[q], a[q], materials[q], b[q]);
    }
    float side = mode == LAYER_ADD ? 1 : -1;
    if (mode != LAYER_SPRAY && layer.width > 0) {
        EACH_QUAD values[q] = side * round_union(side * values[q], a[q], layer.width);
    } else if (mode != LAYER_SPRAY) {
        EACH_QUAD values[q] = side * min(side * values[q], a[q]);
    }
}

void find_reaching(ivec3 low, uint words) {
    for (uint word = gl_LocalInvocationIndex; word < words; word += BLOCK_QUADS / QUADS) {
        uint bits = 0;
        for (uint bit = 0; bit < min(32, field.layer_count - 32 * word); bit++) {
            bits |= uint(layer_reaches(32 * word + bit, low, low + FIELD_BLOCK - 1)) << bit;
        }
        reaching[word] = bits;
    }
}

uint pack_materials(vec4 value, vec4 material) {
    uvec4 bytes = mix(uvec4(clamp(material, 1, 255)), uvec4(0), greaterThan(value, vec4(0)));
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

void main() {
    if (gl_GlobalInvocationID == uvec3(0)) {
        Counts(field.counts).counts = field_counts(0, 0, 0, 1, 0, 0, 0, MESHLETS_ACROSS, 0, 1);
    }
    ivec3 block = ivec3(gl_WorkGroupID);
    uint place = gl_LocalInvocationIndex * QUADS * 4;
    first = block * FIELD_BLOCK + ivec3(uvec3(place) >> uvec3(0, 3, 6) & 7);
    uint first_quad = sample_index(first) / 4;
    uint verdict = verdict_of(block);
    if (verdict != BLOCK_MIXED) {
        // No vertex reads these samples, so their signs are enough.
        EACH_QUAD Words(field.materials).words[first_quad + q] =
            verdict == BLOCK_SOLID ? 0x01010101 : 0;
        return;
    }
    uint words = (field.layer_count + 31) / 32;
    find_reaching(block * FIELD_BLOCK, words);
    barrier();
    if (any(greaterThanEqual(first, field.samples))) {
        return;
    }
    EACH_QUAD values[q] = vec4(FAR);
    EACH_QUAD materials[q] = vec4(1);
    for (uint word = 0; word < words; word++) {
        for (uint left = reaching[word]; left != 0; left &= left - 1) {
            run_layer(Layers(field.layers).layers[32 * word + findLSB(left)]);
        }
    }
    EACH_QUAD {
        Quads(field.values).quads[first_quad + q] = clamp(values[q], -field.band, field.band);
        Words(field.materials).words[first_quad + q] = pack_materials(values[q], materials[q]);
    }
}
