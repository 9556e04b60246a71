// Reads the header of a PLY file.
#include "format/mesh/ply_header.h"

static const ply_type types[] = {
    {{"char", "int8"}, 1, true, false, 127},   {{"uchar", "uint8"}, 1, false, false, 255},
    {{"short", "int16"}, 2, true, false, 255}, {{"ushort", "uint16"}, 2, false, false, 65535},
    {{"int", "int32"}, 4, true, false, 255},   {{"uint", "uint32"}, 4, false, false, 255},
    {{"long", "int64"}, 8, true, false, 255},  {{"ulong", "uint64"}, 8, false, false, 255},
    {{"float", "float32"}, 4, true, true, 1},  {{"double", "float64"}, 8, true, true, 1},
};

static const char *const role_names[PLY_NO_ROLE][3] = {
    {"x", "x", "x"},
    {"y", "y", "y"},
    {"z", "z", "z"},
    {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    {"alpha", "alpha", "diffuse_alpha"},
    {"vertex_indices", "vertex_index", "vertex_indexes"},
};

// The place of a word among `count` keywords, or else `count`.
static size_t find_word(word found, const char *const *keywords, size_t count) {
    size_t place = 0;
    while (place < count && !word_is(found, keywords[place])) {
        place++;
    }
    return place;
}

static karst_result find_type(word name, const ply_type **type) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (find_word(name, types[i].names, 2) < 2) {
            *type = &types[i];
            return KARST_OK;
        }
    }
    return FAIL(KARST_ERROR_FORMAT, "'%.*s' is not a type of PLY", QUOTED(name));
}

static karst_result read_property(word_reader *words, ply_header *header) {
    if (header->element_count == 0 || header->property_count == PLY_MAX_PROPERTIES) {
        return FAIL(KARST_ERROR_FORMAT, "a property has no element, or is past the limit of %d",
                    PLY_MAX_PROPERTIES);
    }
    ply_property property = {.role = PLY_X};
    word type = take_word(words);
    if (word_is(type, "list")) {
        TRY(find_type(take_word(words), &property.count_type));
        type = take_word(words);
    }
    TRY(find_type(type, &property.type));
    word name = take_word(words);
    while (property.role < PLY_NO_ROLE && find_word(name, role_names[property.role], 3) == 3) {
        property.role++;
    }
    ply_element *element = &header->elements[header->element_count - 1];
    bool has_corners = element->kind == PLY_FACES || element->kind == PLY_STRIPS;
    if (property.count_type ? property.role != PLY_CORNERS || !has_corners
                            : property.role == PLY_CORNERS) {
        property.role = PLY_NO_ROLE;
    }
    element->roles |= 1U << property.role;
    header->properties[header->property_count++] = property;
    element->end = header->property_count;
    return KARST_OK;
}

static karst_result read_element(word_reader *words, ply_header *header) {
    static const char *const kinds[PLY_OTHERS] = {"vertex", "face", "tristrips"};
    ply_kind kind = (ply_kind)find_word(take_word(words), kinds, PLY_OTHERS);
    word number = take_word(words);
    double count;
    TRY(karst_reader_number(number, "an element", &count));
    if (count < 0 || count > INT32_MAX || count != (uint32_t)count) {
        return FAIL(KARST_ERROR_FORMAT, "'%.*s' is not a count from 0 to %d", QUOTED(number),
                    INT32_MAX);
    }
    if (header->element_count == PLY_MAX_ELEMENTS) {
        return FAIL(KARST_ERROR_LIMIT, "the file is past the limit of %d kinds of element",
                    PLY_MAX_ELEMENTS);
    }
    header->elements[header->element_count++] =
        (ply_element){kind, (uint32_t)count, header->property_count, header->property_count, 0};
    if (kind == PLY_VERTICES) {
        header->vertex_count = (uint32_t)count;
    }
    return KARST_OK;
}

static karst_result check_roles(const ply_header *header) {
    const uint32_t position = 1U << PLY_X | 1U << PLY_Y | 1U << PLY_Z;
    for (size_t i = 0; i < header->element_count; i++) {
        const ply_element *element = &header->elements[i];
        uint32_t needed = element->kind == PLY_VERTICES ? position : 1U << PLY_CORNERS;
        if (element->kind != PLY_OTHERS && element->count > 0 && (needed & ~element->roles) != 0) {
            return FAIL(KARST_ERROR_FORMAT, "the header gives %s",
                        needed == position ? "a vertex no x, y and z"
                                           : "a face no list of vertex_indices");
        }
    }
    return KARST_OK;
}

// Lines of any other kind are comments, with or without the word.
static karst_result read_lines(word_reader *words, ply_header *header) {
    static const char *const encodings[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    *header = (ply_header){.encoding = PLY_TEXT};
    if (!word_is(take_any_word(words), "ply")) {
        return FAIL(KARST_ERROR_FORMAT, "this is not a PLY file, which starts with 'ply'");
    }
    while (skip_line(words)) {
        word keyword = take_word(words);
        if (word_is(keyword, "end_header")) {
            return check_roles(header);
        }
        if (word_is(keyword, "element")) {
            TRY(read_element(words, header));
        } else if (word_is(keyword, "property")) {
            TRY(read_property(words, header));
        } else if (word_is(keyword, "format")) {
            word name = take_word(words);
            header->encoding = (ply_encoding)find_word(name, encodings, COUNT_OF(encodings));
            if (header->encoding > PLY_BIG_ENDIAN) {
                return FAIL(KARST_ERROR_FORMAT, "'%.*s' is not a format of PLY", QUOTED(name));
            }
        }
    }
    return FAIL(KARST_ERROR_FORMAT, "the file is truncated: it ends before 'end_header'");
}

// The length of a header in single bytes, with its last line's end, or else of the whole file.
static size_t measure_header(karst_reader bytes) {
    const size_t length = strlen("end_header");
    const char *text = (const char *)bytes.next;
    for (size_t i = 1; i + length < bytes.left; i++) {
        if ((text[i - 1] == '\n' || text[i - 1] == '\r') &&
            word_is((word){text + i, length}, "end_header")) {
            size_t end = i + length;
            while (end + 1 < bytes.left && text[end] == ' ') {
                end++;
            }
            bool is_pair = text[i - 1] == '\n' && text[end] == '\r' && end + 1 < bytes.left;
            return end + 1 + is_pair;
        }
    }
    return bytes.left;
}

karst_result karst_read_ply_header(mesh_reader *in, ply_header *header) {
    size_t size = measure_header(in->bytes);
    TRY(karst_reader_decode(in, size));
    TRY(read_lines(&in->words, header));
    if (header->encoding != PLY_TEXT) {
        take_part(&in->bytes, size);
        in->words.line = 0;
        return KARST_OK;
    }
    if (size < in->bytes.left) {
        TRY(karst_reader_decode(in, in->bytes.left));
        TRY(read_lines(&in->words, header));
    }
    (void)take_rest(&in->words);
    return KARST_OK;
}
