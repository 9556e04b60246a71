// What finishing a 1920 × 1080 frame costs: a HUD, scaling up, and a brush.
#include "harness/bench.h"

#include <karst/karst.h>
#include <karst/render.h>

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1920, HEIGHT = 1080, PIXELS = WIDTH * HEIGHT, WARM_UP = 2, FRAMES = 9 };

// A panel with 1,000 characters and a graph of 240 lines.
static void fill_hud(karst_overlay *hud) {
    karst_overlay_clear(hud);
    BENCH_OK(karst_overlay_rectangle(hud, 10, 10, 620, 600, 0x000000B0));
    for (int32_t row = 0; row < 25; row++) {
        BENCH_OK(karst_overlay_text(hud, 20, 20 + 20 * row, 2, 0xFFFFFFFF,
                                    "Eight lines about frame times, 16.67 ms (p99) ok"));
    }
    for (int i = 0; i < 240; i++) {
        float x = 20 + 2.5F * (float)i;
        BENCH_OK(karst_overlay_line(hud, x, (float)(540 + i * 37 % 50), x + 2.5F,
                                    (float)(540 + (i + 1) * 37 % 50), 2, 0x60FF80FF));
    }
}

// Gives the median time of the pass, and the pixel at a place in the last frame.
static double time_pass(karst_renderer *renderer, const karst_frame_desc *frame, size_t place,
                        uint32_t *pixel) {
    double times[WARM_UP + FRAMES];
    for (int i = 0; i < WARM_UP + FRAMES; i++) {
        BENCH_OK(karst_render(renderer, frame));
        BENCH_OK(karst_renderer_wait(renderer));
        times[i] = karst_renderer_pass_ms(renderer, "overlay");
    }
    uint8_t *rgba = bench_allocate(PIXELS, 4);
    BENCH_OK(karst_renderer_read_colour(renderer, rgba, PIXELS));
    memcpy(pixel, rgba + 4 * place, sizeof *pixel);
    free(rgba);
    return bench_median(times + WARM_UP, FRAMES);
}

BENCH_TOPIC(overlay) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_empty_generator;
    karst_world *world;
    karst_renderer *renderer;
    karst_overlay *hud;
    karst_renderer_desc options = karst_renderer_defaults();
    BENCH_OK(karst_world_create(&desc, &world));
    BENCH_OK(karst_renderer_create(world, &options, &renderer));
    BENCH_OK(karst_overlay_create(NULL, &hud));
    bench_note("device: %s", karst_renderer_device_name(renderer));
    fill_hud(hud);

    karst_frame_desc frame = karst_frame_defaults();
    frame.width = WIDTH;
    frame.height = HEIGHT;
    BENCH_OK(karst_frame_set_quality(&frame, KARST_QUALITY_LOWEST));
    frame.exposure = 1;
    frame.render_scale = 0.5F;
    const size_t middle = HEIGHT / 2 * WIDTH + WIDTH / 2, first_dot = 20 * WIDTH + 20;
    uint32_t bare, pixel;
    bench_row("scaling up from half size", time_pass(renderer, &frame, middle, &bare), "ms",
              bench_no_target());
    BENCH_CHECK(bare != 0, "the scaled frame is blank");

    frame.render_scale = 1;
    frame.overlay = hud;
    bench_row("a HUD", time_pass(renderer, &frame, first_dot, &pixel), "ms", bench_no_target());
    BENCH_CHECK(pixel == 0xFFFFFFFF, "the HUD's first letter is missing");

    karst_op brush =
        karst_with_mode(karst_carve_sphere(karst_voxel_centre(0, 0, -40), KARST_VOXELS(10)),
                        KARST_FILL, KARST_ROCK);
    frame.overlay = NULL;
    frame.preview = &brush;
    bench_row("a fill's brush", time_pass(renderer, &frame, middle, &pixel), "ms",
              bench_no_target());
    BENCH_CHECK(pixel != bare, "the brush is missing");

    karst_overlay_destroy(hud);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}
