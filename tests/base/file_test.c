// Reading under a limit, and writing whole or not at all. Each test has an empty folder to itself.
#include "support/test.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[32];

// Counts the current folder's files, and removes them if asked to.
static int visit_files(bool remove_them) {
    struct dirent **entries;
    int count = scandir(".", &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        if (remove_them) {
            (void)unlink(entries[i]->d_name);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return count - 2; // Without . and ..
}

static int enter_folder(void **state) {
    (void)state;
    (void)snprintf(folder, sizeof folder, "files-XXXXXX");
    return !mkdtemp(folder) || chdir(folder) != 0;
}

static int leave_folder(void **state) {
    (void)state;
    visit_files(true);
    return chdir("..") != 0 || rmdir(folder) != 0;
}

static karst_result write_text(const char *path, const char *text) {
    karst_output output;
    assert_ok(karst_output_open(&output, path));
    karst_output_write(&output, text, strlen(text));
    return karst_output_commit(&output);
}

static karst_result read_text(const char *path, size_t limit, const char *expected) {
    karst_heap heap;
    karst_heap_init(&heap, NULL);
    karst_bytes bytes = {0};
    karst_result result = karst_file_read(&heap, path, limit, &bytes);
    if (result == KARST_OK) {
        assert_int_equal(bytes.count, strlen(expected));
        assert_memory_equal(bytes.items, expected, bytes.count);
    }
    ARRAY_RELEASE(&heap, &bytes);
    return result;
}

TEST(reading_stops_at_the_limit) {
    assert_ok(write_text("h\u00F6hle", "12345"));
    assert_ok(read_text("h\u00F6hle", 5, "12345"));
    assert_fails(read_text("h\u00F6hle", 4, ""), KARST_ERROR_LIMIT, "limit of 4 bytes");
    assert_fails(read_text("/dev/zero", 1 << 20, ""), KARST_ERROR_LIMIT, "limit");
    assert_fails(read_text("absent", 9, ""), KARST_ERROR_NO_FILE, "absent: No such file");
    assert_fails(read_text(".", 9, ""), KARST_ERROR_IO, "directory");
}

TEST(the_old_file_stays_until_the_new_one_is_whole) {
    assert_ok(write_text("out", "old"));
    karst_output output;
    assert_ok(karst_output_open(&output, "out"));
    karst_output_write(&output, "new", 3);
    assert_int_equal(fflush(output.stream), 0);
    assert_ok(read_text("out", 9, "old"));
    karst_output_abandon(&output);
    assert_ok(karst_output_check("other"));
    assert_int_equal(visit_files(false), 1);
}

TEST(a_full_disk_leaves_the_old_file_and_nothing_else) {
    assert_ok(write_text("out", "old"));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    karst_result result = write_text("out", "longer than the room");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(result, KARST_ERROR_IO, "cannot write out: File too large");
    assert_ok(read_text("out", 9, "old"));
    assert_int_equal(visit_files(false), 1);
}

TEST(a_link_and_the_permissions_survive) {
    assert_ok(write_text("real", "old"));
    assert_true(chmod("real", 0640) == 0 && symlink("real", "link") == 0);
    assert_ok(write_text("link", "new"));
    assert_ok(read_text("real", 9, "new"));
    struct stat status;
    assert_true(stat("real", &status) == 0 && (status.st_mode & 0777) == 0640);
}

TEST(a_pipe_is_written_to_and_not_replaced) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_ok(karst_output_check("pipe")); // With no reader, opening it would hang.
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_ok(write_text("pipe", "flow"));
    char received[8] = {0};
    assert_int_equal(read(reader, received, sizeof received - 1), 4);
    assert_string_equal(received, "flow");
    assert_int_equal(close(reader), 0);
}

TEST(a_descriptor_is_appended_to_even_if_it_is_a_file) {
    assert_ok(write_text("log", "one "));
    int descriptor = open("log", O_WRONLY | O_APPEND);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    assert_ok(write_text(path, "two"));
    assert_int_equal(close(descriptor), 0);
    assert_ok(read_text("log", 9, "one two"));
}

TEST(a_place_that_takes_no_file_is_named) {
    assert_int_equal(symlink("loop", "loop"), 0);
    assert_fails(karst_output_check("absent/out"), KARST_ERROR_IO, "absent/out: No such file");
    assert_fails(karst_output_check("."), KARST_ERROR_IO, "directory");
    assert_fails(karst_output_check("loop"), KARST_ERROR_IO, "symbolic links");
    assert_fails(karst_output_check(""), KARST_ERROR_ARGUMENT, "empty");
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(reading_stops_at_the_limit),
        IN_FOLDER(the_old_file_stays_until_the_new_one_is_whole),
        IN_FOLDER(a_full_disk_leaves_the_old_file_and_nothing_else),
        IN_FOLDER(a_link_and_the_permissions_survive),
        IN_FOLDER(a_pipe_is_written_to_and_not_replaced),
        IN_FOLDER(a_descriptor_is_appended_to_even_if_it_is_a_file),
        IN_FOLDER(a_place_that_takes_no_file_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
