// Telling Godot about a class.
#include "glue/instance.h"

#include <stdio.h>
#include <string.h>

// A slot in Godot's form, which points into this struct.
typedef struct slot_texts {
    gd_name name, class_name;
    gd_string hint_text;
} slot_texts;

// A method in Godot's form. The result comes after the arguments.
typedef struct signature {
    gd_name name;
    slot_texts texts[GD_MAX_ARGUMENTS + 1];
    GDExtensionPropertyInfo slots[GD_MAX_ARGUMENTS + 1];
    GDExtensionClassMethodArgumentMetadata metadata[GD_MAX_ARGUMENTS];
    gd_variant defaults[GD_MAX_ARGUMENTS];
    void *default_places[GD_MAX_ARGUMENTS];
    uint32_t default_count;
} signature;

static GDExtensionPropertyInfo describe(const gd_slot *slot, slot_texts *texts) {
    *texts = (slot_texts){gd_name_of(slot->name), gd_name_of(slot->class_name),
                          gd_string_of(slot->hint_text)};
    uint32_t usage = slot->usage;
    usage |= slot->hint == GD_PROPERTY_HINT_ENUM ? GD_PROPERTY_USAGE_CLASS_IS_ENUM : 0;
    return (GDExtensionPropertyInfo){slot->type, &texts->name,      &texts->class_name,
                                     slot->hint, &texts->hint_text, usage};
}

static void release_texts(slot_texts *texts) {
    gd_destroy(GD_TYPE(STRING_NAME), &texts->name);
    gd_destroy(GD_TYPE(STRING_NAME), &texts->class_name);
    gd_destroy(GD_TYPE(STRING), &texts->hint_text);
}

static void describe_method(const gd_method *method, signature *made) {
    static const gd_slot nothing = {.name = "", .class_name = "", .hint_text = ""};
    *made = (signature){.name = gd_name_of(method->name)};
    uint32_t count = method->argument_count;
    for (uint32_t i = 0; i < count; i++) {
        const gd_slot *slot = &method->arguments[i];
        made->slots[i] = describe(slot, &made->texts[i]);
        if (slot->fallback) {
            gd_variant *place = &made->defaults[made->default_count];
            *place = gd_wrap(slot->type, slot->fallback);
            made->default_places[made->default_count++] = place;
        }
    }
    made->slots[count] = describe(method->result ? method->result : &nothing, &made->texts[count]);
}

static void register_method(const gd_name *owner, const gd_method *method, const void *user,
                            gd_variant_call *variant_call, gd_plain_call *plain_call) {
    signature made;
    describe_method(method, &made);
    uint32_t count = method->argument_count;
    if (method->kind == GD_SIGNAL) {
        gd.classdb_register_extension_class_signal(gd.library, owner, &made.name, made.slots,
                                                   count);
    } else if (method->kind == GD_VIRTUAL) {
        GDExtensionClassVirtualMethodInfo info = {
            .name = &made.name,
            .method_flags = GDEXTENSION_METHOD_FLAG_VIRTUAL,
            .return_value = made.slots[count],
            .argument_count = count,
            .arguments = made.slots,
            .arguments_metadata = made.metadata,
        };
        gd.classdb_register_extension_class_virtual_method(gd.library, owner, &info);
    } else if (method->kind != GD_OVERRIDE) {
        GDExtensionClassMethodInfo info = {
            .name = &made.name,
            .method_userdata = (void *)user,
            .call_func = variant_call,
            .ptrcall_func = plain_call,
            .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL |
                            (method->kind == GD_STATIC ? GDEXTENSION_METHOD_FLAG_STATIC : 0),
            .has_return_value = method->result != NULL,
            .return_value_info = &made.slots[count],
            .argument_count = count,
            .arguments_info = made.slots,
            .arguments_metadata = made.metadata,
            .default_argument_count = made.default_count,
            .default_arguments = made.default_places,
        };
        gd.classdb_register_extension_class_method(gd.library, owner, &info);
    }
    for (uint32_t i = 0; i <= count; i++) {
        release_texts(&made.texts[i]);
    }
    for (uint32_t i = 0; i < made.default_count; i++) {
        gd.variant_destroy(&made.defaults[i]);
    }
    gd_destroy(GD_TYPE(STRING_NAME), &made.name);
}

static void register_property(const gd_name *owner, const gd_property *property) {
    char getter[64], setter[64] = "";
    gd_slot value = property->slot;
    value.fallback = NULL;
    (void)snprintf(getter, sizeof getter, "get_%s", value.name);
    register_method(owner, &(gd_method){.name = getter, .result = &value}, property,
                    gd_variant_getter, gd_plain_getter);
    if (value.usage != GD_PROPERTY_USAGE_NONE) {
        (void)snprintf(setter, sizeof setter, "set_%s", value.name);
        gd_method method = {.name = setter, .arguments = &value, .argument_count = 1};
        register_method(owner, &method, property, gd_variant_setter, gd_plain_setter);
    }
    slot_texts texts;
    GDExtensionPropertyInfo info = describe(&value, &texts);
    gd_name names[] = {gd_name_of(setter), gd_name_of(getter)};
    gd.classdb_register_extension_class_property(gd.library, owner, &info, &names[0], &names[1]);
    gd_destroy(GD_TYPE(STRING_NAME), &names[0]);
    gd_destroy(GD_TYPE(STRING_NAME), &names[1]);
    release_texts(&texts);
}

static void register_members(const gd_name *owner, const gd_class *of) {
    for (const gd_constant *constant = of->constants; constant->name; constant++) {
        gd_name names[] = {gd_name_of(constant->enumeration), gd_name_of(constant->name)};
        gd.classdb_register_extension_class_integer_constant(gd.library, owner, &names[0],
                                                             &names[1], constant->value, false);
        gd_destroy(GD_TYPE(STRING_NAME), &names[0]);
        gd_destroy(GD_TYPE(STRING_NAME), &names[1]);
    }
    for (const gd_method *method = of->methods; method->name; method++) {
        register_method(owner, method, method, gd_variant_method, gd_plain_method);
    }
    const char *group = "";
    for (const gd_property *property = of->properties; property->owner; property++) {
        if (strcmp(group, property->group) != 0) {
            group = property->group;
            gd_string title = gd_string_of(group), no_prefix = {0};
            gd.classdb_register_extension_class_property_group(gd.library, owner, &title,
                                                               &no_prefix);
            gd_destroy(GD_TYPE(STRING), &title);
        }
        register_property(owner, property);
    }
}

void gd_register(const gd_class *of) {
    GDExtensionClassCreationInfo3 info = {
        .is_exposed = true,
        .notification_func = of->notification ? gd_notify : NULL,
        .create_instance_func = gd_create_instance,
        .free_instance_func = gd_free_instance,
        .get_virtual_func = gd_find_override,
        .class_userdata = (void *)of,
    };
    gd_name name = gd_name_of(of->name), parent = gd_name_of(of->parent);
    gd.classdb_register_extension_class3(gd.library, &name, &parent, &info);
    register_members(&name, of);
    gd_destroy(GD_TYPE(STRING_NAME), &name);
    gd_destroy(GD_TYPE(STRING_NAME), &parent);
}

void gd_unregister(const gd_class *of) {
    gd_name name = gd_name_of(of->name);
    gd.classdb_unregister_extension_class(gd.library, &name);
    gd_destroy(GD_TYPE(STRING_NAME), &name);
}
