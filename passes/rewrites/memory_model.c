/* Moves a module from the GLSL450 memory model to Vulkan's. What the Coherent and Volatile
 * decorations said about a variable, each access to it then says for itself. */
#include "ir/calls.h"
#include "ir/images.h"
#include "ir/lists.h"
#include "ir/notes.h"
#include "passes/rewrites/rewrites.h"

enum { COHERENT = 1 << 0, VOLATILE = 1 << 1 };

typedef struct {
    IrModule *module;
    /* The `number` of a stamped pointer or image has its qualifiers; that of a type has those of
     * any member. */
    uint32_t qualified;
    bool has_changed;
} Upgrader;

static unsigned qualifier_of(const IrNote *note)
{
    if (ir_note_is_name(note))
        return 0;
    uint32_t decoration = ir_note_decoration(note);
    return decoration == SpvDecorationCoherent   ? COHERENT
           : decoration == SpvDecorationVolatile ? VOLATILE
                                                 : 0;
}

static bool is_qualifier(const IrNote *note)
{
    return qualifier_of(note);
}

static unsigned qualifiers(const Upgrader *upgrader, const IrInst *inst)
{
    return inst->stamp == upgrader->qualified ? inst->number : 0;
}

static void qualify(Upgrader *upgrader, IrInst *inst, unsigned added)
{
    unsigned old = qualifiers(upgrader, inst);
    if (!(added & ~old))
        return;
    inst->stamp = upgrader->qualified;
    inst->number = old | added;
    upgrader->has_changed = true;
}

static void read_declarations(Upgrader *upgrader, IrBlock *list)
{
    ir_foreach_inst (list, inst) {
        ir_foreach_annotation (inst, note)
            qualify(upgrader, inst, qualifier_of(note));
        if (ir_is_array(inst) || inst->op == SpvOpTypeStruct)
            ir_foreach_id (inst, i)
                qualify(upgrader, inst, qualifiers(upgrader, ir_arg(inst, i)));
    }
}

static void qualify_chain(Upgrader *upgrader, IrInst *chain)
{
    IrInst *type = ir_pointee(ir_pointer(chain)->type);
    for (unsigned i = 1; i < chain->count && qualifiers(upgrader, type); i++) {
        uint64_t member = 0;
        ir_scalar_bits(ir_arg(chain, i), &member);
        ir_foreach_annotation (type, note)
            if (ir_note_is_for_member(note) && ir_note_word(note, 0) == member)
                qualify(upgrader, chain, qualifier_of(note));
        type = ir_member_type(type, member);
    }
}

/* A parameter gets the qualifiers of all its arguments. */
static void propagate(Upgrader *upgrader, IrInst *inst)
{
    if (inst->op == SpvOpFunctionCall) {
        unsigned index = 1;
        ir_foreach_inst (&ir_callee(inst)->parameters, parameter)
            qualify(upgrader, parameter, qualifiers(upgrader, ir_arg(inst, index++)));
    }
    if (!ir_is_pointer(inst->type) && !(inst->type->flags & IR_HOLDS_HANDLE))
        return;
    if (inst->op == SpvOpLoad && ir_is_pointer(inst->type))
        return;
    ir_foreach_id (inst, i)
        qualify(upgrader, inst, qualifiers(upgrader, ir_arg(inst, i)));
    if (ir_is_chain(inst))
        qualify_chain(upgrader, inst);
}

static unsigned access_qualifiers(const Upgrader *upgrader, const IrInst *pointer)
{
    unsigned all = qualifiers(upgrader, pointer) | qualifiers(upgrader, ir_pointee(pointer->type));
    switch (ir_storage(pointer)) {
    case SpvStorageClassWorkgroup:
        return all | COHERENT;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassImage:
        return all;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        return 0;
    default:
        return all & VOLATILE;
    }
}

static void upgrade_access(Upgrader *upgrader, IrInst *access)
{
    IrModule *module = upgrader->module;
    unsigned wanted = access_qualifiers(upgrader, ir_pointer(access));
    unsigned mask = access->op == SpvOpLoad ? 1 : 2;
    if (!wanted)
        return;
    if (access->count == mask)
        ir_resize(module, access, mask + 1);
    access->flags |= IR_ORDERED;
    if (wanted & VOLATILE)
        access->args[mask].word |= SpvMemoryAccessVolatileMask;
    if (!(wanted & COHERENT))
        return;
    access->args[mask].word |= SpvMemoryAccessNonPrivatePointerMask |
                               (access->op == SpvOpLoad ? SpvMemoryAccessMakePointerVisibleMask
                                                        : SpvMemoryAccessMakePointerAvailableMask);
    bool is_shared = ir_storage(ir_pointer(access)) == SpvStorageClassWorkgroup;
    ir_resize(module, access, access->count + 1);
    access->args[access->count - 1].ref =
        ir_uint_constant(module, is_shared ? SpvScopeWorkgroup : SpvScopeQueueFamily);
    access->id_mask = ((1U << mask) - 1) | 1U << (access->count - 1);
}

static void upgrade_texel_access(Upgrader *upgrader, IrInst *access)
{
    unsigned wanted = qualifiers(upgrader, ir_arg(access, 0));
    if (!wanted)
        return;
    IrImageOperands operands = ir_image_operands(access);
    if (wanted & VOLATILE)
        operands.mask |= SpvImageOperandsVolatileTexelMask;
    if (wanted & COHERENT) {
        unsigned bit = access->op == SpvOpImageWrite ? SpvImageOperandsMakeTexelAvailableShift
                                                     : SpvImageOperandsMakeTexelVisibleShift;
        operands.mask |= 1U << bit | SpvImageOperandsNonPrivateTexelMask;
        operands.values[bit] = ir_uint_constant(upgrader->module, SpvScopeQueueFamily);
    }
    ir_set_image_operands(upgrader->module, access, &operands);
    access->flags |= IR_ORDERED;
}

/* Device scope now needs a feature, and meant what QueueFamily means now. */
static void upgrade_scope(IrModule *module, IrInst *inst, unsigned at)
{
    uint64_t scope;
    if (ir_scalar_bits(ir_arg(inst, at), &scope) && scope == SpvScopeDevice)
        inst->args[at].ref = ir_uint_constant(module, SpvScopeQueueFamily);
}

static void add_semantics(IrModule *module, IrInst *inst, unsigned at, uint32_t added)
{
    uint64_t semantics;
    if (ir_scalar_bits(ir_arg(inst, at), &semantics))
        inst->args[at].ref = ir_uint_constant(module, semantics | added);
}

static void upgrade_atomic(Upgrader *upgrader, IrInst *atomic)
{
    upgrade_scope(upgrader->module, atomic, 1);
    if (!(access_qualifiers(upgrader, ir_pointer(atomic)) & VOLATILE))
        return;
    add_semantics(upgrader->module, atomic, 2, SpvMemorySemanticsVolatileMask);
    if (atomic->op == SpvOpAtomicCompareExchange)
        add_semantics(upgrader->module, atomic, 3, SpvMemorySemanticsVolatileMask);
}

/* A barrier of a tessellation control shader used to order its outputs without saying so. */
static void order_outputs(IrModule *module, IrInst *barrier)
{
    const uint32_t orders = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                            SpvMemorySemanticsAcquireReleaseMask;
    uint64_t bits;
    if (!ir_scalar_bits(ir_arg(barrier, 2), &bits))
        return;
    add_semantics(module, barrier, 2,
                  SpvMemorySemanticsOutputMemoryMask |
                      (bits & orders ? 0 : SpvMemorySemanticsAcquireReleaseMask));
    if (ir_scalar_bits(ir_arg(barrier, 1), &bits) && bits == SpvScopeInvocation)
        barrier->args[1].ref = ir_uint_constant(module, SpvScopeWorkgroup);
}

/* These write through a pointer, but have no room for memory operands. */
static void expose_store(Upgrader *upgrader, IrInst *inst)
{
    IrModule *module = upgrader->module;
    IrInst *first = ir_arg(inst, 0), *second = ir_arg(inst, 1), *target = second, *value;
    IrBuilder builder = ir_builder_before(module, inst);
    if (!access_qualifiers(upgrader, second) &&
        (inst->op != SpvOpCopyMemory || !access_qualifiers(upgrader, first)))
        return;
    if (inst->op == SpvOpCopyMemory) {
        target = first;
        value = ir_build_load(&builder, second);
        upgrade_access(upgrader, value);
    } else {
        IrInst *type = ir_intern(module, SpvOpTypeStruct, &ir_no_type,
                                 IR_ARGS({inst->type}, {ir_pointee(second->type)}));
        IrInst *pair = ir_build(&builder, inst->op + 1, type, IR_ARGS({first}));
        value = ir_build_extract(&builder, pair, 1);
        first = ir_build_extract(&builder, pair, 0);
    }
    upgrade_access(upgrader, ir_build_store(&builder, target, value));
    ir_replace(inst, first);
}

static bool is_atomic(unsigned op)
{
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

static void upgrade(Upgrader *upgrader, IrInst *inst, bool controls_tessellation)
{
    unsigned op = inst->op;
    if (op == SpvOpLoad || op == SpvOpStore)
        upgrade_access(upgrader, inst);
    else if (op == SpvOpImageRead || op == SpvOpImageSparseRead || op == SpvOpImageWrite)
        upgrade_texel_access(upgrader, inst);
    else if (is_atomic(op))
        upgrade_atomic(upgrader, inst);
    else if (op == SpvOpCopyMemory || op == IR_GLSL(Modf) || op == IR_GLSL(Frexp))
        expose_store(upgrader, inst);
    else if (op == SpvOpMemoryBarrier || op == SpvOpControlBarrier)
        upgrade_scope(upgrader->module, inst, op == SpvOpControlBarrier);
    if (op == SpvOpControlBarrier && controls_tessellation)
        order_outputs(upgrader->module, inst);
}

static void find_qualifiers(Upgrader *upgrader)
{
    IrModule *module = upgrader->module;
    IrFunctionVector order = ir_call_order(module);
    upgrader->qualified = ir_new_stamp(module);
    ir_foreach_list (module, list)
        read_declarations(upgrader, list);
    /* Callers come first, so only pointers carried around loops take another round. */
    while (upgrader->has_changed) {
        upgrader->has_changed = false;
        for (uint32_t i = order.count; i--;)
            ir_foreach_in_function (order.items[i], inst)
                propagate(upgrader, inst);
    }
}

static void upgrade_functions(Upgrader *upgrader)
{
    IrModule *module = upgrader->module;
    IrFunctionVector controllers = {};
    uint32_t controls = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint &&
            ir_word(entry, IR_ENTRY_MODEL) == SpvExecutionModelTessellationControl)
            ir_push(module->scratch, controllers, ir_entry_function(entry));
    while (controllers.count) {
        IrFunction *function = controllers.items[--controllers.count];
        if (function->inst.stamp == controls)
            continue;
        function->inst.stamp = controls;
        ir_foreach (function->calls, call)
            if (call->op == SpvOpFunctionCall)
                ir_push(module->scratch, controllers, ir_callee(call));
    }
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            upgrade(upgrader, inst, function->inst.stamp == controls);
}

void pass_upgrade_memory_model(IrModule *module)
{
    IrInst *model = module->sections[IR_MEMORY_MODEL].first;
    if (model->op != SpvOpMemoryModel || ir_word(model, 1) != SpvMemoryModelGLSL450 ||
        module->has_addresses)
        return;
    model->args[1].word = SpvMemoryModelVulkan;
    ir_add_capability(module, SpvCapabilityVulkanMemoryModel);
    /* The extension needs it, and so every device that has the extension supports it. */
    if (module->version < IR_VERSION_1_3)
        module->version = IR_VERSION_1_3;
    if (module->version < IR_VERSION_1_5)
        ir_add_extension(module, "SPV_KHR_vulkan_memory_model");
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Upgrader upgrader = {.module = module};
    find_qualifiers(&upgrader);
    upgrade_functions(&upgrader);
    ir_foreach_list (module, list)
        ir_foreach_inst (list, inst)
            if (inst->flags & IR_ORDERED)
                ir_drop_notes(module, inst, is_qualifier);
    ir_arena_release(module->scratch, mark);
}
