// Writing the record of inputs, and reading it back. docs/format.md describes its bytes.
#include "net/ledger.h"

#include "world/world.h"

#include <inttypes.h>
#include <stdio.h>

#define HEAD_NAME "karst.inputs"

enum { LEDGER_VERSION = 1, PAGE_BYTES = 4096, MAX_PAGE_GAP = 64 };

typedef struct page_name {
    char text[sizeof HEAD_NAME + 21];
} page_name;

static page_name name_of(uint64_t page) {
    page_name name;
    (void)snprintf(name.text, sizeof name.text, HEAD_NAME ".%" PRIu64, page);
    return name;
}

static karst_result fail_malformed(void) {
    return FAIL(KARST_ERROR_FORMAT, "the world's record of inputs is malformed");
}

// Reading -----------------------------------------------------------------------------------------

static karst_result read_head(karst_ledger *ledger) {
    uint8_t bytes[3 * VARINT_MAX_BYTES];
    size_t size;
    TRY(karst_world_get_blob(ledger->world, HEAD_NAME, bytes, sizeof bytes, &size));
    if (size == 0) {
        return KARST_OK;
    }
    karst_reader head = reader_of(bytes, MIN(size, sizeof bytes));
    reader_expect(&head, take_varint(&head) == LEDGER_VERSION);
    uint64_t first = take_varint(&head), end = take_varint(&head);
    if (!reader_is_done(&head) || first > end || end > INT64_MAX) {
        return fail_malformed();
    }
    ledger->first_page = first;
    ledger->end_page = end;
    return KARST_OK;
}

// A page starts with the world's last op when it was written. One that is absent has no bytes.
static karst_result read_page(karst_ledger *ledger, uint64_t page, uint64_t *sequence,
                              karst_reader *inputs) {
    enum { MOST_BYTES = PAGE_BYTES + 2 * HEAD_MAX_BYTES + KARST_MAX_MESSAGE_BYTES };
    size_t size;
    TRY(ARRAY_RESERVE(&ledger->world->heap, &ledger->page, MOST_BYTES));
    TRY(karst_world_get_blob(ledger->world, name_of(page).text, ledger->page.items, MOST_BYTES,
                             &size));
    *inputs = reader_of(ledger->page.items, size);
    *sequence = size != 0 && size <= MOST_BYTES ? take_word(inputs) : 0;
    return size > MOST_BYTES || inputs->failed ? fail_malformed() : KARST_OK;
}

static void take_input(karst_reader *reader, karst_input *input, karst_op *op) {
    *input = (karst_input){.size = sizeof *input};
    input->kind = (karst_input_kind)take_bounded(reader, KARST_INPUT_EFFECT);
    input->verdict = (karst_verdict)take_bounded(reader, KARST_REFUSED_FAILED);
    input->number = take_varint(reader);
    input->tick = take_varint(reader);
    input->player = take_bounded(reader, UINT32_MAX);
    input->sequence = take_varint(reader);
    input->cause = take_varint(reader);
    input->position = karst_take_point(reader);
    if (take_bounded(reader, 1)) {
        karst_take_op(reader, op);
        input->op = op;
    }
    karst_reader bytes = take_string(reader);
    input->bytes = bytes.next;
    input->byte_count = bytes.left;
    reader_expect(reader, take_byte(reader) == 0);
}

static karst_result visit_pages(karst_ledger *ledger, uint64_t page, karst_input_visitor visit,
                                void *user) {
    for (uint32_t gap = 0; page < ledger->end_page; page++) {
        uint64_t sequence;
        karst_reader inputs;
        TRY(read_page(ledger, page, &sequence, &inputs));
        gap = inputs.left == 0 ? gap + 1 : 0;
        if (gap > MAX_PAGE_GAP) {
            return fail_malformed();
        }
        while (inputs.left != 0) {
            karst_input input;
            karst_op op;
            take_input(&inputs, &input, &op);
            if (inputs.failed) {
                return fail_malformed();
            }
            if (!visit(user, &input)) {
                return KARST_OK;
            }
        }
    }
    return KARST_OK;
}

karst_result karst_world_read_inputs(karst_world *world, karst_input_visitor visit, void *user) {
    REQUIRE(world);
    REQUIRE(visit);
    karst_ledger ledger = {.world = world};
    karst_result result = read_head(&ledger);
    result = result == KARST_OK ? visit_pages(&ledger, ledger.first_page, visit, user) : result;
    karst_ledger_close(&ledger);
    return result;
}

// Writing -----------------------------------------------------------------------------------------

static karst_result write_head(const karst_ledger *ledger) {
    uint8_t bytes[3 * VARINT_MAX_BYTES];
    uint8_t *end = put_varint(bytes, LEDGER_VERSION);
    end = put_varint(put_varint(end, ledger->first_page), ledger->end_page);
    return karst_world_set_blob(ledger->world, HEAD_NAME, bytes, (size_t)(end - bytes));
}

static bool note_number(void *ledger, const karst_input *input) {
    ((karst_ledger *)ledger)->last_number = input->number;
    return true;
}

// The last page stays, as the numbers go on from it.
static karst_result drop_compacted(karst_ledger *ledger) {
    uint64_t remembered, first = ledger->first_page;
    uint64_t base = karst_archive_state(ledger->world->archive, &remembered).base;
    for (; base != 0 && ledger->first_page + 1 < ledger->end_page; ledger->first_page++) {
        uint64_t sequence;
        karst_reader inputs;
        TRY(read_page(ledger, ledger->first_page, &sequence, &inputs));
        if (sequence > base || inputs.left == 0) {
            break;
        }
        TRY(karst_world_set_blob(ledger->world, name_of(ledger->first_page).text, NULL, 0));
    }
    return ledger->first_page != first ? write_head(ledger) : KARST_OK;
}

static karst_result find_end(karst_ledger *ledger) {
    TRY(read_head(ledger));
    TRY(visit_pages(ledger, MAX(ledger->end_page, 1) - 1, note_number, ledger));
    return drop_compacted(ledger);
}

karst_result karst_ledger_open(karst_ledger *ledger, karst_world *world) {
    *ledger = (karst_ledger){.world = world};
    // Damage to the record must not keep a sound world from being served.
    karst_result result = find_end(ledger);
    return result == KARST_ERROR_FORMAT ? KARST_OK : result;
}

void karst_ledger_close(karst_ledger *ledger) {
    if (ledger->world) {
        ARRAY_RELEASE(&ledger->world->heap, &ledger->page);
    }
}

karst_result karst_ledger_save(karst_ledger *ledger) {
    if (!ledger->is_unsaved) {
        return KARST_OK;
    }
    uint64_t remembered;
    put_word(ledger->page.items, karst_archive_state(ledger->world->archive, &remembered).sequence);
    TRY(karst_world_set_blob(ledger->world, name_of(ledger->end_page - 1).text, ledger->page.items,
                             ledger->page.count));
    TRY(write_head(ledger));
    ledger->is_unsaved = false;
    return KARST_OK;
}

karst_result karst_ledger_add(karst_ledger *ledger, const karst_input *input) {
    if (ledger->page.count >= PAGE_BYTES) {
        TRY(karst_ledger_save(ledger));
        ledger->page.count = 0;
    }
    uint8_t *out;
    TRY(bytes_extend(&ledger->world->heap, &ledger->page,
                     2 * (size_t)HEAD_MAX_BYTES + input->byte_count, &out));
    if (ledger->page.count == 0) {
        out = put_word(out, 0);
        ledger->end_page++;
    }
    const uint64_t numbers[] = {input->kind,   input->verdict,  input->number, input->tick,
                                input->player, input->sequence, input->cause};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        out = put_varint(out, numbers[i]);
    }
    out = put_varint(karst_put_point(out, input->position), input->op != NULL);
    out = input->op ? karst_put_op(out, input->op) : out;
    out = put_string(out, input->bytes, input->byte_count);
    *out++ = 0;
    bytes_settle(&ledger->page, out);
    ledger->is_unsaved = true;
    return KARST_OK;
}
