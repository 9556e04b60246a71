// Puts the entries that an update has changed in their places in the windows.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(local_size_x = ENTRY_GROUP) in;

ARGUMENTS(entry_arguments);

layout(buffer_reference, std430, buffer_reference_align = 16) restrict buffer Units {
    uvec4 units[];
};

void main() {
    uint nth = gl_GlobalInvocationID.x;
    if (nth < arguments.count) {
        uint place = Units(arguments.changes).units[2 * nth].x;
        uvec4 entry = Units(arguments.changes).units[2 * nth + 1];
        Units(arguments.pool).units[place] = entry;
        Units(arguments.pool).units[arguments.drawn_entries + place] = entry;
    }
}
