// Temporal anti-aliasing and upscaling. Each pixel of the view's full size keeps a weighted mean of
// the rays that have passed near its centre. That history is dropped where the surface was another
// one, and is held within the range of this frame's rays around the pixel, so it leaves no ghost.

const float SHARPNESS = 3.2;     // Of the Gaussian that weighs a ray, over a pixel's width squared.
const float MOST_UPSCALING = 3;  // Past it, rays come too seldom for a narrower Gaussian.
const float STILL_WEIGHT = 16, MOVING_WEIGHT = 6; // The most that a history counts for, in rays.
const float GUESS_WEIGHT = 0.15; // That of interpolating, where there is no history.
const float DEPTH_SLACK = 0.03;
const float SKY_DEPTH = 1e9;

// What this frame's rays say about a pixel. Light is exposed and squeezed.
struct Rays {
    vec4 near;  // The weighted sum, and the weight.
    vec3 guess; // Interpolated.
    vec3 low, high;
};

// `place` is in traced pixels.
Rays gather_rays(vec2 place, float exposure) {
    ivec2 last = ivec2(frame.width, frame.height) - 1;
    vec2 zoom = min(vec2(frame.full_width, frame.full_height) / vec2(last + 1), MOST_UPSCALING);
    vec2 weights[3], tents[3];
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec2 gap = floor(place) + (i - 0.5) - place;
        weights[i] = exp(-SHARPNESS * gap * gap * zoom * zoom);
        tents[i] = max(1 - abs(gap), 0);
    }
    Rays rays = Rays(vec4(0), vec3(0), vec3(1), vec3(0));
    [[unroll]] for (int i = 0; i < 9; i++) {
        int x = i % 3, y = i / 3;
        ivec2 pixel = clamp(ivec2(floor(place)) + ivec2(x, y) - 1, ivec2(0), last);
        vec3 light = squeeze(exposure * load_radiance(uvec2(pixel)));
        rays.near += weights[x].x * weights[y].y * vec4(light, 1);
        rays.guess += tents[x].x * tents[y].y * light;
        rays.low = min(rays.low, light);
        rays.high = max(rays.high, light);
    }
    return rays;
}

float load_depth(device_address texels, ivec2 pixel, uvec2 size) {
    uvec2 inside = uvec2(clamp(pixel, ivec2(0), ivec2(size) - 1));
    return min(uintBitsToFloat(Texels(texels).texels[inside.y * size.x + inside.x].x), SKY_DEPTH);
}

// Of the ray at a place and those at its corners. An edge then moves with what is in front.
float nearest_depth(vec2 place) {
    uvec2 size = uvec2(frame.width, frame.height);
    ivec2 pixel = ivec2(floor(place));
    float depth = load_depth(frame.texels, pixel, size);
    [[unroll]] for (int i = 0; i < 4; i++) {
        depth = min(depth, load_depth(frame.texels, pixel + 2 * ivec2(i % 2, i / 2) - 1, size));
    }
    return depth;
}

// Whether a depth lies among those that the last frame had around a place. Mostly the first settles it.
bool was_there(vec2 place, float depth) {
    uvec2 size = uvec2(frame.previous.width, frame.previous.height);
    ivec2 first = ivec2(floor(place - 0.5));
    bool has_nearer = false, has_farther = false;
    [[dont_unroll]] for (int i = 0; i < 16 && !(has_nearer && has_farther); i++) {
        ivec2 step = (ivec2(i % 4, i / 4) + 1 & 3) - 1;
        float then = load_depth(frame.previous.texels, first + step, size);
        has_nearer = has_nearer || then <= depth * (1 + DEPTH_SLACK);
        has_farther = has_farther || then >= depth * (1 - DEPTH_SLACK);
    }
    return has_nearer && has_farther;
}

vec4 load_history(device_address history, ivec2 pixel) {
    ivec2 inside = clamp(pixel, ivec2(0), ivec2(frame.full_width, frame.full_height) - 1);
    uvec2 halves = Radiances(history).radiances[inside.y * frame.full_width + inside.x];
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// Catmull-Rom without its four corners, which would add little. Bilinear would blur with each frame.
vec4 sample_history(device_address history, vec2 place) {
    ivec2 first = ivec2(floor(place - 0.5)) - 1;
    vec2 t = fract(place - 0.5), s = 1 - t;
    vec2 weights[4] = {-0.5 * t * s * s, 1 + t * t * (1.5 * t - 2.5), 1 + s * s * (1.5 * s - 2.5),
                       -0.5 * s * t * t};
    vec4 sum = vec4(0);
    float total = 0;
    [[unroll]] for (int i = 1; i < 15; i++) {
        if (i != 3 && i != 12) {
            float weight = weights[i % 4].x * weights[i / 4].y;
            sum += weight * load_history(history, first + ivec2(i % 4, i / 4));
            total += weight;
        }
    }
    return max(sum / total, 0);
}

// The light and the weight that earlier frames have for a pixel, whose centre is at `place`.
vec4 recall(device_address history, uvec2 pixel, vec2 place) {
    vec2 size = vec2(frame.full_width, frame.full_height);
    vec3 before = reproject(normalize(ray_through(place)) * nearest_depth(place));
    vec2 then = (before.xy + frame.previous.jitter) * size /
                vec2(frame.previous.width, frame.previous.height);
    bool was_seen = all(lessThan(abs(then - 0.5 * size), 0.5 * size));
    if (!was_seen || !was_there(before.xy, before.z)) {
        return vec4(0);
    }
    float motion = distance(then, vec2(pixel) + 0.5);
    vec4 kept = motion < 0.01 ? load_history(history, ivec2(pixel)) : sample_history(history, then);
    float traced = max(float(frame.width) / size.x, 1 / MOST_UPSCALING);
    return vec4(kept.rgb, min(kept.a, traced * mix(STILL_WEIGHT, MOVING_WEIGHT, min(motion, 1))));
}

// Gives a pixel's exposed light, and writes its next history.
vec3 antialias(tone_arguments tone, uvec2 pixel, vec2 unjittered, float exposure) {
    vec2 place = unjittered - frame.jitter;
    Rays rays = gather_rays(place, exposure);
    vec4 kept = tone.remembers != 0 ? recall(tone.history, pixel, place) : vec4(0);
    vec3 old = kept.a > 0 ? clamp(squeeze(exposure * kept.rgb), rays.low, rays.high) : rays.guess;
    vec4 sum = rays.near + max(kept.a, GUESS_WEIGHT) * vec4(old, 1);
    vec3 light = unsqueeze(sum.rgb / sum.a);
    uvec2 halves = pack_radiance(light / exposure);
    halves.y |= packHalf2x16(vec2(0, sum.a));
    Radiances(tone.next_history).radiances[pixel.y * frame.full_width + pixel.x] = halves;
    return light;
}
