// Reading sound files through libsndfile, and writing WAV.
#include "audio/sound.h"

#include "base/error.h"
#include "base/file.h"

#include <sndfile.h>
#include <string.h>

enum { MOST_BYTES = 1 << 30, BATCH = 4096 };

typedef struct memory_file {
    karst_bytes bytes;
    sf_count_t place;
} memory_file;

typedef ARRAY(float) samples;

static sf_count_t file_length(void *user) {
    return (sf_count_t)((memory_file *)user)->bytes.count;
}

static sf_count_t file_place(void *user) {
    return ((memory_file *)user)->place;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *user) {
    memory_file *file = user;
    sf_count_t from =
        whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? file->place : file_length(file));
    return file->place = from + MAX(MIN(offset, file_length(file) - from), -from);
}

static sf_count_t file_read(void *into, sf_count_t count, void *user) {
    memory_file *file = user;
    count = MAX(MIN(count, file_length(file) - file->place), 0);
    memcpy(into, file->bytes.items + file->place, (size_t)count);
    file->place += count;
    return count;
}

// libsndfile plays what there is of a WAV or AIFF file that has been cut short. A program that
// wrote to a pipe could not know the length, and states one of about 2 GiB or more.
static karst_result check_whole(const karst_bytes *bytes) {
    uint32_t stated = 0;
    const char *tag = bytes->count >= 8 ? (const char *)bytes->items : "none";
    const bool is_big_endian = memcmp(tag, "RIFX", 4) == 0 || memcmp(tag, "FORM", 4) == 0;
    for (size_t i = 0; i < 4 && (is_big_endian || memcmp(tag, "RIFF", 4) == 0); i++) {
        stated = stated << 8 | bytes->items[is_big_endian ? 4 + i : 7 - i];
    }
    if (stated > bytes->count && stated < MOST_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "it is cut short: it has %zu of its %u bytes", bytes->count,
                    stated + 8);
    }
    return KARST_OK;
}

static karst_result check_frames(sf_count_t frames) {
    return frames > KARST_MAX_SOUND_FRAMES
               ? FAIL(KARST_ERROR_LIMIT, "it is longer than the limit of %d frames",
                      KARST_MAX_SOUND_FRAMES)
               : KARST_OK;
}

static karst_result decode(karst_heap *heap, SNDFILE *file, const SF_INFO *info, samples *mono) {
    float batch[BATCH];
    const bool states_length = info->frames != SF_COUNT_MAX;
    TRY(karst_rate_check((uint32_t)info->samplerate));
    TRY(check_frames(states_length ? info->frames : 0));
    for (sf_count_t frames; (frames = sf_readf_float(file, batch, BATCH / info->channels)) > 0;) {
        TRY(check_frames((sf_count_t)mono->count + frames));
        TRY(ARRAY_RESERVE(heap, mono, mono->count + (size_t)frames));
        for (const float *frame = batch; frames-- > 0; frame += info->channels) {
            float sum = 0;
            for (int channel = 0; channel < info->channels; channel++) {
                sum += frame[channel];
            }
            mono->items[mono->count++] = sum / (float)info->channels;
        }
        if (sf_error(file) != SF_ERR_NO_ERROR) {
            break;
        }
    }
    // The length of MPEG audio is only an estimate.
    bool is_short = states_length && (sf_count_t)mono->count < info->frames / 10 * 9;
    if (sf_error(file) != SF_ERR_NO_ERROR || is_short) {
        return FAIL(KARST_ERROR_FORMAT, "it is damaged after frame %zu", mono->count);
    }
    return mono->count > 0 ? KARST_OK : FAIL(KARST_ERROR_FORMAT, "it holds no sound");
}

static karst_result parse(karst_heap *heap, const karst_allocator *allocator, memory_file *memory,
                          karst_sound **sound) {
    TRY(check_whole(&memory->bytes));
    SF_VIRTUAL_IO calls = {
        .get_filelen = file_length, .seek = file_seek, .read = file_read, .tell = file_place};
    SF_INFO info = {0};
    SNDFILE *file = sf_open_virtual(&calls, SFM_READ, &info, memory);
    if (!file) {
        return FAIL(KARST_ERROR_FORMAT, "it is damaged, or is not a sound file");
    }
    samples mono = {0};
    karst_result result = decode(heap, file, &info, &mono);
    sf_close(file);
    if (result == KARST_OK) {
        result =
            karst_sound_create(mono.items, mono.count, (uint32_t)info.samplerate, allocator, sound);
    }
    ARRAY_RELEASE(heap, &mono);
    return result;
}

karst_result karst_sound_load(const char *path, const karst_allocator *allocator,
                              karst_sound **sound) {
    REQUIRE(sound);
    *sound = NULL;
    REQUIRE(path);
    karst_heap heap;
    karst_heap_init(&heap, allocator);
    memory_file memory = {0};
    karst_result result = karst_file_read(&heap, path, MOST_BYTES, &memory.bytes);
    if (result == KARST_OK) {
        result = parse(&heap, allocator, &memory, sound);
        result = result == KARST_OK ? result : FAIL(result, "%s: %s", path, karst_last_error());
    }
    ARRAY_RELEASE(&heap, &memory.bytes);
    return result;
}

// Writing, without a seek, so that it can go to a pipe --------------------------------------------

static void write_header(karst_output *output, uint32_t frames, uint32_t rate, bool is_float) {
    const uint32_t width = is_float ? 4 : 2, bytes = 2 * width * frames;
    // Any format but PCM has an empty extension, and states its length in a "fact" chunk.
    const uint32_t extras = is_float ? 14 : 0;
    const uint32_t format[] = {is_float ? 18 : 16, (is_float ? 3 : 1) | 2 << 16, rate,
                               2 * width * rate, 2 * width | 8 * width << 16};
    karst_output_write(output, "RIFF", 4);
    karst_output_write(output, &(uint32_t){36 + extras + bytes}, 4);
    karst_output_write(output, "WAVEfmt ", 8);
    karst_output_write(output, format, sizeof format);
    if (is_float) {
        karst_output_write(output, "\0\0fact\4\0\0\0", 10);
        karst_output_write(output, &frames, 4);
    }
    karst_output_write(output, "data", 4);
    karst_output_write(output, &bytes, 4);
}

static void write_pcm(karst_output *output, const float *values, size_t count) {
    int16_t batch[BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        size_t size = MIN(count - done, BATCH);
        for (size_t i = 0; i < size; i++) {
            float value = isnan(values[done + i]) ? 0 : values[done + i];
            batch[i] = (int16_t)lrintf(MAX(MIN(value * 32768, INT16_MAX), INT16_MIN));
        }
        karst_output_write(output, batch, size * sizeof *batch);
    }
}

karst_result karst_wav_save(const char *path, const float *pairs, size_t frames, uint32_t rate,
                            karst_wav_format format) {
    enum { MOST_FRAMES = 1 << 28 };
    REQUIRE(path);
    REQUIRE(pairs);
    TRY(karst_rate_check(rate));
    if (format != KARST_WAV_PCM16 && format != KARST_WAV_FLOAT) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no WAV format %d", (int)format);
    }
    if (frames > MOST_FRAMES) {
        return FAIL(KARST_ERROR_LIMIT, "%s: %zu frames are past the limit of %d", path, frames,
                    MOST_FRAMES);
    }
    karst_output output;
    TRY(karst_output_open(&output, path));
    write_header(&output, (uint32_t)frames, rate, format == KARST_WAV_FLOAT);
    if (format == KARST_WAV_FLOAT) {
        karst_output_write(&output, pairs, 2 * frames * sizeof *pairs);
    } else {
        write_pcm(&output, pairs, 2 * frames);
    }
    return karst_output_commit(&output);
}
