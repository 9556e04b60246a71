// A ball of gyroid with three brushes circling through it, meshed on the GPU in every frame.
#include "sandbox/exhibit.h"
#include "sandbox/scene.h"

#include <math.h>

enum { WIDTH = 64, SAMPLES = 129, SOFTWARE_SAMPLES = 49 };

typedef struct machine {
    bool has_mesh_shaders; // The mesh that there is.
    double next_check;     // In seconds.
    karst_gpu_mesh_stats stats;
} machine;

static karst_result move_brushes(karst_brush_tape *brushes, double seconds) {
    static const char *const materials[] = {NULL, "brick", "moss"};
    ATTEMPT(karst_brush_tape_seek(brushes, 0));
    for (int i = 0; i < 3; i++) {
        double angle = 0.6 * seconds + 1.2 * (i - 2);
        karst_brush brush =
            karst_sphere_brush(i == 0 ? KARST_BRUSH_SUBTRACT : KARST_BRUSH_ADD, 21 * sin(angle),
                               9 * sin(1.7 * angle + i), 21 * cos(angle), i == 0 ? 13 : 7.5);
        brush.blend = 2.5F;
        brush.material = materials[i];
        ATTEMPT(karst_brush_tape_push(brushes, &brush));
    }
    return KARST_OK;
}

// If mesh shaders are refused, the player is told, and the mesh that there was goes on.
static karst_result provide_mesh(exhibit *self, int32_t samples) {
    machine *state = self->state;
    if (self->gpu_mesh && state->has_mesh_shaders == self->is_switched) {
        return KARST_OK;
    }
    karst_gpu_mesh_desc desc = karst_gpu_mesh_defaults();
    desc.samples = (karst_int3){samples, samples, samples};
    desc.mesh_shaders = self->is_switched;
    karst_gpu_mesh *made;
    karst_result result = karst_gpu_mesh_create(self->renderer, &desc, &made);
    if (result != KARST_OK) {
        self->is_switched = false;
        return result;
    }
    karst_gpu_mesh_destroy(self->gpu_mesh);
    self->pieces[0].gpu_mesh = self->gpu_mesh = made;
    *state = (machine){desc.mesh_shaders, .stats.size = sizeof state->stats};
    return KARST_OK;
}

static karst_result show(exhibit *self, const game *play, double seconds) {
    (void)play;
    machine *state = self->state;
    int32_t samples = karst_renderer_is_software(self->renderer) ? SOFTWARE_SAMPLES : SAMPLES;
    karst_field_cells cells = karst_brush_tape_cells(self->brushes, (double)WIDTH / samples);
    cells.corner[0] = cells.corner[1] = cells.corner[2] = -WIDTH / 2.0;
    place_piece(&self->pieces[0], (karst_int3){-WIDTH / 2, 0, -WIDTH / 2}, (float)cells.cell);
    ATTEMPT(provide_mesh(self, samples));
    ATTEMPT(move_brushes(self->brushes, seconds));
    ATTEMPT(karst_gpu_mesh_update(self->gpu_mesh, &cells));
    const karst_gpu_mesh_stats *stats = &state->stats;
    if (seconds >= state->next_check) { // It waits for the GPU.
        state->next_check = seconds + 1;
        ATTEMPT(karst_gpu_mesh_read_stats(self->gpu_mesh, &state->stats));
    }
    panel_print(&self->caption, COLOUR_TEXT, "%d^3 samples, %u triangles", samples,
                stats->triangles);
    panel_print(&self->caption, COLOUR_TEXT, "%.3f ms, %u bytes sent",
                stats->survey_ms + stats->evaluate_ms + stats->extract_ms, stats->uploaded_bytes);
    panel_print(&self->caption, COLOUR_QUIET, "%s. T changes that",
                state->has_mesh_shaders ? "Mesh shaders" : "Drawn indirectly");
    return KARST_OK;
}

static const exhibit_kind ball = {
    .base = "material(smooth_intersect(gyroid(24, 4), sphere(25), 2), marble)",
    .state_size = sizeof(machine),
    .show = show,
};

static const char *const autopilot[] = {"1 turn 8", "1 turn -8", NULL};

const scene gpu_mesh_scene = {
    .name = "gpu-mesh",
    .summary = "A field and three brushes, meshed on the GPU each frame",
    .source = "empty",
    .build = build_exhibit_floor,
    .exhibit = &ball,
    .eye = {0, 40, 62},
    .pitch = -10,
    .flies = true,
    .has_daylight = true,
    .horizon = 4,
    .autopilot = autopilot,
};
