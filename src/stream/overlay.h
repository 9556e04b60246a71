// Showing edits in a far chunk, from the summaries that the archive keeps of edited chunks.
#ifndef KARST_STREAM_OVERLAY_H
#define KARST_STREAM_OVERLAY_H

#include "save/archive.h"

// Replaces `chunk`, whose level is at least 3, by one with the edits under it. On failure it is
// released, and set to NULL.
karst_result karst_overlay_edits(karst_archive *archive, karst_chunk_key key, bool is_smooth,
                                 karst_writer *writer, karst_chunk **chunk);

#endif
