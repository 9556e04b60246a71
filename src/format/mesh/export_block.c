// Samples and meshes one block of an export.
#include "base/box.h"
#include "base/clock.h"
#include "format/mesh/export.h"
#include "mesh/indexed.h"

#include <float.h>
#include <math.h>

enum { FIRST_VERTICES = 4096, HALF_CELL = 16 };

// Lays a shell's vertex buffers end to end, with room for at least these counts.
static karst_result make_room(const export_plan *plan, export_shell *shell, size_t vertices,
                              size_t indices) {
    size_t floats = 3 + (plan->with_normals ? 3 : 0) + (plan->with_uvs ? 2 : 0);
    size_t vertex_size = floats * sizeof(float) + sizeof(karst_material);
    TRY(ARRAY_RESERVE(plan->heap, &shell->vertices, vertices * vertex_size));
    TRY(ARRAY_RESERVE(plan->heap, &shell->indices, indices));
    karst_mesh *mesh = &shell->mesh;
    size_t capacity = shell->vertices.capacity / vertex_size;
    mesh->vertex_capacity = capacity;
    mesh->positions = (void *)shell->vertices.items;
    mesh->normals = plan->with_normals ? mesh->positions + 3 * capacity : NULL;
    mesh->uvs = plan->with_uvs ? mesh->positions + (floats - 2) * capacity : NULL;
    mesh->materials = (void *)(mesh->positions + floats * capacity);
    mesh->index_capacity = shell->indices.capacity;
    mesh->indices = shell->indices.items;
    return KARST_OK;
}

// Only the samples of the liquids' shell have fill levels.
static karst_result run_mesher(const export_plan *plan, const karst_samples *samples,
                               karst_mesh *mesh) {
    if (samples->fills.data) {
        karst_blocky_desc desc = plan->blocky;
        desc.opacities = plan->liquid_opacities;
        desc.mesher = plan->is_smooth ? KARST_MESHER_GREEDY : desc.mesher;
        desc.without_t_junctions |= plan->is_smooth;
        uint32_t flags = KARST_HIDDEN_FACES | (plan->is_smooth ? KARST_SMOOTH_SHORES : 0);
        return karst_mesh_liquids(samples, &desc, flags, mesh, NULL);
    }
    if (!plan->is_smooth) {
        return karst_mesh_blocky(samples, &plan->blocky, mesh);
    }
    if (plan->source.mesh_smooth) {
        return plan->source.mesh_smooth(plan->source.user, samples, plan->desc.mesher, mesh);
    }
    return karst_mesh_smooth(samples, plan->desc.mesher, mesh);
}

// Where a slope meets a cap, Dual Contouring may put a vertex up to half a cell past the region.
static void keep_within(karst_box region, karst_int3 origin, karst_mesh *mesh) {
    const double low[3] = {(double)region.min.x - origin.x, (double)region.min.y - origin.y,
                           (double)region.min.z - origin.z};
    const double high[3] = {(double)region.max.x - origin.x, (double)region.max.y - origin.y,
                            (double)region.max.z - origin.z};
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++) {
        mesh->positions[i] = (float)MIN(MAX(mesh->positions[i], low[i % 3]), high[i % 3]);
    }
}

static karst_result weld(const export_plan *plan, karst_mesh *mesh) {
    karst_allocator allocator = karst_heap_allocator(plan->heap);
    return karst_mesh_weld(mesh, 0, &allocator);
}

typedef struct facet {
    float corners[3][3];
    karst_material material;
} facet;

// Gives each triangle vertices of its own, with its normal.
static karst_result shade_flat(const export_plan *plan, export_lane *lane, export_shell *shell) {
    karst_mesh *mesh = &shell->mesh;
    size_t count = mesh->index_count;
    TRY(ARRAY_RESERVE(plan->heap, &lane->scratch, count / 3 * sizeof(facet)));
    facet *facets = (void *)lane->scratch.items;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = mesh_index(mesh, i);
        memcpy(facets[i / 3].corners[i % 3], mesh_position(mesh, vertex), sizeof(float[3]));
        facets[i / 3].material = mesh->materials[vertex];
    }
    TRY(make_room(plan, shell, count, count));
    for (size_t i = 0; i < count; i++) {
        const facet *own = &facets[i / 3];
        double cross[3];
        triangle_cross(own->corners[0], own->corners[1], own->corners[2], cross);
        double length = sqrt(dot_product(cross, cross));
        for (size_t axis = 0; axis < 3; axis++) {
            mesh->positions[3 * i + axis] = own->corners[i % 3][axis];
            mesh->normals[3 * i + axis] = (float)(cross[axis] / length) + 0.0F; // Without -0.
        }
        mesh->materials[i] = own->material;
        shell->indices.items[i] = (uint32_t)i;
    }
    mesh->vertex_count = count;
    return weld(plan, mesh);
}

// Simplifying turns the faces of cubes, so their normals are made anew.
static karst_result simplify_shell(const export_plan *plan, export_lane *lane, export_shell *shell,
                                   bool has_edges) {
    karst_mesh *mesh = &shell->mesh;
    if (has_edges) {
        mesh->normals = NULL;
        TRY(weld(plan, mesh));
    }
    TRY(karst_simplify(plan->heap, mesh, plan->desc.simplify, plan->desc.simplify_error));
    return has_edges && plan->with_normals ? shade_flat(plan, lane, shell) : KARST_OK;
}

static karst_result mesh_shell(const export_plan *plan, export_lane *lane,
                               const karst_samples *samples, export_shell *shell) {
    karst_mesh *mesh = &shell->mesh;
    karst_mesh_sizes sizes = {.scratch = karst_blocky_scratch_size()};
    bool is_liquid = samples->fills.data != NULL;
    if (is_liquid) {
        TRY(karst_liquids_scratch_size(samples, &sizes.scratch));
    } else if (plan->is_smooth) {
        TRY(karst_smooth_sizes(samples, plan->desc.mesher, &sizes));
    }
    TRY(ARRAY_RESERVE(plan->heap, &lane->scratch, sizes.scratch));
    mesh->scratch = lane->scratch.items;
    mesh->scratch_size = lane->scratch.capacity;
    TRY(make_room(plan, shell, FIRST_VERTICES, 6 * (size_t)FIRST_VERTICES));
    uint64_t start = karst_clock_now();
    karst_result result = run_mesher(plan, samples, mesh);
    if (result == KARST_ERROR_LIMIT) {
        TRY(make_room(plan, shell, mesh->vertex_count, mesh->index_count));
        start = karst_clock_now();
        result = run_mesher(plan, samples, mesh);
    }
    lane->mesh_nanoseconds += karst_clock_now() - start;
    TRY(result);
    if (plan->desc.mesher == KARST_MESHER_DUAL_CONTOURING) {
        keep_within(plan->desc.region, samples->origin, mesh);
    }
    if (plan->desc.simplify < 1) {
        return simplify_shell(plan, lane, shell, !plan->is_smooth || is_liquid);
    }
    return plan->welds || is_liquid ? weld(plan, mesh) : KARST_OK;
}

static void make_air(export_lane *lane, const karst_sample_array *distances, size_t sample) {
    lane->materials.items[sample] = KARST_AIR;
    if (distances->data && distances->type == KARST_SAMPLE_INT8) {
        ((int8_t *)lane->distances.items)[sample] = HALF_CELL;
    } else if (distances->data) {
        lane->distances.items[sample] = fmaxf(fabsf(lane->distances.items[sample]), FLT_MIN);
    }
}

// Moves what can be seen through to the other buffer, and says whether there was any.
static bool set_clear_apart(const export_plan *plan, export_lane *lane,
                            const karst_samples *samples, size_t count) {
    const karst_material *materials = lane->materials.items;
    uint8_t found = KARST_OPAQUE;
    for (size_t i = 0; i < count; i++) {
        found |= plan->opacities[materials[i]];
    }
    for (size_t i = 0; i < count && found != KARST_OPAQUE; i++) {
        bool is_clear = plan->opacities[materials[i]] != KARST_OPAQUE;
        lane->clear_materials.items[i] = is_clear ? materials[i] : KARST_AIR;
        if (is_clear) {
            make_air(lane, &samples->distances, i);
        }
    }
    return found != KARST_OPAQUE;
}

// Meshes the liquids, and leaves air in their place.
static karst_result drain(const export_plan *plan, export_lane *lane, karst_samples *samples,
                          size_t count, export_shell *shell) {
    karst_material *materials = lane->materials.items;
    size_t first = 0;
    while (first < count && !(plan->liquid_opacities[materials[first]] & KARST_AS_LIQUID)) {
        first++;
    }
    TRY(first < count ? mesh_shell(plan, lane, samples, shell) : KARST_OK);
    for (size_t i = first; i < count; i++) {
        materials[i] =
            plan->liquid_opacities[materials[i]] & KARST_AS_LIQUID ? KARST_AIR : materials[i];
    }
    return KARST_OK;
}

karst_result karst_export_block(const export_plan *plan, export_lane *lane, karst_box cells,
                                export_shell shells[SHELL_COUNT]) {
    karst_samples samples = karst_samples_defaults();
    samples.padding = plan->padding;
    samples.origin = cells.min;
    samples.dimensions =
        int3_add(int3_subtract(cells.max, cells.min), int3_splat(2 * samples.padding));
    size_t count = (size_t)box_volume((karst_box){{0, 0, 0}, samples.dimensions});
    TRY(ARRAY_RESERVE(plan->heap, &lane->materials, count));
    TRY(ARRAY_RESERVE(plan->heap, &lane->clear_materials, count));
    TRY(ARRAY_RESERVE(plan->heap, &lane->distances, count));
    TRY(ARRAY_RESERVE(plan->heap, &lane->fills, count));
    for (int shell = 0; shell < SHELL_COUNT; shell++) {
        shells[shell].mesh = karst_mesh_defaults();
    }
    TRY(plan->source.sample(plan->source.user, plan->desc.region, &samples, lane->materials.items,
                            plan->is_smooth ? lane->distances.items : NULL,
                            plan->has_liquids ? lane->fills.items : NULL));
    if (!samples.materials.data && !samples.distances.data) {
        return KARST_OK;
    }
    if (samples.fills.data && samples.materials.data) {
        TRY(drain(plan, lane, &samples, count, &shells[SHELL_LIQUID]));
    }
    samples.fills.data = NULL;
    if (plan->has_clear_materials && samples.materials.data &&
        set_clear_apart(plan, lane, &samples, count)) {
        karst_samples clear = samples;
        clear.materials.data = lane->clear_materials.items;
        clear.distances.data = NULL;
        TRY(mesh_shell(plan, lane, &clear, &shells[SHELL_CLEAR]));
    }
    return mesh_shell(plan, lane, &samples, &shells[SHELL_OPAQUE]);
}
