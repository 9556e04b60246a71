// The buffers that Godot's renderers upload, in the layout of ARRAY_FLAG_FORMAT_VERSION_2. Writing
// them directly spares the main thread Godot's own conversion.
#ifndef KG_VERTEX_H
#define KG_VERTEX_H

#include "looks.h"
#include "space.h"

// A vertex's code is the way out of its quad, as three digits of base 3, and then this bit.
enum { KG_NOT_OUTWARD = 1 + 3 + 9, KG_CUTOUT_BIT = 32 };

// These follow all the positions. Both are octahedral.
typedef struct kg_frame {
    uint16_t normal[2], tangent[2];
} kg_frame;

typedef struct kg_attributes {
    uint8_t colour[4];
    float uv[2];
    // Three bytes each, as the Compatibility renderer reads only the first of a custom attribute's
    // bytes: the tile's column and row, and the code; the atlas's size; and occlusion, roughness
    // and emission.
    float tile, atlas, finish;
} kg_attributes;

// A corner of a quad, as the ready-made materials alone can read it. It stands where Godot expects
// a position, so each word also has KG_FLOAT_BIT, which keeps it a normal float that no GPU alters.
typedef struct kg_corner {
    // From the lowest bit: 7 each of the cell's x, y and z, 3 of the face, 2 of which corner it is,
    // and 2 of occlusion.
    uint32_t place;
    uint32_t colour; // Red, green and blue, and then the level.
    uint32_t finish; // Alpha, roughness and emission, and then whether it is a cutout.
} kg_corner;

enum { KG_FLOAT_BIT = 1 << 29 };

// A surface that is being written.
typedef struct kg_draft {
    int64_t format;
    size_t vertex_count, index_count;
    // It has either these three,
    gd_vector3 *positions;
    kg_frame *frames;
    kg_attributes *attributes;
    // or is packed. Its tiles are as in kg_look, and go where Godot expects colours.
    kg_corner *corners;
    uint8_t (*tiles)[4];
    void *indices;
    gd_packed buffers[3];
} kg_draft;

// The ways that a face's picture runs right and down, as seen from the air.
extern const gd_vector3 kg_rights[6], kg_downs[6];

kg_frame kg_frame_for(gd_vector3 normal, karst_face face);

// With no texture coordinates or occlusion, and in no quad.
static inline kg_attributes kg_attributes_of(const kg_look *look, karst_face face) {
    const uint8_t *tile = look->tiles[face], *colour = look->colour;
    int code = KG_NOT_OUTWARD + (look->is_cutout ? KG_CUTOUT_BIT : 0);
    return (kg_attributes){
        .colour = {colour[0], colour[1], colour[2], colour[3]},
        .tile = (float)(tile[0] | tile[1] << 8 | code << 16),
        .atlas = (float)(tile[2] | tile[3] << 8),
        .finish = (float)(look->roughness << 8 | look->emission << 16),
    };
}

// Godot's front faces are clockwise, and it goes by the number of vertices for the indices' width.
static inline void kg_set_index(const kg_draft *draft, size_t at, size_t index) {
    if (draft->vertex_count > 65536) {
        ((uint32_t *)draft->indices)[at] = (uint32_t)index;
    } else {
        ((uint16_t *)draft->indices)[at] = (uint16_t)index;
    }
}

kg_draft kg_draft_open(size_t vertex_count, size_t index_count);
kg_draft kg_draft_open_packed(size_t vertex_count, size_t index_count, bool has_tiles);

// Of the positions.
gd_aabb kg_draft_bounds(const kg_draft *draft);

// Adds it to a mesh of the rendering server, which spends it.
void kg_draft_submit(kg_draft *draft, gd_aabb bounds, gd_rid mesh, gd_rid material);

#endif
