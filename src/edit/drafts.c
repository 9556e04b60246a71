// The bricks that an op is going to replace.
#include "edit/drafts.h"

#include "base/error.h"
#include "edit/patch.h"

#include <stdlib.h>

enum { SLAB_BYTES = 64 << 10, KEPT_SLABS = 16, KEPT_CHUNKS = 32 };

void karst_drafts_init(karst_drafts *drafts, karst_heap *heap) {
    *drafts = (karst_drafts){.slabs.slab_size = SLAB_BYTES};
    karst_map_init(&drafts->by_place, heap, sizeof(karst_draft *));
}

static void forget(karst_drafts *drafts, size_t kept_chunks, size_t kept_slabs) {
    karst_heap *heap = drafts->by_place.heap;
    while (drafts->chunks.count > kept_chunks) {
        karst_release(heap, drafts->chunks.items[--drafts->chunks.count], sizeof(karst_draft));
    }
    karst_slabs_clear(heap, &drafts->slabs, kept_slabs);
    karst_map_clear(&drafts->by_place);
}

void karst_drafts_clear(karst_drafts *drafts) {
    forget(drafts, KEPT_CHUNKS, KEPT_SLABS);
}

void karst_drafts_release(karst_drafts *drafts) {
    forget(drafts, 0, 0);
    ARRAY_RELEASE(drafts->by_place.heap, &drafts->chunks);
    karst_map_release(&drafts->by_place);
}

karst_result karst_drafts_open(karst_drafts *drafts, karst_int3 at, const karst_chunk *base,
                               karst_draft **draft) {
    karst_heap *heap = drafts->by_place.heap;
    karst_chunk_key key = chunk_key(at, 0);
    karst_draft **known = karst_map_find(&drafts->by_place, &key);
    if (known) {
        *draft = *known;
        return KARST_OK;
    }
    size_t used = drafts->by_place.count;
    TRY(karst_map_reserve(&drafts->by_place, 1));
    if (used == drafts->chunks.count) {
        TRY(ARRAY_RESERVE(heap, &drafts->chunks, used + 1));
        drafts->chunks.items[used] = karst_allocate(heap, sizeof(karst_draft));
        TRY(drafts->chunks.items[used] ? KARST_OK : FAIL_MEMORY());
        drafts->chunks.count++;
    }
    karst_draft *made = *draft = drafts->chunks.items[used];
    made->at = at;
    made->base = base;
    made->written = mask_all(false);
    *(karst_draft **)karst_map_put(&drafts->by_place, &key) = made;
    return KARST_OK;
}

karst_result karst_drafts_put(karst_drafts *drafts, karst_draft *draft, uint32_t index,
                              karst_brick brick) {
    if (brick.data) {
        size_t size = brick_bytes(brick);
        void *copy;
        TRY(slabs_cut(drafts->by_place.heap, &drafts->slabs, size, &copy));
        brick.data = memcpy(copy, brick.data, size);
    }
    draft->bricks[index] = brick;
    mask_set(&draft->written, index);
    return KARST_OK;
}

static int compare_drafts(const void *first, const void *second) {
    return compare_chunk_keys(chunk_key((*(karst_draft *const *)first)->at, 0),
                              chunk_key((*(karst_draft *const *)second)->at, 0));
}

karst_result karst_drafts_stage(karst_drafts *drafts, karst_editor *editor) {
    if (drafts->by_place.count > 1) {
        qsort(drafts->chunks.items, drafts->by_place.count, sizeof(karst_draft *), compare_drafts);
    }
    for (size_t i = 0; i < drafts->by_place.count; i++) {
        const karst_draft *draft = drafts->chunks.items[i];
        if (mask_is_empty(&draft->written)) {
            continue;
        }
        TRY(karst_editor_open(editor, draft->at));
        FOR_EACH_BIT (index, &draft->written) {
            karst_editor_put(editor, index, draft->bricks[index]);
        }
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}
