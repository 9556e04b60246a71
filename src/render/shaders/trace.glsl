// Secondary rays, which meet the same surface as the eye's do.
#ifndef TRACE_GLSL
#define TRACE_GLSL
#include "march.glsl"

// How far the drawn surface may lie in front of a cube's face, in voxels.
#define DRAWN_SLACK (CONTOURS ? 1.0 : 0.0)

// Leaves out the walk that is tuned for level 0, and so half of the time to compile.
layout(constant_id = 3) const bool COMPACT = false;

// What a ray met. A field that is not read costs nothing.
struct Traced {
    uint outcome; // OUTCOME_MISSED if nothing lies within reach.
    float time;
    vec3 normal;
    uint material;
    bool starts_inside;
    vec3 transmittance; // Of the translucent voxels on the way.
};

// `origin` is from the eye, and `direction` is 1 long.
Ray ray_from(vec3 origin, vec3 direction) {
    vec3 from_eye_voxel = frame.eye_fraction + origin;
    vec3 whole = floor(from_eye_voxel);
    return make_ray(frame.eye_voxel + ivec3(whole), from_eye_voxel - whole, direction);
}

// The material, and the normal at the cell's centre, which is near enough for a bounce.
uint describe_patch(Ray ray, Hit hit, inout vec3 normal) {
    if (hit.face >= FACE_NONE) {
        vec3 back = mix(-ray.speed, ray.speed, notEqual(ray.flip, uvec3(0)));
        normal = unit_or(patch_gradient(load_patch(hit.slot, hit.place), vec3(0.5)), back);
    }
    uint flags = load_lattice_flags(hit.slot);
    ivec3 voxel = walker_voxel(ray);
    bool is_varied = (flags & LATTICE_VARIED) != 0;
    return is_varied ? find_material(hit.slot, voxel, hit.size, vec3(0.5), normal) : flags & 0xFFFF;
}

Traced trace(Ray ray, float reach) {
    Hit hit;
    bool stopped = COMPACT || march(ray, true, reach, hit);
    if (COMPACT || (stopped && hit.outcome == OUTCOME_UNLOADED)) {
        stopped = march(ray, false, reach, hit);
    }
    stopped = stopped && hit.outcome != OUTCOME_MISSED && hit.time <= reach;
    Traced traced = Traced(OUTCOME_MISSED, reach, vec3(0), 0, false, vec3(1));
    if (stopped) {
        traced.outcome = hit.outcome;
        traced.time = hit.time;
        traced.normal = face_normal(hit.face);
    }
    if (traced.outcome == OUTCOME_HIT) {
        traced.starts_inside = hit.face == FACE_NONE;
        traced.normal.y += float(is_on_liquid(hit) && hit.face == FACE_PATCH);
        traced.material = is_on_liquid(hit)       ? hit.liquid
                          : has_lattice(hit.slot) ? describe_patch(ray, hit, traced.normal)
                                                  : load_material(hit.slot, hit.place);
    }
    if (TRANSLUCENT) {
        close_layer(ray, traced.time);
        traced.transmittance = ray.transmittance;
    }
    return traced;
}

Traced trace(vec3 origin, vec3 direction, float reach) {
    return trace(ray_from(origin, direction), reach);
}

// The share of light that comes along the ray.
vec3 shadow_of(Traced traced) {
    return traced.outcome == OUTCOME_HIT ? vec3(0) : traced.transmittance;
}

vec3 trace_shadow(vec3 origin, vec3 direction, float reach) {
    return shadow_of(trace(origin, direction, reach));
}

#endif
