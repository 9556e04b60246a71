// karst render: draws a world into a PNG.
#include "cli/commands.h"
#include "cli/output.h"
#include "common/framing.h"
#include "common/model_source.h"
#include "common/outputs.h"
#include "common/places.h"
#include "common/source.h"

#include <karst/render.h>
#include <karst/stream.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MODEL_FOV = 40,
    MAX_FRAMES = 100000,
    RASTER_POOL_BYTES = 1 << 29,
    MESHED_WHOLE_CHUNKS = 1 << 10, // A larger world is meshed in less detail far from the eye.
    LOADED_WHOLE_CHUNKS = 1 << 14, // A larger world is streamed around the eye.
};

typedef struct render_run {
    source_options options;
    const char *picture_path, *depth_path, *atlas_path;
    image_size atlas_tiles;
    karst_renderer_desc device;
    karst_raster_desc raster;
    karst_frame_desc frame;
    uint32_t frames; // That are timed.
    bool has_eye, has_fov, has_frames, json;
    framing wish;

    source opened;
    karst_renderer *renderer;
    uint32_t passes;
    double *pass_ms; // All frames of the first pass, then of the second, and so on.
    uint8_t *colour;
    float *depth;
    float exposure;
    karst_raster_stats meshes;
} render_run;

// Finds what can be found wrong without a world or a device.
static status check_request(const render_run *run) {
    STEP(check(karst_frame_check(&run->frame)));
    const char *outputs[] = {run->picture_path, run->depth_path};
    const char *inputs[] = {run->options.name, run->options.edits, run->options.materials,
                            run->atlas_path};
    STEP(check_outputs_apart(outputs, LENGTH_OF(outputs), inputs, LENGTH_OF(inputs)));
    STEP(check_output(run->picture_path, ".png"));
    return check_output(run->depth_path, ".pfm");
}

static bool is_opaque(karst_world *world, karst_material material) {
    karst_material_desc desc = karst_material_defaults();
    return material != KARST_AIR && karst_world_get_material(world, material, &desc) == KARST_OK &&
           desc.opacity != KARST_TRANSLUCENT;
}

static status load_view(karst_world *world, karst_surface *surface, const karst_frame_desc *frame) {
    const karst_camera *camera = &frame->camera;
    karst_box bounds;
    karst_world_bounds(world, &bounds);
    karst_int3 eye = karst_voxel_of(camera->eye);
    karst_progress progress = progress_bar("loading");
    if (chunks_in(bounds) <= (surface ? MESHED_WHOLE_CHUNKS : LOADED_WHOLE_CHUNKS)) {
        STEP(check_past_damage(karst_world_load(world, bounds, &progress)));
        STEP(surface ? check(karst_surface_set_regions(surface, &bounds, 1)) : STATUS_OK);
    } else {
        karst_viewer_desc desc = karst_viewer_defaults();
        desc.position = camera->eye;
        if (frame->height <= 720) {
            // Cells then span as many pixels as the defaults' do at 1080p.
            desc.detail_radius = 12;
            desc.mip_radius = 16;
        }
        karst_viewer *viewer;
        STEP(check(karst_viewer_create(world, &desc, &viewer)));
        STEP(check_past_damage(karst_world_load_wanted(world, &progress)));
    }

    karst_material material;
    if (karst_world_get(world, eye, &material) == KARST_OK && is_opaque(world, material)) {
        note("the eye is inside a solid voxel, so the picture shows %s",
             frame->cutaway ? "the caves beyond, cut away" : "only that");
    }
    return STATUS_OK;
}

static status draw_frames(render_run *run) {
    while (karst_pass_name(run->passes)) {
        run->passes++;
    }
    run->pass_ms = allocate((size_t)run->passes * run->frames, sizeof *run->pass_ms);
    karst_progress progress = progress_bar("rendering");
    for (uint32_t frame = 0; frame < run->frames; frame++) {
        STEP(check(
            (run->has_frames ? karst_render : karst_render_still)(run->renderer, &run->frame)));
        STEP(check(karst_renderer_wait(run->renderer)));
        for (uint32_t pass = 0; pass < run->passes; pass++) {
            run->pass_ms[(size_t)pass * run->frames + frame] =
                karst_renderer_pass_ms(run->renderer, karst_pass_name(pass));
        }
        progress.report(progress.user, frame + 1, run->frames);
    }
    return STATUS_OK;
}

static status count_triangles(render_run *run) {
    run->meshes.size = sizeof run->meshes;
    STEP(check(karst_renderer_read_raster_stats(run->renderer, &run->meshes)));
    if (run->meshes.is_short_of_room) {
        note("the pool of meshes ran full, so the picture has less detail");
    }
    return STATUS_OK;
}

static status write_images(render_run *run) {
    uint32_t width = run->frame.width;
    uint32_t height = run->frame.height;
    size_t pixels = (size_t)width * height;
    run->colour = allocate(pixels, 4);
    run->depth = allocate(pixels, sizeof *run->depth);
    STEP(check(karst_renderer_read_colour(run->renderer, run->colour, pixels)));
    STEP(check(karst_renderer_read_depth(run->renderer, run->depth, pixels)));
    STEP(check(karst_renderer_read_exposure(run->renderer, 0, &run->exposure)));
    STEP(check(karst_png_save(run->picture_path, run->colour, width, height)));
    return run->depth_path ? check(karst_pfm_save(run->depth_path, run->depth, width, height))
                           : STATUS_OK;
}

// Over the pixels whose rays met something. NAN, which JSON gives as null, if none did.
static double mean_depth(const render_run *run) {
    double sum = 0;
    double hits = 0;
    for (size_t i = 0; i < (size_t)run->frame.width * run->frame.height; i++) {
        if (isfinite(run->depth[i])) {
            sum += run->depth[i];
            hits++;
        }
    }
    return hits > 0 ? sum / hits : NAN;
}

static int compare_times(const void *a, const void *b) {
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static double median_ms(const render_run *run, uint32_t pass) {
    double *times = run->pass_ms + (size_t)pass * run->frames;
    qsort(times, run->frames, sizeof *times, compare_times);
    return (times[(run->frames - 1) / 2] + times[run->frames / 2]) / 2;
}

static void print_json(const render_run *run) {
    const karst_camera *camera = &run->frame.camera;
    const double eye[] = {in_voxels(camera->eye.x), in_voxels(camera->eye.y),
                          in_voxels(camera->eye.z)};
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "device", karst_renderer_device_name(run->renderer));
    cJSON_AddItemToObject(object, "eye", cJSON_CreateDoubleArray(eye, 3));
    cJSON_AddNumberToObject(object, "yaw", camera->yaw);
    cJSON_AddNumberToObject(object, "pitch", camera->pitch);
    cJSON_AddNumberToObject(object, "mean_depth", mean_depth(run));
    cJSON_AddNumberToObject(object, "exposure", run->exposure);
    if (run->device.raster) {
        cJSON_AddNumberToObject(object, "triangles", run->meshes.drawn_triangles);
    }
    cJSON *passes = cJSON_AddObjectToObject(object, "passes_ms");
    for (uint32_t pass = 0; pass < run->passes; pass++) {
        cJSON_AddNumberToObject(passes, karst_pass_name(pass), median_ms(run, pass));
    }
    json_print(object);
}

// These are notes, which leaves stdout free to carry the picture.
static void print_notes(const render_run *run) {
    const karst_camera *camera = &run->frame.camera;
    if (!run->has_eye) {
        note("chose --eye %.1f,%.1f,%.1f --yaw %g --pitch %g", in_voxels(camera->eye.x),
             in_voxels(camera->eye.y), in_voxels(camera->eye.z), camera->yaw, camera->pitch);
    }
    for (uint32_t pass = 0; run->has_frames && pass < run->passes; pass++) {
        note("%s: %.3f ms", karst_pass_name(pass), median_ms(run, pass));
    }
    note("wrote %s (%ux%u, on %s)", run->picture_path, run->frame.width, run->frame.height,
         karst_renderer_device_name(run->renderer));
}

static status render(render_run *run) {
    STEP(check_request(run));
    run->options.smooth |= is_field_file(run->options.name);
    run->options.is_only_shown = !run->has_eye && !run->options.edits;
    STEP(source_open(&run->opened, &run->options));
    karst_world *world = run->opened.world;
    STEP(check(karst_renderer_create(world, &run->device, &run->renderer)));
    if (run->atlas_path) {
        STEP(check(karst_renderer_load_atlas(run->renderer, run->atlas_path, run->atlas_tiles.width,
                                             run->atlas_tiles.height)));
    }
    if (karst_renderer_is_software(run->renderer)) {
        const char *name = karst_renderer_device_name(run->renderer);
        note("rendering in software, on %s, which is far slower than a GPU",
             strstr(name, "llvmpipe") ? "lavapipe" : name);
    }
    if (!run->has_eye) {
        bool is_model = run->opened.prefab || run->opened.field_has_end;
        run->frame.camera.fov = is_model && !run->has_fov ? MODEL_FOV : run->frame.camera.fov;
        run->wish.subject = run->opened.edited;
        run->wish.whole = run->opened.mapped;
        run->wish.detail = run->opened.last_edited;
        run->wish.cuts_away = run->frame.cutaway;
        run->wish.aspect = (float)run->frame.width / (float)run->frame.height;
        STEP(frame_world(world, &run->wish, &run->frame.camera));
    }
    STEP(load_view(world, karst_renderer_surface(run->renderer), &run->frame));
    STEP(draw_frames(run));
    STEP(run->device.raster ? count_triangles(run) : STATUS_OK);
    STEP(write_images(run));
    (run->json ? print_json : print_notes)(run);
    return STATUS_OK;
}

// The options that do not go straight into the frame.
typedef struct choices {
    image_size size;
    karst_point sun;
    uint32_t path, view, look, cutaway, quality, lighting, antialiasing;
    float scale, bloom;
    bool has_sun, has_look, has_detail, has_lighting, has_antialiasing, has_scale, has_bloom;
} choices;

static const char *const paths[] = {"march", "raster", NULL};
static const char *const switches[] = {"off", "on", NULL};
static const char *const views[] = {[KARST_DEBUG_NONE] = "none",
                                    [KARST_DEBUG_STEPS] = "steps",
                                    [KARST_DEBUG_WIREFRAME] = "wireframe",
                                    [KARST_DEBUG_CHUNKS] = "chunks",
                                    NULL};
static const char *const lightings[] = {[KARST_LIGHTING_FULL] = "full",
                                        [KARST_LIGHTING_PLAIN] = "plain",
                                        [KARST_LIGHTING_REFERENCE] = "reference",
                                        NULL};

// A preset, and what the command line puts in its place.
static status apply_quality(const choices *wish, karst_frame_desc *frame) {
    STEP(check(karst_frame_set_quality(frame, (karst_quality)wish->quality)));
    frame->lighting = wish->has_lighting ? (karst_lighting)wish->lighting : frame->lighting;
    frame->render_scale = wish->has_scale ? wish->scale : frame->render_scale;
    frame->antialiasing = wish->has_antialiasing ? wish->antialiasing : frame->antialiasing;
    frame->bloom = wish->has_bloom ? wish->bloom : frame->bloom;
    return STATUS_OK;
}

static status apply_choices(const choices *wish, render_run *run) {
    karst_frame_desc *frame = &run->frame;
    frame->width = wish->size.width;
    frame->height = wish->size.height;
    // An artist's cubes are shown as they were made.
    bool is_art = is_vox_file(run->options.name) && !run->options.smooth;
    frame->look = is_art && !wish->has_look ? KARST_LOOK_FACE : (karst_look)wish->look;
    frame->detail = is_art && !wish->has_detail ? 0 : frame->detail;
    frame->cutaway = wish->cutaway;
    frame->debug_view = (karst_debug_view)wish->view;
    if (wish->has_sun) {
        memcpy(frame->sun, (float[]){(float)wish->sun.x, (float)wish->sun.y, (float)wish->sun.z},
               sizeof frame->sun);
    }
    run->device.raster = wish->path == 0 ? NULL : &run->raster;
    run->raster.mirror = wish->has_lighting && wish->lighting != KARST_LIGHTING_PLAIN;
    run->raster.pool_bytes = RASTER_POOL_BYTES;
    if (!run->device.raster && wish->view > KARST_DEBUG_STEPS) {
        return FAILED("--debug %s needs --path raster", views[wish->view]);
    }
    return apply_quality(wish, frame);
}

static status parse_request(render_run *run, const usage *about, int argc, char **argv) {
    const char *qualities[KARST_QUALITY_HIGH + 2], *looks[KARST_LOOK_CONTOUR + 2];
    for (uint32_t i = 0; i < LENGTH_OF(qualities); i++) {
        qualities[i] = karst_quality_name((karst_quality)i);
    }
    for (uint32_t i = 0; i < LENGTH_OF(looks); i++) {
        looks[i] = karst_look_name((karst_look)i);
    }
    karst_camera *camera = &run->frame.camera;
    choices wish = {.size = {run->frame.width, run->frame.height},
                    .view = run->frame.debug_view,
                    .look = run->frame.look,
                    .cutaway = run->frame.cutaway,
                    .quality = KARST_QUALITY_MEDIUM};
    const argument arguments[] = {
        source_operand(&run->options),
        required(also_named(
            "-o", text_option("--output", "OUT.png", &run->picture_path, "The picture to write"))),
        noticing(&run->has_eye,
                 point_option("--eye", &camera->eye, "The camera's place (default: a good view)")),
        noticing(&run->wish.keep_yaw,
                 number_option("--yaw", "DEG", &camera->yaw, "0 looks along -z, and 90 along +x")),
        noticing(&run->wish.keep_pitch,
                 number_option("--pitch", "DEG", &camera->pitch, "From -90, straight down, to 90")),
        noticing(&run->has_fov,
                 number_option("--fov", "DEG", &camera->fov,
                               "The vertical field of view (default: 70, or 40 around a model)")),
        size_option("--size", &wish.size, "In pixels (default: 1280x720)"),
        noticing(&wish.has_look,
                 choice_option("--look", looks, &wish.look,
                               "The surface to draw (default: contour, but face for a .vox)")),
        noticing(
            &wish.has_detail,
            number_option("--detail", "STRENGTH", &run->frame.detail,
                          "Of bumps and stains, from 0 to 1 (default: 0.1, but 0 for a .vox)")),
        text_option("--atlas", "FILE.png", &run->atlas_path, "The tiles that materials name"),
        size_option("--atlas-tiles", &run->atlas_tiles, "Its columns and rows (default: 16x16)"),
        choice_option("--cutaway", switches, &wish.cutaway, "See out of solid, to the caves"),
        choice_option("--path", paths, &wish.path, "Ray march it, or rasterise its meshes"),
        choice_option("--debug", views, &wish.view, "A view of the renderer's work"),
        noticing(&wish.has_lighting,
                 choice_option("--lighting", lightings, &wish.lighting,
                               "All of it, lamp and sun alone, or path traced")),
        number_option("--headlamp", "N", &run->frame.headlamp, "Its brightness (default: 1)"),
        number_option("--daylight", "N", &run->frame.daylight, "Likewise; 0 is night"),
        noticing(&wish.has_sun, point_option("--sun", &wish.sun, "The way to it")),
        number_option("--fog", "N", &run->frame.fog, "Its thickness (default: 1)"),
        choice_option("--quality", qualities, &wish.quality, "A preset"),
        noticing(&wish.has_scale, number_option("--scale", "S", &wish.scale,
                                                "The share of each side that is traced")),
        noticing(&wish.has_antialiasing,
                 choice_option("--antialiasing", switches, &wish.antialiasing, "Over the frames")),
        noticing(&wish.has_bloom, number_option("--bloom", "SHARE", &wish.bloom,
                                                "Of the light that spreads, from 0 to 1")),
        number_option("--exposure", "FACTOR", &run->frame.exposure,
                      "1 suits daylight (default: automatic)"),
        number_option("--stops", "N", &run->frame.exposure_stops, "Make it 2^N times as bright"),
        noticing(&run->has_frames,
                 count_option("--frames", &run->frames, 1, MAX_FRAMES,
                              "Gather and time N frames (default: until it has settled)")),
        text_option("--depth", "OUT.pfm", &run->depth_path, "Also write each ray's length"),
        text_option("--device", "NAME", &run->device.device, "Part of a Vulkan device's name"),
        edits_option(&run->options),
        materials_option(&run->options),
        cell_option(&run->options),
        hidden_option(&run->options),
        smooth_option(&run->options),
        json_option(&run->json),
        threads_option(&run->options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    return apply_choices(&wish, run);
}

static status run_render(const usage *about, int argc, char **argv) {
    render_run run = {.atlas_tiles = {16, 16},
                      .device = karst_renderer_defaults(),
                      .raster = karst_raster_defaults(),
                      .frame = karst_frame_defaults(),
                      .frames = 1};
    run.frame.seconds = INFINITY; // The exposure suits each frame at once.
    run.frame.wait_until_current = true;
    STEP(parse_request(&run, about, argc, argv));

    status outcome = render(&run);
    free(run.depth);
    free(run.colour);
    free(run.pass_ms);
    karst_renderer_destroy(run.renderer);
    source_close(&run.opened);
    return outcome;
}

const command render_command = {
    {
        .name = "karst render",
        .summary = "Draw a world into a PNG",
        .details = SOURCE_DETAILS,
        .example = "karst render level:1 -o cave.png --eye 640.5,256.5,640.5 --yaw 315",
    },
    run_render,
};
