// The ready-made materials. The extension puts the shader's type before this, and defines SMOOTH,
// CUTOUT or TRANSLUCENT. Vertices are in voxels, and docs/godot.md lists what they carry.

uniform sampler2D atlas : source_color, filter_nearest_mipmap, repeat_disable;
uniform bool has_uvs_in_atlas = false;
uniform bool is_packed = false; // Only the ready-made materials get such vertices: see kg_corner.

varying vec3 place;
varying vec3 facing;
varying vec3 finish; // Occlusion, roughness and emission.
varying flat vec4 tile; // Its column and row, and the atlas's columns and rows.
varying flat float is_cutout;

// Repeats every 64 cells, as meshes have their origins at multiples of that.
float speckle(vec3 cell) {
	uvec3 u = uvec3(ivec3(floor(cell)) & ivec3(63));
	uint h = u.x * 0x85EBCA77u ^ u.y * 0xC2B2AE3Du ^ u.z * 0x27D4EB2Fu;
	h = (h ^ (h >> 15u)) * 0x846CA68Bu;
	return float(h >> 16u) / 32768.0 - 1.0;
}

float mottle(vec3 at) {
	vec3 t = smoothstep(0.0, 1.0, fract(at));
	vec2 o = vec2(0.0, 1.0);
	vec4 low = vec4(speckle(at), speckle(at + o.yxx), speckle(at + o.xyx), speckle(at + o.yyx));
	vec4 high = vec4(speckle(at + o.xxy), speckle(at + o.yxy), speckle(at + o.xyy), speckle(at + o.yyy));
	vec4 layer = mix(low, high, t.z);
	vec2 row = mix(layer.xy, layer.zw, t.y);
	return mix(row.x, row.y, t.x);
}

// `cells` is how many voxels a pixel covers. Mipmaps stop where a tile is one texel.
vec4 read_tile(vec4 which, vec2 uv, float cells) {
	vec2 texels = vec2(textureSize(atlas, 0)) / which.zw;
	vec2 inside = clamp(fract(uv), 0.25 / texels, 1.0 - 0.25 / texels);
	return textureLod(atlas, (which.xy + inside) / which.zw, log2(min(cells, 1.0) * texels.x));
}

vec3 bytes_of(float number) {
	int whole = int(number);
	return vec3(ivec3(whole, whole >> 8, whole >> 16) & ivec3(255));
}

vec3 axis_of(uint index) {
	return vec3(equal(uvec3(index % 3u), uvec3(0u, 1u, 2u)));
}

// The voxels along a face, as its picture runs right and down.
vec2 uv_on(vec3 normal, vec3 at) {
	return normal.y != 0.0 ? vec2(at.x, at.z * normal.y) : vec2(at.x * normal.z - at.z * normal.x, -at.y);
}

void vertex() {
	vec3 outward; // The way out of the quad.
	if (is_packed) {
		uvec3 words = floatBitsToUint(VERTEX);
		uint face = (words.x >> 21u) & 7u;
		vec3 signs = vec3((uvec3(words.x) >> uvec3(21u, 24u, 25u)) & uvec3(1u)) * 2.0 - 1.0;
		VERTEX = vec3(((uvec3(words.x) >> uvec3(0u, 7u, 14u)) & uvec3(127u)) << uvec3((words.y >> 24u) & 15u));
		NORMAL = axis_of(face / 2u) * signs.x;
		UV = uv_on(NORMAL, VERTEX);
		outward = axis_of(face / 2u + 1u) * signs.y + axis_of(face / 2u + 2u) * signs.z;
		tile = COLOR.x < 1.0 ? round(COLOR * 255.0) : vec4(0.0); // A mesh with no colours is white.
		vec3 matter = bytes_of(float(words.z & 0xFFFFFFu)) / 255.0;
		COLOR = vec4(bytes_of(float(words.y & 0xFFFFFFu)) / 255.0, matter.x);
		finish = vec3(float((words.x >> 26u) & 3u) / 3.0, matter.yz);
		is_cutout = float((words.z >> 24u) & 1u);
	} else {
		float code = bytes_of(CUSTOM0.x).z;
		outward = mod(floor((mod(code, 32.0) + 0.5) / vec3(1.0, 3.0, 9.0)), 3.0) - 1.0;
		tile = vec4(bytes_of(CUSTOM0.x).xy, bytes_of(CUSTOM0.y).xy);
		finish = bytes_of(CUSTOM0.z) / 255.0;
		is_cutout = floor(code / 32.0);
	}
	place = VERTEX;
	facing = NORMAL;
	finish.z *= finish.z * 16.0;
	if (has_uvs_in_atlas) {
		UV *= max(tile.zw, vec2(1.0));
	}
	if (!OUTPUT_IS_SRGB) {
		COLOR.rgb = pow(COLOR.rgb, vec3(2.2));
	}
#ifndef TRANSLUCENT
	// Each quad grows by a small part of a pixel, or the sky would glint through T-junctions.
	float voxels_away = length((MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz) / length(MODEL_MATRIX[0].xyz);
	VERTEX += outward * min(voxels_away * 6e-5, 0.05);
#endif
}

void fragment() {
	vec4 colour = COLOR;
	float cells = max(length(dFdx(place)), length(dFdy(place))) + 1e-6;
	float near = 1.0 - smoothstep(0.03, 0.25, cells);
	float far = 1.0 - smoothstep(0.5, 2.0, cells);
#ifdef SMOOTH
	if (tile.z > 0.0) {
		vec3 weight = pow(abs(facing), vec3(4.0));
		weight /= weight.x + weight.y + weight.z;
		colour *= weight.x * read_tile(tile, -place.zy, cells) + weight.y * read_tile(tile, place.xz, cells) +
				weight.z * read_tile(tile, vec2(place.x, -place.y), cells);
	} else {
		colour.rgb *= 1.0 + 0.14 * mottle(place / 2.0) * far + 0.14 * mottle(place * 4.0) * near;
	}
#else
	vec3 inside = place - facing / 64.0;
	if (tile.z > 0.0) {
		colour *= read_tile(tile, UV, cells);
	} else if (colour.a > 0.999) {
		colour.rgb *= 1.0 + 0.12 * speckle(inside) * far + 0.1 * speckle(inside * 8.0) * near;
	}
#endif
	float light = 1.0 - 0.5 * finish.x;
	ALBEDO = colour.rgb * (OUTPUT_IS_SRGB ? light : light * light);
	ROUGHNESS = finish.y;
	SPECULAR = mix(0.5, 0.15, finish.y);
	EMISSION = colour.rgb * finish.z;
#ifdef CUTOUT
	ALPHA = max(colour.a, 1.0 - is_cutout);
	ALPHA_SCISSOR_THRESHOLD = 0.5;
#endif
#ifdef TRANSLUCENT
	ALPHA = colour.a;
#endif
}
