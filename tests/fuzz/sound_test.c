// Fuzzes the reader of sound files, from a WAV file of floats or of 16 bits.
#include "fuzz/fuzz.h"

#include <karst/audio.h>

#include <stdio.h>

const size_t most_held_bytes = 64 << 20;

size_t write_seed(uint64_t *random, uint8_t *bytes) {
    enum { FRAMES = 16, HEAD_BYTES = 44 };
    const uint32_t width = 2 * (uint32_t)random_between(random, 1, 2), size = 2 * width * FRAMES;
    const uint32_t format[] = {16, (width - 1) | 2 << 16, 44100, 88200 * width,
                               2 * width | 8 * width << 16};
    const char *tags = "RIFF....WAVEfmt ....................data";
    for (size_t i = 0; i < HEAD_BYTES + size; i++) {
        bytes[i] = (uint8_t)(i < strlen(tags) ? tags[i] : random_between(random, 0, 0x3F));
    }
    memcpy(bytes + 4, &(uint32_t){HEAD_BYTES - 8 + size}, 4);
    memcpy(bytes + 16, format, sizeof format);
    memcpy(bytes + HEAD_BYTES - 4, &size, 4);
    return HEAD_BYTES + size;
}

karst_result read_input(const uint8_t *bytes, size_t size, const karst_allocator *allocator) {
    FILE *file = tmpfile();
    assert_non_null(file);
    assert_true(fwrite(bytes, 1, size, file) == size && fseek(file, 0, SEEK_SET) == 0);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    karst_sound *sound;
    karst_result result = karst_sound_load(path, allocator, &sound);
    karst_sound_release(sound);
    assert_int_equal(fclose(file), 0);
    return result;
}
