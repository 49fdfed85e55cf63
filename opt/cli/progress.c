#include "opt/cli/progress.h"

#include <stdio.h>

#include "opt/cli/system.h"

static const char FULL_BAR[] = "==============================";
static constexpr double SECONDS_BETWEEN_DRAWS = 0.05;
enum { BAR_WIDTH = sizeof FULL_BAR - 1 };

static void draw_bar(Progress *progress)
{
    if (!progress->has_terminal || progress->done == progress->total)
        return;
    double now = seconds_now();
    if (progress->is_drawn && now - progress->last_drawn < SECONDS_BETWEEN_DRAWS)
        return;
    fprintf(stderr, "\r[%-*.*s] %zu/%zu", BAR_WIDTH,
            (int)(BAR_WIDTH * progress->done / progress->total), FULL_BAR, progress->done,
            progress->total);
    progress->last_drawn = now;
    progress->is_drawn = true;
}

Progress start_progress(size_t total)
{
    Progress progress = {.total = total, .start = seconds_now(), .has_terminal = has_terminal()};
    draw_bar(&progress);
    return progress;
}

void count_job(Progress *progress, const Job *job, bool succeeded)
{
    progress->done++;
    progress->failed += !succeeded;
    if (succeeded) {
        progress->input_size += job->input_size;
        progress->output_size += job->output_size;
    }
    draw_bar(progress);
}

void erase_bar(Progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}

void finish_progress(Progress *progress)
{
    if (!progress->has_terminal)
        return;
    erase_bar(progress);
    size_t count = progress->done - progress->failed;
    fprintf(stderr, "Optimized %zu %s in %.2f s: %.1f kB to %.1f kB.", count,
            count == 1 ? "file" : "files", seconds_now() - progress->start,
            (double)progress->input_size / 1e3, (double)progress->output_size / 1e3);
    if (progress->failed)
        fprintf(stderr, " %zu failed.", progress->failed);
    fputc('\n', stderr);
}
