// What the targets share to take inputs apart, to put them in files, and to check texts.
#include "fuzz/fuzz.h"

#include "base/text.h"
#include "save/files.h"

#include <stdio.h>

static const char section_mark[] = "\xFF--\xFF";

uint8_t *put_section_end(uint8_t *out) {
    return put_text(out, section_mark);
}

karst_reader take_section(karst_reader *input) {
    const uint8_t *mark = memmem(input->next, input->left, section_mark, strlen(section_mark));
    karst_reader section = take_part(input, mark ? (size_t)(mark - input->next) : input->left);
    take_part(input, mark ? strlen(section_mark) : 0);
    return section;
}

void assert_printable(const char *text) {
    bool is_printable = karst_utf8_prefix(text, strlen(text)) == strlen(text);
    for (const uint8_t *next = (const uint8_t *)text; *next != '\0'; next++) {
        is_printable &= *next >= ' ' && *next != 0x7F && !(next[0] == 0xC2 && next[1] < 0xA0);
    }
    if (!is_printable) {
        fail_msg("not printable: %s", text);
    }
}

static folder scratch;

static void remove_scratch(void) {
    folder_destroy(&scratch);
}

scratch_path path_in_scratch(const char *name) {
    if (scratch.path[0] == '\0') {
        scratch = folder_create();
        assert_int_equal(atexit(remove_scratch), 0);
    }
    scratch_path path;
    (void)snprintf(path.text, sizeof path.text, "%s/%s", scratch.path, name);
    return path;
}

scratch_path write_scratch(const char *name, karst_reader bytes) {
    scratch_path path = path_in_scratch(name);
    (void)remove(path.text); // Some file systems flush a file that is truncated and written again.
    write_file(path.text, bytes.next, bytes.left);
    return path;
}
