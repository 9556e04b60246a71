// The stress view.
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

static void mark(const canvas *page, karst_world *world, const frustum *lens, karst_int3 brick,
                 uint32_t stress) {
    const int32_t edge = KARST_BRICK_SIZE;
    karst_point middle = karst_voxel_corner(edge * brick.x + edge / 2, edge * brick.y + edge / 2,
                                            edge * brick.z + edge / 2);
    spot seen;
    if (locate(page, world, lens, middle, &seen)) {
        int32_t reach = (int32_t)fmin(3 * seen.pixels, 12 * page->scale);
        fill_rectangle(page, widened((rectangle){seen.x, seen.y, 1, 1}, reach), colour_of(stress));
    }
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
