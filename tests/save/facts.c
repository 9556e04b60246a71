// What can be found out about a stored thing. A digest covers named members, so that a struct can
// grow without changing it.
#include "save/facts.h"

#include <karst/net.h>

#include <inttypes.h>
#include <stdio.h>

#define DIGEST(...)                                                                                \
    digest((const int64_t[]){__VA_ARGS__}, sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))
#define XYZ(v) (v).x, (v).y, (v).z

static uint32_t digest(const int64_t *values, size_t count) {
    uint64_t state = 0;
    for (size_t i = 0; i < count; i++) {
        state = random_next(&state) ^ (uint64_t)values[i];
    }
    return (uint32_t)random_next(&state);
}

void facts_add(facts *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = sizeof list->text - list->size;
    int length = vsnprintf(list->text + list->size, room, format, arguments);
    va_end(arguments);
    assert_in_range(length, 1, room - 2);
    list->size += (size_t)length;
    list->text[list->size++] = '\n';
}

void facts_of_voxels(facts *list, const char *when, karst_world *world, karst_box box) {
    assert_ok(karst_world_load(world, box, NULL));
    facts_add(list, "%s: world %016" PRIx64 ", region %016" PRIx64, when, karst_world_hash(world),
              hash_of(world, box));
}

static int64_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t digest_material(const karst_material_desc *m) {
    uint32_t sum = DIGEST(bits_of(m->roughness), bits_of(m->emission), m->opacity, m->hardness,
                          m->density, m->strength, m->flags, m->viscosity, m->repose, m->colour[3]);
    for (size_t i = 0; i < 3; i++) {
        sum = DIGEST(sum, m->colour[i], bits_of(m->absorption[i]), bits_of(m->transmission[i]),
                     m->tiles[i], m->tiles[i + 3]);
    }
    return sum;
}

void facts_of_head(facts *list, karst_world *world) {
    karst_history at = history_of(world);
    uint32_t count = karst_world_material_count(world), sum = 0;
    for (uint32_t id = 1; id < count; id++) {
        karst_material_desc material = karst_material_defaults();
        assert_ok(karst_world_get_material(world, (karst_material)id, &material));
        sum = DIGEST(sum, digest_material(&material));
        for (const char *letter = material.name; *letter != '\0'; letter++) {
            sum = DIGEST(sum, (uint8_t)*letter);
        }
    }
    facts_add(list,
              "%s, %.0f mm, %u materials %08x, op %" PRIu64 ", tick %" PRIu64 ", base %" PRIu64
              ", undo %" PRIu64 ", redo %" PRIu64,
              karst_world_is_smooth(world) ? "smooth" : "blocky",
              1000.0 * karst_world_voxel_size(world), count, sum, at.sequence, at.tick, at.base,
              at.undo, at.redo);
}

static uint32_t digest_op(const karst_op *op) {
    if (!op) {
        return 0;
    }
    karst_box part = op->prefab ? karst_prefab_bounds(op->prefab) : (karst_box){{0}, {0}};
    return DIGEST(op->shape, op->mode, op->material, op->power, XYZ(op->a), XYZ(op->b), op->radius,
                  XYZ(op->ray.origin), XYZ(op->ray.direction), op->ray.reach, op->depth, op->blend,
                  op->strength, XYZ(op->plane_point), XYZ(op->plane_normal),
                  op->field ? (int64_t)karst_field_hash(op->field) : 0, XYZ(op->field_origin),
                  op->field_scale, XYZ(part.min), XYZ(part.max), XYZ(op->placement.at),
                  op->placement.rotation, op->placement.keeps_air, op->energy);
}

static bool add_record(void *list, const karst_record *record) {
    facts_add(list, "op %" PRIu64 "%s: kind %d, %08x", record->sequence,
              record->joins_stroke ? "+" : "", (int)record->kind,
              DIGEST((int64_t)record->tick, record->material, (int64_t)record->target,
                     digest_op(record->op)));
    return true;
}

static bool add_input(void *list, const karst_server_input *input) {
    facts_add(list, "input %" PRIu64 ": kind %d, verdict %d, op %" PRIu64 ", \"%s\", %08x",
              input->number, (int)input->kind, (int)input->verdict, input->sequence,
              input->bytes ? (const char *)input->bytes : "",
              DIGEST((int64_t)input->tick, input->player, XYZ(input->position),
                     (int64_t)input->cause, digest_op(input->op)));
    return true;
}

void facts_of_log(facts *list, karst_world *world) {
    assert_ok(karst_world_read_log(world, 0, add_record, list));
    assert_ok(karst_world_read_inputs(world, add_input, list));
}

void facts_assert_match(const facts *list, const char *path) {
    contents file = read_file(path);
    file.bytes[file.size] = '\0';
    const char *kept = (const char *)file.bytes, *found = list->text;
    while (*kept != '\0' || *found != '\0') {
        int kept_length = (int)strcspn(kept, "\n"), length = (int)strcspn(found, "\n");
        if (length != kept_length || memcmp(kept, found, (size_t)length) != 0) {
            fail_msg("%s has\n%.*s\nin place of\n%.*s", path, kept_length, kept, length, found);
        }
        kept += kept_length + (kept[kept_length] != '\0');
        found += length + (found[length] != '\0');
    }
    free(file.bytes);
}
