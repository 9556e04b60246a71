// Karst's packed quads as a surface. Expanding them here costs the main thread less than copying
// triangles would, and the mesh cache then holds 8 bytes a quad.
#include "vertex.h"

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

void kg_add_quads(kg_looks *looks, gd_rid mesh, const karst_quad *quads, size_t count,
                  int32_t level, kg_paint paint) {
    if (count == 0) {
        return;
    }
    facing sides[KARST_FACE_NONE];
    for (karst_face face = 0; face < KARST_FACE_NONE; face++) {
        sides[face] = facing_of(face);
    }
    kg_draft draft = kg_draft_open(4 * count, 6 * count);
    for (size_t i = 0; i < count; i++) {
        const karst_face face = karst_quad_face(quads[i]);
        const kg_look *look = kg_look_of(looks, quads[i].material);
        write_corners(&draft, 4 * i, quads[i], (float)(1 << level), &sides[face], look);
        write_indices(&draft, i, quads[i]);
        if (looks->has_uvs_in_atlas) {
            move_into_atlas(&draft.attributes[4 * i], &sides[face], look->tiles[face]);
        }
        paint = paint == KG_SOLID && look->is_cutout ? KG_CUTOUT : paint;
    }
    kg_draft_submit(&draft, mesh, kg_material_for(looks, paint));
}
