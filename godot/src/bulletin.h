// How a host tells its guests who changed what. It needs nothing of Godot.
#ifndef KARST_GODOT_BULLETIN_H
#define KARST_GODOT_BULLETIN_H

#include <karst/net.h>

// A bulletin is one message of words: a head, and a line for each material.
enum {
    KG_BULLETIN_WORD = 8, // Bytes.
    KG_BULLETIN_HEAD_WORDS = 8,
    KG_BULLETIN_LINE_WORDS = 3,
    KG_BULLETIN_YIELDS = (KARST_MAX_MESSAGE_BYTES / KG_BULLETIN_WORD - KG_BULLETIN_HEAD_WORDS) /
                         KG_BULLETIN_LINE_WORDS,
};

typedef struct kg_bulletin {
    int64_t peer, sequence;
    karst_box bounds;
    size_t yield_count;
    karst_yield yields[KG_BULLETIN_YIELDS];
} kg_bulletin;

// Gives the size. Materials past the most that fit are left out.
size_t kg_bulletin_write(const karst_report *report, int64_t peer,
                         uint8_t bytes[KARST_MAX_MESSAGE_BYTES]);

// False if it is malformed. Any host may send anything.
bool kg_bulletin_read(const uint8_t *bytes, size_t size, kg_bulletin *heard);

#endif
