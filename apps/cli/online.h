// What `serve` and `join` share: keeping time, and stopping on a signal.
#ifndef KARST_CLI_ONLINE_H
#define KARST_CLI_ONLINE_H

#include <stdbool.h>

// From now on a signal to stop only raises a flag. A second one ends the program.
void catch_stop_signals(void);
bool is_told_to_stop(void);

// Sleeps until a time of seconds_now(), or a signal.
void sleep_until(double time);

#endif
