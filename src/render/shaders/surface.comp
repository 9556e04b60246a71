// Turns each pixel's hit into a surface, as the look draws it, and fills the G-buffer.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "gbuffer.glsl"
#include "liquid.glsl"
#include "normals.glsl"
#include "texture.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

layout(constant_id = 3) const uint LOOK = LOOK_FACE;
layout(constant_id = 4) const bool TILED = false;

// Lifts, for a cell of level 0. The first is a sixteenth of it. The second is nearly a whole one,
// which clears the stairs that a smooth normal hides.
const uint PATCH_LIFT = 5;
const uint STAIRS_LIFT = 9;

// The opaque material that weighs most among the eight cells around a point, so that a vein has a
// rounded outline. Rivals cancel each other's weight, which finds any that has half of it.
uint vote_material(Spot spot) {
    uint leader = spot.material;
    float lead = 0;
    vec3 share = fract(spot.within + 0.5);
    ivec3 first = ivec3(floor(spot.within - 0.5));
    [[dont_unroll]] for (int i = 0; i < 8; i++) {
        ivec3 side = ivec3(i) >> ivec3(0, 1, 2) & 1;
        uint material = load_opaque(spot.corner + (first + side << spot.size), spot.size);
        vec3 weights = mix(1 - share, share, bvec3(side));
        float weight = material == 0 ? 0 : weights.x * weights.y * weights.z;
        lead += material == leader ? weight : -weight;
        leader = lead < 0 ? material : leader;
        lead = abs(lead);
    }
    return leader;
}

void store_shaped_hit(Spot spot, ivec3 corner, uint face, Surface surface) {
    uint cut_away = surface.cut_away ? HIT_CUT_AWAY : 0;
    store_hit(gl_GlobalInvocationID.xy,
              pack_hit(spot.depth, corner, spot.size, face, spot.material) | uvec2(0, cut_away));
}

// A hit in a lattice has yet to find its voxel and its material.
void shape_patch(inout Spot spot, uint slot, float pixels, vec3 direction, inout Surface surface) {
    Patch corners = load_patch(slot, place_of(uvec3(spot.corner >> spot.size)));
    bool is_cube =
        spot.face == FACE_NONE || spot.face != FACE_PATCH && is_face_whole(corners, spot.face);
    if (!is_cube) {
        surface.geometric_normal = unit_or(patch_gradient(corners, spot.within), -direction);
        surface.normal = pixels > 3 ? unit_or(smooth_slope(spot, slot, corners), -direction)
                                    : surface.geometric_normal;
        surface.lift = PATCH_LIFT + spot.size;
    }
    ivec3 corner = spot.corner;
    uint face = is_cube ? spot.face : nearest_face(surface.geometric_normal);
    spot.material = find_material(slot, corner, spot.size, spot.within, surface.geometric_normal);
    store_shaped_hit(spot, corner, face, surface);
    if (!is_cube && pixels > 2 && (load_lattice_flags(slot) & LATTICE_VARIED) != 0) {
        spot.material = vote_material(spot);
    }
}

// Cubes that are shaded as if they were smooth. The normal never turns into the face.
void smooth_cube(Spot spot, inout Surface surface) {
    vec3 face = surface.geometric_normal;
    vec3 normal;
    if (LOOK == LOOK_CONTOUR) {
        normal = wide_normal(spot.corner, spot.size);
    } else {
        uint neighbours = load_neighbours(spot.corner, spot.size);
        normal = LOOK == LOOK_TRILINEAR ? trilinear_normal(neighbours, spot.within)
                                        : gradient_normal(neighbours);
    }
    normal = unit_or(normal, face);
    surface.normal = normalize(normal + face * max(0.05 - dot(normal, face), 0));
    surface.geometric_normal = surface.normal;
    surface.lift = STAIRS_LIFT + spot.size;
}

// Secondary rays meet each cell's own level, which may stand above the surface that is drawn.
void shape_liquid(Spot spot, inout Surface surface) {
    const uint TOP_FACE = 3;
    surface.lift = STAIRS_LIFT + spot.size;
    if (spot.face == FACE_PATCH || spot.face == TOP_FACE) {
        Swell swell = load_swell(spot.corner, spot.size, spot.material, false);
        surface.normal = surface.geometric_normal = liquid_normal(swell, spot.within);
        store_shaped_hit(spot, spot.corner, nearest_face(surface.normal), surface);
    }
}

// Sets the normals and the lift, and gives the shade that makes cubes easy to tell apart.
float shape(inout Spot spot, float pixels, vec3 direction, inout Surface surface) {
    surface.geometric_normal = spot.face < FACE_NONE ? face_normal(spot.face) : -direction;
    surface.normal = surface.geometric_normal;
    surface.lift = 0;
    if (is_liquid(spot.material)) {
        shape_liquid(spot, surface);
        return 1;
    }
    if (CONTOURS && spot.size < CONTOUR_LEVELS) {
        uvec4 entry = load_drawn_entry(spot.corner, spot.size);
        uint slot = load_slot(entry, place_of(uvec3(spot.corner >> spot.size)));
        if (has_lattice(slot)) {
            shape_patch(spot, slot, pixels, direction, surface);
            return 1;
        }
        // Where a chunk has its contours, the cubes that are left are meant to be cubes.
        if (entry.z != load_entry(spot.corner, spot.size).z) {
            return 1;
        }
    }
    float strength = min(10 * frame.look.detail, 1) * smoothstep(1, 5, pixels);
    if (spot.face == FACE_NONE || LOOK == LOOK_FACE && strength == 0) {
        return 1;
    }
    if (LOOK != LOOK_FACE) {
        smooth_cube(spot, surface);
        return 1;
    }
    uint neighbours = load_neighbours(spot.corner, spot.size);
    float shade = corner_light(neighbours, surface.normal, spot.within);
    return mix(1, shade * (1 + 0.08 * cube_grain(spot)), strength);
}

Surface describe(uvec2 hit, vec3 direction) {
    Spot spot = unpack_hit(hit, direction);
    Surface surface;
    surface.depth = spot.depth;
    surface.cut_away = hit.y >= HIT_CUT_AWAY;
    float shade = shape(spot, pixels_a_voxel_at(spot.depth) * (1 << spot.size), direction, surface);
    paint_surface(spot, TILED, shade, direction, surface);
    return surface;
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uvec2 hit = load_hit(pixel);
    Texels(frame.texels).texels[pixel_index(pixel)] =
        hit_outcome(hit) == OUTCOME_HIT
            ? pack_surface(describe(hit, normalize(ray_through(vec2(pixel) + 0.5))))
            : pack_background(hit_outcome(hit), hit.y >= HIT_CUT_AWAY);
}
