// Loading Godot's interface, and handling its values.
#include "engine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_COUNT = GD_TYPE(PACKED_VECTOR4_ARRAY), MAX_ARGUMENTS = 8 };

struct gd_interface gd;

static struct {
    GDExtensionVariantFromTypeConstructorFunc wrap;
    GDExtensionTypeFromVariantConstructorFunc unwrap;
    GDExtensionPtrConstructor construct, copy;
    GDExtensionPtrDestructor destroy; // NULL for plain data.
} types[TYPE_COUNT];

static const uint8_t sizes[TYPE_COUNT] = {
    [GD_TYPE(NIL)] = sizeof(gd_variant),
    [GD_TYPE(BOOL)] = sizeof(bool),
    [GD_TYPE(INT)] = sizeof(int64_t),
    [GD_TYPE(FLOAT)] = sizeof(double),
    [GD_TYPE(STRING)] = sizeof(gd_string),
    [GD_TYPE(VECTOR2I)] = sizeof(gd_vector2i),
    [GD_TYPE(VECTOR3)] = sizeof(gd_vector3),
    [GD_TYPE(VECTOR3I)] = sizeof(karst_int3),
    [GD_TYPE(AABB)] = sizeof(gd_aabb),
    [GD_TYPE(BASIS)] = sizeof(gd_basis),
    [GD_TYPE(TRANSFORM3D)] = sizeof(gd_transform),
    [GD_TYPE(COLOR)] = sizeof(gd_colour),
    [GD_TYPE(RID)] = sizeof(gd_rid),
    [GD_TYPE(OBJECT)] = sizeof(void *),
    [GD_TYPE(CALLABLE)] = sizeof(gd_callable),
    [GD_TYPE(DICTIONARY)] = sizeof(gd_dictionary),
    [GD_TYPE(ARRAY)] = sizeof(gd_array),
    [GD_TYPE(PACKED_BYTE_ARRAY)] = sizeof(gd_packed),
    [GD_TYPE(PACKED_INT32_ARRAY)] = sizeof(gd_packed),
    [GD_TYPE(PACKED_STRING_ARRAY)] = sizeof(gd_packed),
    [GD_TYPE(PACKED_VECTOR3_ARRAY)] = sizeof(gd_packed),
};

bool gd_load_interface(GDExtensionInterfaceGetProcAddress find,
                       GDExtensionClassLibraryPtr library) {
    bool has_all = true;
#define LOAD(type, name)                                                                           \
    gd.name = (GDExtensionInterface##type)(void (*)(void))find(#name);                             \
    has_all &= gd.name != NULL;
    GD_INTERFACE(LOAD)
    gd.library = library;
    return has_all;
}

static void load_types(void) {
    for (gd_type type = GD_TYPE(BOOL); (int)type < TYPE_COUNT; type++) {
        types[type].wrap = gd.get_variant_from_type_constructor(type);
        types[type].unwrap = gd.get_variant_to_type_constructor(type);
        if (type != GD_TYPE(OBJECT)) {
            types[type].construct = gd.variant_get_ptr_constructor(type, 0);
            types[type].copy = gd.variant_get_ptr_constructor(type, 1);
            types[type].destroy = gd.variant_get_ptr_destructor(type);
        }
    }
}

bool gd_load_bindings(void) {
    load_types();
    for (gd_binding *each = gd_bindings; each->name; each++) {
        gd_name owner = gd_name_of(each->owner), name = gd_name_of(each->name);
        if (each->type == GD_TYPE(OBJECT)) {
            each->method = gd.classdb_get_method_bind(&owner, &name, each->hash);
        } else {
            each->built_in = gd.variant_get_ptr_builtin_method(each->type, &name, each->hash);
        }
        gd_destroy(GD_TYPE(STRING_NAME), &owner);
        gd_destroy(GD_TYPE(STRING_NAME), &name);
        if (!each->method && !each->built_in) {
            return GD_ERROR("this Godot has no %s.%s() of the form that the addon was built for",
                            each->owner, each->name);
        }
    }
    return true;
}

void gd_construct(gd_type type, void *value) {
    types[type].construct(value, NULL);
}

void gd_destroy(gd_type type, void *value) {
    if (type == GD_TYPE(NIL)) {
        gd.variant_destroy(value);
    } else if (types[type].destroy) {
        types[type].destroy(value);
    }
}

void gd_move(gd_type type, void *value, const void *source) {
    gd_destroy(type, value);
    memcpy(value, source, sizes[type]);
}

void gd_assign(gd_type type, void *value, const void *source) {
    gd_variant copy;
    if (type == GD_TYPE(NIL)) {
        gd.variant_new_copy(&copy, source);
        source = &copy;
    } else if (types[type].destroy) {
        types[type].copy(&copy, (const void *[]){source});
        source = &copy;
    }
    gd_move(type, value, source);
}

static void *or_abort(void *memory) {
    if (!memory) {
        GD_ERROR("out of memory");
        abort();
    }
    return memory;
}

void *gd_allocate(size_t count, size_t size) {
    return or_abort(calloc(MAX(count, 1), size));
}

void *gd_grow(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity) {
        return items;
    }
    *capacity = MAX(2 * *capacity, count);
    return or_abort(realloc(items, *capacity * size));
}

bool gd_complain(GDExtensionInterfacePrintError print, const char *function, const char *file,
                 int line, const char *format, ...) {
    char message[GD_MESSAGE_SIZE] = "Karst: ";
    size_t used = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    print(message, function, file, line, true);
    return false;
}

gd_string gd_string_of(const char *text) {
    gd_string string;
    gd.string_new_with_utf8_chars(&string, text);
    return string;
}

gd_name gd_name_of(const char *text) {
    gd_name name;
    gd.string_name_new_with_utf8_chars(&name, text);
    return name;
}

char *gd_text_of(gd_string string) {
    int64_t length = gd.string_to_utf8_chars(&string, NULL, 0);
    char *text = gd_allocate((size_t)length + 1, 1);
    gd.string_to_utf8_chars(&string, text, length);
    return text;
}

gd_variant gd_wrap(gd_type type, const void *value) {
    gd_variant variant;
    if (type == GD_TYPE(NIL)) {
        gd.variant_new_copy(&variant, value);
    } else {
        types[type].wrap(&variant, (void *)value);
    }
    return variant;
}

gd_variant gd_give(gd_type type, void *value) {
    gd_variant variant = gd_wrap(type, value);
    gd_destroy(type, value);
    return variant;
}

gd_variant gd_from_text(const char *text) {
    gd_string string = gd_string_of(text);
    return gd_give(GD_TYPE(STRING), &string);
}

gd_variant gd_from_object(gd_object *object) {
    return gd_wrap(GD_TYPE(OBJECT), &object);
}

bool gd_unwrap(const gd_variant *variant, gd_type type, void *value) {
    gd_type actual = gd.variant_get_type(variant);
    if (type == GD_TYPE(NIL)) {
        gd.variant_new_copy(value, variant);
    } else if (type == GD_TYPE(OBJECT)) {
        *(gd_object **)value = NULL;
        if (actual == type && gd.variant_booleanize(variant)) { // A freed object is false.
            types[type].unwrap(value, (void *)variant);
        }
        return actual == type || actual == GD_TYPE(NIL);
    } else if (actual == type) {
        types[type].unwrap(value, (void *)variant);
    } else if (gd.variant_can_convert_strict(actual, type)) {
        gd_variant converted = {0};
        GDExtensionCallError error = {0};
        gd.variant_construct(type, &converted, (const void *[]){variant}, 1, &error);
        bool is_made = error.error == GDEXTENSION_CALL_OK;
        if (is_made) {
            types[type].unwrap(value, &converted);
        }
        gd.variant_destroy(&converted);
        return is_made;
    } else {
        return false;
    }
    return true;
}

gd_dictionary gd_new_dictionary(void) {
    gd_dictionary dictionary;
    gd_construct(GD_TYPE(DICTIONARY), &dictionary);
    return dictionary;
}

gd_variant *gd_entry(gd_dictionary *dictionary, const char *key) {
    gd_variant wrapped = gd_from_text(key);
    gd_variant *entry = gd.dictionary_operator_index(dictionary, &wrapped);
    gd.variant_destroy(&wrapped);
    return entry;
}

void gd_put(gd_dictionary *dictionary, const char *key, gd_variant value) {
    gd_move(GD_TYPE(NIL), gd_entry(dictionary, key), &value);
}

gd_object *gd_object_in(gd_array array, int64_t index) {
    gd_object *object = NULL;
    gd_unwrap(gd.array_operator_index_const(&array, index), GD_TYPE(OBJECT), &object);
    return object;
}

static void check_resize(int64_t error) {
    if (error) {
        or_abort(NULL);
    }
}

uint8_t *gd_resize_bytes(gd_packed *array, size_t count) {
    check_resize(gd_packed_byte_array_resize(array, (int64_t)count));
    return count ? gd.packed_byte_array_operator_index(array, 0) : NULL;
}

int32_t *gd_resize_ints(gd_packed *array, size_t count) {
    check_resize(gd_packed_int32_array_resize(array, (int64_t)count));
    return count ? gd.packed_int32_array_operator_index(array, 0) : NULL;
}

gd_vector3 *gd_resize_vectors(gd_packed *array, size_t count) {
    check_resize(gd_packed_vector3_array_resize(array, (int64_t)count));
    return count ? gd.packed_vector3_array_operator_index(array, 0) : NULL;
}

const uint8_t *gd_bytes_of(gd_packed *array, size_t *count) {
    *count = (size_t)gd_packed_byte_array_size(array);
    return *count ? gd.packed_byte_array_operator_index_const(array, 0) : (const uint8_t *)"";
}

gd_object *gd_make(const char *class_name) {
    gd_name name = gd_name_of(class_name);
    gd_object *object = gd.classdb_construct_object(&name);
    gd_destroy(GD_TYPE(STRING_NAME), &name);
    return object;
}

gd_object *gd_singleton(const char *name) {
    gd_name wrapped = gd_name_of(name);
    gd_object *object = gd.global_get_singleton(&wrapped);
    gd_destroy(GD_TYPE(STRING_NAME), &wrapped);
    return object;
}

gd_object *gd_retain(gd_object *object) {
    if (object) {
        gd_ref_counted_init_ref(object);
    }
    return object;
}

void gd_release(gd_object *object) {
    if (object && gd_ref_counted_unreference(object)) {
        gd.object_destroy(object);
    }
}

gd_variant gd_call(gd_variant receiver, const char *method, gd_variant *arguments, size_t count) {
    const void *places[MAX_ARGUMENTS] = {0};
    for (size_t i = 0; i < count; i++) {
        places[i] = &arguments[i];
    }
    gd_name name = gd_name_of(method);
    gd_variant result = {0};
    GDExtensionCallError error;
    gd.variant_call(&receiver, &name, places, (int64_t)count, &result, &error);
    gd_destroy(GD_TYPE(STRING_NAME), &name);
    gd.variant_destroy(&receiver);
    for (size_t i = 0; i < count; i++) {
        gd.variant_destroy(&arguments[i]);
    }
    return result;
}

gd_callable gd_callable_of(gd_object *owner, GDExtensionCallableCustomCall function, void *user) {
    GDExtensionCallableCustomInfo2 info = {
        .callable_userdata = user,
        .token = gd.library,
        .object_id = gd.object_get_instance_id(owner),
        .call_func = function,
    };
    gd_callable callable;
    gd.callable_custom_create2(&callable, &info);
    return callable;
}

void gd_listen(gd_object *source, const char *signal, gd_object *owner,
               GDExtensionCallableCustomCall function, void *user, bool is_listening) {
    gd_callable callable = gd_callable_of(owner, function, user);
    if (is_listening) {
        gd_object_connect(source, signal, callable, 0);
    } else {
        gd_object_disconnect(source, signal, callable);
    }
    gd_destroy(GD_TYPE(CALLABLE), &callable);
}

bool gd_is_heard(gd_object *source, const char *signal) {
    gd_array connections = gd_object_get_signal_connection_list(source, signal);
    bool is_heard = gd_array_size(&connections) > 0;
    gd_destroy(GD_TYPE(ARRAY), &connections);
    return is_heard;
}

void gd_array_set_class(gd_array *array, const char *name) {
    gd_name element = gd_name_of(name);
    gd.array_set_typed(array, GD_TYPE(OBJECT), &element, &(gd_variant){0});
    gd_destroy(GD_TYPE(STRING_NAME), &element);
}
