// Traces the loops in which a surface meets a polyhedron's faces, and fills each with triangles.
#include "mesh/polyhedron.h"

enum { NO_EDGE = 0xFF };

// A diagonal that lies in a face could be drawn by the neighbour too, and a triangle that lies in
// one could be flat. Each costs more than any sum of lengths.
enum { COST_IN_FACE = 1 << 16 };

typedef struct outline {
    const karst_polyhedron *shape;
    uint8_t next[POLYHEDRON_EDGES];   // Along its loop, for each edge that the surface crosses.
    uint16_t faces[POLYHEDRON_EDGES]; // A bit for each face that such an edge borders.
} outline;

typedef struct loop {
    uint32_t count;
    uint8_t edges[POLYHEDRON_EDGES];
    // The third corner of the best triangle on the chord between two of the loop's corners.
    uint8_t apex[POLYHEDRON_EDGES][POLYHEDRON_EDGES];
} loop;

static uint8_t edge_between(const karst_polyhedron *shape, uint32_t a, uint32_t b) {
    uint8_t edge = 0;
    while ((1U << shape->edges[edge][0] | 1U << shape->edges[edge][1]) != (1U << a | 1U << b)) {
        edge++;
    }
    return edge;
}

// Cuts off each run of air corners with a line, from the edge that ends it to the one that starts
// it.
static void trace_face(outline *lines, uint32_t face, uint32_t solid) {
    const uint8_t *corners = lines->shape->faces[face].corners;
    uint32_t count = lines->shape->faces[face].count;
    uint8_t crossed[4];
    uint32_t crossings = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t from = corners[i];
        uint32_t to = corners[i + 1 < count ? i + 1 : 0];
        if ((solid >> from ^ solid >> to) & 1) {
            crossed[crossings] = edge_between(lines->shape, from, to);
            lines->faces[crossed[crossings++]] |= (uint16_t)(1U << face);
        }
    }
    for (uint32_t i = solid >> corners[0] & 1; i < crossings; i += 2) {
        lines->next[crossed[i]] = crossed[(i + crossings - 1) % crossings];
    }
}

// The squared length of the chord between the middles of two edges, doubled.
static int32_t chord_cost(const outline *lines, uint32_t a, uint32_t b) {
    const karst_polyhedron *shape = lines->shape;
    int32_t cost = lines->faces[a] & lines->faces[b] ? COST_IN_FACE : 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t step = 0;
        for (int end = 0; end < 2; end++) {
            step += shape->corners[shape->edges[a][end]][axis];
            step -= shape->corners[shape->edges[b][end]][axis];
        }
        cost += step * step;
    }
    return cost;
}

// Finds the cheapest triangulation by dynamic programming (Klincsek, 1980).
static void choose_triangles(const outline *lines, loop *ring) {
    int32_t cost[POLYHEDRON_EDGES][POLYHEDRON_EDGES];
    for (uint32_t first = 0; first + 1 < ring->count; first++) {
        cost[first][first + 1] = 0;
    }
    for (uint32_t span = 2; span < ring->count; span++) {
        for (uint32_t first = 0, last = span; last < ring->count; first++, last++) {
            int32_t best = INT32_MAX;
            for (uint32_t apex = first + 1; apex < last; apex++) {
                int32_t both_sides = cost[first][apex] + cost[apex][last];
                if (both_sides < best) {
                    best = both_sides;
                    ring->apex[first][last] = (uint8_t)apex;
                }
            }
            cost[first][last] = best + chord_cost(lines, ring->edges[first], ring->edges[last]);
        }
    }
}

static uint8_t *write_triangles(const loop *ring, uint32_t first, uint32_t last, uint8_t *edges) {
    if (last - first < 2) {
        return edges;
    }
    uint32_t apex = ring->apex[first][last];
    *edges++ = ring->edges[first];
    *edges++ = ring->edges[apex];
    *edges++ = ring->edges[last];
    return write_triangles(ring, apex, last, write_triangles(ring, first, apex, edges));
}

uint32_t karst_polyhedron_triangles(const karst_polyhedron *shape, uint32_t solid,
                                    uint8_t edges[POLYHEDRON_MOST_INDICES]) {
    outline lines = {.shape = shape};
    for (uint32_t edge = 0; edge < POLYHEDRON_EDGES; edge++) {
        lines.next[edge] = NO_EDGE;
    }
    for (uint32_t face = 0; face < shape->face_count; face++) {
        trace_face(&lines, face, solid);
    }
    uint8_t *end = edges;
    for (uint8_t start = 0; start < shape->edge_count; start++) {
        loop ring;
        ring.count = 0;
        for (uint8_t edge = start; lines.next[edge] != NO_EDGE;) {
            ring.edges[ring.count++] = edge;
            uint8_t next = lines.next[edge];
            lines.next[edge] = NO_EDGE;
            edge = next;
        }
        if (ring.count > 0) {
            choose_triangles(&lines, &ring);
            end = write_triangles(&ring, 0, ring.count - 1, end);
        }
    }
    return (uint32_t)(end - edges);
}
