// Validation. The triangles are sorted by the vertices that they touch, and then each vertex's
// edges and fans are counted from those alone.
#include "base/error.h"
#include "base/options.h"
#include "base/sets.h"
#include "mesh/indexed.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHORT_SORT = 32,   // Up to this many, insertion beats qsort().
    MAX_COMPARED = 16, // Of the boundary edges at one vertex, in the search for cracks.
};

// The squared sine of the angle within which two boundary edges run together.
#define CRACK_ANGLE 1e-7

typedef ARRAY(uint32_t) numbers;

// A triangle, as seen from one of its corners: the other two, counter-clockwise.
typedef struct wedge {
    uint32_t next, last;
} wedge;

typedef struct survey {
    karst_heap heap;
    karst_mesh mesh;
    karst_mesh_report report;
    numbers twins;
    numbers ends; // Of each vertex's wedges, which start at the end of the previous vertex's.
    ARRAY(wedge) wedges;
    numbers parts; // Disjoint sets of vertices.
    // For one vertex at a time. A spoke is an edge of one wedge: the far vertex in its high half,
    // then the wedge, and in its lowest bit whether it runs inwards.
    ARRAY(uint64_t) spokes;
    numbers fans; // Disjoint sets of wedges.
} survey;

static karst_result count_up(karst_heap *heap, numbers *sets, size_t count) {
    TRY(ARRAY_RESERVE(heap, sets, count));
    for (uint32_t i = 0; i < count; i++) {
        sets->items[i] = i;
    }
    return KARST_OK;
}

// Says whether the two were apart.
static bool join_sets(const numbers *links, uint32_t a, uint32_t b) {
    const karst_sets sets = {(char *)links->items, sizeof *links->items};
    bool were_apart = sets_find(sets, a) != sets_find(sets, b);
    sets_unite(sets, a, b);
    return were_apart;
}

// False if two corners are at one position.
static bool welded_triangle(const survey *s, size_t triangle, uint32_t corners[3]) {
    mesh_triangle(&s->mesh, triangle, corners);
    for (int k = 0; k < 3; k++) {
        corners[k] = s->twins.items[corners[k]];
    }
    return corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0];
}

// Volumes are measured from a point of the mesh, so that its distance from the origin costs
// nothing.
static void measure_triangle(survey *s, const uint32_t corners[3]) {
    karst_mesh_report *report = &s->report;
    const float *apex = mesh_position(&s->mesh, mesh_index(&s->mesh, 0));
    const float *a = mesh_position(&s->mesh, corners[0]);
    const float *b = mesh_position(&s->mesh, corners[1]);
    const float *c = mesh_position(&s->mesh, corners[2]);
    double cross[3];
    triangle_cross(a, b, c, cross);
    double area = sqrt(dot_product(cross, cross)) / 2;
    report->area += area;
    report->degenerate_triangles += area == 0;
    for (int axis = 0; axis < 3; axis++) {
        report->volume += cross[axis] * ((double)a[axis] - apex[axis]);
        float low = MIN(a[axis], MIN(b[axis], c[axis]));
        float high = MAX(a[axis], MAX(b[axis], c[axis]));
        report->low[axis] = report->triangles == 0 ? low : MIN(report->low[axis], low);
        report->high[axis] = report->triangles == 0 ? high : MAX(report->high[axis], high);
    }
    report->triangles++;
}

// Measures the triangles, and leaves the start of each vertex's wedges in `ends`.
static void count_wedges(survey *s) {
    uint32_t *ends = s->ends.items;
    for (size_t vertex = 0; vertex < s->mesh.vertex_count; vertex++) {
        s->report.split_vertices += s->twins.items[vertex] != vertex;
        ends[vertex] = 0;
    }
    for (size_t triangle = 0; triangle < s->mesh.index_count / 3; triangle++) {
        uint32_t corners[3];
        if (!welded_triangle(s, triangle, corners)) {
            s->report.degenerate_triangles++;
            continue;
        }
        measure_triangle(s, corners);
        for (int k = 0; k < 3; k++) {
            ends[corners[k]]++;
        }
    }
    s->report.volume /= 6;
    uint32_t start = 0;
    for (size_t vertex = 0; vertex < s->mesh.vertex_count; vertex++) {
        start += ends[vertex];
        ends[vertex] = start - ends[vertex];
    }
}

static void place_wedges(survey *s) {
    for (size_t triangle = 0; triangle < s->mesh.index_count / 3; triangle++) {
        uint32_t corners[3];
        bool counts = welded_triangle(s, triangle, corners);
        for (int k = 0; k < 3 && counts; k++) {
            s->wedges.items[s->ends.items[corners[k]]++] =
                (wedge){corners[(k + 1) % 3], corners[(k + 2) % 3]};
        }
    }
}

static int compare_spokes(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void sort_spokes(uint64_t *spokes, size_t count) {
    if (count > SHORT_SORT) {
        qsort(spokes, count, sizeof *spokes, compare_spokes);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint64_t spoke = spokes[i];
        size_t place = i;
        for (; place > 0 && spokes[place - 1] > spoke; place--) {
            spokes[place] = spokes[place - 1];
        }
        spokes[place] = spoke;
    }
}

static bool run_together(const float *from, const float *first, const float *second) {
    double a[3], b[3], cross[3];
    for (int axis = 0; axis < 3; axis++) {
        a[axis] = (double)first[axis] - from[axis];
        b[axis] = (double)second[axis] - from[axis];
    }
    triangle_cross(from, first, second, cross);
    return dot_product(a, b) > 0 &&
           dot_product(cross, cross) <= CRACK_ANGLE * dot_product(a, a) * dot_product(b, b);
}

static bool ends_a_crack(const karst_mesh *mesh, uint32_t vertex, const uint32_t *far,
                         size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (run_together(mesh_position(mesh, vertex), mesh_position(mesh, far[i]),
                             mesh_position(mesh, far[j]))) {
                return true;
            }
        }
    }
    return false;
}

static void count_edge(survey *s, uint32_t vertex, uint32_t far, size_t inwards, size_t total) {
    karst_mesh_report *report = &s->report;
    report->edges++;
    report->boundary_edges += total % 2;
    report->miswound_edges += MAX(inwards, total - inwards) > (total + 1) / 2;
    report->crowded_edges += total > 2;
    report->parts -= join_sets(&s->parts, vertex, far);
}

// Goes through a vertex's sorted spokes, an edge at a time.
static void count_around(survey *s, uint32_t vertex, size_t spoke_count) {
    const uint64_t *spokes = s->spokes.items;
    uint32_t open_ends[MAX_COMPARED];
    size_t open_count = 0;
    size_t fans = spoke_count / 2;
    for (size_t first = 0, end = 0; first < spoke_count; first = end) {
        uint32_t far = (uint32_t)(spokes[first] >> 32);
        size_t inwards = 0;
        for (; end < spoke_count && spokes[end] >> 32 == far; end++) {
            inwards += spokes[end] & 1;
            fans -= join_sets(&s->fans, (uint32_t)spokes[first] >> 1, (uint32_t)spokes[end] >> 1);
        }
        if (vertex < far) {
            count_edge(s, vertex, far, inwards, end - first);
        }
        if ((end - first) % 2 != 0 && open_count < MAX_COMPARED) {
            open_ends[open_count++] = far;
        }
    }
    s->report.pinched_vertices += fans > 1;
    s->report.crack_ends += ends_a_crack(&s->mesh, vertex, open_ends, open_count);
}

static karst_result survey_vertex(survey *s, uint32_t vertex) {
    uint32_t start = vertex > 0 ? s->ends.items[vertex - 1] : 0;
    size_t count = s->ends.items[vertex] - start;
    if (count == 0) {
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(&s->heap, &s->spokes, 2 * count));
    TRY(count_up(&s->heap, &s->fans, count));
    for (size_t i = 0; i < count; i++) {
        wedge corner = s->wedges.items[start + i];
        s->spokes.items[2 * i] = (uint64_t)corner.next << 32 | 2 * i;
        s->spokes.items[2 * i + 1] = (uint64_t)corner.last << 32 | (2 * i + 1);
    }
    sort_spokes(s->spokes.items, 2 * count);
    s->report.vertices++;
    s->report.parts++;
    count_around(s, vertex, 2 * count);
    return KARST_OK;
}

static void conclude(karst_mesh_report *report) {
    report->euler_number =
        (int64_t)report->vertices - (int64_t)report->edges + (int64_t)report->triangles;
    report->closed = report->boundary_edges == 0;
    report->manifold = report->crowded_edges == 0 && report->pinched_vertices == 0;
    report->consistently_wound = report->miswound_edges == 0;
    report->usable_as_surface =
        report->triangles > 0 && report->degenerate_triangles == 0 && report->consistently_wound;
    report->free_of_seams =
        report->usable_as_surface && report->split_vertices == 0 && report->crack_ends == 0;
    report->fit_for_inside_tests =
        report->closed && report->consistently_wound && report->volume > 0;
}

static karst_result survey_mesh(survey *s) {
    size_t vertex_count = s->mesh.vertex_count;
    const karst_mesh bare = {.positions = s->mesh.positions, .vertex_count = vertex_count};
    TRY(ARRAY_RESERVE(&s->heap, &s->twins, vertex_count));
    TRY(karst_mesh_find_twins(&s->heap, &bare, 0, s->twins.items));
    TRY(ARRAY_RESERVE(&s->heap, &s->ends, vertex_count));
    TRY(ARRAY_RESERVE(&s->heap, &s->wedges, s->mesh.index_count));
    TRY(count_up(&s->heap, &s->parts, vertex_count));
    count_wedges(s);
    place_wedges(s);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        TRY(survey_vertex(s, vertex));
    }
    conclude(&s->report);
    return KARST_OK;
}

karst_result karst_mesh_validate(const karst_mesh *mesh, const karst_allocator *allocator,
                                 karst_mesh_report *report) {
    karst_mesh ours;
    karst_mesh_report unused;
    TRY(karst_options_read(&unused, sizeof unused, report, "karst_mesh_report"));
    TRY(karst_mesh_read(&ours, mesh));
    void *owner;
    TRY(karst_heap_create_owner(allocator, sizeof(survey), &owner));
    survey *s = owner;
    s->mesh = ours;
    karst_result result = survey_mesh(s);
    if (result == KARST_OK) {
        karst_options_write(report, report->size, &s->report, sizeof s->report);
    }
    ARRAY_RELEASE(&s->heap, &s->twins);
    ARRAY_RELEASE(&s->heap, &s->ends);
    ARRAY_RELEASE(&s->heap, &s->wedges);
    ARRAY_RELEASE(&s->heap, &s->parts);
    ARRAY_RELEASE(&s->heap, &s->spokes);
    ARRAY_RELEASE(&s->heap, &s->fans);
    karst_heap_destroy_owner(s, sizeof *s);
    return result;
}
