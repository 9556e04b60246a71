// The materials of the built-in worlds.
#include "generate/palette.h"

#include <string.h>

typedef struct palette_entry {
    char name[12];
    uint8_t colour[4];
    float roughness, emission;
    karst_opacity opacity;
    uint32_t hardness, density, strength, flags;
} palette_entry;

enum {
    FIRM = KARST_MATERIAL_COLLIDES,
    FIXED = KARST_MATERIAL_COLLIDES | KARST_MATERIAL_INDESTRUCTIBLE,
    LOOSE = KARST_MATERIAL_COLLIDES | KARST_MATERIAL_LOOSE,
    LIQUID = KARST_MATERIAL_LIQUID,
};

static const palette_entry palette[] = {
    [KARST_ROCK] = {"rock", {132, 126, 118, 255}, 0.9F, 0, KARST_OPAQUE, 10, 2600, 60000, FIRM},
    [KARST_ORE] = {"ore", {196, 128, 58, 255}, 0.45F, 0, KARST_OPAQUE, 20, 4500, 90000, FIRM},
    [KARST_CRYSTAL] =
        {"crystal", {96, 214, 240, 255}, 0.1F, 6, KARST_OPAQUE, 30, 2650, 120000, FIRM},
    [KARST_BEDROCK] =
        {"bedrock", {54, 52, 58, 255}, 0.95F, 0, KARST_OPAQUE, 100, 3000, 300000, FIXED},
    [KARST_WATER] = {"water", {46, 108, 158, 160}, 0.05F, 0, KARST_TRANSLUCENT, 0, 1000, 0, LIQUID},
    [KARST_GRASS] = {"grass", {88, 128, 54, 255}, 0.9F, 0, KARST_OPAQUE, 2, 1300, 60, FIRM},
    [KARST_MEADOW] = {"meadow", {104, 136, 58, 255}, 0.9F, 0, KARST_OPAQUE, 2, 1300, 60, FIRM},
    [KARST_SOIL] = {"soil", {108, 80, 56, 255}, 1, 0, KARST_OPAQUE, 2, 1500, 50, FIRM},
    [KARST_SAND] = {"sand", {214, 196, 148, 255}, 0.95F, 0, KARST_OPAQUE, 1, 1600, 5, LOOSE},
    [KARST_SNOW] = {"snow", {238, 242, 248, 255}, 0.7F, 0, KARST_OPAQUE, 1, 300, 10, FIRM},
    [KARST_SANDSTONE] =
        {"sandstone", {196, 150, 104, 255}, 0.9F, 0, KARST_OPAQUE, 8, 2300, 40000, FIRM},
    [KARST_CLAY] = {"clay", {164, 104, 72, 255}, 0.85F, 0, KARST_OPAQUE, 4, 1900, 300, FIRM},
    [KARST_WOOD] = {"wood", {92, 66, 44, 255}, 0.8F, 0, KARST_OPAQUE, 5, 700, 40000, FIRM},
    [KARST_LEAVES] = {"leaves", {62, 110, 44, 255}, 0.7F, 0, KARST_CUTOUT, 1, 40, 100, FIRM},
    [KARST_NEEDLES] = {"needles", {38, 80, 50, 255}, 0.7F, 0, KARST_CUTOUT, 1, 60, 100, FIRM},
};

static bool describe_up_to(karst_material last, uint32_t index, karst_material_desc *desc) {
    if (index >= last) {
        return false;
    }
    const palette_entry *entry = &palette[index + 1];
    memcpy(desc->name, entry->name, sizeof entry->name);
    memcpy(desc->colour, entry->colour, sizeof desc->colour);
    desc->roughness = entry->roughness;
    desc->emission = entry->emission;
    desc->opacity = entry->opacity;
    desc->hardness = entry->hardness;
    desc->density = entry->density;
    desc->strength = entry->strength;
    desc->flags = entry->flags;
    if (entry->flags & LIQUID) { // It muffles, where rock of the same depth silences.
        memcpy(desc->transmission, (float[]){0.8F, 0.4F, 0.1F}, sizeof desc->transmission);
    }
    return true;
}

bool karst_describe_cave_material(void *user, uint32_t index, karst_material_desc *desc) {
    (void)user;
    return describe_up_to(KARST_WATER, index, desc);
}

bool karst_describe_land_material(void *user, uint32_t index, karst_material_desc *desc) {
    (void)user;
    return describe_up_to(KARST_NEEDLES, index, desc);
}
