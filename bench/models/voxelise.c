// A million triangles to a solid of 512³, with distances and without, beside OpenVDB.
#include "models/voxelise.h"

#include "edit/prefab.h"
#include "harness/bench.h"
#include "support/globe.h"

#include <karst/voxelise.h>

enum { RADIUS = 256, RINGS = 500 };

typedef struct contest {
    karst_mesh mesh;
    const voxelise_peer *peer;
} contest;

static void check_volume(uint64_t voxels) {
    double share = (double)voxels / (4 * GLOBE_PI / 3 * RADIUS * RADIUS * RADIUS);
    BENCH_CHECK(fabs(share - 1) < 0.001, "the sphere has %g of its volume", share);
}

static double time_karst(const contest *sides, bool distances) {
    karst_voxelise_desc desc = karst_voxelise_defaults();
    desc.distances = distances;
    karst_prefab *prefab;
    double start = bench_now();
    BENCH_OK(karst_voxelise(&sides->mesh, &desc, &prefab));
    double seconds = bench_now() - start;
    uint64_t voxels = 0;
    for (size_t i = 0; i < prefab_chunk_count(prefab) * CHUNK_BRICKS; i++) {
        karst_int3 at;
        const karst_chunk *chunk = prefab_nth_chunk(prefab, i / CHUNK_BRICKS, &at);
        karst_mask solid = brick_solid(chunk_brick(chunk, i % CHUNK_BRICKS));
        voxels += mask_count(&solid);
    }
    check_volume(voxels);
    karst_prefab_release(prefab);
    return seconds;
}

static double smooth_round(void *context, int index) {
    (void)index;
    return time_karst(context, true);
}

static double blocky_round(void *context, int index) {
    (void)index;
    return time_karst(context, false);
}

static double peer_round(void *context, int index) {
    (void)index;
    const contest *sides = context;
    uint64_t voxels;
    double seconds = sides->peer->voxelise(&sides->mesh, bench_now, &voxels);
    check_volume(voxels);
    return seconds;
}

BENCH_TOPIC(voxelise) {
    contest sides = {make_globe((const double[]){0.3, 0.2, 0.1}, RADIUS, RINGS),
                     bench_peer("voxelise_openvdb", "voxeliser")};
    bench_contender rounds[] = {{smooth_round, &sides, 0},
                                {blocky_round, &sides, 0},
                                {sides.peer ? peer_round : NULL, &sides, 0}};
    bench_alternate(rounds, COUNT_OF(rounds), 3);
    bench_row("a million triangles at 512^3, with distances", rounds[0].seconds, "s",
              bench_no_target());
    bench_row("the same without distances", rounds[1].seconds, "s", bench_no_target());
    bench_row("with distances, over OpenVDB's meshToVolume", rounds[2].seconds / rounds[0].seconds,
              "x", bench_at_least(1));
    free_globe(&sides.mesh);
}
