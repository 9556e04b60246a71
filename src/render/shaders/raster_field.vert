// A vertex of a GPU mesh that is drawn indirectly.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster_vertex.glsl"
#include "raster_field.glsl"

void main() {
    Placed placed = place_field_vertex(gl_VertexIndex);
    emit(arguments.lens, placed.position, placed.normal, placed.material, pack_sort(KIND_OBJECT, 0),
         placed.tint, WHOLLY_SHOWN);
}
