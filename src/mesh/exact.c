// Crossings by Newton's method, kept within a bracket, and normals from gradients.
#include "mesh/exact.h"

// Enough for halving alone to come within a step of the vertices' lattice.
enum { MOST_STEPS = 12 };

typedef struct probes {
    size_t count;
    double positions[3][BATCH];
    float values[BATCH], gradients[BATCH][3];
} probes;

static void add_probe(const karst_exact_surface *surface, const karst_block *block,
                      const karst_vertices *vertices, size_t vertex, probes *batch) {
    for (int axis = 0; axis < 3; axis++) {
        double cells = (double)block->origin[axis] + vertices->position[axis][vertex];
        batch->positions[axis][batch->count] =
            surface->grid->offset[axis] + cells * surface->grid->step;
    }
    batch->count++;
}

static void run_probes(karst_exact_surface *surface, probes *batch) {
    const double *positions[] = {batch->positions[0], batch->positions[1], batch->positions[2]};
    karst_field_outputs outputs = {.values = batch->values, .gradients = batch->gradients[0]};
    if (surface->result == KARST_OK) {
        surface->result = surface->run(surface->user, positions, batch->count, &outputs);
    }
    if (surface->result != KARST_OK) {
        memset(batch->values, 0, sizeof batch->values);
        memset(batch->gradients, 0, sizeof batch->gradients);
    }
}

static void take_normal(const float gradient[3], karst_vertices *vertices, size_t vertex) {
    double x = gradient[0];
    double y = gradient[1];
    double z = gradient[2];
    double length = sqrt(x * x + y * y + z * z);
    for (int axis = 0; length > 0 && axis < 3; axis++) {
        vertices->normal[axis][vertex] = (float)(gradient[axis] / length);
    }
}

void karst_exact_normals(karst_exact_surface *surface, const karst_block *block, size_t count,
                         karst_vertices *vertices) {
    probes batch;
    batch.count = 0;
    for (size_t i = 0; i < count; i++) {
        add_probe(surface, block, vertices, i, &batch);
    }
    run_probes(surface, &batch);
    for (size_t i = 0; i < count; i++) {
        take_normal(batch.gradients[i], vertices, i);
    }
}

// The search along one edge, in shares of it. Its steps depend on nothing but that edge, so blocks
// agree on the vertices that they share.
typedef struct edge_search {
    size_t vertex;
    float start; // The edge's lower end, in cells.
    float low, high, share;
    bool starts_solid;
} edge_search;

// The nearest place that a vertex can have.
static float snap_share(float share) {
    const float step = 1.0F / CELL_STEPS;
    share = snap_offset(share);
    return MIN(MAX(share, step), 1 - step);
}

static edge_search start_search(const karst_block *block, const karst_spots *spots, int axis,
                                size_t vertex, karst_vertices *vertices) {
    int32_t at[3];
    locate_spot(spots, vertex, at);
    const karst_sample_array *distances = &block->distances;
    const char *address = sample_address(distances, at[0], at[1], at[2]);
    float lower = read_distance(distances->type, address);
    float upper = read_distance(distances->type, address + distances->strides[axis]);
    for (int along = 0; along < 3; along++) {
        vertices->normal[along][vertex] = along != axis ? 0.0F : lower <= 0 ? 1.0F : -1.0F;
    }
    return (edge_search){.vertex = vertex,
                         .start = (float)(at[axis] - block->padding),
                         .high = 1,
                         .share = snap_share(lower / (lower - upper)),
                         .starts_solid = lower <= 0};
}

// Takes in the value and its rise over the edge. False if the vertex has nowhere better to go.
static bool advance(edge_search *search, float value, double rise) {
    *((value <= 0) == search->starts_solid ? &search->low : &search->high) = search->share;
    double next = rise != 0 ? search->share - value / rise : -1;
    bool is_bracketed = next >= search->low && next <= search->high;
    float share = snap_share(is_bracketed ? (float)next : (search->low + search->high) / 2);
    bool moves = share != search->share && search->high - search->low > 1.0F / CELL_STEPS;
    search->share = share;
    return moves;
}

void karst_exact_crossings(karst_exact_surface *surface, const karst_block *block,
                           const karst_spots *spots, int axis, karst_vertices *vertices) {
    edge_search searches[BATCH];
    size_t left = spots->count;
    for (size_t i = 0; i < left; i++) {
        searches[i] = start_search(block, spots, axis, i, vertices);
    }
    probes batch;
    for (int step = 1; left > 0; step++) {
        batch.count = 0;
        for (size_t i = 0; i < left; i++) {
            vertices->position[axis][searches[i].vertex] = searches[i].start + searches[i].share;
            add_probe(surface, block, vertices, searches[i].vertex, &batch);
        }
        run_probes(surface, &batch);
        size_t count = left;
        left = 0;
        for (size_t i = 0; i < count; i++) {
            double rise = batch.gradients[i][axis] * surface->grid->step;
            if (advance(&searches[i], batch.values[i], rise) && step < MOST_STEPS) {
                searches[left++] = searches[i];
            } else {
                take_normal(batch.gradients[i], vertices, searches[i].vertex);
            }
        }
    }
}
