// Mixing 32 sources through a head beside OpenAL Soft, and what their acoustics cost in the level.
#include "audio/mix.h"

#include "base/box.h"
#include "destruction/worlds.h"
#include "support/listening.h"
#include "support/random.h"

#include <karst/audio.h>
#include <karst/karst.h>

#include <stdlib.h>
#include <time.h>

enum { BLOCKS = 48, ROUNDS = 41, UPDATES = 1200 };

typedef struct side {
    karst_mixer *mixer;
    karst_voice voices[MIX_SOURCES];
    bool has_world;
    const mix_peer *peer;
    void *opened;
    bool moves;
    size_t block;
} side;

// Each source circles the listener in 2 to 4 seconds.
static void place_sources(size_t block, float places[MIX_SOURCES][3]) {
    for (size_t i = 0; i < MIX_SOURCES; i++) {
        double share = (double)i / MIX_SOURCES, seconds = (double)block * MIX_BLOCK / MIX_RATE;
        double angle = 2.4 * (double)i + seconds * 1.57 * (1 + share), radius = 4.5 - 3 * share;
        places[i][0] = (float)(radius * cos(angle));
        places[i][1] = (float)sin(angle / 3);
        places[i][2] = (float)(radius * sin(angle));
    }
}

static side open_mixer(karst_world *world, const float *sounds) {
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.world = world;
    desc.is_offline = true;
    side made = {.has_world = world != NULL};
    BENCH_OK(karst_mixer_create(&desc, &made.mixer));
    for (size_t i = 0; i < MIX_SOURCES; i++) {
        karst_voice_desc voice = karst_voice_defaults(NULL, (karst_point){0});
        voice.loops = true;
        BENCH_OK(karst_sound_create(sounds + i * MIX_RATE, MIX_RATE, MIX_RATE, NULL, &voice.sound));
        BENCH_OK(karst_mixer_play(made.mixer, &voice, &made.voices[i]));
        karst_sound_release(voice.sound);
    }
    return made;
}

static void move_voices(const side *one, float places[MIX_SOURCES][3]) {
    for (size_t i = 0; i < MIX_SOURCES; i++) {
        karst_point at = {KARST_VOXELS(10 * places[i][0]), KARST_VOXELS(10 * places[i][1]),
                          KARST_VOXELS(10 * places[i][2])};
        BENCH_OK(karst_voice_move(one->mixer, one->voices[i], at));
    }
    BENCH_OK(karst_mixer_update(one->mixer));
}

static void check_block(const float *pairs) {
    double power = energy_between(pairs, 0, MIX_BLOCK) / MIX_BLOCK;
    BENCH_CHECK(power > 1e-7 && power < 0.1, "a block has a power of %g", power);
}

// Moving sources get a new place for every block. Handing those over is timed too, except with a
// world, where it includes the acoustics, which have their own row.
static double mix_round(void *context, int index) {
    (void)index;
    side *one = context;
    float places[MIX_SOURCES][3], pairs[2 * MIX_BLOCK];
    double seconds[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++, one->block++) {
        const bool moves = one->moves || one->block == 0;
        place_sources(one->block, places);
        double start = bench_now();
        if (one->peer) {
            one->peer->mix(one->opened, moves ? (float *)places : NULL, pairs);
        } else {
            if (moves) {
                move_voices(one, places);
            }
            start = one->has_world ? bench_now() : start;
            karst_mixer_render(one->mixer, pairs, MIX_BLOCK);
        }
        seconds[i] = bench_now() - start;
    }
    check_block(pairs);
    return bench_median(seconds, BLOCKS);
}

// A cube of 12 m. Pillars hide some sources, so their tones are filtered.
static karst_world *build_hall(void) {
    karst_world *world = load_world(&karst_solid_generator, box_cube(int3_splat(-64), 128));
    karst_op op =
        karst_carve_box(karst_voxel_corner(-60, -60, -60), karst_voxel_corner(60, 60, 60));
    BENCH_OK(karst_world_apply(world, &op, NULL));
    for (int32_t x = -8; x <= 8; x += 16) {
        op = karst_carve_capsule(karst_voxel_centre(x, -60, x), karst_voxel_centre(x, 60, x),
                                 KARST_VOXELS(3));
        op = karst_with_mode(op, KARST_FILL, KARST_ROCK);
        BENCH_OK(karst_world_apply(world, &op, NULL));
    }
    return world;
}

static void race(const float *sounds, bool moves) {
    static const char *const names[][5] = {
        {"still: the direct path", "still: OpenAL Soft's", "still: direct, over OpenAL Soft",
         "still: with echoes and the tail", "still: all, over OpenAL Soft's direct"},
        {"moving: the direct path", "moving: OpenAL Soft's", "moving: direct, over OpenAL Soft",
         "moving: with echoes and the tail", "moving: all, over OpenAL Soft's direct"}};
    karst_world *hall = build_hall();
    side sides[] = {open_mixer(NULL, sounds),
                    open_mixer(hall, sounds),
                    {.peer = bench_peer("mix_openal", "peer")}};
    sides[2].opened = sides[2].peer ? sides[2].peer->open(sounds) : NULL;
    BENCH_CHECK(!sides[2].peer || sides[2].opened, "OpenAL Soft does not render through a head");
    bench_contender contenders[COUNT_OF(sides)];
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        sides[i].moves = moves;
        contenders[i] = (bench_contender){sides[i].mixer || sides[i].opened ? mix_round : NULL,
                                          .context = &sides[i]};
    }
    bench_alternate(contenders, COUNT_OF(contenders), ROUNDS);
    const double theirs = contenders[2].seconds;
    bench_row(names[moves][0], contenders[0].seconds * 1e6, "us", bench_no_target());
    bench_row(names[moves][1], theirs * 1e6, "us", bench_no_target());
    bench_row(names[moves][2], theirs / contenders[0].seconds, "x", bench_at_least(2));
    bench_row(names[moves][3], contenders[1].seconds * 1e6, "us", bench_no_target());
    bench_row(names[moves][4], theirs / contenders[1].seconds, "x", bench_at_least(1));
    if (sides[2].opened) {
        sides[2].peer->close(sides[2].opened);
    }
    karst_mixer_destroy(sides[0].mixer);
    karst_mixer_destroy(sides[1].mixer);
    karst_world_destroy(hall);
}

// The acoustics -----------------------------------------------------------------------------------

typedef struct walker {
    karst_point at, step;
} walker;

static bool is_in_air(karst_world *world, karst_point at) {
    karst_material material;
    BENCH_OK(karst_world_get(
        world, (karst_int3){(int32_t)(at.x >> 8), (int32_t)(at.y >> 8), (int32_t)(at.z >> 8)},
        &material));
    return material == KARST_AIR;
}

static karst_point random_offset(uint64_t *random, int32_t most) {
    karst_point offset;
    offset.x = random_between(random, -most, most);
    offset.y = random_between(random, -most, most);
    offset.z = random_between(random, -most, most);
    return offset;
}

static karst_point sum_of(karst_point a, karst_point b) {
    return (karst_point){a.x + b.x, a.y + b.y, a.z + b.z};
}

// About 1.4 m/s at 60 updates a second, turning where it meets rock or strays 20 m along an axis.
static bool try_step(karst_world *world, walker *one, uint64_t *random) {
    const karst_point middle = karst_voxel_centre(640, 256, 640), next = sum_of(one->at, one->step);
    const karst_fixed farthest =
        MAX(llabs(next.x - middle.x), MAX(llabs(next.y - middle.y), llabs(next.z - middle.z)));
    const bool is_free = farthest < KARST_VOXELS(200) && is_in_air(world, next);
    one->at = is_free ? next : one->at;
    one->step = is_free ? one->step : random_offset(random, 60);
    return is_free;
}

// A mean would otherwise count the time that other programs had the processor.
static double processor_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void time_acoustics(const float *sounds) {
    karst_world *world =
        load_world(&karst_level_generator, (karst_box){{0, 0, 0}, {1280, 512, 1280}});
    side ours = open_mixer(world, sounds);
    uint64_t random = 1;
    walker walkers[MIX_SOURCES + 1]; // The last is the listener.
    for (size_t i = 0; i <= MIX_SOURCES;) {
        karst_point offset = random_offset(&random, i < MIX_SOURCES ? 200 * KARST_FIXED_ONE : 0);
        walkers[i] =
            (walker){sum_of(karst_voxel_centre(640, 256, 640), offset), random_offset(&random, 60)};
        i += try_step(world, &walkers[i], &random);
    }
    static double updates[UPDATES + 1], blocks[UPDATES + 1];
    double updating = 0, detours = 0;
    for (size_t round = 0; round <= UPDATES; round++) {
        for (size_t i = 0; i <= MIX_SOURCES; i++) {
            try_step(world, &walkers[i], &random);
            BENCH_OK(i < MIX_SOURCES ? karst_voice_move(ours.mixer, ours.voices[i], walkers[i].at)
                                     : karst_mixer_listen(ours.mixer, walkers[i].at,
                                                          (float[]){0, 0, -1}, NULL));
        }
        float pairs[2 * 3 * MIX_BLOCK];
        double start = processor_seconds();
        BENCH_OK(karst_mixer_update(ours.mixer));
        double middle = processor_seconds();
        karst_mixer_render(ours.mixer, pairs, 3 * MIX_BLOCK);
        blocks[round] = (processor_seconds() - middle) / 3;
        updates[round] = middle - start;
        updating += round > 0 ? updates[round] / UPDATES : 0;
        check_block(pairs + 2 * MIX_BLOCK);
        for (size_t i = 0; i < MIX_SOURCES; i++) {
            karst_hearing hearing = {.size = sizeof hearing};
            BENCH_OK(karst_voice_get_hearing(ours.mixer, ours.voices[i], &hearing));
            detours += hearing.around[1] > 0 ? 1.0 / (UPDATES + 1) : 0;
        }
    }
    const double block = bench_median(blocks, UPDATES);
    bench_row("level: sources that are heard round a corner", detours, "", bench_no_target());
    bench_row("level: a block", block * 1e6, "us", bench_no_target());
    bench_row("level: the mean update", updating * 1e6, "us", bench_no_target());
    bench_row("level: the mean update, in blocks", updating / block, "x", bench_at_most(4));
    bench_row("level: the median update", bench_median(updates + 1, UPDATES) * 1e6, "us",
              bench_no_target());
    bench_row("level: the worst update", updates[UPDATES] * 1e3, "ms", bench_no_target());
    bench_row("level: the first, which labels the air", updates[0] * 1e3, "ms", bench_no_target());
    karst_mixer_destroy(ours.mixer);
    karst_world_destroy(world);
}

BENCH_TOPIC(mix) {
    float *sounds = bench_allocate(MIX_SOURCES * MIX_RATE, sizeof *sounds);
    uint64_t random = 1;
    for (size_t i = 0; i < MIX_SOURCES * MIX_RATE; i++) {
        sounds[i] = (float)random_between(&random, -1000, 1000) / 50000;
    }
    race(sounds, false);
    race(sounds, true);
    time_acoustics(sounds);
    free(sounds);
}
