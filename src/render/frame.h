// From a frame's options to the constants that its shaders read.
#ifndef KARST_RENDER_FRAME_H
#define KARST_RENDER_FRAME_H

#include "render/mirror.h"

// Reads a caller's options into whole ones, and checks them. Only a window may have no pixels.
karst_result karst_frame_read(const karst_frame_desc *theirs, bool windowed,
                              karst_frame_desc *desc);

static inline karst_int3 camera_voxel(const karst_camera *camera) {
    return (karst_int3){(int32_t)(camera->eye.x >> KARST_FIXED_BITS),
                        (int32_t)(camera->eye.y >> KARST_FIXED_BITS),
                        (int32_t)(camera->eye.z >> KARST_FIXED_BITS)};
}

// All but the addresses of the passes' own buffers. The mirror has been updated for this camera.
frame_constants karst_frame_constants(const karst_frame_desc *desc, const karst_mirror *mirror,
                                      float voxel_metres);

#endif
