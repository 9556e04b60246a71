// A field as the source of `karst mesh`. It is meshed directly, unless edits need a world of it.
#include "cli/mesh.h"
#include "common/edits.h"
#include "common/field_source.h"

#include <karst/field_mesh.h>

#include <math.h>
#include <stdlib.h>

typedef struct field_job {
    field_file file;
    karst_field_region region;
    karst_field *closed; // The field within the region.
    karst_field_cells cells;
    source opened; // For the materials, and for edits.
} field_job;

static karst_result sample_field(void *cells, karst_box region, karst_samples *samples,
                                 karst_material *materials, void *distances,
                                 uint8_t *fills) { // NOLINT(readability-non-const-parameter)
    (void)region;
    (void)fills;
    return karst_field_block(cells, samples, distances, materials);
}

static karst_result mesh_block(void *cells, const karst_samples *samples, karst_mesher mesher,
                               karst_mesh *mesh) {
    return karst_mesh_field(cells, samples, mesher, mesh);
}

static status choose_region(const mesh_job *job, field_job *run) {
    if (job->region) {
        argument option = real_region_option("--region", &run->region, "");
        return option.parse(&option, job->region);
    }
    if (run->file.longest == 0) {
        return FAILED("%s has no surface: it is nowhere below 0, so all is air", job->source.name);
    }
    run->region = run->file.extent;
    return isinf(run->file.longest) ? WRONG_USAGE(NEEDS_REGION) : STATUS_OK;
}

// The power of two nearest to 1 that gives from 64 to 512 cells.
static double default_cell(double longest) {
    return fmin(fmax(1, cell_for(longest) / 2), 2 * cell_for(longest));
}

// A region that was asked for starts at a cell's corner. Any other is widened to whole cells from
// the origin, so that the mesh is as symmetric as the field.
static status choose_cells(mesh_job *job, field_job *run) {
    karst_field_region *region = &run->region;
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        longest = fmax(longest, region->max[axis] - region->min[axis]);
    }
    double cell = job->source.cell > 0 ? job->source.cell : default_cell(longest);
    if (longest / cell > KARST_COORDINATE_LIMIT / 2.0) {
        return FAILED("a --cell of %g cuts the region into more than the limit of %d cells a side",
                      cell, KARST_COORDINATE_LIMIT / 2);
    }
    run->cells = karst_field_cells_of(NULL, cell);
    int32_t counts[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!job->region) {
            region->min[axis] = (floor(region->min[axis] / cell) - 1) * cell;
            region->max[axis] = (ceil(region->max[axis] / cell) + 1) * cell;
        }
        run->cells.corner[axis] = region->min[axis];
        counts[axis] = (int32_t)ceil((region->max[axis] - region->min[axis]) / cell);
    }
    job->desc.region = (karst_box){.max = {counts[0], counts[1], counts[2]}};
    return STATUS_OK;
}

// Makes all outside the region air, so that the surface closes exactly on its faces.
static status close_field(field_job *run) {
    karst_field_builder *builder;
    STEP(check(karst_field_builder_create(NULL, &builder)));
    karst_term parts[4] = {karst_field_include(builder, run->file.field)};
    for (int axis = 0; axis < 3; axis++) {
        double half = (run->region.max[axis] - run->region.min[axis]) / 2;
        double middle = run->region.min[axis] + half;
        karst_term slab =
            karst_field_call(builder, (const char[]){"xyz"[axis], '\0'}, NULL, 0, NULL, 0);
        slab = karst_field_call(builder, "-", &slab, 1, &middle, 1);
        slab = karst_field_call(builder, "abs", &slab, 1, NULL, 0);
        parts[1 + axis] = karst_field_call(builder, "-", &slab, 1, &half, 1);
    }
    karst_term closed = karst_field_call(builder, "intersect", parts, LENGTH_OF(parts), NULL, 0);
    status outcome = check(karst_field_compile(builder, closed, &run->closed));
    karst_field_builder_destroy(builder);
    return outcome;
}

// A world of the field knows its materials, with any table laid over them.
static status find_materials(const mesh_job *job, field_job *run, karst_material_desc *materials,
                             uint32_t *count) {
    karst_world_desc *desc = &run->opened.desc;
    *desc = karst_world_defaults();
    desc->workers = 0;
    desc->generator = &karst_field_generator;
    desc->parameters = karst_field_bytes(run->closed, &desc->parameter_bytes);
    STEP(source_add_materials(&run->opened, &job->source));
    STEP(check(karst_world_create(desc, &run->opened.world)));
    materials[KARST_AIR] = describe_material(run->opened.world, KARST_AIR);
    for (*count = 1; karst_field_material_name(run->closed, *count); ++*count) {
        karst_material id;
        STEP(check(karst_world_find_material(run->opened.world,
                                             karst_field_material_name(run->closed, *count), &id)));
        materials[*count] = describe_material(run->opened.world, id);
    }
    return STATUS_OK;
}

static status mesh_directly(mesh_job *job, field_job *run, karst_material_desc *materials) {
    STEP(choose_cells(job, run));
    field_file_check(&run->file, job->source.name, run->region);
    karst_field_range range;
    STEP(check(karst_field_bound(run->file.field, &run->region, &range)));
    if (range.high <= 0) {
        note("the region is all solid, so it holds no surface but its own faces");
    }
    STEP(close_field(run));
    uint32_t count;
    STEP(find_materials(job, run, materials, &count));
    run->cells.field = run->closed;
    const karst_block_source blocks = {.size = sizeof blocks,
                                       .user = &run->cells,
                                       .sample = sample_field,
                                       .mesh_smooth = mesh_block};
    job->desc.source = &blocks;
    job->file.materials = materials;
    job->file.material_count = count;
    status outcome = export_mesh(job, NULL, 1, run->cells.cell, run->cells.corner);
    job->desc.source = NULL;
    return outcome;
}

static karst_int3 nearest_corner(const double point[3], double cell) {
    int32_t corner[3];
    for (int axis = 0; axis < 3; axis++) {
        double cells = round(point[axis] / cell);
        corner[axis] = (int32_t)fmax(fmin(cells, KARST_COORDINATE_LIMIT), -KARST_COORDINATE_LIMIT);
    }
    return (karst_int3){corner[0], corner[1], corner[2]};
}

// The script counts in the voxels of the same world that other commands make of the field.
static status mesh_edited(mesh_job *job, field_job *run) {
    job->source.smooth = job->desc.mesher >= KARST_MESHER_MARCHING_CUBES;
    STEP(source_open(&run->opened, &job->source));
    double cell = run->opened.cell;
    if (job->region) {
        job->desc.region = (karst_box){nearest_corner(run->region.min, cell),
                                       nearest_corner(run->region.max, cell)};
    }
    return export_world(job, &run->opened, 1, cell);
}

static status run_job(mesh_job *job, field_job *run, karst_material_desc *materials) {
    STEP(field_file_read(&run->file, job->source.name));
    STEP(choose_region(job, run));
    return job->source.edits ? mesh_edited(job, run) : mesh_directly(job, run, materials);
}

status mesh_field(mesh_job *job) {
    field_job run = {0};
    karst_material_desc *materials = allocate(KARST_MAX_FIELD_MATERIALS + 1, sizeof *materials);
    status outcome = run_job(job, &run, materials);
    free(materials);
    source_close(&run.opened);
    karst_field_release(run.closed);
    karst_field_release(run.file.field);
    return outcome;
}
