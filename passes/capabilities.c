/* Removes capabilities that the module does not use, and the extensions that only they needed.
 *
 * The grammar does not show every need, so only those listed here are ever removed. */
#include "ir/images.h"
#include "ir/lists.h"
#include "ir/notes.h"
#include "passes/passes.h"

/* By the start of the name, since some have changed their suffix. Their needs are in the grammar,
 * or else in note_hidden_needs. DXC declares those of the first list in case they are needed, and
 * a driver that lacks one refuses the module. */
static const char *const SPECULATIVE[] = {
    "ComputeDerivativeGroup",
    "FragmentShaderPixelInterlock",
    "FragmentShaderSampleInterlock",
    "FragmentShaderShadingRateInterlock",
    "GroupNonUniformPartitioned",
    "InterpolationFunction",
    "MinLod",
    "QuadControl",
    "RayQueryKHR",
    "StorageImageReadWithoutFormat",
    "StorageImageWriteWithoutFormat",
};
static const char *const REMOVABLE[] = {
    "DemoteToHelperInvocation",
    "DerivativeControl",
    "DrawParameters",
    "Float16",
    "Float64",
    "GroupNonUniform",
    "ImageGatherExtended",
    "ImageQuery",
    "Int16",
    "Int64",
    "Int8",
    "ShaderClock",
    "SparseResidency",
    "StorageBuffer16BitAccess",
    "StorageBuffer8BitAccess",
    "StorageInputOutput16",
    "StoragePushConstant",
    "UniformAndStorageBuffer",
    "VariablePointers",
};

/* What one entry point of a library may have declared for itself. These go by their numbers. */
static const uint16_t REMOVABLE_WITH_A_STAGE[] = {
    SpvCapabilityClipDistance,
    SpvCapabilityCullDistance,
    SpvCapabilityFragmentBarycentricKHR,
    SpvCapabilityFragmentShadingRateKHR,
    SpvCapabilityGeometry,
    SpvCapabilityGeometryPointSize,
    SpvCapabilityGeometryStreams,
    SpvCapabilityImage1D,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageCubeArray,
    SpvCapabilityInputAttachment,
    SpvCapabilityInt64Atomics,
    SpvCapabilityMeshShadingEXT,
    SpvCapabilityMultiView,
    SpvCapabilityRayTracingKHR,
    SpvCapabilityRuntimeDescriptorArray,
    SpvCapabilitySampleRateShading,
    SpvCapabilitySampled1D,
    SpvCapabilitySampledBuffer,
    SpvCapabilitySampledCubeArray,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityStencilExportEXT,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityTessellation,
    SpvCapabilityTessellationPointSize,
    SpvCapabilityTransformFeedback,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
};

/* Longer names that merely start like a removable one. */
static const char *const KEPT[] = {"Float16B", "Float16I", "Int64A",
                                   "Int64I",   "Int16A",   "GroupNonUniformRotate"};

enum { CAPABILITY_LIMIT = 1 << 13 };
enum { DECLARED = 1, FIXED = 2, NEEDED = 4 };

typedef struct {
    IrModule *module;
    uint8_t *states;
    IR_VECTOR(uint16_t) alternatives; /* Lists of which any one will do. */
    IR_VECTOR(uint32_t) extensions;   /* Those that something in use may come from. */
    uint32_t last_list;
    uint32_t doubtful; /* How many of those that may be removed are not known to be needed. */
} Trimmer;

static bool matches(const char *name, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*name == *prefixes[i] && !strncmp(name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static bool is_speculative(uint32_t capability)
{
    const char *name = ir_enumerant_name(IR_KIND_CAPABILITY, capability);
    return capability < CAPABILITY_LIMIT && matches(name, SPECULATIVE, IR_LENGTH(SPECULATIVE));
}

static bool is_trimmable(uint32_t capability)
{
    for (size_t i = 0; i < IR_LENGTH(REMOVABLE_WITH_A_STAGE); i++)
        if (capability == REMOVABLE_WITH_A_STAGE[i])
            return true;
    const char *name = ir_enumerant_name(IR_KIND_CAPABILITY, capability);
    return is_speculative(capability) ||
           (capability < CAPABILITY_LIMIT && matches(name, REMOVABLE, IR_LENGTH(REMOVABLE)) &&
            !matches(name, KEPT, IR_LENGTH(KEPT)));
}

static uint8_t *state_of(const Trimmer *trimmer, uint32_t capability)
{
    return &trimmer->states[capability < CAPABILITY_LIMIT ? capability : 0];
}

static void need(Trimmer *trimmer, uint32_t capability)
{
    trimmer->doubtful -= *state_of(trimmer, capability) == DECLARED;
    *state_of(trimmer, capability) |= NEEDED;
}

/* Lists hold capabilities plus one. With none declared, one is implied by another capability. */
static void need_first_declared(Trimmer *trimmer, const uint16_t *list)
{
    for (const uint16_t *at = list; *at; at++) {
        if (*state_of(trimmer, *at - 1U) & DECLARED) {
            need(trimmer, *at - 1U);
            return;
        }
    }
    for (; *list; list++)
        need(trimmer, *list - 1U);
}

static inline void need_one_of(Trimmer *trimmer, uint16_t offset, bool prefers_first)
{
    const uint16_t *list = &ir_grammar_lists[offset];
    if (!offset || offset == trimmer->last_list)
        return;
    trimmer->last_list = offset;
    if (!list[1] || prefers_first)
        need_first_declared(trimmer, list);
    else
        ir_push(trimmer->module->scratch, trimmer->alternatives, offset);
}

static void note_enumerant(Trimmer *trimmer, const IrInst *inst, unsigned kind, uint32_t value)
{
    const IrEnumerant *enumerant = ir_find_enumerant(kind, value);
    if (!enumerant)
        return;
    need_one_of(trimmer, enumerant->capabilities, ir_effects(inst) & IR_CONVERGENT);
    if (ir_grammar_text[enumerant->extensions])
        ir_push(trimmer->module->scratch, trimmer->extensions, enumerant->extensions);
}

static void note_operands(Trimmer *trimmer, const IrInst *inst, bool is_note)
{
    IrOperandWalk walk;
    ir_walk_start(&walk, inst->op, is_note);
    for (unsigned i = 0; i < inst->count; i++) {
        unsigned kind = ir_walk_next(&walk);
        if (kind < IR_KIND_OPCODE)
            continue;
        uint32_t value = ir_word(inst, i);
        ir_walk_feed(&walk, kind, value);
        if (!ir_kinds[kind].is_mask)
            note_enumerant(trimmer, inst, kind, value);
        for (; ir_kinds[kind].is_mask && value; value &= value - 1)
            note_enumerant(trimmer, inst, kind, value & -value);
    }
}

/* The commonest decorations need no capability that is ever removed. */
static bool is_always_available(uint32_t decoration)
{
    return (decoration >= SpvDecorationLocation && decoration <= SpvDecorationOffset) ||
           (decoration >= SpvDecorationBlock && decoration <= SpvDecorationMatrixStride);
}

static void note_decorations(Trimmer *trimmer, const IrInst *target)
{
    ir_foreach_annotation (target, note) {
        if (ir_note_is_name(note) || is_always_available(ir_note_decoration(note)))
            continue;
        IrInst decoration = ir_note_as_inst(note);
        note_operands(trimmer, &decoration, true);
    }
}

static void note_width(Trimmer *trimmer, const IrInst *type)
{
    bool is_float = type->op == SpvOpTypeFloat;
    uint32_t width = ir_word(type, 0);
    if (width == 64)
        need(trimmer, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    if (width == 64 && !is_float)
        need(trimmer, SpvCapabilityInt64Atomics);
    if (width == 16) {
        need(trimmer, is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16);
        for (uint32_t storage = SpvCapabilityStorageBuffer16BitAccess;
             storage <= SpvCapabilityStorageInputOutput16; storage++)
            need(trimmer, storage);
    }
    if (width == 8) {
        need(trimmer, SpvCapabilityInt8);
        for (uint32_t storage = SpvCapabilityStorageBuffer8BitAccess;
             storage <= SpvCapabilityStoragePushConstant8; storage++)
            need(trimmer, storage);
    }
}

static bool is_variable_pointer(const IrInst *inst)
{
    if (!(inst->type->flags & IR_HOLDS_POINTER) || ir_is_chain(inst) ||
        inst->op == SpvOpImageTexelPointer || inst->op == SpvOpCopyObject)
        return false;
    if (inst->op == SpvOpFunctionParameter && (ir_storage(inst) == SpvStorageClassStorageBuffer ||
                                               ir_storage(inst) == SpvStorageClassWorkgroup))
        return true;
    return (!ir_is_variable(inst) && inst->op != SpvOpFunctionParameter) ||
           ir_pointee(inst->type)->flags & IR_HOLDS_POINTER;
}

static void note_image_type(Trimmer *trimmer, const IrInst *type)
{
    uint32_t dim = ir_word(type, IR_IMAGE_DIM);
    if (dim == SpvDim1D)
        need(trimmer, SpvCapabilityImage1D);
    if (dim == SpvDimBuffer)
        need(trimmer, SpvCapabilityImageBuffer);
    if (dim == SpvDimCube && ir_word(type, IR_IMAGE_ARRAYED)) {
        need(trimmer, SpvCapabilitySampledCubeArray);
        need(trimmer, SpvCapabilityImageCubeArray);
    }
}

static void note_stage(Trimmer *trimmer, uint32_t model)
{
    if (model == SpvExecutionModelGeometry)
        need(trimmer, SpvCapabilityGeometryPointSize);
    if (model == SpvExecutionModelTessellationControl ||
        model == SpvExecutionModelTessellationEvaluation)
        need(trimmer, SpvCapabilityTessellationPointSize);
}

/* Which of the grammar's alternatives offers these depends on the stage. */
static void note_built_in(Trimmer *trimmer, uint32_t built_in)
{
    if (built_in != SpvBuiltInPrimitiveId && built_in != SpvBuiltInLayer &&
        built_in != SpvBuiltInViewportIndex)
        return;
    need(trimmer, SpvCapabilityGeometry);
    need(trimmer, SpvCapabilityTessellation);
    need(trimmer, SpvCapabilityMeshShadingEXT);
}

static void note_hidden_needs(Trimmer *trimmer, const IrInst *inst)
{
    if (inst->op == SpvOpEntryPoint)
        note_stage(trimmer, ir_word(inst, IR_ENTRY_MODEL));
    if (inst->op == SpvOpTypeImage)
        note_image_type(trimmer, inst);
    if (ir_is_variable(inst) && ir_is_global(inst)) {
        note_built_in(trimmer, ir_built_in(inst));
        if (ir_pointee(inst->type)->op == SpvOpTypeRuntimeArray || inst->op != SpvOpVariable)
            need(trimmer, SpvCapabilityRuntimeDescriptorArray);
    }
    if (inst->flags & IR_NON_UNIFORM) {
        need(trimmer, SpvCapabilityShaderNonUniform);
        for (uint32_t indexing = SpvCapabilityUniformBufferArrayNonUniformIndexing;
             indexing <= SpvCapabilityStorageImageArrayNonUniformIndexing; indexing++)
            need(trimmer, indexing);
    }
    if (inst->op == SpvOpTypeInt || inst->op == SpvOpTypeFloat)
        note_width(trimmer, inst);
    if (is_variable_pointer(inst) || (inst->op >= SpvOpPtrEqual && inst->op <= SpvOpPtrDiff)) {
        need(trimmer, SpvCapabilityVariablePointers);
        need(trimmer, SpvCapabilityVariablePointersStorageBuffer);
    }
    if (inst->op != SpvOpImageRead && inst->op != SpvOpImageSparseRead &&
        inst->op != SpvOpImageWrite)
        return;
    const IrInst *image = ir_image_type(ir_arg(inst, 0)->type);
    if (image && ir_word(image, IR_IMAGE_FORMAT) == SpvImageFormatUnknown &&
        ir_word(image, IR_IMAGE_DIM) != SpvDimSubpassData)
        need(trimmer, inst->op == SpvOpImageWrite ? SpvCapabilityStorageImageWriteWithoutFormat
                                                  : SpvCapabilityStorageImageReadWithoutFormat);
}

static bool needs_only_its_opcode(const IrInst *inst)
{
    if (inst->flags & (IR_NON_UNIFORM | IR_DECORATED))
        return false;
    if (ir_is_chain(inst) || inst->op == SpvOpConstant || inst->op == SpvOpTypeVector ||
        (inst->op >= SpvOpBranch && inst->op <= SpvOpReturnValue) ||
        (inst->op == SpvOpStore && inst->count == 2))
        return true;
    if (inst->op == SpvOpVariable || inst->op == SpvOpFunctionParameter)
        return ir_storage(inst) == SpvStorageClassFunction &&
               !(ir_pointee(inst->type)->flags & IR_HOLDS_POINTER);
    return (ir_effects(inst) & IR_LANEWISE || ir_moves_members(inst) || inst->op == SpvOpPhi ||
            inst->op == SpvOpFunctionCall || (inst->op == SpvOpLoad && inst->count == 1)) &&
           !(inst->type->flags & IR_HOLDS_POINTER);
}

/* Whether an operand may be an enumerant that needs something. */
static bool may_name_features(const IrInst *inst)
{
    if (inst->op == SpvOpTypePointer || inst->op == SpvOpVariable)
        return ir_word(inst, 0) > SpvStorageClassPushConstant;
    if (inst->op == SpvOpTypeInt || inst->op == SpvOpSource || ir_moves_members(inst))
        return false;
    return (uint16_t)(~inst->id_mask & ir_width_mask(inst->count));
}

static void note_list(Trimmer *trimmer, const IrBlock *list)
{
    for (const IrInst *inst = list->first; inst && trimmer->doubtful; inst = inst->next) {
        need_one_of(trimmer, ir_opcode_info(inst->op)->capabilities,
                    ir_effects(inst) & IR_CONVERGENT);
        if (needs_only_its_opcode(inst))
            continue;
        note_hidden_needs(trimmer, inst);
        if (may_name_features(inst))
            note_operands(trimmer, inst, false);
        if (inst->flags & IR_DECORATED)
            note_decorations(trimmer, inst);
    }
}

static void find_needs(Trimmer *trimmer)
{
    IrModule *module = trimmer->module;
    ir_foreach_list (module, list)
        if (trimmer->doubtful && list != &module->sections[IR_CAPABILITIES])
            note_list(trimmer, list);
    ir_foreach (trimmer->alternatives, offset) {
        bool is_met = false;
        for (const uint16_t *at = &ir_grammar_lists[offset]; *at; at++)
            is_met |=
                *state_of(trimmer, *at - 1U) & DECLARED && *state_of(trimmer, *at - 1U) != DECLARED;
        if (!is_met)
            need_first_declared(trimmer, &ir_grammar_lists[offset]);
    }
}

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; length && (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static void remove_extensions(Trimmer *trimmer, const char *orphans)
{
    ir_foreach_inst (&trimmer->module->sections[IR_EXTENSIONS], inst) {
        bool is_unused = inst->op == SpvOpExtension && is_listed(orphans, inst->args[0].text);
        ir_foreach (trimmer->extensions, list)
            is_unused = is_unused && !is_listed(&ir_grammar_text[list], inst->args[0].text);
        if (is_unused)
            ir_remove(inst);
    }
}

static void trim(IrModule *module, bool (*is_removable)(uint32_t capability))
{
    IrBlock *section = &module->sections[IR_CAPABILITIES];
    bool has_any = false;
    ir_foreach_inst (section, inst) {
        inst->number = inst->op == SpvOpCapability && ir_word(inst, 0) > SpvCapabilityShader &&
                       is_removable(ir_word(inst, 0));
        has_any |= inst->number;
    }
    if (!has_any)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Trimmer trimmer = {.module = module,
                       .states = ir_new(module->scratch, uint8_t, CAPABILITY_LIMIT)};
    ir_foreach_inst (section, inst) {
        if (inst->op != SpvOpCapability)
            continue;
        trimmer.doubtful += inst->number;
        *state_of(&trimmer, ir_word(inst, 0)) |= DECLARED | (inst->number ? 0 : FIXED);
    }
    find_needs(&trimmer);
    IR_VECTOR(uint32_t) orphans = {};
    for (IrInst *inst = section->first; inst; inst = inst->next) {
        const IrEnumerant *capability =
            inst->op == SpvOpCapability ? ir_find_enumerant(IR_KIND_CAPABILITY, ir_word(inst, 0))
                                        : nullptr;
        if (!capability)
            continue;
        uint8_t state = *state_of(&trimmer, capability->value);
        if (state & (NEEDED | FIXED) || (!(state & DECLARED) && !is_removable(capability->value))) {
            if (ir_grammar_text[capability->extensions])
                ir_push(module->scratch, trimmer.extensions, capability->extensions);
            continue;
        }
        /* What it implied is declared in its place, and then gets its own turn. */
        for (const uint16_t *at = &ir_grammar_lists[capability->capabilities]; *at; at++)
            ir_add_capability(module, *at - 1U);
        if (ir_grammar_text[capability->extensions])
            ir_push(module->scratch, orphans, capability->extensions);
        ir_remove(inst);
        module->edits++;
    }
    ir_foreach (orphans, list)
        remove_extensions(&trimmer, &ir_grammar_text[list]);
    ir_arena_release(module->scratch, mark);
}

void pass_trim_capabilities(IrModule *module)
{
    trim(module, is_trimmable);
}

void pass_trim_speculative_capabilities(IrModule *module)
{
    trim(module, is_speculative);
}
