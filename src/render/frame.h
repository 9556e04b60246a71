// From a frame's options to the constants that its shaders read.
#ifndef KARST_RENDER_FRAME_H
#define KARST_RENDER_FRAME_H

#include "render/mirror.h"

static inline karst_int3 camera_voxel(const karst_camera *camera) {
    return (karst_int3){(int32_t)(camera->eye.x >> KARST_FIXED_BITS),
                        (int32_t)(camera->eye.y >> KARST_FIXED_BITS),
                        (int32_t)(camera->eye.z >> KARST_FIXED_BITS)};
}

// All but the buffers' addresses and what follows from earlier frames. The mirror has been updated.
frame_constants karst_frame_constants(const karst_frame_desc *desc, const karst_mirror *mirror,
                                      float voxel_metres);

#endif
