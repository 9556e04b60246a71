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

static ALWAYS_INLINE __m256i load_half(const karst_mask *mask, size_t half) {
    return _mm256_loadu_si256((const __m256i *)&mask->words[4 * half]);
}

// mask_cells() of a mask's two halves.
static ALWAYS_INLINE uint64_t cells_of(__m256i low, __m256i high) {
    // The pairs of slices come in the order 0, 2, 1, 3.
    __m256i rows =
        _mm256_or_si256(_mm256_unpacklo_epi64(low, high), _mm256_unpackhi_epi64(low, high));
    rows = _mm256_srli_epi16(_mm256_or_si256(rows, _mm256_slli_epi16(rows, 8)), 8);
    rows = _mm256_or_si256(rows, _mm256_srli_epi16(rows, 1));
    __m128i even = _mm256_castsi256_si128(rows), odd = _mm256_extracti128_si256(rows, 1);
    __m128i bytes = _mm_packus_epi16(_mm_unpacklo_epi64(even, odd), _mm_unpackhi_epi64(even, odd));
    return _pext_u64((uint64_t)_mm_cvtsi128_si64(bytes), 0x55 * EVERY_BYTE) |
           _pext_u64((uint64_t)_mm_extract_epi64(bytes, 1), 0x55 * EVERY_BYTE) << 32;
}

// The work on the bricks of one material in the open chunk.
typedef struct flipping {
    karst_material material;
    uint64_t full_content; // The hash of a brick that it fills.
    karst_int3 first_brick;
    karst_plain_brick *made; // The next.
    uint64_t drift, flipped;
    shadows cast;
} flipping;

// A brick with no bytes is full before a carve, and empty before any other op.
static ALWAYS_INLINE void flip_voxels(karst_editor *editor, flipping *work, const karst_cut *cut,
                                      const karst_brick_data *old, bool is_carve) {
    const karst_materials *materials = &editor->store->materials;
    __m256i uniform = _mm256_set1_epi8(is_carve ? -1 : 0), changed[2], solid[2];
    for (size_t half = 0; half < 2; half++) {
        __m256i before = old ? load_half(&old->solid, half) : uniform;
        __m256i shape = load_half(&cut->voxels, half);
        changed[half] =
            is_carve ? _mm256_and_si256(before, shape) : _mm256_andnot_si256(before, shape);
        solid[half] = _mm256_xor_si256(before, changed[half]);
    }
    __m256i any = _mm256_or_si256(changed[0], changed[1]);
    if (_mm256_testz_si256(any, any)) {
        return;
    }
    karst_int3 place = place_at(cut->brick), at = int3_add(work->first_brick, place);
    cast_shadows(&work->cast, place, changed[0], changed[1]);
    mask_set(&editor->swap.bricks, cut->brick);

    karst_plain_brick *made = work->made++;
    _mm256_storeu_si256((__m256i *)&made->solid.words[0], solid[0]);
    _mm256_storeu_si256((__m256i *)&made->solid.words[4], solid[1]);
    made->cells = cells_of(solid[0], solid[1]);
    made->material = work->material;
    made->index = (uint16_t)cut->brick;
    uint32_t now = mask_count(&made->solid), was = is_carve ? BRICK_VOXELS : 0;
    made->voxels = (uint16_t)now;
    uint64_t content = now != 0 ? hash_layer(materials, &made->solid, work->material) : 0;
    uint64_t old_content = is_carve ? work->full_content : 0;
    if (old) {
        was = mask_count(&old->solid);
        old_content = hash_layer(materials, &old->solid, work->material);
    }
    work->flipped += is_carve ? was - now : now - was;
    work->drift += hash_placed(content, at) - hash_placed(old_content, at);
}

static ALWAYS_INLINE bool is_plain(karst_brick brick) {
    return !brick.data || (brick.data->palette_size == 1 && brick.data->channels == 0);
}

// Stages the cuts of the bricks that hold just a material and air. Moves the others to the front,
// and returns their number.
static ALWAYS_INLINE size_t flip_material(karst_editor *editor, karst_material material,
                                          size_t count, bool is_carve) {
    const karst_mask all = mask_all(true);
    flipping work = {.material = material,
                     .full_content = hash_layer(&editor->store->materials, &all, material),
                     .first_brick = int3_scale(chunk_key_place(editor->swap.key), 8),
                     .made = editor->plain};
    const karst_chunk *chunk = editor->before;
    size_t left = 0;
    for (const karst_cut *cut = editor->cuts; cut < editor->cuts + count; cut++) {
        karst_brick old = chunk_brick(chunk, cut->brick);
        karst_material held = brick_layer_material(old, 0);
        if (!is_plain(old) || (held != material && held != KARST_AIR)) {
            editor->cuts[left++] = *cut;
        } else if (old.data || held == (is_carve ? material : KARST_AIR)) {
            flip_voxels(editor, &work, cut, old.data, is_carve);
        }
    }
    if (work.flipped != 0) {
        karst_write_plain(editor->writer, editor->plain, (size_t)(work.made - editor->plain));
        editor->drift += work.drift;
        karst_tally *tally = report_tally(editor->report, material);
        *(is_carve ? &tally->removed : &tally->added) += work.flipped;
        karst_box bounds = box_move(box_of(work.cast), chunk_key_cells(editor->swap.key).min);
        editor->report->bounds = box_union(editor->report->bounds, bounds);
    }
    return left;
}

// The material of the first plain brick that a carve can dig, or air.
static karst_material first_to_dig(const karst_editor *editor, size_t count) {
    for (size_t i = 0; i < count; i++) {
        karst_brick old = chunk_brick(editor->before, editor->cuts[i].brick);
        karst_material held = brick_layer_material(old, 0);
        if (is_plain(old) && held != KARST_AIR && !material_resists(editor, held, editor->power)) {
            return held;
        }
    }
    return KARST_AIR;
}

size_t karst_stage_plain_cuts_avx2(karst_editor *editor, const karst_op *op, size_t count) {
    for (size_t i = 0; !chunk_is_uniform(editor->before) && i < count; i++) {
        PREFETCH(chunk_brick(editor->before, editor->cuts[i].brick).data);
    }
    if (op->mode != KARST_CARVE) {
        return op->material == KARST_AIR ? count
                                         : flip_material(editor, op->material, count, false);
    }
    for (karst_material material; (material = first_to_dig(editor, count)) != KARST_AIR;) {
        count = flip_material(editor, material, count, true);
    }
    return count;
}
