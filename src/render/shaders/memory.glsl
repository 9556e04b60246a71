// What the probes remember.

struct Memory {
    uint tag;  // Which probe this is, of those that share the slot.
    uint turn; // When it was last traced.
    uint ages; // The tracings in `steady` and in `lamp`, as half floats.
    // The mean square root of its paths' luminance, and that mean's deviation in one frame, as half
    // floats. Rare bright paths sway it little, so it tells a change from chance.
    uint pulse;
    Ambience steady, lamp;
};

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Memories {
    Memory memories[];
};

// It covers the site too, since a probe that has moved may be on the other side of a wall.
uint tag_of(Cell cell, uint site) {
    uvec3 at = uvec3(cell.at + (frame.origin >> PROBE_SHIFT + cell.level));
    return scramble(at.x + scramble(at.y + scramble(at.z + scramble(cell.level << 6 | site & 63))));
}

// Whether it holds this probe's light, and has missed none of its turns.
bool is_current(uint old_tag, uint old_turn, uint tag) {
    return old_tag == tag && frame.light.turn - old_turn <= frame.light.last_interval;
}
