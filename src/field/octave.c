// The reference for one octave of noise: each sample by itself. The order of its sums and products
// is part of the definition, and the tuned kernels keep it.
#include "field/octave.h"

#include <math.h>

#define THIRD (1.0F / 3)
#define TWO_THIRDS (2.0F / 3)
#define ROOT_5_OVER_3 0.745355992F

// In three dimensions, two rings whose second moments are the same along every direction. In two,
// the angles (2n + 1)π/16, which avoid the lattice's axes.
const float karst_noise_slopes[2][3][NOISE_SLOPES] = {
    {{TWO_THIRDS, -TWO_THIRDS, TWO_THIRDS, -TWO_THIRDS, TWO_THIRDS, -TWO_THIRDS, 0, 0},
     {THIRD, THIRD, THIRD, THIRD, ROOT_5_OVER_3, ROOT_5_OVER_3, ROOT_5_OVER_3, ROOT_5_OVER_3},
     {TWO_THIRDS, TWO_THIRDS, -TWO_THIRDS, -TWO_THIRDS, 0, 0, TWO_THIRDS, -TWO_THIRDS}},
    {{0.98078528F, 0.83146961F, 0.55557023F, 0.19509032F, -0.19509032F, -0.55557023F, -0.83146961F,
      -0.98078528F},
     {0.19509032F, 0.55557023F, 0.83146961F, 0.98078528F, 0.98078528F, 0.83146961F, 0.55557023F,
      0.19509032F},
     {0}},
};

// One of a line's two points, as seen from a column.
typedef struct lattice_point {
    float value;
    float slope[3]; // [0] is already multiplied by the offset along x.
    float weight;
} lattice_point;

static ALWAYS_INLINE lattice_point point_at(const karst_noise_columns *columns, int32_t x,
                                            uint32_t side, uint32_t line_hash, bool is_flat) {
    uint32_t bits = ((columns->hashes[x] + side * LATTICE_X) ^ line_hash) * NOISE_SCRAMBLE;
    lattice_point point = {.value = (float)(int32_t)bits, .weight = columns->weights[side][x]};
    float sign = (float)((int32_t)bits >> 31 | 1);
    for (int axis = 0; axis < 3; axis++) {
        point.slope[axis] = sign * karst_noise_slopes[is_flat][axis][bits >> 28 & 7];
    }
    point.slope[0] *= columns->offsets[side][x];
    return point;
}

static float rise(const float slope[3], const karst_noise_line *line) {
    return slope[0] + slope[1] * line->offsets[0] + slope[2] * line->offsets[1];
}

static float bump(const lattice_point *point, const karst_noise_line *line) {
    float left = MAX(line->weight, point->weight) - point->weight;
    float square = left * left;
    return square * square * rise(point->slope, line);
}

static ALWAYS_INLINE float line_share(karst_noise_kind kind, const lattice_point *left,
                                      const lattice_point *right, const karst_noise_line *line) {
    if (kind == KARST_NOISE_SIMPLEX) {
        return bump(left, line) + bump(right, line);
    }
    if (kind == KARST_NOISE_VALUE) {
        return (left->value * left->weight + right->value * right->weight) * line->weight;
    }
    float slope[3];
    for (int axis = 0; axis < 3; axis++) {
        slope[axis] = left->slope[axis] * left->weight + right->slope[axis] * right->weight;
    }
    return rise(slope, line) * line->weight;
}

static void sample_row(const karst_noise_strip *strip, const karst_noise_line *lines, float *row) {
    const karst_octave *octave = strip->octave;
    for (int32_t x = 0; x < strip->count.x; x++) {
        float sum = 0;
        for (int slot = 0; slot < line_count(octave->kind, octave->is_flat); slot++) {
            const karst_noise_columns *columns =
                &strip->phases[octave->kind == KARST_NOISE_SIMPLEX ? slot : 0];
            lattice_point left = point_at(columns, x, 0, lines[slot].hash, octave->is_flat);
            lattice_point right = point_at(columns, x, 1, lines[slot].hash, octave->is_flat);
            sum += line_share(octave->kind, &left, &right, &lines[slot]);
        }
        // A sum that starts from +0 or 1 is never -0, so the signs of zeros above do not matter.
        float before = strip->is_first ? (float)octave->is_ridged : row[x];
        row[x] = before + (octave->is_ridged ? fabsf(sum) : sum) * octave->gain;
    }
}

void karst_noise_strip_reference(const karst_noise_strip *strip) {
    float *row = strip->samples;
    for (int32_t z = 0; z < strip->count.z; z++) {
        for (int32_t y = 0; y < strip->count.y; y++, row += strip->row_stride) {
            karst_noise_line lines[NOISE_MAX_LINES] = {0};
            find_lines(strip, strip->octave->kind, strip->octave->is_flat, y, z, lines);
            sample_row(strip, lines, row);
        }
    }
}
