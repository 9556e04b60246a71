// The inner loops of the smooth meshers with AVX2. Those that shuffle bits are written out here.
#include "mesh/smooth_loops.h"

#include <immintrin.h>

static ALWAYS_INLINE __m256i load(const char *address) {
    return _mm256_loadu_si256((const __m256i *)address);
}

// A bit for each of 32 packed samples that is air. For floats, `peak` keeps the highest exponent.
static ALWAYS_INLINE uint32_t air_in_32(karst_sample_type type, const char *address,
                                        __m256i *peak) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i air;
    if (type == KARST_SAMPLE_FLOAT) {
        __m256i parts[4];
        UNROLLED for (int i = 0; i < 4; i++) {
            parts[i] = load(address + 32 * i);
            *peak = _mm256_max_epu32(*peak, _mm256_add_epi32(parts[i], parts[i]));
        }
        // Packing saturates, so each byte keeps its float's sign, and is 0 only if that is.
        __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(parts[0], parts[1]),
                                           _mm256_packs_epi32(parts[2], parts[3]));
        bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        air = _mm256_cmpgt_epi8(bytes, zero);
    } else if (type == KARST_SAMPLE_UINT16) {
        __m256i bytes = _mm256_packs_epi16(load(address), load(address + 32));
        air = _mm256_cmpeq_epi8(_mm256_permute4x64_epi64(bytes, 0xD8), zero);
    } else if (type == KARST_SAMPLE_INT8) {
        air = _mm256_cmpgt_epi8(load(address), zero);
    } else {
        air = _mm256_cmpeq_epi8(load(address), zero);
    }
    return (uint32_t)_mm256_movemask_epi8(air);
}

// A row's last run of 32 overlaps the one before, so that nothing past its end is read.
static ALWAYS_INLINE uint32_t scan_as(karst_sample_type type, const karst_block *block, int32_t z,
                                      uint8_t *restrict plane, uint32_t pitch) {
    const karst_sample_array shape = *block_shape(block);
    size_t last = (size_t)block->dimensions[0] - 32;
    size_t last_byte = (last + 31) / 32 * 4;
    __m256i peak = _mm256_setzero_si256();
    uint32_t any_air = 0;
    uint32_t all_air = UINT32_MAX;
    for (int32_t y = 0; y < block->dimensions[1]; y++, plane += pitch / 8) {
        const char *row = sample_address(&shape, 0, y, z);
        for (size_t x = 0; x < last; x += 32) {
            uint32_t air = air_in_32(type, row + x * sample_width(type), &peak);
            uint32_t solid = ~air;
            memcpy(plane + x / 8, &solid, sizeof solid);
            any_air |= air;
            all_air &= air;
        }
        uint32_t air = air_in_32(type, row + last * sample_width(type), &peak);
        uint32_t solid = ~air >> (8 * last_byte - last);
        memcpy(plane + last_byte, &solid, sizeof solid);
        any_air |= air;
        all_air &= air;
    }
    uint32_t full_bytes =
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(peak, _mm256_set1_epi8(-1)));
    return (any_air != 0 ? HAS_AIR : 0) | (all_air != UINT32_MAX ? HAS_SOLID : 0) |
           (full_bytes & 0x88888888U ? HAS_NOT_FINITE : 0);
}

static uint32_t scan(const karst_block *block, int32_t z, uint8_t *plane, uint32_t pitch) {
    const karst_sample_array *shape = block_shape(block);
    if (block->dimensions[0] < 32 || shape->strides[0] != (ptrdiff_t)sample_width(shape->type)) {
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

// The vertices of four edges that lie in two pairs along x.
static ALWAYS_INLINE __m128i load_pairs(const uint32_t *first, const uint32_t *second) {
    return _mm_unpacklo_epi64(_mm_loadl_epi64((const __m128i *)first),
                              _mm_loadl_epi64((const __m128i *)second));
}

// Looks up eight edges, of four bits each, among the vertices of edges 0 to 7 and of 8 to 11.
static ALWAYS_INLINE __m256 look_up(uint32_t edges, __m256i low, __m256i high) {
    __m256i each = _mm256_srlv_epi32(_mm256_set1_epi32((int32_t)edges),
                                     _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    return _mm256_blendv_ps(_mm256_castsi256_ps(_mm256_permutevar8x32_epi32(low, each)),
                            _mm256_permutevar_ps(_mm256_castsi256_ps(high), each),
                            _mm256_castsi256_ps(_mm256_slli_epi32(each, 28)));
}

// Writes 16 indices for every cell, and keeps as many as it has, so there is no branch.
static size_t write_cell_triangles(const karst_cell_layer *restrict layer, karst_spots spots,
                                   uint32_t *restrict indices) {
    const uint32_t *const *vertices = layer->vertices;
    size_t count = 0;
    for (size_t i = 0; i < spots.count; i++) {
        uint32_t spot = spots.list[i];
        uint64_t triangles =
            karst_cell_triangles[case_between(layer->below, layer->above, spots.pitch, spot)];
        __m128i along_x = _mm_setr_epi32((int32_t)vertices[0][spot], (int32_t)vertices[1][spot],
                                         (int32_t)vertices[2][spot], (int32_t)vertices[3][spot]);
        __m128i along_y = load_pairs(vertices[4] + spot, vertices[6] + spot);
        __m128i along_z = load_pairs(vertices[8] + spot, vertices[10] + spot);
        __m256i low = _mm256_set_m128i(along_y, along_x);
        __m256i high = _mm256_set_m128i(along_z, along_z);
        _mm256_storeu_ps((float *)indices + count, look_up((uint32_t)triangles, low, high));
        _mm256_storeu_ps((float *)indices + count + 8,
                         look_up((uint32_t)(triangles >> 32), low, high));
        count += triangles_index_count(triangles);
    }
    return count;
}

const karst_smooth_kernels karst_smooth_avx2 = {
    .scan = scan,
    .list = list_spots,
    .crossings = find_plain_crossings,
    .sharp_crossings = find_sharp_crossings,
    .net_vertices = find_net_vertices,
    .contour_vertices = find_contour_vertices,
    .store = store_vertices,
    .cell_triangles = write_cell_triangles,
    .quads = write_quads,
};
