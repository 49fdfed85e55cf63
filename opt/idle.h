/* Runs that have little or nothing to do. Most shaders have no constants to freeze, for example. */
#ifndef OPT_IDLE_H
#define OPT_IDLE_H

#include "opt/options.h"

/* See ir/outline.h. */
bool outline_may_suffice(const Options *options);

/* Returns null as soon as the opcodes or the declarations show that no step applies, unless
 * something else needs the module. */
IrModule *read_unless_idle(const Options *options, IrArena *arena, IrArena *scratch,
                           const void *bytes, size_t size);

#endif
