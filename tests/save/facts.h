// What can be found out about a stored thing, as lines of text that are kept beside it.
#ifndef KARST_TESTS_SAVE_FACTS_H
#define KARST_TESTS_SAVE_FACTS_H

#include "save/story.h"

typedef struct facts {
    size_t size;
    char text[1 << 15];
} facts;

// Adds a line.
void facts_add(facts *list, const char *format, ...) CMOCKA_PRINTF_ATTRIBUTE(2, 3);

// The world's hash, and that of a box, which it loads.
void facts_of_voxels(facts *list, const char *when, karst_world *world, karst_box box);

// Its settings, its history and each of its materials.
void facts_of_head(facts *list, karst_world *world);

// Each op of the log, and each recorded input.
void facts_of_log(facts *list, karst_world *world);

// Fails at the first line that differs from the file's.
void facts_assert_match(const facts *list, const char *path);

#endif
