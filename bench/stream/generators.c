// What a view costs to generate on one thread: a ball of chunks around the origin, at full detail
// and at each of the coarser levels.
#include "generate/source.h"
#include "harness/bench.h"

#include <stdio.h>
#include <stdlib.h>

enum { FULL_RADIUS = 16, COARSE_RADIUS = 7, LAST_LEVEL = 8 };

typedef struct tally {
    double seconds;
    uint32_t chunks, mixed;
    size_t bytes;
} tally;

static void make_ball(const karst_source *source, karst_writer *writer, int32_t level,
                      int32_t radius, tally *total) {
    uint32_t mixed = total->mixed;
    double start = bench_now();
    FOR_EACH_IN_BOX (at, box_cube(int3_splat(-radius), 2 * radius)) {
        karst_int3 twice = int3_add(int3_scale(at, 2), int3_splat(1));
        if (twice.x * twice.x + twice.y * twice.y + twice.z * twice.z <= 4 * radius * radius) {
            karst_chunk *chunk = NULL;
            BENCH_OK(karst_source_make(source, chunk_key(at, level), writer, &chunk));
            total->chunks++;
            total->mixed += !chunk_is_uniform(chunk);
            total->bytes += karst_chunk_bytes(chunk);
            karst_chunk_release(chunk);
        }
    }
    total->seconds += bench_now() - start;
    BENCH_CHECK(total->mixed > mixed || level > 4, "%s is blank at level %d", source->name, level);
}

static void report(const char *world, const char *part, const tally *total) {
    char name[96];
    bench_note("%s, %s: %u chunks, %u of them mixed", world, part, total->chunks, total->mixed);
    (void)snprintf(name, sizeof name, "%s, %s", world, part);
    bench_row(name, total->chunks / total->seconds, "chunks/s", bench_no_target());
    (void)snprintf(name, sizeof name, "%s, %s, in memory", world, part);
    bench_row(name, (double)total->bytes / (1 << 20), "MiB", bench_no_target());
}

static void measure(const karst_generator *generator) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_materials *materials = bench_allocate(1, sizeof *materials);
    karst_source source;
    karst_writer *writer = NULL;
    BENCH_OK(karst_materials_init(materials, &heap));
    BENCH_OK(karst_source_open(&source, &heap, generator, 1, NULL, 0, materials));
    BENCH_OK(karst_writer_create(&heap, &writer));
    tally full = {0};
    tally coarse = {0};
    make_ball(&source, writer, 0, FULL_RADIUS, &full);
    for (int32_t level = 1; level <= LAST_LEVEL; level++) {
        make_ball(&source, writer, level, COARSE_RADIUS, &coarse);
    }
    report(generator->name, "full detail", &full);
    report(generator->name, "levels 1 to 8", &coarse);
    karst_writer_destroy(writer);
    karst_source_close(&source);
    karst_materials_release(materials);
    free(materials);
}

BENCH_TOPIC(generators) {
    measure(&karst_cave_generator);
    measure(&karst_terrain_generator);
    measure(&karst_heightmap_generator);
}
