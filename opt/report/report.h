/* The text of --report. It compares each result with its input, so no pass has to keep a log. */
#ifndef OPT_REPORT_REPORT_H
#define OPT_REPORT_REPORT_H

#include "ir/module.h"

typedef struct Report Report;

/* The report keeps nothing of the modules that it is shown. */
Report *start_report(IrArena *arena, size_t input_size);
void report_removed_entry_point(Report *report, const IrInst *entry);
/* `after` was read from the same bytes as `before`, so what survives has the same id in both. */
void report_module(Report *report, IrModule *before, IrModule *after, size_t size);
const char *finish_report(Report *report, bool as_json);

#endif
