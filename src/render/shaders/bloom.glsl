// Reading the levels of the bloom.

vec3 load_cell(bloom_level level, ivec2 cell) {
    ivec2 inside = clamp(cell, ivec2(0), ivec2(level.width, level.height) - 1);
    return unpack_radiance(Radiances(level.cells).radiances[inside.y * level.width + inside.x]);
}

// Bilinear. Cell centres are at halves.
vec3 sample_level(bloom_level level, vec2 place) {
    ivec2 cell = ivec2(floor(place - 0.5));
    vec2 share = place - 0.5 - vec2(cell);
    return mix(mix(load_cell(level, cell), load_cell(level, cell + ivec2(1, 0)), share.x),
               mix(load_cell(level, cell + ivec2(0, 1)), load_cell(level, cell + 1), share.x),
               share.y);
}
