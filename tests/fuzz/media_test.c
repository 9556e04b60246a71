// Fuzzes the readers of height maps, atlases, sounds and heads.
#include "audio/head.h"
#include "format/image.h"
#include "fuzz/fuzz.h"

#include <karst/audio.h>
#include <karst/format.h>

#include <zlib.h>

// Images ------------------------------------------------------------------------------------------
//
// An input is a PNG's head, its rows before they are packed, and then further chunks as a type and
// a content. So no checksum keeps a change from the decoder.

enum { HEAD_BYTES = 13, TYPE_BYTES = 4, MOST_CHUNKS = 8, LONGEST_SIDE = 512 };

static uint8_t *put_image(uint8_t *out, uint64_t *random) {
    enum { SIDE = 9, GREY = 0, PALETTE = 3, GREY_ALPHA = 4 };
    // The depth, the kind of colour, and the bytes of a pixel.
    static const uint8_t forms[][3] = {{16, GREY, 2}, {8, PALETTE, 1}, {8, GREY_ALPHA, 2}};
    const uint8_t *form = ONE_OF(random, forms), is_interlaced = random_next(random) % 4 == 0;
    const uint8_t head[HEAD_BYTES] = {0,       0, 0, SIDE,         0, 0, 0, SIDE, form[0],
                                      form[1], 0, 0, is_interlaced};
    out = put_bytes(out, head, sizeof head);
    for (int i = 0; i < SIDE * (SIDE * form[2] + 1) + (is_interlaced ? 10 : 0); i++) {
        *out++ = (uint8_t)random_between(random, 0, 4); // Each may be a row's filter.
    }
    return form[1] == PALETTE ? put_text(put_section_end(out), "PLTE999777111") : out;
}

static uint8_t *put_big_endian(uint8_t *out, uLong number) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        *out++ = (uint8_t)(number >> shift);
    }
    return out;
}

static uint8_t *put_chunk(uint8_t *out, const void *type, karst_reader content) {
    uint8_t *start = put_big_endian(out, content.left);
    out = put_bytes(put_bytes(start, type, TYPE_BYTES), content.next, content.left);
    return put_big_endian(out, crc32(0, start, (uInt)(out - start)));
}

static scratch_path write_png(karst_reader input) {
    uint8_t file[3 * MOST_INPUT_BYTES], packed[2 * MOST_INPUT_BYTES];
    uint8_t *out = put_text(file, "\x89PNG\r\n\x1A\n");
    karst_reader rows = take_section(&input);
    out = put_chunk(out, "IHDR", take_part(&rows, MIN(rows.left, HEAD_BYTES)));
    for (int i = 0; i < MOST_CHUNKS && input.left != 0; i++) {
        karst_reader chunk = take_section(&input);
        char type[TYPE_BYTES];
        take_bytes(&chunk, type, sizeof type);
        out = put_chunk(out, type, chunk);
    }
    uLongf size = sizeof packed;
    assert_int_equal(compress2(packed, &size, rows.next, rows.left, 0), Z_OK);
    out = put_chunk(put_chunk(out, "IDAT", reader_of(packed, size)), "IEND", reader_of(NULL, 0));
    return write_scratch("input.png", reader_of(file, (size_t)(out - file)));
}

static karst_result read_relief(karst_reader input, const karst_allocator *allocator) {
    scratch_path path = write_png(input);
    karst_relief *relief;
    TRY(karst_relief_load(path.text, allocator, &relief));
    karst_relief_desc desc = karst_relief_defaults();
    desc.samples = karst_relief_samples(relief, &desc.width, &desc.depth);
    size_t size = 0;
    assert_ok(karst_relief_parameters(&desc, NULL, &size));
    karst_relief_destroy(relief);
    return KARST_OK;
}

// Its pixels are written as a tile would be, and must then read the same.
static karst_result read_atlas(karst_reader input, const karst_allocator *allocator) {
    karst_heap heap;
    karst_picture image, same;
    karst_bytes file = {0};
    karst_heap_init(&heap, allocator);
    scratch_path path = write_png(input);
    TRY(karst_png_read(&heap, path.text, LONGEST_SIDE, &image));
    assert_ok(karst_png_append(&heap, image, image.width, &file));
    path = write_scratch("tile.png", reader_of(file.items, file.count));
    assert_ok(karst_png_read(&heap, path.text, LONGEST_SIDE, &same));
    assert_memory_equal(image.rgba, same.rgba, 4 * (size_t)image.width * image.height);
    karst_picture_release(&heap, image);
    karst_picture_release(&heap, same);
    ARRAY_RELEASE(&heap, &file);
    return KARST_OK;
}

// Sounds ------------------------------------------------------------------------------------------

#ifdef KARST_HAS_AUDIO

// A WAV file of floats or of 16 bits.
static uint8_t *put_sound(uint8_t *out, uint64_t *random) {
    enum { FRAMES = 16, WAVE_HEAD_BYTES = 36 };
    const uint32_t width = 2 * (uint32_t)random_between(random, 1, 2), size = 2 * width * FRAMES;
    const uint32_t format[] = {16, (width - 1) | 2 << 16, 44100, 88200 * width,
                               2 * width | 8 * width << 16};
    out = put_bytes(put_text(out, "RIFF"), &(uint32_t){WAVE_HEAD_BYTES + size}, 4);
    out = put_bytes(put_text(out, "WAVEfmt "), format, sizeof format);
    out = put_bytes(put_text(out, "data"), &size, 4);
    for (size_t i = 0; i < size; i++) {
        *out++ = (uint8_t)random_between(random, 0, 0x3F);
    }
    return out;
}

static karst_result read_sound(karst_reader input, const karst_allocator *allocator) {
    scratch_path path = write_scratch("input.wav", input);
    karst_sound *sound;
    TRY(karst_sound_load(path.text, allocator, &sound));
    karst_sound_release(sound);
    return KARST_OK;
}

// Heads -------------------------------------------------------------------------------------------
//
// An input is what libmysofa would hand over: two rates, a count, and then places, delays and
// responses as floats.

enum { MOST_DIRECTIONS = 8 };

static uint8_t *put_head(uint8_t *out, uint64_t *random) {
    const int32_t count = random_between(random, 1, MOST_DIRECTIONS);
    const uint32_t rates[] = {(uint32_t)random_next(random), (uint32_t)random_next(random)};
    out = put_bytes(out, rates, sizeof rates);
    *out++ = (uint8_t)(count - 1);
    for (int32_t i = 0; i < count * (3 + 2 + 2 * 16); i++) {
        out = put_bytes(out, &(float){(float)random_between(random, -99, 99) / 64}, sizeof(float));
    }
    return out;
}

static uint32_t take_rate(karst_reader *input) {
    uint32_t number;
    take_bytes(input, &number, sizeof number);
    return KARST_MIN_SAMPLE_RATE + number % (KARST_MAX_SAMPLE_RATE - KARST_MIN_SAMPLE_RATE + 1);
}

static void assert_finite(const karst_bearing *bearing, uint32_t rate) {
    for (size_t ear = 0; ear < 2; ear++) {
        assert_true(bearing->delays[ear] <= LONGEST_EAR_DELAY * rate + 1);
        for (size_t i = 0; i < BINS; i++) {
            assert_true(
                isfinite(bearing->filters[ear].real[i] + bearing->filters[ear].imaginary[i]));
        }
    }
}

static karst_result read_head(karst_reader input, const karst_allocator *allocator) {
    karst_vector places[MOST_DIRECTIONS];
    float delays[2 * MOST_DIRECTIONS], responses[MOST_INPUT_BYTES / sizeof(float)] = {0};
    const uint32_t rate = take_rate(&input), measured_rate = take_rate(&input);
    const size_t count = 1 + take_byte(&input) % MOST_DIRECTIONS;
    take_bytes(&input, places, count * sizeof *places);
    take_bytes(&input, delays, 2 * count * sizeof *delays);
    const size_t length = MAX(input.left / sizeof(float) / (2 * count), 1);
    take_bytes(&input, responses, 2 * count * length * sizeof *responses);
    const karst_measurements measured = {count,     length, measured_rate, places,
                                         responses, delays, 2 * count};
    karst_heap heap;
    karst_head head = {0};
    karst_heap_init(&heap, allocator);
    karst_result result = karst_head_make(&head, &heap, &measured, rate);
    for (karst_face face = 0; result == KARST_OK && face < KARST_FACE_NONE; face++) {
        karst_int3 way = karst_face_normal(face);
        karst_vector direction = {(float)way.x, (float)way.y, (float)way.z};
        assert_finite(karst_head_bearing(&head, direction), rate);
    }
    karst_head_release(&head, &heap);
    return result;
}

#endif

#define CHUNK_TYPES "\xFF--\xFFtRNS \xFF--\xFFPLTE \xFF--\xFFgAMA \xFF--\xFFsRGB \xFF--\xFFIDAT"

const fuzz_reader fuzz_readers[] = {
    {"height maps", put_image, read_relief, 32, .seeds = 72, .words = CHUNK_TYPES},
    {"atlases", put_image, read_atlas, 8, .seeds = 72, .words = CHUNK_TYPES},
#ifdef KARST_HAS_AUDIO
    {"sounds", put_sound, read_sound, 64, .seeds = 72},
    {"heads", put_head, read_head, 1, .seeds = 8},
#endif
    {0},
};
