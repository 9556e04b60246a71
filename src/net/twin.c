// Making a client's world to match the server's.
#include "net/client.h"

#include "base/hash.h"
#include "world/origin.h"

static bool air_is_uniform(const karst_generate_request *request, karst_material *material) {
    (void)request;
    *material = KARST_AIR;
    return true;
}

static karst_result fill_with_air(const karst_generate_request *request, karst_writer *writer) {
    (void)request, (void)writer;
    return KARST_OK;
}

static karst_result take_materials(karst_heap *heap, karst_reader *reader, uint32_t count,
                                   karst_material_list *materials) {
    while (materials->count < count && !reader->failed) {
        TRY(ARRAY_RESERVE(heap, materials, materials->count + 1));
        karst_take_material(reader, &materials->items[materials->count++]);
    }
    return reader->failed ? FAIL(KARST_ERROR_FORMAT, "its materials are malformed") : KARST_OK;
}

// All the chunks of an unstable generator are sent, so air can stand in for it.
static karst_result create_world(const karst_client *client, karst_origin origin,
                                 const karst_material_list *materials, karst_world **world) {
    static const char name[] = "the server's world";
    const karst_generator stand_in = {.size = sizeof stand_in,
                                      .name = origin.generator,
                                      .version = origin.version,
                                      .bounds = origin.bounds,
                                      .is_uniform = air_is_uniform,
                                      .fill = fill_with_air};
    karst_world_desc desc = karst_world_defaults();
    desc.generator = origin.is_unstable ? &stand_in : client->world_desc.generator;
    desc.workers = client->world_desc.workers;
    desc.tasks = client->world_desc.tasks;
    desc.allocator = client->world_desc.allocator;
    desc.materials = materials->items;
    desc.material_count = materials->count;
    desc.history_bytes = 0;
    origin.is_unstable = false;
    TRY(karst_origin_adopt(&origin, name, NULL, &desc));
    TRY(karst_world_create(&desc, world));
    karst_origin made = karst_origin_of(&(*world)->source, desc.voxel_size);
    karst_result result = karst_origin_check(&origin, &made, name);
    if (result == KARST_OK && karst_world_material_count(*world) != materials->count + 1) {
        result = FAIL(KARST_ERROR_ARGUMENT, "the generator '%s' has materials that %s lacks",
                      origin.generator, name);
    }
    if (result != KARST_OK) {
        karst_world_destroy(*world);
    }
    return result;
}

static karst_result create_replica(karst_client *client, karst_reader coded, uint32_t count,
                                   karst_reader *reader) {
    karst_origin origin;
    TRY(karst_origin_decode(&(karst_bytes){(uint8_t *)coded.next, coded.left, 0}, &origin));
    if (!karst_is_plain_text(origin.generator)) {
        return FAIL(KARST_ERROR_FORMAT, "the name of its generator is malformed");
    }
    origin.parameters = reader_of(client->parameters.items, client->parameters.count);
    karst_material_list materials = {0};
    karst_world *world = NULL;
    karst_result result = take_materials(&client->heap, reader, count, &materials);
    result = result == KARST_OK ? create_world(client, origin, &materials, &world) : result;
    ARRAY_RELEASE(&client->heap, &materials);
    return result == KARST_OK ? karst_replica_create(world, &client->replica) : result;
}

karst_result karst_client_take_material(karst_client *client, uint32_t id, karst_reader *reader) {
    karst_world *world = client->replica->world;
    const karst_materials *materials = &world->store.materials;
    karst_material_desc desc;
    karst_take_material(reader, &desc);
    if (reader->failed) {
        return FAIL(KARST_ERROR_FORMAT, "a material is malformed");
    }
    karst_material own;
    bool is_known = karst_materials_find(materials, desc.name, &own);
    if (id != (is_known ? own : materials->count)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the server's materials have changed their order");
    }
    return is_known && karst_material_equal(&desc, &material_entry(materials, own)->desc)
               ? KARST_OK
               : karst_world_set_material(world, &desc, NULL);
}

karst_result karst_client_adopt(karst_client *client, karst_reader origin, karst_reader *reader) {
    uint32_t count = take_bounded(reader, KARST_MAX_MATERIALS - 1);
    uint64_t hash = hash_bytes(hash_bytes(0, origin.next, origin.left), client->parameters.items,
                               client->parameters.count);
    if (client->shared_world || reader->failed) {
        return KARST_OK;
    }
    if (!client->replica) {
        client->origin_hash = hash;
        return create_replica(client, origin, count, reader);
    }
    if (hash != client->origin_hash) {
        return FAIL(KARST_ERROR_ARGUMENT, "the server now has another world");
    }
    for (uint32_t id = 1; id <= count; id++) {
        TRY(karst_client_take_material(client, id, reader));
    }
    return KARST_OK;
}
