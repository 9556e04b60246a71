// The `terrain` world is a pure function of its seed.
#include "base/jobs.h"
#include "generate/sites.h"

#include <fenv.h>

enum { SAMPLE_CHUNKS = 4 * 4 * 2 * 3 + KARST_MAX_LEVEL * 2, MOST_LANES = 4 };

typedef struct batch {
    const karst_source *source;
    karst_chunk_key keys[SAMPLE_CHUNKS];
    size_t stride; // Prime to their number, so that it shuffles them.
    karst_writer *writers[MOST_LANES];
    uint64_t hashes[SAMPLE_CHUNKS];
} batch;

static karst_result hash_one(void *context, size_t turn, uint32_t lane) {
    const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    batch *b = context;
    size_t index = turn * b->stride % SAMPLE_CHUNKS;
    karst_chunk *chunk = NULL;
    fesetround(modes[turn % 4]);
    karst_result result = karst_source_make(b->source, b->keys[index], b->writers[lane], &chunk);
    fesetround(FE_TONEAREST);
    b->hashes[index] = chunk ? hash_and_release(0, chunk) : 0;
    return result;
}

static void choose_chunks(fixture *f, karst_chunk_key *keys) {
    bool (*const kinds[])(const karst_land_sample *) = {is_mixed_forest, is_shore, is_cliff,
                                                        is_peak};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        karst_box site = find_site(f, kinds[kind], (karst_box){{0, -1, 0}, {2, 3, 3}});
        FOR_EACH_IN_BOX (at, site) {
            *keys++ = chunk_key(at, 0);
        }
    }
    for (int32_t level = 1; level <= KARST_MAX_LEVEL; level++) {
        *keys++ = (karst_chunk_key){-1, -1, 2, level};
        *keys++ = (karst_chunk_key){LAST_CHUNK >> level, 0, 1, level};
    }
}

TEST(the_terrain_is_pinned_in_any_order_thread_count_and_rounding_mode) {
    const uint64_t pinned = 0xA2CF118AA8B22046U;
    const size_t strides[] = {1, SAMPLE_CHUNKS - 1, 37};
    for (uint32_t round = 0; round < COUNT_OF(strides); round++) {
        fixture f;
        fesetround(round == 1 ? FE_UPWARD : FE_TONEAREST);
        fixture_open(&f, &karst_terrain_generator, 1);
        fesetround(FE_TONEAREST);
        batch b = {.source = &f.source, .stride = strides[round]};
        choose_chunks(&f, b.keys);
        for (size_t lane = 0; lane < MOST_LANES; lane++) {
            assert_ok(karst_writer_create(&f.heap, &b.writers[lane]));
        }
        karst_jobs *jobs = NULL;
        assert_ok(karst_jobs_create(&f.heap, round * (round + 1) / 2, NULL, &jobs));
        assert_ok(karst_jobs_for(jobs, SAMPLE_CHUNKS, hash_one, &b, NULL));
        karst_jobs_destroy(jobs);
        for (size_t lane = 0; lane < MOST_LANES; lane++) {
            karst_writer_destroy(b.writers[lane]);
        }
        assert_int_equal(hash_bytes(0, b.hashes, sizeof b.hashes), pinned);
        fixture_close(&f);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_terrain_is_pinned_in_any_order_thread_count_and_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
