// Writing MagicaVoxel files, and reading them back.
#include "support/prefabs.h"

#include <unistd.h>

static karst_vox_info info = {.size = sizeof info};

static karst_prefab *round_trip(const karst_prefab *prefab, size_t *merged) {
    char path[64];
    (void)snprintf(path, sizeof path, "written-%d.vox", (int)getpid());
    karst_prefab *back;
    assert_ok(karst_vox_save(path, prefab, merged));
    assert_ok(karst_vox_load(path, NULL, &back, &info));
    assert_int_equal(remove(path), 0);
    return back;
}

// Both must be solid in the same voxels. Gives the largest difference in a colour's channel.
static int compare(const karst_prefab *a, const karst_prefab *b) {
    karst_box box = karst_prefab_solid_bounds(a);
    assert_same_box(karst_prefab_solid_bounds(b), box);
    int largest = 0;
    FOR_EACH_IN_BOX (at, box) {
        karst_material_desc first = material_at(a, at), second = material_at(b, at);
        assert_int_equal(first.name[0] == 'a', second.name[0] == 'a');
        for (size_t channel = 0; channel < 4; channel++) {
            largest = MAX(largest, abs(first.colour[channel] - second.colour[channel]));
        }
    }
    return largest;
}

TEST(every_voxel_and_colour_comes_back_for_any_size_and_place) {
    const struct {
        karst_int3 corner, size;
        uint32_t models;
    } cases[] = {{{0, 0, 0}, {2, 2, 2}, 1},
                 {{-3, -8, -1}, {7, 4, 5}, 1},
                 {{-130, -3, 9}, {256, 5, 6}, 1},
                 {{-301, -2, -2}, {513, 4, 5}, 3},
                 {{5, -999, -7}, {4, 300, 5}, 2},
                 {{-4, 1, -500}, {6, 3, 257}, 2},
                 {{-1073741824, 1073741820, 0}, {5, 4, 3}, 1}};
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        karst_box box = {cases[i].corner, int3_add(cases[i].corner, cases[i].size)};
        karst_prefab *prefab = random_prefab(&random, box, 255, NULL);
        size_t merged;
        karst_prefab *back = round_trip(prefab, &merged);
        assert_int_equal(compare(prefab, back), 0);
        assert_int_equal(merged, 0);
        assert_int_equal(info.models, cases[i].models);
        assert_int_equal(karst_prefab_get(back, box.min), karst_prefab_get(prefab, box.min));
        karst_prefab_release(back);
        karst_prefab_release(prefab);
    }
}

// 1,000 colours in steps of 28 fall into 255 cells of at most 2 or 3 steps a side.
TEST(past_255_materials_the_most_alike_share_an_entry) {
    uint64_t random = 2;
    karst_prefab *prefab = random_prefab(&random, around_zero(16), 1000, NULL);
    size_t merged, entries;
    karst_prefab *back = round_trip(prefab, &merged);
    karst_prefab_entries(back, &entries);
    assert_int_equal(entries, 255);
    assert_in_range(merged, 1000 - 255, 1000);
    assert_in_range(compare(prefab, back), 1, 28 + 14);
    karst_prefab_release(back);
    karst_prefab_release(prefab);
}

TEST(a_lamp_and_a_pane_keep_their_looks_among_many_colours) {
    enum { COUNT = 600 };
    static karst_material_desc palette[COUNT];
    karst_material voxels[COUNT];
    for (int i = 0; i < COUNT; i++) {
        palette[i] = karst_material_defaults();
        (void)snprintf(palette[i].name, sizeof palette[i].name, "part%d", i);
        memcpy(palette[i].colour, &i, 3);
        voxels[i] = (karst_material)(i + 1);
    }
    palette[7].emission = 5;
    palette[7].roughness = 0.5F;
    palette[8].opacity = KARST_TRANSLUCENT;
    palette[8].colour[3] = 100;
    karst_prefab_desc desc = karst_prefab_defaults();
    desc.box.max = (karst_int3){COUNT, 1, 1};
    desc.voxels = voxels;
    desc.palette = palette;
    desc.palette_count = COUNT;
    karst_prefab *prefab;
    assert_ok(karst_prefab_create(&desc, &prefab));
    karst_prefab *back = round_trip(prefab, NULL);
    assert_string_equal(material_at(back, (karst_int3){7, 0, 0}).name,
                        "rgb-070000-rough128-glow1280");
    assert_string_equal(material_at(back, (karst_int3){8, 0, 0}).name, "rgb-080000-alpha100");
    karst_prefab_release(back);
    karst_prefab_release(prefab);
}

TEST(hollows_are_left_out_and_may_leave_nothing) {
    uint64_t random = 3;
    karst_prefab *prefab = random_prefab(&random, around_zero(5), 2, NULL);
    const karst_prefab_mapping hollows[] = {{1, "air"}, {2, "AIR"}};
    for (size_t count = 1; count <= 2; count++) {
        karst_prefab *variant;
        assert_ok(karst_prefab_with_materials(prefab, hollows, count, &variant));
        karst_prefab *back = round_trip(variant, NULL);
        FOR_EACH_IN_BOX (at, around_zero(5)) {
            karst_material entry = karst_prefab_get(prefab, at);
            assert_int_equal(karst_prefab_get(back, at), entry > count ? entry : KARST_AIR);
        }
        assert_int_equal(info.models, 2 - count);
        karst_prefab_release(back);
        karst_prefab_release(variant);
    }
    assert_fails(karst_vox_save("no/such/folder.vox", prefab, NULL), KARST_ERROR_IO, "no/such");
    karst_prefab_release(prefab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_voxel_and_colour_comes_back_for_any_size_and_place),
        cmocka_unit_test(past_255_materials_the_most_alike_share_an_entry),
        cmocka_unit_test(a_lamp_and_a_pane_keep_their_looks_among_many_colours),
        cmocka_unit_test(hollows_are_left_out_and_may_leave_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
