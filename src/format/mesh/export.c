// Exports a region. Its blocks are meshed a batch at a time on all threads, while one of them
// writes the batch before, in order, so that the file does not depend on their number.
#include "format/mesh/export.h"

#include "base/box.h"
#include "base/jobs.h"
#include "base/options.h"
#include "format/mesh/writer.h"

enum {
    LANE_BLOCKS = 4, // Of a batch.
    MAX_BATCH = 128,
    KEPT_BLOCKS = 1024, // Whose samples the source is left to hold.
};

typedef struct exporter {
    karst_heap heap;
    export_plan plan;
    karst_mesh_writer *writer;
    karst_jobs *jobs;
    karst_box cells;   // That the blocks cover.
    karst_int3 counts; // Of blocks.
    size_t block_count, batch_size;
    size_t meshed, written, released; // Blocks so far.
    export_lane *lanes;
    export_shell (*shells)[SHELL_COUNT]; // For two batches.
} exporter;

void karst_export_init(karst_export_desc *desc, size_t size) {
    const karst_export_desc defaults = {.mesher = KARST_MESHER_GREEDY,
                                        .atlas_columns = 16,
                                        .atlas_rows = 16,
                                        .simplify = 1,
                                        .simplify_error = 0.5F};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

static karst_result check_desc(const karst_export_desc *desc, bool has_atlas) {
    if (box_is_empty(desc->region) || !box_covers(box_everywhere(), desc->region)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the region " BOX_FORMAT " is empty, or past the coordinate limit",
                    BOX_ARGUMENTS(desc->region));
    }
    if ((uint32_t)desc->mesher > KARST_MESHER_DUAL_CONTOURING) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no mesher %d", (int)desc->mesher);
    }
    if (!(desc->simplify >= 0 && desc->simplify <= 1 && desc->simplify_error >= 0)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the share of triangles to keep must be from 0 to 1, and "
                                          "the error that it may cause 0 or more");
    }
    if (has_atlas && (desc->mesher >= KARST_MESHER_MARCHING_CUBES || desc->simplify < 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "an atlas fits only the faces of cubes, so it needs a "
                                          "blocky mesher and no simplification");
    }
    if (has_atlas && (desc->atlas_columns < 1 || desc->atlas_rows < 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "an atlas needs at least one column and one row");
    }
    if (desc->t_junctions && desc->simplify < 1) {
        return FAIL(KARST_ERROR_ARGUMENT, "a mesh with T-junctions cannot be simplified");
    }
    return KARST_OK;
}

static int32_t blocks_between(int32_t low, int32_t high) {
    return (int32_t)(((int64_t)high - low + BLOCK_CELLS - 1) / BLOCK_CELLS);
}

// A smooth mesher's cells start a sample before the region. Greedy quads have a vertex at each cell
// along a block's side, so they too are kept off the outer sides.
static karst_result lay_out_blocks(exporter *job) {
    const karst_export_desc *desc = &job->plan.desc;
    bool has_margin = job->plan.is_smooth || job->plan.blocky.without_t_junctions;
    karst_box cells = {int3_subtract(desc->region.min, int3_splat(has_margin)),
                       int3_add(desc->region.max, int3_splat(has_margin))};
    job->cells = cells;
    job->counts = (karst_int3){blocks_between(cells.min.x, cells.max.x),
                               blocks_between(cells.min.y, cells.max.y),
                               blocks_between(cells.min.z, cells.max.z)};
    uint64_t count = box_volume((karst_box){{0, 0, 0}, job->counts});
    if (count > KARST_MAX_EXPORT_BLOCKS) {
        return FAIL(KARST_ERROR_LIMIT,
                    "the region " BOX_FORMAT " is past the limit of %d blocks of %d cells a side",
                    BOX_ARGUMENTS(desc->region), KARST_MAX_EXPORT_BLOCKS, BLOCK_CELLS);
    }
    job->block_count = (size_t)count;
    return KARST_OK;
}

static karst_box cells_of_block(const exporter *job, size_t block) {
    size_t row = block / (size_t)job->counts.x;
    karst_int3 at = {(int32_t)(block % (size_t)job->counts.x),
                     (int32_t)(row % (size_t)job->counts.y),
                     (int32_t)(row / (size_t)job->counts.y)};
    karst_int3 corner = int3_add(job->cells.min, int3_scale(at, BLOCK_CELLS));
    return box_intersection(box_cube(corner, BLOCK_CELLS), job->cells);
}

// Cubes in OBJ and PLY go without normals, which readers then take from the faces, so that their
// corners can be shared.
static void choose_attributes(export_plan *plan, const karst_mesh_writer_desc *file) {
    const karst_export_desc *desc = &plan->desc;
    plan->is_smooth = desc->mesher >= KARST_MESHER_MARCHING_CUBES;
    plan->with_uvs = file->atlas != NULL;
    plan->with_normals =
        plan->is_smooth ? file->format != KARST_MESH_STL : file->format == KARST_MESH_GLB;
    plan->welds = !plan->is_smooth && file->format != KARST_MESH_STL;
    plan->blocky = karst_blocky_defaults();
    if (desc->mesher == KARST_MESHER_CULLED || desc->mesher == KARST_MESHER_TEXTURED) {
        plan->blocky.mesher = plan->with_uvs ? KARST_MESHER_TEXTURED : KARST_MESHER_CULLED;
    }
    plan->blocky.without_t_junctions = desc->mesher == KARST_MESHER_GREEDY && !desc->t_junctions;
    plan->blocky.atlas_columns = desc->atlas_columns;
    plan->blocky.atlas_rows = desc->atlas_rows;
}

// A cutout has holes only if there is an atlas to cut them.
static karst_result tabulate_materials(export_plan *plan, const karst_mesh_writer *writer) {
    size_t count = writer->materials.count / writer->variants;
    plan->blocky.material_count = count;
    plan->blocky.opacities = plan->opacities =
        karst_allocate_zeroed(plan->heap, (size_t)2 * KARST_MAX_MATERIALS);
    plan->blocky.tiles = plan->tiles =
        karst_allocate_zeroed(plan->heap, count * sizeof(uint16_t[6]));
    if (!plan->opacities || !plan->tiles) {
        return FAIL_MEMORY();
    }
    plan->liquid_opacities = plan->opacities + KARST_MAX_MATERIALS;
    for (size_t id = 1; id < count; id++) {
        const karst_material_desc *desc = &writer->materials.items[id * writer->variants].desc;
        if (desc->opacity == KARST_TRANSLUCENT ||
            (desc->opacity == KARST_CUTOUT && plan->with_uvs)) {
            plan->opacities[id] = (uint8_t)desc->opacity;
            plan->has_clear_materials = true;
        }
        bool is_liquid = desc->flags & KARST_MATERIAL_LIQUID;
        plan->liquid_opacities[id] = plan->opacities[id] | (is_liquid ? KARST_AS_LIQUID : 0);
        plan->has_liquids |= is_liquid;
        memcpy(plan->tiles + 6 * id, desc->tiles, sizeof desc->tiles);
    }
    plan->padding = plan->is_smooth ? KARST_SMOOTH_PADDING : 1;
    if (plan->has_liquids) {
        plan->padding = plan->is_smooth ? KARST_SHORE_PADDING : KARST_LIQUID_PADDING;
    }
    return KARST_OK;
}

static size_t lane_count(const exporter *job) {
    return (size_t)job->plan.desc.workers + 1;
}

static karst_result start(exporter *job, const char *path, karst_mesh_writer_desc *file) {
    export_plan *plan = &job->plan;
    TRY(karst_options_read(&plan->source, sizeof plan->source, plan->desc.source,
                           "karst_block_source"));
    REQUIRE(plan->source.sample);
    TRY(karst_writer_format(path, file, &file->format));
    choose_attributes(plan, file);
    TRY(lay_out_blocks(job));
    file->bounds = plan->desc.region;
    file->normals = plan->with_normals;
    bool repeats_tiles = plan->desc.mesher == KARST_MESHER_GREEDY;
    file->atlas_columns = repeats_tiles ? plan->desc.atlas_columns : 0;
    file->atlas_rows = repeats_tiles ? plan->desc.atlas_rows : 0;
    TRY(karst_mesh_writer_create(path, file, &job->writer));
    TRY(tabulate_materials(plan, job->writer));
    plan->desc.workers = (uint32_t)MIN(plan->desc.workers, MIN(job->block_count - 1, MAX_BATCH));
    job->batch_size = MIN(LANE_BLOCKS * lane_count(job), MAX_BATCH);
    job->lanes = karst_allocate_zeroed(&job->heap, lane_count(job) * sizeof *job->lanes);
    job->shells = karst_allocate_zeroed(&job->heap, 2 * job->batch_size * sizeof *job->shells);
    if (!job->lanes || !job->shells) {
        return FAIL_MEMORY();
    }
    return karst_jobs_create(&job->heap, plan->desc.workers, plan->desc.tasks, &job->jobs);
}

static export_shell *shells_of(const exporter *job, size_t block) {
    return job->shells[block % (2 * job->batch_size)];
}

static karst_result write_meshed(exporter *job) {
    for (; job->written < job->meshed; job->written++) {
        if (job->written % ((size_t)job->counts.x * (size_t)job->counts.y) == 0) {
            karst_mesh_writer_next_layer(job->writer);
        }
        karst_box cells = cells_of_block(job, job->written);
        karst_box interior = {int3_splat(1),
                              int3_subtract(box_from(cells, cells.min).max, int3_splat(1))};
        for (int shell = 0; shell < SHELL_COUNT; shell++) {
            const karst_mesh *mesh = &shells_of(job, job->written)[shell].mesh;
            TRY(karst_mesh_writer_add(job->writer, mesh, cells.min, &interior));
        }
    }
    return KARST_OK;
}

static karst_result take_turn(void *context, size_t turn, uint32_t lane) {
    exporter *job = context;
    if (turn == 0) {
        return write_meshed(job);
    }
    size_t block = job->meshed + turn - 1;
    return karst_export_block(&job->plan, &job->lanes[lane], cells_of_block(job, block),
                              shells_of(job, block));
}

static karst_result release_blocks(exporter *job, size_t kept) {
    const karst_block_source *source = &job->plan.source;
    for (; source->release && job->released + kept < job->meshed; job->released++) {
        karst_box cells = cells_of_block(job, job->released);
        karst_box padded = box_grow(cells, job->plan.padding);
        TRY(source->release(source->user, box_intersection(padded, job->plan.desc.region)));
    }
    return KARST_OK;
}

static karst_result run(exporter *job) {
    const karst_progress *progress = job->plan.desc.progress;
    while (job->written < job->block_count) {
        size_t batch = MIN(job->batch_size, job->block_count - job->meshed);
        TRY(karst_jobs_for(job->jobs, 1 + batch, take_turn, job, NULL));
        job->meshed += batch;
        TRY(release_blocks(job, batch > 0 ? KEPT_BLOCKS : 0));
        if (progress && progress->report) {
            progress->report(progress->user, job->written, job->block_count);
        }
    }
    return karst_mesh_writer_finish(job->writer);
}

static void fill_report(const exporter *job, karst_export_report *report) {
    karst_export_report ours = {.vertices = karst_mesh_writer_vertices(job->writer),
                                .triangles = karst_mesh_writer_triangles(job->writer)};
    for (size_t lane = 0; lane < lane_count(job); lane++) {
        ours.mesh_seconds += (double)job->lanes[lane].mesh_nanoseconds * 1e-9;
    }
    karst_options_write(report, report->size, &ours, sizeof ours);
}

static void destroy(exporter *job) {
    karst_heap *heap = &job->heap;
    karst_jobs_destroy(job->jobs);
    karst_mesh_writer_destroy(job->writer);
    for (size_t i = 0; job->lanes && i < lane_count(job); i++) {
        ARRAY_RELEASE(heap, &job->lanes[i].materials);
        ARRAY_RELEASE(heap, &job->lanes[i].clear_materials);
        ARRAY_RELEASE(heap, &job->lanes[i].distances);
        ARRAY_RELEASE(heap, &job->lanes[i].fills);
        ARRAY_RELEASE(heap, &job->lanes[i].scratch);
    }
    for (size_t i = 0; job->shells && i < 2 * job->batch_size * SHELL_COUNT; i++) {
        export_shell *shell = &job->shells[i / SHELL_COUNT][i % SHELL_COUNT];
        ARRAY_RELEASE(heap, &shell->vertices);
        ARRAY_RELEASE(heap, &shell->indices);
    }
    karst_release(heap, job->lanes, lane_count(job) * sizeof *job->lanes);
    karst_release(heap, job->shells, 2 * job->batch_size * sizeof *job->shells);
    karst_release(heap, job->plan.opacities, (size_t)2 * KARST_MAX_MATERIALS);
    karst_release(heap, job->plan.tiles, job->plan.blocky.material_count * sizeof(uint16_t[6]));
    karst_heap_destroy_owner(job, sizeof *job);
}

karst_result karst_export(const char *path, const karst_export_desc *desc,
                          const karst_mesh_writer_desc *file, karst_export_report *report) {
    REQUIRE(path);
    karst_export_desc our_desc = karst_export_defaults();
    karst_mesh_writer_desc our_file = karst_mesh_writer_defaults();
    karst_export_report unused;
    TRY(karst_options_read(&our_desc, sizeof our_desc, desc, "karst_export_desc"));
    TRY(options_read_if_given(&our_file, sizeof our_file, file, "karst_mesh_writer_desc"));
    if (report) {
        TRY(karst_options_read(&unused, sizeof unused, report, "karst_export_report"));
    }
    TRY(check_desc(&our_desc, our_file.atlas != NULL));
    void *owner;
    TRY(karst_heap_create_owner(our_file.allocator, sizeof(exporter), &owner));
    exporter *job = owner;
    job->plan = (export_plan){.heap = &job->heap, .desc = our_desc};
    karst_result result = start(job, path, &our_file);
    if (result == KARST_OK) {
        result = run(job);
    }
    if (result == KARST_OK && report) {
        fill_report(job, report);
    }
    destroy(job);
    return result;
}
