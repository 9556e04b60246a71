// The gap over a disc, tuned with AVX2. The occupied bricks are copied side by side, and the search
// reads the copy with no branch that depends on the voxels. The copy serves later searches too. A
// search that is too tall for it goes to the reference.
#include "physics/gap.h"

#include <immintrin.h>

// The copy has `span` bricks along x and z, and its grid runs along x, then z, then y.
static ALWAYS_INLINE int32_t grid_index(karst_int3 brick, int32_t span) {
    return brick.x + span * (brick.z + span * brick.y);
}

static ALWAYS_INLINE __m256i load_half(const karst_mask *mask, size_t half) {
    return _mm256_loadu_si256((const __m256i *)mask->words + half);
}

static ALWAYS_INLINE void store_mask(karst_mask *mask, __m256i low, __m256i high) {
    _mm256_store_si256((__m256i *)mask->words, low);
    _mm256_store_si256((__m256i *)mask->words + 1, high);
}

// Gathering ---------------------------------------------------------------------------------------

typedef struct copying {
    karst_mask *masks;
    uint8_t *grid;
    karst_int3 corner;
    int32_t span;
    uint8_t count;
} copying;

static ALWAYS_INLINE bool copy_brick(void *context, karst_int3 place, const karst_mask *solid) {
    copying *state = context;
    store_mask(&state->masks[state->count], load_half(solid, 0), load_half(solid, 1));
    state->grid[grid_index(int3_subtract(place, state->corner), state->span)] = state->count++;
    return true;
}

static ALWAYS_INLINE void gather(karst_nearby *nearby, karst_solids *solids, karst_box bricks,
                                 int32_t span, int32_t levels) {
    nearby->bricks = bricks;
    nearby->levels = levels;
    memset(nearby->grid, 0, (size_t)NEARBY_LEVELS * span * span);
    store_mask(nearby->masks, _mm256_setzero_si256(), _mm256_setzero_si256());
    copying state = {nearby->masks, nearby->grid, bricks.min, span, 1};
    solids_visit(solids, bricks, copy_brick, &state);
}

// Searching ---------------------------------------------------------------------------------------

// Eight rows of a disc, a bit for each column. Its centre is counted from the first of both.
static ALWAYS_INLINE __m256i disc_rows(int32_t radius, int32_t x, int32_t z) {
    const __m256i zero = _mm256_setzero_si256();
    const __m256i one = _mm256_set1_epi32(1);
    __m256i rows = _mm256_slli_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), KARST_FIXED_BITS);
    __m256i ahead = _mm256_sub_epi32(rows, _mm256_set1_epi32(z));
    __m256i behind = _mm256_sub_epi32(_mm256_set1_epi32(z - KARST_FIXED_ONE), rows);
    __m256i distance = _mm256_max_epi32(_mm256_max_epi32(ahead, behind), zero);
    __m256i square =
        _mm256_sub_epi32(_mm256_set1_epi32(radius * radius), _mm256_madd_epi16(distance, distance));
    square = _mm256_max_epi32(square, zero);
    // The float's root is put right in integers, so no rounding mode changes the half chord.
    __m256i half = _mm256_cvttps_epi32(_mm256_sqrt_ps(_mm256_cvtepi32_ps(square)));
    half = _mm256_sub_epi32(half, _mm256_cmpgt_epi32(square, _mm256_madd_epi16(half, half)));
    __m256i start = _mm256_sub_epi32(_mm256_set1_epi32(x), half);
    __m256i end = _mm256_add_epi32(_mm256_set1_epi32(x + KARST_FIXED_ONE - 1), half);
    __m256i row =
        _mm256_sub_epi32(_mm256_sllv_epi32(one, _mm256_srai_epi32(end, KARST_FIXED_BITS)),
                         _mm256_sllv_epi32(one, _mm256_srai_epi32(start, KARST_FIXED_BITS)));
    return _mm256_and_si256(row, _mm256_cmpgt_epi32(square, zero));
}

// Draws a disc on every layer of one level of bricks, each in two halves.
static ALWAYS_INLINE void draw_disc(__m256i (*halves)[2], int32_t span, int32_t radius,
                                    karst_int3 centre) {
    const __m256i first_bytes =
        _mm256_setr_epi64x(0, 4 * EVERY_BYTE, 8 * EVERY_BYTE, 12 * EVERY_BYTE);
    for (int32_t z = 0; z < span; z++) {
        __m256i rows = disc_rows(radius, centre.x, centre.z - (int32_t)voxel_start(8 * z));
        __m256i low = _mm256_permute2x128_si256(rows, rows, 0x00);
        __m256i high = _mm256_permute2x128_si256(rows, rows, 0x11);
        for (int32_t x = 0; x < span; x++) {
            __m256i bytes = _mm256_add_epi8(first_bytes, _mm256_set1_epi8((char)x));
            halves[x + span * z][0] = _mm256_shuffle_epi8(low, bytes);
            halves[x + span * z][1] = _mm256_shuffle_epi8(high, bytes);
        }
    }
}

// Bit n: layer n of the copy has a voxel over the disc, or over its centre.
typedef struct layers {
    uint64_t disc, axis;
} layers;

// `centre` is counted from the copy's corner.
static ALWAYS_INLINE layers find_layers(const karst_nearby *nearby, int32_t span, int32_t radius,
                                        karst_int3 centre) {
    __m256i disc[NEARBY_SPAN * NEARBY_SPAN][2];
    draw_disc(disc, span, radius, centre);
    karst_int3 axis = int3_shift_down(centre, KARST_FIXED_BITS);
    int32_t axis_brick = grid_index(int3_shift_down(axis, BRICK_SHIFT), span);
    layers found = {0, 0};
    const karst_mask *masks = nearby->masks;
    const uint8_t *grid = nearby->grid;
    for (int32_t y = 0; y < nearby->levels; y++, grid += (ptrdiff_t)span * span) {
        __m256i met = _mm256_setzero_si256();
        for (int32_t i = 0; i < span * span; i++) {
            __m256i low = _mm256_and_si256(disc[i][0], load_half(&masks[grid[i]], 0));
            __m256i high = _mm256_and_si256(disc[i][1], load_half(&masks[grid[i]], 1));
            met = _mm256_or_si256(met, _mm256_or_si256(low, high));
        }
        uint32_t clear =
            (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(met, _mm256_setzero_si256()));
        clear &= clear >> 16;
        found.disc |= (uint64_t)(~(clear & clear >> 8) & 0xFF) << 8 * y;
        found.axis |= byte_column(masks[grid[axis_brick]].words[axis.z & 7], axis.x & 7) << 8 * y;
    }
    return found;
}

static ALWAYS_INLINE uint64_t layers_under(int32_t layer) {
    return _bzhi_u64(UINT64_MAX, (uint32_t)layer);
}

static ALWAYS_INLINE karst_gap search(karst_nearby *nearby, karst_solids *solids, int32_t radius,
                                      const karst_point *centre, karst_box voxels, int32_t span,
                                      int32_t levels) {
    karst_box bricks = coarser(voxels);
    if (!box_covers(nearby->bricks, bricks)) {
        gather(nearby, solids, bricks, span, levels);
    }
    karst_int3 corner = int3_scale(nearby->bricks.min, KARST_BRICK_SIZE);
    karst_int3 across = {(int32_t)(centre->x - voxel_start(corner.x)), 0,
                         (int32_t)(centre->z - voxel_start(corner.z))};
    layers found = find_layers(nearby, span, radius, across);
    uint64_t under = layers_under(voxel_at(centre->y) - corner.y);
    uint64_t axis = found.axis & under & ~layers_under(8 * bricks.min.y - corner.y);
    int32_t floor = corner.y + 64 - (int32_t)_lzcnt_u64(found.disc & under);
    int32_t ceiling = corner.y + (int32_t)_tzcnt_u64(found.disc & ~under);
    int32_t axis_floor = corner.y + 64 - (int32_t)_lzcnt_u64(axis);
    return (karst_gap){voxel_start(MAX(floor, voxels.min.y)),
                       voxel_start(MIN(ceiling, voxels.max.y)),
                       voxel_start(axis != 0 ? axis_floor : gap_no_floor(voxels))};
}

karst_gap karst_gap_find_avx2(karst_nearby *nearby, karst_solids *solids, const karst_disc *disc,
                              const karst_point *centre, karst_fixed below, karst_fixed above) {
    // The most that it could need, so that the loops run alike wherever the disc is.
    int32_t levels = most_bricks(below + 1 + above);
    if (levels > NEARBY_LEVELS) {
        return karst_gap_find(solids, disc, *centre, below, above);
    }
    karst_box voxels = gap_voxels(disc, *centre, below, above);
    int32_t radius = (int32_t)disc->radius;
    return disc->span == 2 ? search(nearby, solids, radius, centre, voxels, 2, levels)
                           : search(nearby, solids, radius, centre, voxels, disc->span, levels);
}
