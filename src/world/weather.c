// Many ticks of rain as one op, outside the simulation.
#include "base/options.h"
#include "edit/op.h"
#include "sim/rain.h"
#include "world/world.h"

#include <inttypes.h>

// What a tick has in its simulation.
typedef struct workspace {
    karst_settings settings;
    karst_survey survey;
    karst_sheets sheets;
    karst_drafts drafts;
} workspace;

static karst_result stage_shower(karst_world *world, const karst_shower *shower, workspace *work,
                                 karst_erosion *erosion) {
    TRY(karst_survey_begin(&work->survey));
    TRY(karst_shower_fall(shower, &work->sheets, erosion));
    TRY(karst_survey_check(&work->survey));
    TRY(karst_sheets_draft(&work->sheets, world->editor->layers, &work->drafts));
    return karst_drafts_stage(&work->drafts, world->editor);
}

// The drops are numbered from the op's place in the log, so no two calls rain on the same spots.
static karst_result run(karst_world *world, const karst_rain *rain, uint64_t drops,
                        karst_erosion *erosion, karst_report *report) {
    TRY(karst_editor_begin(world->editor, report, KARST_FULL_POWER));
    if (rain->sediment[0] && karst_rain_sediment(&world->store.materials, rain) == KARST_AIR) {
        return FAIL(KARST_ERROR_ARGUMENT, "the sediment \"%s\" is no solid material of this world",
                    rain->sediment);
    }
    workspace work = {.settings = karst_settings_defaults()};
    karst_survey_init(&work.survey, &world->store, &world->source, &work.settings);
    karst_sheets_init(&work.sheets, &work.survey);
    karst_drafts_init(&work.drafts, &world->heap);
    const karst_shower shower = {.rain = rain,
                                 .first = (world->store.sequence + 1) * KARST_MAX_RAIN_DROPS,
                                 .count = drops,
                                 .limit = UINT64_MAX};
    karst_result result = stage_shower(world, &shower, &work, erosion);
    karst_drafts_release(&work.drafts);
    karst_sheets_release(&work.sheets);
    karst_survey_release(&work.survey);
    TRY(result);
    karst_entry entry = {.kind = KARST_RECORD_WRITE};
    return karst_world_commit(world, &entry);
}

karst_result karst_world_rain(karst_world *world, const karst_rain *rain, uint32_t ticks,
                              karst_erosion *erosion, karst_report *report) {
    REQUIRE(world);
    if (report) {
        karst_report_clear(report);
    }
    karst_rain whole;
    TRY(karst_rain_read(rain, &whole));
    TRY(karst_op_check_meets(&world->store, whole.box));
    const uint64_t drops = karst_rain_drops(&whole) * ticks;
    if (drops > KARST_MAX_RAIN_DROPS) {
        return FAIL(KARST_ERROR_LIMIT, "%" PRIu64 " drops are past the limit of %d in one call",
                    drops, KARST_MAX_RAIN_DROPS);
    }
    // Distances are made from the bricks around.
    karst_box needed = box_grow(whole.box, world->store.is_smooth ? KARST_BRICK_SIZE : 0);
    needed.max.y = MAX(needed.max.y, whole.box.max.y + (int32_t)whole.sky);
    karst_claims claims = {0};
    karst_erosion more = {0};
    karst_result result = karst_world_claim_box(world, &claims, needed);
    if (result == KARST_OK) {
        karst_mutex_lock(&world->store.turn);
        result = karst_editor_end(world->editor, run(world, &whole, drops, &more, report));
        karst_mutex_unlock(&world->store.turn);
    }
    karst_world_unclaim(world, &claims);
    if (result == KARST_OK && erosion) {
        erosion->eroded += more.eroded;
        erosion->deposited += more.deposited;
        erosion->carried += more.carried;
    }
    return catch_up(world, result);
}
