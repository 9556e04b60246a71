// Keeping the game's own meshes, and drawing their instances.
#include "base/bits.h"
#include "base/error.h"
#include "base/options.h"
#include "render/gpu_mesh.h"
#include "render/renderer.h"
#include "voxel/cast.h"

#include <raster_instance_vert.h>

#include <inttypes.h>
#include <math.h>

#define MAX_STRETCH 1e6

_Static_assert(sizeof(instance_record) == 80, "std430 lays it out alike");

void karst_instance_init(karst_instance *instance, size_t size) {
    karst_instance defaults = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .tint = UINT32_MAX};
    karst_options_write(instance, size, &defaults, sizeof defaults);
}

static karst_result find_room(karst_renderer *renderer, const karst_mesh *mesh, pool_block *block) {
    raster_instances *own = &renderer->raster.instances;
    if (!own->pool.buffer) {
        TRY(karst_mesh_pool_init(&own->pool, renderer->gpu, &renderer->heap, own->pool_bytes, 0,
                                 "the pool of the game's meshes"));
    }
    if (MAX(mesh->vertex_count, mesh->index_count) <= own->pool_bytes &&
        triangle_units(mesh) <= own->pool_bytes / POOL_UNIT) {
        TRY(karst_pool_take(&own->pool.ranges, (uint32_t)triangle_units(mesh), block));
    }
    if (!*block) {
        return FAIL(KARST_ERROR_LIMIT,
                    "there is no room for a mesh of %zu vertices and %zu indices in the %" PRIu64
                    " bytes of `own_mesh_bytes`",
                    mesh->vertex_count, mesh->index_count, own->pool_bytes);
    }
    return KARST_OK;
}

// The upload joins the next frame's batch. The barrier keeps it after that of a removed mesh.
static karst_result store_mesh(karst_renderer *renderer, const karst_mesh *mesh, pool_block block) {
    const mesh_pool *pool = &renderer->raster.instances.pool;
    TRY(karst_gpu_begin(renderer->gpu));
    karst_gpu_barrier(renderer->gpu);
    return karst_mesh_pool_write(pool, renderer->gpu, mesh_pool_first(pool, block), mesh, 0);
}

karst_result karst_renderer_add_mesh(karst_renderer *renderer, const karst_mesh *mesh,
                                     karst_mesh_id *id) {
    REQUIRE(renderer);
    REQUIRE(id);
    *id = 0;
    raster_instances *own = &renderer->raster.instances;
    karst_mesh whole;
    TRY(renderer_check_world(renderer));
    TRY(karst_mesh_read(&whole, mesh));
    if (whole.index_count == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a mesh needs at least one triangle");
    }
    TRY(ARRAY_RESERVE(&renderer->heap, &own->meshes, own->meshes.count + 1));
    pool_block block = 0;
    TRY(find_room(renderer, &whole, &block));
    karst_result result = store_mesh(renderer, &whole, block);
    if (result != KARST_OK) {
        karst_pool_give_back(&own->pool.ranges, block);
        return result;
    }
    *id = own->spare ? own->spare : (karst_mesh_id)++own->meshes.count;
    own->spare = own->spare ? own->meshes.items[*id - 1].next_spare : 0;
    own->meshes.items[*id - 1] =
        (own_mesh){block, (uint32_t)whole.vertex_count, (uint32_t)whole.index_count, 0};
    return KARST_OK;
}

static karst_result check_id(const raster_instances *own, karst_mesh_id id) {
    if (id == 0 || id > own->meshes.count || !own->meshes.items[id - 1].block) {
        return FAIL(KARST_ERROR_NOT_FOUND, "the renderer has no mesh %u", id);
    }
    return KARST_OK;
}

karst_result karst_renderer_remove_mesh(karst_renderer *renderer, karst_mesh_id id) {
    REQUIRE(renderer);
    raster_instances *own = &renderer->raster.instances;
    TRY(check_id(own, id));
    own_mesh *mesh = &own->meshes.items[id - 1];
    // Reading the last frame's hits may draw it again, by when the block may hold another mesh.
    uint32_t first_index = 4 * (mesh_pool_first(&own->pool, mesh->block) + mesh->vertex_count);
    for (size_t i = 0; i < own->runs.count; i++) {
        own->runs.items[i].index_count *= own->runs.items[i].first_index != first_index;
    }
    karst_pool_give_back(&own->pool.ranges, mesh->block);
    *mesh = (own_mesh){.next_spare = own->spare};
    own->spare = id;
    return KARST_OK;
}

static karst_result read_instance(const karst_frame_desc *desc, uint32_t index,
                                  karst_instance *instance) {
    const void *theirs = karst_options_at(desc->instances, index);
    *instance = karst_instance_defaults();
    TRY(karst_options_read(instance, sizeof *instance, theirs, "karst_instance"));
    for (size_t i = 0; i < 9; i++) {
        if (!(fabsf(instance->axes[i / 3][i % 3]) <= MAX_STRETCH)) {
            return FAIL(KARST_ERROR_ARGUMENT, "its axes must be within ±%g", MAX_STRETCH);
        }
    }
    return karst_point_check(instance->position, "its position");
}

karst_result karst_instances_check(const karst_frame_desc *desc) {
    if (desc->instance_count > KARST_MAX_INSTANCES) {
        return FAIL(KARST_ERROR_LIMIT, "the frame has %u instances; it may have %d",
                    desc->instance_count, KARST_MAX_INSTANCES);
    }
    for (uint32_t i = 0; i < desc->instance_count; i++) {
        REQUIRE(desc->instances);
        karst_instance instance;
        karst_result result = read_instance(desc, i, &instance);
        if (result != KARST_OK) {
            return FAIL(result, "instance %u: %s", i, karst_last_error());
        }
    }
    return KARST_OK;
}

static vec3 axis_of(const karst_instance *instance, int axis) {
    return (vec3){instance->axes[axis][0], instance->axes[axis][1], instance->axes[axis][2]};
}

static instance_record describe(const karst_instance *instance, uint32_t first) {
    karst_int3 voxel = lens_voxel(&(lens){.eye = instance->position});
    return (instance_record){
        .voxel = voxel,
        .first = first,
        .fraction =
            vector_between(karst_voxel_corner(voxel.x, voxel.y, voxel.z), instance->position),
        .material = instance->material,
        .tint = shader_colour(instance->tint),
        .x = axis_of(instance, 0),
        .y = axis_of(instance, 1),
        .z = axis_of(instance, 2),
    };
}

// Puts an instance in a run, and gives its mesh's place in the pool.
static karst_result join_run(karst_renderer *renderer, const karst_instance *instance,
                             uint32_t index, uint32_t *first) {
    raster_instances *own = &renderer->raster.instances;
    instance_run run = {.first = index, .gpu_mesh = instance->gpu_mesh};
    if (!run.gpu_mesh) {
        TRY(check_id(own, instance->mesh));
        const own_mesh *mesh = &own->meshes.items[instance->mesh - 1];
        *first = mesh_pool_first(&own->pool, mesh->block);
        run.first_index = 4 * (*first + mesh->vertex_count);
        run.index_count = mesh->index_count;
    } else if (run.gpu_mesh->renderer != renderer) {
        return FAIL(KARST_ERROR_ARGUMENT, "instance %u has another renderer's GPU mesh", index);
    }
    if (index == 0 || run.gpu_mesh ||
        own->runs.items[own->runs.count - 1].first_index != run.first_index) {
        own->runs.items[own->runs.count++] = run;
    }
    own->runs.items[own->runs.count - 1].count++;
    return KARST_OK;
}

static karst_result upload_instance(karst_renderer *renderer, uint32_t index) {
    karst_instance instance;
    uint32_t first = 0;
    TRY(read_instance(&renderer->desc, index, &instance));
    TRY(join_run(renderer, &instance, index, &first));
    instance_record record = describe(&instance, first);
    return karst_gpu_write(renderer->gpu, renderer->raster.instances.records.buffer,
                           index * sizeof record, &record, sizeof record);
}

karst_result karst_instances_upload(karst_renderer *renderer) {
    raster_instances *own = &renderer->raster.instances;
    uint32_t count = renderer->desc.instance_count;
    own->runs.count = 0;
    if (count == 0) {
        return KARST_OK;
    }
    TRY(ARRAY_RESERVE(&renderer->heap, &own->runs, count));
    // Growing the room waits for the GPU, so it takes large steps.
    uint64_t room = MAX((uint64_t)1 << bits_for(count), 1024);
    TRY(karst_gpu_provide(renderer->gpu, &own->records, room * sizeof(instance_record),
                          "the instances"));
    for (uint32_t i = 0; i < count; i++) {
        TRY(upload_instance(renderer, i));
    }
    return KARST_OK;
}

void karst_instances_draw(karst_renderer *renderer, const raster_lens *clip, gpu_sides sides,
                          bool lines) {
    const raster_instances *own = &renderer->raster.instances;
    for (size_t i = 0; i < own->runs.count; i++) {
        const instance_run *run = &own->runs.items[i];
        if (run->gpu_mesh) {
            karst_gpu_mesh_draw(
                run->gpu_mesh, clip, own->records.address + run->first * sizeof(instance_record),
                (gpu_style){.constants[CONSTANT_LINES] = lines, .sides = sides, .lines = lines});
        }
        if (run->index_count == 0) {
            continue;
        }
        draw_arguments arguments = {.lens = *clip,
                                    .pool = karst_gpu_address(own->pool.buffer),
                                    .records = own->records.address};
        karst_gpu_draw(renderer->gpu,
                       &(gpu_draw){.style = {CODE(raster_instance), karst_triangle_code(),
                                             .constants[CONSTANT_LINES] = lines, .sides = sides,
                                             .lines = lines},
                                   ARGUMENTS(arguments),
                                   .indices = own->pool.buffer,
                                   .first = run->first_index,
                                   .count = run->index_count,
                                   .first_instance = run->first,
                                   .instances = run->count});
    }
}

void karst_instances_forget(karst_renderer *renderer, const karst_gpu_mesh *mesh) {
    raster_instances *own = &renderer->raster.instances;
    for (size_t i = 0; i < own->runs.count; i++) {
        instance_run *run = &own->runs.items[i];
        run->gpu_mesh = run->gpu_mesh == mesh ? NULL : run->gpu_mesh;
    }
}

void karst_instances_release(karst_renderer *renderer) {
    raster_instances *own = &renderer->raster.instances;
    ARRAY_RELEASE(&renderer->heap, &own->meshes);
    ARRAY_RELEASE(&renderer->heap, &own->runs);
    karst_mesh_pool_release(&own->pool, renderer->gpu);
}
