/* Reading the values of flags. A bad one raises the arena's failure. */
#ifndef OPT_ARGUMENTS_H
#define OPT_ARGUMENTS_H

#include "opt/options.h"

#define BLANKS " \t\r\n"

/* Returns what follows the digits, or null if there is no number that fits. */
const char *read_number(const char *text, uint32_t *number);
/* A copy for strtod, which expects the decimal point of whatever locale the application has set. */
const char *localize_number(IrArena *arena, const char *text);
[[noreturn]] void refuse_argument(IrArena *arena, const char *name, const char *wanted,
                                  const char *text);

/* Of options. */
void read_environment(Options *options, const char *argument);
void read_push_constant_buffer(Options *options, const char *argument);
void read_push_constant_size(Options *options, const char *argument);
void read_max_id_bound(Options *options, const char *argument);

/* Of steps. `name` is the flag's. */
Argument parse_count(IrArena *arena, const char *name, const char *text);
Argument parse_share(IrArena *arena, const char *name, const char *text);
Argument parse_pair(IrArena *arena, const char *name, const char *text);
Argument parse_bindings(IrArena *arena, const char *name, const char *text);
Argument parse_add_or_remove(IrArena *arena, const char *name, const char *text);

#endif
