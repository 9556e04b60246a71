// Turns the events of keyboard, mouse and gamepads into one command a tick.
//
// Presses wait in a queue, each with the turning that came before it, and a tick takes one. So a
// click that is shorter than a frame still digs, where it was aimed and before the undo after it.
#ifndef KARST_SANDBOX_CONTROLS_H
#define KARST_SANDBOX_CONTROLS_H

#include "sandbox/bindings.h"

enum { QUEUED_PRESSES = 256 };

// In parts of a turn.
typedef struct swing {
    float turn, tilt;
} swing;

typedef struct press {
    swing before;
    uint32_t held; // HOLD_*, after it.
    action action;
} press;

// Zero it to start.
typedef struct controls {
    bool in_menu;     // Keys and buttons then steer the menu.
    bool has_pointer; // The mouse is captured, so it looks around and digs.

    uint32_t held_keys, held_pad; // HOLD_*.
    float axes[SDL_CONTROLLER_AXIS_MAX];
    float wheel; // The part of a step that has added up.
    swing swing; // Since the newest press.
    press queue[QUEUED_PRESSES];
    size_t queued;
    uint32_t held; // As of the last tick.
} controls;

// Takes in an event. Gamepads are opened and closed as they come and go.
request controls_handle(controls *input, const SDL_Event *event);

// Does what a binding's key would.
request controls_trigger(controls *input, const binding *bound);

// Lets the right stick look around for a frame.
void controls_advance(controls *input, double seconds);

// The next tick's command. The turning since the last press is shared by `ticks_left` ticks.
command controls_next(controls *input, uint64_t ticks_left);

// The turning that no tick has taken yet. The camera shows it at once.
swing controls_pending(const controls *input);

#endif
