// JSON material tables.
#include "support/allocator.h"
#include "support/test.h"

#include <karst/format.h>

#include <stdio.h>

#define TABLE "table.json"

static void write_table(const char *json) {
    FILE *file = fopen(TABLE, "wb");
    assert_non_null(file);
    assert_true(fputs(json, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static karst_material_desc only_entry(const char *json) {
    write_table(json);
    karst_material_table *table;
    assert_ok(karst_material_table_load(TABLE, &karst_level_generator, NULL, &table));
    size_t count;
    karst_material_desc desc = *karst_material_table_entries(table, &count);
    assert_int_equal(count, 1);
    assert_int_equal(desc.size, sizeof desc);
    karst_material_table_destroy(table);
    return desc;
}

TEST(every_key_reaches_its_field) {
    karst_material_desc desc = only_entry(
        "{\"Materials\": [{\"name\": \"glass\", \"COLOR\": \"#10a0Ff80\", \"roughness\": 0.25,"
        "\"emission\": 3, \"opacity\": \"Translucent\", \"hardness\": 4294967295,"
        "\"density\": 2500, \"strength\": 7, \"absorption\": [0.5, 0.25, 1],"
        "\"transmission\": 0.125, \"tiles\": [1, 2, 3, 4, 5, 65535], \"indestructible\": true,"
        "\"collides\": false, \"liquid\": true, \"loose\": true}]}");
    assert_string_equal(desc.name, "glass");
    assert_memory_equal(desc.colour, "\x10\xA0\xFF\x80", 4);
    assert_true(desc.roughness == 0.25F && desc.emission == 3);
    assert_int_equal(desc.opacity, KARST_TRANSLUCENT);
    assert_true(desc.hardness == UINT32_MAX && desc.density == 2500 && desc.strength == 7);
    assert_memory_equal(desc.absorption, ((float[]){0.5F, 0.25F, 1}), sizeof desc.absorption);
    assert_true(desc.transmission[0] == 0.125F && desc.transmission[2] == 0.125F);
    assert_memory_equal(desc.tiles, ((uint16_t[]){1, 2, 3, 4, 5, 65535}), sizeof desc.tiles);
    assert_int_equal(desc.flags,
                     KARST_MATERIAL_INDESTRUCTIBLE | KARST_MATERIAL_LIQUID | KARST_MATERIAL_LOOSE);
}

TEST(recolouring_a_generators_material_keeps_the_rest_of_it) {
    karst_material_desc desc = only_entry("[{\"colour\": [1, 2, 3], \"name\": \"bedrock\"}]");
    assert_memory_equal(desc.colour, "\1\2\3\xFF", 4);
    assert_true(desc.flags & KARST_MATERIAL_INDESTRUCTIBLE);
}

TEST(a_bad_table_is_named_with_its_line_and_cause) {
    static const char *const cases[][2] = {
        {"", ":1: the file is empty"},
        {"[\n{\"name\": \"a\"}\n{}]", ":3: this is not valid JSON"},
        {"[{\"roughness\": 0,5}]", "decimal comma"},
        {"// Mine\n[]", "no comments"},
        {"```json\n[]\n```", ":1: a backtick is not JSON"},
        {"[{\"roughness\": NaN}]", "no NaN"},
        {"[{\"roughness\": -Infinity}]", "or Infinity"},
        {"[{'name': 'a'}]", "double quotes"},
        {"[{\"name\": \"\\\\u0000\"},\n{\"name\": \"a\\u0000b\"}]", ":2: a string cannot hold"},
        {"{\"materials\": [],\n\"extra\": 1}", ":2: unexpected key \"extra\""},
        {"{\"materials\": {}}", "with an array"},
        {"[\n7]", ":2: a material must be an object"},
        {"[\n{}]", ":2: this material has no \"name\""},
        {"[{\"name\": \"[a\\\",{\", \"tiles\": [1,2,3,4,5,6]},\n\n{\"name\": \"b\",\n\"hard\": 1}]",
         ":4: unknown key \"hard\"; the keys are name, colour"},
        {"[{\"name\": \"a\"},\n{\"name\": \"A\"}]", ":2: the material 'A' is listed twice"},
        {"[{\"name\": \"air\"}]", "built in"},
        {"[{\"name\": 5}]", "\"name\" must be a string"},
        {"[{\"name\": \"a\", \"loose\": true, \"Loose\": true}]", "given twice"},
        {"[{\"name\": \"a\", \"hardness\": 1.5}]", "\"hardness\" must be a whole number"},
        {"[{\"name\": \"a\", \"density\": -1}]", "\"density\" must be"},
        {"[{\"name\": \"a\", \"emission\": 1e999}]", "\"emission\" must be"},
        {"[{\"name\": \"a\", \"colour\": [0.5, 0.5, 0.5]}]", "from 0 to 255"},
        {"[{\"name\": \"a\", \"colour\": \"#12345g\"}]", "#rrggbb"},
        {"[{\"name\": \"a\", \"absorption\": [0, 1]}]", "or three"},
        {"[{\"name\": \"a\", \"liquid\": 1}]", "true or false"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_table(cases[i][0]);
        karst_material_table *table;
        assert_fails(karst_material_table_load(TABLE, NULL, NULL, &table), KARST_ERROR_FORMAT,
                     cases[i][1]);
        assert_null(table);
    }
}

TEST(each_allocation_may_fail) {
    write_table("[{\"name\": \"slate\"}, {\"name\": \"ore\"}]");
    test_allocator allocator = {0};
    karst_allocator hooks = test_allocator_hooks(&allocator);
    bool failed = true;
    for (int turn = 1; failed; turn++) {
        test_allocator_fail_at(&allocator, turn);
        karst_material_table *table;
        karst_result result =
            karst_material_table_load(TABLE, &karst_level_generator, &hooks, &table);
        failed = test_allocator_disarm(&allocator);
        assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
        karst_material_table_destroy(table);
        assert_int_equal(counter_get(&allocator.bytes), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_reaches_its_field),
        cmocka_unit_test(recolouring_a_generators_material_keeps_the_rest_of_it),
        cmocka_unit_test(a_bad_table_is_named_with_its_line_and_cause),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
