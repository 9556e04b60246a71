// Adds a slab of the pool to the places that lattices can take.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "contour.glsl"

layout(local_size_x = SURVEY_GROUP) in;

void main() {
    uint nth = gl_GlobalInvocationID.x;
    give_back(POINTER | LATTICE | arguments.slab + nth * (LATTICE_BYTES / BRICK_ALIGNMENT));
}
