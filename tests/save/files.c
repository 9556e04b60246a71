// World files for tests.
#include "save/files.h"

#include <dirent.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#ifdef _WIN32
static void make_folder(char *path, size_t size) {
    (void)snprintf(path, size, "%s/karst-XXXXXX", getenv("TEMP"));
    assert_non_null(_mktemp(path));
    assert_int_equal(mkdir(path), 0);
}
#else
static void make_folder(char *path, size_t size) {
    const char *base = getenv("TMPDIR");
    (void)snprintf(path, size, "%s/karst-XXXXXX", base ? base : "/tmp");
    assert_non_null(mkdtemp(path));
}
#endif

folder folder_create(void) {
    folder place;
    make_folder(place.path, sizeof place.path);
    (void)snprintf(place.world, sizeof place.world, "%s/a world.karst", place.path);
    return place;
}

static size_t walk(const folder *place, bool removes) {
    size_t count = 0;
    DIR *listing = opendir(place->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] != '.') {
            count++;
            char path[sizeof place->path + sizeof entry->d_name + 1];
            (void)snprintf(path, sizeof path, "%s/%s", place->path, entry->d_name);
            assert_true(!removes || unlink(path) == 0);
        }
    }
    assert_true(listing && closedir(listing) == 0);
    return count;
}

size_t folder_count(const folder *place) {
    return walk(place, false);
}

void folder_destroy(const folder *place) {
    walk(place, true);
    assert_int_equal(rmdir(place->path), 0);
}

side_file beside_world(const folder *place, const char *suffix) {
    side_file file;
    (void)snprintf(file.path, sizeof file.path, "%s%s", place->world, suffix);
    return file;
}

contents read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    assert_int_equal(fseek(stream, 0, SEEK_END), 0);
    contents file = {.size = (size_t)ftell(stream)};
    file.bytes = malloc(file.size + 1);
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
    assert_int_equal(fread(file.bytes, 1, file.size, stream), file.size);
    assert_int_equal(fclose(stream), 0);
    return file;
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

void assert_unchanged(const char *path, contents before) {
    contents now = read_file(path);
    assert_true(now.size == before.size && memcmp(now.bytes, before.bytes, now.size) == 0);
    free(now.bytes);
    free(before.bytes);
}

static int keep_number(void *number, int columns, char **values, char **names) {
    (void)columns, (void)names;
    *(int64_t *)number = values[0] ? strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t run_sql(const char *path, const char *sql) {
    sqlite3 *database;
    int64_t number = 0;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, "PRAGMA synchronous = OFF", NULL, NULL, NULL), 0);
    assert_int_equal(sqlite3_exec(database, sql, keep_number, &number, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_close(database), SQLITE_OK);
    return number;
}

karst_world_desc quiet_cave(void) {
    karst_world_desc desc = karst_world_defaults();
    desc.generator = &karst_cave_generator;
    desc.seed = 1;
    desc.workers = 0;
    desc.save_delay_ms = UINT32_MAX;
    return desc;
}

karst_world_desc quiet_rock(void) {
    karst_world_desc desc = quiet_cave();
    desc.generator = &karst_solid_generator;
    return desc;
}

karst_world *must_open(const char *path, karst_open_mode mode, const karst_world_desc *desc) {
    karst_world_desc cave = quiet_cave();
    karst_world *world;
    assert_ok(karst_world_open(path, mode, desc ? desc : &cave, &world));
    return world;
}

karst_history history_of(karst_world *world) {
    karst_history history = {.size = sizeof history};
    assert_ok(karst_world_get_history(world, &history));
    return history;
}

// The course names its materials, so that it is the same whatever their ids.
static karst_material built_in(karst_world *world, karst_material id) {
    static const char *const names[] = {"air", "rock", "ore", "crystal", "bedrock", "water"};
    karst_material material;
    assert_ok(karst_world_find_material(world, names[id], &material));
    return material;
}

static karst_result write_noise(karst_world *world, uint64_t *random) {
    enum { EDGE = 5 };
    karst_box box = box_cube(random_voxel(random, around_zero(COURSE_REACH - EDGE)), EDGE);
    karst_material voxels[EDGE * EDGE * EDGE];
    for (size_t i = 0; i < COUNT_OF(voxels); i++) {
        voxels[i] = built_in(world, (karst_material)random_between(random, 0, KARST_CRYSTAL));
    }
    karst_result result = karst_world_load(world, box, NULL);
    return result == KARST_OK ? karst_world_write(world, box, voxels, NULL) : result;
}

karst_result course_step(karst_world *world) {
    karst_history history = history_of(world);
    uint64_t random = history.sequence;
    int32_t choice = random_between(&random, 0, 15);
    if (choice <= 1 && history.undo != 0) {
        return karst_world_undo(world, NULL);
    }
    if (choice <= 7 && history.redo != 0) {
        return karst_world_redo(world, NULL);
    }
    if (choice == 8) {
        return write_noise(world, &random);
    }
    if (choice == 9) {
        karst_material_desc ore = karst_material_defaults();
        memcpy(ore.name, "ore", sizeof "ore");
        ore.hardness = (uint32_t)random_between(&random, 1, 9);
        return karst_world_set_material(world, &ore, NULL);
    }
    karst_box near = box_cube(random_voxel(&random, box_cube(int3_splat(-COURSE_REACH), 96)), 32);
    karst_op op = random_op(&random, near, 8);
    op.material = built_in(world, op.material);
    op.power = choice == 10 ? 5 : KARST_FULL_POWER;
    op.load_first = true;
    return karst_world_apply(world, &op, NULL);
}

void course_run(karst_world *world, uint64_t until) {
    while (history_of(world).sequence < until) {
        assert_ok(course_step(world));
    }
}

void assert_same_worlds(karst_world *a, karst_world *b) {
    karst_box box = around_zero(COURSE_REACH);
    assert_ok(karst_world_load(a, box, NULL));
    assert_ok(karst_world_load(b, box, NULL));
    assert_int_equal(karst_world_hash(a), karst_world_hash(b));
    assert_int_equal(hash_of(a, box), hash_of(b, box));
}

void assert_sound(karst_world *world) {
    assert_ok(karst_world_check(world, NULL));
    assert_int_equal(karst_world_damage_count(world), 0);
    karst_replay *replay;
    assert_ok(karst_replay_create(world, &replay));
    assert_ok(karst_replay_step(replay, UINT64_MAX, NULL));
    assert_true(karst_replay_matches(replay));
    assert_same_worlds(world, karst_replay_world(replay));
    karst_replay_destroy(replay);
}
