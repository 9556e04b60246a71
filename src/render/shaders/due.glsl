// The texels of the light image that cast rays in this frame, and what those bring back.
//
// Each workgroup of recall.comp leaves a bit for each of its texels. A span is a few such groups
// side by side. The programs that trace pack a span's due texels into their first lanes, in an
// order that does not depend on timing.

const uint GROUP_DUE_WORDS = GROUP_WIDTH * GROUP_HEIGHT / 32;
const uint SPAN_WORDS = SPAN_GROUPS * GROUP_DUE_WORDS;

// A texel's rays. Each of three programs fills in its own part.
struct Sample {
    uint red_green; // From its source, as half floats.
    uint blue_way;  // The rest of that, and the way to the source in 16 bits.
    uint anchor;    // A corner of its cell of probes, or one of the two below.
    uint dust;      // The sunlit length of the eye's ray and its whole length, as half floats.
};

const uint NO_ANCHOR = 8, BEYOND_PROBES = 9;

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Samples {
    Sample samples[];
};

uint first_due_word(uvec2 group) {
    return (group.y * frame.light.spans_across * SPAN_GROUPS + group.x) * GROUP_DUE_WORDS;
}

bool is_texel_due(uvec2 texel) {
    const uvec2 SIZE = uvec2(GROUP_WIDTH, GROUP_HEIGHT);
    uint lane = texel.y % SIZE.y * SIZE.x + texel.x % SIZE.x;
    return has_bit(Words(frame.light.due).words[first_due_word(texel / SIZE) + lane / 32], lane);
}

// The texel of this lane, in a dispatch of OVER_DUE_TEXELS. False if there are too few.
bool find_due_texel(out uvec2 texel) {
    uvec2 group = gl_WorkGroupID.xy * uvec2(SPAN_GROUPS, 1);
    uint rank = gl_WorkGroupID.z * DUE_LANES + gl_LocalInvocationIndex;
    uint passed = 0, before = 0, index = 0, found = 0;
    [[unroll]] for (uint i = 0; i < SPAN_WORDS; i++) {
        uint word = Words(frame.light.due).words[first_due_word(group) + i];
        if (rank >= passed) {
            before = passed;
            index = i;
            found = word;
        }
        passed += bitCount(word);
    }
    uint lane = index % GROUP_DUE_WORDS * 32 + nth_set_bit(found, rank - before);
    texel = (group + uvec2(index / GROUP_DUE_WORDS, 0)) * uvec2(GROUP_WIDTH, GROUP_HEIGHT) +
            uvec2(lane % GROUP_WIDTH, lane / GROUP_WIDTH);
    return rank < passed;
}
