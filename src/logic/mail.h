// What waits for a guest, and what it leaves for the game: queues of inputs, and a tick's events.
#ifndef KARST_LOGIC_MAIL_H
#define KARST_LOGIC_MAIL_H

#include "base/bytes.h"

#include <karst/logic.h>

// An input, which its bytes follow. Its padding is zero, as a module gets to see it.
typedef struct karst_letter {
    karst_guest_input input;
    uint64_t id;
    bool has_effect; // An op has been queued for it.
} karst_letter;

// Letters, one after the other. Zero it to start.
typedef struct karst_mailbox {
    karst_bytes bytes;
    size_t taken; // The bytes of those that the guest has had in this tick.
} karst_mailbox;

static inline size_t letter_size(size_t byte_count) {
    return sizeof(karst_letter) + (byte_count + 7) / 8 * 8;
}

// The letter at an offset, or NULL at the end.
static inline karst_letter *mailbox_at(const karst_mailbox *box, size_t offset) {
    return offset < box->bytes.count ? (karst_letter *)(void *)(box->bytes.items + offset) : NULL;
}

#define FOR_EACH_LETTER(letter, box)                                                               \
    for (size_t at_ = 0; ((letter) = mailbox_at(box, at_)) != NULL;                                \
         at_ += letter_size((letter)->input.byte_count))

// Adds a letter of zeros, with room for its bytes. It lasts until the mailbox next changes.
karst_result karst_mailbox_add(karst_heap *heap, karst_mailbox *box, karst_guest_input_kind kind,
                               size_t byte_count, karst_letter **letter);

// Removes `size` bytes of whole letters.
void karst_mailbox_cut(karst_mailbox *box, size_t offset, size_t size);

// Outcomes as they are saved: with the names of materials, since ids may change.
karst_result karst_outcomes_encode(karst_world *world, karst_heap *heap, const karst_mailbox *box,
                                   karst_bytes *bytes);
karst_result karst_outcomes_decode(karst_world *world, karst_heap *heap, karst_reader bytes,
                                   karst_mailbox *box);

// Events ------------------------------------------------------------------------------------------

typedef struct karst_logic_notice {
    karst_logic_event event; // Without its `text`, until the outbox is closed.
    size_t offset;
} karst_logic_notice;

// Zero it to start.
typedef struct karst_outbox {
    ARRAY(karst_logic_notice) notices;
    karst_bytes texts;
} karst_outbox;

// Copies the event's text, which is made printable unless it is a message.
karst_result karst_outbox_add(karst_heap *heap, karst_outbox *box, karst_logic_event event);

// Gives each event its text, which has stopped moving now that nothing more is added.
void karst_outbox_close(karst_outbox *box);

#endif
