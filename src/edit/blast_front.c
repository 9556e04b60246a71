// Spreading a blast's front from its centre through one cubical shell after another, until its
// energy is spent.
#include "edit/blast_front.h"

#include "base/error.h"
#include "base/point.h"
#include "base/scratch.h"

#include <math.h>

enum { FACES = 6 };

// Shells ------------------------------------------------------------------------------------------

// The end only comes closer, as more voxels are found that the front gets to before it.
static void find_end(karst_front *work) {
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

static karst_result cross_shells(karst_front *work) {
    karst_shell_part living[FACES] = {{{0, 0, 0}, {1, 1, 1}}};
    bool is_alive = true;
    for (int32_t shell = 1; shell <= work->blast->reach && is_alive; shell++) {
        karst_shell_part before[FACES];
        memcpy(before, living, sizeof before);
        is_alive = false;
        for (int32_t face = 0; face < FACES; face++) {
            karst_face_axes axes = axes_of_face(face / 2, face);
            karst_shell_part part = living[face] = (karst_shell_part){{0}, {0}};
            for (size_t other = 0; other < FACES; other++) {
                part = part_union(part, part_on_face(before[other], 0, axes, shell - 1));
            }
            part = part_on_face(part, 2, axes, shell);
            TRY(part_is_empty(part) ? KARST_OK
                                    : karst_front_cross(work, face, shell, part, &living[face]));
            is_alive |= !part_is_empty(living[face]);
        }
        find_end(work);
    }
    return KARST_OK;
}

// The centre --------------------------------------------------------------------------------------

// Of the voxels that the centre touches, the front starts in the softest. So a charge that is put
// on the face of a plate is on one side of it.
static karst_result choose_origin(karst_front *work, karst_box touching, karst_int3 *origin) {
    uint32_t least = UINT32_MAX;
    FOR_EACH_IN_BOX (voxel, touching) {
        karst_blast_brick *brick;
        TRY(karst_front_enter(work, int3_shift_down(voxel, BRICK_SHIFT), &brick));
        if (blast_slowness(work->blast, brick)[place_index(voxel)] <= least) {
            least = blast_slowness(work->blast, brick)[place_index(voxel)];
            *origin = voxel;
        }
    }
    return KARST_OK;
}

static karst_result ignite(karst_front *work, karst_point centre) {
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
    work->costs[time >> MOMENT_SHIFT] = voxel_cost(slowness);
    return cross_shells(work);
}

karst_result karst_blast_spread(karst_editor *editor, const karst_op *op) {
    karst_blast *blast = &editor->report->blast;
    SCRATCH_CLEAR(&editor->report->heap, &blast->near);
    SCRATCH_CLEAR(&editor->report->heap, &blast->slowness);
    blast->touched = (karst_box){0};
    blast->reach = karst_blast_reach(op->energy);
    blast->pace = (float)LATEST_END / (float)(AIR_SLOWNESS * blast->reach);
    blast->end = LATEST_END;
    karst_front work = {.editor = editor,
                        .blast = blast,
                        .heap = &editor->report->heap,
                        .budget = (uint64_t)op->energy * 100 / KARST_FIXED_ONE};
    karst_result result = ignite(&work, op->a);
    ARRAY_RELEASE(work.heap, &work.room);
    ARRAY_RELEASE(work.heap, &work.means);
    return result;
}
