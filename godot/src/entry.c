// Where Godot enters the library.
#include "classes.h"
#include "texts.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED KARST_VISIBLE
#endif

static GDExtensionInterfaceGetProcAddress find_function;
static size_t registered_classes;

static void load_help(void) {
    void (*load)(const char *xml) = (void (*)(const char *))(void (*)(void))find_function(
        "editor_help_load_xml_from_utf8_chars");
    for (size_t i = 0; load && i < registered_classes; i++) {
        load(kg_help[i]);
    }
}

static void enter_level(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level == GDEXTENSION_INITIALIZATION_SCENE && gd_load_bindings()) {
        while (kg_classes[registered_classes]) {
            gd_register(kg_classes[registered_classes++]);
        }
    } else if (level == GDEXTENSION_INITIALIZATION_EDITOR) {
        load_help();
    }
}

static void leave_level(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    while (level == GDEXTENSION_INITIALIZATION_SCENE && registered_classes > 0) {
        gd_unregister(kg_classes[--registered_classes]);
    }
}

EXPORTED GDExtensionBool karst_godot_init(GDExtensionInterfaceGetProcAddress find,
                                          GDExtensionClassLibraryPtr library,
                                          GDExtensionInitialization *initialization);

GDExtensionBool karst_godot_init(GDExtensionInterfaceGetProcAddress find,
                                 GDExtensionClassLibraryPtr library,
                                 GDExtensionInitialization *initialization) {
    find_function = find;
    *initialization = (GDExtensionInitialization){
        .minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE,
        .initialize = enter_level,
        .deinitialize = leave_level,
    };
    return gd_load_interface(find, library);
}
