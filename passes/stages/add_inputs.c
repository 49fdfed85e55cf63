/* Declares an input for each output of the previous stage that has none. */
#include "ir/notes.h"
#include "passes/entry_points/entry_points.h"
#include "passes/stages/stages.h"
#include "passes/stages/varyings.h"

enum { MAX_PATCH_VERTICES = 32 };

typedef struct {
    IrModule *module;
    StagePair pair;
    uint32_t model;
} Adder;

static bool belongs_on_an_input(const IrNote *note)
{
    if (ir_note_is_name(note))
        return true;
    switch (ir_note_decoration(note)) {
    case SpvDecorationBlock:
    case SpvDecorationCentroid:
    case SpvDecorationComponent:
    case SpvDecorationFlat:
    case SpvDecorationLocation:
    case SpvDecorationNoPerspective:
    case SpvDecorationPatch:
    case SpvDecorationPerPrimitiveEXT:
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationSample:
    case SpvDecorationSpecId:
    case SpvDecorationUserSemantic:
        return true;
    default:
        return false;
    }
}

static void enable_decoration(const Adder *adder, uint32_t decoration)
{
    IrModule *module = adder->module;
    if (decoration == SpvDecorationSample) {
        ir_add_capability(module, SpvCapabilitySampleRateShading);
    } else if (decoration == SpvDecorationUserSemantic && module->version < IR_VERSION_1_4) {
        ir_add_extension(module, "SPV_GOOGLE_hlsl_functionality1");
    } else if (decoration == SpvDecorationPerPrimitiveEXT) {
        bool is_nv = entry_model(adder->pair.outputs.entry) == SpvExecutionModelMeshNV;
        if (!is_nv && module->version < IR_VERSION_1_4)
            ir_fail(module, "a per-primitive input needs SPIR-V 1.4; compile this stage for the "
                            "same version as the mesh stage");
        ir_add_capability(module, is_nv ? SpvCapabilityMeshShadingNV : SpvCapabilityMeshShadingEXT);
        ir_add_extension(module, is_nv ? "SPV_NV_mesh_shader" : "SPV_EXT_mesh_shader");
    }
}

static void import_note(const Adder *adder, IrInst *target, IrNote *copy)
{
    /* DXC names the two ends out.var.SEMANTIC and in.var.SEMANTIC. */
    if (copy->op == SpvOpName && !strncmp(copy->args[0].text, "out.var.", strlen("out.var.")))
        copy->args[0].text =
            ir_format(adder->module->arena, "in%s", copy->args[0].text + strlen("out"));
    if (!ir_note_is_name(copy))
        enable_decoration(adder, ir_note_decoration(copy));
    ir_attach_note(target, copy);
}

static void import_notes(const Adder *adder, IrInst *target, const IrInst *source)
{
    target->flags |= source->flags & IR_RELAXED;
    ir_foreach_annotation (source, note)
        if (belongs_on_an_input(note))
            import_note(adder, target, ir_copy_note(adder->module, note));
}

/* Gives a variable the name and decorations that `output` has as a member. */
static void import_member_notes(const Adder *adder, IrInst *input, const Varying *output)
{
    ir_foreach_annotation (output->parent, note) {
        if ((note->op != SpvOpMemberName && note->op != SpvOpMemberDecorate) ||
            ir_note_word(note, 0) != output->member || !belongs_on_an_input(note) ||
            (note->op == SpvOpMemberDecorate && ir_note_decoration(note) == SpvDecorationLocation))
            continue;
        IrNote *copy = ir_copy_note(adder->module, note);
        copy->op = note->op == SpvOpMemberName ? SpvOpName : SpvOpDecorate;
        memmove(copy->args, copy->args + 1, --copy->count * sizeof *copy->args);
        copy->id_mask = 0;
        copy->text_mask >>= 1;
        import_note(adder, input, copy);
    }
}

static IrInst *import_scalar_type(IrModule *module, IrInst *type)
{
    if (ir_bit_width(type) == 64)
        ir_add_capability(module,
                          type->op == SpvOpTypeFloat ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    if (ir_bit_width(type) == 16) {
        ir_add_capability(module, SpvCapabilityStorageInputOutput16);
        if (module->version < IR_VERSION_1_3)
            ir_add_extension(module, "SPV_KHR_16bit_storage");
    }
    return ir_intern(module, type->op, &ir_no_type, type->count, type->args);
}

static IrInst *import_length(const Adder *adder, const IrInst *array)
{
    IrModule *module = adder->module;
    const IrInst *length = ir_arg(array, 1);
    if (length->op != SpvOpSpecConstant)
        return ir_uint_constant(module, ir_member_count(array));
    IrInst *copy = ir_make_inst(module, length->op, import_scalar_type(module, length->type),
                                length->count, length->args);
    import_notes(adder, copy, length);
    ir_insert(&module->sections[IR_GLOBALS], nullptr, copy);
    return copy;
}

/* Pairing has bounded the size and depth of the type. */
static IrInst *import_type(const Adder *adder, IrInst *type)
{
    IrModule *module = adder->module;
    if (ir_is_scalar(type))
        return import_scalar_type(module, type);
    if (type->op != SpvOpTypeStruct) {
        IrOperand args[] = {{import_type(adder, ir_member_type(type, 0))}, type->args[1]};
        if (type->op == SpvOpTypeArray)
            args[1].ref = import_length(adder, type);
        return ir_intern(module, type->op, &ir_no_type, IR_LENGTH(args), args);
    }
    IrInst *copy = ir_new_inst(module, SpvOpTypeStruct, &ir_no_type, type->count);
    for (unsigned i = 0; i < type->count; i++)
        copy->args[i].ref = import_type(adder, ir_member_type(type, i));
    import_notes(adder, copy, type);
    ir_classify_type(module, copy);
    ir_insert(&module->sections[IR_GLOBALS], nullptr, copy);
    return copy;
}

static uint32_t vertices_of_primitive(uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeInputPoints:
        return 1;
    case SpvExecutionModeInputLines:
        return 2;
    case SpvExecutionModeTriangles:
        return 3;
    case SpvExecutionModeInputLinesAdjacency:
        return 4;
    case SpvExecutionModeInputTrianglesAdjacency:
        return 6;
    default:
        return 0;
    }
}

static uint32_t vertex_count(const Adder *adder)
{
    const IrInst *entry = adder->pair.inputs.entry;
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++) {
        const IrInst *input = ir_arg(entry, i);
        uint32_t built_in = ir_built_in(input), count = ir_member_count(ir_pointee(input->type));
        if (ir_storage(input) == SpvStorageClassInput && is_arrayed(input, adder->model) && count &&
            (built_in == SpvBuiltInMax || built_in == SpvBuiltInPosition))
            return count;
    }
    if (adder->model == SpvExecutionModelGeometry)
        ir_foreach_inst (&adder->module->sections[IR_EXECUTION_MODES], mode)
            if (ir_arg(mode, 0) == ir_arg(entry, IR_ENTRY_FUNCTION) &&
                vertices_of_primitive(ir_word(mode, 1)))
                return vertices_of_primitive(ir_word(mode, 1));
    return MAX_PATCH_VERTICES;
}

static IrInst *declare_input(const Adder *adder, IrInst *foreign_type, bool is_patch)
{
    IrModule *module = adder->module;
    IrInst *type = import_type(adder, foreign_type);
    if (reads_several_vertices(adder->model) && !is_patch)
        type = ir_intern(module, SpvOpTypeArray, &ir_no_type,
                         IR_ARGS({type}, {ir_uint_constant(module, vertex_count(adder))}));
    IrInst *input =
        ir_make_inst(module, SpvOpVariable, ir_pointer_type(module, SpvStorageClassInput, type),
                     IR_ARGS({.word = SpvStorageClassInput}));
    ir_insert(&module->sections[IR_GLOBALS], nullptr, input);
    return input;
}

static IrInst *mirror_variable(const Adder *adder, const Varying *output)
{
    IrInst *type = ir_pointee(output->variable->type);
    if (is_arrayed(output->variable, entry_model(adder->pair.outputs.entry)))
        type = ir_member_type(type, 0);
    IrInst *input = declare_input(adder, type, output->is_patch);
    import_notes(adder, input, output->variable);
    return input;
}

static void ensure_decoration(const Adder *adder, IrInst *input, uint32_t decoration)
{
    if (ir_decoration(input, decoration))
        return;
    enable_decoration(adder, decoration);
    ir_decorate(adder->module, input, IR_ARGS({.word = decoration}));
}

/* For a block of which the stage declares only some members. */
static IrInst *mirror_member(const Adder *adder, const Varying *output)
{
    IrInst *input = declare_input(adder, output->type, output->is_patch);
    import_member_notes(adder, input, output);
    ir_decorate(adder->module, input,
                IR_ARGS({.word = SpvDecorationLocation}, {.word = output->location}));
    if (output->is_patch)
        ensure_decoration(adder, input, SpvDecorationPatch);
    if (output->is_per_primitive)
        ensure_decoration(adder, input, SpvDecorationPerPrimitiveEXT);
    if (output->is_flat)
        ensure_decoration(adder, input, SpvDecorationFlat);
    return input;
}

static bool cannot_be_interpolated(IrInst *type)
{
    while (!ir_is_scalar(type))
        type = ir_member_type(type, 0);
    return type->op != SpvOpTypeFloat || ir_bit_width(type) == 64;
}

/* Returns the input that stands for each output, in the order of their locations. */
static IrInstVector find_or_add_inputs(const Adder *adder)
{
    const Side *outputs = &adder->pair.outputs;
    uint32_t in_use = ir_new_stamp(outputs->module), mirrored = ir_new_stamp(outputs->module);
    ir_foreach (outputs->varyings, output)
        if (output.is_matched)
            output.variable->stamp = in_use;
    IrInstVector inputs = {};
    const Varying *declared = adder->pair.inputs.varyings.items;
    ir_foreach (outputs->varyings, output) {
        IrInst *input, *variable = output.variable;
        if (output.is_matched) {
            input = (declared++)->variable;
        } else if (variable->stamp == in_use) {
            input = mirror_member(adder, &output);
        } else {
            input = variable->stamp == mirrored ? variable->map : mirror_variable(adder, &output);
            variable->stamp = mirrored;
            variable->map = input;
        }
        if (!output.is_matched && adder->model == SpvExecutionModelFragment && !output.is_flat &&
            cannot_be_interpolated(output.type))
            ensure_decoration(adder, input, SpvDecorationFlat);
        ir_push(adder->module->arena, inputs, input);
    }
    return inputs;
}

/* A tool that goes by the order of the declarations or of the list then sees them by location. */
static void list_in_order(IrModule *module, IrInst *entry, IrInstVector inputs)
{
    uint32_t waiting = ir_new_stamp(module);
    ir_foreach (inputs, input)
        input->stamp = waiting;
    IrInstVector listed = {};
    for (unsigned i = IR_ENTRY_INTERFACE; i < entry->count; i++)
        if (ir_arg(entry, i)->stamp != waiting)
            ir_push(module->arena, listed, ir_arg(entry, i));
    ir_foreach (inputs, input) {
        if (input->stamp != waiting)
            continue;
        input->stamp = 0;
        ir_push(module->arena, listed, input);
        ir_move(&module->sections[IR_GLOBALS], nullptr, input);
    }
    ir_set_interface(module, entry, listed);
}

void pass_add_inputs(IrModule *module, IrModule *previous)
{
    Adder adder = {.module = module, .pair = pair_stages(previous, module)};
    adder.model = entry_model(adder.pair.inputs.entry);
    list_in_order(module, adder.pair.inputs.entry, find_or_add_inputs(&adder));
}
