#include "passes/stages/type_names.h"

#include "ir/notes.h"
#include "ir/types.h"

enum { MAX_DIMENSIONS = 16 };

uint32_t default_array_length(const IrInst *array)
{
    if (array->op == SpvOpTypeArray && ir_arg(array, 1)->op == SpvOpSpecConstant)
        return ir_word(ir_arg(array, 1), 0);
    return ir_member_count(array);
}

static const char *display_scalar(IrModule *module, IrInst *type, bool as_prefix)
{
    if (type->op == SpvOpTypeBool)
        return as_prefix ? "b" : "bool";
    const char *name = type->op == SpvOpTypeFloat ? "float" : ir_word(type, 1) ? "int" : "uint";
    unsigned width = ir_bit_width(type);
    if (type->op == SpvOpTypeFloat && width == 64)
        return as_prefix ? "d" : "double";
    if (width != 32)
        return ir_format(module->arena, as_prefix ? "%.1s%u" : "%s%u_t", name, width);
    return as_prefix ? ir_format(module->arena, "%.*s", *name != 'f', name) : name;
}

static const char *display_element(IrModule *module, IrInst *type)
{
    if (ir_is_scalar(type))
        return display_scalar(module, type, false);
    IrInst *vector = type->op == SpvOpTypeMatrix ? ir_member_type(type, 0) : type;
    if (!ir_is_vector(vector) || !ir_is_scalar(ir_lane_type(vector))) {
        const char *name = ir_display_name(module, type);
        if (*name != '%')
            return name;
        return type->op == SpvOpTypeStruct ? "struct" : ir_opcode_name(type->op);
    }
    const char *prefix = display_scalar(module, ir_lane_type(vector), true);
    if (vector == type)
        return ir_format(module->arena, "%svec%u", prefix, ir_lane_count(type));
    return ir_format(module->arena, "%smat%ux%u", prefix, ir_member_count(type),
                     ir_lane_count(vector));
}

const char *display_type(IrModule *module, IrInst *type)
{
    const char *text = display_element(module, ir_without_arrays(type));
    for (unsigned i = 0; ir_is_array(type) && i < MAX_DIMENSIONS; i++) {
        /* With this precision, zero prints as nothing. */
        text = ir_format(module->arena, "%s[%.0u]", text, default_array_length(type));
        type = ir_member_type(type, 0);
    }
    return text;
}
