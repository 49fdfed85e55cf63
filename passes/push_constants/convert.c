/* Turns uniform buffers into push-constant blocks with the same offsets. */
#include "ir/cfg.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "ir/uniformity.h"
#include "passes/descriptors/variables.h"
#include "passes/promote/promote.h"

enum { MAX_TYPE_DEPTH = 255 };

static bool is_uniform_buffer(const IrInst *variable)
{
    const IrInst *type = ir_pointee(variable->type);
    return ir_storage(variable) == SpvStorageClassUniform && type->op == SpvOpTypeStruct &&
           ir_decoration(type, SpvDecorationBlock);
}

void pass_find_uniform_buffers(IrModule *module, uint32_t set, uint32_t binding,
                               IrInstVector *buffers)
{
    const char *candidates = "", *problem = "no resource has that binding";
    bool is_found = false, is_refused = false;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        PassBinding place;
        if (!find_binding(inst, &place))
            continue;
        bool matches = place.set == set && place.binding == binding;
        if (is_uniform_buffer(inst)) {
            candidates = ir_format(module->arena, "%.3000s\n  %u:%u %s", candidates, place.set,
                                   place.binding, ir_display_name(module, inst));
            is_found |= matches;
            if (matches)
                ir_push(module->arena, *buffers, inst);
        } else if (matches) {
            problem = ir_format(module->arena, "%s is not a single uniform buffer",
                                ir_display_name(module, inst));
            is_refused = true;
        }
    }
    if (!is_found || is_refused)
        ir_fail(module, "cannot turn %u:%u into push constants: %s. %s%s", set, binding, problem,
                *candidates ? "The uniform buffers are:" : "The module has no uniform buffer.",
                candidates);
}

static void require_narrow_storage(IrModule *module, IrInst *type, uint32_t stamp, unsigned depth)
{
    if (type->stamp == stamp || depth > MAX_TYPE_DEPTH || ir_is_pointer(type))
        return;
    type->stamp = stamp;
    if (ir_bit_width(type) == 8) {
        ir_add_capability(module, SpvCapabilityStoragePushConstant8);
        if (module->version < IR_VERSION_1_5)
            ir_add_extension(module, "SPV_KHR_8bit_storage");
    } else if (ir_bit_width(type) == 16) {
        ir_add_capability(module, SpvCapabilityStoragePushConstant16);
        if (module->version < IR_VERSION_1_3)
            ir_add_extension(module, "SPV_KHR_16bit_storage");
    }
    ir_foreach_id (type, i)
        require_narrow_storage(module, ir_arg(type, i), stamp, depth + 1);
}

static bool is_descriptor_decoration(const IrNote *note)
{
    return note->op == SpvOpDecorate && (ir_note_decoration(note) == SpvDecorationBinding ||
                                         ir_note_decoration(note) == SpvDecorationDescriptorSet);
}

/* Vulkan wants indices into arrays of push constants to be uniform. Others read a local copy. */
static bool index_a_copy(IrModule *module, IrInst *load, IrUniformity uniformity)
{
    AccessPath path;
    IrInst *root = ir_root(ir_pointer(load)), *type = ir_pointee(root->type);
    unsigned count = find_access_path(ir_pointer(load), &path) ? path.count : 0;
    for (unsigned depth = 0; depth < count; depth++) {
        uint32_t member = 0;
        if (type->op == SpvOpTypeArray && ir_may_diverge(uniformity, path.indices[depth].ref)) {
            if (type->flags & IR_STORAGE_ONLY)
                ir_fail(module,
                        "cannot turn %s into push constants: %s indexes an array of 8- or "
                        "16-bit values in it, with an index that may not be uniform",
                        ir_display_name(module, root), ir_display_location(module, load));
            IrBuilder builder = ir_builder_before(module, load);
            IrInst *copy = ir_new_variable(module, load->block->function, type);
            IrInst *array = ir_build_chain(&builder, root, depth, path.indices);
            ir_build_store(&builder, copy, ir_build_load(&builder, array));
            load->args[0].ref = ir_build_chain(&builder, copy, count - depth, path.indices + depth);
            return true;
        }
        is_member_index(type, path.indices[depth].ref, &member);
        type = ir_member_type(type, member);
    }
    return false;
}

static bool fix_pointers(IrModule *module, IrFunction *function, uint32_t converted)
{
    ir_update_cfg(module, function);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrUniformity uniformity = ir_find_uniformity(module, function);
    bool needs_legalizing = false;
    ir_foreach_in_function (function, inst) {
        ir_foreach_id (inst, i) {
            if (ir_root(ir_arg(inst, i))->stamp != converted || inst->op == IR_DEBUG)
                continue;
            if (ir_is_chain(inst))
                inst->type =
                    ir_pointer_type(module, SpvStorageClassPushConstant, ir_pointee(inst->type));
            else
                needs_legalizing |= inst->op != SpvOpLoad || index_a_copy(module, inst, uniformity);
        }
    }
    ir_arena_release(module->scratch, mark);
    return needs_legalizing;
}

bool pass_make_push_constants(IrModule *module, IrInstVector buffers)
{
    uint32_t converted = ir_new_stamp(module);
    ir_foreach (buffers, variable) {
        if (!variable->block)
            continue;
        IrInst *type = ir_pointee(variable->type);
        require_narrow_storage(module, type, ir_new_stamp(module), 0);
        variable->type = ir_pointer_type(module, SpvStorageClassPushConstant, type);
        variable->args[0].word = SpvStorageClassPushConstant;
        variable->stamp = converted;
        ir_drop_notes(module, variable, is_descriptor_decoration);
        ir_move(&module->sections[IR_GLOBALS], nullptr, variable);
    }
    bool needs_legalizing = false;
    ir_foreach (module->functions, function)
        needs_legalizing |= fix_pointers(module, function, converted);
    return needs_legalizing;
}
