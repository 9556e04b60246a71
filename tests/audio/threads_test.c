// A game, a worker, a microphone and the audio callback at once. The linker sends the calls that
// allocate or lock through here.
#include "audio/studio.h"
#include "base/atomic.h"
#include "base/thread.h"

static THREAD_LOCAL int64_t waits; // Calls of this thread that could have kept it waiting.

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        waits++;                                                                                   \
        return __real_##name arguments;                                                            \
    }

COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(int, pthread_mutex_lock, (void *lock), (lock))
COUNTED(int, pthread_mutex_trylock, (void *lock), (lock))
COUNTED(int, pthread_rwlock_rdlock, (void *lock), (lock))

void __real_free(void *block);
void __wrap_free(void *block);
void __wrap_free(void *block) {
    waits++;
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

typedef struct device {
    karst_mixer *mixer;
    karst_sound *stream;
    karst_atomic is_over, blocks, loud_blocks, waits;
} device;

static void run_callback(void *context) {
    device *card = context;
    while (!counter_get(&card->is_over)) {
        float pairs[2 * 441];
        karst_mixer_render(card->mixer, pairs, 441);
        counter_add(&card->loud_blocks, energy_between(pairs, 0, 441) > 1e-6);
        counter_add(&card->blocks, 1);
    }
    counter_add(&card->waits, waits);
}

static void run_microphone(void *context) {
    device *card = context;
    const float samples[64] = {0.1F};
    while (!counter_get(&card->is_over)) {
        if (karst_sound_feed(card->stream, samples, COUNT_OF(samples)) == 0) {
            sched_yield();
        }
    }
    counter_add(&card->waits, waits);
}

static void play_a_while(karst_world *world, device *card, uint64_t *random) {
    karst_voice_desc knock = noise(at_metres(0, 0, 0));
    karst_voice voice = 0;
    for (int frame = 0; frame < 60 || counter_get(&card->loud_blocks) < 100; frame++) {
        must_apply(world, random_op(random, around_zero(64), 12));
        assert_ok(karst_mixer_listen(card->mixer, random_point(random, around_zero(40)),
                                     (float[]){1, 0, (float)frame}, NULL));
        if (frame % 3 == 0) {
            karst_voice_stop(card->mixer, voice);
        }
        knock.position = random_point(random, around_zero(60));
        karst_result result = karst_mixer_play(card->mixer, &knock, &voice);
        assert_true(result == KARST_OK || result == KARST_ERROR_LIMIT);
        assert_ok(karst_mixer_update(card->mixer));
        for (int64_t seen = counter_get(&card->blocks); counter_get(&card->blocks) == seen;) {
            sched_yield();
        }
    }
    karst_sound_release(knock.sound);
}

TEST(the_callback_neither_allocates_nor_locks_while_all_else_goes_on) {
    karst_world_desc about = karst_world_defaults();
    about.generator = &karst_solid_generator;
    about.workers = 2;
    karst_world *world;
    assert_ok(karst_world_create(&about, &world));
    assert_ok(karst_world_load(world, around_zero(128), NULL));
    must_apply(world, op_on_box(around_zero(50), KARST_CARVE, KARST_AIR));
    uint64_t random = 1;
    for (int round = 0; round < 2; round++) {
        karst_mixer_desc desc = offline(world, (karst_audio_output)round);
        desc.is_offline = false;
        device card = {0};
        assert_ok(karst_mixer_create(&desc, &card.mixer));
        assert_ok(karst_sound_create_stream(2048, 44100, NULL, &card.stream));
        karst_voice_desc speech = karst_voice_defaults(card.stream, at_metres(0, 0, 0));
        speech.priority = 1;
        const int64_t before = waits;
        assert_ok(karst_mixer_play(card.mixer, &speech, NULL));
        assert_true(waits > before); // So the count does see a lock.
        karst_thread callback, microphone;
        assert_ok(karst_thread_start(&callback, run_callback, &card));
        assert_ok(karst_thread_start(&microphone, run_microphone, &card));
        play_a_while(world, &card, &random);
        counter_set(&card.is_over, true);
        karst_thread_join(&callback);
        karst_thread_join(&microphone);
        assert_int_equal(counter_get(&card.waits), 0);
        assert_ok(karst_mixer_update(card.mixer));
        karst_mixer_destroy(card.mixer); // With a measurement under way.
        karst_sound_release(card.stream);
    }
    karst_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callback_neither_allocates_nor_locks_while_all_else_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
