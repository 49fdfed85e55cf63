/* Writes the part of a library that some of its entry points reach.
 *
 * Sweeping a copy would visit the whole library for each part. Here it is indexed once; a part
 * marks what it reaches, and the sections are linked anew from just those instructions. */
#include <stdlib.h>

#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/debug.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "passes/entry_points/entry_points.h"

/* An instruction outside functions, or a function. */
typedef struct Member {
    IrInst *inst;
    IrBlock *section; /* Null for a function. */
    /* Nothing refers to a dependent, such as an execution mode, but it stays with its owner. */
    struct Member *first_dependent, *next_dependent;
    uint32_t order;
} Member;

typedef IR_VECTOR(Member *) Members;

struct Library {
    IrModule *module;
    Member **members; /* By id. */
    uint32_t member_count;
    IrInstVector roots;
    IrInst *workgroup_size;
};

typedef struct {
    const Library *library;
    IrInstVector pending;
    Members reached;
    uint32_t stamp;
} Search;

static IrInst *find_owner(const IrInst *inst, IrSection section)
{
    if (section == IR_EXECUTION_MODES || inst->op == SpvOpTypeForwardPointer)
        return ir_arg(inst, 0);
    if (ir_is_debug(inst, IR_DEBUG_NUMBER(SourceContinued)))
        return inst->prev;
    if (ir_is_debug(inst, IR_DEBUG_NUMBER(EntryPoint)) && inst->count > 2 && ir_is_ref(inst, 2))
        return ir_arg(inst, 2);
    if (section < IR_DEBUG_INFO || ir_effects(inst) & IR_GRAPH)
        return nullptr;
    ir_foreach_id (inst, i)
        if (ir_arg(inst, i)->op == SpvOpFunction || ir_is_variable(ir_arg(inst, i)))
            return ir_arg(inst, i);
    return nullptr;
}

static bool is_root(const IrInst *inst, IrSection section, PassPreserve preserve)
{
    if (inst->op == IR_DEBUG)
        return ir_is_debug(inst, IR_DEBUG_NUMBER(CompilationUnit)) ||
               ir_is_debug(inst, IR_DEBUG_NUMBER(BuildIdentifier)) ||
               ir_is_debug(inst, IR_DEBUG_NUMBER(StoragePath));
    if (section != IR_GLOBALS)
        return inst->op != SpvOpEntryPoint && inst->op != SpvOpString && section != IR_IMPORTS;
    return !ir_opcode_info(inst->op)->has_result || ir_is_exported(inst) ||
           (preserve.bindings && ir_decoration(inst, SpvDecorationBinding)) ||
           (preserve.spec_constants && ir_decoration(inst, SpvDecorationSpecId));
}

void keep_in_every_extract(Library *library, IrInst *declaration)
{
    ir_push(library->module->arena, library->roots, declaration);
}

static void add_member(Library *library, IrInst *inst, IrBlock *section)
{
    Member *member = ir_new(library->module->arena, Member, 1);
    *member = (Member){inst, section, .order = library->member_count++};
    library->members[inst->id] = member;
}

static void classify_member(Library *library, IrInst *inst, IrSection section,
                            PassPreserve preserve)
{
    const IrInst *owner = find_owner(inst, section);
    Member *member = library->members[inst->id],
           *its = owner ? library->members[owner->id] : nullptr;
    if (its) {
        member->next_dependent = its->first_dependent;
        its->first_dependent = member;
    } else if (ir_built_in(inst) == SpvBuiltInWorkgroupSize && !ir_is_variable(inst)) {
        library->workgroup_size = inst;
    } else if (is_root(inst, section, preserve)) {
        keep_in_every_extract(library, inst);
    }
}

Library *index_library(IrModule *module, PassPreserve preserve)
{
    Library *library = ir_new(module->arena, Library, 1);
    library->module = module;
    library->members = ir_new(module->arena, Member *, module->next_id);
    for (IrSection section = 0; section < IR_SECTION_COUNT; section++)
        ir_foreach_inst (&module->sections[section], inst)
            add_member(library, inst, &module->sections[section]);
    ir_foreach (module->functions, function) {
        add_member(library, &function->inst, nullptr);
        if (ir_is_exported(&function->inst))
            keep_in_every_extract(library, &function->inst);
    }
    for (IrSection section = 0; section < IR_SECTION_COUNT; section++)
        ir_foreach_inst (&module->sections[section], inst)
            classify_member(library, inst, section, preserve);
    return library;
}

static void reach(Search *search, IrInst *inst)
{
    if (!inst || inst == &ir_no_type || inst->stamp == search->stamp || !ir_is_global(inst))
        return;
    inst->stamp = search->stamp;
    ir_push(search->library->module->scratch, search->pending, inst);
}

static void reach_operands(Search *search, const IrInst *inst)
{
    const IrModule *module = search->library->module;
    const IrLocation *location = &module->locations.items[inst->location];
    reach(search, inst->type);
    reach(search, location->line);
    reach(search, location->debug_line);
    reach(search, location->debug_scope);
    if (ir_is_glsl_opcode(inst->op))
        reach(search, module->glsl_import);
    ir_foreach_id (inst, i)
        reach(search, ir_arg(inst, i));
    ir_foreach_annotation (inst, note)
        ir_foreach_note_id (note, i)
            reach(search, ir_note_arg(note, i));
}

static void visit(Search *search, IrInst *inst)
{
    reach_operands(search, inst);
    Member *member = search->library->members[inst->id];
    if (!member)
        return;
    ir_push(search->library->module->scratch, search->reached, member);
    for (const Member *at = member->first_dependent; at; at = at->next_dependent)
        reach(search, at->inst);
    if (inst->op != SpvOpFunction)
        return;
    const IrFunction *function = (IrFunction *)inst;
    ir_foreach_inst (&function->parameters, parameter)
        reach_operands(search, parameter);
    ir_foreach_inst (&function->variables, variable)
        reach_operands(search, variable);
    ir_foreach_in_function (function, inner)
        reach_operands(search, inner);
}

static int compare_order(const void *left, const void *right)
{
    uint32_t a = (*(Member *const *)left)->order, b = (*(Member *const *)right)->order;
    return (a > b) - (a < b);
}

static void link_sections(IrModule *module, Members members)
{
    for (IrSection section = 0; section < IR_SECTION_COUNT; section++)
        module->sections[section].first = module->sections[section].last = nullptr;
    module->functions.count = 0;
    ir_foreach (members, member) {
        if (member->section)
            ir_insert(member->section, nullptr, member->inst);
        else
            module->functions.items[module->functions.count++] = (IrFunction *)member->inst;
    }
}

IrWords extract_entry_points(Library *library, IrInstVector entries)
{
    IrModule *module = library->module;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    Search search = {.library = library, .stamp = ir_new_stamp(module)};
    ir_foreach (library->roots, root)
        reach(&search, root);
    ir_foreach (entries, entry) {
        reach(&search, entry);
        if (ir_stage_has_workgroups(entry_model(entry)))
            reach(&search, library->workgroup_size);
    }
    while (search.pending.count)
        visit(&search, search.pending.items[--search.pending.count]);
    if (search.reached.count)
        qsort(search.reached.items, search.reached.count, sizeof(Member *), compare_order);
    link_sections(module, search.reached);
    ir_arena_release(module->scratch, mark);
    return ir_write(module);
}

void pass_trim_extract(IrModule *module, PassPreserve preserve)
{
    /* An unused input is part of the entry point's own signature. */
    preserve.inputs = true;
    pass_sweep(module, PASS_SWEEP_ALL, preserve);
    pass_drop_non_semantic_extensions(module);
}
