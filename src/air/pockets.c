// Labelling one chunk: each brick's air falls into pieces, and pieces whose faces meet are united.
#include "air/pockets.h"

#include "base/error.h"
#include "base/sets.h"

#include <string.h>

typedef struct air_piece {
    uint64_t faces[FACE_COUNT];
    uint32_t parent; // Never later than itself. In the end, its pocket.
    uint16_t volume;
    uint8_t chunk_faces;
    bool at_edge;
} air_piece;

void karst_labeller_release(karst_labeller *labeller, karst_heap *heap) {
    ARRAY_RELEASE(heap, &labeller->pieces);
}

static karst_mask within(karst_box part, uint32_t brick) {
    return mask_of_box(box_from(part, int3_scale(place_at(brick), KARST_BRICK_SIZE)));
}

karst_mask karst_pockets_air(const karst_pockets *pockets, uint32_t brick) {
    bool is_whole = box_covers(pockets->part, box_cube(int3_splat(0), KARST_CHUNK_SIZE));
    karst_mask counted = is_whole ? mask_all(true) : within(pockets->part, brick);
    karst_mask solid = brick_solid(chunk_brick(pockets->chunk, brick));
    return mask_without(&counted, &solid);
}

static void unite_with_brick(karst_labeller *work, uint32_t piece, karst_face face,
                             uint32_t brick) {
    air_piece *pieces = work->pieces.items;
    uint64_t places = pieces[piece].faces[face];
    for (uint32_t other = work->starts[brick]; places && other < work->starts[brick + 1]; other++) {
        if (places & pieces[other].faces[face_opposite(face)]) {
            sets_unite(SETS_OF(pieces, parent), piece, other);
        }
    }
}

// `inner` is the region's voxels that are not on its edge, or NULL if all are.
static void add_piece(karst_labeller *work, uint32_t brick, const karst_mask *voxels, bool is_full,
                      const karst_mask *inner) {
    uint32_t number = (uint32_t)work->pieces.count++;
    air_piece *piece = &work->pieces.items[number];
    karst_mask on_edge = inner ? mask_without(voxels, inner) : mask_all(false);
    piece->parent = number;
    piece->volume = (uint16_t)(is_full ? BRICK_VOXELS : mask_count(voxels));
    piece->at_edge = !mask_is_empty(&on_edge);
    uint32_t chunk_faces = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        karst_face low = (karst_face)(2 * axis), high = face_opposite(low);
        uint32_t along = brick >> 3 * axis & 7;
        piece->faces[low] = is_full ? UINT64_MAX : mask_face(voxels, low);
        piece->faces[high] = is_full ? UINT64_MAX : mask_face(voxels, high);
        chunk_faces |= (uint32_t)(along == 0 && piece->faces[low] != 0) << low |
                       (uint32_t)(along == 7 && piece->faces[high] != 0) << high;
        if (along != 0) {
            unite_with_brick(work, number, low, brick - (1U << 3 * axis));
        }
    }
    piece->chunk_faces = (uint8_t)chunk_faces;
}

static karst_result find_pieces(karst_labeller *work, karst_heap *heap, const karst_pockets *head,
                                const karst_box *inner) {
    work->pieces.count = 0;
    for (uint32_t brick = 0; brick < CHUNK_BRICKS; brick++) {
        work->starts[brick] = (uint32_t)work->pieces.count;
        karst_brick voxels = chunk_brick(head->chunk, brick);
        if (!voxels.data && voxels.uniform != KARST_AIR) {
            continue;
        }
        TRY(ARRAY_RESERVE(heap, &work->pieces, work->pieces.count + MAX_PIECES));
        karst_mask left = mask_all(true);
        if (!voxels.data && !inner) {
            add_piece(work, brick, &left, true, NULL);
            continue;
        }
        karst_mask off_edge = inner ? within(*inner, brick) : left;
        for (left = karst_pockets_air(head, brick); !mask_is_empty(&left);) {
            karst_mask piece = karst_mask_take_piece(&left);
            add_piece(work, brick, &piece, false, inner ? &off_edge : NULL);
        }
    }
    work->starts[CHUNK_BRICKS] = (uint32_t)work->pieces.count;
    return KARST_OK;
}

// A chunk of one material is one piece or none, unless the region cuts it.
static karst_result find_only_piece(karst_labeller *work, karst_heap *heap,
                                    karst_material material) {
    TRY(ARRAY_RESERVE(heap, &work->pieces, 1));
    work->pieces.items[0] = (air_piece){.chunk_faces = (1U << FACE_COUNT) - 1};
    work->pieces.count = material == KARST_AIR;
    return KARST_OK;
}

static uint32_t number_pockets(karst_labeller *work) {
    air_piece *pieces = work->pieces.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->pieces.count; i++) {
        pieces[i].parent = pieces[i].parent == i ? count++ : pieces[pieces[i].parent].parent;
    }
    return count;
}

karst_result karst_pockets_find(karst_labeller *labeller, karst_heap *heap, karst_box region,
                                const karst_chunk *chunk, karst_int3 at, karst_pockets **pockets) {
    karst_box cells = chunk_key_cells(chunk_key(at, 0));
    karst_box inner = box_from(box_intersection(box_grow(region, -1), cells), cells.min);
    bool is_cut = !box_covers(box_grow(region, -1), cells);
    bool is_plain = chunk_is_uniform(chunk) && !is_cut;
    karst_pockets head = {chunk, at, .part = box_from(box_intersection(region, cells), cells.min)};
    TRY(is_plain ? find_only_piece(labeller, heap, (karst_material)chunk->slots[0])
                 : find_pieces(labeller, heap, &head, is_cut ? &inner : NULL));
    head.count = number_pockets(labeller);
    size_t labels = head.count > 1 ? COUNT_OF(labeller->starts) + labeller->pieces.count : 0;
    head.bytes = sizeof head + head.count * sizeof(karst_pocket) + labels * sizeof(uint32_t);
    karst_pockets *made = *pockets = karst_allocate_zeroed(heap, head.bytes);
    if (!made) {
        return FAIL_MEMORY();
    }
    *made = head;
    karst_chunk_retain(chunk);
    if (labels != 0) {
        made->labels = memcpy(made->items + made->count, labeller->starts, sizeof labeller->starts);
    }
    for (size_t i = 0; i < labeller->pieces.count; i++) {
        const air_piece *piece = &labeller->pieces.items[i];
        karst_pocket *pocket = &made->items[piece->parent];
        pocket->stop.own.volume += is_plain ? CHUNK_BRICKS * BRICK_VOXELS : piece->volume;
        pocket->faces |= piece->chunk_faces;
        pocket->stop.own.at_edge |= piece->at_edge;
        if (labels != 0) {
            made->labels[COUNT_OF(labeller->starts) + i] = piece->parent;
        }
    }
    return KARST_OK;
}

void karst_pockets_destroy(karst_heap *heap, karst_pockets *pockets) {
    if (pockets) {
        for (uint32_t i = 0; i < pockets->count; i++) {
            for (size_t link = 0; link < pockets->items[i].links.count; link++) {
                doorway_release(heap, pockets->items[i].links.items[link]);
            }
            ARRAY_RELEASE(heap, &pockets->items[i].links);
        }
        karst_chunk_release(pockets->chunk);
        karst_release(heap, pockets, pockets->bytes);
    }
}

// The pocket of a brick's piece.
static karst_pocket *pocket_of(karst_pockets *pockets, uint32_t brick, uint32_t number) {
    const uint32_t *starts = pockets->labels;
    return &pockets->items[starts ? starts[CHUNK_BRICKS + 1 + starts[brick] + number] : 0];
}

// Takes the next piece from what is `left` of a brick's air, and gives its pocket. The last is
// taken without a flood, and so is all of it where there is only one pocket.
static karst_pocket *take_piece(karst_pockets *pockets, uint32_t brick, uint32_t number,
                                karst_mask *left, karst_mask *piece) {
    const uint32_t *starts = pockets->labels;
    if (starts && starts[brick] + number + 1 < starts[brick + 1]) {
        *piece = karst_mask_take_piece(left);
    } else {
        *piece = *left;
        *left = mask_all(false);
    }
    return pocket_of(pockets, brick, number);
}

karst_pocket *karst_pocket_at(karst_pockets *pockets, karst_int3 voxel) {
    uint32_t brick = place_index(int3_shift_down(voxel, BRICK_SHIFT));
    karst_mask left = karst_pockets_air(pockets, brick), piece;
    karst_pocket *pocket = NULL;
    for (uint32_t number = 0; mask_get(&left, place_index(voxel)); number++) {
        pocket = take_piece(pockets, brick, number, &left, &piece);
    }
    return pocket;
}

size_t karst_pockets_mouths(karst_pockets *pockets, uint32_t brick, karst_face face,
                            karst_mouth mouths[MAX_MOUTHS]) {
    karst_mask left = karst_pockets_air(pockets, brick), piece;
    size_t count = 0;
    uint64_t places = mask_face(&left, face);
    for (uint32_t number = 0; places != 0; number++) {
        mouths[count].pocket = take_piece(pockets, brick, number, &left, &piece);
        mouths[count].places = mask_is_empty(&left) ? places : mask_face(&piece, face);
        places &= ~mouths[count].places;
        count += mouths[count].places != 0;
    }
    return count;
}

static bool lacks_heirs(karst_pockets *pockets, uint32_t brick) {
    const uint32_t *starts = pockets->labels;
    for (uint32_t number = starts ? starts[brick + 1] - starts[brick] : 1; number-- > 0;) {
        if (!pocket_of(pockets, brick, number)->heir) {
            return true;
        }
    }
    return false;
}

// Air that has not changed falls into the same pieces, in the same order.
static uint32_t bequeath_brick(karst_pockets *before, karst_pockets *after, uint32_t brick) {
    karst_mask left = karst_pockets_air(before, brick), now = karst_pockets_air(after, brick),
               piece;
    bool is_same = memcmp(&left, &now, sizeof now) == 0;
    uint32_t found = 0;
    for (uint32_t number = 0; !mask_is_empty(&left); number++) {
        karst_pocket *pocket = take_piece(before, brick, number, &left, &piece);
        piece = mask_and(&piece, &now);
        if (!pocket->heir && !mask_is_empty(&piece)) {
            karst_int3 voxel = place_within(place_at(brick), mask_next(&piece, 0));
            pocket->heir =
                is_same ? pocket_of(after, brick, number) : karst_pocket_at(after, voxel);
            found++;
        }
    }
    return found;
}

void karst_pockets_bequeath(karst_pockets *before, karst_pockets *after) {
    for (uint32_t brick = 0, left = before->count; brick < CHUNK_BRICKS && left != 0; brick++) {
        karst_brick was = chunk_brick(before->chunk, brick);
        if ((was.data || was.uniform == KARST_AIR) && lacks_heirs(before, brick)) {
            left -= bequeath_brick(before, after, brick);
        }
    }
}
