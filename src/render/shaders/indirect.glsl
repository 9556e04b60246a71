// Reading the probes at a surface, without letting light through walls.
//
// A ray from the surface proves that one of its cell's probes, the anchor, is on its side. The
// others count only if probes that see each other join them to the anchor.

// The way from the surface to a corner's probe.
vec3 way_to_probe(Cell probe, uint site, vec3 position) {
    return from_eye(probe_voxel(probe, site), vec3(0.5)) - position;
}

float corner_weight(vec3 within, uint corner, vec3 way, vec3 normal) {
    vec3 shares = mix(1 - within, within, bvec3(octant(corner))) + 0.002;
    float facing = 0.5 + 0.5 * dot(way, normal) * inversesqrt(dot(way, way) + 1e-6);
    return shares.x * shares.y * shares.z * (facing * facing + 0.05);
}

uint joined_corners(Cell cell, uint anchor) {
    const uvec3 STEPS = uvec3(1, 2, 4);
    uvec3 links = uvec3(0); // For each axis, the corners that see the next along it.
    uint in_air = 0;
    for (uint corner = 0; corner < 8; corner++) {
        uint site = load_site(corner_of(cell, corner));
        links |= (uvec3(site) >> PROBE_LINK_SHIFT + uvec3(0, 1, 2) & 1) << corner;
        in_air |= uint((site & PROBE_IN_AIR) != 0) << corner;
    }
    links &= uvec3(0x55, 0x33, 0x0F); // Those that stay in the cell.
    uint joined = 1u << anchor;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec3 reached = (joined & links) << STEPS | uvec3(joined) >> STEPS & links;
        joined |= (reached.x | reached.y | reached.z) & in_air;
    }
    return joined;
}

float channel_light(uvec2 halves, vec3 normal) {
    return dot(vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y)), vec4(1, normal));
}

vec3 blend_probes(Cell cell, vec3 within, uint anchor, vec3 position, vec3 normal) {
    uint joined = joined_corners(cell, anchor);
    vec4 sum = vec4(0);
    for (uint corner = 0; corner < 8; corner++) {
        if (has_bit(joined, corner)) {
            Cell own = corner_of(cell, corner);
            Probe probe = Probes(frame.light.probes).probes[probe_slot(own)];
            vec3 light = vec3(channel_light(probe.red, normal), channel_light(probe.green, normal),
                              channel_light(probe.blue, normal));
            vec3 way = way_to_probe(own, probe.site, position);
            sum += vec4(max(light, 0), 1) * corner_weight(within, corner, way, normal);
        }
    }
    return sum.rgb / sum.w;
}
