// Making chunks of the coarse levels, with the world's edits in them.
#ifndef KARST_STREAM_COARSE_H
#define KARST_STREAM_COARSE_H

#include "save/archive.h"
#include "stream/residency.h"

enum {
    LAST_REDUCED_LEVEL = 2, // Up to here, a chunk is reduced whole from full detail.
    FIRST_FAR_LEVEL = 3,    // From here on it is generated, and the edits are laid over it.
};

// Makes a chunk of level 1 or above, with one reference for the caller. Hold no lock. It may wait
// for the disk.
karst_result karst_coarse_make(const karst_residency *residency, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk);

#endif
