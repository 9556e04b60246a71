// The cameras of a split screen and of a stereo pair.
#include "sandbox/layout.h"

#include <math.h>

#define DEGREES_PER_RADIAN 57.29578F
#define EYE_GAP 0.64F        // In voxels.
#define SCREEN_DISTANCE 30.F // What is this far away has the same place for both eyes.

layout layout_of(const session *run) {
    uint32_t chosen = run->settings.view.chosen.of[KNOB_VIEWS];
    chosen = chosen != CHOICE_AUTO ? chosen : run->set.scene->layout;
    return chosen != CHOICE_AUTO && run->screen.size.width > 1 ? (layout)chosen : LAYOUT_SINGLE;
}

// One who stays where the scene was entered, and watches the first.
static karst_camera second_player(const session *run, const karst_camera *first) {
    karst_camera second = run->start;
    float x = (float)(first->eye.x - second.eye.x), y = (float)(first->eye.y - second.eye.y);
    float z = (float)(first->eye.z - second.eye.z);
    float gap = hypotf(hypotf(x, z), y) / KARST_FIXED_ONE;
    if (gap > KARST_MAX_VIEW_GAP / 2.F) {
        return *first;
    }
    if (gap > 1) {
        second.yaw = atan2f(x, -z) * DEGREES_PER_RADIAN;
        second.pitch = fmaxf(fminf(atan2f(y, hypotf(x, z)) * DEGREES_PER_RADIAN, 90), -90);
    }
    second.fov = first->fov;
    return second;
}

// The eyes look the same way, and their frusta lean in to meet at the screen.
static void move_eye(karst_view *eye, float yaw, float to_right) {
    eye->eye.x += lroundf(cosf(yaw / DEGREES_PER_RADIAN) * to_right * KARST_FIXED_ONE);
    eye->eye.z += lroundf(sinf(yaw / DEGREES_PER_RADIAN) * to_right * KARST_FIXED_ONE);
    eye->left -= to_right / SCREEN_DISTANCE;
    eye->right -= to_right / SCREEN_DISTANCE;
}

void lay_out_views(session *run, karst_frame_desc *frame) {
    layout kind = layout_of(run);
    if (kind == LAYOUT_SINGLE) {
        return;
    }
    karst_camera second = second_player(run, &frame->camera);
    for (uint32_t i = 0; i < LENGTH_OF(run->halves); i++) {
        karst_view *half = &run->halves[i];
        *half = karst_view_defaults();
        half->width = run->screen.size.width / 2;
        half->height = run->screen.size.height;
        half->x = i * (run->screen.size.width - half->width);
        (void)karst_view_aim(half, kind == LAYOUT_SPLIT && i == 1 ? &second : &frame->camera);
        if (kind == LAYOUT_STEREO) {
            move_eye(half, frame->camera.yaw, ((float)i - 0.5F) * EYE_GAP);
            half->paired = i == 1;
        }
    }
    frame->views = run->halves;
    frame->view_count = LENGTH_OF(run->halves);
}
