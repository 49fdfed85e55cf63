/* Passes that change how a module is written down, and nothing of what it does. */
#ifndef PASSES_ENCODING_ENCODING_H
#define PASSES_ENCODING_ENCODING_H

#include "passes/passes.h"

/* Types such as cooperative matrices become equal when the constants that size them do. */
void pass_merge_unique_types(IrModule *module);
void pass_unify_constants(IrModule *module);
void pass_remove_duplicates(IrModule *module);
void pass_canonicalize_ids(IrModule *module);

/* Equal for modules that no pass has changed in between, and almost never otherwise. It ignores
 * names and decorations. */
uint64_t module_fingerprint(IrModule *module);

#endif
