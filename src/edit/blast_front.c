// The walk over the shells of a blast: which part of each face is still alive, and what it costs.
#include "edit/blast_front.h"

#include "base/error.h"

#include <math.h>

enum {
    FACES = 6,
    MOMENT_SHIFT = 4, // Costs are summed for spans of 16 units of time.
    PLANE_MARGIN = KARST_BRICK_SIZE + PLANE_LANES,
    PLANE_ARRAYS = 5,
    // The front is followed for so much slowness past the end, which gives a smooth world its band.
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
    uint32_t costs[(NEVER >> MOMENT_SHIFT) + 1];
    ARRAY(int32_t) room; // For a plane's arrays.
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

static void describe_brick(const karst_editor *editor, karst_brick stored,
                           karst_blast_brick *brick) {
    brick->stored = stored;
    brick->ground = mask_all(false);
    fill_brick(brick->arrival, NEVER);
    fill_brick(brick->slowness, slowness_of(editor, stored.data ? KARST_AIR : stored.uniform));
    for (uint32_t layer = 0; layer < brick_layer_count(stored); layer++) {
        karst_material material = brick_layer_material(stored, layer);
        if (material_entry(&editor->store->materials, material)->desc.flags &
            KARST_MATERIAL_LIQUID) {
            continue;
        }
        karst_mask voxels = brick_layer_voxels(stored, layer);
        brick->ground = mask_or(&brick->ground, &voxels);
        uint16_t slowness = slowness_of(editor, material);
        for (size_t row = 0; stored.data && row < BRICK_ROWS; row++) {
            static const uint16_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
            uint16_t held = (uint8_t)(voxels.words[row / 8] >> row % 8 * 8);
            uint16_t *values = &brick->slowness[8 * row];
            for (size_t x = 0; x < 8; x++) {
                values[x] = held & bits[x] ? slowness : values[x];
            }
        }
    }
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
    describe_brick(work->editor, stored, *brick);
    return KARST_OK;
}

// A voxel that two faces share keeps the earlier time, and is paid for once.
static ALWAYS_INLINE void arrive(front *work, karst_blast_brick *brick, size_t voxel,
                                 uint32_t time) {
    uint32_t known = brick->arrival[voxel];
    uint32_t cost = brick->slowness[voxel] - (AIR_SLOWNESS - 1U);
    if (known != NEVER) {
        work->costs[known >> MOMENT_SHIFT] -= cost;
        time = MIN(time, known);
    }
    work->costs[time >> MOMENT_SHIFT] += cost;
    brick->arrival[voxel] = (uint16_t)time;
}

// Planes ------------------------------------------------------------------------------------------

static frame frame_of(int32_t face) {
    int32_t w = face / 2;
    return (frame){w == 0, w == 2 ? 1 : 2, w, face % 2 ? 1 : -1};
}

// The part of a plane that lies in one brick.
typedef struct tile {
    karst_int3 brick;
    size_t voxel; // The first of the brick's voxels in the plane,
    int32_t u, v; // and its cell.
} tile;

// `u` and `v` are the cell of a brick's corner, and `w` is from the centre's voxel.
static tile tile_at(const front *work, frame axes, const karst_blast_plane *plane, int32_t u,
                    int32_t v, int32_t w) {
    int32_t at[3];
    at[axes.u] = work->origin[axes.u] + plane->first[0] + u;
    at[axes.v] = work->origin[axes.v] + plane->first[1] + v;
    at[axes.w] = work->origin[axes.w] + w;
    karst_int3 voxel = {at[0], at[1], at[2]};
    return (tile){int3_shift_down(voxel, BRICK_SHIFT), place_index(voxel), u, v};
}

// The cell of the corner of the brick that holds a cell.
static int32_t tile_start(const front *work, int32_t axis, int32_t first, int32_t cell) {
    return cell - ((work->origin[axis] + first + cell) & (KARST_BRICK_SIZE - 1));
}

static ALWAYS_INLINE void copy_tile(const uint16_t *restrict voxels, size_t along, size_t across,
                                    int32_t *restrict cells, ptrdiff_t stride) {
    for (size_t v = 0; v < 8; v++, cells += stride) {
        for (size_t u = 0; u < 8; u++) {
            cells[u] = voxels[u * along + v * across];
        }
    }
}

static void read_tile(frame axes, tile part, const uint16_t *values, int32_t *cells,
                      ptrdiff_t stride) {
    cells += part.v * stride + part.u;
    if (axes.u == 0) {
        copy_tile(values + part.voxel, 1, (size_t)1 << 3 * axes.v, cells, stride);
    } else {
        copy_tile(values + part.voxel, 8, 64, cells, stride);
    }
}

static void read_before(const front *work, frame axes, const karst_blast_plane *plane,
                        int32_t *before) {
    static const uint16_t never[8] = {NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER, NEVER};
    const int32_t first_u = tile_start(work, axes.u, plane->first[0], -1);
    for (int32_t v = tile_start(work, axes.v, plane->first[1], -1); v <= plane->size[1]; v += 8) {
        for (int32_t u = first_u; u <= plane->size[0]; u += 8) {
            tile part = tile_at(work, axes, plane, u, v, axes.sign * (plane->shell - 1));
            const karst_blast_brick *brick = blast_brick(work->blast, part.brick);
            if (brick) {
                read_tile(axes, part, brick->arrival, before, plane->stride);
            } else {
                copy_tile(never, 1, 0, before + v * plane->stride + u, plane->stride);
            }
        }
    }
}

static karst_result read_slowness(front *work, frame axes, const karst_blast_plane *plane) {
    const int32_t first_u = tile_start(work, axes.u, plane->first[0], 0);
    for (int32_t v = tile_start(work, axes.v, plane->first[1], 0); v < plane->size[1]; v += 8) {
        for (int32_t u = first_u; u < plane->size[0]; u += 8) {
            tile part = tile_at(work, axes, plane, u, v, axes.sign * plane->shell);
            karst_blast_brick *brick;
            TRY(enter_brick(work, part.brick, &brick));
            read_tile(axes, part, brick->slowness, plane->slowness, plane->stride);
        }
    }
    return KARST_OK;
}

static void write_arrivals(front *work, frame axes, const karst_blast_plane *plane) {
    const int32_t first_u = tile_start(work, axes.u, plane->first[0], 0);
    const size_t along = (size_t)1 << 3 * axes.u, across = (size_t)1 << 3 * axes.v;
    for (int32_t v = tile_start(work, axes.v, plane->first[1], 0); v < plane->size[1]; v += 8) {
        for (int32_t u = first_u; u < plane->size[0]; u += 8) {
            tile part = tile_at(work, axes, plane, u, v, axes.sign * plane->shell);
            karst_blast_brick *brick = blast_brick(work->blast, part.brick);
            const int32_t from = MAX(u, 0), to = MIN(u + 8, plane->size[0]);
            for (int32_t row = MAX(v, 0); row < MIN(v + 8, plane->size[1]); row++) {
                const int32_t *times = plane->arrival + row * plane->stride;
                size_t voxel = part.voxel + (row - v) * across + (from - u) * along;
                for (int32_t cell = from; cell < to; cell++, voxel += along) {
                    arrive(work, brick, voxel, (uint32_t)times[cell]);
                }
            }
        }
    }
}

// Cells outside the rectangle are worked on too, so the room holds only numbers that are harmless.
static karst_result lay_out(front *work, frame axes, int32_t shell, span part,
                            karst_blast_plane *plane, int32_t **before) {
    float depth = (float)shell - (float)axes.sign * work->centre[axes.w];
    *plane = (karst_blast_plane){
        .shell = shell,
        .first = {part.min[axes.u], part.min[axes.v]},
        .size = {part.max[axes.u] - part.min[axes.u], part.max[axes.v] - part.min[axes.v]},
        .centre = {work->centre[axes.u], work->centre[axes.v]},
        .depth = depth,
        .depth_before = depth - 1,
        .pace = work->blast->pace};
    plane->stride = (ptrdiff_t)align_up((size_t)plane->size[0] + 2 * PLANE_MARGIN, PLANE_LANES);
    size_t cells = (size_t)plane->stride * (size_t)(plane->size[1] + 2 * KARST_BRICK_SIZE + 2);
    if (PLANE_ARRAYS * cells > work->room.capacity) {
        ARRAY_RELEASE(work->heap, &work->room);
        TRY(ARRAY_RESERVE(work->heap, &work->room, 2 * cells * PLANE_ARRAYS));
        memset(work->room.items, 0, work->room.capacity * sizeof(int32_t));
    }
    size_t each = work->room.capacity / PLANE_ARRAYS / PLANE_LANES * PLANE_LANES;
    int32_t *first = work->room.items + (KARST_BRICK_SIZE + 1) * plane->stride + PLANE_MARGIN;
    plane->before = *before = first;
    plane->slowness = first + each;
    plane->arrival = first + 2 * each;
    plane->step = first + 3 * each;
    plane->mean = (float *)(first + 4 * each);
    return KARST_OK;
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

// The box around the cells of a plane that the front may yet get to in time.
static span find_living(const front *work, frame axes, const karst_blast_plane *plane, span part) {
    const int32_t latest = (int32_t)work->blast->end + (int32_t)(LINGER * work->blast->pace);
    int32_t low = plane->size[0], high = 0, first_row = plane->size[1], end_row = 0;
    for (int32_t row = 0; row < plane->size[1]; row++) {
        const int32_t *times = plane->arrival + row * plane->stride;
        int32_t from = 0, to = plane->size[0];
        while (from < to && times[from] >= latest) {
            from++;
        }
        while (from < to && times[to - 1] >= latest) {
            to--;
        }
        if (from < to) {
            low = MIN(low, from);
            high = MAX(high, to);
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
static karst_result cross_face(front *work, frame axes, int32_t shell, span part, span *living) {
    for (int32_t growth = KARST_BRICK_SIZE;; growth *= 2) {
        karst_blast_plane plane;
        int32_t *before;
        TRY(lay_out(work, axes, shell, part, &plane, &before));
        TRY(read_slowness(work, axes, &plane));
        read_before(work, axes, &plane, before);
        karst_blast_plane_fill(&plane, work->editor->simd);
        *living = find_living(work, axes, &plane, part);
        span needed = span_union(part, span_on_face(*living, 1, axes, shell));
        if (memcmp(&needed, &part, sizeof part) == 0) {
            write_arrivals(work, axes, &plane);
            return KARST_OK;
        }
        part = span_union(part, span_on_face(*living, growth, axes, shell));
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
            frame axes = frame_of(face);
            span part = living[face] = (span){{0}, {0}};
            for (size_t other = 0; other < FACES; other++) {
                part = span_union(part, span_on_face(before[other], 0, axes, shell - 1));
            }
            part = span_on_face(part, 2, axes, shell);
            TRY(span_is_empty(part) ? KARST_OK
                                    : cross_face(work, axes, shell, part, &living[face]));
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
        if (brick->slowness[place_index(voxel)] <= least) {
            least = brick->slowness[place_index(voxel)];
            *origin = voxel;
        }
    }
    return KARST_OK;
}

static karst_int3 voxel_of(karst_point point, karst_fixed nudge) {
    return (karst_int3){(int32_t)((point.x + nudge) >> KARST_FIXED_BITS),
                        (int32_t)((point.y + nudge) >> KARST_FIXED_BITS),
                        (int32_t)((point.z + nudge) >> KARST_FIXED_BITS)};
}

static karst_result ignite(front *work, karst_point centre) {
    karst_blast *blast = work->blast;
    karst_box touching = {voxel_of(centre, -1), voxel_of(centre, KARST_FIXED_ONE)};
    blast->bricks = box_coarsen(box_grow(touching, blast->reach), BRICK_SHIFT);
    size_t slots = (size_t)box_volume(blast->bricks);
    TRY(ARRAY_RESERVE(work->heap, &blast->slots, slots));
    memset(blast->slots.items, 0, slots * sizeof(uint32_t));

    karst_int3 origin = touching.min;
    TRY(choose_origin(work, touching, &origin));
    karst_point middle = karst_voxel_centre(origin.x, origin.y, origin.z);
    const karst_fixed offset[3] = {centre.x - middle.x, centre.y - middle.y, centre.z - middle.z};
    float square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        work->centre[axis] = (float)offset[axis] / KARST_FIXED_ONE;
        square += work->centre[axis] * work->centre[axis];
    }
    memcpy(work->origin, (int32_t[]){origin.x, origin.y, origin.z}, sizeof work->origin);

    karst_blast_brick *brick = blast_brick(blast, int3_shift_down(origin, BRICK_SHIFT));
    uint16_t slowness = brick->slowness[place_index(origin)];
    float time = (float)slowness * blast->pace * sqrtf(square) + 0.5F;
    arrive(work, brick, place_index(origin), slowness == SHUT ? NEVER : (uint32_t)MIN(time, NEVER));
    return slowness == SHUT ? KARST_OK : cross_shells(work);
}

karst_result karst_blast_spread(karst_editor *editor, const karst_op *op) {
    karst_blast *blast = &editor->report->blast;
    blast->near.count = 0;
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
    return result;
}
