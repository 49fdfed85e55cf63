/* Finds the two entry points of a stage pair, and matches the inputs of one with the outputs of
 * the other. */
#include "passes/stages/varyings.h"

#include <stdlib.h>

#include "ir/notes.h"
#include "passes/entry_points/entry_points.h"
#include "passes/stages/type_names.h"

/* Far beyond the 32 or so locations that devices offer. */
enum { MAX_PARTS = 4096, MAX_DEPTH = 32 };

typedef struct {
    Side *side;
    uint32_t part_count;
    uint64_t location; /* The next free one. */
    bool has_location;
} Collector;

static bool is_mesh_stage(uint32_t model)
{
    return model == SpvExecutionModelMeshEXT || model == SpvExecutionModelMeshNV;
}

static bool may_follow(uint32_t later, uint32_t earlier)
{
    bool is_vertex_stage =
        earlier == SpvExecutionModelVertex || earlier == SpvExecutionModelTessellationEvaluation;
    switch (later) {
    case SpvExecutionModelTessellationControl:
        return earlier == SpvExecutionModelVertex;
    case SpvExecutionModelTessellationEvaluation:
        return earlier == SpvExecutionModelTessellationControl;
    case SpvExecutionModelGeometry:
        return is_vertex_stage;
    case SpvExecutionModelFragment:
        return is_vertex_stage || earlier == SpvExecutionModelGeometry || is_mesh_stage(earlier);
    default:
        return false;
    }
}

static void choose_entry_points(StagePair *pair)
{
    IrModule *module = pair->inputs.module;
    IrInstVector earlier = list_entry_points(pair->outputs.module);
    IrInstVector later = list_entry_points(module);
    unsigned count = 0;
    for (uint32_t i = 0; i < earlier.count && count < 2; i++) {
        ir_foreach (later, entry) {
            if (!may_follow(entry_model(entry), entry_model(earlier.items[i])))
                continue;
            pair->outputs.entry = earlier.items[i];
            pair->inputs.entry = entry;
            count++;
        }
    }
    if (count != 1)
        ir_fail(module, "%s\nThe earlier module has:%.1500s\nThe later module has:%.1500s",
                count ? "several pairs of entry points could be neighbours; cut the modules down "
                        "with --entry-point first."
                      : "no two of these entry points are neighbours in a graphics pipeline.",
                display_entry_points(module, earlier), display_entry_points(module, later));
}

bool is_decorated_anywhere(const IrInst *variable, uint32_t decoration)
{
    ir_foreach_annotation (ir_without_arrays(ir_pointee(variable->type)), note)
        if (note->op == SpvOpMemberDecorate && ir_note_decoration(note) == decoration)
            return true;
    return ir_decoration(variable, decoration);
}

bool is_arrayed(const IrInst *variable, uint32_t model)
{
    if (!ir_is_array(ir_pointee(variable->type)) ||
        is_decorated_anywhere(variable, SpvDecorationPatch))
        return false;
    if (ir_storage(variable) == SpvStorageClassOutput)
        return model == SpvExecutionModelTessellationControl || is_mesh_stage(model);
    return reads_several_vertices(model) ||
           is_decorated_anywhere(variable, SpvDecorationPerVertexKHR);
}

static const char *display_entry_point(const Side *side)
{
    return ir_format(side->module->arena, "%s entry point \"%s\"",
                     stage_name(entry_model(side->entry)),
                     ir_display_text(side->module, entry_name(side->entry)));
}

[[noreturn]] static void fail_variable(const Side *side, const Varying *varying,
                                       const char *problem)
{
    ir_fail(side->module, "%s of %s %s", ir_display_name(side->module, varying->variable),
            display_entry_point(side), problem);
}

static const IrNote *decoration_of(const Varying *varying, uint32_t decoration)
{
    return varying->parent ? ir_member_decoration(varying->parent, varying->member, decoration)
                           : ir_decoration(varying->variable, decoration);
}

static void read_decorations(Collector *collector, Varying *varying)
{
    const IrNote *location = decoration_of(varying, SpvDecorationLocation);
    const IrNote *component = decoration_of(varying, SpvDecorationComponent);
    if (location) {
        collector->location = ir_note_value(location);
        collector->has_location = true;
    }
    varying->component = component ? ir_note_value(component) : 0;
    varying->is_patch |= decoration_of(varying, SpvDecorationPatch) != nullptr;
    varying->is_per_primitive |= decoration_of(varying, SpvDecorationPerPrimitiveEXT) != nullptr;
    varying->is_flat |= decoration_of(varying, SpvDecorationFlat) != nullptr;
}

static void add_varying(Collector *collector, Varying varying)
{
    if (!collector->has_location)
        fail_variable(collector->side, &varying, "has no Location");
    uint64_t count = 1;
    IrInst *type = varying.type;
    for (; ir_is_array(type) || type->op == SpvOpTypeMatrix; type = ir_member_type(type, 0))
        if ((count *= default_array_length(type)) > MAX_PARTS || !count)
            fail_variable(collector->side, &varying, "is too large, or its size is not known");
    if (!ir_is_scalar(ir_lane_type(type)))
        fail_variable(collector->side, &varying, "has a type that cannot pass between stages");
    varying.location = (uint32_t)collector->location;
    varying.location_count = ir_bit_width(type) * ir_lane_count(type) > 128 ? 2 * count : count;
    collector->location += varying.location_count;
    ir_push(collector->side->module->arena, collector->side->varyings, varying);
}

static void collect(Collector *collector, Varying varying, unsigned depth)
{
    IrInst *type = varying.type, *element = type;
    for (unsigned i = depth; ir_is_array(element) && i <= MAX_DEPTH; i++)
        element = ir_member_type(element, 0);
    if (depth > MAX_DEPTH || ir_is_array(element) || ++collector->part_count > MAX_PARTS)
        fail_variable(collector->side, &varying, "is too large");
    if (element->op != SpvOpTypeStruct) {
        add_varying(collector, varying);
        return;
    }
    if (ir_is_array(type) && !default_array_length(type))
        fail_variable(collector->side, &varying, "has a size that is not known");
    for (uint32_t i = 0; i < default_array_length(type); i++) {
        Varying part = varying;
        part.type = ir_member_type(type, i);
        if (type == element) {
            part.parent = type;
            part.member = i;
            read_decorations(collector, &part);
        }
        collect(collector, part, depth + 1);
    }
}

static int compare_places(const void *left, const void *right)
{
    const Varying *a = left, *b = right;
    if (a->location != b->location)
        return a->location < b->location ? -1 : 1;
    if (a->component != b->component)
        return a->component < b->component ? -1 : 1;
    return a->is_patch - b->is_patch;
}

void find_varyings(Side *side, uint32_t storage)
{
    Collector collector = {.side = side};
    uint32_t stamp = ir_new_stamp(side->module);
    for (unsigned i = IR_ENTRY_INTERFACE; i < side->entry->count; i++) {
        IrInst *variable = ir_arg(side->entry, i);
        if (variable->op != SpvOpVariable || ir_storage(variable) != storage ||
            variable->stamp == stamp || is_decorated_anywhere(variable, SpvDecorationBuiltIn))
            continue;
        variable->stamp = stamp;
        Varying varying = {.variable = variable, .type = ir_pointee(variable->type)};
        if (is_arrayed(variable, entry_model(side->entry)))
            varying.type = ir_member_type(varying.type, 0);
        collector.has_location = false;
        read_decorations(&collector, &varying);
        collect(&collector, varying, 0);
    }
    if (side->varyings.count)
        qsort(side->varyings.items, side->varyings.count, sizeof(Varying), compare_places);
}

/* The types lie in different modules, and hold no struct. */
static bool is_same_type(const IrInst *a, const IrInst *b)
{
    for (; !ir_is_scalar(a); a = ir_member_type(a, 0), b = ir_member_type(b, 0))
        if (a->op != b->op || default_array_length(a) != default_array_length(b))
            return false;
    if (a->op != b->op || a->count != b->count)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (ir_word(a, i) != ir_word(b, i))
            return false;
    return true;
}

static const char *display_varying(IrModule *module, const Varying *varying)
{
    const char *rate = varying->is_per_primitive ? "per-primitive " : "";
    const char *name = ir_display_name(module, varying->variable);
    if (varying->parent)
        name = ir_format(module->arena, "%s.%s", name,
                         ir_display_member(module, varying->parent, varying->member));
    return ir_format(module->arena, "%s (%s%s at location %u%s%.0u)", name,
                     varying->is_patch ? "patch " : rate, display_type(module, varying->type),
                     varying->location, varying->component ? ", component " : "",
                     varying->component);
}

[[noreturn]] static void fail_input(const StagePair *pair, const Varying *input,
                                    const Varying *output)
{
    IrModule *module = pair->inputs.module;
    const char *subject = ir_format(module->arena, "input %s of %s", display_varying(module, input),
                                    display_entry_point(&pair->inputs));
    if (output)
        ir_fail(module, "%s has another type than output %s of %s", subject,
                display_varying(module, output), display_entry_point(&pair->outputs));
    const char *list = pair->outputs.varyings.count ? "" : " none";
    ir_foreach (pair->outputs.varyings, other)
        list = ir_format(module->arena, "%.3000s\n  %s", list, display_varying(module, &other));
    ir_fail(module, "%s has no matching output. The outputs of %s are:%s", subject,
            display_entry_point(&pair->outputs), list);
}

StagePair pair_stages(IrModule *producer, IrModule *consumer)
{
    StagePair pair = {.outputs.module = producer, .inputs.module = consumer};
    choose_entry_points(&pair);
    find_varyings(&pair.outputs, SpvStorageClassOutput);
    find_varyings(&pair.inputs, SpvStorageClassInput);
    ir_foreach (pair.inputs.varyings, input) {
        Varying *output = pair.outputs.varyings.count
                              ? bsearch(&input, pair.outputs.varyings.items,
                                        pair.outputs.varyings.count, sizeof input, compare_places)
                              : nullptr;
        if (!output || !is_same_type(input.type, output->type) ||
            input.is_per_primitive != output->is_per_primitive)
            fail_input(&pair, &input, output);
        output->is_matched = true;
    }
    return pair;
}
