// Making chunks of the coarse levels, with the world's edits in them.
#ifndef KARST_STREAM_COARSE_H
#define KARST_STREAM_COARSE_H

#include "save/archive.h"
#include "stream/residency.h"

// From here on a chunk is generated, and the edits are laid over it.
enum { FIRST_FAR_LEVEL = LAST_REDUCED_LEVEL + 1 };

// Makes a chunk of level 1 or above, with one reference for the caller. Hold no lock. It may wait
// for the disk.
karst_result karst_coarse_make(const karst_residency *residency, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk);

#endif
