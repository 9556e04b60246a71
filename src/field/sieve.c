// Pruning a brush tape: which strokes can matter in a region.
#include "field/sieve.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

karst_result karst_sieve_init(karst_sieve *sieve, const karst_brush_tape *tape, float band,
                              bool keeps_materials) {
    *sieve = (karst_sieve){.tape = tape, .band = MIN(band, (float)KARST_FIELD_FAR)};
    sieve->keeps_materials = keeps_materials && tape->material_count > 1;
    return band > 0
               ? KARST_OK
               : FAIL(KARST_ERROR_ARGUMENT, "the band is %g, and must be above 0", (double)band);
}

void karst_sieve_release(karst_sieve *sieve) {
    ARRAY_RELEASE(brush_tape_heap(sieve->tape), &sieve->stack);
}

// Gathering ---------------------------------------------------------------------------------------

typedef struct gathering {
    karst_sieve *sieve;
    const karst_field_region *region;
    float widest; // Of the strokes that were taken.
} gathering;

static bool is_out_of_range(const karst_sieve *sieve, const karst_stroke *stroke,
                            const karst_field_region *region) {
    return regions_are_apart(&stroke->extent, region, stroke_range(stroke, sieve->width));
}

static karst_result take_if_near(void *context, uint32_t number) {
    gathering *self = context;
    karst_sieve *sieve = self->sieve;
    const karst_stroke *stroke = &sieve->tape->strokes.items[number];
    if (number >= sieve->tape->cursor ||
        (self->region && is_out_of_range(sieve, stroke, self->region))) {
        return KARST_OK;
    }
    TRY(ARRAY_APPEND(brush_tape_heap(sieve->tape), &sieve->stack,
                     (karst_survivor){.number = number}));
    self->widest = MAX(self->widest, stroke_width(stroke));
    return KARST_OK;
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = ((const karst_survivor *)a)->number;
    uint32_t second = ((const karst_survivor *)b)->number;
    return COMPARE(first, second);
}

karst_result karst_sieve_gather(karst_sieve *sieve, const karst_field_region *region,
                                karst_shortlist *list) {
    gathering self = {sieve, region, sieve->band};
    sieve->stack.count = 0;
    for (uint32_t number = 0; !region && number < sieve->tape->cursor; number++) {
        TRY(take_if_near(&self, number));
    }
    sieve->width = self.widest;
    // A wide blend reads further, and so can bring in more strokes. Doubling bounds the rounds.
    for (bool is_whole = !region; !is_whole;) {
        karst_field_region around = region_grow(*region, past_rounding(sieve->width));
        sieve->stack.count = 0;
        TRY(karst_stroke_index_find(&sieve->tape->index, &around, take_if_near, &self));
        is_whole = self.widest <= sieve->width;
        sieve->width = is_whole ? self.widest : MAX(self.widest, 2 * sieve->width);
    }
    if (sieve->stack.count > 1) {
        qsort(sieve->stack.items, sieve->stack.count, sizeof *sieve->stack.items, compare_numbers);
    }
    *list = (karst_shortlist){0, sieve->stack.count};
    return KARST_OK;
}

// Sifting -----------------------------------------------------------------------------------------

// The values as a stroke sees them, for which it is a union; and back again.
static karst_interval from_side(const karst_stroke *stroke, karst_interval values) {
    return stroke->mode == KARST_BRUSH_SUBTRACT ? (karst_interval){-values.high, -values.low}
                                                : values;
}

static karst_interval bound_union(karst_interval a, karst_interval b, float blend) {
    karst_interval least = {MIN(a.low, b.low), MIN(a.high, b.high)};
    if (blend > 0) {
        // The blend rises with both values, but for its rounding.
        least.low = round_union(a.low, b.low, blend) - 1e-6F * (fabsf(least.low) + blend);
    }
    return least;
}

// Whether a union leaves every value up to `highest` as it is.
static bool loses_below(const karst_stroke *stroke, karst_interval shape, float highest) {
    return shape.low > highest && (stroke->blend == 0 || shape.low >= stroke->blend);
}

static bool may_colour(const karst_stroke *stroke, const karst_survivor *survivor) {
    if (stroke->mode == KARST_BRUSH_SUBTRACT || survivor->shape.low > 0) {
        return false;
    }
    return stroke->mode == KARST_BRUSH_ADD || survivor->before.low <= 0;
}

// Bounds each stroke and the value before it, and keeps those that change anything at all.
static size_t sift_forwards(const karst_sieve *sieve, const karst_field_region *region,
                            karst_interval value, karst_shortlist list, karst_survivor *kept) {
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        karst_survivor next = {.number = survivor_at(sieve, list, i)->number, .before = value};
        const karst_stroke *stroke = &sieve->tape->strokes.items[next.number];
        if (is_out_of_range(sieve, stroke, region)) {
            continue;
        }
        karst_field_range range =
            karst_field_tape_bound(karst_field_tape_of(stroke->shape), region);
        next.shape = (karst_interval){(float)range.low, (float)range.high};
        karst_interval seen = from_side(stroke, value);
        bool moves =
            stroke->mode != KARST_BRUSH_SPRAY && !loses_below(stroke, next.shape, seen.high);
        if (moves) {
            value = from_side(stroke, bound_union(seen, next.shape, stroke->blend));
        }
        if (moves || (sieve->keeps_materials && may_colour(stroke, &next))) {
            kept[count++] = next;
        }
    }
    return count;
}

// What the strokes from some place on need of those before. While materials matter, so does the
// sign of every value: the window holds 0.
typedef struct needs {
    karst_interval window;
    bool materials;
    bool nothing;
} needs;

static bool keep_spray(const karst_stroke *stroke, karst_survivor *survivor, needs *later) {
    survivor->is_constant = survivor->shape.high <= 0 && !stroke->numbers;
    if (later->materials) {
        later->window.low = MIN(later->window.low, -stroke->depth);
    }
    return later->materials;
}

static bool keep_union(const karst_stroke *stroke, karst_survivor *survivor, needs *later) {
    karst_interval window = from_side(stroke, later->window);
    karst_interval shape = survivor->shape;
    bool colours = later->materials && may_colour(stroke, survivor);
    bool is_buried = from_side(stroke, survivor->before).high < window.low;
    if (!colours && (is_buried || loses_below(stroke, shape, window.high))) {
        return false;
    }
    later->nothing = shape.high < window.low;
    survivor->is_constant = later->nothing && !stroke->numbers;
    // What is all inside the shape ends as air, or with the stroke's material.
    later->materials &= shape.high >= 0;
    window.high = MIN(window.high, shape.high);
    if (stroke->blend > 0) {
        window.high = MAX(window.high, stroke->blend);
    }
    later->window = from_side(stroke, window);
    return true;
}

// Moves the strokes that are needed to the end of `survivors`, and returns where they start.
static size_t sift_backwards(const karst_sieve *sieve, karst_survivor *survivors, size_t count) {
    needs later = {{-sieve->band, sieve->band}, sieve->keeps_materials, false};
    size_t first = count;
    for (size_t i = count; i > 0 && !later.nothing; i--) {
        karst_survivor next = survivors[i - 1];
        const karst_stroke *stroke = &sieve->tape->strokes.items[next.number];
        if ((stroke->mode == KARST_BRUSH_SPRAY ? keep_spray : keep_union)(stroke, &next, &later)) {
            survivors[--first] = next;
        }
    }
    return first;
}

karst_result karst_sieve_sift(karst_sieve *sieve, const karst_field_region *region,
                              karst_interval base, karst_shortlist *list) {
    size_t end = sieve->stack.count = list->first + list->count;
    TRY(ARRAY_RESERVE(brush_tape_heap(sieve->tape), &sieve->stack, end + list->count));
    karst_survivor *kept = sieve->stack.items + end;
    size_t count = sift_forwards(sieve, region, base, *list, kept);
    size_t first = sift_backwards(sieve, kept, count);
    *list = (karst_shortlist){end + first, count - first};
    return KARST_OK;
}

// Surveying ---------------------------------------------------------------------------------------

enum { SURVEY_HALVINGS = 9 };

// The gathered strokes start the stack. Each that survives in a last part is marked there.
static karst_result mark_survivors(karst_sieve *sieve, karst_field_region region, int halvings,
                                   karst_shortlist list, size_t gathered, bool *marks) {
    karst_field_range base =
        karst_field_tape_bound(karst_field_tape_of(sieve->tape->base), &region);
    TRY(karst_sieve_sift(sieve, &region, (karst_interval){(float)base.low, (float)base.high},
                         &list));
    for (size_t i = 0; halvings == 0 && i < list.count; i++) {
        const karst_survivor *found = bsearch(survivor_at(sieve, list, i), sieve->stack.items,
                                              gathered, sizeof *found, compare_numbers);
        marks[found - sieve->stack.items] = true;
    }
    if (halvings == 0 || list.count == 0) {
        return KARST_OK;
    }
    int axis = region_longest_axis(&region);
    karst_field_region upper = region;
    region.max[axis] = upper.min[axis] = (region.min[axis] + region.max[axis]) / 2;
    TRY(mark_survivors(sieve, region, halvings - 1, list, gathered, marks));
    return mark_survivors(sieve, upper, halvings - 1, list, gathered, marks);
}

karst_result karst_sieve_survey(karst_sieve *sieve, const karst_field_region *region,
                                karst_shortlist *list) {
    TRY(karst_sieve_gather(sieve, region, list));
    size_t gathered = list->count;
    if (!region || gathered == 0) {
        return KARST_OK;
    }
    bool *marks = karst_allocate_zeroed(brush_tape_heap(sieve->tape), gathered * sizeof *marks);
    if (!marks) {
        return FAIL_MEMORY();
    }
    karst_result result = mark_survivors(sieve, *region, SURVEY_HALVINGS, *list, gathered, marks);
    list->count = 0;
    for (size_t i = 0; i < gathered; i++) {
        sieve->stack.items[list->count] = sieve->stack.items[i];
        list->count += marks[i];
    }
    karst_release(brush_tape_heap(sieve->tape), marks, gathered * sizeof *marks);
    return result;
}
