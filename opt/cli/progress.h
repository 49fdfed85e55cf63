/* The progress bar and the closing summary. They print nothing unless there is a terminal. */
#ifndef OPT_CLI_PROGRESS_H
#define OPT_CLI_PROGRESS_H

#include "opt/cli/job.h"

typedef struct {
    size_t total, done, failed;
    size_t input_size, output_size; /* Of the jobs that succeeded. */
    double start, last_drawn;
    bool has_terminal, is_drawn;
} Progress;

Progress start_progress(size_t total);
void count_job(Progress *progress, const Job *job, bool succeeded);
/* Makes way for a message. The next job brings the bar back. */
void erase_bar(Progress *progress);
void finish_progress(Progress *progress);

#endif
