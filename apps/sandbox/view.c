// Streaming, drawing and timing a frame.
#include "sandbox/view.h"

#include "common/frustum.h"

#include <karst/format.h>

#include <stdlib.h>

enum {
    REVIEW_MS = 250,
    REVIEW_FRAMES = 5, // At least, since the GPU's times come two frames late.
    MOST_LOSSES = 3,
    FRAMES_TO_TRUST = 600, // A device that has drawn this many since its last loss starts afresh.
};

#define STREAM_SHARE 0.12 // Of a frame's time.

static status create_renderer(view *self) {
    karst_renderer_desc desc = karst_renderer_defaults();
    desc.device = self->options->device;
    desc.window = self->screen->window ? &self->screen->surface : NULL;
    desc.upload_microseconds = 2000;
    if (knobs_describe_raster(&self->options->chosen, &self->wish, &self->raster)) {
        desc.raster = &self->raster;
    }
    STEP(check(karst_renderer_create(self->world, &desc, &self->renderer)));
    exhibit_set_renderer(&self->shown, self->renderer);
    self->others.cube = 0;
    return STATUS_OK;
}

static status replace_renderer(view *self) {
    exhibit_set_renderer(&self->shown, NULL);
    karst_renderer_destroy(self->renderer);
    self->renderer = NULL;
    return create_renderer(self);
}

static device_kind kind_of(const karst_renderer *renderer) {
    if (karst_renderer_is_software(renderer)) {
        return DEVICE_SOFTWARE;
    }
    return karst_renderer_is_integrated(renderer) ? DEVICE_INTEGRATED : DEVICE_DISCRETE;
}

status view_open(view *self) {
    self->timings = allocate(1, sizeof *self->timings);
    while (self->timings->pass_count < MAX_PASSES && karst_pass_name(self->timings->pass_count)) {
        self->timings->pass_count++;
    }
    self->stream.size = sizeof self->stream;
    self->mirror.size = sizeof self->mirror;
    self->meshes.size = sizeof self->meshes;
    STEP(create_renderer(self));
    self->governor = governor_start(kind_of(self->renderer), display_period_ms(self->screen));
    karst_viewer_desc desc = karst_viewer_defaults();
    return check(karst_viewer_create(self->world, &desc, &self->viewer));
}

void view_close(view *self) {
    karst_viewer_destroy(self->second_viewer);
    karst_viewer_destroy(self->viewer);
    exhibit_close(&self->shown);
    karst_renderer_destroy(self->renderer);
    free(self->timings);
    *self = (view){0};
}

static karst_viewer_desc describe_viewer(const karst_camera *camera, radii reach) {
    karst_viewer_desc desc = karst_viewer_defaults();
    desc.position = camera->eye;
    facing_of(camera->yaw, camera->pitch, desc.facing);
    desc.detail_radius = reach.detail;
    desc.mip_radius = reach.mip;
    desc.far_radius = reach.far;
    return desc;
}

karst_result view_prepare(view *self, const karst_camera *camera) {
    karst_viewer_desc desc = describe_viewer(camera, (radii){2, 0, 0});
    self->quality = QUALITY_COUNT;
    karst_result result = karst_viewer_change(self->viewer, &desc);
    return result == KARST_OK ? karst_world_load_wanted(self->world, NULL) : result;
}

static karst_result follow_camera(view *self, const karst_camera *camera) {
    uint32_t chosen = self->options->chosen.of[KNOB_QUALITY];
    uint32_t quality = chosen != CHOICE_AUTO ? chosen - 1 : self->governor.quality;
    radii reach = quality_radii[quality];
    reach.far = self->horizon != 0 && self->horizon < reach.far ? self->horizon : reach.far;
    uint32_t most = self->wish.detail_radius;
    if (most != 0 && most < reach.detail) {
        reach = (radii){most, most * 3 / 2, reach.far};
    }
    karst_viewer_desc desc = describe_viewer(camera, reach);
    if (quality == self->quality) {
        return karst_viewer_move(self->viewer, desc.position, desc.facing);
    }
    self->quality = quality;
    return karst_viewer_change(self->viewer, &desc);
}

// It never moves, and needs only its own surroundings.
static karst_result follow_second_player(view *self, const karst_frame_desc *frame) {
    if (frame->view_count < 2 || frame->views[1].paired) {
        karst_viewer_destroy(self->second_viewer);
        self->second_viewer = NULL;
        return KARST_OK;
    }
    karst_viewer_desc desc = describe_viewer(&(karst_camera){.eye = frame->views[1].eye},
                                             quality_radii[KARST_QUALITY_LOW]);
    desc.far_radius = 0;
    return self->second_viewer ? KARST_OK
                               : karst_viewer_create(self->world, &desc, &self->second_viewer);
}

karst_result view_stream(view *self, const karst_frame_desc *frame) {
    uint32_t microseconds = (uint32_t)(self->governor.target_ms * 1000 * STREAM_SHARE);
    ATTEMPT(follow_camera(self, &frame->camera));
    ATTEMPT(follow_second_player(self, frame));
    return karst_world_update(self->world, microseconds);
}

static double window_pixels(const view *self) {
    return (double)self->screen->size.width * self->screen->size.height;
}

float view_scale(const view *self) {
    return self->options->scale > 0 ? self->options->scale
                                    : governor_scale(&self->governor, window_pixels(self));
}

static status recover(view *self) {
    uint64_t frame = self->timings->frame.count;
    self->recent_losses = frame - self->last_loss < FRAMES_TO_TRUST ? self->recent_losses + 1 : 1;
    self->last_loss = frame;
    if (self->recent_losses > MOST_LOSSES) {
        return FAILED("the graphics device keeps failing: %s", karst_last_error());
    }
    note("%s; starting the renderer again", karst_last_error());
    return replace_renderer(self);
}

static void apply_knobs(const view *self, karst_frame_desc *frame) {
    const choices *chosen = &self->options->chosen;
    knobs_apply(chosen, (karst_quality)self->quality, frame);
    if (self->shows_cubes && chosen->of[KNOB_LOOK] == CHOICE_AUTO) {
        frame->look = KARST_LOOK_FACE;
        frame->detail = 0;
    }
}

// The path and its options are settled when a renderer is made, so a change takes a new one.
static status follow_path(view *self, karst_frame_desc *frame) {
    karst_raster_desc wanted;
    bool rasterises = knobs_describe_raster(&self->options->chosen, &self->wish, &wanted);
    bool is_alike = wanted.mirror == self->raster.mirror &&
                    wanted.transitions == self->raster.transitions &&
                    wanted.detail_bar == self->raster.detail_bar;
    if (karst_renderer_surface(self->renderer) ? rasterises && is_alike : !rasterises) {
        return STATUS_OK;
    }
    frame->instance_count = 0; // Their meshes go with the old one.
    return replace_renderer(self);
}

status view_draw(view *self, karst_frame_desc frame) {
    STEP(follow_path(self, &frame));
    frame.meshing_microseconds = self->wish.meshing_microseconds
                                     ? self->wish.meshing_microseconds
                                     : (uint32_t)(self->governor.target_ms * 1000 * STREAM_SHARE);
    bool is_hidden = self->screen->is_hidden;
    frame.width = is_hidden ? 0 : self->screen->size.width;
    frame.height = is_hidden ? 0 : self->screen->size.height;
    apply_knobs(self, &frame);
    frame.render_scale = view_scale(self);
    // Meshes would be waited for out to the horizon, so they come in as the player watches.
    frame.wait_until_current =
        self->timings->frame.count == 0 && !karst_renderer_surface(self->renderer);
    if (frame.wait_until_current && karst_renderer_is_software(self->renderer)) {
        // Compiling the rest takes seconds, and the window should not be empty meanwhile.
        frame.lighting = KARST_LIGHTING_PLAIN;
        frame.look = KARST_LOOK_FACE;
        frame.antialiasing = false;
        frame.bloom = 0;
        frame.preview = NULL;
    }
    karst_result result = karst_render(self->renderer, &frame);
    // A frame in the queue gains nothing on a CPU, and adds its whole time to the lag. The first
    // frame and those offscreen are waited for too, so that their times are true.
    if (result == KARST_OK && (frame.wait_until_current || !self->screen->window ||
                               karst_renderer_is_software(self->renderer))) {
        result = karst_renderer_wait(self->renderer);
    }
    return result == KARST_ERROR_DEVICE ? recover(self) : check(result);
}

karst_result view_photograph(view *self, karst_frame_desc frame, const char *path) {
    frame.width = self->screen->size.width;
    frame.height = self->screen->size.height;
    apply_knobs(self, &frame);
    frame.render_scale = self->options->scale > 0 ? self->options->scale : 1;
    size_t pixels = (size_t)frame.width * frame.height;
    uint8_t *rgba = allocate(pixels, 4);
    karst_result result = karst_render_still(self->renderer, &frame);
    if (result == KARST_OK) {
        result = karst_renderer_read_colour(self->renderer, rgba, pixels);
    }
    if (result == KARST_OK) {
        result = karst_png_save(path, rgba, frame.width, frame.height);
    }
    free(rgba);
    return result;
}

static void govern(view *self, double frame_ms) {
    const timings *times = self->timings;
    size_t frames = (size_t)(times->frame.count - self->last_review);
    self->unreviewed_ms += frame_ms;
    if (self->unreviewed_ms >= REVIEW_MS && frames >= REVIEW_FRAMES) {
        review recent = {series_percentile(&times->frame, frames - 2, 0.5),
                         series_percentile(&times->gpu, frames - 2, 0.5), window_pixels(self),
                         self->stream.waiting_chunks + self->mirror.waiting_chunks > 0};
        governor_review(&self->governor, &recent);
        self->last_review = times->frame.count;
        self->unreviewed_ms = 0;
    }
}

void view_measure(view *self, double frame_ms, double game_ms) {
    timings *times = self->timings;
    double gpu_ms = 0;
    for (uint32_t pass = 0; pass < times->pass_count; pass++) {
        double pass_ms = karst_renderer_pass_ms(self->renderer, karst_pass_name(pass));
        series_add(&times->passes[pass], pass_ms);
        gpu_ms += pass_ms;
    }
    series_add(&times->frame, frame_ms);
    series_add(&times->game, game_ms);
    series_add(&times->gpu, gpu_ms);
    (void)karst_world_get_stream_stats(self->world, &self->stream);
    (void)karst_renderer_get_mirror_stats(self->renderer, &self->mirror);
    (void)karst_renderer_get_raster_stats(self->renderer, &self->meshes);
    govern(self, frame_ms);
}
