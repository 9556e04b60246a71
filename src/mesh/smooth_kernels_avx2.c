// The inner loops of the smooth meshers with AVX2. Those that shuffle bits are written out here.
#include "mesh/lanes_avx2.h"
#include "mesh/smooth_loops.h"

static ALWAYS_INLINE __m256i load(const char *address) {
    return _mm256_loadu_si256((const __m256i *)address);
}

static ALWAYS_INLINE __m256i load_halves(const char *low, const char *high) {
    return high == low + 16 ? load(low)
                            : _mm256_loadu2_m128i((const __m128i *)high, (const __m128i *)low);
}

// A bit for each sample that is air, in two runs of 16 packed ones that start `step` samples apart.
// For floats, `peak` keeps the highest exponent.
static ALWAYS_INLINE uint32_t air_in_32(karst_sample_type type, const char *address, size_t step,
                                        __m256i *peak) {
    const __m256i zero = _mm256_setzero_si256();
    const char *second = address + step * sample_width(type);
    __m256i air;
    if (type == KARST_SAMPLE_FLOAT) {
        __m256i parts[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            parts[i] = load((i < 2 ? address : second) + 32 * (i % 2));
            *peak = _mm256_max_epu32(*peak, _mm256_add_epi32(parts[i], parts[i]));
        }
        // Packing saturates, so each byte keeps its float's sign, and is 0 only if that is.
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(parts[0], parts[1]),
                                           _mm256_packs_epi32(parts[2], parts[3]));
        bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        air = _mm256_cmpgt_epi8(bytes, zero);
    } else if (type == KARST_SAMPLE_UINT16) {
        __m256i bytes = _mm256_packs_epi16(load(address), load(second));
        air = _mm256_cmpeq_epi8(_mm256_permute4x64_epi64(bytes, 0xD8), zero);
    } else if (type == KARST_SAMPLE_INT8) {
        air = _mm256_cmpgt_epi8(load_halves(address, second), zero);
    } else {
        air = _mm256_cmpeq_epi8(load_halves(address, second), zero);
    }
    return (uint32_t)_mm256_movemask_epi8(air);
}

// A row's last run of 32 overlaps the one before, so that nothing past its end is read. In a narrow
// row, of 16 to 31, two runs of 16 overlap.
static ALWAYS_INLINE uint32_t scan_rows(karst_sample_type type, bool is_narrow,
                                        const karst_block *block, int32_t z,
                                        uint8_t *restrict plane, uint32_t pitch) {
    const karst_sample_array shape = *block_shape(block);
    size_t last = is_narrow ? 0 : (size_t)block->dimensions[0] - 32;
    size_t step = is_narrow ? (size_t)block->dimensions[0] - 16 : 16;
    size_t last_byte = (last + 31) / 32 * 4;
    __m256i peak = _mm256_setzero_si256();
    uint32_t any_air = 0;
    uint32_t all_air = UINT32_MAX;
    for (int32_t y = 0; y < block->dimensions[1]; y++, plane += pitch / 8) {
        const char *row = sample_address(&shape, 0, y, z);
        for (size_t x = 0; x < last; x += 32) {
            uint32_t air = air_in_32(type, row + x * sample_width(type), 16, &peak);
            uint32_t solid = ~air;
            memcpy(plane + x / 8, &solid, sizeof solid);
            any_air |= air;
            all_air &= air;
        }
        uint32_t air = air_in_32(type, row + last * sample_width(type), step, &peak);
        uint32_t solid =
            is_narrow ? (~air & 0xFFFF) | ~air >> 16 << step : ~air >> (8 * last_byte - last);
        memcpy(plane + last_byte, &solid, sizeof solid);
        any_air |= air;
        all_air &= air;
    }
    uint32_t full_bytes =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(peak, _mm256_set1_epi8(-1)));
    return (any_air != 0 ? HAS_AIR : 0) | (all_air != UINT32_MAX ? HAS_SOLID : 0) |
           (full_bytes & 0x88888888U ? HAS_NOT_FINITE : 0);
}

static ALWAYS_INLINE uint32_t scan_as(karst_sample_type type, const karst_block *block, int32_t z,
                                      uint8_t *plane, uint32_t pitch) {
    return block->dimensions[0] < 32 ? scan_rows(type, true, block, z, plane, pitch)
                                     : scan_rows(type, false, block, z, plane, pitch);
}

static uint32_t scan(const karst_block *block, int32_t z, uint8_t *plane, uint32_t pitch) {
    const karst_sample_array *shape = block_shape(block);
    if (block->dimensions[0] < 16 || shape->strides[0] != (ptrdiff_t)sample_width(shape->type)) {
        return karst_smooth_reference.scan(block, z, plane, pitch);
    }
    switch (shape->type) {
    case KARST_SAMPLE_FLOAT:
        return scan_as(KARST_SAMPLE_FLOAT, block, z, plane, pitch);
    case KARST_SAMPLE_INT8:
        return scan_as(KARST_SAMPLE_INT8, block, z, plane, pitch);
    case KARST_SAMPLE_UINT8:
        return scan_as(KARST_SAMPLE_UINT8, block, z, plane, pitch);
    default:
        return scan_as(KARST_SAMPLE_UINT16, block, z, plane, pitch);
    }
}

// For each byte, the places of its set bits, one to a byte from the lowest up. Bit b, if it is set,
// pushes those above it up by a byte.
#define PUSH(byte, b, above)                                                                       \
    ((above) << 8 * ((byte) >> (b)&1) | (uint64_t)((b) * ((byte) >> (b)&1)))
#define HIGH_PLACES(n) PUSH(n, 4, PUSH(n, 5, PUSH(n, 6, PUSH(n, 7, (uint64_t)0))))
#define PLACES(n) PUSH(n, 0, PUSH(n, 1, PUSH(n, 2, PUSH(n, 3, HIGH_PLACES(n)))))
#define PLACES_4(n) PLACES(n), PLACES((n) + 1), PLACES((n) + 2), PLACES((n) + 3)
#define PLACES_16(n) PLACES_4(n), PLACES_4((n) + 4), PLACES_4((n) + 8), PLACES_4((n) + 12)
#define PLACES_64(n) PLACES_16(n), PLACES_16((n) + 16), PLACES_16((n) + 32), PLACES_16((n) + 48)
static const uint64_t bit_places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128),
                                         PLACES_64(192)};

// Writes eight numbers, and returns the end of those that are `first` plus a bit of `byte`.
static ALWAYS_INLINE uint32_t *list_byte(uint32_t byte, uint32_t first, uint32_t *list) {
    __m256i places = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&bit_places[byte]));
    _mm256_storeu_si256((__m256i *)list,
                        _mm256_add_epi32(places, _mm256_set1_epi32((int32_t)first)));
    return list + _mm_popcnt_u32(byte);
}

// Lists the bytes that are not 0 and then their bits, so that no branch depends on a single bit.
static size_t list_spots(const uint8_t *plane, size_t size, uint32_t *spots) {
    enum { STRETCH = 1024 };
    uint32_t *next = spots;
    for (size_t start = 0; start < size; start += STRETCH) {
        uint32_t bytes[STRETCH];
        uint32_t *end = bytes;
        for (size_t i = start; i < MIN(start + STRETCH, size); i += 32) {
            __m256i is_zero =
                _mm256_cmpeq_epi8(load((const char *)plane + i), _mm256_setzero_si256());
            uint32_t set = ~(uint32_t)_mm256_movemask_epi8(is_zero);
            UNROLLED for (uint32_t k = 0; k < 32; k += 8) {
                end = list_byte(set >> k & 0xFF, (uint32_t)i + k, end);
            }
        }
        for (const uint32_t *byte = bytes; byte < end; byte++) {
            next = list_byte(plane[*byte], 8 * *byte, next);
        }
    }
    return (size_t)(next - spots);
}

static ALWAYS_INLINE __m256i broadcast_one(const void *word) {
    int32_t value;
    memcpy(&value, word, sizeof value);
    return _mm256_set1_epi32(value);
}

// The vertices of four edges that lie in two pairs along x, in both halves of a vector.
static ALWAYS_INLINE __m256i broadcast_pairs(const uint32_t *first, const uint32_t *second) {
    int64_t pairs[2];
    memcpy(&pairs[0], first, sizeof *pairs);
    memcpy(&pairs[1], second, sizeof *pairs);
    return _mm256_blend_epi32(_mm256_set1_epi64x(pairs[0]), _mm256_set1_epi64x(pairs[1]), 0xCC);
}

// Looks up eight edges, of four bits each, among the vertices of edges 0 to 7 and of 8 to 11.
static ALWAYS_INLINE __m256 look_up(const char *edges, __m256i low, __m256i high) {
    __m256i each =
        _mm256_srlv_epi32(broadcast_one(edges), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    return _mm256_blendv_ps(_mm256_castsi256_ps(_mm256_permutevar8x32_epi32(low, each)),
                            _mm256_permutevar_ps(_mm256_castsi256_ps(high), each),
                            _mm256_castsi256_ps(_mm256_slli_epi32(each, 28)));
}

// Writes 16 indices for every cell, and keeps as many as it has, so there is no branch.
static size_t write_cell_triangles(const karst_cell_layer *restrict layer,
                                   const karst_spots *restrict spots, uint32_t *restrict indices) {
    const uint64_t *cases[BATCH];
    for (size_t i = 0; i < spots->count; i++) {
        cases[i] = &karst_cell_triangles[case_between(layer->below, layer->above, spots->pitch,
                                                      spots->list[i])];
    }
    const uint32_t *const *vertices = layer->vertices;
    uint32_t *next = indices;
    for (size_t i = 0; i < spots->count; i++) {
        uint32_t spot = spots->list[i];
        __m256i low = broadcast_pairs(vertices[4] + spot, vertices[6] + spot);
        __m256i high = broadcast_pairs(vertices[8] + spot, vertices[10] + spot);
        low = _mm256_blend_epi32(low, broadcast_one(vertices[0] + spot), 1);
        low = _mm256_blend_epi32(low, broadcast_one(vertices[1] + spot), 2);
        low = _mm256_blend_epi32(low, broadcast_one(vertices[2] + spot), 4);
        low = _mm256_blend_epi32(low, broadcast_one(vertices[3] + spot), 8);
        _mm256_storeu_ps((float *)next, look_up((const char *)cases[i], low, high));
        _mm256_storeu_ps((float *)next + 8, look_up((const char *)cases[i] + 4, low, high));
        next += triangles_index_count(*cases[i]);
    }
    return (size_t)(next - indices);
}

static void write_quads(const karst_quad_edges *shared, const karst_spots *spots,
                        uint32_t *indices) {
    const karst_quad_edges edges = *shared;
    const uint32_t *list = spots->list;
    const __m128i three = _mm_setr_epi32(-1, -1, -1, 0);
    for (size_t i = 0, end = spots->count; i < end; i++) {
        uint32_t spot = list[i];
        uint32_t corners[4];
        __m128 points[4];
        UNROLLED for (int k = 0; k < 4; k++) {
            corners[k] = edges.vertices[k][spot];
            points[k] = _mm_maskload_ps(edges.positions + 3 * (size_t)corners[k], three);
        }
        __m128 even = _mm_sub_ps(points[0], points[2]);
        __m128 odd = _mm_sub_ps(points[1], points[3]);
        __m128 parts = _mm_sub_ps(_mm_mul_ps(odd, odd), _mm_mul_ps(even, even));
        __m128 excess =
            _mm_add_ss(_mm_add_ss(parts, _mm_movehdup_ps(parts)), _mm_movehl_ps(parts, parts));
        const uint32_t *order = quad_order(plane_bit(edges.solid, spot), _mm_cvtss_f32(excess) < 0);
        __m256i all = _mm256_castsi128_si256(_mm_setr_epi32(
            (int32_t)corners[0], (int32_t)corners[1], (int32_t)corners[2], (int32_t)corners[3]));
        _mm256_storeu_si256((__m256i *)(indices + 6 * i),
                            _mm256_permutevar8x32_epi32(all, load((const char *)order)));
    }
}

const karst_smooth_kernels karst_smooth_avx2 = {
    .scan = scan,
    .crossed_cells = pick_crossed_cells,
    .list = list_spots,
    .crossings = find_plain_crossings,
    .sharp_crossings = find_sharp_crossings,
    .net_vertices = find_net_vertices,
    .contour_vertices = find_contour_vertices,
    .store = store_vertices,
    .cell_triangles = write_cell_triangles,
    .quads = write_quads,
};
