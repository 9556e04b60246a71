// A brush tape's history: its strokes, its cursor, its materials, and what a change makes dirty.
#include "field/brush_tape.h"

#include "base/error.h"
#include "base/floats.h"
#include "base/options.h"

#include <string.h>

static const karst_brush default_brush = {.radius = 1, .half_sizes = {1, 1, 1}, .depth = 2};

void karst_brush_init(karst_brush *brush, size_t size) {
    karst_options_write(brush, size, &default_brush, sizeof default_brush);
}

// Materials ---------------------------------------------------------------------------------------

enum { MATERIAL_NUMBERS = KARST_MAX_FIELD_MATERIALS + 1 };

static karst_result number_material(karst_brush_tape *tape, const char *text, uint16_t *number) {
    karst_field_name name;
    TRY(karst_field_name_read(text, &name));
    for (*number = 1; *number <= tape->material_count; ++*number) {
        if (strcmp(tape->materials[*number - 1].text, name.text) == 0) {
            return KARST_OK;
        }
    }
    if (tape->material_count == KARST_MAX_FIELD_MATERIALS) {
        return FAIL(KARST_ERROR_LIMIT, "there is no room for \"%s\": a tape holds %d materials",
                    text, KARST_MAX_FIELD_MATERIALS);
    }
    tape->materials[tape->material_count++] = name;
    return KARST_OK;
}

// `numbers` may be NULL.
static karst_result number_materials_of(karst_brush_tape *tape, const karst_field *field,
                                        uint8_t *numbers) {
    for (uint32_t own = 1; karst_field_material_name(field, own); own++) {
        uint16_t number;
        TRY(number_material(tape, karst_field_material_name(field, own), &number));
        if (numbers) {
            numbers[own] = (uint8_t)number;
        }
    }
    return KARST_OK;
}

static karst_result colour_stroke(karst_brush_tape *tape, const char *name, karst_stroke *stroke) {
    if (stroke->mode == KARST_BRUSH_SUBTRACT) {
        return KARST_OK;
    }
    if (name || !karst_field_material_name(stroke->shape, 2)) {
        return number_material(tape, name ? name : "rock", &stroke->material);
    }
    stroke->numbers = karst_allocate_zeroed(&tape->heap, MATERIAL_NUMBERS);
    return stroke->numbers ? number_materials_of(tape, stroke->shape, stroke->numbers)
                           : FAIL_MEMORY();
}

const char *karst_brush_tape_material_name(const karst_brush_tape *tape, uint32_t number) {
    return number >= 1 && number <= tape->material_count ? tape->materials[number - 1].text : NULL;
}

// Making and ending -------------------------------------------------------------------------------

static karst_result make_air(const karst_allocator *allocator, karst_field **air) {
    karst_field_builder *builder;
    TRY(karst_field_builder_create(allocator, &builder));
    karst_result result =
        karst_field_compile(builder, karst_field_number(builder, KARST_FIELD_FAR), air);
    karst_field_builder_destroy(builder);
    return result;
}

static karst_result set_up(karst_brush_tape *tape, const karst_field *base) {
    tape->moved = tape->touched = region_nowhere();
    tape->kernels = &karst_strokes_reference;
#ifdef KARST_X86_64
    tape->kernels = karst_simd_detect() >= SIMD_AVX2 ? &karst_strokes_avx2 : tape->kernels;
#endif
    if (base) {
        tape->base = karst_field_retain(base);
    } else {
        TRY(make_air(&tape->heap.allocator, &tape->base));
    }
    return number_materials_of(tape, tape->base, NULL);
}

karst_result karst_brush_tape_create(const karst_field *base, const karst_allocator *allocator,
                                     karst_brush_tape **tape) {
    REQUIRE(tape);
    *tape = NULL;
    void *made;
    TRY(karst_heap_create_owner(allocator, sizeof **tape, &made));
    karst_result result = set_up(made, base);
    if (result != KARST_OK) {
        karst_brush_tape_destroy(made);
        return result;
    }
    *tape = made;
    return KARST_OK;
}

static void release_stroke(karst_brush_tape *tape, karst_stroke *stroke) {
    karst_field_release(stroke->shape);
    karst_release(&tape->heap, stroke->numbers, MATERIAL_NUMBERS);
}

static void keep_strokes(karst_brush_tape *tape, size_t count) {
    while (tape->strokes.count > count) {
        release_stroke(tape, &tape->strokes.items[--tape->strokes.count]);
        karst_stroke_index_remove_latest(&tape->index);
    }
}

void karst_brush_tape_destroy(karst_brush_tape *tape) {
    if (!tape) {
        return;
    }
    keep_strokes(tape, 0);
    ARRAY_RELEASE(&tape->heap, &tape->strokes);
    karst_stroke_index_release(&tape->index, &tape->heap);
    karst_field_release(tape->stamp.field);
    karst_field_release(tape->base);
    karst_heap_destroy_owner(tape, sizeof *tape);
}

// Changes -----------------------------------------------------------------------------------------

// A spray moves no surface, so only its bounds can tell of it.
static void note_change(karst_brush_tape *tape, const karst_stroke *stroke) {
    tape->touched = region_union(tape->touched, stroke_reach(stroke, 0));
    if (stroke->mode != KARST_BRUSH_SPRAY) {
        tape->moved = region_union(tape->moved, stroke->extent);
    }
}

typedef struct pushing {
    karst_brush_tape *tape;
    karst_brush brush;
    karst_stroke stroke;
    karst_result result;
} pushing;

// Does all that can fail.
static karst_result prepare_push(karst_brush_tape *tape, const karst_brush *brush,
                                 karst_stroke *stroke) {
    if (tape->cursor == KARST_MAX_BRUSHES) {
        return FAIL(KARST_ERROR_LIMIT, "the tape is full: it holds %d brushes", KARST_MAX_BRUSHES);
    }
    TRY(karst_stroke_make(brush, &tape->heap.allocator, &tape->stamp, stroke));
    TRY(colour_stroke(tape, brush->material, stroke));
    TRY(ARRAY_RESERVE(&tape->heap, &tape->strokes, (size_t)tape->cursor + 1));
    return karst_stroke_index_reserve(&tape->index, &tape->heap);
}

static void push(void *context) {
    pushing *self = context;
    karst_brush_tape *tape = self->tape;
    uint32_t materials_before = tape->material_count;
    self->result = prepare_push(tape, &self->brush, &self->stroke);
    if (self->result != KARST_OK) {
        release_stroke(tape, &self->stroke);
        tape->material_count = materials_before;
        return;
    }
    keep_strokes(tape, tape->cursor++);
    tape->strokes.items[tape->strokes.count++] = self->stroke;
    karst_field_region reach = stroke_reach(&self->stroke, 0);
    karst_stroke_index_add(&tape->index, &reach);
    note_change(tape, &self->stroke);
}

karst_result karst_brush_tape_push(karst_brush_tape *tape, const karst_brush *brush) {
    REQUIRE(tape);
    pushing self = {.tape = tape, .brush = default_brush};
    TRY(karst_options_read(&self.brush, sizeof self.brush, brush, "karst_brush"));
    karst_with_standard_floats(push, &self);
    return self.result;
}

uint32_t karst_brush_tape_cursor(const karst_brush_tape *tape) {
    return tape->cursor;
}

uint32_t karst_brush_tape_length(const karst_brush_tape *tape) {
    return (uint32_t)tape->strokes.count;
}

karst_result karst_brush_tape_seek(karst_brush_tape *tape, uint32_t cursor) {
    REQUIRE(tape);
    if (cursor > tape->strokes.count) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is nothing more to %s: the tape has %zu brushes",
                    cursor > INT32_MAX ? "undo" : "redo", tape->strokes.count);
    }
    for (uint32_t i = MIN(cursor, tape->cursor); i < MAX(cursor, tape->cursor); i++) {
        note_change(tape, &tape->strokes.items[i]);
    }
    tape->cursor = cursor;
    return KARST_OK;
}

bool karst_brush_tape_take_dirty(karst_brush_tape *tape, float band, karst_field_region *dirty) {
    *dirty = tape->touched;
    if (!region_is_empty(&tape->moved)) {
        *dirty = region_union(*dirty, region_grow(tape->moved, past_rounding(band)));
    }
    tape->moved = tape->touched = region_nowhere();
    return !region_is_empty(dirty);
}

// Questions ---------------------------------------------------------------------------------------

karst_result karst_brush_tape_extent(const karst_brush_tape *tape, uint32_t brush,
                                     karst_field_region *extent) {
    REQUIRE(tape);
    REQUIRE(extent);
    if (brush >= tape->strokes.count) {
        return FAIL(KARST_ERROR_ARGUMENT, "there is no brush %u: the tape has %zu", brush,
                    tape->strokes.count);
    }
    *extent = tape->strokes.items[brush].extent;
    return KARST_OK;
}

// Whether two strokes in a row give the same values within ±width in either order.
static bool can_pass(const karst_stroke *a, const karst_stroke *b, float width) {
    if (a->mode == b->mode && a->blend == 0 && b->blend == 0 && a->material == b->material &&
        !a->numbers && !b->numbers) {
        return true;
    }
    return regions_are_apart(&a->extent, &b->extent,
                             stroke_range(a, width) + stroke_range(b, width));
}

bool karst_brush_tape_commute(const karst_brush_tape *tape, uint32_t a, uint32_t b, float band) {
    uint32_t first = MIN(a, b);
    uint32_t last = MAX(a, b);
    const karst_stroke *strokes = tape->strokes.items;
    if (last >= tape->strokes.count || !(band > 0) ||
        (first < tape->cursor && last >= tape->cursor)) {
        return false;
    }
    // Later strokes read as far as their blends and depths.
    float width = band;
    for (size_t i = first; i < tape->strokes.count; i++) {
        width = MAX(width, stroke_width(&strokes[i]));
    }
    for (uint32_t i = first + 1; i <= last; i++) {
        if (!can_pass(&strokes[first], &strokes[i], width) ||
            (i < last && !can_pass(&strokes[i], &strokes[last], width))) {
            return false;
        }
    }
    return true;
}
