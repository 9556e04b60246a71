// What `serve` and `join` share: the join key, keeping time, and stopping on a signal.
#ifndef KARST_CLI_ONLINE_H
#define KARST_CLI_ONLINE_H

#include "common/arguments.h"

argument key_option(const char **key);

// The key that was given, or else the one in KARST_KEY, or else NULL.
const char *key_or_default(const char *given);

// From now on a signal to stop only raises a flag. A second one ends the program.
void catch_stop_signals(void);
bool is_told_to_stop(void);

// Sleeps until a time of seconds_now(), or a signal.
void sleep_until(double time);

#endif
