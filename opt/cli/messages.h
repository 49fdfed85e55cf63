/* Text for standard error, printed at once or held until its turn comes. */
#ifndef OPT_CLI_MESSAGES_H
#define OPT_CLI_MESSAGES_H

#include <stddef.h>

#include "ir/arena.h"

/* Zeroed, it is empty. */
typedef struct {
    char *text;
    size_t size, capacity;
} Messages;

/* Both print at once if `held` is null. The first is a spvopt_log_function. */
void add_message(void *held, const char *text);
/* Returns false. */
[[gnu::format(IR_PRINTF, 2, 3)]] bool fail(Messages *held, const char *format, ...);

/* Leaves it empty. */
void print_messages(Messages *held);

#endif
