// The menu: the scenes, and then all that a gamepad has no button for.
#ifndef KARST_SANDBOX_MENU_H
#define KARST_SANDBOX_MENU_H

#include "sandbox/session.h"

// It has one of the two, or neither if it lies past the last row.
typedef struct menu_entry {
    const scene *scene;
    const binding *binding;
} menu_entry;

menu_entry menu_entry_at(const session *run, size_t row);
size_t menu_length(const session *run);

#endif
