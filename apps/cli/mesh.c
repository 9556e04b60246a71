// karst mesh: a source's surface as a file of triangles.
#include "cli/mesh.h"

#include "cli/commands.h"
#include "common/outputs.h"
#include "common/printing.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const methods[] = {"culled", "greedy", "mc", "nets", "dc", NULL};
static const karst_mesher meshers[] = {KARST_MESHER_CULLED, KARST_MESHER_GREEDY,
                                       KARST_MESHER_MARCHING_CUBES, KARST_MESHER_SURFACE_NETS,
                                       KARST_MESHER_DUAL_CONTOURING};

// In the order of karst_mesh_format, after the unknown one.
static const char *const formats[] = {"glb", "obj", "ply", "stl", NULL};

// The short decimal that a float stands for. Far from the origin, 0.1F is not near enough to 0.1.
static double as_typed(float value) {
    char text[32];
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == value) {
            break;
        }
    }
    return strtod(text, NULL);
}

static void print_result(const mesh_job *job, const karst_export_report *report, double seconds) {
    if (report->triangles == 0) {
        note("the region holds no surface, so %s has no triangles", job->output);
    }
    if (job->json) {
        cJSON *object = cJSON_CreateObject();
        json_add_count(object, "vertices", report->vertices);
        json_add_count(object, "triangles", report->triangles);
        cJSON_AddNumberToObject(object, "mesh_ms", 1000 * report->mesh_seconds);
        cJSON_AddNumberToObject(object, "total_ms", 1000 * seconds);
        cJSON_AddNumberToObject(object, "scale", job->file.scale);
        json_print(object);
    } else if (karst_mesh_format_of(job->output) != KARST_MESH_UNKNOWN) { // So it is not stdout.
        printf("%s: %s triangles and %s vertices, in %.2f s\n", job->output,
               grouped(report->triangles).text, grouped(report->vertices).text, seconds);
    }
}

status export_mesh(mesh_job *job, karst_world *world, float unit, double cell,
                   const double corner[3]) {
    double scale = as_typed(job->has_scale ? job->scale : unit);
    const karst_fixed origin[3] = {job->origin.x, job->origin.y, job->origin.z};
    job->file.scale = scale * cell;
    for (int axis = 0; axis < 3; axis++) {
        job->file.offset[axis] = scale * (corner[axis] - (double)origin[axis] / KARST_FIXED_ONE);
    }
    karst_progress progress = progress_bar("meshing");
    karst_export_desc desc = job->desc;
    desc.workers = world_with_threads(job->source.threads).workers;
    desc.progress = &progress;
    karst_export_report report = {.size = sizeof report};
    double start = seconds_now();
    STEP(check(world ? karst_world_export(world, job->output, &desc, &job->file, &report)
                     : karst_export(job->output, &desc, &job->file, &report)));
    print_result(job, &report, seconds_now() - start);
    return STATUS_OK;
}

static status choose_format(mesh_job *job, const uint32_t *chosen) {
    karst_mesh_format named = karst_mesh_format_of(job->output);
    job->file.format = chosen ? (karst_mesh_format)(KARST_MESH_GLB + *chosen) : named;
    if (job->file.format == KARST_MESH_UNKNOWN) {
        return WRONG_USAGE("the name %s should end in .glb, .obj, .ply or .stl", job->output);
    }
    char extension[8];
    (void)snprintf(extension, sizeof extension, ".%s", formats[job->file.format - KARST_MESH_GLB]);
    return check_output(job->output, extension);
}

static status check_choices(const mesh_job *job) {
    if (job->file.atlas &&
        (job->file.format != KARST_MESH_GLB || job->desc.mesher >= KARST_MESHER_MARCHING_CUBES ||
         job->desc.simplify < 1)) {
        return WRONG_USAGE(
            "--atlas needs a .glb file and --method culled or greedy, without --simplify");
    }
    if (job->file.material_library && karst_mesh_format_of(job->output) != KARST_MESH_OBJ) {
        return WRONG_USAGE("--mtl needs an .obj file");
    }
    if (job->desc.t_junctions &&
        (job->desc.mesher != KARST_MESHER_GREEDY || job->desc.simplify < 1)) {
        return WRONG_USAGE("--t-junctions needs --method greedy, without --simplify");
    }
    return STATUS_OK;
}

static status check_files(const mesh_job *job) {
    char *library = NULL;
    if (job->file.material_library) {
        size_t size = strlen(job->output) + 1;
        library = allocate(size, 1);
        (void)snprintf(library, size, "%.*smtl", (int)(size - sizeof "mtl"), job->output);
    }
    const char *const outputs[] = {job->output, library};
    const char *const inputs[] = {job->source.name, job->source.edits, job->source.materials,
                                  job->file.atlas};
    status outcome = check_outputs_apart(outputs, LENGTH_OF(outputs), inputs, LENGTH_OF(inputs));
    if (outcome == STATUS_OK) {
        outcome = check_output(library, ".mtl");
    }
    free(library);
    return outcome;
}

static status run_mesh(const usage *about, int argc, char **argv) {
    mesh_job job = {.desc = karst_export_defaults(), .file = karst_mesh_writer_defaults()};
    uint32_t method = 0;
    uint32_t format = 0;
    bool has_method = false;
    bool has_format = false;
    bool has_error = false;
    bool has_grid = false;
    image_size grid = {(uint32_t)job.desc.atlas_columns, (uint32_t)job.desc.atlas_rows};
    const argument arguments[] = {
        source_operand(&job.source),
        required(also_named("-o", text_option("--output", "OUT", &job.output,
                                              "The file: .glb, .obj, .ply or .stl"))),
        noticing(&has_method, choice_option("--method", methods, &method,
                                            "The mesher (default: greedy, but mc for a field)")),
        text_option("--region", "X0,Y0,Z0:X1,Y1,Z1", &job.region,
                    "The half-open box to mesh (default: a bounded world)"),
        noticing(&job.has_scale, number_option("--scale", "S", &job.scale,
                                               "Multiplies positions (default: the voxel size)")),
        point_option("--origin", &job.origin, "The point that becomes the file's origin"),
        number_option("--simplify", "SHARE", &job.desc.simplify,
                      "Keep this share of the triangles, such as 0.25"),
        noticing(&has_error,
                 number_option("--max-error", "VOXELS", &job.desc.simplify_error,
                               "How far --simplify may move the surface (default: 0.5)")),
        flag_option("--t-junctions", &job.desc.t_junctions,
                    "Keep greedy quads whole: fewer triangles, but not closed"),
        text_option("--atlas", "FILE.png", &job.file.atlas,
                    "Texture the cubes of a .glb from an atlas"),
        noticing(&has_grid, size_option("--atlas-tiles", &grid,
                                        "The atlas's columns and rows (default: 16x16)")),
        flag_option("--mtl", &job.file.material_library,
                    "Give an .obj an .mtl file in place of vertex colours"),
        noticing(&has_format, choice_option("--format", formats, &format,
                                            "For an OUT with no extension, such as a pipe")),
        edits_option(&job.source),
        materials_option(&job.source),
        cell_option(&job.source),
        smooth_option(&job.source),
        json_option(&job.json),
        threads_option(&job.source.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    bool is_field = is_field_file(job.source.name);
    bool smooth_by_default = is_field && !job.file.atlas;
    karst_mesher usual = smooth_by_default ? KARST_MESHER_MARCHING_CUBES : KARST_MESHER_GREEDY;
    job.desc.mesher = has_method ? meshers[method] : usual;
    job.desc.atlas_columns = (int32_t)(grid.width < INT32_MAX ? grid.width : INT32_MAX);
    job.desc.atlas_rows = (int32_t)(grid.height < INT32_MAX ? grid.height : INT32_MAX);
    if (has_error && job.desc.simplify == 1) {
        note("--max-error does nothing without --simplify");
    }
    if (has_grid && !job.file.atlas) {
        note("--atlas-tiles does nothing without --atlas");
    }
    STEP(choose_format(&job, has_format ? &format : NULL));
    STEP(check_choices(&job));
    STEP(check_files(&job));
    return is_field ? mesh_field(&job) : mesh_world(&job);
}

const command mesh_command = {
    {
        .name = "karst mesh",
        .summary = "Write a region's surface as glTF, OBJ, PLY or STL",
        .details = SOURCE_DETAILS,
        .example = "karst mesh terrain:1 -o hills.glb --method nets --region 0,-128,0:256,384,256",
    },
    run_mesh,
};
