// karst::audio: a mixer that renders voices as they sound in a world, for headphones or speakers.
//
// The game starts and moves voices, calls karst_mixer_update() once a frame, and calls
// karst_mixer_render() from its own audio callback. Any thread may call any function on a mixer,
// except that nothing may overlap karst_mixer_destroy(), and one thread at a time may render.
#ifndef KARST_AUDIO_H
#define KARST_AUDIO_H

#include <karst/acoustics.h>

#define KARST_MIN_SAMPLE_RATE 8000       // Of a sound or a mixer, in frames a second.
#define KARST_MAX_SAMPLE_RATE 384000     // Likewise.
#define KARST_MAX_SOUND_FRAMES (1 << 26) // Of one sound.
#define KARST_MAX_AMPLITUDE 16.0F        // Full scale is 1.
#define KARST_MAX_VOICES 1024            // Of one mixer.
#define KARST_MAX_GAIN 64.0F             // Of one voice.
#define KARST_MAX_PITCH 8.0F             // And at least its inverse.

// Sounds ------------------------------------------------------------------------------------------

// Samples of one channel: a clip, or a stream that is fed while it plays.
typedef struct karst_sound karst_sound;

// Each of these three gives the caller one reference. `allocator` may be NULL. Any thread.
KARST_API karst_result karst_sound_create(const float *samples, size_t frames, uint32_t rate,
                                          const karst_allocator *allocator, karst_sound **sound);

// Reads any file that libsndfile does, and takes the mean of its channels.
KARST_API karst_result karst_sound_load(const char *path, const karst_allocator *allocator,
                                        karst_sound **sound);

// A stream holds up to `capacity` frames that wait to be played, which is 1024 or more. One voice
// at a time plays it. That fades in over 256 frames, and out while fewer than 512 frames of the
// mixer's are waiting and more may come. It must hold more than that at the voice's pitch. After a
// stop it is KARST_ERROR_BUSY until 768 more frames are rendered.
KARST_API karst_result karst_sound_create_stream(size_t capacity, uint32_t rate,
                                                 const karst_allocator *allocator,
                                                 karst_sound **sound);

// Gives up a reference. Voices hold their own. NULL is allowed. Any thread.
KARST_API void karst_sound_release(karst_sound *sound);

// Adds to a stream as many frames as fit, and returns how many. A sample that is no number or past
// KARST_MAX_AMPLITUDE becomes silence. It neither waits nor allocates. One thread at a time.
KARST_API size_t karst_sound_feed(karst_sound *sound, const float *samples, size_t frames);

// Says that a stream is complete: its voice plays all that waits, and then runs out as a clip's
// does. The stream takes no more frames. It neither waits nor allocates, and does nothing to a
// clip. Call it from the thread that feeds.
KARST_API void karst_sound_end_stream(karst_sound *sound);

// In frames a second. Any thread.
KARST_API uint32_t karst_sound_rate(const karst_sound *sound);

// A clip's length, or a stream's capacity.
KARST_API size_t karst_sound_frames(const karst_sound *sound);

// The samples of a WAV file: 16-bit integers, or 32-bit floats.
typedef enum karst_wav_format { KARST_WAV_PCM16, KARST_WAV_FLOAT } karst_wav_format;

// Writes pairs of left and right samples as a WAV file, whole or not at all. Any thread.
KARST_API karst_result karst_wav_save(const char *path, const float *pairs, size_t frames,
                                      uint32_t rate, karst_wav_format format);

// The mixer ---------------------------------------------------------------------------------------

// Renders voices for one listener.
typedef struct karst_mixer karst_mixer;

// Headphones get a head, which gives direction. Speakers get a pan.
typedef enum karst_audio_output { KARST_HEADPHONES, KARST_SPEAKERS } karst_audio_output;

typedef struct karst_mixer_desc {
    uint32_t size;
    karst_world *world; // Optional. Without one there is only the direct path.
    float voxel_size;   // In metres, if there is no world. 0.1 by default.
    uint32_t rate;      // 48000 by default.
    karst_audio_output output;
    const char *head; // A SOFA file for headphones. By default, the KEMAR head of libmysofa.
    uint32_t voices;  // How many can sound at once. 64 by default.
    bool propagates;  // Sound takes time to arrive, and what moves changes pitch. Off by default.
    // karst_mixer_update() works out the acoustics itself, and not on one of the world's workers.
    // So the output follows from the calls alone.
    bool is_offline;
    const karst_allocator *allocator; // Optional. Copied.
} karst_mixer_desc;

KARST_API void karst_mixer_init(karst_mixer_desc *desc, size_t size);

static inline karst_mixer_desc karst_mixer_defaults(void) {
    karst_mixer_desc desc;
    karst_mixer_init(&desc, sizeof desc);
    return desc;
}

// The caller owns the mixer, and destroys it before the world. Destroying NULL is allowed. The
// listener starts at the origin, facing -z. Unless it is offline, making it labels the air of all
// loaded chunks, so that no sound has to wait for that.
KARST_API karst_result karst_mixer_create(const karst_mixer_desc *desc, karst_mixer **mixer);
KARST_API void karst_mixer_destroy(karst_mixer *mixer);

// Places the listener. The directions are of any length, and not parallel. `up` may be NULL for +y.
KARST_API karst_result karst_mixer_listen(karst_mixer *mixer, karst_point position,
                                          const float facing[3], const float up[3]);

// Hands all changes to the audio callback, and has a worker measure the acoustics again. A new
// voice starts once that is done. A failure tells of the last measurement; the mixer goes on
// without it.
KARST_API karst_result karst_mixer_update(karst_mixer *mixer);

// Writes any number of frames, as pairs of left and right samples within ±1. It never allocates,
// locks or reads the world.
KARST_API void karst_mixer_render(karst_mixer *mixer, float *pairs, size_t frames);

// The frames from a voice's start to its arrival at the nearer ear, without propagation.
KARST_API uint32_t karst_mixer_latency(const karst_mixer *mixer);

// Gives the chamber that was last measured. Its `size` must be set.
KARST_API karst_result karst_mixer_get_chamber(karst_mixer *mixer, karst_chamber *chamber);

// The levels of the echoes and the tail, in dB above the physical ones. Between a small chamber and
// a large one they follow the logarithm of the mean free path, and beyond those they stay.
typedef struct karst_balance {
    uint32_t size;
    float free_paths[2]; // In metres, rising. By default those of cubes of 4 and 100 m.
    float echoes[2], tail[2];
    // So that a direction is not masked: a voice's echoes are raised no higher than this above its
    // direct sound, in dB, and its tail is held down to it.
    float ceiling;
} karst_balance;

typedef enum karst_balance_preset {
    KARST_BALANCE_PHYSICAL, // What a mixer starts with.
    KARST_BALANCE_PLAY,
} karst_balance_preset;

KARST_API void karst_balance_init(karst_balance *balance, size_t size, karst_balance_preset preset);

static inline karst_balance karst_balance_defaults(karst_balance_preset preset) {
    karst_balance balance;
    karst_balance_init(&balance, sizeof balance, preset);
    return balance;
}

// Replaces the balance, which is copied.
KARST_API karst_result karst_mixer_set_balance(karst_mixer *mixer, const karst_balance *balance);

// Voices ------------------------------------------------------------------------------------------

// Never 0, and never used twice. Calls on a voice that has ended do nothing.
typedef uint64_t karst_voice;

typedef struct karst_voice_desc {
    uint32_t size;
    karst_sound *sound;
    karst_point position;
    float gain, pitch; // 1 by default.
    // The amplitude falls as (full_within / distance)^rolloff. 1 m and 1 by default.
    float full_within, rolloff;
    int32_t priority; // A higher one is the last to be stolen.
    bool loops;
    bool is_at_listener; // In place of `position`.
    bool is_indirect;    // Only its echoes and its tail are heard, as suits a microphone.
    uint8_t reserved[1];
} karst_voice_desc;

KARST_API void karst_voice_init(karst_voice_desc *desc, size_t size);

static inline karst_voice_desc karst_voice_defaults(karst_sound *sound, karst_point position) {
    karst_voice_desc desc;
    karst_voice_init(&desc, sizeof desc);
    desc.sound = sound;
    desc.position = position;
    return desc;
}

// Starts a voice. When all are in use, the quietest of the lowest priority fades out for it, unless
// that priority is higher than its own: KARST_ERROR_LIMIT. `voice` may be NULL.
KARST_API karst_result karst_mixer_play(karst_mixer *mixer, const karst_voice_desc *desc,
                                        karst_voice *voice);

// Changes all but its sound.
KARST_API karst_result karst_voice_change(karst_mixer *mixer, karst_voice voice,
                                          const karst_voice_desc *desc);

// Changes only its position.
KARST_API karst_result karst_voice_move(karst_mixer *mixer, karst_voice voice,
                                        karst_point position);

// Fades it out. Its echoes and its tail go on.
KARST_API void karst_voice_stop(karst_mixer *mixer, karst_voice voice);

// False once it has run out, been stopped or been stolen.
KARST_API bool karst_voice_is_playing(karst_mixer *mixer, karst_voice voice);

// Gives how a voice was last heard. Its `size` must be set. KARST_ERROR_NOT_FOUND if it has not
// been yet, or is over.
KARST_API karst_result karst_voice_get_hearing(karst_mixer *mixer, karst_voice voice,
                                               karst_hearing *hearing);

#endif
