// Whether the mesh reaches each sample's sphere, after Sellán, Batty and Stein's "Reach for the
// Spheres". It follows one of the lanes_*.h.
//
// The mesh is not needed. It follows the zeros of the samples' trilinear blend, so it enters a
// sphere if that blend has changed sign at the sphere's rim. The rim is tried where the distances
// fall fastest, and along the sample's own edges.
#ifndef KARST_MESH_DETAIL_LANES_H
#define KARST_MESH_DETAIL_LANES_H

#include "base/bits.h"
#include "mesh/detail.h"
#include "mesh/vertex_lanes.h"

enum { RUN = 32, WAITING = 256 };

// Samples near the surface, which wait to be judged together.
typedef struct suspects {
    const char *addresses[WAITING + RUN + LANES];
    uint8_t sections[WAITING + RUN + LANES];
    size_t count;
} suspects;

// What the six neighbours tell. Distances are in cells, with the sign that makes `own` positive.
typedef struct descent {
    lanes scale, own;
    lanes lower[3];        // The lower of the two neighbours along each axis.
    uint32_t backwards[3]; // The lanes in which that is the one before.
    lanes squared_slope; // From the steeper side on each axis, so that a ridge does not flatten it.
} descent;

static ALWAYS_INLINE descent find_descent(karst_sample_type type, const karst_detail_survey *survey,
                                          const char *const *addresses) {
    descent found = {.squared_slope = lanes_splat(0)};
    lanes distance = lanes_gather(type, addresses, 0);
    found.scale = lanes_if_greater(distance, lanes_splat(0), lanes_splat(1 / survey->cell),
                                   lanes_splat(-1 / survey->cell));
    found.own = lanes_multiply(distance, found.scale);
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        ptrdiff_t stride = survey->distances.strides[axis];
        lanes before = lanes_multiply(lanes_gather(type, addresses, -stride), found.scale);
        lanes after = lanes_multiply(lanes_gather(type, addresses, stride), found.scale);
        found.lower[axis] = lanes_min(before, after);
        found.backwards[axis] = lanes_greater_bits(after, before);
        lanes steeper = lanes_max(lanes_absolute(lanes_subtract(before, found.own)),
                                  lanes_absolute(lanes_subtract(after, found.own)));
        found.squared_slope = lanes_add(found.squared_slope, lanes_multiply(steeper, steeper));
    }
    return found;
}

// Reads the cell that lies downhill of each sample, which is its corner 0.
static ALWAYS_INLINE void read_downhill_cell(karst_sample_type type,
                                             const karst_detail_survey *survey,
                                             const char *const *addresses, const descent *way,
                                             lanes corners[8]) {
    const char *far[4][LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        ptrdiff_t steps[3];
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            ptrdiff_t flip = -(ptrdiff_t)(way->backwards[axis] >> lane & 1);
            steps[axis] = (survey->distances.strides[axis] ^ flip) - flip;
        }
        far[0][lane] = addresses[lane] + steps[0] + steps[1];
        far[1][lane] = addresses[lane] + steps[0] + steps[2];
        far[2][lane] = addresses[lane] + steps[1] + steps[2];
        far[3][lane] = far[0][lane] + steps[2];
    }
    corners[0] = way->own;
    corners[1] = way->lower[0];
    corners[2] = way->lower[1];
    corners[4] = way->lower[2];
    UNROLLED for (int i = 0; i < 4; i++) {
        corners[i == 0 ? 3 : 4 + i] = lanes_multiply(lanes_gather(type, far[i], 0), way->scale);
    }
}

// The least that the blend is at the places on the rim that are tried. It uses `corners` up.
static ALWAYS_INLINE lanes least_on_rim(const descent *way, lanes corners[8], lanes radius) {
    lanes falls[3];
    lanes squared_fall = lanes_splat(1e-12F);
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        falls[axis] = lanes_max(lanes_subtract(way->own, way->lower[axis]), lanes_splat(0));
        squared_fall = lanes_add(squared_fall, lanes_multiply(falls[axis], falls[axis]));
    }
    lanes stretch = lanes_divide(radius, lanes_root(squared_fall));
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        lanes share = lanes_multiply(falls[axis], stretch);
        const int pairs = 4 >> axis;
        UNROLLED for (int i = 0; i < pairs; i++) {
            corners[i] = lanes_blend(corners[2 * i], corners[2 * i + 1], share);
        }
    }
    lanes lowest = lanes_min(lanes_min(way->lower[0], way->lower[1]), way->lower[2]);
    return lanes_min(corners[0], lanes_blend(way->own, lowest, radius));
}

static ALWAYS_INLINE void judge(karst_sample_type type, karst_detail_survey *survey,
                                suspects *waiting) {
    for (size_t i = waiting->count; i % LANES != 0; i++) {
        waiting->addresses[i] = waiting->addresses[0];
    }
    for (size_t first = 0; first < waiting->count; first += LANES) {
        const char *const *addresses = waiting->addresses + first;
        descent way = find_descent(type, survey, addresses);
        lanes corners[8];
        read_downhill_cell(type, survey, addresses, &way, corners);
        // A slope below 1 shows by how much the distances understate.
        lanes slope = lanes_root(lanes_min(way.squared_slope, lanes_splat(1)));
        lanes radius = lanes_divide(way.own, lanes_max(slope, lanes_splat(1e-6F)));
        lanes least = least_on_rim(&way, corners, lanes_add(radius, lanes_splat(DETAIL_SLACK)));
        uint32_t promised = lanes_greater_bits(lanes_splat(DETAIL_REACH), radius);
        uint32_t unreached = promised & lanes_greater_bits(least, lanes_splat(0));
        survey->has_doubts |=
            lanes_greater_bits(lanes_splat(FLT_MAX), way.squared_slope) != (1U << LANES) - 1;
        for (size_t lane = 0; lane < MIN(waiting->count - first, LANES); lane++) {
            survey->promised[waiting->sections[first + lane]] += promised >> lane & 1;
        }
        unreached &= (1U << MIN(waiting->count - first, LANES)) - 1;
        for (; unreached != 0; unreached &= unreached - 1) {
            survey->unreached[waiting->sections[first + lowest_bit(unreached)]]++;
        }
    }
    waiting->count = 0;
}

// A bit for each of up to RUN samples along x that is nearer than `limit`, or is not finite.
typedef uint32_t (*run_picker)(karst_sample_type type, const char *address, ptrdiff_t stride,
                               int32_t count, float limit);

static ALWAYS_INLINE uint32_t pick_each(karst_sample_type type, const char *address,
                                        ptrdiff_t stride, int32_t count, float limit) {
    uint32_t picked = 0;
    for (int32_t i = 0; i < count; i++) {
        float size = fabsf(read_distance(type, address + i * stride));
        picked |= (uint32_t) !(size >= limit && size <= FLT_MAX) << i;
    }
    return picked;
}

static ALWAYS_INLINE void survey_as(karst_sample_type type, karst_detail_survey *survey,
                                    run_picker pick) {
    const karst_sample_array distances = survey->distances;
    const int32_t size[3] = {survey->size[0], survey->size[1], survey->size[2]};
    const int32_t *low = survey->low;
    float limit = survey->limit;
    uint8_t columns[KARST_MAX_SAMPLES]; // The section of each x.
    for (int32_t x = 0; x < size[0]; x++) {
        columns[x] = (uint8_t)(x * SECTIONS_A_SIDE / size[0]);
    }
    suspects waiting;
    waiting.count = 0;
    for (int32_t z = 0; z < size[2]; z++) {
        for (int32_t y = 0; y < size[1]; y++) {
            const char *row = sample_address(&distances, low[0], low[1] + y, low[2] + z);
            for (int32_t first = 0; first < size[0]; first += RUN) {
                uint32_t picked = pick(type, row + first * distances.strides[0],
                                       distances.strides[0], MIN(size[0] - first, RUN), limit);
                if (picked == 0) {
                    continue;
                }
                int32_t section =
                    SECTIONS_A_SIDE * (z * SECTIONS_A_SIDE / size[2] * SECTIONS_A_SIDE +
                                       y * SECTIONS_A_SIDE / size[1]);
                size_t count = waiting.count;
                for (; picked != 0; picked &= picked - 1, count++) {
                    int32_t x = first + (int32_t)lowest_bit(picked);
                    waiting.addresses[count] = row + x * distances.strides[0];
                    waiting.sections[count] = (uint8_t)(section + columns[x]);
                }
                waiting.count = count;
                if (count >= WAITING) {
                    judge(type, survey, &waiting);
                }
            }
        }
    }
    judge(type, survey, &waiting);
}

static ALWAYS_INLINE void survey_with(karst_detail_survey *survey, run_picker pick) {
    if (survey->distances.type == KARST_SAMPLE_FLOAT) {
        survey_as(KARST_SAMPLE_FLOAT, survey, pick);
    } else {
        survey_as(KARST_SAMPLE_INT8, survey, pick);
    }
}

#endif
