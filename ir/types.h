/* Questions about types. Each answers 0 or ir_no_type for a type that it does not apply to. */
#ifndef IR_TYPES_H
#define IR_TYPES_H

#include "ir/module.h"

enum { IR_MAX_LANES = 16 };

/* Sets the flags of a new type from its members. */
void ir_classify_type(IrModule *module, IrInst *type);

static inline bool ir_is_vector(const IrInst *type)
{
    return type->op == SpvOpTypeVector;
}

static inline bool ir_is_scalar(const IrInst *type)
{
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat;
}

static inline bool ir_is_aggregate(const IrInst *type)
{
    return type->op == SpvOpTypeStruct || type->op == SpvOpTypeArray;
}

static inline bool ir_is_array(const IrInst *type)
{
    return type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
}

/* The type of a vector's lanes; any other type is returned as it is. */
static inline IrInst *ir_lane_type(IrInst *type)
{
    return ir_is_vector(type) ? type->args[0].ref : type;
}

static inline unsigned ir_lane_count(const IrInst *type)
{
    return ir_is_vector(type) ? ir_word(type, 1) : 1;
}

/* Of a scalar or of a vector's lanes. A Boolean has one bit. */
static inline unsigned ir_bit_width(IrInst *type)
{
    const IrInst *lane = ir_lane_type(type);
    if (lane->op == SpvOpTypeInt || lane->op == SpvOpTypeFloat)
        return ir_word(lane, 0);
    return lane->op == SpvOpTypeBool;
}

static inline IrInst *ir_pointee(const IrInst *type)
{
    return type->op == SpvOpTypePointer ? type->args[1].ref : &ir_no_type;
}

static inline bool ir_is_pointer(const IrInst *type)
{
    return type->op == SpvOpTypePointer || type->op == IR_OP_UNTYPED_POINTER;
}

/* SPIR-V allows only one of each, decorated or not. */
static inline bool ir_makes_unique_type(unsigned op)
{
    return ir_opcode_effects[op] & IR_DECLARES_TYPE && op != SpvOpTypeForwardPointer &&
           op != SpvOpTypeStruct && op != SpvOpTypeArray && op != SpvOpTypeRuntimeArray &&
           op != SpvOpTypePointer && op != IR_OP_UNTYPED_POINTER;
}

static inline bool ir_is_unique_type(const IrInst *inst)
{
    return ir_makes_unique_type(inst->op);
}

/* Whether two types have the same members, whatever their layouts and storage classes. */
bool ir_types_match(const IrInst *a, const IrInst *b);

/* Pointers may differ in storage class and layout, as in DXC's arguments. */
static inline bool ir_may_stand_for(const IrInst *type, const IrInst *wanted)
{
    return type == wanted || (type->op == SpvOpTypePointer && ir_types_match(type, wanted));
}

/* Of a pointer value; SpvStorageClassMax for any other. */
static inline uint32_t ir_storage(const IrInst *value)
{
    return ir_is_pointer(value->type) ? ir_word(value->type, 0) : SpvStorageClassMax;
}

static inline bool ir_is_variable(const IrInst *inst)
{
    return inst->op == SpvOpVariable || inst->op == IR_OP_UNTYPED_VARIABLE;
}

/* 0 if it is not fixed, as where it is a specialization constant. */
uint32_t ir_array_length(const IrInst *array);

static inline uint32_t ir_member_count(const IrInst *type)
{
    if (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix)
        return ir_word(type, 1);
    if (type->op == SpvOpTypeStruct)
        return type->count;
    return type->op == SpvOpTypeArray ? ir_array_length(type) : 0;
}

/* The index matters only for a struct. */
static inline IrInst *ir_member_type(const IrInst *type, uint64_t index)
{
    if (type->op == SpvOpTypeStruct)
        return index < type->count ? type->args[index].ref : &ir_no_type;
    bool is_uniform =
        type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix || ir_is_array(type);
    return is_uniform ? type->args[0].ref : &ir_no_type;
}

IrInst *ir_without_arrays(IrInst *type);

IrInst *ir_bool_type(IrModule *module);
IrInst *ir_uint_type(IrModule *module);
/* One lane gives `lane` itself. */
IrInst *ir_vector_type(IrModule *module, IrInst *lane, unsigned count);
IrInst *ir_pointer_type(IrModule *module, uint32_t storage, IrInst *pointee);
/* After its result type or its parameters have changed. */
void ir_update_function_type(IrModule *module, IrFunction *function);

#endif
