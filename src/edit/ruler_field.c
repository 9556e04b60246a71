// Measuring a field. Its values need not be true distances, so each is divided by the length of its
// gradient. The tape is pruned for each chunk and again for each brick, which changes no result.
#include "base/error.h"
#include "base/floats.h"
#include "base/point.h"
#include "edit/ruler.h"
#include "field/tape.h"

#include <math.h>

typedef struct karst_field_ruler {
    karst_heap *heap;
    const karst_op *op;
    int32_t reach;
    karst_field_tape of_chunk;

    // The call.
    karst_box voxels;
    karst_cover cover;
    karst_mask *inside;
    int16_t *distances;

    double positions[3][BRICK_VOXELS];
    float values[BRICK_VOXELS];
    float gradients[BRICK_VOXELS][3];
    karst_field_instruction room[]; // For the chunk's tape, and then a brick's.
} field_ruler;

static size_t ruler_bytes(const karst_op *op) {
    return sizeof(field_ruler) +
           (size_t)2 * karst_field_tape_of(op->field)->count * sizeof(karst_field_instruction);
}

karst_result karst_field_ruler_create(karst_heap *heap, const karst_op *op, int32_t reach,
                                      field_ruler **ruler) {
    *ruler = karst_allocate(heap, ruler_bytes(op));
    if (!*ruler) {
        return FAIL_MEMORY();
    }
    (*ruler)->heap = heap;
    (*ruler)->op = op;
    (*ruler)->reach = reach;
    return KARST_OK;
}

void karst_field_ruler_destroy(field_ruler *ruler) {
    if (ruler) {
        karst_release(ruler->heap, ruler, ruler_bytes(ruler->op));
    }
}

// A voxel's centre, in the field's units.
static void locate(const karst_op *op, karst_int3 voxel, double position[3]) {
    karst_point centre = centre_of_voxel(voxel);
    position[0] = (double)(centre.x - op->field_origin.x) / (double)op->field_scale;
    position[1] = (double)(centre.y - op->field_origin.y) / (double)op->field_scale;
    position[2] = (double)(centre.z - op->field_origin.z) / (double)op->field_scale;
}

// Prunes a tape for the call's voxels, and says whether all are out of reach, inside or outside.
static karst_cover prune(const field_ruler *ruler, const karst_field_tape *tape,
                         karst_field_instruction *room, karst_field_tape *pruned) {
    karst_field_region region;
    locate(ruler->op, ruler->voxels.min, region.min);
    locate(ruler->op, int3_add(ruler->voxels.max, int3_splat(-1)), region.max);
    karst_field_range range = karst_field_tape_prune(tape, &region, room, pruned);
    // Values are judged as floats, to which anything smaller is 0.
    double far =
        range.lipschitz * (double)KARST_VOXELS(ruler->reach) / (double)ruler->op->field_scale +
        0x1p-126;
    return range.low > far ? COVER_NONE : range.high < -far ? COVER_ALL : COVER_PART;
}

static void enter(void *context) {
    field_ruler *ruler = context;
    ruler->cover =
        prune(ruler, karst_field_tape_of(ruler->op->field), ruler->room, &ruler->of_chunk);
}

bool karst_field_ruler_enter(field_ruler *ruler, karst_box voxels) {
    ruler->voxels = voxels;
    karst_with_standard_floats(enter, ruler);
    return ruler->cover != COVER_NONE;
}

static void evaluate(field_ruler *ruler, const karst_field_tape *tape) {
    double along[KARST_BRICK_SIZE][3];
    for (int32_t i = 0; i < KARST_BRICK_SIZE; i++) {
        locate(ruler->op, int3_add(ruler->voxels.min, int3_splat(i)), along[i]);
    }
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        ruler->positions[0][voxel] = along[voxel % 8][0];
        ruler->positions[1][voxel] = along[voxel / 8 % 8][1];
        ruler->positions[2][voxel] = along[voxel / 64][2];
    }
    const double *const positions[3] = {ruler->positions[0], ruler->positions[1],
                                        ruler->positions[2]};
    karst_field_outputs outputs = {ruler->values, ruler->reach != 0 ? ruler->gradients[0] : NULL,
                                   NULL};
    karst_field_tape_run(tape, positions, BRICK_VOXELS, &outputs);
}

static void divide_by_gradients(const field_ruler *ruler) {
    double limit = ruler->reach * KARST_DISTANCE_ONE;
    double unit = (double)ruler->op->field_scale / FIXED_PER_STEP;
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        double x = ruler->gradients[voxel][0];
        double y = ruler->gradients[voxel][1];
        double z = ruler->gradients[voxel][2];
        double value = ruler->values[voxel] * unit;
        // The small term puts a flat spot out of reach, unless its value is 0.
        double steps = value / sqrt(x * x + y * y + z * z + 0x1p-400);
        steps = steps < limit ? steps : limit;
        steps = steps > -limit ? steps : -limit;
        ruler->distances[voxel] = (int16_t)((int32_t)(steps + (limit + 0.5)) - (int32_t)limit);
    }
}

static void measure(void *context) {
    field_ruler *ruler = context;
    karst_field_tape tape;
    ruler->cover = prune(ruler, &ruler->of_chunk,
                         ruler->room + karst_field_tape_of(ruler->op->field)->count, &tape);
    *ruler->inside = mask_all(ruler->cover == COVER_ALL);
    if (ruler->cover != COVER_PART) {
        for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
            ruler->distances[voxel] = (int16_t)(-ruler->reach * KARST_DISTANCE_ONE);
        }
        return;
    }
    evaluate(ruler, &tape);
    for (uint32_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        ruler->inside->words[voxel / 64] |= (uint64_t)(ruler->values[voxel] <= 0) << voxel % 64;
    }
    if (ruler->reach != 0) {
        divide_by_gradients(ruler);
    }
}

bool karst_field_ruler_measure(field_ruler *ruler, karst_int3 corner, karst_mask *inside,
                               int16_t *distances) {
    ruler->voxels = box_cube(corner, KARST_BRICK_SIZE);
    ruler->inside = inside;
    ruler->distances = distances;
    karst_with_standard_floats(measure, ruler);
    return ruler->cover != COVER_NONE;
}
