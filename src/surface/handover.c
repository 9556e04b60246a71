// The queue of swaps. Each is delivered in two passes: first each new mesh is prepared, for as
// many frames as that takes, and then all of them happen at once.
#include "surface/cache.h"

#include <string.h>

karst_result karst_handover_reserve(karst_surface *surface, size_t fresh_panels) {
    // A swap has at most one event for a panel.
    return ARRAY_RESERVE(surface->heap, &surface->handover.events,
                         surface->handover.sealed + surface->panel_count + fresh_panels);
}

// The event has a reference to the panel.
static void post(karst_surface *surface, karst_node *node, karst_surface_event_kind kind,
                 karst_panel *panel) {
    karst_handover *handover = &surface->handover;
    handover->events.items[handover->events.count++] =
        (karst_queued_event){.panel = panel, .kind = (uint8_t)kind};
    panel->references++;
    node->swap = handover->sealed_swaps + 1;
}

// Takes back the event that this swap has for a wall, if any. Only walls come and go more than
// once.
static bool take_back(karst_surface *surface, const karst_node *node, karst_panel *panel) {
    karst_handover *handover = &surface->handover;
    bool may_have_one = panel->is_wall && node->swap > handover->sealed_swaps;
    for (size_t i = may_have_one ? handover->events.count : 0; i-- > handover->sealed;) {
        if (handover->events.items[i].panel == panel) {
            handover->events.items[i] = handover->events.items[--handover->events.count];
            panel->references--;
            return true;
        }
    }
    return false;
}

void karst_handover_show(karst_surface *surface, karst_node *node, karst_panel *panel,
                         bool is_shown) {
    if (panel->is_shown != is_shown && !take_back(surface, node, panel)) {
        post(surface, node, is_shown ? KARST_SURFACE_SHOW : KARST_SURFACE_REMOVE, panel);
    }
    panel->is_shown = is_shown;
}

void karst_handover_present(karst_surface *surface, karst_node *node, uint32_t transitions) {
    node->visible = (uint8_t)(PART_BODY | transitions);
    for (karst_panel *panel = node->panels; panel; panel = panel->sibling) {
        uint32_t finer_faces = panel->triangles.borders ? transitions : 0;
        if (node->visible & slot_part(panel->slot) && !panel->is_wall) {
            if (panel->is_shown && panel->finer_faces != finer_faces) {
                post(surface, node, KARST_SURFACE_RESEAM, panel);
            }
            karst_handover_show(surface, node, panel, true);
            panel->finer_faces = finer_faces;
        }
    }
    karst_seams_review(surface, node, transitions);
}

void karst_handover_replace(karst_surface *surface, karst_node *node, uint32_t slot,
                            karst_panel *panel) {
    karst_panel **link = &node->panels;
    while (*link && (*link)->slot != slot) {
        link = &(*link)->sibling;
    }
    karst_panel *old = *link;
    if (old) {
        *link = old->sibling;
        surface->panel_count--;
        karst_handover_show(surface, node, old, false);
        karst_panel_release(surface->heap, old);
    }
    if (panel) {
        panel->sibling = *link;
        *link = panel;
        surface->panel_count++;
    }
}

void karst_handover_seal(karst_handover *handover) {
    handover->sealed_swaps += handover_has_open_swap(handover);
    while (handover_has_open_swap(handover)) {
        karst_queued_event *event = &handover->events.items[handover->sealed++];
        event->finer_faces = (uint8_t)event->panel->finer_faces;
        event->ends_swap = !handover_has_open_swap(handover);
    }
}

static void count_in(karst_handover *handover, karst_queued_event event) {
    if (event.kind == KARST_SURFACE_SHOW) {
        handover->shown_meshes++;
        handover->shown_bytes += event.panel->bytes;
    } else if (event.kind == KARST_SURFACE_REMOVE) {
        handover->shown_meshes--;
        handover->shown_bytes -= event.panel->bytes;
    }
}

// The rest moves to the front once it is the lesser part.
static void end_swap(karst_handover *handover) {
    size_t left = handover_backlog(handover);
    handover->swaps++;
    if (left <= handover->delivered) {
        memmove(handover->events.items, handover->events.items + handover->delivered,
                left * sizeof *handover->events.items);
        handover->events.count = handover->sealed = left;
        handover->prepared = handover->delivered = 0;
    }
}

static bool is_prepared(const karst_handover *handover) {
    return handover->prepared > handover->delivered &&
           handover->events.items[handover->prepared - 1].ends_swap;
}

karst_surface_event karst_handover_next(karst_surface *surface) {
    karst_handover *handover = &surface->handover;
    while (!is_prepared(handover)) {
        karst_queued_event event = handover->events.items[handover->prepared++];
        if (event.kind == KARST_SURFACE_SHOW) {
            event.panel->mesh.user = 0; // A wall may have been shown before.
            event.panel->mesh.finer_faces = event.finer_faces;
            return (karst_surface_event){KARST_SURFACE_PREPARE, &event.panel->mesh};
        }
    }
    karst_queued_event event = handover->events.items[handover->delivered++];
    event.panel->mesh.finer_faces = event.finer_faces;
    count_in(handover, event);
    handover->last_panel = event.panel;
    handover->is_under_way = !event.ends_swap;
    if (event.ends_swap) {
        end_swap(handover);
    }
    return (karst_surface_event){(karst_surface_event_kind)event.kind, &event.panel->mesh};
}

void karst_handover_forget(karst_surface *surface) {
    karst_panel_release(surface->heap, surface->handover.last_panel);
    surface->handover.last_panel = NULL;
}

void karst_handover_release(karst_surface *surface) {
    karst_handover *handover = &surface->handover;
    karst_handover_forget(surface);
    for (size_t i = handover->delivered; i < handover->events.count; i++) {
        karst_panel_release(surface->heap, handover->events.items[i].panel);
    }
    ARRAY_RELEASE(surface->heap, &handover->events);
}
