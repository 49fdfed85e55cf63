/* The steps of legalization.
 *
 * A choice is a phi or select of handles or pointers. Each is first replaced by a pick,
 *
 *   Pick tag, candidate 0, candidate 1, ...
 *
 * and then each instruction that consumes a pick moves into a branch on the tag. A pick without
 * candidates is its tag, made uniform: its consumer moves into a loop that counts up to the tag. */
#ifndef PASSES_LEGALIZE_LEGALIZE_H
#define PASSES_LEGALIZE_LEGALIZE_H

#include "ir/uniformity.h"
#include "passes/passes.h"

/* Whether it only names a resource or a place in one, so that it can be made again anywhere. */
bool is_derived(const IrInst *inst);

/* Whether the module's capabilities let a pointer like this one be chosen at run time. */
bool may_vary(const IrModule *module, const IrInst *pointer);

bool is_descriptor_index(const IrInst *chain, unsigned operand);
bool is_interpolation(const IrInst *inst);
/* Whether it has an Offset operand that Vulkan wants to be a constant. */
bool has_variable_offset(const IrInst *inst);

/* The first pick that an instruction's operands are derived from and that `wanted` accepts. */
typedef bool PickFilter(const IrInst *pick, const void *context);
IrInst *find_pick(const IrInst *inst, PickFilter *wanted, const void *context);

/* Fails, naming the resources that `inst` may refer to and where it stands. */
_Noreturn void fail_to_repair(IrModule *module, const IrInst *inst, const char *reason);

/* Each returns whether it changed the function. */
bool select_array_elements(IrModule *module, IrFunction *function);
bool replace_choices(IrModule *module, IrFunction *function);
bool strip_layouts(IrModule *module, IrFunction *function);
bool place_handles(IrModule *module, IrFunction *function);

/* Prepares for sinking each instruction that takes derivatives and has a divergent tag. */
void hoist_derivatives(IrModule *module, IrFunction *function, IrUniformity uniformity);
void sink_consumers(IrModule *module, IrFunction *function);

/* A copy of the derived `value` at the builder, with `outcome` in place of each pick on `tag`: the
 * number of a candidate, or for a pick without candidates, a value. Operands that are mapped under
 * `stamp` are replaced. */
IrInst *specialize(const IrBuilder *builder, IrInst *value, const IrInst *tag, IrInst *outcome,
                   uint32_t stamp);

void fix_interpolant(IrModule *module, IrInst *inst);

/* The two halves of pass_legalize_declarations. */
void pass_mark_volatile_built_ins(IrModule *module);
void pass_declare_forward_references(IrModule *module);

#endif
