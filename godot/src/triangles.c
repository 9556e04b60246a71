// Karst's triangles as a surface: smooth ground, liquids and debris.
#include "vertex.h"

#include <math.h>

static gd_vector3 vector_at(const float *floats, size_t index) {
    return (gd_vector3){floats[3 * index], floats[3 * index + 1], floats[3 * index + 2]};
}

static karst_face nearest_face(gd_vector3 n) {
    float x = fabsf(n.x), y = fabsf(n.y), z = fabsf(n.z);
    return (karst_face)(y >= x && y >= z ? 2 + (n.y > 0) : x >= z ? n.x > 0 : 4 + (n.z > 0));
}

static gd_vector3 position_of(const kg_part *part, size_t vertex) {
    const karst_mesh *mesh = part->mesh;
    bool is_drawn_back =
        part->finer_faces && karst_uses_secondary(mesh->borders[vertex], part->finer_faces);
    gd_vector3 p = vector_at(is_drawn_back ? mesh->secondary_positions : mesh->positions, vertex);
    return (gd_vector3){p.x + part->shift.x, p.y + part->shift.y, p.z + part->shift.z};
}

void kg_add_triangles(kg_looks *looks, gd_rid mesh, const kg_part *part) {
    const karst_mesh *source = part->mesh;
    if (part->index_count == 0) {
        return;
    }
    kg_draft draft = kg_draft_open(source->vertex_count, part->index_count);
    kg_paint paint = part->paint;
    for (size_t i = 0; i < source->vertex_count; i++) {
        const gd_vector3 normal = vector_at(source->normals, i), position = position_of(part, i);
        const karst_face face = nearest_face(normal);
        const kg_look *look = kg_look_of(looks, source->materials[i]);
        kg_attributes made = kg_attributes_of(look, face);
        made.uv[0] = kg_dot(position, kg_rights[face]);
        made.uv[1] = kg_dot(position, kg_downs[face]);
        if (looks->has_uvs_in_atlas) { // These span many tiles, and the shader scales them back.
            made.uv[0] /= (float)MAX(look->tiles[face][2], 1);
            made.uv[1] /= (float)MAX(look->tiles[face][3], 1);
        }
        draft.positions[i] = position;
        draft.frames[i] = kg_frame_for(normal, face);
        draft.attributes[i] = made;
        paint = paint == KG_SOLID && look->is_cutout ? KG_CUTOUT : paint;
    }
    const uint32_t *indices = (const uint32_t *)source->indices + part->first_index;
    for (size_t i = 0; i < part->index_count; i++) {
        kg_set_index(&draft, i, indices[part->index_count - 1 - i]);
    }
    kg_draft_submit(&draft, kg_draft_bounds(&draft), mesh, kg_material_for(looks, paint, false));
}
