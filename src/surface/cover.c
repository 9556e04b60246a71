// The tree that decides which chunks are shown.
//
// A node that wants to split pins its parent and the seven nodes beside that which touch it, and
// waits until they are all branches. A pinned node wants to split too, and cannot merge. So leaves
// that touch are never more than a level apart. A shown leaf is split or merged only once all the
// meshes that this calls for are made; a blank one at once, which lets the first meshes of a new
// place be the nearest.
#include "surface/cache.h"
#include "voxel/mip.h"

enum { FACES = 6 };

// Some nodes of the tree.
typedef struct crowd {
    size_t count;
    karst_node *nodes[4 * FACES];
    karst_face faces[4 * FACES]; // For neighbours: which of their faces touches.
} crowd;

static bool is_in_extent(const karst_surface *surface, karst_chunk_key key) {
    return box_holds(tree_extent(surface, key.level), chunk_key_place(key));
}

static void add_if_there(const karst_surface *surface, karst_chunk_key key, crowd *found) {
    karst_node *node = node_find(surface, key);
    if (node) {
        found->nodes[found->count++] = node;
    }
}

static crowd children_of(const karst_surface *surface, const karst_node *node) {
    crowd children = {0};
    for (uint32_t octant = 0; octant < 8; octant++) {
        add_if_there(surface, chunk_key_child(node->key, octant), &children);
    }
    return children;
}

// The nodes of the level above that must be branches before a node can be one.
static crowd supports_of(const karst_surface *surface, const karst_node *node) {
    crowd supports = {0};
    if (node->key.level < ROOT_LEVEL) {
        int32_t level = node->key.level + 1;
        karst_box around =
            box_intersection(tier_extent(node->key, TIER_COARSER), tree_extent(surface, level));
        FOR_EACH_IN_BOX (at, around) {
            add_if_there(surface, chunk_key(at, level), &supports);
        }
    }
    return supports;
}

static void add_if_shown(karst_node *node, uint32_t face, crowd *found) {
    if (node && node->is_shown) {
        found->faces[found->count] = (karst_face)face;
        found->nodes[found->count++] = node;
    }
}

// The shown leaves across a node's faces, of its level or the one below.
static crowd neighbours_of(const karst_surface *surface, const karst_node *node) {
    crowd found = {0};
    bool any_matter = surface->recipe.desc.transitions && node->key.level <= KARST_MAX_LEVEL + 1;
    for (uint32_t face = 0; any_matter && face < FACES; face++) {
        karst_node *beside = node_find(surface, key_across(node->key, face));
        add_if_shown(beside, face ^ 1, &found);
        for (uint32_t octant = 0; beside && beside->role == NODE_BRANCH && octant < 8; octant++) {
            if (is_on_face(octant, face ^ 1)) {
                add_if_shown(node_find(surface, chunk_key_child(beside->key, octant)), face ^ 1,
                             &found);
            }
        }
    }
    return found;
}

// The transitions that a node shows as a leaf. Blocky levels each close their own side of a seam;
// of smooth ones, the coarser closes it.
static uint32_t transitions_of(const karst_surface *surface, karst_chunk_key key) {
    uint32_t transitions = 0;
    for (uint32_t face = 0; surface->recipe.desc.transitions && face < FACES; face++) {
        karst_chunk_key across = key_across(key, face);
        const karst_node *beside = node_find(surface, across);
        karst_node_role role = beside ? beside->role : NODE_OUTSIDE;
        bool is_coarser = role == NODE_OUTSIDE && is_in_extent(surface, across) &&
                          is_on_face(octant_of(chunk_key_place(key)), face);
        bool has_one =
            role == NODE_BRANCH || (is_coarser && surface->recipe.family == FAMILY_BLOCKY);
        transitions |= (uint32_t)has_one << face;
    }
    return transitions;
}

static void set_pinning(karst_surface *surface, karst_node *node, bool is_pinning) {
    if (node->is_pinning == is_pinning) {
        return;
    }
    node->is_pinning = is_pinning;
    crowd supports = supports_of(surface, node);
    for (size_t i = 0; i < supports.count; i++) {
        karst_node *support = supports.nodes[i];
        if (is_pinning ? support->pins++ == 0 : --support->pins == 0) {
            karst_node_wake(surface, support);
        }
    }
}

// Waiting and showing -----------------------------------------------------------------------------

// Has a change wait for another node, unless it is already waiting.
static void wait_for(karst_node *node, karst_node *obstacle) {
    if (!node->for_cover.list) {
        seat_move(&node->for_cover, &obstacle->blocking);
    }
}

static karst_result require(karst_surface *surface, karst_node *node, karst_node *needed,
                            uint32_t parts) {
    if (parts & ~needed->made) {
        TRY(karst_node_want(surface, needed, parts));
        wait_for(node, needed);
    }
    return KARST_OK;
}

static karst_result require_as_leaf(karst_surface *surface, karst_node *node, karst_node *leaf) {
    return require(surface, node, leaf, PART_BODY | transitions_of(surface, leaf->key));
}

// Requires a transition of each of the neighbours that have some level.
static karst_result require_seams(karst_surface *surface, karst_node *node, const crowd *neighbours,
                                  int32_t level) {
    for (size_t i = 0; i < neighbours->count; i++) {
        if (neighbours->nodes[i]->key.level == level) {
            TRY(require(surface, node, neighbours->nodes[i], 1U << neighbours->faces[i]));
        }
    }
    return KARST_OK;
}

static void show(karst_surface *surface, karst_node *node) {
    uint32_t transitions = transitions_of(surface, node->key);
    karst_node_drop(surface, node, node->visible & ALL_TRANSITIONS & ~transitions);
    node->is_shown = true;
    karst_handover_present(surface, node, transitions);
}

static void show_all(karst_surface *surface, const crowd *leaves) {
    for (size_t i = 0; i < leaves->count; i++) {
        show(surface, leaves->nodes[i]);
    }
}

// Splitting and merging ---------------------------------------------------------------------------

// Gives the children, and those of them that will be shown in the node's place.
static karst_result prepare_children(karst_surface *surface, karst_node *node, crowd *children,
                                     crowd *heirs) {
    node->has_understudies |= node->is_shown;
    for (uint32_t octant = 0; octant < 8; octant++) {
        karst_chunk_key key = chunk_key_child(node->key, octant);
        if (!is_in_extent(surface, key)) {
            continue;
        }
        karst_node *child = karst_node_get(surface, key);
        if (!child) {
            return FAIL_MEMORY();
        }
        children->nodes[children->count++] = child;
        if (node->is_shown && focus_judge(&surface->focus, key, 0) & VERDICT_MESHED) {
            heirs->nodes[heirs->count++] = child;
            TRY(require_as_leaf(surface, node, child));
        }
    }
    return KARST_OK;
}

static void wake_all(karst_surface *surface, const crowd *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        karst_node_wake(surface, nodes->nodes[i]);
    }
}

static karst_result try_to_split(karst_surface *surface, karst_node *node) {
    crowd supports = supports_of(surface, node);
    for (size_t i = 0; i < supports.count; i++) {
        if (supports.nodes[i]->role != NODE_BRANCH) {
            wait_for(node, supports.nodes[i]);
            return KARST_OK;
        }
    }
    crowd children = {0};
    crowd heirs = {0};
    crowd neighbours = neighbours_of(surface, node);
    karst_result result = require_seams(surface, node, &neighbours, node->key.level);
    result = result == KARST_OK ? prepare_children(surface, node, &children, &heirs) : result;
    if (result == KARST_OK && !node->for_cover.list) {
        karst_node_drop(surface, node, ALL_PARTS);
        node->role = NODE_BRANCH;
        node->has_understudies = false;
        for (size_t i = 0; i < children.count; i++) {
            children.nodes[i]->role = NODE_LEAF;
            children.nodes[i]->verdict &= VERDICT_LOSSY;
        }
        show_all(surface, &heirs);
        show_all(surface, &neighbours);
        karst_node_unblock(surface, node);
    }
    wake_all(surface, &children); // Also frees those that it has no use for yet.
    return result;
}

static void dismiss(karst_surface *surface, const crowd *children) {
    for (size_t i = 0; i < children->count; i++) {
        karst_node_drop(surface, children->nodes[i], ALL_PARTS);
        children->nodes[i]->role = NODE_OUTSIDE;
    }
    wake_all(surface, children);
}

// Nothing pins the node, so its children are leaves.
static karst_result try_to_merge(karst_surface *surface, karst_node *node) {
    crowd children = children_of(surface, node);
    crowd neighbours = neighbours_of(surface, node);
    bool is_heir = false;
    for (size_t i = 0; i < children.count; i++) {
        is_heir |= children.nodes[i]->is_shown;
    }
    is_heir &= (node->verdict & (VERDICT_MESHED | VERDICT_REMOTE)) == VERDICT_MESHED;
    if (is_heir) {
        TRY(require_as_leaf(surface, node, node));
    }
    if (surface->recipe.family == FAMILY_BLOCKY) {
        TRY(require_seams(surface, node, &neighbours, node->key.level - 1));
    }
    if (node->for_cover.list) {
        return KARST_OK;
    }
    dismiss(surface, &children);
    node->role = NODE_LEAF;
    if (is_heir) {
        show(surface, node);
    }
    show_all(surface, &neighbours);
    set_pinning(surface, node, false);
    karst_node_wake(surface, node);
    return KARST_OK;
}

static karst_result review_leaf(karst_surface *surface, karst_node *node, bool splits) {
    set_pinning(surface, node, splits);
    bool is_meshed = node->verdict & VERDICT_MESHED;
    bool is_stopgap = node->is_shown && !(node->verdict & VERDICT_BYPASSED);
    if (!is_meshed || (splits && !is_stopgap)) {
        karst_node_drop(surface, node, ALL_PARTS);
    }
    if (splits) {
        return try_to_split(surface, node);
    }
    if (node->has_understudies) {
        crowd children = children_of(surface, node);
        dismiss(surface, &children);
        node->has_understudies = false;
    }
    if (is_meshed && !node->is_shown) {
        TRY(require_as_leaf(surface, node, node));
        if (!node->for_cover.list) {
            show(surface, node);
        }
    }
    return KARST_OK;
}

karst_result karst_cover_review(karst_surface *surface, karst_node *node) {
    seat_move(&node->for_cover, NULL);
    if (node->role == NODE_OUTSIDE) {
        return KARST_OK;
    }
    node->verdict = (uint8_t)focus_judge(&surface->focus, node->key, node->verdict);
    bool splits = node->verdict & VERDICT_SPLIT || node->pins != 0;
    if (node->role == NODE_LEAF) {
        return review_leaf(surface, node, splits);
    }
    if (!splits) {
        return try_to_merge(surface, node);
    }
    karst_node_drop(surface, node, ALL_PARTS); // A merge may have been called off.
    return KARST_OK;
}

karst_result karst_cover_plant(karst_surface *surface) {
    karst_box roots = tree_extent(surface, ROOT_LEVEL);
    FOR_EACH_IN_BOX (at, roots) {
        karst_node *root = karst_node_get(surface, chunk_key(at, ROOT_LEVEL));
        if (!root) {
            return FAIL_MEMORY();
        }
        root->role = NODE_LEAF;
    }
    return KARST_OK;
}

const karst_node *karst_cover_leaf(const karst_surface *surface, karst_chunk_key key) {
    const karst_node *node = NULL;
    for (int32_t level = 0; level <= ROOT_LEVEL && (!node || node->role != NODE_LEAF); level++) {
        node = node_find(surface, chunk_key_above(key, level));
    }
    return node;
}
