// Stopping in good order on Ctrl-C, SIGTERM or SIGHUP.
#ifndef KARST_APPS_SIGNALS_H
#define KARST_APPS_SIGNALS_H

#include <stdbool.h>

// From now on those only raise a flag. A second Ctrl-C ends the program at once.
void catch_stop_signals(void);
bool is_told_to_stop(void);

// Sleeps until a time of seconds_now(), or a signal.
void sleep_until(double time);

#endif
