// Walking a ray through the mirror as the look draws it, past the largest empty block that the
// occupancy bits show.
#ifndef MARCH_GLSL
#define MARCH_GLSL
#include "liquid.glsl"
#include "ray.glsl"

// Where a ray stopped. The walker is left in the cell.
struct Hit {
    uint outcome;
    float time;
    uint size; // The cell is 2^size voxels a side.
    uint face;
    uint slot, place;
    float inside; // The time from the cell's face to its patch.
    uint liquid;  // The opaque one that it met, or 0.
};

bool is_on_liquid(Hit hit) {
    return LIQUIDS && hit.liquid != 0;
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

// Where the ray is in the walker's cell at a time, from 0 to 1, and how fast that changes.
vec3 place_in_cell(Ray ray, uint level, Exit exit, float time, out vec3 velocity) {
    bvec3 backward = notEqual(ray.flip, uvec3(0));
    velocity = mix(ray.speed, -ray.speed, backward) / float(1u << level);
    return clamp(vec3(not(backward)) + (time - exit.times) * velocity, 0, 1);
}

// Whether the ray meets the patch in the walker's cell, and how long after it comes in.
bool meets_patch(Ray ray, uint level, Exit exit, Patch corners, out float inside) {
    const float ROUNDING = 0.05; // In the lattice's units.
    float edge = float(1u << level);
    float entry = max(greatest(exit.times - ray.pace * edge), 0);
    float duration = exit.time - entry;
    vec3 velocity;
    vec3 start = place_in_cell(ray, level, exit, entry, velocity);
    vec3 value = patch_along(corners, start, velocity * duration);

    // A ray that starts just under the surface, and rises out of it, is let go.
    bool is_under = value.x <= ROUNDING;
    bool escapes = entry == 0 && value.x + value.y + value.z > 0;
    float discriminant = value.y * value.y - 4 * value.z * value.x;
    float descent = sqrt(max(discriminant, 0)) - value.y;
    inside = is_under ? 0 : 2 * value.x / descent * duration;
    return duration >= 0 && (is_under ? !escapes : discriminant >= 0 && 2 * value.x <= descent);
}

// Whether the ray stops in a cell whose bit is set. `medium` is what fills its open part.
bool stops_in_cell(Ray ray, uint level, Exit exit, inout Hit hit, inout uint medium) {
    if (!has_lattice(hit.slot)) {
        uint material = TRANSLUCENT ? load_material(hit.slot, hit.place) : 0;
        medium = is_medium(material) ? material : 0;
        return medium == 0;
    }
    Patch corners = load_patch(hit.slot, hit.place);
    uint fluid = TRANSLUCENT ? load_lattice_medium(hit.slot) : 0;
    if (fluid != 0 && is_wet(hit.slot, hit.place)) {
        medium = fluid;
    } else if (fluid != 0) {
        uint material = load_voxel(walker_voxel(ray), level);
        medium = is_medium(material) ? material : 0;
        if (medium != 0 && least_corner(corners) >= 0) {
            return false;
        }
    }
    return meets_patch(ray, level, exit, corners, hit.inside);
}

// Cuts the ray's run through the walker's cell down to what lies under its liquid's surface.
void keep_under_surface(inout Ray ray, uint level, Exit exit, inout Layer run) {
    ivec3 voxel = walker_voxel(ray);
    bool is_open;
    uint fill = load_fill(voxel, level, run.material, is_open);
    bool is_bed = fill == 0 && goes_on_from_layer(ray, run); // Ground, met from within the liquid.
    if (fill == FULL || is_bed) {
        return;
    }
    ray.has_given_up = ray.swells == SWELLS_STOP;
    Swell swell = Swell(vec4(is_open ? 0 : float(fill) / FULL), uvec3(0));
    if (ray.swells == SWELLS_STOP) {
        return;
    } else if (ray.swells == SWELLS_DRAWN) {
        swell = load_swell(voxel, level, run.material, true);
    }
    vec4 heights = swell.heights;
    if (heights == vec4(1)) {
        return;
    }
    vec3 velocity;
    vec3 start = place_in_cell(ray, level, exit, run.entry, velocity);
    vec3 span = velocity * (run.exit - run.entry);
    float first = patch_value(liquid_patch(heights), start);
    float last = patch_value(liquid_patch(heights), start + span);
    float share = first / (first - last);
    if (heights == vec4(0) || min(first, last) >= 0) {
        run.exit = run.entry;
    } else if (first >= 0) {
        run.entry = mix(run.entry, run.exit, share);
        if (ray.swells == SWELLS_DRAWN) {
            run.face = sloping_face(liquid_normal(swell, start + span * share));
        }
    } else if (last > 0) {
        run.exit = mix(run.entry, run.exit, share);
    }
}

// Goes through the medium in the walker's block of 2^size voxels, which is one cell if it has a
// level. `stops` says whether the ray ends there, as it also does on an opaque liquid.
void cross_medium(inout Ray ray, uint size, Exit exit, uint medium, bool has_level, inout Hit hit,
                  inout bool stops) {
    Layer run = Layer(medium, 0, 0, exit.time);
    if (!enters_block(ray, size, run.entry, run.face)) {
        return;
    }
    float entry = run.entry;
    if (has_level) {
        keep_under_surface(ray, size, exit, run);
        stops = stops || ray.has_given_up;
    }
    if (!LIQUIDS || is_translucent(medium)) {
        cross_run(ray, run);
    } else if (run.entry < run.exit && (!stops || run.entry - entry < hit.inside)) {
        stops = true;
        hit.inside = run.entry - entry;
        hit.liquid = medium;
    }
}

// Walks through one region. True if it stops in a cell, and false once `time` reaches `end`.
bool walk_region(inout Ray ray, Region region, float end, inout float time, inout Hit hit) {
    uint brick = ~0u;
    uint uniform_size = 0; // Of the block around a brick that has no bytes, in which all are alike.
    uvec2 cells = uvec2(0);
    do {
        hit.place = place_of((floatBitsToUint(ray.voxel) ^ ray.flip) >> region.level);
        if ((hit.place & 56 * EACH_AXIS) != brick) {
            brick = hit.place & 56 * EACH_AXIS;
            uniform_size = BRICK_SHIFT + clearance(region.entry.xy, index_of_4(hit.place, 4));
            hit.slot = uniform_size == BRICK_SHIFT ? load_slot(region.entry, hit.place) : 0;
            if (is_pointer(hit.slot)) {
                cells = load_brick_cells(hit.slot);
            } else if (hit.slot != 0 && !is_translucent(hit.slot)) {
                return true;
            } else if (region.entry.xy == uvec2(0) || TRANSLUCENT && !is_pointer(region.entry.z)) {
                uniform_size = CHUNK_SHIFT;
            }
        }
        bool has_bytes = TRANSLUCENT ? is_pointer(hit.slot) : hit.slot != 0;
        uint size = has_bytes ? clearance(cells, index_of_4(hit.place, 1)) : uniform_size;
        bool is_set = size == 0 && load_mask_bit(hit.slot, BRICK_SOLID_OFFSET, hit.place);
        if (!CONTOURS && !TRANSLUCENT && is_set) {
            return true;
        }
        size = min(allowed(size) + region.level, region.size);
        Exit exit = exit_of_block(ray, size);
        uint medium = has_bytes ? 0 : hit.slot;
        bool stops = is_set && stops_in_cell(ray, region.level, exit, hit, medium);
        if (TRANSLUCENT && medium != 0) {
            bool has_level = is_set && size == region.level && is_liquid(medium);
            cross_medium(ray, size, exit, medium, has_level, hit, stops);
        }
        if (stops) {
            return true;
        }
        time = leave(ray, exit);
    } while (time < end);
    return false;
}

// Walks on until the ray meets an opaque surface, leaves the mirror or leaves the world. False if
// it passes the time `end` first.
//
// Most rays end in level 0, and there the walk folds to less code and fewer registers. So with
// `finest_only` it gives up where level 0 does, with OUTCOME_UNLOADED; call it again without.
bool march(inout Ray ray, const bool finest_only, float end, out Hit hit) {
    float time = 0;
    hit.liquid = 0;
    do {
        ivec3 voxel = walker_voxel(ray);
        Region region = finest_only ? Region(load_drawn_entry(voxel, 0), 0, CHUNK_SHIFT)
                                    : find_region(voxel, ray.level, true);
        ray.level = region.level;
        bool mirrored = region.entry.w >= ENTRY_MIRRORED;
        if (finest_only ? !mirrored : !is_in_bounds(voxel)) {
            hit.outcome = finest_only ? OUTCOME_UNLOADED : OUTCOME_MISSED;
            return true;
        }
        hit.size = region.size;
        if (mirrored) {
            float exit = exit_of_block(ray, region.size).time;
            if (!walk_region(ray, region, min(exit, end), time, hit)) {
                continue;
            }
            hit.size = min(region.level, region.size);
        }
        if (enters_block(ray, hit.size, hit.time, hit.face)) {
            hit.outcome = mirrored ? OUTCOME_HIT : OUTCOME_UNLOADED;
            if (mirrored && (has_lattice(hit.slot) || is_on_liquid(hit)) && hit.inside > 0) {
                hit.time += hit.inside;
                hit.face = FACE_PATCH;
            }
            return true;
        }
        time = leave(ray, exit_of_block(ray, hit.size));
    } while (time <= end);
    return false;
}

// Walks through solid to the first cell that is wholly air. False, with the outcome, if the ray
// leaves the world or the mirror first.
bool find_air(inout Ray ray, out uint outcome, out bool crosses_solid) {
    crosses_solid = false;
    for (;;) {
        ivec3 voxel = walker_voxel(ray);
        if (!is_in_bounds(voxel)) {
            outcome = OUTCOME_MISSED;
            return false;
        }
        Region region = find_region(voxel, ray.level, true);
        ray.level = region.level;
        bool mirrored = region.entry.w >= ENTRY_MIRRORED;
        uint place = place_of(uvec3(voxel >> region.level));
        uint slot = load_slot(region.entry, place);
        uint size = is_pointer(slot) ? 0 : is_pointer(region.entry.z) ? BRICK_SHIFT : CHUNK_SHIFT;
        size = mirrored ? min(size + region.level, region.size) : region.size;
        float time;
        uint face;
        if (enters_block(ray, size, time, face)) {
            if (!mirrored || !is_solid(slot, place)) {
                outcome = OUTCOME_UNLOADED;
                return mirrored;
            }
            crosses_solid = true;
        }
        leave(ray, exit_of_block(ray, size));
    }
}

#endif
