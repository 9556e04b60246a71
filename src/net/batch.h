// A server's reliable messages travel in batches, which are packed if that pays, and are cut into
// packets that any transport can carry.
#ifndef KARST_NET_BATCH_H
#define KARST_NET_BATCH_H

#include "net/wire.h"

// Scratch memory for sending. Zero it to start.
typedef struct karst_packer {
    struct ZSTD_CCtx_s *context;
    karst_bytes packed;
    uint8_t packet[KARST_MAX_PACKET_BYTES];
} karst_packer;

void karst_packer_release(karst_packer *packer, karst_heap *heap);

// Sends a batch and empties it. Gives the length of its packets.
size_t karst_batch_send(karst_packer *packer, karst_heap *heap, const karst_transport *transport,
                        uint32_t peer, karst_bytes *batch, bool is_worth_packing);

// A batch as it arrives. Zero it to start.
typedef struct karst_unpacker {
    struct ZSTD_DCtx_s *context;
    karst_bytes parts, unpacked;
    bool is_partway;
} karst_unpacker;

void karst_unpacker_release(karst_unpacker *unpacker, karst_heap *heap);

// Takes the rest of a reliable packet of some kind. If that ends a batch, `messages` gets it, until
// the next call; otherwise it is empty.
karst_result karst_batch_receive(karst_unpacker *unpacker, karst_heap *heap, uint8_t kind,
                                 karst_reader part, karst_reader *messages);

#endif
