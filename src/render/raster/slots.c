// The life of one of the world's meshes in the pool: uploaded, faded in, faded out and freed.
//
// Blocks are freed only between two barriers, so no two uploads that might run at once overlap.
#include "base/box.h"
#include "base/error.h"
#include "render/raster/ground.h"

#include <string.h>

enum { FIRST_SLOTS = 1 << 14, RETRIES = 8 };

_Static_assert(sizeof(mesh_record) == 64, "std430 lays it out alike");

karst_result karst_slots_reserve(raster_ground *ground) {
    size_t total = MAX(ground->slots.count + 1, FIRST_SLOTS);
    TRY(ARRAY_RESERVE(ground->heap, &ground->slots, total));
    TRY(ARRAY_RESERVE(ground->heap, &ground->spare, total));
    TRY(ARRAY_RESERVE(ground->heap, &ground->stirring, total));
    return ARRAY_RESERVE(ground->heap, &ground->swapped, 2 * total);
}

void karst_slot_stir(raster_ground *ground, uint32_t slot) {
    ground->slots.items[slot].has_stale_record = true;
    if (!ground->slots.items[slot].is_stirring) {
        ground->slots.items[slot].is_stirring = true;
        ground->stirring.items[ground->stirring.count++] = slot;
    }
}

static uint32_t units_of(const karst_surface_mesh *mesh) {
    return (uint32_t)(mesh->triangles ? triangle_units(mesh->triangles)
                                      : (mesh->quad_count + 1) / 2);
}

static void set_bounds(mesh_record *record, const int32_t low[3], const int32_t end[3]) {
    for (int axis = 0; axis < 3; axis++) {
        record->bounds |= (uint32_t)MAX(low[axis] + 1, 0) << 8 * axis;
        record->bounds_end |= (uint32_t)(end[axis] + 1) << 8 * axis;
    }
}

// Each byte of `sizes` is a quad's extent along an axis: one, its width and its height, in turn.
static void describe_quads(const karst_surface_mesh *mesh, mesh_record *record) {
    int32_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX}, end[3] = {0};
    for (size_t i = 0; i < mesh->quad_count; i++) {
        karst_quad quad = mesh->quads[i];
        uint64_t sizes = 1 | karst_quad_width(quad) << 8 | karst_quad_height(quad) << 16;
        sizes = (sizes | sizes << 24) >> (24 - karst_quad_face(quad) / 2 * 8);
        const int32_t cell[3] = {quad.x, quad.y, quad.z};
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = MIN(low[axis], cell[axis]);
            end[axis] = MAX(end[axis], cell[axis] + (int32_t)(sizes >> 8 * axis & 0xFF));
        }
    }
    set_bounds(record, low, end);
    record->count = (uint32_t)mesh->quad_count;
    memcpy(record->face_ends, mesh->face_ends, sizeof record->face_ends);
}

static void describe_triangles(const karst_surface_mesh *mesh, mesh_record *record) {
    int32_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX}, end[3] = {0};
    float cells_a_voxel = 1.0F / (float)(1 << mesh->chunk.level);
    for (size_t i = 0; i < mesh->triangles->vertex_count; i++) {
        const float *position = drawn_position(mesh->triangles, i, mesh->finer_faces);
        for (int axis = 0; axis < 3; axis++) {
            int32_t cell = (int32_t)(position[axis] * cells_a_voxel + 2) - 2;
            low[axis] = MIN(low[axis], cell);
            end[axis] = MAX(end[axis], cell + 1);
        }
    }
    set_bounds(record, low, end);
    record->count = (uint32_t)mesh->triangles->index_count;
    record->vertex_count = (uint32_t)mesh->triangles->vertex_count;
    record->face_ends[TRANSLUCENT_INDICES] = mesh->translucent_indices;
    record->face_ends[IS_SKIRT] = mesh->is_liquid && mesh->transition != KARST_FACE_NONE;
}

// Of its quads, or else of its indices.
static uint32_t count_translucent(const mesh_record *record) {
    return record->vertex_count == 0 ? record->count - record->face_ends[5]
                                     : record->face_ends[TRANSLUCENT_INDICES];
}

void karst_slot_note_change(raster_ground *ground, const ground_slot *slot) {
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
    slot->record = (mesh_record){.origin = mesh->origin,
                                 .level = (uint32_t)mesh->chunk.level,
                                 .first = mesh_pool_first(&ground->pool, slot->block)};
    (mesh->triangles ? describe_triangles : describe_quads)(mesh, &slot->record);
    count_in(ground, &slot->record, 1);
    return upload(ground, slot);
}

karst_result karst_slot_open(raster_ground *ground, karst_surface_mesh *mesh) {
    uint32_t index = ground->spare.count > 0 ? ground->spare.items[--ground->spare.count]
                                             : (uint32_t)ground->slots.count++;
    ground_slot *slot = &ground->slots.items[index];
    *slot = (ground_slot){.mesh = mesh, .state = SLOT_PREPARED};
    mesh->user = index + 1;
    karst_slot_stir(ground, index);
    return place(ground, slot);
}

static void close_slot(raster_ground *ground, uint32_t index) {
    ground_slot *slot = &ground->slots.items[index];
    if (slot->block) {
        count_in(ground, &slot->record, -1);
        karst_pool_give_back(&ground->pool.ranges, slot->block);
    }
    *slot = (ground_slot){.is_stirring = true, .has_stale_record = true};
    ground->spare.items[ground->spare.count++] = index;
}

// A leaving mesh goes once no pixel shows it.
static void age(raster_ground *ground, uint32_t index, uint32_t steps) {
    ground_slot *slot = &ground->slots.items[index];
    if (slot->state >= SLOT_SHOWN && slot->shown_for < FADE_STEPS) {
        slot->shown_for = MIN(slot->shown_for + steps, FADE_STEPS);
        slot->has_stale_record |= slot->shown_for == FADE_STEPS;
    }
    if (slot->state == SLOT_LEAVING) {
        slot->gone_for = MIN(slot->gone_for + steps, FADE_STEPS);
        if (slot->gone_for >= slot->shown_for || !slot->block) {
            close_slot(ground, index);
        }
    }
}

static uint32_t time_ago(const raster_ground *ground, uint32_t steps) {
    return ((ground->clock - steps) & (IS_FADING - 1)) | IS_FADING;
}

// The shaders move a fade on by the clock, so a record changes only at its two ends.
static karst_result write_record(raster_ground *ground, uint32_t index) {
    ground_slot *slot = &ground->slots.items[index];
    if (!slot->has_stale_record) {
        return KARST_OK;
    }
    slot->has_stale_record = false;
    mesh_record record = {0};
    if (slot->block && slot->state >= SLOT_SHOWN) {
        record = slot->record;
        record.fades = slot->state == SLOT_LEAVING ? time_ago(ground, slot->gone_for) : 0;
        record.fades |= slot->shown_for < FADE_STEPS ? time_ago(ground, slot->shown_for) << 16 : 0;
    }
    return karst_gpu_write(ground->gpu, ground->records.buffer, index * sizeof record, &record,
                           sizeof record);
}

// A room that grows is left empty, so all the records go up again.
static karst_result provide_records(raster_ground *ground) {
    uint64_t bytes = ground->slots.capacity * sizeof(mesh_record);
    for (uint32_t i = 0; bytes > ground->records.bytes && i < ground->slots.count; i++) {
        karst_slot_stir(ground, i);
    }
    return karst_gpu_provide(ground->gpu, &ground->records, bytes, "the meshes' records");
}

static karst_result retry_refused(raster_ground *ground) {
    uint32_t placed = 0;
    ground->refused = 0;
    ground->refused_bytes = 0;
    for (size_t i = 0; i < ground->stirring.count; i++) {
        ground_slot *slot = &ground->slots.items[ground->stirring.items[i]];
        if (slot->mesh && !slot->block && placed < RETRIES) {
            TRY(place(ground, slot));
            placed += slot->block != 0;
            slot->has_stale_record |= slot->block != 0;
            karst_slot_note_change(ground, slot);
        }
        if (slot->mesh && !slot->block) {
            ground->refused++;
            ground->refused_bytes += (uint64_t)units_of(slot->mesh) * POOL_UNIT;
        }
    }
    return KARST_OK;
}

static void drop_the_still(raster_ground *ground) {
    size_t kept = 0;
    ground->fading = 0;
    for (size_t i = 0; i < ground->stirring.count; i++) {
        ground_slot *slot = &ground->slots.items[ground->stirring.items[i]];
        bool fades = slot->state == SLOT_LEAVING ||
                     (slot->state == SLOT_SHOWN && slot->shown_for < FADE_STEPS);
        slot->is_stirring = fades || (slot->mesh && !slot->block);
        ground->fading += fades;
        ground->stirring.items[kept] = ground->stirring.items[i];
        kept += slot->is_stirring;
    }
    ground->stirring.count = kept;
}

karst_result karst_slots_tend(raster_ground *ground, uint32_t steps) {
    TRY(provide_records(ground));
    ground->clock += steps;
    for (size_t i = 0; i < ground->stirring.count; i++) {
        age(ground, ground->stirring.items[i], steps);
    }
    karst_gpu_barrier(ground->gpu);
    TRY(retry_refused(ground));
    for (size_t i = 0; i < ground->stirring.count; i++) {
        TRY(write_record(ground, ground->stirring.items[i]));
    }
    karst_gpu_barrier(ground->gpu);
    drop_the_still(ground);
    return KARST_OK;
}

karst_result karst_slots_restore(raster_ground *ground) {
    for (uint32_t i = 0; i < ground->slots.count; i++) {
        ground_slot *slot = &ground->slots.items[i];
        slot->shown_for = FADE_STEPS;
        slot->gone_for = slot->state == SLOT_LEAVING ? FADE_STEPS : 0;
        karst_slot_stir(ground, i);
        TRY(slot->mesh && slot->block ? upload(ground, slot) : KARST_OK);
    }
    return KARST_OK;
}
