// Boxes of voxels, which never pass the coordinate limit.
#ifndef KG_BOXES_H
#define KG_BOXES_H

#include <karst/voxel.h>

// A point that is past the limit gives a voxel just past it.
karst_int3 kg_voxel_of(karst_point point);

karst_box kg_box_around(karst_int3 voxel, int32_t margin);
karst_box kg_box_grown(karst_box box, int32_t margin); // Within the limits.
karst_box kg_box_union(karst_box a, karst_box b);
karst_box kg_box_intersection(karst_box a, karst_box b);
karst_box kg_box_aligned(karst_box box, int32_t step); // Outwards, to a power of two.
karst_box kg_chunk_box(karst_chunk_key chunk);
bool kg_box_is_empty(karst_box box);
bool kg_box_covers(karst_box outer, karst_box inner);
int64_t kg_box_longest_edge(karst_box box);

#endif
