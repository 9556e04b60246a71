// Reads the scene of a binary glTF file, with each node's mesh moved into its place.
#include "format/mesh/colour.h"
#include "format/mesh/glb.h"
#include "format/mesh/glb_document.h"

// Instances may come to this many vertices and corners, and so many more for each byte of the file.
enum { FREE_ITEMS = 1 << 17, BYTE_ITEMS = 8, MAX_DEPTH = 256 };

// The images of the three axes, and then of the origin.
typedef struct transform {
    double columns[4][3];
} transform;

typedef struct scene_reader {
    mesh_reader *in;
    glb_document glb;
    int64_t items_left;
    karst_bytes visited; // A flag for each node.
} scene_reader;

static const transform identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

// Leaves `values` alone if the key is absent.
static karst_result read_numbers(const cJSON *object, const char *key, double *values,
                                 size_t count) {
    const cJSON *array = glb_member(object, key);
    const cJSON *item = array ? array->child : NULL;
    for (size_t i = 0; array && i < count; i++, item = item->next) {
        if (!item || !cJSON_IsNumber(item)) {
            return FAIL(KARST_ERROR_FORMAT, "a '%s' needs %zu numbers", key, count);
        }
        values[i] = item->valuedouble;
    }
    return KARST_OK;
}

static void apply(const transform *by, const double point[3], double weight, double moved[3]) {
    for (int axis = 0; axis < 3; axis++) {
        moved[axis] = by->columns[0][axis] * point[0] + by->columns[1][axis] * point[1] +
                      by->columns[2][axis] * point[2] + by->columns[3][axis] * weight;
    }
}

static karst_result read_transform(const cJSON *node, transform *local) {
    double q[4] = {0, 0, 0, 1};
    double scale[3] = {1, 1, 1};
    double matrix[16] = {0};
    *local = identity;
    TRY(read_numbers(node, "translation", local->columns[3], 3));
    TRY(read_numbers(node, "rotation", q, 4));
    TRY(read_numbers(node, "scale", scale, 3));
    TRY(read_numbers(node, "matrix", matrix, 16));
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        local->columns[i][i] = scale[i] * (1 - 2 * (q[j] * q[j] + q[k] * q[k]));
        local->columns[i][j] = scale[i] * 2 * (q[i] * q[j] + q[k] * q[3]);
        local->columns[i][k] = scale[i] * 2 * (q[i] * q[k] - q[j] * q[3]);
    }
    for (size_t i = 0; i < 4 && glb_member(node, "matrix"); i++) {
        memcpy(local->columns[i], matrix + 4 * i, sizeof local->columns[i]);
    }
    return KARST_OK;
}

static bool is_mirror(const transform *by) {
    const double(*c)[3] = by->columns;
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        determinant += c[0][i] * (c[1][j] * c[2][k] - c[1][k] * c[2][j]);
    }
    return determinant < 0;
}

static karst_result spend(scene_reader *scene, size_t items) {
    scene->items_left -= (int64_t)items;
    if (scene->items_left < 0) {
        return FAIL(KARST_ERROR_LIMIT,
                    "its instances are past the limit of %d vertices and corners for each byte",
                    BYTE_ITEMS);
    }
    return KARST_OK;
}

static karst_result read_material(const scene_reader *scene, const cJSON *reference,
                                  double factor[4], bool *uses_alpha) {
    const cJSON *material;
    TRY(karst_glb_find(&scene->glb, GLB_MATERIALS, reference, &material));
    const char *mode = cJSON_GetStringValue(glb_member(material, "alphaMode"));
    *uses_alpha = mode && strcmp(mode, "OPAQUE") != 0;
    return read_numbers(glb_member(material, "pbrMetallicRoughness"), "baseColorFactor", factor, 4);
}

static read_colour colour_from(const double factor[4], bool uses_alpha, const glb_accessor *colours,
                               size_t vertex) {
    read_colour colour = {{0, 0, 0, 255}, true};
    for (size_t i = 0; i < (uses_alpha ? 4 : 3); i++) {
        double value =
            factor[i] * (i < colours->components ? karst_glb_value(colours, vertex, i) : 1);
        colour.rgba[i] = colour_byte(i < 3 ? srgb_from_linear(value) : value);
    }
    return colour;
}

static karst_result add_vertices(scene_reader *scene, const cJSON *primitive,
                                 const glb_accessor *positions, const transform *place) {
    const cJSON *material = glb_member(primitive, "material");
    const cJSON *reference = glb_member(glb_member(primitive, "attributes"), "COLOR_0");
    double factor[4] = {1, 1, 1, 1};
    bool uses_alpha = true;
    glb_accessor colours = {0};
    read_vertex vertex = {0};
    if (material) {
        TRY(read_material(scene, material, factor, &uses_alpha));
        vertex.colour = colour_from(factor, uses_alpha, &colours, 0);
    }
    if (reference) {
        TRY(karst_glb_accessor(&scene->glb, reference, 3, 4, &colours));
        if (colours.count != positions->count) {
            return FAIL(KARST_ERROR_FORMAT, "a primitive's colours and positions differ in number");
        }
    }
    for (size_t i = 0; i < positions->count; i++) {
        const double point[3] = {karst_glb_value(positions, i, 0), karst_glb_value(positions, i, 1),
                                 karst_glb_value(positions, i, 2)};
        apply(place, point, 1, vertex.position);
        if (reference) {
            vertex.colour = colour_from(factor, uses_alpha, &colours, i);
        }
        TRY(karst_reader_add_vertex(scene->in, &vertex));
    }
    return KARST_OK;
}

// `indices` has only a count if the vertices are used in order. They start at `first`.
static karst_result add_triangles(mesh_reader *in, const glb_accessor *indices, int mode,
                                  size_t first, bool is_mirrored) {
    size_t vertex_count = in->vertices.count - first;
    uint32_t last[3] = {0};
    for (size_t i = 0; i < indices->count; i++) {
        double index = indices->data ? karst_glb_value(indices, i, 0) : (double)i;
        if (!(index >= 0 && index < (double)vertex_count)) {
            return FAIL(KARST_ERROR_FORMAT, "a triangle uses vertex %.0f, and there are only %zu",
                        index, vertex_count);
        }
        last[0] = mode == GLTF_TRIANGLE_FAN && i > 2 ? last[0] : last[1];
        last[1] = last[2];
        last[2] = (uint32_t)(first + (size_t)index);
        if (mode == GLTF_TRIANGLE_STRIP && i >= 2) {
            TRY(karst_reader_add_from_strip(in, last, i + 1 + is_mirrored, (read_colour){0}));
        } else if (mode == GLTF_TRIANGLES ? i % 3 == 2 : i >= 2) {
            TRY(karst_reader_add_corner(in, last[0]));
            TRY(karst_reader_add_corner(in, last[1 + is_mirrored]));
            TRY(karst_reader_add_corner(in, last[2 - is_mirrored]));
            TRY(karst_reader_end_face(in, (read_colour){0}));
        }
    }
    return KARST_OK;
}

// Points and lines are passed over.
static karst_result read_primitive(scene_reader *scene, const cJSON *primitive,
                                   const transform *place) {
    const cJSON *position = glb_member(glb_member(primitive, "attributes"), "POSITION");
    const cJSON *given_mode = glb_member(primitive, "mode");
    int mode = given_mode ? given_mode->valueint : GLTF_TRIANGLES;
    TRY(spend(scene, 1));
    if (!position || mode < GLTF_TRIANGLES || mode > GLTF_TRIANGLE_FAN) {
        return KARST_OK;
    }
    glb_accessor positions;
    TRY(karst_glb_accessor(&scene->glb, position, 3, 3, &positions));
    glb_accessor indices = {.count = positions.count};
    if (glb_member(primitive, "indices")) {
        TRY(karst_glb_accessor(&scene->glb, glb_member(primitive, "indices"), 1, 1, &indices));
    }
    if (mode == GLTF_TRIANGLES && indices.count % 3 != 0) {
        return FAIL(KARST_ERROR_FORMAT, "a primitive's %zu corners do not make whole triangles",
                    indices.count);
    }
    TRY(spend(scene, positions.count + indices.count));
    size_t first = scene->in->vertices.count;
    TRY(add_vertices(scene, primitive, &positions, place));
    return add_triangles(scene->in, &indices, mode, first, is_mirror(place));
}

static karst_result read_mesh(scene_reader *scene, const cJSON *mesh, const transform *place) {
    const cJSON *primitive;
    cJSON_ArrayForEach(primitive, glb_member(mesh, "primitives")) {
        TRY(read_primitive(scene, primitive, place));
    }
    return KARST_OK;
}

static karst_result read_nodes(scene_reader *scene, const cJSON *references,
                               const transform *parent, int depth) {
    const cJSON *reference;
    cJSON_ArrayForEach(reference, references) {
        const cJSON *node, *mesh;
        TRY(karst_glb_find(&scene->glb, GLB_NODES, reference, &node));
        if (scene->visited.items[reference->valueint]++ != 0 || depth == MAX_DEPTH) {
            return FAIL(KARST_ERROR_FORMAT, "node %d is in the scene twice, or more than %d deep",
                        reference->valueint, MAX_DEPTH);
        }
        transform local, place;
        TRY(read_transform(node, &local));
        for (int i = 0; i < 4; i++) {
            apply(parent, local.columns[i], i == 3, place.columns[i]);
        }
        if (glb_member(node, "mesh")) {
            TRY(karst_glb_find(&scene->glb, GLB_MESHES, glb_member(node, "mesh"), &mesh));
            TRY(read_mesh(scene, mesh, &place));
        }
        TRY(read_nodes(scene, glb_member(node, "children"), &place, depth + 1));
    }
    return KARST_OK;
}

// A file with no scene is a library, and each of its meshes is read as it lies.
static karst_result read_scene(scene_reader *scene) {
    glb_document *glb = &scene->glb;
    TRY(karst_glb_open(glb, scene->in));
    if (glb->lists[GLB_SCENES].count == 0) {
        for (size_t i = 0; i < glb->lists[GLB_MESHES].count; i++) {
            TRY(read_mesh(scene, glb->lists[GLB_MESHES].items[i], &identity));
        }
        return KARST_OK;
    }
    const cJSON *chosen = glb->lists[GLB_SCENES].items[0];
    if (glb_member(glb->root, "scene")) {
        TRY(karst_glb_find(glb, GLB_SCENES, glb_member(glb->root, "scene"), &chosen));
    }
    TRY(ARRAY_RESERVE(scene->in->heap, &scene->visited, glb->lists[GLB_NODES].count));
    memset(scene->visited.items, 0, glb->lists[GLB_NODES].count);
    return read_nodes(scene, glb_member(chosen, "nodes"), &identity, 0);
}

karst_result karst_read_glb(mesh_reader *in) {
    scene_reader scene = {in, .items_left = FREE_ITEMS + BYTE_ITEMS * (int64_t)in->bytes.left};
    karst_result result = read_scene(&scene);
    karst_glb_close(&scene.glb, in->heap);
    ARRAY_RELEASE(in->heap, &scene.visited);
    return result;
}
