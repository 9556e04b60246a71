// Starts the light image: moves each texel's history to where its surface now lies, lists the
// texels that are due for new rays, and marks the cells of probes that the image reads.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "history.glsl"
#include "probes.glsl"
#include "due.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

shared uint due_words[GROUP_DUE_WORDS];

void wish_for_probes(uvec2 texel, vec3 position) {
    vec3 within;
    Cell cell = cell_around(position, level_dither(texel), within);
    if (cell.level < PROBE_LEVELS &&
        Wishes(frame.light.wishes).wishes[probe_slot(cell)] != frame.light.serial) {
        Wishes(frame.light.wishes).wishes[probe_slot(cell)] = frame.light.serial;
    }
}

// Gives whether it is due.
bool start_texel(uvec2 texel) {
    Surface surface;
    uvec4 words = uvec4(0);
    vec4 slow = vec4(0);
    bool is_due = false;
    if (find_texel_surface(texel, surface)) {
        wish_for_probes(texel, surface.position);
        LightTexel past = recall(surface.position, surface.geometric_normal, slow);
        words = pack_light(past);
        is_due = past.age < SETTLED_AGE || has_turn((texel.x ^ texel.y) % 2 + 2 * texel.y);
    }
    LightTexels(frame.light.history).texels[light_index(texel)] = words;
    store_slow_light(light_index(texel), slow);
    return is_due;
}

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    uint lane = gl_LocalInvocationIndex;
    if (texel == uvec2(0)) {
        ProbeQueue(frame.light.queue).groups = uvec3(0, 1, 1);
    }
    if (lane < GROUP_DUE_WORDS) {
        due_words[lane] = 0;
    }
    barrier();
    if (is_in_light_image(texel) && start_texel(texel)) {
        atomicOr(due_words[lane / 32], 1u << lane % 32);
    }
    barrier();
    if (lane < GROUP_DUE_WORDS) {
        Words(frame.light.due).words[first_due_word(gl_WorkGroupID.xy) + lane] = due_words[lane];
    }
}
