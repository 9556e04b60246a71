// The ways into a scene: a new world, a saved one, a replay, and a server's.
#include "sandbox/stage.h"

#include "common/framing.h"
#include "sandbox/stamp.h"

#include <stdio.h>
#include <string.h>

// To build with, beside the world's own.
static const struct {
    const char *name;
    uint8_t colour[4];
    float emission;
} building_materials[] = {
    {"brick", {170, 74, 52, 255}, 0},  {"marble", {232, 226, 214, 255}, 0},
    {"moss", {92, 138, 58, 255}, 0},   {"lantern", {255, 190, 92, 255}, 8},
    {"glass", {190, 232, 214, 70}, 0},
};

static status add_building_materials(karst_world *world) {
    for (size_t i = 0; i < LENGTH_OF(building_materials); i++) {
        karst_material_desc desc = karst_material_defaults();
        (void)snprintf(desc.name, sizeof desc.name, "%s", building_materials[i].name);
        memcpy(desc.colour, building_materials[i].colour, sizeof desc.colour);
        desc.emission = building_materials[i].emission;
        if (desc.colour[3] < 255) {
            desc.opacity = KARST_TRANSLUCENT;
            desc.roughness = 0.05F;
        }
        karst_material known;
        if (karst_world_find_material(world, desc.name, &known) != KARST_OK) {
            STEP(check(karst_world_set_material(world, &desc, NULL)));
        }
    }
    return STATUS_OK;
}

// A world that is not the scene's own is searched for a good view, which may be in mid-air.
static status place_player(stage *set, const stage_plan *plan, bool is_at_home) {
    const scene *show = set->scene;
    karst_camera camera = {karst_voxel_centre(show->eye.x, show->eye.y, show->eye.z),
                           plan->has_yaw ? plan->yaw : show->yaw,
                           plan->has_pitch ? plan->pitch : show->pitch,
                           karst_frame_defaults().camera.fov};
    if (plan->has_eye) {
        camera.eye = plan->eye;
    } else if (!is_at_home) {
        framing wish = {.subject = set->opened.edited,
                        .detail = set->opened.last_edited,
                        .aspect = 16.F / 9,
                        .keep_yaw = plan->has_yaw,
                        .keep_pitch = plan->has_pitch};
        // A model is framed as through a longer lens, so that the start is well back from it.
        camera.fov *= show->shows_cubes ? 0.6F : 1;
        STEP(frame_world(set->play.world, &wish, &camera));
    }
    bool flies = show->flies || plan->has_eye || !is_at_home;
    STEP(game_place(&set->play, camera.eye, camera.yaw, camera.pitch, flies));
    set->play.player.lamp = !show->has_daylight || (!is_at_home && !show->shows_cubes);
    if (show->shows_cubes) {
        set->play.player.radius_step = 0; // A model may be smaller than the usual brush.
    }
    return STATUS_OK;
}

static status begin_recording(stage *set) {
    if (set->file) {
        game_find_slots(&set->play, karst_world_material_count(set->play.world));
        STEP(check(playthrough_begin(&set->record, &set->play, set->scene->name)));
        set->is_recording = true;
    }
    return STATUS_OK;
}

static status open_file(stage *set, const char *path, karst_open_mode mode, uint32_t threads) {
    karst_world_desc desc = world_with_threads(threads);
    if (mode == KARST_OPEN_READ_ONLY) {
        desc.history_bytes = SIZE_MAX; // A replay undoes as far back as its file could.
    }
    return check(karst_world_open(path, mode, &desc, &set->opened.world));
}

// Trades a world in memory for a new file of it.
static status move_to_file(stage *set, const stage_plan *plan) {
    karst_open_mode mode = plan->force ? KARST_OPEN_REPLACE : KARST_OPEN_NEW;
    STEP(check(karst_world_save_as(set->opened.world, plan->save, mode)));
    karst_world_destroy(set->opened.world);
    set->opened.world = NULL;
    STEP(open_file(set, plan->save, KARST_OPEN_EXISTING, plan->source.threads));
    set->file = plan->save;
    return STATUS_OK;
}

static status open_new(stage *set, const stage_plan *plan) {
    source_options options = plan->source;
    set->scene = plan->scene ? plan->scene : scene_for_source(options.name);
    options.name = options.name ? options.name : set->scene->source;
    options.is_only_shown = !plan->has_eye && !options.edits && !plan->save;
    options.smooth |= is_field_file(options.name);
    options.smooth |= set->scene->is_smooth;
    STEP(source_open(&set->opened, &options));
    if (plan->save) {
        STEP(move_to_file(set, plan));
    }
    karst_world *world = set->opened.world;
    karst_history built = {.size = sizeof built};
    STEP(add_building_materials(world));
    bool is_at_home = same_word(options.name, set->scene->source);
    if (is_at_home && set->scene->build) {
        STEP(set->scene->build(world));
        STEP(check(karst_world_get_history(world, &built)));
    }
    STEP(game_start(&set->play, world));
    STEP(place_player(set, plan, is_at_home));
    set->play.player.undo_floor = built.sequence;
    return begin_recording(set);
}

static void choose_scene(stage *set, const scene *wanted, const char *recorded) {
    set->scene = wanted ? wanted : find_scene(recorded);
    if (!set->scene) {
        set->scene = same_word(recorded, model_scene.name) ? &model_scene : &visit_scene;
    }
}

// The play-through goes on if the world is as it left it, and otherwise starts anew from here.
static status open_saved(stage *set, const stage_plan *plan) {
    STEP(open_file(set, plan->file, KARST_OPEN_EXISTING, plan->source.threads));
    STEP(game_start(&set->play, set->opened.world));
    tape past = {0};
    char cause[CAUSE_SIZE];
    bool is_sound = playthrough_read(&set->record, set->play.world, &past, cause);
    tape_release(&past);
    if (!is_sound && playthrough_exists(set->play.world)) {
        note("%s: %s. A new one starts here", plan->file, cause);
    }
    choose_scene(set, plan->scene, is_sound ? set->record.synopsis.scene : "");
    set->file = plan->file;

    if (!is_sound || plan->has_eye || !game_restore(&set->play, &set->record.synopsis.end.player)) {
        STEP(place_player(set, plan, false));
    }
    player *me = &set->play.player;
    karst_history history = {.size = sizeof history};
    STEP(check(karst_world_get_history(set->play.world, &history)));
    me->tick = history.tick > me->tick ? history.tick : me->tick; // A server may have run it since.
    me->yaw = plan->has_yaw ? angle_of(plan->yaw) & (FULL_TURN - 1) : me->yaw;
    me->pitch = plan->has_pitch ? angle_of(plan->pitch) : me->pitch;
    set->is_recording = is_sound && playthrough_matches(&set->record, &set->play);
    return set->is_recording ? STATUS_OK : begin_recording(set);
}

static status open_replay(stage *set, const stage_plan *plan, tape *commands) {
    STEP(open_file(set, plan->replay, KARST_OPEN_READ_ONLY, plan->source.threads));
    char cause[CAUSE_SIZE];
    if (!playthrough_read(&set->record, set->opened.world, commands, cause)) {
        return FAILED("%s: %s", plan->replay, cause);
    }
    const moment *start = &set->record.synopsis.start;
    choose_scene(set, NULL, set->record.synopsis.scene);
    karst_history history = {.size = sizeof history};
    STEP(check(karst_world_get_history(set->opened.world, &history)));
    if (start->sequence < history.base) {
        return FAILED("%s: its log has been compacted since the play-through began", plan->replay);
    }
    karst_progress progress = progress_bar("rewinding");
    STEP(check(karst_replay_create(set->opened.world, &set->replay)));
    STEP(check(karst_replay_step(set->replay, start->sequence - history.base, &progress)));
    STEP(game_start(&set->play, karst_replay_world(set->replay)));
    set->play.shelf = set->opened.world;
    if (karst_world_hash(set->play.world) != start->hash ||
        !game_restore(&set->play, &start->player)) {
        return FAILED("%s: the play-through is damaged: it does not start in this world",
                      plan->replay);
    }
    return STATUS_OK;
}

// The player starts with the host, or where the server has none, as in any other strange world.
static status open_joined(stage *set, const stage_plan *plan) {
    STEP(company_join(&set->party, &plan->online, plan->has_eye ? &plan->eye : NULL,
                      plan->source.threads));
    company *party = set->party;
    choose_scene(set, plan->scene, party->start.scene);
    party->visited = *set->scene;
    party->visited.exhibit = NULL;
    party->visited.shoots = false;
    party->visited.stress = (karst_box){0};
    set->scene = &party->visited;
    STEP(game_start(&set->play, karst_client_world(party->client)));
    set->play.client = party->client;

    stage_plan start = *plan;
    bool is_with_host = party->is_greeted && !plan->has_eye;
    if (is_with_host) {
        start.has_eye = start.has_yaw = true;
        start.eye = party->start.eye;
        start.yaw = plan->has_yaw ? plan->yaw : (float)party->start.yaw * 360 / FULL_TURN;
    }
    STEP(place_player(set, &start, party->is_greeted || plan->scene));
    set->play.player.flies = is_with_host ? party->start.flies != 0 : set->play.player.flies;
    return company_move(party, game_eye(&set->play));
}

status stage_open(stage *set, const stage_plan *plan, tape *commands) {
    if (plan->online.join) {
        return open_joined(set, plan);
    }
    if (plan->replay) {
        return open_replay(set, plan, commands);
    }
    STEP(plan->file ? open_saved(set, plan) : open_new(set, plan));
    return plan->online.hosts ? company_host(&set->party, &plan->online, &set->play, set->scene)
                              : STATUS_OK;
}

void stage_tick(stage *set, const command *order) {
    set->play.shoots = set->scene->shoots;
    set->play.explodes = set->scene->explodes;
    game_tick(&set->play, order);
    company_tick(set->party, &set->play);
    if (set->is_recording && !set->party) {
        game_accepts(&set->play, playthrough_add(&set->record, &set->play, order));
    }
}

karst_result stage_hold(stage *set, const karst_prefab *prefab) {
    karst_result result = stamp_offer(&set->play, prefab);
    if (result == KARST_OK) {
        stage_tick(set, &(command){.action = ACTION_RECEIVE});
    }
    return result;
}

// Neither a stroke nor a flying piece outlasts the program, so the play-through has to end them
// too.
static void end_stroke(stage *set) {
    if (set->play.player.stroke.tool != TOOL_NONE || set->play.wrecks.count > 0) {
        stage_tick(set, &(command){.action = ACTION_SETTLE});
    }
}

status stage_save(stage *set) {
    if (!set->is_recording) {
        return STATUS_OK;
    }
    end_stroke(set);
    // Others' edits are in no command, so after company the play-through starts anew.
    status stored = check(set->party ? playthrough_begin(&set->record, &set->play, set->scene->name)
                                     : playthrough_store(&set->record, &set->play));
    STEP(check(karst_world_flush(set->play.world)));
    return stored;
}

status stage_copy(stage *set, const char *path) {
    end_stroke(set);
    STEP(check(playthrough_begin(&set->record, &set->play, set->scene->name)));
    return check(karst_world_save_as(set->play.world, path, KARST_OPEN_NEW));
}

void stage_close(stage *set) {
    game_stop(&set->play);
    company_close(set->party);
    karst_replay_destroy(set->replay);
    source_close(&set->opened);
    *set = (stage){0};
}
