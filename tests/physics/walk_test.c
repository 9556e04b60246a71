// Random walks through caves, each step checked against a test of every voxel.
#include "model.h"

#include "base/hash.h"
#include "support/wander.h"

typedef struct course {
    model scene;
    karst_controller_desc desc;
    karst_body body;
    karst_controller *controller;
} course;

typedef enum fault { SOUND, INSIDE, FROZEN, HOVERING, LEAPT } fault;

static course make_course(karst_box box, float voxel_size, uint64_t *random) {
    karst_world *world = make_world(&karst_cave_generator, box);
    for (int i = 0; i < 150; i++) {
        karst_box near = box_cube(random_voxel(random, box), 30);
        if (box_covers(box, near)) {
            must_apply(world, random_op(random, near, 8));
        }
    }
    course made = {model_of(world, box), karst_controller_defaults(voxel_size), .controller = NULL};
    made.body = karst_cylinder_body(made.desc.radius, made.desc.height);
    assert_ok(karst_controller_create(world, &made.desc, &made.controller));
    return made;
}

static void release_course(course *made) {
    karst_controller_destroy(made->controller);
    model_release(&made->scene);
}

static bool is_free(const course *made, karst_point position, karst_point offset) {
    return model_overlap(&made->scene, &made->body, point_add(position, offset)) ==
           KARST_CONTACT_NONE;
}

static fault find_fault(const course *made, const karst_character *before,
                        const karst_character *after) {
    if (!is_free(made, after->position, (karst_point){0, 0, 0}) ||
        after->flags & (KARST_CHARACTER_LIFTED | KARST_CHARACTER_BURIED)) {
        return INSIDE;
    }
    if (after->flags & KARST_CHARACTER_GROUNDED &&
        is_free(made, after->position, (karst_point){0, -1, 0})) {
        return HOVERING;
    }
    karst_fixed dx = after->position.x - before->position.x;
    karst_fixed dz = after->position.z - before->position.z;
    karst_fixed most = made->desc.speed * 3 / 2 / made->desc.tick_rate + 8;
    if (dx * dx + dz * dz > most * most) {
        return LEAPT;
    }
    // It has not moved across, although it wants to and the way is open.
    karst_point way = {(after->velocity.x + before->carry.x) / made->desc.tick_rate, 0,
                       (after->velocity.z + before->carry.z) / made->desc.tick_rate};
    bool stands = dx == 0 && dz == 0 && !(after->flags & KARST_CHARACTER_HELD);
    bool steady =
        after->velocity.x == before->velocity.x && after->velocity.z == before->velocity.z;
    return stands && steady && (way.x | way.z) != 0 && is_free(made, before->position, way) ? FROZEN
                                                                                            : SOUND;
}

// On the ground; for `contacts` of 1 also against a wall, and for 2 in a corner.
static karst_character start_walk(const course *made, uint64_t *random, int contacts) {
    karst_box box = made->scene.box;
    karst_box inner = {int3_add(box.min, int3_splat(24)), int3_add(box.max, int3_splat(-24))};
    for (;;) {
        karst_contact contact = {.outcome = KARST_CONTACT_HIT};
        bool found =
            wander_try_start(made->scene.world, &made->body, inner, random, &contact.position);
        for (int i = 0; found && i < contacts; i++) {
            karst_fixed reach = KARST_VOXELS(random_next(random) & 1 ? 20 : -20);
            karst_point motion = {i == 0 ? reach : 0, 0, i == 1 ? reach : 0};
            assert_ok(karst_world_sweep(made->scene.world, &made->body, contact.position, motion,
                                        &contact));
            found = contact.outcome == KARST_CONTACT_HIT;
        }
        if (found) {
            return karst_character_at(contact.position);
        }
    }
}

static uint64_t hash_character(uint64_t hash, const karst_character *character) {
    const int64_t fields[] = {character->flags,      character->position.x, character->position.y,
                              character->position.z, character->velocity.x, character->velocity.y,
                              character->velocity.z, character->view_offset};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        hash = hash_pair(hash, (uint64_t)fields[i], i);
    }
    return hash;
}

// Returns a hash of every state on the way.
static uint64_t walk_about(uint64_t random, karst_box box, float voxel_size, int walks) {
    course made = make_course(box, voxel_size, &random);
    uint64_t hash = 0;
    int at_walls = 0;
    for (int i = 0; i < walks; i++) {
        karst_character character = start_walk(&made, &random, i % 3);
        karst_character_input input = wander_heading(&random);
        for (int tick = 0; tick < 150; tick++) {
            karst_character before = character;
            assert_ok(karst_controller_step(made.controller, &character, &input));
            assert_int_equal(find_fault(&made, &before, &character), SOUND);
            at_walls += (character.flags & KARST_CHARACTER_AT_WALL) != 0;
            hash = hash_character(hash, &character);
            wander_on(&input, &random);
        }
    }
    assert_in_range(at_walls, walks * 5, walks * 120);
    release_course(&made);
    return hash;
}

TEST(random_walks_never_freeze_or_enter_a_solid) {
    walk_about(1, around_zero(64), 0.1F, 800);
}

TEST(walks_are_as_sound_at_the_coordinate_limits) {
    walk_about(2, box_cube(int3_splat(KARST_COORDINATE_LIMIT - 128), 128), 0.1F, 50);
    walk_about(3, box_cube(int3_splat(-KARST_COORDINATE_LIMIT), 128), 0.1F, 50);
}

TEST(walks_are_as_sound_in_other_sizes_of_voxel) {
    walk_about(4, around_zero(64), 1, 300);
    walk_about(5, around_zero(64), 0.25F, 200);
    walk_about(6, around_zero(128), 0.03F, 6);
}

// Drops characters on generated ground, lets them settle, and walks them straight for a second.
static void cross_rough_ground(const karst_generator *generator, karst_box box) {
    course made = {
        {make_world(generator, box), box, NULL}, karst_controller_defaults(0.1F), .body = {0}};
    made.body = karst_cylinder_body(made.desc.radius, made.desc.height);
    assert_ok(karst_controller_create(made.scene.world, &made.desc, &made.controller));
    uint64_t random = 9;
    int open_ticks = 0;
    for (int i = 0; i < 100; i++) {
        karst_character character = start_walk(&made, &random, 0);
        karst_character before = character;
        karst_character_input input = karst_walk(0, 0, false);
        for (int tick = 0; tick < 300; tick++) {
            before = character;
            assert_ok(karst_controller_step(made.controller, &character, &input));
        }
        assert_memory_equal(&character, &before, sizeof before);
        input = karst_walk(KARST_FULL_SPEED, 0, false);
        for (int tick = 0, clear = 0; tick < 60; tick++) {
            before = character;
            assert_ok(karst_controller_step(made.controller, &character, &input));
            clear = character.flags == KARST_CHARACTER_GROUNDED ? clear + 1 : 0;
            if (clear > 10) {
                assert_int_equal(character.position.x - before.position.x, made.desc.speed / 60);
                open_ticks++;
            }
        }
    }
    assert_true(open_ticks > 1000);
    release_course(&made);
}

TEST(rough_ground_neither_shakes_nor_slows_a_character) {
    cross_rough_ground(&karst_level_generator, box_cube(int3_splat(0), 256));
    cross_rough_ground(&karst_terrain_generator, around_zero(128));
}

// Whether a character that pushes one way ends by going to and fro, without slipping off anything.
static bool trembles(const course *made, karst_character character, karst_character_input input) {
    for (int tick = 0; tick < 200; tick++) {
        assert_ok(karst_controller_step(made->controller, &character, &input));
    }
    const karst_point start = character.position;
    karst_fixed path = 0;
    uint32_t flags = 0;
    for (int tick = 0; tick < 60; tick++) {
        karst_point before = character.position;
        assert_ok(karst_controller_step(made->controller, &character, &input));
        path += llabs(character.position.x - before.x) + llabs(character.position.z - before.z);
        flags |= character.flags;
    }
    karst_fixed gone =
        llabs(character.position.x - start.x) + llabs(character.position.z - start.z);
    return !(flags & KARST_CHARACTER_SLIPPING) && path > 4 * gone + KARST_FIXED_ONE;
}

TEST(a_steady_push_into_rough_rock_does_not_shake_a_character) {
    uint64_t random = 10;
    course made = make_course(around_zero(128), 0.1F, &random);
    int trembling = 0;
    for (int i = 0; i < 600; i++) {
        karst_character character = start_walk(&made, &random, 1);
        trembling += trembles(&made, character, wander_heading(&random));
    }
    assert_int_equal(trembling, 0);
    release_course(&made);
}

TEST(a_walk_has_a_pinned_hash) {
    assert_int_equal(walk_about(7, around_zero(64), 0.1F, 30), 0x78C7AAA1B0F60136);
}

TEST(the_checker_finds_planted_faults) {
    uint64_t random = 8;
    course made = make_course(around_zero(64), 0.1F, &random);
    karst_character before = start_walk(&made, &random, 0);
    before.flags = KARST_CHARACTER_GROUNDED;
    assert_int_equal(find_fault(&made, &before, &before), SOUND);
    karst_character after = before;
    after.position.y--;
    assert_int_equal(find_fault(&made, &before, &after), INSIDE);
    after.position.y += 2;
    assert_int_equal(find_fault(&made, &before, &after), HOVERING);
    after = before;
    before.position.x -= KARST_VOXELS(2);
    assert_int_equal(find_fault(&made, &before, &after), LEAPT);
    after.velocity.x = is_free(&made, after.position, (karst_point){1, 0, 0}) ? 60 : -60;
    assert_int_equal(find_fault(&made, &after, &after), FROZEN);
    release_course(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_walks_never_freeze_or_enter_a_solid),
        cmocka_unit_test(walks_are_as_sound_at_the_coordinate_limits),
        cmocka_unit_test(walks_are_as_sound_in_other_sizes_of_voxel),
        cmocka_unit_test(rough_ground_neither_shakes_nor_slows_a_character),
        cmocka_unit_test(a_steady_push_into_rough_rock_does_not_shake_a_character),
        cmocka_unit_test(a_walk_has_a_pinned_hash),
        cmocka_unit_test(the_checker_finds_planted_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
