// SDL's callbacks, and the recording that stands in for them.
#include "sandbox/sound_card.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_FRAMES = 512, LONGEST_RECORDING = 30 * 60 * SOUND_RATE };

static void SDLCALL play_block(void *user, Uint8 *bytes, int size) {
    const sound_card *card = user;
    if (card->mixer) {
        karst_mixer_render(card->mixer, (void *)bytes, (size_t)size / (2 * sizeof(float)));
    } else {
        memset(bytes, 0, (size_t)size);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): SDL has one type for both callbacks.
static void SDLCALL take_block(void *user, Uint8 *bytes, int size) {
    const sound_card *card = user;
    if (card->speech) {
        karst_sound_feed(card->speech, (const void *)bytes, (size_t)size / sizeof(float));
    }
}

static SDL_AudioDeviceID open_device(sound_card *card, bool is_input) {
    const SDL_AudioSpec wish = {.freq = SOUND_RATE,
                                .format = AUDIO_F32SYS,
                                .channels = is_input ? 1 : 2,
                                .samples = BLOCK_FRAMES,
                                .callback = is_input ? take_block : play_block,
                                .userdata = card};
    SDL_AudioDeviceID device = SDL_InitSubSystem(SDL_INIT_AUDIO) == 0
                                   ? SDL_OpenAudioDevice(NULL, is_input, &wish, NULL, 0)
                                   : 0;
    if (device != 0) {
        SDL_PauseAudioDevice(device, 0);
    } else {
        note("going on without %s: %s", is_input ? "a microphone" : "sound", SDL_GetError());
    }
    return device;
}

void sound_card_open(sound_card *card, const sound_options *options, bool has_window) {
    card->options = options;
    if (!options->is_mute && !options->recording && (has_window || options->has_microphone)) {
        card->output = open_device(card, false);
        card->input = card->output != 0 && options->has_microphone ? open_device(card, true) : 0;
    }
}

// SDL passes over a device of 0.
void sound_card_connect(sound_card *card, karst_mixer *mixer, karst_sound *speech) {
    SDL_LockAudioDevice(card->output);
    card->mixer = mixer;
    SDL_UnlockAudioDevice(card->output);
    SDL_LockAudioDevice(card->input);
    card->speech = speech;
    SDL_UnlockAudioDevice(card->input);
}

void sound_card_record(sound_card *card, size_t frames) {
    if (card->frames + frames > LONGEST_RECORDING) {
        return;
    }
    card->pairs = make_room(card->pairs, &card->capacity, card->frames + frames, 2 * sizeof(float));
    karst_mixer_render(card->mixer, card->pairs + 2 * card->frames, frames);
    card->frames += frames;
    if (card->frames + frames > LONGEST_RECORDING) {
        note("the recording ends here, at its limit of half an hour");
    }
}

status sound_card_close(sound_card *card) {
    SDL_CloseAudioDevice(card->input);
    SDL_CloseAudioDevice(card->output);
    status outcome = card->pairs ? check(karst_wav_save(card->options->recording, card->pairs,
                                                        card->frames, SOUND_RATE, KARST_WAV_PCM16))
                                 : STATUS_OK;
    free(card->pairs);
    *card = (sound_card){0};
    return outcome;
}
