// A generator bound to one world: its seed, its state and the ids of its materials.
#ifndef KARST_GENERATE_SOURCE_H
#define KARST_GENERATE_SOURCE_H

#include "voxel/materials.h"
#include "voxel/writer.h"

#include <karst/generate.h>

// It does not change once open, so any thread may use it.
typedef struct karst_source {
    karst_heap *heap;
    karst_generator generator; // Its name points to the copy below.
    char name[64];
    uint32_t seed;
    ARRAY(uint8_t) parameters;
    ARRAY(karst_material) materials;
    uint32_t known_materials; // The size of the world's table when the source was opened.
    karst_box bounds;         // On chunk borders; box_everywhere() if endless.
    void *state;
    bool is_open;
    bool is_smooth; // It asks for distances. The owner sets this after opening it.
} karst_source;

// Checks a caller's generator, adds the materials that the table lacks, and opens it. Close the
// source whether or not that works.
karst_result karst_source_open(karst_source *source, karst_heap *heap,
                               const karst_generator *generator, uint32_t seed,
                               const void *parameters, size_t parameter_bytes,
                               karst_materials *materials);
void karst_source_close(karst_source *source);

// Whether a box of cells at a level surely holds one material.
bool karst_source_is_uniform(const karst_source *source, karst_box cells, int32_t level,
                             karst_material *material);

// Generates a chunk at its own level, with one reference for the caller. Cells outside the bounds
// are air. A chunk of an unstable generator is marked as edited.
karst_result karst_source_make(const karst_source *source, karst_chunk_key key,
                               karst_writer *writer, karst_chunk **chunk);

#endif
