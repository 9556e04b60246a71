// What has changed the light lately. The sun and the headlamp move gradually, so they limit a
// history to as many frames as keep its lag small. Edits and placed lights have the shaders compare
// new samples with the history for a few frames.
#include "render/stir.h"

#include "base/box.h"

#include <math.h>

enum { STIRRED_FRAMES = 3, NEAR_VOXELS = 40, LONGEST_INTERVAL = 4 };

#define STEADY_FRAMES 255
#define LAMP_FRAMES 63

// The lags that are allowed.
#define SUN_RADIANS 0.03F
#define LAMP_RADIANS 0.15F
#define LAMP_METRES 0.6F
#define BRIGHTNESS_SHARE 0.05F

static float distance_between(vec3 a, vec3 b) {
    return vector_length(vector_subtract(a, b));
}

static float brightness_change(float before, float now) {
    return before == now ? 0 : fabsf(now - before) / fmaxf(before, now) / BRIGHTNESS_SHARE;
}

// `change` is a frame's, in units of the lag that is allowed.
static float frames_for(float change, float most) {
    return change * (most + 1) > 1 ? fmaxf(1 / change - 1, 0) : most;
}

// Rays may be as seldom as leaves two of them within the lag.
static uint32_t interval_for(float change) {
    uint32_t interval = LONGEST_INTERVAL;
    while (interval > 1 && 2 * change * (float)interval > 1) {
        interval /= 2;
    }
    return interval;
}

void karst_stir_advance(karst_stir *stir, const frame_constants *frame, bool forgets) {
    float sun_change = brightness_change(stir->daylight, frame->daylight);
    if (frame->daylight > 0) {
        sun_change += distance_between(stir->sun, frame->sun) / SUN_RADIANS;
    }
    stir->turn++;
    stir->age = forgets ? 0 : stir->age + 1;
    stir->last_turn = forgets || sun_change > 0 ? stir->turn : stir->last_turn;
    stir->frames_left -= stir->frames_left > 0;
    stir->sun_change = forgets ? 1 : sun_change;
    stir->lamp_change = brightness_change(stir->lamp_brightness, frame->lamp_brightness);
    stir->has_changed = sun_change > 0 || stir->lamp_change > 0;
    stir->sun = frame->sun;
    stir->daylight = frame->daylight;
    stir->lamp_brightness = frame->lamp_brightness;
}

void karst_stir_add(karst_stir *stir, karst_box box) {
    if (box_is_empty(box)) {
        return;
    }
    // The box starts anew with each frame that has changes, or steady digging would grow it for
    // ever.
    bool adds = stir->frames_left == STIRRED_FRAMES;
    stir->box = adds ? box_union(stir->box, box) : box;
    stir->frames_left = STIRRED_FRAMES;
    stir->last_turn = stir->turn;
    stir->has_changed = true;
}

static vec3 from_eye(const frame_constants *frame, karst_int3 voxel, double margin) {
    karst_int3 eye = int3_add(frame->origin, frame->eye_voxel);
    return (vec3){(float)(margin + voxel.x - eye.x), (float)(margin + voxel.y - eye.y),
                  (float)(margin + voxel.z - eye.z)};
}

void karst_stir_describe(const karst_stir *stir, frame_constants *frame) {
    light_constants *light = &frame->light;
    float lamp_change = stir->lamp_change;
    if (frame->lamp_brightness > 0) {
        lamp_change += distance_between(frame->previous.forward, frame->forward) / LAMP_RADIANS +
                       vector_length(frame->previous.eye) * frame->voxel_metres / LAMP_METRES;
    }
    light->is_stirred = stir->frames_left > 0 && stir->age > 0;
    bool is_calm = light->has_history && !light->is_stirred;
    light->interval = is_calm ? interval_for(fmaxf(lamp_change, stir->sun_change)) : 1;
    float interval = (float)light->interval;
    light->lamp_limit = light->has_history ? frames_for(interval * lamp_change, LAMP_FRAMES) : 0;
    light->steady_limit = frames_for(interval * stir->sun_change, STEADY_FRAMES);
    light->turn = stir->turn;
    light->age = stir->age;
    light->calm_since = stir->last_turn;
    light->stir_low = from_eye(frame, stir->box.min, -NEAR_VOXELS);
    light->stir_high = from_eye(frame, stir->box.max, NEAR_VOXELS);
}
