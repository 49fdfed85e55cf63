/* Replaces a load by the value that was last loaded from or stored to the same pointer, and drops
 * stores that change nothing or are overwritten unread. */
#include "passes/simplify/loads.h"

#include "ir/cfg.h"
#include "ir/constants.h"

/* The `data` of a pointer. */
typedef struct {
    IrInst *value;
    const IrBlock *block;
    IrInst *store;
    uint32_t clock, reads;
} Known;

static unsigned first_class(IrMemory memory)
{
    return __builtin_ctz(memory);
}

void loads_start(Loads *loads, IrModule *module, IrFunction *function, bool is_for_locals)
{
    *loads = (Loads){.module = module,
                     .is_for_locals = is_for_locals,
                     .loop_writes = ir_new(module->scratch, IrMemory, function->blocks.count),
                     .stamp = ir_new_stamp(module)};
    uint8_t rank = 0;
    ir_foreach_inst (&function->variables, variable)
        variable->rank = rank++;
    for (uint32_t i = function->blocks.count; i--;) {
        const IrBlock *block = function->blocks.items[i];
        if (!block->loop)
            continue;
        IrMemory *writes = &loads->loop_writes[block->loop->order];
        ir_foreach_inst (block, inst)
            if (!(ir_effects(inst) & IR_NO_WRITE))
                *writes |= ir_memory_written(inst);
        if (block->loop == block && block->header && block->header->loop)
            loads->loop_writes[block->header->loop->order] |= *writes;
    }
}

static void record_write(Loads *loads, IrMemory memory, IrInst *pointer)
{
    loads->clock++;
    loads->recent[loads->clock % RECENT_WRITES].memory = memory;
    loads->recent[loads->clock % RECENT_WRITES].pointer = pointer;
    for (; memory; memory &= memory - 1)
        loads->last_write[first_class(memory)] = loads->clock;
}

void loads_enter_block(Loads *loads, const IrBlock *block, bool forgets_all)
{
    if (forgets_all || (block->function->is_unstructured && block->edge_count > 1))
        record_write(loads, UINT32_MAX, nullptr);
    else if (block->loop == block) /* The loop may be waiting for another invocation. */
        record_write(loads, loads->loop_writes[block->order] | IR_MEMORY_WORKGROUP, nullptr);
}

static bool has_own_memory(const IrInst *root)
{
    uint32_t storage = ir_storage(root);
    return root->op == SpvOpVariable &&
           (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
            storage == SpvStorageClassOutput ||
            (storage == SpvStorageClassWorkgroup &&
             !(ir_pointee(root->type)->flags & IR_LAID_OUT)));
}

static bool are_disjoint(IrInst *a, IrInst *b)
{
    const IrInst *root_a = ir_root(a), *root_b = ir_root(b);
    if (root_a != root_b)
        return has_own_memory(root_a) && has_own_memory(root_b);
    if (!ir_is_chain(a) || !ir_is_chain(b) || ir_pointer(a) != ir_pointer(b))
        return false;
    /* Two elements of an array of descriptors may be the same buffer. */
    if (ir_is_array(ir_pointee(root_a->type)) && !has_own_memory(root_a))
        return false;
    for (unsigned i = 1; i < a->count && i < b->count; i++) {
        uint64_t x, y;
        if (ir_scalar_bits(ir_arg(a, i), &x) && ir_scalar_bits(ir_arg(b, i), &y) && x != y)
            return true;
    }
    return false;
}

static bool is_unchanged(const Loads *loads, IrInst *pointer, IrMemory memory, uint32_t since)
{
    uint32_t last = 0;
    for (IrMemory rest = memory; rest; rest &= rest - 1)
        if (loads->last_write[first_class(rest)] > last)
            last = loads->last_write[first_class(rest)];
    if (last > since && loads->clock - since > RECENT_WRITES)
        return false;
    for (uint32_t clock = since + 1; clock <= last; clock++) {
        IrInst *written = loads->recent[clock % RECENT_WRITES].pointer;
        if (loads->recent[clock % RECENT_WRITES].memory & memory &&
            !(written && are_disjoint(pointer, written)))
            return false;
    }
    return true;
}

static Known *known_at(Loads *loads, const IrInst *access, IrMemory memory)
{
    IrInst *pointer = ir_pointer(access);
    if (pointer->stamp != loads->stamp) {
        pointer->stamp = loads->stamp;
        pointer->data = ir_new(loads->module->scratch, Known, 1);
    }
    Known *known = pointer->data;
    if (known->value && (!ir_dominates(known->block, access->block) ||
                         !is_unchanged(loads, pointer, memory, known->clock)))
        *known = (Known){};
    return known;
}

static void visit_load(Loads *loads, IrInst *load, IrMemory memory)
{
    Known *known = known_at(loads, load, memory);
    IrInst *value = known->value ? ir_resolve(known->value) : nullptr;
    if (value && value->type == load->type && !(value->flags & ~load->flags & IR_RELAXED)) {
        ir_replace(load, value);
        return;
    }
    for (IrMemory rest = memory; rest; rest &= rest - 1)
        loads->reads[first_class(rest)]++;
    *known = (Known){.value = load, .block = load->block, .clock = loads->clock};
}

static void visit_store(Loads *loads, IrInst *store, IrMemory memory)
{
    Known *known = known_at(loads, store, memory);
    IrInst *pointer = ir_pointer(store), *value = ir_store_value(store);
    /* Memory that others can see keeps its stores. */
    bool is_own = has_own_memory(ir_root(pointer)) && memory != IR_MEMORY_WORKGROUP;
    bool is_local = is_own && ir_storage(pointer) != SpvStorageClassOutput;
    if ((is_local && value->op == SpvOpUndef) ||
        (is_own && known->value && ir_resolve(known->value) == value)) {
        ir_remove(store);
        return;
    }
    uint32_t reads = loads->reads[first_class(memory)];
    if (is_own && known->store && known->block == store->block && known->reads == reads)
        ir_remove(known->store);
    record_write(loads, memory, pointer);
    /* A rounding mode holds only on the way into memory. */
    *known = value->flags & IR_DECORATED ? (Known){}
                                         : (Known){value, store->block, store, loads->clock, reads};
}

void loads_visit(Loads *loads, IrInst *inst)
{
    bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
    IrMemory memory = is_access ? ir_memory_of(ir_pointer(inst)) : IR_MEMORY_NONE;
    if (is_access && loads->is_for_locals &&
        ir_storage(ir_root(ir_pointer(inst))) != SpvStorageClassFunction)
        return;
    if (!is_access)
        record_write(loads, ir_memory_written(inst), nullptr);
    else if (ir_is_ordered(inst)) /* It may be what makes another invocation's writes visible. */
        record_write(loads, memory | IR_MEMORY_BUFFERS | IR_MEMORY_WORKGROUP | IR_MEMORY_OTHER,
                     nullptr);
    else if (memory && inst->op == SpvOpLoad)
        visit_load(loads, inst, memory);
    else if (memory)
        visit_store(loads, inst, memory);
}
