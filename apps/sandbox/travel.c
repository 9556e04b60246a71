// Going from one stage to the next, with no edit lost on the way.
#include "sandbox/session.h"

#include <stdio.h>
#include <time.h>

file_name session_name_file(const session *run, const char *extension) {
    char stamp[32];
    time_t now = time(NULL);
    (void)strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&now));
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "karst-%s-%u.%s", stamp, (unsigned)run->frames,
                   extension);
    return name;
}

static bool has_edits(const stage *set) {
    karst_server_stats others = {.size = sizeof others};
    if (set->party && set->party->server) {
        (void)karst_server_get_stats(set->party->server, &others);
    }
    return set->play.edit_name || others.accepted != 0;
}

status session_save_at_end(session *run, bool has_failed) {
    if (run->set.file || !has_edits(&run->set) || is_unattended(&run->settings)) {
        return stage_save(&run->set);
    }
    if (!has_failed) {
        note("the edits were not kept. Next time, give --save or press F5");
        return STATUS_OK;
    }
    char news[MESSAGE_SIZE];
    return session_keep(run, news);
}

static status show_scene(session *run) {
    const scene *show = run->set.scene;
    run->view =
        (view){.options = &run->settings.view,
               .world = run->set.play.world,
               .screen = &run->screen,
               .horizon = show->horizon,
               .wish = show->raster,
               .shows_cubes = show->shows_cubes && !karst_world_is_smooth(run->set.play.world)};
    STEP(view_open(&run->view));
    STEP(exhibit_open(&run->view.shown, show->exhibit, run->view.world));
    STEP(sounds_open(&run->sounds, &run->card, show, &run->set.play));
    run->device_ready = seconds_now();
    run->ticks = 0;
    run->last_eye = game_eye(&run->set.play);
    run->last_command = (command){0};
    run->start = (karst_camera){run->last_eye, .yaw = show->yaw + 60};
    session_tell_failure(run, view_prepare(&run->view, &(karst_camera){.eye = run->last_eye}));
    if (run->screen.window) {
        char title[64];
        (void)snprintf(title, sizeof title, "Karst: %s", show->name);
        SDL_SetWindowTitle(run->screen.window, title);
    }
    return STATUS_OK;
}

status session_open_scene(session *run, const stage_plan *plan) {
    STEP(stage_open(&run->set, plan, &run->tape));
    return show_scene(run);
}

void session_close_scene(session *run) {
    sounds_close(&run->sounds);
    view_close(&run->view);
    stage_close(&run->set);
}

status session_change_stage(session *run, const stage *next) {
    const game *play = &run->set.play;
    karst_prefab *held = play->player.kit == KIT_STAMP ? karst_prefab_retain(play->prefab) : NULL;
    session_close_scene(run);
    run->set = *next;
    session_tell_failure(run, held ? stage_hold(&run->set, held) : KARST_OK);
    karst_prefab_release(held);
    return show_scene(run);
}

status session_keep(session *run, char *news) {
    if (run->set.file || !has_edits(&run->set)) {
        return stage_save(&run->set);
    }
    file_name name = session_name_file(run, "karst");
    STEP(stage_copy(&run->set, name.text));
    note("saved %s", name.text);
    (void)snprintf(news, MESSAGE_SIZE, "Your edits of the last world are in %s", name.text);
    return STATUS_OK;
}

bool session_may_leave(session *run) {
    if (run->set.party) {
        session_tell(run, "You cannot change worlds while you host or have joined one");
    }
    return !run->set.party;
}

status session_enter(session *run, const scene *next) {
    stage_plan *first = &run->settings.plan;
    if (!session_may_leave(run)) {
        return STATUS_OK;
    }
    if (stage_save(&run->set) != STATUS_OK) {
        session_tell(run, karst_last_error());
        return STATUS_OK; // Leaving would lose what is not saved.
    }
    if (run->set.file) {
        *first = (stage_plan){run->first_scene, .file = run->set.file,
                              .source.threads = first->source.threads};
    }
    stage_plan other = {next, .source.threads = first->source.threads};
    stage opened = {0};
    if (stage_open(&opened, next == run->first_scene ? first : &other, NULL) != STATUS_OK) {
        session_tell(run, last_note());
        stage_close(&opened);
        return STATUS_OK;
    }
    STEP(session_change_stage(run, &opened));
    if (first->file && !run->set.file) {
        session_tell(run, "The world is saved. What you do in this scene is not");
    }
    return STATUS_OK;
}

status session_save(session *run) {
    if (!game_owns_world(&run->set.play, "save")) {
        return STATUS_OK;
    }
    file_name name = session_name_file(run, "karst");
    if ((run->set.file ? stage_save(&run->set) : stage_copy(&run->set, name.text)) != STATUS_OK) {
        session_tell(run, karst_last_error());
        return STATUS_OK;
    }
    if (!run->set.file && !run->set.party) {
        stage_plan *first = &run->settings.plan;
        run->own_file = name;
        run->first_scene = run->set.scene;
        *first = (stage_plan){run->first_scene, .file = run->own_file.text,
                              .source.threads = first->source.threads};
        session_close_scene(run);
        STEP(session_open_scene(run, first));
    }
    session_tell_saved(run, run->set.file ? run->set.file : name.text);
    return STATUS_OK;
}

void session_quit(session *run) {
    run->is_over = run->was_warned || stage_save(&run->set) == STATUS_OK;
    if (!run->is_over) {
        char message[MESSAGE_SIZE];
        (void)snprintf(message, sizeof message,
                       "The world is not saved: %.200s. Put that right, and then quit again",
                       karst_last_error());
        session_tell(run, message);
        run->was_warned = true;
    }
}
