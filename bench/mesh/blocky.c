// The greedy mesher on five scenes, from stored chunks and from plain arrays. Its peers are
// stb_voxel_render and, if you build a peer_blocky_greedy.so for blocky.h, binary-greedy-meshing.
#include "mesh/blocky.h"

#include "harness/bench.h"
#include "mesh/chunk_quads.h"
#include "support/blocky_scenes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCKS = 16,
    ROUNDS = 15,
    BLOCK_ROWS = SCENE_SAMPLES * SCENE_SAMPLES,
    BLOCK_SAMPLES = BLOCK_ROWS * SCENE_SAMPLES,
    MOST_QUADS = 3 * BLOCK_SAMPLES,
};

// One block in each form. The middle chunk holds the same 64³ voxels as the arrays.
typedef struct block {
    uint8_t array[BLOCK_SAMPLES];
    uint8_t peer_array[BLOCK_SAMPLES];
    uint64_t peer_masks[BLOCK_ROWS];
    const karst_chunk *chunks[NEIGHBOURHOOD_CHUNKS];
    size_t inner_faces, chunk_faces; // Counted voxel by voxel.
} block;

typedef enum way { CHUNK, SHADED, PLAIN, GREEDY_PEER, GREEDY_PEER_AND_MASKS, STB, WAYS } way;

typedef struct side {
    way method;
    const blocky_peer *peer;
    block *blocks;
    karst_quads *quads;
    size_t quad_count; // Over all blocks.
} side;

static size_t count_faces(const karst_material *voxels, karst_box known, karst_box cells) {
    const ptrdiff_t edge = SCENE_SAMPLES + 2;
    size_t faces = 0;
    FOR_EACH_IN_BOX (at, cells) {
        const karst_material *voxel = voxels + box_index(known, at);
        for (ptrdiff_t step = 1; *voxel != KARST_AIR && step <= edge * edge; step *= edge) {
            faces += (voxel[-step] == KARST_AIR) + (voxel[step] == KARST_AIR);
        }
    }
    return faces;
}

// The neighbouring chunks hold the scene's first layer, and air beyond it.
static void fill_block(block *filled, const blocky_scene *scene, int32_t index,
                       karst_writer *writer) {
    karst_box known = box_cube(int3_splat(-1), SCENE_SAMPLES + 2);
    karst_box samples = box_cube(int3_splat(0), SCENE_SAMPLES);
    karst_material *voxels = bench_allocate(box_volume(known), sizeof *voxels);
    FOR_EACH_IN_BOX (at, known) {
        voxels[box_index(known, at)] =
            scene->material((karst_int3){at.x + SCENE_CELLS * index, at.y, at.z});
    }
    FOR_EACH_IN_BOX (at, samples) {
        uint8_t material = (uint8_t)voxels[box_index(known, at)];
        filled->array[box_index(samples, at)] = material;
        filled->peer_array[box_index(samples, (karst_int3){at.z, at.x, at.y})] = material;
    }
    karst_box places = box_cube(int3_splat(-1), 3);
    FOR_EACH_IN_BOX (at, places) {
        karst_chunk *chunk;
        BENCH_OK(chunk_from_voxels(writer, voxels, known, int3_scale(at, SCENE_SAMPLES), &chunk));
        filled->chunks[box_index(places, at)] = chunk;
    }
    filled->inner_faces = count_faces(voxels, known, box_cube(int3_splat(1), SCENE_CELLS));
    filled->chunk_faces = count_faces(voxels, known, samples);
    free(voxels);
}

static void release_block(block *filled) {
    for (size_t i = 0; i < NEIGHBOURHOOD_CHUNKS; i++) {
        karst_chunk_release(filled->chunks[i]);
    }
}

static size_t mesh_block(const side *runner, block *input) {
    if (runner->peer) {
        if (runner->method == GREEDY_PEER_AND_MASKS && runner->peer->build_masks) {
            runner->peer->build_masks(input->peer_array, input->peer_masks);
        }
        return runner->peer->mesh(input->peer_array, input->peer_masks);
    }
    karst_blocky_desc desc = karst_blocky_defaults();
    desc.ambient_occlusion = runner->method == SHADED;
    if (runner->method == PLAIN) {
        karst_samples samples = karst_samples_defaults();
        samples.dimensions = int3_splat(SCENE_SAMPLES);
        samples.padding = 1;
        samples.materials = (karst_sample_array){.data = input->array, .type = KARST_SAMPLE_UINT8};
        BENCH_OK(karst_mesh_quads(&samples, &desc, runner->quads));
    } else {
        BENCH_OK(karst_mesh_chunk_quads(input->chunks, box_everywhere(), &desc, runner->quads));
    }
    return runner->quads->count;
}

static size_t area_of(const karst_quads *quads) {
    size_t area = 0;
    for (size_t i = 0; i < quads->count; i++) {
        area += (size_t)karst_quad_width(quads->quads[i]) * karst_quad_height(quads->quads[i]);
    }
    return area;
}

static void check_side(side *runner) {
    for (block *input = runner->blocks; input < runner->blocks + BLOCKS; input++) {
        if (runner->peer && runner->peer->build_masks) {
            runner->peer->build_masks(input->peer_array, input->peer_masks);
        }
        size_t count = mesh_block(runner, input);
        runner->quad_count += count;
        if (!runner->peer || runner->method == STB) {
            size_t faces = runner->peer ? count : area_of(runner->quads);
            size_t expected = runner->method <= SHADED ? input->chunk_faces : input->inner_faces;
            BENCH_CHECK(faces == expected, "%zu faces were covered, of %zu", faces, expected);
        }
    }
}

static double time_round(void *context, int index) {
    (void)index;
    const side *runner = context;
    size_t count = 0;
    double start = bench_now();
    for (size_t i = 0; i < BLOCKS; i++) {
        count += mesh_block(runner, &runner->blocks[i]);
    }
    double seconds = bench_now() - start;
    BENCH_CHECK(count == runner->quad_count, "a round gave other quads than were checked");
    return seconds / BLOCKS;
}

static void race(side sides[WAYS], double seconds[WAYS]) {
    bench_contender contenders[WAYS] = {{0}};
    for (way w = CHUNK; w < WAYS; w++) {
        if (w <= PLAIN || sides[w].peer) {
            check_side(&sides[w]);
            contenders[w] = (bench_contender){.round = time_round, .context = &sides[w]};
        }
    }
    bench_alternate(contenders, WAYS, ROUNDS);
    for (way w = CHUNK; w < WAYS; w++) {
        seconds[w] = contenders[w].seconds;
    }
}

static void row(const char *scene, const char *what, double value, const char *unit,
                bench_target target) {
    char name[96];
    (void)snprintf(name, sizeof name, "%s, %s", scene, what);
    bench_row(name, value, unit, target);
}

static void report(const char *scene, const side sides[WAYS], const double seconds[WAYS]) {
    double per_voxel = pow((double)SCENE_SAMPLES / SCENE_CELLS, 3) / seconds[CHUNK];
    double quads = (double)sides[PLAIN].quad_count / (double)sides[GREEDY_PEER].quad_count;
    row(scene, "a chunk", seconds[CHUNK] * 1e6, "us", bench_no_target());
    row(scene, "an array", seconds[PLAIN] * 1e6, "us", bench_no_target());
    row(scene, "the cost of ambient occlusion", seconds[SHADED] / seconds[CHUNK], "x",
        bench_at_most(2));
    row(scene, "a chunk over stb", seconds[STB] * per_voxel, "x", bench_no_target());
    row(scene, "a chunk over the greedy peer", seconds[GREEDY_PEER] * per_voxel, "x",
        bench_at_least(1.5));
    row(scene, "an array over the greedy peer", seconds[GREEDY_PEER_AND_MASKS] / seconds[PLAIN],
        "x", bench_at_least(1));
    row(scene, "quads over the greedy peer's", sides[GREEDY_PEER].peer ? quads : NAN, "x",
        bench_at_most(1.02));
}

// Here the neighbours are as uniform as the chunk, and there is nothing to race.
static void time_uniform(const char *scene, karst_material material, block *blocks,
                         karst_quads *quads, karst_heap *heap) {
    karst_chunk *chunk = karst_chunk_uniform(heap, material);
    BENCH_CHECK(chunk, "out of memory");
    for (block *filled = blocks; filled < blocks + BLOCKS; filled++) {
        memset(filled->array, material, sizeof filled->array);
        for (size_t i = 0; i < NEIGHBOURHOOD_CHUNKS; i++) {
            filled->chunks[i] = chunk;
        }
    }
    side sides[] = {{CHUNK, NULL, blocks, quads, 0}, {PLAIN, NULL, blocks, quads, 0}};
    bench_contender contenders[] = {{time_round, &sides[0], 0}, {time_round, &sides[1], 0}};
    bench_alternate(contenders, 2, ROUNDS);
    row(scene, "a chunk", contenders[0].seconds * 1e6, "us", bench_no_target());
    row(scene, "an array", contenders[1].seconds * 1e6, "us", bench_no_target());
    karst_chunk_release(chunk);
}

BENCH_TOPIC(blocky) {
    const blocky_peer *greedy = bench_peer("blocky_greedy", "blocky_peer_functions");
    const blocky_peer *stb = bench_peer("blocky_stb", "blocky_peer_functions");
    const blocky_peer *peers[WAYS] = {
        [GREEDY_PEER] = greedy, [GREEDY_PEER_AND_MASKS] = greedy, [STB] = stb};
    karst_heap heap;
    karst_writer *writer;
    karst_heap_init(&heap, NULL);
    BENCH_OK(karst_writer_create(&heap, &writer));
    block *blocks = bench_allocate(BLOCKS, sizeof *blocks);
    karst_quads quads = karst_quads_defaults();
    quads.capacity = MOST_QUADS;
    quads.quads = bench_allocate(quads.capacity, sizeof *quads.quads);
    quads.scratch_size = karst_blocky_scratch_size();
    quads.scratch = bench_allocate(quads.scratch_size, 1);

    for (size_t s = 0; s < COUNT_OF(blocky_scenes); s++) {
        for (int32_t i = 0; i < BLOCKS; i++) {
            fill_block(&blocks[i], &blocky_scenes[s], i, writer);
        }
        side sides[WAYS];
        double seconds[WAYS];
        for (way w = CHUNK; w < WAYS; w++) {
            sides[w] = (side){w, peers[w], blocks, &quads, 0};
        }
        race(sides, seconds);
        report(blocky_scenes[s].name, sides, seconds);
        for (size_t i = 0; i < BLOCKS; i++) {
            release_block(&blocks[i]);
        }
    }
    time_uniform("air", KARST_AIR, blocks, &quads, &heap);
    time_uniform("rock", 1, blocks, &quads, &heap);
    free(quads.scratch);
    free(quads.quads);
    free(blocks);
    karst_writer_destroy(writer);
}
