// karst check, for a mesh file: whether it is the surface of a solid.
#include "cli/check.h"

#include <karst/mesh_file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Adds a message about a count, unless that is 0.
static void remark(cJSON *list, size_t count, const char *one, const char *many, const char *rest) {
    if (count > 0) {
        char text[160];
        (void)snprintf(text, sizeof text, "%s %s %s", grouped(count).text, count == 1 ? one : many,
                       rest);
        cJSON_AddItemToArray(list, cJSON_CreateString(text));
    }
}

// A file repeats a vertex wherever its normal or colour changes, so those are welded. The triangles
// that this collapses are counted as degenerate.
static status validate_welded(const karst_mesh *read, karst_mesh_report *report) {
    size_t position_bytes = read->vertex_count * 3 * sizeof(float);
    size_t index_bytes = read->index_count * sizeof(uint32_t);
    karst_mesh mesh = *read;
    mesh.positions = memcpy(allocate(position_bytes, 1), read->positions, position_bytes);
    mesh.indices = memcpy(allocate(index_bytes, 1), read->indices, index_bytes);
    status outcome = check(karst_mesh_weld(&mesh, 0, NULL));
    if (outcome == STATUS_OK) {
        outcome = check(karst_mesh_validate(&mesh, NULL, report));
        report->degenerate_triangles += (read->index_count - mesh.index_count) / 3;
    }
    free(mesh.positions);
    free(mesh.indices);
    return outcome;
}

// Cubes that touch along an edge are not manifold, and are a sound solid all the same.
static void judge(const karst_mesh *mesh, const karst_mesh_report *report, verdict *found) {
    cJSON *problems = found->problems;
    remark(problems, report->triangles == 0 ? mesh->vertex_count : 0, "vertex has", "vertices have",
           "no triangles; the file may be truncated, or a cloud of points");
    remark(problems, report->boundary_edges, "edge is", "edges are",
           report->crack_ends > 0 ? "open, some along cracks such as T-junctions leave"
                                  : "open, so the mesh is not closed");
    remark(problems, report->miswound_edges, "edge joins", "edges join",
           "triangles that are wound in opposite ways");
    if (report->closed && report->consistently_wound && report->volume < 0) {
        cJSON_AddItemToArray(problems, cJSON_CreateString("the mesh is inside out"));
    }
    cJSON *warnings = found->warnings = cJSON_CreateArray();
    remark(warnings, report->crowded_edges, "edge has", "edges have", "more than two triangles");
    remark(warnings, report->pinched_vertices, "vertex joins", "vertices join", "separate sheets");
    remark(warnings, report->degenerate_triangles, "triangle has", "triangles have", "no area");
    if (mesh->vertex_count == 0) {
        cJSON_AddItemToArray(warnings, cJSON_CreateString("the mesh is empty"));
    }
}

static void add_facts(cJSON *facts, const karst_mesh_report *report, const double origin[3]) {
    cJSON_AddBoolToObject(facts, "closed", report->closed);
    cJSON_AddBoolToObject(facts, "manifold", report->manifold);
    cJSON_AddBoolToObject(facts, "consistently_wound", report->consistently_wound);
    json_add_count(facts, "boundary_edges", report->boundary_edges);
    json_add_count(facts, "degenerate_triangles", report->degenerate_triangles);
    json_add_count(facts, "vertices", report->vertices);
    json_add_count(facts, "triangles", report->triangles);
    json_add_count(facts, "parts", report->parts);
    cJSON_AddNumberToObject(facts, "euler_number", (double)report->euler_number);
    cJSON_AddNumberToObject(facts, "volume", report->volume);
    cJSON_AddNumberToObject(facts, "area", report->area);
    cJSON *bounds = cJSON_AddArrayToObject(facts, "bounds");
    for (int end = 0; end < 2; end++) {
        const float *at = end == 0 ? report->low : report->high;
        const double corner[3] = {origin[0] + at[0], origin[1] + at[1], origin[2] + at[2]};
        cJSON_AddItemToArray(bounds, cJSON_CreateDoubleArray(corner, 3));
    }
    cJSON_AddBoolToObject(facts, "usable_as_surface", report->usable_as_surface);
    cJSON_AddBoolToObject(facts, "free_of_seams", report->free_of_seams);
    cJSON_AddBoolToObject(facts, "fit_for_inside_tests", report->fit_for_inside_tests);
}

status check_mesh(const char *path, verdict *found) {
    karst_mesh_file *file;
    karst_result result = karst_mesh_file_load(path, NULL, &file);
    if (result != KARST_OK) {
        return note_unreadable(result, found);
    }
    karst_mesh_report report = {.size = sizeof report};
    status outcome = validate_welded(karst_mesh_file_mesh(file), &report);
    if (outcome == STATUS_OK) {
        double origin[3];
        karst_mesh_file_origin(file, origin);
        judge(karst_mesh_file_mesh(file), &report, found);
        add_facts(found->facts, &report, origin);
    }
    karst_mesh_file_destroy(file);
    return outcome;
}
