// The sRGB curve. glTF's colours are linear; Karst's and the other formats' are sRGB.
#ifndef KARST_FORMAT_MESH_COLOUR_H
#define KARST_FORMAT_MESH_COLOUR_H

#include <math.h>
#include <stdint.h>

static inline double linear_from_srgb(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double srgb_from_linear(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

// Clamps a share of 1, and takes NaN for 0.
static inline uint8_t colour_byte(double share) {
    return (uint8_t)lround(255 * fmin(fmax(share, 0), 1));
}

#endif
