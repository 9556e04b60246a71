// A thousand characters that wander through a world, beside a plain test of each voxel in the box
// that each of them swept.
#include "harness/bench.h"

#include "support/wander.h"
#include "world/world.h"

#include <karst/karst.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHARACTERS = 1000, WARM_TICKS = 60, TICKS = 201 };

typedef struct crowd {
    karst_world *world;
    karst_controller_desc desc;
    karst_controller *controller;
    karst_crowd *together;
    karst_point edited; // A place at the edge of the scene.
    uint64_t random;
    karst_character characters[CHARACTERS];
    karst_character_input inputs[CHARACTERS];
    karst_point starts[CHARACTERS]; // Of the last tick.
} crowd;

static void prepare_tick(crowd *all) {
    for (size_t i = 0; i < CHARACTERS; i++) {
        wander_on(&all->inputs[i], &all->random);
        all->starts[i] = all->characters[i].position;
    }
}

static double crowd_round(void *context, int index) {
    (void)index;
    crowd *all = context;
    prepare_tick(all);
    double start = bench_now();
    BENCH_OK(karst_crowd_step(all->together, CHARACTERS, all->characters, sizeof *all->characters,
                              all->inputs, sizeof *all->inputs));
    return bench_now() - start;
}

// Any change to the store makes a crowd check what it has kept of every character.
static double crowd_after_edit_round(void *context, int index) {
    crowd *all = context;
    uint64_t version = all->world->store.last_version;
    karst_op dig = karst_carve_sphere(all->edited, KARST_VOXELS(2));
    karst_op ops[] = {dig, karst_with_mode(dig, KARST_FILL, KARST_ROCK)};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        BENCH_OK(karst_world_apply(all->world, &ops[i], NULL));
    }
    BENCH_CHECK(all->world->store.last_version > version, "the edits changed nothing");
    return crowd_round(context, index);
}

static double call_each_round(void *context, int index) {
    (void)index;
    crowd *all = context;
    prepare_tick(all);
    double start = bench_now();
    for (size_t i = 0; i < CHARACTERS; i++) {
        BENCH_OK(karst_controller_step(all->controller, &all->characters[i], &all->inputs[i]));
    }
    return bench_now() - start;
}

// The peer ----------------------------------------------------------------------------------------

// The voxels of the body's box, on its way from one place to another.
static karst_box swept_box(const karst_controller_desc *desc, karst_point a, karst_point b) {
    return (karst_box){{(int32_t)((MIN(a.x, b.x) - desc->radius) >> 8),
                        (int32_t)(MIN(a.y, b.y) >> 8),
                        (int32_t)((MIN(a.z, b.z) - desc->radius) >> 8)},
                       {(int32_t)((MAX(a.x, b.x) + desc->radius + 255) >> 8),
                        (int32_t)((MAX(a.y, b.y) + desc->height + 255) >> 8),
                        (int32_t)((MAX(a.z, b.z) + desc->radius + 255) >> 8)}};
}

// Counts the voxels of a box that collide. It takes the lock once and finds each chunk once, and
// does nothing about what it finds: no sliding, no stepping and no search for the ground.
static uint64_t test_each_voxel(karst_store *store, karst_box box) {
    uint64_t solid = 0;
    karst_read_lock(&store->view);
    karst_box chunks = store_chunks_in(store, box);
    FOR_EACH_IN_BOX (at, chunks) {
        const karst_chunk *chunk = store_find(store, chunk_key(at, 0));
        karst_box part = box_intersection(box, chunk_key_cells(chunk_key(at, 0)));
        for (int32_t z = part.min.z; chunk && z < part.max.z; z++) {
            for (int32_t y = part.min.y; y < part.max.y; y++) {
                for (int32_t x = part.min.x; x < part.max.x; x++) {
                    karst_material material = chunk_get(chunk, (karst_int3){x, y, z});
                    solid += material != KARST_AIR &&
                             material_entry(&store->materials, material)->desc.flags &
                                 KARST_MATERIAL_COLLIDES;
                }
            }
        }
    }
    karst_read_unlock(&store->view);
    return solid;
}

// `margin` is in voxels, under the foot and over the head.
static double time_peer(crowd *all, int32_t margin) {
    uint64_t solid = 0;
    double start = bench_now();
    for (size_t i = 0; i < CHARACTERS; i++) {
        karst_box box = swept_box(&all->desc, all->starts[i], all->characters[i].position);
        box.min.y -= margin;
        box.max.y += margin;
        solid += test_each_voxel(&all->world->store, box);
    }
    double seconds = bench_now() - start;
    BENCH_CHECK(solid > 0, "the peer met no solid voxel");
    return seconds;
}

// All that a step has to search: it may go up a ledge, or follow the ground down.
static double same_sweep_round(void *context, int index) {
    (void)index;
    crowd *all = context;
    return time_peer(all, (int32_t)(all->desc.step_height / KARST_FIXED_ONE));
}

static double body_only_round(void *context, int index) {
    (void)index;
    return time_peer(context, 0);
}

// The scenes --------------------------------------------------------------------------------------

// Every character is clear of the voxels, and nearly all are where they can be stepped.
static void check_crowd(const crowd *all, const karst_body *body) {
    int held = 0;
    int at_walls = 0;
    for (size_t i = 0; i < CHARACTERS; i++) {
        karst_contact contact;
        BENCH_OK(karst_world_overlap(all->world, body, all->characters[i].position, &contact));
        BENCH_CHECK(contact.outcome == KARST_CONTACT_NONE, "character %zu is in a solid", i);
        held += (all->characters[i].flags & KARST_CHARACTER_HELD) != 0;
        at_walls += (all->characters[i].flags & KARST_CHARACTER_AT_WALL) != 0;
    }
    BENCH_CHECK(held <= CHARACTERS / 100, "%d characters reached unloaded ground", held);
    bench_note("%d of the characters end against a wall", at_walls);
}

static void time_crowd(const char *scene, const char *way, double (*round)(void *, int),
                       crowd *all) {
    bench_contender sides[] = {
        {round, all, 0}, {same_sweep_round, all, 0}, {body_only_round, all, 0}};
    bench_alternate(sides, COUNT_OF(sides), WARM_TICKS);
    bench_alternate(sides, COUNT_OF(sides), TICKS);
    char name[80];
    (void)snprintf(name, sizeof name, "1,000 steps, %s, %s", way, scene);
    bench_row(name, sides[0].seconds * 1e3, "ms", bench_no_target());
    (void)snprintf(name, sizeof name, "over a per-voxel test, %s, %s", way, scene);
    bench_row(name, sides[1].seconds / sides[0].seconds, "x", bench_at_least(10));
    (void)snprintf(name, sizeof name, "over the body's box alone, %s, %s", way, scene);
    bench_row(name, sides[2].seconds / sides[0].seconds, "x", bench_no_target());
}

static void time_each_way(const char *scene, crowd *all) {
    static const struct {
        const char *name;
        double (*round)(void *context, int index);
    } ways[] = {{"a crowd", crowd_round}, {"a crowd after edits", crowd_after_edit_round}};
    crowd *start = bench_allocate(2, sizeof *start);
    crowd *twin = start + 1;
    *start = *all;
    time_crowd(scene, "a call each", call_each_round, all);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        *twin = *start;
        BENCH_OK(karst_crowd_create(all->controller, CHARACTERS, &twin->together));
        time_crowd(scene, ways[i].name, ways[i].round, twin);
        BENCH_CHECK(memcmp(all->characters, twin->characters, sizeof all->characters) == 0,
                    "%s walks differently", ways[i].name);
        karst_crowd_destroy(twin->together);
    }
    free(start);
}

static void run_scene(const char *scene, const karst_generator *generator, karst_box box) {
    crowd *all = bench_allocate(1, sizeof *all);
    karst_world_desc desc = karst_world_defaults();
    desc.generator = generator;
    desc.seed = 1;
    BENCH_OK(karst_world_create(&desc, &all->world));
    BENCH_OK(karst_world_load(all->world, box, NULL));
    all->desc = karst_controller_defaults(desc.voxel_size);
    BENCH_OK(karst_controller_create(all->world, &all->desc, &all->controller));
    karst_body body = karst_cylinder_body(all->desc.radius, all->desc.height);
    karst_box inner = {int3_add(box.min, (karst_int3){128, 0, 128}),
                       int3_add(box.max, (karst_int3){-128, -64, -128})};
    for (size_t i = 0; i < CHARACTERS;) {
        karst_point start;
        if (wander_try_start(all->world, &body, inner, &all->random, &start)) {
            all->characters[i] = karst_character_at(start);
            all->inputs[i++] = wander_heading(&all->random);
        }
    }
    all->edited = karst_voxel_centre(box.min.x + 32, box.min.y + 32, box.min.z + 32);
    time_each_way(scene, all);
    check_crowd(all, &body);
    karst_controller_destroy(all->controller);
    karst_world_destroy(all->world);
    free(all);
}

BENCH_TOPIC(characters) {
    run_scene("level:1", &karst_level_generator, (karst_box){{0, 0, 0}, {1280, 512, 1280}});
    run_scene("terrain:1", &karst_terrain_generator,
              (karst_box){{-512, -192, -512}, {512, 256, 512}});
}
