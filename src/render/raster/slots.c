// The life of one of the world's meshes in the pool: uploaded, faded in, faded out and freed.
//
// Blocks are freed only between two barriers, so no two uploads that might run at once overlap.
#include "base/box.h"
#include "base/error.h"
#include "render/passes.h"
#include "render/raster/ground.h"

#include <raster_records_comp.h>

#include <string.h>

enum { FIRST_SLOTS = 1 << 14, RETRIES = 8 };

_Static_assert(sizeof(mesh_record) == 64, "std430 lays it out alike");

karst_result karst_slots_reserve(raster_ground *ground) {
    size_t total = MAX(ground->slots.count + 1, FIRST_SLOTS);
    TRY(ARRAY_RESERVE(ground->heap, &ground->slots, total));
    TRY(ARRAY_RESERVE(ground->heap, &ground->spare, total));
    TRY(ARRAY_RESERVE(ground->heap, &ground->stirred, total));
    TRY(ARRAY_RESERVE(ground->heap, &ground->refused, total));
    size_t fades = ground->fades.count + ground->swapped.count + 2;
    TRY(ARRAY_RESERVE(ground->heap, &ground->fades, MAX(fades, FIRST_SLOTS)));
    return ARRAY_RESERVE(ground->heap, &ground->swapped, 2 * total);
}

static void stir(raster_ground *ground, uint32_t index) {
    if (!ground->slots.items[index].is_stirred) {
        ground->slots.items[index].is_stirred = true;
        ground->stirred.items[ground->stirred.count++] = index;
    }
}

static uint32_t units_of(const karst_surface_mesh *mesh) {
    return (uint32_t)(mesh->triangles ? triangle_units(mesh->triangles)
                                      : (mesh->quad_count + 1) / 2);
}

static uint32_t pack_cell(karst_int3 voxel, int32_t level) {
    karst_int3 cell =
        int3_max(int3_add(int3_shift_down(voxel, level), int3_splat(1)), int3_splat(0));
    return (uint32_t)(cell.x | cell.y << 8 | cell.z << 16);
}

static mesh_record describe(const karst_surface_mesh *mesh, uint32_t first) {
    int32_t level = mesh->chunk.level;
    mesh_record record = {.origin = mesh->origin,
                          .level = (uint32_t)level,
                          .first = first,
                          .count = (uint32_t)mesh->quad_count,
                          .bounds = pack_cell(mesh->bounds.min, level),
                          .bounds_end = pack_cell(mesh->bounds.max, level)};
    memcpy(record.face_ends, mesh->face_ends, sizeof record.face_ends);
    if (mesh->triangles) {
        record.count = (uint32_t)mesh->triangles->index_count;
        record.vertex_count = (uint32_t)mesh->triangles->vertex_count;
        record.face_ends[TRANSLUCENT_INDICES] = mesh->translucent_indices;
        record.face_ends[IS_SKIRT] = mesh->is_liquid && mesh->transition != KARST_FACE_NONE;
    }
    return record;
}

// Of its quads, or else of its indices.
static uint32_t count_translucent(const mesh_record *record) {
    return record->vertex_count == 0 ? record->count - record->face_ends[5]
                                     : record->face_ends[TRANSLUCENT_INDICES];
}

static void note_change(raster_ground *ground, const ground_slot *slot) {
    const mesh_record *record = &slot->record;
    if (slot->block && count_translucent(record) < record->count) {
        karst_box box = box_cube(record->origin, KARST_CHUNK_SIZE << record->level);
        if (ground->change_count == MOST_CHANGES) {
            box = box_union(box, ground->changes[--ground->change_count]);
        }
        ground->changes[ground->change_count++] = box;
    }
}

// `sign` is 1 for a mesh that comes into the pool, and -1 for one that leaves.
static void count_in(raster_ground *ground, const mesh_record *record, int64_t sign) {
    bool has_quads = record->vertex_count == 0;
    uint32_t form = has_quads ? FORM_QUADS : FORM_TRIANGLES;
    uint32_t clear = count_translucent(record);
    ground->meshes += (uint32_t)sign;
    ground->triangles += sign * (has_quads ? 2 * record->count : record->count / 3);
    ground->opaque_meshes[form] += (uint32_t)(sign * (clear < record->count));
    ground->clear_meshes[form] += (uint32_t)(sign * (clear > 0));
}

static karst_result upload(raster_ground *ground, const ground_slot *slot) {
    const karst_surface_mesh *mesh = slot->mesh;
    if (mesh->triangles) {
        return karst_mesh_pool_write(&ground->pool, ground->gpu, slot->record.first,
                                     mesh->triangles, mesh->finer_faces);
    }
    return karst_gpu_write(ground->gpu, ground->pool.buffer,
                           (uint64_t)slot->record.first * POOL_UNIT, mesh->quads,
                           mesh->quad_count * sizeof *mesh->quads);
}

static karst_result place(raster_ground *ground, ground_slot *slot) {
    const karst_surface_mesh *mesh = slot->mesh;
    TRY(karst_pool_take(&ground->pool.ranges, units_of(mesh), &slot->block));
    if (!slot->block) {
        return KARST_OK;
    }
    slot->record = describe(mesh, mesh_pool_first(&ground->pool, slot->block));
    count_in(ground, &slot->record, 1);
    return upload(ground, slot);
}

karst_result karst_slot_open(raster_ground *ground, karst_surface_mesh *mesh) {
    uint32_t index = (uint32_t)ground->slots.count;
    if (ground->spare.count > 0) {
        index = ground->spare.items[--ground->spare.count];
    } else { // Its record is all zeros, as the room was cleared.
        ground->slots.items[ground->slots.count++] = (ground_slot){0};
    }
    ground_slot *slot = &ground->slots.items[index];
    slot->mesh = mesh;
    slot->state = SLOT_PREPARED;
    mesh->user = index + 1;
    karst_result result = place(ground, slot);
    if (!slot->block) {
        ground->refused.items[ground->refused.count++] = index;
    }
    return result;
}

void karst_slots_swap(raster_ground *ground, bool fades) {
    for (size_t i = 0; i < ground->swapped.count; i++) {
        uint32_t index = ground->swapped.items[i];
        ground_slot *slot = &ground->slots.items[index];
        *(slot->state == SLOT_LEAVING ? &slot->gone_at : &slot->shown_at) =
            fades ? ground->clock : 0;
        stir(ground, index);
        note_change(ground, slot);
        if (fades) {
            ground->fades.items[ground->fades.count++] =
                (slot_fade){ground->clock + FADE_STEPS, index};
        }
    }
    ground->swapped.count = 0;
}

static bool has_ended(const raster_ground *ground, uint64_t start) {
    return ground->clock - start >= FADE_STEPS;
}

static void end_fades(raster_ground *ground) {
    while (ground_fading(ground) > 0 &&
           ground->fades.items[ground->ended_fades].ends_at <= ground->clock) {
        stir(ground, ground->fades.items[ground->ended_fades++].slot);
    }
    size_t left = ground_fading(ground);
    if (left <= ground->ended_fades) {
        memmove(ground->fades.items, ground->fades.items + ground->ended_fades,
                left * sizeof *ground->fades.items);
        ground->fades.count = left;
        ground->ended_fades = 0;
    }
}

static void close_if_gone(raster_ground *ground, uint32_t index) {
    ground_slot *slot = &ground->slots.items[index];
    if (slot->state != SLOT_LEAVING || !has_ended(ground, slot->gone_at)) {
        return;
    }
    if (slot->block) {
        count_in(ground, &slot->record, -1);
        karst_pool_give_back(&ground->pool.ranges, slot->block);
    }
    *slot = (ground_slot){.is_stirred = true};
    ground->spare.items[ground->spare.count++] = index;
}

static uint32_t fade_time(const raster_ground *ground, uint64_t start) {
    return has_ended(ground, start) ? 0 : (uint32_t)(start % IS_FADING) | IS_FADING;
}

// A copy for each would cost the driver more than the one program that spreads them.
static karst_result write_records(raster_ground *ground) {
    uint32_t count = (uint32_t)ground->stirred.count;
    for (uint32_t i = 0; i < count; i++) {
        record_change change = {.slot = ground->stirred.items[i]};
        const ground_slot *slot = &ground->slots.items[change.slot];
        if (slot->block && slot->state >= SLOT_SHOWN) {
            change.record = slot->record;
            change.record.fades =
                fade_time(ground, slot->gone_at) | fade_time(ground, slot->shown_at) << 16;
        }
        TRY(karst_gpu_write(ground->gpu, ground->changed_records.buffer, i * sizeof change, &change,
                            sizeof change));
    }
    karst_gpu_barrier(ground->gpu);
    record_arguments arguments = {ground->records.address, ground->changed_records.address, count,
                                  0};
    TRY(karst_gpu_run(ground->gpu, &(gpu_dispatch){SHADER(raster_records), ARGUMENTS(arguments),
                                                   .groups = {groups(count, CULL_GROUP)}}));
    while (ground->stirred.count > 0) {
        ground->slots.items[ground->stirred.items[--ground->stirred.count]].is_stirred = false;
    }
    return KARST_OK;
}

// A room that grows is left empty, so all the records go up again.
static karst_result provide_records(raster_ground *ground) {
    uint64_t bytes = ground->slots.capacity * sizeof(mesh_record);
    for (uint32_t i = 0; bytes > ground->records.bytes && i < ground->slots.count; i++) {
        stir(ground, i);
    }
    TRY(karst_gpu_provide(ground->gpu, &ground->changed_records,
                          ground->slots.capacity * sizeof(record_change), "the meshes' records"));
    return karst_gpu_provide(ground->gpu, &ground->records, bytes, "the meshes' records");
}

static karst_result retry_refused(raster_ground *ground) {
    uint32_t placed = 0;
    ground->refused_bytes = 0;
    for (size_t i = ground->refused.count; i-- > 0;) {
        uint32_t index = ground->refused.items[i];
        ground_slot *slot = &ground->slots.items[index];
        if (slot->mesh && !slot->block && placed < RETRIES) {
            TRY(place(ground, slot));
            placed += slot->block != 0;
        }
        if (slot->mesh && !slot->block) {
            ground->refused_bytes += (uint64_t)units_of(slot->mesh) * POOL_UNIT;
        } else {
            ground->refused.items[i] = ground->refused.items[--ground->refused.count];
            stir(ground, index);
            note_change(ground, slot);
        }
    }
    return KARST_OK;
}

karst_result karst_slots_tend(raster_ground *ground, uint32_t steps) {
    TRY(provide_records(ground));
    ground->clock += steps;
    end_fades(ground);
    for (size_t i = 0; i < ground->stirred.count; i++) {
        close_if_gone(ground, ground->stirred.items[i]);
    }
    if (ground->refused.count > 0) {
        karst_gpu_barrier(ground->gpu);
    }
    TRY(retry_refused(ground));
    return write_records(ground);
}

karst_result karst_slots_restore(raster_ground *ground) {
    karst_slots_swap(ground, false);
    ground->clock += FADE_STEPS;
    ground->refused.count = 0;
    for (uint32_t i = 0; i < ground->slots.count; i++) {
        const ground_slot *slot = &ground->slots.items[i];
        stir(ground, i);
        if (slot->mesh && !slot->block) {
            ground->refused.items[ground->refused.count++] = i;
        }
        TRY(slot->mesh && slot->block ? upload(ground, slot) : KARST_OK);
    }
    return KARST_OK;
}
