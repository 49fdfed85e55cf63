#include "ir/grammar.h"

#include <stddef.h>

const char *ir_opcode_name(unsigned op)
{
    if (op >= IR_DEBUG)
        return op == IR_DEBUG ? "OpExtInst" : "Pick";
    return &ir_grammar_text[ir_opcode_info(op)->name];
}

const IrEnumerant *ir_search_enumerants(unsigned kind, uint32_t value)
{
    const IrEnumerant *entries = &ir_enumerants[ir_kinds[kind].first];
    unsigned low = 0, high = ir_kinds[kind].count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (entries[middle].value == value)
            return &entries[middle];
        if (entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return nullptr;
}

const char *ir_enumerant_name(unsigned kind, uint32_t value)
{
    const IrEnumerant *enumerant = ir_find_enumerant(kind, value);
    return enumerant ? &ir_grammar_text[enumerant->name] : "unknown";
}

static bool push_list(IrOperandWalk *walk, unsigned offset)
{
    if (walk->depth == sizeof walk->interrupted / sizeof *walk->interrupted)
        return false;
    if (*walk->next)
        walk->interrupted[walk->depth++] = walk->next;
    walk->next = &ir_grammar_lists[offset];
    return true;
}

static bool push_parameters(IrOperandWalk *walk, unsigned kind, uint32_t value)
{
    const IrEnumerant *enumerant = ir_find_enumerant(kind, value);
    return enumerant && push_list(walk, enumerant->parameters);
}

bool ir_walk_feed(IrOperandWalk *walk, unsigned kind, uint32_t value)
{
    if (kind == IR_KIND_OPCODE)
        return ir_is_core_opcode(value) && push_list(walk, ir_opcode_info(value)->operands);
    if (!ir_kinds[kind].has_parameters)
        return true;
    if (!ir_kinds[kind].is_mask)
        return push_parameters(walk, kind, value);
    /* The parameters of the lowest bit come first, so they are pushed last. */
    while (value) {
        uint32_t bit = 0x80000000U >> __builtin_clz(value);
        if (!push_parameters(walk, kind, bit))
            return false;
        value ^= bit;
    }
    return true;
}
