// Material tables: {"materials": [{"name": "granite", ...}, ...]}, or that array alone.
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "format/material_json.h"
#include "voxel/materials.h"

#include <karst/format.h>

struct karst_material_table {
    karst_heap heap;
    ARRAY(karst_material_desc) entries;
};

typedef struct table_reader {
    karst_material_table *table;
    karst_materials inherited; // The generator's.
    karst_materials listed;    // The file's so far, to find a name that comes twice.
    const cJSON *culprit;      // The item that a failure is about.
} table_reader;

static karst_result inherit(karst_materials *materials, const karst_generator *generator) {
    if (!generator || !generator->describe_material) {
        return KARST_OK;
    }
    for (uint32_t index = 0; index < KARST_MAX_MATERIALS; index++) {
        karst_material_desc theirs = karst_material_defaults();
        if (!generator->describe_material(generator->user, index, &theirs)) {
            break;
        }
        karst_material_desc desc;
        karst_material material;
        TRY(karst_material_read(&theirs, &desc));
        TRY(karst_materials_set(materials, &desc, &material));
    }
    return KARST_OK;
}

static const char *name_of(const cJSON *object) {
    for (const cJSON *member = object->child; member; member = member->next) {
        if (karst_same_name(member->string, "name")) {
            return cJSON_GetStringValue(member);
        }
    }
    return NULL;
}

static karst_result read_members(table_reader *reader, const cJSON *object,
                                 karst_material_desc *desc) {
    uint32_t seen = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        reader->culprit = member;
        TRY(karst_material_set_member(desc, member, &seen));
    }
    reader->culprit = object;
    return KARST_OK;
}

static karst_result read_entry(table_reader *reader, const cJSON *object) {
    reader->culprit = object;
    if (!cJSON_IsObject(object)) {
        return FAIL(KARST_ERROR_FORMAT, "a material must be an object, like {\"name\": \"slate\"}");
    }
    const char *name = name_of(object);
    karst_material_desc written = karst_material_defaults();
    karst_material material;
    if (name && karst_materials_find(&reader->inherited, name, &material)) {
        written = material_entry(&reader->inherited, material)->desc;
    }
    TRY(read_members(reader, object, &written));
    if (!name) {
        return FAIL(KARST_ERROR_FORMAT, "this material has no \"name\"");
    }
    if (karst_materials_find(&reader->listed, name, &material)) {
        return FAIL(KARST_ERROR_FORMAT, "the material '%s' %s", name,
                    material == KARST_AIR ? "is built in; leave it out" : "is listed twice");
    }
    karst_material_table *table = reader->table;
    TRY(ARRAY_RESERVE(&table->heap, &table->entries, table->entries.count + 1));
    karst_material_desc *desc = &table->entries.items[table->entries.count++];
    TRY(karst_material_read(&written, desc));
    return karst_materials_set(&reader->listed, desc, &material);
}

static karst_result read_root(table_reader *reader, const cJSON *root) {
    const cJSON *list = root;
    reader->culprit = root;
    if (cJSON_IsObject(root) && root->child) {
        list = root->child;
        reader->culprit = karst_same_name(list->string, "materials") ? list->next : list;
        if (reader->culprit) {
            return FAIL(KARST_ERROR_FORMAT,
                        "unexpected key \"%s\"; a table is {\"materials\": [...]}",
                        reader->culprit->string);
        }
        reader->culprit = list;
    }
    if (!cJSON_IsArray(list)) {
        return FAIL(KARST_ERROR_FORMAT, "a table is {\"materials\": [...]}, with an array");
    }
    for (const cJSON *object = list->child; object; object = object->next) {
        TRY(read_entry(reader, object));
    }
    return KARST_OK;
}

static karst_result read_parsed(table_reader *reader, const karst_text *text, const char *name,
                                const cJSON *root) {
    TRY(karst_json_check_strings(text, name));
    karst_result result = read_root(reader, root);
    if (result != KARST_OK) {
        karst_fail_on_line(result, name, karst_json_line(text, root, reader->culprit));
    }
    return result;
}

static karst_result read_text(table_reader *reader, const karst_text *text, const char *name) {
    cJSON *root;
    TRY(karst_json_parse(text, name, &root));
    karst_result result = read_parsed(reader, text, name, root);
    cJSON_Delete(root);
    return result;
}

static karst_result read_file(table_reader *reader, const char *path,
                              const karst_generator *generator, karst_text *text) {
    karst_heap *heap = &reader->table->heap;
    TRY(karst_materials_init(&reader->inherited, heap));
    TRY(karst_materials_init(&reader->listed, heap));
    TRY(inherit(&reader->inherited, generator));
    TRY(karst_text_load(heap, path, KARST_MAX_TABLE_BYTES, text));
    return read_text(reader, text, input_name(path));
}

karst_result karst_material_table_load(const char *path, const karst_generator *generator,
                                       const karst_allocator *allocator,
                                       karst_material_table **table) {
    REQUIRE(table);
    *table = NULL;
    table_reader reader = {0};
    TRY(karst_heap_create_owner(allocator, sizeof **table, (void **)&reader.table));
    karst_text text = {0};
    karst_result result = read_file(&reader, path, generator, &text);
    ARRAY_RELEASE(&reader.table->heap, &text);
    karst_materials_release(&reader.inherited);
    karst_materials_release(&reader.listed);
    if (result != KARST_OK) {
        karst_material_table_destroy(reader.table);
        return result;
    }
    *table = reader.table;
    return KARST_OK;
}

void karst_material_table_destroy(karst_material_table *table) {
    if (table) {
        ARRAY_RELEASE(&table->heap, &table->entries);
        karst_heap_destroy_owner(table, sizeof *table);
    }
}

const karst_material_desc *karst_material_table_entries(const karst_material_table *table,
                                                        size_t *count) {
    *count = table ? table->entries.count : 0;
    return table ? table->entries.items : NULL;
}
