// World files for tests: a folder to keep them in, and a fixed course of ops to fill them with.
#ifndef KARST_TESTS_SAVE_FILES_H
#define KARST_TESTS_SAVE_FILES_H

#include "support/worlds.h"

// A test program's own folder. `world` is a path in it.
typedef struct folder {
    char path[256];
    char world[300];
} folder;

folder folder_create(void);
void folder_destroy(const folder *place);
size_t folder_count(const folder *place);

typedef struct side_file {
    char path[400];
} side_file;

// The path of a folder's world, with a suffix.
side_file beside_world(const folder *place, const char *suffix);

typedef struct contents {
    uint8_t *bytes;
    size_t size;
} contents;

// The bytes are for free().
contents read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);

// Frees `before`.
void assert_unchanged(const char *path, contents before);

// Changes a file behind Karst's back, and gives the number that a query answers with, if any.
int64_t run_sql(const char *path, const char *sql);

// The description of `cave:1`, without workers and so without saves until they are asked for.
karst_world_desc quiet_cave(void);
karst_world_desc quiet_rock(void);

// With `desc` NULL a new file is a quiet_cave().
karst_world *must_open(const char *path, karst_open_mode mode, const karst_world_desc *desc);

karst_history history_of(karst_world *world);

// The course has ops of every kind within around_zero(COURSE_REACH). Each depends only on its
// sequence number and on the world, so a world that is opened again can go on with it.
enum { COURSE_REACH = 64 };

karst_result course_step(karst_world *world);
void course_run(karst_world *world, uint64_t until);

// Loads the box of the course in both worlds, which must then hold the same.
void assert_same_worlds(karst_world *a, karst_world *b);

// The world must be sound, and must replay.
void assert_sound(karst_world *world);

#endif
