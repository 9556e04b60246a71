// Walking a ray through the mirror, past the largest empty block that the occupancy bits show.
//
// A ray is reflected so that it runs up every axis. One formula gives the time at which it crosses
// a plane, and ties go to x, then y, then z; that alone fixes which cells it enters. The walker
// never gets ahead of the ray on any axis, but may lag, so a solid cell counts only if its own
// planes say that the ray enters it. No choice of skips can therefore change a hit.

// A reflected coordinate is held as the float 2^23 + c, whose low 23 bits are c itself.
const uint FLOAT_BASE = 0x4B000000;
const uint COORDINATE_MASK = (1 << FRAME_SPACE_BITS) - 1;

struct Ray {
    uvec3 flip;  // COORDINATE_MASK on the reflected axes.
    vec3 first;  // The voxel that it starts in.
    vec3 ahead;  // From the origin to that voxel's far corner.
    vec3 pace;   // Time per voxel.
    vec3 speed;  // Voxels per time, a little low.
    vec3 voxel;  // Where the walker is.
    uint level;  // Of the last region.
    uint steps;
};

// Where a ray stopped. The walker is left in the cell.
struct Hit {
    uint outcome;
    float time;
    uint size; // The cell is 2^size voxels a side.
    uint face;
    uint slot, place; // For load_material().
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

// Steps out of the aligned block of 2^size voxels, and gives the time.
float leave_block(inout Ray ray, uint size) {
    vec3 last = last_of_block(ray, size);
    vec3 times = leaving_times(ray, last);
    float time = least(times);
    bool by_x = times.x == time;
    bool by_y = times.y == time && !by_x;
    catch_up(ray, time);
    ray.voxel = mix(ray.voxel, last + 1, bvec3(by_x, by_y, !by_x && !by_y));
    ray.steps++;
    return time;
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

// The largest skip up to 2^size cells that the frame allows.
uint allowed(uint size) {
    return INSPECTING ? findMSB(frame.skips & (2u << size) - 1) : size;
}

// In 4³ cell bits: 0 if a cell is set, 1 if it is clear, and 2 if its whole block of 2³ is.
uint clearance(uvec2 cells, uint index) {
    uint word = index < 32 ? cells.x : cells.y;
    return (word >> (index & 10) & 0x330033) == 0 ? 2 : has_bit(word, index) ? 0 : 1;
}

// Walks through one region. True if it stops at a solid cell, and false once `time` reaches `end`.
bool walk_region(inout Ray ray, Region region, float end, inout float time, inout Hit hit) {
    uint brick = ~0u;
    uint air_size = 0; // Of the empty block around a brick that is all air.
    uvec2 cells = uvec2(0);
    do {
        hit.place = place_of((floatBitsToUint(ray.voxel) ^ ray.flip) >> region.level);
        if ((hit.place & 56 * EACH_AXIS) != brick) {
            brick = hit.place & 56 * EACH_AXIS;
            air_size = BRICK_SHIFT + clearance(region.entry.xy, index_of_4(hit.place, 4));
            hit.slot = air_size == BRICK_SHIFT ? load_slot(region.entry, hit.place) : 0;
            if (is_pointer(hit.slot)) {
                cells = load_brick_cells(hit.slot);
            } else if (hit.slot != 0) {
                return true;
            } else if (region.entry.xy == uvec2(0)) {
                air_size = CHUNK_SHIFT;
            }
        }
        uint size = air_size;
        if (hit.slot != 0) {
            size = clearance(cells, index_of_4(hit.place, 1));
            if (size == 0 && load_mask_bit(hit.slot, BRICK_SOLID_OFFSET, hit.place)) {
                return true;
            }
        }
        time = leave_block(ray, min(allowed(size) + region.level, region.size));
    } while (time < end);
    return false;
}

bool is_in_bounds(ivec3 voxel) {
    return all(greaterThanEqual(voxel, frame.bounds_low)) &&
           all(lessThan(voxel, frame.bounds_high));
}

ivec3 walker_voxel(Ray ray) {
    return ivec3((floatBitsToUint(ray.voxel) ^ ray.flip) - FLOAT_BASE);
}

// Walks on until the ray meets a solid cell, leaves the mirror or leaves the world. False if it
// passes the time `end` first.
//
// Most rays end in level 0, and there the walk folds to less code and fewer registers. So with
// `finest_only` it gives up where level 0 does, with OUTCOME_UNLOADED; call it again without.
bool march(inout Ray ray, const bool finest_only, float end, out Hit hit) {
    float time = 0;
    do {
        ivec3 voxel = walker_voxel(ray);
        Region region = finest_only ? Region(load_entry(voxel, 0), 0, CHUNK_SHIFT)
                                    : find_region(voxel, ray.level);
        ray.level = region.level;
        bool mirrored = region.entry.w >= ENTRY_MIRRORED;
        if (finest_only ? !mirrored : !is_in_bounds(voxel)) {
            hit.outcome = finest_only ? OUTCOME_UNLOADED : OUTCOME_MISSED;
            return true;
        }
        hit.size = region.size;
        if (mirrored) {
            float exit = least(leaving_times(ray, last_of_block(ray, region.size)));
            if (!walk_region(ray, region, min(exit, end), time, hit)) {
                continue;
            }
            hit.size = min(region.level, region.size);
        }
        if (enters_block(ray, hit.size, hit.time, hit.face)) {
            hit.outcome = mirrored ? OUTCOME_HIT : OUTCOME_UNLOADED;
            return true;
        }
        time = leave_block(ray, hit.size);
    } while (time <= end);
    return false;
}

// Whether a ray meets a solid cell before a time.
bool is_blocked(Ray ray, float end) {
    Hit hit;
    bool stopped = march(ray, true, end, hit);
    if (stopped && hit.outcome == OUTCOME_UNLOADED) {
        stopped = march(ray, false, end, hit);
    }
    return stopped && hit.outcome == OUTCOME_HIT;
}

Ray ray_from_eye(vec3 direction) {
    Ray ray = make_ray(frame.eye_voxel, frame.eye_fraction, direction);
    if (frame.eye_outside != 0) {
        skip_to_bounds(ray);
    }
    return ray;
}
