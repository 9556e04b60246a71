// Karst's packed quads as a surface. Expanding them here costs the main thread less than copying
// triangles would, and the mesh cache then holds 8 bytes a quad. A game's own material gets
// every attribute. The ready-made ones get packed corners, which are a third as much to upload.
#include "vertex.h"

#include <string.h>

// What all quads of one face share. Corner i is at (i & 1) widths and (i >> 1) heights.
typedef struct facing {
    gd_vector3 lift, across, up; // To the face's plane, and along its width and its height.
    kg_frame frame;
    float codes[4];      // What each corner adds to its `tile`.
    float in_tile[4][2]; // Its place in one tile.
} facing;

static gd_vector3 axis(int index) {
    return (gd_vector3){index % 3 == 0, index % 3 == 1, index % 3 == 2};
}

static facing facing_of(karst_face face) {
    const gd_vector3 none = {0}, normal = kg_along(none, axis((int)face / 2), face % 2 ? 1 : -1);
    facing made = {face % 2 ? normal : none, axis((int)face / 2 + 1), axis((int)face / 2 + 2),
                   .frame = kg_frame_for(normal, face)};
    for (int i = 0; i < 4; i++) {
        gd_vector3 out =
            kg_along(kg_along(none, made.across, i & 1 ? 1 : -1), made.up, i >> 1 ? 1 : -1);
        made.codes[i] = kg_dot(out, (gd_vector3){1, 3, 9}) * 65536;
        made.in_tile[i][0] = kg_dot(out, kg_rights[face]) > 0;
        made.in_tile[i][1] = kg_dot(out, kg_downs[face]) > 0;
    }
    return made;
}

static void write_corners(const kg_draft *draft, size_t first, karst_quad quad, float cell,
                          const facing *side, const kg_look *look) {
    const karst_face face = karst_quad_face(quad);
    const kg_attributes shared = kg_attributes_of(look, face);
    const gd_vector3 a = side->across, b = side->up, right = kg_rights[face], down = kg_downs[face];
    const gd_vector3 low = {((float)quad.x + side->lift.x) * cell,
                            ((float)quad.y + side->lift.y) * cell,
                            ((float)quad.z + side->lift.z) * cell};
    for (int i = 0; i < 4; i++) {
        float w = (float)((i & 1) * karst_quad_width(quad)) * cell,
              h = (float)((i >> 1) * karst_quad_height(quad)) * cell;
        gd_vector3 p = {low.x + a.x * w + b.x * h, low.y + a.y * w + b.y * h,
                        low.z + a.z * w + b.z * h};
        kg_attributes *made = &draft->attributes[first + i];
        draft->positions[first + i] = p;
        draft->frames[first + i] = side->frame;
        *made = shared;
        made->uv[0] = kg_dot(p, right);
        made->uv[1] = kg_dot(p, down);
        made->tile = shared.tile + side->codes[i];
        made->finish = shared.finish + (float)((quad.occlusion >> 2 * i & 3) * 85);
    }
}

static void move_into_atlas(kg_attributes corners[4], const facing *side, const uint8_t tile[4]) {
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 2; j++) {
            corners[i].uv[j] = ((float)tile[j] + side->in_tile[i][j]) / (float)MAX(tile[2 + j], 1);
        }
    }
}

// The diagonal joins the lighter pair of corners, so that a dark one shades only its own triangle.
static void write_indices(const kg_draft *draft, size_t number, karst_quad quad) {
    static const uint8_t orders[2][2][6] = {{{0, 1, 3, 0, 3, 2}, {0, 1, 2, 2, 1, 3}},
                                            {{0, 3, 1, 0, 2, 3}, {0, 2, 1, 2, 3, 1}}};
    const int shade = quad.occlusion;
    const bool is_flipped = (shade & 3) + (shade >> 6) > (shade >> 2 & 3) + (shade >> 4 & 3);
    const uint8_t *order = orders[karst_quad_face(quad) % 2][is_flipped];
    for (size_t i = 0; i < 6; i++) {
        kg_set_index(draft, 6 * number + i, 4 * number + order[i]);
    }
}

// Tells whether any quad is a cutout, as write_packed() does.
static bool write_full(kg_looks *looks, const kg_draft *draft, const karst_quad *quads,
                       int32_t level) {
    facing sides[KARST_FACE_NONE];
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        sides[face] = facing_of(face);
    }
    bool has_cutouts = false;
    for (size_t i = 0; i < draft->vertex_count / 4; i++) {
        const karst_face face = karst_quad_face(quads[i]);
        const kg_look *look = kg_look_of(looks, quads[i].material);
        write_corners(draft, 4 * i, quads[i], (float)(1 << level), &sides[face], look);
        write_indices(draft, i, quads[i]);
        if (looks->has_uvs_in_atlas) {
            move_into_atlas(&draft->attributes[4 * i], &sides[face], look->tiles[face]);
        }
        has_cutouts |= look->is_cutout;
    }
    return has_cutouts;
}

static uint32_t word_of(uint32_t first, uint32_t second, uint32_t third, uint32_t rest) {
    return first | second << 8 | third << 16 | rest << 24 | KG_FLOAT_BIT;
}

static void pack_corners(kg_corner corners[4], karst_quad quad, const kg_look *look,
                         int32_t level) {
    static const uint32_t units[] = {1, 1 << 7, 1 << 14, 1, 1 << 7}; // A cell along each axis.
    const uint32_t face = karst_quad_face(quad), *unit = &units[face / 2];
    const uint32_t low =
        quad.x * units[0] + quad.y * units[1] + quad.z * units[2] + face % 2 * unit[0];
    const uint32_t across = (uint32_t)karst_quad_width(quad) * unit[1],
                   up = (uint32_t)karst_quad_height(quad) * unit[2];
    const uint8_t *rgba = look->colour;
    kg_corner made = {.colour = word_of(rgba[0], rgba[1], rgba[2], (uint32_t)level),
                      .finish = word_of(rgba[3], look->roughness, look->emission, look->is_cutout)};
    for (uint32_t i = 0; i < 4; i++) {
        made.place = (low + (i & 1) * across + (i >> 1) * up) | face << 21 | i << 24 |
                     (quad.occlusion >> 2 * i & 3U) << 26 | KG_FLOAT_BIT;
        corners[i] = made;
    }
}

static bool write_packed(kg_looks *looks, const kg_draft *draft, const karst_quad *quads,
                         int32_t level) {
    bool has_cutouts = false;
    for (size_t i = 0; i < draft->vertex_count / 4; i++) {
        const kg_look *look = kg_look_of(looks, quads[i].material);
        pack_corners(&draft->corners[4 * i], quads[i], look, level);
        write_indices(draft, i, quads[i]);
        for (size_t j = 0; draft->tiles && j < 4; j++) {
            memcpy(draft->tiles[4 * i + j], look->tiles[karst_quad_face(quads[i])],
                   sizeof *draft->tiles);
        }
        has_cutouts |= look->is_cutout;
    }
    return has_cutouts;
}

void kg_add_quads(kg_looks *looks, gd_rid mesh, const karst_surface_mesh *source, kg_paint paint) {
    const size_t first = paint == KG_SOLID ? 0 : source->face_ends[5];
    const size_t count = (paint == KG_SOLID ? source->face_ends[5] : source->quad_count) - first;
    if (count == 0) {
        return;
    }
    const bool is_packed = !kg_own_material(looks, paint);
    kg_draft draft = is_packed ? kg_draft_open_packed(4 * count, 6 * count, looks->atlas)
                               : kg_draft_open(4 * count, 6 * count);
    bool has_cutouts = (is_packed ? write_packed : write_full)(looks, &draft, source->quads + first,
                                                               source->chunk.level);
    paint = paint == KG_SOLID && has_cutouts ? KG_CUTOUT : paint;
    kg_draft_submit(&draft, kg_aabb_of(source->bounds), mesh,
                    kg_material_for(looks, paint, is_packed));
}
