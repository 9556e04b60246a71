// Automatic exposure, in one workgroup: a histogram of a grid of pixels, and the mean of its brighter
// part. So neither black corners nor a small, bright source decide it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "canvas.glsl"
#include "colour.glsl"
#include "exposure.glsl"
#include "radiance.glsl"

const uint LANES = 128;
const uint GRID = 48;
const uint BINS = 32; // One stop each.
const float FIRST_STOP = -16;
const float FROM_SHARE = 0.5, TO_SHARE = 0.96; // Of the pixels, from the darkest up.

const float KEY = 0.5;         // The luminance that gets an exposure of 1.
const float ADAPTATION = 0.8;  // Below 1, so that a cave still looks darker than the day.
const float LEAST_STOPS = -12, MOST_STOPS = 5;

layout(local_size_x = LANES) in;

ARGUMENTS(exposure_arguments);

shared uint bins[BINS + 1];
shared uint total;

// Each sample is shared between two bins, and counts for more near the middle of the view.
void count_samples(uint lane) {
    uint counted = 0;
    for (uint i = lane; i < GRID * GRID; i += LANES) {
        vec2 place = (vec2(i % GRID, i / GRID) + 0.5) / GRID;
        vec3 light = load_radiance(uvec2(place * vec2(frame.width, frame.height)));
        float bin = clamp(log2(max(luminance(light), 1e-9)) - FIRST_STOP, 0, BINS - 0.001);
        uint weight = uint(1024 - 1536 * dot(place - 0.5, place - 0.5));
        uint upper = uint(fract(bin) * float(weight));
        atomicAdd(bins[uint(bin)], weight - upper);
        atomicAdd(bins[uint(bin) + 1], upper);
        counted += weight;
    }
    atomicAdd(total, counted);
}

float wanted_stops() {
    float below = 0, sum = 0;
    for (uint bin = 0; bin <= BINS; bin++) {
        float above = below + float(bins[bin]) / float(total);
        sum += (clamp(above, FROM_SHARE, TO_SHARE) - clamp(below, FROM_SHARE, TO_SHARE)) * float(bin);
        below = above;
    }
    float seen = FIRST_STOP + sum / (TO_SHARE - FROM_SHARE);
    return clamp(ADAPTATION * (log2(KEY) - seen), LEAST_STOPS, MOST_STOPS);
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane <= BINS) {
        bins[lane] = 0;
    }
    if (lane == 0) {
        total = 0;
    }
    barrier();
    count_samples(lane);
    barrier();
    if (lane == 0) {
        Exposure exposure = Exposure(arguments.exposure);
        float wanted = wanted_stops();
        float share = wanted < exposure.stops ? arguments.to_darker : arguments.to_brighter;
        float stops = share < 1 ? mix(exposure.stops, wanted, share) : wanted;
        exposure.stops = stops;
        float chosen = arguments.manual > 0 ? arguments.manual : exp2(stops);
        exposure.factor = max(chosen * arguments.factor, 1e-12);
    }
}
