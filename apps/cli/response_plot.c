// Three panels of level in dB over time: each ear's first echoes, and then all of the response with
// Schroeder's integral, which is the energy that is still to come.
#include "cli/response_plot.h"

#include "common/places.h"

#include <karst/format.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1200, HEIGHT = 720, LEFT = 70, SPAN = 1090, RANGE_DB = 80, DOT = 2 };

typedef enum ink { PAPER, GRID, TEXT, LEFT_EAR, RIGHT_EAR, BOTH_EARS } ink;

static const uint8_t inks[][4] = {{255, 255, 255, 255}, {222, 222, 222, 255}, {40, 40, 40, 255},
                                  {31, 104, 184, 255},  {204, 78, 36, 255},   {140, 156, 172, 255}};

typedef struct plot {
    uint8_t (*pixels)[4];
    const float *pairs;
    size_t frames;
    double rate;
    float peak;
} plot;

typedef struct panel {
    int32_t top, height;
    size_t frames; // That it shows, from the start.
    ink colour;
    const char *title;
} panel;

static void fill(const plot *sheet, int32_t x, int32_t y, int32_t width, int32_t height,
                 ink colour) {
    for (int32_t row = y; row < y + height; row++) {
        for (int32_t column = x; column < x + width; column++) {
            memcpy(sheet->pixels[clamp(row, 0, HEIGHT - 1) * WIDTH + clamp(column, 0, WIDTH - 1)],
                   inks[colour], sizeof inks[colour]);
        }
    }
}

// Each octal digit of a shape is a row of three dots.
static void print(const plot *sheet, int32_t x, int32_t y, const char *text, ink colour) {
    static const char letters[] = "0123456789.-sdBLR+";
    static const uint16_t shapes[] = {075557, 026227, 071747, 071317, 055711, 074717,
                                      074757, 071122, 075757, 075717, 000002, 000700,
                                      003636, 011757, 065656, 044447, 065655, 002720};
    for (; *text != '\0'; text++, x += 4 * DOT) {
        const char *letter = strchr(letters, *text);
        for (int32_t bit = 0; letter && bit < 15; bit++) {
            if (shapes[letter - letters] >> (14 - bit) & 1) {
                fill(sheet, x + bit % 3 * DOT, y + bit / 3 * DOT, DOT, DOT, colour);
            }
        }
    }
}

static int32_t height_of(const panel *part, double energy) {
    double share = fmin(fmax(-10 * log10(energy + 1e-30) / RANGE_DB, 0), 1);
    return part->top + (int32_t)lround(share * part->height);
}

static void draw_axes(const plot *sheet, const panel *part) {
    char label[32];
    for (int level = 0; level >= -RANGE_DB; level -= 20) {
        int32_t y = height_of(part, pow(10, level / 10.0));
        fill(sheet, LEFT, y, SPAN, 1, GRID);
        (void)snprintf(label, sizeof label, "%3d dB", level);
        print(sheet, LEFT - 56, y - 5, label, TEXT);
    }
    const double seconds = (double)part->frames / sheet->rate;
    double step = pow(10, floor(log10(seconds / 2)));
    step *= seconds / step > 10 ? 2 : 1;
    for (int tick = 0; tick * step <= seconds; tick++) {
        int32_t x = LEFT + (int32_t)(tick * step / seconds * SPAN);
        fill(sheet, x, part->top, 1, part->height, GRID);
        (void)snprintf(label, sizeof label, "%g s", tick * step);
        print(sheet, x - 4, part->top + part->height + 8, label, TEXT);
    }
    print(sheet, LEFT + SPAN + 8, part->top + 4, part->title, part->colour);
}

static void draw_levels(const plot *sheet, const panel *part) {
    draw_axes(sheet, part);
    for (size_t i = 0; i < sheet->frames && i < part->frames; i++) {
        float left = part->colour == RIGHT_EAR ? 0 : fabsf(sheet->pairs[2 * i]);
        float right = part->colour == LEFT_EAR ? 0 : fabsf(sheet->pairs[2 * i + 1]);
        int32_t x = LEFT + (int32_t)(i * SPAN / part->frames);
        int32_t y = height_of(part, pow(fmaxf(left, right) / sheet->peak, 2));
        // An earlier sample may have drawn this much of the column.
        if (memcmp(sheet->pixels[y * WIDTH + x], inks[part->colour], sizeof inks[0]) != 0) {
            fill(sheet, x, y, 1, part->top + part->height - y, part->colour);
        }
    }
}

static double energy_at(const plot *sheet, size_t frame) {
    const float *pair = sheet->pairs + 2 * frame;
    return (double)pair[0] * pair[0] + (double)pair[1] * pair[1];
}

// Gives the frame by which a fifth of what follows the direct sound has come.
static size_t draw_integral(const plot *sheet, const panel *part) {
    double total = 1e-30, echoes = 0;
    for (size_t i = 0; i < sheet->frames; i++) {
        total += energy_at(sheet, i);
    }
    double left = total;
    size_t direct_end = SIZE_MAX, early_end = 0;
    int32_t last = part->top;
    for (size_t i = 0; i < sheet->frames && i < part->frames; i++) {
        int32_t y = height_of(part, fmax(left, 0) / total);
        fill(sheet, LEFT + (int32_t)(i * SPAN / part->frames), last, 2, y - last + 2, TEXT);
        last = y;
        if (direct_end == SIZE_MAX && left < 0.9999 * total) {
            direct_end = i + (size_t)(sheet->rate / 250);
        }
        echoes = i == direct_end ? left : echoes;
        early_end = left > 0.8 * echoes ? i : early_end;
        left -= energy_at(sheet, i);
    }
    return early_end;
}

status plot_response(const char *path, const float *pairs, size_t frames, uint32_t rate) {
    plot sheet = {allocate(WIDTH * HEIGHT, 4), pairs, frames, rate, 1e-30F};
    for (size_t i = 0; i < 2 * frames; i++) {
        sheet.peak = fmaxf(sheet.peak, fabsf(pairs[i]));
    }
    fill(&sheet, 0, 0, WIDTH, HEIGHT, PAPER);
    const size_t least = rate / 50;
    const panel whole = {400, 280, frames > least ? frames : least, BOTH_EARS, "L+R"};
    draw_levels(&sheet, &whole);
    size_t early = 2 * draw_integral(&sheet, &whole) + least;
    draw_levels(&sheet, &(panel){20, 150, early, LEFT_EAR, "L"});
    draw_levels(&sheet, &(panel){210, 150, early, RIGHT_EAR, "R"});
    status outcome = check(karst_png_save(path, sheet.pixels[0], WIDTH, HEIGHT));
    free(sheet.pixels);
    return outcome;
}
