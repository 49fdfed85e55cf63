/* Checks Vulkan's rules on the push-constant blocks that each entry point uses. */
#include <inttypes.h>
#include <stdlib.h>

#include "ir/calls.h"
#include "ir/memory.h"
#include "ir/notes.h"
#include "passes/passes.h"

enum { MAX_TYPE_DEPTH = 255, POINTER_SIZE = 8 };

typedef struct {
    IrModule *module;
    const IrInst *variable;
    uint32_t stamp; /* On structs that have been checked; `number` is the size. */
} Checker;

typedef struct {
    uint64_t offset, size;
    uint32_t member, matrix_stride;
    bool has_offset, is_row_major;
} Member;

[[noreturn]] static void fail_block(const Checker *checker, const char *problem)
{
    ir_fail(checker->module, "push-constant block %s %s",
            ir_display_name(checker->module, checker->variable), problem);
}

static uint64_t struct_size(const Checker *checker, IrInst *type, unsigned depth);

/* Up to the last byte in use. An array that a specialization constant sizes counts its default. */
static uint64_t size_of(const Checker *checker, IrInst *type, const Member *member, unsigned depth)
{
    if (depth > MAX_TYPE_DEPTH)
        fail_block(checker, "is nested too deeply");
    if (type->op == SpvOpTypeStruct)
        return struct_size(checker, type, depth);
    uint64_t lane = ir_bit_width(type) / 8, count = ir_member_count(type);
    if (type->op == SpvOpTypeMatrix) {
        if (!member->matrix_stride)
            fail_block(checker, "has a matrix without a MatrixStride; no layout is invented");
        IrInst *column = ir_member_type(type, 0);
        uint64_t rows = ir_lane_count(column);
        lane = ir_bit_width(column) / 8;
        return member->is_row_major ? member->matrix_stride * (rows - 1) + count * lane
                                    : member->matrix_stride * (count - 1) + rows * lane;
    }
    if (!ir_is_array(type))
        return ir_is_pointer(type) ? POINTER_SIZE : lane * ir_lane_count(type);
    if (type->op == SpvOpTypeArray && ir_arg(type, 1)->op == SpvOpSpecConstant)
        count = ir_word(ir_arg(type, 1), 0);
    const IrNote *stride = ir_decoration(type, SpvDecorationArrayStride);
    if (!stride)
        fail_block(checker, "has an array without an ArrayStride; no layout is invented");
    return (count ? count - 1 : 0) * ir_note_value(stride) +
           size_of(checker, ir_member_type(type, 0), member, depth + 1);
}

static int compare_offsets(const void *left, const void *right)
{
    const Member *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->member < b->member ? -1 : 1;
}

static Member *read_members(IrModule *module, const IrInst *type)
{
    Member *members = ir_new(module->scratch, Member, type->count);
    ir_foreach_annotation (type, note) {
        if (note->op != SpvOpMemberDecorate || ir_note_word(note, 0) >= type->count)
            continue;
        Member *member = &members[ir_note_word(note, 0)];
        uint32_t decoration = ir_note_decoration(note);
        member->is_row_major |= decoration == SpvDecorationRowMajor;
        member->has_offset |= decoration == SpvDecorationOffset;
        if (decoration == SpvDecorationOffset)
            member->offset = ir_note_value(note);
        else if (decoration == SpvDecorationMatrixStride)
            member->matrix_stride = ir_note_value(note);
    }
    return members;
}

static uint64_t struct_size(const Checker *checker, IrInst *type, unsigned depth)
{
    IrModule *module = checker->module;
    if (type->stamp == checker->stamp)
        return type->number;
    Member *members = read_members(module, type);
    for (uint32_t i = 0; i < type->count; i++) {
        if (!members[i].has_offset)
            fail_block(checker, ir_format(module->arena,
                                          "needs an Offset on each member, but member %s of %s has "
                                          "none; no layout is invented",
                                          ir_display_member(module, type, i),
                                          ir_display_name(module, type)));
        members[i].member = i;
        members[i].size = size_of(checker, ir_member_type(type, i), &members[i], depth + 1);
    }
    qsort(members, type->count, sizeof *members, compare_offsets);
    uint64_t end = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        if (members[i].offset < end)
            fail_block(checker, ir_format(module->arena,
                                          "has members that overlap: %s ends at byte %" PRIu64
                                          ", and %s starts at byte %" PRIu64,
                                          ir_display_member(module, type, members[i - 1].member),
                                          end, ir_display_member(module, type, members[i].member),
                                          members[i].offset));
        end = members[i].offset + members[i].size;
    }
    type->stamp = checker->stamp;
    return type->number = end;
}

uint64_t pass_push_constant_size(IrModule *module, const IrInst *variable)
{
    Checker checker = {module, variable, ir_new_stamp(module)};
    if (ir_decoration(variable, SpvDecorationBinding) ||
        ir_decoration(variable, SpvDecorationDescriptorSet))
        fail_block(&checker, "takes no Binding or DescriptorSet; remove the decoration");
    IrInst *type = variable->op == SpvOpVariable ? ir_pointee(variable->type) : nullptr;
    if (type && (type->op != SpvOpTypeStruct || !ir_decoration(type, SpvDecorationBlock)))
        fail_block(&checker, "must be a struct that is decorated Block, with an Offset on each "
                             "member; no layout is invented");
    return type ? struct_size(&checker, type, 0) : 0;
}

/* An extension lets an entry point use one block for each bank. */
static bool has_banks(const IrModule *module)
{
    ir_foreach_inst (&module->sections[IR_EXTENSIONS], extension)
        if (extension->op == SpvOpExtension &&
            strstr(extension->args[0].text, "push_constant_bank"))
            return true;
    return false;
}

/* For messages. */
static const char *path_to_use(IrModule *module, IrFunctionVector functions, const IrInst *variable)
{
    ir_foreach (functions, function)
        ir_foreach_in_function (function, inst)
            ir_foreach_id (inst, i)
                if (ir_arg(inst, i) == variable && inst->op != IR_DEBUG)
                    return ir_display_call_path(module, functions.items[0], inst);
    return "an initializer";
}

static void refuse_writes(IrModule *module, const IrFunction *function)
{
    ir_foreach_in_function (function, inst) {
        bool is_atomic = inst->op >= SpvOpAtomicStore && inst->op <= SpvOpAtomicXor;
        if (inst->op != SpvOpStore && inst->op != SpvOpCopyMemory && !is_atomic)
            continue;
        const IrInst *root = ir_root(ir_pointer(inst));
        if (ir_is_variable(root) && ir_storage(root) == SpvStorageClassPushConstant)
            ir_fail(module, "push-constant block %s is read-only, but %s writes to it",
                    ir_display_name(module, root), ir_display_location(module, inst));
    }
}

static void check_entry_point(IrUses uses, const IrInst *entry, uint64_t max_size)
{
    IrModule *module = uses.module;
    IrFunctionVector functions;
    IrInstVector variables = ir_variables_used(uses, ir_entry_function(entry), &functions);
    const IrInst *first = nullptr;
    ir_foreach (variables, variable) {
        if (ir_storage(variable) != SpvStorageClassPushConstant)
            continue;
        const char *name = entry->args[IR_ENTRY_NAME].text;
        if (first && !has_banks(module))
            ir_fail(module,
                    "entry point \"%s\" uses two push-constant blocks, but may use only one:\n"
                    "  %s, through %s\n  %s, through %s",
                    ir_display_text(module, name), ir_display_name(module, first),
                    path_to_use(module, functions, first), ir_display_name(module, variable),
                    path_to_use(module, functions, variable));
        first = variable;
        uint64_t size = pass_push_constant_size(module, variable);
        if (size > max_size)
            ir_fail(module,
                    "entry point \"%s\" uses push-constant block %s of %" PRIu64
                    " bytes, but the limit is %" PRIu64,
                    ir_display_text(module, name), ir_display_name(module, variable), size,
                    max_size);
    }
}

void pass_check_push_constants(IrModule *module, uint64_t max_size)
{
    bool has_blocks = false;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst)
        has_blocks |= ir_is_variable(inst) && ir_storage(inst) == SpvStorageClassPushConstant;
    if (!has_blocks || !module->is_shader)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrUses uses = ir_start_uses(module);
    ir_foreach_inst (&module->sections[IR_ENTRY_POINTS], entry)
        if (entry->op == SpvOpEntryPoint)
            check_entry_point(uses, entry, max_size);
    ir_foreach (module->functions, function)
        if (function->uses_stamp == uses.stamp)
            refuse_writes(module, function);
    ir_arena_release(module->scratch, mark);
}
