// The rows in the head of a world file.
#include "save/head.h"

enum { ORIGIN_UNSTABLE = 1, ORIGIN_SMOOTH = 2 };

static karst_result finish_reading(const karst_reader *reader, const char *name) {
    if (!reader_is_done(reader)) {
        return FAIL(KARST_ERROR_FORMAT, "the world's row '%s' is malformed", name);
    }
    return KARST_OK;
}

karst_result karst_origin_encode(karst_heap *heap, karst_bytes *bytes, const karst_origin *origin) {
    uint8_t *out;
    bytes->count = 0;
    TRY(bytes_extend(heap, bytes, sizeof *origin + origin->parameters.left, &out));
    out = put_string(out, origin->generator, strlen(origin->generator));
    out = put_varint(out, origin->version);
    out = put_varint(out, (origin->is_unstable ? ORIGIN_UNSTABLE : 0) |
                              (origin->is_smooth ? ORIGIN_SMOOTH : 0));
    out = put_varint(out, origin->seed);
    out = put_bytes(out, &origin->voxel_size, sizeof origin->voxel_size);
    out = put_bytes(out, &origin->bounds, sizeof origin->bounds);
    bytes_settle(bytes, put_string(out, origin->parameters.next, origin->parameters.left));
    return KARST_OK;
}

karst_result karst_origin_decode(const karst_bytes *bytes, karst_origin *origin) {
    karst_reader reader = reader_of(bytes->items, bytes->count);
    take_text(&reader, origin->generator, sizeof origin->generator);
    for (const char *next = origin->generator; *next != '\0'; next++) {
        reader_expect(&reader, (uint8_t)*next > ' ');
    }
    origin->version = take_bounded(&reader, UINT32_MAX);
    uint32_t flags = take_bounded(&reader, ORIGIN_UNSTABLE | ORIGIN_SMOOTH);
    origin->is_unstable = flags & ORIGIN_UNSTABLE;
    origin->is_smooth = flags & ORIGIN_SMOOTH;
    origin->seed = take_bounded(&reader, UINT32_MAX);
    take_bytes(&reader, &origin->voxel_size, sizeof origin->voxel_size);
    take_bytes(&reader, &origin->bounds, sizeof origin->bounds);
    origin->parameters = take_string(&reader);
    reader_expect(&reader,
                  !box_is_empty(origin->bounds) && box_covers(box_everywhere(), origin->bounds));
    return finish_reading(&reader, HEAD_ORIGIN);
}

karst_result karst_state_encode(karst_heap *heap, karst_bytes *bytes, const karst_state *state) {
    const uint64_t words[] = {state->sequence,    state->tick, state->hash,     state->stacks.undo,
                              state->stacks.redo, state->base, state->base_hash};
    bytes->count = 0;
    return bytes_append(heap, bytes, words, sizeof words);
}

karst_result karst_state_decode(const karst_bytes *bytes, karst_state *state) {
    karst_reader reader = reader_of(bytes->items, bytes->count);
    uint64_t words[7];
    take_bytes(&reader, words, sizeof words);
    *state = (karst_state){words[0], words[1], words[2], {words[3], words[4]}, words[5], words[6]};
    reader_expect(&reader, state->sequence <= INT64_MAX && state->base <= state->sequence &&
                               MAX(state->stacks.undo, state->stacks.redo) <= state->sequence);
    return finish_reading(&reader, HEAD_STATE);
}

karst_result karst_materials_encode(karst_heap *heap, karst_bytes *bytes,
                                    const karst_material_list *materials) {
    uint8_t *out;
    bytes->count = 0;
    TRY(bytes_extend(heap, bytes, materials->count * CODED_MATERIAL_MAX_BYTES, &out));
    for (size_t id = 1; id < materials->count; id++) {
        out = karst_put_material(out, &materials->items[id]);
    }
    bytes_settle(bytes, out);
    return KARST_OK;
}

karst_result karst_materials_decode(karst_heap *heap, const karst_bytes *bytes,
                                    karst_material_list *materials) {
    karst_reader reader = reader_of(bytes->items, bytes->count);
    TRY(ARRAY_RESERVE(heap, materials, 1));
    materials->items[KARST_AIR] = (karst_material_desc){0};
    materials->count = 1;
    while (reader.left != 0 && materials->count < KARST_MAX_MATERIALS) {
        TRY(ARRAY_RESERVE(heap, materials, materials->count + 1));
        karst_take_material(&reader, &materials->items[materials->count++]);
    }
    return finish_reading(&reader, HEAD_MATERIALS);
}

karst_result karst_head_put(karst_row_writer *writer, const char *name,
                            const karst_bytes *content) {
    karst_key key = karst_key_of_name(name);
    TRY(karst_row_put(writer, TABLE_HEAD, &key, reader_of(content->items, content->count)));
    return karst_row_put(writer, TABLE_SPARE_HEAD, &key, reader_of(content->items, content->count));
}

karst_result karst_head_get(karst_heap *heap, karst_storage *storage, karst_table table,
                            const char *name, karst_bytes *content) {
    karst_key key = karst_key_of_name(name);
    bool found;
    karst_result result = karst_row_get(heap, storage, table, &key, content, &found);
    if (result == KARST_ERROR_FORMAT || (result == KARST_OK && !found)) {
        return FAIL(KARST_ERROR_FORMAT, "the row '%s' in the table '%s' is damaged: %s", name,
                    table_name(table), result == KARST_OK ? "it is missing" : karst_last_error());
    }
    return result;
}
