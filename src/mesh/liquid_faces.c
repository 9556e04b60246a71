// The triangles of a layer of liquid. Faces that are level and alike merge into patches.
#include "mesh/liquid.h"

#include "mesh/output.h"
#include "mesh/vertices.h"

#include <stdlib.h>

enum { LONGEST_PATCH = 64, UNLIKE_ANY = 1 };

// How a face is seen from the air, in steps along x, y and z.
static const struct {
    int8_t normal[3], right[3], down[3];
} views[6] = {
    {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},  {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},  {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
    {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}, {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
};

// A patch on its way to the mesh.
typedef struct open_patch {
    liquid_sweep *sweep;
    karst_face face;
    karst_material liquid;
    liquid_patch cells;
} open_patch;

static bool is_side(karst_face face) {
    return face / 2 != 1;
}

// Smooth ground may lie half a cell lower than the floor of the cell above it.
static bool reaches_down(const liquid_sweep *sweep, uint32_t index) {
    return sweep->flags == KARST_SMOOTH_SHORES && sweep->below[index].is_wall;
}

// Vertices ----------------------------------------------------------------------------------------

// In cells, on the smooth meshers' lattice, so that it is exact wherever the block is.
static float cells_of_height(int32_t height) {
    return snap_offset((float)height / FULL_CELL);
}

static void write_texture(const open_patch *patch, const float offset[3], size_t vertex) {
    const karst_blocky_desc *desc = &patch->sweep->desc;
    const karst_mesh *mesh = &patch->sweep->output;
    int32_t tile = desc->tiles ? desc->tiles[6 * patch->liquid + patch->face] : 0;
    if (mesh->tiles) {
        mesh->tiles[vertex] = (uint16_t)tile;
    }
    const float size[3] = {patch->cells.width, 1, patch->cells.depth};
    for (size_t which = 0; mesh->uvs && which < 2; which++) {
        const int8_t *way = which == 0 ? views[patch->face].right : views[patch->face].down;
        float value = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            float along = MAX(offset[axis], 0);
            value += way[axis] > 0 ? along : way[axis] < 0 ? size[axis] - along : 0;
        }
        if (desc->mesher == KARST_MESHER_TEXTURED) {
            int32_t place = which == 0 ? tile % desc->atlas_columns : tile / desc->atlas_columns;
            value = (value + (float)place) /
                    (float)(which == 0 ? desc->atlas_columns : desc->atlas_rows);
        }
        mesh->uvs[2 * vertex + which] = value;
    }
}

// `offset` is in cells from the patch's lowest corner. Only the slopes of `corner` count.
static void add_vertex(const open_patch *patch, const float offset[3], liquid_corner corner) {
    liquid_sweep *sweep = patch->sweep;
    karst_mesh *mesh = &sweep->output;
    size_t vertex = mesh->vertex_count;
    if (!mesh_add_vertices(mesh, 1)) {
        return;
    }
    const int32_t first[3] = {(int32_t)(patch->cells.first % sweep->pitch) - 1, sweep->y,
                              (int32_t)(patch->cells.first / sweep->pitch) - 1};
    const float tilt[3] = {(float)corner.slope_x / (2 * FULL_CELL), 0,
                           (float)corner.slope_z / (2 * FULL_CELL)};
    float length = sqrtf(1 + tilt[0] * tilt[0] + tilt[2] * tilt[2]);
    for (size_t axis = 0; axis < 3; axis++) {
        float cells = (float)(first[axis] - sweep->block.padding) + offset[axis];
        mesh->positions[3 * vertex + axis] = cells * (float)(1 << sweep->block.level);
        if (mesh->normals) {
            mesh->normals[3 * vertex + axis] =
                ((float)views[patch->face].normal[axis] - tilt[axis]) / length;
        }
    }
    if (mesh->materials) {
        mesh->materials[vertex] = patch->liquid;
    }
    if (mesh->occlusion) {
        mesh->occlusion[vertex] = 0;
    }
    write_texture(patch, offset, vertex);
}

// The corners run counter-clockwise as seen from above, or from the positive end of a side's axis.
static void add_triangle(const open_patch *patch, size_t a, size_t b, size_t c) {
    const uint32_t indices[3] = {(uint32_t)a, (uint32_t)(patch->face % 2 ? b : c),
                                 (uint32_t)(patch->face % 2 ? c : b)};
    karst_mesh_add_indices(&patch->sweep->output, indices, 3);
}

// Patches -----------------------------------------------------------------------------------------

static uint32_t corner_index(const open_patch *patch, int32_t x, int32_t z) {
    return patch->cells.first + (uint32_t)z * patch->sweep->pitch + (uint32_t)x;
}

// Returns the height there.
static int32_t add_level_vertex(const open_patch *patch, float x, float z) {
    liquid_corner corner = {0};
    if (patch->face == KARST_FACE_POSITIVE_Y) {
        corner =
            corner_at(patch->sweep, corner_index(patch, (int32_t)x, (int32_t)z), patch->liquid);
    }
    add_vertex(patch, (const float[]){x, cells_of_height(corner.height), z}, corner);
    return corner.height;
}

// A top or a bottom. Where other patches have corners on its edges, it is a fan around its middle.
static void add_level_patch(const open_patch *patch) {
    static const int32_t steps[4][2] = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};
    const liquid_sweep *sweep = patch->sweep;
    size_t first = sweep->output.vertex_count;
    int32_t x = 0, z = 0, heights[4];
    for (size_t edge = 0; edge < 4; edge++) {
        for (int32_t i = 0; i < (edge % 2 ? patch->cells.width : patch->cells.depth); i++) {
            if (i == 0 || sweep->desc.without_t_junctions ||
                sweep->corners[corner_index(patch, x, z)].is_vertex) {
                heights[edge] = add_level_vertex(patch, (float)x, (float)z);
            }
            x += steps[edge][0];
            z += steps[edge][1];
        }
    }
    size_t count = sweep->output.vertex_count - first;
    if (count == 4) { // The cut takes the more level diagonal.
        size_t from = abs(heights[0] - heights[2]) > abs(heights[1] - heights[3]);
        add_triangle(patch, first + from, first + from + 1, first + from + 2);
        add_triangle(patch, first + from, first + from + 2, first + (from + 3) % 4);
        return;
    }
    add_level_vertex(patch, (float)patch->cells.width / 2, (float)patch->cells.depth / 2);
    for (size_t i = 0; i < count; i++) {
        add_triangle(patch, first + count, first + i, first + (i + 1) % count);
    }
}

// The ends of a side, in x and z, from left to right as seen from the positive end of its axis.
static void find_ends(const open_patch *patch, int32_t ends[2][2]) {
    bool faces_x = patch->face / 2 == 0;
    int32_t plane = (int32_t)patch->face % 2;
    ends[0][0] = faces_x ? plane : 0;
    ends[0][1] = faces_x ? patch->cells.depth : plane;
    ends[1][0] = faces_x ? plane : patch->cells.width;
    ends[1][1] = faces_x ? 0 : plane;
}

static int32_t height_at(const open_patch *patch, const int32_t at[2]) {
    return corner_at(patch->sweep, corner_index(patch, at[0], at[1]), patch->liquid).height;
}

// An end that has no height has one vertex.
static void add_side(const open_patch *patch) {
    int32_t ends[2][2];
    find_ends(patch, ends);
    float floor = reaches_down(patch->sweep, patch->cells.first) ? -0.5F : 0;
    size_t first = patch->sweep->output.vertex_count;
    for (size_t i = 0; i < 4; i++) {
        const int32_t *end = ends[i == 1 || i == 2];
        float y = i < 2 ? floor : cells_of_height(height_at(patch, end));
        if (i < 2 || y > floor) {
            add_vertex(patch, (const float[]){(float)end[0], y, (float)end[1]}, (liquid_corner){0});
        }
    }
    for (size_t last = first + 2; last < patch->sweep->output.vertex_count; last++) {
        add_triangle(patch, first, last - 1, last);
    }
}

// Merging -----------------------------------------------------------------------------------------

// A number that faces share if they may merge, or 0 for a side that has no area.
static uint32_t likeness_of(liquid_sweep *sweep, uint32_t index, karst_face face) {
    const open_patch cell = {sweep, face, sweep->layer[index].liquid, {index, 1, 1}};
    bool merges = sweep->desc.mesher == KARST_MESHER_GREEDY;
    uint32_t height = 0;
    if (is_side(face)) {
        int32_t ends[2][2];
        find_ends(&cell, ends);
        int32_t left = height_at(&cell, ends[0]), right = height_at(&cell, ends[1]);
        if (left + right == 0) {
            return 0;
        }
        merges &= left == right && !sweep->desc.without_t_junctions;
        height = (uint32_t)left << 1 | reaches_down(sweep, index);
    }
    for (int32_t i = 0; face == KARST_FACE_POSITIVE_Y && i < 4; i++) {
        liquid_corner corner = corner_at(sweep, corner_index(&cell, i & 1, i >> 1), cell.liquid);
        merges &= (i == 0 || corner.height == height) && corner.slope_x == 0 && corner.slope_z == 0;
        height = corner.height;
    }
    return merges ? (uint32_t)cell.liquid << 16 | height : UNLIKE_ANY;
}

static uint16_t count_alike(const uint32_t *likenesses, uint32_t likeness, uint16_t most) {
    uint16_t count = 0;
    while (count < most && likenesses[count] == likeness) {
        count++;
    }
    return count;
}

// Takes the widest and then the deepest patch from a cell on. The layer's rim ends both.
static liquid_patch take_patch(const liquid_sweep *sweep, uint32_t index, karst_face face) {
    uint32_t *row = sweep->numbers + index;
    uint32_t likeness = *row;
    uint16_t longest = likeness == UNLIKE_ANY ? 1 : LONGEST_PATCH;
    liquid_patch patch = {index, count_alike(row, likeness, face / 2 == 0 ? 1 : longest), 0};
    do {
        memset(row, 0, patch.width * sizeof *row);
        row += sweep->pitch;
        patch.depth++;
    } while (patch.depth < (face / 2 == 2 ? 1 : longest) &&
             count_alike(row, likeness, patch.width) == patch.width);
    return patch;
}

static void mark_vertices(const liquid_sweep *sweep, size_t count, bool is_vertex) {
    for (size_t i = 0; i < count; i++) {
        liquid_patch patch = sweep->patches[i];
        liquid_corner *near = sweep->corners + patch.first;
        liquid_corner *far = near + (size_t)patch.depth * sweep->pitch;
        near->is_vertex = near[patch.width].is_vertex = is_vertex;
        far->is_vertex = far[patch.width].is_vertex = is_vertex;
    }
}

void karst_liquid_mesh_faces(liquid_sweep *sweep, karst_face face) {
    for (uint32_t i = 0; i < sweep->layer_size; i++) {
        sweep->numbers[i] = sweep->layer[i].faces >> face & 1 ? likeness_of(sweep, i, face) : 0;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < sweep->layer_size; i++) {
        if (sweep->numbers[i] != 0) {
            sweep->patches[count++] = take_patch(sweep, i, face);
        }
    }
    mark_vertices(sweep, count, true);
    for (size_t i = 0; i < count; i++) {
        liquid_patch cells = sweep->patches[i];
        const open_patch patch = {sweep, face, sweep->layer[cells.first].liquid, cells};
        (is_side(face) ? add_side : add_level_patch)(&patch);
    }
    mark_vertices(sweep, count, false);
}
