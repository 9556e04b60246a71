// Primary visibility on the reference poses, beside three walks in CUDA. Karst's time is its beam
// and hit passes, which also find the voxel, the face and the material.
#include "core/primary_rays.h"
#include "core/poses.h"

#include <math.h>
#include <stdlib.h>

// The level as the peers take it.
static uint64_t *read_blocks(karst_world *world) {
    enum { ACROSS = LEVEL_WIDTH / 4, SLAB_BLOCKS = ACROSS * LEVEL_HEIGHT / 4 };
    uint64_t *blocks = bench_allocate((size_t)SLAB_BLOCKS * ACROSS, sizeof *blocks);
    karst_material *slab = bench_allocate((size_t)SLAB_BLOCKS * 64, sizeof *slab);
    for (int z = 0; z < LEVEL_WIDTH; z += 4) {
        BENCH_OK(karst_world_read(world, (karst_box){{0, 0, z}, {LEVEL_WIDTH, LEVEL_HEIGHT, z + 4}},
                                  slab));
        uint64_t *layer = blocks + (size_t)z / 4 * SLAB_BLOCKS;
        for (size_t row = 0; row < 4 * LEVEL_HEIGHT; row++) {
            size_t y = row % LEVEL_HEIGHT;
            for (size_t x = 0; x < LEVEL_WIDTH; x++) {
                uint64_t solid = slab[row * LEVEL_WIDTH + x] != KARST_AIR;
                layer[y / 4 * ACROSS + x / 4] |= solid
                                                 << (x % 4 + y % 4 * 4 + row / LEVEL_HEIGHT * 16);
            }
        }
    }
    free(slab);
    return blocks;
}

static void check_depth(const float *depth, int pose, double tolerance, const char *who) {
    double sum = 0;
    for (size_t i = 0; i < POSE_PIXELS; i++) {
        sum += depth[i];
    }
    BENCH_CHECK(fabs(sum / POSE_PIXELS - pose_at(pose).mean_depth) <= tolerance,
                "%s has a mean depth of %.3f at pose %d", who, sum / POSE_PIXELS, pose);
}

// Each walk's mean time over the poses, or NAN without the peer.
static void time_peers(karst_world *world, float *depth, double times[WALK_COUNT]) {
    const rays_peer *peer = bench_peer("primary_rays", "primary_rays_peer");
    uint64_t *blocks = peer ? read_blocks(world) : NULL;
    void *level = peer ? peer->create(blocks) : NULL;
    free(blocks);
    for (ray_walk walk = 0; walk < WALK_COUNT; walk++) {
        times[walk] = level ? 0 : NAN;
        for (int pose = 0; level && pose < POSES; pose++) {
            double time = peer->draw(level, walk, pose, POSE_FRAMES, depth);
            BENCH_CHECK(time > 0, "CUDA failed in the peer");
            // NanoVDB stops a little way into or short of the voxel.
            check_depth(depth, pose, walk == WALK_NANOVDB ? 2 : POSE_DEPTH_TOLERANCE, "a peer");
            times[walk] += time / POSES;
        }
    }
    if (level) {
        peer->destroy(level);
    }
}

BENCH_TOPIC(primary_rays) {
    karst_world *world = load_level();
    karst_renderer *renderer = create_renderer(world);
    bench_note("on %s", karst_renderer_device_name(renderer));
    float *depth = bench_allocate(POSE_PIXELS, sizeof *depth);
    double hit = 0;
    double shade = 0;
    for (int pose = 0; pose < POSES; pose++) {
        karst_frame_desc frame = pose_frame(pose);
        frame.look = KARST_LOOK_FACE;
        pass_times times = time_passes(renderer, &frame);
        hit += times.hit / POSES;
        shade += times.shade / POSES;
        BENCH_OK(karst_renderer_read_depth(renderer, depth, POSE_PIXELS));
        check_depth(depth, pose, POSE_DEPTH_TOLERANCE, "Karst");
    }
    double peers[WALK_COUNT];
    time_peers(world, depth, peers);
    karst_mirror_stats stats = {.size = sizeof stats};
    BENCH_OK(karst_renderer_get_mirror_stats(renderer, &stats));

    bool h100 = is_h100(renderer);
    bench_row("primary visibility", hit, "ms", bench_only_if(h100, bench_at_most(0.15)));
    bench_row("over a voxel-by-voxel walk", peers[WALK_VOXELS] / hit, "x", bench_no_target());
    bench_row("over NanoVDB", peers[WALK_NANOVDB] / hit, "x",
              bench_only_if(h100, bench_at_least(3)));
    bench_row("over a plain bit tree", peers[WALK_TREE] / hit, "x",
              bench_only_if(h100, bench_at_least(1)));
    bench_row("shading, with a shadow ray", shade, "ms", bench_no_target());
    bench_row("the level in the mirror", (double)stats.used_bytes / (1 << 20), "MiB",
              bench_at_most(48));
    free(depth);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}
