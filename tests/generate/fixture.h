// A generator opened without a world, and ways to look at its chunks.
#ifndef KARST_TESTS_GENERATE_FIXTURE_H
#define KARST_TESTS_GENERATE_FIXTURE_H

#include "base/hash.h"
#include "generate/source.h"
#include "support/allocator.h"
#include "support/test.h"

enum { LAST_CHUNK = KARST_COORDINATE_LIMIT / KARST_CHUNK_SIZE - 1 };

typedef struct fixture {
    test_allocator allocator;
    karst_heap heap;
    karst_materials materials;
    karst_source source;
    karst_writer *writer;
} fixture;

// Everything but the source.
static inline void fixture_start(fixture *f) {
    *f = (fixture){0};
    karst_allocator hooks = test_allocator_hooks(&f->allocator);
    karst_heap_init(&f->heap, &hooks);
    assert_ok(karst_materials_init(&f->materials, &f->heap));
    assert_ok(karst_writer_create(&f->heap, &f->writer));
}

static inline karst_result fixture_bind(fixture *f, const karst_generator *generator, uint32_t seed,
                                        const void *parameters, size_t bytes) {
    karst_source_close(&f->source);
    return karst_source_open(&f->source, &f->heap, generator, seed, parameters, bytes,
                             &f->materials);
}

static inline void fixture_open(fixture *f, const karst_generator *generator, uint32_t seed) {
    fixture_start(f);
    assert_ok(fixture_bind(f, generator, seed, NULL, 0));
}

// Also checks that nothing leaked.
static inline void fixture_close(fixture *f) {
    karst_source_close(&f->source);
    karst_writer_destroy(f->writer);
    karst_materials_release(&f->materials);
    assert_int_equal(counter_get(&f->allocator.bytes), 0);
}

static inline karst_chunk *fixture_make(fixture *f, karst_chunk_key key) {
    karst_chunk *chunk = NULL;
    assert_ok(karst_source_make(&f->source, key, f->writer, &chunk));
    return chunk;
}

// Extends a hash by the materials of a chunk and their places, and releases the chunk.
static inline uint64_t hash_and_release(uint64_t hash, karst_chunk *chunk) {
    FOR_EACH_BIT (index, &chunk->occupied) {
        karst_brick brick = chunk_brick(chunk, index);
        for (uint32_t layer = 0; layer < brick_layer_count(brick); layer++) {
            karst_mask voxels = brick_layer_voxels(brick, layer);
            hash = hash_pair(hash, brick_layer_material(brick, layer), index);
            hash = hash_bytes(hash, &voxels, sizeof voxels);
        }
    }
    karst_chunk_release(chunk);
    return hash_pair(hash, 0, CHUNK_BRICKS);
}

// The hash of a box of chunks.
static inline uint64_t fixture_hash(fixture *f, karst_box chunks, int32_t level) {
    uint64_t hash = 0;
    FOR_EACH_IN_BOX (at, chunks) {
        hash = hash_and_release(hash, fixture_make(f, chunk_key(at, level)));
    }
    return hash;
}

// Whether the generator proves a chunk uniform. If so, `fill` must agree with the proof.
static inline bool fixture_check_proof(fixture *f, karst_chunk_key key) {
    karst_material material = KARST_AIR;
    if (!karst_source_is_uniform(&f->source, chunk_key_cells(key), key.level, &material)) {
        return false;
    }
    karst_source without_proofs = f->source;
    without_proofs.generator.is_uniform = NULL;
    karst_chunk *chunk = NULL;
    assert_ok(karst_source_make(&without_proofs, key, f->writer, &chunk));
    for (uint32_t index = 0; index < CHUNK_BRICKS; index++) {
        assert_null(chunk_brick(chunk, index).data);
        assert_int_equal(chunk_brick(chunk, index).uniform, material);
    }
    karst_chunk_release(chunk);
    return true;
}

static inline karst_int3 random_place(uint64_t *random, int32_t low, int32_t high) {
    karst_int3 place;
    place.x = random_between(random, low, high);
    place.y = random_between(random, low, high);
    place.z = random_between(random, low, high);
    return place;
}

#endif
