/* Runs that have nothing to do. Most shaders have no constants to freeze, for example. */
#ifndef OPT_IDLE_H
#define OPT_IDLE_H

#include "opt/options.h"

/* Whether the opcodes alone show that no step applies, and nothing else needs the module read. */
bool is_idle(const Options *options, const void *bytes, size_t size);

#endif
