// The commonest work of an edit, tuned with AVX2, BMI2 and POPCNT: a brick of one material that is
// carved, or given more of the same. Only its mask changes. All else goes to the reference.
#include "edit/stage.h"

#include "voxel/content_hash.h"

#include <immintrin.h>

// The changed voxels of a chunk, cast onto each axis: bit n stands for the plane at n.
typedef struct shadows {
    uint64_t x, y, z;
} shadows;

static ALWAYS_INLINE uint32_t set_words(__m256i words) {
    __m256i is_zero = _mm256_cmpeq_epi64(words, _mm256_setzero_si256());
    return (uint32_t)_mm256_movemask_pd(_mm256_castsi256_pd(is_zero)) ^ 15;
}

static ALWAYS_INLINE void cast_shadows(shadows *cast, karst_int3 brick, __m256i low, __m256i high) {
    __m256i both = _mm256_or_si256(low, high);
    __m128i slice = _mm_or_si128(_mm256_castsi256_si128(both), _mm256_extracti128_si256(both, 1));
    slice = _mm_or_si128(slice, _mm_unpackhi_epi64(slice, slice));
    uint64_t row = (uint64_t)_mm_cvtsi128_si64(slice);
    row |= row >> 32;
    row |= row >> 16;
    uint64_t empty_rows = (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(slice, _mm_setzero_si128()));
    cast->x |= ((row | row >> 8) & 0xFF) << 8 * brick.x;
    cast->y |= (~empty_rows & 0xFF) << 8 * brick.y;
    cast->z |= (uint64_t)(set_words(low) | set_words(high) << 4) << 8 * brick.z;
}

static karst_box box_of(shadows cast) {
    return (karst_box){
        {(int32_t)lowest_bit(cast.x), (int32_t)lowest_bit(cast.y), (int32_t)lowest_bit(cast.z)},
        {(int32_t)highest_bit(cast.x) + 1, (int32_t)highest_bit(cast.y) + 1,
         (int32_t)highest_bit(cast.z) + 1}};
}

// The one material that a brick holds before and after the op, or air if there is no such.
static ALWAYS_INLINE karst_material only_material(const karst_editor *editor, const karst_op *op,
                                                  karst_brick old) {
    if (old.data && (old.data->palette_size != 1 || old.data->channels != 0)) {
        return KARST_AIR;
    }
    karst_material material = brick_layer_material(old, 0);
    if (op->mode == KARST_CARVE) {
        return material_resists(editor, material, editor->power) ? KARST_AIR : material;
    }
    return material == KARST_AIR || material == op->material ? op->material : KARST_AIR;
}

static ALWAYS_INLINE __m256i load_half(const karst_mask *mask, size_t half) {
    return _mm256_loadu_si256((const __m256i *)&mask->words[4 * half]);
}

static ALWAYS_INLINE void flip_voxels(karst_editor *editor, const karst_cut *cut, karst_brick old,
                                      karst_material material, bool is_carve, shadows *cast) {
    static const karst_mask uniform_masks[2] = {{{0}},
                                                {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX,
                                                  UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}}};
    const karst_mask *before =
        old.data ? &old.data->solid : &uniform_masks[old.uniform != KARST_AIR];
    karst_brick_data *data = karst_writer_room(editor->writer, cut->brick);
    if (!data) {
        return;
    }
    __m256i changed[2];
    for (size_t half = 0; half < 2; half++) {
        __m256i solid = load_half(before, half);
        __m256i shape = load_half(&cut->voxels, half);
        changed[half] =
            is_carve ? _mm256_and_si256(solid, shape) : _mm256_andnot_si256(solid, shape);
        _mm256_storeu_si256((__m256i *)&data->solid.words[4 * half],
                            _mm256_xor_si256(solid, changed[half]));
    }
    uint32_t was = old.data ? mask_count(before) : old.uniform != KARST_AIR ? BRICK_VOXELS : 0;
    uint32_t now = mask_count(&data->solid);
    if (was == now) {
        return;
    }
    data->cells = mask_cells(&data->solid);
    data->channels = 0;
    data->palette_size = 1;
    data->palette[0] = material;
    data->palette[1] = 0; // Padding.

    const karst_materials *materials = &editor->store->materials;
    karst_int3 place = place_at(cut->brick);
    karst_int3 at = int3_add(int3_scale(chunk_key_place(editor->swap.key), 8), place);
    editor->drift += hash_placed(now != 0 ? hash_layer(materials, &data->solid, material) : 0, at) -
                     hash_placed(was != 0 ? hash_layer(materials, before, material) : 0, at);
    mask_set(&editor->swap.bricks, cut->brick);
    cast_shadows(cast, place, changed[0], changed[1]);
    karst_tally *tally = report_tally(editor->report, material);
    *(is_carve ? &tally->removed : &tally->added) += is_carve ? was - now : now - was;
    karst_brick made = now % BRICK_VOXELS != 0 ? (karst_brick){data, KARST_AIR}
                                               : brick_uniform(now != 0 ? material : KARST_AIR);
    karst_write_in_room(editor->writer, cut->brick, made);
}

void karst_stage_cuts_avx2(karst_editor *editor, const karst_op *op, const karst_cut *cuts,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        PREFETCH(chunk_brick(editor->before, cuts[i].brick).data);
    }
    shadows cast = {0};
    for (size_t i = 0; i < count; i++) {
        karst_brick old = chunk_brick(editor->before, cuts[i].brick);
        karst_material material = only_material(editor, op, old);
        if (material == KARST_AIR) {
            karst_stage_cut(editor, op, &cuts[i]);
        } else if (op->mode == KARST_CARVE) {
            flip_voxels(editor, &cuts[i], old, material, true, &cast);
        } else {
            flip_voxels(editor, &cuts[i], old, material, false, &cast);
        }
    }
    if (cast.x != 0) {
        karst_box bounds = box_move(box_of(cast), chunk_key_cells(editor->swap.key).min);
        editor->report->bounds = box_union(editor->report->bounds, bounds);
    }
}
