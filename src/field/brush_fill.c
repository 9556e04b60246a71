// Fills a grid from a brush tape. The base fills it first. Then it is cut into tiles, each eighth
// sifting the strokes of the whole, and the tiles that still have some go through them.
#include "base/error.h"
#include "base/floats.h"
#include "field/sieve.h"

#include <string.h>

// Bounding a stroke costs as much as evaluating it at a hundred samples.
enum { TILE_SAMPLES = 640, HALVINGS_BETWEEN_SIFTS = 3 };

typedef struct tile {
    int32_t first[3], count[3];
} tile;

typedef struct filling {
    karst_sieve sieve;
    karst_field_grid grid;
    karst_clay whole;
    uint64_t evaluations;
    karst_result result;
} filling;

// One tile's samples, x fastest.
typedef struct workbench {
    double positions[3][TILE_SAMPLES];
    float values[TILE_SAMPLES], distances[TILE_SAMPLES];
    uint16_t materials[TILE_SAMPLES], own[TILE_SAMPLES];
} workbench;

static size_t tile_samples(tile part) {
    return (size_t)part.count[0] * (size_t)part.count[1] * (size_t)part.count[2];
}

static karst_field_region tile_region(const filling *self, tile part) {
    karst_field_region region;
    for (int axis = 0; axis < 3; axis++) {
        region.min[axis] = grid_position(&self->grid, axis, part.first[axis]);
        region.max[axis] =
            grid_position(&self->grid, axis, part.first[axis] + part.count[axis] - 1);
    }
    return region;
}

static void place_samples(const filling *self, tile part, workbench *bench) {
    size_t total = tile_samples(part);
    size_t repeats = 1;
    for (int axis = 0; axis < 3; axis++) {
        double *positions = bench->positions[axis];
        size_t done = 0;
        for (int32_t i = 0; i < part.count[axis]; i++) {
            double position = grid_position(&self->grid, axis, part.first[axis] + i);
            for (size_t end = done + repeats; done < end; done++) {
                positions[done] = position;
            }
        }
        for (repeats = done; done < total; done *= 2) {
            memcpy(positions + done, positions, MIN(done, total - done) * sizeof *positions);
        }
    }
}

// Copies a tile's rows out of an array over the grid, or back into it.
static ALWAYS_INLINE void copy_rows(const filling *self, tile part, void *whole, void *packed,
                                    size_t width, bool back) {
    size_t size = (size_t)part.count[0] * width;
    size_t row_stride = (size_t)self->grid.count.x * width;
    char *own = packed;
    for (int32_t z = part.first[2]; z < part.first[2] + part.count[2]; z++) {
        char *row = (char *)whole + (size_t)part.first[0] * width +
                    ((size_t)z * (size_t)self->grid.count.y + (size_t)part.first[1]) * row_stride;
        for (int32_t y = 0; y < part.count[1]; y++, row += row_stride, own += size) {
            memcpy(back ? row : own, back ? own : row, size);
        }
    }
}

static void apply_all(filling *self, karst_shortlist list, workbench *bench,
                      const karst_clay *clay) {
    const karst_brush_tape *tape = self->sieve.tape;
    const double *const positions[3] = {bench->positions[0], bench->positions[1],
                                        bench->positions[2]};
    for (size_t i = 0; i < list.count; i++) {
        const karst_survivor *survivor = survivor_at(&self->sieve, list, i);
        const karst_stroke *stroke = &tape->strokes.items[survivor->number];
        karst_field_outputs outputs = {.values = bench->distances};
        outputs.materials = clay->materials && stroke->numbers ? bench->own : NULL;
        survivor_run(survivor, stroke, positions, clay->count, &outputs);
        self->evaluations += survivor->is_constant ? 0 : clay->count;
        tape->kernels->apply(stroke, bench->distances, bench->own, clay);
    }
}

static karst_result fill_tile(filling *self, tile part, karst_shortlist list) {
    workbench bench;
    karst_clay clay = {bench.values, self->whole.materials ? bench.materials : NULL,
                       tile_samples(part)};
    copy_rows(self, part, self->whole.values, clay.values, sizeof *clay.values, false);
    if (!self->grid.is_exhaustive) {
        karst_field_region region = tile_region(self, part);
        TRY(karst_sieve_sift(&self->sieve, &region, self->sieve.tape->kernels->range(&clay),
                             &list));
    }
    if (list.count == 0) {
        return KARST_OK;
    }
    if (clay.materials) {
        copy_rows(self, part, self->whole.materials, clay.materials, sizeof(uint16_t), false);
    }
    place_samples(self, part, &bench);
    apply_all(self, list, &bench, &clay);
    copy_rows(self, part, self->whole.values, clay.values, sizeof *clay.values, true);
    if (clay.materials) {
        copy_rows(self, part, self->whole.materials, clay.materials, sizeof(uint16_t), true);
    }
    return KARST_OK;
}

static karst_result fill_part(filling *self, tile part, karst_shortlist list);

static karst_result fill_halves(filling *self, tile part, karst_shortlist list, int halvings) {
    if (halvings == 0 || tile_samples(part) <= TILE_SAMPLES) {
        return fill_part(self, part, list);
    }
    int axis = part.count[2] >= part.count[1] ? 2 : 1;
    axis = part.count[0] > part.count[axis] ? 0 : axis;
    tile upper = part;
    part.count[axis] /= 2;
    upper.first[axis] += part.count[axis];
    upper.count[axis] -= part.count[axis];
    TRY(fill_halves(self, part, list, halvings - 1));
    return fill_halves(self, upper, list, halvings - 1);
}

static karst_result fill_part(filling *self, tile part, karst_shortlist list) {
    if (list.count > 0 && tile_samples(part) <= TILE_SAMPLES) {
        return fill_tile(self, part, list);
    }
    karst_field_region region = tile_region(self, part);
    if (!self->grid.is_exhaustive) {
        TRY(karst_sieve_sift(&self->sieve, &region, any_value(), &list));
    }
    return list.count == 0 ? KARST_OK : fill_halves(self, part, list, HALVINGS_BETWEEN_SIFTS);
}

static karst_result fill_grid(filling *self) {
    const karst_brush_tape *tape = self->sieve.tape;
    tile all = {.count = {self->grid.count.x, self->grid.count.y, self->grid.count.z}};
    if (tile_samples(all) == 0) {
        return KARST_OK;
    }
    karst_field_region region = tile_region(self, all);
    TRY(karst_field_region_check(&region));
    karst_shortlist list;
    TRY(karst_sieve_gather(&self->sieve, self->grid.is_exhaustive ? NULL : &region, &list));
    karst_field_grid base = self->grid;
    base.band = self->sieve.width;
    base.reach = -1;
    TRY(karst_field_fill(tape->base, &base, self->whole.values, self->whole.materials));
    TRY(fill_part(self, all, list));
    self->whole.count = tile_samples(all);
    tape->kernels->finish(&self->whole, self->sieve.band);
    return KARST_OK;
}

static void fill(void *context) {
    filling *self = context;
    self->result = fill_grid(self);
}

karst_result karst_brush_tape_fill_counting(const karst_brush_tape *tape,
                                            const karst_field_grid *grid, float *values,
                                            uint16_t *materials, uint64_t *evaluations) {
    REQUIRE(tape);
    REQUIRE(values);
    filling self = {0};
    self.whole.values = values;
    self.whole.materials = materials;
    TRY(karst_field_grid_read(grid, &self.grid));
    TRY(karst_sieve_init(&self.sieve, tape, self.grid.band, materials != NULL));
    karst_with_standard_floats(fill, &self);
    karst_sieve_release(&self.sieve);
    *evaluations = self.evaluations;
    return self.result;
}

karst_result karst_brush_tape_fill(const karst_brush_tape *tape, const karst_field_grid *grid,
                                   float *values, uint16_t *materials) {
    uint64_t evaluations;
    return karst_brush_tape_fill_counting(tape, grid, values, materials, &evaluations);
}
