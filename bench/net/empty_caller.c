// The peer of caller.c: a module that calls a host function which takes, does and gives nothing.
#include "caller.h"

__attribute__((import_module("karst"), import_name("empty"))) void empty(void);

__attribute__((export_name("run"))) void run(void) {
    for (int i = 0; i < CALLS; i++) {
        empty();
    }
}
