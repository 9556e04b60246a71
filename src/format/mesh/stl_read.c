// Reads STL, as text or binary. Many binary files start with "solid" too, so the length decides.
#include "format/mesh/reader.h"

#include <inttypes.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, FACET_BYTES = 50, FACET_WORDS = 8 };

static karst_result add_own_corner(mesh_reader *in, const read_vertex *vertex) {
    TRY(karst_reader_add_corner(in, (uint32_t)in->vertices.count));
    return karst_reader_add_vertex(in, vertex);
}

// Materialise's programs put a colour for the whole model in the title.
static read_colour colour_in_title(const uint8_t *title) {
    read_colour colour = {{0, 0, 0, 255}, false};
    for (size_t i = 0; i + strlen("COLOR=rgba") <= TITLE_BYTES && !colour.is_set; i++) {
        colour.is_set = memcmp(title + i, "COLOR=", 6) == 0;
        memcpy(colour.rgba, title + i + 6, 3);
    }
    return colour;
}

// A facet's spare bits hold five for each channel. Under such a title red is lowest, and a clear
// top bit says that they count. Elsewhere blue is lowest, and the top bit must be set.
static read_colour colour_of_facet(uint16_t bits, read_colour model) {
    if ((bits >> 15 != 0) == model.is_set) {
        return model;
    }
    read_colour colour = {{0, 0, 0, 255}, true};
    for (int i = 0; i < 3; i++) {
        colour.rgba[model.is_set ? i : 2 - i] = (uint8_t)(((bits >> 5 * i & 31) * 255 + 15) / 31);
    }
    return colour;
}

static karst_result read_binary(mesh_reader *in, uint32_t count) {
    read_colour model = colour_in_title(take_part(&in->bytes, HEADER_BYTES).next);
    for (uint32_t i = 0; i < count; i++) {
        float facet[4][3]; // The normal, and then the corners.
        uint16_t spare;
        take_bytes(&in->bytes, facet, sizeof facet);
        take_bytes(&in->bytes, &spare, sizeof spare);
        for (int k = 1; k < 4; k++) {
            const read_vertex vertex = {.position = {facet[k][0], facet[k][1], facet[k][2]}};
            TRY(add_own_corner(in, &vertex));
        }
        TRY(karst_reader_end_face(in, colour_of_facet(spare, model)));
    }
    return KARST_OK;
}

static karst_result expect(word found, const char *keyword) {
    if (found.size == 0) {
        return FAIL(KARST_ERROR_FORMAT, "the file is truncated: it ends before '%s'", keyword);
    }
    if (!word_is(found, keyword)) {
        return FAIL(KARST_ERROR_FORMAT, "found '%.*s' in place of '%s'", QUOTED(found), keyword);
    }
    return KARST_OK;
}

// The normal is passed over, since many programs write zeros or NaN there.
static karst_result read_facet(mesh_reader *in) {
    word found = take_any_word(&in->words);
    for (int i = 0; i < FACET_WORDS && !word_is(found, "vertex"); i++) {
        found = take_any_word(&in->words);
    }
    TRY(expect(found, "vertex"));
    for (; word_is(found, "vertex"); found = take_any_word(&in->words)) {
        read_vertex vertex = {0};
        for (int axis = 0; axis < 3; axis++) {
            TRY(karst_reader_number(take_word(&in->words), "a vertex", &vertex.position[axis]));
        }
        TRY(add_own_corner(in, &vertex));
    }
    TRY(expect(found, "endloop"));
    TRY(expect(take_any_word(&in->words), "endfacet"));
    return karst_reader_end_face(in, (read_colour){0});
}

// Starts after the first "solid".
static karst_result read_text(mesh_reader *in) {
    for (;;) {
        (void)skip_line(&in->words);
        word found = take_any_word(&in->words);
        for (; word_is(found, "facet"); found = take_any_word(&in->words)) {
            TRY(read_facet(in));
        }
        TRY(expect(word_is(found, "end") ? (word){"endsolid", 8} : found, "endsolid"));
        (void)skip_line(&in->words);
        found = take_any_word(&in->words);
        if (found.size == 0) {
            return KARST_OK;
        }
        TRY(expect(found, "solid"));
    }
}

karst_result karst_read_stl(mesh_reader *in) {
    size_t size = in->bytes.left;
    uint32_t count = 0;
    if (size >= HEADER_BYTES) {
        memcpy(&count, in->bytes.next + TITLE_BYTES, sizeof count);
    }
    uint64_t expected = HEADER_BYTES + (uint64_t)FACET_BYTES * count;
    if (size >= expected && size - expected < FACET_BYTES) {
        return read_binary(in, count);
    }
    karst_result decoded = karst_reader_decode(in, size);
    if (decoded == KARST_ERROR_MEMORY) {
        return decoded;
    }
    if (decoded == KARST_OK && word_is(take_any_word(&in->words), "solid")) {
        return read_text(in);
    }
    in->has_named_file = false;
    in->words.line = 0;
    if (size < HEADER_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "the file is truncated, or is not STL");
    }
    return FAIL(KARST_ERROR_FORMAT,
                "the file is %s, or is not STL: it has %zu bytes, and the %u triangles of its "
                "header take %" PRIu64,
                size < expected ? "truncated" : "too long", size, count, expected);
}
