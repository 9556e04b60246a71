// Turns each pixel's fragment into its hit, its texel of the G-buffer and its translucent layer.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "raster.glsl"
#include "layers.glsl"
#include "texture.glsl"

layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;

ARGUMENTS(resolve_arguments);

layout(constant_id = 3) const bool OVER_RAYS = false; // The marcher has filled the images already.
layout(constant_id = 4) const bool TILED = false;

// Secondary rays meet cubes, which stand out of a smooth surface by up to a cell.
const uint GROUND_LIFT = 9, OBJECT_LIFT = 4;

// A cube's distance comes from its plane, as a ray's does, and owes nothing to the rasteriser.
float ahead_of(uvec4 fragment, vec3 ray) {
    float drawn = uintBitsToFloat(fragment.x);
    float exact = uintBitsToFloat(fragment.w) / dot(ray, abs(face_normal(fragment.z & 7)));
    return fragment_kind(fragment) == KIND_CUBE && abs(exact - drawn) < 0.05 * drawn ? exact : drawn;
}

void shape(uvec4 fragment, vec3 direction, inout Surface surface) {
    uint kind = fragment_kind(fragment);
    if (kind == KIND_CUBE) {
        surface.normal = surface.geometric_normal = face_normal(fragment.z & 7);
        surface.lift = 0;
        return;
    }
    vec3 plane = unpack_normal(fragment.y, 8), normal = unpack_normal(fragment.z, 12);
    surface.geometric_normal = dot(plane, direction) > 0 ? -plane : plane;
    bool is_behind = kind == KIND_OBJECT && dot(normal, surface.geometric_normal) < 0;
    surface.normal = is_behind ? -normal : normal;
    uint level = fragment_level(fragment);
    surface.lift = kind == KIND_OBJECT ? OBJECT_LIFT : GROUND_LIFT + level + min(level, 1);
}

// The cell under the surface, and the point's place in its own cell.
Spot locate(uvec4 fragment, Surface surface, vec3 direction) {
    Spot spot;
    spot.depth = surface.depth;
    spot.material = surface.material;
    spot.face = nearest_face(surface.geometric_normal);
    spot.size = fragment_level(fragment);
    float edge = float(1 << spot.size);
    vec3 point = frame.eye_fraction + direction * spot.depth;
    vec3 under = point - surface.geometric_normal * edge / 2;
    spot.corner = frame.eye_voxel + ivec3(floor(under)) >> spot.size << spot.size;
    spot.within = (point - vec3(spot.corner - frame.eye_voxel)) / edge;
    return spot;
}

void paint(uvec4 fragment, Spot spot, vec3 direction, inout Surface surface) {
    uint kind = fragment_kind(fragment);
    if (kind == KIND_OBJECT) {
        surface.roughness = material_roughness(spot.material);
        surface.albedo = material_albedo(spot.material) * from_srgb(unpackUnorm4x8(fragment.w).rgb);
        return;
    }
    float pixels = pixels_a_voxel_at(spot.depth) * (1 << spot.size);
    float grain = kind == KIND_CUBE ? min(10 * frame.look.detail, 1) * smoothstep(1, 5, pixels) : 0;
    if (kind == KIND_GROUND) {
        spot.corner += ivec3(floor(spot.within)) << spot.size;
        spot.within = fract(spot.within);
    }
    spot.within = clamp(spot.within, 0, 1);
    paint_surface(spot, TILED, 1 + 0.08 * grain * cube_grain(spot), direction, surface);
}

// Each level has a hue, and dark lines lie where chunks meet.
vec3 chunk_colour(Spot spot, Surface surface) {
    vec3 cell = vec3(spot.corner >> spot.size & 63) + spot.within;
    vec3 from_border = abs(cell - 64 * round(cell / 64)) + 64 * step(0.9, abs(surface.normal));
    bool is_border = least(from_border) * (1 << spot.size) * pixels_a_voxel_at(spot.depth) < 1;
    return is_border ? vec3(0.01) : 0.4 + 0.35 * cos(1.9 * spot.size + vec3(0, 2.1, 4.2));
}

// The nearest run of translucent voxels. It goes on to the opaque surface unless it has a way out.
void store_clear_layer(uint pixel, float end) {
    uvec4 clear = load_texel(pixel);
    Layer layer = Layer(clear.w >> 16, sloping_face(unpack_normal(clear.w, 8)),
                        uintBitsToFloat(clear.z),
                        clear.y != 0 ? uintBitsToFloat(clear.x) : end);
    if (arguments.medium != 0) {
        layer = Layer(arguments.medium, FACE_NONE, 0, layer.exit);
    }
    store_layer(pixel, 0, layer);
}

void cut_layers_short(uint pixel, float end) {
    for (uint nth = 0; nth < MAX_LAYERS; nth++) {
        Layer layer = load_layer(pixel, nth);
        layer.material = layer.entry < end ? layer.material : 0;
        layer.exit = min(layer.exit, end);
        store_layer(pixel, nth, layer);
    }
}

void main() {
    uvec2 pixel = gl_GlobalInvocationID.xy;
    if (!is_in_image(pixel)) {
        return;
    }
    uint index = pixel_index(pixel);
    uvec4 fragment = Texels(arguments.fragments).texels[index];
    vec3 ray = ray_through(vec2(pixel) + 0.5), direction = normalize(ray);
    bool is_drawn = fragment_kind(fragment) != KIND_NONE;
    float ahead = is_drawn ? ahead_of(fragment, ray) : NEVER;
    if (OVER_RAYS && (!is_drawn || ahead * length(ray) >= texel_depth(load_texel(index)))) {
        return;
    }
    if (TRANSLUCENT && OVER_RAYS) {
        cut_layers_short(index, ahead);
    } else if (TRANSLUCENT) {
        store_clear_layer(index, ahead);
    }
    if (!is_drawn) {
        store_hit(pixel, pack_miss(arguments.background));
        Texels(frame.texels).texels[index] = pack_background(arguments.background, false);
        return;
    }
    Surface surface;
    surface.depth = ahead * length(ray);
    surface.material = fragment.y >> 16;
    surface.cut_away = false;
    shape(fragment, direction, surface);
    Spot spot = locate(fragment, surface, direction);
    paint(fragment, spot, direction, surface);
    if (arguments.debug_view == VIEW_CHUNKS && fragment_kind(fragment) != KIND_OBJECT) {
        surface.albedo = chunk_colour(spot, surface);
    }
    surface.albedo *= (fragment.z & WIRE) != 0 ? 0.03 : 1;
    store_hit(pixel, pack_hit(spot.depth, spot.corner, spot.size, spot.face, spot.material));
    Texels(frame.texels).texels[index] = pack_surface(surface);
}
