// Handing surfaces to the rendering server.
#include "vertex.h"

#include <math.h>
#include <string.h>

#define BARE_FORMAT                                                                                \
    (GD_ARRAY_FORMAT_VERTEX | GD_ARRAY_FORMAT_INDEX | GD_ARRAY_FLAG_FORMAT_VERSION_2)
#define FULL_FORMAT                                                                                \
    (BARE_FORMAT | GD_ARRAY_FORMAT_NORMAL | GD_ARRAY_FORMAT_TANGENT | GD_ARRAY_FORMAT_COLOR |      \
     GD_ARRAY_FORMAT_TEX_UV | GD_ARRAY_FORMAT_CUSTOM0 |                                            \
     GD_ARRAY_CUSTOM_RGB_FLOAT << GD_ARRAY_FORMAT_CUSTOM0_SHIFT)

enum { STAGING_BYTES = 8000000 };

const gd_vector3 kg_rights[] = {{0, 0, 1}, {0, 0, -1}, {1, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {1, 0, 0}};
const gd_vector3 kg_downs[] = {{0, -1, 0}, {0, -1, 0}, {0, 0, -1},
                               {0, 0, 1},  {0, -1, 0}, {0, -1, 0}};

static void fold(gd_vector3 v, float square[2]) {
    float scale = 1 / (fabsf(v.x) + fabsf(v.y) + fabsf(v.z) + 1e-20F);
    float x = v.x * scale, y = v.y * scale;
    square[0] = (v.z >= 0 ? x : copysignf(1 - fabsf(y), x)) / 2 + 0.5F;
    square[1] = (v.z >= 0 ? y : copysignf(1 - fabsf(x), y)) / 2 + 0.5F;
}

kg_frame kg_frame_for(gd_vector3 normal, karst_face face) {
    gd_vector3 right = kg_rights[face];
    float lean = kg_dot(right, normal), n[2], t[2];
    fold(normal, n);
    fold((gd_vector3){right.x - lean * normal.x, right.y - lean * normal.y,
                      right.z - lean * normal.z},
         t);
    t[1] = MAX(t[1], 1.0F / 32767) / 2 + 0.5F; // The upper half stands for a positive binormal.
    kg_frame made = {{(uint16_t)(n[0] * 65535), (uint16_t)(n[1] * 65535)},
                     {(uint16_t)(t[0] * 65535), (uint16_t)(t[1] * 65535)}};
    if (made.tangent[0] == 0 && made.tangent[1] == 65535) {
        made.tangent[0] = 65535; // The same direction. Godot takes the first to mean compression.
    }
    return made;
}

static kg_draft open_indices(int64_t format, size_t vertex_count, size_t index_count) {
    kg_draft draft = {.format = format, .vertex_count = vertex_count, .index_count = index_count};
    draft.indices =
        gd_resize_bytes(&draft.buffers[2], index_count * (vertex_count > 65536 ? 4 : 2));
    return draft;
}

kg_draft kg_draft_open(size_t vertex_count, size_t index_count) {
    kg_draft draft = open_indices(FULL_FORMAT, vertex_count, index_count);
    draft.positions = (void *)gd_resize_bytes(
        &draft.buffers[0], vertex_count * (sizeof(gd_vector3) + sizeof(kg_frame)));
    draft.frames = (kg_frame *)(draft.positions + vertex_count);
    draft.attributes =
        (void *)gd_resize_bytes(&draft.buffers[1], vertex_count * sizeof(kg_attributes));
    return draft;
}

kg_draft kg_draft_open_packed(size_t vertex_count, size_t index_count, bool has_tiles) {
    kg_draft draft = open_indices(BARE_FORMAT, vertex_count, index_count);
    draft.corners = (void *)gd_resize_bytes(&draft.buffers[0], vertex_count * sizeof(kg_corner));
    if (has_tiles) {
        draft.format |= GD_ARRAY_FORMAT_COLOR;
        draft.tiles =
            (void *)gd_resize_bytes(&draft.buffers[1], vertex_count * sizeof *draft.tiles);
    }
    return draft;
}

gd_aabb kg_draft_bounds(const kg_draft *draft) {
    gd_vector3 low = draft->positions[0], high = low;
    for (size_t i = 1; i < draft->vertex_count; i++) {
        gd_vector3 p = draft->positions[i];
        low = (gd_vector3){MIN(low.x, p.x), MIN(low.y, p.y), MIN(low.z, p.z)};
        high = (gd_vector3){MAX(high.x, p.x), MAX(high.y, p.y), MAX(high.z, p.z)};
    }
    return (gd_aabb){low, kg_along(high, low, -1)};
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

void kg_draft_submit(kg_draft *draft, gd_aabb bounds, gd_rid mesh, gd_rid material) {
    gd_dictionary surface = describe_surface(GD_PRIMITIVE_TRIANGLES, draft->format,
                                             &draft->buffers[0], draft->vertex_count, bounds);
    gd_put(&surface, "attribute_data", gd_give(GD_TYPE(PACKED_BYTE_ARRAY), &draft->buffers[1]));
    gd_put(&surface, "index_data", gd_give(GD_TYPE(PACKED_BYTE_ARRAY), &draft->buffers[2]));
    gd_put(&surface, "index_count", GD_INT(draft->index_count));
    gd_put(&surface, "material", GD_FROM(RID, gd_rid, material));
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
