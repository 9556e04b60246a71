// A match: a world, its logic, and what the last tick said.
#ifndef KARST_TESTS_LOGIC_MATCH_H
#define KARST_TESTS_LOGIC_MATCH_H

#include "support/worlds.h"

#include <karst/logic.h>

enum { MAX_EVENTS = 4096 };

typedef struct match {
    karst_world *world; // The caller's.
    karst_logic *logic;
    uint64_t now, inputs;
    karst_logic_event events[MAX_EVENTS];
    size_t count;
} match;

static inline match *match_open(karst_world *world, karst_logic_desc desc) {
    match *game = calloc(1, sizeof *game);
    assert_non_null(game);
    game->world = world;
    assert_ok(karst_logic_create(world, &desc, &game->logic));
    return game;
}

// Destroys the world too.
static inline void match_close(match *game) {
    karst_logic_destroy(game->logic);
    karst_world_destroy(game->world);
    free(game);
}

static inline karst_logic_desc natively(const karst_guest *guest) {
    karst_logic_desc desc = karst_logic_defaults();
    desc.guest = guest;
    return desc;
}

static inline karst_logic_desc from_file(const char *path) {
    karst_logic_desc desc = karst_logic_defaults();
    desc.path = path;
    return desc;
}

static inline karst_world *unloaded(const karst_generator *generator) {
    return make_world(generator, around_zero(0));
}

// Inputs are numbered from 1.
static inline void match_push(match *game, karst_guest_input_kind kind, uint32_t player,
                              const karst_op *op, const char *text) {
    karst_logic_input input = {.size = sizeof input,
                               .kind = kind,
                               .player = player,
                               .id = ++game->inputs,
                               .op = op,
                               .bytes = text,
                               .byte_count = strlen(text)};
    assert_ok(karst_logic_push(game->logic, &input));
}

static inline void match_request(match *game, uint32_t player, karst_op op) {
    match_push(game, KARST_GUEST_REQUEST, player, &op, "");
}

static inline void match_tick(match *game) {
    assert_ok(karst_world_set_tick(game->world, ++game->now));
    assert_ok(karst_logic_tick(game->logic, game->now));
    game->count = 0;
    const karst_logic_event *event;
    for (size_t n = 0; (event = karst_logic_event_at(game->logic, n)); n++) {
        assert_true(game->count < MAX_EVENTS);
        game->events[game->count++] = *event;
    }
}

// The last tick's events of a kind whose text holds some words.
static inline size_t match_count(const match *game, karst_logic_event_kind kind,
                                 const char *words) {
    size_t count = 0;
    for (size_t i = 0; i < game->count; i++) {
        count += game->events[i].kind == kind && strstr(game->events[i].text, words);
    }
    return count;
}

static inline karst_op dig_at(int32_t x) {
    return karst_carve_sphere(karst_voxel_centre(x, 0, 0), KARST_VOXELS(2));
}

#endif
