// A sweep up through a block, a slice of z at a time.
#include "mesh/sweep.h"

#include "base/bits.h"
#include "base/error.h"
#include "mesh/output.h"
#include "mesh/plane.h"

enum { CACHE_LINE = 64 };

// Hands out scratch memory, or only adds it up if there is none.
typedef struct dealer {
    char *start;
    size_t used;
} dealer;

static void *deal(dealer *scratch, size_t size) {
    size_t offset = scratch->used;
    scratch->used += align_up(size, CACHE_LINE);
    return scratch->start ? scratch->start + offset : NULL;
}

// Sets the spots from `low` to `high` of an empty plane.
static void fill_rectangle(uint8_t *plane, uint32_t pitch, const int32_t low[2],
                           const int32_t high[2]) {
    size_t row_size = pitch / 8;
    uint8_t *first = plane + low[1] * row_size;
    for (int32_t x = low[0]; x <= high[0] && low[1] <= high[1]; x++) {
        first[x / 8] |= (uint8_t)(1 << x % 8);
    }
    size_t size = (size_t)MAX(high[1] - low[1] + 1, 0) * row_size;
    for (size_t done = row_size; done < size; done *= 2) {
        memcpy(first + done, first, MIN(done, size - done));
    }
}

// A block owns the quad of an edge that starts at an inner sample and has cells all round it.
static void mark_edges(const karst_sweep *sweep, int axis) {
    int32_t high[2] = {sweep->high[0] - (axis == 0), sweep->high[1] - (axis == 1)};
    fill_rectangle(sweep->edges[axis], sweep->pitch, sweep->low, high);
    if (sweep->mesher != KARST_MESHER_MARCHING_CUBES) {
        int32_t low[2];
        for (int along = 0; along < 2; along++) {
            low[along] = along == axis ? sweep->block.padding : sweep->low[along] + 1;
            high[along] = sweep->high[along] - 1;
        }
        fill_rectangle(sweep->owned[axis], sweep->pitch, low, high);
    }
}

static void deal_planes(karst_sweep *sweep, dealer *scratch) {
    size_t size = sweep->plane_size + sweep->pitch / 8 + 16;
    for (int slice = 0; slice < SLICES; slice++) {
        sweep->solid[slice] = deal(scratch, size);
    }
    sweep->picked = deal(scratch, size);
    for (int axis = 0; axis < 3; axis++) {
        sweep->edges[axis] = deal(scratch, size);
        sweep->owned[axis] = deal(scratch, size);
    }
    for (int map = 0; map < EDGE_MAPS; map++) {
        sweep->quads[map] = deal(scratch, size);
    }
    if (scratch->start) {
        memset(scratch->start, 0, scratch->used);
        for (int axis = 0; axis < 3; axis++) {
            mark_edges(sweep, axis);
        }
    }
}

size_t karst_sweep_lay_out(karst_sweep *sweep, void *scratch) {
    const karst_block *block = &sweep->block;
    bool is_dual = sweep->mesher != KARST_MESHER_MARCHING_CUBES;
    for (int axis = 0; axis < 3; axis++) {
        sweep->low[axis] = MAX(block->padding - is_dual, 0);
        sweep->high[axis] = block_last_corner(block, axis);
    }
    sweep->pitch = (uint32_t)align_up((size_t)block->dimensions[0], 8);
    size_t spots = (size_t)sweep->pitch * (size_t)block->dimensions[1];
    sweep->plane_size = align_up(spots / 8, 32);

    dealer memory = {scratch, 0};
    if (scratch) {
        memory.start += align_up((uintptr_t)scratch, CACHE_LINE) - (uintptr_t)scratch;
    }
    deal_planes(sweep, &memory);
    sweep->spots = deal(&memory, (spots + BATCH) * sizeof(uint32_t));
    for (int map = 0; map < (is_dual ? 2 : EDGE_MAPS); map++) {
        sweep->vertices[map] = deal(&memory, spots * sizeof(uint32_t));
    }
    for (int map = 0; map < EDGE_MAPS && sweep->mesher == KARST_MESHER_DUAL_CONTOURING; map++) {
        sweep->tangents[map] = deal(&memory, spots * sizeof(karst_tangent));
    }
    return memory.used + CACHE_LINE;
}

karst_result karst_sweep_scan(karst_sweep *sweep, int32_t z) {
    const karst_block *block = &sweep->block;
    sweep->content[z % SLICES] =
        sweep->kernels->scan(block, z, sweep->solid[z % SLICES], sweep->pitch);
    if (sweep->content[z % SLICES] & HAS_NOT_FINITE) {
        const int32_t low[3] = {0, 0, z};
        const int32_t high[3] = {block->dimensions[0] - 1, block->dimensions[1] - 1, z};
        return karst_block_check_finite(block, low, high);
    }
    return KARST_OK;
}

void karst_sweep_find_crossed(const karst_sweep *sweep, int axis, int32_t z, const uint8_t *among,
                              uint8_t *restrict crossed) {
    const uint8_t *starts = sweep_solid(sweep, z);
    const uint8_t *ends = axis == 1 ? starts + sweep->pitch / 8 : sweep_solid(sweep, z + 1);
    for (size_t i = 0, size = sweep->plane_size; i < size; i += 8) {
        uint64_t end = axis == 0 ? plane_word_after(starts + i) : plane_word(ends + i);
        plane_set_word(crossed + i, (plane_word(starts + i) ^ end) & plane_word(among + i));
    }
}

static ALWAYS_INLINE void prefetch(const void *array, size_t first, size_t end, size_t width) {
    for (size_t byte = first * width; array && byte < end * width; byte += CACHE_LINE) {
        PREFETCH((const char *)array + byte);
    }
}

void karst_sweep_expect(const karst_sweep *sweep, size_t vertices, size_t indices) {
    const karst_mesh *mesh = &sweep->output;
    size_t end = MIN(mesh->vertex_count + vertices, mesh->vertex_capacity);
    prefetch(mesh->positions, mesh->vertex_count, end, 3 * sizeof(float));
    prefetch(mesh->normals, mesh->vertex_count, end, 3 * sizeof(float));
    end = MIN(mesh->index_count + indices, mesh->index_capacity);
    prefetch(mesh->indices, mesh->index_count, end,
             mesh->index_type == KARST_INDEX_UINT16 ? sizeof(uint16_t) : sizeof(uint32_t));
}

bool karst_sweep_add_vertices(karst_sweep *sweep, const karst_spots *spots,
                              const karst_vertices *vertices, uint32_t *map) {
    size_t first = sweep->output.vertex_count;
    for (size_t i = 0; i < spots->count; i++) {
        map[spots->list[i]] = (uint32_t)(first + i);
    }
    if (!mesh_add_vertices(&sweep->output, spots->count)) {
        return false;
    }
    sweep->kernels->store(vertices, spots->count, sweep->block.level, &sweep->output, first);
    return true;
}
