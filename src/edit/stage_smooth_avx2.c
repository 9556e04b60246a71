// The commonest work of an edit in a smooth world, tuned with AVX2: a brick of one material that is
// carved, or given more of the same. A vector holds four rows of distances.
#include "edit/stage.h"

#include "voxel/content_hash.h"

#include <immintrin.h>

enum { VECTORS = BRICK_VOXELS / 32 };

typedef union brick_rows {
    __m256i vectors[VECTORS];
    uint64_t rows[BRICK_ROWS];
} brick_rows;

// A byte of ones for each of a vector's voxels that is in a mask.
static ALWAYS_INLINE __m256i spread_bits(const karst_mask *mask, size_t vector) {
    int32_t bits;
    memcpy(&bits, (const uint8_t *)mask->words + 4 * vector, sizeof bits);
    __m256i own_byte = _mm256_setr_epi64x(0, EVERY_BYTE, 2 * EVERY_BYTE, 3 * EVERY_BYTE);
    __m256i own_bit = _mm256_set1_epi64x((int64_t)0x8040201008040201U);
    __m256i bytes = _mm256_shuffle_epi8(_mm256_set1_epi32(bits), own_byte);
    return _mm256_cmpeq_epi8(_mm256_and_si256(bytes, own_bit), own_bit);
}

static ALWAYS_INLINE __m256i defaults_of(__m256i is_solid) {
    return _mm256_or_si256(_mm256_and_si256(is_solid, _mm256_set1_epi8(INT8_MIN)),
                           _mm256_set1_epi8(KARST_DISTANCE_LIMIT));
}

// Returns the band's part in the brick's hash.
static ALWAYS_INLINE uint64_t unpack(const karst_band *band, const karst_mask *solid,
                                     brick_rows *distances) {
    UNROLLED
    for (size_t vector = 0; vector < VECTORS; vector++) {
        distances->vectors[vector] = defaults_of(spread_bits(solid, vector));
    }
    uint64_t hash = 0;
    size_t next = 0;
    for (uint64_t rest = band ? band->rows : 0; rest != 0; rest &= rest - 1, next++) {
        uint32_t row = lowest_bit(rest);
        hash += hash_distance_row(band->values[next] ^ distances->rows[row], row);
        distances->rows[row] = band->values[next];
    }
    return hash;
}

// Likewise. `differences` are those from the defaults, and the band has its `rows`.
static ALWAYS_INLINE uint64_t pack(const brick_rows *distances, const brick_rows *differences,
                                   karst_band *band) {
    uint64_t hash = 0;
    size_t next = 0;
    for (uint64_t rest = band->rows; rest != 0; rest &= rest - 1, next++) {
        uint32_t row = lowest_bit(rest);
        hash += hash_distance_row(differences->rows[row], row);
        band->values[next] = distances->rows[row];
    }
    band->values[next] = 0; // The padding, if there is any.
    return hash;
}

// Merges the skin into the distances and settles them. Returns the rows that must be stored.
static ALWAYS_INLINE uint64_t merge(bool is_carve, const int8_t *skin, const karst_mask *solid,
                                    brick_rows *distances, brick_rows *differences,
                                    karst_mask *changed) {
    __m256i zero = _mm256_setzero_si256();
    uint64_t plain_rows = 0;
    UNROLLED
    for (size_t vector = 0; vector < VECTORS; vector++) {
        __m256i old = distances->vectors[vector];
        __m256i shape = _mm256_loadu_si256((const __m256i *)skin + vector);
        __m256i now = is_carve ? _mm256_max_epi8(old, _mm256_sub_epi8(zero, shape))
                               : _mm256_min_epi8(old, shape);
        __m256i is_solid = spread_bits(solid, vector);
        now = _mm256_blendv_epi8(_mm256_max_epi8(now, _mm256_set1_epi8(1)),
                                 _mm256_min_epi8(now, zero), is_solid);
        __m256i difference = _mm256_xor_si256(now, defaults_of(is_solid));
        __m256d is_plain = _mm256_castsi256_pd(_mm256_cmpeq_epi64(difference, zero));
        int32_t moved = ~_mm256_movemask_epi8(_mm256_cmpeq_epi8(now, old));
        memcpy((uint8_t *)changed->words + 4 * vector, &moved, sizeof moved);
        plain_rows |= (uint64_t)_mm256_movemask_pd(is_plain) << 4 * vector;
        distances->vectors[vector] = now;
        differences->vectors[vector] = difference;
    }
    return ~plain_rows;
}

static ALWAYS_INLINE void reshape(karst_editor *editor, const karst_cut *cut, const int8_t *skin,
                                  karst_material material, bool is_carve, karst_brick_data *data) {
    karst_brick old = chunk_brick(editor->before, cut->brick);
    karst_mask before = brick_solid(old);
    karst_mask after =
        is_carve ? mask_without(&before, &cut->voxels) : mask_or(&before, &cut->voxels);
    brick_rows distances;
    brick_rows differences;
    karst_mask changed;
    uint64_t old_hash = unpack(brick_band(old), &before, &distances);
    karst_band *band = (karst_band *)((uint8_t *)data + brick_channels_offset(1));
    band->rows = merge(is_carve, skin, &after, &distances, &differences, &changed);
    if (mask_is_empty(&changed)) {
        return;
    }
    uint64_t hash = pack(&distances, &differences, band);
    uint32_t was = mask_count(&before);
    uint32_t now = mask_count(&after);
    data->cells = mask_cells(&after);
    data->solid = after;
    data->channels = band->rows != 0 ? DISTANCE_BIT : 0;
    data->palette_size = now != 0;
    data->palette[0] = now != 0 ? material : KARST_AIR;
    data->palette[1] = 0; // Padding.

    const karst_materials *materials = &editor->store->materials;
    karst_int3 at = place_within(chunk_key_place(editor->swap.key), cut->brick);
    hash += now != 0 ? hash_layer(materials, &after, material) : 0;
    old_hash += was != 0 ? hash_layer(materials, &before, material) : 0;
    editor->drift += hash_placed(hash, at) - hash_placed(old_hash, at);
    editor_mark(editor, cut->brick, brick_channels(old) | data->channels, &changed);
    if (was != now) {
        karst_tally *tally = report_tally(editor->report, material);
        *(is_carve ? &tally->removed : &tally->added) += is_carve ? was - now : now - was;
    }
    bool is_uniform = band->rows == 0 && now % BRICK_VOXELS == 0;
    karst_write_in_room(editor->writer, cut->brick,
                        is_uniform ? brick_uniform(data->palette[0])
                                   : (karst_brick){data, KARST_AIR});
}

bool karst_stage_smooth_cut_avx2(karst_editor *editor, const karst_op *op, const karst_cut *cut,
                                 const int8_t *skin) {
    karst_brick old = chunk_brick(editor->before, cut->brick);
    uint32_t layers = brick_layer_count(old);
    karst_material material = layers != 0 ? brick_layer_material(old, 0) : op->material;
    bool is_carve = op->mode == KARST_CARVE;
    if (layers > 1 || material_is_liquid(&editor->store->materials, material) ||
        (brick_channels(old) & ~(uint32_t)DISTANCE_BIT) ||
        (is_carve ? layers != 0 && material_resists(editor, material, editor->power)
                  : material != op->material)) {
        return false;
    }
    karst_brick_data *data = karst_writer_room(editor->writer, cut->brick);
    if (data && is_carve) {
        reshape(editor, cut, skin, material, true, data);
    } else if (data) {
        reshape(editor, cut, skin, material, false, data);
    }
    return true;
}
