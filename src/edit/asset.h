// Assets: bytes that ops refer to, and that are too large to repeat in each record. A world keeps
// each once, under a hash of its kind and its content.
#ifndef KARST_EDIT_ASSET_H
#define KARST_EDIT_ASSET_H

#include <stdint.h>

// These numbers are in files.
typedef enum karst_asset_kind {
    ASSET_NONE,
    ASSET_FIELD,  // karst_field_bytes().
    ASSET_PREFAB, // karst_prefab_bytes().
} karst_asset_kind;

typedef struct karst_asset_id {
    uint8_t bytes[16];
} karst_asset_id;

#endif
