/* SPIR-V lets a compiler take buffers as disjoint unless they are Aliased. Programs do bind one
 * buffer twice without saying so, as GLSL allows, so here only Restrict sets a buffer apart. */
#include "ir/memory.h"

#include "ir/built_ins.h"
#include "ir/constants.h"
#include "ir/images.h"
#include "ir/notes.h"

enum { FIRST_BUFFER_CLASS = 2, RESTRICT_CLASSES = 5, FIRST_LOCAL_CLASS = 8 };
enum { LOCAL_CLASSES = IR_MEMORY_CLASSES - FIRST_LOCAL_CLASS };
enum { NON_LOCAL_MEMORY = (1 << FIRST_LOCAL_CLASS) - 1 };

/* Compilers put a buffer's qualifiers on the variable or on each member. */
static bool is_wholly(const IrInst *variable, uint32_t decoration)
{
    if (ir_decoration(variable, decoration))
        return true;
    const IrInst *block = ir_without_arrays(ir_pointee(variable->type));
    if (block->op != SpvOpTypeStruct || block->count > 64 || !block->count)
        return false;
    uint64_t members = 0;
    ir_foreach_annotation (block, note)
        if (note->op == SpvOpMemberDecorate && ir_note_decoration(note) == decoration &&
            ir_note_word(note, 0) < block->count)
            members |= (uint64_t)1 << ir_note_word(note, 0);
    return __builtin_popcountll(members) == block->count;
}

/* Some built-ins change while an invocation runs, whether or not they are marked Volatile. */
static bool is_changing_built_in(const IrModule *module, const IrInst *variable)
{
    uint32_t built_in = ir_built_in(variable);
    if (built_in == SpvBuiltInHelperInvocation)
        return ir_has_capability(module, SpvCapabilityDemoteToHelperInvocation);
    if (built_in == SpvBuiltInMax)
        return false;
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint &&
            ir_built_in_is_volatile(built_in, ir_word(entry, IR_ENTRY_MODEL)))
            return true;
    return false;
}

static bool is_buffer(const IrInst *variable)
{
    return ir_storage(variable) == SpvStorageClassStorageBuffer ||
           (ir_storage(variable) == SpvStorageClassUniform &&
            ir_pointee(variable->type)->flags & IR_BUFFER_BLOCK);
}

static void classify_variable(const IrModule *module, IrInst *variable)
{
    uint32_t storage = ir_storage(variable);
    variable->flags |= ir_pointee(variable->type)->flags & IR_ORDERED;
    if (is_buffer(variable)) {
        if (is_wholly(variable, SpvDecorationRestrict))
            variable->flags |= IR_RESTRICT;
        if (variable->flags & IR_RESTRICT && !(variable->flags & IR_ORDERED) &&
            is_wholly(variable, SpvDecorationNonWritable))
            variable->flags |= IR_READ_ONLY;
    } else if (storage == SpvStorageClassInput) {
        if (is_changing_built_in(module, variable))
            variable->flags |= IR_ORDERED;
        if (!(variable->flags & IR_ORDERED))
            variable->flags |= IR_READ_ONLY;
    } else if (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
               storage == SpvStorageClassPushConstant) {
        if (!ir_decoration(variable, SpvDecorationAliased))
            variable->flags |= IR_READ_ONLY;
    }
}

/* Texel buffers and physical pointers reach the same memory as buffers do. */
static bool may_write_buffers(const IrInst *inst)
{
    if (inst->op == SpvOpTypeImage)
        return ir_word(inst, IR_IMAGE_SAMPLED) != 1 &&
               ir_word(inst, IR_IMAGE_DIM) != SpvDimSubpassData;
    if (ir_is_pointer(inst))
        return !(inst->flags & IR_HOLDS_POINTER) || inst->op != SpvOpTypePointer;
    return inst->op == SpvOpVariable && is_buffer(inst) &&
           !is_wholly(inst, SpvDecorationNonWritable);
}

void ir_classify_variables(const IrModule *module)
{
    bool has_buffers = false;
    uint8_t rank = 0;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (inst->op != SpvOpVariable)
            continue;
        classify_variable(module, inst);
        inst->rank = rank++;
        has_buffers |= is_buffer(inst);
    }
    if (!has_buffers || ir_has_capability(module, SpvCapabilityLinkage))
        return;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (may_write_buffers(inst))
            return;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (inst->op == SpvOpVariable && is_buffer(inst) && !(inst->flags & IR_ORDERED))
            inst->flags |= IR_READ_ONLY;
}

IrMemory ir_memory_of(IrInst *pointer)
{
    const IrInst *root = ir_root(pointer);
    bool is_known = root->op == SpvOpVariable;
    if (is_known && root->flags & IR_READ_ONLY)
        return IR_MEMORY_NONE;
    switch (ir_storage(root)) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
        return IR_MEMORY_NONE;
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        /* DXC passes any pointer as a Function pointer. */
        return is_known ? 1U << (FIRST_LOCAL_CLASS + root->rank % LOCAL_CLASSES) : UINT32_MAX;
    case SpvStorageClassWorkgroup:
        return IR_MEMORY_WORKGROUP;
    case SpvStorageClassOutput:
        return IR_MEMORY_OTHER;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        if (!is_known)
            return IR_MEMORY_BUFFERS;
        return 1U << (FIRST_BUFFER_CLASS +
                      (root->flags & IR_RESTRICT ? 1 + root->rank % RESTRICT_CLASSES : 0));
    case SpvStorageClassGeneric:
        return UINT32_MAX;
    default:
        return IR_MEMORY_OTHER | IR_MEMORY_BUFFERS;
    }
}

IrMemory ir_memory_written(const IrInst *inst)
{
    if (ir_effects(inst) & IR_NO_WRITE)
        return IR_MEMORY_NONE;
    if (inst->op == SpvOpStore && !ir_is_ordered(inst))
        return ir_memory_of(ir_pointer(inst));
    /* Whatever takes a function may run it. */
    IrMemory memory = NON_LOCAL_MEMORY;
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (operand->op == SpvOpFunction)
            return UINT32_MAX;
        if (ir_is_pointer(operand->type))
            memory |= ir_memory_of(operand);
    }
    return memory;
}

bool ir_is_ordered(const IrInst *access)
{
    if (access->flags & IR_ORDERED)
        return true;
    IrInst *source = ir_arg(access, 0);
    if (access->op == SpvOpLoad && access->type->flags & IR_HOLDS_HANDLE)
        return false;
    if (source->type->op == SpvOpTypeImage) {
        if (source->op != SpvOpLoad)
            return true;
        source = ir_pointer(source);
    } else if (access->op != SpvOpLoad && access->op != SpvOpStore) {
        /* A cooperative matrix load, whose memory operands come fourth. */
        if (access->count > 3 && ir_word(access, 3) & ~SpvMemoryAccessAlignedMask)
            return true;
    }
    const IrInst *root = ir_root(source);
    return (root->flags | ir_pointee(root->type)->flags) & IR_ORDERED;
}

bool ir_is_read_only_load(const IrInst *inst)
{
    return inst->op == SpvOpLoad && !ir_memory_of(ir_pointer(inst)) && !ir_is_ordered(inst);
}

static bool has_fixed_place(const IrInst *pointer)
{
    for (; ir_is_chain(pointer); pointer = ir_pointer(pointer)) {
        const IrInst *type = ir_pointee(ir_pointer(pointer)->type);
        for (unsigned i = 1; i < pointer->count; i++) {
            uint64_t index;
            if (!ir_scalar_bits(ir_arg(pointer, i), &index) || index >= ir_member_count(type))
                return false;
            type = ir_member_type(type, index);
        }
    }
    return pointer->op == SpvOpVariable;
}

bool ir_is_speculatable(const IrInst *inst)
{
    if (ir_is_chain(inst))
        return has_fixed_place(inst);
    if (inst->op != SpvOpLoad)
        return ir_effects(inst) & IR_SPECULATABLE &&
               (ir_is_scalar(ir_lane_type(inst->type)) || inst->type->op == SpvOpTypeMatrix);
    uint32_t storage = ir_storage(ir_pointer(inst));
    return (storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant) &&
           ir_is_read_only_load(inst) && has_fixed_place(ir_pointer(inst));
}
