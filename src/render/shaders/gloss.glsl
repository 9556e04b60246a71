// Highlights: GGX with a visibility term after Kelemen, and Schlick's Fresnel term, for a
// dielectric.

const float LEAST_WIDTH = 0.03; // Keeps a point light's highlight wider than a pixel.

float highlight_width(float roughness) {
    return max(roughness * roughness, LEAST_WIDTH);
}

// What the eye gets of light from one direction, as a multiple of what a matt white would give.
float gloss(vec3 normal, vec3 to_eye, vec3 to_light, float width) {
    vec3 halfway = normalize(to_eye + to_light + 1e-6);
    float aligned = max(dot(normal, halfway), 0);
    float square = clamp(dot(to_light, halfway), 0, 1);
    float peak = width / (aligned * aligned * (width * width - 1) + 1);
    float grazing = 1 - square;
    float fresnel = 0.04 + 0.96 * grazing * grazing * grazing * grazing * grazing;
    return peak * peak * fresnel / (4 * max(square * square, 0.25));
}
