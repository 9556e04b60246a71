// The quality presets.
#include "base/error.h"
#include "base/options.h"
#include "render/options.h"

const char *karst_quality_name(karst_quality quality) {
    static const char *const names[] = {"lowest", "low", "handheld", "medium", "high"};
    return (uint32_t)quality < COUNT_OF(names) ? names[quality] : NULL;
}

void karst_quality_apply(karst_frame_desc *desc, karst_quality quality) {
    static const float scales[] = {0.5F, 0.5F, 2.0F / 3, 1, 1};
    static const uint32_t contour_radii[] = {1, 2, 3, 4, 5};
    desc->contour_radius = contour_radii[quality];
    desc->render_scale = scales[quality];
    desc->antialiasing = quality >= KARST_QUALITY_HANDHELD;
    desc->bloom = quality >= KARST_QUALITY_LOW ? 0.06F : 0;
}

karst_result karst_frame_set_quality(karst_frame_desc *desc, karst_quality quality) {
    if (!karst_quality_name(quality)) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no quality %d", (int)quality);
    }
    karst_frame_desc whole = karst_frame_defaults();
    TRY(karst_options_read(&whole, sizeof whole, desc, "karst_frame_desc"));
    karst_quality_apply(&whole, quality);
    karst_options_write(desc, desc->size, &whole, sizeof whole);
    return KARST_OK;
}
