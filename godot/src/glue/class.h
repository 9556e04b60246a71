// The addon's classes as tables, which are generated from api/, and their instances.
#ifndef KG_GLUE_CLASS_H
#define KG_GLUE_CLASS_H

#include "engine.h"

typedef struct gd_class gd_class;

// The start of each class's struct.
typedef struct gd_instance {
    gd_object *object;
    const gd_class *of;
    uint64_t revision; // Grows whenever a property is set.
} gd_instance;

// A property, an argument or a result.
typedef struct gd_slot {
    const char *name;
    gd_type type;
    const char *class_name; // Of an object or an enum.
    uint32_t hint;
    const char *hint_text;
    uint32_t usage;
    const void *fallback; // The default, or NULL.
} gd_slot;

typedef struct gd_method {
    const char *name;
    enum { GD_FUNC, GD_STATIC, GD_VIRTUAL, GD_OVERRIDE, GD_SIGNAL } kind;
    GDExtensionClassCallVirtual call;
    const gd_slot *result, *arguments;
    uint32_t argument_count;
} gd_method;

// One that is an object holds a reference to it. Its field is the instance if it has `own_class`.
typedef struct gd_property {
    gd_slot slot;
    const char *group;
    const gd_class *owner, *own_class;
    size_t offset;
} gd_property;

typedef struct gd_constant {
    const char *name, *enumeration;
    int64_t value;
} gd_constant;

// Each list ends with a zeroed entry, and the hooks are optional.
struct gd_class {
    const char *name, *parent;
    size_t size;
    bool is_resource;
    const gd_method *methods;
    const gd_property *properties;
    const gd_constant *constants;
    void (*init)(void *self);
    void (*release)(void *self);
    void (*changed)(void *self);
    void (*notification)(void *self, int32_t what);
};

void gd_register(const gd_class *of);
void gd_unregister(const gd_class *of);

// An instance of a class that is a RefCounted, with a reference for the caller.
void *gd_new(const gd_class *of);

// For a method that has changed a property.
void gd_mark_changed(void *self);

// NULL unless the object is of that class.
void *gd_instance_of(gd_object *object, const gd_class *of);

static inline gd_object *gd_object_of(const void *instance) {
    return instance ? ((const gd_instance *)instance)->object : NULL;
}

// For the generated calls.
static inline gd_object *gd_object_at(const void *argument) {
    return argument ? *(gd_object *const *)argument : NULL;
}

void gd_return_instance(void *result, void *instance);

#endif
