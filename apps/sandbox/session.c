// The frame loop, and the start and the end around it.
#include "sandbox/session.h"

#include "sandbox/figures.h"
#include "sandbox/script.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MESSAGE_SECONDS = 4, HIDDEN_FRAME_MS = 50 };

static volatile sig_atomic_t is_interrupted;
static session *open_session;

static void interrupt(int number) {
    (void)number;
    is_interrupted = 1;
}

// For a new file in the working folder.
static file_name name_file(const session *run, const char *extension) {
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

// When a failure ends the run, the player gets a file for edits that have none.
static status save_at_end(session *run, bool has_failed) {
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

// Xlib calls exit() when its server goes away.
static void save_at_exit(void) {
    if (open_session) {
        note("the display has gone");
        (void)save_at_end(open_session, true);
    }
}

static void guard_exits(session *run) {
    open_session = run;
    (void)atexit(save_at_exit);
#ifdef _WIN32
    (void)signal(SIGINT, interrupt);
    (void)signal(SIGTERM, interrupt);
#else
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
        sigaction(numbers[i], &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESTART},
                  NULL);
    }
#endif
}

void session_tell(session *run, const char *message) {
    (void)snprintf(run->message, sizeof run->message, "%s", message);
    run->message_until = seconds_now() + MESSAGE_SECONDS;
}

// For what the game can go on without, such as one chunk or one save. It may recur every frame.
static void tell_failure(session *run, karst_result result) {
    if (result != KARST_OK) {
        if (seconds_now() >= run->message_until) {
            session_tell(run, karst_last_error());
        }
        if (strncmp(run->last_failure, karst_last_error(), MESSAGE_SIZE - 1) != 0) {
            note("%s", karst_last_error());
            (void)snprintf(run->last_failure, MESSAGE_SIZE, "%s", karst_last_error());
        }
    }
}

// Scenes ------------------------------------------------------------------------------------------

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
    tell_failure(run, view_prepare(&run->view, &(karst_camera){.eye = run->last_eye}));
    if (run->screen.window) {
        char title[64];
        (void)snprintf(title, sizeof title, "Karst: %s", show->name);
        SDL_SetWindowTitle(run->screen.window, title);
    }
    return STATUS_OK;
}

static status open_scene(session *run, const stage_plan *plan) {
    STEP(stage_open(&run->set, plan, &run->tape));
    return show_scene(run);
}

static void close_scene(session *run) {
    sounds_close(&run->sounds);
    view_close(&run->view);
    stage_close(&run->set);
}

status session_change_stage(session *run, const stage *next) {
    const game *play = &run->set.play;
    karst_prefab *held = play->player.kit == KIT_STAMP ? karst_prefab_retain(play->prefab) : NULL;
    close_scene(run);
    run->set = *next;
    tell_failure(run, held ? stage_hold(&run->set, held) : KARST_OK);
    karst_prefab_release(held);
    return show_scene(run);
}

status session_keep(session *run, char *news) {
    if (run->set.file || !has_edits(&run->set)) {
        return stage_save(&run->set);
    }
    file_name name = name_file(run, "karst");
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

static void tell_saved(session *run, const char *path) {
    char message[MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "Saved %s", path);
    session_tell(run, message);
}

status session_save(session *run) {
    if (!game_owns_world(&run->set.play, "save")) {
        return STATUS_OK;
    }
    file_name name = name_file(run, "karst");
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
        close_scene(run);
        STEP(open_scene(run, first));
    }
    tell_saved(run, run->set.file ? run->set.file : name.text);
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

// Frames ------------------------------------------------------------------------------------------

static void take_screenshot(session *run, const karst_frame_desc *frame) {
    file_name name = name_file(run, "png");
    karst_result result = view_photograph(&run->view, *frame, name.text);
    if (result == KARST_OK) {
        tell_saved(run, name.text);
    } else {
        session_tell(run, karst_last_error());
    }
    run->wants_screenshot = false;
}

// A window paces itself. Offscreen the loop keeps the tick's rate, unless frames are counted out.
static void pace(const session *run, double started) {
    bool is_free = run->screen.window || run->settings.frames > 0;
    double period_ms = run->screen.is_hidden ? HIDDEN_FRAME_MS : (is_free ? 0 : 1e3 / TICK_RATE);
    double rest_ms = period_ms - (seconds_now() - started) * 1e3;
    if (rest_ms >= 1) {
        SDL_Delay((Uint32)rest_ms);
    }
}

// `seconds` is the time since the frame before, and receives this one's.
static status play_frame(session *run, double *seconds) {
    STEP(session_listen(run));
    double started = seconds_now();
    session_advance(run, *seconds);
    karst_op brush;
    karst_frame_desc frame = session_frame(run, &brush);
    frame.seconds = (float)*seconds;
    uint64_t durable;
    tell_failure(run, view_stream(&run->view, &frame));
    tell_failure(run, karst_world_durable(run->set.play.world, &durable));
    double game_ms = (seconds_now() - started) * 1e3;

    STEP(view_draw(&run->view, frame));
    if (run->frames == 0) {
        run->first_frame_ms = (seconds_now() - run->device_ready) * 1e3;
    }
    pace(run, started);
    *seconds = seconds_now() - started;
    if (!run->screen.is_hidden) {
        view_measure(&run->view, *seconds * 1e3, game_ms);
    }
    if (run->wants_screenshot && !run->screen.is_hidden) {
        take_screenshot(run, &frame);
    }
    run->frames++;
    return run->trace ? trace_frame(run) : STATUS_OK;
}

static bool has_ended(const session *run) {
    if (run->is_over || is_interrupted) {
        return true;
    }
    if (run->settings.frames > 0) {
        return run->frames == run->settings.frames;
    }
    return is_unattended(&run->settings) && run->frames > 0 && run->ticks == run->tape.count;
}

// The picture waits for all that is in range, so that nothing is missing from it.
static status take_last_picture(session *run) {
    karst_op brush;
    karst_frame_desc frame = session_frame(run, &brush);
    karst_progress progress = progress_bar("loading");
    tell_failure(run, view_stream(&run->view, &frame));
    if (!is_interrupted) {
        tell_failure(run, karst_world_load_wanted(run->view.world, &progress));
    }
    run->screen.is_hidden = false;
    frame = session_frame(run, &brush);
    return check(view_photograph(&run->view, frame, run->settings.screenshot));
}

// The start and the end ---------------------------------------------------------------------------

static status choose_display(session *run) {
    settings *asked = &run->settings;
    run->screen.size = asked->size;
    if (!asked->offscreen && display_connect()) {
        return display_open(&run->screen);
    }
    if (!is_unattended(asked) && asked->frames == 0 && !asked->screenshot) {
        return FAILED("there is no display%s%s. Without one, give --autopilot, --script, "
                      "--replay, --frames or --screenshot",
                      asked->offscreen ? "" : ": ", asked->offscreen ? "" : SDL_GetError());
    }
    if (!is_unattended(asked) && asked->frames == 0) {
        asked->frames = 1;
    }
    return STATUS_OK;
}

static status start(session *run) {
    const settings *asked = &run->settings;
    if (asked->script) {
        STEP(script_load(asked->script, &run->tape));
    }
    guard_exits(run);
    STEP(choose_display(run));
    sound_card_open(&run->card, &asked->sound, run->screen.window != NULL);
    if (asked->trace && !(run->trace = fopen(asked->trace, "w"))) {
        return FAILED("cannot write %s: %s", asked->trace, strerror(errno));
    }
    STEP(check(karst_overlay_create(NULL, &run->overlay)));
    STEP(open_scene(run, &asked->plan));
    run->first_scene = run->set.scene;
    STEP(asked->stamp ? session_hold(run, asked->stamp) : STATUS_OK);
    if (karst_renderer_is_software(run->view.renderer)) {
        note("rendering in software, which is far slower than a GPU, so with fewer pixels");
    }
    if (run->screen.window && !is_unattended(asked)) {
        run->input.has_pointer = SDL_SetRelativeMouseMode(SDL_TRUE) == 0;
    }
    return asked->autopilot
               ? script_parse(run->first_scene->name, run->first_scene->autopilot, &run->tape)
               : STATUS_OK;
}

static status play(session *run) {
    STEP(start(run));
    double seconds = 0;
    while (!has_ended(run)) {
        STEP(play_frame(run, &seconds));
    }
    company_settle(run->set.party, &run->set.play);
    return STATUS_OK;
}

static status conclude(session *run) {
    if (run->settings.screenshot) {
        STEP(take_last_picture(run));
    }
    print_figures(run);
    if (run->set.replay && run->ticks < run->tape.count) {
        return FAILED("the replay was stopped before its end");
    }
    if (run->set.replay && !playthrough_matches(&run->set.record, &run->set.play)) {
        return FAILED("%s: the replay does not end where the play-through did",
                      run->settings.plan.replay);
    }
    return STATUS_OK;
}

status session_run(session *run) {
    status played = play(run);
    status saved = save_at_end(run, played != STATUS_OK);
    if (saved == STATUS_OK && run->set.file && run->frames > 0) {
        note("saved %s", run->set.file);
    }
    open_session = NULL;
    status concluded = played == STATUS_OK ? conclude(run) : played;
    // A file that nothing was played in would only stand in the way of the next try.
    const char *unused_file = run->set.file && run->frames + run->ticks == 0 && played != STATUS_OK
                                  ? run->settings.plan.save
                                  : NULL;
    close_scene(run);
    if (unused_file) {
        (void)remove(unused_file);
    }
    karst_overlay_destroy(run->overlay);
    tape_release(&run->tape);
    free(run->dropped);
    if (run->trace) {
        (void)fclose(run->trace); // Each line has been flushed and checked.
    }
    status recorded = sound_card_close(&run->card);
    concluded = concluded == STATUS_OK ? recorded : concluded;
    display_close(&run->screen);
    return saved != STATUS_OK ? saved : concluded;
}
