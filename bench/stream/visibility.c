// Primary visibility in the streamed cave, with all its levels, over that in the bounded level. The
// two are the same inside the level's bedrock, so the reference poses serve for both.
#include "core/poses.h"
#include "stream/cave_view.h"

#include <stdlib.h>

// The cave's rays go on where the level's stop at bedrock, or where full detail ends.
static void check_alike(karst_renderer *level, karst_renderer *cave, int pose) {
    karst_hit *bounded = bench_allocate(POSE_PIXELS, sizeof *bounded);
    karst_hit *streamed = bench_allocate(POSE_PIXELS, sizeof *streamed);
    BENCH_OK(karst_renderer_read_hits(level, bounded, POSE_PIXELS));
    BENCH_OK(karst_renderer_read_hits(cave, streamed, POSE_PIXELS));
    karst_fixed detail = karst_viewer_defaults().detail_radius * KARST_VOXELS(KARST_CHUNK_SIZE);
    for (size_t i = 0; i < POSE_PIXELS; i++) {
        BENCH_CHECK(bounded[i].material == KARST_BEDROCK || bounded[i].distance >= detail ||
                        bounded[i].distance == streamed[i].distance,
                    "the cave differs from the level at pose %d, pixel %zu", pose, i);
    }
    free(bounded);
    free(streamed);
}

BENCH_TOPIC(visibility) {
    karst_world *world = load_level();
    karst_renderer *renderer = create_renderer(world);
    cave_view cave;
    cave_view_open(&cave);
    double bounded = 0;
    double streamed = 0;
    // Streaming to each pose takes seconds on a machine that has no GPU, so it keeps to the last.
    int first = cave.has_gpu ? 0 : POSES - 1;
    for (int pose = first; pose < POSES; pose++) {
        karst_frame_desc frame = pose_frame(pose);
        frame.look = KARST_LOOK_FACE;
        BENCH_OK(karst_viewer_move(cave.viewer, frame.camera.eye, NULL));
        BENCH_OK(karst_world_load_wanted(cave.world, NULL));
        bounded += time_passes(renderer, &frame).hit / (POSES - first);
        streamed += time_passes(cave.renderer, &frame).hit / (POSES - first);
        check_alike(renderer, cave.renderer, pose);
    }
    bench_row("primary visibility, streamed", streamed, "ms", bench_no_target());
    bench_row("streamed over bounded", streamed / bounded, "x",
              bench_only_if(cave.has_gpu, bench_at_most(1.2)));
    cave_view_close(&cave);
    karst_renderer_destroy(renderer);
    karst_world_destroy(world);
}
