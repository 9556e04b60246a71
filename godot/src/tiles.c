// Cutting colliders into tiles, and handing those to the physics server.
#include "tiles.h"

#include <stdlib.h>
#include <string.h>

enum { TILES = 8, HALF = KARST_COLLIDER_SIZE / 2 };

typedef struct tile {
    gd_rid body, shape;
    uint64_t hash;   // Of the latest triangles, or 0 for none.
    gd_packed faces; // Those triangles, while they wait.
} tile;

struct kg_block {
    karst_int3 origin;
    tile tiles[TILES];
    uint32_t waiting; // A bit for each tile.
    bool is_gone;
};

static uint32_t tile_of(const karst_collider *collider, size_t first_index) {
    uint32_t which = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        float sum = 0;
        for (size_t i = first_index; i < first_index + 3; i++) {
            sum += collider->positions[3 * (size_t)collider->indices[i] + axis];
        }
        which |= (uint32_t)(sum >= 3 * HALF) << axis;
    }
    return which;
}

// A sum over the triangles, so that their order does not count.
static uint64_t hash_faces(const gd_vector3 *corners, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i += 3) {
        uint32_t words[9];
        memcpy(words, &corners[i], sizeof words);
        uint64_t hash = 1;
        for (size_t j = 0; j < COUNT_OF(words); j++) {
            hash = (hash ^ words[j]) * 0x9E3779B97F4A7C15U;
            hash ^= hash >> 29;
        }
        sum += hash;
    }
    return sum;
}

static void cut_block(kg_block *block, const karst_collider *collider, float voxel) {
    size_t counts[TILES] = {0}, index_count = collider ? collider->index_count : 0;
    for (size_t i = 0; i < index_count; i += 3) {
        counts[tile_of(collider, i)] += 3;
    }
    gd_packed faces[TILES] = {0};
    gd_vector3 *ends[TILES];
    for (int t = 0; t < TILES; t++) {
        ends[t] = gd_resize_vectors(&faces[t], counts[t]);
    }
    for (size_t i = 0; i < index_count; i += 3) {
        uint32_t t = tile_of(collider, i);
        for (size_t corner = 3; corner-- > 0;) { // Godot's front faces are clockwise.
            const float *p = &collider->positions[3 * (size_t)collider->indices[i + corner]];
            *ends[t]++ = (gd_vector3){p[0] * voxel, p[1] * voxel, p[2] * voxel};
        }
    }
    for (int t = 0; t < TILES; t++) {
        uint64_t hash = counts[t] ? hash_faces(ends[t] - counts[t], counts[t]) : 0;
        if (hash == block->tiles[t].hash) {
            gd_destroy(GD_TYPE(PACKED_VECTOR3_ARRAY), &faces[t]);
        } else {
            block->tiles[t].hash = hash;
            gd_move(GD_TYPE(PACKED_VECTOR3_ARRAY), &block->tiles[t].faces, &faces[t]);
            block->waiting |= 1U << t;
        }
    }
}

void kg_tiles_cut(kg_tiles *tiles, const karst_colliders *colliders) {
    karst_collider *removed, *added;
    for (size_t i = 0; karst_colliders_change_at(colliders, i, &removed, &added); i++) {
        kg_block *block;
        if (removed) {
            block = (kg_block *)removed->user; // NOLINT(performance-no-int-to-ptr)
        } else {
            block = gd_allocate(1, sizeof *block);
            block->origin = added->origin;
            APPEND(&tiles->blocks, block);
        }
        if (added) {
            added->user = (uintptr_t)block;
        }
        block->is_gone = !added;
        cut_block(block, added, tiles->voxel);
    }
}

static karst_box box_of(const kg_block *block) {
    karst_int3 low = block->origin;
    const int32_t size = KARST_COLLIDER_SIZE;
    return kg_box_grown((karst_box){low, {low.x + size, low.y + size, low.z + size}}, 1);
}

static void stage_body(const kg_tiles *tiles, const kg_block *block, gd_rid body) {
    const kg_stage *stage = tiles->stage;
    gd_transform place = {stage->space.turn, kg_place(&stage->space, block->origin).origin};
    gd_variant state = gd_wrap(GD_TYPE(TRANSFORM3D), &place);
    gd_physics_server3d_body_set_state(body, GD_BODY_STATE_TRANSFORM, state);
    gd.variant_destroy(&state);
    if (gd_physics_server3d_body_get_space(body) != stage->physics) {
        gd_physics_server3d_body_set_space(body, stage->physics);
    }
}

static void lift(kg_tiles *tiles, tile *old) {
    if (old->body) {
        gd_physics_server3d_free_rid(old->body);
        gd_physics_server3d_free_rid(old->shape);
        old->body = old->shape = 0;
        tiles->body_count--;
    }
}

static void lay(kg_tiles *tiles, kg_block *block, int which) {
    static const gd_transform identity = {.basis = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
    tile *laid = &block->tiles[which];
    block->waiting &= ~(1U << which);
    if (laid->body) {
        tiles->replaced = kg_box_union(tiles->replaced, box_of(block));
    }
    lift(tiles, laid);
    if (gd_packed_vector3_array_size(&laid->faces) == 0) {
        return;
    }
    gd_dictionary data = gd_new_dictionary();
    gd_put(&data, "faces", gd_give(GD_TYPE(PACKED_VECTOR3_ARRAY), &laid->faces));
    gd_put(&data, "backface_collision", GD_BOOL(false));
    laid->faces = (gd_packed){0};
    gd_variant wrapped = gd_give(GD_TYPE(DICTIONARY), &data);
    laid->shape = gd_physics_server3d_concave_polygon_shape_create();
    gd_physics_server3d_shape_set_data(laid->shape, wrapped);
    gd.variant_destroy(&wrapped);

    laid->body = gd_physics_server3d_body_create();
    gd_physics_server3d_body_set_mode(laid->body, GD_BODY_MODE_STATIC);
    gd_physics_server3d_body_set_collision_layer(laid->body, tiles->layer);
    gd_physics_server3d_body_attach_object_instance_id(laid->body, (int64_t)tiles->owner);
    gd_physics_server3d_body_add_shape(laid->body, laid->shape, identity, false);
    stage_body(tiles, block, laid->body);
    tiles->body_count++;
}

static bool touches(const kg_block *block, karst_box box) {
    return !kg_box_is_empty(kg_box_intersection(box_of(block), box));
}

void kg_tiles_lay_in(kg_tiles *tiles, const karst_box *boxes, size_t count) {
    for (size_t i = 0; i < tiles->blocks.count; i++) {
        kg_block *block = tiles->blocks.items[i];
        for (size_t j = 0; block->waiting && j < count; j++) {
            for (int t = 0; t < TILES && touches(block, boxes[j]); t++) {
                if (block->waiting >> t & 1) {
                    lay(tiles, block, t);
                }
            }
        }
    }
}

void kg_tiles_lay_until(kg_tiles *tiles, int64_t deadline) {
    size_t kept = 0;
    bool has_time = true;
    for (size_t i = 0; i < tiles->blocks.count; i++) {
        kg_block *block = tiles->blocks.items[i];
        for (int t = 0; t < TILES && has_time; t++) {
            if (block->waiting >> t & 1) {
                lay(tiles, block, t);
                has_time = gd_time_get_ticks_usec() < deadline;
            }
        }
        if (block->is_gone && !block->waiting) {
            free(block);
        } else {
            tiles->blocks.items[kept++] = block;
        }
    }
    tiles->blocks.count = kept;
}

bool kg_tiles_are_laid(const kg_tiles *tiles, karst_box box) {
    for (size_t i = 0; i < tiles->blocks.count; i++) {
        if (tiles->blocks.items[i]->waiting && touches(tiles->blocks.items[i], box)) {
            return false;
        }
    }
    return true;
}

void kg_tiles_restage(kg_tiles *tiles) {
    for (size_t i = 0; i < tiles->blocks.count; i++) {
        const kg_block *block = tiles->blocks.items[i];
        for (int t = 0; t < TILES; t++) {
            if (block->tiles[t].body) {
                stage_body(tiles, block, block->tiles[t].body);
            }
        }
    }
}

void kg_tiles_clear(kg_tiles *tiles) {
    for (size_t i = 0; i < tiles->blocks.count; i++) {
        kg_block *block = tiles->blocks.items[i];
        for (int t = 0; t < TILES; t++) {
            lift(tiles, &block->tiles[t]);
            gd_destroy(GD_TYPE(PACKED_VECTOR3_ARRAY), &block->tiles[t].faces);
        }
        free(block);
    }
    free(tiles->blocks.items);
    memset(&tiles->blocks, 0, sizeof tiles->blocks);
}
