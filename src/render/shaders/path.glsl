// Following light back along a ray, from bounce to bounce. What a hit emits is left out, since it
// is sampled as direct light.

// The part of the light that a path gathers.
struct Errand {
    bool has_steady; // From the sun, the sky, emissive voxels and placed lights.
    bool has_lamp;   // From the headlamp, which moves too often to be remembered as long.
    uint skipped;    // The first hits, whose light is left out.
    uint bounces;
};

struct Gathered {
    vec3 light;
    bool is_clear; // The first ray met nothing.
};

// The rays that leave each hit, in turn.
const uint TO_LAMP = 0, TO_SUN = 1, TO_SOURCE = 2, ONWARD = 3;

struct Path {
    vec3 origin, normal;
    vec3 carried; // The share of light that gets from here to the start.
    uint hits;
    uint leg;
};

// Moves on to the next ray that is worth tracing, whose light is `carried` if it goes onward.
// Its light is 0 if the path ends.
Shadow next_leg(inout Path path, Errand errand, float softening) {
    Shadow ray = Shadow(path.normal, NEVER, vec3(0));
    path.leg = path.hits > errand.skipped ? path.leg : ONWARD;
    if (path.leg == TO_LAMP) {
        ray = aim_at_lamp(path.origin, path.normal);
        path.leg += is_worth_tracing(ray) && errand.has_lamp ? 0 : 1;
    }
    path.leg = path.leg == TO_LAMP || errand.has_steady ? path.leg : ONWARD;
    if (path.leg == TO_SUN) {
        ray = aim_at_sun(path.normal);
        path.leg += is_worth_tracing(ray) ? 0 : 1;
    }
    if (path.leg == TO_SOURCE) {
        Source source = choose_source(path.origin, path.normal, random_share());
        ray = aim_at_source(source, path.origin, path.normal, softening);
        path.leg += is_worth_tracing(ray) ? 0 : 1;
    }
    if (path.leg == ONWARD) {
        float survival = path.hits < errand.bounces ? min(2 * greatest(path.carried), 1) : 0;
        path.carried *= random_share() < survival ? 1 / survival : 0;
        ray = Shadow(scattered(path.normal), NEVER, vec3(1));
    }
    ray.light *= path.carried;
    return ray;
}

// All rays take turns in one loop: the walk is most of the code, and the lanes stay together in it.
Gathered gather_along(vec3 origin, vec3 direction, float reach, Errand errand, float softening) {
    Gathered gathered = Gathered(vec3(0), false);
    Path path = Path(origin, direction, vec3(1), 0, ONWARD);
    Shadow ray = Shadow(direction, reach, vec3(1));
    [[dont_unroll]] while (is_worth_tracing(ray)) {
        Traced traced = trace(path.origin, ray.direction, ray.reach);
        bool is_hit = traced.outcome == OUTCOME_HIT;
        vec3 arriving = ray.light * traced.transmittance;
        if (path.leg != ONWARD) {
            gathered.light += is_hit ? vec3(0) : arriving;
            path.leg++;
        } else if (!is_hit || traced.starts_inside || errand.bounces == 0) {
            bool sees_sky = !is_hit && errand.has_steady && path.hits >= errand.skipped;
            gathered.light += sees_sky ? arriving * sky_light(ray.direction) : vec3(0);
            gathered.is_clear = !is_hit && path.hits == 0;
            break;
        } else {
            vec3 point = path.origin + ray.direction * traced.time;
            float lift = 1.0 / 64 + greatest(abs(point)) / (1 << 19);
            path = Path(point + lift * (traced.normal - 0.5 * ray.direction), traced.normal,
                        arriving * material_albedo(traced.material), path.hits + 1, TO_LAMP);
        }
        ray = next_leg(path, errand, softening);
    }
    return gathered;
}
