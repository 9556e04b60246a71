// Linked around two of the sandbox's calls, to do what only the process itself can. It obeys lines
// on the standard input:
//
//     plug, unplug         An SDL virtual gamepad.
//     axis NAME VALUE      By SDL's names, such as "lefty" and "a".
//     button NAME VALUE
//     lose device COUNT    That many frames fail as on a lost device.
//     drop FILE            As if it had been dropped on the window.
#include <karst/render.h>

#include <SDL.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int real_poll(SDL_Event *event) __asm__("__real_SDL_PollEvent");
int rigged_poll(SDL_Event *event) __asm__("__wrap_SDL_PollEvent");
karst_result real_render(karst_renderer *renderer,
                         const karst_frame_desc *desc) __asm__("__real_karst_render");
karst_result rigged_render(karst_renderer *renderer,
                           const karst_frame_desc *desc) __asm__("__wrap_karst_render");

static int pad_index;
static long losses;

static void obey(const char *line) {
    char verb[16] = "", name[32] = "", number[16] = "0";
    (void)sscanf(line, "%15s %31s %15s", verb, name, number);
    long value = strtol(number, NULL, 10);
    if (strcmp(verb, "plug") == 0) {
        pad_index =
            SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                      SDL_CONTROLLER_BUTTON_MAX, 0);
    } else if (strcmp(verb, "unplug") == 0) {
        SDL_JoystickDetachVirtual(pad_index);
    } else if (strcmp(verb, "drop") == 0) {
        static SDL_Event dropped; // Whoever polls it frees the name.
        dropped = (SDL_Event){.drop = {.type = SDL_DROPFILE, .file = SDL_strdup(name)}};
        SDL_PushEvent(&dropped);
    } else if (strcmp(verb, "lose") == 0) {
        losses = value;
    } else {
        // NULL, and so without effect, unless the sandbox has opened it.
        SDL_Joystick *pad = SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(pad_index));
        if (strcmp(verb, "axis") == 0) {
            SDL_JoystickSetVirtualAxis(pad, SDL_GameControllerGetAxisFromString(name),
                                       (Sint16)value);
        } else {
            SDL_JoystickSetVirtualButton(pad, SDL_GameControllerGetButtonFromString(name),
                                         (Uint8)value);
        }
    }
}

// A line a frame, since SDL would merge two changes of one button.
int rigged_poll(SDL_Event *event) {
    static bool is_unbuffered;
    if (!is_unbuffered) {
        is_unbuffered = setvbuf(stdin, NULL, _IONBF, 0) == 0;
    }
    int has_event = real_poll(event);
    char line[64];
    if (!has_event && poll(&(struct pollfd){.events = POLLIN}, 1, 0) > 0 &&
        fgets(line, sizeof line, stdin)) {
        obey(line);
    }
    return has_event;
}

karst_result rigged_render(karst_renderer *renderer, const karst_frame_desc *desc) {
    if (losses > 0) {
        losses--;
        return karst_plug_in_error(KARST_ERROR_DEVICE, "the GPU was lost");
    }
    return real_render(renderer, desc);
}
