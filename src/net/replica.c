// Keeping a partial copy of a world exact, and showing predictions over it.
#include "net/replica.h"

#include "edit/stage.h"
#include "voxel/content_hash.h"

#include <stdlib.h>

karst_result karst_replica_create(karst_world *world, karst_replica **replica) {
    karst_heap *heap = &world->heap;
    karst_replica *made = *replica = karst_allocate_zeroed(heap, sizeof *made);
    if (!made) {
        karst_world_destroy(world);
        return FAIL_MEMORY();
    }
    made->world = world;
    made->bench.heap = heap;
    made->bench.bounds = world->store.bounds;
    made->bench.is_smooth = world->store.is_smooth;
    karst_map_init(&made->bench.chunks, heap, sizeof(karst_chunk *));
    karst_map_init(&made->zones, heap, sizeof(uint64_t));
    karst_map_init(&made->variants, heap, sizeof(karst_variant));
    karst_result result = karst_editor_create(&made->bench, &made->editor);
    result = result == KARST_OK ? karst_writer_create(heap, &made->writer) : result;
    if (result != KARST_OK) {
        karst_replica_destroy(made);
        *replica = NULL;
    }
    return result;
}

static karst_chunk_key key_at(const karst_map *map, size_t index) {
    return *(const karst_chunk_key *)map_key_at(map, index);
}

void karst_replica_destroy(karst_replica *replica) {
    if (!replica) {
        return;
    }
    karst_world *world = replica->world;
    for (size_t i = 0; i < replica->variants.count; i++) {
        const karst_variant *variant = map_value_at(&replica->variants, i);
        karst_chunk_release(variant->truth);
        karst_chunk_release(variant->guess);
    }
    karst_map_release(&replica->variants);
    karst_map_release(&replica->zones);
    karst_map_release(&replica->bench.chunks);
    karst_editor_destroy(replica->editor);
    karst_writer_destroy(replica->writer);
    karst_release(&world->heap, replica, sizeof *replica);
    karst_world_destroy(world);
}

// What is held ------------------------------------------------------------------------------------

static void set_awaited(karst_replica *replica, uint64_t *awaited, uint64_t chunks) {
    replica->awaited = replica->awaited - count_bits(*awaited) + count_bits(chunks);
    *awaited = chunks;
}

void karst_replica_set_view(karst_replica *replica, karst_box view) {
    for (size_t i = replica->zones.count; i-- > 0;) {
        karst_chunk_key zone = key_at(&replica->zones, i);
        if (!box_holds(view, chunk_key_place(zone))) {
            set_awaited(replica, map_value_at(&replica->zones, i), 0);
            karst_map_remove(&replica->zones, &zone);
        }
    }
    replica->view = view;
}

// The word of a chunk's zone, or NULL if that has not been sent or the chunk is outside the world.
static uint64_t *awaited_around(const karst_replica *replica, karst_chunk_key chunk) {
    karst_chunk_key zone = zone_over(chunk);
    return box_covers(replica->bench.bounds, chunk_key_voxels(chunk))
               ? karst_map_find(&replica->zones, &zone)
               : NULL;
}

bool karst_replica_holds(const karst_replica *replica, karst_chunk_key chunk) {
    const uint64_t *awaited = awaited_around(replica, chunk);
    return awaited && !(*awaited & bit_in_zone(chunk));
}

void karst_replica_await(karst_replica *replica, karst_chunk_key chunk) {
    uint64_t *awaited = awaited_around(replica, chunk);
    if (awaited) {
        set_awaited(replica, awaited, *awaited | bit_in_zone(chunk));
    }
}

// Variants ----------------------------------------------------------------------------------------

// Gives a chunk as the server's ops have left it, with one reference for the caller.
static karst_result peek_truth(karst_replica *replica, karst_chunk_key key, karst_chunk **chunk) {
    const karst_variant *variant = karst_map_find(&replica->variants, &key);
    if (variant) {
        *chunk = karst_chunk_retain(variant->truth);
        return KARST_OK;
    }
    return karst_world_peek(replica->world, key, replica->writer, chunk);
}

// The variant lasts until another is added.
static karst_result open_variant(karst_replica *replica, karst_chunk_key key,
                                 karst_variant **variant) {
    karst_chunk *truth;
    TRY(karst_map_reserve(&replica->variants, 1));
    TRY(peek_truth(replica, key, &truth));
    *variant = karst_map_put(&replica->variants, &key);
    karst_chunk_release((*variant)->truth);
    (*variant)->truth = truth;
    replica->is_unshown = true;
    return KARST_OK;
}

// Takes the chunk's reference, whether or not this works.
static karst_result set_truth(karst_replica *replica, karst_chunk_key key, karst_chunk *chunk) {
    karst_variant *variant = karst_map_put(&replica->variants, &key);
    karst_chunk_release(variant ? variant->truth : chunk);
    if (!variant) {
        return FAIL_MEMORY();
    }
    variant->truth = chunk;
    variant->is_unshown = replica->is_unshown = true;
    return KARST_OK;
}

// The bench shares the world's material table, which only this thread changes.
static karst_id_map borrow_materials(karst_replica *replica) {
    const karst_materials *materials = &replica->world->store.materials;
    karst_materials *own = &replica->bench.materials;
    if (own->revision != materials->revision || own->count != materials->count) {
        *own = *materials;
    }
    return (karst_id_map){.count = own->count};
}

// A chunk that is not held is stood in for by one in which the op has nothing to do.
static karst_result lay_out(karst_replica *replica, const karst_op *op, bool is_guess,
                            const karst_chunk *stand_in) {
    karst_op footprint = karst_op_footprint(op, replica->bench.is_smooth);
    karst_stencil stencil;
    karst_stencil_init(&stencil, &footprint, SIMD_NONE);
    karst_box chunks = store_chunks_in(&replica->bench, stencil.bounds);
    karst_map_clear(&replica->bench.chunks);
    TRY(karst_map_reserve(&replica->bench.chunks, (size_t)box_volume(chunks)));
    FOR_EACH_IN_BOX (at, chunks) {
        karst_chunk_key key = chunk_key(at, 0);
        const karst_chunk *chunk = stand_in;
        if (karst_replica_holds(replica, key) && stencil_touches_chunk(&stencil, at)) {
            karst_variant *variant;
            TRY(open_variant(replica, key, &variant));
            chunk = is_guess && variant->guess ? variant->guess : variant->truth;
        }
        *(const karst_chunk **)karst_map_put(&replica->bench.chunks, &key) = chunk;
    }
    return KARST_OK;
}

static karst_result stage(karst_replica *replica, const karst_op *op, bool is_guess,
                          const karst_chunk *stand_in) {
    karst_editor *editor = replica->editor;
    borrow_materials(replica);
    TRY(karst_editor_begin(editor, NULL, op->power));
    TRY(lay_out(replica, op, is_guess, stand_in));
    TRY(karst_stage_shape(editor, op));
    for (size_t i = 0; i < editor->swaps.count; i++) {
        karst_swap *swap = &editor->swaps.items[i];
        if (karst_replica_holds(replica, swap->key)) {
            karst_variant *variant = karst_map_find(&replica->variants, &swap->key);
            karst_chunk **slot = is_guess ? &variant->guess : &variant->truth, *former = *slot;
            *slot = swap->chunk;
            swap->chunk = former;
            variant->is_unshown = true;
        }
    }
    return KARST_OK;
}

static karst_result apply_to_variants(karst_replica *replica, const karst_op *op, bool is_guess) {
    karst_chunk *stand_in = karst_chunk_uniform(replica->bench.heap, op->material);
    if (!stand_in) {
        return FAIL_MEMORY();
    }
    karst_result result = karst_editor_end(replica->editor, stage(replica, op, is_guess, stand_in));
    karst_chunk_release(stand_in);
    return result;
}

// From the server ---------------------------------------------------------------------------------

karst_result karst_replica_take_shape(karst_replica *replica, const karst_op *op) {
    return apply_to_variants(replica, op, false);
}

static karst_result stage_bricks(karst_replica *replica, karst_chunk_key key,
                                 const karst_mask *bricks, karst_reader coded) {
    karst_editor *editor = replica->editor;
    karst_id_map map = borrow_materials(replica);
    karst_variant *variant;
    TRY(karst_editor_begin(editor, NULL, POWER_TO_UNDO));
    TRY(open_variant(replica, key, &variant));
    karst_map_clear(&replica->bench.chunks);
    TRY(karst_map_reserve(&replica->bench.chunks, 1));
    *(karst_chunk **)karst_map_put(&replica->bench.chunks, &key) = variant->truth;
    TRY(karst_editor_open(editor, chunk_key_place(key)));
    FOR_EACH_BIT (index, bricks) {
        karst_editor_put(editor, index,
                         karst_take_brick(&coded, &map, &replica->parts, &replica->room));
    }
    if (!reader_is_done(&coded)) {
        return FAIL(KARST_ERROR_FORMAT, "some bricks are malformed");
    }
    TRY(karst_editor_close(editor));
    return editor->swaps.count != 0
               ? set_truth(replica, key, karst_chunk_retain(editor->swaps.items[0].chunk))
               : KARST_OK;
}

karst_result karst_replica_take_patch(karst_replica *replica, karst_chunk_key key,
                                      const karst_mask *bricks, karst_reader coded) {
    return karst_replica_holds(replica, key)
               ? karst_editor_end(replica->editor, stage_bricks(replica, key, bricks, coded))
               : KARST_OK;
}

karst_result karst_replica_take_chunk(karst_replica *replica, karst_chunk_key key,
                                      karst_reader coded) {
    const karst_mask all = mask_all(true);
    uint64_t *awaited = awaited_around(replica, key);
    if (awaited) {
        TRY(karst_editor_end(replica->editor, stage_bricks(replica, key, &all, coded)));
        set_awaited(replica, awaited, *awaited & ~bit_in_zone(key));
    }
    return KARST_OK;
}

static bool may_be_edited(const karst_replica *replica, karst_chunk_key key) {
    return karst_map_find(&replica->variants, &key) ||
           karst_archive_has_any(replica->world->archive, key);
}

// The hash is worked out from the voxels, so it finds damage that no op has done.
static karst_result differs_from(karst_replica *replica, karst_chunk_key key, uint64_t hash,
                                 bool *differs) {
    karst_chunk *chunk;
    TRY(peek_truth(replica, key, &chunk));
    *differs =
        karst_chunk_hash(&replica->world->store.materials, chunk, chunk_key_place(key)) != hash;
    karst_chunk_release(chunk);
    return KARST_OK;
}

static karst_result restore(karst_replica *replica, karst_chunk_key key, bool *differs) {
    karst_chunk *chunk;
    TRY(peek_truth(replica, key, &chunk));
    *differs = chunk->drift != 0;
    karst_chunk_release(chunk);
    if (!*differs) {
        return KARST_OK;
    }
    TRY(karst_source_make(&replica->world->source, key, replica->writer, &chunk));
    return set_truth(replica, key, chunk);
}

karst_result karst_replica_compare(karst_replica *replica, karst_chunk_key zone, uint64_t edited,
                                   const uint64_t hashes[ZONE_CHUNKS], karst_findings *findings) {
    *findings = (karst_findings){0};
    bool is_audit = karst_map_find(&replica->zones, &zone) != NULL;
    uint64_t *awaited = karst_map_put(&replica->zones, &zone);
    if (!awaited) {
        return FAIL_MEMORY();
    }
    bool has_edits = replica->variants.count != 0 || may_be_edited(replica, zone);
    for (uint64_t rest = has_edits ? UINT64_MAX : edited; rest != 0; rest &= rest - 1) {
        karst_chunk_key key = chunk_in_zone(zone, lowest_bit(rest));
        uint64_t bit = bit_in_zone(key);
        if (!karst_replica_holds(replica, key)) {
            continue;
        }
        bool is_known = has_edits && may_be_edited(replica, key), differs = edited & bit;
        if ((edited & bit) && (is_known || is_audit)) {
            TRY(differs_from(replica, key, hashes[index_in_zone(key)], &differs));
        } else if (is_known) {
            TRY(restore(replica, key, &differs));
        }
        findings->wanted |= differs ? edited & bit : 0;
        findings->wrong |= differs && is_audit ? bit : 0;
    }
    set_awaited(replica, awaited, *awaited | findings->wanted);
    return KARST_OK;
}

// To the world ------------------------------------------------------------------------------------

static karst_result guess_again(karst_replica *replica, const karst_predictions *predictions) {
    for (size_t i = 0; i < replica->variants.count; i++) {
        karst_variant *variant = map_value_at(&replica->variants, i);
        variant->is_unshown |= variant->guess != NULL;
        karst_chunk_release(variant->guess);
        variant->guess = NULL;
    }
    for (size_t i = 0; i < predictions->count; i++) {
        const karst_prediction *prediction = &predictions->items[i];
        // One that the world would not take is the server's to refuse.
        if (prediction->is_shown &&
            apply_to_variants(replica, &prediction->op, true) == KARST_ERROR_MEMORY) {
            return FAIL_MEMORY();
        }
    }
    return KARST_OK;
}

static karst_result commit_variants(karst_replica *replica, const karst_claims *keys) {
    karst_editor *editor = replica->world->editor;
    TRY(karst_editor_begin(editor, NULL, POWER_TO_UNDO));
    for (size_t i = 0; i < keys->count; i++) {
        const karst_variant *variant = karst_map_find(&replica->variants, &keys->items[i]);
        const karst_chunk *chunk = variant->guess ? variant->guess : variant->truth;
        TRY(karst_editor_open(editor, chunk_key_place(keys->items[i])));
        for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
            karst_editor_put(editor, index, chunk_brick(chunk, index));
        }
        TRY(karst_editor_close(editor));
    }
    karst_entry entry = {.kind = KARST_RECORD_WRITE};
    return editor->swaps.count != 0 ? karst_world_commit(replica->world, &entry) : KARST_OK;
}

static int compare_keys(const void *first, const void *second) {
    return compare_chunk_keys(*(const karst_chunk_key *)first, *(const karst_chunk_key *)second);
}

static karst_result show_variants(karst_replica *replica, karst_claims *keys,
                                  karst_claims *claims) {
    karst_world *world = replica->world;
    TRY(ARRAY_RESERVE(&world->heap, keys, replica->variants.count));
    for (size_t i = 0; i < replica->variants.count; i++) {
        if (((const karst_variant *)map_value_at(&replica->variants, i))->is_unshown) {
            keys->items[keys->count++] = key_at(&replica->variants, i);
        }
    }
    if (keys->count == 0) {
        return KARST_OK;
    }
    qsort(keys->items, keys->count, sizeof *keys->items, compare_keys);
    TRY(karst_world_claim(world, claims, keys->items, keys->count));
    karst_mutex_lock(&world->store.turn);
    karst_result result = karst_editor_end(world->editor, commit_variants(replica, keys));
    karst_mutex_unlock(&world->store.turn);
    return result;
}

karst_result karst_replica_show(karst_replica *replica, const karst_predictions *predictions) {
    karst_writer_ease(replica->writer);
    karst_editor_ease(replica->editor);
    if (!replica->is_unshown) {
        return KARST_OK;
    }
    TRY(guess_again(replica, predictions));
    karst_claims keys = {0}, claims = {0};
    karst_result result = show_variants(replica, &keys, &claims);
    ARRAY_RELEASE(&replica->world->heap, &keys);
    karst_world_unclaim(replica->world, &claims);
    TRY(catch_up(replica->world, result));
    // Where nothing is predicted, the world now has the truth.
    for (size_t i = replica->variants.count; i-- > 0;) {
        karst_variant *variant = map_value_at(&replica->variants, i);
        variant->is_unshown = false;
        if (!variant->guess) {
            karst_chunk_key key = key_at(&replica->variants, i);
            karst_chunk_release(variant->truth);
            karst_map_remove(&replica->variants, &key);
        }
    }
    replica->is_unshown = false;
    return KARST_OK;
}
