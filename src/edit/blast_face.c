// Taking a blast's front across one face of a shell: from the bricks into a plane, and back.
#include "base/error.h"
#include "edit/blast_front.h"

// In a smooth world the front is followed for so much slowness past the end, for the band.
enum { LINGER = 16 };

// Tiles -------------------------------------------------------------------------------------------

// How a plane falls into tiles, which are its parts in one brick each.
typedef struct tiling {
    int32_t u, v;            // The cell of the first tile's corner.
    size_t voxel;            // The first of each brick's voxels in the plane.
    uint32_t *slot;          // The first tile's.
    ptrdiff_t along, across; // From one slot to the next.
    int32_t brick[3];        // The first tile's.
} tiling;

// The tiles cover a `border` of cells too. `w` is from the centre's voxel.
static tiling tile_plane(const karst_front *work, karst_face_axes axes,
                         const karst_blast_plane *plane, int32_t border, int32_t w) {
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

static karst_result enter_tile(karst_front *work, karst_face_axes axes, tiling tiles, int32_t u,
                               int32_t v) {
    karst_blast_brick *brick;
    tiles.brick[axes.u] += (u - tiles.u) >> 3;
    tiles.brick[axes.v] += (v - tiles.v) >> 3;
    return karst_front_enter(work, (karst_int3){tiles.brick[0], tiles.brick[1], tiles.brick[2]},
                             &brick);
}

static ALWAYS_INLINE void repeat_row(const uint16_t *restrict row, uint16_t *restrict cells,
                                     ptrdiff_t stride) {
    UNROLLED
    for (ptrdiff_t v = 0; v < 8; v++) {
        memcpy(cells + v * stride, row, 8 * sizeof *cells);
    }
}

// Two of the faces cut across the rows of a brick.
static ALWAYS_INLINE void read_tile(karst_face_axes axes, const uint16_t *restrict values,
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

static ALWAYS_INLINE void read_before(const karst_front *work, karst_face_axes axes,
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

static ALWAYS_INLINE karst_result read_slowness(karst_front *work, karst_face_axes axes,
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
static ALWAYS_INLINE void write_tile(karst_face_axes axes, const uint16_t *restrict cells,
                                     ptrdiff_t stride, uint16_t *restrict known) {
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
static ALWAYS_INLINE void write_arrivals(karst_front *work, karst_face_axes axes,
                                         const karst_blast_plane *plane) {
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

// Planes ------------------------------------------------------------------------------------------

static ALWAYS_INLINE void list_run(const uint16_t *times, const uint16_t *slowness,
                                   uint16_t *moments, uint16_t *costs) {
    uint16_t run[2][PLANE_MARGIN];
    for (size_t i = 0; i < PLANE_MARGIN; i++) {
        run[0][i] = times[i] >> MOMENT_SHIFT;
        run[1][i] = (uint16_t)voxel_cost(slowness[i]);
    }
    memcpy(moments, run[0], sizeof run[0]);
    memcpy(costs, run[1], sizeof run[1]);
}

// Of the faces that share a voxel, the one across the lowest axis pays for it. It uses up the
// plane's `before` and `step`.
static void pay(karst_front *work, karst_face_axes axes, const karst_blast_plane *plane) {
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
static karst_result make_room(karst_front *work, size_t cells) {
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

static karst_result lay_out(karst_front *work, karst_face_axes axes, int32_t shell,
                            karst_shell_part part, karst_blast_plane *plane) {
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

static karst_shell_part bound_living(karst_face_axes axes, const karst_blast_plane *plane,
                                     karst_shell_part part) {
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
static ALWAYS_INLINE karst_result cross_face(karst_front *work, karst_face_axes axes, int32_t shell,
                                             karst_shell_part part, karst_shell_part *living) {
    for (int32_t growth = KARST_BRICK_SIZE;; growth *= 2) {
        karst_blast_plane plane;
        TRY(lay_out(work, axes, shell, part, &plane));
        TRY(read_slowness(work, axes, &plane));
        read_before(work, axes, &plane);
        fill_plane(&plane, work->editor->simd);
        *living = bound_living(axes, &plane, part);
        karst_shell_part needed = part_union(part, part_on_face(*living, 1, axes, shell));
        if (memcmp(&needed, &part, sizeof part) == 0) {
            pay(work, axes, &plane);
            write_arrivals(work, axes, &plane);
            return KARST_OK;
        }
        part = part_union(part, part_on_face(*living, growth, axes, shell));
    }
}

// Each axis gets its own code for the tiles.
karst_result karst_front_cross(karst_front *work, int32_t face, int32_t shell,
                               karst_shell_part part, karst_shell_part *living) {
    switch (face / 2) {
    case 0:
        return cross_face(work, axes_of_face(0, face), shell, part, living);
    case 1:
        return cross_face(work, axes_of_face(1, face), shell, part, living);
    default:
        return cross_face(work, axes_of_face(2, face), shell, part, living);
    }
}
