// The makings of the fixtures: a story that leaves every kind of thing in a world file.
#ifndef KARST_TESTS_SAVE_STORY_H
#define KARST_TESTS_SAVE_STORY_H

#include "save/files.h"

#include <karst/logic.h>

// All of the story happens in here.
#define STORY_BOX ((karst_box){{-64, 0, -64}, {128, 64, 0}})

// Past any shape, mode and kind of input that there is.
enum { ENUM_BOUND = 16 };

// What users keep beside their worlds.
typedef struct props {
    karst_field *field;
    karst_prefab *prefab;
    karst_material_table *table;
} props;

// It is unstable, and has paint. Only the one that tells the story makes anything but air.
karst_generator story_generator(bool tells_the_story);

// It digs for each request, and counts its digs. Each tick it sends all that it remembers.
extern const karst_guest story_logic;

// An op that would suit any shape and mode, if a world takes that pair.
karst_op story_op(const props *stage, uint32_t shape, uint32_t mode);

karst_prefab *story_prefab(void);

// Adds a viewer, whom the simulation follows.
karst_viewer *story_watch(karst_world *world);

// A smooth one is dug out of rock, and a blocky one has story_generator().
void story_tell(const char *path, const props *stage, bool is_smooth);

// A world of a built-in generator with no edit. The path must not exist.
void story_generate(const char *path, const props *stage, const char *generator, bool is_smooth);

#endif
