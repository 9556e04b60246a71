// What the programs that make lattices share: their jobs, and the places that lattices can take.
#include "lattice.glsl"

ARGUMENTS(contour_arguments);

layout(buffer_reference, std430, buffer_reference_align = 16) restrict readonly buffer Jobs {
    contour_job jobs[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Tasks {
    uint count;
    uint rows, layers; // The rest of the dispatch's size.
    uint bricks[];     // A job times CHUNK_BRICKS, plus a brick of its chunk.
};
// One program only adds to it, and another only takes, so a counter is all the lock that it needs.
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer Spares {
    int count;
    uint slots[];
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer WritableWords {
    uint words[];
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer WritableUnits {
    uvec4 units[];
};

void give_back(uint slot) {
    Spares spares = Spares(arguments.spares);
    spares.slots[atomicAdd(spares.count, 1)] = slot;
}

// A slot for a lattice, or 0 if there is no more room.
uint take_spare() {
    Spares spares = Spares(arguments.spares);
    int count = atomicAdd(spares.count, -1);
    if (count <= 0) {
        atomicAdd(spares.count, 1);
        return 0;
    }
    return spares.slots[count - 1];
}

ivec3 brick_place(uint brick) {
    return ivec3(brick) >> ivec3(0, 3, 6) & 7;
}

// The bit of the chunk's cells that covers a brick.
uint cell_of_brick(uint brick) {
    return index_of_4(place_of(uvec3(brick_place(brick))), 1);
}

const uint MIDDLE_BRICK = 13;

// From -1 to 1 on each axis, for `nth` up to 27.
ivec3 neighbour_offset(uint nth) {
    return ivec3(nth % 3, nth / 3 % 3, nth / 9) - 1;
}

// The slot of a brick, which is counted from the job's corner and may lie in the next chunk.
uint load_brick(contour_job job, ivec3 brick) {
    ivec3 voxel = job.corner + (brick << BRICK_SHIFT + job.level);
    return load_slot(load_entry(voxel, job.level), place_of(uvec3(brick << BRICK_SHIFT)));
}
