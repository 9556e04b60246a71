// The blocky passes. A pass's box is meshed straight from the bricks in one go, as a row of 64
// cells costs no more than a short one. Each block then takes its share of the quads, and keeps
// what its old ones cover outside the box.
#include "base/error.h"
#include "surface/build.h"

#include <string.h>

enum {
    FIRST_QUADS = 8192,
    GROUPS = 7, // One for each face, and then the translucent quads.
    BINS = 8 * SECTIONS,
    MOST_RIMS = 4, // What is left of a rectangle without a box.
};

typedef struct blocky_pass {
    const karst_pass *pass;
    karst_blocky_desc desc;
    uint32_t starts[BINS]; // Of the sorted quads, by 8 * block + group.
} blocky_pass;

// Some quads of a new panel that lie together in the old one.
typedef struct kept_run {
    uint32_t from, to, count;
} kept_run;

static karst_result find_quads(const blocky_pass *work) {
    karst_workshop *workshop = work->pass->workshop;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->scratch, karst_blocky_scratch_size()));
    karst_quads quads = {.size = sizeof quads,
                         .scratch_size = workshop->scratch.capacity,
                         .scratch = workshop->scratch.items,
                         .count = FIRST_QUADS};
    karst_result result;
    workshop->quads.count = 0;
    do {
        TRY(ARRAY_RESERVE(workshop->heap, &workshop->quads, quads.count));
        quads.quads = workshop->quads.items;
        quads.capacity = workshop->quads.capacity;
        result = karst_mesh_chunk_quads(work->pass->build->chunks[TIER_OWN], work->pass->cells,
                                        &work->desc, &quads);
    } while (quads.count > quads.capacity);
    workshop->quads.count = quads.count;
    return result;
}

// A counting sort.
static karst_result sort_quads(blocky_pass *work) {
    karst_workshop *workshop = work->pass->workshop;
    size_t count = workshop->quads.count;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->sorted_quads, count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->numbers, count));
    const karst_quad *quads = workshop->quads.items;
    const uint8_t *opacities = work->desc.opacities;
    uint32_t *bins = workshop->numbers.items;
    uint32_t within_block = section_of(int3_add(work->pass->block, int3_splat(-1)));
    for (size_t i = 0; i < count; i++) {
        karst_quad quad = quads[i];
        uint32_t block = section_of((karst_int3){quad.x, quad.y, quad.z}) & ~within_block;
        bool is_translucent = opacities[quad.material] == KARST_TRANSLUCENT;
        bins[i] = 8 * block + (is_translucent ? GROUPS - 1 : karst_quad_face(quad));
        work->starts[bins[i]]++;
    }
    uint32_t total = 0;
    FOR_EACH_IN_WORD (block, sections_every(work->pass->block)) {
        for (size_t bin = 8 * block; bin < 8 * block + 8; bin++) {
            work->starts[bin] = total += work->starts[bin];
        }
    }
    karst_quad *sorted = workshop->sorted_quads.items;
    for (size_t i = count; i-- > 0;) {
        sorted[--work->starts[bins[i]]] = quads[i];
    }
    return KARST_OK;
}

// Cutting -----------------------------------------------------------------------------------------

// A box of a chunk's cells, with a byte for each axis.
typedef struct packed_box {
    uint32_t first, last;
} packed_box;

static packed_box pack_box(karst_box cells) {
    return (packed_box){(uint32_t)(cells.min.x | cells.min.y << 8 | cells.min.z << 16),
                        (uint32_t)(cells.max.x | cells.max.y << 8 | cells.max.z << 16) - 0x010101};
}

// Where the axes of a quad's width and height are in a packed box, by a byte for each face's axis.
static ALWAYS_INLINE uint32_t width_shift(karst_quad quad) {
    return 0x00001008U >> 8 * (karst_quad_face(quad) / 2) & 0xFF;
}

static ALWAYS_INLINE uint32_t height_shift(karst_quad quad) {
    return 0x00080010U >> 8 * (karst_quad_face(quad) / 2) & 0xFF;
}

static ALWAYS_INLINE packed_box box_of_quad(karst_quad quad) {
    uint32_t first = quad.x | (uint32_t)quad.y << 8 | (uint32_t)quad.z << 16;
    return (packed_box){first, first +
                                   ((uint32_t)(karst_quad_width(quad) - 1) << width_shift(quad)) +
                                   ((uint32_t)(karst_quad_height(quad) - 1) << height_shift(quad))};
}

// A byte's top bit survives a subtraction unless that borrows.
static ALWAYS_INLINE bool boxes_meet(packed_box a, packed_box b) {
    const uint32_t tops = 0x808080;
    return (((a.last | tops) - b.first) & ((b.last | tops) - a.first) & tops) == tops;
}

// Sets a flag for each quad that may meet a box, by a cube around it. The loop vectorises.
static void flag_near(const karst_quad *quads, size_t count, packed_box hole,
                      uint8_t *restrict flags) {
    for (size_t i = 0; i < count; i++) {
        uint32_t first;
        uint32_t rest;
        memcpy(&first, &quads[i], sizeof first);
        memcpy(&rest, (const char *)&quads[i] + sizeof first, sizeof rest);
        first &= 0xFFFFFF;
        uint32_t side = (rest >> 16 | rest >> 22) & 63;
        flags[i] = boxes_meet((packed_box){first, first + (side | side << 8 | side << 16)}, hole);
    }
}

static karst_quad quad_over(karst_quad quad, packed_box box) {
    uint32_t size = box.last - box.first;
    quad.x = (uint8_t)box.first;
    quad.y = (uint8_t)(box.first >> 8);
    quad.z = (uint8_t)(box.first >> 16);
    quad.shape =
        (uint16_t)((size >> width_shift(quad) & 63) | (size >> height_shift(quad) & 63) << 6 |
                   (uint32_t)karst_quad_face(quad) << 12);
    return quad;
}

// Writes the parts of a quad that lie outside a box that it meets, and returns their number.
static size_t cut_quad(karst_quad quad, packed_box hole, karst_quad *rims) {
    packed_box rest = box_of_quad(quad);
    size_t count = 0;
    for (uint32_t one = 1; one <= 0x10000; one <<= 8) {
        uint32_t axis = 0xFF * one;
        if ((rest.first & axis) < (hole.first & axis)) {
            uint32_t last = (rest.last & ~axis) | ((hole.first & axis) - one);
            rims[count++] = quad_over(quad, (packed_box){rest.first, last});
            rest.first = (rest.first & ~axis) | (hole.first & axis);
        }
        if ((rest.last & axis) > (hole.last & axis)) {
            uint32_t first = (rest.first & ~axis) | ((hole.last & axis) + one);
            rims[count++] = quad_over(quad, (packed_box){first, rest.last});
            rest.last = (rest.last & ~axis) | (hole.last & axis);
        }
    }
    return count;
}

// Patching ----------------------------------------------------------------------------------------

// A block's new quads, as they are gathered.
typedef struct patchwork {
    karst_quad *quads, *rims;
    kept_run *runs;
    uint8_t *is_near; // For each old quad.
    uint32_t count, run_count;
    uint32_t group_ends[GROUPS];
    bool has_changed;
} patchwork;

static void append(patchwork *made, const karst_quad *quads, size_t count) {
    memcpy(made->quads + made->count, quads, count * sizeof *quads);
    made->count += (uint32_t)count;
}

// Adds the old quads that miss the hole, and then the rims of the others.
static void keep_around(patchwork *made, const karst_quad *old, uint32_t start, uint32_t end,
                        packed_box hole) {
    size_t rim_count = 0;
    for (uint32_t i = start; i <= end; i++) {
        i = i < end && made->is_near[i] ? i : (uint32_t)find_mark(made->is_near, i, end, 1);
        if (i < end && !boxes_meet(box_of_quad(old[i]), hole)) {
            continue;
        }
        if (start < i) {
            made->runs[made->run_count++] = (kept_run){start, made->count, i - start};
            append(made, old + start, i - start);
        }
        if (i < end) {
            rim_count += cut_quad(old[i], hole, made->rims + rim_count);
            made->has_changed = true;
        }
        start = i + 1;
    }
    append(made, made->rims, rim_count);
}

static karst_result gather(const blocky_pass *work, uint64_t block, const karst_panel *base,
                           patchwork *made) {
    karst_workshop *workshop = work->pass->workshop;
    const uint32_t *starts = work->starts + 8 * block;
    size_t old_count = base ? base->mesh.quad_count : 0;
    size_t most = MOST_RIMS * old_count + starts[GROUPS] - starts[0];
    workshop->quads.count = 0;
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->quads, most + MOST_RIMS * old_count));
    TRY(ARRAY_RESERVE(workshop->heap, &workshop->marks, old_count * (sizeof(kept_run) + 1)));
    *made = (patchwork){.quads = workshop->quads.items,
                        .rims = workshop->quads.items + most,
                        .runs = (void *)workshop->marks.items,
                        .is_near = workshop->marks.items + old_count * sizeof(kept_run),
                        .has_changed = !base || starts[GROUPS] != starts[0]};
    packed_box hole = pack_box(work->pass->cells);
    flag_near(base ? base->mesh.quads : NULL, old_count, hole, made->is_near);
    for (uint32_t group = 0, start = 0; group < GROUPS; group++) {
        if (base) {
            uint32_t end = group < GROUPS - 1 ? base->mesh.face_ends[group] : (uint32_t)old_count;
            keep_around(made, base->mesh.quads, start, end, hole);
            start = end;
        }
        append(made, workshop->sorted_quads.items + starts[group],
               starts[group + 1] - starts[group]);
        made->group_ends[group] = made->count;
    }
    return KARST_OK;
}

static karst_result expand(const blocky_pass *work, const karst_geometry *target, size_t start,
                           size_t end) {
    if (start == end) {
        return KARST_OK;
    }
    karst_mesh mesh = karst_geometry_mesh(target, 4 * start, 6 * start);
    TRY(karst_mesh_from_quads(target->quads + start, end - start, work->pass->build->key.level,
                              &work->desc, &mesh));
    karst_shift_indices(mesh.indices, mesh.indices, mesh.index_count, 4 * start);
    return KARST_OK;
}

// Copies the triangles of the quads that were kept, and makes those of the rest.
static karst_result add_triangles(const blocky_pass *work, const patchwork *made,
                                  const karst_panel *base, const karst_geometry *target) {
    size_t done = 0;
    for (size_t i = 0; base && i < made->run_count; i++) {
        size_t from = made->runs[i].from;
        size_t to = made->runs[i].to;
        size_t count = made->runs[i].count;
        TRY(expand(work, target, done, to));
        karst_geometry_copy_vertices(target, 4 * to, &base->geometry, 4 * from, 4 * count);
        karst_shift_indices(target->indices + 6 * to, base->geometry.indices + 6 * from, 6 * count,
                            4 * (to - from));
        done = to + count;
    }
    return expand(work, target, done, made->count);
}

static karst_result patch_block(const blocky_pass *work, uint64_t block) {
    const karst_panel *base = pass_base(work->pass, block);
    patchwork made;
    TRY(gather(work, block, base, &made));
    size_t expanded = work->pass->kind.streams != 0 ? made.count : 0;
    karst_panel *panel = NULL;
    if (made.has_changed) {
        karst_panel_size size = {made.count, 4 * expanded, 6 * expanded};
        TRY(karst_pass_make_panel(work->pass, block, size, &panel));
    }
    if (!panel) {
        return KARST_OK;
    }
    memcpy(panel->geometry.quads, made.quads, made.count * sizeof *made.quads);
    memcpy(panel->mesh.face_ends, made.group_ends, sizeof panel->mesh.face_ends);
    return expanded != 0 ? add_triangles(work, &made, base, &panel->geometry) : KARST_OK;
}

karst_result karst_pass_blocky(const karst_pass *pass) {
    const karst_looks *looks = pass->build->looks;
    blocky_pass work = {.pass = pass, .desc = pass->build->recipe->blocky};
    work.desc.section = MIN(pass->block.x, MIN(pass->block.y, pass->block.z));
    work.desc.transition = pass->transition;
    work.desc.material_count = looks->count;
    work.desc.opacities = looks->opacities;
    work.desc.tiles = pass->kind.streams >> STREAM_TILES & 1 ? looks->tiles : NULL;
    TRY(find_quads(&work));
    TRY(sort_quads(&work));
    FOR_EACH_IN_WORD (block, pass->blocks) {
        TRY(patch_block(&work, block));
    }
    return KARST_OK;
}
