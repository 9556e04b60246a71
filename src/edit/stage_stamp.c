// Staging a stamp.
#include "edit/stage.h"

#include "base/error.h"
#include "edit/op.h"

karst_result karst_stamp_check_site(const karst_store *store, const karst_stamp *stamp) {
    TRY(karst_op_check_meets(store, stamp->box));
    karst_box chunks = store_chunks_in(store, stamp->box);
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key key = chunk_key(at, 0);
        if (karst_stamp_touches(stamp, chunk_key_cells(key)) && !store_find(store, key)) {
            return karst_fail_not_loaded(key);
        }
    }
    return KARST_OK;
}

static void stage_brick(karst_editor *editor, const karst_stamp *stamp, karst_int3 at) {
    karst_layer *layers = editor->wanted;
    size_t count = karst_stamp_layers(stamp, at, layers);
    if (!editor->store->is_smooth || (count == 0 && !stamp->prefab->has_distances)) {
        karst_editor_write(editor, place_index(at), layers, count);
        return;
    }
    int8_t distances[BRICK_VOXELS];
    editor_read_ground(editor, place_index(at), distances);
    karst_stamp_blend(stamp, at, layers, count, distances);
    layers[count] = (karst_layer){.material = KARST_AIR};
    karst_editor_reshape(editor, place_index(at), layers, MAX(count, 1), distances);
}

karst_result karst_stage_stamp(karst_editor *editor, const karst_stamp *stamp) {
    karst_box chunks = store_chunks_in(editor->store, stamp->box);
    FOR_EACH_IN_BOX (chunk, chunks) {
        karst_box cells = chunk_key_cells(chunk_key(chunk, 0));
        if (!karst_stamp_touches(stamp, cells)) {
            continue;
        }
        TRY(karst_editor_open(editor, chunk));
        karst_box bricks = bricks_in(chunk, stamp->box);
        FOR_EACH_IN_BOX (at, bricks) {
            stage_brick(editor, stamp, at);
        }
        TRY(karst_editor_close(editor));
    }
    return KARST_OK;
}
