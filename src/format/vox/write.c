// From a prefab to a MagicaVoxel file: a model for each tile of 256³ that holds anything, each
// under a transform of its own, all in one group. A first pass sizes the models, so the second can
// stream.
#include "base/file.h"
#include "edit/prefab.h"
#include "format/vox/bytes.h"
#include "format/vox/scene.h"

#include <karst/vox.h>

enum {
    VERSION = 150,
    TILE_SHIFT = 8,
    CHUNK_HEAD_BYTES = 12,
    MODEL_HEAD_BYTES = 2 * CHUNK_HEAD_BYTES + 16,
    NODES_MAX_BYTES = 256, // For one model, or for the root.
};

// In the coordinates of the prefab's chunks.
typedef struct tile {
    karst_box solid;
    uint32_t voxels;
} tile;

typedef struct exporter {
    karst_heap heap;
    const karst_prefab *prefab;
    karst_map tiles;
    ARRAY(karst_swatch_use) uses; // For the entries that are not hollow, in their order.
    uint64_t voxels[KARST_MAX_MATERIALS];
    uint8_t indices[KARST_MAX_MATERIALS]; // An entry's in the file's palette; 0 if it is hollow.
    karst_swatch palette[VOX_ENTRIES];
    karst_bytes tail; // All that follows the models.
    karst_output output;
} exporter;

static karst_mask solid_voxels(const exporter *work, karst_brick brick) {
    karst_mask solid = brick_solid(brick);
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        if (work->indices[brick_layer_material(brick, layer)] == 0) {
            karst_mask hollow = brick_layer_voxels(brick, layer);
            solid = mask_without(&solid, &hollow);
        }
    }
    return solid;
}

static karst_result survey_brick(exporter *work, karst_brick brick, karst_int3 corner) {
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        karst_mask voxels = brick_layer_voxels(brick, layer);
        work->voxels[brick_layer_material(brick, layer)] += mask_count(&voxels);
    }
    // Tiles start at the lowest solid voxel, so that what fits in one model is one model.
    karst_int3 offset = int3_subtract(corner, work->prefab->solid_box.min);
    karst_box tiles = box_coarsen(box_cube(offset, KARST_BRICK_SIZE), TILE_SHIFT);
    karst_mask solid = solid_voxels(work, brick);
    FOR_EACH_IN_BOX (at, tiles) {
        karst_box box = box_cube(int3_scale(at, VOX_MAX_SIDE), VOX_MAX_SIDE);
        karst_mask part = mask_of_box(box_from(box, offset));
        part = mask_and(&part, &solid);
        if (mask_is_empty(&part)) {
            continue;
        }
        karst_chunk_key key = chunk_key(at, 0);
        tile *found = karst_map_put(&work->tiles, &key);
        if (!found) {
            return FAIL_MEMORY();
        }
        found->solid = box_union(found->solid, box_move(mask_bounds(&part), corner));
        found->voxels += mask_count(&part);
    }
    return KARST_OK;
}

static karst_result survey(exporter *work) {
    const karst_prefab *prefab = work->prefab;
    for (size_t i = 0; i < prefab->entries.count; i++) {
        work->indices[prefab->entries.items[i]] = !is_hollow(&prefab->materials.items[i]);
    }
    for (size_t i = 0; i < prefab_chunk_count(prefab); i++) {
        karst_int3 at;
        const karst_chunk *chunk = prefab_nth_chunk(prefab, i, &at);
        FOR_EACH_BIT (index, &chunk->occupied) {
            TRY(survey_brick(work, chunk_brick(chunk, index), brick_corner(at, index)));
        }
    }
    return KARST_OK;
}

// Entries keep their numbers if those fit, and with that an artist's order of colours.
static karst_result choose_palette(exporter *work, size_t *merged) {
    const karst_prefab *prefab = work->prefab;
    size_t count = prefab->entries.count;
    TRY(ARRAY_RESERVE(&work->heap, &work->uses, count));
    for (size_t i = 0; i < count; i++) {
        karst_material entry = prefab->entries.items[i];
        if (work->indices[entry] != 0) {
            work->uses.items[work->uses.count++] = (karst_swatch_use){
                karst_swatch_of(&prefab->materials.items[i]), work->voxels[entry], entry - 1U};
        }
    }
    for (size_t index = 0; index < VOX_ENTRIES; index++) {
        work->palette[index] = (karst_swatch){{75, 75, 75, 255}, SWATCH_MATT, 0};
    }
    bool fits = count == 0 || prefab->entries.items[count - 1] < VOX_ENTRIES;
    size_t size = VOX_ENTRIES - 1;
    TRY(fits ? KARST_OK
             : karst_swatches_merge(&work->heap, work->uses.items, work->uses.count,
                                    work->palette + 1, &size));
    const karst_swatch_use *use = work->uses.items;
    for (size_t i = 0; i < count; i++) {
        uint8_t *index = &work->indices[prefab->entries.items[i]];
        if (*index != 0) {
            *index = (uint8_t)(use->entry + 1);
            work->palette[*index] = fits ? use->swatch : work->palette[*index];
            *merged += memcmp(&work->palette[*index], &use->swatch, sizeof use->swatch) != 0;
            use++;
        }
    }
    return KARST_OK;
}

// Chunks ------------------------------------------------------------------------------------------

static uint8_t *put_head(uint8_t *out, const char *id, uint64_t content, uint64_t children) {
    return vox_put_integer(vox_put_integer(put_bytes(out, id, 4), (int64_t)content),
                           (int64_t)children);
}

// Puts the head before a content that was written from CHUNK_HEAD_BYTES past `start`.
static uint8_t *close_chunk(uint8_t *start, const char *id, uint8_t *end) {
    put_head(start, id, (size_t)(end - start) - CHUNK_HEAD_BYTES, 0);
    return end;
}

// A node's id, and its empty dictionary.
static uint8_t *open_node(uint8_t *start, size_t id) {
    return vox_put_integer(vox_put_integer(start + CHUNK_HEAD_BYTES, (int64_t)id), 0);
}

static uint8_t *put_integers(uint8_t *out, const int32_t *values, size_t count) {
    return put_bytes(out, values, count * sizeof *values);
}

// Its child is the node with the next id.
static uint8_t *put_transform(uint8_t *start, size_t id, karst_int3 shift) {
    char text[40];
    (void)snprintf(text, sizeof text, "%d %d %d", shift.x, shift.y, shift.z);
    const int32_t child_layer_and_frame[] = {(int32_t)id + 1, -1, id == 0 ? -1 : 0, 1, 1};
    uint8_t *out = put_integers(open_node(start, id), child_layer_and_frame, 5);
    return close_chunk(start, "nTRN", vox_put_pair(out, "_t", text));
}

static const tile *nth_tile(const exporter *work, size_t index) {
    return map_value_at(&work->tiles, index);
}

static karst_box box_in_file(const exporter *work, const tile *part) {
    const karst_orientation y_up_to_z_up = {{0, 2, 1}, {false, true, false}};
    return karst_orient_box(y_up_to_z_up, box_from(part->solid, work->prefab->origin));
}

static uint8_t *put_graph(const exporter *work, uint8_t *out) {
    uint8_t *group = put_transform(out, 0, int3_splat(0));
    out = vox_put_integer(open_node(group, 1), (int64_t)work->tiles.count);
    for (size_t i = 0; i < work->tiles.count; i++) {
        out = vox_put_integer(out, (int64_t)(2 + 2 * i));
    }
    out = close_chunk(group, "nGRP", out);
    for (size_t i = 0; i < work->tiles.count; i++) {
        karst_box box = box_in_file(work, nth_tile(work, i));
        karst_int3 centre = int3_add(box.min, int3_shift_down(int3_subtract(box.max, box.min), 1));
        uint8_t *shape = put_transform(out, 2 + 2 * i, centre);
        const int32_t one_model[] = {1, (int32_t)i, 0};
        out = close_chunk(shape, "nSHP", put_integers(open_node(shape, 3 + 2 * i), one_model, 3));
    }
    return close_chunk(out, "LAYR", vox_put_integer(open_node(out, 0), -1));
}

static karst_result make_tail(exporter *work) {
    uint8_t *out;
    size_t palette_bytes = VOX_ENTRIES * (size_t)(2 * CHUNK_HEAD_BYTES + VOX_MATERIAL_MAX_BYTES);
    TRY(bytes_extend(&work->heap, &work->tail,
                     (work->tiles.count + 1) * NODES_MAX_BYTES + palette_bytes, &out));
    out = put_head(put_graph(work, out), "RGBA", 4 * VOX_ENTRIES, 0);
    for (size_t index = 1; index <= VOX_ENTRIES; index++) {
        out = put_bytes(out, work->palette[index % VOX_ENTRIES].colour, 3);
        *out++ = 255;
    }
    for (int32_t index = 1; index < VOX_ENTRIES; index++) {
        karst_swatch swatch = work->palette[index];
        if (swatch.colour[3] != 255 || swatch.roughness != SWATCH_MATT || swatch.emission != 0) {
            uint8_t *content = vox_put_integer(out + CHUNK_HEAD_BYTES, index);
            out = close_chunk(out, "MATL", karst_vox_put_material(content, swatch));
        }
    }
    bytes_settle(&work->tail, out);
    return KARST_OK;
}

static void write_brick(exporter *work, karst_box model, karst_int3 at) {
    karst_brick brick = prefab_brick(work->prefab, at);
    karst_box box = box_from(model, int3_scale(at, KARST_BRICK_SIZE));
    karst_mask inside = mask_of_box(box);
    uint8_t bytes[BRICK_VOXELS * VOX_VOXEL_BYTES];
    uint8_t *out = bytes;
    for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
        uint8_t index = work->indices[brick_layer_material(brick, layer)];
        karst_mask voxels = index != 0 ? brick_layer_voxels(brick, layer) : mask_all(false);
        voxels = mask_and(&voxels, &inside);
        FOR_EACH_BIT (place, &voxels) {
            karst_int3 voxel = place_at(place);
            *out++ = (uint8_t)(voxel.x - box.min.x);
            *out++ = (uint8_t)(box.max.z - 1 - voxel.z);
            *out++ = (uint8_t)(voxel.y - box.min.y);
            *out++ = index;
        }
    }
    karst_output_write(&work->output, bytes, (size_t)(out - bytes));
}

static void write_model(exporter *work, const tile *part) {
    karst_int3 size = int3_subtract(part->solid.max, part->solid.min);
    uint8_t head[MODEL_HEAD_BYTES];
    uint8_t *out =
        put_integers(put_head(head, "SIZE", 12, 0), (int32_t[]){size.x, size.z, size.y}, 3);
    vox_put_integer(put_head(out, "XYZI", 4 + (size_t)part->voxels * VOX_VOXEL_BYTES, 0),
                    part->voxels);
    karst_output_write(&work->output, head, sizeof head);
    karst_box chunks = box_coarsen(part->solid, CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, chunks) {
        const karst_chunk *chunk = prefab_chunk(work->prefab, at);
        karst_mask occupied = chunk ? chunk->occupied : mask_all(false);
        FOR_EACH_BIT (index, &occupied) {
            write_brick(work, part->solid, int3_shift_down(brick_corner(at, index), BRICK_SHIFT));
        }
    }
}

static karst_result write_file(exporter *work, const char *path, size_t *merged) {
    TRY(survey(work));
    TRY(choose_palette(work, merged));
    TRY(make_tail(work));
    uint64_t voxels = 0;
    for (size_t i = 0; i < work->tiles.count; i++) {
        voxels += nth_tile(work, i)->voxels;
    }
    uint8_t head[8 + CHUNK_HEAD_BYTES];
    uint64_t bytes =
        voxels * VOX_VOXEL_BYTES + work->tiles.count * MODEL_HEAD_BYTES + work->tail.count;
    if (sizeof head + bytes > KARST_MAX_VOX_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "%s: %llu voxels are more than a .vox file's 2 GiB hold",
                    path, (unsigned long long)voxels);
    }
    put_head(vox_put_integer(put_bytes(head, "VOX ", 4), VERSION), "MAIN", 0, bytes);
    TRY(karst_output_open(&work->output, path));
    karst_output_write(&work->output, head, sizeof head);
    for (size_t i = 0; i < work->tiles.count; i++) {
        write_model(work, nth_tile(work, i));
    }
    karst_output_write(&work->output, work->tail.items, work->tail.count);
    return karst_output_commit(&work->output);
}

karst_result karst_vox_save(const char *path, const karst_prefab *prefab, size_t *merged) {
    REQUIRE(path);
    REQUIRE(prefab);
    void *owner;
    TRY(karst_heap_create_owner(&prefab->heap.allocator, sizeof(exporter), &owner));
    exporter *work = owner;
    work->prefab = prefab;
    karst_map_init(&work->tiles, &work->heap, sizeof(tile));
    size_t changed = 0;
    karst_result result = write_file(work, path, &changed);
    if (merged) {
        *merged = changed;
    }
    karst_map_release(&work->tiles);
    ARRAY_RELEASE(&work->heap, &work->uses);
    ARRAY_RELEASE(&work->heap, &work->tail);
    karst_heap_destroy_owner(work, sizeof *work);
    return result;
}
