// The rooms of a box, by a plain flood from scratch.
#ifndef KARST_TESTS_AIR_PLAIN_ROOMS_H
#define KARST_TESTS_AIR_PLAIN_ROOMS_H

#include "support/worlds.h"
#include "voxel/pieces.h"

typedef struct plain_rooms {
    uint32_t *labels; // For each voxel: its room from 1, or 0.
    uint64_t *volumes;
    bool *at_edge;
    uint32_t count;
} plain_rooms;

static inline plain_rooms flood_plainly(const karst_material *voxels, karst_box box) {
    size_t size = box_volume(box);
    if (size == 0 || size >= UINT32_MAX) {
        abort();
    }
    plain_rooms rooms = {calloc(size, 4), calloc(size + 1, 8), calloc(size + 1, 1), 0};
    karst_int3 *stack = malloc(size * sizeof *stack);
    FOR_EACH_IN_BOX (start, box) {
        size_t count =
            voxels[box_index(box, start)] == KARST_AIR && !rooms.labels[box_index(box, start)];
        rooms.count += (uint32_t)count;
        rooms.labels[box_index(box, start)] += count ? rooms.count : 0;
        for (stack[0] = start; count != 0; rooms.volumes[rooms.count]++) {
            karst_int3 at = stack[--count];
            for (karst_face face = 0; face < (karst_face)FACE_COUNT; face++) {
                karst_int3 next = int3_add(at, karst_face_normal(face));
                if (!box_holds(box, next)) {
                    rooms.at_edge[rooms.count] = true;
                } else if (voxels[box_index(box, next)] == KARST_AIR &&
                           !rooms.labels[box_index(box, next)]) {
                    rooms.labels[box_index(box, next)] = rooms.count;
                    stack[count++] = next;
                }
            }
        }
    }
    free(stack);
    return rooms;
}

static inline void free_rooms(plain_rooms *rooms) {
    free(rooms->labels);
    free(rooms->volumes);
    free(rooms->at_edge);
}

#endif
