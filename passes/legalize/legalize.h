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

enum { MAX_DERIVATION_DEPTH = 32 };

static inline bool is_choice(const IrInst *inst)
{
    return inst->op == SpvOpPhi || inst->op == SpvOpSelect;
}

/* What a variable holds before a resource is assigned to it. */
static inline bool is_absent(const IrInst *resource)
{
    return resource->op == SpvOpUndef || resource->op == SpvOpConstantNull;
}

static inline bool is_local_pointer(const IrInst *value)
{
    return ir_storage(value) == SpvStorageClassFunction ||
           ir_storage(value) == SpvStorageClassPrivate;
}

/* A candidate stands where it may not be chosen, so no real access may be merged with it. Passing
 * for decorated sees to that, until `copy_for_use` makes the copy that runs. */
IrInst *copy_as_candidate(IrModule *module, const IrInst *inst);
IrInst *copy_for_use(IrModule *module, const IrInst *inst);

/* A flag of a pick whose tag the input promises to be uniform. Elsewhere only variables have it. */
enum { PICK_IS_UNIFORM = IR_RESTRICT };

/* Whether it only names a resource or a place in one, so that it can be made again anywhere. */
bool is_derived(const IrInst *inst);

bool has_variable_pointers(const IrModule *module);
/* Whether the module's capabilities let a pointer into that storage class be chosen at run time. */
bool storage_may_vary(const IrModule *module, uint32_t storage);

static inline bool may_vary(const IrModule *module, const IrInst *pointer)
{
    return storage_may_vary(module, ir_storage(pointer));
}

bool is_descriptor_index(const IrInst *chain, unsigned operand);
/* Whether the module's capabilities let this chain into an array of descriptors be NonUniform. */
bool may_index_non_uniformly(const IrModule *module, const IrInst *chain);
/* Whether it has an Offset operand that Vulkan wants to be a constant. */
bool has_variable_offset(const IrInst *inst);

/* The first pick that an instruction's operands are derived from and that `wanted` accepts. */
typedef bool PickFilter(const IrInst *pick, const void *context);
IrInst *find_pick(const IrInst *inst, PickFilter *wanted, const void *context);

/* Fails, naming the resources that `inst` may refer to and where it stands. */
[[noreturn]] void fail_to_repair(IrModule *module, const IrInst *inst, const char *reason);

/* Each returns whether it changed the function. */
bool select_array_elements(IrModule *module, IrFunction *function);
bool replace_choices(IrModule *module, IrFunction *function);
bool strip_layouts(IrModule *module, IrFunction *function);
bool place_handles(IrModule *module, IrFunction *function);
bool may_misplace_handles(const IrModule *module, const IrFunction *function);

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
bool lists_volatile_built_ins(const IrModule *module);
void pass_mark_volatile_built_ins(IrModule *module);
void pass_declare_forward_references(IrModule *module);

#endif
