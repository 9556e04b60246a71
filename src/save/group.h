// Groups of ops and blobs that are saved in one transaction, or not at all.
#ifndef KARST_SAVE_GROUP_H
#define KARST_SAVE_GROUP_H

#include "save/archive.h"

// Neither waits. In between, saves that fall due are put off, and a flush, a copy or a new replay
// waits for the end, so the thread that has a group open must ask for none. Hold no lock.
void karst_archive_begin_group(karst_archive *archive);
void karst_archive_end_group(karst_archive *archive);

#endif
