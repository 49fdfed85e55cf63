#include "opt/cli/batch.h"

#include <stdlib.h>

#include "opt/cli/plan.h"
#include "opt/cli/progress.h"
#include "opt/cli/system.h"

typedef struct {
    Messages messages;
    bool is_done;
} Outcome;

/* A job and its messages belong to the thread that took it. The lock guards the rest. */
typedef struct {
    const Command *command;
    Jobs jobs;
    Outcome *outcomes;
    size_t taken, printed;
    Progress progress;
} Batch;

typedef struct {
    Batch *batch;
    spvopt_optimizer *optimizer; /* Null if the thread is to make its own. */
} Worker;

/* Messages wait until all earlier jobs are done. */
static void finish_job(Batch *batch, size_t index, bool succeeded)
{
    batch->outcomes[index].is_done = true;
    while (batch->printed < batch->jobs.count && batch->outcomes[batch->printed].is_done) {
        Messages *messages = &batch->outcomes[batch->printed++].messages;
        if (messages->size)
            erase_bar(&batch->progress);
        print_messages(messages);
    }
    count_job(&batch->progress, &batch->jobs.items[index], succeeded);
}

static void take_jobs(Batch *batch, spvopt_optimizer *optimizer)
{
    lock_threads();
    while (batch->taken < batch->jobs.count) {
        size_t index = batch->taken++;
        unlock_threads();
        bool succeeded =
            run_job(&batch->jobs.items[index], optimizer, &batch->outcomes[index].messages);
        lock_threads();
        finish_job(batch, index, succeeded);
    }
    unlock_threads();
}

/* A thread that gets no optimizer leaves the jobs to the others. */
static void work(void *item)
{
    const Worker *worker = item;
    spvopt_optimizer *optimizer =
        worker->optimizer ? worker->optimizer : create_optimizer(worker->batch->command);
    if (optimizer)
        take_jobs(worker->batch, optimizer);
    if (!worker->optimizer)
        spvopt_destroy(optimizer);
}

bool run_batch(const Command *command, spvopt_optimizer *optimizer)
{
    Batch batch = {.command = command};
    if (!plan_jobs(command, &batch.jobs))
        return false;
    size_t count = command->thread_count ? command->thread_count : count_cores();
    if (count > batch.jobs.count)
        count = batch.jobs.count ? batch.jobs.count : 1;
    batch.outcomes = ir_new(command->arena, Outcome, batch.jobs.count);
    Worker *workers = ir_new(command->arena, Worker, count);
    for (size_t i = 0; i < count; i++)
        workers[i] = (Worker){&batch, i ? nullptr : optimizer};

    batch.progress = start_progress(batch.jobs.count);
    run_threads(work, workers, sizeof *workers, count);
    finish_progress(&batch.progress);

    bool succeeded = check_written_parts(command->arena, batch.jobs) && !batch.progress.failed;
    for (uint32_t i = 0; i < batch.jobs.count; i++)
        free(batch.jobs.items[i].labels);
    return succeeded;
}
