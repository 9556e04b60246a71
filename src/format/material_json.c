// The keys of a material in a JSON table, and the values that each takes.
#include "format/material_json.h"

#include "base/error.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

typedef struct material_key material_key;

struct material_key {
    const char *name;
    bool (*read)(const cJSON *value, const material_key *key, void *field);
    size_t offset;
    const char *expected;
    uint32_t argument; // The greatest value of a number, or the bit of a flag.
};

static bool is_number_up_to(const cJSON *value, double most) {
    return cJSON_IsNumber(value) && value->valuedouble >= 0 && value->valuedouble <= most;
}

static bool is_whole_up_to(const cJSON *value, uint32_t most) {
    return is_number_up_to(value, most) && value->valuedouble == (uint32_t)value->valuedouble;
}

// Item `index` of an array of `count`. A single number stands for all of them.
static const cJSON *element(const cJSON *value, int count, int index) {
    if (!cJSON_IsArray(value)) {
        return value;
    }
    return cJSON_GetArraySize(value) == count ? cJSON_GetArrayItem(value, index) : NULL;
}

static bool read_name(const cJSON *value, const material_key *key, void *field) {
    const char *name = cJSON_GetStringValue(value);
    return name && snprintf(field, key->argument + 1, "%s", name) <= (int)key->argument;
}

static bool read_real(const cJSON *value, const material_key *key, void *field) {
    bool valid = is_number_up_to(value, key->argument);
    *(float *)field = valid ? (float)value->valuedouble : 0;
    return valid;
}

static bool read_whole(const cJSON *value, const material_key *key, void *field) {
    bool valid = is_whole_up_to(value, key->argument);
    *(uint32_t *)field = valid ? (uint32_t)value->valuedouble : 0;
    return valid;
}

static bool read_bands(const cJSON *value, const material_key *key, void *field) {
    bool valid = true;
    for (int band = 0; band < 3; band++) {
        valid &= read_real(element(value, 3, band), key, (float *)field + band);
    }
    return valid;
}

static bool read_tiles(const cJSON *value, const material_key *key, void *field) {
    for (int face = 0; face < 6; face++) {
        uint32_t tile;
        if (!read_whole(element(value, 6, face), key, &tile)) {
            return false;
        }
        ((uint16_t *)field)[face] = (uint16_t)tile;
    }
    return true;
}

static bool read_hex_colour(const char *text, uint8_t *colour) {
    static const char digits[] = "0123456789abcdef";
    size_t length = strlen(text);
    if (text[0] != '#' || (length != 7 && length != 9)) {
        return false;
    }
    for (size_t i = 0; i + 1 < length; i++) {
        const char *digit = strchr(digits, ascii_lower(text[i + 1]));
        if (!digit) {
            return false;
        }
        colour[i / 2] = (uint8_t)(colour[i / 2] << 4 | (digit - digits));
    }
    return true;
}

static bool read_colour(const cJSON *value, const material_key *key, void *field) {
    uint8_t *colour = field;
    colour[3] = 255;
    if (cJSON_IsString(value)) {
        return read_hex_colour(value->valuestring, colour);
    }
    int count = cJSON_IsArray(value) ? cJSON_GetArraySize(value) : 0;
    if (count != 3 && count != 4) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        uint32_t channel;
        if (!read_whole(cJSON_GetArrayItem(value, i), key, &channel)) {
            return false;
        }
        colour[i] = (uint8_t)channel;
    }
    return true;
}

static bool read_opacity(const cJSON *value, const material_key *key, void *field) {
    (void)key;
    static const char *const names[] = {
        [KARST_OPAQUE] = "opaque", [KARST_CUTOUT] = "cutout", [KARST_TRANSLUCENT] = "translucent"};
    for (size_t i = 0; i < COUNT_OF(names) && cJSON_IsString(value); i++) {
        if (karst_same_name(value->valuestring, names[i])) {
            *(karst_opacity *)field = (karst_opacity)i;
            return true;
        }
    }
    return false;
}

static bool read_flag(const cJSON *value, const material_key *key, void *field) {
    uint32_t *flags = field;
    *flags = cJSON_IsTrue(value) ? *flags | key->argument : *flags & ~key->argument;
    return cJSON_IsBool(value);
}

#define AT(field) offsetof(karst_material_desc, field)
#define WHOLE "a whole number from 0 to 4294967295"
#define BANDS "a number from 0 to 1, or three for the low, middle and high bands"
#define FLAG "true or false"

static const material_key keys[] = {
    {"name", read_name, AT(name), "a string of at most 63 bytes", KARST_MATERIAL_NAME_MAX},
    {"colour", read_colour, AT(colour),
     "\"#rrggbb\", \"#rrggbbaa\", or three or four whole numbers from 0 to 255", UINT8_MAX},
    {"roughness", read_real, AT(roughness), "a number from 0 to 1", 1},
    {"emission", read_real, AT(emission), "a number from 0 to 10000", 10000},
    {"opacity", read_opacity, AT(opacity), "\"opaque\", \"cutout\" or \"translucent\"", 0},
    {"hardness", read_whole, AT(hardness), WHOLE, UINT32_MAX},
    {"density", read_whole, AT(density), WHOLE, UINT32_MAX},
    {"strength", read_whole, AT(strength), WHOLE, UINT32_MAX},
    {"viscosity", read_whole, AT(viscosity), "a whole number from 1 to 255", KARST_MAX_VISCOSITY},
    {"repose", read_whole, AT(repose), "a whole number of degrees from 15 to 60", 60},
    {"absorption", read_bands, AT(absorption), BANDS, 1},
    {"transmission", read_bands, AT(transmission), BANDS, 1},
    {"tiles", read_tiles, AT(tiles), "a whole number from 0 to 65535, or six", UINT16_MAX},
    {"indestructible", read_flag, AT(flags), FLAG, KARST_MATERIAL_INDESTRUCTIBLE},
    {"collides", read_flag, AT(flags), FLAG, KARST_MATERIAL_COLLIDES},
    {"liquid", read_flag, AT(flags), FLAG, KARST_MATERIAL_LIQUID},
    {"loose", read_flag, AT(flags), FLAG, KARST_MATERIAL_LOOSE},
};

static karst_result fail_unknown_key(const char *name) {
    karst_set_error("unknown key \"%.*s\"; the keys are", karst_quoted_length(name, strlen(name)),
                    name);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        karst_set_error("%s%s %s", karst_last_error(), i == 0 ? "" : ",", keys[i].name);
    }
    return KARST_ERROR_FORMAT;
}

karst_result karst_material_set_member(karst_material_desc *desc, const cJSON *member,
                                       uint32_t *seen) {
    const char *name = karst_same_name(member->string, "color") ? "colour" : member->string;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!karst_same_name(name, keys[i].name)) {
            continue;
        }
        if ((*seen >> i & 1) != 0) {
            return FAIL(KARST_ERROR_FORMAT, "\"%s\" is given twice", member->string);
        }
        *seen |= 1U << i;
        if (!keys[i].read(member, &keys[i], (char *)desc + keys[i].offset)) {
            return FAIL(KARST_ERROR_FORMAT, "\"%s\" must be %s", member->string, keys[i].expected);
        }
        return KARST_OK;
    }
    return fail_unknown_key(name);
}
