// Writing the record of inputs, and reading it back. docs/format.md describes its bytes.
#include "net/inputs.h"

#include "world/world.h"

#include <inttypes.h>
#include <stdio.h>

#define HEAD_NAME "karst.inputs"

enum { BOOK_VERSION = 1, PAGE_BYTES = 4096, MAX_PAGE_GAP = 64 };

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

static karst_result read_head(karst_input_book *book) {
    uint8_t bytes[3 * VARINT_MAX_BYTES];
    size_t size;
    TRY(karst_world_get_blob(book->world, HEAD_NAME, bytes, sizeof bytes, &size));
    if (size == 0) {
        return KARST_OK;
    }
    karst_reader head = reader_of(bytes, MIN(size, sizeof bytes));
    reader_expect(&head, take_varint(&head) == BOOK_VERSION);
    uint64_t first = take_varint(&head), end = take_varint(&head);
    if (!reader_is_done(&head) || first > end || end > INT64_MAX) {
        return fail_malformed();
    }
    book->first_page = first;
    book->end_page = end;
    return KARST_OK;
}

// A page starts with the world's last op when it was written. One that is absent has no bytes.
static karst_result read_page(karst_input_book *book, uint64_t page, uint64_t *sequence,
                              karst_reader *inputs) {
    enum { MOST_BYTES = PAGE_BYTES + 2 * HEAD_MAX_BYTES + KARST_MAX_MESSAGE_BYTES };
    size_t size;
    TRY(ARRAY_RESERVE(&book->world->heap, &book->page, MOST_BYTES));
    TRY(karst_world_get_blob(book->world, name_of(page).text, book->page.items, MOST_BYTES, &size));
    *inputs = reader_of(book->page.items, size);
    *sequence = size != 0 && size <= MOST_BYTES ? take_word(inputs) : 0;
    return size > MOST_BYTES || inputs->failed ? fail_malformed() : KARST_OK;
}

static void take_input(karst_reader *reader, karst_server_input *input, karst_op *op) {
    *input = (karst_server_input){.size = sizeof *input};
    input->kind = (karst_server_input_kind)take_bounded(reader, KARST_INPUT_EFFECT);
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

static karst_result visit_pages(karst_input_book *book, uint64_t page,
                                karst_server_input_visitor visit, void *user) {
    for (uint32_t gap = 0; page < book->end_page; page++) {
        uint64_t sequence;
        karst_reader inputs;
        TRY(read_page(book, page, &sequence, &inputs));
        gap = inputs.left == 0 ? gap + 1 : 0;
        if (gap > MAX_PAGE_GAP) {
            return fail_malformed();
        }
        while (inputs.left != 0) {
            karst_server_input input;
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

karst_result karst_world_read_inputs(karst_world *world, karst_server_input_visitor visit,
                                     void *user) {
    REQUIRE(world);
    REQUIRE(visit);
    karst_input_book book = {.world = world};
    karst_result result = read_head(&book);
    result = result == KARST_OK ? visit_pages(&book, book.first_page, visit, user) : result;
    karst_input_book_close(&book);
    return result;
}

// Writing -----------------------------------------------------------------------------------------

static karst_result write_head(const karst_input_book *book) {
    uint8_t bytes[3 * VARINT_MAX_BYTES];
    uint8_t *end = put_varint(bytes, BOOK_VERSION);
    end = put_varint(put_varint(end, book->first_page), book->end_page);
    return karst_world_set_blob(book->world, HEAD_NAME, bytes, (size_t)(end - bytes));
}

static bool note_number(void *book, const karst_server_input *input) {
    ((karst_input_book *)book)->last_number = input->number;
    return true;
}

// The last page stays, as the numbers go on from it.
static karst_result drop_compacted(karst_input_book *book) {
    uint64_t remembered, first = book->first_page;
    uint64_t base = karst_archive_state(book->world->archive, &remembered).base;
    for (; base != 0 && book->first_page + 1 < book->end_page; book->first_page++) {
        uint64_t sequence;
        karst_reader inputs;
        TRY(read_page(book, book->first_page, &sequence, &inputs));
        if (sequence > base || inputs.left == 0) {
            break;
        }
        TRY(karst_world_set_blob(book->world, name_of(book->first_page).text, NULL, 0));
    }
    return book->first_page != first ? write_head(book) : KARST_OK;
}

static karst_result find_end(karst_input_book *book) {
    TRY(read_head(book));
    TRY(visit_pages(book, MAX(book->end_page, 1) - 1, note_number, book));
    return drop_compacted(book);
}

karst_result karst_input_book_open(karst_input_book *book, karst_world *world) {
    *book = (karst_input_book){.world = world};
    // Damage to the record must not keep a sound world from being served.
    karst_result result = find_end(book);
    return result == KARST_ERROR_FORMAT ? KARST_OK : result;
}

void karst_input_book_close(karst_input_book *book) {
    if (book->world) {
        ARRAY_RELEASE(&book->world->heap, &book->page);
    }
}

karst_result karst_input_book_save(karst_input_book *book) {
    if (!book->is_unsaved) {
        return KARST_OK;
    }
    uint64_t remembered;
    put_word(book->page.items, karst_archive_state(book->world->archive, &remembered).sequence);
    TRY(karst_world_set_blob(book->world, name_of(book->end_page - 1).text, book->page.items,
                             book->page.count));
    TRY(write_head(book));
    book->is_unsaved = false;
    return KARST_OK;
}

karst_result karst_input_book_add(karst_input_book *book, const karst_server_input *input) {
    if (book->page.count >= PAGE_BYTES) {
        TRY(karst_input_book_save(book));
        book->page.count = 0;
    }
    uint8_t *out;
    TRY(bytes_extend(&book->world->heap, &book->page,
                     2 * (size_t)HEAD_MAX_BYTES + input->byte_count, &out));
    if (book->page.count == 0) {
        out = put_word(out, 0);
        book->end_page++;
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
    bytes_settle(&book->page, out);
    book->is_unsaved = true;
    return KARST_OK;
}
