// Writes Wavefront OBJ, with a colour after each vertex or with materials in an MTL file.
#include "base/file_system.h"
#include "format/mesh/writer.h"

#include <math.h>

enum { STEPS_IN_CELL = 16384, COLOUR_DECIMALS = 5, NORMAL_DECIMALS = 4 };

typedef struct material_name {
    char text[KARST_MATERIAL_NAME_MAX + 1];
} material_name;

static uint8_t *put_text(uint8_t *out, const char *text) {
    return put_bytes(out, text, strlen(text));
}

// Writes a count of units, of which 10^decimals make 1, without zeros at its end.
static uint8_t *put_decimal(uint8_t *out, uint64_t units, int decimals) {
    for (; decimals > 0 && units % 10 == 0; decimals--) {
        units /= 10;
    }
    uint8_t digits[24];
    int count = 0;
    for (; units > 0 || count <= decimals; units /= 10) {
        digits[count++] = (uint8_t)('0' + units % 10);
    }
    while (count > 0) {
        if (count == decimals) {
            *out++ = '.';
        }
        *out++ = digits[--count];
    }
    return out;
}

// Writes a space and a number.
static uint8_t *put_real(uint8_t *out, double value, int decimals) {
    for (int i = 0; i < decimals; i++) {
        value *= 10;
    }
    uint64_t units = (uint64_t)llround(fabs(value));
    return put_decimal(put_text(out, value < 0 && units != 0 ? " -" : " "), units, decimals);
}

static int position_decimals(double scale) {
    int decimals = 0;
    for (; scale < STEPS_IN_CELL; decimals++) {
        scale *= 10;
    }
    return decimals;
}

static karst_result put_vertex(const karst_mesh_writer *writer, const file_vertex *vertex,
                               mesh_cursor *out) {
    int decimals = position_decimals(writer->desc.scale);
    uint8_t *next = put_text(out->next[STREAM_VERTICES], "v");
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(vertex->position[axis]) > 0x1p62 / (10.0 * STEPS_IN_CELL) * writer->desc.scale ||
            fabs(vertex->position[axis]) > 0x1p62) {
            return FAIL(KARST_ERROR_LIMIT, "%.400s: a vertex is too far away to be written",
                        writer->path);
        }
        next = put_real(next, vertex->position[axis], decimals);
    }
    const uint8_t *colour = writer->materials.items[vertex->material].desc.colour;
    for (int channel = 0; channel < 3 && !writer->desc.material_library; channel++) {
        next = put_real(next, colour[channel] / 255.0, COLOUR_DECIMALS);
    }
    out->next[STREAM_VERTICES] = put_text(next, "\n");
    if (writer->desc.normals) {
        next = put_text(out->next[STREAM_NORMALS], "vn");
        for (int axis = 0; axis < 3; axis++) {
            next = put_real(next, vertex->normal[axis], NORMAL_DECIMALS);
        }
        out->next[STREAM_NORMALS] = put_text(next, "\n");
    }
    return KARST_OK;
}

static karst_result put_triangle(const karst_mesh_writer *writer, const uint32_t indices[3],
                                 const file_vertex corners[3], mesh_cursor *out) {
    (void)corners;
    uint8_t *next = put_text(out->next[STREAM_TRIANGLES], "f");
    for (int k = 0; k < 3; k++) {
        next = put_decimal(put_text(next, " "), (uint64_t)indices[k] + 1, 0);
        if (writer->desc.normals) {
            next = put_decimal(put_text(next, "//"), (uint64_t)indices[k] + 1, 0);
        }
    }
    out->next[STREAM_TRIANGLES] = put_text(next, "\n");
    return KARST_OK;
}

// A name that would not read back as one word gives way to the id.
static material_name name_of(const karst_mesh_writer *writer, size_t id) {
    material_name name;
    memcpy(name.text, writer->materials.items[id].desc.name, sizeof name.text);
    bool is_word = name.text[0] != '\0';
    for (const char *next = name.text; *next != '\0'; next++) {
        is_word &= (uint8_t)*next > ' ' && *next != '#' && *next != '\\';
    }
    if (!is_word) {
        (void)snprintf(name.text, sizeof name.text, "material_%zu", id);
    }
    return name;
}

static void begin_run(const karst_mesh_writer *writer, karst_material material, mesh_cursor *out) {
    if (writer->desc.material_library) {
        uint8_t *next = put_text(out->next[STREAM_TRIANGLES], "usemtl ");
        out->next[STREAM_TRIANGLES] =
            put_text(put_text(next, name_of(writer, material).text), "\n");
    }
}

static void print_statement(karst_printer *text, const char *keyword, const double *values,
                            size_t count) {
    karst_print(text, "%s ", keyword);
    karst_print_reals(text, values, count, 6, " ");
    karst_print(text, "\n");
}

static void print_material(const karst_mesh_writer *writer, size_t id, karst_printer *text) {
    const karst_material_desc *desc = &writer->materials.items[id].desc;
    double colour[3], glow[3];
    for (int channel = 0; channel < 3; channel++) {
        colour[channel] = desc->colour[channel] / 255.0;
        glow[channel] = colour[channel] * desc->emission;
    }
    double smoothness = 1.0 - desc->roughness;
    double alpha = desc->opacity == KARST_TRANSLUCENT ? desc->colour[3] / 255.0 : 1;
    karst_print(text, "\nnewmtl %s\n", name_of(writer, id).text);
    print_statement(text, "Kd", colour, 3);
    print_statement(text, "Ke", glow, 3);
    print_statement(text, "Ns", (const double[]){1000 * smoothness * smoothness}, 1);
    print_statement(text, "d", &alpha, 1);
}

static karst_result write_library(const karst_mesh_writer *writer, const char *path,
                                  karst_printer *text) {
    karst_print(text, "# Karst " KARST_VERSION "\n");
    for (size_t id = 0; id < writer->materials.count; id++) {
        if (writer->materials.items[id].is_used) {
            print_material(writer, id, text);
        }
    }
    TRY(text->result);
    karst_output output;
    TRY(karst_output_open(&output, path));
    karst_output_write(&output, text->bytes.items, text->bytes.count);
    return karst_output_commit(&output);
}

// The library comes first, so that no OBJ file is ever without it.
static karst_result print_header(const karst_mesh_writer *writer, karst_printer *header) {
    karst_print(header, "# Karst " KARST_VERSION "\n");
    if (!writer->desc.material_library) {
        return KARST_OK;
    }
    char path[PATH_SIZE];
    memcpy(path, writer->path, sizeof path);
    memcpy(path + strlen(path) - strlen("obj"), "mtl", sizeof "mtl");
    karst_print(header, "mtllib %s\n", path + karst_system_folder_length(path));
    TRY(header->result);
    karst_printer text = {.heap = header->heap};
    karst_result result = write_library(writer, path, &text);
    ARRAY_RELEASE(text.heap, &text.bytes);
    return result;
}

const mesh_encoder karst_obj_encoder = {
    .name = "OBJ",
    .max_bytes = UINT64_MAX,
    .begin_run = begin_run,
    .vertex = put_vertex,
    .triangle = put_triangle,
    .print_header = print_header,
};
