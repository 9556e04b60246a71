// Checking rain.
#include "base/options.h"
#include "sim/rain.h"

void karst_rain_init(karst_rain *rain, size_t size) {
    const karst_rain defaults = {.sky = 256, .rate = 1};
    karst_options_write(rain, size, &defaults, sizeof defaults);
}

karst_result karst_rain_read(const karst_rain *theirs, karst_rain *rain) {
    karst_rain_init(rain, sizeof *rain);
    TRY(karst_options_read(rain, sizeof *rain, theirs, "karst_rain"));
    const karst_box box = rain->box;
    if (box_is_empty(box) || !box_covers(box_everywhere(), box)) {
        return FAIL(KARST_ERROR_ARGUMENT,
                    "the rain's box " BOX_FORMAT " is empty, or past the coordinate limits",
                    BOX_ARGUMENTS(box));
    }
    if (MAX((int64_t)box.max.x - box.min.x,
            MAX((int64_t)box.max.y - box.min.y, (int64_t)box.max.z - box.min.z)) >
            KARST_MAX_RAIN_SIZE ||
        rain->sky > KARST_MAX_RAIN_SIZE) {
        return FAIL(KARST_ERROR_LIMIT, "the rain's %s is past the limit of %d voxels along an axis",
                    rain->sky > KARST_MAX_RAIN_SIZE ? "sky" : "box", KARST_MAX_RAIN_SIZE);
    }
    if (rain->rate == 0 || rain->rate > KARST_MAX_RAIN_RATE) {
        return FAIL(KARST_ERROR_LIMIT, "the rain's rate must be from 1 to %d", KARST_MAX_RAIN_RATE);
    }
    if (!memchr(rain->sediment, '\0', sizeof rain->sediment)) {
        return FAIL(KARST_ERROR_ARGUMENT, "the sediment's name is longer than %d bytes",
                    KARST_MATERIAL_NAME_MAX);
    }
    return KARST_OK;
}

karst_result karst_rain_check(const karst_rain *rain) {
    karst_rain whole;
    return karst_rain_read(rain, &whole);
}

karst_material karst_rain_sediment(const karst_materials *materials, const karst_rain *rain) {
    karst_material found;
    return karst_materials_find(materials, rain->sediment, &found) &&
                   !(material_entry(materials, found)->desc.flags & KARST_MATERIAL_LIQUID)
               ? found
               : KARST_AIR;
}
