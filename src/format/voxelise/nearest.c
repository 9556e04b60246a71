// For each voxel of a chunk, the nearest triangle within some reach.
#include "format/voxelise/nearest.h"

#include "base/error.h"
#include "mesh/indexed.h"

static void cross(const double a[3], const double b[3], double product[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        product[axis] =
            a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
    }
}

static void in_voxels(karst_int3 fixed, double voxels[3]) {
    voxels[0] = (double)fixed.x / KARST_FIXED_ONE;
    voxels[1] = (double)fixed.y / KARST_FIXED_ONE;
    voxels[2] = (double)fixed.z / KARST_FIXED_ONE;
}

void karst_facet_init(karst_facet *facet, const karst_int3 corners[3], karst_int3 origin) {
    double edges[3][3], normal[3];
    for (size_t i = 0; i < 3; i++) {
        in_voxels(int3_subtract(corners[(i + 1) % 3], corners[i]), edges[i]);
    }
    cross(edges[0], edges[1], normal);
    double area = sqrt(dot_product(normal, normal)), to_unit = area > 0 ? 1 / area : 0;
    for (size_t i = 0; i < 3; i++) {
        double corner[3], inward[3], length = dot_product(edges[i], edges[i]);
        in_voxels(int3_subtract(corners[i], int3_scale(origin, KARST_FIXED_ONE)), corner);
        cross(normal, edges[i], inward);
        facet->inverses[i] = length > 0 ? 1 / (float)length : 0;
        facet->normal[i] = (float)(normal[i] * to_unit);
        for (size_t axis = 0; axis < 3; axis++) {
            facet->corners[i][axis] = (float)corner[axis];
            facet->edges[i][axis] = (float)edges[i][axis];
            facet->inwards[i][axis] = (float)inward[axis];
        }
    }
}

static bool may_reach(const karst_facet_walk *walk, karst_box cells) {
    karst_box box = box_scale(cells, 1 << walk->shift);
    karst_int3 twice = int3_add(box.min, int3_add(box.max, int3_splat(-1)));
    karst_int3 size = int3_subtract(box.max, box.min);
    float reach =
        walk->reach + sqrtf((float)(size.x * size.x + size.y * size.y + size.z * size.z)) / 2;
    return facet_squared_distance(walk->facet, (float)twice.x / 2, (float)twice.y / 2,
                                  (float)twice.z / 2) <= reach * reach;
}

karst_result karst_facet_visit(const karst_facet_walk *walk, karst_box cells) {
    karst_int3 size = int3_subtract(cells.max, cells.min);
    int32_t longest = MAX(size.x, MAX(size.y, size.z));
    if (longest <= walk->longest) {
        return walk->visit(walk->context, walk->facet, cells);
    }
    int32_t half = (longest / walk->longest + 1) / 2 * walk->longest;
    karst_box halves[2] = {cells, cells};
    if (longest == size.x) {
        halves[0].max.x = halves[1].min.x = cells.min.x + half;
    } else if (longest == size.y) {
        halves[0].max.y = halves[1].min.y = cells.min.y + half;
    } else {
        halves[0].max.z = halves[1].min.z = cells.min.z + half;
    }
    for (size_t i = 0; i < 2; i++) {
        TRY(may_reach(walk, halves[i]) ? karst_facet_visit(walk, halves[i]) : KARST_OK);
    }
    return KARST_OK;
}

void karst_nearest_clear(karst_nearest *nearest, float reach) {
    float *squares = &nearest->squares[0][0][0];
    for (size_t i = 0; i < sizeof nearest->squares / sizeof *squares; i++) {
        squares[i] = reach * reach;
    }
    nearest->reach = reach;
    nearest->touched = mask_all(false);
}

static karst_result measure(void *context, const karst_facet *facet, karst_box box) {
    karst_nearest *nearest = context;
    karst_box bricks = box_coarsen(box, 3);
    FOR_EACH_IN_BOX (at, bricks) {
        mask_set(&nearest->touched, place_index(at));
    }
#ifdef KARST_X86_64
    if (nearest->simd >= SIMD_AVX2) {
        karst_measure_rows_avx2(nearest, facet, box);
        return KARST_OK;
    }
#endif
    measure_rows(nearest, facet, box);
    return KARST_OK;
}

void karst_nearest_add(karst_nearest *nearest, const karst_facet *facet, uint32_t triangle,
                       karst_box box) {
    box = box_intersection(box, box_cube(int3_splat(0), KARST_CHUNK_SIZE));
    nearest->triangle = triangle;
    if (!box_is_empty(box)) {
        (void)karst_facet_visit(&(karst_facet_walk){facet, nearest->reach, 0, 8, measure, nearest},
                                box);
    }
}
