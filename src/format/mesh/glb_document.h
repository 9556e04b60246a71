// A binary glTF file's JSON, and the typed arrays that its accessors find in the binary chunk.
#ifndef KARST_FORMAT_MESH_GLB_DOCUMENT_H
#define KARST_FORMAT_MESH_GLB_DOCUMENT_H

#include "format/json.h"
#include "format/mesh/reader.h"

typedef enum glb_list {
    GLB_SCENES,
    GLB_NODES,
    GLB_MESHES,
    GLB_MATERIALS,
    GLB_ACCESSORS,
    GLB_VIEWS,
    GLB_BUFFERS,
    GLB_LIST_COUNT,
} glb_list;

// Zero it to start, and close it whether or not it opens.
typedef struct glb_document {
    cJSON *root;
    ARRAY(const cJSON *) lists[GLB_LIST_COUNT]; // cJSON's own are linked, and slow to index.
    karst_reader binary;
} glb_document;

// All of it lies within the binary chunk.
typedef struct glb_accessor {
    const uint8_t *data;
    size_t count, stride;
    size_t components, component_size;
    int type; // Of a component.
    bool is_normalised;
} glb_accessor;

karst_result karst_glb_open(glb_document *glb, mesh_reader *in);
void karst_glb_close(glb_document *glb, karst_heap *heap);

// The item of a list that a JSON number refers to.
karst_result karst_glb_find(const glb_document *glb, glb_list list, const cJSON *reference,
                            const cJSON **item);

// Opens an accessor whose elements have from `least` to `most` components.
karst_result karst_glb_accessor(const glb_document *glb, const cJSON *reference, size_t least,
                                size_t most, glb_accessor *accessor);

double karst_glb_value(const glb_accessor *accessor, size_t element, size_t component);

// NULL if either is missing.
static inline const cJSON *glb_member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

#endif
