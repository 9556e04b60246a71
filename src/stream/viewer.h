// A viewer: its shells, one a level, and how urgent it finds a chunk.
#ifndef KARST_STREAM_VIEWER_H
#define KARST_STREAM_VIEWER_H

#include "stream/consumer.h"
#include "stream/shell.h"

#include <karst/stream.h>

// The streamer's lock guards it.
struct karst_viewer {
    karst_link link, desk_link;
    karst_streamer *streamer;
    karst_viewer_desc desc; // Checked; its `facing` is of length 1, or 0.
    karst_viewer_desc wish; // What the next update takes for `desc`. The desk's lock guards it.
    bool is_leaving;        // It has been destroyed, and its shells are emptying.
    karst_shell shells[KARST_MAX_LEVEL + 1];

    // A bit a level: the shells that have begun a pass in this lap, and those that have done their
    // part in it, by ending such a pass or by needing none.
    uint32_t begun, lapped;

    // Where it was when the waiting chunks were last put in order.
    karst_int3 sorted_at;
    float sorted_facing[3];
};

static inline karst_viewer *viewer_at(karst_link *link) {
    return OWNER_OF(link, karst_viewer, link);
}

// Reads a caller's description into a whole one, and checks it.
karst_result karst_viewer_read(const karst_viewer_desc *theirs, karst_viewer_desc *desc);

// How many voxels a level reaches, with the detail and mip radii multiplied by `scale`.
int32_t karst_viewer_reach(const karst_viewer_desc *desc, int32_t level, float scale);

// What the shell of a level should cover, at the same scale.
karst_shell_goal karst_viewer_goal(const karst_viewer *viewer, int32_t level, float scale);

// As karst_urgency.
uint64_t karst_viewer_urgency(const karst_viewer *viewer, karst_chunk_key key);

// Whether the viewer has moved or turned enough, since the last time that this was true, for the
// waiting chunks to be put in a new order.
bool karst_viewer_has_strayed(karst_viewer *viewer);

#endif
