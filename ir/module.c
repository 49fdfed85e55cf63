#include "ir/module.h"

#include "ir/types.h"

IrInst ir_no_type = {.op = SpvOpNop, .type = &ir_no_type};

/* A plain list dominates every block. */
static void start_list(IrBlock *list, IrFunction *function)
{
    list->label.type = &ir_no_type;
    list->function = function;
    list->tree_size = UINT32_MAX;
}

IrModule *ir_new_module(IrArena *arena, IrArena *scratch)
{
    IrModule *module = ir_new(arena, IrModule, 1);
    module->arena = arena;
    module->scratch = scratch;
    module->max_id_bound = IR_MAX_ID_BOUND;
    for (unsigned i = 0; i < IR_SECTION_COUNT; i++)
        start_list(&module->sections[i], nullptr);
    ir_push(arena, module->locations, (IrLocation){});
    return module;
}

IrInst *ir_make_inst(IrModule *module, unsigned op, IrInst *type, unsigned count,
                     const IrOperand *args)
{
    IrInst *inst = ir_new_inst(module, op, type, count);
    for (unsigned i = 0; i < count; i++)
        inst->args[i] = args[i];
    return inst;
}

IrInst *ir_copy_inst(IrModule *module, const IrInst *inst)
{
    IrInst *copy = ir_make_inst(module, inst->op, inst->type, inst->count, inst->args);
    copy->flags = inst->flags;
    copy->id_mask = inst->id_mask;
    copy->text_mask = inst->text_mask;
    copy->notes = inst->notes;
    copy->location = inst->location;
    return copy;
}

void ir_resize(IrModule *module, IrInst *inst, unsigned count)
{
    if (count > IR_MAX_WORD_COUNT)
        ir_fail(module, "an instruction would have more than 65,535 words");
    if (count > inst->count) {
        IrOperand *args = ir_new(module->arena, IrOperand, count);
        inst->args = memcpy(args, inst->args, inst->count * sizeof *args);
    }
    inst->count = count;
}

void ir_rewrite(IrModule *module, IrInst *inst, unsigned op, unsigned count, const IrOperand *args)
{
    ir_resize(module, inst, count);
    for (unsigned i = 0; i < count; i++)
        inst->args[i] = args[i];
    inst->op = op;
    inst->folds_tried = 0;
    inst->id_mask = ir_opcode_info(op)->id_mask;
}

IrInst *ir_intern(IrModule *module, unsigned op, IrInst *type, unsigned count,
                  const IrOperand *args)
{
    IrInst key = {.op = op,
                  .type = type,
                  .count = count,
                  .id_mask = ir_opcode_info(op)->id_mask,
                  .args = (IrOperand *)args};
    IrInst **slot = ir_interned_slot(module, &key);
    if (!*slot) {
        *slot = ir_make_inst(module, op, type, count, args);
        if (ir_effects(*slot) & IR_DECLARES_TYPE)
            ir_classify_type(module, *slot);
    }
    /* The table also remembers declarations that were removed as unused. */
    if (!(*slot)->block) {
        (*slot)->location = 0;
        (*slot)->id = module->next_id++;
        ir_insert(&module->sections[IR_GLOBALS], nullptr, *slot);
    }
    return *slot;
}

static IrBlock *allocate_block(IrModule *module)
{
    if (module->recycled_labels)
        return (IrBlock *)ir_reuse(&module->recycled_labels, sizeof(IrBlock));
    /* Many walks look at blocks alone, so those lie together. */
    if (!module->spare_count) {
        module->spare_count = 1 + (module->block_count < 2048 ? module->block_count / 8 : 256);
        module->block_count += module->spare_count;
        module->spare_blocks =
            ir_allocate_raw(module->arena, module->spare_count * sizeof(IrBlock));
    }
    module->spare_count--;
    return module->spare_blocks++;
}

IrBlock *ir_new_block(IrModule *module, IrFunction *function)
{
    /* Copying takes a few moves, where clearing this much takes a slow string instruction. */
    static const IrBlock BLANK = {.label = {.op = SpvOpLabel, .type = &ir_no_type},
                                  .edge_capacity = IR_LENGTH(BLANK.first_edges)};
    IrBlock *block = memcpy(allocate_block(module), &BLANK, sizeof BLANK);
    block->label.block = block;
    block->edges = block->first_edges;
    block->label.id = module->next_id++;
    block->function = function;
    return block;
}

IrFunction *ir_new_function(IrModule *module)
{
    IrFunction *function = ir_new(module->arena, IrFunction, 1);
    function->inst = (IrInst){.op = SpvOpFunction,
                              .count = 2,
                              .args = ir_new(module->arena, IrOperand, 2),
                              .type = &ir_no_type,
                              .id = module->next_id++};
    start_list(&function->parameters, function);
    start_list(&function->variables, function);
    return function;
}

IrInst *ir_new_variable(IrModule *module, IrFunction *function, IrInst *pointee)
{
    IrInst *type = ir_pointer_type(module, SpvStorageClassFunction, pointee);
    IrInst *variable =
        ir_make_inst(module, SpvOpVariable, type, IR_ARGS({.word = SpvStorageClassFunction}));
    ir_insert(&function->variables, nullptr, variable);
    return variable;
}

bool ir_has_capability(const IrModule *module, uint32_t capability)
{
    ir_foreach_inst (&module->sections[IR_CAPABILITIES], inst)
        if (inst->op == SpvOpCapability && ir_word(inst, 0) == capability)
            return true;
    return false;
}

void ir_add_capability(IrModule *module, uint32_t capability)
{
    if (!ir_has_capability(module, capability))
        ir_insert(
            &module->sections[IR_CAPABILITIES], nullptr,
            ir_make_inst(module, SpvOpCapability, &ir_no_type, IR_ARGS({.word = capability})));
}

static IrInst *find_named(const IrModule *module, IrSection section, unsigned op, const char *name)
{
    ir_foreach_inst (&module->sections[section], inst)
        if (inst->op == op && !strcmp(inst->args[0].text, name))
            return inst;
    return nullptr;
}

static IrInst *find_or_add(IrModule *module, IrSection section, unsigned op, const char *name)
{
    IrInst *inst = find_named(module, section, op, name);
    if (!inst) {
        inst = ir_make_inst(module, op, &ir_no_type, IR_ARGS({.text = name}));
        inst->text_mask = 1;
        ir_insert(&module->sections[section], nullptr, inst);
    }
    return inst;
}

bool ir_has_extension(const IrModule *module, const char *name)
{
    return find_named(module, IR_EXTENSIONS, SpvOpExtension, name);
}

void ir_add_extension(IrModule *module, const char *name)
{
    find_or_add(module, IR_EXTENSIONS, SpvOpExtension, name);
}

void ir_remove_extension(IrModule *module, const char *name)
{
    ir_foreach_inst (&module->sections[IR_EXTENSIONS], inst)
        if (inst->op == SpvOpExtension && !strcmp(inst->args[0].text, name)) {
            ir_remove(inst);
            module->edits++;
        }
}

void ir_import_glsl(IrModule *module)
{
    module->glsl_import = find_or_add(module, IR_IMPORTS, SpvOpExtInstImport, "GLSL.std.450");
}

void ir_set_interface(IrModule *module, IrInst *entry_point, IrInstVector variables)
{
    module->edits += entry_point->count != IR_ENTRY_INTERFACE + variables.count;
    ir_resize(module, entry_point, IR_ENTRY_INTERFACE + variables.count);
    entry_point->id_mask = (uint16_t)(~0U << IR_ENTRY_INTERFACE | 1U << IR_ENTRY_FUNCTION);
    for (uint32_t i = 0; i < variables.count; i++) {
        module->edits += entry_point->args[IR_ENTRY_INTERFACE + i].ref != variables.items[i];
        entry_point->args[IR_ENTRY_INTERFACE + i].ref = variables.items[i];
    }
}
