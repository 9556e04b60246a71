// Voxelising: what the triangles enclose gives the solid, and chunk by chunk the nearest triangle
// gives shells, colours and distances.
#include "base/floats.h"
#include "base/options.h"
#include "edit/prefab.h"
#include "format/voxelise/figure.h"
#include "format/voxelise/tints.h"
#include "mesh/indexed.h"
#include "voxel/materials.h"

#include <karst/voxelise.h>

#include <stdlib.h>

// What an untrusted mesh may ask for is a floor plus so much for each triangle.
enum { BOX_FLOOR = 1 << 26, BOX_A_TRIANGLE = 1 << 14, AREA_FLOOR = 1 << 21, AREA_A_TRIANGLE = 256 };

typedef struct bin_entry {
    uint32_t chunk, triangle;
} bin_entry;

typedef struct voxeliser {
    karst_heap heap;
    karst_voxelise_desc desc;
    karst_material_desc material;
    const karst_mesh *mesh;
    karst_prefab *prefab;
    karst_result result;

    float half;        // Of a shell's thickness, in voxels.
    float reach;       // How far from a triangle it matters which is nearest.
    karst_int3 origin; // The figure's first voxel.
    karst_box chunks;  // The figure's, from there.
    karst_figure figure;
    ARRAY(karst_mask) enclosed; // Empty for a shell.
    ARRAY(bin_entry) bins;
    karst_tints tints;
    karst_material core; // The entry of deep voxels.
    karst_writer *writer;
    karst_nearest nearest;
} voxeliser;

void karst_voxelise_init(karst_voxelise_desc *desc, size_t size) {
    const karst_voxelise_desc defaults = {.voxel_size = 1, .max_colours = 255};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result read_desc(voxeliser *work) {
    const karst_voxelise_desc *desc = &work->desc;
    if (!(desc->voxel_size > 0 && isfinite(desc->voxel_size))) {
        return FAIL(KARST_ERROR_ARGUMENT, "a voxel's size must be above 0, not %g",
                    desc->voxel_size);
    }
    if (!isfinite(desc->origin[0] + desc->origin[1] + desc->origin[2])) {
        return FAIL(KARST_ERROR_ARGUMENT, "the mesh's origin must be finite");
    }
    if (desc->shell != 0 && !(desc->shell >= 1 && desc->shell <= KARST_MAX_SHELL_THICKNESS)) {
        return FAIL(KARST_ERROR_ARGUMENT, "a shell is from 1 to %d voxels thick, not %g",
                    KARST_MAX_SHELL_THICKNESS, desc->shell);
    }
    if (desc->max_colours == 0 || desc->max_colours > 4096) {
        return FAIL(KARST_ERROR_ARGUMENT, "`max_colours` must be from 1 to 4096");
    }
    work->half = MAX(desc->shell, 1) / 2;
    float band = (float)KARST_DISTANCE_LIMIT / KARST_DISTANCE_ONE;
    // A solid's outermost voxels may lie a whole voxel under its triangles.
    float needed = desc->shell == 0 ? 1 : work->half;
    work->reach = (desc->distances ? band + desc->shell / 2 : needed) + 1.0F / 64;
    karst_swatch_material((karst_swatch){{160, 160, 160, 255}, SWATCH_MATT, 0}, &work->material);
    return desc->material ? karst_material_read(desc->material, &work->material) : KARST_OK;
}

// The figure --------------------------------------------------------------------------------------

static double coordinate(const voxeliser *work, size_t corner, size_t axis) {
    float position = work->mesh->positions[3 * (size_t)mesh_index(work->mesh, corner) + axis];
    return (position + work->desc.origin[axis]) / work->desc.voxel_size;
}

static double limit_of(const voxeliser *work, double most, double least, double a_triangle) {
    size_t triangles = work->mesh->index_count / 3;
    return work->desc.is_untrusted ? MIN(most, least + a_triangle * (double)triangles) : most;
}

static karst_result find_box(voxeliser *work) {
    int32_t low[3], high[3];
    for (size_t axis = 0; axis < 3; axis++) {
        double least = INFINITY, most = -INFINITY;
        for (size_t corner = 0; corner < work->mesh->index_count; corner++) {
            double at = coordinate(work, corner, axis);
            least = MIN(least, at);
            most = MAX(most, at);
        }
        if (!(most - least <= KARST_MAX_VOXELISED_SIDE)) {
            return FAIL(KARST_ERROR_LIMIT, "the mesh would be %.0f voxels long; the limit is %d",
                        most - least, KARST_MAX_VOXELISED_SIDE);
        }
        if (!(MAX(most, -least) < KARST_COORDINATE_LIMIT - 2 * KARST_CHUNK_SIZE)) {
            return FAIL(KARST_ERROR_LIMIT,
                        "the mesh lies past the coordinate limit of ±2^30 voxels");
        }
        low[axis] = (int32_t)floor(least - work->reach) - 1;
        high[axis] = (int32_t)ceil(most + work->reach) + 1;
    }
    karst_box box = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    // Its chunks start at the box, and not where a world's would, so none is wasted.
    work->origin = box.min;
    box = box_from(box, box.min);
    work->prefab->box = work->desc.distances ? box : work->prefab->box;
    work->chunks = box_coarsen(box, CHUNK_SHIFT);
    work->figure.size = int3_scale(box_coarsen(box, BRICK_SHIFT).max, KARST_BRICK_SIZE);
    double limit = limit_of(work, KARST_MAX_VOXELISED_BOX, BOX_FLOOR, BOX_A_TRIANGLE);
    if (work->desc.shell == 0 && (double)box_volume(box) > limit) {
        return FAIL(KARST_ERROR_LIMIT, "a solid of %d x %d x %d voxels is past the limit of %.0f",
                    box.max.x, box.max.y, box.max.z, limit);
    }
    return karst_prefab_move_origin(work->prefab, int3_scale(work->origin, -1));
}

static int32_t in_fixed(double voxels, int32_t origin) {
    return (int32_t)((voxels - origin - 0.5) * KARST_FIXED_ONE + 0.5);
}

// A sliver costs by its length, so it counts as a voxel wide.
static double cost_of(const karst_int3 corners[3]) {
    karst_int3 u = int3_subtract(corners[1], corners[0]), v = int3_subtract(corners[2], corners[0]);
    double x = (double)u.y * v.z - (double)u.z * v.y, y = (double)u.z * v.x - (double)u.x * v.z;
    double z = (double)u.x * v.y - (double)u.y * v.x;
    double area = sqrt(x * x + y * y + z * z) / (2 * KARST_FIXED_ONE * KARST_FIXED_ONE);
    karst_int3 spans = int3_max(int3_max(u, int3_scale(u, -1)), int3_max(v, int3_scale(v, -1)));
    return MAX(area, (double)MAX(spans.x, MAX(spans.y, spans.z)) / KARST_FIXED_ONE);
}

static karst_result make_figure(voxeliser *work) {
    karst_figure *figure = &work->figure;
    TRY(find_box(work));
    TRY(ARRAY_RESERVE(&work->heap, &figure->corners, work->mesh->index_count));
    double area = 0;
    for (size_t corner = 0; corner < work->mesh->index_count; corner++) {
        figure->corners.items[figure->corners.count++] =
            (karst_int3){in_fixed(coordinate(work, corner, 0), work->origin.x),
                         in_fixed(coordinate(work, corner, 1), work->origin.y),
                         in_fixed(coordinate(work, corner, 2), work->origin.z)};
        area += corner % 3 == 2 ? cost_of(&figure->corners.items[corner - 2]) : 0;
    }
    double limit = limit_of(work, KARST_MAX_VOXELISED_AREA, AREA_FLOOR, AREA_A_TRIANGLE);
    if (area > limit) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the triangles would cover %.0f voxel faces; the limit is %.0f", area, limit);
    }
    if (work->desc.shell != 0) {
        return KARST_OK;
    }
    size_t bricks =
        (size_t)box_volume((karst_box){.max = int3_shift_down(figure->size, BRICK_SHIFT)});
    TRY(ARRAY_RESERVE(&work->heap, &work->enclosed, bricks));
    work->enclosed.count = bricks;
    return karst_figure_fill(figure, work->enclosed.items);
}

static const karst_int3 *corners_of(const voxeliser *work, uint32_t triangle) {
    return &work->figure.corners.items[3 * (size_t)triangle];
}

// The voxels that may be within reach of a triangle.
static karst_box box_around(const voxeliser *work, uint32_t triangle) {
    const karst_int3 *corners = corners_of(work, triangle);
    int32_t reach = (int32_t)(work->reach * KARST_FIXED_ONE) + 1;
    karst_int3 low = int3_min(corners[0], int3_min(corners[1], corners[2]));
    karst_int3 high = int3_max(corners[0], int3_max(corners[1], corners[2]));
    return (karst_box){
        int3_shift_down(int3_add(low, int3_splat(KARST_FIXED_ONE - reach)), KARST_FIXED_BITS),
        int3_shift_down(int3_add(high, int3_splat(KARST_FIXED_ONE + reach)), KARST_FIXED_BITS)};
}

// Sorting triangles into chunks -------------------------------------------------------------------

static karst_result add_to_bin(void *context, const karst_facet *facet, karst_box chunk) {
    voxeliser *work = context;
    (void)facet;
    return ARRAY_APPEND(
        &work->heap, &work->bins,
        (bin_entry){(uint32_t)box_index(work->chunks, chunk.min), work->nearest.triangle});
}

static int compare_entries(const void *first, const void *second) {
    const bin_entry *a = first, *b = second;
    return a->chunk != b->chunk ? (int)a->chunk - (int)b->chunk
                                : (int)a->triangle - (int)b->triangle;
}

static karst_result fill_bins(voxeliser *work) {
    for (uint32_t triangle = 0; triangle < work->figure.corners.count / 3; triangle++) {
        karst_box chunks = box_coarsen(box_around(work, triangle), CHUNK_SHIFT);
        karst_facet facet;
        if (box_volume(chunks) > 1) {
            karst_facet_init(&facet, corners_of(work, triangle), int3_splat(0));
        }
        work->nearest.triangle = triangle;
        karst_facet_walk walk = {&facet, work->reach, CHUNK_SHIFT, 1, add_to_bin, work};
        TRY(karst_facet_visit(&walk, chunks));
    }
    qsort(work->bins.items, work->bins.count, sizeof(bin_entry), compare_entries);
    return KARST_OK;
}

// Bricks ------------------------------------------------------------------------------------------

static karst_mask enclosed_in(const voxeliser *work, karst_int3 brick) {
    karst_box bricks = {.max = int3_shift_down(work->figure.size, BRICK_SHIFT)};
    return work->enclosed.count != 0 && box_holds(bricks, brick)
               ? work->enclosed.items[box_index(bricks, brick)]
               : mask_all(false);
}

static bool is_beside_solid(const voxeliser *work, karst_int3 voxel) {
    karst_box around = box_cube(int3_add(voxel, int3_splat(-1)), 3);
    karst_box bricks = box_coarsen(around, BRICK_SHIFT);
    FOR_EACH_IN_BOX (brick, bricks) {
        karst_mask solid = enclosed_in(work, brick);
        karst_mask near = mask_of_box(box_from(around, int3_scale(brick, KARST_BRICK_SIZE)));
        near = mask_and(&near, &solid);
        if (!mask_is_empty(&near)) {
            return true;
        }
    }
    return false;
}

static karst_result find_entry(voxeliser *work, karst_int3 voxel, uint32_t triangle,
                               karst_material *entry) {
    uint8_t colour[4];
    karst_tint_at(corners_of(work, triangle), work->desc.colours + 12 * (size_t)triangle, voxel,
                  colour);
    return karst_tints_enter(&work->tints, colour, entry);
}

static karst_result write_near_brick(voxeliser *work, karst_int3 corner,
                                     const karst_mask *enclosed) {
    const karst_nearest *nearest = &work->nearest;
    karst_material voxels[BRICK_VOXELS];
    int8_t distances[BRICK_VOXELS];
    for (uint32_t place = 0; place < BRICK_VOXELS; place++) {
        karst_int3 voxel = int3_add(corner, place_at(place));
        karst_int3 at = {voxel.x & 63, voxel.y & 63, voxel.z & 63};
        float squared = nearest->squares[at.z][at.y][at.x];
        bool is_enclosed = mask_get(enclosed, place);
        bool is_shell = !is_enclosed && squared <= work->half * work->half &&
                        (work->desc.shell != 0 || !is_beside_solid(work, voxel));
        voxels[place] = is_enclosed || is_shell ? work->core : KARST_AIR;
        if (voxels[place] && work->desc.colours && squared < work->reach * work->reach) {
            TRY(find_entry(work, voxel, nearest->triangles[at.z][at.y][at.x], &voxels[place]));
        }
        if (work->desc.distances) {
            float distance = sqrtf(squared) - (is_shell || work->desc.shell != 0 ? work->half : 0);
            distance = (is_enclosed ? -distance : distance) * KARST_DISTANCE_ONE;
            distances[place] = clamp_distance((int32_t)(distance + 1024.5F) - 1024);
        }
    }
    uint32_t index = place_index(int3_shift_down(corner, BRICK_SHIFT));
    karst_write_voxels(work->writer, index, voxels);
    if (work->desc.distances) {
        karst_write_channel(work->writer, index, KARST_CHANNEL_DISTANCE, distances);
    }
    return KARST_OK;
}

static karst_result write_chunk(voxeliser *work, karst_int3 chunk, const bin_entry *first,
                                const bin_entry *end) {
    karst_int3 origin = int3_scale(chunk, KARST_CHUNK_SIZE);
    if (first != end) {
        karst_nearest_clear(&work->nearest, work->reach);
    } else if (work->enclosed.count == 0) {
        return KARST_OK;
    }
    for (const bin_entry *entry = first; entry != end; entry++) {
        karst_facet facet;
        karst_facet_init(&facet, corners_of(work, entry->triangle), origin);
        karst_nearest_add(&work->nearest, &facet, entry->triangle,
                          box_from(box_around(work, entry->triangle), origin));
    }
    karst_writer_begin(work->writer, NULL);
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        karst_int3 corner = brick_corner(chunk, index);
        karst_layer enclosed = {enclosed_in(work, int3_shift_down(corner, BRICK_SHIFT)),
                                work->core};
        if (first != end && mask_get(&work->nearest.touched, index)) {
            TRY(write_near_brick(work, corner, &enclosed.voxels));
        } else if (!mask_is_empty(&enclosed.voxels)) {
            karst_write_layers(work->writer, index, &enclosed, 1);
        }
    }
    return karst_prefab_add_chunk(work->prefab, chunk, work->writer);
}

static karst_result describe_material(void *material, karst_material entry,
                                      karst_material_desc *desc) {
    (void)entry;
    *desc = *(const karst_material_desc *)material;
    return KARST_OK;
}

static karst_result voxelise(voxeliser *work) {
    TRY(read_desc(work));
    if (work->mesh->index_count == 0) {
        return KARST_OK;
    }
    TRY(make_figure(work));
    TRY(fill_bins(work));
    TRY(karst_writer_create(&work->prefab->heap, &work->writer));
    work->core = 1;
    TRY(work->desc.colours ? karst_tints_enter(&work->tints, work->desc.colours, &work->core)
                           : KARST_OK);
    const bin_entry *next = work->bins.items, *last = next + work->bins.count;
    FOR_EACH_IN_BOX (chunk, work->chunks) {
        const bin_entry *first = next;
        while (next != last && next->chunk == box_index(work->chunks, chunk)) {
            next++;
        }
        TRY(write_chunk(work, chunk, first, next));
    }
    if (!work->desc.colours) {
        return karst_prefab_finish(work->prefab, describe_material, &work->material);
    }
    TRY(karst_tints_merge(&work->tints, work->desc.max_colours));
    return karst_prefab_finish(work->prefab, karst_tints_describe, &work->tints);
}

static void run(void *context) {
    voxeliser *work = context;
    work->result = voxelise(work);
}

karst_result karst_voxelise(const karst_mesh *mesh, const karst_voxelise_desc *desc,
                            karst_prefab **prefab) {
    REQUIRE(prefab);
    *prefab = NULL;
    karst_mesh triangles;
    TRY(karst_mesh_read(&triangles, mesh));
    karst_voxelise_desc whole = karst_voxelise_defaults();
    TRY(options_read_if_given(&whole, sizeof whole, desc, "karst_voxelise_desc"));
    void *owner;
    TRY(karst_heap_create_owner(whole.allocator, sizeof(voxeliser), &owner));
    voxeliser *work = owner;
    work->desc = whole;
    work->mesh = &triangles;
    work->figure.heap = &work->heap;
    work->nearest.simd = karst_simd_detect();
    karst_tints_init(&work->tints, &work->heap);
    work->result = karst_prefab_begin(whole.allocator, &work->prefab);
    if (work->result == KARST_OK) {
        karst_with_standard_floats(run, work);
    }
    karst_writer_destroy(work->writer);
    karst_result result = karst_prefab_hand_over(work->result, work->prefab, prefab);
    karst_tints_release(&work->tints);
    ARRAY_RELEASE(&work->heap, &work->figure.corners);
    ARRAY_RELEASE(&work->heap, &work->enclosed);
    ARRAY_RELEASE(&work->heap, &work->bins);
    karst_heap_destroy_owner(work, sizeof *work);
    return result;
}
