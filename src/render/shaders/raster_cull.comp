// Turns the world's meshes into lists of draws: those in a lens's frustum, without the quads that
// face away, and in a view without those that lie behind what is drawn already.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"

layout(local_size_x = CULL_GROUP) in;

ARGUMENTS(cull_arguments);

struct Command {
    uint index_count, instance_count, first_index, vertex_offset, first_instance;
};

layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Lists {
    uint tally[TALLY_WORDS];
    Command commands[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Seen {
    uint seen[];
};

const float NEAR_VOXELS = 96; // Such meshes hide the most, so they are drawn first even if new.

void append(uint list, uint indices, uint first_index, uint vertex_offset) {
    Lists lists = Lists(arguments.lists);
    uint place = atomicAdd(lists.tally[list], 1);
    atomicAdd(lists.tally[TALLY_TRIANGLES + uint(arguments.stage >= CULL_CASTERS)], indices / 3);
    lists.commands[list * arguments.list_room + place] =
        Command(indices, 1, first_index, vertex_offset, gl_GlobalInvocationID.x);
}

void append_quads(uint list, uint first, uint from, uint end) {
    for (; from < end; from += DRAW_QUADS) {
        append(list, 6 * min(end - from, DRAW_QUADS), 0, 4 * (2 * first + from));
    }
}

void append_triangles(uint list, mesh_record mesh, uint from, uint end) {
    if (from < end) {
        append(TRIANGLE_LISTS + list, end - from, 4 * (mesh.first + mesh.vertex_count) + from, mesh.first);
    }
}

void append_clear(mesh_record mesh) {
    if (mesh.vertex_count != 0) {
        append_triangles(LIST_CLEAR, mesh, 0, mesh.face_ends[TRANSLUCENT_INDICES]);
    } else {
        append_quads(LIST_CLEAR, mesh.first, mesh.face_ends[5], mesh.count);
    }
}

bool may_face(uint face, vec3 low, vec3 high) {
    vec3 normal = face_normal(face);
    vec3 to_source = arguments.source != vec3(0) ? arguments.source : -(face % 2 == 1 ? low : high);
    return dot(normal, to_source) > 0 || arguments.stage == CULL_TWO_SIDED;
}

// Faces that follow each other in the mesh share a draw.
void append_opaque(mesh_record mesh, vec3 low, vec3 high) {
    bool is_steady = mesh.fades == 0 || arguments.stage >= CULL_CASTERS;
    uint list = is_steady ? LIST_STEADY : LIST_FADING;
    if (mesh.vertex_count != 0) {
        uint from = arguments.with_clear != 0 ? mesh.face_ends[TRANSLUCENT_INDICES] : 0;
        append_triangles(list, mesh, from, mesh.count);
        return;
    }
    uint from = 0, end = 0;
    [[unroll]] for (uint face = 0; face < 6; face++) {
        if (!may_face(face, low, high) && mesh.face_ends[face] > end) {
            append_quads(list, mesh.first, from, end);
            from = mesh.face_ends[face];
        }
        end = mesh.face_ends[face];
    }
    append_quads(list, mesh.first, from, arguments.with_clear != 0 ? end : mesh.count);
}

// Whether any of a box lies where a + sign * b is positive.
bool reaches(clip_plane a, float side, clip_plane b, vec3 low, vec3 high) {
    vec3 normal = a.normal + side * b.normal;
    return dot(normal, mix(low, high, greaterThan(normal, vec3(0)))) + a.offset + side * b.offset >= 0;
}

bool is_in_frustum(vec3 low, vec3 high) {
    raster_lens lens = arguments.lens;
    return reaches(lens.w, 1, lens.x, low, high) && reaches(lens.w, -1, lens.x, low, high) &&
           reaches(lens.w, 1, lens.y, low, high) && reaches(lens.w, -1, lens.y, low, high) &&
           reaches(lens.w, -1, lens.z, low, high) && reaches(lens.z, 0, lens.z, low, high);
}

bool is_hidden(vec3 low, vec3 high) {
    vec2 first = vec2(NEVER), last = vec2(-NEVER);
    float ahead = NEVER;
    for (int i = 0; i < 8; i++) {
        vec4 clip = project(arguments.lens, mix(low, high, bvec3(ivec3(i) & ivec3(1, 2, 4))));
        ahead = min(ahead, clip.w);
        first = min(first, clip.xy / max(clip.w, RASTER_NEAR));
        last = max(last, clip.xy / max(clip.w, RASTER_NEAR));
    }
    if (ahead <= RASTER_NEAR) {
        return false;
    }
    vec2 size = vec2(frame.width, frame.height);
    uvec2 from = uvec2(clamp((first + 1) / 2 * size, vec2(0), size - 1));
    uvec2 to = uvec2(clamp((last + 1) / 2 * size, vec2(0), size - 1));
    uint span = max(to.x - from.x, to.y - from.y);
    uint level = span >> PYRAMID_SHIFT(0) < 12 ? 0 : span >> PYRAMID_SHIFT(1) < 12 ? 1 : 2;
    from >>= PYRAMID_SHIFT(level);
    to >>= PYRAMID_SHIFT(level);
    for (uint y = from.y; y <= to.y; y++) {
        uint row = pyramid_index(level, uvec2(0, y));
        for (uint x = from.x; x <= to.x; x++) {
            if (Depths(arguments.pyramid).depths[row + x] * ahead <= RASTER_NEAR) {
                return false;
            }
        }
    }
    return true;
}

vec3 corner_of(mesh_record mesh, uint cells, float margin) {
    vec3 cell = vec3(uvec3(cells) >> uvec3(0, 8, 16) & 255) - 1 + margin;
    return from_eye_voxel(mesh.origin) + cell * float(1 << mesh.level) - frame.eye_fraction;
}

void main() {
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= arguments.mesh_count) {
        return;
    }
    mesh_record mesh = Meshes(arguments.records).meshes[slot];
    if (mesh.count == 0 || arguments.stage >= CULL_CASTERS && (mesh.fades & IS_FADING) != 0) {
        return;
    }
    vec3 low = corner_of(mesh, mesh.bounds, -0.125), high = corner_of(mesh, mesh.bounds_end, 0.125);
    bool is_visible = is_in_frustum(low, high) && length(max(-low, high)) >= arguments.inner_reach;
    bool is_due = is_visible;
    if (arguments.stage == CULL_LIKELY || arguments.stage == CULL_THE_REST) {
        Seen last = Seen(arguments.seen);
        bool is_likely = last.seen[slot] != 0 || greatest(max(low, -high)) < NEAR_VOXELS;
        is_due = is_visible && is_likely;
        if (arguments.stage == CULL_THE_REST) {
            is_visible = is_visible && !is_hidden(low, high);
            is_due = is_visible && !is_likely;
            last.seen[slot] = uint(is_visible);
        }
    }
    if (is_due) {
        append_opaque(mesh, low, high);
    }
    bool is_last = arguments.stage == CULL_ALL || arguments.stage == CULL_THE_REST;
    if (is_visible && is_last && arguments.with_clear != 0) {
        append_clear(mesh);
    }
}
