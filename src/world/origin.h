// Matching a world file with its generator. Untouched chunks are not saved, so any other generator
// would tear the world apart at the edge of each edited chunk.
#ifndef KARST_WORLD_ORIGIN_H
#define KARST_WORLD_ORIGIN_H

#include "generate/source.h"
#include "save/head.h"

#include <karst/world.h>

// Its parameters point into the source.
karst_origin karst_origin_of(const karst_source *source, float voxel_size);

// Completes a description from a file's origin, or refuses it. If the generator is not at hand and
// `stand_in` is not NULL, that is made into one that explains why it can make no chunk.
karst_result karst_origin_adopt(const karst_origin *saved, const char *path,
                                karst_generator *stand_in, karst_world_desc *desc);

// Fails unless the generator that has been opened has the file's bounds and flags.
karst_result karst_origin_check(const karst_origin *saved, const karst_origin *opened,
                                const char *path);

#endif
