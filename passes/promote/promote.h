/* What the passes on variables share. */
#ifndef PASSES_PROMOTE_PROMOTE_H
#define PASSES_PROMOTE_PROMOTE_H

#include "passes/passes.h"

enum { MAX_ACCESS_DEPTH = 32 };

/* The indices that lead from a variable to what a pointer names. */
typedef struct {
    IrOperand indices[MAX_ACCESS_DEPTH];
    unsigned count;
} AccessPath;

/* Returns false if the path is too long. */
bool find_access_path(const IrInst *pointer, AccessPath *path);

/* Whether `index` is a constant that names a member of `type`. */
bool is_member_index(const IrInst *type, const IrInst *index, uint32_t *member);

/* What `load` gives if its variable holds `constant`; null if an index is not known. */
IrInst *constant_at(IrModule *module, IrInst *load, IrInst *constant);

/* Whether a local variable may be replaced by values or by other variables. */
bool is_plain_variable(const IrInst *variable);

/* The instructions that take a local variable or a chain into one, in the order of the blocks. It
 * lies in the scratch arena. */
IrInstVector find_accesses(IrModule *module, IrFunction *function);

bool has_splittable_variable(const IrFunction *function);

/* These return whether they changed anything, which outdates the accesses. */
bool forward_copies(IrModule *module, IrFunction *function, IrInstVector accesses);
bool split_variables(IrModule *module, IrFunction *function, IrInstVector accesses,
                     uint32_t max_members);
bool build_ssa(IrModule *module, IrFunction *function, IrInstVector accesses, bool makes_phis);

#endif
