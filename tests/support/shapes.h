// True distances from shapes in floating point, and how far a world's surface lies from them.
#ifndef KARST_TESTS_SHAPES_H
#define KARST_TESTS_SHAPES_H

#include "support/worlds.h"

#include <karst/surface.h>

#include <math.h>

typedef struct place {
    double x, y, z;
} place;

// In voxels, from a point.
static inline place place_from(karst_point point, karst_point origin) {
    return (place){(double)(point.x - origin.x) / KARST_FIXED_ONE,
                   (double)(point.y - origin.y) / KARST_FIXED_ONE,
                   (double)(point.z - origin.z) / KARST_FIXED_ONE};
}

static inline double length_of(double x, double y, double z) {
    return sqrt(x * x + y * y + z * z);
}

// From the skin of a sphere, box or capsule, to a place that is measured from its point `a`.
static inline double shape_distance(const karst_op *op, place at) {
    place end = place_from(op->shape == KARST_SHAPE_SPHERE ? op->a : op->b, op->a);
    if (op->shape == KARST_SHAPE_BOX) {
        place past = {fabs(at.x - end.x / 2) - fabs(end.x / 2),
                      fabs(at.y - end.y / 2) - fabs(end.y / 2),
                      fabs(at.z - end.z / 2) - fabs(end.z / 2)};
        return length_of(MAX(past.x, 0), MAX(past.y, 0), MAX(past.z, 0)) +
               MIN(MAX(past.x, MAX(past.y, past.z)), 0);
    }
    double squared = end.x * end.x + end.y * end.y + end.z * end.z;
    double share = squared == 0 ? 0 : (at.x * end.x + at.y * end.y + at.z * end.z) / squared;
    share = MIN(MAX(share, 0), 1);
    return length_of(at.x - share * end.x, at.y - share * end.y, at.z - share * end.z) -
           (double)op->radius / KARST_FIXED_ONE;
}

typedef double (*true_distance)(const void *context, place at);

// Meshes a cube of cells, and gives the farthest that a vertex lies from the true surface.
static inline double surface_error(karst_world *world, karst_box cells, int32_t level,
                                   karst_mesher mesher, true_distance truth, const void *context) {
    enum { MOST_VERTICES = 1 << 15 };
    karst_samples samples = karst_samples_defaults();
    karst_box padded = box_grow(cells, KARST_SMOOTH_PADDING);
    samples.dimensions = int3_subtract(padded.max, padded.min);
    samples.padding = KARST_SMOOTH_PADDING;
    samples.level = level;
    samples.origin = int3_scale(cells.min, 1 << level);
    karst_sampling sampling = karst_sampling_defaults();
    sampling.capacity = box_volume(padded);
    sampling.materials = calloc(sampling.capacity, sizeof(karst_material));
    sampling.distances = calloc(sampling.capacity, 1);
    sampling.load_first = true;
    assert_ok(karst_world_sample(world, &sampling, &samples));
    karst_mesh_sizes sizes;
    assert_ok(karst_smooth_sizes(&samples, mesher, &sizes));
    karst_mesh mesh = karst_mesh_defaults();
    mesh.vertex_capacity = MOST_VERTICES;
    mesh.positions = calloc(MOST_VERTICES, 3 * sizeof(float));
    mesh.index_capacity = (size_t)8 * MOST_VERTICES;
    mesh.indices = calloc(mesh.index_capacity, sizeof(uint32_t));
    mesh.scratch_size = sizes.scratch;
    mesh.scratch = malloc(sizes.scratch);
    assert_ok(karst_mesh_smooth(&samples, mesher, &mesh));
    assert_true(mesh.vertex_count > 20);
    double worst = 0;
    for (const float *at = mesh.positions; at < mesh.positions + 3 * mesh.vertex_count; at += 3) {
        place vertex = {(double)at[0] + samples.origin.x, (double)at[1] + samples.origin.y,
                        (double)at[2] + samples.origin.z};
        worst = fmax(worst, fabs(truth(context, vertex)));
    }
    free(sampling.materials);
    free(sampling.distances);
    free(mesh.positions);
    free(mesh.indices);
    free(mesh.scratch);
    return worst;
}

// The true_distance of a sphere, box or capsule.
static inline double distance_to_op(const void *op, place at) {
    place start = place_from(((const karst_op *)op)->a, (karst_point){0, 0, 0});
    return shape_distance(op, (place){at.x - start.x, at.y - start.y, at.z - start.z});
}

#endif
