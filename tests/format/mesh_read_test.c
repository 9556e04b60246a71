// The mesh readers, on files that are spelt out here as other programs write them.
#include "base/bytes.h"
#include "support/allocator.h"
#include "support/test.h"

#include <karst/mesh_file.h>

#include <math.h>
#include <stdio.h>

typedef struct sample {
    karst_mesh_format format;
    size_t size;
    uint8_t bytes[2048];
} sample;

static void put(sample *file, const void *bytes, size_t size) {
    assert_true(file->size + size <= sizeof file->bytes);
    file->size = (size_t)(put_bytes(file->bytes + file->size, bytes, size) - file->bytes);
}

static sample text_sample(karst_mesh_format format, const char *text) {
    sample file = {.format = format};
    put(&file, text, strlen(text));
    return file;
}

// Every sample is this pyramid, of volume 4, with its first corner orange if it has colours.
static const float points[5][3] = {{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}, {1, 1, 3}};
static const uint8_t corners[18] = {0, 3, 2, 2, 1, 0, 0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4};
static const uint8_t orange[4] = {255, 132, 0, 255};

static sample obj_sample(void) {
    return text_sample(KARST_MESH_OBJ,
                       "\xEF\xBB\xBF# A pyramid\r\nmtllib lost.mtl\r\no Thing\r\n"
                       "v 0 0 0 255 132 0\r\nv\t2.0 0 0 1.0\r\nV 2e0 +2 -0\r\nv 0 2 0 # Four\r\n"
                       "vt 0 0\r\nvn 0 0 1\r\nusemtl none\r\ns off\r\nl 1 2\r\n"
                       "f 1/1/1 4/1/1 \\\r\n 3/1/1 2/1/1\r\nv 1 1 3\r\n\r\n"
                       "f -5 -4 -1\r\nf 2//1 3//1 5//1\r\nf 3/1 4/1 5/1 \r\nf 4 1 5");
}

#define PLY_HEADER(format, end)                                                                    \
    "ply" end "format " format " 1.0" end "comment not the end_header" end "element vertex 5" end  \
    "property float x" end "property float32 y" end "property float z" end                         \
    "property uchar red" end "property uchar green" end "property uchar blue" end                  \
    "property uchar quality" end "element face 5" end "property list uchar int vertex_index" end   \
    "element edge 1" end "property list uchar uchar crease" end "end_header" end

static sample text_ply_sample(void) {
    return text_sample(
        KARST_MESH_PLY,
        PLY_HEADER("ascii", "\r\n") "0 0 0 255 132 0 nan\n2 0 0 1 1 1 0\n"
                                    "2 2 0 1 1 1 0\n0 2 0 1 1 1 0\n1 1 3 1 1 1 0\n\n"
                                    "4 0 3 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n0");
}

static void put_word(sample *file, const void *word, bool is_big_endian) {
    for (int i = 0; i < 4; i++) {
        put(file, (const uint8_t *)word + (is_big_endian ? 3 - i : i), 1);
    }
}

static sample binary_ply_sample(bool big) {
    sample file = text_sample(KARST_MESH_PLY, big ? PLY_HEADER("binary_big_endian", "\r\n")
                                                  : PLY_HEADER("binary_little_endian", "\n"));
    for (int i = 0; i < 15; i++) {
        put_word(&file, &points[i / 3][i % 3], big);
        put(&file, orange, i % 3 == 2 ? 4 : 0);
    }
    put(&file, "\4", 1);
    for (int i = 0; i < 18; i++) {
        put(&file, "\3", i >= 6 && i % 3 == 0);
        if (i != 3 && i != 5) {
            put_word(&file, &(int32_t){corners[i]}, big);
        }
    }
    put(&file, "\1\7", 2);
    return file;
}

static sample text_stl_sample(void) {
    sample file = text_sample(KARST_MESH_STL, "SOLID two words\n");
    for (int i = 0; i < 18; i++) {
        const float *at = points[corners[i]];
        char line[200];
        int size = snprintf(line, sizeof line, "%s%s\tvertex %e %g %f\n%s",
                            i == 6 ? "endsolid\nsolid\n" : "",
                            i % 3 == 0 ? "facet normal -1.#IND 0 0\n outer loop\n" : "", at[0],
                            at[1], at[2], i % 3 == 2 ? " endloop\nENDFACET\n" : "");
        put(&file, line, (size_t)size);
    }
    put(&file, "endsolid", 8);
    return file;
}

static sample binary_stl_sample(void) {
    sample file = text_sample(KARST_MESH_STL, "solid, says a program that writes binary");
    file.size = 80;
    put(&file, &(uint32_t){6}, 4);
    for (int i = 0; i < 18; i++) {
        put(&file, points[0], i % 3 == 0 ? 12 : 0);
        put(&file, points[corners[i]], 12);
        put(&file, &(uint16_t){1 << 15 | 31 << 10 | 16 << 5}, i % 3 == 2 ? 2 : 0);
    }
    return file;
}

// Positions and colours are interleaved. The base is a fan, and the sides are two strips.
static sample glb_with(const char *nodes, const char *position_count) {
    char json[1600];
    size_t size = (size_t)snprintf(
        json, sizeof json,
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[%s],"
        "\"meshes\":[{\"primitives\":["
        "{\"attributes\":{\"POSITION\":0,\"COLOR_0\":1},\"indices\":2,\"mode\":6,\"material\":0},"
        "{\"attributes\":{\"POSITION\":0},\"indices\":3,\"mode\":5},"
        "{\"attributes\":{\"POSITION\":0},\"mode\":1}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0.4461,1,0.5]}}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":%s,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":12,\"componentType\":5121,\"normalized\":true,"
        "\"count\":5,\"type\":\"VEC4\"},"
        "{\"bufferView\":1,\"componentType\":5121,\"count\":4,\"type\":\"SCALAR\"},"
        "{\"bufferView\":1,\"byteOffset\":4,\"componentType\":5121,\"count\":10,\"type\":"
        "\"SCALAR\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":80,\"byteStride\":16},"
        "{\"buffer\":0,\"byteOffset\":80,\"byteLength\":14}],\"buffers\":[{\"byteLength\":96}]}   ",
        nodes, position_count);
    uint32_t padded = (uint32_t)size / 4 * 4;
    sample file = text_sample(KARST_MESH_GLB, "glTF");
    put(&file, (uint32_t[]){2, 28 + padded + 96, padded, 0x4E4F534A}, 16);
    put(&file, json, padded);
    put(&file, (uint32_t[]){96, 0x004E4942}, 8);
    for (int i = 0; i < 5; i++) {
        put(&file, points[i], 12);
        put(&file, orange, 4);
    }
    put(&file, (uint8_t[16]){0, 3, 2, 1, 0, 1, 4, 2, 2, 2, 2, 3, 4, 0}, 16);
    return file;
}

enum { SAMPLE_COUNT = 7 };

static sample sample_number(int number) {
    const sample all[SAMPLE_COUNT] = {obj_sample(),
                                      text_ply_sample(),
                                      binary_ply_sample(false),
                                      binary_ply_sample(true),
                                      text_stl_sample(),
                                      binary_stl_sample(),
                                      glb_with("{\"mesh\":0}", "5")};
    return all[number];
}

// From a block of just its size, so that a sanitizer sees a read past the end.
static karst_result parse(const sample *file, const karst_allocator *allocator,
                          karst_mesh_file **read) {
    void *bytes = malloc(MAX(file->size, 1));
    assert_non_null(bytes);
    put_bytes(bytes, file->bytes, file->size);
    karst_result result =
        karst_mesh_file_parse(bytes, file->size, file->format, "m", allocator, read);
    free(bytes);
    return result;
}

static karst_mesh_report report_on(sample file) {
    karst_mesh_file *read;
    karst_mesh_report report = {.size = sizeof report};
    assert_ok(parse(&file, NULL, &read));
    assert_ok(karst_mesh_validate(karst_mesh_file_mesh(read), NULL, &report));
    karst_mesh_file_destroy(read);
    return report;
}

static void assert_refused(sample file, const char *words) {
    karst_mesh_file *read;
    assert_fails(parse(&file, NULL, &read), KARST_ERROR_FORMAT, words);
    assert_null(read);
}

TEST(every_form_gives_the_pyramid_and_its_colour) {
    for (int number = 0; number < SAMPLE_COUNT; number++) {
        sample file = sample_number(number);
        karst_mesh_report report = report_on(file);
        assert_true(report.triangles == 6 && report.volume == 4 && report.high[2] == 3);
        assert_true(report.fit_for_inside_tests && report.manifold);
        karst_mesh_file *read;
        assert_ok(parse(&file, NULL, &read));
        if (number == 4) {
            assert_null(karst_mesh_file_colours(read));
        } else {
            assert_memory_equal(karst_mesh_file_colours(read), orange, 4);
        }
        karst_mesh_file_destroy(read);
    }
}

TEST(nodes_move_turn_and_mirror_their_meshes) {
    karst_mesh_report report = report_on(glb_with(
        "{\"children\":[1],\"translation\":[10,0,0],\"rotation\":[0,0,0.70710678,0.70710678]},"
        "{\"mesh\":0,\"matrix\":[3,0,0,0,0,1,0,0,0,0,-1,0,0,0,1,1]}",
        "5"));
    const float low[3] = {8, 0, -2};
    const float high[3] = {10, 6, 1};
    for (int axis = 0; axis < 3; axis++) {
        assert_float_equal(report.low[axis], low[axis], 1e-5);
        assert_float_equal(report.high[axis], high[axis], 1e-5);
    }
    assert_true(report.fit_for_inside_tests && fabs(report.volume - 12) < 1e-5);
}

TEST(a_concave_polygon_keeps_its_area_from_whichever_corner_it_starts) {
    for (int start = 0; start < 9; start++) {
        sample file = text_sample(KARST_MESH_OBJ, "v 0 0 0\nv 0 1 0\nv 0 3 0\nv 0 3 3\nv 0 2 3\n"
                                                  "v 0 2 1\nv 0 1 1\nv 0 1 3\nv 0 0 3\nf");
        for (int i = 0; i < 9; i++) {
            put(&file, (char[]){' ', (char)('1' + (start + i) % 9)}, 2);
        }
        karst_mesh_report report = report_on(file);
        assert_true(report.area == 7 && report.triangles == 7 && report.usable_as_surface);
    }
}

TEST(ply_strips_restart_at_minus_one) {
    sample file = text_sample(KARST_MESH_PLY,
                              "ply\nformat binary_little_endian 1.0\nelement tristrips 1\n"
                              "property list int short vertex_indices\nelement vertex 5\n"
                              "property float x\nproperty float y\nproperty float z\nend_header\n");
    put(&file, &(int32_t){14}, 4);
    put(&file, (int16_t[14]){0, 3, 1, 2, -1, 0, 1, 4, 2, -1, 2, 3, 4, 0}, 28);
    put(&file, points, sizeof points);
    karst_mesh_report report = report_on(file);
    assert_true(report.fit_for_inside_tests && report.volume == 4);
}

TEST(a_mesh_far_away_keeps_its_shape) {
    sample file = text_sample(KARST_MESH_OBJ, "v 1e9 0 0\nv 1000000000.5 0 0\nv 1e9 1 0\nf 1 2 3");
    assert_true(report_on(file).area == 0.25);
    karst_mesh_file *read;
    double origin[3];
    assert_ok(parse(&file, NULL, &read));
    karst_mesh_file_origin(read, origin);
    assert_true(origin[0] + karst_mesh_file_mesh(read)->positions[3] == 1000000000.5);
    karst_mesh_file_destroy(read);
}

TEST(bad_text_is_refused_with_its_line_and_cause) {
    const char *const cases[][2] = {
        {"v 0 0 0\nv 1,5 0 0", "m:2: '1,5' has a decimal comma"},
        {"v 0 0\n", "m:1: a vertex is missing a number"},
        {"v 0 nan 0", "'nan' is not a number"},
        {"v 0 1e999 0", "limit"},
        {"v 0 0 0\nf 1 1 99999999999999\nv 0 0 0", "m:2: a face uses vertex"},
        {"v 0 0 0\nf 1 1 -2", "'-2' names no vertex"},
        {"v 0 0 0\nf 0 1 1", "'0' names no vertex"},
        {"v 0 0 0\nf 1 1", "2 of the 3 corners"},
        {"<html>Not found</html>", "not an OBJ file"},
        {"", "empty"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(text_sample(KARST_MESH_OBJ, cases[i][0]), cases[i][1]);
    }
    assert_refused(text_sample(KARST_MESH_PLY, PLY_HEADER("ascii", "\n") "0 0 0 1 1 1 0 9"),
                   "m:17: the line has more numbers");
    assert_refused(text_sample(KARST_MESH_PLY, "ply\nelement vertex 1\nproperty half x\n"),
                   "'half'");
    assert_refused(text_sample(KARST_MESH_STL, "v 0 0 0"), "not STL");
}

TEST(counts_that_lie_are_refused) {
    sample stl = binary_stl_sample();
    memset(stl.bytes + 80, 0xFF, 4);
    assert_refused(stl, "truncated");
    memset(stl.bytes + 80, 0, 4);
    assert_refused(stl, "too long");
    assert_refused(text_sample(KARST_MESH_PLY,
                               "ply\nformat binary_little_endian 1.0\nelement none 2000000000\n"
                               "element vertex 2000000000\nproperty char x\nproperty char y\n"
                               "property char z\nend_header\nabc"),
                   "truncated");
    assert_refused(glb_with("{\"mesh\":0}", "4000000000"), "past the end");
    assert_refused(glb_with("{\"mesh\":1}", "5"), "'meshes'");
    assert_refused(glb_with("{\"children\":[1]},{\"children\":[0]}", "5"), "twice");
}

// An OBJ file has no counts, so what is left of one may be a sound file, but not the whole solid.
TEST(no_truncated_file_passes_for_the_whole) {
    for (int number = 0; number < SAMPLE_COUNT; number++) {
        sample file = sample_number(number);
        while (file.size-- > 0) {
            karst_mesh_file *read;
            karst_result result = parse(&file, NULL, &read);
            karst_mesh_file_destroy(read);
            bool may_pass = file.format == KARST_MESH_OBJ || number == 4;
            assert_true(result == KARST_ERROR_FORMAT ||
                        (may_pass && (!report_on(file).fit_for_inside_tests ||
                                      file.size == text_stl_sample().size - strlen("solid"))));
        }
    }
}

static void *allocate_little(void *user, size_t size) {
    (void)user;
    assert_true(size < 1 << 16);
    return malloc(size);
}

static void release_little(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

static void mutate(sample *file, uint64_t *seed) {
    static const char likely[] = "0123456789-.e/ \n#\\\xFF\x80";
    size_t at = random_next(seed) % file->size;
    size_t from = random_next(seed) % file->size;
    switch (random_next(seed) % 4) {
    case 0:
        file->bytes[at] ^= (uint8_t)(1 << from % 8);
        break;
    case 1:
        memmove(file->bytes + at, file->bytes + from, MIN(12, file->size - MAX(at, from)));
        break;
    default:
        while (at + 1 < file->size && (file->bytes[at] < '0' || file->bytes[at] > '9') &&
               from % 2) {
            at++;
        }
        file->bytes[at] = (uint8_t)likely[random_next(seed) % sizeof likely];
    }
}

TEST(a_mutated_file_gives_a_sound_mesh_or_a_message_in_little_memory) {
    const karst_allocator little = {allocate_little, release_little, NULL};
    uint64_t seed = 1;
    for (int number = 0; number < SAMPLE_COUNT; number++) {
        const sample original = sample_number(number);
        int accepted = 0;
        for (int round = 0; round < 8000; round++) {
            sample file = original;
            for (int count = 0; count <= round % 3; count++) {
                mutate(&file, &seed);
            }
            karst_mesh_file *read;
            karst_mesh_report report = {.size = sizeof report};
            if (parse(&file, &little, &read) == KARST_OK) {
                assert_ok(karst_mesh_validate(karst_mesh_file_mesh(read), NULL, &report));
                accepted++;
            } else {
                assert_memory_equal(karst_last_error(), "m:", 2);
            }
            karst_mesh_file_destroy(read);
        }
        assert_in_range(accepted, 100, 7900);
    }
}

TEST(each_allocation_may_fail) {
    test_allocator memory = {0};
    karst_allocator hooks = test_allocator_hooks(&memory);
    for (int number = 0; number < SAMPLE_COUNT; number++) {
        sample file = sample_number(number);
        for (int64_t turn = 1, failed = 1; failed; turn++) {
            karst_mesh_file *read;
            test_allocator_fail_at(&memory, turn);
            karst_result result = parse(&file, &hooks, &read);
            failed = test_allocator_disarm(&memory);
            assert_int_equal(result, failed ? KARST_ERROR_MEMORY : KARST_OK);
            karst_mesh_file_destroy(read);
            assert_int_equal(counter_get(&memory.bytes), 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_pyramid_and_its_colour),
        cmocka_unit_test(nodes_move_turn_and_mirror_their_meshes),
        cmocka_unit_test(a_concave_polygon_keeps_its_area_from_whichever_corner_it_starts),
        cmocka_unit_test(ply_strips_restart_at_minus_one),
        cmocka_unit_test(a_mesh_far_away_keeps_its_shape),
        cmocka_unit_test(bad_text_is_refused_with_its_line_and_cause),
        cmocka_unit_test(counts_that_lie_are_refused),
        cmocka_unit_test(no_truncated_file_passes_for_the_whole),
        cmocka_unit_test(a_mutated_file_gives_a_sound_mesh_or_a_message_in_little_memory),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
