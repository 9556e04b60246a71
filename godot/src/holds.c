// Loading chunks at once, and letting them go later.
#include "holds.h"

#include <string.h>

enum { HOLD_MICROSECONDS = 500000, MAX_HOLDS = 256 };

karst_result kg_holds_add(kg_holds *holds, karst_box box) {
    if (karst_world_is_loaded(holds->world, box)) {
        return KARST_OK;
    }
    karst_result result = karst_world_load(holds->world, box, NULL);
    if (result != KARST_ERROR_LIMIT && result != KARST_ERROR_ARGUMENT) {
        APPEND(&holds->all, (kg_hold){box, gd_time_get_ticks_usec()});
    }
    return result;
}

void kg_holds_expire(kg_holds *holds) {
    kg_hold *all = holds->all.items;
    size_t count = holds->all.count, gone = 0;
    while (gone < count && (count - gone > MAX_HOLDS ||
                            gd_time_get_ticks_usec() - all[gone].since > HOLD_MICROSECONDS)) {
        (void)karst_world_unload(holds->world, all[gone++].box);
    }
    if (gone > 0) {
        holds->all.count -= gone;
        memmove(all, all + gone, holds->all.count * sizeof *all);
    }
}
