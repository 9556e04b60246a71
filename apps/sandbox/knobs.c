// The picture's knobs, and what they do to a frame.
#include "sandbox/knobs.h"

#include <karst/detail.h>
#include <stdlib.h>

enum { SWITCH_OFF = CHOICE_AUTO + 1, SWITCH_ON };
enum { PATH_MARCH = 1, PATH_RASTER, PATH_TRACED };

#define BLOOM_WHEN_ON 0.06F

// After "auto", those that stand for an enumeration follow its order.
static const char *const qualities[] = {"auto",   "lowest", "low", "handheld",
                                        "medium", "high",   NULL};
static const char *const looks[] = {"auto", "face", "trilinear", "gradient", "contour", NULL};
static const char *const lightings[] = {"auto", "full", "plain", "reference", NULL};
static const char *const layouts[] = {"auto", "single", "split", "stereo", NULL};
static const char *const switches[] = {"auto", "off", "on", NULL};
static const char *const paths[] = {"auto", "march", "raster", "traced", NULL};
static const char *const levels[] = {"auto", "distance", "content", NULL};
static const char *const budgets[] = {"auto", "50", "200", "1000", "5000", NULL};
static const char *const markings[] = {"auto", "wireframe", "chunks", NULL};
static const char *const exposures[] = {"auto", "darker", "brighter", "day", "cave", NULL};

const knob knobs[] = {
    [KNOB_QUALITY] = {"Quality", "--quality", "The preset, and how far detail reaches", "F4",
                      qualities},
    [KNOB_LOOK] = {"Look", "--look", "The surface to draw", "K", looks},
    [KNOB_LIGHTING] = {"Lighting", "--lighting", "All of it, lamp and sun alone, or path traced",
                       "G", lightings},
    [KNOB_VIEWS] = {"Views", "--views", "Two players, or two eyes", "V", layouts},
    [KNOB_CUTAWAY] = {"Cutaway", "--cutaway", "See caves from inside the rock", "O", switches},
    [KNOB_PATH] = {"Path", "--path", "Rays, triangles, or triangles in traced light", NULL, paths},
    [KNOB_TRANSITIONS] = {"Transitions", "--transitions", "Close the meshes' seams between levels",
                          NULL, switches},
    [KNOB_LEVELS] = {"Levels by", "--levels", "What chooses a smooth mesh's detail", NULL, levels},
    [KNOB_MESHING] = {"Meshing", "--meshing", "Microseconds a frame for new meshes", NULL, budgets},
    [KNOB_MESHES] = {"Meshes", "--meshes", "Mark their edges, or their chunks", NULL, markings},
    [KNOB_ANTIALIASING] = {"Anti-aliasing", "--antialiasing", "Over the frames", NULL, switches},
    [KNOB_BLOOM] = {"Bloom", "--bloom", "The glow around bright things", NULL, switches},
    [KNOB_EXPOSURE] = {"Exposure", "--exposure", "The last two hold it still", NULL, exposures},
};

argument knob_option(knob_id id, choices *chosen) {
    return choice_option(knobs[id].option, knobs[id].choices, &chosen->of[id], knobs[id].help);
}

void knob_turn(knob_id id, choices *chosen) {
    chosen->of[id] = knobs[id].choices[chosen->of[id] + 1] ? chosen->of[id] + 1 : CHOICE_AUTO;
}

static bool is_on(uint32_t choice, bool by_itself) {
    return choice == CHOICE_AUTO ? by_itself : choice != SWITCH_OFF;
}

bool knobs_describe_raster(const choices *chosen, const raster_wish *wish,
                           karst_raster_desc *desc) {
    uint32_t path = chosen->of[KNOB_PATH];
    *desc = karst_raster_defaults();
    desc->mirror = path == PATH_TRACED;
    desc->transitions = is_on(chosen->of[KNOB_TRANSITIONS], true);
    desc->detail_bar = is_on(chosen->of[KNOB_LEVELS], wish->by_content) ? KARST_DETAIL_BAR : 0;
    return path == CHOICE_AUTO ? wish->is_on : path != PATH_MARCH;
}

void knobs_apply(const choices *chosen, karst_quality quality, karst_frame_desc *frame) {
    static const struct {
        float factor, stops;
    } exposure[] = {{0, 0}, {0, -1}, {0, 1}, {1, 0}, {8, 0}};
    const uint32_t *of = chosen->of;
    (void)karst_frame_set_quality(frame, quality);
    if (of[KNOB_LOOK] != CHOICE_AUTO) {
        frame->look = (karst_look)(of[KNOB_LOOK] - 1);
    }
    if (of[KNOB_LIGHTING] != CHOICE_AUTO) {
        frame->lighting = (karst_lighting)(of[KNOB_LIGHTING] - 1);
    }
    if (of[KNOB_BLOOM] != CHOICE_AUTO) {
        frame->bloom = of[KNOB_BLOOM] == SWITCH_ON ? BLOOM_WHEN_ON : 0;
    }
    if (of[KNOB_MESHING] != CHOICE_AUTO) {
        frame->meshing_microseconds = (uint32_t)strtoul(budgets[of[KNOB_MESHING]], NULL, 10);
    }
    if (of[KNOB_MESHES] != CHOICE_AUTO) {
        frame->debug_view = (karst_debug_view)(KARST_DEBUG_WIREFRAME + of[KNOB_MESHES] - 1);
    }
    frame->cutaway = is_on(of[KNOB_CUTAWAY], frame->cutaway);
    frame->antialiasing = is_on(of[KNOB_ANTIALIASING], frame->antialiasing);
    frame->exposure = exposure[of[KNOB_EXPOSURE]].factor;
    frame->exposure_stops = exposure[of[KNOB_EXPOSURE]].stops;
}
