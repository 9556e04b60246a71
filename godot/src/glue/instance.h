// What Godot calls on the addon's instances. Each function's `user` is its entry in the tables.
#ifndef KG_GLUE_INSTANCE_H
#define KG_GLUE_INSTANCE_H

#include "glue/class.h"

enum { GD_MAX_ARGUMENTS = 8 };

void *gd_create_instance(void *user);
void gd_free_instance(void *user, void *self);
void gd_notify(void *self, int32_t what, GDExtensionBool is_reversed);
GDExtensionClassCallVirtual gd_find_override(void *user, const void *name);

// Typed scripts pass plain values, and others pass variants, which have to be checked.
typedef void gd_plain_call(void *user, void *self, const void *const *arguments, void *result);
typedef void gd_variant_call(void *user, void *self, const void *const *arguments, int64_t count,
                             void *result, GDExtensionCallError *error);

gd_plain_call gd_plain_method, gd_plain_getter, gd_plain_setter;
gd_variant_call gd_variant_method, gd_variant_getter, gd_variant_setter;

#endif
