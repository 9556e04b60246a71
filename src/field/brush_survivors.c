// The brushes that survive in a region: as a list, and as a plain field.
#include "base/floats.h"
#include "field/sieve.h"
#include "field/terms.h"

// The tape's round_union(), in a form that a field can prune: once either value passes the blend,
// the fillet is lifted out of reach. Its gate is steep enough to be open only within rounding.
static karst_term join(graph *g, karst_term a, karst_term b, float blend) {
    karst_term sharp = binary(g, FIELD_MIN, a, b);
    if (blend == 0) {
        return sharp;
    }
    karst_term radius = number(g, blend);
    karst_term within[3] = {minus(g, radius, a), minus(g, radius, b)};
    karst_term fillet = minus(g, radius, length(g, within));
    karst_term gate = scaled(g, binary(g, FIELD_MIN, within[0], within[1]), -1e9);
    return binary(g, FIELD_MIN, sharp, binary(g, FIELD_MAX, fillet, gate));
}

static uint32_t material_of(graph *g, const karst_brush_tape *tape, uint32_t number) {
    return karst_field_paint(g, (karst_term){0}, NULL, tape->materials[number - 1].text).material;
}

static karst_term apply(graph *g, const karst_brush_tape *tape, const karst_stroke *stroke,
                        karst_term before) {
    karst_term included = karst_field_include(g, stroke->shape);
    karst_term shape = {.value = included.value};
    karst_term value = {.value = before.value};
    if (stroke->mode == KARST_BRUSH_SUBTRACT) {
        value = scaled(g, join(g, scaled(g, value, -1), shape, stroke->blend), -1);
        return (karst_term){value.value, before.material};
    }
    uint32_t colour = stroke->numbers ? included.material : material_of(g, tape, stroke->material);
    if (stroke->mode == KARST_BRUSH_SPRAY) {
        karst_term shallowness = plus(g, value, number(g, stroke->depth));
        colour = karst_graph_select(g, shallowness.value, before.material, colour);
        return (karst_term){value.value,
                            karst_graph_select(g, shape.value, colour, before.material)};
    }
    uint32_t outside = karst_graph_select(g, value.value, before.material, colour);
    return (karst_term){join(g, value, shape, stroke->blend).value,
                        karst_graph_select(g, shape.value, colour, outside)};
}

static karst_result compile(const karst_sieve *sieve, karst_shortlist list, karst_field **field) {
    const karst_brush_tape *tape = sieve->tape;
    graph *g;
    TRY(karst_field_builder_create(&tape->heap.allocator, &g));
    for (uint32_t material = 1; material <= tape->material_count; material++) {
        material_of(g, tape, material); // So that they keep their numbers.
    }
    karst_term whole = karst_field_include(g, tape->base);
    whole.material = whole.material == NO_MATERIAL ? material_of(g, tape, 1) : whole.material;
    for (size_t i = 0; i < list.count && g->failure.result == KARST_OK; i++) {
        whole = apply(g, tape, &tape->strokes.items[survivor_at(sieve, list, i)->number], whole);
    }
    karst_result result = karst_field_compile(g, whole, field);
    karst_field_builder_destroy(g);
    if (result == KARST_ERROR_LIMIT) {
        return FAIL(result, "%zu brushes are too many for one field, so take a smaller region: %s",
                    list.count, karst_last_error());
    }
    return result;
}

typedef struct survey {
    karst_sieve sieve;
    const karst_field_region *region;
    karst_field **field; // NULL for the list alone.
    karst_shortlist list;
    karst_result result;
} survey;

static void run_survey(void *context) {
    survey *self = context;
    self->result = karst_sieve_survey(&self->sieve, self->region, &self->list);
    if (self->result == KARST_OK && self->field) {
        self->result = compile(&self->sieve, self->list, self->field);
    }
}

karst_result karst_brush_tape_survivors(const karst_brush_tape *tape,
                                        const karst_field_region *region, float band,
                                        uint32_t *brushes, size_t capacity, size_t *count) {
    REQUIRE(count);
    *count = 0;
    REQUIRE(tape);
    TRY(karst_field_region_check(region));
    survey self = {.region = region};
    TRY(karst_sieve_init(&self.sieve, tape, band, true));
    karst_with_standard_floats(run_survey, &self);
    *count = self.result == KARST_OK ? self.list.count : 0;
    for (size_t i = 0; brushes && i < MIN(*count, capacity); i++) {
        brushes[i] = survivor_at(&self.sieve, self.list, i)->number;
    }
    karst_sieve_release(&self.sieve);
    return self.result;
}

karst_result karst_brush_tape_to_field(const karst_brush_tape *tape,
                                       const karst_field_region *region, float band,
                                       karst_field **field) {
    REQUIRE(field);
    *field = NULL;
    REQUIRE(tape);
    TRY(region ? karst_field_region_check(region) : KARST_OK);
    survey self = {.region = region, .field = field};
    TRY(karst_sieve_init(&self.sieve, tape, region ? band : 1, true));
    karst_with_standard_floats(run_survey, &self);
    karst_sieve_release(&self.sieve);
    return self.result;
}
