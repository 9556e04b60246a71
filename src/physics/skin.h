// A mesh that owns its buffers, and grows them to whatever it is given to mesh.
#ifndef KARST_PHYSICS_SKIN_H
#define KARST_PHYSICS_SKIN_H

#include "base/heap.h"

#include <karst/quads.h>

// Zero it, and set the first three.
typedef struct karst_skin {
    karst_heap *heap;
    bool is_smooth;
    bool is_for_drawing; // It then has normals and materials. Otherwise it has no T-junctions.
    karst_mesh mesh;
    ARRAY(float) positions, normals;
    ARRAY(karst_material) materials;
    ARRAY(uint32_t) indices;
    ARRAY(uint8_t) scratch;
} karst_skin;

karst_result karst_skin_make(karst_skin *skin, const karst_samples *samples);

// Frees what only the next karst_skin_make() would need.
void karst_skin_trim(karst_skin *skin);
void karst_skin_release(karst_skin *skin);

#endif
