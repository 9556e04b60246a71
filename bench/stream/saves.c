// Replay beside applying the same ops, and opening and undoing after a short and a long history.
// The files lie in $TMPDIR or /tmp, and are read from the system's cache.
#include "base/box.h"
#include "harness/bench.h"
#include "support/random.h"

#include <karst/karst.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORT_HISTORY = 1000, REPLAYED = 10000, LONG_HISTORY = 100000 };
enum { SPACING = 16, ACROSS = 32, UP = 16, RADIUS = 10 };

typedef struct saved {
    char path[300];
    int ops;
    uint64_t hash, hash_before_last;
} saved;

// The carves overlap their neighbours, and advance along z, so the world grows with its history.
static karst_op carve_number(int index) {
    uint64_t random = (uint64_t)index;
    int32_t x = index % ACROSS * SPACING + random_between(&random, 0, SPACING - 1);
    int32_t y = index / ACROSS % UP * SPACING + random_between(&random, 0, SPACING - 1);
    int32_t z = index / (ACROSS * UP) * SPACING + random_between(&random, 0, SPACING - 1);
    return karst_carve_sphere(karst_voxel_centre(x, y, z), KARST_VOXELS(RADIUS));
}

static void load_for(karst_world *world, int ops) {
    karst_int3 end = {ACROSS * SPACING, UP * SPACING, (ops / (ACROSS * UP) + 1) * SPACING};
    karst_box box = {int3_splat(-RADIUS), int3_add(end, int3_splat(RADIUS))};
    BENCH_OK(karst_world_load(world, box, NULL));
}

static void carve_range(karst_world *world, int first, int end) {
    for (int i = first; i < end; i++) {
        karst_op op = carve_number(i);
        BENCH_OK(karst_world_apply(world, &op, NULL));
    }
}

static karst_world *open_rock(const char *path, karst_open_mode mode, uint32_t workers) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_solid_generator;
    desc.workers = workers;
    desc.save_delay_ms = 100;
    karst_world *world;
    BENCH_OK(path ? karst_world_open(path, mode, &desc, &world)
                  : karst_world_create(&desc, &world));
    return world;
}

// Gives the seconds until all the ops are durable. Each file ends with the same last carve, in
// untouched rock, so that undoing it is the same work.
static double make_file(saved *file, const char *folder, int ops) {
    (void)snprintf(file->path, sizeof file->path, "%s/%d.karst", folder, ops);
    file->ops = ops;
    karst_world *world = open_rock(file->path, KARST_OPEN_NEW, 1);
    load_for(world, ops);
    double start = bench_now();
    carve_range(world, 0, ops);
    file->hash = karst_world_hash(world);
    BENCH_OK(karst_world_flush(world));
    double seconds = bench_now() - start;
    if (ops != REPLAYED) {
        karst_op last = karst_carve_sphere(karst_voxel_centre(-200, 3, 3), KARST_VOXELS(RADIUS));
        last.load_first = true;
        file->hash_before_last = file->hash;
        BENCH_OK(karst_world_apply(world, &last, NULL));
        file->hash = karst_world_hash(world);
    }
    karst_world_destroy(world);
    return seconds;
}

static double time_applying(void *context, int round) {
    (void)round;
    const saved *file = context;
    karst_world *world = open_rock(NULL, KARST_OPEN_NEW, 0);
    load_for(world, file->ops);
    double start = bench_now();
    carve_range(world, 0, file->ops);
    double seconds = bench_now() - start;
    BENCH_CHECK(karst_world_hash(world) == file->hash, "the carves gave another hash");
    karst_world_destroy(world);
    return seconds;
}

static double time_replaying(void *context, int round) {
    (void)round;
    const saved *file = context;
    karst_world *world = open_rock(file->path, KARST_OPEN_READ_ONLY, 0);
    karst_replay *replay;
    BENCH_OK(karst_replay_create(world, &replay));
    load_for(karst_replay_world(replay), file->ops);
    double start = bench_now();
    BENCH_OK(karst_replay_step(replay, UINT64_MAX, NULL));
    double seconds = bench_now() - start;
    BENCH_CHECK(karst_world_hash(karst_replay_world(replay)) == file->hash,
                "the replay gave another hash");
    karst_replay_destroy(replay);
    karst_world_destroy(world);
    return seconds;
}

static double time_opening(void *context, int round) {
    (void)round;
    const saved *file = context;
    double start = bench_now();
    karst_world *world = open_rock(file->path, KARST_OPEN_EXISTING, 0);
    double seconds = bench_now() - start;
    BENCH_CHECK(karst_world_hash(world) == file->hash, "the world opened with another hash");
    karst_world_destroy(world);
    return seconds;
}

// Just after opening, so the op and its chunks come from the file.
static double time_undoing(void *context, int round) {
    (void)round;
    const saved *file = context;
    karst_world *world = open_rock(file->path, KARST_OPEN_READ_ONLY, 0);
    double start = bench_now();
    BENCH_OK(karst_world_undo(world, NULL));
    double seconds = bench_now() - start;
    BENCH_CHECK(karst_world_hash(world) == file->hash_before_last, "undo gave another hash");
    karst_world_destroy(world);
    return seconds;
}

static void compare_histories(const char *what, double (*round)(void *, int), saved *files) {
    bench_contender sides[] = {{round, &files[0], 0}, {round, &files[1], 0}};
    bench_alternate(sides, 2, 101);
    char name[80];
    (void)snprintf(name, sizeof name, "%s after 100,000 ops", what);
    bench_row(name, sides[1].seconds * 1e3, "ms", bench_no_target());
    (void)snprintf(name, sizeof name, "%s after 100,000 ops, over 1,000", what);
    bench_row(name, sides[1].seconds / sides[0].seconds, "x", bench_no_greater());
}

// A hard digger's pace, 2,000 carves a second, with a save every tenth of a second behind it.
static void report_pauses(const char *folder) {
    enum { CARVES = 4000, PER_SECOND = 2000 };
    char path[300];
    (void)snprintf(path, sizeof path, "%s/paced.karst", folder);
    karst_world *world = open_rock(path, KARST_OPEN_NEW, 1);
    load_for(world, CARVES);
    double times[CARVES];
    double first = bench_now();
    for (int i = 0; i < CARVES; i++) {
        double start;
        do {
            start = bench_now();
        } while (start < first + (double)i / PER_SECOND);
        carve_range(world, i, i + 1);
        times[i] = (bench_now() - start) * 1e6;
    }
    uint64_t durable;
    BENCH_OK(karst_world_last_saved(world, &durable));
    BENCH_CHECK(durable > 0, "nothing was saved in the background");
    karst_world_destroy(world);
    (void)unlink(path);
    bench_row("a carve beside background saves, p99", bench_percentile(times, CARVES, 0.99), "us",
              bench_no_target());
    bench_row("a carve beside background saves, worst", bench_percentile(times, CARVES, 1), "us",
              bench_no_target());
}

static bool keep_longest(void *longest, const karst_record *record) {
    *(size_t *)longest = MAX(*(size_t *)longest, record->byte_count);
    return true;
}

static void report_sizes(const saved *file) {
    size_t longest = 0;
    karst_world *world = open_rock(file->path, KARST_OPEN_READ_ONLY, 0);
    BENCH_OK(karst_world_read_log(world, 0, keep_longest, &longest));
    karst_world_destroy(world);
    bench_row("a sphere carve in the log, at most", (double)longest, "bytes", bench_at_most(24));
    struct stat status;
    BENCH_CHECK(stat(file->path, &status) == 0, "%s has gone", file->path);
    bench_row("the file for each carve, with chunks and undo", (double)status.st_size / file->ops,
              "bytes", bench_no_target());
}

BENCH_TOPIC(saves) {
    char folder[256];
    (void)snprintf(folder, sizeof folder, "%s/karst-XXXXXX",
                   getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    BENCH_CHECK(mkdtemp(folder), "cannot make %s", folder);
    saved files[3];
    make_file(&files[0], folder, SHORT_HISTORY);
    double seconds = make_file(&files[1], folder, LONG_HISTORY);
    make_file(&files[2], folder, REPLAYED);
    bench_row("100,000 carves made durable, with a saving thread", seconds, "s", bench_no_target());
    report_sizes(&files[1]);
    report_pauses(folder);

    bench_contender sides[] = {{time_applying, &files[2], 0}, {time_replaying, &files[2], 0}};
    bench_alternate(sides, 2, 15);
    bench_row("replaying 10,000 carves from a file", sides[1].seconds * 1e3, "ms",
              bench_no_target());
    bench_row("replaying 10,000 carves, over applying them", sides[1].seconds / sides[0].seconds,
              "x", bench_at_most(1.5));
    compare_histories("opening a world", time_opening, files);
    compare_histories("undoing one op", time_undoing, files);

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        (void)unlink(files[i].path);
    }
    (void)rmdir(folder);
}
