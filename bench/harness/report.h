// The table or the JSON object that the rows go into.
#ifndef KARST_BENCH_REPORT_H
#define KARST_BENCH_REPORT_H

#include <stdbool.h>

void bench_report_begin(bool json);
void bench_report_topic(const char *group, const char *topic);
void bench_report_end(void);

#endif
