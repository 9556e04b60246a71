// Files that come from outside while the game is on: models to stamp, and worlds to go to.
#include "common/model_source.h"
#include "common/places.h"
#include "sandbox/session.h"

#include <stdlib.h>
#include <string.h>

status session_hold(session *run, const char *path) {
    if (!is_vox_file(path) && !is_mesh_file(path)) {
        return FAILED("%s cannot be stamped: give a .vox file or a mesh", path);
    }
    source model = {0};
    status outcome = read_model(&model, &(source_options){.name = path});
    if (outcome == STATUS_OK && !has_voxels(karst_prefab_solid_bounds(model.prefab))) {
        outcome = FAILED("%s has no voxels to stamp", path);
    }
    if (outcome == STATUS_OK && stage_hold(&run->set, model.prefab) != KARST_OK) {
        outcome = FAILED("%s cannot be stamped: %s", path, karst_last_error());
    }
    source_close(&model);
    return outcome;
}

// The world that is left stays as it is until the new one has opened, and it has been saved.
static status go_to(session *run, const char *path) {
    size_t size = strlen(path) + 1;
    char *name = memcpy(allocate(size, 1), path, size);
    stage_plan plan = {.file = is_world_file(name) ? name : NULL,
                       .source = {name, .threads = run->settings.plan.source.threads}};
    stage next = {0};
    char news[MESSAGE_SIZE] = "";
    if (stage_open(&next, &plan, NULL) != STATUS_OK || session_keep(run, news) != STATUS_OK) {
        session_tell(run, last_note());
        stage_close(&next);
        free(name);
        return STATUS_OK;
    }
    status outcome = session_change_stage(run, &next);
    free(run->dropped);
    run->dropped = name;
    run->settings.plan = plan;
    run->first_scene = run->set.scene;
    if (news[0] != '\0') {
        session_tell(run, news);
    }
    return outcome;
}

status session_drop(session *run, const char *path) {
    if (is_unattended(&run->settings)) {
        return STATUS_OK;
    }
    run->input.in_menu = run->shows_help = false;
    if (run->set.play.player.kit != KIT_STAMP || !(is_vox_file(path) || is_mesh_file(path))) {
        return session_may_leave(run) ? go_to(run, path) : STATUS_OK;
    }
    if (session_hold(run, path) != STATUS_OK) {
        session_tell(run, last_note());
    }
    return STATUS_OK;
}
