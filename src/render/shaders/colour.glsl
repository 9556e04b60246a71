// Linear light and sRGB.
#ifndef COLOUR_GLSL
#define COLOUR_GLSL

vec3 from_srgb(vec3 colour) {
    return mix(colour / 12.92, pow((colour + 0.055) / 1.055, vec3(2.4)),
               greaterThan(colour, vec3(0.04045)));
}

vec3 to_srgb(vec3 colour) {
    return mix(colour * 12.92, 1.055 * pow(colour, vec3(1 / 2.4)) - 0.055,
               greaterThan(colour, vec3(0.0031308)));
}

float luminance(vec3 light) {
    return dot(light, vec3(0.2126, 0.7152, 0.0722));
}

#endif
