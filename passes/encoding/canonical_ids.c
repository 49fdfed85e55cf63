/* Derives each id from what it stands for, so that modules with similar code have similar bytes
 * and compress better together. A value is known by its name, or else by how it is computed. */
#include "ir/notes.h"
#include "passes/encoding/encoding.h"
#include "passes/encoding/hash.h"

/* Small modules share one range, since equal hashes give equal ids only within the same range. */
enum { MIN_RANGE = 1 << 13, MAX_RANGE = 1 << 21 };

typedef struct {
    uint32_t hashed; /* `number` is the hash. */
    uint32_t count, range;
    uint32_t *claims;  /* How often each id has been asked for. */
    uint64_t function; /* The hash of the function that is being visited. */
} Numberer;

static bool has_id(const IrInst *inst)
{
    return inst->op >= IR_GLSL_BASE || ir_opcode_info(inst->op)->has_result;
}

static void count_id(IrInst *inst, void *context)
{
    ((Numberer *)context)->count += has_id(inst);
}

static uint64_t hash_of(const Numberer *numberer, const IrInst *inst)
{
    return inst->stamp == numberer->hashed ? inst->number : 0;
}

static uint64_t content_hash(const Numberer *numberer, const IrInst *inst)
{
    uint64_t hash = hash_word(hash_literals(inst), hash_notes(inst));
    hash = hash_word(hash, hash_of(numberer, inst->type));
    ir_foreach_id (inst, i)
        hash = hash_word(hash, hash_of(numberer, ir_arg(inst, i)));
    if (inst->op == SpvOpLabel)
        hash = hash_word(numberer->function, inst->block->first->op << 16 | inst->block->last->op);
    else if (!ir_is_global(inst) && (!inst->id_mask || inst->op == SpvOpVariable))
        hash = hash_word(hash, numberer->function);
    return hash;
}

static void give_id(IrInst *inst, void *context)
{
    Numberer *numberer = context;
    if (!has_id(inst))
        return;
    uint64_t hash = inst->number = content_hash(numberer, inst);
    inst->stamp = numberer->hashed;
    if (inst->op == SpvOpFunction)
        numberer->function = hash;
    /* Counting the claims sends each of many equal instructions its own way at once. */
    for (uint32_t claims = 1; claims;) {
        inst->id = 1 + (uint32_t)(hash >> 32) % numberer->range;
        claims = numberer->claims[inst->id]++;
        hash = hash_word(hash, claims);
    }
}

static void renumber_unwritten(IrInst *inst, void *context)
{
    if (!has_id(inst))
        inst->id = ((IrModule *)context)->next_id++;
}

void pass_canonicalize_ids(IrModule *module)
{
    Numberer numberer = {.hashed = ir_new_stamp(module), .range = MIN_RANGE};
    visit_module(module, count_id, &numberer);
    while (numberer.range / 2 < numberer.count && numberer.range <= MAX_RANGE)
        numberer.range *= 2;
    module->keeps_ids = numberer.range <= MAX_RANGE;
    if (!module->keeps_ids)
        return;
    IrArenaMark mark = ir_arena_mark(module->scratch);
    numberer.claims = ir_new(module->scratch, uint32_t, numberer.range + 1);
    visit_module(module, give_id, &numberer);
    /* Ids stay unique in the IR. */
    module->next_id = numberer.range + 1;
    visit_module(module, renumber_unwritten, module);
    ir_arena_release(module->scratch, mark);
}
