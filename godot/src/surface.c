// Writes triangles straight into the buffers that Godot's renderers upload, which spares the main
// thread Godot's own conversion. The layout is that of ARRAY_FLAG_FORMAT_VERSION_2.
#include "looks.h"
#include "space.h"

#include <math.h>
#include <string.h>

#define FORMAT                                                                                     \
    (GD_ARRAY_FORMAT_VERTEX | GD_ARRAY_FORMAT_NORMAL | GD_ARRAY_FORMAT_TANGENT |                   \
     GD_ARRAY_FORMAT_COLOR | GD_ARRAY_FORMAT_TEX_UV | GD_ARRAY_FORMAT_CUSTOM0 |                    \
     GD_ARRAY_FORMAT_INDEX | GD_ARRAY_CUSTOM_RGB_FLOAT << GD_ARRAY_FORMAT_CUSTOM0_SHIFT |          \
     GD_ARRAY_FLAG_FORMAT_VERSION_2)

enum { STAGING_BYTES = 8000000 };

// A vertex's code is the way out of its quad, as three digits of base 3, and then this bit.
enum { NOT_OUTWARD = 1 + 3 + 9, CUTOUT_BIT = 32 };

// These follow all the positions. Both are octahedral.
typedef struct frame {
    uint16_t normal[2], tangent[2];
} frame;

typedef struct attributes {
    uint8_t colour[4];
    float uv[2];
    // Three bytes each, as the Compatibility renderer reads only the first of a custom attribute's
    // bytes: the tile's column and row, and a code; the atlas's size; occlusion, roughness,
    // emission.
    float tile, atlas, finish;
} attributes;

// The ways that a face's picture runs right and down, as seen from the air.
static const gd_vector3 rights[] = {{0, 0, 1}, {0, 0, -1}, {1, 0, 0},
                                    {1, 0, 0}, {-1, 0, 0}, {1, 0, 0}};
static const gd_vector3 downs[] = {{0, -1, 0}, {0, -1, 0}, {0, 0, -1},
                                   {0, 0, 1},  {0, -1, 0}, {0, -1, 0}};

static gd_vector3 vector_at(const float *floats, size_t index) {
    return (gd_vector3){floats[3 * index], floats[3 * index + 1], floats[3 * index + 2]};
}

static karst_face nearest_face(gd_vector3 n) {
    float x = fabsf(n.x), y = fabsf(n.y), z = fabsf(n.z);
    return (karst_face)(y >= x && y >= z ? 2 + (n.y > 0) : x >= z ? n.x > 0 : 4 + (n.z > 0));
}

static void fold(gd_vector3 v, float square[2]) {
    float scale = 1 / (fabsf(v.x) + fabsf(v.y) + fabsf(v.z) + 1e-20F);
    float x = v.x * scale, y = v.y * scale;
    square[0] = (v.z >= 0 ? x : copysignf(1 - fabsf(y), x)) / 2 + 0.5F;
    square[1] = (v.z >= 0 ? y : copysignf(1 - fabsf(x), y)) / 2 + 0.5F;
}

static frame frame_for(gd_vector3 normal, karst_face face) {
    gd_vector3 right = rights[face];
    float lean = kg_dot(right, normal), n[2], t[2];
    fold(normal, n);
    fold((gd_vector3){right.x - lean * normal.x, right.y - lean * normal.y,
                      right.z - lean * normal.z},
         t);
    t[1] = MAX(t[1], 1.0F / 32767) / 2 + 0.5F; // The upper half stands for a positive binormal.
    frame made = {{(uint16_t)(n[0] * 65535), (uint16_t)(n[1] * 65535)},
                  {(uint16_t)(t[0] * 65535), (uint16_t)(t[1] * 65535)}};
    if (made.tangent[0] == 0 && made.tangent[1] == 65535) {
        made.tangent[0] = 65535; // The same direction. Godot takes the first to mean compression.
    }
    return made;
}

static gd_aabb write_positions(const kg_part *part, gd_vector3 *positions) {
    const karst_mesh *mesh = part->mesh;
    gd_vector3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < part->vertex_count; i++) {
        size_t at = part->first_vertex + i;
        bool is_drawn_back =
            part->finer_faces && karst_uses_secondary(mesh->borders[at], part->finer_faces);
        gd_vector3 p = vector_at(is_drawn_back ? mesh->secondary_positions : mesh->positions, at);
        positions[i] = p =
            (gd_vector3){p.x + part->shift.x, p.y + part->shift.y, p.z + part->shift.z};
        low = (gd_vector3){MIN(low.x, p.x), MIN(low.y, p.y), MIN(low.z, p.z)};
        high = (gd_vector3){MAX(high.x, p.x), MAX(high.y, p.y), MAX(high.z, p.z)};
    }
    return (gd_aabb){low, {high.x - low.x, high.y - low.y, high.z - low.z}};
}

static int sign(float value) {
    return (value > 0) - (value < 0);
}

static float as_float(uint32_t first, uint32_t second, uint32_t third) {
    return (float)(first | second << 8 | third << 16);
}

static gd_vector3 centre_of(const gd_vector3 p[4]) {
    return (gd_vector3){(p[0].x + p[1].x + p[2].x + p[3].x) / 4,
                        (p[0].y + p[1].y + p[2].y + p[3].y) / 4,
                        (p[0].z + p[1].z + p[2].z + p[3].z) / 4};
}

// `out` leads from the centre of its quad to the vertex, and is zero if it is in none.
static attributes attributes_of(const kg_look *look, karst_face face, gd_vector3 position,
                                gd_vector3 out, uint8_t occlusion) {
    const uint8_t *tile = look->tiles[face];
    int code = NOT_OUTWARD + sign(out.x) + 3 * sign(out.y) + 9 * sign(out.z) +
               (look->is_cutout ? CUTOUT_BIT : 0);
    attributes made = {
        .uv = {kg_dot(position, rights[face]), kg_dot(position, downs[face])},
        .tile = as_float(tile[0], tile[1], (uint32_t)code),
        .atlas = as_float(tile[2], tile[3], 0),
        .finish = as_float(occlusion, look->roughness, look->emission),
    };
    memcpy(made.colour, look->colour, sizeof made.colour);
    return made;
}

// What is in no quad cannot span one tile, so it is only scaled as the shader expects.
static void move_into_atlas(float uv[2], const uint8_t tile[4], karst_face face,
                            const gd_vector3 *out) {
    if (out) {
        uv[0] = (float)(tile[0] + (kg_dot(*out, rights[face]) > 0));
        uv[1] = (float)(tile[1] + (kg_dot(*out, downs[face]) > 0));
    }
    uv[0] /= (float)MAX(tile[2], 1);
    uv[1] /= (float)MAX(tile[3], 1);
}

// Returns whether any of them is a cutout.
static bool write_attributes(kg_looks *looks, const kg_part *part, const gd_vector3 *positions,
                             frame *frames, attributes *written) {
    const karst_mesh *mesh = part->mesh;
    const size_t alike = part->is_of_quads ? 4 : 1;
    bool has_cutout = false;
    for (size_t first = 0; first < part->vertex_count; first += alike) {
        const gd_vector3 normal = vector_at(mesh->normals, part->first_vertex + first);
        const gd_vector3 centre =
            part->is_of_quads ? centre_of(&positions[first]) : positions[first];
        const karst_face face = nearest_face(normal);
        const frame shared = frame_for(normal, face);
        const kg_look *look = kg_look_of(looks, mesh->materials[part->first_vertex + first]);
        has_cutout |= look->is_cutout;
        for (size_t i = first; i < first + alike; i++) {
            gd_vector3 p = positions[i], out = {p.x - centre.x, p.y - centre.y, p.z - centre.z};
            frames[i] = shared;
            written[i] = attributes_of(
                look, face, p, out, mesh->occlusion ? mesh->occlusion[part->first_vertex + i] : 0);
            if (looks->has_uvs_in_atlas) {
                move_into_atlas(written[i].uv, look->tiles[face], face,
                                part->is_of_quads ? &out : NULL);
            }
        }
    }
    return has_cutout;
}

// Godot's front faces are clockwise, and it goes by the number of vertices for the indices' width.
static gd_packed pack_indices(const kg_part *part) {
    const uint32_t *indices = (const uint32_t *)part->mesh->indices + part->first_index;
    const bool is_wide = part->vertex_count > 65536;
    gd_packed packed = {0};
    void *bytes = gd_resize_bytes(&packed, part->index_count * (is_wide ? 4 : 2));
    for (size_t i = 0, last = part->index_count - 1; i <= last; i++) {
        uint32_t index = indices[last - i] - (uint32_t)part->first_vertex;
        if (is_wide) {
            ((uint32_t *)bytes)[i] = index;
        } else {
            ((uint16_t *)bytes)[i] = (uint16_t)index;
        }
    }
    return packed;
}

// The vertices are spent.
static gd_dictionary describe_surface(int64_t primitive, int64_t format, gd_packed *vertices,
                                      size_t count, gd_aabb bounds) {
    gd_dictionary surface = gd_new_dictionary();
    gd_put(&surface, "primitive", GD_INT(primitive));
    gd_put(&surface, "format", GD_INT(format));
    gd_put(&surface, "vertex_data", gd_give(GD_TYPE(PACKED_BYTE_ARRAY), vertices));
    gd_put(&surface, "vertex_count", GD_INT(count));
    gd_put(&surface, "aabb", GD_AABB(bounds));
    return surface;
}

void kg_add_surface(kg_looks *looks, gd_rid mesh, const kg_part *part) {
    if (part->index_count == 0) {
        return;
    }
    const size_t count = part->vertex_count;
    gd_packed vertices = {0}, rest = {0}, indices = pack_indices(part);
    gd_vector3 *positions =
        (void *)gd_resize_bytes(&vertices, count * (sizeof(gd_vector3) + sizeof(frame)));
    attributes *written = (void *)gd_resize_bytes(&rest, count * sizeof(attributes));
    gd_aabb bounds = write_positions(part, positions);
    bool has_cutout =
        write_attributes(looks, part, positions, (frame *)(positions + count), written);
    kg_paint paint = part->paint == KG_SOLID && has_cutout ? KG_CUTOUT : part->paint;

    gd_dictionary surface =
        describe_surface(GD_PRIMITIVE_TRIANGLES, FORMAT, &vertices, count, bounds);
    gd_put(&surface, "attribute_data", gd_give(GD_TYPE(PACKED_BYTE_ARRAY), &rest));
    gd_put(&surface, "index_data", gd_give(GD_TYPE(PACKED_BYTE_ARRAY), &indices));
    gd_put(&surface, "index_count", GD_INT(part->index_count));
    gd_put(&surface, "material", GD_FROM(RID, gd_rid, kg_material_for(looks, paint)));
    gd_rendering_server_mesh_add_surface(mesh, surface);
    gd_destroy(GD_TYPE(DICTIONARY), &surface);
}

// Godot's staging buffer is only as large as its largest upload so far, and whenever that is full
// the main thread waits for the GPU. One large upload leaves room for a whole frame's meshes.
void kg_prepare_uploads(void) {
    static bool is_prepared;
    if (is_prepared) {
        return;
    }
    is_prepared = true;
    const size_t count = STAGING_BYTES / sizeof(gd_vector3), size = count * sizeof(gd_vector3);
    gd_packed points = {0};
    memset(gd_resize_bytes(&points, size), 0, size);
    gd_dictionary surface = describe_surface(
        GD_PRIMITIVE_POINTS, GD_ARRAY_FORMAT_VERTEX | GD_ARRAY_FLAG_FORMAT_VERSION_2, &points,
        count, (gd_aabb){0});
    gd_rid mesh = gd_rendering_server_mesh_create();
    gd_rendering_server_mesh_add_surface(mesh, surface);
    gd_rendering_server_free_rid(mesh);
    gd_destroy(GD_TYPE(DICTIONARY), &surface);
}
