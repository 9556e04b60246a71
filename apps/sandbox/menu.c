// The menu's rows, and the requests that events make of the program.
#include "sandbox/menu.h"

menu_entry menu_entry_at(const session *run, size_t row) {
    if (!find_scene(run->first_scene->name) && row-- == 0) {
        return (menu_entry){run->first_scene, NULL};
    }
    if (row < scene_count) {
        return (menu_entry){scenes[row], NULL};
    }
    row -= scene_count;
    for (size_t i = 0; i < binding_count; i++) {
        if (bindings[i].help && !bindings[i].pad && row-- == 0) {
            return (menu_entry){NULL, &bindings[i]};
        }
    }
    return (menu_entry){0};
}

size_t menu_length(const session *run) {
    if (run->shows_knobs) {
        return KNOB_COUNT;
    }
    size_t length = 0;
    while (menu_entry_at(run, length).scene || menu_entry_at(run, length).binding) {
        length++;
    }
    return length;
}

static void toggle_menu(session *run) {
    run->input.in_menu = !run->input.in_menu && !is_unattended(&run->settings);
    run->shows_help = run->shows_knobs = false;
    for (size_t row = 0; row < menu_length(run); row++) {
        if (menu_entry_at(run, row).scene == run->set.scene) {
            run->menu_row = row;
        }
    }
}

static void toggle_knobs(session *run) {
    run->shows_knobs = !(run->input.in_menu && run->shows_knobs) && !is_unattended(&run->settings);
    run->input.in_menu = run->shows_knobs;
    run->shows_help = false;
    run->menu_row = 0;
}

static void turn_knob(session *run, knob_id id) {
    choices *chosen = &run->settings.view.chosen;
    knob_turn(id, chosen);
    if (!run->input.in_menu) {
        char message[MESSAGE_SIZE];
        (void)snprintf(message, sizeof message, "%s: %s", knobs[id].name,
                       knobs[id].choices[chosen->of[id]]);
        session_tell(run, message);
    }
}

static void capture_pointer(session *run, bool captures) {
    captures = captures && !is_unattended(&run->settings);
    run->input.has_pointer = SDL_SetRelativeMouseMode(captures) == 0 && captures;
}

// Steps back out of one thing at a time.
static void leave(session *run) {
    if (run->shows_help || run->input.in_menu) {
        run->shows_help = false;
        run->input.in_menu = false;
    } else if (run->input.has_pointer) {
        capture_pointer(run, false);
    } else {
        session_quit(run);
    }
}

static status grant(session *run, request asked);

static status choose(session *run) {
    if (run->shows_knobs) {
        turn_knob(run, (knob_id)run->menu_row);
        return STATUS_OK;
    }
    menu_entry entry = menu_entry_at(run, run->menu_row);
    run->input.in_menu = false;
    if (entry.binding) {
        return grant(run, controls_trigger(&run->input, entry.binding));
    }
    return entry.scene != run->set.scene ? session_enter(run, entry.scene) : STATUS_OK;
}

static status grant(session *run, request asked) {
    switch (asked) {
    case REQUEST_NONE:
        break;
    case REQUEST_MENU:
        toggle_menu(run);
        break;
    case REQUEST_PREVIOUS:
        run->menu_row = (run->menu_row > 0 ? run->menu_row : menu_length(run)) - 1;
        break;
    case REQUEST_NEXT:
        run->menu_row = run->menu_row + 1 < menu_length(run) ? run->menu_row + 1 : 0;
        break;
    case REQUEST_CHOOSE:
        return choose(run);
    case REQUEST_HELP:
        run->shows_help = !run->shows_help;
        run->input.in_menu = false;
        break;
    case REQUEST_HUD:
        run->settings.hud = (run->settings.hud + 1) % HUD_LEVELS;
        break;
    case REQUEST_SAVE:
        return is_unattended(&run->settings) ? STATUS_OK : session_save(run);
    case REQUEST_SCREENSHOT:
        run->wants_screenshot = true;
        break;
    case REQUEST_FULL_SCREEN:
        display_toggle_full_screen(&run->screen);
        break;
    case REQUEST_CAPTURE:
        capture_pointer(run, true);
        break;
    case REQUEST_LEAVE:
        leave(run);
        break;
    case REQUEST_QUIT:
        session_quit(run);
        break;
    case REQUEST_KNOBS:
        toggle_knobs(run);
        break;
    default:
        turn_knob(run, (knob_id)(asked - REQUEST_TURN_KNOB));
    }
    return STATUS_OK;
}

status session_listen(session *run) {
    SDL_Event event;
    while (run->screen.window && SDL_PollEvent(&event)) {
        STEP(grant(run, controls_handle(&run->input, &event)));
        if (event.type == SDL_DROPFILE || event.type == SDL_DROPTEXT) {
            status outcome =
                event.type == SDL_DROPFILE ? session_drop(run, event.drop.file) : STATUS_OK;
            SDL_free(event.drop.file);
            STEP(outcome);
        } else if (event.type == SDL_CONTROLLERDEVICEADDED) {
            session_tell(run, "Gamepad connected. Its Back button shows the controls");
        }
    }
    display_follow(&run->screen);
    return STATUS_OK;
}
