// The stress view.
#include "common/frustum.h"
#include "sandbox/hud.h"
#include "sandbox/layout.h"

#include <math.h>

enum { MOST_BRICKS = 8192, FAINTEST = KARST_BREAKING_STRESS / 100 };

// Green, through yellow, to red at the breaking point.
static uint32_t colour_of(uint32_t stress) {
    double share = fmin((double)stress / KARST_BREAKING_STRESS, 1);
    uint32_t red = (uint32_t)(255 * fmin(2 * share, 1));
    uint32_t green = (uint32_t)(220 * fmin(2 - 2 * share, 1));
    return red << 24 | green << 16 | 0x28B0;
}

// Whether nothing lies before a brick, whose middle is `offset` voxels from the eye.
static bool is_in_sight(karst_world *world, karst_point eye, const double *offset) {
    double distance = sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
    karst_ray ray = {
        eye,
        {(int32_t)(64 * offset[0]), (int32_t)(64 * offset[1]), (int32_t)(64 * offset[2])},
        KARST_VOXELS(fmax(distance - KARST_BRICK_SIZE, 0))};
    karst_hit hit;
    return karst_world_cast(world, &ray, &hit) == KARST_OK && hit.outcome == KARST_RAY_MISSED;
}

static void mark(const canvas *page, karst_world *world, const frustum *lens, karst_int3 brick,
                 uint32_t stress) {
    karst_point eye = lens->camera.eye;
    const double offset[3] = {KARST_BRICK_SIZE * (brick.x + 0.5) - (double)eye.x / KARST_FIXED_ONE,
                              KARST_BRICK_SIZE * (brick.y + 0.5) - (double)eye.y / KARST_FIXED_ONE,
                              KARST_BRICK_SIZE * (brick.z + 0.5) - (double)eye.z / KARST_FIXED_ONE};
    double seen[3];
    for (size_t i = 0; i < 3; i++) {
        const double *axis = lens->axes[i];
        seen[i] = axis[0] * offset[0] + axis[1] * offset[1] + axis[2] * offset[2];
    }
    if (seen[2] < KARST_BRICK_SIZE || seen[2] > REACH * 4 ||
        fmax(fabs(seen[0]), fabs(seen[1])) > 4 * seen[2] || !is_in_sight(world, eye, offset)) {
        return;
    }
    double pixels = page->height / (2 * tan(radians(lens->camera.fov) / 2) * seen[2]);
    rectangle middle = {(int32_t)(page->width / 2.0 + seen[0] * pixels),
                        (int32_t)(page->height / 2.0 - seen[1] * pixels), 1, 1};
    fill_rectangle(page, widened(middle, (int32_t)fmin(3 * pixels, 12 * page->scale)),
                   colour_of(stress));
}

// Streaming may not reach so far, so the bricks and a chunk around them are loaded for good.
static bool read_stress(karst_world *world, karst_box bricks, uint16_t *stress) {
    karst_int3 low = bricks.min, high = bricks.max;
    karst_box around = {{8 * low.x - 64, 8 * low.y - 64, 8 * low.z - 64},
                        {8 * high.x + 64, 8 * high.y + 64, 8 * high.z + 64}};
    return (karst_world_is_loaded(world, around) ||
            karst_world_load(world, around, NULL) == KARST_OK) &&
           karst_world_read_stress(world, bricks, stress) == KARST_OK;
}

void draw_stress(const canvas *page, const session *run, const karst_camera *camera) {
    karst_box box = run->set.scene->stress;
    karst_int3 size = {box.max.x - box.min.x, box.max.y - box.min.y, box.max.z - box.min.z};
    int32_t count = size.x * size.y * size.z;
    uint16_t stress[MOST_BRICKS];
    if (count == 0 || count > MOST_BRICKS || layout_of(run) != LAYOUT_SINGLE ||
        !read_stress(run->set.play.world, box, stress)) {
        return;
    }
    frustum lens = frustum_around((karst_int3){0, 0, 0}, *camera, 1, 1);
    for (int32_t i = 0; i < count; i++) {
        if (stress[i] >= FAINTEST) {
            karst_int3 brick = {box.min.x + i % size.x, box.min.y + i / size.x % size.y,
                                box.min.z + i / size.x / size.y};
            mark(page, run->set.play.world, &lens, brick, stress[i]);
        }
    }
}
