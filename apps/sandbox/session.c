// The frame loop, and the start and the end around it.
#include "sandbox/session.h"

#include "common/signals.h"
#include "sandbox/figures.h"
#include "sandbox/script.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SECONDS = 4, HIDDEN_FRAME_MS = 50 };

static session *open_session;

// Xlib calls exit() when its server goes away.
static void save_at_exit(void) {
    if (open_session) {
        note("the display has gone");
        (void)session_save_at_end(open_session, true);
    }
}

void session_tell(session *run, const char *message) {
    (void)snprintf(run->message, sizeof run->message, "%s", message);
    run->message_until = seconds_now() + MESSAGE_SECONDS;
}

void session_tell_failure(session *run, karst_result result) {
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

void session_tell_saved(session *run, const char *path) {
    char message[MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "Saved %s", path);
    session_tell(run, message);
}

// Frames ------------------------------------------------------------------------------------------

static void take_screenshot(session *run, const karst_frame_desc *frame) {
    file_name name = session_name_file(run, "png");
    karst_result result = view_photograph(&run->view, *frame, name.text);
    if (result == KARST_OK) {
        session_tell_saved(run, name.text);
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
    session_tell_failure(run, view_stream(&run->view, &frame));
    session_tell_failure(run, karst_world_last_saved(run->set.play.world, &durable));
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
    if (run->is_over || is_told_to_stop()) {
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
    session_tell_failure(run, view_stream(&run->view, &frame));
    if (!is_told_to_stop()) {
        session_tell_failure(run, karst_world_load_wanted(run->view.world, &progress));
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
    open_session = run;
    (void)atexit(save_at_exit);
    catch_stop_signals();
    STEP(choose_display(run));
    sound_card_open(&run->card, &asked->sound, run->screen.window != NULL);
    if (asked->trace && !(run->trace = fopen(asked->trace, "w"))) {
        return FAILED("cannot write %s: %s", asked->trace, strerror(errno));
    }
    STEP(check(karst_overlay_create(NULL, &run->overlay)));
    STEP(session_open_scene(run, &asked->plan));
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
    status saved = session_save_at_end(run, played != STATUS_OK);
    if (saved == STATUS_OK && run->set.file && run->frames > 0) {
        note("saved %s", run->set.file);
    }
    open_session = NULL;
    status concluded = played == STATUS_OK ? conclude(run) : played;
    // A file that nothing was played in would only stand in the way of the next try.
    const char *unused_file = run->set.file && run->frames + run->ticks == 0 && played != STATUS_OK
                                  ? run->settings.plan.save
                                  : NULL;
    session_close_scene(run);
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
