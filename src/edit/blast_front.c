// Spreading a blast's front through one cubical shell after another: which part of each face is
// still alive, and what it costs.
#include "base/error.h"
#include "base/point.h"
#include "edit/blast_plane.h"
#include "edit/editor.h"
#include "voxel/liquid.h"

#include <math.h>

enum {
    FACES = 6,
    MOMENT_SHIFT = 4, // Costs are summed for spans of 16 units of time.
    // In a smooth world the front is followed for so much slowness past the end, for the band.
    LINGER = 16,
};

// A half-open box, in voxels from the centre's.
typedef struct span {
    int32_t min[3], max[3];
} span;

// The axes of a face: along its rows, across them, and outwards.
typedef struct frame {
    int32_t u, v, w;
    int32_t sign;
} frame;

typedef struct front {
    const karst_editor *editor;
    karst_blast *blast;
    karst_heap *heap;
    int32_t origin[3]; // The centre's voxel.
    float centre[3];   // From the middle of that.
    uint64_t budget;
    uint32_t shared[8]; // The slowness of some uniform bricks, plus one, by their materials.
    uint32_t costs[(NEVER >> MOMENT_SHIFT) + 1];
    ARRAY(uint16_t) room; // For a plane's arrays.
    ARRAY(float) means;
    karst_stretch living[MAX_PLANE_ROWS];
} front;

// Bricks ------------------------------------------------------------------------------------------

static uint16_t slowness_of(const karst_editor *editor, karst_material material) {
    const karst_material_desc *desc = &material_entry(&editor->store->materials, material)->desc;
    if (material == KARST_AIR || desc->flags & KARST_MATERIAL_LIQUID) {
        return AIR_SLOWNESS;
    }
    return material_resists(editor, material, editor->power)
               ? SHUT
               : (uint16_t)(MIN(desc->hardness, SHUT - AIR_SLOWNESS) + AIR_SLOWNESS);
}

static void fill_brick(uint16_t *values, uint16_t value) {
    for (size_t voxel = 0; voxel < BRICK_VOXELS; voxel++) {
        values[voxel] = value;
    }
}

static void paint_layer(const karst_mask *voxels, uint16_t slowness, uint16_t *restrict values) {
    static const uint16_t bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                      256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    for (size_t run = 0; run < BRICK_VOXELS / 16; run++, values += 16) {
        const uint16_t held = (uint16_t)(voxels->words[run / 4] >> run % 4 * 16);
        for (size_t i = 0; i < 16; i++) {
            values[i] |= (uint16_t)(-((held & bits[i]) == bits[i]) & slowness);
        }
    }
}

static karst_result find_slowness(front *work, karst_blast_brick *brick) {
    const karst_brick stored = brick->stored;
    karst_blast *blast = work->blast;
    uint32_t *shared = &work->shared[stored.uniform % COUNT_OF(work->shared)];
    const uint16_t uniform = slowness_of(work->editor, stored.uniform);
    if (!stored.data && *shared != 0 && blast->slowness.items[*shared - 1] == uniform) {
        brick->slowness = *shared - 1;
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(work->heap, &blast->slowness, blast->slowness.count + BRICK_VOXELS));
    brick->slowness = (uint32_t)blast->slowness.count;
    blast->slowness.count += BRICK_VOXELS;
    uint16_t *values = blast->slowness.items + brick->slowness;
    fill_brick(values, stored.data ? 0 : uniform);
    if (!stored.data) {
        *shared = brick->slowness + 1;
        return KARST_OK;
    }
    const karst_mask all = mask_all(true), air = mask_without(&all, &stored.data->solid);
    paint_layer(&air, AIR_SLOWNESS, values);
    for (uint32_t layer = 0; layer < brick_layer_count(stored); layer++) {
        const karst_mask voxels = brick_layer_voxels(stored, layer);
        paint_layer(&voxels, slowness_of(work->editor, brick_layer_material(stored, layer)),
                    values);
    }
    return KARST_OK;
}

// The brick stays where it is until the next call. Outside the world there is air.
static karst_result enter_brick(front *work, karst_int3 at, karst_blast_brick **brick) {
    karst_blast *blast = work->blast;
    *brick = blast_brick(blast, at);
    if (*brick) {
        return KARST_OK;
    }
    const karst_store *store = work->editor->store;
    karst_brick stored = brick_uniform(KARST_AIR);
    if (box_holds(store->bounds, int3_scale(at, KARST_BRICK_SIZE))) {
        karst_chunk_key key = chunk_key(int3_shift_down(at, BRICK_SHIFT), 0);
        const karst_chunk *chunk = store_find(store, key);
        if (!chunk) {
            return karst_fail_not_loaded(key);
        }
        stored = chunk_brick(chunk, place_index(at));
    }
    TRY(ARRAY_RESERVE(work->heap, &blast->near, blast->near.count + 1));
    *brick = &blast->near.items[blast->near.count++];
    blast->slots.items[box_index(blast->bricks, at)] = (uint32_t)blast->near.count;
    blast->touched = box_union(blast->touched, box_cube(at, 1));
    (*brick)->stored = stored;
    const karst_mask solid = brick_solid(stored),
                     wet = karst_brick_wet_voxels(&store->materials, stored);
    (*brick)->ground = mask_without(&solid, &wet);
    fill_brick((*brick)->arrival, NEVER);
    return find_slowness(work, *brick);
}

static ALWAYS_INLINE uint32_t cost_of(uint16_t slowness) {
    return slowness - (AIR_SLOWNESS - 1U);
}

// Planes ------------------------------------------------------------------------------------------

static frame frame_of(int32_t w, int32_t face) {
    return (frame){w == 0, w == 2 ? 1 : 2, w, face % 2 ? 1 : -1};
}

// How a plane falls into tiles, which are its parts in one brick each.
typedef struct tiling {
    int32_t u, v;            // The cell of the first tile's corner.
    size_t voxel;            // The first of each brick's voxels in the plane.
    uint32_t *slot;          // The first tile's.
    ptrdiff_t along, across; // From one slot to the next.
    int32_t brick[3];        // The first tile's.
} tiling;

// The tiles cover a `border` of cells too. `w` is from the centre's voxel.
static tiling tile_plane(const front *work, frame axes, const karst_blast_plane *plane,
                         int32_t border, int32_t w) {
    int32_t at[3];
    at[axes.u] = work->origin[axes.u] + plane->first[0] - border;
    at[axes.v] = work->origin[axes.v] + plane->first[1] - border;
    at[axes.w] = work->origin[axes.w] + w;
    const karst_box bricks = work->blast->bricks;
    const karst_int3 size = int3_subtract(bricks.max, bricks.min);
    const karst_int3 brick = int3_shift_down((karst_int3){at[0], at[1], at[2]}, BRICK_SHIFT);
    const ptrdiff_t steps[3] = {1, size.x, (ptrdiff_t)size.x * size.y};
    return (tiling){.u = -border - (at[axes.u] & 7),
                    .v = -border - (at[axes.v] & 7),
                    .voxel = (size_t)(at[axes.w] & 7) << 3 * axes.w,
                    .slot = &work->blast->slots.items[box_index(bricks, brick)],
                    .along = steps[axes.u],
                    .across = steps[axes.v],
                    .brick = {brick.x, brick.y, brick.z}};
}

// The slot of the first tile whose corner is in a row.
static ALWAYS_INLINE const uint32_t *tile_row(const tiling *tiles, int32_t v) {
    return tiles->slot + ((v - tiles->v) >> 3) * tiles->across;
}

static karst_result enter_tile(front *work, frame axes, tiling tiles, int32_t u, int32_t v) {
    karst_blast_brick *brick;
    tiles.brick[axes.u] += (u - tiles.u) >> 3;
    tiles.brick[axes.v] += (v - tiles.v) >> 3;
    return enter_brick(work, (karst_int3){tiles.brick[0], tiles.brick[1], tiles.brick[2]}, &brick);
}

static ALWAYS_INLINE void repeat_row(const uint16_t *restrict row, uint16_t *restrict cells,
                                     ptrdiff_t stride) {
    UNROLLED
    for (ptrdiff_t v = 0; v < 8; v++) {
        memcpy(cells + v * stride, row, 8 * sizeof *cells);
    }
}

// Two of the faces cut across the rows of a brick.
static ALWAYS_INLINE void read_tile(frame axes, const uint16_t *restrict values,
                                    uint16_t *restrict cells, ptrdiff_t stride) {
    UNROLLED
    for (size_t v = 0; v < 8; v++, cells += stride, values += (size_t)1 << 3 * axes.v) {
        if (axes.u == 0) {
            memcpy(cells, values, 8 * sizeof *cells);
            continue;
        }
        UNROLLED
        for (size_t u = 0; u < 8; u++) {
            cells[u] = values[8 * u];
        }
    }
}

static ALWAYS_INLINE void read_before(const front *work, frame axes,
                                      const karst_blast_plane *plane) {
    static const uint16_t never[8] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER};
    const tiling tiles = tile_plane(work, axes, plane, 1, axes.sign * (plane->shell - 1));
    const ptrdiff_t stride = plane->stride, width = plane->size[0];
    const karst_blast_brick *near = work->blast->near.items;
    for (int32_t v = tiles.v; v <= plane->size[1]; v += 8) {
        const uint32_t *slot = tile_row(&tiles, v);
        uint16_t *row = plane->before + v * stride;
        for (int32_t u = tiles.u; u <= width; u += 8, slot += tiles.along) {
            if (*slot != 0) {
                read_tile(axes, near[*slot - 1].arrival + tiles.voxel, row + u, stride);
            } else {
                repeat_row(never, row + u, stride);
            }
        }
    }
}

static ALWAYS_INLINE karst_result read_slowness(front *work, frame axes,
                                                const karst_blast_plane *plane) {
    const tiling tiles = tile_plane(work, axes, plane, 0, axes.sign * plane->shell);
    const ptrdiff_t stride = plane->stride, width = plane->size[0];
    const karst_blast *blast = work->blast;
    for (int32_t v = tiles.v; v < plane->size[1]; v += 8) {
        const uint32_t *slot = tile_row(&tiles, v);
        uint16_t *row = plane->slowness + v * stride;
        for (int32_t u = tiles.u; u < width; u += 8, slot += tiles.along) {
            TRY(*slot != 0 ? KARST_OK : enter_tile(work, axes, tiles, u, v));
            const karst_blast_brick *brick = &blast->near.items[*slot - 1];
            if (brick->stored.data) {
                read_tile(axes, blast_slowness(blast, brick) + tiles.voxel, row + u, stride);
            } else {
                repeat_row(blast_slowness(blast, brick), row + u, stride);
            }
        }
    }
    return KARST_OK;
}

// A voxel that two faces share keeps the earlier time. The faces across x come first in a shell, so
// they find nothing there.
static ALWAYS_INLINE void write_tile(frame axes, const uint16_t *restrict cells, ptrdiff_t stride,
                                     uint16_t *restrict known) {
    UNROLLED
    for (size_t v = 0; v < 8; v++, cells += stride, known += (size_t)1 << 3 * axes.v) {
        uint16_t row[8];
        memcpy(row, known, sizeof row);
        for (size_t u = 0; u < 8; u++) {
            if (axes.w == 0) {
                known[8 * u] = cells[u];
            } else {
                row[u] = MIN(row[u], cells[u]);
            }
        }
        if (axes.w != 0) {
            memcpy(known, row, sizeof row);
        }
    }
}

// Reading the slowness has entered its bricks. The tiles are made whole with rows of NEVER.
static ALWAYS_INLINE void write_arrivals(front *work, frame axes, const karst_blast_plane *plane) {
    const tiling tiles = tile_plane(work, axes, plane, 0, axes.sign * plane->shell);
    const ptrdiff_t stride = plane->stride, width = plane->size[0], rows = plane->size[1];
    uint16_t *arrival = plane->arrival;
    const size_t fence_bytes = 7 * (size_t)stride * sizeof *arrival;
    memset(arrival - 7 * stride - 8, 0xFF, fence_bytes);
    memset(arrival + rows * stride - 8, 0xFF, fence_bytes);
    karst_blast_brick *near = work->blast->near.items;
    for (int32_t v = tiles.v; v < rows; v += 8) {
        const uint32_t *slot = tile_row(&tiles, v);
        for (int32_t u = tiles.u; u < width; u += 8, slot += tiles.along) {
            write_tile(axes, arrival + v * stride + u, stride,
                       near[*slot - 1].arrival + tiles.voxel);
        }
    }
}

static ALWAYS_INLINE void list_run(const uint16_t *times, const uint16_t *slowness,
                                   uint16_t *moments, uint16_t *costs) {
    uint16_t run[2][PLANE_MARGIN];
    for (size_t i = 0; i < PLANE_MARGIN; i++) {
        run[0][i] = times[i] >> MOMENT_SHIFT;
        run[1][i] = (uint16_t)cost_of(slowness[i]);
    }
    memcpy(moments, run[0], sizeof run[0]);
    memcpy(costs, run[1], sizeof run[1]);
}

// Of the faces that share a voxel, the one across the lowest axis pays for it. It uses up the
// plane's `before` and `step`.
static void pay(front *work, frame axes, const karst_blast_plane *plane) {
    const int32_t along = plane->shell - (axes.u < axes.w),
                  across = plane->shell - (axes.v < axes.w);
    const int32_t end_row = MIN(plane->size[1], across + 1 - plane->first[1]);
    // The living cells are listed first, a run at a time, as the rows' ends are hard to predict.
    uint16_t *moments = plane->before, *costs = plane->step;
    size_t count = 0;
    for (int32_t row = MAX(-across - plane->first[1], 0); row < end_row; row++) {
        const int32_t from = MAX(plane->living[row].from, -along - plane->first[0]);
        const int32_t to = MIN(plane->living[row].to, along + 1 - plane->first[0]);
        const uint16_t *times = plane->arrival + row * plane->stride + from;
        const uint16_t *slowness = plane->slowness + row * plane->stride + from;
        for (ptrdiff_t run = 0; run < to - from; run += PLANE_MARGIN) {
            list_run(times + run, slowness + run, moments + count + run, costs + count + run);
        }
        count += (size_t)MAX(to - from, 0);
    }
    uint32_t *sums = work->costs;
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        sums[moments[i]] += costs[i];
    }
}

// The kernels read past the rectangle, so the room is never left unset.
static karst_result make_room(front *work, size_t cells) {
    if (cells <= work->means.count) {
        return KARST_OK;
    }
    ARRAY_RELEASE(work->heap, &work->room);
    ARRAY_RELEASE(work->heap, &work->means);
    cells = align_up(cells * 3 / 2, PLANE_MARGIN);
    TRY(ARRAY_RESERVE(work->heap, &work->room, 4 * cells));
    TRY(ARRAY_RESERVE(work->heap, &work->means, cells));
    memset(work->room.items, 0, 4 * cells * sizeof(uint16_t));
    memset(work->means.items, 0, cells * sizeof(float));
    work->means.count = cells;
    return KARST_OK;
}

static karst_result lay_out(front *work, frame axes, int32_t shell, span part,
                            karst_blast_plane *plane) {
    const karst_blast *blast = work->blast;
    const float linger = work->editor->store->is_smooth ? LINGER : 0;
    *plane = (karst_blast_plane){
        .shell = shell,
        .first = {part.min[axes.u], part.min[axes.v]},
        .size = {part.max[axes.u] - part.min[axes.u], part.max[axes.v] - part.min[axes.v]},
        .centre = {work->centre[axes.u], work->centre[axes.v]},
        .depth = (float)shell - (float)axes.sign * work->centre[axes.w],
        .pace = blast->pace,
        .latest = (uint16_t)(blast->end + (uint32_t)(linger * blast->pace)),
        .living = work->living};
    plane->stride = (ptrdiff_t)align_up((size_t)plane->size[0] + 2 * PLANE_MARGIN, PLANE_MARGIN);
    TRY(make_room(work, (size_t)plane->stride * (size_t)(plane->size[1] + 2 * PLANE_MARGIN)));
    const ptrdiff_t first = PLANE_MARGIN * (plane->stride + 1);
    plane->before = work->room.items + first;
    plane->slowness = plane->before + work->means.count;
    plane->arrival = plane->slowness + work->means.count;
    plane->step = plane->arrival + work->means.count;
    plane->mean = work->means.items + first;
    return KARST_OK;
}

static void fill_plane(const karst_blast_plane *plane, karst_simd simd) {
#ifdef KARST_X86_64
    if (simd >= SIMD_AVX2) {
        karst_blast_plane_fill_avx2(plane);
        return;
    }
#endif
    (void)simd;
    karst_blast_plane_fill(plane);
}

// Shells ------------------------------------------------------------------------------------------

static bool span_is_empty(span box) {
    return box.min[0] >= box.max[0] || box.min[1] >= box.max[1] || box.min[2] >= box.max[2];
}

static span span_union(span a, span b) {
    if (span_is_empty(a) || span_is_empty(b)) {
        return span_is_empty(a) ? b : a;
    }
    for (size_t axis = 0; axis < 3; axis++) {
        a.min[axis] = MIN(a.min[axis], b.min[axis]);
        a.max[axis] = MAX(a.max[axis], b.max[axis]);
    }
    return a;
}

// What lies in a face of a shell, of a box that has been grown.
static span span_on_face(span box, int32_t growth, frame axes, int32_t shell) {
    for (int32_t axis = 0; axis < 3 && !span_is_empty(box); axis++) {
        int32_t plane = axes.sign * shell;
        box.min[axis] = MAX(box.min[axis] - growth, axis == axes.w ? plane : -shell);
        box.max[axis] = MIN(box.max[axis] + growth, (axis == axes.w ? plane : shell) + 1);
    }
    return box;
}

static span bound_living(frame axes, const karst_blast_plane *plane, span part) {
    int32_t low = plane->size[0], high = 0, first_row = plane->size[1], end_row = 0;
    for (int32_t row = 0; row < plane->size[1]; row++) {
        if (plane->living[row].from < plane->living[row].to) {
            low = MIN(low, plane->living[row].from);
            high = MAX(high, plane->living[row].to);
            first_row = MIN(first_row, row);
            end_row = row + 1;
        }
    }
    part.max[axes.u] = part.min[axes.u] + high;
    part.min[axes.u] += low;
    part.max[axes.v] = part.min[axes.v] + end_row;
    part.min[axes.v] += first_row;
    return part;
}

// A front that lives at the rectangle's edge has turned a corner. The rectangle then grows.
static ALWAYS_INLINE karst_result cross_face(front *work, frame axes, int32_t shell, span part,
                                             span *living) {
    for (int32_t growth = KARST_BRICK_SIZE;; growth *= 2) {
        karst_blast_plane plane;
        TRY(lay_out(work, axes, shell, part, &plane));
        TRY(read_slowness(work, axes, &plane));
        read_before(work, axes, &plane);
        fill_plane(&plane, work->editor->simd);
        *living = bound_living(axes, &plane, part);
        span needed = span_union(part, span_on_face(*living, 1, axes, shell));
        if (memcmp(&needed, &part, sizeof part) == 0) {
            pay(work, axes, &plane);
            write_arrivals(work, axes, &plane);
            return KARST_OK;
        }
        part = span_union(part, span_on_face(*living, growth, axes, shell));
    }
}

// Each axis gets its own code for the tiles.
static karst_result cross_any_face(front *work, int32_t face, int32_t shell, span part,
                                   span *living) {
    switch (face / 2) {
    case 0:
        return cross_face(work, frame_of(0, face), shell, part, living);
    case 1:
        return cross_face(work, frame_of(1, face), shell, part, living);
    default:
        return cross_face(work, frame_of(2, face), shell, part, living);
    }
}

// The end only comes closer, as more voxels are found that the front gets to before it.
static void find_end(front *work) {
    uint32_t moments = work->blast->end >> MOMENT_SHIFT;
    uint64_t spent = 0;
    for (uint32_t moment = 0; moment < moments; moment++) {
        spent += work->costs[moment];
    }
    while (spent > work->budget) {
        spent -= work->costs[--moments];
    }
    work->blast->end = moments << MOMENT_SHIFT;
}

static karst_result cross_shells(front *work) {
    span living[FACES] = {{{0, 0, 0}, {1, 1, 1}}};
    bool is_alive = true;
    for (int32_t shell = 1; shell <= work->blast->reach && is_alive; shell++) {
        span before[FACES];
        memcpy(before, living, sizeof before);
        is_alive = false;
        for (int32_t face = 0; face < FACES; face++) {
            frame axes = frame_of(face / 2, face);
            span part = living[face] = (span){{0}, {0}};
            for (size_t other = 0; other < FACES; other++) {
                part = span_union(part, span_on_face(before[other], 0, axes, shell - 1));
            }
            part = span_on_face(part, 2, axes, shell);
            TRY(span_is_empty(part) ? KARST_OK
                                    : cross_any_face(work, face, shell, part, &living[face]));
            is_alive |= !span_is_empty(living[face]);
        }
        find_end(work);
    }
    return KARST_OK;
}

// The centre --------------------------------------------------------------------------------------

// Of the voxels that the centre touches, the front starts in the softest. So a charge that is put
// on the face of a plate is on one side of it.
static karst_result choose_origin(front *work, karst_box touching, karst_int3 *origin) {
    uint32_t least = UINT32_MAX;
    FOR_EACH_IN_BOX (voxel, touching) {
        karst_blast_brick *brick;
        TRY(enter_brick(work, int3_shift_down(voxel, BRICK_SHIFT), &brick));
        if (blast_slowness(work->blast, brick)[place_index(voxel)] <= least) {
            least = blast_slowness(work->blast, brick)[place_index(voxel)];
            *origin = voxel;
        }
    }
    return KARST_OK;
}

static karst_result ignite(front *work, karst_point centre) {
    karst_blast *blast = work->blast;
    karst_box touching = {voxel_of_nudged(centre, -1), voxel_of_nudged(centre, KARST_FIXED_ONE)};
    blast->bricks = box_coarsen(box_grow(touching, blast->reach + 1), BRICK_SHIFT);
    size_t slots = (size_t)box_volume(blast->bricks);
    TRY(ARRAY_RESERVE(work->heap, &blast->slots, slots));
    memset(blast->slots.items, 0, slots * sizeof(uint32_t));

    karst_int3 origin = touching.min;
    TRY(choose_origin(work, touching, &origin));
    karst_point middle = centre_of_voxel(origin);
    const karst_fixed offset[3] = {centre.x - middle.x, centre.y - middle.y, centre.z - middle.z};
    float square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        work->centre[axis] = (float)offset[axis] / KARST_FIXED_ONE;
        square += work->centre[axis] * work->centre[axis];
    }
    memcpy(work->origin, (int32_t[]){origin.x, origin.y, origin.z}, sizeof work->origin);

    karst_blast_brick *brick = blast_brick(blast, int3_shift_down(origin, BRICK_SHIFT));
    uint16_t slowness = blast_slowness(work->blast, brick)[place_index(origin)];
    if (slowness == SHUT) {
        return KARST_OK;
    }
    uint16_t time = (uint16_t)MIN((float)slowness * blast->pace * sqrtf(square) + 0.5F, NEVER);
    brick->arrival[place_index(origin)] = time;
    work->costs[time >> MOMENT_SHIFT] = cost_of(slowness);
    return cross_shells(work);
}

karst_result karst_blast_spread(karst_editor *editor, const karst_op *op) {
    karst_blast *blast = &editor->report->blast;
    blast->near.count = blast->slowness.count = 0;
    blast->touched = (karst_box){0};
    blast->reach = karst_blast_reach(op->energy);
    blast->pace = (float)LATEST_END / (float)(AIR_SLOWNESS * blast->reach);
    blast->end = LATEST_END;
    front work = {.editor = editor,
                  .blast = blast,
                  .heap = &editor->report->heap,
                  .budget = (uint64_t)op->energy * 100 / KARST_FIXED_ONE};
    karst_result result = ignite(&work, op->a);
    ARRAY_RELEASE(work.heap, &work.room);
    ARRAY_RELEASE(work.heap, &work.means);
    return result;
}
