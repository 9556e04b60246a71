// Adds a piece to a mesh file: sorts its triangles by material, joins its seams to the pieces
// before it, and has the format encode what is new.
#include "base/hash.h"
#include "format/mesh/writer.h"
#include "mesh/indexed.h"

#include <math.h>

enum { RUN_TRIANGLES = 2048 }; // Between two writes to the spool.

typedef struct piece {
    karst_mesh_writer *writer;
    karst_mesh mesh;
    double origin[3];
    const karst_box *interior;
    mesh_cursor out;
} piece;

static karst_material material_at(const karst_mesh *mesh, size_t vertex) {
    return mesh->materials ? mesh->materials[vertex] : 1;
}

// That of most of its corners, or else of the first.
static karst_material material_of(const karst_mesh *mesh, size_t triangle) {
    karst_material second = material_at(mesh, mesh_index(mesh, 3 * triangle + 1));
    karst_material third = material_at(mesh, mesh_index(mesh, 3 * triangle + 2));
    return second == third ? second : material_at(mesh, mesh_index(mesh, 3 * triangle));
}

// The face of a cube that a triangle turns most nearly to.
static karst_face face_of(const karst_mesh *mesh, size_t triangle) {
    uint32_t corners[3];
    double normal[3];
    mesh_triangle(mesh, triangle, corners);
    triangle_cross(mesh_position(mesh, corners[0]), mesh_position(mesh, corners[1]),
                   mesh_position(mesh, corners[2]), normal);
    int axis = fabs(normal[1]) > fabs(normal[0]);
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    return (karst_face)(2 * axis + (normal[axis] > 0));
}

// A triangle's place among the writer's materials. Faces that have one tile share a variant.
static uint32_t entry_of(const karst_mesh_writer *writer, const karst_mesh *mesh, size_t triangle) {
    uint32_t first = material_of(mesh, triangle) * (uint32_t)writer->variants;
    uint32_t variant = 0;
    if (writer_repeats_tiles(writer)) {
        const uint16_t *tiles = writer->materials.items[first].desc.tiles;
        for (karst_face face = face_of(mesh, triangle); tiles[variant] != tiles[face];) {
            variant++;
        }
    }
    return first + variant;
}

static karst_result sort_by_material(karst_mesh_writer *writer, const karst_mesh *mesh) {
    karst_material highest = 1;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        highest = MAX(highest, material_at(mesh, vertex));
    }
    TRY(karst_writer_know_material(writer, highest));
    TRY(ARRAY_RESERVE(&writer->heap, &writer->present, writer->materials.count));
    TRY(ARRAY_RESERVE(&writer->heap, &writer->next_triangles, mesh->index_count / 3));
    writer->present.count = 0;
    for (uint32_t triangle = 0; triangle < mesh->index_count / 3; triangle++) {
        uint32_t id = entry_of(writer, mesh, triangle);
        mesh_material *material = &writer->materials.items[id];
        if (material->first == 0) {
            writer->present.items[writer->present.count++] = id;
            material->first = triangle + 1;
        } else {
            writer->next_triangles.items[material->last - 1] = triangle + 1;
        }
        writer->next_triangles.items[triangle] = 0;
        material->last = triangle + 1;
    }
    return KARST_OK;
}

static file_vertex vertex_of(const piece *added, size_t index) {
    const karst_mesh_writer *writer = added->writer;
    file_vertex vertex = {.material = material_at(&added->mesh, index)};
    for (int axis = 0; axis < 3; axis++) {
        double place = added->origin[axis] + mesh_position(&added->mesh, index)[axis];
        vertex.position[axis] = writer->desc.offset[axis] + writer->desc.scale * place;
        if (writer->desc.normals) {
            vertex.normal[axis] = added->mesh.normals[3 * index + axis] + 0.0F; // Without -0.
        }
    }
    if (writer->has_atlas) {
        memcpy(vertex.uv, added->mesh.uvs + 2 * index, sizeof vertex.uv);
    }
    return vertex;
}

static bool is_on_seam(const piece *added, uint32_t index) {
    const karst_box *box = added->interior;
    const float *at = mesh_position(&added->mesh, index);
    return box &&
           (at[0] < (float)box->min.x || at[0] >= (float)box->max.x || at[1] < (float)box->min.y ||
            at[1] >= (float)box->max.y || at[2] < (float)box->min.z || at[2] >= (float)box->max.z);
}

// Gives the entry that holds the index, plus one, of a vertex on a seam, or 0 if it is new.
static karst_result find_on_seam(karst_mesh_writer *writer, const file_vertex *vertex,
                                 uint32_t part, uint32_t **entry) {
    uint64_t words[sizeof *vertex / 8];
    memcpy(words, vertex, sizeof words);
    uint64_t key[2] = {part, part};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        key[0] = hash_pair(key[0], words[i], 0);
        key[1] = hash_pair(key[1], words[i], 1);
    }
    *entry = karst_map_put(&writer->seams, key);
    if (!*entry) {
        return FAIL_MEMORY();
    }
    const uint32_t *older = **entry == 0 ? karst_map_find(&writer->older_seams, key) : NULL;
    if (older) {
        **entry = *older;
    }
    return KARST_OK;
}

static karst_result place_vertex(piece *added, uint32_t index, uint32_t material) {
    karst_mesh_writer *writer = added->writer;
    mesh_part *part = added->out.part;
    file_vertex vertex = vertex_of(added, index);
    uint32_t unshared = 0;
    uint32_t *entry = &unshared;
    if (is_on_seam(added, index)) {
        TRY(find_on_seam(writer, &vertex, writer->encoder->has_parts ? material : 0, &entry));
    }
    if (*entry == 0) {
        TRY(writer->encoder->vertex(writer, &vertex, &added->out));
        *entry = ++part->vertex_count;
        writer->vertex_count++;
    }
    writer->places.items[index] = (vertex_place){part, *entry - 1};
    return KARST_OK;
}

static karst_result add_triangle(piece *added, uint32_t triangle, uint32_t material) {
    karst_mesh_writer *writer = added->writer;
    uint32_t indices[3];
    file_vertex corners[3];
    mesh_triangle(&added->mesh, triangle, indices);
    for (int k = 0; k < 3; k++) {
        if (!writer->encoder->vertex) {
            corners[k] = vertex_of(added, indices[k]);
        } else if (writer->places.items[indices[k]].part != added->out.part) {
            TRY(place_vertex(added, indices[k], material));
        }
        indices[k] = writer->places.items[indices[k]].index;
    }
    added->out.part->triangle_count++;
    writer->triangle_count++;
    return writer->encoder->triangle(writer, indices, corners, &added->out);
}

static karst_result spool_records(piece *added) {
    karst_mesh_writer *writer = added->writer;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        uint8_t *start = writer->records[stream].items;
        TRY(karst_spool_append(&writer->spool, &added->out.part->streams[stream], start,
                               (size_t)(added->out.next[stream] - start)));
        added->out.next[stream] = start;
    }
    if (writer->spool.size > writer->encoder->max_bytes) {
        return karst_writer_fail_too_long(writer);
    }
    if (MAX(writer->vertex_count, writer->triangle_count) > INT32_MAX) {
        return FAIL(KARST_ERROR_LIMIT, "%.400s would pass the limit of %d vertices or triangles",
                    writer->path, INT32_MAX);
    }
    return KARST_OK;
}

static karst_result add_run(piece *added, uint32_t id) {
    karst_mesh_writer *writer = added->writer;
    mesh_material *material = &writer->materials.items[id];
    added->out.part = writer->encoder->has_parts ? &material->part : &writer->whole;
    if (writer->encoder->begin_run) {
        writer->encoder->begin_run(writer, (karst_material)id, &added->out);
    }
    uint32_t next = material->first;
    for (size_t count = 1; next != 0; count++) {
        TRY(add_triangle(added, next - 1, id));
        next = writer->next_triangles.items[next - 1];
        if (next == 0 || count % RUN_TRIANGLES == 0) {
            TRY(spool_records(added));
        }
    }
    material->first = 0;
    material->is_used = true;
    return KARST_OK;
}

static karst_result check_attributes(const karst_mesh_writer *writer, const karst_mesh *mesh) {
    if ((writer->desc.normals && !mesh->normals) || (writer->has_atlas && !mesh->uvs)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh lacks the file's `normals` or `uvs`");
    }
    for (size_t i = 0; i < 3 * mesh->vertex_count && writer->desc.normals; i++) {
        if (!(mesh->normals[i] >= -2 && mesh->normals[i] <= 2)) {
            return FAIL(KARST_ERROR_ARGUMENT, "normal %zu is not of unit length", i / 3);
        }
    }
    return KARST_OK;
}

karst_result karst_mesh_writer_add(karst_mesh_writer *writer, const karst_mesh *mesh,
                                   karst_int3 origin, const karst_box *interior) {
    TRY(karst_writer_check_unspent(writer));
    writer->is_spent = true;
    piece added = {writer, .origin = {origin.x, origin.y, origin.z}, .interior = interior};
    TRY(karst_mesh_read(&added.mesh, mesh));
    if (added.mesh.index_count > 0) {
        TRY(check_attributes(writer, &added.mesh));
    }
    TRY(sort_by_material(writer, &added.mesh));
    TRY(ARRAY_RESERVE(&writer->heap, &writer->places, added.mesh.vertex_count));
    memset(writer->places.items, 0, added.mesh.vertex_count * sizeof(vertex_place));
    size_t room = (3 * MIN(added.mesh.index_count / 3, RUN_TRIANGLES) + 1) * MAX_RECORD_BYTES;
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        TRY(bytes_extend(&writer->heap, &writer->records[stream], room, &added.out.next[stream]));
    }
    for (size_t i = 0; i < writer->present.count; i++) {
        TRY(add_run(&added, writer->present.items[i]));
    }
    writer->is_spent = false;
    return KARST_OK;
}

void karst_mesh_writer_next_layer(karst_mesh_writer *writer) {
    karst_map emptied = writer->older_seams;
    karst_map_release(&emptied);
    writer->older_seams = writer->seams;
    writer->seams = emptied;
}
