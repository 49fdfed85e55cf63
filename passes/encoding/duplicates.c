/* Merges declarations that say the same thing. The first of each kind stays. */
#include "ir/notes.h"
#include "passes/encoding/encoding.h"
#include "passes/encoding/hash.h"

static inline void resolve(IrInst *inst)
{
    inst->type = ir_resolve(inst->type);
    ir_foreach_id (inst, i)
        ir_arg(inst, i);
}

static void use_merged_types(IrInst *inst, void *context)
{
    IrModule *module = context;
    resolve(inst);
    if (inst->op == SpvOpCopyLogical && ir_resolve(ir_arg(inst, 0)->type) == inst->type)
        inst->op = SpvOpCopyObject;
    if (inst->op == SpvOpTypeFunction)
        *ir_interned_slot(module, inst) = inst;
}

/* Returns whether it merged any of the declarations that `is_wanted` accepts. */
static IR_INLINE bool merge_interned(IrModule *module, bool (*is_wanted)(const IrInst *inst))
{
    uint32_t seen = ir_new_stamp(module);
    bool changed = false;
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        if (!is_wanted(inst))
            continue;
        resolve(inst);
        IrInst **slot = ir_interned_slot(module, inst);
        if (*slot && ((*slot)->stamp == seen || (*slot)->block == &module->sections[IR_FIXED] ||
                      (*slot)->block == &module->sections[IR_TABLES])) {
            ir_replace(inst, *slot);
            changed = true;
        } else {
            *slot = inst;
            inst->stamp = seen;
        }
    }
    return changed;
}

/* Of SPIR-V's core types that must be unique, only a function type can hold such a one. */
static bool may_depend_on_constants(const IrInst *inst)
{
    return inst->op >= SpvOpTypeFunction &&
           (inst->op == SpvOpTypeFunction || inst->op > SpvOpVariable) && ir_is_unique_type(inst);
}

void pass_merge_unique_types(IrModule *module)
{
    if (merge_interned(module, may_depend_on_constants))
        visit_module(module, use_merged_types, module);
}

static bool is_plain_constant(const IrInst *inst)
{
    bool is_derived = inst->op == SpvOpSpecConstantOp || inst->op == SpvOpSpecConstantComposite;
    return (ir_is_constant(inst) || is_derived) && !inst->flags;
}

void pass_unify_constants(IrModule *module)
{
    if (merge_interned(module, is_plain_constant))
        pass_merge_unique_types(module);
}

static bool are_equal(const IrInst *a, const IrInst *b)
{
    if (a->op != b->op || a->count != b->count || a->flags != b->flags ||
        a->text_mask != b->text_mask)
        return false;
    for (unsigned i = 0; i < a->count; i++)
        if (is_text_operand(a, i) ? strcmp(a->args[i].text, b->args[i].text) != 0
                                  : a->args[i].word != b->args[i].word)
            return false;
    return true;
}

/* Names count too: reflection tells two structs apart by them. */
static bool have_equal_notes(const IrInst *a, const IrInst *b)
{
    const IrNote *left = a->notes, *right = b->notes;
    for (; left && right; left = left->next, right = right->next) {
        IrInst pair[] = {ir_note_as_inst(left), ir_note_as_inst(right)};
        if (!are_equal(pair, pair + 1))
            return false;
    }
    return left == right;
}

/* Returns the first instruction that was given and equals this one, which may be itself. */
static IrInst *first_like(IrModule *module, IrValueTable *table, IrInst *inst)
{
    uint64_t hash = hash_word(hash_literals(inst), hash_notes(inst));
    ir_foreach_id (inst, i)
        hash = hash_word(hash, ir_arg(inst, i)->id);
    IrInst *key = ir_new(module->scratch, IrInst, 1);
    *key = (IrInst){.count = 1, .args = ir_new(module->scratch, IrOperand, 1), .map = inst};
    key->args[0].word = hash;
    IrInst **slot = ir_values_slot(table, key);
    if (!*slot)
        *slot = key;
    IrInst *first = (*slot)->map;
    return are_equal(first, inst) && have_equal_notes(first, inst) ? first : inst;
}

static bool is_duplicate(const IrNote *note)
{
    return note->op == SpvOpNop;
}

/* Hardly ever does the target, or a member, have two notes of one kind. */
static bool may_repeat_notes(IrModule *module, const IrInst *target)
{
    uint64_t *kinds = ir_new(module->scratch, uint64_t, target->count + 1), repeated = 0;
    ir_foreach_annotation (target, note) {
        uint32_t member = ir_note_is_for_member(note) ? ir_note_word(note, 0) : UINT32_MAX;
        uint64_t *seen = &kinds[member < target->count ? member : target->count];
        uint64_t kind = (uint64_t)1 << (ir_note_is_name(note) ? 63 : ir_note_decoration(note) % 64);
        repeated |= *seen & kind;
        *seen |= kind;
    }
    return repeated;
}

static void remove_duplicate_notes(IrInst *target, void *context)
{
    IrModule *module = context;
    if (!target->notes || !target->notes->next)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    bool may_repeat = may_repeat_notes(module, target);
    ir_arena_release(module->scratch, mark);
    if (!may_repeat)
        return;
    IrValueTable table;
    ir_values_start(&table, module->scratch, 0);
    ir_foreach_annotation (target, note) {
        IrInst *inst = ir_new(module->scratch, IrInst, 1);
        *inst = ir_note_as_inst(note);
        if (first_like(module, &table, inst) != inst)
            note->op = SpvOpNop;
    }
    ir_drop_notes(module, target, is_duplicate);
    ir_arena_release(module->scratch, mark);
}

/* A pointer that may have been declared forward keeps its identity. */
static bool may_merge(const IrInst *inst)
{
    if (inst->op == SpvOpTypePointer)
        return ir_word(inst, 0) != SpvStorageClassPhysicalStorageBuffer;
    return ir_is_array(inst) || inst->op == SpvOpTypeStruct || inst->op == SpvOpTypeFunction ||
           inst->op == SpvOpCapability || inst->op == SpvOpExtension ||
           inst->op == SpvOpExtInstImport;
}

void pass_remove_duplicates(IrModule *module)
{
    visit_module(module, remove_duplicate_notes, module);
    IrArenaMark mark = ir_arena_mark(module->scratch);
    IrValueTable table;
    ir_values_start(&table, module->scratch, 0);
    uint32_t merged = 0;
    for (IrSection section = 0; section <= IR_GLOBALS; section++) {
        ir_foreach_inst (&module->sections[section], inst) {
            IrInst *first = may_merge(inst) ? first_like(module, &table, inst) : inst;
            if (first != inst)
                ir_replace(inst, first);
            merged += first != inst;
        }
    }
    if (module->glsl_import)
        module->glsl_import = ir_resolve(module->glsl_import);
    if (merged)
        visit_module(module, use_merged_types, module);
    module->edits += merged;
    ir_arena_release(module->scratch, mark);
}
