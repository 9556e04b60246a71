// KarstReport.
#include "land.h"
#include "link.h"

static void add_count(gd_dictionary *counts, const char *name, uint64_t count) {
    if (count > 0) {
        gd_put(counts, name, GD_INT(count));
    }
}

void kg_report_count(kg_report *report, karst_world *world, karst_material material,
                     uint64_t removed, uint64_t added, uint64_t too_hard) {
    karst_material_desc desc = karst_material_defaults();
    (void)karst_world_get_material(world, material, &desc);
    add_count(&report->removed, desc.name, removed);
    add_count(&report->added, desc.name, added);
    add_count(&report->too_hard, desc.name, too_hard);
    report->removed_count += (int64_t)removed;
    report->added_count += (int64_t)added;
}

kg_report *kg_report_of(const kg_land *land, const karst_report *report) {
    kg_report *made = gd_new(&kg_report_class);
    size_t count;
    const karst_material *materials = karst_report_materials(report, &count);
    for (size_t i = 0; i < count; i++) {
        kg_report_count(made, land->world, materials[i], karst_report_removed(report, materials[i]),
                        karst_report_added(report, materials[i]),
                        karst_report_too_hard(report, materials[i]));
    }
    made->sequence = (int64_t)karst_report_sequence(report);
    made->conflicts = (int64_t)karst_report_conflicts(report);
    made->bounds = kg_from_box(&land->stage.space, karst_report_bounds(report));
    return made;
}

kg_report *kg_refusal(const char *why) {
    kg_report *made = gd_new(&kg_report_class);
    made->error = gd_string_of(why);
    return made;
}

kg_report *kg_refusal_without_land(void) {
    return kg_refusal("there is no terrain that this peer may change");
}

kg_report *kg_publish(kg_land *land, const karst_report *report, int64_t peer) {
    kg_report *made = kg_report_of(land, report);
    made->peer = peer;
    karst_box bounds = karst_report_bounds(report);
    if (!kg_box_is_empty(bounds)) {
        kg_ground_touch(&land->ground, bounds);
        kg_hurry(land->node);
        KG_SIGNAL(land->node, "edited", gd_from_object(made->base.object));
        if (land->node->state->session) {
            kg_host_announce(land->node->state->session, report, peer);
        }
    }
    return made;
}

kg_report *kg_conclude(kg_land *land, karst_result result) {
    if (!KG_CHECK(result)) {
        return kg_refusal(karst_last_error());
    }
    kg_report *made = kg_publish(land, land->report, kg_own_peer(land->node->base.object));
    kg_send_signals(land->node);
    return made;
}
