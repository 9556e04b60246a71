// Blending packed colours, two channels to a product.

const uint OPAQUE = 0xFF000000;

// `weight` is b's share, from 0 to 256. The result is opaque.
uint blend(uint a, uint b, uint weight) {
    uint red_blue = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight + 0x800080;
    uint green = (a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight + 0x8000;
    return (red_blue & 0xFF00FF00 | green & 0xFF0000) >> 8 | OPAQUE;
}

// A colour's alpha, from 0 to 256.
float weight_of(uint colour) {
    return float(colour >> 24) * (256.0 / 255);
}
