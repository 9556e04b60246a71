// What the mirror notes for the lighting as it changes. The lighting clears what it has dealt with.
#ifndef KARST_RENDER_NEWS_H
#define KARST_RENDER_NEWS_H

#include "base/box.h"
#include "render/shared.h"
#include "voxel/chunk.h"

typedef struct mirror_news {
    karst_box watched; // The chunks whose changes matter. The lighting sets it.
    // By EMITTER_SLOT: the chunks that changed, or whose neighbours did.
    uint64_t slots[EMITTER_CHUNKS / 64];
    karst_box edited; // Around the voxels that were edited.
} mirror_news;

// A chunk came, went or changed.
void karst_news_of_chunk(mirror_news *news, karst_chunk_key key);

// `bricks` counts from the chunk's corner.
void karst_news_of_edit(mirror_news *news, karst_chunk_key key, karst_box bricks);

void karst_news_of_everything(mirror_news *news);

#endif
