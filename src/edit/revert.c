// Staging patches, and taking ops back. A reversal goes chunk by chunk and brick by brick, and runs
// each brick back through all the ops that changed it, so a whole stroke becomes one op.
#include "edit/revert.h"

#include "edit/ruler.h"

#include <inttypes.h>
#include <stdlib.h>

// One op, with the bytes of its record and its image.
typedef struct karst_step {
    struct karst_step *newer;
    size_t size;
    bool follows_shape;
    karst_op op;
    uint8_t bytes[];
} step;

// What one op did to one chunk.
typedef struct karst_change_of_chunk {
    const step *step;
    size_t age; // 0 for the newest op.
    karst_piece before;
    karst_reader after;
} change;

// A brick voxel by voxel: its materials, and then each channel.
typedef struct dense_brick {
    uint16_t planes[1 + CHANNEL_COUNT][BRICK_VOXELS];
} dense_brick;

typedef struct workshop {
    karst_editor *editor;
    const karst_id_map *map;
    karst_brick_parts parts;
    karst_brick_room before, after, result;
    dense_brick dense[3];
} workshop;

static karst_result create_workshop(karst_editor *editor, const karst_id_map *map,
                                    workshop **shop) {
    *shop = karst_allocate(editor->store->heap, sizeof **shop);
    if (!*shop) {
        return FAIL_MEMORY();
    }
    (*shop)->editor = editor;
    (*shop)->map = map;
    return KARST_OK;
}

static karst_result note_if_missing(const karst_store *store, karst_chunk_key key,
                                    karst_missing *missing) {
    if (!box_covers(store->bounds, chunk_key_voxels(key))) {
        return FAIL(KARST_ERROR_FORMAT, "the log names a chunk outside the world");
    }
    if (!store_find(store, key)) {
        TRY(ARRAY_APPEND(store->heap, missing, key));
    }
    return KARST_OK;
}

static karst_result check_read(const karst_reader *bricks) {
    return reader_is_done(bricks) ? KARST_OK
                                  : FAIL(KARST_ERROR_FORMAT, "the log holds malformed bricks");
}

// Patches -----------------------------------------------------------------------------------------

static karst_result stage_pieces(workshop *shop, karst_reader pieces) {
    karst_piece piece;
    while (karst_take_piece(&pieces, &piece)) {
        TRY(karst_editor_open(shop->editor, chunk_key_place(piece.key)));
        FOR_EACH_BIT (index, &piece.bricks) {
            karst_editor_put(shop->editor, index,
                             karst_take_brick(&piece.coded, shop->map, &shop->parts, &shop->after));
        }
        TRY(check_read(&piece.coded));
        TRY(karst_editor_close(shop->editor));
    }
    return KARST_OK;
}

karst_result karst_stage_patch(karst_editor *editor, karst_reader pieces, const karst_id_map *map,
                               karst_missing *missing) {
    karst_piece piece;
    for (karst_reader rest = pieces; karst_take_piece(&rest, &piece);) {
        TRY(note_if_missing(editor->store, piece.key, missing));
    }
    if (missing->count != 0) {
        return karst_fail_not_loaded(missing->items[0]);
    }
    workshop *shop;
    TRY(create_workshop(editor, map, &shop));
    karst_result result = stage_pieces(shop, pieces);
    karst_release(editor->store->heap, shop, sizeof *shop);
    return result;
}

// Gathering ops -----------------------------------------------------------------------------------

static karst_result add_changes(karst_reversal *reversal, karst_heap *heap, karst_image image) {
    change next = {.step = reversal->steps, .age = reversal->step_count++};
    while (karst_take_piece(&image.before, &next.before)) {
        karst_piece after = {0};
        karst_take_piece(&image.after, &after);
        next.after = after.coded;
        TRY(ARRAY_APPEND(heap, &reversal->changes, next));
    }
    return KARST_OK;
}

karst_result karst_reversal_add(karst_reversal *reversal, karst_heap *heap, karst_reader record,
                                karst_reader image_bytes, const karst_id_map *map,
                                karst_entry *entry, karst_image *image) {
    size_t size = sizeof(step) + record.left + image_bytes.left;
    step *added = karst_allocate(heap, size);
    if (!added) {
        return FAIL_MEMORY();
    }
    *added = (step){.newer = reversal->steps, .size = size};
    reversal->steps = added;
    uint8_t *image_copy = put_bytes(added->bytes, record.next, record.left);
    put_bytes(image_copy, image_bytes.next, image_bytes.left);
    TRY(karst_record_decode(reader_of(added->bytes, record.left), map, entry));
    if (entry->kind == KARST_RECORD_MATERIAL) {
        return FAIL(KARST_ERROR_ARGUMENT, "op %" PRIu64 " set a material, and changed no voxel",
                    entry->sequence);
    }
    TRY(karst_image_decode(reader_of(image_copy, image_bytes.left), entry, image));
    if (image->is_missing) {
        return FAIL(KARST_ERROR_LIMIT, "op %" PRIu64 " was too large to keep an undo image of",
                    entry->sequence);
    }
    added->follows_shape = image->follows_shape;
    added->op = entry->op;
    return add_changes(reversal, heap, *image);
}

void karst_reversal_release(karst_reversal *reversal, karst_heap *heap) {
    while (reversal->steps) {
        step *oldest = reversal->steps;
        reversal->steps = oldest->newer;
        karst_release(heap, oldest, oldest->size);
    }
    ARRAY_RELEASE(heap, &reversal->changes);
    reversal->step_count = 0;
}

// Taking bricks back ------------------------------------------------------------------------------

// Gives the voxels of a brick that a sphere, box or capsule holds, and merges its skin into the
// brick's distances if the world keeps them.
static karst_mask measure_again(const karst_editor *editor, const karst_op *op, karst_int3 corner,
                                int8_t *distances) {
    karst_ruler ruler;
    karst_ruler_init(&ruler, op, karst_op_halo(op, editor->store->is_smooth), editor->simd);
    karst_mask inside = {{0}};
    int8_t skin[BRICK_VOXELS];
    if (!box_is_empty(box_intersection(ruler.outer.bounds, box_cube(corner, KARST_BRICK_SIZE))) &&
        karst_ruler_measure(&ruler, corner, &inside, skin) && ruler.reach != 0) {
        merge_skin(op, skin, distances);
    }
    return inside;
}

// What an op that met no resistance made of a brick with no channel but the distance.
static karst_brick follow_shape(workshop *shop, const karst_op *op, karst_brick before,
                                karst_int3 corner) {
    bool is_smooth = shop->editor->store->is_smooth;
    int8_t distances[BRICK_VOXELS];
    if (is_smooth) {
        karst_brick_read_channel(before, KARST_CHANNEL_DISTANCE, distances);
    }
    karst_mask written = measure_again(shop->editor, op, corner, distances);
    karst_mask solid = brick_solid(before);
    if (op->mode != KARST_REPLACE) {
        written =
            op->mode == KARST_FILL ? mask_without(&written, &solid) : mask_and(&written, &solid);
    }
    karst_layer *layers = shop->parts.layers;
    size_t count = 0;
    for (uint32_t layer = 0; layer < brick_layer_count(before); layer++) {
        karst_mask voxels = brick_layer_voxels(before, layer);
        layers[count] =
            (karst_layer){mask_without(&voxels, &written), brick_layer_material(before, layer)};
        count += !mask_is_empty(&layers[count].voxels);
    }
    if (op->mode != KARST_CARVE && !mask_is_empty(&written)) {
        karst_layer *layer = karst_layer_for(layers, &count, op->material);
        layer->voxels = mask_or(&layer->voxels, &written);
    }
    if (is_smooth) {
        solid =
            op->mode == KARST_CARVE ? mask_without(&solid, &written) : mask_or(&solid, &written);
        karst_distances_settle(distances, &solid, SIGNS_EXACT);
    }
    const void *channels[CHANNEL_COUNT] = {is_smooth ? distances : NULL};
    return karst_brick_encode(layers, count, channels, shop->after.bytes);
}

static void spread(karst_brick brick, dense_brick *dense) {
    karst_brick_read(brick, dense->planes[0]);
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        karst_brick_read_channel(brick, channel, dense->planes[1 + channel]);
    }
}

static bool same_voxel(const dense_brick *a, const dense_brick *b, uint32_t voxel) {
    bool same = a->planes[0][voxel] == b->planes[0][voxel];
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        same &= channel_get(channel, a->planes[1 + channel], voxel) ==
                channel_get(channel, b->planes[1 + channel], voxel);
    }
    return same;
}

static void copy_voxel(dense_brick *to, const dense_brick *from, uint32_t voxel) {
    to->planes[0][voxel] = from->planes[0][voxel];
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channel_set(channel, to->planes[1 + channel], voxel,
                    channel_get(channel, from->planes[1 + channel], voxel));
    }
}

// Takes one op back in a brick. A voxel that is in conflict stays so for all older ops.
static karst_brick take_back(workshop *shop, karst_brick now, karst_brick before, karst_brick after,
                             karst_mask *conflicts) {
    if (mask_is_empty(conflicts) && karst_brick_equal(now, after)) {
        put_bytes(shop->result.bytes, before.data, brick_bytes(before));
        return before.data ? (karst_brick){(const void *)shop->result.bytes, KARST_AIR} : before;
    }
    dense_brick *result = &shop->dense[0];
    dense_brick *old = &shop->dense[1];
    dense_brick *written = &shop->dense[2];
    spread(now, result);
    spread(before, old);
    spread(after, written);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        if (mask_get(conflicts, voxel) || same_voxel(old, written, voxel)) {
            continue;
        }
        if (same_voxel(result, written, voxel)) {
            copy_voxel(result, old, voxel);
        } else {
            mask_set(conflicts, voxel);
        }
    }
    const void *channels[CHANNEL_COUNT];
    for (uint32_t channel = 0; channel < CHANNEL_COUNT; channel++) {
        channels[channel] = result->planes[1 + channel];
    }
    size_t count = karst_brick_split(result->planes[0], shop->parts.layers);
    return karst_brick_encode(shop->parts.layers, count, channels, shop->result.bytes);
}

static void revert_brick(workshop *shop, change *changes, size_t count, uint32_t index) {
    karst_int3 corner = int3_add(chunk_key_voxels(changes->before.key).min,
                                 int3_scale(place_at(index), KARST_BRICK_SIZE));
    karst_brick brick = chunk_brick(shop->editor->before, index);
    karst_mask conflicts = {{0}};
    for (change *next = changes; next < changes + count; next++) {
        if (!mask_get(&next->before.bricks, index)) {
            continue;
        }
        karst_brick before =
            karst_take_brick(&next->before.coded, shop->map, &shop->parts, &shop->before);
        karst_brick after =
            next->step->follows_shape
                ? follow_shape(shop, &next->step->op, before, corner)
                : karst_take_brick(&next->after, shop->map, &shop->parts, &shop->after);
        brick = take_back(shop, brick, before, after, &conflicts);
    }
    shop->editor->report->conflicts += mask_count(&conflicts);
    karst_editor_put(shop->editor, index, brick);
}

static karst_result revert_chunk(workshop *shop, change *changes, size_t count) {
    karst_mask bricks = {{0}};
    for (size_t i = 0; i < count; i++) {
        bricks = mask_or(&bricks, &changes[i].before.bricks);
    }
    TRY(karst_editor_open(shop->editor, chunk_key_place(changes->before.key)));
    FOR_EACH_BIT (index, &bricks) {
        revert_brick(shop, changes, count, index);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(check_read(&changes[i].before.coded));
        TRY(check_read(&changes[i].after));
    }
    return karst_editor_close(shop->editor);
}

static int compare_changes(const void *first, const void *second) {
    const change *a = first;
    const change *b = second;
    int order = compare_chunk_keys(a->before.key, b->before.key);
    return order != 0 ? order : COMPARE(a->age, b->age);
}

// The end of the sorted changes that share the chunk of the one at `start`.
static size_t end_of_chunk(const change *changes, size_t count, size_t start) {
    size_t end = start + 1;
    while (end < count &&
           compare_chunk_keys(changes[start].before.key, changes[end].before.key) == 0) {
        end++;
    }
    return end;
}

karst_result karst_stage_reversal(karst_editor *editor, karst_reversal *reversal,
                                  const karst_id_map *map, karst_missing *missing) {
    change *changes = reversal->changes.items;
    size_t count = reversal->changes.count;
    if (count == 0) {
        return KARST_OK;
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    for (size_t i = 0; i < count; i = end_of_chunk(changes, count, i)) {
        TRY(note_if_missing(editor->store, changes[i].before.key, missing));
    }
    if (missing->count != 0) {
        return karst_fail_not_loaded(missing->items[0]);
    }
    workshop *shop;
    TRY(create_workshop(editor, map, &shop));
    karst_result result = KARST_OK;
    for (size_t start = 0, end; result == KARST_OK && start < count; start = end) {
        end = end_of_chunk(changes, count, start);
        result = revert_chunk(shop, changes + start, end - start);
    }
    karst_release(editor->store->heap, shop, sizeof *shop);
    return result;
}
