// karst listen: a sound as it is heard at one place in a world from another.
#include "cli/commands.h"
#include "cli/response_plot.h"
#include "common/frustum.h"
#include "common/outputs.h"
#include "common/places.h"
#include "common/printing.h"
#include "common/source.h"

#include <karst/audio.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KNOCK 0.25F      // The impulse, which leaves the limiter room.
#define LIMITED 0.97F    // A peak that only the limiter gives.
#define ECHO_SECONDS 1.5 // By when the last first echo has come.

enum {
    FARTHEST_SOURCE = 4096, // In voxels along an axis.
    SURROUNDINGS = 192,     // Voxels that are loaded around the straight line, for a way round.
    LEAD_IN =
        8, // Frames of the mixer's own delay that are kept, as a filter starts before its onset.
    MOST_FRAMES = 1 << 27,
};

typedef struct recording {
    float *pairs;
    size_t frames;
} recording;

typedef struct sitting {
    source_options options;
    karst_point at, from;
    float yaw, pitch, gain;
    const char *sound_path, *output_path, *plot_path;
    karst_mixer_desc desc;
    uint32_t balance;
    bool has_rate, has_speakers, has_floats, json;

    source opened;
    karst_sound *sound;
    karst_chamber chamber;
    karst_hearing hearing;
    recording heard, response;
} sitting;

static status load_surroundings(sitting *run) {
    karst_acoustics *acoustics;
    STEP(check(karst_acoustics_create(run->opened.world, &acoustics)));
    karst_result result = karst_acoustics_load(acoustics, run->at);
    karst_acoustics_destroy(acoustics);
    STEP(check(result));
    const karst_point span = {run->from.x - run->at.x, run->from.y - run->at.y,
                              run->from.z - run->at.z};
    const karst_fixed farthest = KARST_VOXELS(FARTHEST_SOURCE);
    if (llabs(span.x) > farthest || llabs(span.y) > farthest || llabs(span.z) > farthest) {
        return FAILED("--from is past the limit of %d voxels from --at", FARTHEST_SOURCE);
    }
    const karst_box everywhere =
        around((karst_int3){0}, KARST_COORDINATE_LIMIT, KARST_COORDINATE_LIMIT);
    for (int64_t steps = FARTHEST_SOURCE / KARST_CHUNK_SIZE, step = 0; step <= steps; step++) {
        karst_point place = {run->at.x + span.x * step / steps, run->at.y + span.y * step / steps,
                             run->at.z + span.z * step / steps};
        karst_box near =
            clip_to(everywhere, around(karst_voxel_of(place), SURROUNDINGS, SURROUNDINGS));
        STEP(check(karst_world_load(run->opened.world, near, NULL)));
    }
    return STATUS_OK;
}

// Ends it where what is left is 90 dB below the peak, but not before `least` frames.
static void trim(recording *take, size_t least, float peak) {
    while (take->frames > least && fabsf(take->pairs[2 * take->frames - 1]) <= 3e-5F * peak &&
           fabsf(take->pairs[2 * take->frames - 2]) <= 3e-5F * peak) {
        take->frames--;
    }
}

static float peak_of(const recording *take) {
    float peak = 0;
    for (size_t i = 0; i < 2 * take->frames; i++) {
        peak = fmaxf(peak, fabsf(take->pairs[i]));
    }
    return peak;
}

static status start_voice(sitting *run, karst_mixer *mixer, karst_sound *sound) {
    float facing[3], up[3];
    facing_of(fmodf(run->yaw, 360), run->pitch, facing);
    facing_of(fmodf(run->yaw, 360), run->pitch + 90, up);
    STEP(check(karst_mixer_listen(mixer, run->at, facing, up)));
    karst_balance balance = karst_balance_defaults((karst_balance_preset)run->balance);
    STEP(check(karst_mixer_set_balance(mixer, &balance)));
    karst_voice_desc desc = karst_voice_defaults(sound, run->from);
    desc.gain = run->gain;
    karst_voice voice;
    STEP(check(karst_mixer_play(mixer, &desc, &voice)));
    STEP(check(karst_mixer_update(mixer)));
    STEP(check(karst_mixer_get_chamber(mixer, &run->chamber)));
    return check(karst_voice_get_hearing(mixer, voice, &run->hearing));
}

static status render(sitting *run, karst_mixer *mixer, const karst_sound *sound, recording *take) {
    const float *decay = run->chamber.decay;
    const double length =
        (double)karst_sound_frames(sound) * run->desc.rate / karst_sound_rate(sound);
    const double frames =
        length + (ECHO_SECONDS + fmaxf(decay[0], fmaxf(decay[1], decay[2]))) * run->desc.rate;
    if (frames > MOST_FRAMES) {
        return FAILED("the output would be past the limit of %d frames", MOST_FRAMES);
    }
    *take = (recording){allocate((size_t)frames, 2 * sizeof(float)), (size_t)frames};
    karst_mixer_render(mixer, take->pairs, karst_mixer_latency(mixer) - LEAD_IN);
    karst_mixer_render(mixer, take->pairs, take->frames);
    trim(take, (size_t)ceil(length), peak_of(take));
    return STATUS_OK;
}

// With no sound, it records an impulse.
static status record(sitting *run, karst_sound *sound, recording *take) {
    karst_sound *knock = NULL;
    karst_mixer *mixer = NULL;
    status outcome = check(karst_mixer_create(&run->desc, &mixer));
    if (outcome == STATUS_OK && !sound) {
        outcome = check(karst_sound_create((float[]){KNOCK}, 1, run->desc.rate, NULL, &knock));
        sound = knock;
    }
    outcome = outcome == STATUS_OK ? start_voice(run, mixer, sound) : outcome;
    outcome = outcome == STATUS_OK ? render(run, mixer, sound, take) : outcome;
    karst_mixer_destroy(mixer);
    karst_sound_release(knock);
    return outcome;
}

static double direct_gain(const karst_hearing *hearing, size_t band) {
    return (double)hearing->gain[band] / fmaxf(hearing->distance, 1);
}

static void add_three(cJSON *object, const char *key, const float values[3]) {
    cJSON_AddItemToObject(object, key, cJSON_CreateFloatArray(values, 3));
}

static void print_json(const sitting *run) {
    const karst_chamber *chamber = &run->chamber;
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "rt60", chamber->decay[1]);
    cJSON_AddNumberToObject(object, "direct_gain", direct_gain(&run->hearing, 1));
    add_three(object, "decay", chamber->decay);
    add_three(object, "gains", run->hearing.gain);
    add_three(object, "direction", run->hearing.direction);
    cJSON_AddNumberToObject(object, "distance", run->hearing.distance);
    cJSON_AddNumberToObject(object, "detour_share", run->hearing.detour_share);
    cJSON_AddNumberToObject(object, "volume", chamber->volume);
    cJSON_AddNumberToObject(object, "surface", chamber->surface);
    cJSON_AddNumberToObject(object, "free_path", chamber->free_path);
    cJSON_AddNumberToObject(object, "openness", chamber->openness);
    cJSON_AddNumberToObject(object, "peak", peak_of(&run->heard));
    json_add_count(object, "frames", run->heard.frames);
    json_add_count(object, "rate", run->desc.rate);
    json_print(object);
}

static void print_text(const sitting *run) {
    const karst_chamber *chamber = &run->chamber;
    const karst_hearing *hearing = &run->hearing;
    if (chamber->decay[1] > 0) {
        printf("chamber  %s m3 within %s m2; a free path of %.1f m\n",
               grouped((uint64_t)roundf(chamber->volume)).text,
               grouped((uint64_t)roundf(chamber->surface)).text, chamber->free_path);
        printf("decay    %.2f, %.2f and %.2f s, from low to high\n", chamber->decay[0],
               chamber->decay[1], chamber->decay[2]);
    } else {
        printf("chamber  none%s\n", chamber->is_current ? ": open sky" : "");
    }
    printf("direct   %.3g, %.3g and %.3g, from %.1f m", direct_gain(hearing, 0),
           direct_gain(hearing, 1), direct_gain(hearing, 2), hearing->distance);
    if (hearing->detour_share > 0.5F) {
        printf(", by a way round of %.1f m", hearing->detour_length);
    }
    printf("\nwrote    %s, %.2f s\n", run->output_path, (double)run->heard.frames / run->desc.rate);
}

static status check_request(const sitting *run) {
    if (fabsf(run->pitch) > 90) {
        return FAILED("--pitch must be from -90 to 90");
    }
    if (run->has_speakers && run->desc.head) {
        return WRONG_USAGE("--head is for headphones, and does not go with --speakers");
    }
    const char *outputs[] = {run->output_path, run->plot_path};
    const char *inputs[] = {run->options.name, run->options.edits, run->options.materials,
                            run->sound_path, run->desc.head};
    STEP(check_outputs_apart(outputs, LENGTH_OF(outputs), inputs, LENGTH_OF(inputs)));
    STEP(check_output(run->output_path, ".wav"));
    return check_output(run->plot_path, ".png");
}

static status listen_in(sitting *run) {
    STEP(check_request(run));
    if (run->sound_path) {
        STEP(check(karst_sound_load(run->sound_path, NULL, &run->sound)));
        run->desc.rate = run->has_rate ? run->desc.rate : karst_sound_rate(run->sound);
    }
    STEP(source_open(&run->opened, &run->options));
    STEP(load_surroundings(run));
    run->desc.world = run->opened.world;
    run->desc.output = run->has_speakers ? KARST_SPEAKERS : KARST_HEADPHONES;
    STEP(record(run, run->sound, &run->heard));
    if (!run->chamber.is_current) {
        note("--at is not in air, so there is no chamber to echo");
    }
    if (run->hearing.gain[0] + run->hearing.gain[1] + run->hearing.gain[2] == 0) {
        note("nothing is heard: too much lies between --from and --at, and no way round was found");
    }
    if (peak_of(&run->heard) > LIMITED) {
        note("the limiter has turned it down; a lower --gain keeps the true levels");
    }
    if (run->plot_path) {
        STEP(record(run, NULL, &run->response));
        STEP(plot_response(run->plot_path, run->response.pairs, run->response.frames,
                           run->desc.rate));
    }
    STEP(check(karst_wav_save(run->output_path, run->heard.pairs, run->heard.frames, run->desc.rate,
                              run->has_floats ? KARST_WAV_FLOAT : KARST_WAV_PCM16)));
    (run->json ? print_json : print_text)(run);
    return STATUS_OK;
}

static status run_listen(const usage *about, int argc, char **argv) {
    static const char *const balances[] = {"physical", "play", NULL};
    sitting run = {.gain = 1,
                   .desc = karst_mixer_defaults(),
                   .chamber.size = sizeof run.chamber,
                   .hearing.size = sizeof run.hearing};
    run.desc.voices = 1;
    run.desc.is_offline = true;
    const argument arguments[] = {
        source_operand(&run.options),
        required(point_option("--at", &run.at, "Where the listener is")),
        required(point_option("--from", &run.from, "Where the sound is")),
        text_option("--sound", "IN.wav", &run.sound_path, "What to play (default: an impulse)"),
        required(also_named(
            "-o", text_option("--output", "OUT.wav", &run.output_path, "The sound to write"))),
        text_option("--plot", "OUT.png", &run.plot_path, "Also draw the impulse response"),
        number_option("--yaw", "DEG", &run.yaw, "0 faces -z, and 90 faces +x"),
        number_option("--pitch", "DEG", &run.pitch, "From -90, straight down, to 90"),
        number_option("--gain", "FACTOR", &run.gain, "Of the sound, at 1 m (default: 1)"),
        choice_option("--balance", balances, &run.balance, "The levels of the echoes and the tail"),
        flag_option("--propagate", &run.desc.propagates, "Let the sound take time to arrive"),
        flag_option("--speakers", &run.has_speakers, "Pan it, in place of using a head"),
        text_option("--head", "FILE.sofa", &run.desc.head, "For headphones (default: KEMAR)"),
        noticing(&run.has_rate,
                 count_option("--rate", &run.desc.rate, KARST_MIN_SAMPLE_RATE,
                              KARST_MAX_SAMPLE_RATE, "In Hz (default: the sound's, or 48000)")),
        flag_option("--float", &run.has_floats, "Write floats, in place of 16 bits"),
        edits_option(&run.options),
        materials_option(&run.options),
        cell_option(&run.options),
        json_option(&run.json),
        threads_option(&run.options.threads),
    };
    STEP(parse_arguments(about, arguments, LENGTH_OF(arguments), argc, argv));
    status outcome = listen_in(&run);
    free(run.heard.pairs);
    free(run.response.pairs);
    karst_sound_release(run.sound);
    source_close(&run.opened);
    return outcome;
}

const command listen_command = {
    {
        .name = "karst listen",
        .summary = "Render a sound as it is heard in a world, into a WAV file",
        .details = SOURCE_DETAILS,
        .example = "karst listen level:1 --at 640,256,640 --from 630,256,635 --sound knock.wav "
                   "-o heard.wav",
    },
    run_listen,
};
