// Reads Wavefront OBJ: its polygons, with the colours that follow a vertex or come from an MTL
// file.
#include "base/file_system.h"
#include "base/hash.h"
#include "base/map.h"
#include "format/mesh/colour.h"
#include "format/mesh/reader.h"

enum { MAX_LIBRARIES = 16, MAX_VERTEX_NUMBERS = 7 };

typedef struct obj_reader {
    mesh_reader *in;
    karst_map materials; // From the hash of a name to a read_colour.
    size_t library_count;
    read_colour colour;    // Of the material in use.
    bool has_byte_colours; // They run to 255, not to 1.
    uint64_t highest;      // Of the vertices that faces use, from 1.
    uint32_t highest_line;
    uint32_t strange_line; // The first with a statement that is not known.
} obj_reader;

static karst_text_key key_of(word name) {
    return text_key(name.text, name.size);
}

static karst_result read_material_statement(obj_reader *obj, word_reader *words,
                                            read_colour **material) {
    word keyword = take_word(words);
    if (word_is(keyword, "newmtl")) {
        *material = karst_map_put(&obj->materials, key_of(take_rest(words)).halves);
        if (!*material) {
            return FAIL_MEMORY();
        }
        **material = (read_colour){{255, 255, 255, 255}, false};
        return KARST_OK;
    }
    word first = take_word(words);
    bool is_plain = *material && !word_is(first, "spectral") && !word_is(first, "xyz") &&
                    !word_is(first, "-halo");
    double value;
    for (int channel = 0; is_plain && word_is(keyword, "kd") && channel < 3; channel++) {
        word number = channel > 0 ? take_word(words) : first;
        TRY(karst_reader_number(number.size > 0 ? number : first, "a colour", &value));
        (*material)->rgba[channel] = colour_byte(value);
        (*material)->is_set = true;
    }
    if (is_plain && word_is(keyword, "d")) {
        TRY(karst_reader_number(first, "an opacity", &value));
        (*material)->rgba[3] = colour_byte(value);
    }
    return KARST_OK;
}

static karst_result read_materials(obj_reader *obj, const char *path, karst_text *text) {
    TRY(karst_text_load(obj->in->heap, path, KARST_MAX_TABLE_BYTES, text));
    word_reader words = {text->items, 1};
    read_colour *material = NULL;
    do {
        karst_result result = read_material_statement(obj, &words, &material);
        if (result != KARST_OK) {
            return karst_fail_on_line(result, path, words.line);
        }
    } while (skip_line(&words));
    return KARST_OK;
}

// Looks only beside the OBJ file, whatever folder is named. One that is not there is no fault,
// since models often travel without theirs.
static karst_result read_library(obj_reader *obj, word name) {
    size_t folder = name.size;
    while (folder > 0 && name.text[folder - 1] != '/' && name.text[folder - 1] != '\\') {
        folder--;
    }
    name = (word){name.text + folder, name.size - folder};
    mesh_reader *in = obj->in;
    char path[PATH_SIZE];
    if (name.size < 4 || name.size >= PATH_SIZE ||
        !word_is((word){name.text + name.size - 4, 4}, ".mtl") ||
        snprintf(path, sizeof path, "%.*s%.*s", (int)karst_system_folder_length(in->name), in->name,
                 (int)name.size, name.text) >= PATH_SIZE ||
        obj->library_count++ >= MAX_LIBRARIES) {
        return KARST_OK;
    }
    karst_text text = {0};
    karst_result result = read_materials(obj, path, &text);
    ARRAY_RELEASE(in->heap, &text);
    result = result == KARST_ERROR_NO_FILE || result == KARST_ERROR_IO ? KARST_OK : result;
    in->has_named_file = result != KARST_OK;
    return result;
}

// The statement holds several names, or one with spaces in it.
static karst_result read_libraries(obj_reader *obj) {
    word_reader each = obj->in->words;
    word all = take_rest(&obj->in->words);
    TRY(read_library(obj, all));
    for (word name = take_word(&each); name.size > 0 && name.size < all.size;
         name = take_word(&each)) {
        TRY(read_library(obj, name));
    }
    return KARST_OK;
}

// The colours before the first that passes 1 can then only have been bytes of 0 and 1.
static void switch_to_byte_colours(obj_reader *obj) {
    obj->has_byte_colours = true;
    for (size_t i = 0; i < 3 * obj->in->vertices.count; i++) {
        obj->in->vertices.items[i / 3].colour.rgba[i % 3] /= 255;
    }
}

// A position, then perhaps a weight, or else a colour with or without alpha.
static karst_result read_vertex_statement(obj_reader *obj) {
    double numbers[MAX_VERTEX_NUMBERS];
    size_t count = 0;
    for (; count < MAX_VERTEX_NUMBERS; count++) {
        word found = take_word(&obj->in->words);
        if (found.size == 0 && count >= 3 && count != 5) {
            break;
        }
        TRY(karst_reader_number(found, "a vertex", &numbers[count]));
    }
    read_vertex vertex = {{numbers[0], numbers[1], numbers[2]}, {{0, 0, 0, 255}, count >= 6}};
    if (count >= 6 && !obj->has_byte_colours && MAX(numbers[3], MAX(numbers[4], numbers[5])) >= 2) {
        switch_to_byte_colours(obj);
    }
    for (size_t i = 3; i < count; i++) {
        vertex.colour.rgba[i - 3] = colour_byte(numbers[i] / (obj->has_byte_colours ? 255 : 1));
    }
    return karst_reader_add_vertex(obj->in, &vertex);
}

// A corner is v, v/vt, v//vn or v/vt/vn. A negative v counts back from the latest vertex.
static karst_result read_corner(obj_reader *obj, word corner) {
    bool counts_back = corner.text[0] == '-';
    size_t end = counts_back || corner.text[0] == '+';
    uint64_t number = 0;
    for (; is_digit(corner.text[end]); end++) {
        number = MIN(10 * number + (uint64_t)(corner.text[end] - '0'), UINT32_MAX);
    }
    size_t so_far = obj->in->vertices.count;
    if (number == 0 || (end < corner.size && corner.text[end] != '/') ||
        (counts_back && number > so_far)) {
        return FAIL(KARST_ERROR_FORMAT,
                    "'%.*s' names no vertex; they count from 1, or back from -1", QUOTED(corner));
    }
    number = counts_back ? so_far + 1 - number : number;
    if (number > obj->highest) {
        obj->highest = number;
        obj->highest_line = obj->in->words.line;
    }
    return karst_reader_add_corner(obj->in, (uint32_t)(number - 1));
}

static karst_result read_statement(obj_reader *obj) {
    word_reader *words = &obj->in->words;
    word keyword = take_word(words);
    if (word_is(keyword, "v")) {
        return read_vertex_statement(obj);
    }
    if (word_is(keyword, "f") || word_is(keyword, "fo")) {
        for (word corner = take_word(words); corner.size > 0; corner = take_word(words)) {
            TRY(read_corner(obj, corner));
        }
        return karst_reader_end_face(obj->in, obj->colour);
    }
    if (word_is(keyword, "usemtl")) {
        const read_colour *found = karst_map_find(&obj->materials, key_of(take_rest(words)).halves);
        obj->colour = found ? *found : (read_colour){0};
    } else if (word_is(keyword, "mtllib")) {
        return obj->in->is_on_disk ? read_libraries(obj) : KARST_OK;
    } else if (keyword.size > 0 && strchr("vf", ascii_lower(keyword.text[0])) &&
               strchr(",;", keyword.text[1]) && keyword.size > 1) {
        return FAIL(KARST_ERROR_FORMAT, "found '%.*s'; put only spaces between words",
                    QUOTED(keyword));
    } else if (keyword.size > 1 && obj->strange_line == 0) {
        obj->strange_line = words->line;
    }
    return KARST_OK;
}

static karst_result read_statements(obj_reader *obj) {
    mesh_reader *in = obj->in;
    TRY(karst_reader_decode(in, in->bytes.left));
    do {
        TRY(read_statement(obj));
    } while (skip_line(&in->words));
    if (obj->highest > in->vertices.count) {
        in->words.line = obj->highest_line;
        return FAIL(KARST_ERROR_FORMAT, "a face uses vertex %u, and there are only %zu",
                    (uint32_t)obj->highest, in->vertices.count);
    }
    if (in->vertices.count == 0 && obj->strange_line != 0) {
        in->words.line = obj->strange_line;
        return FAIL(KARST_ERROR_FORMAT, "this is not an OBJ file, or it has lost its vertices");
    }
    return KARST_OK;
}

karst_result karst_read_obj(mesh_reader *in) {
    obj_reader obj = {.in = in};
    karst_map_init(&obj.materials, in->heap, sizeof(read_colour));
    karst_result result = read_statements(&obj);
    karst_map_release(&obj.materials);
    return result;
}
