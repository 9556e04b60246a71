// The HUD's figures: where the time and the memory go.
#include "sandbox/hud.h"

#include "common/printing.h"

#include <math.h>

#define SMALLEST_SHARE 0.02F // A pass that takes less of the GPU's time is not listed.

enum {
    GRAPH_LINES = 2,
    RECENT_FRAMES = 144, // In the percentiles. The graph has a dot for each.
    PASS_FRAMES = 16,
    DOTS_FOR_TABLES = 250, // In a lower window they would run into the brush's line.
};

// The target lies half way up.
static void draw_graph(const canvas *page, rectangle area, const view *sight) {
    double target_ms = sight->governor.target_ms;
    fill_rectangle(page, area, 0x00000060);
    for (int32_t age = 0; age < area.width / page->scale; age++) {
        double share = series_value(&sight->timings->frame, (size_t)age) / (2 * target_ms);
        int32_t height = (int32_t)ceil(fmin(share, 1) * area.height);
        uint32_t colour = share < 1 ? COLOUR_ACCENT : COLOUR_BAD;
        fill_rectangle(page,
                       (rectangle){area.x + area.width - (age + 1) * page->scale,
                                   area.y + area.height - height, page->scale, height},
                       share < 0.6 ? COLOUR_GOOD : colour);
    }
    fill_rectangle(page, (rectangle){area.x, area.y + area.height / 2, area.width, 1}, 0xFFFFFF70);
}

static void print_percentiles(panel *box, const char *name, const series *values) {
    float median = series_percentile(values, RECENT_FRAMES, 0.5);
    float p95 = series_percentile(values, RECENT_FRAMES, 0.95);
    float p99 = series_percentile(values, RECENT_FRAMES, 0.99);
    int decimals = p99 < 999 ? 1 : 0;
    panel_print(box, COLOUR_TEXT, "%-6s%6.*f%6.*f%6.*f", name, decimals, median, decimals, p95,
                decimals, p99);
}

static void print_times(panel *box, const timings *times) {
    panel_print(box, COLOUR_QUIET, "%-6s%6s%6s%6s", "ms", "50%", "95%", "99%");
    print_percentiles(box, "frame", &times->frame);
    print_percentiles(box, "game", &times->game);
    const char *heading = "GPU";
    for (uint32_t pass = 0; pass < times->pass_count; pass++) {
        float ms = series_percentile(&times->passes[pass], PASS_FRAMES, 0.5);
        if (ms > SMALLEST_SHARE * series_percentile(&times->gpu, PASS_FRAMES, 0.5)) {
            panel_print(box, COLOUR_QUIET, "%-6s%-11.11s%7.2f", heading, karst_pass_name(pass), ms);
            heading = "";
        }
    }
}

static void print_memory(panel *box, const view *sight) {
    const karst_stream_stats *stream = &sight->stream;
    panel_print(box, COLOUR_TEXT, "%-16s%8s", "chunks resident",
                grouped(stream->resident_chunks).text);
    panel_print(box, COLOUR_TEXT, "%-16s%8s", "       waiting",
                grouped(stream->waiting_chunks + sight->mirror.waiting_chunks).text);
    panel_print(box, COLOUR_TEXT, "%-15s%5.0f MiB", "memory",
                (double)karst_world_used_bytes(sight->world) / (1 << 20));
    panel_print(box, COLOUR_TEXT, "%-15s%5.0f MiB", "       on GPU",
                (double)(sight->mirror.used_bytes + sight->meshes.used_bytes) / (1 << 20));
    karst_surface_stats surface = {.size = sizeof surface};
    karst_surface *cache = karst_renderer_surface(sight->renderer);
    if (cache && karst_surface_get_stats(cache, &surface) == KARST_OK) {
        panel_print(box, sight->meshes.is_short_of_room ? COLOUR_BAD : COLOUR_TEXT, "%-13s%11s",
                    sight->meshes.is_short_of_room ? "pool is full" : "triangles",
                    grouped(sight->meshes.triangles).text);
        panel_print(box, COLOUR_TEXT, "%-16s%8s", "chunks to mesh",
                    grouped(surface.waiting_chunks).text);
    }
    panel_print(box, stream->pressure > 0.9F ? COLOUR_BAD : COLOUR_TEXT, "%-16s%7.0f%%",
                "       pressure", stream->pressure * 100);
    const char *quality = karst_quality_name((karst_quality)sight->quality);
    panel_print(box, COLOUR_TEXT, "quality %-8s%7.0f%%", quality ? quality : "",
                view_scale(sight) * 100);
}

void draw_figures(const canvas *page, const session *run) {
    const timings *times = run->view.timings;
    float frame_ms = series_percentile(&times->frame, PASS_FRAMES, 0.5);
    panel box = {0};
    panel_print(&box, COLOUR_ACCENT, "%-15s%5.0f fps", run->set.scene->name,
                frame_ms > 0 ? 1000 / frame_ms : 0);
    for (int i = 0; i < GRAPH_LINES; i++) {
        panel_print(&box, COLOUR_TEXT, " ");
    }
    if (page->height >= DOTS_FOR_TABLES * page->scale) {
        print_times(&box, times);
        print_memory(&box, &run->view);
    }
    rectangle line = panel_draw(page, &box, 0, 0);
    draw_graph(page,
               (rectangle){line.x, line.y + line.height, line.width,
                           GRAPH_LINES * line.height - 2 * page->scale},
               &run->view);
}
