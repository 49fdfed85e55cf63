#include "ir/verifier.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/declarations.h"
#include "ir/memory.h"
#include "ir/notes.h"

static bool is_value(const IrInst *inst)
{
    return inst->type != &ir_no_type && inst->op != SpvOpFunction;
}

/* Extensions add composites, such as cooperative matrices, whose members the IR does not know. */
static bool has_known_members(const IrInst *type)
{
    return type->op <= SpvOpTypeFunction;
}

bool ir_members_match(const IrInst *inst)
{
    const IrInst *type = inst->type;
    if (!has_known_members(type))
        return true;
    bool is_constant = inst->op == SpvOpConstantComposite;
    unsigned count = 0;
    for (unsigned i = 0; i < inst->count; i++) {
        IrInst *member = ir_arg(inst, i)->type;
        bool is_spread = ir_is_vector(type) && !is_constant;
        if ((is_spread ? ir_lane_type(member) : member) != ir_member_type(type, i))
            return false;
        count += is_spread ? ir_lane_count(member) : 1;
    }
    return count == ir_member_count(type) || (type->op == SpvOpTypeArray && !ir_member_count(type));
}

/* Whether the literal indices from `first` on lead from `type` to `member`. */
static bool path_leads_to(const IrInst *inst, unsigned first, IrInst *type, const IrInst *member)
{
    for (unsigned i = first; i < inst->count; i++) {
        if (!has_known_members(type))
            return true;
        if (ir_member_count(type) && ir_word(inst, i) >= ir_member_count(type))
            return false;
        type = ir_member_type(type, ir_word(inst, i));
    }
    return type == member && inst->count > first;
}

/* The storage class is not compared: DXC leaves it wrong. */
static bool chain_is_sound(const IrInst *chain)
{
    IrInst *type = ir_pointee(ir_pointer(chain)->type);
    bool is_known = true;
    for (unsigned i = 1; i < chain->count; i++) {
        const IrInst *index = ir_arg(chain, i);
        uint64_t member = 0;
        is_known &= has_known_members(type);
        if (index->type->op != SpvOpTypeInt ||
            (type->op == SpvOpTypeStruct &&
             (!ir_scalar_bits(index, &member) || ir_is_negative_integer(index))))
            return false;
        type = ir_member_type(type, member);
    }
    return is_known ? type != &ir_no_type && type == ir_pointee(chain->type)
                    : chain->type->op == SpvOpTypePointer;
}

static bool shuffle_is_sound(const IrInst *shuffle)
{
    IrInst *first = ir_arg(shuffle, 0)->type, *second = ir_arg(shuffle, 1)->type;
    if (!has_known_members(shuffle->type) || !has_known_members(first) ||
        !has_known_members(second))
        return true;
    if (!ir_is_vector(shuffle->type) || !ir_is_vector(first) || !ir_is_vector(second) ||
        ir_lane_type(first) != ir_lane_type(shuffle->type) ||
        ir_lane_type(second) != ir_lane_type(first))
        return false;
    for (unsigned i = 2; i < shuffle->count; i++)
        if (ir_word(shuffle, i) >= ir_lane_count(first) + ir_lane_count(second) &&
            ir_word(shuffle, i) != UINT32_MAX)
            return false;
    return shuffle->count - 2U == ir_lane_count(shuffle->type);
}

/* --relax-struct-store admits a struct of another type with the same members. */
static bool store_is_sound(const IrInst *store)
{
    const IrInst *type = ir_store_value(store)->type, *wanted = ir_pointee(ir_pointer(store)->type);
    if (ir_pointer(store)->type->op == IR_OP_UNTYPED_POINTER)
        return is_value(ir_store_value(store));
    return is_value(ir_store_value(store)) &&
           (ir_may_stand_for(type, wanted) ||
            (type->op == SpvOpTypeStruct && wanted->op == type->op));
}

static bool call_is_sound(const IrInst *call)
{
    unsigned index = 1;
    ir_foreach_inst (&ir_callee(call)->parameters, parameter) {
        if (index == call->count || !ir_may_stand_for(ir_arg(call, index)->type, parameter->type))
            return false;
        index++;
    }
    return index == call->count && call->type == ir_callee(call)->inst.type;
}

static bool lanes_match(const IrInst *inst)
{
    if (!has_known_members(inst->type))
        return true;
    for (unsigned i = 0; i < inst->count; i++) {
        IrInst *type = ir_arg(inst, i)->type;
        if (type != inst->type &&
            (!ir_is_scalar(ir_lane_type(type)) ||
             (ir_is_vector(type) && ir_lane_count(type) != ir_lane_count(inst->type))))
            return false;
    }
    return ir_is_scalar(ir_lane_type(inst->type));
}

static IR_INLINE bool operands_fit(const IrInst *inst, unsigned op)
{
    if (ir_opcode_effects[op] & IR_LANEWISE && op != SpvOpSelect && op != SpvOpCopyObject)
        return lanes_match(inst);
    switch (op) {
    case SpvOpLoad:
        return ir_pointee(ir_pointer(inst)->type) == inst->type ||
               ir_pointer(inst)->type->op == IR_OP_UNTYPED_POINTER;
    case SpvOpStore:
        return store_is_sound(inst);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return chain_is_sound(inst);
    case SpvOpCompositeExtract:
        return path_leads_to(inst, 1, ir_arg(inst, 0)->type, inst->type);
    case SpvOpCompositeInsert:
        return ir_arg(inst, 1)->type == inst->type &&
               path_leads_to(inst, 2, inst->type, ir_arg(inst, 0)->type);
    case SpvOpCompositeConstruct:
        return ir_members_match(inst);
    case SpvOpVectorShuffle:
        return shuffle_is_sound(inst);
    case SpvOpCopyObject:
        return ir_may_stand_for(ir_arg(inst, 0)->type, inst->type);
    case SpvOpSelect:
        return ir_may_stand_for(ir_arg(inst, 1)->type, inst->type) &&
               ir_may_stand_for(ir_arg(inst, 2)->type, inst->type) && is_value(ir_condition(inst));
    case SpvOpFunctionCall:
        return call_is_sound(inst);
    case SpvOpBranchConditional:
        return ir_condition(inst)->type->op == SpvOpTypeBool;
    case SpvOpSwitch:
        return ir_condition(inst)->type->op == SpvOpTypeInt;
    case SpvOpReturn:
        return inst->block->function->inst.type->op == SpvOpTypeVoid;
    case SpvOpReturnValue:
        return ir_may_stand_for(ir_arg(inst, 0)->type, inst->block->function->inst.type);
    default:
        return !(ir_effects(inst) & (IR_DECLARES_TYPE | IR_DECLARES_CONSTANT));
    }
}

bool ir_operands_fit(const IrInst *inst)
{
    return operands_fit(inst, inst->op);
}

/* Local values are stamped as the walk passes them, and declarations when they are first used.
 * There is one stamp for each kind, and a user takes the kinds up to some limit. */
typedef enum { PLAIN_VALUE, POINTER_VALUE, VOID_VALUE, VALUE_KINDS } ValueKind;

typedef struct {
    IrModule *module;
    uint32_t first_stamp;  /* Of this function. */
    uint32_t oldest_stamp; /* Of any. */
    IrInstVector phis;
} Verifier;

enum { ALL_IDS = 0xFFFF };

/* A value that has been passed has its former id as its `number`. */
static uint32_t input_id(const Verifier *verifier, const IrInst *inst)
{
    return inst->stamp >= verifier->oldest_stamp ? (uint32_t)inst->number : inst->id;
}

[[noreturn]] static void fail_at(const Verifier *verifier, const IrInst *inst, const char *problem)
{
    IrModule *module = verifier->module;
    bool has_id = inst->type != &ir_no_type;
    ir_fail(module, "%s%s in %s %s", ir_opcode_name(inst->op),
            has_id ? ir_format(module->arena, " %%%u", input_id(verifier, inst)) : "",
            ir_display_location(module, inst), problem);
}

static IR_INLINE void make_available(const Verifier *verifier, IrInst *value, bool is_local)
{
    unsigned op = value->type->op;
    value->stamp = verifier->first_stamp + (op == SpvOpTypePointer ? POINTER_VALUE : 0) +
                   (op == SpvOpTypeVoid && is_local ? VOID_VALUE : 0);
    value->number = value->id;
}

/* Only an extended instruction may name a void result. */
static bool is_available(const Verifier *verifier, IrInst *value, const IrInst *user,
                         const IrBlock *block)
{
    if (!value->block)
        return value->op == SpvOpFunction && (ir_may_use_functions(user) || user->op == IR_DEBUG);
    if (!value->block->function)
        make_available(verifier, value, false);
    return value->stamp - verifier->first_stamp <
               (ir_names_a_set(user) ? VALUE_KINDS : VOID_VALUE) &&
           ir_dominates(value->block, block);
}

static IR_NO_INLINE bool verify_operand(const Verifier *verifier, const IrInst *inst,
                                        unsigned index)
{
    IrInst *value = ir_arg(inst, index);
    if (is_available(verifier, value, inst, inst->block)) {
        /* Searches for the uses of a variable would not find this one. */
        if (value->type->op == SpvOpTypePointer && !ir_may_use_pointers(inst))
            fail_at(verifier, inst, "has operands that do not fit it");
        return true;
    }
    if (inst->op == IR_DEBUG)
        return false;
    fail_at(verifier, inst,
            ir_format(verifier->module->arena, "uses %%%u where it is not defined",
                      input_id(verifier, value)));
}

/* Returns false for debug information that names what is not there, and so has to go. */
static IR_INLINE bool verify_operands(const Verifier *verifier, const IrInst *inst, IrForm form)
{
    unsigned limit = ir_opcode_effects[form.op] & IR_MOVES_VALUES ? PLAIN_VALUE : POINTER_VALUE;
    const IrOperand *args = inst->args;
    for (size_t i = 0; i < form.count; i++) {
        if (form.id_mask != ALL_IDS && !ir_mask_has_ref(form.id_mask, i))
            continue;
        const IrInst *value = args[i].ref;
        bool is_known = value->stamp - verifier->first_stamp <= limit &&
                        ir_dominates(value->block, inst->block);
        if (IR_RARELY(!is_known) && !verify_operand(verifier, inst, i))
            return false;
    }
    return true;
}

static void verify_phi(const Verifier *verifier, const IrInst *phi)
{
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        IrInst *value = ir_phi_value(phi, i);
        if (!is_available(verifier, value, phi, ir_phi_edge(phi, i)->block) ||
            !ir_may_stand_for(value->type, phi->type))
            fail_at(verifier, phi, "takes a value that does not reach it, or has another type");
    }
}

/* Passes order values by id. That must not depend on how the input happened to number them. */
static IR_INLINE void number_by_age(IrModule *module, IrInst *inst, unsigned op)
{
    inst->id = module->next_id++;
    module->size += op != IR_DEBUG;
}

/* Notes what the passes want to know of an instruction that is sound. */
static IR_INLINE void admit(IrModule *module, IrFunction *function, IrInst *inst, unsigned op)
{
    number_by_age(module, inst, op);
    if (ir_opcode_effects[op] & IR_MERGEABLE)
        function->value_count++;
    else if (!(ir_opcode_effects[op] & IR_NO_WRITE) && op != SpvOpStore)
        function->is_leaf &= !ir_uses_function(inst);
    /* A store that changes the type of its value is left exactly as it is. */
    else if (op == SpvOpStore && ir_store_value(inst)->type->op == SpvOpTypeStruct &&
             ir_store_value(inst)->type != ir_pointee(ir_pointer(inst)->type))
        inst->flags |= IR_ORDERED;
}

static IR_INLINE void verify_as(Verifier *verifier, IrFunction *function, IrInst *inst, IrForm form)
{
    if (form.op == SpvOpPhi) {
        ir_push(verifier->module->scratch, verifier->phis, inst);
    } else if (!verify_operands(verifier, inst, form)) {
        ir_remove(inst);
        verifier->module->edits++;
        return;
    } else if (!operands_fit(inst, form.op)) {
        fail_at(verifier, inst, "has operands that do not fit it");
    }
    /* Nothing can name an instruction without a result. */
    if (form.op != SpvOpStore && form.op != SpvOpBranch)
        make_available(verifier, inst, true);
    admit(verifier->module, function, inst, form.op);
}

static IR_NO_INLINE void verify_block(Verifier *verifier, IrFunction *function,
                                      const IrBlock *block)
{
    ir_foreach_inst (block, inst) {
        unsigned op = inst->op, count = inst->count;
        if (op == SpvOpLoad && count == 1)
            verify_as(verifier, function, inst, (IrForm){SpvOpLoad, 1, ALL_IDS});
        else if (op == SpvOpStore && count == 2)
            verify_as(verifier, function, inst, (IrForm){SpvOpStore, 2, ALL_IDS});
        else if (op == SpvOpCompositeExtract)
            verify_as(verifier, function, inst, (IrForm){SpvOpCompositeExtract, 1, ALL_IDS});
        else if (op == SpvOpAccessChain)
            verify_as(verifier, function, inst, (IrForm){SpvOpAccessChain, count, ALL_IDS});
        else if (op == SpvOpBranch)
            verify_as(verifier, function, inst, (IrForm){SpvOpBranch, 0, 0});
        else if (ir_opcode_effects[op] & IR_LANEWISE)
            verify_as(verifier, function, inst, (IrForm){op, count, ALL_IDS});
        else
            verify_as(verifier, function, inst, ir_form_of(inst));
    }
}

static void verify_function(Verifier *verifier, IrFunction *function)
{
    IrModule *module = verifier->module;
    ir_update_cfg(module, function);
    function->is_leaf = true;
    function->value_count = 0;
    verifier->first_stamp = module->stamp + 1;
    module->stamp += VALUE_KINDS;
    ir_foreach_inst (&function->parameters, parameter) {
        make_available(verifier, parameter, false);
        number_by_age(module, parameter, SpvOpFunctionParameter);
    }
    ir_foreach_inst (&function->variables, variable) {
        verify_operands(verifier, variable, ir_form_of(variable));
        if (ir_storage(variable) != SpvStorageClassFunction ||
            (variable->op == SpvOpVariable && !ir_variable_is_sound(variable)))
            fail_at(verifier, variable, "has a type or initializer that does not fit it");
        make_available(verifier, variable, false);
    }
    ir_foreach_block (function, block)
        verify_block(verifier, function, block);
    ir_foreach (verifier->phis, phi)
        verify_phi(verifier, phi);
    verifier->phis.count = 0;
}

void ir_verify(IrModule *module)
{
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Verifier verifier = {.module = module, .oldest_stamp = ir_new_stamp(module)};
    module->size = 0;
    ir_classify_variables(module);
    ir_foreach (module->functions, function)
        verify_function(&verifier, function);
    ir_arena_release(module->scratch, mark);
}
