// Plug-ins: what is refused, and what Karst makes of what they write.
#include "generate/fixture.h"

#include <stdio.h>

// What the plug-in below does.
typedef struct script {
    const char *material_name;
    karst_material raw_id; // Written in place of the plug-in's own material, if not air.
    karst_result open_result, fill_result;
    const char *reason;
    int opened;
} script;

static bool describe(void *user, uint32_t index, karst_material_desc *desc) {
    (void)snprintf(desc->name, sizeof desc->name, "%s", ((script *)user)->material_name);
    return index == 0;
}

static karst_result open_plugin(void *user, uint32_t seed, const void *parameters, size_t bytes,
                                const karst_allocator *allocator, void **state) {
    (void)seed, (void)parameters, (void)bytes, (void)allocator;
    script *plan = user;
    plan->opened += plan->open_result == KARST_OK;
    *state = plan;
    return plan->open_result;
}

static void close_plugin(void *state, const karst_allocator *allocator) {
    (void)allocator;
    ((script *)state)->opened--;
}

static karst_result fill(const karst_generate_request *request, karst_writer *writer) {
    const script *plan = request->state;
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        karst_write_uniform(writer, brick, plan->raw_id ? plan->raw_id : request->materials[1]);
    }
    return plan->reason ? karst_plug_in_error(plan->fill_result, plan->reason) : plan->fill_result;
}

static bool claim_raw_id(const karst_generate_request *request, karst_material *material) {
    *material = ((const script *)request->state)->raw_id;
    return true;
}

static karst_generator plugin(script *plan) {
    *plan = (script){.material_name = "clay"};
    return (karst_generator){.size = sizeof(karst_generator),
                             .name = "potter",
                             .user = plan,
                             .describe_material = describe,
                             .open = open_plugin,
                             .close = close_plugin,
                             .fill = fill};
}

TEST(a_faulty_description_is_refused_with_its_cause) {
    fixture f;
    fixture_start(&f);
    script plan;
    const karst_generator good = plugin(&plan);
    const char *const names[] = {
        NULL, "", "two words", "\xFF",
        "a-name-of-sixty-four-bytes-which-is-just-one-more-than-the-limit"};
    karst_generator bad = good;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bad.name = names[i];
        assert_fails(fixture_bind(&f, &bad, 0, NULL, 0), KARST_ERROR_ARGUMENT, "`name`");
    }
    bad = good, bad.size = 0;
    assert_fails(fixture_bind(&f, &bad, 0, NULL, 0), KARST_ERROR_ARGUMENT, "`size`");
    bad = good, bad.fill = NULL;
    assert_fails(fixture_bind(&f, &bad, 0, NULL, 0), KARST_ERROR_ARGUMENT, "no `fill`");
    bad = good, bad.flags = 6;
    assert_fails(fixture_bind(&f, &bad, 0, NULL, 0), KARST_ERROR_UNSUPPORTED, "flags");
    bad = good, bad.bounds.max = int3_splat(INT32_MAX);
    assert_fails(fixture_bind(&f, &bad, 0, NULL, 0), KARST_ERROR_LIMIT, "bounds");
    plan.material_name = "wet clay";
    assert_fails(fixture_bind(&f, &good, 0, NULL, 0), KARST_ERROR_ARGUMENT, "material 0 of");
    fixture_close(&f);
    assert_int_equal(plan.opened, 0);
}

TEST(parameters_that_would_be_ignored_or_are_too_long_are_refused) {
    fixture f;
    fixture_start(&f);
    const karst_generator *cave = &karst_cave_generator;
    assert_fails(fixture_bind(&f, cave, 0, "x", 1), KARST_ERROR_ARGUMENT, "no parameters");
    assert_fails(fixture_bind(&f, &karst_solid_generator, 0, "x", 1), KARST_ERROR_ARGUMENT,
                 "no parameters");
    assert_fails(fixture_bind(&f, cave, 0, NULL, 1), KARST_ERROR_ARGUMENT, "NULL");
    assert_fails(fixture_bind(&f, cave, 0, "x", SIZE_MAX), KARST_ERROR_LIMIT, "268435456");
    fixture_close(&f);
}

TEST(a_failing_plugin_is_named_and_never_borrows_an_old_message) {
    fixture f;
    fixture_start(&f);
    script plan;
    karst_generator generator = plugin(&plan);
    plan.open_result = KARST_ERROR_IO;
    assert_fails(fixture_bind(&f, &generator, 0, NULL, 0), KARST_ERROR_IO,
                 "'potter' did not open: it gave no reason");
    plan.open_result = KARST_OK;
    assert_ok(fixture_bind(&f, &generator, 0, NULL, 0));

    karst_chunk *chunk = NULL;
    karst_chunk_key key = {1, -2, 3, 0};
    plan.fill_result = KARST_ERROR_FORMAT;
    plan.reason = "the kiln is 100%s cold";
    for (int round = 0; round < 2; round++) {
        assert_fails(karst_source_make(&f.source, key, f.writer, &chunk), KARST_ERROR_FORMAT,
                     "'potter' failed on chunk 1,-2,3 of level 0: the kiln is 100%s cold");
    }
    plan.reason = NULL;
    assert_fails(karst_source_make(&f.source, key, f.writer, &chunk), KARST_ERROR_FORMAT,
                 "it gave no reason");
    fixture_close(&f);
    assert_int_equal(plan.opened, 0);
}

TEST(a_material_that_the_table_lacks_never_reaches_a_chunk) {
    script plan;
    karst_generator generator = plugin(&plan);
    generator.is_uniform = claim_raw_id;
    plan.raw_id = 2;
    fixture f;
    fixture_open(&f, &generator, 0);
    karst_chunk *chunk = NULL;
    assert_fails(karst_source_make(&f.source, (karst_chunk_key){0}, f.writer, &chunk),
                 KARST_ERROR_ARGUMENT, "wrote material 2");
    assert_null(chunk);
    fixture_close(&f);
}

TEST(materials_are_bound_by_name) {
    script plan;
    karst_generator generator = plugin(&plan);
    plan.material_name = "Crystal";
    fixture f;
    fixture_open(&f, &karst_empty_generator, 0);
    assert_ok(fixture_bind(&f, &generator, 0, NULL, 0));
    karst_chunk *chunk = fixture_make(&f, (karst_chunk_key){0});
    assert_int_equal(chunk_get(chunk, int3_splat(5)), KARST_CRYSTAL);
    assert_int_equal(f.materials.count, KARST_WATER + 1);
    assert_true(material_entry(&f.materials, KARST_CRYSTAL)->desc.emission > 0);
    karst_chunk_release(chunk);
    fixture_close(&f);
}

TEST(only_air_lies_outside_the_bounds_at_any_level) {
    script plan;
    karst_generator generator = plugin(&plan);
    generator.bounds = (karst_box){{-1, 0, 0}, {1, 1, 130}};
    generator.flags = KARST_GENERATOR_UNSTABLE;
    fixture f;
    fixture_open(&f, &generator, 0);
    const karst_box rounded = {{-64, 0, 0}, {64, 64, 192}};
    for (int32_t level = 0; level <= KARST_MAX_LEVEL; level += 2) {
        for (int32_t x = -2; x < 0; x++) {
            karst_chunk_key key = {x, 0, 0, level};
            karst_chunk *chunk = fixture_make(&f, key);
            uint32_t wrong = 0;
            FOR_EACH_IN_BOX (at, chunk_key_cells(key)) {
                wrong += chunk_get(chunk, at) != box_holds(box_coarsen(rounded, level), at);
            }
            assert_int_equal(wrong, 0);
            assert_true(chunk->edited);
            karst_chunk_release(chunk);
        }
    }
    fixture_close(&f);
}

TEST(built_in_worlds_are_found_by_name_and_survive_each_failed_allocation) {
    const char *const names[] = {"level", "Cave", "SOLID", "empty", "terrain", "heightmap"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool failed = true;
        for (int64_t turn = 1; failed; turn++) {
            fixture f;
            fixture_start(&f);
            test_allocator_fail_at(&f.allocator, turn);
            karst_chunk *chunk = NULL;
            karst_result result = fixture_bind(&f, karst_find_generator(names[i]), 1, NULL, 0);
            if (result == KARST_OK) {
                result =
                    karst_source_make(&f.source, (karst_chunk_key){.level = 4}, f.writer, &chunk);
            }
            failed = test_allocator_disarm(&f.allocator);
            assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
            karst_chunk_release(chunk);
            fixture_close(&f);
        }
    }
    assert_null(karst_find_generator("caves"));
    assert_null(karst_find_generator(NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faulty_description_is_refused_with_its_cause),
        cmocka_unit_test(parameters_that_would_be_ignored_or_are_too_long_are_refused),
        cmocka_unit_test(a_failing_plugin_is_named_and_never_borrows_an_old_message),
        cmocka_unit_test(a_material_that_the_table_lacks_never_reaches_a_chunk),
        cmocka_unit_test(materials_are_bound_by_name),
        cmocka_unit_test(only_air_lies_outside_the_bounds_at_any_level),
        cmocka_unit_test(built_in_worlds_are_found_by_name_and_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
