// The quality presets.
#include "base/error.h"
#include "base/options.h"
#include "render/options.h"

const char *karst_quality_name(karst_quality quality) {
    static const char *const names[] = {"lowest", "low", "handheld", "medium", "high"};
    return (uint32_t)quality < COUNT_OF(names) ? names[quality] : NULL;
}

static void apply_lighting(karst_frame_desc *desc, karst_quality quality) {
    static const struct {
        uint32_t light_scale, bounces, probe_reach, filter_passes;
    } presets[] = {{4, 1, 2, 2}, {4, 1, 4, 3}, {2, 1, 7, 3}, {2, 2, 12, 4}, {1, 3, 14, 5}};
    desc->lighting = quality == KARST_QUALITY_LOWEST ? KARST_LIGHTING_PLAIN : KARST_LIGHTING_FULL;
    desc->light_scale = presets[quality].light_scale;
    desc->bounces = presets[quality].bounces;
    desc->probe_reach = presets[quality].probe_reach;
    desc->filter_passes = presets[quality].filter_passes;
}

void karst_quality_apply(karst_frame_desc *desc, karst_quality quality) {
    static const float scales[] = {0.5F, 0.5F, 2.0F / 3, 1, 1};
    static const uint32_t contour_radii[] = {1, 2, 3, 4, 5};
    desc->contour_radius = contour_radii[quality];
    static const uint32_t shadow_sizes[] = {1024, 1024, 1024, 1536, 3072};
    desc->shadow_size = shadow_sizes[quality];
    desc->shadow_cascades = MIN(2U + quality, KARST_MAX_SHADOW_CASCADES);
    desc->render_scale = scales[quality];
    desc->antialiasing = quality >= KARST_QUALITY_HANDHELD;
    desc->bloom = quality >= KARST_QUALITY_LOW ? 0.06F : 0;
    apply_lighting(desc, quality);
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
