#include "opt/report/items.h"

#include <inttypes.h>
#include <math.h>

#include "ir/images.h"
#include "ir/notes.h"
#include "passes/passes.h"
#include "passes/stages/type_names.h"

/* A block without an instance name goes by the name of its type. */
static void add_name(Node *object, const IrInst *item)
{
    const char *name = ir_name(item);
    add_string(object, "name", name ? name : ir_name(ir_without_arrays(ir_pointee(item->type))));
}

static void add_decoration(Node *object, const char *key, const IrInst *item, uint32_t decoration)
{
    const IrNote *note = ir_decoration(item, decoration);
    if (note)
        add_number(object, key, ir_note_value(note));
    else
        add_null(object, key);
}

static const char *built_in_name(uint32_t built_in)
{
    IrOperandWalk walk = {};
    ir_walk_start(&walk, SpvOpDecorate, 1);
    ir_walk_feed(&walk, ir_walk_next(&walk), SpvDecorationBuiltIn);
    return built_in == SpvBuiltInMax ? nullptr : ir_enumerant_name(ir_walk_next(&walk), built_in);
}

static void describe_varying(Node *object, IrModule *module, const IrInst *variable)
{
    add_string(object, "type", display_type(module, ir_pointee(variable->type)));
    add_decoration(object, "location", variable, SpvDecorationLocation);
    add_decoration(object, "component", variable, SpvDecorationComponent);
    add_string(object, "built_in", built_in_name(ir_built_in(variable)));
}

static const char *descriptor_kind(const IrInst *variable)
{
    IrInst *type = ir_without_arrays(ir_pointee(variable->type));
    if (ir_storage(variable) == SpvStorageClassStorageBuffer || type->flags & IR_BUFFER_BLOCK)
        return "storage-buffer";
    if (ir_storage(variable) == SpvStorageClassUniform)
        return "uniform-buffer";
    if (type->op == SpvOpTypeSampler)
        return "sampler";
    if (type->op == SpvOpTypeAccelerationStructureKHR)
        return "acceleration-structure";
    const IrInst *image = ir_image_type(type);
    if (!image)
        return "other";
    bool is_storage = ir_word(image, IR_IMAGE_SAMPLED) == 2;
    if (ir_word(image, IR_IMAGE_DIM) == SpvDimSubpassData)
        return "input-attachment";
    if (ir_word(image, IR_IMAGE_DIM) == SpvDimBuffer)
        return is_storage ? "storage-texel-buffer" : "uniform-texel-buffer";
    if (type->op == SpvOpTypeSampledImage)
        return "combined-image-sampler";
    return is_storage ? "storage-image" : "sampled-image";
}

static void describe_descriptor(Node *object, const IrInst *variable)
{
    add_decoration(object, "set", variable, SpvDecorationDescriptorSet);
    add_decoration(object, "binding", variable, SpvDecorationBinding);
    add_string(object, "kind", descriptor_kind(variable));
    uint64_t count = 1;
    for (IrInst *type = ir_pointee(variable->type); ir_is_array(type);
         type = ir_member_type(type, 0))
        count *= default_array_length(type);
    add_number(object, "count", count);
}

static void add_default(Node *object, IrModule *module, const IrInst *constant)
{
    IrInst *type = constant->type;
    if (constant->op != SpvOpSpecConstant || !ir_is_scalar(type) || type->op == SpvOpTypeBool) {
        add_literal(object, "default", constant->op == SpvOpSpecConstantTrue ? "true" : "false");
        return;
    }
    unsigned width = ir_bit_width(type);
    uint64_t high = constant->count > 1 ? (uint64_t)ir_word(constant, 1) << 32 : 0;
    uint64_t bits = (high | ir_word(constant, 0)) & ir_width_mask(width);
    if (type->op == SpvOpTypeInt && ir_word(type, 1)) {
        add_literal(object, "default",
                    ir_format(module->scratch, "%" PRId64, ir_sign_extend(bits, width)));
    } else if (type->op == SpvOpTypeInt) {
        add_number(object, "default", bits);
    } else if (ir_is_float(type) && isfinite(ir_float_from_bits(bits, width))) {
        char *text = ir_format(module->scratch, "%.*g", width == 64 ? 17 : 9,
                               ir_float_from_bits(bits, width));
        /* The application may have set a locale with a decimal comma. */
        if (strchr(text, ','))
            *strchr(text, ',') = '.';
        add_literal(object, "default", text);
    } else {
        add_null(object, "default");
    }
}

void describe_item(Node *list, IrModule *module, SurveyKind kind, IrInst *item)
{
    if (kind == SURVEY_FUNCTIONS) {
        add_string(list, nullptr, ir_name(item));
        return;
    }
    Node *object = add_object(list, nullptr);
    add_name(object, item);
    if (kind == SURVEY_INPUTS || kind == SURVEY_OUTPUTS) {
        describe_varying(object, module, item);
    } else if (kind == SURVEY_DESCRIPTORS) {
        describe_descriptor(object, item);
    } else if (kind == SURVEY_SPEC_CONSTANTS) {
        add_decoration(object, "id", item, SpvDecorationSpecId);
        add_string(object, "type", display_type(module, item->type));
        add_default(object, module, item);
    }
}

void describe_workgroup_size(Node *entry, const IrInst *item)
{
    if (!item) {
        add_null(entry, "workgroup_size");
        return;
    }
    Node *list = add_list(entry, "workgroup_size");
    bool is_mode = item->op == SpvOpExecutionMode || item->op == SpvOpExecutionModeId;
    for (unsigned i = is_mode ? 2 : 0; i < item->count; i++) {
        const IrInst *size = ir_is_ref(item, i) ? ir_arg(item, i) : nullptr;
        if (!size)
            add_number(list, nullptr, ir_word(item, i));
        else if (size->op == SpvOpConstant || size->op == SpvOpSpecConstant)
            add_number(list, nullptr, ir_word(size, 0));
        else
            add_null(list, nullptr);
    }
}

void describe_push_constants(Node *entry, IrModule *module, IrInst *item)
{
    if (!item) {
        add_null(entry, "push_constants");
        return;
    }
    uint64_t end = pass_push_constant_size(module, item), start = end;
    ir_foreach_annotation (ir_pointee(item->type), note)
        if (note->op == SpvOpMemberDecorate && ir_note_decoration(note) == SpvDecorationOffset &&
            ir_note_value(note) < start)
            start = ir_note_value(note);
    Node *object = add_object(entry, "push_constants");
    add_name(object, item);
    add_number(object, "offset", start);
    add_number(object, "size", end - start);
}
