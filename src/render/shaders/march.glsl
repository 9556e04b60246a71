// Walking a ray through the mirror as the look draws it, past the largest empty block that the
// occupancy bits show.
#ifndef MARCH_GLSL
#define MARCH_GLSL
#include "flooded.glsl"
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
    // A ray that has paused in a cell of `liquid` has yet to meet its surface. The rest of the hit
    // holds only if the cell's ground `is_in_the_way`.
    bool is_paused, is_in_the_way;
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

// Cuts the ray's run through the walker's cell down to what lies under a surface. True if the ray
// comes in through that surface, and then `within` is where.
bool keep_under(Ray ray, uint level, Exit exit, vec4 heights, inout Layer run, out vec3 within) {
    vec3 velocity;
    vec3 start = place_in_cell(ray, level, exit, run.entry, velocity);
    vec3 span = velocity * (run.exit - run.entry);
    float first = patch_value(liquid_patch(heights), start);
    float last = patch_value(liquid_patch(heights), start + span);
    float share = first / (first - last);
    within = start + span * share;
    if (heights == vec4(1)) {
        return false;
    } else if (heights == vec4(0) || min(first, last) >= 0) {
        run.exit = run.entry;
    } else if (first >= 0) {
        run.entry = mix(run.entry, run.exit, share);
        return true;
    } else if (last > 0) {
        run.exit = mix(run.entry, run.exit, share);
    }
    return false;
}

// Cuts the ray's run through the walker's cell down to its liquid. False if the ray must pause.
bool keep_in_liquid(Ray ray, uint level, Exit exit, Hit hit, inout Layer run) {
    ivec3 voxel = walker_voxel(ray);
    uint slot = hit.slot;
    bool is_ground = has_lattice(slot) && is_wet(slot, hit.place);
    slot = has_lattice(slot) ? load_slot(load_entry(voxel, level), hit.place) : slot;
    uint fill = is_ground ? 0 : load_level(slot, find_levels(slot), hit.place);
    // A ray in the liquid stays in it over the bed, and on its way down through the top cells.
    bool sinks = fill > FILM && ray.flip.y != 0;
    if (fill == FULL || (is_ground || sinks) && goes_on_from_layer(ray, run)) {
        return true;
    }
    if (fill > FILM && !ray.pauses) {
        vec3 within;
        keep_under(ray, level, exit, vec4(float(fill) / FULL), run, within);
    } else if (ray.pauses && (is_ground || fill > FILM)) {
        return false;
    } else if (!ray.pauses || load_voxel(voxel + ivec3(0, 1 << level, 0), level) != run.material) {
        run.exit = run.entry;
    }
    return true;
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
    if (has_level && !keep_in_liquid(ray, size, exit, hit, run)) {
        hit.is_in_the_way = stops;
        hit.is_paused = stops = true;
        hit.liquid = medium;
    } else if (!LIQUIDS || is_translucent(medium)) {
        cross_run(ray, run);
    } else if (run.entry < run.exit && (!stops || run.entry - entry < hit.inside)) {
        stops = true;
        hit.inside = run.entry - entry;
        hit.liquid = medium;
    }
}

// Takes a ray that has paused through the surface that is drawn. True if it ends in that cell.
//
// This is many times the work of a step. Outside the walk, the lanes of a wave do it together.
bool meet_swell(inout Ray ray, inout Hit hit) {
    Swell swell = load_swell(walker_voxel(ray), hit.size, hit.liquid, true);
    Exit exit = exit_of_block(ray, hit.size);
    Layer run = Layer(hit.liquid, 0, 0, exit.time);
    enters_block(ray, hit.size, run.entry, run.face);
    vec3 within;
    if (keep_under(ray, hit.size, exit, swell.heights, run, within)) {
        run.face = sloping_face(liquid_normal(swell, within));
    }
    hit.is_paused = false;
    if (is_translucent(run.material)) {
        cross_run(ray, run);
    } else if (run.entry < run.exit && (!hit.is_in_the_way || run.entry < hit.time)) {
        hit.time = run.entry;
        hit.face = min(run.face, FACE_PATCH);
        return true;
    }
    hit.liquid = 0;
    if (!hit.is_in_the_way) {
        leave(ray, exit);
    }
    return hit.is_in_the_way;
}

// The cells of a brick or a lattice that hold nothing but a medium.
uvec2 load_flooded_cells(uint slot, uint medium) {
    if (!has_lattice(slot)) {
        return find_flooded_cells(slot, medium);
    }
    return load_lattice_medium(slot) == medium ? load_pair(slot, LATTICE_FLOODED_OFFSET / 8)
                                               : uvec2(0);
}

// Walks through one region. True if it stops in a cell, and false once `time` reaches `end`.
bool walk_region(inout Ray ray, Region region, float end, inout float time, inout Hit hit) {
    uint brick = ~0u;
    uint uniform_size = 0; // Of the block around a brick that has no bytes, in which all are alike.
    uvec2 cells = uvec2(0);
    uint flood = 0; // The medium that fills the brick's `flooded` cells, once the ray is in one.
    uvec2 flooded = uvec2(0);
    do {
        hit.place = place_of((floatBitsToUint(ray.voxel) ^ ray.flip) >> region.level);
        if ((hit.place & 56 * EACH_AXIS) != brick) {
            brick = hit.place & 56 * EACH_AXIS;
            flood = 0;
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
        uint medium = has_bytes ? 0 : hit.slot;
        if (LIQUIDS && size == 0 && ray.layer.exit >= time) {
            if (flood != ray.layer.material) {
                flood = ray.layer.material;
                flooded = load_flooded_cells(hit.slot, flood);
            }
            size = clearance(~flooded, index_of_4(hit.place, 1));
            medium = size > 0 ? flood : 0;
        }
        bool is_set = size == 0 && load_mask_bit(hit.slot, BRICK_SOLID_OFFSET, hit.place);
        if (!CONTOURS && !TRANSLUCENT && is_set) {
            return true;
        }
        size = min(allowed(size) + region.level, region.size);
        Exit exit = exit_of_block(ray, size);
        bool stops = is_set && stops_in_cell(ray, region.level, exit, hit, medium);
        if (LIQUIDS && !is_set && medium == ray.layer.material && time == ray.layer.exit) {
            ray.layer.exit = max(time, exit.time); // A walker that lags leaves its block earlier.
        } else if (TRANSLUCENT && medium != 0) {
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
    hit.is_paused = false;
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
