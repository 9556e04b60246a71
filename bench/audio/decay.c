// The rendered decay of four cubes at absorption 0.3, beside Eyring's formula and pyroomacoustics.
#include "base/box.h"
#include "destruction/worlds.h"
#include "support/listening.h"

#include <karst/audio.h>
#include <karst/karst.h>

#include <stdio.h>
#include <stdlib.h>

static karst_world *build_cube(int32_t metres) {
    karst_world *world =
        load_world(&karst_solid_generator, box_cube(int3_splat(-5 * metres - 8), 10 * metres + 16));
    karst_op op = karst_carve_box(karst_voxel_corner(-5 * metres, -5 * metres, -5 * metres),
                                  karst_voxel_corner(5 * metres, 5 * metres, 5 * metres));
    BENCH_OK(karst_world_apply(world, &op, NULL));
    karst_material_desc rock = karst_material_defaults();
    BENCH_OK(karst_world_get_material(world, KARST_ROCK, &rock));
    rock.absorption[0] = rock.absorption[1] = rock.absorption[2] = 0.3F;
    BENCH_OK(karst_world_set_material(world, &rock, NULL));
    return world;
}

// The listener and the source stand where the peer's do.
static double render_decay(int32_t metres, double seconds) {
    karst_mixer_desc desc = karst_mixer_defaults();
    desc.world = build_cube(metres);
    desc.is_offline = true;
    karst_mixer *mixer;
    BENCH_OK(karst_mixer_create(&desc, &mixer));
    const karst_point at = {256 * metres, -128 * metres, 384 * metres};
    BENCH_OK(karst_mixer_listen(mixer, at, (float[]){0, 0, -1}, NULL));
    karst_voice_desc knock =
        karst_voice_defaults(NULL, (karst_point){-307 * metres, 205 * metres, -154 * metres});
    BENCH_OK(karst_sound_create((float[]){0.25F}, 1, desc.rate, NULL, &knock.sound));
    BENCH_OK(karst_mixer_play(mixer, &knock, NULL));
    BENCH_OK(karst_mixer_update(mixer));
    const size_t frames = (size_t)(seconds * desc.rate);
    float *pairs = bench_allocate(2 * frames, sizeof *pairs);
    karst_mixer_render(mixer, pairs, frames);
    double decay = schroeder_decay(pairs, frames, desc.rate);
    free(pairs);
    karst_sound_release(knock.sound);
    karst_mixer_destroy(mixer);
    karst_world_destroy(desc.world);
    return decay;
}

static void report(int32_t metres, const char *what, double value, const char *unit,
                   bench_target target) {
    char name[80];
    (void)snprintf(name, sizeof name, "%d m: %s", metres, what);
    bench_row(name, value, unit, target);
}

BENCH_TOPIC(decay) {
    const int32_t edges[] = {4, 12, 36, 100};
    double theirs[2 * COUNT_OF(edges)];
    bench_ask_peer("KARST_DECAY_PEER", theirs, COUNT_OF(theirs));
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        const double eyring = 0.161 * edges[i] / 6 / -log(0.7),
                     ours = render_decay(edges[i], eyring);
        report(edges[i], "the rendered decay", ours, "s", bench_no_target());
        report(edges[i], "off Eyring's by", 100 * fabs(ours / eyring - 1), "%", bench_at_most(10));
        report(edges[i], "pyroomacoustics, rough walls", theirs[2 * i], "s", bench_no_target());
        report(edges[i], "pyroomacoustics, mirror walls", theirs[2 * i + 1], "s",
               bench_no_target());
    }
}
