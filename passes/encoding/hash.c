#include "passes/encoding/hash.h"

#include "ir/lists.h"
#include "ir/notes.h"
#include "passes/encoding/encoding.h"

uint64_t hash_literals(const IrInst *inst)
{
    uint64_t hash = hash_word(inst->op, inst->count);
    for (unsigned i = 0; i < inst->count; i++) {
        if (ir_is_ref(inst, i))
            continue;
        if (!is_text_operand(inst, i))
            hash = hash_word(hash, inst->args[i].word);
        else
            for (const char *at = inst->args[i].text; *at; at++)
                hash = hash_word(hash, (unsigned char)*at);
    }
    return hash;
}

uint64_t hash_notes(const IrInst *target)
{
    uint64_t hash = 0;
    ir_foreach_annotation (target, note) {
        IrInst inst = ir_note_as_inst(note);
        hash += hash_literals(&inst);
    }
    return hash;
}

void visit_module(IrModule *module, void (*visit)(IrInst *inst, void *context), void *context)
{
    ir_foreach_list (module, list) {
        if (ir_list_opener(list))
            visit(ir_list_opener(list), context);
        ir_foreach_inst (list, inst)
            visit(inst, context);
    }
}

static void add_to_fingerprint(IrInst *inst, void *context)
{
    uint64_t hash = (uintptr_t)inst->type + inst->op + ((uint64_t)inst->flags << 48);
    for (unsigned i = 0; i < inst->count; i++)
        hash = hash * 31 + (ir_is_ref(inst, i) ? (uintptr_t)ir_arg(inst, i) : inst->args[i].word);
    *(uint64_t *)context = hash_word(*(uint64_t *)context, hash);
}

uint64_t module_fingerprint(IrModule *module)
{
    uint64_t hash = 0;
    visit_module(module, add_to_fingerprint, &hash);
    return hash;
}
