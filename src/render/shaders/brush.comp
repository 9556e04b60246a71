// Tints the visible voxels that are in the brush, and shows the voxels that a fill or a stamp
// would add. It works in the brush's space, where its lowest voxel is the origin.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "hits.glsl"
#include "canvas.glsl"
#include "exposure.glsl"
#include "radiance.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(brush_arguments);

layout(buffer_reference, std430, buffer_reference_align = 4) restrict readonly buffer Cells {
    uint colours[];
};

const uint MAX_STEPS = 256; // Only a ray that grazes a large shape takes many.
const float VOXEL_DIAGONAL = 1.74;
const float GHOST_TINT = 0.2; // The share of the brush's colour in a stamp's.
const float BRIGHTEST = 0.9; // Squeezed light never reaches 1.

// The square of the distance from a voxel's centre to the brush's axis.
float gap_squared(vec3 voxel) {
    vec3 from_start = voxel - arguments.start;
    vec3 axis = arguments.axis;
    float along = clamp(dot(from_start, axis) / max(dot(axis, axis), 1e-12), 0, 1);
    vec3 gap = from_start - along * axis;
    return dot(gap, gap);
}

// The slack keeps the centres that lie exactly on the skin, as ops do.
bool is_within(float gap_squared) {
    return gap_squared <= arguments.radius * arguments.radius * (1 + 1e-6) + 1e-6;
}

bool holds_surface(Spot surface) {
    int edge = 1 << surface.size;
    ivec3 voxel = surface.corner + min(ivec3(surface.within * edge), edge - 1) - frame.eye_voxel -
                  arguments.low;
    return all(lessThan(uvec3(voxel), uvec3(arguments.size))) &&
           is_within(gap_squared(vec3(voxel)));
}

// Of the face that a ray came in by, from its times at a cube's three near planes.
float brightness(vec3 entries) {
    return entries.y == greatest(entries) ? 1 : entries.x > entries.z ? 0.8 : 0.62;
}

// The brightness of the first face of the brush's voxels that a ray meets before `depth`, or 0. It
// goes from voxel to voxel, and strides where the shape is far.
float meet_brush(vec3 direction, float depth) {
    vec3 origin = frame.eye_fraction - vec3(arguments.low);
    vec3 size = vec3(arguments.size);
    vec3 ahead = step(0, direction);
    vec3 pace = (2 * ahead - 1) / max(abs(direction), 1e-12);
    float time = max(greatest(((1 - ahead) * size - origin) * pace), 0);
    float end = min(least((ahead * size - origin) * pace), depth * (1 - 1e-5) - 2e-3);
    for (uint i = 0; i < MAX_STEPS && time < end; i++) {
        time = time * (1 + 1e-6) + 1e-3;
        vec3 voxel = clamp(floor(origin + time * direction), vec3(0), size - 1);
        float gap = gap_squared(voxel);
        if (is_within(gap)) {
            return brightness((voxel + 1 - ahead - origin) * pace);
        }
        float stride = max(sqrt(gap) - arguments.radius - VOXEL_DIAGONAL, 0);
        time = max(least((voxel + ahead - origin) * pace), time + stride);
    }
    return 0;
}

// The colour of the stamp's first cell that a ray meets up to `depth`, and as alpha its brightness.
vec4 meet_ghost(vec3 direction, float depth) {
    float edge = 1 << arguments.cell_shift;
    vec3 origin = (frame.eye_fraction - vec3(arguments.low)) / edge;
    vec3 size = ceil(vec3(arguments.size) / edge);
    vec3 ahead = step(0, direction);
    vec3 pace = (2 * ahead - 1) / max(abs(direction), 1e-12);
    float time = max(greatest(((1 - ahead) * size - origin) * pace), 0);
    float end = min(least((ahead * size - origin) * pace), (depth * (1 + 1e-5) + 2e-3) / edge);
    vec3 cell = clamp(floor(origin + time * direction), vec3(0), size - 1);
    for (uint i = 0; i < MAX_STEPS && time < end; i++) {
        uint index = uint(cell.x + size.x * (cell.y + size.y * cell.z));
        uint colour = Cells(arguments.cells).colours[index];
        if (colour != 0) {
            return vec4(unpackUnorm4x8(colour).rgb, brightness((cell + 1 - ahead - origin) * pace));
        }
        vec3 exits = (cell + ahead - origin) * pace;
        time = least(exits);
        cell = clamp(cell + step(exits, vec3(time)) * (2 * ahead - 1), vec3(0), size - 1);
    }
    return vec4(0);
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy + uvec2(arguments.left, arguments.top);
    if (!is_in_image(pixel)) {
        return;
    }
    uvec2 hit = load_hit(pixel);
    vec3 direction = normalize(ray_through(vec2(pixel) + 0.5));
    Spot surface = unpack_hit(hit, direction);
    bool is_hit = hit_outcome(hit) == OUTCOME_HIT;
    bool tinted = (arguments.shows & BRUSH_TINT) != 0 && is_hit && holds_surface(surface);
    float depth = is_hit ? surface.depth : NEVER;
    vec4 tint = unpackUnorm4x8(arguments.colour);
    vec4 ghost = vec4(tint.rgb, 0);
    float surface_tint = tint.a;
    if ((arguments.shows & BRUSH_GHOST) != 0) {
        ghost = meet_ghost(direction, depth);
        ghost.rgb = mix(ghost.rgb, tint.rgb, GHOST_TINT);
        surface_tint /= 2;
    } else if ((arguments.shows & BRUSH_SHAPE) != 0) {
        ghost.a = meet_brush(direction, depth);
    }
    if (tinted || ghost.a > 0) {
        // Blending is done on roughly what the screen will show.
        float exposure = Exposure(arguments.exposure).factor;
        vec3 shown = sqrt(squeeze(exposure * load_radiance(pixel)));
        shown = mix(shown, BRIGHTEST * tint.rgb, tinted ? surface_tint : 0);
        shown = mix(shown, BRIGHTEST * ghost.rgb * ghost.a, ghost.a > 0 ? tint.a : 0);
        store_radiance(pixel, unsqueeze(shown * shown) / exposure);
    }
}
