// Reading a PNG height map. Its samples are numbers and not colours, so no gamma is applied.
#include "base/bytes.h"
#include "base/file.h"

#include <karst/format.h>

#include <png.h>

enum {
    MAX_FILE_BYTES = 512 << 20,
    // Deflate packs at most 1,032 bytes into one, so 8-bit and 16-bit images are always within
    // this.
    PIXELS_FLOOR = 1 << 21,
    PIXELS_A_BYTE = 1032,
};

struct karst_relief {
    karst_heap heap;
    karst_bytes file;
    ARRAY(uint16_t) samples;
    uint32_t width, depth;
};

typedef struct decoder {
    karst_relief *relief;
    const char *path;
    karst_reader file;
    karst_result result;
    png_structp png;
    png_infop info;
    ARRAY(uint16_t) row;
} decoder;

static void read_bytes(png_structp png, png_bytep bytes, size_t size) {
    decoder *work = png_get_io_ptr(png);
    take_bytes(&work->file, bytes, size);
    if (work->file.failed) {
        png_error(png, "it is cut short");
    }
}

static void give_up(png_structp png, png_const_charp message) {
    decoder *work = png_get_error_ptr(png);
    work->result = FAIL(KARST_ERROR_FORMAT, "%s is a damaged PNG: %s", work->path, message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

// Without interlace handling, libpng gives each pass as an image of its own.
static karst_result read_pass(decoder *work, int pass, bool is_interlaced) {
    karst_relief *relief = work->relief;
    size_t channels = png_get_channels(work->png, work->info);
    uint32_t first_x = is_interlaced ? PNG_PASS_START_COL(pass) : 0;
    uint32_t step_x = is_interlaced ? PNG_PASS_COL_OFFSET(pass) : 1;
    uint32_t step_z = is_interlaced ? PNG_PASS_ROW_OFFSET(pass) : 1;
    for (uint32_t z = is_interlaced ? PNG_PASS_START_ROW(pass) : 0;
         z < relief->depth && first_x < relief->width; z += step_z) {
        png_read_row(work->png, (png_bytep)work->row.items, NULL);
        const uint16_t *pixel = work->row.items;
        for (uint32_t x = first_x; x < relief->width; x += step_x, pixel += channels) {
            if (channels == 3 && (pixel[0] != pixel[1] || pixel[0] != pixel[2])) {
                return FAIL(KARST_ERROR_FORMAT,
                            "%s: pixel %u,%u has a colour, and a height map is grey", work->path, x,
                            z);
            }
            relief->samples.items[(size_t)z * relief->width + x] = pixel[0];
        }
    }
    return KARST_OK;
}

static karst_result read_image(decoder *work) {
    karst_relief *relief = work->relief;
    png_set_read_fn(work->png, work, read_bytes);
    png_set_keep_unknown_chunks(work->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(work->png, work->info);
    relief->width = png_get_image_width(work->png, work->info);
    relief->depth = png_get_image_height(work->png, work->info);
    uint64_t pixels = (uint64_t)relief->width * relief->depth;
    if (pixels > KARST_RELIEF_MAX_SAMPLES) {
        return FAIL(KARST_ERROR_LIMIT, "%s is %ux%u pixels; a height map may have %d", work->path,
                    relief->width, relief->depth, KARST_RELIEF_MAX_SAMPLES);
    }
    if (pixels > PIXELS_FLOOR + PIXELS_A_BYTE * (uint64_t)relief->file.count) {
        return FAIL(KARST_ERROR_FORMAT, "%s is too short for %ux%u pixels of 8 or 16 bits",
                    work->path, relief->width, relief->depth);
    }
    png_set_expand_16(work->png);
    png_set_strip_alpha(work->png);
    png_set_swap(work->png);
    png_read_update_info(work->png, work->info);
    TRY(ARRAY_RESERVE(&relief->heap, &relief->samples, (size_t)pixels));
    TRY(ARRAY_RESERVE(&relief->heap, &work->row, 3 * (size_t)relief->width));
    bool is_interlaced = png_get_interlace_type(work->png, work->info) != PNG_INTERLACE_NONE;
    for (int pass = 0; pass < (is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        TRY(read_pass(work, pass, is_interlaced));
    }
    png_read_end(work->png, NULL);
    return KARST_OK;
}

static void read_or_give_up(decoder *work) {
    if (!setjmp(png_jmpbuf(work->png))) {
        work->result = read_image(work);
    }
}

static karst_result decode(karst_relief *relief, const char *path) {
    TRY(karst_file_read(&relief->heap, path, MAX_FILE_BYTES, &relief->file));
    if (relief->file.count < 8 || png_sig_cmp(relief->file.items, 0, 8) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "%s is not a PNG image", path);
    }
    decoder work = {relief, path, reader_of(relief->file.items, relief->file.count), .row = {0}};
    work.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &work, give_up, ignore_warning);
    work.info = png_create_info_struct(work.png);
    if (work.info) {
        read_or_give_up(&work);
    } else {
        work.result = FAIL_MEMORY();
    }
    png_destroy_read_struct(&work.png, &work.info, NULL);
    ARRAY_RELEASE(&relief->heap, &work.row);
    return work.result;
}

karst_result karst_relief_load(const char *path, const karst_allocator *allocator,
                               karst_relief **relief) {
    REQUIRE(relief);
    *relief = NULL;
    REQUIRE(path);
    void *owner;
    TRY(karst_heap_create_owner(allocator, sizeof(karst_relief), &owner));
    karst_relief *made = owner;
    karst_result result = decode(made, path);
    ARRAY_RELEASE(&made->heap, &made->file);
    *relief = result == KARST_OK ? made : NULL;
    karst_relief_destroy(result == KARST_OK ? NULL : made);
    return result;
}

void karst_relief_destroy(karst_relief *relief) {
    if (relief) {
        ARRAY_RELEASE(&relief->heap, &relief->samples);
        karst_heap_destroy_owner(relief, sizeof *relief);
    }
}

const uint16_t *karst_relief_samples(const karst_relief *relief, uint32_t *width, uint32_t *depth) {
    *width = relief->width;
    *depth = relief->depth;
    return relief->samples.items;
}
