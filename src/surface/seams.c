// Which transitions are shown. Where two blocky levels meet underground, a coarse chunk and the
// four finer ones across its face each close the seam with a solid wall. Those five cancel out and
// can never be seen, so they are kept back until an edit or a change of level breaks one of them.
#include "surface/cache.h"
#include "voxel/mip.h"

enum { SEAM_SIDES = 5 };

typedef struct seam_side {
    karst_node *node;
    karst_panel *panel; // NULL unless the node has a transition to show there.
} seam_side;

static seam_side side_of(const karst_surface *surface, karst_chunk_key key, uint32_t face) {
    karst_node *node = node_find(surface, key);
    karst_panel *panel = node && node->visible >> face & 1 ? node->panels : NULL;
    while (panel && panel->slot != FIRST_TRANSITION_SLOT + face) {
        panel = panel->sibling;
    }
    return (seam_side){node, panel};
}

// Looks at the seam between a chunk and the level below, if there is one on its face.
static void review_seam(karst_surface *surface, karst_chunk_key coarse, uint32_t face) {
    seam_side sides[SEAM_SIDES] = {side_of(surface, coarse, face)};
    size_t count = 1;
    for (uint32_t octant = 0; octant < 8; octant++) {
        if (is_on_face(octant, face ^ 1)) {
            karst_chunk_key fine = chunk_key_child(key_across(coarse, face), octant);
            sides[count++] = side_of(surface, fine, face ^ 1);
        }
    }
    bool is_buried = true;
    for (size_t i = 0; i < SEAM_SIDES; i++) {
        is_buried &= sides[i].panel && sides[i].panel->is_wall;
    }
    for (size_t i = 0; i < SEAM_SIDES; i++) {
        karst_panel *panel = sides[i].panel;
        uint8_t way = i == 0 ? BURIED_IN_FINER : BURIED_IN_COARSER;
        if (panel) {
            panel->burial = (uint8_t)(is_buried ? panel->burial | way : panel->burial & ~way);
            karst_handover_show(surface, sides[i].node, panel, panel->burial == 0);
        }
    }
}

void karst_seams_review(karst_surface *surface, const karst_node *node, uint32_t transitions) {
    karst_chunk_key key = node->key;
    FOR_EACH_IN_WORD (face, surface->recipe.family == FAMILY_BLOCKY ? transitions : 0) {
        if (key.level != 0) {
            review_seam(surface, key, (uint32_t)face);
        }
        if (is_on_face(octant_of(chunk_key_place(key)), (uint32_t)face)) {
            karst_chunk_key beside = key_across(key, (uint32_t)face);
            review_seam(surface, chunk_key_above(beside, key.level + 1), (uint32_t)face ^ 1);
        }
    }
}
