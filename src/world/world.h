// What a world is made of, for this folder and for the libraries above it.
#ifndef KARST_WORLD_WORLD_H
#define KARST_WORLD_WORLD_H

#include "base/jobs.h"
#include "edit/editor.h"
#include "generate/source.h"
#include "stream/residency.h"
#include "voxel/store.h"

#include <karst/world.h>

struct karst_world {
    karst_heap heap;
    karst_store store;
    karst_source source;
    karst_editor *editor; // Used under the store's turn.
    karst_jobs *jobs;
    karst_residency residency;
    float voxel_size;
};

// Chunks of level 0 that one call has claimed. Zero it to start.
typedef ARRAY(karst_chunk_key) karst_claims;

// Fails for a box that is inside out, past the coordinate limits, or too large for one call.
karst_result karst_world_check_region(const karst_world *world, karst_box box);

// Claims more chunks, and brings them into memory. Hold no lock.
karst_result karst_world_claim(karst_world *world, karst_claims *claims,
                               const karst_chunk_key *keys, size_t count);

// The same for the chunks that a sphere, box or capsule touches.
karst_result karst_world_claim_shape(karst_world *world, karst_claims *claims, const karst_op *op);

// Gives the claims up. The chunks stay until they are unloaded, or streaming finds them unwanted.
void karst_world_unclaim(karst_world *world, karst_claims *claims);

#endif
