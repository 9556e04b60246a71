// Random numbers and directions.

const float PI = 3.14159265;
const float BELOW_ONE = 0.99999994;

uint random_state;

uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15) * 0x846CA68Bu;
    return bits ^ bits >> 16;
}

float as_share(uint bits) {
    return float(bits >> 8) / (1 << 24);
}

void seed_random(uint place, uint time) {
    random_state = scramble(place) + scramble(time ^ 0x5BD1E995u);
}

// From 0 to below 1.
float random_share() {
    random_state += 0x9E3779B9u;
    return as_share(scramble(random_state));
}

vec2 random_pair() {
    float first = random_share();
    return vec2(first, random_share());
}

// The same, but spread evenly over neighbouring pixels and over frames, so that it averages out
// sooner. The steps are those of the R2 sequence and the golden ratio.
float even_share(uvec2 pixel, uint time) {
    return as_share(pixel.x * 0xC13FA9A9u + pixel.y * 0x91E10DA6u + time * 0x9E3779B9u);
}

// Maps the unit square to the sphere, keeping areas.
vec3 on_sphere(vec2 shares) {
    float height = 1 - 2 * shares.x;
    float radius = sqrt(max(1 - height * height, 0));
    return vec3(radius * cos(2 * PI * shares.y), height, radius * sin(2 * PI * shares.y));
}

// A direction whose density is the cosine to the normal.
vec3 scattered(vec3 normal) {
    return normalize(normal + 0.9999 * on_sphere(random_pair()));
}

// `rank` counts from 0, and from the lowest.
uint nth_set_bit(uint word, uint rank) {
    uint bit = 0;
    [[unroll]] for (uint width = 16; width > 0; width /= 2) {
        uint below = bitCount(word >> bit & (1u << width) - 1);
        bit += rank >= below ? width : 0;
        rank -= rank >= below ? below : 0;
    }
    return bit;
}

// One step of choosing among items as they come, each in proportion to its weight, with a single
// random share that is stretched to serve again. True if this item displaces the choice so far.
bool displaces(float weight, inout float total, inout float share) {
    if (!(weight > 0)) {
        return false;
    }
    // A GPU's x / x can fall short of 1, and the first item must be taken.
    float chance = total > 0 ? weight / (total + weight) : 1;
    total += weight;
    bool is_taken = share < chance;
    share = min(is_taken ? share / chance : (share - chance) / (1 - chance), BELOW_ONE);
    return is_taken;
}
