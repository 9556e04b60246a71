// Runs the field's program on intervals, once for each block, to find those that are all air or all
// solid. The block is grown by the two samples that a vertex's normal can reach.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "field.glsl"

layout(local_size_x = FIELD_SURVEY_GROUP) in;
layout(constant_id = 1) const uint REGISTERS = 8;

vec2 registers[REGISTERS]; // The least and the greatest value.
uint seed;
ivec3 low, high;

vec2 operand(uint code, uint place, uint word) {
    if ((code & READS_REGISTER << place) != 0) {
        return registers[word];
    }
    return vec2(uintBitsToFloat(word));
}

vec2 span_of(vec4 values) {
    vec2 least = min(values.xy, values.zw), most = max(values.xy, values.zw);
    return vec2(min(least.x, least.y), max(most.x, most.y));
}

vec2 magnitude(vec2 a) {
    return vec2(max(max(a.x, -a.y), 0), max(-a.x, a.y));
}

vec2 around(float middle, float reach) {
    return clamp(middle + vec2(-reach, reach), -1, 1);
}

vec2 bound_sine(vec2 a, float shift) {
    float radius = min((a.y - a.x) / 2, 2);
    vec2 waves = sine(vec4((a.x + a.y) / 2), shift + vec4(0, 0.25, 0, 0)).xy;
    return around(waves.x, radius * (abs(waves.y) + radius / 2));
}

vec2 bound_noise(vec2 a, vec2 b, vec2 c, bool is_flat) {
    vec3 first = vec3(a.x, b.x, c.x), last = vec3(a.y, b.y, c.y);
    float radius = length(min(last - first, 2)) / 2;
    return around(noise((first + last) / 2, seed, is_flat), NOISE_SLOPE_LIMIT * radius);
}

vec2 bound_step(uvec4 step) {
    uint operation = step.x & CODE_MASK;
    vec2 a = operand(step.x, 0, step.y), b = operand(step.x, 1, step.z);
    vec2 c = operand(step.x, 2, step.w);
    switch (operation) {
    case STEP_RAMP:
        return span_of((vec2(low[step.y], high[step.y]) * b + c).xyxy);
    case STEP_SEED:
        seed = step.y;
        return vec2(0);
    case STEP_ABSOLUTE:
        return magnitude(a);
    case STEP_SQUARE:
        return magnitude(a) * magnitude(a);
    case STEP_ROOT:
        return sqrt(max(a, 0));
    case STEP_SINE:
        return bound_sine(a, b.x);
    case STEP_WRAP:
        return floor(a.x + 0.5) == floor(a.y + 0.5) ? wrap(a.xyxy).xy : vec2(-0.5, 0.5);
    case STEP_ADD:
        return a + b;
    case STEP_SUBTRACT:
        return a - b.yx;
    case STEP_MULTIPLY:
        return span_of(a.xxyy * b.xyxy);
    case STEP_DIVIDE:
        return b.x > 0 || b.y < 0 ? span_of(a.xxyy / b.xyxy) : vec2(-FAR, FAR);
    case STEP_MIN:
        return min(a, b);
    case STEP_MAX:
        return max(a, b);
    case STEP_NOISE_2D:
    case STEP_NOISE_3D:
        return bound_noise(a, b, c, operation == STEP_NOISE_2D);
    case STEP_SMOOTH_MIN:
        return smooth_min(a.xyxy, b.xyxy, c.xxxx).xy;
    case STEP_SMOOTH_MAX:
        return -smooth_min(-a.xyxy, -b.xyxy, c.xxxx).xy;
    case STEP_LENGTH:
        return length_of(magnitude(a).xyxy, magnitude(b).xyxy, magnitude(c).xyxy).xy;
    default:
        return a.y <= 0 ? b : a.x > 0 ? c : span_of(vec4(b, c));
    }
}

vec2 bound_layer(field_layer layer, vec2 before) {
    uint mode = layer.code & CODE_MASK;
    if (mode == LAYER_SPRAY) {
        return before;
    }
    for (uint at = layer.first_step; at < layer.end_step; at++) {
        uvec4 step = Steps(field.steps).steps[at];
        registers[step.x >> TARGET_SHIFT] = clamp(bound_step(step), -FAR, FAR);
    }
    vec2 shape = operand(layer.code, 0, layer.value);
    return mode == LAYER_ADD ? round_union(before.xyxy, shape.xyxy, layer.width).xy
                             : -round_union(-before.yxyx, shape.xyxy, layer.width).yx;
}

void main() {
    int index = int(gl_GlobalInvocationID.x), rows = index / field.blocks.x;
    ivec3 block = ivec3(index % field.blocks.x, rows % field.blocks.y, rows / field.blocks.y);
    if (block.z >= field.blocks.z) {
        return;
    }
    low = max(block * FIELD_BLOCK - 2, 0);
    high = min(block * FIELD_BLOCK + FIELD_BLOCK + 1, field.samples - 1);
    vec2 value = vec2(FAR);
    for (uint layer = 0; layer < field.layer_count; layer++) {
        if (layer_reaches(layer, low, high)) {
            value = bound_layer(Layers(field.layers).layers[layer], value);
        }
    }
    Words(field.verdicts).words[index] = value.x > field.margin    ? BLOCK_AIR
                                         : value.y < -field.margin ? BLOCK_SOLID
                                                                   : BLOCK_MIXED;
}
