/* Source-level debug information inside functions.
 *
 * It only ever describes: no pass may decide anything by it. A pass that removes what a DebugValue
 * names, or the block that it stands in, says so with these functions, so that a debugger never
 * shows a value that is out of date. */
#ifndef IR_DEBUG_H
#define IR_DEBUG_H

#include "ir/module.h"

/* The operands of DebugDeclare and DebugValue. Indexes of members follow. */
enum { IR_DEBUG_LOCAL = 2, IR_DEBUG_SUBJECT, IR_DEBUG_EXPRESSION, IR_DEBUG_INDEXES };

static inline bool ir_has_debug_info(const IrModule *module)
{
    return module->sections[IR_DEBUG_INFO].first;
}

static inline bool ir_is_debug(const IrInst *inst, uint32_t number)
{
    return inst->op == IR_DEBUG && ir_word(inst, 1) == number;
}

static inline bool ir_is_debug_declare(const IrInst *inst)
{
    return ir_is_debug(inst, IR_DEBUG_NUMBER(Declare)) && inst->count >= IR_DEBUG_INDEXES;
}

static inline bool ir_is_debug_value(const IrInst *inst)
{
    return ir_is_debug(inst, IR_DEBUG_NUMBER(Value)) && inst->count >= IR_DEBUG_INDEXES;
}

/* Such an instruction must stand in the entry block of its function. */
static inline bool ir_is_debug_definition(const IrInst *inst)
{
    return ir_is_debug(inst, IR_DEBUG_NUMBER(FunctionDefinition));
}

/* A copy of a DebugDeclare or DebugValue, in no list, for a member of what it describes. The
 * indexes are constants. */
IrInst *ir_debug_member(IrModule *module, const IrInst *debug, IrInst *subject, unsigned count,
                        const IrOperand *indexes);

/* Says that the declared variable, or a member of it, holds `value` from `before` on. */
void ir_describe(IrModule *module, const IrInst *declare, IrInst *value, unsigned count,
                 const IrOperand *indexes, IrInst *before);

/* What a debug instruction names is gone. */
void ir_forget(IrModule *module, IrInst *debug);

/* The block is about to go: what its DebugValues set is unknown from `before` on. */
void ir_forget_block(IrModule *module, const IrBlock *block, IrInst *before);

/* Describes what it can of a DebugValue's subject by the parts of it that are `intact`. */
typedef bool IrIntact(const IrInst *value, const void *context);
void ir_salvage(IrModule *module, IrInst *debug, IrIntact *intact, const void *context);

/* Whether the block holds nothing but debug information and its terminator. */
bool ir_has_no_code(const IrBlock *block);

/* Whether `inst` runs within the same inlined call as `other`, or within one inside it. */
bool ir_is_within_frame(const IrModule *module, const IrInst *inst, const IrInst *other);

/* Gives the scopes of a body that replaces `call` their DebugInlinedAt chains. */
void ir_inline_scopes(IrModule *module, IrBlockVector body, const IrInst *call);

#endif
