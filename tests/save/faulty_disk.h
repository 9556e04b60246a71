// A layer under SQLite that fails on request, and knows what a power cut would leave of each file.
// It never really syncs. One thread at a time.
#ifndef KARST_TESTS_SAVE_FAULTY_DISK_H
#define KARST_TESTS_SAVE_FAULTY_DISK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct faulty_disk {
    int64_t countdown; // The write, truncation or sync, counted from 1, that fails. 0 for none.
    bool stays_broken; // All those after it fail too.
    bool is_full;      // No file can grow.
    int64_t failures;  // So far.
    bool keeps_synced; // Each sync copies its file to the same name and ".synced".
} faulty_disk;

// Makes the layer SQLite's default.
faulty_disk *faulty_disk_install(void);

#endif
