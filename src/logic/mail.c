// Queues of inputs, and a tick's events.
#include "logic/mail.h"

#include "base/text.h"

#include <karst/save.h>
#include <karst/world.h>

karst_result karst_mailbox_add(karst_heap *heap, karst_mailbox *box, karst_guest_input_kind kind,
                               size_t byte_count, karst_letter **letter) {
    uint8_t *out;
    TRY(bytes_extend(heap, &box->bytes, letter_size(byte_count), &out));
    memset(out, 0, letter_size(byte_count));
    box->bytes.count += letter_size(byte_count);
    *letter = (karst_letter *)(void *)out;
    (*letter)->input.kind = kind;
    (*letter)->input.byte_count = (uint32_t)byte_count;
    return KARST_OK;
}

void karst_mailbox_cut(karst_mailbox *box, size_t offset, size_t size) {
    if (size != 0) {
        box->bytes.count -= size;
        memmove(box->bytes.items + offset, box->bytes.items + offset + size,
                box->bytes.count - offset);
    }
}

// Outcomes in the save ----------------------------------------------------------------------------

karst_result karst_outcomes_encode(karst_world *world, karst_heap *heap, const karst_mailbox *box,
                                   karst_bytes *bytes) {
    enum { MOST_FOR_EACH = 3 * VARINT_MAX_BYTES + KARST_MATERIAL_NAME_MAX };
    bytes->count = 0;
    const karst_letter *letter;
    FOR_EACH_LETTER (letter, box) {
        const karst_guest_yield *yields = (const void *)(letter + 1);
        size_t count = letter->input.byte_count / sizeof *yields;
        uint8_t *out;
        TRY(bytes_extend(heap, bytes, (count + 1) * MOST_FOR_EACH, &out));
        out =
            put_varint(put_varint(put_varint(out, letter->input.tag), letter->input.result), count);
        for (size_t i = 0; i < count; i++) {
            karst_material_desc desc = {.size = sizeof desc};
            TRY(karst_world_get_material(world, (karst_material)yields[i].material, &desc));
            out = put_string(out, desc.name, strlen(desc.name));
            out = put_varint(put_varint(out, yields[i].removed), yields[i].added);
        }
        bytes_settle(bytes, out);
    }
    return KARST_OK;
}

karst_result karst_outcomes_decode(karst_world *world, karst_heap *heap, karst_reader bytes,
                                   karst_mailbox *box) {
    while (bytes.left != 0 && box->bytes.count <= KARST_MAX_BLOB_BYTES) {
        uint64_t tag = take_varint(&bytes);
        uint32_t result = take_bounded(&bytes, UINT8_MAX);
        uint32_t count = take_bounded(&bytes, KARST_MAX_MATERIALS);
        karst_letter *letter;
        TRY(karst_mailbox_add(heap, box, KARST_GUEST_OUTCOME, count * sizeof(karst_guest_yield),
                              &letter));
        letter->input.tag = tag;
        letter->input.result = result;
        karst_guest_yield *yields = (void *)(letter + 1);
        for (size_t i = 0; i < count; i++) {
            char name[KARST_MATERIAL_NAME_MAX + 1];
            karst_material material = KARST_AIR;
            take_text(&bytes, name, sizeof name);
            reader_expect(&bytes, karst_world_find_material(world, name, &material) == KARST_OK);
            yields[i].material = material;
            yields[i].removed = take_varint(&bytes);
            yields[i].added = take_varint(&bytes);
        }
    }
    return reader_is_done(&bytes)
               ? KARST_OK
               : FAIL(KARST_ERROR_FORMAT, "the outcomes that the logic saved are damaged");
}

// Events ------------------------------------------------------------------------------------------

karst_result karst_outbox_add(karst_heap *heap, karst_outbox *box, karst_logic_event event) {
    uint8_t *out;
    TRY(ARRAY_RESERVE(heap, &box->notices, box->notices.count + 1));
    TRY(bytes_extend(heap, &box->texts, event.byte_count + 1, &out));
    *put_bytes(out, event.text, event.byte_count) = '\0';
    if (event.kind != KARST_LOGIC_MESSAGE) {
        karst_make_printable((char *)out, event.byte_count);
    }
    event.size = sizeof event;
    event.text = NULL;
    box->notices.items[box->notices.count++] = (karst_logic_notice){event, box->texts.count};
    box->texts.count += event.byte_count + 1;
    return KARST_OK;
}

void karst_outbox_close(karst_outbox *box) {
    for (size_t i = 0; i < box->notices.count; i++) {
        box->notices.items[i].event.text =
            (const char *)box->texts.items + box->notices.items[i].offset;
    }
}
