// Reads the data of a PLY file, as text or in either byte order.
#include "format/mesh/colour.h"
#include "format/mesh/ply_header.h"

typedef struct ply_reader {
    mesh_reader *in;
    ply_header header;
    bool starts_line; // The next value is an element's first.
} ply_reader;

static karst_result fail_truncated(void) {
    return FAIL(KARST_ERROR_FORMAT, "the file is truncated: it has less than its header counts");
}

static double decode(const ply_type *type, uint64_t bits) {
    if (type->is_real && type->size == sizeof(float)) {
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type->is_real) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    return type->is_signed ? (double)(int64_t)bits : (double)bits;
}

// A value that is not `needed` may be any word, such as "nan".
static karst_result read_value(ply_reader *ply, const ply_type *type, bool needed, double *value) {
    mesh_reader *in = ply->in;
    *value = 0;
    if (ply->header.encoding == PLY_TEXT) {
        word found = ply->starts_line ? take_any_word(&in->words) : take_word(&in->words);
        if (found.size == 0 && ply->starts_line) {
            return fail_truncated();
        }
        ply->starts_line = false;
        return needed || found.size == 0 ? karst_reader_number(found, "the line", value) : KARST_OK;
    }
    karst_reader part = take_part(&in->bytes, type->size);
    if (part.failed) {
        return fail_truncated();
    }
    bool is_big = ply->header.encoding == PLY_BIG_ENDIAN;
    bool is_negative = type->is_signed && part.next[is_big ? 0 : type->size - 1] >= 0x80;
    uint64_t bits = is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < type->size; i++) {
        bits = bits << 8 | part.next[is_big ? i : type->size - 1 - i];
    }
    *value = decode(type, bits);
    return KARST_OK;
}

static bool is_whole_below(double value, double limit) {
    return value >= 0 && value < limit && value == (uint32_t)value;
}

static karst_result read_list(ply_reader *ply, const ply_property *property, ply_kind kind) {
    double count;
    TRY(read_value(ply, property->count_type, true, &count));
    if (!is_whole_below(count, INT32_MAX)) {
        return FAIL(KARST_ERROR_FORMAT, "a list's length is not a count");
    }
    uint32_t strip[3] = {0};
    size_t strip_length = 0;
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        double index;
        TRY(read_value(ply, property->type, property->role == PLY_CORNERS, &index));
        if (property->role != PLY_CORNERS || (kind == PLY_STRIPS && index == -1)) {
            strip_length = 0;
        } else if (!is_whole_below(index, ply->header.vertex_count)) {
            return FAIL(KARST_ERROR_FORMAT, "a face uses vertex %.0f, and there are only %u", index,
                        ply->header.vertex_count);
        } else if (kind == PLY_FACES) {
            TRY(karst_reader_add_corner(ply->in, (uint32_t)index));
        } else {
            memmove(strip, strip + 1, 2 * sizeof *strip);
            strip[2] = (uint32_t)index;
            TRY(karst_reader_add_from_strip(ply->in, strip, ++strip_length, (read_colour){0}));
        }
    }
    return KARST_OK;
}

static karst_result read_item(ply_reader *ply, const ply_element *element) {
    read_vertex item = {.colour = {{0, 0, 0, 255}, (element->roles >> PLY_RED & 7) == 7}};
    ply->starts_line = true;
    for (size_t i = element->first; i < element->end; i++) {
        const ply_property *property = &ply->header.properties[i];
        double value;
        if (property->count_type) {
            TRY(read_list(ply, property, element->kind));
            continue;
        }
        TRY(read_value(ply, property->type, property->role != PLY_NO_ROLE, &value));
        if (property->role <= PLY_Z) {
            item.position[property->role] = value;
        } else if (property->role <= PLY_ALPHA) {
            item.colour.rgba[property->role - PLY_RED] = colour_byte(value / property->type->full);
        }
    }
    if (ply->header.encoding == PLY_TEXT && take_word(&ply->in->words).size > 0) {
        return FAIL(KARST_ERROR_FORMAT, "the line has more numbers than the header gives it");
    }
    if (element->kind == PLY_VERTICES) {
        return karst_reader_add_vertex(ply->in, &item);
    }
    return element->kind == PLY_FACES ? karst_reader_end_face(ply->in, item.colour) : KARST_OK;
}

// Padding and line ends do not count.
static bool has_more_data(ply_reader *ply) {
    if (ply->header.encoding == PLY_TEXT) {
        return take_any_word(&ply->in->words).size > 0;
    }
    bool found = false;
    while (ply->in->bytes.left > 0 && !found) {
        found = !strchr(" \r\n", take_byte(&ply->in->bytes));
    }
    return found;
}

karst_result karst_read_ply(mesh_reader *in) {
    ply_reader ply = {.in = in};
    TRY(karst_read_ply_header(in, &ply.header));
    for (size_t i = 0; i < ply.header.element_count; i++) {
        const ply_element *element = &ply.header.elements[i];
        for (uint32_t item = 0; item < element->count && element->first < element->end; item++) {
            TRY(read_item(&ply, element));
        }
    }
    if (has_more_data(&ply)) {
        return FAIL(KARST_ERROR_FORMAT, "the file has more than its header counts");
    }
    return KARST_OK;
}
