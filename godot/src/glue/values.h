// Godot's interface and its built-in types, for a build of Godot with single-precision floats.
//
// Strings, arrays, dictionaries, callables and variants are counted handles. They are passed by
// value: an argument is borrowed, and a result is the caller's to gd_destroy(). So is a result that
// is a RefCounted, to gd_release().
#ifndef KG_GLUE_VALUES_H
#define KG_GLUE_VALUES_H

#include <karst/base.h>

#include <gdextension_interface.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define GD_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name
typedef GDExtensionVariantType gd_type;

// All of these are in Godot 4.3.
#define GD_INTERFACE(X)                                                                            \
    X(PrintWarning, print_warning)                                                                 \
    X(PrintError, print_error)                                                                     \
    X(VariantNewCopy, variant_new_copy)                                                            \
    X(VariantDestroy, variant_destroy)                                                             \
    X(VariantCall, variant_call)                                                                   \
    X(VariantConstruct, variant_construct)                                                         \
    X(VariantBooleanize, variant_booleanize)                                                       \
    X(VariantGetType, variant_get_type)                                                            \
    X(VariantCanConvertStrict, variant_can_convert_strict)                                         \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                            \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                \
    X(VariantGetPtrBuiltinMethod, variant_get_ptr_builtin_method)                                  \
    X(VariantGetPtrConstructor, variant_get_ptr_constructor)                                       \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                         \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                          \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                     \
    X(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                                 \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                              \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                   \
    X(PackedInt32ArrayOperatorIndex, packed_int32_array_operator_index)                            \
    X(PackedInt32ArrayOperatorIndexConst, packed_int32_array_operator_index_const)                 \
    X(PackedVector3ArrayOperatorIndex, packed_vector3_array_operator_index)                        \
    X(ArrayOperatorIndexConst, array_operator_index_const)                                         \
    X(ArraySetTyped, array_set_typed)                                                              \
    X(DictionaryOperatorIndex, dictionary_operator_index)                                          \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                         \
    X(ObjectDestroy, object_destroy)                                                               \
    X(GlobalGetSingleton, global_get_singleton)                                                    \
    X(ObjectGetInstanceBinding, object_get_instance_binding)                                       \
    X(ObjectSetInstanceBinding, object_set_instance_binding)                                       \
    X(ObjectSetInstance, object_set_instance)                                                      \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                        \
    X(ObjectGetInstanceId, object_get_instance_id)                                                 \
    X(ObjectHasScriptMethod, object_has_script_method)                                             \
    X(RefSetObject, ref_set_object)                                                                \
    X(CallableCustomCreate2, callable_custom_create2)                                              \
    X(WorkerThreadPoolAddNativeTask, worker_thread_pool_add_native_task)                           \
    X(ClassdbConstructObject, classdb_construct_object)                                            \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                               \
    X(ClassdbRegisterExtensionClass3, classdb_register_extension_class3)                           \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                \
    X(ClassdbRegisterExtensionClassVirtualMethod, classdb_register_extension_class_virtual_method) \
    X(ClassdbRegisterExtensionClassIntegerConstant,                                                \
      classdb_register_extension_class_integer_constant)                                           \
    X(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)            \
    X(ClassdbRegisterExtensionClassPropertyGroup, classdb_register_extension_class_property_group) \
    X(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)                \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)

#define GD_DECLARE(type, name) GDExtensionInterface##type name;
extern struct gd_interface {
    GD_INTERFACE(GD_DECLARE)
    GDExtensionClassLibraryPtr library;
} gd;

// A method that engine.txt lists. The table ends with one that has no name.
typedef struct gd_binding {
    gd_type type;
    const char *owner, *name;
    int64_t hash;
    GDExtensionPtrBuiltInMethod built_in;
    GDExtensionMethodBindPtr method;
    struct gd_object *singleton;
} gd_binding;

extern gd_binding gd_bindings[];

// Both are false if this Godot lacks something.
bool gd_load_interface(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library);
bool gd_load_bindings(void);

// Types -------------------------------------------------------------------------------------------

typedef struct gd_vector2i {
    int32_t x, y;
} gd_vector2i;
typedef struct gd_vector3 {
    float x, y, z;
} gd_vector3;
typedef struct gd_quaternion {
    float x, y, z, w;
} gd_quaternion;
typedef struct gd_aabb {
    gd_vector3 position, size;
} gd_aabb;
typedef struct gd_basis {
    gd_vector3 rows[3];
} gd_basis;
typedef struct gd_transform {
    gd_basis basis;
    gd_vector3 origin;
} gd_transform;
typedef struct gd_colour {
    float r, g, b, a;
} gd_colour;
typedef uint64_t gd_rid;
typedef struct gd_object gd_object;

// Zeroed, a string, a name, a packed array or a variant is a sound empty one.
typedef struct gd_string {
    void *handle;
} gd_string;
typedef struct gd_name {
    void *handle;
} gd_name;
typedef struct gd_array {
    void *handle;
} gd_array;
typedef struct gd_dictionary {
    void *handle;
} gd_dictionary;
typedef struct gd_packed {
    void *handle[2];
} gd_packed;
typedef struct gd_callable {
    uint64_t handle[2];
} gd_callable;
typedef struct gd_variant {
    uint64_t handle[3];
} gd_variant;

// Values of any type, where NIL stands for a variant. Objects are not counted here.
void gd_construct(gd_type type, void *value);
void gd_destroy(gd_type type, void *value);
void gd_assign(gd_type type, void *value, const void *source);
void gd_move(gd_type type, void *value, const void *source); // The source is spent.

// Memory and errors -------------------------------------------------------------------------------

// Zeroed memory for free(). Like Godot's own allocations, these end the program if there is none.
void *gd_allocate(size_t count, size_t size);
void *gd_grow(void *items, size_t *capacity, size_t count, size_t size);

#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define APPEND(list, ...)                                                                          \
    ((list)->items =                                                                               \
         gd_grow((list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items),      \
     (list)->items[(list)->count++] = (__VA_ARGS__))

enum { GD_MESSAGE_SIZE = 1024 };

// Reports an error or a warning in Godot's log and debugger. Always false. Any thread.
bool gd_complain(GDExtensionInterfacePrintError print, const char *function, const char *file,
                 int line, const char *format, ...);
#define GD_ERROR(...) gd_complain(gd.print_error, __func__, __FILE__, __LINE__, __VA_ARGS__)
#define GD_WARNING(...) gd_complain(gd.print_warning, __func__, __FILE__, __LINE__, __VA_ARGS__)

// Strings and variants ----------------------------------------------------------------------------

gd_string gd_string_of(const char *text);
gd_name gd_name_of(const char *text);
char *gd_text_of(gd_string string); // UTF-8, for free().

gd_variant gd_wrap(gd_type type, const void *value);
gd_variant gd_give(gd_type type, void *value); // The value is spent.
gd_variant gd_from_text(const char *text);
gd_variant gd_from_object(gd_object *object);

#define GD_FROM(type, c_type, ...) gd_wrap(GD_TYPE(type), (c_type[]){__VA_ARGS__})
#define GD_BOOL(value) GD_FROM(BOOL, bool, value)
#define GD_INT(value) GD_FROM(INT, int64_t, (int64_t)(value))
#define GD_FLOAT(value) GD_FROM(FLOAT, double, (double)(value))
#define GD_VECTOR3(value) GD_FROM(VECTOR3, gd_vector3, value)
#define GD_VECTOR3I(value) GD_FROM(VECTOR3I, karst_int3, value)
#define GD_AABB(value) GD_FROM(AABB, gd_aabb, value)

// Converts a variant as GDScript would for an argument. False, with no value made, if it cannot.
bool gd_unwrap(const gd_variant *variant, gd_type type, void *value);

gd_dictionary gd_new_dictionary(void);
gd_variant *gd_entry(gd_dictionary *dictionary, const char *key);
void gd_put(gd_dictionary *dictionary, const char *key, gd_variant value); // The value is spent.
void gd_array_set_class(gd_array *array, const char *name); // Of an empty one's objects.
gd_object *gd_object_in(gd_array array, int64_t index);     // Borrowed, or NULL.

// These size a packed array, and give its elements.
uint8_t *gd_resize_bytes(gd_packed *array, size_t count);
int32_t *gd_resize_ints(gd_packed *array, size_t count);
gd_vector3 *gd_resize_vectors(gd_packed *array, size_t count);
const uint8_t *gd_bytes_of(gd_packed *array, size_t *count);

// Objects -----------------------------------------------------------------------------------------

gd_object *gd_make(const char *class_name); // A RefCounted still needs its first gd_retain().
gd_object *gd_singleton(const char *name);
gd_object *gd_retain(gd_object *object); // For a RefCounted, or NULL.
void gd_release(gd_object *object);

// The servers start after the extension, so each is found when it is first used. Main thread.
static inline gd_object *gd_singleton_of(gd_binding *binding) {
    if (!binding->singleton) {
        binding->singleton = gd_singleton(binding->owner);
    }
    return binding->singleton;
}

// Calls a method by name, for scripts and for those with a variable number of arguments. The
// arguments are spent, and the result is nil if the call fails.
gd_variant gd_call(gd_variant receiver, const char *method, gd_variant *arguments, size_t count);

#define GD_VARIANTS(...)                                                                           \
    (gd_variant[]) {                                                                               \
        __VA_ARGS__                                                                                \
    }

// Two that have the same function and user are equal. One is void once its owner has gone.
gd_callable gd_callable_of(gd_object *owner, GDExtensionCallableCustomCall function, void *user);

bool gd_is_heard(gd_object *source, const char *signal);

// Connects such a callable to a signal, or disconnects it.
void gd_listen(gd_object *source, const char *signal, gd_object *owner,
               GDExtensionCallableCustomCall function, void *user, bool is_listening);

#endif
