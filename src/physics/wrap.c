// The convex hull of rods. Coordinates are at most 256, so every product fits in 32 bits.
#include "physics/wrap.h"

#include <stdlib.h>

enum { LINES = KARST_MAX_DEBRIS_SIZE + 1 };

static int32_t dot(karst_int3 a, karst_int3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static karst_int3 cross(karst_int3 a, karst_int3 b) {
    return (karst_int3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static int64_t length_squared(karst_int3 v) {
    return (int64_t)v.x * v.x + (int64_t)v.y * v.y + (int64_t)v.z * v.z;
}

// The corners worth trying ------------------------------------------------------------------------

// How far the rods reach along each line of corners in one plane of z: as -x, and as x.
typedef struct outline {
    int32_t first, last; // Of the lines that have been set.
    int16_t reach[2][LINES];
} outline;

static void clear_outline(outline *plane) {
    for (int32_t y = plane->first; y <= plane->last; y++) {
        plane->reach[0][y] = plane->reach[1][y] = INT16_MIN;
    }
    plane->first = LINES;
    plane->last = -1;
}

static void widen_outline(outline *plane, karst_rod rod) {
    plane->first = MIN(plane->first, rod.y);
    plane->last = MAX(plane->last, rod.y + 1);
    for (int32_t y = rod.y; y <= rod.y + 1; y++) {
        plane->reach[0][y] = (int16_t)MAX(plane->reach[0][y], -rod.from);
        plane->reach[1][y] = (int16_t)MAX(plane->reach[1][y], rod.to);
    }
}

// Keeps only the corners that are convex within the plane, and clears it.
static karst_result add_outline(karst_wrap *wrap, outline *plane, int32_t z) {
    TRY(ARRAY_RESERVE(wrap->heap, &wrap->corners, wrap->corners.count + 2 * LINES));
    for (int side = 0; side < 2; side++) {
        const int16_t *reach = plane->reach[side];
        int32_t chain[LINES], count = 0;
        for (int32_t y = plane->first; y <= plane->last; y++) {
            if (reach[y] == INT16_MIN) {
                continue;
            }
            for (; count >= 2; count--) {
                int32_t a = chain[count - 2], b = chain[count - 1];
                if ((reach[b] - reach[a]) * (y - a) > (reach[y] - reach[a]) * (b - a)) {
                    break;
                }
            }
            chain[count++] = y;
        }
        for (int32_t i = 0; i < count; i++) {
            karst_int3 at = {side ? reach[chain[i]] : -reach[chain[i]], chain[i], z};
            wrap->corners.items[wrap->corners.count++] = (wrap_corner){at, -1};
        }
    }
    clear_outline(plane);
    return KARST_OK;
}

static karst_result find_corners(karst_wrap *wrap, const karst_rods *rods) {
    outline planes[2] = {{.last = LINES - 1}, {.last = LINES - 1}}; // By the parity of z.
    clear_outline(&planes[0]);
    clear_outline(&planes[1]);
    wrap->corners.count = 0;
    const karst_rod *rod = rods->items, *end = rod + rods->count;
    for (int32_t z = rod->z; z <= end[-1].z + 1; z++) {
        for (; rod < end && rod->z == z; rod++) {
            widen_outline(&planes[0], *rod);
            widen_outline(&planes[1], *rod);
        }
        TRY(add_outline(wrap, &planes[z & 1], z));
    }
    return KARST_OK;
}

// Quickhull ---------------------------------------------------------------------------------------

static int32_t height_over(const wrap_facet *facet, karst_int3 at) {
    return dot(facet->normal, at) - facet->offset;
}

static void add_facet(karst_wrap *wrap, uint8_t a, uint8_t b, uint8_t c) {
    const karst_int3 *at = wrap->vertices;
    karst_int3 normal = cross(int3_subtract(at[b], at[a]), int3_subtract(at[c], at[a]));
    wrap->facets[wrap->facet_count++] =
        (wrap_facet){normal, dot(normal, at[a]), .outside = -1, .vertices = {a, b, c}};
}

// Gives each corner of a list to the first facet that it is above, among those from `first` on.
static void share_out(karst_wrap *wrap, int32_t list, uint32_t first) {
    wrap_facet *const end = wrap->facets + wrap->facet_count;
    while (list >= 0) {
        int32_t index = list;
        wrap_corner *corner = &wrap->corners.items[index];
        list = corner->next;
        for (wrap_facet *facet = wrap->facets + first; facet < end; facet++) {
            int32_t height = height_over(facet, corner->at);
            if (height > 0) {
                corner->next = facet->outside;
                facet->outside = index;
                facet->farthest = height > facet->height ? index : facet->farthest;
                facet->height = MAX(facet->height, height);
                break;
            }
        }
    }
}

static void measure_facets(karst_wrap *wrap, uint32_t first) {
    for (wrap_facet *facet = wrap->facets + first; facet < wrap->facets + wrap->facet_count;
         facet++) {
        float height = (float)facet->height;
        facet->distance_squared = height * height / (float)length_squared(facet->normal);
    }
}

// The corner that is farthest from the point, the line or the plane of the vertices so far.
static karst_int3 farthest_from_vertices(const karst_wrap *wrap) {
    const karst_int3 *known = wrap->vertices;
    karst_int3 along = int3_subtract(known[1], known[0]), best = known[0];
    karst_int3 normal = cross(along, int3_subtract(known[2], known[0]));
    int64_t most = 0;
    for (size_t i = 0; i < wrap->corners.count; i++) {
        karst_int3 at = wrap->corners.items[i].at, apart = int3_subtract(at, known[0]);
        int64_t distance =
            wrap->vertex_count == 3
                ? abs(dot(normal, apart))
                : length_squared(wrap->vertex_count == 2 ? cross(along, apart) : apart);
        best = distance > most ? at : best;
        most = MAX(most, distance);
    }
    return best;
}

// Cubes have volume, so there always is a tetrahedron.
static void start(karst_wrap *wrap) {
    wrap->vertices[0] = wrap->corners.items[0].at;
    for (wrap->vertex_count = 1; wrap->vertex_count < 4; wrap->vertex_count++) {
        wrap->vertices[wrap->vertex_count] = farthest_from_vertices(wrap);
    }
    wrap->facet_count = 0;
    add_facet(wrap, 0, 1, 2);
    uint8_t b = height_over(&wrap->facets[0], wrap->vertices[3]) < 0 ? 1 : 2, c = 3 - b;
    wrap->facet_count = 0;
    add_facet(wrap, 0, b, c);
    add_facet(wrap, b, 0, 3);
    add_facet(wrap, c, b, 3);
    add_facet(wrap, 0, c, 3);
    for (size_t i = 0; i < wrap->corners.count; i++) {
        wrap->corners.items[i].next = (int32_t)i - 1;
    }
    share_out(wrap, (int32_t)wrap->corners.count - 1, 0);
    measure_facets(wrap, 0);
}

// Replaces the facets that a new vertex sees by a fan from it to their rim.
static void add_vertex(karst_wrap *wrap, karst_int3 at) {
    struct {
        int32_t outside;
        uint8_t vertices[4];
    } seen[MAX_FACETS];
    uint32_t seen_count = 0;
    for (uint32_t i = wrap->facet_count; i-- > 0;) {
        wrap_facet *facet = &wrap->facets[i];
        if (height_over(facet, at) > 0) {
            const uint8_t *v = facet->vertices;
            seen[seen_count].outside = facet->outside;
            memcpy(seen[seen_count++].vertices, (uint8_t[]){v[0], v[1], v[2], v[0]}, 4);
            wrap->edges[v[0]][v[1]] = wrap->edges[v[1]][v[2]] = wrap->edges[v[2]][v[0]] = true;
            *facet = wrap->facets[--wrap->facet_count];
        }
    }
    const uint32_t first = wrap->facet_count;
    const uint8_t apex = (uint8_t)wrap->vertex_count++;
    wrap->vertices[apex] = at;
    for (uint32_t i = 0; i < seen_count; i++) {
        for (const uint8_t *edge = seen[i].vertices; edge < seen[i].vertices + 3; edge++) {
            if (!wrap->edges[edge[1]][edge[0]]) {
                add_facet(wrap, edge[0], edge[1], apex);
            }
        }
    }
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint8_t *v = seen[i].vertices;
        wrap->edges[v[0]][v[1]] = wrap->edges[v[1]][v[2]] = wrap->edges[v[2]][v[0]] = false;
        share_out(wrap, seen[i].outside, first);
    }
    measure_facets(wrap, first);
}

karst_result karst_wrap_rods(karst_wrap *wrap, const karst_rods *rods, uint32_t max_vertices) {
    TRY(find_corners(wrap, rods));
    start(wrap);
    while (wrap->vertex_count < max_vertices) {
        const wrap_facet *worst = wrap->facets;
        for (const wrap_facet *facet = worst; facet < wrap->facets + wrap->facet_count; facet++) {
            worst = facet->distance_squared > worst->distance_squared ? facet : worst;
        }
        if (worst->outside < 0) {
            break;
        }
        add_vertex(wrap, wrap->corners.items[worst->farthest].at);
    }
    return KARST_OK;
}

// Results -----------------------------------------------------------------------------------------

double karst_wrap_volume(const karst_wrap *wrap) {
    double volume = 0;
    for (const wrap_facet *facet = wrap->facets; facet < wrap->facets + wrap->facet_count;
         facet++) {
        // What is still outside makes a dome, of some 0.6 of its height on average. A slope's steps
        // lie half a cube's width below it, on average.
        karst_int3 n = facet->normal;
        bool is_slope = (n.x != 0) + (n.y != 0) + (n.z != 0) > 1;
        volume += facet->offset / 6.0 + 0.3 * facet->height -
                  (is_slope ? (abs(n.x) + abs(n.y) + abs(n.z)) / 4.0 : 0);
    }
    return volume;
}

// Gives the volume and the centroid.
static double weigh(const karst_wrap *wrap, double *centre) {
    int64_t sixfold = 0, sums[3] = {0};
    for (const wrap_facet *facet = wrap->facets; facet < wrap->facets + wrap->facet_count;
         facet++) {
        sixfold += facet->offset;
        for (int i = 0; i < 3; i++) {
            karst_int3 at = wrap->vertices[facet->vertices[i]];
            sums[0] += (int64_t)facet->offset * at.x;
            sums[1] += (int64_t)facet->offset * at.y;
            sums[2] += (int64_t)facet->offset * at.z;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = (double)sums[axis] / (4 * (double)sixfold);
    }
    return (double)sixfold / 6;
}

// The least factor by which the hull must grow about its centre to hold what is still outside.
static double find_growth(const karst_wrap *wrap, const double *centre) {
    int32_t heights[MAX_FACETS] = {0};
    for (uint32_t owner = 0; owner < wrap->facet_count; owner++) {
        for (int32_t i = wrap->facets[owner].outside; i >= 0; i = wrap->corners.items[i].next) {
            for (uint32_t f = 0; f < wrap->facet_count; f++) {
                int32_t height = height_over(&wrap->facets[f], wrap->corners.items[i].at);
                heights[f] = MAX(heights[f], height);
            }
        }
    }
    double growth = 1;
    for (uint32_t f = 0; f < wrap->facet_count; f++) {
        karst_int3 n = wrap->facets[f].normal;
        double depth =
            wrap->facets[f].offset - (n.x * centre[0] + n.y * centre[1] + n.z * centre[2]);
        growth = MAX(growth, 1 + heights[f] / depth);
    }
    return growth;
}

karst_hull karst_wrap_finish(const karst_wrap *wrap, const double *offset, float *positions,
                             uint8_t *indices) {
    double centre[3], volume = weigh(wrap, centre), growth = find_growth(wrap, centre);
    karst_hull hull = {sizeof hull, positions, indices,
                       .volume = volume * growth * growth * growth};
    uint8_t numbers[KARST_MAX_HULL_VERTICES] = {0}; // From 1, for those that are still in use.
    for (; hull.index_count < 3 * wrap->facet_count; hull.index_count++) {
        uint8_t vertex = wrap->facets[hull.index_count / 3].vertices[hull.index_count % 3];
        if (numbers[vertex] == 0) {
            karst_int3 at = wrap->vertices[vertex];
            const double place[3] = {at.x, at.y, at.z};
            for (int axis = 0; axis < 3; axis++) {
                *positions++ = (float)(place[axis] + (place[axis] - centre[axis]) * (growth - 1) +
                                       offset[axis]);
            }
            numbers[vertex] = (uint8_t)++hull.vertex_count;
        }
        indices[hull.index_count] = (uint8_t)(numbers[vertex] - 1);
    }
    return hull;
}
