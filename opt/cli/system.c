/* For sched_getaffinity. It also picks the strerror_r of glibc. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "opt/cli/system.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "opt/cli/windows.h"

/* A signal mask would not do: the signal would go to another thread, and end this one too. */
static atomic_int holders, waiting_signal;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void end_if_signalled(void)
{
    int number = waiting_signal;
    if (number && !holders) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void note_signal(int number)
{
    waiting_signal = number;
    end_if_signalled();
}

void hold_signals(void)
{
    holders++;
    if (!waiting_signal)
        return;
    release_signals();
    /* The last holder ends the process. */
    for (;;)
        pause();
}

void release_signals(void)
{
    holders--;
    end_if_signalled();
}

void prepare_process(void)
{
#ifdef _WIN32
    use_binary_files();
    signal(SIGINT, note_signal);
#else
    /* A closed pipe or a limit on file size is then a failed write, reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    static const int ENDINGS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU};
    struct sigaction handler = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, old;
    for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++)
        if (sigaction(ENDINGS[i], nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(ENDINGS[i], &handler, nullptr);
#endif
}

const char *system_error(void)
{
    static thread_local char text[128];
#ifdef __GLIBC__
    return strerror_r(errno, text, sizeof text);
#else
    return strerror_r(errno, text, sizeof text) == 0 ? text : "unknown error";
#endif
}

#ifndef _WIN32
size_t count_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}
#endif

typedef struct {
    pthread_t handle;
    void (*work)(void *item);
    void *item;
} Thread;

static void *run_thread(void *argument)
{
    const Thread *thread = argument;
    thread->work(thread->item);
    return nullptr;
}

void run_threads(void (*work)(void *item), void *items, size_t item_size, size_t count)
{
    Thread *threads = calloc(count, sizeof *threads);
    size_t running = 1;
    for (; threads && running < count; running++) {
        Thread *thread = &threads[running];
        *thread = (Thread){.work = work, .item = (char *)items + running * item_size};
        if (pthread_create(&thread->handle, nullptr, run_thread, thread) != 0)
            break;
    }
    work(items);
    while (--running)
        pthread_join(threads[running].handle, nullptr);
    free(threads);
}

void lock_threads(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_threads(void)
{
    pthread_mutex_unlock(&lock);
}

bool has_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
