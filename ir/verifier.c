#include "ir/verifier.h"

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/memory.h"
#include "ir/notes.h"

static bool is_type(const IrInst *inst)
{
    return ir_effects(inst) & IR_DECLARES_TYPE;
}

static bool is_value(const IrInst *inst)
{
    return inst->type != &ir_no_type && inst->op != SpvOpFunction;
}

/* Extensions add composites, such as cooperative matrices, whose members the IR does not know. */
static bool has_known_members(const IrInst *type)
{
    return type->op <= SpvOpTypeFunction;
}

static bool members_match(const IrInst *inst)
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

static bool variable_is_sound(const IrInst *variable)
{
    return variable->type->op == SpvOpTypePointer && ir_storage(variable) == ir_word(variable, 0) &&
           (!ir_initializer(variable) ||
            ir_initializer(variable)->type == ir_pointee(variable->type));
}

static bool declaration_is_sound(const IrInst *inst)
{
    switch (inst->op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return ir_word(inst, 0) > 0;
    case SpvOpTypeVector:
        return (ir_is_scalar(ir_arg(inst, 0)) || ir_is_pointer(ir_arg(inst, 0))) &&
               ir_word(inst, 1) >= 2 && ir_word(inst, 1) <= IR_MAX_LANES;
    case SpvOpTypeMatrix:
        return ir_is_vector(ir_arg(inst, 0)) && ir_word(inst, 1) >= 2 && ir_word(inst, 1) <= 4;
    case SpvOpTypeArray:
        return is_type(ir_arg(inst, 0)) && ir_arg(inst, 1)->type->op == SpvOpTypeInt;
    case SpvOpTypeSampledImage:
        return ir_arg(inst, 0)->op == SpvOpTypeImage;
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct:
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
        ir_foreach_id (inst, i)
            if (!is_type(ir_arg(inst, i)))
                return false;
        return true;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        return inst->type->op == SpvOpTypeBool;
    case SpvOpConstant:
        return ir_is_scalar(inst->type) && inst->type->op != SpvOpTypeBool &&
               inst->count == (ir_bit_width(inst->type) - 1) / 32 + 1;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return members_match(inst);
    case SpvOpVariable:
        return variable_is_sound(inst) && ir_storage(inst) != SpvStorageClassFunction;
    default:
        return true;
    }
}

static bool may_refer_forward(const IrInst *inst, const IrInst *operand)
{
    return (is_type(inst) && ir_is_pointer(operand) && operand != inst) ||
           inst->op == IR_OP_CONSTANT_FUNCTION_POINTER;
}

const char *ir_declaration_problem(const IrInst *inst)
{
    if (ir_effects(inst) & (IR_REMOVABLE | IR_TERMINATOR) && inst->op != SpvOpVariable &&
        inst->op != SpvOpUndef && inst->op != SpvOpNop)
        return "stands outside a function";
    ir_foreach_id (inst, i) {
        const IrInst *operand = ir_arg(inst, i);
        if (operand->block ? operand->op == SpvOpLabel : !may_refer_forward(inst, operand))
            return "uses an id before its declaration";
    }
    return declaration_is_sound(inst) ? NULL : "has operands that do not fit it";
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
    for (unsigned i = 1; i < chain->count; i++) {
        uint64_t index = 0;
        if (!has_known_members(type))
            return chain->type->op == SpvOpTypePointer;
        if (ir_arg(chain, i)->type->op != SpvOpTypeInt ||
            (type->op == SpvOpTypeStruct && !ir_scalar_bits(ir_arg(chain, i), &index)))
            return false;
        type = ir_member_type(type, index);
    }
    return type != &ir_no_type && type == ir_pointee(chain->type);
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
    ir_foreach_inst (&ir_callee(call)->parameters, parameter)
        if (index == call->count || !ir_may_stand_for(ir_arg(call, index++)->type, parameter->type))
            return false;
    return index == call->count && call->type == ir_callee(call)->inst.type;
}

static bool lanes_match(const IrInst *inst)
{
    if (!has_known_members(inst->type))
        return true;
    for (unsigned i = 0; i < inst->count; i++) {
        IrInst *type = ir_arg(inst, i)->type;
        if (!ir_is_scalar(ir_lane_type(type)) ||
            (ir_is_vector(type) && ir_lane_count(type) != ir_lane_count(inst->type)))
            return false;
    }
    return ir_is_scalar(ir_lane_type(inst->type));
}

bool ir_operands_fit(const IrInst *inst)
{
    switch (inst->op) {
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
        return members_match(inst);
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
        if (ir_effects(inst) & (IR_DECLARES_TYPE | IR_DECLARES_CONSTANT))
            return false;
        return !(ir_effects(inst) & IR_LANEWISE) || lanes_match(inst);
    }
}

static _Noreturn void fail_at(IrModule *module, const IrInst *inst, const char *problem)
{
    bool has_id = inst->type != &ir_no_type;
    ir_fail(module, "%s%s in %s %s", ir_opcode_name(inst->op),
            has_id ? ir_format(module->arena, " %%%u", inst->id) : "",
            ir_display_location(module, inst), problem);
}

/* Local values are stamped as the walk passes them, and declarations when they are first used.
 * A void result gets the next stamp: only an extended instruction may name it. */
static IR_INLINE bool is_available(IrInst *value, const IrInst *user, const IrBlock *block,
                                   uint32_t stamp)
{
    if (value->stamp != stamp) {
        value = ir_resolve(value);
        if (!value->block)
            return value->op == SpvOpFunction &&
                   (ir_may_use_functions(user) || user->op == IR_DEBUG);
        if (!value->block->function)
            value->stamp = stamp;
        if (value->stamp != stamp && (value->stamp != stamp + 1 || !ir_names_a_set(user)))
            return false;
    }
    return ir_dominates(value->block, block);
}

/* Returns false for debug information that names what is not there, and so has to go. */
static IR_INLINE bool verify_operands(IrModule *module, const IrInst *inst, uint32_t stamp)
{
    const IrBlock *block = inst->block;
    bool hides_pointers = !ir_may_use_pointers(inst);
    for (unsigned i = 0, end = ir_values_end(inst); i < end; i++) {
        if (!ir_is_ref(inst, i))
            continue;
        if (is_available(inst->args[i].ref, inst, block, stamp)) {
            /* Searches for the uses of a variable would not find this one. */
            if (IR_RARELY(hides_pointers & (ir_arg(inst, i)->type->op == SpvOpTypePointer)))
                fail_at(module, inst, "has operands that do not fit it");
            continue;
        }
        if (inst->op == IR_DEBUG)
            return false;
        fail_at(module, inst,
                ir_format(module->arena, "uses %%%u where it is not defined", ir_arg(inst, i)->id));
    }
    return true;
}

static void verify_phi(IrModule *module, const IrInst *phi, uint32_t stamp)
{
    for (unsigned i = 0; i < ir_phi_count(phi); i++) {
        IrInst *value = ir_phi_value(phi, i);
        if (!is_available(value, phi, ir_phi_edge(phi, i)->block, stamp) ||
            !ir_may_stand_for(value->type, phi->type))
            fail_at(module, phi, "takes a value that does not reach it, or has another type");
    }
}

/* Passes order values by id. That must not depend on how the input happened to number them. */
static void number_by_age(IrModule *module, const IrBlock *list)
{
    ir_foreach_inst (list, inst) {
        inst->id = module->next_id++;
        module->size += inst->op != IR_DEBUG;
    }
}

static void verify_function(IrModule *module, IrFunction *function)
{
    ir_update_cfg(module, function);
    uint32_t stamp = ir_new_stamp(module);
    ir_new_stamp(module);
    function->is_leaf = true;
    function->value_count = 0;
    ir_foreach_inst (&function->parameters, parameter)
        parameter->stamp = stamp;
    ir_foreach_inst (&function->variables, variable) {
        verify_operands(module, variable, stamp);
        if (ir_storage(variable) != SpvStorageClassFunction ||
            (variable->op == SpvOpVariable && !variable_is_sound(variable)))
            fail_at(module, variable, "has a type or initializer that does not fit it");
        variable->stamp = stamp;
    }
    ir_foreach_in_function (function, inst) {
        function->value_count += (ir_effects(inst) & IR_MERGEABLE) != 0;
        if (inst->op != SpvOpPhi && !verify_operands(module, inst, stamp)) {
            ir_remove(inst);
            continue;
        }
        function->is_leaf &= !ir_may_use_functions(inst);
        if (!ir_operands_fit(inst))
            fail_at(module, inst, "has operands that do not fit it");
        /* A store that changes the type of its value is left exactly as it is. */
        if (inst->op == SpvOpStore && ir_store_value(inst)->type->op == SpvOpTypeStruct &&
            ir_store_value(inst)->type != ir_pointee(ir_pointer(inst)->type))
            inst->flags |= IR_ORDERED;
        inst->stamp = stamp + (inst->type->op == SpvOpTypeVoid);
    }
    ir_foreach_block (function, block)
        ir_foreach_phi (block, phi)
            verify_phi(module, phi, stamp);
}

void ir_verify(IrModule *module)
{
    ir_foreach (module->functions, function)
        verify_function(module, function);
    if (module->is_numbered)
        return;
    module->is_numbered = true;
    module->size = 0;
    ir_foreach (module->functions, function) {
        number_by_age(module, &function->parameters);
        ir_foreach_block (function, block)
            number_by_age(module, block);
    }
}
