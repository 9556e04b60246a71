// A bulletin's bytes. All numbers are eight little-endian bytes: the peer, the sequence, the
// bounds, and then for each material its id and the voxels removed and added.
#include "bulletin.h"

enum {
    WORD = KG_BULLETIN_WORD,
    HEAD_WORDS = KG_BULLETIN_HEAD_WORDS,
    LINE_WORDS = KG_BULLETIN_LINE_WORDS
};
enum { MOST_BYTES = WORD * (HEAD_WORDS + LINE_WORDS * KG_BULLETIN_YIELDS) };

static void put(uint8_t **end, int64_t number) {
    for (int i = 0; i < WORD; i++) {
        *(*end)++ = (uint8_t)((uint64_t)number >> 8 * i);
    }
}

static int64_t word_at(const uint8_t *bytes, size_t index) {
    uint64_t number = 0;
    for (size_t i = 0; i < WORD; i++) {
        number |= (uint64_t)bytes[index * WORD + i] << 8 * i;
    }
    return (int64_t)number;
}

size_t kg_bulletin_write(const karst_report *report, int64_t peer,
                         uint8_t bytes[KARST_MAX_MESSAGE_BYTES]) {
    karst_box box = karst_report_bounds(report);
    const int64_t head[HEAD_WORDS] = {peer,      (int64_t)karst_report_sequence(report),
                                      box.min.x, box.min.y,
                                      box.min.z, box.max.x,
                                      box.max.y, box.max.z};
    uint8_t *end = bytes;
    for (int i = 0; i < HEAD_WORDS; i++) {
        put(&end, head[i]);
    }
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    for (size_t i = 0; i < count && i < KG_BULLETIN_YIELDS; i++) {
        put(&end, materials[i]);
        put(&end, (int64_t)karst_report_removed(report, materials[i]));
        put(&end, (int64_t)karst_report_added(report, materials[i]));
    }
    return (size_t)(end - bytes);
}

static karst_int3 voxel_at(const uint8_t *bytes, size_t index) {
    return (karst_int3){(int32_t)word_at(bytes, index), (int32_t)word_at(bytes, index + 1),
                        (int32_t)word_at(bytes, index + 2)};
}

static bool has_sound_bounds(const uint8_t *bytes) {
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t low = word_at(bytes, 2 + axis), high = word_at(bytes, 5 + axis);
        if (low < -KARST_COORDINATE_LIMIT || low > high || high > KARST_COORDINATE_LIMIT) {
            return false;
        }
    }
    return true;
}

bool kg_bulletin_read(const uint8_t *bytes, size_t size, kg_bulletin *heard) {
    const size_t words = size / WORD;
    if (words < HEAD_WORDS || size > MOST_BYTES ||
        (size - HEAD_WORDS * WORD) % (LINE_WORDS * WORD) != 0 || !has_sound_bounds(bytes)) {
        return false;
    }
    heard->peer = word_at(bytes, 0);
    heard->sequence = word_at(bytes, 1);
    heard->bounds = (karst_box){voxel_at(bytes, 2), voxel_at(bytes, 5)};
    heard->yield_count = 0;
    const uint64_t most = ((uint64_t)1 << 40) - 1; // More than any op holds, so sums stay in range.
    for (size_t i = HEAD_WORDS; i < words; i += LINE_WORDS) {
        heard->yields[heard->yield_count++] =
            (karst_yield){(karst_material)word_at(bytes, i), (uint64_t)word_at(bytes, i + 1) & most,
                          (uint64_t)word_at(bytes, i + 2) & most};
    }
    return true;
}
