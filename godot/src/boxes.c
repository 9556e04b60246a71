// Sums of coordinates are made in 64 bits, and then clamped.
#include "boxes.h"

#include "engine.h"

#include <string.h>

static int32_t clamped(int64_t coordinate, int64_t limit) {
    return (int32_t)MAX(-limit, MIN(coordinate, limit));
}

karst_int3 kg_voxel_of(karst_point point) {
    const int64_t limit = KARST_COORDINATE_LIMIT + 1;
    return (karst_int3){clamped(point.x >> KARST_FIXED_BITS, limit),
                        clamped(point.y >> KARST_FIXED_BITS, limit),
                        clamped(point.z >> KARST_FIXED_BITS, limit)};
}

static karst_int3 shifted(karst_int3 voxel, int64_t by) {
    const int64_t limit = KARST_COORDINATE_LIMIT;
    return (karst_int3){clamped(voxel.x + by, limit), clamped(voxel.y + by, limit),
                        clamped(voxel.z + by, limit)};
}

static karst_int3 lowest(karst_int3 a, karst_int3 b) {
    return (karst_int3){MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)};
}

static karst_int3 highest(karst_int3 a, karst_int3 b) {
    return (karst_int3){MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)};
}

karst_box kg_box_around(karst_int3 voxel, int32_t margin) {
    return (karst_box){shifted(voxel, -margin), shifted(voxel, margin + 1)};
}

karst_box kg_box_grown(karst_box box, int32_t margin) {
    return (karst_box){shifted(box.min, -margin), shifted(box.max, margin)};
}

karst_box kg_box_union(karst_box a, karst_box b) {
    if (kg_box_is_empty(a) || kg_box_is_empty(b)) {
        return kg_box_is_empty(a) ? b : a;
    }
    return (karst_box){lowest(a.min, b.min), highest(a.max, b.max)};
}

karst_box kg_box_intersection(karst_box a, karst_box b) {
    return (karst_box){highest(a.min, b.min), lowest(a.max, b.max)};
}

karst_box kg_box_aligned(karst_box box, int32_t step) {
    karst_int3 low = box.min, high = shifted(box.max, step - 1);
    return (karst_box){{low.x & -step, low.y & -step, low.z & -step},
                       {high.x & -step, high.y & -step, high.z & -step}};
}

karst_box kg_chunk_box(karst_chunk_key chunk) {
    karst_int3 first = {chunk.x * KARST_CHUNK_SIZE, chunk.y * KARST_CHUNK_SIZE,
                        chunk.z * KARST_CHUNK_SIZE};
    return (karst_box){first, shifted(first, KARST_CHUNK_SIZE)};
}

bool kg_box_is_empty(karst_box box) {
    return box.min.x >= box.max.x || box.min.y >= box.max.y || box.min.z >= box.max.z;
}

bool kg_box_covers(karst_box outer, karst_box inner) {
    karst_box both = kg_box_intersection(outer, inner);
    return kg_box_is_empty(inner) || memcmp(&both, &inner, sizeof inner) == 0;
}

int64_t kg_box_longest_edge(karst_box box) {
    int64_t x = (int64_t)box.max.x - box.min.x, y = (int64_t)box.max.y - box.min.y;
    return MAX(MAX(x, y), (int64_t)box.max.z - box.min.z);
}
