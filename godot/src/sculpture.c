// A KarstWorld's `edits`: the script of ops that the editor's brushes write.
#include "land.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A save has this once it has the edits. It holds the last of their ops, in decimal, or the word
// below while they are being applied.
static const char floor_blob[] = "karst.godot.edits", unfinished[] = "unfinished";

static karst_result apply_line(karst_world *world, const karst_script *script, size_t index) {
    if (karst_script_ticks(script, index) > 0) {
        return kg_fail(KARST_ERROR_UNSUPPORTED, "ticks cannot be among them");
    }
    karst_op op = karst_op_defaults();
    KG_TRY(karst_script_op(script, index, &op));
    const char *material = karst_script_material(script, index);
    if (material) {
        KG_TRY(karst_world_find_material(world, material, &op.material));
    }
    op.load_first = true;
    return karst_world_apply(world, &op, NULL);
}

static karst_result apply_stroke(karst_world *world, const char *text) {
    karst_script *script;
    KG_TRY(karst_script_parse(text, strlen(text), "edits", NULL, &script));
    karst_result result = KARST_OK;
    karst_world_begin_stroke(world);
    for (size_t i = 0; result == KARST_OK && i < karst_script_count(script); i++) {
        result = apply_line(world, script, i);
        if (result != KARST_OK) {
            kg_fail(result, "edits:%u: %s", karst_script_line(script, i), karst_last_error());
        }
    }
    karst_world_end_stroke(world);
    karst_script_destroy(script);
    return result;
}

static karst_history history_of(karst_world *world) {
    karst_history history = {.size = sizeof history};
    (void)karst_world_get_history(world, &history);
    return history;
}

karst_result kg_sculpture_start(kg_land *land) {
    char digits[24] = "";
    size_t size;
    KG_TRY(karst_world_get_blob(land->world, floor_blob, digits, sizeof digits - 1, &size));
    land->sculpture.text = gd_text_of(land->node->edits);
    if (strcmp(digits, unfinished) == 0) { // An error or a crash cut the last attempt short.
        KG_TRY(history_of(land->world).undo ? karst_world_undo(land->world, NULL) : KARST_OK);
    } else if (size > 0 || history_of(land->world).sequence != 0) { // Or another program made it.
        land->undo_floor = strtoull(digits, NULL, 10);
        return KARST_OK;
    }
    KG_TRY(karst_world_set_blob(land->world, floor_blob, unfinished, strlen(unfinished)));
    KG_TRY(apply_stroke(land->world, land->sculpture.text));
    land->undo_floor = history_of(land->world).sequence;
    int length = snprintf(digits, sizeof digits, "%llu", (unsigned long long)land->undo_floor);
    return karst_world_set_blob(land->world, floor_blob, digits, (size_t)length);
}

// Undoes strokes until the text that has been applied starts `text`.
static bool take_back(kg_land *land, const char *text) {
    kg_sculpture *sculpture = &land->sculpture;
    while (strncmp(sculpture->text, text, strlen(sculpture->text)) != 0) {
        if (sculpture->strokes.count == 0) {
            return false;
        }
        kg_stroke stroke = sculpture->strokes.items[--sculpture->strokes.count];
        sculpture->text[stroke.start] = '\0';
        if (stroke.undo && (history_of(land->world).undo != stroke.undo ||
                            karst_world_undo(land->world, NULL) != KARST_OK)) {
            return false;
        }
    }
    return true;
}

bool kg_sculpture_follow(kg_land *land) {
    kg_sculpture *sculpture = &land->sculpture;
    char *text = gd_text_of(land->node->edits);
    bool is_followed = take_back(land, text);
    size_t start = strlen(sculpture->text);
    if (is_followed && text[start] != '\0') {
        uint64_t before = history_of(land->world).undo;
        is_followed = (start == 0 || text[start - 1] == '\n') &&
                      apply_stroke(land->world, text + start) == KARST_OK;
        uint64_t after = history_of(land->world).undo;
        APPEND(&sculpture->strokes, (kg_stroke){start, after == before ? 0 : after});
    }
    free(sculpture->text);
    sculpture->text = text;
    return is_followed;
}
