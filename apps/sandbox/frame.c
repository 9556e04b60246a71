// Between ticks and frames: how many ticks a frame runs, and the picture of a moment between two.
#include "common/places.h"
#include "sandbox/brush.h"
#include "sandbox/geometry.h"
#include "sandbox/hud.h"
#include "sandbox/layout.h"
#include "sandbox/stamp.h"

#include <math.h>

#define LONGEST_FRAME_SECONDS 0.5 // After a longer stall, the game does not try to catch up.
#define BRUSH_COLOUR 0xFF3C9600U  // Like no material.

enum { STAMP_STRENGTH = 176, COPY_STRENGTH = 80 };

// With --frames, a tape is spread over that many, so the run is the same on every machine.
static uint64_t ticks_due(session *run, double seconds) {
    bool has_tape = is_unattended(&run->settings);
    if (has_tape && run->settings.frames > 0) {
        run->tick_part = 1;
        return run->tape.count * (run->frames + 1) / run->settings.frames - run->ticks;
    }
    double due;
    run->tick_part = modf(run->tick_part + seconds * TICK_RATE, &due);
    return (uint64_t)(has_tape ? fmin(due, (double)(run->tape.count - run->ticks)) : due);
}

void session_advance(session *run, double seconds) {
    game *play = &run->set.play;
    seconds = fmin(seconds, LONGEST_FRAME_SECONDS);
    controls_advance(&run->input, seconds);
    for (uint64_t left = ticks_due(run, seconds); left > 0; left--) {
        run->last_eye = game_eye(play);
        run->last_command = is_unattended(&run->settings) ? run->tape.commands[run->ticks]
                                                          : controls_next(&run->input, left);
        exhibit_tick(&run->view.shown, play, &run->last_command);
        stage_tick(&run->set, &run->last_command);
        sounds_tick(&run->sounds, play);
        run->ticks++;
    }
    if (run->set.party) {
        company_update(run->set.party, play, seconds);
        crowd_follow(&run->view.others, run->set.party->client, karst_world_voxel_size(play->world),
                     seconds);
    }
    sounds_follow(&run->sounds, play);
    if (play->message[0] != '\0') {
        session_tell(run, play->message);
        play->message[0] = '\0';
    }
}

// The eye trails the newest tick by less than one. A player's turning does not wait even for that.
static karst_camera camera_now(const session *run, float fov) {
    const game *play = &run->set.play;
    swing ahead = controls_pending(&run->input);
    if (is_unattended(&run->settings)) {
        float behind = (float)(run->tick_part - 1);
        ahead =
            (swing){behind * (float)run->last_command.turn, behind * (float)run->last_command.tilt};
    }
    karst_point eye = game_eye(play);
    if (gap(eye, run->last_eye) < play->person.lift_height / 2) { // Otherwise it has jumped there.
        eye = between(run->last_eye, eye, (int64_t)(run->tick_part * UNIT), UNIT);
    }
    double yaw = ((double)play->player.yaw + ahead.turn) * DEGREES_PER_PART;
    double pitch = ((double)play->player.pitch + ahead.tilt) * DEGREES_PER_PART;
    return (karst_camera){eye, (float)yaw, (float)fmax(fmin(pitch, 90), -90), fov};
}

static uint32_t aim_stamp(const game *play, const karst_ray *ray, const karst_hit *hit,
                          karst_op *brush) {
    if (play->prefab && play->player.pressed != TOOL_DIG) {
        *brush = stamp_aim(play, ray, hit);
        return karst_op_check(brush) == KARST_OK ? STAMP_STRENGTH : 0;
    }
    karst_box box = copy_box(&play->player, hit->voxel);
    *brush = karst_carve_box(karst_voxel_corner(box.min.x, box.min.y, box.min.z),
                             karst_voxel_corner(box.max.x, box.max.y, box.max.z));
    return hit->outcome == KARST_RAY_HIT && karst_op_check(brush) == KARST_OK ? COPY_STRENGTH : 0;
}

// Gives the strength of the preview, out of 255. It is 0 if the brush touches nothing, and faint
// where the brush is so near that it fills the view.
static uint32_t aim_brush(game *play, const karst_camera *camera, karst_op *brush) {
    karst_int3 direction = heading((int32_t)(camera->yaw / DEGREES_PER_PART),
                                   (int32_t)(camera->pitch / DEGREES_PER_PART));
    karst_ray ray = {camera->eye, direction, KARST_VOXELS(REACH)};
    karst_hit hit = {.outcome = KARST_RAY_MISSED};
    (void)karst_world_aim(play->world, &ray, &hit);
    if (play->player.kit == KIT_STAMP) {
        // A stamp reaches further than full detail may, and must land where it is shown.
        hit = hit.outcome == KARST_RAY_UNLOADED ? brush_cast(play) : hit;
        return aim_stamp(play, &ray, &hit, brush);
    }
    *brush = brush_dab(&play->player, brush_centre(&play->player, &ray, &hit), direction);
    int32_t strength = (int32_t)(24 * hit.distance / brush_radius(&play->player));
    bool touches = hit.outcome == KARST_RAY_HIT && karst_op_check(brush) == KARST_OK;
    return touches ? (uint32_t)clamp(strength, 16, 96) : 0;
}

static double scene_seconds(const session *run) {
    return ((double)run->ticks + run->tick_part) / TICK_RATE;
}

static void place_lights(session *run, karst_frame_desc *frame) {
    if (!run->set.scene->place_lights) {
        return;
    }
    for (size_t i = 0; i < LENGTH_OF(run->lights); i++) {
        run->lights[i] = karst_light_defaults();
    }
    frame->lights = run->lights;
    frame->light_count = run->set.scene->place_lights(run->lights, scene_seconds(run));
}

karst_frame_desc session_frame(session *run, karst_op *brush) {
    game *play = &run->set.play;
    karst_frame_desc frame = karst_frame_defaults();
    frame.camera = camera_now(run, frame.camera.fov);
    frame.daylight = run->set.scene->has_daylight ? 1 : 0;
    frame.headlamp = play->player.lamp ? 1 : 0;
    uint32_t strength = aim_brush(play, &frame.camera, brush);
    frame.preview_colour = BRUSH_COLOUR | strength;
    frame.preview = strength > 0 && run->settings.hud != HUD_OFF ? brush : NULL;
    place_lights(run, &frame);
    exhibit_show(&run->view.shown, &run->set.play, scene_seconds(run), &frame);
    game_accepts(play, crowd_show(&run->view.others, run->view.renderer, play->world, &frame));
    lay_out_views(run, &frame);
    draw_hud(run, &frame.camera, strength > 0);
    frame.overlay = run->overlay;
    return frame;
}
