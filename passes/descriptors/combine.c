/* Turns the image at a binding into a combined image and sampler. Where it was sampled with a
 * sampler of the same binding, the combined one is used instead. An unused image stays. */
#include "ir/cfg.h"
#include "ir/images.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"

enum { STORAGE_IMAGE = 2 };

static bool is_bound_at(const IrInst *variable, PassBinding wanted)
{
    PassBinding place;
    return find_binding(variable, &place) && place.set == wanted.set &&
           place.binding == wanted.binding;
}

static bool is_loaded_from(const IrInst *value, PassBinding place)
{
    return value->op == SpvOpLoad && is_bound_at(ir_pointer(value), place);
}

/* The variables and their loads are stamped. */
static void visit(IrModule *module, IrInst *inst, PassBinding place, uint32_t stamp)
{
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (operand->stamp != stamp || inst->op == IR_DEBUG)
            continue;
        if (inst->op == SpvOpLoad && operand->op == SpvOpVariable) {
            inst->type =
                ir_intern(module, SpvOpTypeSampledImage, &ir_no_type, IR_ARGS({inst->type}));
            if (ir_pointee(operand->type) != inst->type)
                retype_variable(module, operand, inst->type);
            inst->stamp = stamp;
        } else if (operand->op == SpvOpVariable || inst->op == SpvOpPhi) {
            ir_fail(module,
                    "cannot combine the image at %u:%u: %s passes it on; run "
                    "--legalize-hlsl first",
                    place.set, place.binding, ir_display_location(module, inst));
        } else if (inst->op == SpvOpSampledImage && inst->type == operand->type &&
                   is_loaded_from(ir_arg(inst, 1), place)) {
            /* A load of its own, which its users must not take for the old image. */
            ir_rewrite(module, inst, SpvOpLoad, IR_ARGS({ir_pointer(operand)}));
        } else {
            IrBuilder builder = ir_builder_before(module, inst);
            inst->args[i].ref =
                ir_build(&builder, SpvOpImage, ir_image_type(operand->type), IR_ARGS({operand}));
        }
    }
}

bool has_separate_images(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        if (ir_pointee(inst->type)->op == SpvOpTypeImage)
            return true;
    return false;
}

void pass_combine_samplers(IrModule *module, PassBinding place)
{
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        IrInst *image = ir_pointee(inst->type);
        if (image->op != SpvOpTypeImage || !is_bound_at(inst, place) ||
            ir_word(image, IR_IMAGE_SAMPLED) == STORAGE_IMAGE)
            continue;
        inst->stamp = stamp;
    }
    ir_foreach (module->functions, function) {
        ir_update_cfg(module, function);
        ir_foreach_in_function (function, inst)
            visit(module, inst, place, stamp);
    }
}
