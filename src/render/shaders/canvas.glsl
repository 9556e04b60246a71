// Rectangles of the images that have a word for each pixel.
#include "render/compose_shared.h"

layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer CanvasWords {
    uint words[];
};

bool is_on(canvas image, uvec2 pixel) {
    return pixel.x < image.width && pixel.y < image.height;
}

uint load_pixel(canvas image, uvec2 pixel) {
    return CanvasWords(image.first).words[pixel.y * image.stride + pixel.x];
}

void store_pixel(canvas image, uvec2 pixel, uint word) {
    CanvasWords(image.first).words[pixel.y * image.stride + pixel.x] = word;
}
