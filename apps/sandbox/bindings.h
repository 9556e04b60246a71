// What each key and button does. The controls, the help and the menu all read this one table.
#ifndef KARST_SANDBOX_BINDINGS_H
#define KARST_SANDBOX_BINDINGS_H

#include "sandbox/command.h"

#include <SDL.h>

// What lasts while a key is down.
enum {
    HOLD_FORWARD = 1 << 0,
    HOLD_BACK = 1 << 1,
    HOLD_LEFT = 1 << 2,
    HOLD_RIGHT = 1 << 3,
    HOLD_UP = 1 << 4,
    HOLD_DOWN = 1 << 5,
    HOLD_RUN = 1 << 6,
    HOLD_DIG = 1 << 7,
    HOLD_FILL = 1 << 8,
    HOLD_PAINT = 1 << 9,
    HOLD_TOOLS = HOLD_DIG | HOLD_FILL | HOLD_PAINT,
};

// What is asked of the program and not of the game, and so is no part of a play-through.
typedef enum request {
    REQUEST_NONE,
    REQUEST_MENU,
    REQUEST_PREVIOUS,
    REQUEST_NEXT,
    REQUEST_CHOOSE,
    REQUEST_HELP,
    REQUEST_HUD,
    REQUEST_SAVE,
    REQUEST_SCREENSHOT,
    REQUEST_FULL_SCREEN,
    REQUEST_CAPTURE,
    REQUEST_LEAVE,
    REQUEST_QUIT,
    REQUEST_KNOBS,
    REQUEST_TURN_KNOB, // Plus a knob_id.
} request;

// A key by its place, a mouse button or a gamepad button, in one range of numbers. 0 is none.
#define KEY(name) SDL_SCANCODE_##name
#define MOUSE(name) (FIRST_MOUSE_BUTTON + SDL_BUTTON_##name)
#define PAD(name) (FIRST_PAD_BUTTON + SDL_CONTROLLER_BUTTON_##name)

enum {
    WHEEL_UP = SDL_NUM_SCANCODES,
    WHEEL_DOWN,
    FIRST_MOUSE_BUTTON,
    LEFT_TRIGGER = FIRST_MOUSE_BUTTON + UINT8_MAX + 1,
    RIGHT_TRIGGER,
    FIRST_PAD_BUTTON,
};

// A binding has one of `hold`, `action` and `request`, unless it is only a line of the help.
typedef struct binding {
    // The help's three columns. With no `pad`, a gamepad reaches it through the menu.
    const char *help, *keys, *pad;
    int buttons[4];
    uint32_t hold;
    action action;
    request request;
    request in_menu; // What it does instead while the menu is open.
} binding;

extern const binding bindings[];
extern const size_t binding_count;

// NULL if the button does nothing.
const binding *find_binding(int button);

#endif
