// What the player hears: steps, tools, what falls, a scene's knocks, and their own voice's echo. It
// only watches the game, which is the same with or without it.
#ifndef KARST_SANDBOX_SOUNDS_H
#define KARST_SANDBOX_SOUNDS_H

#include "sandbox/game.h"
#include "sandbox/scene.h"
#include "sandbox/sound_card.h"
#include "sandbox/synthesis.h"

enum { TAKES = 3 };

// Zero it to start. While the card is off, every call does nothing.
typedef struct sounds {
    sound_card *card;
    const scene *scene;
    karst_mixer *mixer;
    karst_sound *effects[EFFECT_COUNT][TAKES];
    karst_sound *speech;
    uint32_t random;
    uint64_t ticks;
    uint64_t next_tick[EFFECT_COUNT]; // Before which an effect is not played again.
    uint64_t edit;                    // The last edit that was heard.
    karst_point feet;
    float stride; // Metres since the last step.
    uint32_t falling;
} sounds;

// Close it whether or not this works, and before its world.
status sounds_open(sounds *self, sound_card *card, const scene *show, const game *play);
void sounds_close(sounds *self);

// Plays what the last tick did.
void sounds_tick(sounds *self, const game *play);

// Moves the listener to the player's eye, once a frame.
void sounds_follow(sounds *self, const game *play);

#endif
