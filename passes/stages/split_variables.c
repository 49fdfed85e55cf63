/* Gives each element of an input or output array, and each column of a matrix, a variable.
 *
 *   layout(location = 2) in vec3 a[2];   =>   layout(location = 2) in vec3 a_0;
 *                                             layout(location = 3) in vec3 a_1;
 *
 * The array over vertices stays, as the outermost type of each part. Structs stay whole. */
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/descriptors/variables.h"
#include "passes/entry_points/entry_points.h"
#include "passes/stages/locations.h"
#include "passes/stages/varyings.h"

enum { MAX_INDICES = 32 };

typedef struct {
    IrInstVector parts; /* First, for replace_in_interfaces. */
    IrInst *variable;
    IrInst *type; /* Without the array over vertices. */
    bool is_arrayed;
} Split;

/* What a pointer into a split variable points at. */
typedef struct {
    const Split *split;
    IrInst *type;
    uint32_t first_part;
    bool lacks_vertex;
    unsigned index_count;
    IrOperand indices[2]; /* Into the part: the vertex, then the lane. */
} Place;

static bool is_split_type(const IrInst *type)
{
    return ir_is_array(type) || type->op == SpvOpTypeMatrix;
}

/* find_varyings has bounded the size and the depth of the type. */
static uint32_t count_parts(const IrInst *type)
{
    uint32_t count = 1;
    for (; is_split_type(type); type = ir_member_type(type, 0))
        count *= ir_member_count(type);
    return count;
}

[[noreturn]] static void fail_split(IrModule *module, const IrInst *variable, const char *reason)
{
    ir_fail(module, "cannot split %s: %s", ir_display_name(module, variable), reason);
}

static IrInst *new_part(IrModule *module, const Split *split, IrInst *type, uint32_t location)
{
    uint32_t storage = ir_storage(split->variable);
    IrInst *part = ir_make_inst(module, SpvOpVariable, ir_pointer_type(module, storage, type),
                                IR_ARGS({.word = storage}));
    part->flags = split->variable->flags;
    ir_foreach_annotation (split->variable, note) {
        IrNote *copy = ir_copy_note(module, note);
        if (note->op == SpvOpName)
            copy->args[0].text =
                ir_format(module->arena, "%s_%u", note->args[0].text, split->parts.count);
        else if (ir_note_decoration(note) == SpvDecorationLocation)
            copy->args[1].word = location;
        ir_attach_note(part, copy);
    }
    ir_insert(&module->sections[IR_GLOBALS], nullptr, part);
    return part;
}

static Split *new_split(IrModule *module, const Varying *varying)
{
    IrInst *variable = varying->variable, *whole = ir_pointee(variable->type);
    uint32_t count = count_parts(varying->type);
    if (!count)
        fail_split(module, variable, "its length is a specialization constant");
    if (ir_initializer(variable) || ir_decoration(variable, SpvDecorationOffset))
        fail_split(module, variable, "it has an initializer, or transform feedback captures it");
    Split *split = ir_new(module->arena, Split, 1);
    *split =
        (Split){.variable = variable, .type = varying->type, .is_arrayed = whole != varying->type};
    IrInst *type = varying->type;
    while (is_split_type(type))
        type = ir_member_type(type, 0);
    if (split->is_arrayed)
        type = ir_intern(module, SpvOpTypeArray, &ir_no_type, IR_ARGS({type}, {ir_arg(whole, 1)}));
    for (uint32_t i = 0; i < count; i++) {
        IrInst *part = new_part(module, split, type,
                                varying->location + i * (varying->location_count / count));
        ir_push(module->arena, split->parts, part);
    }
    return split;
}

static Place step_into(IrModule *module, Place place, IrInst *index)
{
    uint64_t number = 0;
    bool picks_part = !place.lacks_vertex && is_split_type(place.type);
    if (picks_part && (!ir_scalar_bits(index, &number) || number >= ir_member_count(place.type)))
        fail_split(module, place.split->variable, "an index into it is not a constant in range");
    if (!picks_part && place.index_count == IR_LENGTH(place.indices))
        fail_split(module, place.split->variable, "an access chain has too many indices");
    if (!picks_part)
        place.indices[place.index_count++].ref = index;
    place.type = ir_member_type(place.type, 0);
    place.first_part += (uint32_t)number * count_parts(place.type);
    place.lacks_vertex = false;
    return place;
}

static Place find_place(IrModule *module, IrInst *pointer)
{
    const Split *split = ir_root(pointer)->data;
    IrInst *indices[MAX_INDICES];
    unsigned count = 0;
    for (; pointer != split->variable; pointer = ir_pointer(pointer))
        for (unsigned i = pointer->count - 1; i > 0; i--) {
            if (count == MAX_INDICES)
                fail_split(module, split->variable, "an access chain has too many indices");
            indices[count++] = ir_arg(pointer, i);
        }
    Place place = {split, ir_pointee(pointer->type), .lacks_vertex = split->is_arrayed};
    while (count)
        place = step_into(module, place, indices[--count]);
    return place;
}

static IrInst *point_at(const IrBuilder *builder, Place place)
{
    if (is_split_type(place.type))
        fail_split(builder->module, place.split->variable,
                   "it is used other than by loads and stores");
    return ir_build_chain(builder, place.split->parts.items[place.first_part], place.index_count,
                          place.indices);
}

static Place member_of(IrModule *module, Place place, uint32_t index)
{
    return step_into(module, place, ir_uint_constant(module, index));
}

static IrInst *load_parts(const IrBuilder *builder, Place place)
{
    IrModule *module = builder->module;
    uint32_t count = ir_member_count(place.type);
    if (!is_split_type(place.type) || !count)
        return ir_build_load(builder, point_at(builder, place));
    IrInst *whole = ir_new_inst(module, SpvOpCompositeConstruct, place.type, count);
    for (uint32_t i = 0; i < count; i++)
        whole->args[i].ref = load_parts(builder, member_of(module, place, i));
    return ir_emit(builder, whole);
}

static void store_parts(const IrBuilder *builder, Place place, IrInst *value)
{
    uint32_t count = is_split_type(place.type) ? ir_member_count(place.type) : 0;
    if (!count)
        ir_build_store(builder, point_at(builder, place), value);
    for (uint32_t i = 0; i < count; i++)
        store_parts(builder, member_of(builder->module, place, i),
                    ir_build_extract(builder, value, i));
}

static void redirect(IrModule *module, IrInst *inst, uint32_t stamp)
{
    IrBuilder builder = ir_builder_before(module, inst);
    ir_foreach_id (inst, i) {
        IrInst *operand = ir_arg(inst, i);
        if (!ir_is_pointer(operand->type) || ir_root(operand)->stamp != stamp)
            continue;
        Place place = find_place(module, operand);
        if (is_split_type(place.type) && inst->op == SpvOpLoad) {
            ir_replace(inst, load_parts(&builder, place));
            return;
        }
        if (is_split_type(place.type) && inst->op == SpvOpStore && i == 0) {
            store_parts(&builder, place, ir_store_value(inst));
            ir_remove(inst);
            return;
        }
        inst->args[i].ref = point_at(&builder, place);
    }
}

/* Returns the stamp of the variables that now have a Split. */
static uint32_t make_parts(IrModule *module)
{
    IR_VECTOR(Varying) varyings = {};
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry) {
        Side side = {.module = module, .entry = entry};
        find_varyings(&side, SpvStorageClassInput);
        find_varyings(&side, SpvStorageClassOutput);
        ir_foreach (side.varyings, varying)
            if (!varying.parent && is_split_type(varying.type))
                ir_push(module->arena, varyings, varying);
    }
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach (varyings, varying) {
        if (varying.variable->stamp != stamp)
            varying.variable->data = new_split(module, &varying);
        varying.variable->stamp = stamp;
    }
    return stamp;
}

void pass_split_interface_variables(IrModule *module)
{
    ir_update_all_cfgs(module);
    uint32_t stamp = make_parts(module);
    replace_in_interfaces(module, stamp);
    ir_foreach (module->functions, function)
        ir_foreach_in_function (function, inst)
            if (inst->op != IR_DEBUG && !ir_is_chain(inst) && inst->op != SpvOpCopyObject)
                redirect(module, inst, stamp);
    ir_foreach (module->functions, function)
        pass_prune(module, function);
    pass_sweep(module, PASS_SWEEP_VARIABLES,
               (PassPreserve){.interface = true, .bindings = true, .spec_constants = true});
}
