// A view's exposure, and a range in which to blend light.

layout(buffer_reference, std430, buffer_reference_align = 8) restrict buffer Exposure {
    float factor;
    float stops;
};

// Brings exposed light below 1, so that one bright ray cannot outweigh all the others in a blend.
vec3 squeeze(vec3 light) {
    return light / (1 + greatest(light));
}

vec3 unsqueeze(vec3 squeezed) {
    return squeezed / max(1 - greatest(squeezed), 1e-6);
}
