// Turning the lines of an input script into commands.
#include "sandbox/script.h"

#include "common/arguments.h"

#include <karst/format.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ACTIONS = 64,                    // On one line.
    MAX_DEGREES = 36000,                 // Likewise.
    MAX_TURN_A_TICK = FULL_TURN / 4 + 1, // A line that turns faster takes longer.
};

static const struct {
    const char *word;
    command effect;
} words[] = {
    {"forward", {.forward = FULL_PUSH}},
    {"back", {.forward = -FULL_PUSH}},
    {"right", {.right = FULL_PUSH}},
    {"left", {.right = -FULL_PUSH}},
    {"up", {.up = FULL_PUSH}},
    {"jump", {.up = FULL_PUSH}},
    {"down", {.up = -FULL_PUSH}},
    {"run", {.runs = true}},
    {"dig", {.tool = TOOL_DIG}},
    {"fill", {.tool = TOOL_FILL}},
    {"paint", {.tool = TOOL_PAINT}},
    {"smoothen", {.tool = TOOL_SMOOTHEN}},
    {"flatten", {.tool = TOOL_FLATTEN}},
    {"pick", {.action = ACTION_PICK}},
    {"shape", {.action = ACTION_SHAPE}},
    {"grow", {.action = ACTION_GROW}},
    {"shrink", {.action = ACTION_SHRINK}},
    {"undo", {.action = ACTION_UNDO}},
    {"redo", {.action = ACTION_REDO}},
    {"fly", {.action = ACTION_FLY}},
    {"lamp", {.action = ACTION_LAMP}},
    {"home", {.action = ACTION_HOME}},
    {"kit", {.action = ACTION_KIT}},
    {"copy", {.action = ACTION_COPY}},
    {"stamp", {.action = ACTION_STAMP}},
    {"spin", {.action = ACTION_SPIN}},
    {"tip", {.action = ACTION_TIP}},
    {"air", {.action = ACTION_AIR}},
};

typedef struct parser {
    const char *name;
    tape *commands;
    status outcome;
    uint32_t number; // Of the line.
    char *rest;
} parser;

typedef struct line {
    int64_t ticks, turn, tilt;
    command held;
    uint8_t actions[MAX_ACTIONS]; // One a tick, from the line's first.
    int64_t action_count;
} line;

#define REFUSE(state, format, ...)                                                                 \
    FAILED("%s:%u: " format, (state)->name, (state)->number, __VA_ARGS__)

// Empty at the end of the line.
static const char *take_word(parser *state) {
    char *word = state->rest + strspn(state->rest, " ");
    state->rest = word + strcspn(word, " ");
    if (*state->rest != '\0') {
        *state->rest++ = '\0';
    }
    return word;
}

// `what` names the number in messages.
static status read_number(const parser *state, const char *word, const char *what, int64_t least,
                          int64_t most, karst_fixed *value) {
    if (*word == '\0') {
        return REFUSE(state, "%s is missing", what);
    }
    karst_result result = karst_parse_fixed(word, strlen(word), value);
    if (result == KARST_ERROR_FORMAT) {
        return REFUSE(state, "%s: %s", what, karst_last_error());
    }
    if (result != KARST_OK || *value < least * KARST_FIXED_ONE || *value > most * KARST_FIXED_ONE) {
        return REFUSE(state, "%s is %.40s; it must be from %d to %d", what, word, (int)least,
                      (int)most);
    }
    return STATUS_OK;
}

static status take_angle(parser *state, int64_t *angle) {
    karst_fixed degrees = 0;
    STEP(read_number(state, take_word(state), "the angle", -MAX_DEGREES, MAX_DEGREES, &degrees));
    *angle += degrees * FULL_TURN / (360 * KARST_FIXED_ONE);
    return STATUS_OK;
}

static status add_action(const parser *state, line *parsed, int64_t what) {
    if (parsed->action_count == MAX_ACTIONS) {
        return REFUSE(state, "the line is past the limit of %d actions", MAX_ACTIONS);
    }
    parsed->actions[parsed->action_count++] = (uint8_t)what;
    return STATUS_OK;
}

static status take_slot(parser *state, line *parsed) {
    const char *word = take_word(state);
    uint64_t slot = 0;
    if (!parse_digits(word, strlen(word), &slot) || slot < 1 || slot > MATERIAL_SLOTS) {
        return REFUSE(state, "`material` needs a whole number from 1 to %d", MATERIAL_SLOTS);
    }
    return add_action(state, parsed, ACTION_FIRST_SLOT + (int64_t)slot - 1);
}

static status add_effect(const parser *state, line *parsed, const char *word, command effect) {
    command *held = &parsed->held;
    if ((held->right && effect.right) || (held->up && effect.up) ||
        (held->forward && effect.forward) || (held->tool && effect.tool)) {
        return REFUSE(state, "'%s' clashes with an earlier word of the line", word);
    }
    *held = (command){.right = (int8_t)(held->right + effect.right),
                      .up = (int8_t)(held->up + effect.up),
                      .forward = (int8_t)(held->forward + effect.forward),
                      .runs = held->runs | effect.runs,
                      .tool = held->tool | effect.tool};
    return effect.action ? add_action(state, parsed, effect.action) : STATUS_OK;
}

static status parse_word(parser *state, line *parsed, const char *word) {
    if (same_word(word, "turn") || same_word(word, "tilt")) {
        return take_angle(state, same_word(word, "turn") ? &parsed->turn : &parsed->tilt);
    }
    if (same_word(word, "material")) {
        return take_slot(state, parsed);
    }
    for (size_t i = 0; i < LENGTH_OF(words); i++) {
        if (same_word(word, words[i].word)) {
            return add_effect(state, parsed, word, words[i].effect);
        }
    }
    char known[512] = "turn, tilt, material";
    for (size_t i = 0; i < LENGTH_OF(words); i++) {
        size_t used = strlen(known);
        (void)snprintf(known + used, sizeof known - used, ", %s", words[i].word);
    }
    return REFUSE(state, "unknown word '%.40s'; the words are %s", word, known);
}

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int16_t share_of(int64_t angle, int64_t tick, int64_t ticks) {
    return (int16_t)(angle / ticks + (tick < llabs(angle % ticks) ? (angle < 0 ? -1 : 1) : 0));
}

static status emit(const parser *state, const line *parsed) {
    int64_t turning = larger(llabs(parsed->turn), llabs(parsed->tilt)) / MAX_TURN_A_TICK + 1;
    int64_t ticks = larger(parsed->ticks, larger(parsed->action_count, turning));
    if ((int64_t)state->commands->count + ticks > MAX_TICKS) {
        return REFUSE(state, "the script is past the limit of %d ticks", MAX_TICKS);
    }
    command *commands = tape_extend(state->commands, (size_t)ticks);
    for (int64_t i = 0; i < ticks; i++) {
        commands[i] = parsed->held;
        commands[i].turn = share_of(parsed->turn, i, ticks);
        commands[i].tilt = share_of(parsed->tilt, i, ticks);
        commands[i].action = i < parsed->action_count ? parsed->actions[i] : ACTION_NONE;
    }
    return STATUS_OK;
}

static status parse_line(parser *state) {
    state->rest[strcspn(state->rest, "#")] = '\0';
    const char *word = take_word(state);
    if (*word == '\0') {
        return STATUS_OK;
    }
    karst_fixed seconds = 0;
    STEP(read_number(state, word, "the time in seconds", 0, MAX_TICKS / TICK_RATE, &seconds));
    line parsed = {.ticks = (seconds * TICK_RATE + KARST_FIXED_ONE / 2) / KARST_FIXED_ONE};
    for (word = take_word(state); *word != '\0'; word = take_word(state)) {
        STEP(parse_word(state, &parsed, word));
    }
    return emit(state, &parsed);
}

static bool visit_line(void *user, char *text, uint32_t number) {
    parser *state = user;
    state->rest = text;
    state->number = number;
    state->outcome = parse_line(state);
    return state->outcome == STATUS_OK;
}

status script_load(const char *path, tape *commands) {
    bool piped = strcmp(path, "-") == 0;
    parser state = {.name = piped ? "standard input" : path, .commands = commands};
    STEP(check(karst_read_lines(piped ? NULL : path, NULL, visit_line, &state)));
    return state.outcome;
}

status script_parse(const char *name, const char *const *lines, tape *commands) {
    parser state = {.name = name, .commands = commands};
    for (uint32_t i = 0; lines[i] && state.outcome == STATUS_OK; i++) {
        char text[128];
        (void)snprintf(text, sizeof text, "%s", lines[i]);
        visit_line(&state, text, i + 1);
    }
    return state.outcome;
}
