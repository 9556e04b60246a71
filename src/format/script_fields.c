// The field files that an edit script names.
#include "format/script_fields.h"

#include "base/error.h"
#include "base/file.h"
#include "edit/op.h"

#include <karst/format.h>

#include <string.h>

static bool is_separator(char c) {
#ifdef _WIN32
    return c == '/' || c == '\\';
#else
    return c == '/';
#endif
}

static bool is_absolute(const char *path) {
#ifdef _WIN32
    return is_separator(path[0]) || (path[0] != '\0' && path[1] == ':');
#else
    return is_separator(path[0]);
#endif
}

karst_result karst_script_file(const char *script_path, const char *name, char path[PATH_SIZE]) {
    if (!script_path) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "a script in memory cannot name a file");
    }
    size_t folder = is_absolute(name) ? 0 : strlen(script_path);
    while (folder != 0 && !is_separator(script_path[folder - 1])) {
        folder--;
    }
    if (folder >= PATH_SIZE ||
        snprintf(path, PATH_SIZE, "%.*s%s", (int)folder, script_path, name) >= PATH_SIZE) {
        return FAIL(KARST_ERROR_LIMIT, "the file's path is longer than %d bytes", PATH_SIZE - 1);
    }
    return KARST_OK;
}

static karst_result load(karst_script_fields *fields, const char *name) {
    if (fields->named.count == KARST_MAX_SCRIPT_FIELDS) {
        return FAIL(KARST_ERROR_LIMIT, "the script is past the limit of %d field files",
                    KARST_MAX_SCRIPT_FIELDS);
    }
    char path[PATH_SIZE];
    TRY(karst_script_file(fields->script_path, name, path));
    TRY(ARRAY_RESERVE(fields->heap, &fields->named, fields->named.count + 1));
    karst_named_field added = {.name = name};
    TRY(karst_field_load(path, &fields->heap->allocator, &added.field));
    fields->named.items[fields->named.count++] = added;
    return KARST_OK;
}

karst_result karst_script_fields_place(karst_script_fields *fields, const char *name, bool fits,
                                       karst_op *op) {
    size_t index = 0;
    while (index < fields->named.count && strcmp(fields->named.items[index].name, name) != 0) {
        index++;
    }
    if (index == fields->named.count) {
        TRY(load(fields, name));
    }
    karst_named_field *named = &fields->named.items[index];
    op->field = named->field;
    if (!fits) {
        return KARST_OK;
    }
    if (!named->has_extent) {
        TRY(karst_field_extent(named->field, &named->extent));
        named->has_extent = true;
    }
    karst_result result = karst_op_fit_field(op, &named->extent);
    return result == KARST_ERROR_LIMIT
               ? FAIL(result, "%s; `within X0 Y0 Z0 X1 Y1 Z1` gives it a box", karst_last_error())
               : result;
}

void karst_script_fields_release(karst_script_fields *fields) {
    for (size_t i = 0; i < fields->named.count; i++) {
        karst_field_release(fields->named.items[i].field);
    }
    ARRAY_RELEASE(fields->heap, &fields->named);
}
