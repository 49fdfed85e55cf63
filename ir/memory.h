/* Which accesses may touch the same memory. */
#ifndef IR_MEMORY_H
#define IR_MEMORY_H

#include "ir/types.h"

/* A set of alias classes. Accesses whose sets do not meet are independent. */
typedef uint32_t IrMemory;

enum {
    IR_MEMORY_NONE = 0,
    IR_MEMORY_WORKGROUP = 1 << 0,
    IR_MEMORY_OTHER = 1 << 1,
    IR_MEMORY_BUFFERS = 0x3F << 2, /* The lowest is shared; each restrict buffer takes another. */
    IR_MEMORY_CLASSES = 32,        /* Local and private variables share the rest. */
};

/* Sets the flags of the global variables from their storage classes and decorations. */
void ir_classify_variables(const IrModule *module);

/* What a pointer is a part of: a variable, or else a parameter, a phi or the like. */
static inline IrInst *ir_root(IrInst *pointer)
{
    while (ir_is_chain(pointer) || pointer->op == SpvOpCopyObject)
        pointer = ir_pointer(pointer);
    return pointer;
}

/* False for most instructions, so that a search for the uses of variables can skip them. */
static inline bool ir_may_use_pointers(const IrInst *inst)
{
    return !(ir_effects(inst) & IR_MOVES_VALUES) || inst->type->flags & IR_HOLDS_ADDRESS;
}

/* What a load through the pointer may read; none if that never changes. */
IrMemory ir_memory_of(IrInst *pointer);
IrMemory ir_memory_written(const IrInst *inst);

/* Whether a load, store or image read is volatile or coherent, so that it must stay as it is. */
bool ir_is_ordered(const IrInst *access);
bool ir_is_read_only_load(const IrInst *inst);

/* Whether it may run where the input did not run it. Inputs and push constants are always there to
 * be read; a descriptor may not be. */
bool ir_is_speculatable(const IrInst *inst);

/* Whether the instruction may go when its result is unused. */
static inline bool ir_is_removable(const IrInst *inst)
{
    unsigned effects = ir_effects(inst);
    if (effects & IR_MERGEABLE)
        return !(inst->flags & IR_ORDERED);
    bool is_read = inst->op == SpvOpLoad || inst->op == SpvOpImageRead ||
                   inst->op == SpvOpImageSparseRead || effects & IR_CONVERGENT;
    return effects & IR_REMOVABLE && !(is_read && ir_is_ordered(inst));
}

#endif
