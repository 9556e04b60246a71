// What a consumer of the change feed, such as the mirror, tells the streamer about itself.
#ifndef KARST_STREAM_CONSUMER_H
#define KARST_STREAM_CONSUMER_H

#include "base/atomic.h"

typedef struct karst_streamer karst_streamer;

// The consumer owns it. Zero it to start.
typedef struct karst_consumer {
    struct karst_consumer *sibling;
    karst_atomic shown_version, bytes, budget, reports;
    int64_t heeded_reports; // The streamer's own.
} karst_consumer;

// Any thread. Hold no lock.
void karst_streamer_attach(karst_streamer *streamer, karst_consumer *consumer);
void karst_streamer_detach(karst_streamer *streamer, karst_consumer *consumer);

// Call it after each round of work. Every resident chunk whose version is at most `shown_version`
// has been dealt with, or is of no concern. `bytes` is what the consumer needs for the chunks that
// it knows of, those it had no room for included; a `budget` of 0 is no limit.
static inline void consumer_report(karst_consumer *consumer, uint64_t shown_version, uint64_t bytes,
                                   uint64_t budget) {
    counter_set(&consumer->shown_version, (int64_t)shown_version);
    counter_set(&consumer->bytes, (int64_t)bytes);
    counter_set(&consumer->budget, (int64_t)budget);
    counter_add(&consumer->reports, 1);
}

#endif
