// Makes one depth of the emitters' octree from the next. Below the chunks that is only in those
// that were surveyed. From the chunks up it is all nodes, in their order in the window.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "mirror.glsl"
#include "colour.glsl"
#include "material.glsl"
#include "emitters.glsl"

layout(local_size_x = EMITTER_GROUP) in;

ARGUMENTS(emitter_arguments);

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= arguments.count) {
        return;
    }
    if (arguments.depth > CHUNK_DEPTH) {
        uint per_chunk = 1u << 3 * (arguments.depth - CHUNK_DEPTH);
        index = Ledger(frame.light.ledger).slots[index / per_chunk] * per_chunk + index % per_chunk;
    }
    uint node = FIRST_NODE(arguments.depth) + index;
    ivec3 corner = frame.light.emitter_low + (follow_children(index) << CHUNK_SHIFT);
    uint parent = arguments.depth == CHUNK_DEPTH ? chunk_node(corner) : node;
    vec4 moments = vec4(0);
    [[dont_unroll]] for (uint child = 0; child < 8; child++) {
        uvec2 below = Nodes(frame.light.nodes).nodes[8 * (parent + 1) + child];
        moments += node_power(below) * vec4((vec3(octant(child)) + node_centroid(below)) / 2, 1);
    }
    Nodes(frame.light.nodes).nodes[node] =
        moments.w > 0 ? pack_node(moments.w, moments.xyz / moments.w, 0, 0) : uvec2(0);
}
