// Indexed triangles from packed quads, with or without T-junctions.
#include "base/error.h"
#include "mesh/output.h"
#include "mesh/tile.h"

enum { MAX_OUTLINE = 4 * TILE_CELLS, PENDING_INDICES = 3 * MAX_OUTLINE };

typedef struct quad_expander {
    const karst_blocky_desc *desc;
    karst_mesh mesh;
    karst_tile_scratch *scratch;
    float cell_size;
    int32_t corner[3]; // Of the tile that the quads are in.
    int32_t size[3];   // Its cells. Each point on its sides is a vertex, if T-junctions are to go.
    size_t pending_count;
    uint32_t pending[PENDING_INDICES];
} quad_expander;

typedef struct open_quad {
    karst_quad packed;
    karst_face face;
    int axis, width_axis, height_axis;
    int32_t low[3]; // Corner 0.
    int32_t width, height;
} open_quad;

// A place on a quad, in cells along its width and its height.
typedef struct quad_point {
    float across, up;
} quad_point;

static ALWAYS_INLINE open_quad unpack(karst_quad packed) {
    karst_face face = karst_quad_face(packed);
    int axis = (int)face / 2;
    return (open_quad){.packed = packed,
                       .face = face,
                       .axis = axis,
                       .width_axis = (axis + 1) % 3,
                       .height_axis = (axis + 2) % 3,
                       .low = {packed.x + (face == KARST_FACE_POSITIVE_X),
                               packed.y + (face == KARST_FACE_POSITIVE_Y),
                               packed.z + (face == KARST_FACE_POSITIVE_Z)},
                       .width = karst_quad_width(packed),
                       .height = karst_quad_height(packed)};
}

static uint32_t occlusion_of(const open_quad *quad, int corner) {
    return quad->packed.occlusion >> 2 * corner & 3;
}

static uint8_t occlusion_at(const open_quad *quad, quad_point point) {
    float across = point.across / (float)quad->width;
    float up = point.up / (float)quad->height;
    float sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        sum += (float)occlusion_of(quad, corner) * (corner & 1 ? across : 1 - across) *
               (corner & 2 ? up : 1 - up);
    }
    return (uint8_t)(sum * 85 + 0.5F); // NOLINT(bugprone-incorrect-roundings): it is not negative.
}

static uint16_t tile_of(const karst_blocky_desc *desc, const open_quad *quad) {
    size_t material = quad->packed.material;
    return desc->tiles && material < desc->material_count ? desc->tiles[6 * material + quad->face]
                                                          : 0;
}

// By karst_face: how u and v change along the width and along the height. Pictures stand upright on
// the sides. On the top their upper edge is to -z, and underneath to +z.
static const quad_point uv_slopes[6][2] = {
    {{0, 1}, {-1, 0}}, {{0, -1}, {-1, 0}}, {{0, 1}, {-1, 0}},
    {{0, 1}, {1, 0}},  {{-1, 0}, {0, -1}}, {{1, 0}, {0, -1}},
};

static ALWAYS_INLINE void write_uvs(const karst_blocky_desc *desc, const open_quad *quad,
                                    const quad_point *points, size_t count, float *uvs) {
    for (size_t which = 0; which < 2; which++) {
        quad_point slope = uv_slopes[quad->face][which];
        float first = (float)((slope.across < 0) * quad->width + (slope.up < 0) * quad->height);
        float tiles = 1;
        if (desc->mesher == KARST_MESHER_TEXTURED) {
            int32_t tile = tile_of(desc, quad);
            int32_t place = which == 0 ? tile % desc->atlas_columns : tile / desc->atlas_columns;
            first += (float)place;
            tiles = (float)(which == 0 ? desc->atlas_columns : desc->atlas_rows);
        }
        for (size_t i = 0; i < count; i++) {
            uvs[2 * i + which] =
                (first + slope.across * points[i].across + slope.up * points[i].up) / tiles;
        }
    }
}

static ALWAYS_INLINE void write_positions(const quad_expander *expander, const open_quad *quad,
                                          const quad_point *points, size_t count,
                                          float *positions) {
    float size = expander->cell_size;
    float depth = (float)(expander->corner[quad->axis] + quad->low[quad->axis]);
    float left = (float)(expander->corner[quad->width_axis] + quad->low[quad->width_axis]);
    float bottom = (float)(expander->corner[quad->height_axis] + quad->low[quad->height_axis]);
    for (size_t i = 0; i < count; i++) {
        positions[3 * i + quad->axis] = depth * size;
        positions[3 * i + quad->width_axis] = (left + points[i].across) * size;
        positions[3 * i + quad->height_axis] = (bottom + points[i].up) * size;
    }
}

// Returns the index of the first.
static ALWAYS_INLINE uint32_t add_vertices(quad_expander *expander, const open_quad *quad,
                                           const quad_point *points, size_t count) {
    static const float normals[6][3] = {{-1, 0, 0}, {1, 0, 0},  {0, -1, 0},
                                        {0, 1, 0},  {0, 0, -1}, {0, 0, 1}};
    karst_mesh *mesh = &expander->mesh;
    size_t first = mesh->vertex_count;
    if (!mesh_add_vertices(mesh, count)) {
        return (uint32_t)first;
    }
    write_positions(expander, quad, points, count, mesh->positions + 3 * first);
    if (mesh->uvs) {
        write_uvs(expander->desc, quad, points, count, mesh->uvs + 2 * first);
    }
    for (size_t i = 0; i < count; i++) {
        if (mesh->normals) {
            memcpy(mesh->normals + 3 * (first + i), normals[quad->face], sizeof normals[0]);
        }
        if (mesh->materials) {
            mesh->materials[first + i] = quad->packed.material;
        }
        if (mesh->tiles) {
            mesh->tiles[first + i] = tile_of(expander->desc, quad);
        }
        if (mesh->occlusion) {
            mesh->occlusion[first + i] = quad->packed.occlusion ? occlusion_at(quad, points[i]) : 0;
        }
    }
    return (uint32_t)first;
}

static void flush_indices(quad_expander *expander) {
    karst_mesh_add_indices(&expander->mesh, expander->pending, expander->pending_count);
    expander->pending_count = 0;
}

// The corners run counter-clockwise as seen from the positive end of the quad's axis.
static ALWAYS_INLINE void add_triangle(quad_expander *expander, const open_quad *quad, uint32_t a,
                                       uint32_t b, uint32_t c) {
    if (expander->pending_count == PENDING_INDICES) {
        flush_indices(expander);
    }
    uint32_t *indices = expander->pending + expander->pending_count;
    indices[0] = a;
    indices[1] = quad->face % 2 ? b : c;
    indices[2] = quad->face % 2 ? c : b;
    expander->pending_count += 3;
}

// The cut joins the lighter pair of corners, so that a corner's shadow has one shape however the
// quad is turned.
static void add_rectangle(quad_expander *expander, const open_quad *quad) {
    float width = (float)quad->width;
    float height = (float)quad->height;
    const quad_point corners[4] = {{0, 0}, {width, 0}, {0, height}, {width, height}};
    uint32_t first = add_vertices(expander, quad, corners, 4);
    bool rising = occlusion_of(quad, 0) + occlusion_of(quad, 3) <=
                  occlusion_of(quad, 1) + occlusion_of(quad, 2);
    add_triangle(expander, quad, first, first + 1, first + (rising ? 3 : 2));
    add_triangle(expander, quad, first + 3, first + 2, first + (rising ? 0 : 1));
}

static uint8_t *mark_at(const quad_expander *expander, const open_quad *quad, int32_t across,
                        int32_t up, bool *on_side) {
    int32_t at[3] = {quad->low[0], quad->low[1], quad->low[2]};
    at[quad->width_axis] += across;
    at[quad->height_axis] += up;
    *on_side = false;
    for (int axis = 0; axis < 3; axis++) {
        *on_side |= at[axis] == 0 || at[axis] == expander->size[axis];
    }
    return &expander->scratch->vertex_marks[at[2]][at[1]][at[0]];
}

static void mark_corners(void *user, const karst_quad *quads, size_t count) {
    for (size_t i = 0; i < count; i++) {
        open_quad quad = unpack(quads[i]);
        for (int corner = 0; corner < 4; corner++) {
            bool on_side;
            *mark_at(user, &quad, corner & 1 ? quad.width : 0, corner & 2 ? quad.height : 0,
                     &on_side) = 1;
        }
    }
}

// Goes round a quad, and lists the points where some quad has a vertex.
static uint32_t trace_outline(const quad_expander *expander, const open_quad *quad,
                              quad_point *outline) {
    static const int32_t steps[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    uint32_t count = 0;
    int32_t across = 0;
    int32_t up = 0;
    for (int edge = 0; edge < 4; edge++) {
        for (int32_t i = 0; i < (edge % 2 ? quad->height : quad->width); i++) {
            bool on_side;
            if (*mark_at(expander, quad, across, up, &on_side) || on_side) {
                outline[count++] = (quad_point){(float)across, (float)up};
            }
            across += steps[edge][0];
            up += steps[edge][1];
        }
    }
    return count;
}

// From corner 0, along the quad's edges.
static float steps_to(quad_point point) {
    return point.across + point.up;
}

// Zips the outline's two halves together, from corner 0 to the corner across from it. Each triangle
// has an edge on one half and a vertex on the other, so none is without area.
static void add_stitched(quad_expander *expander, const open_quad *quad) {
    quad_point points[MAX_OUTLINE];
    uint32_t count = trace_outline(expander, quad, points);
    if (count == 4) {
        add_rectangle(expander, quad);
        return;
    }
    uint32_t first = add_vertices(expander, quad, points, count);
    uint32_t ahead = 1;
    uint32_t behind = count - 1;
    add_triangle(expander, quad, first, first + ahead, first + behind);
    while (ahead + 1 < behind) {
        bool forwards = steps_to(points[ahead + 1]) <= steps_to(points[behind - 1]);
        uint32_t next = forwards ? ahead + 1 : behind - 1;
        add_triangle(expander, quad, first + ahead, first + next, first + behind);
        *(forwards ? &ahead : &behind) = next;
    }
}

static void expand(void *user, const karst_quad *quads, size_t count) {
    quad_expander *expander = user;
    for (size_t i = 0; i < count; i++) {
        open_quad quad = unpack(quads[i]);
        if (expander->desc->without_t_junctions) {
            add_stitched(expander, &quad);
        } else {
            add_rectangle(expander, &quad);
        }
    }
    flush_indices(expander);
}

static void clear_marks(const quad_expander *expander) {
    memset(expander->scratch->vertex_marks, 0,
           (size_t)(expander->size[2] + 1) * sizeof expander->scratch->vertex_marks[0]);
}

karst_result karst_blocky_sizes(const karst_samples *samples, karst_mesh_sizes *sizes) {
    REQUIRE(sizes);
    karst_block block;
    TRY(karst_block_describe(&block, samples));
    // Leaves show all six faces, and no quad has more than two triangles for each face.
    uint64_t faces = 6 * box_volume(block_inner_cells(&block));
    if (faces > SIZE_MAX / 6) {
        return FAIL(KARST_ERROR_LIMIT, "the block's worst case is too large for this machine");
    }
    *sizes = (karst_mesh_sizes){4 * (size_t)faces, 6 * (size_t)faces, karst_blocky_scratch_size()};
    return KARST_OK;
}

static void expand_tile(quad_expander *expander, const karst_block *block, karst_int3 corner) {
    karst_int3 size = int3_subtract(block_inner_cells(block).max, corner);
    size = int3_min(size, int3_splat(TILE_CELLS));
    memcpy(expander->corner, &corner, sizeof expander->corner);
    memcpy(expander->size, &size, sizeof expander->size);
    karst_quad_sink sink = {.drain = mark_corners, .user = expander};
    karst_tile tile = {.desc = expander->desc, .scratch = expander->scratch, .sink = &sink};
    if (expander->desc->without_t_junctions) {
        clear_marks(expander);
        karst_tile_mesh_block(&tile, block, corner);
    }
    sink.drain = expand;
    karst_tile_mesh_block(&tile, block, corner);
}

karst_result karst_mesh_blocky(const karst_samples *samples, const karst_blocky_desc *desc,
                               karst_mesh *mesh) {
    karst_blocky_desc whole;
    quad_expander expander = {.desc = &whole};
    karst_block block;
    TRY(karst_mesh_open(&expander.mesh, mesh));
    TRY(karst_blocky_read(desc, &whole));
    TRY(karst_blocky_open_block(&block, samples));
    TRY(karst_blocky_scratch(expander.mesh.scratch, expander.mesh.scratch_size, &expander.scratch));
    expander.cell_size = (float)(1 << block.level);
    karst_box tiles = box_coarsen(block_inner_cells(&block), CHUNK_SHIFT);
    FOR_EACH_IN_BOX (at, tiles) {
        expand_tile(&expander, &block, int3_scale(at, TILE_CELLS));
    }
    return karst_mesh_close(&expander.mesh, mesh);
}

static bool lies_in_tile(karst_quad packed) {
    open_quad quad = unpack(packed);
    return quad.low[quad.axis] <= TILE_CELLS &&
           quad.low[quad.width_axis] + quad.width <= TILE_CELLS &&
           quad.low[quad.height_axis] + quad.height <= TILE_CELLS;
}

static karst_result check_quads(const karst_quad *quads, size_t count,
                                const karst_blocky_desc *desc) {
    if (count > 0) {
        REQUIRE(quads);
    }
    for (size_t i = 0; i < count; i++) {
        if (karst_quad_face(quads[i]) >= KARST_FACE_NONE) {
            return FAIL(KARST_ERROR_ARGUMENT, "quad %zu has face %d, which does not exist", i,
                        (int)karst_quad_face(quads[i]));
        }
        if (desc->without_t_junctions && !lies_in_tile(quads[i])) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "quad %zu is outside the 64 cells a side that `without_t_junctions` allows",
                        i);
        }
        if (desc->mesher == KARST_MESHER_TEXTURED &&
            karst_quad_width(quads[i]) * karst_quad_height(quads[i]) > 1) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "quad %zu is merged, and a place in the atlas fits only one face", i);
        }
    }
    return KARST_OK;
}

karst_result karst_mesh_from_quads(const karst_quad *quads, size_t count, int32_t level,
                                   const karst_blocky_desc *desc, karst_mesh *mesh) {
    karst_blocky_desc whole;
    quad_expander expander = {.desc = &whole, .size = {TILE_CELLS, TILE_CELLS, TILE_CELLS}};
    TRY(karst_mesh_open(&expander.mesh, mesh));
    TRY(karst_blocky_read(desc, &whole));
    TRY(check_quads(quads, count, &whole));
    if (level < 0 || level > KARST_MAX_LEVEL) {
        return FAIL(KARST_ERROR_ARGUMENT, "the level is %d, and must be from 0 to %d", level,
                    KARST_MAX_LEVEL);
    }
    expander.cell_size = (float)(1 << level);
    if (whole.without_t_junctions) {
        TRY(karst_blocky_scratch(expander.mesh.scratch, expander.mesh.scratch_size,
                                 &expander.scratch));
        clear_marks(&expander);
        mark_corners(&expander, quads, count);
    }
    expand(&expander, quads, count);
    return karst_mesh_close(&expander.mesh, mesh);
}
