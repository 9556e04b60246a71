// Makes a chunk's drawn entry and slots. Stale lattices go back to the spares, and the bricks that
// may need one are listed for contour_build.comp. A workgroup takes a chunk.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "contour.glsl"

layout(local_size_x = SURVEY_GROUP) in;

const uint HOLDS_OPAQUE = 1;
const uint HOLDS_OPEN = 2;
const uint HOLDS_BOTH = HOLDS_OPAQUE | HOLDS_OPEN;

shared uint cells[2];

// What a brick holds next to its neighbour, from which it lies at `offset`.
uint survey_border(uint slot, ivec3 offset) {
    uint kinds = 0;
    uint size = TRANSLUCENT ? palette_size(slot) : 0;
    [[dont_unroll]] for (uint nth = 0; nth < size; nth++) {
        kinds |= is_medium(palette_entry(slot, nth)) ? HOLDS_OPEN : HOLDS_OPAQUE;
    }
    if ((kinds & HOLDS_OPEN) != 0) {
        return kinds;
    }
    if (!is_pointer(slot)) {
        return slot != 0 ? HOLDS_OPAQUE : HOLDS_OPEN;
    }
    uvec2 border =
        offset.y < 0 ? uvec2(0, 0xFF000000u) : offset.y > 0 ? uvec2(0xFF, 0) : uvec2(~0u);
    border &= offset.x < 0 ? 0x80808080u : offset.x > 0 ? 0x01010101u : ~0u;
    kinds = 0;
    [[dont_unroll]] for (uint z = offset.z < 0 ? 7 : 0; z < (offset.z > 0 ? 1 : 8); z++) {
        uvec2 solid = load_pair(slot, BRICK_SOLID_OFFSET / 8 + z) & border;
        kinds |= (solid != uvec2(0) ? HOLDS_OPAQUE : 0) | (solid != border ? HOLDS_OPEN : 0);
    }
    return kinds;
}

// Whether opaque and open voxels meet at any of a brick's 9³ corners.
bool touches_surface(contour_job job, ivec3 brick) {
    uint kinds = 0;
    [[dont_unroll]] for (uint nth = 0; nth < 27 && kinds != HOLDS_BOTH; nth++) {
        ivec3 offset = neighbour_offset((nth + MIDDLE_BRICK) % 27);
        kinds |= survey_border(load_brick(job, brick + offset), offset);
    }
    return kinds == HOLDS_BOTH;
}

void survey_brick(uint job_index, contour_job job, uvec4 entry, uint brick) {
    ivec3 place = brick_place(brick);
    const ivec3 FIELDS = ivec3(0, 4, 8);
    bool is_stale = all(greaterThanEqual(place, ivec3(job.low) >> FIELDS & 15)) &&
                    all(lessThan(place, ivec3(job.high) >> FIELDS & 15));
    uint word = job.slots * (BRICK_ALIGNMENT / 4) + brick;
    uint before = (job.low & JOB_IS_NEW) != 0 ? 0 : WritableWords(frame.pool).words[word];
    if (has_lattice(before) && !is_stale) {
        atomicOr(cells[cell_of_brick(brick) / 32], 1u << cell_of_brick(brick) % 32);
        return;
    }
    if (has_lattice(before)) {
        give_back(before);
    }
    WritableWords(frame.pool).words[word] = load_slot(entry, place_of(uvec3(place << BRICK_SHIFT)));
    if (is_stale && (job.low & JOB_RETIRES) == 0 && touches_surface(job, place)) {
        Tasks tasks = Tasks(arguments.tasks);
        tasks.bricks[atomicAdd(tasks.count, 1)] = job_index * CHUNK_BRICKS + brick;
    }
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    contour_job job = Jobs(arguments.jobs).jobs[gl_WorkGroupID.x];
    uvec4 entry = PoolEntries(frame.pool).entries[job.entry];
    if (lane < 2) {
        cells[lane] = entry[lane];
    }
    barrier();
    [[dont_unroll]] for (uint brick = lane; brick < CHUNK_BRICKS; brick += SURVEY_GROUP) {
        survey_brick(gl_WorkGroupID.x, job, entry, brick);
    }
    barrier();
    if (lane == 0) {
        WritableUnits(frame.pool).units[frame.look.drawn_entries + job.entry] =
            (job.low & JOB_RETIRES) != 0 ? entry
                                         : uvec4(cells[0], cells[1], POINTER | job.slots, entry.w);
    }
}
