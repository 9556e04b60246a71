// Reading MagicaVoxel scenes of two sizes from memory, into bricks.
#include "base/file.h"
#include "models/castle.h"

#include <karst/vox.h>

#include <unistd.h>

typedef struct scene {
    karst_int3 size;
    karst_bytes bytes;
} scene;

static double read_round(void *context, int index) {
    (void)index;
    const scene *file = context;
    karst_prefab *prefab;
    double start = bench_now();
    BENCH_OK(karst_vox_parse(file->bytes.items, file->bytes.count, "castle", NULL, &prefab, NULL));
    double seconds = bench_now() - start;
    BENCH_CHECK(int3_equal(karst_prefab_bounds(prefab).max, file->size), "its size has changed");
    karst_prefab_release(prefab);
    return seconds / (double)file->bytes.count;
}

BENCH_TOPIC(vox) {
    scene files[] = {{.size = {300, 100, 150}}, {.size = {600, 200, 300}}};
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    char path[64];
    (void)snprintf(path, sizeof path, "castle-%d.vox", (int)getpid());
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        karst_prefab *castle = make_castle(files[i].size);
        BENCH_OK(karst_vox_save(path, castle, NULL));
        BENCH_OK(karst_file_read(&heap, path, SIZE_MAX, &files[i].bytes));
        (void)remove(path);
        karst_prefab_release(castle);
    }
    bench_contender rounds[] = {{read_round, &files[0], 0}, {read_round, &files[1], 0}};
    bench_alternate(rounds, COUNT_OF(rounds), 9);
    bench_row("reading a .vox file into bricks", 1e-6 / rounds[1].seconds, "MB/s",
              bench_no_target());
    bench_row("time a byte, at 8 times the size", rounds[1].seconds / rounds[0].seconds, "x",
              bench_at_most(1.5));
    bench_absent_peer("its time over ogt_vox's parse", bench_at_most(2));
    ARRAY_RELEASE(&heap, &files[0].bytes);
    ARRAY_RELEASE(&heap, &files[1].bytes);
}
