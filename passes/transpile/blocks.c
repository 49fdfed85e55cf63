/* Gives a buffer that is loaded whole a type of its own, since no source language has values of a
 * block's type. The old type becomes a plain struct, so values and functions stay as they are.
 *
 *   value = load buffer   =>   value = Struct(load buffer.a, load buffer.b) */
#include "ir/cfg.h"
#include "ir/clone.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/transpile/transpile.h"

typedef struct {
    IrModule *module;
    uint32_t loaded, unfit, twinned; /* Stamps of block types; a twinned one maps to its twin. */
    IrInstVector uses;               /* The chains and loads that handle whole blocks. */
} Separator;

/* The block that a pointer names, or that the array that it names is of; else null. */
static IrInst *block_of(const IrInst *pointer)
{
    uint32_t storage = ir_storage(pointer);
    if (storage != SpvStorageClassUniform && storage != SpvStorageClassPushConstant)
        return nullptr;
    IrInst *type = ir_pointee(pointer->type);
    if (ir_is_array(type))
        type = ir_member_type(type, 0);
    return type->op == SpvOpTypeStruct && ir_decoration(type, SpvDecorationBlock) ? type : nullptr;
}

static void note_uses(Separator *separator, IrInst *inst)
{
    if (block_of(inst) && ir_is_chain(inst))
        ir_push(separator->module->scratch, separator->uses, inst);
    else if (block_of(inst))
        block_of(inst)->stamp = separator->unfit;
    ir_foreach_id (inst, i) {
        IrInst *block =
            ir_is_chain(inst) || inst->op == IR_DEBUG ? nullptr : block_of(ir_arg(inst, i));
        if (!block || block->stamp == separator->unfit)
            continue;
        bool is_load = inst->op == SpvOpLoad && inst->type == block && inst->count == 1;
        block->stamp = is_load ? separator->loaded : separator->unfit;
        if (is_load)
            ir_push(separator->module->scratch, separator->uses, inst);
    }
}

static bool marks_a_block(const IrNote *note)
{
    return note->op == SpvOpName ||
           (note->op == SpvOpDecorate && ir_note_decoration(note) == SpvDecorationBlock);
}

static IrInst *declare_copy(IrModule *module, const IrInst *type)
{
    IrInst *copy = ir_copy_inst(module, type);
    ir_insert(&module->sections[IR_GLOBALS], nullptr, copy);
    return copy;
}

/* Returns false if the pointer names no block that gets a twin. */
static bool retype(Separator *separator, IrInst *pointer)
{
    IrModule *module = separator->module;
    IrInst *type = ir_pointee(pointer->type), *block = ir_without_arrays(type);
    if (block->stamp == separator->loaded) {
        ir_map(block, declare_copy(module, block), separator->twinned);
        ir_drop_notes(module, block, marks_a_block);
    }
    if (block->stamp != separator->twinned)
        return false;
    if (type->stamp != separator->twinned) {
        ir_map(type, declare_copy(module, type), separator->twinned);
        type->map->args[0].ref = block->map;
    }
    pointer->type = ir_pointer_type(module, ir_storage(pointer), type->map);
    return true;
}

void pass_separate_block_types(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Separator separator = {.module = module,
                           .loaded = ir_new_stamp(module),
                           .unfit = ir_new_stamp(module),
                           .twinned = ir_new_stamp(module)};
    ir_foreach (module->functions, function) {
        ir_update_cfg(module, function);
        ir_foreach_inst (&function->parameters, parameter)
            note_uses(&separator, parameter);
        ir_foreach_in_function (function, inst)
            note_uses(&separator, inst);
    }
    IrInstVector buffers = {};
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (inst->op == SpvOpVariable && block_of(inst))
            ir_push(module->scratch, buffers, inst);
        else if (inst->op == SpvOpVariable && ir_storage(inst) != SpvStorageClassPrivate)
            ir_without_arrays(ir_pointee(inst->type))->stamp = separator.unfit;
    }
    ir_foreach (buffers, buffer)
        if (retype(&separator, buffer))
            ir_move(&module->sections[IR_GLOBALS], nullptr, buffer);
    ir_foreach (separator.uses, inst) {
        if (ir_is_chain(inst))
            retype(&separator, inst);
        else if (inst->type->stamp == separator.twinned)
            access_by_member(module, inst);
    }
    ir_arena_release(module->scratch, mark);
}
