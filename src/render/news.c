// What the mirror notes for the lighting as it changes.
#include "render/news.h"

#include <string.h>

void karst_news_of_chunk(mirror_news *news, karst_chunk_key key) {
    static const karst_int3 steps[] = {{0, 0, 0}, {-1, 0, 0}, {1, 0, 0}, {0, -1, 0},
                                       {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};
    if (key.level > 0 || !box_holds(news->watched, chunk_key_place(key))) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        karst_int3 at = int3_add(chunk_key_place(key), steps[i]);
        int32_t slot = EMITTER_SLOT(at.x, at.y, at.z);
        news->slots[slot / 64] |= (uint64_t)1 << slot % 64;
    }
}

void karst_news_of_edit(mirror_news *news, karst_chunk_key key, karst_box bricks) {
    if (key.level == 0) {
        karst_int3 corner = int3_scale(chunk_key_place(key), KARST_CHUNK_SIZE);
        news->edited =
            box_union(news->edited, box_move(box_scale(bricks, KARST_BRICK_SIZE), corner));
    }
}

void karst_news_of_everything(mirror_news *news) {
    memset(news->slots, 0xFF, sizeof news->slots);
    news->edited = box_everywhere();
}
