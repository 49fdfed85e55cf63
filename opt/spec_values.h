/* Values for specialization constants: reading them, matching them with a module and setting them.
 * Once their names are resolved, they are kept sorted by id. */
#ifndef OPT_SPEC_VALUES_H
#define OPT_SPEC_VALUES_H

#include "opt/options.h"

/* For the flag table: "ID=VALUE,NAME=VALUE" and "ID:VALUE ID:VALUE". */
Argument parse_assignments(IrArena *arena, const char *name, const char *text);
Argument parse_defaults(IrArena *arena, const char *name, const char *text);
Argument bind_spec_values(IrModule *module, Argument argument);
void set_spec_defaults(IrModule *module, const Options *options, const Argument *argument);

/* The ids, names and sizes of the constants that a module has. */
SpecValues list_spec_constants(IrModule *module);
/* Fails if an id has two values. */
void sort_spec_values(IrArena *arena, SpecValues values);
/* Returns null if the id has none. */
const SpecValue *find_spec_value(const SpecValue *values, uint32_t count, uint32_t id);
void set_spec_values(IrModule *module, SpecValues values, bool freezes);

#endif
