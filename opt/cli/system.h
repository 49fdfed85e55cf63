/* What the command needs of the operating system, apart from files: threads, signals, the terminal
 * and the text of errors. */
#ifndef OPT_CLI_SYSTEM_H
#define OPT_CLI_SYSTEM_H

#include <stddef.h>

/* Comes first in main. */
void prepare_process(void);

/* Describes errno. The text lasts until the thread's next call. */
const char *system_error(void);

/* A signal that would end the process waits until no thread is between these two. */
void hold_signals(void);
void release_signals(void);

size_t count_cores(void);

/* Calls `work` on each of `count` items at once, on the first in the caller's thread, and waits.
 * Items for which the system has no thread to spare are left out. */
void run_threads(void (*work)(void *item), void *items, size_t item_size, size_t count);

/* The one lock that those threads share. */
void lock_threads(void);
void unlock_threads(void);

/* Whether standard error is a terminal that can redraw a line. */
bool has_terminal(void);

/* From some fixed moment. */
double seconds_now(void);

#endif
