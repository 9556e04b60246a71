// Where the sandbox's sound goes, and where a microphone's comes from: SDL's devices, or a WAV
// file.
#ifndef KARST_SANDBOX_SOUND_CARD_H
#define KARST_SANDBOX_SOUND_CARD_H

#include "common/program.h"

#include <karst/audio.h>

#include <SDL.h>

enum { SOUND_RATE = 48000 };

typedef struct sound_options {
    bool is_mute, has_microphone, has_speakers;
    const char *head, *recording; // Paths, or NULL.
} sound_options;

// Zero it to start. Close it whether or not it has opened.
typedef struct sound_card {
    const sound_options *options;
    SDL_AudioDeviceID output, input; // 0 for none.
    karst_mixer *mixer;              // That the output plays, or NULL.
    karst_sound *speech;             // That the input feeds, or NULL.
    float *pairs;                    // Of the recording.
    size_t frames, capacity;
} sound_card;

// A device that is missing only gets a note.
void sound_card_open(sound_card *card, const sound_options *options, bool has_window);

static inline bool sound_card_is_on(const sound_card *card) {
    return card->output != 0 || (card->options && card->options->recording);
}

// Once this returns, the devices no longer use the mixer and the stream that they had.
void sound_card_connect(sound_card *card, karst_mixer *mixer, karst_sound *speech);

// Adds to the recording, until that is half an hour long.
void sound_card_record(sound_card *card, size_t frames);

// Writes the recording.
status sound_card_close(sound_card *card);

#endif
