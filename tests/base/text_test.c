// Text that is safe to print, and the messages that must be.
#include "base/error.h"
#include "base/text.h"
#include "support/test.h"

TEST(printable_text_ends_at_a_control_or_a_malformed_character) {
    assert_int_equal(karst_printable_prefix("\xC3\xA4 \xC2\xA0\xF0\x9F\xAA\xA8", 9), 9);
    assert_int_equal(karst_printable_prefix("\xC3\xA4\xF0\x9F\xAA\xA8", 5), 2);
    const char *const ends[] = {"ab\n", "ab\x7F", "ab\xC2\x9B", "ab\x9B", "ab\xED\xA0\x80"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        assert_int_equal(karst_printable_prefix(ends[i], strlen(ends[i])), 2);
    }
}

TEST(a_message_is_printable_whatever_it_quotes) {
    karst_set_error("'%s' in %.2s", "\x1B[\x9B \xC2\x85 \xC3\xA4", "a\xC3\xA4");
    assert_string_equal(karst_last_error(), "'?[? ?? \xC3\xA4' in a?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printable_text_ends_at_a_control_or_a_malformed_character),
        cmocka_unit_test(a_message_is_printable_whatever_it_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
