// The keys and buttons, in the order of the help.
#include "sandbox/bindings.h"

#include "sandbox/knobs.h"

const binding bindings[] = {
    {"Look", "Mouse", "Right stick", .hold = 0},
    {"Move",
     "W A S D, arrows",
     "Left stick",
     {KEY(W), KEY(UP)},
     HOLD_FORWARD,
     .in_menu = REQUEST_PREVIOUS},
    {.buttons = {KEY(S), KEY(DOWN)}, HOLD_BACK, .in_menu = REQUEST_NEXT},
    {.buttons = {KEY(A), KEY(LEFT)}, HOLD_LEFT},
    {.buttons = {KEY(D), KEY(RIGHT)}, HOLD_RIGHT},
    {"Run",
     "Shift",
     "Press left stick",
     {KEY(LSHIFT), KEY(RSHIFT), PAD(LEFTSTICK)},
     .hold = HOLD_RUN},
    {"Jump, or fly up", "Space", "A", {KEY(SPACE), PAD(A)}, HOLD_UP, .in_menu = REQUEST_CHOOSE},
    {.buttons = {KEY(RETURN), KEY(KP_ENTER)}, .in_menu = REQUEST_CHOOSE},
    {"Fly down", "C", "B", {KEY(C), PAD(B)}, HOLD_DOWN, .in_menu = REQUEST_MENU},
    {"Walk or fly", "F", "Y", {KEY(F), PAD(Y)}, .action = ACTION_FLY},
    {"Dig",
     "Left button",
     "Right trigger",
     {MOUSE(LEFT), RIGHT_TRIGGER},
     HOLD_DIG,
     .in_menu = REQUEST_CHOOSE},
    {"Fill", "Right button", "Left trigger", {MOUSE(RIGHT), LEFT_TRIGGER}, .hold = HOLD_FILL},
    {"Paint", "Middle button, R", "X", {MOUSE(MIDDLE), KEY(R), PAD(X)}, .hold = HOLD_PAINT},
    {"Brush size",
     "Wheel, [ ]",
     "Up, down",
     {WHEEL_UP, KEY(RIGHTBRACKET), PAD(DPAD_UP)},
     .action = ACTION_GROW,
     .in_menu = REQUEST_PREVIOUS},
    {.buttons = {WHEEL_DOWN, KEY(LEFTBRACKET), PAD(DPAD_DOWN)},
     .action = ACTION_SHRINK,
     .in_menu = REQUEST_NEXT},
    {"Brush shape", "B", "Press right stick", {KEY(B), PAD(RIGHTSTICK)}, .action = ACTION_SHAPE},
    {"Next kit of tools", "M", "Hold left stick, press right", {KEY(M)}, .action = ACTION_KIT},
    {" Smoothen; flatten", "As dig; fill", "The same", .hold = 0},
    {" Copy; stamp; air", "Dig; fill; paint", "The same", .hold = 0},
    {" Spin; tip a stamp", "Material; shape", "The same", .hold = 0},
    {"Material",
     "1 to 9, Q E",
     "Left, right",
     {KEY(E), PAD(DPAD_RIGHT)},
     .action = ACTION_NEXT_SLOT},
    {.buttons = {KEY(Q), PAD(DPAD_LEFT)}, .action = ACTION_PREVIOUS_SLOT},
    {"Undo", "Z, Ctrl+Z", "Left bumper", {KEY(Z), PAD(LEFTSHOULDER)}, .action = ACTION_UNDO},
    {"Redo", "X, Ctrl+Y", "Right bumper", {KEY(X), PAD(RIGHTSHOULDER)}, .action = ACTION_REDO},
    {"Scenes and menu", "Tab", "Start", {KEY(TAB), PAD(START)}, .request = REQUEST_MENU},
    {"Help", "H, F1", "Back", {KEY(H), KEY(F1), PAD(BACK)}, .request = REQUEST_HELP},
    {"Take the material", "T", NULL, {KEY(T)}, .action = ACTION_PICK},
    {"Headlamp", "L", NULL, {KEY(L)}, .action = ACTION_LAMP},
    {"Picture and views", "P", NULL, {KEY(P)}, .request = REQUEST_KNOBS},
    {.buttons = {KEY(F4)}, .request = REQUEST_TURN_KNOB + KNOB_QUALITY},
    {.buttons = {KEY(K)}, .request = REQUEST_TURN_KNOB + KNOB_LOOK},
    {.buttons = {KEY(G)}, .request = REQUEST_TURN_KNOB + KNOB_LIGHTING},
    {.buttons = {KEY(V)}, .request = REQUEST_TURN_KNOB + KNOB_VIEWS},
    {.buttons = {KEY(O)}, .request = REQUEST_TURN_KNOB + KNOB_CUTAWAY},
    {"Back to the start", "Home", NULL, {KEY(HOME)}, .action = ACTION_HOME},
    {"Save to a file", "F5, Ctrl+S", NULL, {KEY(F5)}, .request = REQUEST_SAVE},
    {"Screenshot", "F2", NULL, {KEY(F2)}, .request = REQUEST_SCREENSHOT},
    {"More or less HUD", "F3", NULL, {KEY(F3)}, .request = REQUEST_HUD},
    {"Full screen", "F11", NULL, {KEY(F11)}, .request = REQUEST_FULL_SCREEN},
    {"Free the mouse", "Esc", "", {KEY(ESCAPE)}, .request = REQUEST_LEAVE},
    {"Quit", "Esc again, Ctrl+Q", NULL, .request = REQUEST_QUIT},
};

const size_t binding_count = LENGTH_OF(bindings);

const binding *find_binding(int button) {
    for (size_t i = 0; button != 0 && i < binding_count; i++) {
        for (size_t j = 0; j < LENGTH_OF(bindings[i].buttons); j++) {
            if (bindings[i].buttons[j] == button) {
                return &bindings[i];
            }
        }
    }
    return NULL;
}
