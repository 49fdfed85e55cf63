/* Says how many tests were skipped and why, which Criterion does only when it is verbose. */

#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>
#include <string.h>

#include "tests/support/text.h"

typedef struct Reason {
    struct Reason *next;
    const char *text;
    size_t count;
} Reason;

static Reason *reasons;

ReportHook(POST_TEST)(struct criterion_test_stats *stats)
{
    if (stats->test_status != CR_STATUS_SKIPPED || !stats->message)
        return;
    Reason *reason = reasons;
    while (reason && strcmp(reason->text, stats->message) != 0)
        reason = reason->next;
    if (!reason) {
        reason = allocate_for_test(sizeof *reason);
        *reason = (Reason){reasons, format_text("%s", stats->message), 0};
        reasons = reason;
    }
    reason->count++;
}

ReportHook(POST_ALL)(struct criterion_global_stats *)
{
    for (const Reason *reason = reasons; reason; reason = reason->next)
        fprintf(stderr, "[SKIP] %zu skipped: %s\n", reason->count, reason->text);
}
