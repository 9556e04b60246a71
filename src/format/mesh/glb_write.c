// Writes binary glTF 2.0, with a primitive for each material. Each stream of each part is one
// buffer view under one accessor of the same number. All their items are four bytes, and so stay
// aligned.
#include "format/mesh/colour.h"
#include "format/mesh/glb.h"
#include "format/mesh/writer.h"

#include <inttypes.h>

// Godot drops a mesh's primitives past the 256th, so more make a further mesh.
enum { MESH_PRIMITIVES = 256, FLOAT_DIGITS = 9, DOUBLE_DIGITS = 17 };

#define EMISSIVE_STRENGTH "\"KHR_materials_emissive_strength\""

static karst_result put_vertex(const karst_mesh_writer *writer, const file_vertex *vertex,
                               mesh_cursor *out) {
    mesh_part *part = out->part;
    float position[3];
    TRY(karst_writer_narrow(writer, vertex->position, writer->centre, position));
    for (int axis = 0; axis < 3; axis++) {
        bool is_first = part->vertex_count == 0;
        part->low[axis] = is_first ? position[axis] : MIN(part->low[axis], position[axis]);
        part->high[axis] = is_first ? position[axis] : MAX(part->high[axis], position[axis]);
    }
    uint8_t **next = out->next;
    next[STREAM_VERTICES] = put_bytes(next[STREAM_VERTICES], position, sizeof position);
    if (writer->desc.normals) {
        next[STREAM_NORMALS] =
            put_bytes(next[STREAM_NORMALS], vertex->normal, sizeof vertex->normal);
    }
    if (writer->has_atlas) {
        next[STREAM_UVS] = put_bytes(next[STREAM_UVS], vertex->uv, sizeof vertex->uv);
    }
    return KARST_OK;
}

static karst_result put_triangle(const karst_mesh_writer *writer, const uint32_t indices[3],
                                 const file_vertex corners[3], mesh_cursor *out) {
    (void)writer;
    (void)corners;
    out->next[STREAM_TRIANGLES] =
        put_bytes(out->next[STREAM_TRIANGLES], indices, 3 * sizeof *indices);
    return KARST_OK;
}

// The JSON's arrays, which grow side by side, each with a comma after every item.
enum { MESHES, MATERIALS, ACCESSORS, VIEWS, LIST_COUNT };

typedef struct document {
    const karst_mesh_writer *writer;
    karst_printer lists[LIST_COUNT];
    size_t primitive_count, view_count;
    uint64_t buffer_size;
    bool has_strong_emission;
} document;

static void close_list(karst_printer *json, const char *closing) {
    json->bytes.count -= json->result == KARST_OK; // The last comma.
    karst_print(json, "%s", closing);
}

static void print_array(karst_printer *json, const char *key, const double *values, size_t count,
                        int digits) {
    karst_print(json, "\"%s\":[", key);
    karst_print_reals(json, values, count, digits, ",");
    karst_print(json, "],");
}

static void print_number(karst_printer *json, const char *key, double value) {
    karst_print(json, "\"%s\":", key);
    karst_print_reals(json, &value, 1, FLOAT_DIGITS - 2, "");
    karst_print(json, ",");
}

// The factor cannot pass 1, so the rest of a stronger emission needs an extension.
static void print_emission(document *glb, const mesh_material *material, const double colour[3]) {
    double emission = material->desc.emission;
    karst_printer *json = &glb->lists[MATERIALS];
    double share = MIN(emission, 1);
    const double factor[3] = {colour[0] * share, colour[1] * share, colour[2] * share};
    print_array(json, "emissiveFactor", factor, 3, FLOAT_DIGITS);
    if (glb->writer->has_atlas) {
        karst_print(json, "\"emissiveTexture\":{\"index\":%u},", material->image);
    }
    if (emission > 1) {
        karst_print(json, "\"extensions\":{" EMISSIVE_STRENGTH ":{");
        print_number(json, "emissiveStrength", emission);
        close_list(json, "}},");
        glb->has_strong_emission = true;
    }
}

static void print_material(document *glb, const mesh_material *material) {
    const karst_material_desc *desc = &material->desc;
    karst_printer *json = &glb->lists[MATERIALS];
    bool has_atlas = glb->writer->has_atlas;
    bool blends = desc->opacity == KARST_TRANSLUCENT;
    double colour[4] = {1, 1, 1, blends ? desc->colour[3] / 255.0 : 1};
    for (int channel = 0; channel < 3 && !has_atlas; channel++) {
        colour[channel] = linear_from_srgb(desc->colour[channel] / 255.0);
    }
    karst_print(json, "{\"name\":");
    karst_print_quoted(json, desc->name);
    karst_print(json, ",\"pbrMetallicRoughness\":{");
    if (has_atlas) {
        karst_print(json, "\"baseColorTexture\":{\"index\":%u},", material->image);
    }
    print_array(json, "baseColorFactor", colour, 4, FLOAT_DIGITS);
    print_number(json, "roughnessFactor", desc->roughness);
    karst_print(json, "\"metallicFactor\":0},");
    if (desc->emission > 0) {
        print_emission(glb, material, colour);
    }
    if (blends || (has_atlas && desc->opacity == KARST_CUTOUT)) {
        karst_print(json, "\"alphaMode\":\"%s\",", blends ? "BLEND" : "MASK");
    }
    close_list(json, "},");
}

// Leaves the view open for more keys.
static void open_view(document *glb, uint64_t size) {
    karst_print(&glb->lists[VIEWS],
                "{\"buffer\":0,\"byteOffset\":%" PRIu64 ",\"byteLength\":%" PRIu64,
                glb->buffer_size, size);
    glb->buffer_size += size;
    glb->view_count++;
}

static void print_accessor(document *glb, const mesh_part *part, int stream) {
    static const char *const types[STREAM_COUNT] = {"VEC3", "VEC3", "VEC2", "SCALAR"};
    karst_printer *json = &glb->lists[ACCESSORS];
    bool is_indices = stream == STREAM_TRIANGLES;
    karst_print(json,
                "{\"bufferView\":%zu,\"componentType\":%d,\"count\":%" PRIu64 ",\"type\":\"%s\",",
                glb->view_count, is_indices ? GLTF_UINT32 : GLTF_FLOAT,
                is_indices ? 3 * part->triangle_count : part->vertex_count, types[stream]);
    if (stream == STREAM_VERTICES) {
        const double low[3] = {part->low[0], part->low[1], part->low[2]};
        const double high[3] = {part->high[0], part->high[1], part->high[2]};
        print_array(json, "min", low, 3, DOUBLE_DIGITS);
        print_array(json, "max", high, 3, DOUBLE_DIGITS);
    }
    close_list(json, "},");
    open_view(glb, part->streams[stream].size);
    karst_print(&glb->lists[VIEWS], ",\"target\":%d},",
                is_indices ? GLTF_INDEX_BUFFER : GLTF_VERTEX_BUFFER);
}

static void print_primitive(document *glb, const mesh_material *material) {
    static const char *const names[STREAM_TRIANGLES] = {"POSITION", "NORMAL", "TEXCOORD_0"};
    karst_printer *json = &glb->lists[MESHES];
    if (glb->primitive_count % MESH_PRIMITIVES == 0) {
        karst_print(json, "{\"primitives\":[");
    } else {
        json->bytes.count -= json->result == KARST_OK ? strlen("]},") : 0;
        karst_print(json, ",");
    }
    karst_print(json, "{\"attributes\":{");
    for (int stream = 0; stream < STREAM_TRIANGLES; stream++) {
        if (material->part.streams[stream].size > 0) {
            karst_print(json, "\"%s\":%zu,", names[stream], glb->view_count);
            print_accessor(glb, &material->part, stream);
        }
    }
    close_list(json, "},");
    karst_print(json, "\"indices\":%zu,\"material\":%zu}]},", glb->view_count,
                glb->primitive_count++);
    print_accessor(glb, &material->part, STREAM_TRIANGLES);
    print_material(glb, material);
}

static void print_scene(const document *glb, karst_printer *json) {
    size_t mesh_count = (glb->primitive_count + MESH_PRIMITIVES - 1) / MESH_PRIMITIVES;
    karst_print(json, "\"scene\":0,\"scenes\":[{\"nodes\":[");
    for (size_t i = 0; i < MAX(mesh_count, 1); i++) {
        karst_print(json, "%zu,", i);
    }
    close_list(json, "]}],\"nodes\":[");
    for (size_t i = 0; i < MAX(mesh_count, 1); i++) {
        karst_print(json, "{\"name\":\"karst\",");
        if (i < mesh_count) {
            karst_print(json, "\"mesh\":%zu,", i);
        }
        if (glb->writer->is_far) {
            print_array(json, "translation", glb->writer->centre, 3, DOUBLE_DIGITS);
        }
        close_list(json, "},");
    }
    close_list(json, "],");
}

// In a whole atlas the tiles lie edge to edge, so any filtering would bleed.
static void print_atlas(document *glb, karst_printer *json) {
    const mesh_atlas *atlas = &glb->writer->atlas;
    karst_print(json, "\"samplers\":[{\"magFilter\":%d,\"minFilter\":%d}],\"textures\":[",
                GLTF_NEAREST,
                writer_repeats_tiles(glb->writer) ? GLTF_NEAREST_MIPMAP_LINEAR : GLTF_NEAREST);
    for (size_t i = 0; i < atlas->ends.count; i++) {
        karst_print(json, "{\"source\":%zu,\"sampler\":0},", i);
    }
    close_list(json, "],\"images\":[");
    for (size_t i = 0; i < atlas->ends.count; i++) {
        karst_print(json, "{\"mimeType\":\"image/png\",\"bufferView\":%zu},", glb->view_count);
        open_view(glb, atlas->ends.items[i] - (i > 0 ? atlas->ends.items[i - 1] : 0));
        karst_print(&glb->lists[VIEWS], "},");
    }
    close_list(json, "],");
}

// No array may be empty, so a mesh with no triangles is a node alone.
static karst_result print_document(document *glb, karst_printer *json) {
    static const char *const keys[LIST_COUNT] = {"meshes", "materials", "accessors", "bufferViews"};
    const karst_mesh_writer *writer = glb->writer;
    for (size_t id = 0; id < writer->materials.count; id++) {
        if (writer->materials.items[id].is_used) {
            print_primitive(glb, &writer->materials.items[id]);
        }
    }
    karst_print(json,
                "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Karst " KARST_VERSION "\"},%s",
                glb->has_strong_emission ? "\"extensionsUsed\":[" EMISSIVE_STRENGTH "]," : "");
    print_scene(glb, json);
    if (glb->primitive_count > 0) {
        if (writer->has_atlas) {
            print_atlas(glb, json);
        }
        for (int i = 0; i < LIST_COUNT; i++) {
            const karst_printer *list = &glb->lists[i];
            TRY(list->result);
            karst_print(json, "\"%s\":[", keys[i]);
            TRY(bytes_append(json->heap, &json->bytes, list->bytes.items, list->bytes.count));
            close_list(json, "],");
        }
        karst_print(json, "\"buffers\":[{\"byteLength\":%" PRIu64 "}],", glb->buffer_size);
    }
    close_list(json, "}");
    karst_print(json, "%*s", (int)((0 - json->bytes.count) % 4), "");
    return json->result;
}

static karst_result frame_chunks(const document *glb, karst_printer *header) {
    size_t json_size = header->bytes.count - GLB_HEADER_BYTES - GLB_CHUNK_HEADER_BYTES;
    uint64_t binary_size = (glb->buffer_size + 3) / 4 * 4;
    if (binary_size > 0) {
        const uint32_t chunk[2] = {(uint32_t)binary_size, GLB_BINARY_CHUNK};
        TRY(bytes_append(header->heap, &header->bytes, chunk, sizeof chunk));
    }
    uint64_t total = header->bytes.count + binary_size;
    if (total > UINT32_MAX) {
        return karst_writer_fail_too_long(glb->writer);
    }
    const uint32_t start[5] = {GLB_MAGIC, GLB_VERSION, (uint32_t)total, (uint32_t)json_size,
                               GLB_JSON_CHUNK};
    memcpy(header->bytes.items, start, sizeof start);
    return KARST_OK;
}

static karst_result print_header(const karst_mesh_writer *writer, karst_printer *header) {
    document glb = {.writer = writer};
    for (int i = 0; i < LIST_COUNT; i++) {
        glb.lists[i].heap = header->heap;
    }
    karst_print(header, "%*s", GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES, "");
    karst_result result = print_document(&glb, header);
    for (int i = 0; i < LIST_COUNT; i++) {
        ARRAY_RELEASE(header->heap, &glb.lists[i].bytes);
    }
    return result == KARST_OK ? frame_chunks(&glb, header) : result;
}

const mesh_encoder karst_glb_encoder = {
    .name = "glTF",
    .has_parts = true,
    .max_bytes = UINT32_MAX,
    .vertex = put_vertex,
    .triangle = put_triangle,
    .print_header = print_header,
};
