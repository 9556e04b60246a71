// The simulation's settings: checking them, and their bytes.
#include "sim/settings.h"

#include "base/box.h"
#include "base/options.h"
#include "sim/rain.h"

enum { WEIGHS = 1, DETACHES = 2 };

void karst_sim_init(karst_sim_desc *desc, size_t size) {
    static const karst_reaction reactions[] = {{"lava", "water", "rock"}, {"water", "lava", "air"}};
    const karst_sim_desc defaults = {.budget = 16384,
                                     .cap = 2048,
                                     .gravity = 28,
                                     .weighs = true,
                                     .liquid_budget = 16384,
                                     .reactions = reactions,
                                     .reaction_count = COUNT_OF(reactions)};
    karst_options_write(desc, size, &defaults, sizeof defaults);
}

karst_settings karst_settings_defaults(void) {
    karst_sim_desc desc = karst_sim_defaults();
    return (karst_settings){.budget = desc.budget,
                            .cap = desc.cap,
                            .gravity = desc.gravity,
                            .liquid_budget = desc.liquid_budget,
                            .weighs = desc.weighs};
}

void karst_settings_release(karst_heap *heap, karst_settings *settings) {
    ARRAY_RELEASE(heap, &settings->active);
    ARRAY_RELEASE(heap, &settings->focus);
    ARRAY_RELEASE(heap, &settings->anchors);
    ARRAY_RELEASE(heap, &settings->springs);
    ARRAY_RELEASE(heap, &settings->reactions);
}

static karst_result check_boxes(const char *name, const karst_box *boxes, size_t count,
                                size_t max_count, int64_t max_size) {
    if (count > max_count) {
        return FAIL(KARST_ERROR_LIMIT, "%zu %s boxes are past the limit of %zu", count, name,
                    max_count);
    }
    REQUIRE(boxes || count == 0);
    for (size_t i = 0; i < count; i++) {
        karst_box box = boxes[i];
        if (!int3_equal(int3_min(box.min, box.max), box.min) ||
            !box_covers(box_everywhere(), box)) {
            return FAIL(KARST_ERROR_ARGUMENT,
                        "the %s box " BOX_FORMAT " is inside out, or past the coordinate limits",
                        name, BOX_ARGUMENTS(box));
        }
        if (MAX((int64_t)box.max.x - box.min.x,
                MAX((int64_t)box.max.y - box.min.y, (int64_t)box.max.z - box.min.z)) > max_size) {
            return FAIL(KARST_ERROR_LIMIT, "the %s box " BOX_FORMAT " is longer than %d voxels",
                        name, BOX_ARGUMENTS(box), (int)max_size);
        }
    }
    return KARST_OK;
}

static karst_result check_name(const char *name, const char *owner, size_t index) {
    if (name[0] == '\0' || !memchr(name, '\0', KARST_MATERIAL_NAME_MAX + 1)) {
        return FAIL(KARST_ERROR_ARGUMENT, "%s %zu needs a material's name of 1 to %d bytes", owner,
                    index, KARST_MATERIAL_NAME_MAX);
    }
    return KARST_OK;
}

static karst_result check_spring(const karst_spring *spring, size_t index) {
    TRY(check_name(spring->liquid, "spring", index));
    if (spring->rate < -KARST_LIQUID_FULL || spring->rate > KARST_LIQUID_FULL) {
        return FAIL(KARST_ERROR_LIMIT, "the rate of spring %zu is %d, and the limit is ±%d", index,
                    spring->rate, KARST_LIQUID_FULL);
    }
    return check_boxes("spring", &spring->box, 1, 1, KARST_MAX_SPRING_SIZE);
}

static karst_result check_liquid_settings(const karst_sim_desc *desc) {
    if (desc->liquid_budget == 0 || desc->liquid_budget > KARST_MAX_LIQUID_BUDGET) {
        return FAIL(KARST_ERROR_LIMIT, "the budget for liquids must be from 1 to %d",
                    KARST_MAX_LIQUID_BUDGET);
    }
    if (desc->spring_count > KARST_MAX_SPRINGS || desc->reaction_count > KARST_MAX_REACTIONS) {
        return FAIL(KARST_ERROR_LIMIT, "there may be at most %d springs and %d reactions",
                    KARST_MAX_SPRINGS, KARST_MAX_REACTIONS);
    }
    REQUIRE(desc->springs || desc->spring_count == 0);
    REQUIRE(desc->reactions || desc->reaction_count == 0);
    for (size_t i = 0; i < desc->spring_count; i++) {
        TRY(check_spring(&desc->springs[i], i));
    }
    for (size_t i = 0; i < desc->reaction_count; i++) {
        TRY(check_name(desc->reactions[i].liquid, "reaction", i));
        TRY(check_name(desc->reactions[i].meets, "reaction", i));
        TRY(check_name(desc->reactions[i].becomes, "reaction", i));
    }
    return KARST_OK;
}

static karst_result check_desc(const karst_sim_desc *desc) {
    if (desc->budget == 0) {
        return FAIL(KARST_ERROR_ARGUMENT, "a tick's budget must be at least 1");
    }
    if (desc->cap == 0 || desc->cap > KARST_MAX_SUPPORT_CAP) {
        return FAIL(KARST_ERROR_LIMIT, "the cap must be from 1 to %d", KARST_MAX_SUPPORT_CAP);
    }
    if (desc->gravity == 0 || desc->gravity > MAX_FALL_SPEED) {
        return FAIL(KARST_ERROR_LIMIT, "gravity must be from 1 to %d", MAX_FALL_SPEED);
    }
    TRY(check_liquid_settings(desc));
    TRY(check_boxes("active", desc->active, desc->active_count, KARST_MAX_ACTIVE_BOXES, INT64_MAX));
    return check_boxes("anchor", desc->anchors, desc->anchor_count, KARST_MAX_ANCHORS,
                       KARST_MAX_ANCHOR_SIZE);
}

static uint8_t *put_name(uint8_t *out, const char *name) {
    return put_string(out, name, strlen(name));
}

static uint8_t *put_liquid_settings(uint8_t *out, const karst_sim_desc *desc) {
    out = put_varint(put_varint(out, desc->liquid_budget), desc->spring_count);
    for (size_t i = 0; i < desc->spring_count; i++) {
        const karst_spring *spring = &desc->springs[i];
        out = put_bytes(put_name(out, spring->liquid), &spring->box, sizeof spring->box);
        out = put_signed(out, spring->rate);
    }
    out = put_varint(out, desc->reaction_count);
    for (size_t i = 0; i < desc->reaction_count; i++) {
        const karst_reaction *row = &desc->reactions[i];
        out = put_name(put_name(put_name(out, row->liquid), row->meets), row->becomes);
    }
    return out;
}

static uint8_t *put_rain(uint8_t *out, const karst_rain *rain) {
    out = put_varint(out, rain->rate);
    if (rain->rate == 0) {
        return out;
    }
    out = put_varint(put_bytes(out, &rain->box, sizeof rain->box), rain->sky);
    return put_name(out, rain->sediment);
}

karst_result karst_settings_encode(karst_heap *heap, const karst_sim_desc *desc,
                                   karst_bytes *bytes) {
    TRY(check_desc(desc));
    karst_rain rain = {0};
    TRY(desc->rain ? karst_rain_read(desc->rain, &rain) : KARST_OK);
    size_t active = desc->active_count * sizeof(karst_box);
    size_t anchors = desc->anchor_count * sizeof(karst_box);
    size_t liquids =
        desc->spring_count * sizeof(karst_spring) + desc->reaction_count * sizeof(karst_reaction);
    uint8_t *out;
    TRY(bytes_extend(heap, bytes,
                     (size_t)9 * VARINT_MAX_BYTES + active + anchors + liquids + sizeof rain,
                     &out));
    out = put_varint(put_varint(put_varint(out, desc->budget), desc->cap), desc->gravity);
    out = put_varint(out, (desc->weighs ? WEIGHS : 0) | (desc->detaches ? DETACHES : 0));
    out = put_bytes(put_varint(out, desc->active_count), desc->active, active);
    out = put_bytes(put_varint(out, desc->anchor_count), desc->anchors, anchors);
    bytes_settle(bytes, put_rain(put_liquid_settings(out, desc), &rain));
    return KARST_OK;
}

karst_sim_desc karst_settings_describe(const karst_settings *settings) {
    return (karst_sim_desc){.size = sizeof(karst_sim_desc),
                            .budget = settings->budget,
                            .cap = settings->cap,
                            .gravity = settings->gravity,
                            .weighs = settings->weighs,
                            .detaches = settings->detaches,
                            .active = settings->active.items,
                            .active_count = settings->active.count,
                            .anchors = settings->anchors.items,
                            .anchor_count = settings->anchors.count,
                            .liquid_budget = settings->liquid_budget,
                            .springs = settings->springs.items,
                            .spring_count = settings->springs.count,
                            .reactions = settings->reactions.items,
                            .reaction_count = settings->reactions.count,
                            .rain = settings->rain.rate != 0 ? &settings->rain : NULL};
}

static karst_result take_boxes(karst_reader *reader, karst_heap *heap, uint32_t most,
                               karst_boxes *boxes) {
    size_t count = take_bounded(reader, most);
    TRY(ARRAY_RESERVE(heap, boxes, count));
    boxes->count = count;
    take_bytes(reader, boxes->items, count * sizeof(karst_box));
    return KARST_OK;
}

static karst_result take_liquid_settings(karst_reader *reader, karst_heap *heap,
                                         karst_settings *settings) {
    settings->liquid_budget = take_bounded(reader, UINT32_MAX);
    size_t count = take_bounded(reader, KARST_MAX_SPRINGS);
    TRY(ARRAY_RESERVE(heap, &settings->springs, count));
    for (settings->springs.count = 0; settings->springs.count < count;) {
        karst_spring *spring = &settings->springs.items[settings->springs.count++];
        *spring = (karst_spring){0};
        take_text(reader, spring->liquid, sizeof spring->liquid);
        take_bytes(reader, &spring->box, sizeof spring->box);
        spring->rate = (int32_t)take_signed(reader, KARST_LIQUID_FULL);
    }
    count = take_bounded(reader, KARST_MAX_REACTIONS);
    TRY(ARRAY_RESERVE(heap, &settings->reactions, count));
    for (settings->reactions.count = 0; settings->reactions.count < count;) {
        karst_reaction *row = &settings->reactions.items[settings->reactions.count++];
        *row = (karst_reaction){0};
        take_text(reader, row->liquid, sizeof row->liquid);
        take_text(reader, row->meets, sizeof row->meets);
        take_text(reader, row->becomes, sizeof row->becomes);
    }
    return KARST_OK;
}

static void take_rain(karst_reader *reader, karst_rain *rain) {
    *rain = (karst_rain){.size = sizeof *rain, .rate = take_bounded(reader, UINT32_MAX)};
    if (rain->rate != 0) {
        take_bytes(reader, &rain->box, sizeof rain->box);
        rain->sky = take_bounded(reader, UINT32_MAX);
        take_text(reader, rain->sediment, sizeof rain->sediment);
        reader_expect(reader, karst_rain_check(rain) == KARST_OK);
    }
}

karst_result karst_settings_decode(karst_reader *reader, karst_heap *heap,
                                   karst_settings *settings) {
    settings->budget = take_bounded(reader, UINT32_MAX);
    settings->cap = take_bounded(reader, UINT32_MAX);
    settings->gravity = take_bounded(reader, UINT32_MAX);
    uint32_t flags = take_bounded(reader, WEIGHS | DETACHES);
    settings->weighs = flags & WEIGHS;
    settings->detaches = flags & DETACHES;
    TRY(take_boxes(reader, heap, KARST_MAX_ACTIVE_BOXES, &settings->active));
    TRY(take_boxes(reader, heap, KARST_MAX_ANCHORS, &settings->anchors));
    TRY(take_liquid_settings(reader, heap, settings));
    take_rain(reader, &settings->rain);
    karst_sim_desc desc = karst_settings_describe(settings);
    reader_expect(reader, check_desc(&desc) == KARST_OK);
    return KARST_OK;
}

karst_result karst_focus_encode(karst_heap *heap, const karst_boxes *focus, karst_bytes *bytes) {
    size_t size = focus->count * sizeof(karst_box);
    uint8_t *out;
    TRY(bytes_extend(heap, bytes, VARINT_MAX_BYTES + size, &out));
    bytes_settle(bytes, put_bytes(put_varint(out, focus->count), focus->items, size));
    return KARST_OK;
}

karst_result karst_focus_decode(karst_reader *reader, karst_heap *heap, karst_boxes *focus) {
    TRY(take_boxes(reader, heap, MAX_FOCUS_BOXES, focus));
    reader_expect(reader, check_boxes("focus", focus->items, focus->count, MAX_FOCUS_BOXES,
                                      INT64_MAX) == KARST_OK);
    return KARST_OK;
}
