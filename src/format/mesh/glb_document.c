// Opens a binary glTF file: its chunks, its JSON's lists and its accessors.
#include "format/mesh/glb_document.h"

#include "format/mesh/glb.h"

enum { MAX_JSON_BYTES = 64 << 20 };

static const char *const list_keys[GLB_LIST_COUNT] = {
    "scenes", "nodes", "meshes", "materials", "accessors", "bufferViews", "buffers"};

// Empty if the next chunk is of another type.
static karst_reader take_chunk(karst_reader *file, uint32_t type) {
    uint32_t header[2];
    take_bytes(file, header, sizeof header);
    karst_reader chunk = take_part(file, header[0]);
    chunk.left = header[1] == type ? chunk.left : 0;
    return chunk;
}

static karst_result find_chunks(karst_reader file, karst_reader *json, karst_reader *binary) {
    size_t size = file.left;
    uint32_t header[3];
    if (memcmp(file.next, "glTF", MIN(size, 4)) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "this is not a binary glTF file, which starts with 'glTF'");
    }
    take_bytes(&file, header, sizeof header);
    if (!file.failed && header[1] != GLB_VERSION) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "this is glTF %u, and only 2 can be read", header[1]);
    }
    if (file.failed || header[2] > size) {
        return FAIL(KARST_ERROR_FORMAT, "the file is truncated: it has only %zu bytes", size);
    }
    *json = take_chunk(&file, GLB_JSON_CHUNK);
    if (file.left > 0 && size - file.left < header[2]) {
        *binary = take_chunk(&file, GLB_BINARY_CHUNK);
    }
    if (file.failed || json->left == 0) {
        return FAIL(KARST_ERROR_FORMAT, "the JSON is missing, or a chunk runs past the file's end");
    }
    if (json->left > MAX_JSON_BYTES) {
        return FAIL(KARST_ERROR_LIMIT, "the JSON is past the limit of %d bytes", MAX_JSON_BYTES);
    }
    return KARST_OK;
}

// Those that bear only on looks do no harm.
static karst_result check_extensions(const cJSON *root) {
    const cJSON *extension;
    cJSON_ArrayForEach(extension, glb_member(root, "extensionsRequired")) {
        const char *name = cJSON_IsString(extension) ? extension->valuestring : "";
        if (strstr(name, "mesh") && strcmp(name, "KHR_mesh_quantization") != 0) {
            return FAIL(KARST_ERROR_UNSUPPORTED, "the file needs %.*s; export it without that",
                        karst_quoted_length(name, strlen(name)), name);
        }
    }
    return KARST_OK;
}

karst_result karst_glb_open(glb_document *glb, mesh_reader *in) {
    TRY(find_chunks(in->bytes, &in->bytes, &glb->binary));
    size_t size = in->bytes.left;
    while (size > 0 && in->bytes.next[size - 1] == 0) { // Some programs pad with these.
        size--;
    }
    TRY(karst_reader_decode(in, size));
    in->words.line = 0;
    karst_result parsed = karst_json_parse(&in->text, in->name, &glb->root);
    in->has_named_file = parsed != KARST_OK;
    TRY(parsed);
    if (!glb_member(glb->root, "asset")) {
        return FAIL(KARST_ERROR_FORMAT, "the JSON has no 'asset', so it is not glTF");
    }
    for (int list = 0; list < GLB_LIST_COUNT; list++) {
        const cJSON *item;
        cJSON_ArrayForEach(item, glb_member(glb->root, list_keys[list])) {
            TRY(ARRAY_APPEND(in->heap, &glb->lists[list], item));
        }
    }
    return check_extensions(glb->root);
}

void karst_glb_close(glb_document *glb, karst_heap *heap) {
    cJSON_Delete(glb->root);
    for (int list = 0; list < GLB_LIST_COUNT; list++) {
        ARRAY_RELEASE(heap, &glb->lists[list]);
    }
}

static bool is_count(const cJSON *number) {
    return cJSON_IsNumber(number) && number->valuedouble >= 0 &&
           number->valuedouble <= UINT32_MAX &&
           number->valuedouble == (uint32_t)number->valuedouble;
}

karst_result karst_glb_find(const glb_document *glb, glb_list list, const cJSON *reference,
                            const cJSON **item) {
    if (!is_count(reference) || (size_t)reference->valuedouble >= glb->lists[list].count) {
        return FAIL(KARST_ERROR_FORMAT, "an index into '%s' is missing, or is not below %zu",
                    list_keys[list], glb->lists[list].count);
    }
    *item = glb->lists[list].items[(size_t)reference->valuedouble];
    return KARST_OK;
}

// 0 if it is absent.
static karst_result read_count(const cJSON *object, const char *key, uint64_t *count) {
    const cJSON *number = glb_member(object, key);
    if (number && !is_count(number)) {
        return FAIL(KARST_ERROR_FORMAT, "a '%s' is not a whole number from 0 to 2^32 - 1", key);
    }
    *count = number ? (uint64_t)number->valuedouble : 0;
    return KARST_OK;
}

static karst_result open_view(const glb_document *glb, const cJSON *accessor, karst_reader *bytes,
                              uint64_t *stride) {
    const cJSON *view, *buffer;
    uint64_t offset, length;
    if (glb_member(accessor, "sparse")) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "sparse accessors cannot be read");
    }
    TRY(karst_glb_find(glb, GLB_VIEWS, glb_member(accessor, "bufferView"), &view));
    TRY(karst_glb_find(glb, GLB_BUFFERS, glb_member(view, "buffer"), &buffer));
    if (glb_member(buffer, "uri")) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the mesh is not in the file's own binary chunk");
    }
    TRY(read_count(view, "byteOffset", &offset));
    TRY(read_count(view, "byteLength", &length));
    TRY(read_count(view, "byteStride", stride));
    karst_reader binary = glb->binary;
    take_part(&binary, offset);
    *bytes = take_part(&binary, length);
    return bytes->failed ? FAIL(KARST_ERROR_FORMAT, "a buffer view runs past the end of its buffer")
                         : KARST_OK;
}

static size_t components_in(const cJSON *type) {
    static const char *const names[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    for (size_t i = 0; i < COUNT_OF(names) && cJSON_IsString(type); i++) {
        if (strcmp(type->valuestring, names[i]) == 0) {
            return i + 1;
        }
    }
    return 0;
}

karst_result karst_glb_accessor(const glb_document *glb, const cJSON *reference, size_t least,
                                size_t most, glb_accessor *accessor) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 0, 4, 4}; // From GLTF_INT8.
    const cJSON *json;
    karst_reader bytes;
    uint64_t type, count, offset, stride;
    TRY(karst_glb_find(glb, GLB_ACCESSORS, reference, &json));
    TRY(read_count(json, "componentType", &type));
    TRY(read_count(json, "count", &count));
    TRY(read_count(json, "byteOffset", &offset));
    TRY(open_view(glb, json, &bytes, &stride));
    size_t components = components_in(glb_member(json, "type"));
    size_t size = type >= GLTF_INT8 && type <= GLTF_FLOAT ? sizes[type - GLTF_INT8] : 0;
    if (size == 0 || components < least || components > most) {
        return FAIL(KARST_ERROR_FORMAT, "an accessor's type does not suit its use");
    }
    stride = stride != 0 ? stride : components * size;
    take_part(&bytes, offset);
    if (bytes.failed || (count > 0 && (count - 1) * stride + components * size > bytes.left)) {
        return FAIL(KARST_ERROR_FORMAT, "an accessor runs past the end of its buffer view");
    }
    *accessor = (glb_accessor){.data = bytes.next,
                               .count = (size_t)count,
                               .stride = (size_t)stride,
                               .components = components,
                               .component_size = size,
                               .type = (int)type,
                               .is_normalised = cJSON_IsTrue(glb_member(json, "normalized"))};
    return KARST_OK;
}

double karst_glb_value(const glb_accessor *accessor, size_t element, size_t component) {
    size_t size = accessor->component_size;
    const uint8_t *at = accessor->data + element * accessor->stride + component * size;
    if (accessor->type == GLTF_FLOAT) {
        float real;
        memcpy(&real, at, sizeof real);
        return real;
    }
    uint32_t bits = 0;
    memcpy(&bits, at, size);
    double range = (double)((uint64_t)1 << 8 * size);
    bool is_signed = accessor->type == GLTF_INT8 || accessor->type == GLTF_INT16;
    double value = is_signed && bits >= range / 2 ? bits - range : bits;
    return accessor->is_normalised ? MAX(value / ((is_signed ? range / 2 : range) - 1), -1) : value;
}
