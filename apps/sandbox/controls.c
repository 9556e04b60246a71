// From events to presses, and from presses to commands.
#include "sandbox/controls.h"

#include <math.h>
#include <string.h>

#define TURN_PER_COUNT (FULL_TURN * 0.12F / 360)  // Of the mouse.
#define TURN_PER_SECOND (FULL_TURN * 220.F / 360) // Of a stick at its rim.
#define DEAD_ZONE 0.25F                           // Worn sticks rest this far from the middle.
#define TRIGGER_DOWN 0.4F
#define TRIGGER_UP 0.25F // Lower, so that a trembling finger draws one stroke.

// A full queue drops the press. What is held is still right once the queue has drained.
static void enqueue(controls *input, action what) {
    if (input->queued < QUEUED_PRESSES) {
        input->queue[input->queued++] =
            (press){input->swing, input->held_keys | input->held_pad, what};
        input->swing = (swing){0};
    }
}

request controls_trigger(controls *input, const binding *bound) {
    if (bound->action != ACTION_NONE) {
        enqueue(input, bound->action);
    }
    return bound->request;
}

static request handle_button(controls *input, int button, bool is_down) {
    const binding *bound = find_binding(button);
    if (!bound) {
        return REQUEST_NONE;
    }
    if (input->in_menu && is_down) {
        return bound->in_menu != REQUEST_NONE ? bound->in_menu : bound->request;
    }
    // A gamepad has no button left for it.
    if (is_down && button == PAD(RIGHTSTICK) && input->held_pad & HOLD_RUN) {
        enqueue(input, ACTION_KIT);
        return REQUEST_NONE;
    }
    uint32_t *held = button >= LEFT_TRIGGER ? &input->held_pad : &input->held_keys;
    uint32_t now = is_down ? *held | bound->hold : *held & ~bound->hold;
    if (now != *held) {
        *held = now;
        enqueue(input, ACTION_NONE);
    }
    return is_down ? controls_trigger(input, bound) : REQUEST_NONE;
}

// Chords go by the letter on the key, as in every other program.
static request handle_chord(controls *input, const SDL_Keysym *key) {
    if (key->sym == SDLK_z || key->sym == SDLK_y) {
        enqueue(input, key->sym == SDLK_y || key->mod & KMOD_SHIFT ? ACTION_REDO : ACTION_UNDO);
    }
    if (key->sym == SDLK_s) {
        return REQUEST_SAVE;
    }
    return key->sym == SDLK_q ? REQUEST_QUIT : REQUEST_NONE;
}

static request handle_key(controls *input, const SDL_KeyboardEvent *event) {
    const SDL_Keysym *key = &event->keysym;
    bool is_down = event->state == SDL_PRESSED;
    if (event->repeat || (is_down && key->mod & KMOD_ALT)) {
        return REQUEST_NONE;
    }
    if (is_down && key->mod & (KMOD_CTRL | KMOD_GUI)) {
        return handle_chord(input, key);
    }
    if (is_down && key->scancode >= KEY(1) && key->scancode <= KEY(9)) {
        enqueue(input, (action)(ACTION_FIRST_SLOT + key->scancode - KEY(1)));
    }
    return handle_button(input, (int)key->scancode, is_down);
}

static request handle_click(controls *input, const SDL_MouseButtonEvent *event) {
    bool is_down = event->state == SDL_PRESSED;
    if (is_down && !input->has_pointer) {
        return REQUEST_CAPTURE;
    }
    return handle_button(input, FIRST_MOUSE_BUTTON + event->button, is_down);
}

static request handle_wheel(controls *input, float amount) {
    request asked = REQUEST_NONE;
    input->wheel += amount;
    float steps = truncf(input->wheel);
    input->wheel -= steps;
    for (int i = 0; i < (int)fminf(fabsf(steps), QUEUED_PRESSES); i++) {
        asked = handle_button(input, steps > 0 ? WHEEL_UP : WHEEL_DOWN, true);
    }
    return asked;
}

static request handle_axis(controls *input, const SDL_ControllerAxisEvent *event) {
    if (event->axis >= SDL_CONTROLLER_AXIS_MAX) {
        return REQUEST_NONE;
    }
    float value = (float)event->value / SDL_JOYSTICK_AXIS_MAX;
    float *axis = &input->axes[event->axis];
    if (event->axis < SDL_CONTROLLER_AXIS_TRIGGERLEFT) {
        *axis = value;
        return REQUEST_NONE;
    }
    // A trigger is a button, whose axis holds 0 or 1.
    bool was_down = *axis > 0;
    bool is_down = value > (was_down ? TRIGGER_UP : TRIGGER_DOWN);
    *axis = is_down ? 1 : 0;
    int button = LEFT_TRIGGER + event->axis - SDL_CONTROLLER_AXIS_TRIGGERLEFT;
    return is_down != was_down ? handle_button(input, button, is_down) : REQUEST_NONE;
}

static void unplug(controls *input, SDL_JoystickID pad) {
    SDL_GameControllerClose(SDL_GameControllerFromInstanceID(pad));
    memset(input->axes, 0, sizeof input->axes);
    input->held_pad = 0;
    enqueue(input, ACTION_NONE);
}

request controls_handle(controls *input, const SDL_Event *event) {
    switch (event->type) {
    case SDL_QUIT:
        return REQUEST_QUIT;
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        return handle_key(input, &event->key);
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        return handle_click(input, &event->button);
    case SDL_MOUSEWHEEL:
        return handle_wheel(input, event->wheel.preciseY);
    case SDL_MOUSEMOTION:
        if (input->has_pointer && !input->in_menu) {
            input->swing.turn += (float)event->motion.xrel * TURN_PER_COUNT;
            input->swing.tilt -= (float)event->motion.yrel * TURN_PER_COUNT;
        }
        return REQUEST_NONE;
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
        return handle_button(input, FIRST_PAD_BUTTON + event->cbutton.button,
                             event->cbutton.state == SDL_PRESSED);
    case SDL_CONTROLLERAXISMOTION:
        return handle_axis(input, &event->caxis);
    case SDL_CONTROLLERDEVICEADDED:
        SDL_GameControllerOpen(event->cdevice.which);
        return REQUEST_NONE;
    case SDL_CONTROLLERDEVICEREMOVED:
        unplug(input, event->cdevice.which);
        return REQUEST_NONE;
    default:
        return REQUEST_NONE;
    }
}

// A stick's push to the right and upwards: 0 within a round dead zone, and from there up to 1.
static SDL_FPoint read_stick(const controls *input, SDL_GameControllerAxis across) {
    float x = input->axes[across], y = -input->axes[across + 1];
    float length = hypotf(x, y);
    if (input->in_menu || length <= DEAD_ZONE) {
        return (SDL_FPoint){0, 0};
    }
    float scale = (fminf(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length;
    return (SDL_FPoint){x * scale, y * scale};
}

void controls_advance(controls *input, double seconds) {
    SDL_FPoint stick = read_stick(input, SDL_CONTROLLER_AXIS_RIGHTX);
    // The speed is the square of the push, for a fine aim near the middle.
    float amount = hypotf(stick.x, stick.y) * TURN_PER_SECOND * (float)seconds;
    input->swing.turn += stick.x * amount;
    input->swing.tilt += stick.y * amount;
}

static int16_t take_share(float *angle, uint64_t shares) {
    float share = fmaxf(fminf(truncf(*angle / (float)shares), INT16_MAX), INT16_MIN);
    *angle -= share;
    return (int16_t)share;
}

static void take_swing(command *order, swing *from, uint64_t shares) {
    order->turn = take_share(&from->turn, shares);
    order->tilt = take_share(&from->tilt, shares);
}

static void take_press(controls *input, command *order) {
    press *first = &input->queue[0];
    take_swing(order, &first->before, 1);
    bool has_turned = order->turn != 0 || order->tilt != 0;
    if (has_turned && input->held & HOLD_TOOLS) {
        return; // The stroke follows this turning before the press can end it.
    }
    input->held = first->held;
    order->action = (uint8_t)first->action;
    memmove(first, first + 1, --input->queued * sizeof *first);
}

static int8_t push(uint32_t held, uint32_t towards, uint32_t away, float stick) {
    int keys = (held & towards ? FULL_PUSH : 0) - (held & away ? FULL_PUSH : 0);
    return (int8_t)(keys != 0 ? keys : lroundf(stick * FULL_PUSH));
}

static tool tool_of(uint32_t held) {
    if (held & (HOLD_DIG | HOLD_FILL)) {
        return held & HOLD_DIG ? TOOL_DIG : TOOL_FILL;
    }
    return held & HOLD_PAINT ? TOOL_PAINT : TOOL_NONE;
}

command controls_next(controls *input, uint64_t ticks_left) {
    command order = {0};
    if (input->queued > 0) {
        take_press(input, &order);
    } else {
        take_swing(&order, &input->swing, ticks_left);
        input->held = input->held_keys | input->held_pad;
    }
    SDL_FPoint stick = read_stick(input, SDL_CONTROLLER_AXIS_LEFTX);
    order.right = push(input->held, HOLD_RIGHT, HOLD_LEFT, stick.x);
    order.forward = push(input->held, HOLD_FORWARD, HOLD_BACK, stick.y);
    order.up = push(input->held, HOLD_UP, HOLD_DOWN, 0);
    order.runs = (input->held & HOLD_RUN) != 0;
    order.tool = (uint8_t)tool_of(input->held);
    return order;
}

swing controls_pending(const controls *input) {
    swing sum = input->swing;
    for (size_t i = 0; i < input->queued; i++) {
        sum.turn += input->queue[i].before.turn;
        sum.tilt += input->queue[i].before.tilt;
    }
    return sum;
}
