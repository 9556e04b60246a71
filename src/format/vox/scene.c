// Reading the chunks of a MagicaVoxel file. Nothing is allocated for what a chunk only claims.
#include "format/vox/scene.h"

#include "base/box.h"
#include "format/text.h"
#include "format/vox/bytes.h"

enum { HEAD_BYTES = 8, CHUNK_HEAD_BYTES = 12, OLDEST_VERSION = 150, NEWEST_VERSION = 200 };

typedef struct parser {
    vox_scene *scene;
    karst_reader content; // Of the present chunk.
    karst_int3 size;
    bool has_size; // A SIZE chunk waits for its XYZI.
} parser;

// Reads `count` whole numbers between blanks. An empty text leaves the values as they are.
static bool read_numbers(karst_reader text, int32_t *values, size_t count) {
    const char *next = (const char *)text.next, *end = next + text.left;
    size_t found = 0;
    while (next != end) {
        if (*next == ' ') {
            next++;
            continue;
        }
        bool is_negative = *next == '-';
        next += is_negative || *next == '+';
        const char *digits = next;
        int64_t value = 0;
        for (; next != end && is_digit(*next) && value <= INT32_MAX; next++) {
            value = value * 10 + (*next - '0');
        }
        if (next == digits || value > INT32_MAX || found == count) {
            return false;
        }
        values[found++] = (int32_t)(is_negative ? -value : value);
    }
    return found == 0 || found == count;
}

static karst_result read_size(parser *work) {
    int32_t x = vox_take_integer(&work->content), y = vox_take_integer(&work->content);
    karst_int3 size = {x, y, vox_take_integer(&work->content)};
    if (work->has_size) {
        return FAIL(KARST_ERROR_FORMAT, "the model before it has no voxels chunk");
    }
    // Some programs write a larger size than the bytes of a voxel can fill. It moves the model.
    if (!box_holds(box_cube(int3_splat(0), 1 << 16), size)) {
        return FAIL(KARST_ERROR_FORMAT, "a model cannot be %d x %d x %d", size.x, size.y, size.z);
    }
    work->size = size;
    work->has_size = true;
    return KARST_OK;
}

static karst_result check_voxels(const vox_model *model, size_t number) {
    uint8_t highest[64] = {0};
    size_t bytes = (size_t)model->count * VOX_VOXEL_BYTES, done = 0;
    for (; done + sizeof highest <= bytes; done += sizeof highest) {
        for (size_t i = 0; i < sizeof highest; i++) {
            highest[i] = MAX(highest[i], model->voxels[done + i]);
        }
    }
    for (size_t i = 0; done + i < bytes; i++) {
        highest[i] = MAX(highest[i], model->voxels[done + i]);
    }
    const int32_t size[3] = {model->size.x, model->size.y, model->size.z};
    for (size_t i = 0; i < MIN(sizeof highest, bytes); i++) {
        size_t axis = i % VOX_VOXEL_BYTES;
        if (axis < 3 && highest[i] >= size[axis]) {
            return FAIL(KARST_ERROR_FORMAT,
                        "a voxel with %c = %d lies outside model %zu, which is %d x %d x %d",
                        (int)"xyz"[axis], highest[i], number, size[0], size[1], size[2]);
        }
    }
    return KARST_OK;
}

static karst_result read_voxels(parser *work) {
    vox_scene *scene = work->scene;
    uint32_t count = (uint32_t)vox_take_integer(&work->content);
    if (!work->has_size) {
        return FAIL(KARST_ERROR_FORMAT, "no SIZE chunk comes before it");
    }
    if (count > work->content.left / VOX_VOXEL_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "it claims %u voxels, but has room for %zu", count,
                    work->content.left / VOX_VOXEL_BYTES);
    }
    vox_model model = {work->size, work->content.next, count};
    TRY(check_voxels(&model, scene->models.count));
    TRY(ARRAY_APPEND(scene->heap, &scene->models, model));
    work->has_size = false;
    return KARST_OK;
}

static karst_result read_pack(parser *work) {
    work->scene->is_pack = true;
    return KARST_OK;
}

static karst_result read_colours(parser *work) {
    vox_palette *palette = &work->scene->palette;
    take_bytes(&work->content, palette->colours[1], sizeof palette->colours - 4);
    return KARST_OK;
}

static void keep_material(parser *work, bool is_old) {
    int32_t id = vox_take_integer(&work->content);
    if (id > 0 && id < VOX_ENTRIES) {
        work->scene->palette.materials[id].content = work->content;
        work->scene->palette.materials[id].is_old = is_old;
    }
}

static karst_result read_material(parser *work) {
    keep_material(work, false);
    return KARST_OK;
}

static karst_result read_old_material(parser *work) {
    keep_material(work, true);
    return KARST_OK;
}

static bool take_hidden(karst_reader *content) {
    return vox_text_is(vox_look_up(vox_take_dictionary(content), "_hidden"), "1");
}

static karst_result read_layer(parser *work) {
    const int32_t key[4] = {vox_take_integer(&work->content)};
    if (take_hidden(&work->content) && key[0] >= 0 &&
        !karst_map_put(&work->scene->hidden_layers, key)) {
        return FAIL_MEMORY();
    }
    return KARST_OK;
}

// Nodes -------------------------------------------------------------------------------------------

static karst_result add_node(parser *work, vox_node_kind kind, vox_node **node) {
    int32_t id = vox_take_integer(&work->content);
    if (vox_find(&work->scene->nodes, id)) {
        return FAIL(KARST_ERROR_FORMAT, "an earlier node has the id %d too", id);
    }
    *node = karst_map_put(&work->scene->nodes, (const int32_t[4]){id});
    if (!*node) {
        return FAIL_MEMORY();
    }
    **node = (vox_node){.kind = kind,
                        .is_hidden = take_hidden(&work->content),
                        .layer = -1,
                        .turn = orientation_none()};
    return KARST_OK;
}

typedef struct keyframe {
    int32_t frame;
    int32_t model;
    karst_reader pairs;
} keyframe;

// Takes a node's keyframes, and gives the last that is not after the scene's frame, or else the
// first.
static karst_result take_keyframe(parser *work, bool has_models, keyframe *chosen) {
    vox_scene *scene = work->scene;
    uint32_t count = vox_take_count(&work->content, 4);
    *chosen = (keyframe){.model = -1};
    for (uint32_t i = 0; i < count; i++) {
        keyframe key = {.model = has_models ? vox_take_integer(&work->content) : 0};
        key.pairs = vox_take_dictionary(&work->content);
        if (!read_numbers(vox_look_up(key.pairs, "_f"), &key.frame, 1) || key.frame < 0) {
            return FAIL(KARST_ERROR_FORMAT, "a keyframe's number is malformed");
        }
        bool is_later = key.frame > chosen->frame && (uint32_t)key.frame <= scene->frame;
        bool is_earlier = key.frame < chosen->frame && (uint32_t)chosen->frame > scene->frame;
        *chosen = i == 0 || is_later || is_earlier ? key : *chosen;
        scene->frame_count = MAX(scene->frame_count, (uint32_t)key.frame + 1);
    }
    return KARST_OK;
}

// Two bits each give the columns of the first two rows' entries, and three more the rows' signs.
static karst_result read_turn(karst_reader text, karst_orientation *turn) {
    int32_t bits = 4;
    bool is_number = read_numbers(text, &bits, 1);
    int32_t first = bits & 3, second = bits >> 2 & 3;
    if (!is_number || bits < 0 || bits > 127 || first == 3 || second == 3 || first == second) {
        return FAIL(KARST_ERROR_FORMAT, "its rotation is none of the 48 that there are");
    }
    *turn = (karst_orientation){{(uint8_t)first, (uint8_t)second, (uint8_t)(3 - first - second)},
                                {bits >> 4 & 1, bits >> 5 & 1, bits >> 6 & 1}};
    return KARST_OK;
}

static karst_result read_transform(parser *work) {
    vox_node *node;
    TRY(add_node(work, VOX_TRANSFORM, &node));
    node->children = take_part(&work->content, 4).next;
    node->child_count = 1;
    vox_take_integer(&work->content); // Reserved.
    node->layer = vox_take_integer(&work->content);
    keyframe key;
    TRY(take_keyframe(work, false, &key));
    int32_t shift[3] = {0};
    if (!read_numbers(vox_look_up(key.pairs, "_t"), shift, 3)) {
        return FAIL(KARST_ERROR_FORMAT, "its translation is not three whole numbers");
    }
    node->shift = (karst_int3){shift[0], shift[1], shift[2]};
    return read_turn(vox_look_up(key.pairs, "_r"), &node->turn);
}

static karst_result read_group(parser *work) {
    vox_node *node;
    TRY(add_node(work, VOX_GROUP, &node));
    node->child_count = vox_take_count(&work->content, 4);
    node->children = work->content.next;
    return KARST_OK;
}

static karst_result read_shape(parser *work) {
    vox_node *node;
    keyframe key;
    TRY(add_node(work, VOX_SHAPE, &node));
    TRY(take_keyframe(work, true, &key));
    node->model = key.model;
    return KARST_OK;
}

// The file ----------------------------------------------------------------------------------------

static karst_result read_content(parser *work, const char *id) {
    static const struct {
        char id[5];
        karst_result (*read)(parser *work);
    } known[] = {{"MATL", read_material},  {"SIZE", read_size},    {"XYZI", read_voxels},
                 {"nTRN", read_transform}, {"nGRP", read_group},   {"nSHP", read_shape},
                 {"LAYR", read_layer},     {"RGBA", read_colours}, {"MATT", read_old_material},
                 {"PACK", read_pack}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (memcmp(id, known[i].id, 4) == 0) {
            karst_result result = known[i].read(work);
            return work->content.failed
                       ? FAIL(KARST_ERROR_FORMAT, "it is too short for its content")
                       : result;
        }
    }
    return KARST_OK;
}

static karst_result fail_in_chunk(karst_result result, const char *id, size_t offset) {
    char shown[5] = "????";
    for (size_t i = 0; i < 4; i++) {
        shown[i] = (char)(id[i] >= ' ' && id[i] <= '~' ? id[i] : '?');
    }
    return FAIL(result, "the %s chunk at byte %zu: %s", shown, offset, karst_last_error());
}

static karst_result take_chunk(karst_reader *reader, char id[4], karst_reader *content,
                               karst_reader *children) {
    size_t left = reader->left;
    take_bytes(reader, id, 4);
    uint64_t content_size = (uint32_t)vox_take_integer(reader);
    uint64_t children_size = (uint32_t)vox_take_integer(reader);
    *content = take_part(reader, content_size);
    *children = take_part(reader, children_size);
    if (reader->failed) {
        return FAIL(KARST_ERROR_FORMAT,
                    "it takes %llu bytes and %zu are left, so the file is cut short or damaged",
                    (unsigned long long)(CHUNK_HEAD_BYTES + content_size + children_size), left);
    }
    return KARST_OK;
}

// Voxlap and the Build engine's tools write three sizes, a byte for each voxel, and a palette.
static bool is_slab_file(karst_reader file) {
    size_t size = file.left;
    uint64_t volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side = (uint32_t)vox_take_integer(&file);
        volume *= MIN(side, 1U << 20);
    }
    return !file.failed && 12 + volume + 768 == size;
}

static karst_result read_head(vox_scene *scene, karst_reader *file) {
    if (file->left == 0) {
        return FAIL(KARST_ERROR_FORMAT, "the file is empty");
    }
    if (memcmp(file->next, "VOX ", MIN(file->left, 4)) != 0) {
        return FAIL(KARST_ERROR_FORMAT, "it is not a MagicaVoxel file: %s",
                    is_slab_file(*file)
                        ? "it has the layout of SLAB6 and the Build engine"
                        : "it does not start with \"VOX \" (Dialogic sound and other voxel "
                          "programs use the name .vox too)");
    }
    if (file->left < HEAD_BYTES + CHUNK_HEAD_BYTES) {
        return FAIL(KARST_ERROR_FORMAT, "the file is cut short within its head");
    }
    vox_take_integer(file);
    scene->version = (uint32_t)vox_take_integer(file);
    if (scene->version < OLDEST_VERSION || scene->version > NEWEST_VERSION) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "it is of version %u, and Karst reads %d to %d",
                    scene->version, OLDEST_VERSION, NEWEST_VERSION);
    }
    return memcmp(file->next, "MAIN", 4) == 0
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "it does not begin with a MAIN chunk");
}

// Whether bytes are only what a transfer or an editor may have added to a file's end.
static bool is_padding(karst_reader rest) {
    while (rest.left != 0) {
        if (take_byte(&rest) > ' ') {
            return false;
        }
    }
    return true;
}

karst_result karst_vox_scene_parse(vox_scene *scene, karst_heap *heap, const void *bytes,
                                   size_t size, uint32_t frame) {
    *scene = (vox_scene){.heap = heap, .frame = frame, .frame_count = 1};
    karst_map_init(&scene->nodes, heap, sizeof(vox_node));
    karst_map_init(&scene->hidden_layers, heap, 0);
    karst_vox_palette_init(&scene->palette);
    karst_reader file = reader_of(bytes, size), chunks, passed_over;
    TRY(read_head(scene, &file));
    char id[4];
    if (take_chunk(&file, id, &passed_over, &chunks) != KARST_OK) {
        return fail_in_chunk(KARST_ERROR_FORMAT, id, HEAD_BYTES);
    }
    if (!is_padding(file)) {
        return FAIL(KARST_ERROR_FORMAT, "the MAIN chunk's size leaves out the last %zu bytes",
                    file.left);
    }
    parser work = {.scene = scene};
    while (chunks.left != 0) {
        size_t offset = (size_t)(chunks.next - (const uint8_t *)bytes);
        karst_result result = take_chunk(&chunks, id, &work.content, &passed_over);
        result = result == KARST_OK ? read_content(&work, id) : result;
        if (result != KARST_OK) {
            return fail_in_chunk(result, id, offset);
        }
    }
    if (work.has_size) {
        return FAIL(KARST_ERROR_FORMAT, "the last model has no voxels chunk");
    }
    if (scene->is_pack && scene->nodes.count == 0) {
        scene->frame_count = (uint32_t)MAX(scene->models.count, 1);
    }
    return KARST_OK;
}

void karst_vox_scene_release(vox_scene *scene) {
    ARRAY_RELEASE(scene->heap, &scene->models);
    karst_map_release(&scene->nodes);
    karst_map_release(&scene->hidden_layers);
}
