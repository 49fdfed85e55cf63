/* Turns an access to a whole composite into one for each member. */
#include "ir/cfg.h"
#include "passes/transpile/transpile.h"

/* A task payload holds at most 16 kB on most devices. */
enum { MAX_ELEMENTS = 4096 };

void access_by_member(IrModule *module, IrInst *access)
{
    IrBuilder builder = ir_builder_before(module, access);
    builder.flags = access->flags & IR_NON_UNIFORM;
    builder.folds = 0;
    IrInst *pointer = ir_pointer(access);
    uint32_t count = ir_member_count(ir_pointee(pointer->type));
    IrOperand *members = ir_new(module->scratch, IrOperand, count);
    for (uint32_t i = 0; i < count; i++) {
        IrInst *member = ir_build_chain(&builder, pointer, IR_ARGS({ir_uint_constant(module, i)}));
        if (access->op == SpvOpLoad)
            members[i].ref = ir_build_load(&builder, member);
        else
            ir_build_store(&builder, member, ir_build_extract(&builder, ir_store_value(access), i));
    }
    if (access->op == SpvOpLoad)
        ir_rewrite(module, access, SpvOpCompositeConstruct, count, members);
    else
        ir_remove(access);
}

static bool copies_payload_array(const IrInst *inst)
{
    bool is_plain =
        (inst->op == SpvOpLoad && inst->count == 1) || (inst->op == SpvOpStore && inst->count == 2);
    if (!is_plain || ir_storage(ir_pointer(inst)) != SpvStorageClassTaskPayloadWorkgroupEXT)
        return false;
    const IrInst *type = ir_pointee(ir_pointer(inst)->type);
    return ir_is_array(type) && ir_member_count(type) && ir_member_count(type) <= MAX_ELEMENTS;
}

void pass_split_payload_copies(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    ir_foreach (module->functions, function) {
        ir_update_cfg(module, function);
        ir_foreach_in_function (function, inst)
            if (copies_payload_array(inst))
                access_by_member(module, inst);
    }
    ir_arena_release(module->scratch, mark);
}
