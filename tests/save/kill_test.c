// Killing a program while it makes, opens, edits, saves and closes a world.
#include "save/files.h"

#include "base/clock.h"

#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KILLS = 200, KILLS_PER_FILE = 20, OPS_PER_SESSION = 12 };

static void require(bool condition) {
    if (!condition) {
        _exit(1);
    }
}

// Goes on with the course in session after session, and reports each op that it is told is durable.
static void play(const char *path, int reports, bool in_background, int sessions) {
    karst_world_desc desc = quiet_cave();
    desc.workers = in_background;
    desc.save_delay_ms = in_background ? 0 : UINT32_MAX;
    for (int session = 0; session < sessions; session++) {
        karst_world *world;
        require(karst_world_open(path, KARST_OPEN_OR_CREATE, &desc, &world) == KARST_OK);
        for (int op = 1; op <= OPS_PER_SESSION; op++) {
            uint64_t durable;
            require(course_step(world) == KARST_OK);
            require(op % (in_background ? 6 : 3) != 0 || karst_world_flush(world) == KARST_OK);
            require(karst_world_last_saved(world, &durable) == KARST_OK);
            require(write(reports, &durable, sizeof durable) == sizeof durable);
        }
        karst_world_destroy(world);
    }
    _exit(0);
}

// Runs the player and gives the last op that it acknowledged. With no `lifetime` it ends by itself.
static uint64_t run_player(const char *path, bool in_background, uint64_t lifetime) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        play(path, ends[1], in_background, lifetime != 0 ? 50 : 1);
    }
    assert_true(child > 0 && close(ends[1]) == 0);
    if (lifetime != 0) {
        nanosleep(
            &(struct timespec){(time_t)(lifetime / 1000000000), (long)(lifetime % 1000000000)},
            NULL);
        assert_int_equal(kill(child, SIGKILL), 0);
    }
    uint64_t acknowledged = 0;
    for (uint64_t next; read(ends[0], &next, sizeof next) == sizeof next;) {
        acknowledged = next;
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && close(ends[0]) == 0);
    assert_true(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : WEXITSTATUS(status) == 0);
    return acknowledged;
}

// The time of one session here, so that kills fall in every part of one on any machine.
static uint64_t time_a_session(void) {
    uint64_t shortest = UINT64_MAX;
    for (int round = 0; round < 3; round++) {
        folder place = folder_create();
        uint64_t start = karst_clock_now();
        assert_int_equal(run_player(place.world, false, 0), OPS_PER_SESSION);
        uint64_t taken = karst_clock_now() - start;
        shortest = MIN(shortest, taken);
        folder_destroy(&place);
    }
    return shortest;
}

// Looks at what a kill left, without changing it, and brings the reference up to it.
static void inspect(const char *path, uint64_t acknowledged, karst_world *reference) {
    contents before = read_file(path);
    karst_world *world = must_open(path, KARST_OPEN_READ_ONLY, NULL);
    uint64_t survived = history_of(world).sequence;
    assert_true(survived >= acknowledged && survived >= history_of(reference).sequence);
    course_run(reference, survived);
    assert_same_worlds(world, reference);
    karst_world_destroy(world);
    assert_unchanged(path, before);
}

TEST(every_acknowledged_op_survives_200_kills) {
    uint64_t session = time_a_session();
    uint64_t random = 1;
    size_t untidy = 0;
    for (int file = 0; file < KILLS / KILLS_PER_FILE; file++) {
        folder place = folder_create();
        karst_world *reference = make_world(&karst_cave_generator, around_zero(COURSE_REACH));
        for (int round = 0; round < KILLS_PER_FILE; round++) {
            uint64_t lifetime = 1 + random_next(&random) % (session + session / 4);
            uint64_t acknowledged = run_player(place.world, round % 2, lifetime);
            untidy += folder_count(&place) > 2;
            if (acknowledged != 0 || access(place.world, F_OK) == 0) {
                inspect(place.world, acknowledged, reference);
            }
        }
        karst_world *world = must_open(place.world, KARST_OPEN_OR_CREATE, NULL);
        assert_same_worlds(world, reference);
        assert_sound(world);
        karst_world_destroy(world);
        assert_int_equal(folder_count(&place), 1);
        karst_world_destroy(reference);
        folder_destroy(&place);
    }
    assert_true(untidy > 0);
}

TEST(a_new_world_does_not_inherit_what_a_killed_one_left_beside_its_name) {
    folder place = folder_create();
    pid_t child = fork();
    if (child == 0) {
        karst_world *world = must_open(place.world, KARST_OPEN_NEW, NULL);
        course_run(world, 30);
        _exit(karst_world_flush(world));
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0 && folder_count(&place) > 1);
    karst_world_destroy(must_open(place.world, KARST_OPEN_REPLACE, NULL));
    karst_world *world = must_open(place.world, KARST_OPEN_EXISTING, NULL);
    assert_int_equal(history_of(world).sequence, 0);
    assert_sound(world);
    karst_world_destroy(world);
    folder_destroy(&place);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_acknowledged_op_survives_200_kills),
        cmocka_unit_test(a_new_world_does_not_inherit_what_a_killed_one_left_beside_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
