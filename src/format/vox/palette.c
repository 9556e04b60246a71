// MagicaVoxel's colours and materials. A value that is missing or malformed takes its default,
// since a material changes no voxel.
#include "format/vox/palette.h"

#include "format/vox/bytes.h"

#include <karst/format.h>

#include <stdio.h>
#include <string.h>

enum {
    MOST_FLUX = 4,       // Each step doubles the light.
    MOST_CLEAR = 231,    // Glass stays visible, though nothing here refracts.
    ALPHA_A_DENSITY = 6, // The usual cloud, of density 0.05, lets two thirds through.
    SMOOTH = SWATCH_ONE / 10,
};

void karst_vox_palette_init(vox_palette *palette) {
    size_t entry = 1;
    // A cube of six steps a side, falling from white and without black.
    for (int step = 215; step > 0; step--) {
        const uint8_t colour[3] = {(uint8_t)(0x33 * (step / 36)), (uint8_t)(0x33 * (step / 6 % 6)),
                                   (uint8_t)(0x33 * (step % 6))};
        memcpy(palette->colours[entry++], colour, sizeof colour);
    }
    // Red, green, blue and grey, in the fifteenths that the cube leaves out.
    for (int ramp = 0; ramp < 4; ramp++) {
        for (int step = 14; step > 0; step -= step % 3 == 1 ? 2 : 1) {
            uint8_t *colour = palette->colours[entry++];
            for (int channel = 0; channel < 3; channel++) {
                colour[channel] = (uint8_t)(ramp == channel || ramp == 3 ? 0x11 * step : 0);
            }
        }
    }
}

// In 1/SWATCH_ONE, but for the flux.
typedef struct finish {
    uint32_t roughness, clearness, glow, flux;
} finish;

static uint32_t number_in(karst_reader pairs, const char *key, uint32_t most, uint32_t otherwise) {
    _Static_assert(KARST_FIXED_ONE == SWATCH_ONE, "numbers are read in a swatch's steps");
    karst_reader text = vox_look_up(pairs, key);
    karst_fixed value;
    if (text.left == 0 ||
        karst_parse_fixed((const char *)text.next, text.left, &value) != KARST_OK) {
        return otherwise;
    }
    return (uint32_t)MIN(MAX(value, 0), most);
}

// Older files have one `_weight`, whose meaning follows the type.
static finish read_finish(karst_reader content) {
    karst_reader pairs = vox_take_dictionary(&content);
    karst_reader type = vox_look_up(pairs, "_type");
    bool is_blend = vox_text_is(type, "_blend"), is_glass = vox_text_is(type, "_glass");
    finish found = {.roughness = SWATCH_MATT};
    uint32_t weight = is_blend ? 0 : number_in(pairs, "_weight", SWATCH_ONE, 0);
    if (is_blend || is_glass || vox_text_is(type, "_metal")) {
        found.roughness = number_in(pairs, "_rough", SWATCH_ONE, SMOOTH);
    }
    if (is_blend || is_glass) {
        found.clearness =
            number_in(pairs, "_trans", SWATCH_ONE, number_in(pairs, "_alpha", SWATCH_ONE, weight));
    }
    if (is_blend || vox_text_is(type, "_emit")) {
        found.glow = number_in(pairs, "_emit", SWATCH_ONE, weight);
        found.flux = number_in(pairs, "_flux", MOST_FLUX * SWATCH_ONE, 0) / SWATCH_ONE;
    }
    if (vox_text_is(type, "_media")) {
        uint32_t alpha = ALPHA_A_DENSITY * number_in(pairs, "_d", SWATCH_ONE, SWATCH_ONE / 20);
        found.clearness = 255 - MIN(alpha, 254);
    }
    return found;
}

static uint32_t take_share(karst_reader *content) {
    float value;
    take_bytes(content, &value, sizeof value);
    return value > 0 ? (uint32_t)(MIN(value, 1) * SWATCH_ONE + 0.5F) : 0;
}

// A type, its weight, and a value for each bit of a set of properties.
static finish read_old_finish(karst_reader content) {
    enum { METAL = 1, GLASS, EMISSIVE, HAS_PLASTIC = 1 << 0, HAS_ROUGHNESS = 1 << 1 };
    int32_t type = vox_take_integer(&content);
    uint32_t weight = take_share(&content);
    int32_t properties = vox_take_integer(&content);
    take_part(&content, properties & HAS_PLASTIC ? sizeof(float) : 0);
    uint32_t roughness = properties & HAS_ROUGHNESS ? take_share(&content) : SMOOTH;
    return (finish){.roughness = type == METAL || type == GLASS ? roughness : SWATCH_MATT,
                    .clearness = type == GLASS ? weight : 0,
                    .glow = type == EMISSIVE ? weight : 0};
}

karst_swatch karst_vox_swatch(const vox_palette *palette, uint8_t entry) {
    karst_reader content = palette->materials[entry].content;
    finish found =
        palette->materials[entry].is_old ? read_old_finish(content) : read_finish(content);
    const uint8_t *colour = palette->colours[entry];
    return (karst_swatch){
        {colour[0], colour[1], colour[2], (uint8_t)(255 - MIN(found.clearness, MOST_CLEAR))},
        (uint16_t)found.roughness,
        (uint16_t)(found.glow << (found.flux + 1))};
}

// Exactly, and the same in every locale.
static uint8_t *put_steps(uint8_t *out, const char *key, uint32_t steps) {
    char text[24];
    int length = snprintf(text, sizeof text, "%u.%08u", steps / SWATCH_ONE,
                          steps % SWATCH_ONE * (100000000 / SWATCH_ONE));
    while (text[length - 1] == '0') {
        length--;
    }
    text[length - (text[length - 1] == '.')] = '\0';
    return vox_put_pair(out, key, text);
}

uint8_t *karst_vox_put_material(uint8_t *out, karst_swatch swatch) {
    uint32_t clearness = 255U - swatch.colour[3], flux = 0;
    while (flux < MOST_FLUX && swatch.emission > SWATCH_ONE << (flux + 1)) {
        flux++;
    }
    bool is_matt = swatch.roughness == SWATCH_MATT;
    const char *unlit = is_matt ? "_diffuse" : "_metal";
    const char *lit = is_matt && clearness == 0 ? "_emit" : "_blend";
    unlit = clearness != 0 ? "_glass" : unlit;
    out = vox_put_integer(out, 7);
    out = vox_put_pair(out, "_type", swatch.emission != 0 ? lit : unlit);
    out = put_steps(out, "_rough", swatch.roughness);
    out = put_steps(out, "_metal", 0);
    out = put_steps(out, "_alpha", clearness);
    out = put_steps(out, "_trans", clearness);
    out = put_steps(out, "_emit", MIN((swatch.emission + (1U << flux)) >> (flux + 1), SWATCH_ONE));
    return put_steps(out, "_flux", flux * SWATCH_ONE);
}
