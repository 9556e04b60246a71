// All the systems together. `soak_together_test ROUNDS SEED [WORKERS [GENERATOR]]` plays one game
// of any length, and prints what happened in it.
#include "soak/soak.h"

#include <inttypes.h>
#include <stdio.h>

// A sanitiser gets only the game itself, and a shorter one.
#ifdef SOAK_IS_SANITISED
enum { ROUNDS = 1, TESTS_THE_CHECKS = false };
#else
enum { ROUNDS = 6, TESTS_THE_CHECKS = true };
#endif

enum { ROUND_FRAMES = 80, FEW_FRAMES = 30 };

// Caches take some 150 rounds to fill up, so a shorter game shows only gross leaks.
enum { FULL_GAME = 6, LONG_GAME = 420 };
enum { SHORT_RISE_PER_CENT = 45, RISE_PER_CENT = 5 };

typedef struct game {
    uint32_t rounds, frames, seed, workers;
    const karst_generator *generator;
} game;

static soak *play(game plan) {
    soak *own = soak_open(plan.seed, plan.workers, plan.generator);
    while (own->round < plan.rounds) {
        soak_play(own, plan.frames, own->round <= plan.rounds / 5);
        soak_end_round(own);
        assert_int_equal(own->faults, 0);
    }
    return own;
}

static void print_outcome(const soak *own) {
    static const char *const names[GAUGE_COUNT] = {"worlds", "allocator", "resident", "blocks"};
    print_message("seed %u, %u rounds: %" PRIu64 " ops, hash %016" PRIx64 "\n", own->seed,
                  own->round, history_of(own->rig->world).sequence,
                  karst_world_hash(own->rig->world));
#define PRINT(name) print_message("  " #name " %" PRIu64 "\n", own->deeds.name);
    DEEDS(PRINT)
#undef PRINT
    for (gauge which = 0; which < GAUGE_COUNT; which++) {
        print_message("  %s, by thirds: %zu, %zu, %zu\n", names[which],
                      gauges_mean(&own->memory, which, 0), gauges_mean(&own->memory, which, 1),
                      gauges_mean(&own->memory, which, 2));
    }
}

static void a_long_game_keeps_its_hashes_and_its_memory(void **state) {
    const game *plan = *state;
    soak *own = play(*plan);
    if (plan->rounds >= FULL_GAME) {
        print_outcome(own);
#define ASSERT_DONE(name) assert_true(own->deeds.name > 0);
        DEEDS(ASSERT_DONE)
#undef ASSERT_DONE
        size_t most = plan->rounds >= LONG_GAME ? RISE_PER_CENT : SHORT_RISE_PER_CENT;
        for (gauge which = 0; which < GAUGE_COUNT; which++) {
            assert_false(gauges_have_risen(&own->memory, which, most));
        }
    }
    assert_int_not_equal(own->deeds.restarts_in_motion, 0);
    soak_close(own);
}

TEST(a_seed_gives_one_world_whatever_the_workers) {
    uint64_t hashes[2];
    for (uint32_t i = 0; i < 2; i++) {
        soak *own = play((game){1, 2 * FEW_FRAMES, 5, 3 * i, &karst_heightmap_generator});
        hashes[i] = karst_world_hash(own->rig->world);
        soak_close(own);
    }
    assert_true(hashes[0] != 0 && hashes[0] == hashes[1]);
}

// Planted faults ----------------------------------------------------------------------------------

// What a generator must never do: give other ground than it gave before.
static karst_result fill_wrongly(const karst_generate_request *request, karst_writer *writer) {
    karst_result result = karst_heightmap_generator.fill(request, writer);
    karst_write_uniform(writer, 0, request->materials[KARST_CRYSTAL]);
    return result;
}

static uint32_t faults_of(soak *own, void (*audit)(soak *)) {
    own->faults = 0;
    audit(own);
    return own->faults;
}

static void change_the_site(karst_world *world, const player *who, karst_material material) {
    karst_op op = op_on_box(karst_box_around(who->site, 5), KARST_REPLACE, material);
    op.load_first = true;
    must_apply(world, op);
}

static void plant_faults_in_the_file(soak *own) {
    assert_int_equal(faults_of(own, audit_file), 0);
    own->generator.fill = fill_wrongly;
    uint32_t both = FAULT_REOPENED | FAULT_REPLAY;
    assert_int_equal(faults_of(own, audit_file) & both, both);
    own->generator.fill = karst_heightmap_generator.fill;
    change_the_site(own->rig->world, &own->players[0], own->lava);
    assert_int_equal(faults_of(own, audit_file), FAULT_LEDGER);

    // That edit is not the one that the host means to take back.
    own->hash_before_stroke = karst_world_hash(own->rig->world);
    own->can_rewind = true;
    assert_int_equal(faults_of(own, acts_undo), FAULT_UNDO);
    rig_settle(own->rig);
}

static void plant_faults_in_the_views(soak *own) {
    watcher_settle(own->watcher, player_box(own->players));
    assert_int_equal(faults_of(own, audit_views), 0);
    change_the_site(own->rig->world, &own->players[0], KARST_ROCK);
    rig_settle(own->rig);
    assert_int_equal(faults_of(own, audit_views), FAULT_MESH | FAULT_COLLIDER);

    player *cheat = &own->players[1];
    assert_ok(karst_world_load(world_of(cheat->member), player_box(cheat), NULL));
    change_the_site(world_of(cheat->member), cheat, KARST_CRYSTAL);
    assert_int_equal(faults_of(own, audit_copies), FAULT_COPY);
    rig_run(own->rig, 300);
    watcher_settle(own->watcher, player_box(own->players));
    assert_int_equal(faults_of(own, audit_views), FAULT_DESYNC);
}

TEST(each_check_finds_a_planted_fault) {
    soak *own = soak_open(3, 0, &karst_heightmap_generator);
    soak_play(own, FEW_FRAMES, false);
    plant_faults_in_the_file(own);
    plant_faults_in_the_views(own);
    soak_close(own);
}

TEST(each_gauge_finds_memory_that_is_never_given_back) {
    enum { LEAK_BYTES = 1 << 20 };
    gauges memory = {0};
    karst_allocator allocator = gauges_allocator(&memory);
    karst_world *world = make_world_with(&karst_empty_generator, around_zero(0), &allocator);
    void *bytes = calloc(LEAK_BYTES, 1);
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        assert_ok(karst_world_set_blob(world, name, bytes, LEAK_BYTES));
        if (strchr("abz", name[0])) {
            gauges_read(&memory, karst_world_used_bytes(world));
        }
    }
    for (gauge which = 0; which < GAUGE_COUNT; which++) {
        assert_true(gauges_have_risen(&memory, which, SHORT_RISE_PER_CENT) ||
                    (which == GAUGE_RESIDENT && gauges_mean(&memory, which, 2) == 0));
    }
    free(bytes);
    karst_world_destroy(world);
    gauges_release(&memory);
}

// The game needs the terrain's materials, and ground without end.
static const karst_generator *find_generator(const char *name, karst_generator *unstable) {
    *unstable = karst_heightmap_generator;
    unstable->flags |= KARST_GENERATOR_UNSTABLE;
    if (strcmp(name, "heightmap") == 0 || strcmp(name, "terrain") == 0) {
        return karst_find_generator(name);
    }
    return strcmp(name, "unstable") == 0 ? unstable : NULL;
}

int main(int argc, char **argv) {
    gauges_prepare();
    karst_generator unstable;
    game plan = {.rounds = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : ROUNDS,
                 .frames = ROUND_FRAMES,
                 .seed = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1,
                 .workers = argc > 3 ? (uint32_t)strtoul(argv[3], NULL, 10) : 2,
                 .generator = find_generator(argc > 4 ? argv[4] : "heightmap", &unstable)};
    if (plan.rounds == 0 || !plan.generator) {
        print_error("give a number of rounds, and heightmap, terrain or unstable\n");
        return 2;
    }
    if (argc > 1 || !TESTS_THE_CHECKS) {
        const struct CMUnitTest one[] = {
            cmocka_unit_test_prestate(a_long_game_keeps_its_hashes_and_its_memory, &plan)};
        return cmocka_run_group_tests(one, NULL, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gauge_finds_memory_that_is_never_given_back),
        cmocka_unit_test_prestate(a_long_game_keeps_its_hashes_and_its_memory, &plan),
        cmocka_unit_test(a_seed_gives_one_world_whatever_the_workers),
        cmocka_unit_test(each_check_finds_a_planted_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
