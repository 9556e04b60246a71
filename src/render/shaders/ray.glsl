// A ray, and the walker that follows it from block to block.
//
// A ray is reflected so that it runs up every axis. One formula gives the time at which it crosses
// a plane, and ties go to x, then y, then z; that alone fixes which cells it enters. The walker
// never gets ahead of the ray on any axis, but may lag, so a solid cell counts only if its own
// planes say that the ray enters it. No choice of skips can therefore change a hit.
#ifndef RAY_GLSL
#define RAY_GLSL
#include "layers.glsl"

// A reflected coordinate is held as the float 2^23 + c, whose low 23 bits are c itself.
const uint FLOAT_BASE = 0x4B000000;
const uint COORDINATE_MASK = (1 << FRAME_SPACE_BITS) - 1;

const uint NO_PIXEL = ~0u;

struct Ray {
    uvec3 flip;  // COORDINATE_MASK on the reflected axes.
    vec3 first;  // The voxel that it starts in.
    vec3 ahead;  // From the origin to that voxel's far corner.
    vec3 pace;   // Time per voxel.
    vec3 speed;  // Voxels per time, a little low.
    vec3 voxel;  // Where the walker is.
    uint level;  // Of the last region.
    uint steps;

    Layer layer;        // The translucent one that it is in, or was in last.
    vec3 transmittance; // Of those before that.
    uint layer_count;
    uint pixel; // Whose list of layers it fills, or NO_PIXEL.
    // It stops in a liquid's cell that is not plainly full. Others meet the cell's flat level.
    bool pauses;
};

vec3 reflected(ivec3 voxel, uvec3 flip) {
    return uintBitsToFloat((uvec3(voxel) ^ flip) + FLOAT_BASE);
}

// A ray from `voxel + fraction`. Time counts lengths of `direction`, which is about 1 long.
Ray make_ray(ivec3 voxel, vec3 fraction, vec3 direction) {
    bvec3 backward = lessThan(direction, vec3(0));
    vec3 ahead = mix(1 - fraction, fraction, backward);
    vec3 on_plane = vec3(equal(ahead, vec3(0)));
    vec3 speed = max(abs(direction), 1e-20);
    Ray ray;
    ray.flip = mix(uvec3(0), uvec3(COORDINATE_MASK), backward);
    ray.first = reflected(voxel, ray.flip) + on_plane;
    ray.ahead = ahead + on_plane;
    ray.pace = 1 / speed;
    ray.speed = speed * (1 - 1.0 / (1 << 19));
    ray.voxel = ray.first;
    ray.level = 0;
    ray.steps = 0;
    ray.layer = Layer(0, FACE_NONE, 0, -1);
    ray.transmittance = vec3(1);
    ray.layer_count = 0;
    ray.pixel = NO_PIXEL;
    ray.pauses = false;
    return ray;
}

// The times at which the ray crosses a voxel's three far planes.
vec3 leaving_times(Ray ray, vec3 voxel) {
    precise vec3 times = (voxel - ray.first + ray.ahead) * ray.pace;
    return times;
}

// Brings the walker up to the ray's voxel at a time, or to just short of it.
void catch_up(inout Ray ray, float time) {
    // Adding to `first` rounds to a whole number, and the half turns that into rounding down.
    precise vec3 estimate = fma(vec3(time), ray.speed, 0.499 - ray.ahead) + ray.first;
    ray.voxel = max(ray.voxel, estimate);
}

// Moves the walker past all that lies before the ray comes into the world's bounds.
void skip_to_bounds(inout Ray ray) {
    ivec3 near = mix(frame.bounds_low, frame.bounds_high - 1, notEqual(ray.flip, uvec3(0)));
    vec3 corner = reflected(near, ray.flip);
    ray.voxel = max(ray.voxel, corner);
    catch_up(ray, greatest(leaving_times(ray, corner - 1)));
}

vec3 last_of_block(Ray ray, uint size) {
    return uintBitsToFloat(floatBitsToUint(ray.voxel) | (1u << size) - 1);
}

// The way out of the walker's aligned block.
struct Exit {
    vec3 last; // Its last voxel.
    vec3 times;
    float time;
};

// The block is 2^size voxels a side.
Exit exit_of_block(Ray ray, uint size) {
    vec3 last = last_of_block(ray, size);
    vec3 times = leaving_times(ray, last);
    return Exit(last, times, least(times));
}

// Steps out, and gives the time.
float leave(inout Ray ray, Exit exit) {
    bool by_x = exit.times.x == exit.time;
    bool by_y = exit.times.y == exit.time && !by_x;
    catch_up(ray, exit.time);
    ray.voxel = mix(ray.voxel, exit.last + 1, bvec3(by_x, by_y, !by_x && !by_y));
    ray.steps++;
    return exit.time;
}

// Whether the ray itself enters the walker's block of 2^size voxels; if so, when and by which face.
bool enters_block(Ray ray, uint size, out float time, out uint face) {
    vec3 last = last_of_block(ray, size);
    vec3 entries = leaving_times(ray, last - float(1u << size));
    vec3 exits = leaving_times(ray, last);
    float entry = greatest(entries);
    float exit = least(exits);
    uint axis = entries.z == entry ? 2 : entries.y == entry ? 1 : 0;
    uint flip = entries.z == entry ? ray.flip.z : entries.y == entry ? ray.flip.y : ray.flip.x;
    time = max(entry, 0);
    face = entry > 0 ? 2 * axis + (flip & 1) : FACE_NONE;
    return entry < exit ||
           (entry == exit && axis <= (exits.x == exit ? 0 : exits.y == exit ? 1 : 2));
}

bool is_in_bounds(ivec3 voxel) {
    return all(greaterThanEqual(voxel, frame.bounds_low)) &&
           all(lessThan(voxel, frame.bounds_high));
}

ivec3 walker_voxel(Ray ray) {
    return ivec3((floatBitsToUint(ray.voxel) ^ ray.flip) - FLOAT_BASE);
}

Ray ray_from_eye(vec3 direction) {
    Ray ray = make_ray(frame.eye_voxel, frame.eye_fraction, direction);
    if (frame.eye_outside != 0) {
        skip_to_bounds(ray);
    }
    return ray;
}

// Ends the ray's layer, at a time or before. A pixel's last layer takes the thickness of any more.
void close_layer(inout Ray ray, float end) {
    Layer layer = ray.layer;
    layer.exit = min(layer.exit, end);
    if (layer.exit <= layer.entry) {
        return;
    }
    if (ray.pixel == NO_PIXEL) {
        ray.transmittance *= layer_transmittance(layer.material, layer.exit - layer.entry);
        return;
    }
    if (ray.layer_count == MAX_LAYERS) {
        float thickness = layer.exit - layer.entry;
        layer = load_layer(ray.pixel, --ray.layer_count);
        layer.exit += thickness;
    }
    store_layer(ray.pixel, ray.layer_count++, layer);
}

bool goes_on_from_layer(Ray ray, Layer run) {
    return run.material == ray.layer.material && run.entry <= ray.layer.exit;
}

// Takes note of a run of translucent material.
void cross_run(inout Ray ray, Layer run) {
    if (run.exit <= run.entry) {
        return;
    }
    if (goes_on_from_layer(ray, run)) {
        ray.layer.exit = run.exit;
    } else {
        close_layer(ray, NEVER);
        ray.layer = run;
    }
}

#endif
