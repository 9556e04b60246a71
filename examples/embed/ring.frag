#version 460

layout(location = 0) in vec3 from_eye;
layout(location = 1) in vec3 facing;
layout(location = 0) out vec4 colour; // Linear. The attachment's format encodes it.

void main() {
    float lit = max(dot(normalize(facing), -normalize(from_eye)), 0);
    colour = vec4(vec3(0.01, 0.16, 0.7) * (0.2 + 0.8 * lit * lit) + 0.1 * pow(lit, 60), 1);
}
