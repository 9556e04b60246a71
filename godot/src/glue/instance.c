// The lives of instances, and the calls to their methods and properties.
#include "glue/instance.h"

#include <stdlib.h>

static void *field_of(void *self, const gd_property *property) {
    return (char *)self + property->offset;
}

static gd_object *object_in_field(void *self, const gd_property *property) {
    void *held = *(void **)field_of(self, property);
    return property->own_class ? gd_object_of(held) : held;
}

static void init_property(void *self, const gd_property *property) {
    const gd_slot *slot = &property->slot;
    void *field = field_of(self, property);
    if (slot->fallback) {
        gd_assign(slot->type, field, slot->fallback);
    } else if (slot->type != GD_TYPE(OBJECT)) {
        gd_construct(slot->type, field);
    }
    if (slot->hint == GD_PROPERTY_HINT_ARRAY_TYPE) {
        gd_array_set_class(field, slot->hint_text);
    }
}

void *gd_create_instance(void *user) {
    static const GDExtensionInstanceBindingCallbacks no_callbacks = {0};
    const gd_class *of = user;
    gd_instance *self = gd_allocate(1, of->size);
    *self = (gd_instance){.object = gd_make(of->parent), .of = of};
    for (const gd_property *property = of->properties; property->owner; property++) {
        init_property(self, property);
    }
    if (of->init) {
        of->init(self);
    }
    gd_name name = gd_name_of(of->name);
    gd.object_set_instance(self->object, &name, self);
    gd.object_set_instance_binding(self->object, gd.library, self, &no_callbacks);
    gd_destroy(GD_TYPE(STRING_NAME), &name);
    return self->object;
}

void gd_free_instance(void *user, void *self) {
    const gd_class *of = user;
    if (of->release) {
        of->release(self);
    }
    for (const gd_property *property = of->properties; property->owner; property++) {
        if (property->slot.type == GD_TYPE(OBJECT)) {
            gd_release(object_in_field(self, property));
        } else {
            gd_destroy(property->slot.type, field_of(self, property));
        }
    }
    free(self);
}

void *gd_instance_of(gd_object *object, const gd_class *of) {
    gd_instance *self = object ? gd.object_get_instance_binding(object, gd.library, NULL) : NULL;
    return self && self->of == of ? self : NULL;
}

void *gd_new(const gd_class *of) {
    return gd_instance_of(gd_retain(gd_make(of->name)), of);
}

void gd_mark_changed(void *self) {
    gd_instance *instance = self;
    instance->revision++;
    if (instance->of->changed) {
        instance->of->changed(self);
    }
    if (instance->of->is_resource) {
        gd_resource_emit_changed(instance->object);
    }
}

void gd_return_instance(void *result, void *instance) {
    gd.ref_set_object(result, gd_object_of(instance));
    gd_release(gd_object_of(instance));
}

void gd_notify(void *self, int32_t what, GDExtensionBool is_reversed) {
    (void)is_reversed;
    ((gd_instance *)self)->of->notification(self, what);
}

GDExtensionClassCallVirtual gd_find_override(void *user, const void *name) {
    for (const gd_method *method = ((gd_class *)user)->methods; method->name; method++) {
        if (method->kind == GD_OVERRIDE) {
            gd_name own = gd_name_of(method->name);
            bool is_same = own.handle == ((const gd_name *)name)->handle; // Names are interned.
            gd_destroy(GD_TYPE(STRING_NAME), &own);
            if (is_same) {
                return method->call;
            }
        }
    }
    return NULL;
}

// Plain calls -------------------------------------------------------------------------------------

void gd_plain_method(void *user, void *self, const void *const *arguments, void *result) {
    ((const gd_method *)user)->call(self, arguments, result);
}

void gd_plain_getter(void *user, void *self, const void *const *arguments, void *result) {
    (void)arguments;
    const gd_property *property = user;
    if (property->slot.type == GD_TYPE(OBJECT)) {
        gd.ref_set_object(result, object_in_field(self, property));
    } else {
        gd_assign(property->slot.type, result, field_of(self, property));
    }
}

void gd_plain_setter(void *user, void *self, const void *const *arguments, void *result) {
    (void)result;
    const gd_property *property = user;
    gd_object *replaced = NULL;
    if (property->slot.type == GD_TYPE(OBJECT)) {
        void *held = gd_object_at(arguments[0]);
        replaced = object_in_field(self, property);
        *(void **)field_of(self, property) =
            property->own_class ? gd_instance_of(held, property->own_class) : held;
        gd_retain(object_in_field(self, property));
    } else {
        gd_assign(property->slot.type, field_of(self, property), arguments[0]);
    }
    gd_release(replaced);
    gd_mark_changed(self);
}

// Calls with variants -----------------------------------------------------------------------------

static bool unwrap_argument(const gd_variant *variant, const gd_slot *slot, gd_transform *room) {
    if (!gd_unwrap(variant, slot->type, room)) {
        return false;
    }
    gd_object *object = slot->type == GD_TYPE(OBJECT) ? gd_object_at(room) : NULL;
    return !object || gd_object_is_class(object, slot->class_name);
}

static bool check_count(const gd_method *method, int64_t count, GDExtensionCallError *error) {
    *error = (GDExtensionCallError){.expected = (int32_t)method->argument_count};
    if (count > method->argument_count) {
        error->error = GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
    } else if (count < 0 ||
               (count < method->argument_count && !method->arguments[count].fallback)) {
        error->error = GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS;
    }
    return error->error == GDEXTENSION_CALL_OK;
}

// Room for a value of any type.
typedef union room {
    gd_transform largest;
    gd_object *object;
} room;

static void call_for_variant(const gd_slot *slot, gd_plain_call *call, void *user, void *self,
                             const void *const *arguments, gd_variant *result) {
    room value = {.largest = {.origin = {0}}};
    if (slot && slot->type != GD_TYPE(OBJECT) && slot->type != GD_TYPE(NIL)) {
        gd_construct(slot->type, &value);
    }
    call(user, self, arguments, &value);
    if (slot) {
        gd_variant made = gd_give(slot->type, &value);
        gd_move(GD_TYPE(NIL), result, &made);
        gd_release(slot->type == GD_TYPE(OBJECT) ? value.object : NULL);
    }
}

static void call_with_variants(const gd_method *method, gd_plain_call *call, void *user, void *self,
                               const void *const *variants, int64_t count, gd_variant *result,
                               GDExtensionCallError *error) {
    if (!check_count(method, count, error)) {
        return;
    }
    room values[GD_MAX_ARGUMENTS];
    const void *arguments[GD_MAX_ARGUMENTS];
    int32_t made = 0;
    while (made < count &&
           unwrap_argument(variants[made], &method->arguments[made], &values[made].largest)) {
        made++;
    }
    if (made == count) {
        for (uint32_t i = 0; i < method->argument_count; i++) {
            arguments[i] = i < count ? &values[i] : method->arguments[i].fallback;
        }
        call_for_variant(method->result, call, user, self, arguments, result);
    } else {
        *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, made,
                                        (int32_t)method->arguments[made].type};
    }
    while (made-- > 0) {
        gd_destroy(method->arguments[made].type, &values[made]);
    }
}

void gd_variant_method(void *user, void *self, const void *const *arguments, int64_t count,
                       void *result, GDExtensionCallError *error) {
    call_with_variants(user, gd_plain_method, user, self, arguments, count, result, error);
}

void gd_variant_getter(void *user, void *self, const void *const *arguments, int64_t count,
                       void *result, GDExtensionCallError *error) {
    const gd_slot value = ((const gd_property *)user)->slot;
    gd_method getter = {.result = &value};
    call_with_variants(&getter, gd_plain_getter, user, self, arguments, count, result, error);
}

void gd_variant_setter(void *user, void *self, const void *const *arguments, int64_t count,
                       void *result, GDExtensionCallError *error) {
    gd_slot value = ((const gd_property *)user)->slot;
    value.fallback = NULL;
    gd_method setter = {.arguments = &value, .argument_count = 1};
    call_with_variants(&setter, gd_plain_setter, user, self, arguments, count, result, error);
}
