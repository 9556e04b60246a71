// Keeping a play-through in a world's blobs: a synopsis, and pages of commands.
#include "sandbox/playthrough.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <xxhash.h>

#define SYNOPSIS_BLOB "karst.sandbox.play"

// It changes with the layout of what is saved, and with any rule that moves a player otherwise.
enum { VERSION = 2 };

_Static_assert(sizeof(command) == 10 && sizeof(player) == 600 && sizeof(synopsis) == 1296,
               "a new layout needs a new version");

typedef struct page_name {
    char text[KARST_BLOB_NAME_MAX + 1];
} page_name;

static page_name name_page(uint64_t page) {
    page_name name;
    (void)snprintf(name.text, sizeof name.text, SYNOPSIS_BLOB "/%" PRIu64, page);
    return name;
}

static uint64_t checksum_of(const synopsis *summary) {
    return XXH64(summary, offsetof(synopsis, checksum), 0);
}

static uint64_t chained(uint64_t checksum, const command *order) {
    return XXH64(order, sizeof *order, checksum);
}

static moment moment_of(const game *play) {
    karst_history history = {.size = sizeof history};
    (void)karst_world_get_history(play->world, &history);
    return (moment){play->player, history.sequence, karst_world_hash(play->world)};
}

// Reading -----------------------------------------------------------------------------------------

#define BECAUSE(...) ((void)snprintf(cause, CAUSE_SIZE, __VA_ARGS__), false)

static bool read_blob(karst_world *world, const char *name, void *bytes, size_t capacity,
                      size_t *size, char *cause) {
    return karst_world_get_blob(world, name, bytes, capacity, size) == KARST_OK ||
           BECAUSE("the play-through cannot be read: %s", karst_last_error());
}

static bool read_synopsis(synopsis *summary, karst_world *world, char *cause) {
    size_t size = 0;
    if (!read_blob(world, SYNOPSIS_BLOB, summary, sizeof *summary, &size, cause)) {
        return false;
    }
    if (size == 0) {
        return BECAUSE("it holds no play-through; karst-sandbox --save records one");
    }
    if (size >= sizeof summary->version && summary->version != VERSION) {
        return BECAUSE("the play-through is of version %" PRIu64 ", and this program plays %d",
                       summary->version, VERSION);
    }
    bool is_sound = size == sizeof *summary && summary->checksum == checksum_of(summary) &&
                    summary->ticks <= MAX_TICKS && summary->scene[SCENE_NAME_SIZE - 1] == '\0';
    return is_sound || BECAUSE("the play-through's synopsis is damaged");
}

bool playthrough_read(playthrough *record, karst_world *world, tape *commands, char *cause) {
    if (!read_synopsis(&record->synopsis, world, cause)) {
        return false;
    }
    uint64_t checksum = 0;
    for (uint64_t first = 0; first < record->synopsis.ticks; first += PAGE_TICKS) {
        uint64_t left = record->synopsis.ticks - first;
        size_t count = left < PAGE_TICKS ? (size_t)left : PAGE_TICKS;
        size_t size = 0;
        if (!read_blob(world, name_page(first / PAGE_TICKS).text, record->page, sizeof record->page,
                       &size, cause)) {
            return false;
        }
        if (size < count * sizeof(command)) {
            return BECAUSE("the play-through is damaged: it breaks off at tick %" PRIu64,
                           first + size / sizeof(command));
        }
        memcpy(tape_extend(commands, count), record->page, count * sizeof(command));
        for (size_t i = 0; i < count; i++) {
            checksum = chained(checksum, &record->page[i]);
        }
    }
    return checksum == record->synopsis.commands_checksum ||
           BECAUSE("the play-through is damaged: its commands do not match their checksum");
}

static bool has_blob(karst_world *world, const char *name) {
    size_t size = 0;
    char first;
    return karst_world_get_blob(world, name, &first, 1, &size) != KARST_OK || size > 0;
}

bool playthrough_exists(karst_world *world) {
    return has_blob(world, SYNOPSIS_BLOB);
}

bool playthrough_matches(const playthrough *record, const game *play) {
    moment now = moment_of(play);
    return memcmp(&now, &record->synopsis.end, sizeof now) == 0;
}

// Recording ---------------------------------------------------------------------------------------

// The page goes first: cut off between the two, the file still holds all that the synopsis counts.
karst_result playthrough_store(playthrough *record, const game *play) {
    synopsis *summary = &record->synopsis;
    if (summary->ticks > 0) {
        uint64_t last = summary->ticks - 1;
        ATTEMPT(karst_world_set_blob(play->world, name_page(last / PAGE_TICKS).text, record->page,
                                     (size_t)(last % PAGE_TICKS + 1) * sizeof(command)));
    }
    summary->end = moment_of(play);
    summary->checksum = checksum_of(summary);
    return karst_world_set_blob(play->world, SYNOPSIS_BLOB, summary, sizeof *summary);
}

karst_result playthrough_begin(playthrough *record, const game *play, const char *scene) {
    record->synopsis = (synopsis){.version = VERSION, .start = moment_of(play)};
    (void)snprintf(record->synopsis.scene, SCENE_NAME_SIZE, "%s", scene);
    return playthrough_store(record, play);
}

karst_result playthrough_add(playthrough *record, const game *play, const command *order) {
    synopsis *summary = &record->synopsis;
    if (summary->ticks == MAX_TICKS) {
        synopsis full = *summary;
        return playthrough_begin(record, play, full.scene);
    }
    record->page[summary->ticks++ % PAGE_TICKS] = *order;
    summary->commands_checksum = chained(summary->commands_checksum, order);
    bool has_edited = moment_of(play).sequence != summary->end.sequence;
    return has_edited || summary->ticks % PAGE_TICKS == 0 ? playthrough_store(record, play)
                                                          : KARST_OK;
}
