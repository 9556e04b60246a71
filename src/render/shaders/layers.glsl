// The translucent layers in front of each pixel's opaque surface, and what they do to its light.
#ifndef LAYERS_GLSL
#define LAYERS_GLSL
#include "gbuffer.glsl"

// An image for each layer, from the nearest. A pixel's list ends early with one of air.
layout(buffer_reference, std430, buffer_reference_align = 8) restrict buffer Layers {
    uvec2 layers[];
};

// An unbroken run of one material along a ray.
struct Layer {
    uint material;
    uint face; // The way in: a cube's face, FACE_NONE or sloping_face().
    float entry, exit;
};

// After the layers come images of the normals of those that slope. There is room for them while
// liquids are in the mirror, and on the raster path.
layout(buffer_reference, std430, buffer_reference_align = 4) restrict buffer LayerNormals {
    uint normals[];
};

uint sloping_face(vec3 normal) {
    return FACE_PATCH | pack_normal(normal, 12) << 3;
}

vec3 layer_normal(Layer layer) {
    return layer.face >= FACE_PATCH ? unpack_normal(layer.face >> 3, 12) : face_normal(layer.face);
}

uint layer_index(uint pixel, uint nth) {
    return nth * frame.width * frame.height + pixel;
}

uint normal_index(uint pixel, uint nth) {
    return layer_index(pixel, frame.look.layer_count * (LAYER_BYTES / 4) + nth);
}

// Its thickness is a half float without the sign and the last two bits.
void store_layer(uint pixel, uint nth, Layer layer) {
    uint thickness = packHalf2x16(vec2(clamp(layer.exit - layer.entry, 0, 6e4), 0)) >> 2 & 0x1FFF;
    Layers(frame.look.layers).layers[layer_index(pixel, nth)] =
        uvec2(floatBitsToUint(layer.entry),
              layer.material | (layer.face & 7) << 16 | thickness << 19);
    if (layer.face >= FACE_PATCH) {
        LayerNormals(frame.look.layers).normals[normal_index(pixel, nth)] = layer.face;
    }
}

// Its times count lengths of ray_through().
Layer load_layer(uint pixel, uint nth) {
    uvec2 words = Layers(frame.look.layers).layers[layer_index(pixel, nth)];
    float entry = uintBitsToFloat(words.x);
    uint face = words.y >> 16 & 7;
    if (face == FACE_PATCH) {
        face = LayerNormals(frame.look.layers).normals[normal_index(pixel, nth)];
    }
    return Layer(words.y & 0xFFFF, face, entry, entry + unpackHalf2x16(words.y >> 19 << 2).x);
}

// What a layer reflects from a direction. A program that calls seen_through() defines it.
vec3 mirrored_light(vec3 direction);

// A light at the eye would be shadowed by the solid that is cut away, so this stands in for it. It
// is warm where a ray comes into the world, and fades to a cold gloom in the depths.
vec3 cutaway_light(Surface surface, vec3 direction) {
    const float FADING_METRES = 9;
    ivec3 corner = mix(frame.bounds_low, frame.bounds_high, lessThan(direction, vec3(0)));
    vec3 near = vec3(corner - frame.eye_voxel);
    float entry = max(greatest(near * sign(direction) / max(abs(direction), 1e-6)), 0);
    float deep = max(surface.depth - entry, 0) * frame.voxel_metres / FADING_METRES;
    float facing = max(-dot(surface.normal, direction), 0);
    return vec3(1.0, 0.8, 0.56) * (0.6 + 4.4 * facing * facing) / (1 + deep * deep) +
           vec3(0.05, 0.09, 0.17) * (0.6 + 0.4 * surface.normal.y);
}

// Schlick's approximation, for an index of refraction of 1.4.
float reflectance(float cosine) {
    float grazing = (1 - cosine) * (1 - cosine);
    return 0.03 + 0.97 * grazing * grazing * (1 - cosine);
}

// The light that reaches the eye, given what leaves the pixel's opaque surface or its background.
// `ambient` is the radiance around the layers. They scatter as much of that as they hide.
vec3 seen_through(uvec2 pixel, uvec4 texel, vec3 direction, vec3 radiance, vec3 ambient) {
    if (texel_is_cut_away(texel)) {
        const vec3 UNBROKEN_ROCK = vec3(0.010, 0.009, 0.010);
        Surface surface = unpack_surface(texel, direction);
        radiance = texel_outcome(texel) != OUTCOME_HIT
                       ? UNBROKEN_ROCK
                       : radiance + surface.albedo * cutaway_light(surface, direction);
    }
    vec3 added = vec3(0);
    vec3 passed = vec3(1);
    [[dont_unroll]] for (uint nth = 0; TRANSLUCENT && nth < frame.look.layer_count; nth++) {
        Layer layer = load_layer(pixel_index(pixel), nth);
        if (layer.material == 0) {
            break;
        }
        if (layer.face != FACE_NONE) {
            vec3 normal = layer_normal(layer);
            float share = reflectance(abs(dot(normal, direction))) *
                          (1 - material_roughness(layer.material));
            added += passed * share * mirrored_light(reflect(direction, normal));
            passed *= 1 - share;
        }
        float voxels = (layer.exit - layer.entry) * length(ray_through(vec2(pixel) + 0.5));
        vec3 through = layer_transmittance(layer.material, voxels);
        added += passed * (1 - luminance(through)) * material_albedo(layer.material) *
                 (ambient + material_emission(layer.material));
        passed *= through;
    }
    return added + passed * radiance;
}

#endif
