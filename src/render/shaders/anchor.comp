// Finds the anchor of each texel that is due: a probe of its cell that a ray from it can reach.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"
#include "probes.glsl"
#include "indirect.glsl"
#include "due.glsl"

layout(local_size_x = DUE_LANES) in;

const uint ANCHORS_TRIED = 3;

// The untried corner that matters most, or NO_ANCHOR, and the way to it.
uint best_corner(Cell cell, vec3 within, uint untried, Surface surface, out vec3 best_way) {
    uint best = NO_ANCHOR;
    float most = 0;
    best_way = vec3(0);
    for (uint corner = 0; corner < 8; corner++) {
        Cell probe = corner_of(cell, corner);
        uint site = load_site(probe);
        vec3 way = way_to_probe(probe, site, surface.origin);
        float weight = corner_weight(within, corner, way, surface.geometric_normal) *
                       (dot(way, surface.geometric_normal) > 0 ? 1 : 0.001);
        if (has_bit(untried, corner) && (site & PROBE_IN_AIR) != 0 && weight > most) {
            most = weight;
            best = corner;
            best_way = way;
        }
    }
    return best;
}

uint find_anchor(uvec2 texel, Surface surface) {
    vec3 within;
    Cell cell = cell_around(surface.position, level_dither(texel), within);
    if (cell.level >= PROBE_LEVELS) {
        return BEYOND_PROBES;
    }
    uint untried = 255;
    [[dont_unroll]] for (uint i = 0; i < ANCHORS_TRIED; i++) {
        vec3 way;
        uint corner = best_corner(cell, within, untried, surface, way);
        if (way == vec3(0) ||
            trace(surface.origin, normalize(way), length(way)).outcome != OUTCOME_HIT) {
            return corner;
        }
        untried &= ~(1u << corner);
    }
    return NO_ANCHOR;
}

void main() {
    uvec2 texel;
    Surface surface;
    if (find_due_texel(texel) && find_texel_surface(texel, surface)) {
        uint anchor = find_anchor(texel, surface);
        Samples(frame.light.samples).samples[light_index(texel)].anchor = anchor;
    }
}
