// The text decoder.
#include "support/test.h"

#include "base/text.h"
#include "format/text.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static karst_result decode(const char *bytes, size_t size, char decoded[256]) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_text text = {0};
    karst_result result = karst_text_decode(&heap, "notes.txt", bytes, size, &text);
    if (result == KARST_OK) {
        assert_in_range(text.count, 0, 255);
        memcpy(decoded, text.items, text.count + 1);
    }
    ARRAY_RELEASE(&heap, &text);
    return result;
}

static void assert_decodes(const char *bytes, size_t size, const char *expected) {
    char decoded[256];
    assert_ok(decode(bytes, size, decoded));
    assert_string_equal(decoded, expected);
}

TEST(line_ends_blanks_and_dashes_become_plain) {
    assert_decodes(BYTES(""), "");
    assert_decodes(BYTES("a\r\nb\rc\n\r\nd"), "a\nb\nc\n\nd");
    assert_decodes(BYTES("a\tb\u00A0c\u202Fd\u200Be"), "a b c de");
    assert_decodes(BYTES("\u22121 \u20132"), "-1 -2");
}

TEST(every_encoding_gives_the_same_text) {
    const char *expected = "\u00F6 \u20AC\n";
    assert_decodes(BYTES("\uFEFF\u00F6 \u20AC\r\n"), expected);
    assert_decodes(BYTES("\xF6 \x80\r\n"), expected);
    assert_decodes(BYTES("\xFF\xFE\xF6\0 \0\xAC\x20\r\0\n\0"), expected);
    assert_decodes(BYTES("\xF6\0 \0\xAC\x20\r\0\n\0"), expected);
    assert_decodes(BYTES("\xFE\xFF\0\xF6\0 \x20\xAC\0\r\0\n"), expected);
    assert_decodes(BYTES("\0\xF6\0 \x20\xAC\0\r\0\n"), expected);
    assert_decodes(BYTES("\xFF\xFE\x3E\xD8\xA8\xDE"), "\U0001FAA8");
}

TEST(what_is_no_text_is_refused_with_its_line) {
    char decoded[256];
    assert_fails(decode(BYTES("\x89PNG\r\n\x1A\n\0\0\0"), decoded), KARST_ERROR_FORMAT,
                 "notes.txt:3: found control character 0");
    assert_fails(decode(BYTES("\uFEFFa\n\xF6"), decoded), KARST_ERROR_FORMAT,
                 "notes.txt:2: this is not valid UTF-8");
    assert_fails(decode(BYTES("\xFF\xFE\x3E\xD8z\0"), decoded), KARST_ERROR_FORMAT, "UTF-16");
    assert_fails(decode(BYTES("\xFF\xFEz\0z"), decoded), KARST_ERROR_FORMAT, "UTF-16");
}

TEST(any_bytes_give_well_formed_text_or_a_message) {
    uint64_t seed = 1;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        uint64_t bytes = random_next(&seed);
        bytes = round % 2 ? bytes << 16 | 0xFEFF : bytes;
        char decoded[256];
        if (decode((const char *)&bytes, random_between(&seed, 1, 8), decoded) == KARST_OK) {
            assert_int_equal(karst_utf8_prefix(decoded, strlen(decoded)), strlen(decoded));
            accepted++;
        }
    }
    assert_in_range(accepted, 5000, 19000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(line_ends_blanks_and_dashes_become_plain),
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(what_is_no_text_is_refused_with_its_line),
        cmocka_unit_test(any_bytes_give_well_formed_text_or_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
