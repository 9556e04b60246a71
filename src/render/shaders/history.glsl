// The light image's history: finding a surface in the last frame's, and adding a sample to it.

const float FRAMES_NEAR_STIR = 8;
const float SETTLED_AGE = 8; // A younger texel casts rays in every frame.
const float MOVING_AGE = 15; // Each frame blurs a history that moves, so it keeps less.

// What the last frame knew of a surface's direct light. Its age is 0 if nothing.
LightTexel recall(vec3 position, vec3 normal, out vec4 slow) {
    float ahead = dot(position, frame.forward);
    slow = vec4(0);
    LightTexel past = LightTexel(vec3(0), 0, vec3(0), 0, normal, ahead);
    // The jitter is left out, or a still picture would be resampled, and blur, with every frame.
    vec2 place = reproject(position).xy + frame.previous.jitter - frame.jitter;
    place = (place - 0.5) / (1 << frame.light.shift);
    uvec2 size = uvec2(frame.previous.width, frame.previous.height) - 1 >> frame.light.shift;
    float tolerance = 0.3 + 0.5 * texel_voxels(ahead);
    LightSum sum = NO_LIGHT;
    for (uint i = 0; i < 4 && frame.light.has_history != 0; i++) {
        uvec2 at = uvec2(ivec2(floor(place))) + uvec2(i & 1, i >> 1);
        if (any(greaterThan(at, size))) {
            continue;
        }
        uint index = at.y * (size.x + 1) + at.x;
        LightTexel tap = unpack_light(LightTexels(frame.light.last_history).texels[index]);
        vec3 there =
            frame.previous.eye + previous_ray_through(vec2(traced_pixel(at)) + 0.5) * tap.ahead;
        vec2 shares = 1.001 - abs(place - vec2(at));
        float weight = shares.x * shares.y;
        weight *= unlikeness(normal, tap, there - position, tolerance) < 4 ? 1 : 0;
        add_light(sum, tap.light, tap.lean, weight);
        past.deviation += tap.deviation * weight;
        past.age += tap.age * weight;
        slow += load_slow_light(frame.light.last_slow, index) * weight;
    }
    past.light = mean_light(sum);
    past.lean = mean_lean(sum);
    past.deviation /= max(sum.weight, 1e-30);
    past.age = round(past.age / max(sum.weight, 1e-30));
    past.age = distance(place, round(place)) > 0.02 ? min(past.age, MOVING_AGE) : past.age;
    slow /= max(sum.weight, 1e-30);
    return past;
}

LightTexel accumulate(LightTexel past, vec3 light, vec3 direction) {
    float age = min(past.age, MAX_LIGHT_AGE - 1);
    LightSum sum = NO_LIGHT;
    add_light(sum, past.light, past.lean, age);
    add_light(sum, light, direction, 1);
    // A first sample is taken to be as uncertain as it is large.
    float surprise = luminance(light - past.light);
    float variance = mix(past.deviation * past.deviation, surprise * surprise, 1 / (age + 1));
    return LightTexel(mean_light(sum), sqrt(variance), mean_lean(sum), age + 1, past.normal,
                      past.ahead);
}
