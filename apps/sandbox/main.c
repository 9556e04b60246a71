// karst-sandbox: its command line.
#include "common/address.h"
#include "common/outputs.h"
#include "common/printing.h"
#include "sandbox/session.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const usage about = {
    .name = "karst-sandbox",
    .summary = "Walk, fly and dig in a world. In the window, H shows the controls",
    .details = SOURCE_DETAILS "\nA world file is saved as you play, and goes on where you left it.",
    .example = "karst-sandbox --scene terrain --save home.karst",
};

static status list_scenes(bool json) {
    cJSON *object = cJSON_CreateObject();
    cJSON *list = cJSON_AddObjectToObject(object, "scenes");
    for (size_t i = 0; i < scene_count; i++) {
        cJSON_AddStringToObject(list, scenes[i]->name, scenes[i]->summary);
        if (!json) {
            printf("%-9s %s\n", scenes[i]->name, scenes[i]->summary);
        }
    }
    (json ? json_print : cJSON_Delete)(object);
    return STATUS_OK;
}

static status choose_scene(stage_plan *plan, const char *name) {
    if (name && !(plan->scene = find_scene(name))) {
        return FAILED("unknown scene '%s' (see karst-sandbox --list-scenes)", name);
    }
    if (!plan->scene && !plan->source.name && !plan->online.join) {
        plan->scene = scenes[0];
    }
    const source_options *world = &plan->source;
    if (!world->name || !is_world_file(world->name) || plan->save) {
        return STATUS_OK;
    }
    if (world->edits || world->materials) {
        note("with --edits or --materials, %s is only read; --save keeps what you do", world->name);
    } else {
        plan->file = world->name;
    }
    return STATUS_OK;
}

static status check_company(const settings *asked, bool has_port) {
    const stage_plan *plan = &asked->plan;
    const company_options *online = &plan->online;
    if (online->hosts + (online->join != NULL) + (plan->replay != NULL) > 1) {
        return WRONG_USAGE("give only one of --host, --join and --replay");
    }
    if (!online->hosts && (has_port || online->bind)) {
        return WRONG_USAGE("--port and --bind go with --host");
    }
    if (!online->hosts && !online->join && (online->key || online->name)) {
        return WRONG_USAGE("--key and --name go with --host or --join");
    }
    if (online->join && (plan->source.name || plan->source.edits || plan->source.materials ||
                         plan->source.smooth || plan->save || asked->stamp)) {
        return WRONG_USAGE("--join plays in the server's world, and saves and stamps nothing");
    }
    return STATUS_OK;
}

static status check_usage(const settings *asked, const char *scene_name) {
    const stage_plan *plan = &asked->plan;
    if (asked->autopilot + (asked->script != NULL) + (plan->replay != NULL) > 1) {
        return WRONG_USAGE("give only one of --autopilot, --script and --replay");
    }
    if (plan->replay &&
        (scene_name || plan->source.name || plan->source.edits || plan->source.materials ||
         plan->save || asked->stamp || plan->has_eye || plan->has_yaw || plan->has_pitch)) {
        return WRONG_USAGE("--replay brings its own world, scene and start, and saves nothing");
    }
    if (asked->sound.is_mute + asked->sound.has_microphone + (asked->sound.recording != NULL) > 1) {
        return WRONG_USAGE("give only one of --mute, --mic and --record");
    }
    if (plan->force && !plan->save) {
        return WRONG_USAGE("--force goes with --save");
    }
    const char *outputs[] = {asked->sound.recording, asked->screenshot, asked->trace, plan->save};
    const char *inputs[] = {asked->sound.head,  plan->source.name,      plan->replay, asked->script,
                            plan->source.edits, plan->source.materials, asked->stamp};
    return check_outputs_apart(outputs, LENGTH_OF(outputs), inputs, LENGTH_OF(inputs));
}

// Finds what can be found wrong without a world or a device.
static status check_request(const settings *asked, bool has_scale) {
    karst_frame_desc frame = karst_frame_defaults();
    frame.width = asked->size.width;
    frame.height = asked->size.height;
    frame.camera.eye = asked->plan.eye;
    frame.camera.pitch = asked->plan.pitch;
    frame.render_scale = has_scale ? asked->view.scale : 1;
    STEP(check(karst_frame_check(&frame)));
    STEP(asked->plan.save ? check_world_name(asked->plan.save) : STATUS_OK);
    struct stat file;
    if (asked->plan.save && !asked->plan.force && stat(asked->plan.save, &file) == 0) {
        return FAILED("%s exists. Go on in it with karst-sandbox %s, or replace it with --force",
                      asked->plan.save, asked->plan.save);
    }
    STEP(check_spares_worlds(asked->trace));
    STEP(check_output(asked->sound.recording, ".wav"));
    return check_output(asked->screenshot, ".png");
}

static status parse_and_run(session *run, int argc, char **argv) {
    static const char *const hud_levels[] = {"full", "brief", "off", NULL};
    settings *asked = &run->settings;
    stage_plan *plan = &asked->plan;
    const char *scene_name = NULL;
    bool lists = false, has_scale = false, has_port = false;
    *asked = (settings){.size = {1280, 720}, .plan.online.port = KARST_DEFAULT_PORT};
    const argument arguments[] = {
        optional(source_operand(&plan->source)),
        text_option("--scene", "NAME", &scene_name, "The scene to start in (default: level)"),
        flag_option("--list-scenes", &lists, "Print a scene a line, and stop"),
        text_option("--save", "OUT.karst", &plan->save, "Keep the world and the play-through"),
        flag_option("--force", &plan->force, "Let --save replace a file"),
        text_option("--replay", "WORLD", &plan->replay, "Play a saved play-through, and check it"),
        flag_option("--host", &plan->online.hosts, "Let others join this world"),
        noticing(&has_port, count_option("--port", &plan->online.port, 0, UINT16_MAX,
                                         "To host on: 27450, or with 0 any that is free")),
        text_option("--bind", "ADDRESS", &plan->online.bind,
                    "To host on: 127.0.0.1. Others need a key"),
        text_option("--join", "ADDRESS:PORT", &plan->online.join,
                    "Play in a host's or a server's world"),
        key_option(&plan->online.key),
        text_option("--name", "TEXT", &plan->online.name, "What the other players see"),
        text_option("--stamp", "FILE", &asked->stamp, "Start with a .vox file or a mesh in hand"),
        flag_option("--autopilot", &asked->autopilot, "Let the scene play itself"),
        text_option("--script", "FILE", &asked->script, "Play an input script; - reads stdin"),
        count_option("--frames", &asked->frames, 1, UINT32_MAX,
                     "Stop after N frames, over which a script or a replay is spread"),
        size_option("--size", &asked->size, "The window's (default: 1280x720)"),
        text_option("--screenshot", "OUT.png", &asked->screenshot, "Write the last frame"),
        flag_option("--offscreen", &asked->offscreen, "Open no window, even with a display"),
        noticing(&plan->has_eye, point_option("--eye", &plan->eye, "Start here, flying")),
        noticing(&plan->has_yaw,
                 number_option("--yaw", "DEG", &plan->yaw, "0 looks along -z, and 90 along +x")),
        noticing(&plan->has_pitch,
                 number_option("--pitch", "DEG", &plan->pitch, "From -90, straight down, to 90")),
        choice_option("--hud", hud_levels, &asked->hud, "How much of it"),
        knob_option(KNOB_QUALITY, &asked->view.chosen),
        knob_option(KNOB_LOOK, &asked->view.chosen),
        knob_option(KNOB_LIGHTING, &asked->view.chosen),
        knob_option(KNOB_VIEWS, &asked->view.chosen),
        knob_option(KNOB_CUTAWAY, &asked->view.chosen),
        knob_option(KNOB_PATH, &asked->view.chosen),
        knob_option(KNOB_TRANSITIONS, &asked->view.chosen),
        knob_option(KNOB_LEVELS, &asked->view.chosen),
        knob_option(KNOB_MESHING, &asked->view.chosen),
        knob_option(KNOB_MESHES, &asked->view.chosen),
        knob_option(KNOB_ANTIALIASING, &asked->view.chosen),
        knob_option(KNOB_BLOOM, &asked->view.chosen),
        knob_option(KNOB_EXPOSURE, &asked->view.chosen),
        noticing(&has_scale, number_option("--scale", "S", &asked->view.scale,
                                           "The render scale, up to 1 (default: by frame time)")),
        flag_option("--mute", &asked->sound.is_mute, "Play no sound"),
        flag_option("--speakers", &asked->sound.has_speakers, "Mix for speakers, not headphones"),
        text_option("--head", "FILE.sofa", &asked->sound.head, "For headphones (default: KEMAR)"),
        flag_option("--mic", &asked->sound.has_microphone, "Let the cave answer the microphone"),
        text_option("--record", "OUT.wav", &asked->sound.recording,
                    "Write the sound, in place of playing it"),
        text_option("--device", "NAME", &asked->view.device, "Part of a Vulkan device's name"),
        text_option("--trace", "FILE", &asked->trace, "Write a line of JSON for each frame"),
        edits_option(&plan->source),
        materials_option(&plan->source),
        smooth_option(&plan->source),
        json_option(&asked->json),
        threads_option(&plan->source.threads),
    };
    STEP(parse_arguments(&about, arguments, LENGTH_OF(arguments), argc, argv));
    if (lists) {
        return list_scenes(asked->json);
    }
    STEP(check_company(asked, has_port));
    STEP(check_usage(asked, scene_name));
    STEP(check_request(asked, has_scale));
    STEP(choose_scene(plan, scene_name));
    return session_run(run);
}

int main(int argc, char **argv) {
    program_start(about.name);
    json_start();
    session *run = allocate(1, sizeof *run);
    status outcome = parse_and_run(run, argc, argv);
    free(run);
    return program_finish(outcome);
}
